"""Files that only their owner can read, that reach the disk, and that another program may have open."""

from __future__ import annotations

import contextlib
import errno
import os
import sys
import time
from collections.abc import Callable
from typing import TypeVar

PATIENCE, PAUSE = 2.0, 0.02  # seconds; a virus scanner or an indexer lets go well within this
# Windows' errors for a file that is open elsewhere. To a rename or a deletion it says only that access is denied.
SHARING_ERRORS, ACCESS_DENIED = (32, 33), 5

Result = TypeVar("Result")
FilePath = str | os.PathLike[str]


class InUse(PermissionError):
    """Another program keeps a file open, so Windows refuses to change it."""


def _patiently(action: Callable[[], Result], path: FilePath, patience: float, *, denial_too: bool) -> Result:
    """Repeat an action while another program has its file open, and raise `InUse` after `patience` seconds."""
    deadline = time.monotonic() + patience
    while True:
        try:
            return action()
        except PermissionError as error:
            code = getattr(error, "winerror", None)
            if code not in SHARING_ERRORS and not (code == ACCESS_DENIED and denial_too and os.path.isfile(path)):
                raise
            if time.monotonic() >= deadline:
                cause = "another program has it open" + ", or it is read-only" * (code == ACCESS_DENIED)
                raise InUse(errno.EACCES, cause, os.fspath(path)) from None
        time.sleep(PAUSE)


def open_private(path: FilePath, flags: int) -> int:
    """Open a binary file for writing, or create it for its owner alone. It can be the `opener` of `open`."""
    if sys.platform == "win32":
        from . import windows

        return _patiently(lambda: windows.open_private(os.fspath(path), flags), path, PATIENCE, denial_too=False)
    return os.open(path, flags | os.O_CREAT, 0o600)


def move(source: FilePath, destination: FilePath, patience: float | None = None) -> None:
    """Put a file in another's place in one step."""
    seconds = PATIENCE if patience is None else patience
    _patiently(lambda: os.replace(source, destination), destination, seconds, denial_too=True)


def delete(path: FilePath) -> None:
    """Delete a file, if it is there."""
    with contextlib.suppress(FileNotFoundError):
        _patiently(lambda: os.unlink(path), path, PATIENCE, denial_too=True)


def sync(descriptor: int) -> None:
    """Return once what was written would outlast a power cut. On macOS, `fsync` leaves it in the drive's cache."""
    if sys.platform == "darwin":
        import fcntl

        try:
            fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
            return
        except OSError as error:
            if error.errno not in (errno.ENOTSUP, errno.ENOTTY, errno.EINVAL):  # some network file systems lack it
                raise
    os.fsync(descriptor)
