"""Upper case for UTF-16, as databases apply it to passwords: one letter for one."""

from __future__ import annotations

import functools

from ..compiler import Array, Bytes, Table, Var, Word, minimum, select, when

FIRST_UNCHANGED = 0x590  # the Latin, Greek, Cyrillic and Armenian alphabets lie below it


def capital(letter: str) -> str:
    """Return what `upper_utf16` makes of one character."""
    upper = letter.upper()
    is_simple = len(upper) == 1 and ord(letter) < FIRST_UNCHANGED and letter not in "µıſ"
    return upper if is_simple else letter


@functools.cache
def _table() -> Table:
    return Table(ord(capital(chr(unit))) for unit in range(FIRST_UNCHANGED))


def _upper_pair(pair: Word) -> Word:
    """Return a word of two code units in upper case."""

    def looked_up(unit: Word) -> Word:
        return select(unit < FIRST_UNCHANGED, _table()[minimum(unit, FIRST_UNCHANGED - 1)], unit)

    from_a, past_z = (pair + 0x00010001 * (0x80 - ord(letter)) for letter in "a{")
    result = Var(pair ^ (from_a & ~past_z & 0x00800080) >> 2)
    with when(pair & 0xFF80FF80 != 0, rare=True):
        result.value = looked_up(pair & 0xFFFF) | looked_up(pair >> 16) << 16
    return result.value


def upper_utf16(string: Bytes) -> Bytes:
    """Return a little-endian UTF-16 string in upper case."""
    if string.fixed:
        return Bytes.of_words([_upper_pair(pair) for pair in string.words()], string.capacity)
    array = Array(string.capacity // 4 + 2)
    for i in string.indices():
        array[i] = _upper_pair(string.at(i))
    return Bytes(array.__getitem__, string.length, string.capacity)
