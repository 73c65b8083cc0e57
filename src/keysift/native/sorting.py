"""Sorts rows by keys of 32 bits, in time that grows only with their number."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..compiler import Word, loop
from .jit import Column, native

DIGIT_BITS, DIGITS = 11, 3
RADIX = 1 << DIGIT_BITS
FEWEST_ROWS = 1 << 16  # that are worth a radix sort


def sorted_by(keys: NDArray[np.uint32], rows: NDArray[Any]) -> NDArray[np.int32]:
    """Return the rows in the order of their keys, of which there is one for each. Equal keys keep their order."""
    if len(rows) < FEWEST_ROWS:
        return rows[np.argsort(keys, kind="stable")].astype(np.int32)
    pairs, spare = np.empty((len(rows), 2), "<u4"), np.empty((len(rows), 2), "<u4")
    pairs[:, 0], pairs[:, 1] = rows, keys
    counts = np.zeros((DIGITS, RADIX), np.int64)
    _count_digits(pairs.view("<u8"), len(rows), counts)
    for digit, places in enumerate(np.cumsum(counts, axis=1) - counts):
        _deal(pairs.view("<u8"), len(rows), 32 + DIGIT_BITS * digit, places, spare.view("<u8"))
        pairs, spare = spare, pairs
    return pairs[:, 0].astype(np.int32)


@native(pairs=64, counts=64)
def _count_digits(pairs: Column, count: Word, counts: Column) -> None:
    for row in loop(count):
        key = pairs[row] >> 32
        for digit in range(DIGITS):
            counts[(key >> DIGIT_BITS * digit & RADIX - 1) + digit * RADIX] += 1


@native(pairs=64, places=64, target=64)
def _deal(pairs: Column, count: Word, shift: Word, places: Column, target: Column) -> None:
    """Move each pair to the next place of its digit."""
    for row in loop(count):
        pair = pairs[row]
        place = places[digit := pair >> shift & RADIX - 1]
        target[place], places[digit] = pair, place + 1
