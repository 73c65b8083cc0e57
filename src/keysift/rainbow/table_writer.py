"""Writes a file of tables from sorted chains."""

from __future__ import annotations

import dataclasses
import itertools
from typing import BinaryIO

import numpy as np

from ..system.files import sync
from .file_layout import ENTRY, TAIL, Layout, checksum
from .sort import Pairs


class TableWriter:
    """Takes every block once, in order. The header comes last, so an unfinished file is no table."""

    def __init__(self, file: BinaryIO, layout: Layout) -> None:
        self._file, self._layout = file, layout
        self._chains = [0] * layout.plan.tables

    def add(self, table: int, blocks: range, chains: Pairs) -> None:
        layout, (ends, starts), written = self._layout, chains, sum(self._chains)
        fields = ((ends & (1 << layout.shift) - 1, layout.end_bytes), (starts, layout.start_bytes))
        records = np.hstack([np.asarray(f, "<u8").view(np.uint8).reshape(-1, 8)[:, :width] for f, width in fields])
        bounds = np.searchsorted(ends, np.arange(blocks.start, blocks.stop + 1, dtype=np.uint64) << layout.shift)
        first_block, entries = table * layout.blocks + blocks.start, np.empty(len(blocks), ENTRY)
        entries["first"], entries["count"] = written + bounds[:-1], np.diff(bounds)
        entries["checksum"] = [
            checksum(block, written + low, high - low, records[low:high])
            for block, (low, high) in enumerate(itertools.pairwise(bounds.tolist()), first_block)
        ]
        self._put(layout.directory_at + first_block * ENTRY.itemsize, entries.tobytes())
        self._put(layout.records_at + written * layout.record_bytes, records.reshape(-1).data)
        self._chains[table] += len(ends)

    def finish(self) -> Layout:
        """Write the header, and return the final layout once all is on the disk."""
        layout = dataclasses.replace(self._layout, chains=tuple(self._chains))
        self._put(layout.size - TAIL, bytes(TAIL))
        self._put(0, layout.header())
        self._file.flush()
        sync(self._file.fileno())
        return layout

    def _put(self, at: int, data: bytes | memoryview) -> None:
        self._file.seek(at)
        self._file.write(data)
