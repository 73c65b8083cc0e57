"""Advisory file locks, which end with the process that holds them."""

from __future__ import annotations

import sys


def lock(descriptor: int, *, wait: bool) -> bool:
    """Lock a file until its descriptor is closed. Return False if another holds the lock."""
    try:
        if sys.platform == "win32":
            import msvcrt

            msvcrt.locking(descriptor, msvcrt.LK_LOCK if wait else msvcrt.LK_NBLCK, 1)
        else:
            import fcntl

            fcntl.flock(descriptor, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
    except (BlockingIOError, PermissionError):
        return False
    except OSError:  # the file system has no locks
        pass
    return True
