"""A Bloom filter of the digests' keys, in which a key sets three bits of one word. The host's half, and the kernel's.

About 1 wrong key in 400 passes it, so 1 group of lanes in 10 has one. A second filter of the same size, read only
then, spares nearly all of those the search among the digests.
"""

from __future__ import annotations

import functools
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..compiler import Buffer, Word, any_bits, cast, loop, param, when
from ..native.jit import Column, native

# For each filter: the factor that spreads keys over its words, and the fields of a key that choose the bits.
LEVELS = ((0x9E3779B1, (0, 5, 10)), (0x85EBCA6B, (15, 20, 25)))
SMALL = 1 << 13  # words that fit any first-level cache
BYTES_PER_KEY = 8 * len(LEVELS)  # at most


def _place(level: int, key: Word, shift: Word) -> Word:
    return (key * LEVELS[level][0] >> shift) + (level << 32 - shift)


def _passes(level: int, key: Word) -> Word:
    sieve = Buffer("filter")[_place(level, key, param("filter_shift"))]
    return functools.reduce(Word.__and__, (sieve >> (key >> field) for field in LEVELS[level][1])) & 1 != 0


@contextmanager
def past_filter(key: Word) -> Iterator[None]:
    """Run the body if any digest in the table has this key, and seldom otherwise."""
    with when(_passes(0, key), rare=True):
        with when(_passes(1, key), rare=True):
            yield


def make_filter(digests: NDArray[Any], key: int) -> tuple[NDArray[np.uint32], int]:
    """Return the buffer `filter` and the scalar `filter_shift`, for the word `key` of each row."""
    bits = max(len(digests), min(16 * len(digests), SMALL) - 1).bit_length()
    sieve = np.zeros(len(LEVELS) << bits, np.uint32)
    _fill(digests, len(digests), digests.shape[1], key, sieve, 32 - bits)
    return sieve, 32 - bits


def add_to_filter(sieve: NDArray[np.uint32], shift: int, digests: NDArray[Any], key: int) -> NDArray[np.uint32]:
    """Return a copy of the filter that these digests pass too."""
    sieve = sieve.copy()
    _fill(digests, len(digests), digests.shape[1], key, sieve, shift)
    return sieve


@native(digests=32, sieve=32)
def _fill(digests: Column, count: Word, stride: Word, key: Word, sieve: Column, shift: Word) -> None:
    for row in loop(count):
        value = cast(digests[row * stride + key], 32)
        for level, (_, fields) in enumerate(LEVELS):
            sieve[_place(level, value, cast(shift, 32))] |= cast(any_bits(1 << (value >> f) for f in fields), 64)
