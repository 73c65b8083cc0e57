"""The partition tables of whole disks, MBR and GPT, after the UEFI specification."""

from __future__ import annotations

import struct
from collections.abc import Iterator
from typing import BinaryIO

from .byte_ranges import peek, size_of

SECTOR_SIZES, MOST_PARTITIONS = (512, 4096), 1024
BOOT_MARK, TABLE_AT, MBR_ENTRY = b"\x55\xaa", 446, struct.Struct("<4xB3xI4x")  # an entry's type and first sector
EXTENDED, PROTECTIVE, FIRST_LOGICAL = (0x05, 0x0F, 0x85), 0xEE, 5
GPT_MARK, GPT_HEADER, GPT_ENTRY = b"EFI PART", struct.Struct("<72xQII"), struct.Struct("<16s16xQ")


def _mbr_entries(file: BinaryIO, start: int) -> list[tuple[int, int]]:
    sector = peek(file, start, 512)
    return list(MBR_ENTRY.iter_unpack(sector[TABLE_AT:-2])) if sector.endswith(BOOT_MARK) else []


def _logical(file: BinaryIO, first: int, sector_size: int) -> Iterator[int]:
    """Yield the first sector of each partition in the chain of an extended one."""
    place, seen = first, set[int]()
    while place not in seen and len(seen) < MOST_PARTITIONS:
        seen.add(place)
        entries = _mbr_entries(file, place * sector_size)
        yield from (place + start for kind, start in entries if kind and kind not in EXTENDED)
        place = next((first + start for kind, start in entries if kind in EXTENDED), place)


def _mbr(file: BinaryIO, sector_size: int) -> Iterator[tuple[int, int]]:
    for number, (kind, start) in enumerate(_mbr_entries(file, 0), 1):
        if kind in EXTENDED:
            yield from enumerate(_logical(file, start, sector_size), FIRST_LOGICAL)
        elif kind not in (0, PROTECTIVE):
            yield number, start


def _gpt(file: BinaryIO, place: int, sector_size: int) -> Iterator[tuple[int, int]]:
    if (header := peek(file, place, GPT_HEADER.size)).startswith(GPT_MARK):
        first, count, size = GPT_HEADER.unpack(header)
        for index in range(min(count, MOST_PARTITIONS)):
            if entry := peek(file, first * sector_size + index * size, GPT_ENTRY.size):
                kind, start = GPT_ENTRY.unpack(entry)
                yield from [(index + 1, start)] * any(kind)


def partition_starts(file: BinaryIO) -> dict[int, int]:
    """Return the places where a partition may begin, each with its number.

    An image doesn't say how large its sectors are, or which table is sound. So all are read, and the caller looks at
    what is really there.
    """
    starts: dict[int, int] = {}
    for size in SECTOR_SIZES:
        for number, sector in (*_gpt(file, size, size), *_gpt(file, size_of(file) - size, size), *_mbr(file, size)):
            starts.setdefault(sector * size, number)
    return starts
