"""The encrypted members of a ZIP archive, from its central directory."""

from __future__ import annotations

import struct
import threading
import warnings
from typing import TYPE_CHECKING, Any, BinaryIO

from .byte_ranges import size_of
from .lock import BadFile

if TYPE_CHECKING:
    from zipfile import ZipFile, ZipInfo

ENCRYPTED, STRONG, HIDDEN_DIRECTORY = 1, 1 << 6, 1 << 13  # flags
AES_METHOD = 99
LARGEST_DIRECTORY, END_SEARCH = 1 << 26, (1 << 16) + 22
LACKS_STRONG = "it uses PKWARE's strong encryption, which keysift lacks; try John the Ripper's zip2john"
SPLIT = "it is one of several parts; join them first, as with `zip -s 0 NAME.zip --out whole.zip`"
_QUIET = threading.Lock()  # two threads inside `catch_warnings` could leave the process deaf to warnings


class _Bounded:
    """A file that refuses long reads: zipfile reads the directory at once, whatever size the archive claims for it."""

    def __init__(self, file: BinaryIO, most: int) -> None:
        self._file, self._most = file, most

    def __getattr__(self, name: str) -> Any:
        return getattr(self._file, name)

    def read(self, count: int = -1) -> bytes:
        if count > self._most:
            raise BadFile(f"its directory has {count:,} bytes; the limit is {self._most:,}")
        return self._file.read(self._most if count < 0 else count)


def extra_field(info: ZipInfo, wanted: int) -> bytes:
    """Return the body of a member's extra field of this type, or nothing."""
    place = 0
    while place + 4 <= len(info.extra):
        kind, size = struct.unpack_from("<HH", info.extra, place)
        place += 4 + size
        if kind == wanted:
            return info.extra[place - size : place]
    return b""


def _check_ends(file: BinaryIO) -> None:
    """Check the archive's start and end for the faults that zipfile doesn't name."""
    file.seek(0)
    head = file.read(8)
    if head.startswith(b"PK\3\4") and int.from_bytes(head[6:], "little") & HIDDEN_DIRECTORY:
        raise BadFile(LACKS_STRONG)
    file.seek(max(size_of(file) - END_SEARCH, 0))
    _, found, record = file.read().rpartition(b"PK\5\6")
    if not found or len(record) < 18:
        raise BadFile(SPLIT if head.startswith(b"PK\7\x08") else "it is cut short: its directory is missing")
    if record[:2] not in (b"\0\0", b"\xff\xff"):
        raise BadFile(SPLIT)


def open_archive(file: BinaryIO, largest_directory: int = LARGEST_DIRECTORY) -> ZipFile:
    """Return the archive with its directory read, or raise `BadFile`."""
    import zipfile

    _check_ends(file)
    try:
        with _QUIET, warnings.catch_warnings(action="ignore"):
            return zipfile.ZipFile(_Bounded(file, largest_directory))
    except (zipfile.BadZipFile, NotImplementedError, ValueError, OverflowError, OSError, struct.error):
        raise BadFile("its directory is damaged") from None


def entries_of(file: BinaryIO) -> list[ZipInfo]:
    """Return the encrypted members, or raise `BadFile` if there is none that can be used."""
    archive = open_archive(file)
    encrypted = [info for info in archive.infolist() if info.flag_bits & ENCRYPTED]
    if usable := [info for info in encrypted if not info.flag_bits & STRONG]:
        return usable
    if encrypted:
        raise BadFile(LACKS_STRONG)
    raise BadFile("it is not encrypted")
