"""DES (FIPS 46-3) with look-up tables, one block at a time.

It serves schemes in which one encryption gives the key of the next. `des.py` is far quicker where none does.
A block or a key is two big-endian words.
"""

from __future__ import annotations

import functools
import operator
from collections.abc import Sequence

from ..backends.variants import KernelHints
from ..compiler import Table, Word, function, halves, rotl, rotr, select
from .des import CHOICE_1, CHOICE_2, HALF_KEY, PERMUTATION, ROTATIONS

KERNEL_HINTS = KernelHints(scalar=True, multiply_pipe=False)
COST = 3.0  # of a block or a key schedule, in MD5 blocks
# FIPS 46-3, appendix 1: each box's four rows.
BOXES = [
    "e4d12fb83a6c5907 0f74e2d1a6cb9538 41e8d62bfc973a50 fc8249175b3ea06d",
    "f18e6b34972dc05a 3d47f28ec01a69b5 0e7ba4d158c6932f d8a13f42b67c05e9",
    "a09e63f51dc7b428 d709346a285ecbf1 d6498f30b12c5ae7 1ad069874fe3b52c",
    "7de3069a1285bc4f d8b56f03472c1ae9 a690cb7df13e5284 3f06a1d8945bc72e",
    "2c417ab6853fd0e9 eb2c47d150fa3986 421bad78f9c5630e b8c71e2d6f09a453",
    "c1af92680d34e75b af427c9561de0b38 9ef528c3704a1db6 432c95fabe17608d",
    "4b2ef08d3c975a61 d0b7491ae35c2f86 14bdc37eaf680592 6bd814a7950fe23c",
    "d2846fb1a93e50c7 1fd8a374c56b0e92 7b419ce206adf358 21e74a8dfc90356b",
]
# The initial permutation, as exchanges of bits between the halves: which half is shifted, how far, and the bits.
EXCHANGES = ((0, 4, 0x0F0F0F0F), (0, 16, 0x0000FFFF), (1, 2, 0x33333333), (1, 8, 0x00FF00FF), (0, 1, 0x55555555))
# A round's 48 bits lie in two words, six in each byte: those for the even S-boxes, and those for the odd ones.
# These are their places if the two words are read as one, from the least significant bit.
PLACES = tuple(32 * (1 - box % 2) + 8 * (3 - box // 2) + 5 - bit for box in range(8) for bit in range(6))


@functools.cache
def _boxes() -> Table:
    """Return what each input of each S-box gives, after the permutation P."""

    def entry(box: int, six: int) -> int:
        four = int(BOXES[box].split()[six >> 4 & 2 | six & 1][six >> 1 & 15], 16) << 28 - 4 * box
        return sum((four >> 31 - source & 1) << 31 - place for place, source in enumerate(PERMUTATION))

    return Table(entry(box, six) for box in range(8) for six in range(64))


@functools.cache
def _move_table(moves: tuple[tuple[int, int], ...], bits: int, step: int) -> Table:
    """Return where the bits go, for each value of each group of `step` bits."""
    return Table(
        (
            sum((value << first >> source & 1) << place for source, place in moves if 0 <= source - first < step)
            for first in range(0, bits, step)
            for value in range(1 << step)
        ),
        64,
    )


def _moved(moves: tuple[tuple[int, int], ...], groups: Sequence[Word], step: int) -> tuple[Word, Word]:
    """Move bits from one place to another. `groups` holds `step` bits each, the least significant first."""
    table = _move_table(moves, step * len(groups), step)
    return halves(functools.reduce(operator.or_, (table[(i << step) + group] for i, group in enumerate(groups))))


@function
def _des_round_keys(high: Word, low: Word) -> list[Word]:
    first = tuple((63 - source, 59 - i - 4 * (i >= HALF_KEY)) for i, source in enumerate(CHOICE_1))
    second = tuple((55 - source, place) for source, place in zip(CHOICE_2, PLACES, strict=True))
    c, d = _moved(first, [half >> shift & 15 for half in (low, high) for shift in range(0, 32, 4)], 4)
    keys: list[Word] = []
    for by in ROTATIONS.memory.values:
        rotated = [half << by | half >> HALF_KEY - by for half in (d, c)]
        keys += _moved(second, [half >> shift & 127 for half in rotated for shift in range(0, HALF_KEY, 7)], 7)
    return keys


@function
def _des_rounds(left: Word, right: Word, *keys: Word) -> list[Word]:
    for number in range(16):
        for odd, bits in enumerate((rotr(right, 3), rotl(right, 1))):
            keyed = bits ^ keys[2 * number + odd]
            for i in range(4):
                left ^= _boxes()[64 * (2 * i + odd) + (keyed >> 24 - 8 * i & 63)]
        left, right = right, left
    return [right, left]


def _exchanged(block: Sequence[Word], exchanges: Sequence[tuple[int, int, int]]) -> list[Word]:
    result = list(block)
    for shifted, by, mask in exchanges:
        difference = (result[shifted] >> by ^ result[1 - shifted]) & mask
        result[shifted] ^= difference << by
        result[1 - shifted] ^= difference
    return result


def initial_permutation(block: Sequence[Word]) -> list[Word]:
    return _exchanged(block, EXCHANGES)


def final_permutation(block: Sequence[Word]) -> list[Word]:
    return _exchanged(block, EXCHANGES[::-1])


class Des:
    """DES under one key."""

    def __init__(self, key: Sequence[Word]) -> None:
        self._keys = _des_round_keys(*key)

    def rounds(self, block: Sequence[Word], backwards: Word | None = None) -> Sequence[Word]:
        """Encrypt, or decrypt where `backwards` holds, without the two permutations.

        Those cancel out between one encryption and the next.
        """
        keys = self._keys
        if backwards is not None:
            keys = [select(backwards, keys[i ^ 30], key) for i, key in enumerate(keys)]
        return _des_rounds(*block, *keys)

    def encrypt(self, block: Sequence[Word]) -> list[Word]:
        return final_permutation(self.rounds(initial_permutation(block)))
