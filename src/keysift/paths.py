"""Where keysift keeps its files, and how it replaces one."""

from __future__ import annotations

import os
import stat
import tempfile
from pathlib import Path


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


def replace_file(path: Path, data: bytes, *, durable: bool = False) -> None:
    """Write a file of mode 0600. A reader, or a crash, sees the old content or the new, never a mixture."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    descriptor, temporary = tempfile.mkstemp(dir=path.parent, prefix=".new-")
    try:
        with open(descriptor, "wb") as file:
            file.write(data)
            if durable:
                file.flush()
                os.fsync(descriptor)
        os.replace(temporary, path)
    except BaseException:
        os.unlink(temporary)
        raise
