"""The two passes over hash lists and potfiles that are too long for Python: finding hex digests, and matching lines."""

from __future__ import annotations

from collections.abc import Collection

import numpy as np
from numpy.typing import NDArray

from ..compiler import Word, cast, loop, loop_while, select, when, word
from .jit import Column, counter, native
from .lines import NOT_HEX, find_byte, hex_value
from .strings import Strings, mix

MOST_DIGITS = 255
UNSALTED, SALTED = 1, 2
COLON = ord(":")


def find_digests(
    lines: Strings, unsalted: Collection[int], salted: Collection[int], longest_salt: int
) -> tuple[NDArray[np.uint8], NDArray[np.uint8]]:
    """For the lines that are plainly `[account:]digest[:salt]`, where the digest starts and how many digits it has.

    The arguments list the digit counts that are wanted. Any other line gets 0 digits.
    """
    kinds = np.array([UNSALTED * (n in unsalted) + SALTED * (n in salted) for n in range(MOST_DIGITS + 1)], np.uint8)
    offsets, digits = np.zeros(len(lines), np.uint8), np.zeros(len(lines), np.uint8)
    _find_digests(*lines.columns, len(lines), kinds, longest_salt, offsets, digits)
    return offsets, digits


@native(text=8, starts=64, lengths=32, kinds=8, offsets=8, digits=8)
def _find_digests(
    text: Column,
    starts: Column,
    lengths: Column,
    count: Word,
    kinds: Column,
    longest_salt: Word,
    offsets: Column,
    digits: Column,
) -> None:
    def digest_at(start: Word, end: Word) -> Word:
        at = counter(start)
        with loop_while(lambda: (at.value < end) & (hex_value(text[at.value]) != NOT_HEX)):
            at.value += 1
        size = select(at.value - start <= MOST_DIGITS, at.value - start, 0)
        has_salt = (text[at.value] == COLON) & (end - at.value - 1 <= longest_salt)
        kind = select(at.value == end, UNSALTED, select(has_salt, word(SALTED, 64), 0))
        return select(kinds[size] & kind != 0, size, 0)

    for row in loop(count):
        start, end = starts[row], starts[row] + lengths[row]
        digits[row] = size = digest_at(start, end)
        with when((size == 0) & (text[start] > ord("#"))):  # not a comment, and no quote or space in front
            second = find_byte(text, start, end, COLON) + 1
            with when((second < end) & (second - start <= 255)):
                colons = counter()
                for i in loop(second, end):
                    colons.value += cast(text[i] == COLON, 64)
                with when(colons.value < 5):  # more may be a passwd or shadow line
                    offsets[row], digits[row] = second - start, digest_at(second, end)


class TextIndex:
    """Finds the lines that begin with one of some strings and a separator, whatever their case.

    It compares 64-bit codes, so what it finds must be checked.
    """

    def __init__(self, strings: Strings) -> None:
        self._codes = np.empty(len(strings), np.uint64)
        self._heads = np.zeros(1 << len(strings).bit_length(), np.uint32)
        self._chain = np.empty(len(strings), np.uint32)
        _index(*strings.columns, len(strings), self._codes, self._heads, len(self._heads) - 1, self._chain)

    def matches(self, lines: Strings, separator: int = COLON) -> tuple[NDArray[np.int64], Strings]:
        """Which string each match is of, and the rest of its line."""
        room = len(lines)
        while True:
            which, rest = (
                np.empty(room, np.int64),
                Strings(lines.text, np.empty(room, np.int64), np.empty(room, np.int32)),
            )
            table = (self._codes, self._heads, len(self._heads) - 1, self._chain)
            count = _match(*lines.columns, len(lines), separator, *table, room, which, rest.starts, rest.lengths)
            if count <= room:
                return which[:count], rest[:count]
            room = count


def _fold(code: Word, byte: Word) -> Word:
    return (code ^ (byte | 0x20)) * 0x100000001B3


def _slot(code: Word, mask: Word) -> Word:
    return mix(code, code >> 29) & mask


@native(text=8, starts=64, lengths=32, codes=64, heads=32, chain=32)
def _index(
    text: Column, starts: Column, lengths: Column, count: Word, codes: Column, heads: Column, mask: Word, chain: Column
) -> None:
    for row in loop(count):
        code = counter(1)
        for i in loop(starts[row], starts[row] + lengths[row]):
            code.value = _fold(code.value, text[i])
        codes[row] = code.value
    for row in loop(count):  # apart from the hashing, so that many cache misses overlap
        slot = _slot(codes[row], mask)
        chain[row], heads[slot] = heads[slot], row + 1


@native(text=8, starts=64, lengths=32, codes=64, heads=32, chain=32, which=64, rest_starts=64, rest_lengths=32)
def _match(
    text: Column, starts: Column, lengths: Column, count: Word, separator: Word,
    codes: Column, heads: Column, mask: Word, chain: Column,
    room: Word, which: Column, rest_starts: Column, rest_lengths: Column,
) -> Word:  # fmt: skip
    found = counter()
    for row in loop(count):
        code, end = counter(1), starts[row] + lengths[row]
        for i in loop(starts[row], end):
            with when(text[i] == separator):
                link = counter(heads[_slot(code.value, mask)])
                with loop_while(lambda: link.value != 0):  # noqa: B023
                    with when(codes[link.value - 1] == code.value):
                        with when(found.value < room):
                            which[found.value] = link.value - 1
                            rest_starts[found.value], rest_lengths[found.value] = i + 1, end - i - 1
                        found.value += 1
                    link.value = chain[link.value - 1]
            code.value = _fold(code.value, text[i])
    return found.value
