"""Where keysift keeps its files, and how it replaces one."""

from __future__ import annotations

import os
import stat
from pathlib import Path

from .system.files import delete, move, open_private, sync


def data_folder() -> Path:
    """Return the folder of the potfile and the sessions."""
    if folder := os.environ.get("KEYSIFT_HOME"):
        return Path(folder)
    import platformdirs

    return platformdirs.user_data_path("keysift", appauthor=False)


def cache_folder() -> Path:
    """Return the folder of compiled kernels and tuning."""
    if folder := os.environ.get("KEYSIFT_CACHE"):
        return Path(folder)
    import platformdirs

    return platformdirs.user_cache_path("keysift", appauthor=False)


def is_block_device(path: str) -> bool:
    """Return whether the path names a disk or a partition, which can be read at any place, as a file can."""
    try:
        return stat.S_ISBLK(os.stat(path).st_mode)
    except (OSError, ValueError):
        return False


def replace_file(path: Path, data: bytes, *, durable: bool = False, patience: float | None = None) -> None:
    """Write a file for its owner alone. A reader, or a crash, sees the old content or the new, never a mixture.

    On Windows it raises `InUse` if another program still has the old one open after `patience` seconds.
    """
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    temporary = path.parent / f".new-{os.urandom(8).hex()}"
    try:
        with open(temporary, "xb", opener=open_private) as file:
            file.write(data)
            if durable:
                file.flush()
                sync(file.fileno())
        move(temporary, path, patience)
    except BaseException:
        delete(temporary)
        raise
