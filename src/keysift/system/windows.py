"""Windows' own calls for files, through pywin32. Import it only there."""

from __future__ import annotations

import contextlib
import errno
import functools
import msvcrt
import os
import sys
from collections.abc import Iterator
from typing import Any

import pywintypes
import win32api
import win32con
import win32file
import win32security
import winerror

assert sys.platform == "win32"  # elsewhere, mypy reads no further

SHARED = win32file.FILE_SHARE_READ | win32file.FILE_SHARE_WRITE
LOCKED_PLACE = 1 << 30  # the high half of an offset that no file reaches


@contextlib.contextmanager
def _os_errors(path: str | None = None) -> Iterator[None]:
    try:
        yield
    except pywintypes.error as error:
        failure = OSError(0, error.strerror.rstrip("."), path, error.winerror)
        if failure.errno and failure.errno != errno.EINVAL:  # which stands for any code that has no equivalent
            failure.strerror = os.strerror(failure.errno)
        raise failure from None


@functools.cache
def _owner_only() -> Any:
    """Return the attributes of a file that only this user may open, and that inherits nothing from its folder."""
    token = win32security.OpenProcessToken(win32api.GetCurrentProcess(), win32security.TOKEN_QUERY)
    user = win32security.ConvertSidToStringSid(win32security.GetTokenInformation(token, win32security.TokenUser)[0])
    attributes = pywintypes.SECURITY_ATTRIBUTES()
    attributes.bInheritHandle = False
    attributes.SECURITY_DESCRIPTOR = win32security.ConvertStringSecurityDescriptorToSecurityDescriptor(
        f"D:P(A;;FA;;;{user})", win32security.SDDL_REVISION_1
    )
    return attributes


def open_private(path: str, flags: int) -> int:
    """Open a file for writing as `os.open` does with `O_CREAT`. A new file has an owner-only ACL from its creation."""
    access = win32file.GENERIC_WRITE | (win32file.GENERIC_READ if flags & os.O_RDWR else 0)
    if flags & os.O_EXCL:
        creation = win32file.CREATE_NEW
    else:
        creation = win32file.CREATE_ALWAYS if flags & os.O_TRUNC else win32file.OPEN_ALWAYS
    with _os_errors(path):
        handle = win32file.CreateFile(path, access, SHARED, _owner_only(), creation, 0, None)
    return msvcrt.open_osfhandle(handle.Detach(), flags & os.O_APPEND | os.O_NOINHERIT)


def lock(descriptor: int, *, wait: bool) -> None:
    """Lock a file as `flock` does, raising `BlockingIOError` if another holds it.

    Windows keeps even readers from locked bytes, so the byte lies beyond the file's end.
    """
    place = pywintypes.OVERLAPPED()
    place.OffsetHigh = LOCKED_PLACE
    manner = win32con.LOCKFILE_EXCLUSIVE_LOCK | (0 if wait else win32con.LOCKFILE_FAIL_IMMEDIATELY)
    try:
        with _os_errors():
            win32file.LockFileEx(msvcrt.get_osfhandle(descriptor), manner, 1, 0, place)
    except OSError as error:
        raise BlockingIOError if error.winerror == winerror.ERROR_LOCK_VIOLATION else error from None
