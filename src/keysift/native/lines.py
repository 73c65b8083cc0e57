"""Splits text into lines, and decodes hexadecimal."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from ..compiler import Table, Word, cast, loop, loop_while, minimum, trailing_zeros, when
from .jit import Column, counter, native
from .strings import SLACK, Strings

NOT_HEX = 0xFF
DIGITS = Table((int(chr(c), 16) if chr(c) in "0123456789abcdefABCDEF" else NOT_HEX for c in range(256)), 8)
EACH_BYTE = 0x0101010101010101
PIECE = 1 << 24


def hex_value(byte: Word) -> Word:
    return cast(DIGITS[byte], 64)


def find_byte(text: Column, start: Word, end: Word, byte: int) -> Word:
    """The first place of `byte` from `start` on, or `end`."""

    def marks(at: Word) -> Word:
        difference = text.peek(at, 8) ^ byte * EACH_BYTE
        return (difference - EACH_BYTE) & ~difference & 0x80 * EACH_BYTE

    at = counter(start)
    with loop_while(lambda: (marks(at.value) == 0) & (at.value < end)):
        at.value += 8
    return minimum(at.value + (trailing_zeros(marks(at.value)) >> 3), end)


def split_lines(text: NDArray[np.uint8]) -> Strings:
    """`text` ends with the slack. The lines lack their LF, and any CRs before it."""
    size = len(text) - SLACK
    most = 1 + sum(int(np.count_nonzero(text[at : min(at + PIECE, size)] == 10)) for at in range(0, size, PIECE))
    starts, lengths = np.empty(most, np.int64), np.empty(most, np.int32)
    count = _split(text, size, starts, lengths)
    return Strings(text, starts[:count], lengths[:count])


def decode_hex_words(words: Strings) -> None:
    """Replace each well-formed `$HEX[..]` by its bytes, in place."""
    _decode_marked(*words.columns, len(words))


def decode_hex_rows(text: NDArray[np.uint8], starts: NDArray[np.int64], rows: NDArray[np.uint8], size: int) -> None:
    """Fill the first `size` bytes of each row from the hex digits at its start."""
    _decode_rows(text, starts, len(starts), size, rows, rows.shape[1])


def _decode(text: Column, start: Word, size: Word, target: Column, place: Word) -> None:
    for i in loop(size):
        target[place + i] = hex_value(text[start + 2 * i]) << 4 | hex_value(text[start + 2 * i + 1])


@native(text=8, starts=64, lengths=32)
def _split(text: Column, size: Word, starts: Column, lengths: Column) -> Word:
    start, count = counter(), counter()
    with loop_while(lambda: start.value < size):
        newline = find_byte(text, start.value, size, 10)
        end = counter(newline)
        with loop_while(lambda: (more := end.value > start.value) & (text[end.value - cast(more, 64)] == 13)):
            end.value -= 1
        starts[count.value], lengths[count.value] = start.value, minimum(end.value - start.value, 2**31 - 1)
        start.value, count.value = newline + 1, count.value + 1
    return count.value


@native(text=8, starts=64, lengths=32)
def _decode_marked(text: Column, starts: Column, lengths: Column, count: Word) -> None:
    for row in loop(count):
        start, length = starts[row], lengths[row]
        with when((text.peek(start, 5) == int.from_bytes(b"$HEX[", "little")) & (length >= 6) & (length & 1 == 0)):
            seen = counter()
            for i in loop(5, length - 1):
                seen.value |= hex_value(text[start + i])
            with when((seen.value != NOT_HEX) & (text[start + length - 1] == ord("]"))):
                lengths[row] = length - 6 >> 1
                _decode(text, start + 5, length - 6 >> 1, text, start)


@native(text=8, starts=64, rows=8)
def _decode_rows(text: Column, starts: Column, count: Word, size: Word, rows: Column, stride: Word) -> None:
    for row in loop(count):
        _decode(text, starts[row], size, rows, row * stride)
