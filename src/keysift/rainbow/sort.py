"""Sorts a table's chains by their ends and drops those that merged, in bounded memory."""

from __future__ import annotations

import math
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray

from ..attacks.space import pieces
from ..backends.host import usable_memory
from .file_layout import Layout
from .keyspace import Points

RUN_CHAINS = 1 << 21  # sorted at a time, unless the table is so large that the runs would be too many
WORKING_BYTES, RUN_BYTES = 64, 16  # for a chain: in memory while it is sorted, and on the disk in a run

Pairs = tuple[Points, Points]  # ends, and the chains' numbers within their table


def run_size(chains: int) -> int:
    """Return how many chains are sorted at a time. Growing with the root keeps each read of a run large."""
    return max(min(256 * math.isqrt(chains), usable_memory() // (4 * WORKING_BYTES)), RUN_CHAINS)


def spill_bytes(layout: Layout) -> int:
    """Return the disk space that the sorted runs take."""
    starts = layout.plan.starts
    return starts * RUN_BYTES * (starts > run_size(starts))


def in_order(batches: Iterable[Pairs], layout: Layout, folder: Path) -> Iterator[tuple[range, Pairs]]:
    """Yield ranges of blocks, from the first to the last, each with its chains.

    If the chains are too many for memory, sorted runs go to a file in `folder`. Ends are spread evenly, so a range of
    blocks then takes an equal slice of each run.
    """
    plan, size = layout.plan, run_size(layout.plan.starts)
    if plan.starts <= size:
        yield range(layout.blocks), _sorted(list(batches), plan.merges)
        return
    ranges = list(pieces(range(layout.blocks), max(layout.blocks * size // plan.starts, 1)))
    limits = np.array([0, *(blocks.stop << layout.shift for blocks in ranges)], np.uint64)
    with tempfile.TemporaryFile(dir=folder) as file:
        runs = []
        for group in _gathered(batches, size):
            ends, starts = _sorted(group, plan.merges)
            runs.append((file.tell(), len(ends), np.searchsorted(ends, limits)))
            file.writelines([ends.data, starts.data])
        for number, blocks in enumerate(ranges):
            slices = [_slice(file, at, count, *cuts[number : number + 2].tolist()) for at, count, cuts in runs]
            yield blocks, _sorted(slices, plan.merges)


def _gathered(batches: Iterable[Pairs], size: int) -> Iterator[list[Pairs]]:
    group, count = list[Pairs](), 0
    for batch in batches:
        if group and count + len(batch[0]) > size:
            yield group
            group, count = [], 0
        group.append(batch)
        count += len(batch[0])
    yield group


def _slice(file: BinaryIO, at: int, count: int, low: int, high: int) -> Pairs:
    def column(first: int) -> Points:
        file.seek(at + 8 * (first + low))
        return np.frombuffer(file.read(8 * (high - low)), np.uint64)

    return column(0), column(count)


def _sorted(parts: list[Pairs], merges: bool) -> Pairs:
    """Sort chains by their ends, and empty `parts`.

    Of chains that merged, the first stays, so the result doesn't depend on their order here.
    """
    ends, starts = (np.concatenate(column) for column in zip(*parts, strict=True))
    parts.clear()
    if not len(ends):
        return ends, starts
    least_end, least_start = int(ends.min()), int(starts.min())
    bits = (int(starts.max()) - least_start).bit_length()
    if (int(ends.max()) - least_end).bit_length() + bits <= 64:  # sorting values is several times quicker
        keys = ends  # all in place, as fresh memory costs more than the arithmetic
        keys -= least_end
        keys <<= bits
        keys += np.subtract(starts, least_start, out=starts)
        keys.sort()
        if merges:
            keys = keys[_are_first(np.right_shift(keys, bits, out=starts))]
        starts = np.bitwise_and(keys, (1 << bits) - 1, out=starts[: len(keys)])
        keys >>= bits
        return np.add(keys, least_end, out=keys), np.add(starts, least_start, out=starts)
    order = np.argsort(ends)
    kept = np.flatnonzero(_are_first(ends := ends[order]))
    return ends[kept], np.minimum.reduceat(starts[order], kept)


def _are_first(ends: Points) -> NDArray[np.bool_]:
    return np.append(True, ends[1:] != ends[:-1])
