"""The end record and the central directory of a ZIP archive, after PKWARE's APPNOTE.

Python's zipfile reads no split archive, and refuses a whole archive for one odd name, version or extra field.
"""

from __future__ import annotations

import struct
from collections.abc import Iterator, Sequence
from typing import BinaryIO, NamedTuple

from .byte_ranges import read_at, size_of
from .lock import BadFile

END, LOCATOR, END64, ENTRY, DIGITAL_SIGNATURE = b"PK\5\6", b"PK\6\7", b"PK\6\6", b"PK\1\2", b"PK\5\5"
END_FIELDS, LOCATOR_FIELDS = struct.Struct("<4xHH4xIIH"), struct.Struct("<4sIQI")
END64_FIELDS, ENTRY_FIELDS = struct.Struct("<4s12xII16xQQ"), struct.Struct("<4s4xHH4xIIIHHHH6xI")
END_SEARCH = (1 << 16) + END_FIELDS.size
ZIP64_FIELD, UTF8_NAME = 1, 1 << 11  # an extra field, and a flag
DAMAGED = "its directory is damaged"


class End(NamedTuple):
    """What the records at an archive's end say. Volumes count from 0."""

    last_volume: int
    volume: int  # where the directory starts
    size: int  # of the directory
    offset: int  # of the directory, in its volume
    place: int  # of these records


class Entry(NamedTuple):
    """A member, as the directory describes it."""

    name: str
    flags: int
    method: int
    crc: int
    packed_size: int
    size: int
    place: int  # of its local header, in the joined volumes
    extra: bytes


def extra_field(extra: bytes, wanted: int) -> bytes:
    """Return the body of the extra field of this type, or nothing."""
    place = 0
    while place + 4 <= len(extra):
        kind, size = struct.unpack_from("<HH", extra, place)
        place += 4 + size
        if kind == wanted:
            return extra[place - size : place]
    return b""


def _with_zip64(file: BinaryIO, end: End) -> End:
    """Return what the Zip64 records before the end record say, if there are any."""
    if (place := end.place - LOCATOR_FIELDS.size) < 0:
        return end
    signature, _, stated, volumes = LOCATOR_FIELDS.unpack(read_at(file, place, LOCATOR_FIELDS.size))
    if signature != LOCATOR:
        return end
    for start in (place - END64_FIELDS.size, stated):
        if 0 <= start <= place - END64_FIELDS.size:
            signature, last, volume, size, offset = END64_FIELDS.unpack(read_at(file, start, END64_FIELDS.size))
            if signature == END64:
                return End(last, volume, size, offset, start)
    return end._replace(last_volume=max(volumes - 1, 0))  # the record is in the volume before


def end_of(file: BinaryIO) -> End | None:
    """Return the archive's end, or None if the file has none. The signature may stand in the comment too."""
    start = file.seek(max(size_of(file) - END_SEARCH, 0))
    tail, ends = file.read(END_SEARCH), list[tuple[bool, End]]()
    place = len(tail) - END_FIELDS.size + 1
    while place > 0 and (place := tail.rfind(END, 0, place + len(END) - 1)) >= 0:
        last, volume, size, offset, comment = END_FIELDS.unpack_from(tail, place)
        end = End(last % 0xFFFF, volume, size, offset, start + place)  # all ones point to the Zip64 record
        ends.append((place + END_FIELDS.size + comment != len(tail), end))
    return _with_zip64(file, min(ends, key=lambda each: each[0])[1]) if ends else None


def _directory(file: BinaryIO, end: End, starts: Sequence[int]) -> tuple[bytes, int]:
    """Return the directory, and the size of what stands before the archive without counting in its offsets."""
    if end.last_volume and end.volume >= len(starts):
        raise BadFile(DAMAGED)
    stated = starts[end.volume * bool(end.last_volume)] + end.offset
    for start in (end.place - end.size, stated):
        if 0 <= start <= end.place - end.size and (not end.size or read_at(file, start, len(ENTRY)) == ENTRY):
            return read_at(file, start, end.size), 0 if end.last_volume else start - stated
    raise BadFile(DAMAGED)


def _widened(extra: bytes, size: int, packed_size: int, offset: int, volume: int) -> list[int]:
    """Return these four numbers, each from the Zip64 field if its own place is all ones."""
    numbers, wide = [size, packed_size, offset, volume], extra_field(extra, ZIP64_FIELD)
    for index, width in enumerate((8, 8, 8, 4)):
        if numbers[index] == (1 << 4 * width) - 1 and len(wide) >= width:
            numbers[index], wide = int.from_bytes(wide[:width], "little"), wide[width:]
    return numbers


def entries(file: BinaryIO, end: End, starts: Sequence[int]) -> Iterator[Entry]:
    """Yield the members. `starts` says where each volume begins in the file."""
    (directory, prefix), place = _directory(file, end, starts), 0
    while place < len(directory) and not directory.startswith(DIGITAL_SIGNATURE, place):
        if (name_start := place + ENTRY_FIELDS.size) > len(directory) or not directory.startswith(ENTRY, place):
            raise BadFile(DAMAGED)
        fields = ENTRY_FIELDS.unpack_from(directory, place)
        _, flags, method, crc, packed_size, size, name_size, extra_size, comment_size, volume, offset = fields
        name, extra_start = directory[name_start : name_start + name_size], name_start + name_size
        extra, place = directory[extra_start : extra_start + extra_size], extra_start + extra_size + comment_size
        size, packed_size, offset, volume = _widened(extra, size, packed_size, offset, volume)
        if end.last_volume and volume >= len(starts):
            raise BadFile(DAMAGED)
        text = name.decode("utf-8" if flags & UTF8_NAME else "cp437", "replace")
        offset += starts[volume] if end.last_volume else prefix
        yield Entry(text, flags, method, crc, packed_size, size, offset, extra)
