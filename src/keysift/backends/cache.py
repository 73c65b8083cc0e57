"""The disk cache. It only ever saves time: an entry that is damaged or can't be written is simply absent."""

from __future__ import annotations

import contextlib
import functools
import hashlib
import os
from pathlib import Path

from ..paths import cache_folder, replace_file

MAGIC = b"keysift cache 1\n"
LIMIT = 512 << 20  # past this, the entries used longest ago go
PACKAGE = Path(__file__).parent.parent
KERNEL_SOURCES = ("attacks", "backends", "compiler", "formats", "kernels", "native", "primitives")


def is_kernel_source(path: str) -> bool:
    """Return whether every key depends on the content of this file."""
    return path.startswith(tuple(os.path.join(PACKAGE, folder, "") for folder in KERNEL_SOURCES))


@functools.cache
def _source_fingerprint() -> bytes:
    """Return a digest of all our code that can end up in a kernel. Reading it is quicker than tracing one kernel."""
    digest = hashlib.sha256()
    for folder in KERNEL_SOURCES:
        for parent, _, names in sorted(os.walk(os.path.join(PACKAGE, folder))):
            for name in sorted(name for name in names if name.endswith(".py")):
                with open(os.path.join(parent, name), "rb", buffering=0) as file:
                    digest.update(name.encode() + file.read())
    return digest.digest()


def key_of(*facts: object) -> str:
    """Return the key of an entry that depends on our kernel sources and on these facts, by their `repr`."""
    return hashlib.sha256(_source_fingerprint() + ascii(facts).encode()).hexdigest()[:40]


def _seal(key: str, data: bytes) -> bytes:
    return MAGIC + hashlib.sha256(key.encode() + data).digest()


def _path(key: str) -> Path:
    return cache_folder() / "kernels" / key


def get(key: str) -> bytes | None:
    """Return an entry's data, or None if it is absent or damaged."""
    try:
        content = _path(key).read_bytes()
    except OSError:
        return None
    data = content[len(MAGIC) + 32 :]
    if not content.startswith(_seal(key, data)):
        return None
    with contextlib.suppress(OSError):
        os.utime(_path(key))
    return data


def put(key: str, data: bytes) -> None:
    """Store an entry if that is possible, and now and then drop the oldest."""
    with contextlib.suppress(OSError):
        replace_file(_path(key), _seal(key, data) + data, patience=0)
        if key.startswith("0"):  # now and then
            _prune(_path(key).parent)


def forget(key: str) -> None:
    with contextlib.suppress(OSError):
        _path(key).unlink()


def _prune(folder: Path) -> None:
    kept = 0
    for entry in sorted(os.scandir(folder), key=lambda entry: -entry.stat().st_mtime):
        kept += entry.stat().st_size
        if kept > LIMIT:
            os.unlink(entry)
