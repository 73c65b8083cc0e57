"""Unpacks one RAR member with libarchive, in memory. Wrong passwords feed it noise, so it runs in a child process."""

from __future__ import annotations

import contextlib
import functools
import os
import sys
from collections.abc import Callable, Iterable
from typing import IO

from ....errors import Unprovable
from ....system.processes import detached
from ...references import cbc_decryptor
from .clues import BLOCK

CHUNK, WINDOW = 1 << 16, 4 << 20
WINDOWS_NAMES = ("archive", "libarchive", "libarchive-13", "archiveint")  # the last is part of Windows, for its tar
PATIENCE = 60  # seconds for one chunk
BROKEN = 1  # the child's exit status if it can't start on the member, and Python's after an exception
HUNG = 2
# It takes the library's name; an archive comes in, and its first member goes out.
CHILD = f"""
import _thread, ctypes, os, sys
library, out = ctypes.CDLL(sys.argv[1]), sys.stdout.buffer
idle = _thread.allocate_lock()
def watch():
    while idle.acquire(timeout={PATIENCE}):
        pass
    os._exit({HUNG})
_thread.start_new_thread(watch, ())
library.archive_read_new.restype = ctypes.c_void_p
archive, size = ctypes.c_void_p(library.archive_read_new()), ctypes.c_size_t({CHUNK})
library.archive_read_support_format_rar(archive)
library.archive_read_support_format_rar5(archive)
if library.archive_read_open_fd(archive, 0, size):
    sys.exit({BROKEN})
if library.archive_read_next_header(archive, ctypes.byref(ctypes.c_void_p())) not in (0, -20):
    sys.exit({BROKEN})
data, offset = ctypes.c_void_p(), ctypes.c_int64()
while library.archive_read_data_block(archive, *map(ctypes.byref, (data, size, offset))) == 0:
    out.write(ctypes.string_at(data, size.value))
    out.flush()
    if idle.locked():
        idle.release()
"""


@functools.cache
def library() -> str | None:
    """Return what to load: the file that `LIBARCHIVE` names, that of Python's conda environment, or the system's."""
    import ctypes.util

    ours = os.path.join(sys.base_prefix, "Library", "bin", "archive.dll")
    if path := os.environ.get("LIBARCHIVE") or (ours if os.path.isfile(ours) else None):
        return path
    return next(
        filter(None, map(ctypes.util.find_library, WINDOWS_NAMES if sys.platform == "win32" else ["archive"])), None
    )


def _feed(pipe: IO[bytes], chunks: Iterable[bytes], failures: list[Exception]) -> None:
    with contextlib.suppress(OSError), pipe:  # the child stops reading at the first fault
        try:
            for chunk in chunks:
                pipe.write(chunk)
        except Unprovable as error:
            failures.append(error)


def unpack(archive: Iterable[bytes], size: int, take: Callable[[bytes], object]) -> bool:
    """Hand the first `size` bytes of an unencrypted archive's first member to `take`, if there are so many."""
    import subprocess
    import threading

    if (name := library()) is None:
        raise Unprovable(
            "proving it takes libarchive, to unpack a member: install it (on Debian, libarchive-tools), "
            "or set LIBARCHIVE to its path"
        )
    failures: list[Exception] = []
    command, pipe = [sys.executable, "-I", "-S", "-c", CHILD, name], subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL, **detached()) as child:
        assert child.stdin and child.stdout
        feeder = threading.Thread(target=_feed, args=(child.stdin, archive, failures), daemon=True)
        feeder.start()
        while size and (chunk := child.stdout.read(min(size, CHUNK))):
            take(chunk)
            size -= len(chunk)
        status = child.wait() if size else None
        child.kill()
        feeder.join()
    if size and failures:
        raise failures[0]
    if status == BROKEN:
        raise Unprovable("the installed libarchive can't read this kind of member: try the password in RAR or unrar")
    return not size


def doubt_refusal(key: bytes, end: bytes, unpacked: int) -> None:
    """Raise if a key that didn't give a member's CRC may yet be right.

    The ciphertext has this end, and so many bytes came out.

    Data gets damaged, and libarchive lacks some of RAR's filters; its older releases also garble some members that are
    larger than the window. But noise neither ends in padding nor unpacks that far.
    """
    padded = len(end) >= 2 * BLOCK and cbc_decryptor(key, end[-2 * BLOCK : -BLOCK])(end[-BLOCK:]).endswith(bytes(4))
    if padded or unpacked >= WINDOW:
        raise Unprovable(
            "it decrypts a member that is damaged, or that libarchive can't unpack: try it in RAR or unrar"
        )
