"""A file of tables, mapped into memory. Each block is checked against its checksum before its first use."""

from __future__ import annotations

import mmap
import os
import stat
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..attacks.space import pieces
from ..errors import StorageError
from .file_layout import ENTRY, TAIL, Layout, checksum
from .keyspace import Points

STRETCH_BYTES = 32 << 20  # a smaller file is checked whole at once; of a larger one, about this much stays mapped in

Indices = NDArray[np.int64]


class TableFile:
    """An open file of tables. Any thread may search it."""

    def __init__(self, path: str) -> None:
        self.path = path
        try:
            if not stat.S_ISREG(os.stat(path).st_mode):
                raise StorageError(f"{path}: not a keysift table, which is a plain file")
            with open(path, "rb") as file:
                self.layout = layout = Layout.read(file, path)
                if (size := os.fstat(file.fileno()).st_size) != layout.size:
                    fault = "is cut short" if size < layout.size else "has something after its end"
                    raise StorageError(f"{path}: the table {fault}: it has {size:,} bytes, not {layout.size:,}")
                self._map = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
        except OSError as error:
            raise StorageError(f"{path}: {error.strerror}") from None
        if any(self._map[-TAIL:]):
            raise StorageError(f"{path}: the table is damaged at its end")
        self._directory = np.frombuffer(self._map, ENTRY, layout.plan.tables * layout.blocks, layout.directory_at)
        self._checked = np.zeros(len(self._directory), bool)
        self._stretch = max(len(self._directory) * STRETCH_BYTES // layout.size, 1)  # in blocks
        if layout.size <= STRETCH_BYTES:
            self.verify()

    def verify(self) -> None:
        """Check every block against its checksum."""
        for blocks in pieces(range(len(self._directory)), self._stretch):
            self._check(np.arange(blocks.start, blocks.stop))
            self._release(blocks.start, blocks.stop - 1)

    def find(self, tables: Indices, ends: Points) -> tuple[Indices, Points]:
        """Return the chains that end so: for each, its place in `ends`, and its number within its table."""
        blocks = tables * self.layout.blocks + (ends >> self.layout.shift).astype(np.int64)
        places, starts = [np.empty(0, np.int64)], [np.empty(0, np.uint64)]
        self._advise("MADV_RANDOM", 0, self.layout.size)
        for chosen in self._by_stretch(blocks):
            self._check(here := blocks[chosen])
            for found, records in self._search(here, ends[chosen] % np.uint64(1 << self.layout.shift)):
                places.append(chosen[found])
                starts.append(self._field(records, self.layout.end_bytes, self.layout.start_bytes))
            self._release(int(here[0]), int(here[-1]))
        return np.concatenate(places), np.concatenate(starts)

    def _by_stretch(self, blocks: Indices) -> list[Indices]:
        """Return the places of these blocks in the order of the file, split by the stretch that they lie in."""
        order = np.argsort(blocks)
        return np.split(order, np.flatnonzero(np.diff(blocks[order] // self._stretch)) + 1) if len(order) else []

    def _search(self, blocks: Indices, keys: Points) -> Iterator[tuple[Indices, Indices]]:
        """Yield places in `keys`, and records that have those keys. Several can, if merged chains were kept."""
        entries, width = self._directory[blocks], self.layout.end_bytes
        at, count = entries["first"].astype(np.int64), entries["count"].astype(np.int64)
        stop, last = at + count, sum(self.layout.chains) - 1
        for bit in reversed(range(int(count.max()).bit_length())):
            probe = at + (1 << bit) - 1
            at += ((probe < stop) & (self._field(np.minimum(probe, last), 0, width) < keys)) << bit
        places = np.arange(len(keys))
        while len(places := places[at[places] < stop[places]]):
            places = places[self._field(at[places], 0, width) == keys[places]]
            yield places, at[places]
            at[places] += 1

    def _field(self, records: Indices, offset: int, width: int) -> Points:
        layout = self.layout
        words: Any = np.ndarray(sum(layout.chains), "<u8", self._map, layout.records_at + offset, layout.record_bytes)
        return np.asarray(words[records] & (1 << 8 * width) - 1, np.uint64)

    def _check(self, blocks: Indices) -> None:
        layout, blocks = self.layout, np.unique(blocks[~self._checked[blocks]])
        records, size = memoryview(self._map)[layout.records_at : -TAIL], layout.record_bytes
        for block, (first, count, expected) in zip(blocks.tolist(), self._directory[blocks].tolist(), strict=True):
            content = records[first * size : (first + count) * size]
            if first + count > len(records) // size or checksum(block, first, count, content) != expected:
                raise StorageError(f"{self.path}: the table is damaged: block {block} doesn't match its checksum")
        self._checked[blocks] = True

    def _release(self, first: int, last: int) -> None:
        """Let go of the pages of these blocks, which have been checked, and of those between."""
        layout, (start, stop) = self.layout, self._directory["first"][[first, last]].tolist()
        for base, size, low, high in (
            (layout.records_at, layout.record_bytes, start, stop),
            (layout.directory_at, ENTRY.itemsize, first, last),
        ):
            self._advise("MADV_DONTNEED", base + low * size, base + (high + 1) * size)

    def _advise(self, name: str, start: int, stop: int) -> None:
        if self.layout.size > STRETCH_BYTES and hasattr(mmap, name):
            start -= start % mmap.PAGESIZE
            self._map.madvise(getattr(mmap, name), start, max(stop - start, 0))
