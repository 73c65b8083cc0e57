"""Converts a password from UTF-8 to a code page that has one byte for each letter."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Mapping

from ..compiler import Array, Bytes, Table, Var, Word, join, loop_while, select, word


@functools.cache
def _table(pairs: tuple[tuple[str, int], ...]) -> Table:
    """Return a code page as a hash table without collisions. An entry is a letter's UTF-8 bytes, above its code."""
    codes = {int.from_bytes(letter.encode(), "little"): code for letter, code in pairs}
    size = next(size for size in itertools.count(len(codes)) if len({key % size for key in codes}) == len(codes))
    entries = {key % size: key << 8 | code for key, code in codes.items()}
    return Table(entries.get(place, 0) for place in range(size))


def in_code_page(password: Bytes, codes: Mapping[str, int], most: int) -> tuple[Bytes, Word]:
    """Return the first `most` letters of a password in a code page, and whether that has them all.

    `codes` has its letters beyond ASCII, none of which takes more than three bytes in UTF-8.
    """
    text, table = join(password.prefix(3 * most), bytes(2)).in_array(), _table(tuple(codes.items()))
    letters, count, at, fine = Array.of([0] * (most // 4)), Var(0), Var(0), Var(word(1, 1))
    with loop_while(lambda: fine.value & (at.value < password.length) & (count.value < most)):
        first, second, third = (text.byte(at.value + i) for i in range(3))
        key = first | second << 8 | select(first < 0xE0, 0, third << 16)
        entry = table[key % table.memory.size]
        fine.value = (first < 0x80) | (entry >> 8 == key)
        letters[count.value >> 2] |= select(first < 0x80, first, entry & 0xFF) << (count.value & 3) * 8
        at.value += select(first < 0x80, 1, select(first < 0xE0, 2, 3))
        count.value += 1
    return Bytes(letters.__getitem__, count.value, most), fine.value
