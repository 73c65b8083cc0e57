"""The encrypted members of a ZIP archive, from its central directory."""

from __future__ import annotations

import bisect
import os
import struct
import threading
import warnings
from typing import TYPE_CHECKING, Any, BinaryIO

from .byte_ranges import read_at
from .lock import BadFile
from .volumes import SPLIT_ZIP, Volumes
from .zip_records import DAMAGED, End, Entry, end_of, entries

if TYPE_CHECKING:
    from zipfile import ZipFile

DESCRIPTOR = b"PK\7\x08"  # some writers leave it out
ENCRYPTED, HAS_DESCRIPTOR, STRONG, HIDDEN_DIRECTORY = 1, 1 << 3, 1 << 6, 1 << 13  # flags
AES_METHOD = 99
LARGEST_DIRECTORY = 1 << 26
LOCAL_SIZES = struct.Struct("<26xHH")  # of a local header's name and extra fields
SHORTEST_ENCRYPTED = 12  # ZipCrypto's header; AES needs more
LACKS_STRONG = "it uses PKWARE's strong encryption, which keysift lacks; try John the Ripper's zip2john"
SPLIT = "it is a volume of a split archive, whose names must end in .z01, .z02 and so on, and the last in .zip"
NO_DIRECTORY = "its directory is missing"
_QUIET = threading.Lock()  # two threads inside `catch_warnings` could leave the process deaf to warnings


class _Bounded:
    """A file that refuses long reads: zipfile reads the directory at once, whatever size the archive claims for it."""

    def __init__(self, file: BinaryIO, most: int) -> None:
        self._file, self._most = file, most

    def __getattr__(self, name: str) -> Any:
        return getattr(self._file, name)

    def read(self, count: int = -1) -> bytes:
        _check_directory_size(count, self._most)
        return self._file.read(self._most if count < 0 else count)


def _check_directory_size(size: int, most: int) -> None:
    if size > most:
        raise BadFile(f"its directory has {size:,} bytes; the limit is {most:,}")


def _checked_end(file: BinaryIO, volumes: Volumes | None = None) -> End:
    """Return the archive's end, or raise `BadFile` if its directory is hidden or not there."""
    file.seek(0)
    head = file.read(8)
    if head.startswith(b"PK\3\4") and int.from_bytes(head[6:], "little") & HIDDEN_DIRECTORY:
        raise BadFile(LACKS_STRONG)
    if (end := end_of(file)) is None:
        if head.startswith(SPLIT_ZIP):
            raise BadFile(SPLIT)
        raise volumes.cut_short(NO_DIRECTORY) if volumes else BadFile(f"it is cut short: {NO_DIRECTORY}")
    if end.last_volume >= (len(volumes.paths) if volumes else 1):
        raise BadFile(SPLIT)
    return end


def open_archive(file: BinaryIO, largest_directory: int = LARGEST_DIRECTORY) -> ZipFile:
    """Return the archive with its directory read, or raise `BadFile`."""
    import zipfile

    _checked_end(file)
    try:
        with _QUIET, warnings.catch_warnings(action="ignore"):
            return zipfile.ZipFile(_Bounded(file, largest_directory))
    except (zipfile.BadZipFile, NotImplementedError, ValueError, OverflowError, OSError, struct.error):
        raise BadFile(DAMAGED) from None


def _ends_in_place(file: BinaryIO, entry: Entry, limit: int) -> bool:
    """Return whether a member's data ends by `limit`, and at its data descriptor if it has one."""
    end = entry.place + LOCAL_SIZES.size + sum(LOCAL_SIZES.unpack(read_at(file, entry.place, LOCAL_SIZES.size)))
    if (end := end + entry.packed_size) > limit:
        return False
    return not entry.flags & HAS_DESCRIPTOR or read_at(file, end, 4) in (DESCRIPTOR, entry.crc.to_bytes(4, "little"))


def _check_volume_sizes(file: BinaryIO, members: list[Entry], end: End, volumes: Volumes) -> None:
    """Refuse a split archive with a volume that is cut short, as the member that leaves it would fit no password."""
    members = sorted(members, key=lambda entry: entry.place)
    places = [*(entry.place for entry in members), end.place - end.size]
    for cut in volumes.starts[1:]:
        number = bisect.bisect_left(places, cut, hi=len(members))
        if number and not _ends_in_place(file, members[number - 1], places[number]):
            shortest = min(volumes.spans[:-1], key=lambda span: span.size)
            raise BadFile(f"a volume is damaged or cut short, probably {os.path.basename(shortest.path)}")


def entries_of(file: BinaryIO, volumes: Volumes) -> list[Entry]:
    """Return the encrypted members, or raise `BadFile` if there is none that can be used."""
    end = _checked_end(file, volumes)
    _check_directory_size(end.size, LARGEST_DIRECTORY)
    flagged = (entry for entry in entries(file, end, volumes.starts) if entry.flags & ENCRYPTED)
    # Some writers flag folders and empty files too, and store nothing encrypted for them.
    encrypted = [entry for entry in flagged if entry.size or entry.packed_size >= SHORTEST_ENCRYPTED]
    if usable := [entry for entry in encrypted if not entry.flags & STRONG]:
        if end.last_volume:
            _check_volume_sizes(file, usable, end, volumes)
        return usable
    if encrypted:
        raise BadFile(LACKS_STRONG)
    raise BadFile("it is not encrypted")
