"""Advisory file locks, which end with the process that holds them."""

from __future__ import annotations

import sys
from pathlib import Path


def lock_path(path: Path) -> Path:
    """Return the file whose lock stands for the right to write this one."""
    return path.with_name(f".{path.name}.lock")


def lock(descriptor: int, *, wait: bool) -> bool:
    """Lock a file until its descriptor is closed. Return False if another holds the lock."""
    try:
        if sys.platform == "win32":
            from ..system import windows

            windows.lock(descriptor, wait=wait)
        else:
            import fcntl

            fcntl.flock(descriptor, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
    except (BlockingIOError, PermissionError):
        return False
    except OSError:  # the file system has no locks
        pass
    return True
