"""The OLE compound file around an Office document ([MS-CFB]): olefile, with bounds on what it may load."""

from __future__ import annotations

import struct
from typing import Any, BinaryIO

import olefile

from .byte_ranges import size_of
from .lock import BadFile, CutShort

HEADER, LARGEST_LOADED, LARGEST_DIRECTORY, LARGEST_FILE = 512, 32 << 20, 2 << 20, 8 << 30


class Container(olefile.OleFileIO):  # type: ignore[type-arg]
    """A compound file that is safe to open.

    Left alone, olefile follows a circular chain as far as a header says, and loads the FAT in quadratic time.
    """

    sector_size: int
    minisectorcutoff: int
    fat: Any
    fp: Any
    root: Any
    parsing_issues: list[Any]

    def __init__(self, file: BinaryIO) -> None:
        super().__init__()
        self._length, self.cut = size_of(file), False
        self._chains: dict[str, list[int]] = {}
        file.seek(0)
        if self._length < 3 * HEADER:
            raise CutShort
        shift, small_shift, fat_sectors = struct.unpack_from("<HH10xI", file.read(HEADER), 30)
        if shift not in (9, 12) or small_shift != 6:
            raise BadFile("it is damaged: its sectors have an impossible size")
        if fat_sectors << 2 * shift - 2 > LARGEST_FILE:
            raise BadFile(f"its header claims more than {LARGEST_FILE >> 30} GiB, which is the limit")
        if fat_sectors << shift > self._length:
            raise CutShort
        try:
            self.open(file)
        except BadFile:
            raise
        except Exception:  # olefile raises many kinds
            raise self.broken("its directory can't be read") from None

    def broken(self, what: str) -> BadFile:
        """Return the error for a fault: that the file is cut short if it is, and otherwise `what`."""
        return BadFile("it is cut short" if self.cut else f"it is damaged: {what}")

    def getsect(self, sect: int) -> bytes:
        self.cut |= sect < olefile.MAXREGSECT and (sect + 2) * self.sector_size > self._length
        return super().getsect(sect)

    def loadfat_sect(self, sect: Any) -> None:
        for number in self.sect2array(sect) if isinstance(sect, bytes) else sect:
            if number > olefile.MAXREGSECT:
                break
            whole = self._length // self.sector_size - 1
            entries = self.sect2array(self.getsect(number))
            self.cut |= any(0 < entry < olefile.MAXREGSECT for entry in entries[max(whole - len(self.fat), 0) :])
            self.fat.extend(entries)

    def _open(self, start: int, size: int = olefile.UNKNOWN_SIZE, force_FAT: bool = False) -> Any:
        if size == olefile.UNKNOWN_SIZE:  # the directory
            size, sector = 0, start
            while sector < len(self.fat) and size < LARGEST_DIRECTORY:
                size, sector = size + self.sector_size, self.fat[sector]
        if size > LARGEST_LOADED:
            raise self.broken(f"a table or header in it claims more than {LARGEST_LOADED >> 20} MiB")
        return super()._open(start, size, force_FAT)

    def size_of(self, name: str) -> int | None:
        """Return a stream's size, or None if there is no such stream."""
        entry = self.root.kids_dict.get(name.lower())
        return entry.size if entry is not None and entry.entry_type == olefile.STGTY_STREAM else None

    def beginning(self, name: str, most: int) -> bytes:
        """Return the first bytes of a stream, or none if there is no such stream."""
        if not (size := self.size_of(name)):
            return b""
        try:
            start = self.root.kids_dict[name.lower()].isectStart
            data: bytes = self._open(start, min(size, most), size >= self.minisectorcutoff).read()
        except (OSError, ValueError, IndexError):
            data = b""
        if len(data) < min(size, most):
            raise self.broken(f"its stream {name} can't be read")
        return data

    def read(self, name: str, start: int, most: int) -> bytes:
        """Return a range of a stream of any size: fewer bytes where it ends, and none if there is no such stream."""
        size = self.size_of(name) or 0
        if size < self.minisectorcutoff:
            return self.beginning(name, size)[start : start + most]
        if start >= (end := min(start + most, size)):
            return b""
        first, skipped = divmod(start, self.sector_size)
        data = b"".join(map(self._sector, self._chain(name, -(-end // self.sector_size), first)))
        if len(data) < skipped + end - start:
            raise self.broken(f"its stream {name} can't be read")
        return data[skipped : skipped + end - start]

    def _sector(self, number: int) -> bytes:
        """Return what the file has of a sector. Some programs don't fill the last one up."""
        self.fp.seek((number + 1) * self.sector_size)
        data: bytes = self.fp.read(self.sector_size)
        return data

    def _chain(self, name: str, end: int, first: int) -> list[int]:
        """Return the sectors that hold these parts of a stream, as far as its chain goes."""
        chain = self._chains.setdefault(name, [self.root.kids_dict[name.lower()].isectStart])
        while len(chain) < min(end, len(self.fat)) and chain[-1] < len(self.fat):
            chain.append(self.fat[chain[-1]])
        return chain[first:end]
