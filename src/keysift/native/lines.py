"""Splits text into lines, and decodes hexadecimal."""

from __future__ import annotations

import binascii
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from ..compiler import (
    Table,
    Value,
    Word,
    any_bits,
    cast,
    loop,
    loop_while,
    maximum,
    minimum,
    select,
    trailing_zeros,
    when,
)
from .jit import Column, counter, native
from .strings import FEW, SLACK, Strings

NOT_HEX = 0xFF
DIGITS = Table((int(chr(c), 16) if chr(c) in "0123456789abcdefABCDEF" else NOT_HEX for c in range(256)), 8)
EACH_BYTE = 0x0101010101010101
GATHER = 0x0102040810204080  # a product's top byte holds the lowest bits of the other factor's bytes
LF, CR = 10, 13
SHORT_TEXT = 4096  # bytes that NumPy splits sooner than the helpers are loaded


def hex_value(byte: Word) -> Word:
    """Return the value of a hex digit, or NOT_HEX."""
    return cast(DIGITS[byte], 64)


def find_byte(text: Column, start: Word, end: Word, byte: Value) -> Word:
    """Return the first place of `byte` from `start` on, or `end`."""

    def marks(at: Word) -> Word:
        difference = text.peek(at, 8) ^ byte * EACH_BYTE
        return (difference - EACH_BYTE) & ~difference & 0x80 * EACH_BYTE

    return _first_marked(marks, start, end)


def end_of_hex(text: Column, start: Word, end: Word) -> Word:
    """Return the first place from `start` on that holds no hex digit, or `end`."""

    def between(seven_bits: Word, least: str, most: str) -> Word:
        return seven_bits + (0x80 - ord(least)) * EACH_BYTE & ~(seven_bits + (0x7F - ord(most)) * EACH_BYTE)

    def marks(at: Word) -> Word:
        low = (eight := text.peek(at, 8)) & 0x7F * EACH_BYTE
        return (eight | ~(between(low, "0", "9") | between(low | 0x20 * EACH_BYTE, "a", "f"))) & 0x80 * EACH_BYTE

    return _first_marked(marks, start, end)


def _first_marked(marks: Callable[[Word], Word], start: Word, end: Word) -> Word:
    """Return the first place whose byte is marked, or `end`. `marks` gives a word for the eight bytes at a place."""
    at = counter(start)
    with loop_while(lambda: (marks(at.value) == 0) & (at.value < end)):
        at.value += 8
    return minimum(at.value + (trailing_zeros(marks(at.value)) >> 3), end)


def split_lines(text: NDArray[np.uint8]) -> Strings:
    """Return the lines of `text`, which ends with SLACK spare bytes.

    A line ends in LF, with any CRs before it, or in a CR alone.
    """
    size = len(text) - SLACK
    if size <= SHORT_TEXT and CR not in text[:size]:
        feeds = np.flatnonzero(text[:size] == LF)
        starts, ends = np.append(0, feeds + 1), np.append(feeds, size)
        return Strings(text, starts, (ends - starts).astype(np.int32))[: len(feeds) + bool(starts[-1] < size)]
    marks = np.empty(size // 64 + 1, np.uint64)
    most = 1 + _mark_line_ends(text, size, marks)
    starts, lengths = np.empty(most, np.int64), np.empty(most, np.int32)
    count = _split(text, size, marks, starts, lengths)
    return Strings(text, starts[:count], lengths[:count])


def count_lines(text: NDArray[np.uint8]) -> int:
    """Return the number of line ends. A CR before an LF is none, but any other CR is."""
    text = text[:-SLACK]
    feeds, returns = text == LF, text == CR
    if not returns.any():
        return int(np.count_nonzero(feeds))
    return int(np.count_nonzero(feeds) + np.count_nonzero(returns) - np.count_nonzero(returns[:-1] & feeds[1:]))


def decode_hex_words(words: Strings) -> None:
    """Replace each well-formed `$HEX[..]` by its bytes, in place."""
    if len(words) > FEW or any(word.startswith(b"$HEX[") for word in words):
        _decode_marked(*words.columns, len(words))


def decode_all_hex(words: Strings) -> NDArray[np.bool_]:
    """Replace each string of hex digits by its bytes, in place. Return which strings were something else."""
    wrong = np.zeros(len(words), bool)
    _decode_all(*words.columns, len(words), wrong)
    return wrong


def decode_hex_rows(text: NDArray[np.uint8], starts: NDArray[np.int64], rows: NDArray[np.uint8], size: int) -> None:
    """Fill the first `size` bytes of each row from the hex digits at its start."""
    if len(starts) > FEW:
        _decode_rows(text, starts, len(starts), size, rows, rows.shape[1])
        return
    for row, start in zip(rows, starts.tolist(), strict=True):
        row[:size] = np.frombuffer(binascii.unhexlify(text[start : start + 2 * size].data), np.uint8)


def _decode(text: Column, start: Word, size: Word, target: Column, place: Word) -> None:
    for i in loop(size):
        target[place + i] = hex_value(text[start + 2 * i]) << 4 | hex_value(text[start + 2 * i + 1])


def all_hex(text: Column, start: Word, end: Word) -> Word:
    """Return whether the bytes from `start` to `end` are an even number of hex digits."""
    seen = counter()
    for i in loop(start, end):
        seen.value |= hex_value(text[i])
    return (seen.value != NOT_HEX) & (end - start & 1 == 0)


def _line_end_bits(eight: Word) -> Word:
    """Return a word with 1 in each byte where `eight` has a CR or an LF, and 0 in the others."""
    low = 0x7F * EACH_BYTE
    lf, cr = ((other & low) + low | other for other in (eight ^ LF * EACH_BYTE, eight ^ CR * EACH_BYTE))
    return ~(lf & cr) >> 7 & EACH_BYTE


@native(text=8, marks=64)
def _mark_line_ends(text: Column, size: Word, marks: Column) -> Word:
    """Set a bit for each CR and LF, and return an upper bound on their number.

    With these, `_split` has one unpredictable branch for 64 bytes, not one for each line.
    """
    total = counter()
    for group in loop(size >> 6):
        bits = [_line_end_bits(text.peek(64 * group + 8 * i, 8)) for i in range(8)]
        marks[group] = any_bits(each * GATHER >> 56 << 8 * i for i, each in enumerate(bits))
        total.value += sum(bits[1:], bits[0]) * EACH_BYTE >> 56
    last = counter()
    for i in loop(size & 63):
        last.value |= (_line_end_bits(text[(size & ~63) + i]) & 1) << i
    marks[size >> 6] = last.value
    return total.value + (size & 63)


@native(text=8, marks=64, starts=64, lengths=32)
def _split(text: Column, size: Word, marks: Column, starts: Column, lengths: Column) -> Word:
    """Write each line's start and length, and return the number of lines."""
    start, count, returns = counter(), counter(), counter()  # `returns` counts the CRs that stand right before `start`
    for group in loop((size >> 6) + 1):
        bits = counter(marks[group])
        with loop_while(lambda: bits.value != 0):  # noqa: B023
            at = 64 * group + trailing_zeros(bits.value)
            starts[count.value], lengths[count.value] = start.value, at - start.value
            with when((text[at] == CR) | (returns.value != 0), rare=True):
                run, is_return = select(at == start.value, returns.value, 0), text[at] == CR
                count.value -= select(is_return, 0, run)
                returns.value = select(is_return, run + 1, 0)
            start.value, count.value = at + 1, count.value + 1
            bits.value &= bits.value - 1
    starts[count.value], lengths[count.value] = start.value, size - start.value
    return count.value + cast(start.value < size, 64)


@native(text=8, starts=64, lengths=32)
def _decode_marked(text: Column, starts: Column, lengths: Column, count: Word) -> None:
    for row in loop(count):
        start = starts[row]
        with when(text.peek(start, 4) == int.from_bytes(b"$HEX", "little"), rare=True):
            length = lengths[row]
            last = start + maximum(length, 6) - 1
            brackets = (length >= 6) & (text[start + 4] == ord("[")) & (text[last] == ord("]"))
            with when(brackets & all_hex(text, start + 5, last)):
                lengths[row] = length - 6 >> 1
                _decode(text, start + 5, length - 6 >> 1, text, start)


@native(text=8, starts=64, lengths=32, wrong=8)
def _decode_all(text: Column, starts: Column, lengths: Column, count: Word, wrong: Column) -> None:
    for row in loop(count):
        start, length = starts[row], lengths[row]
        fine = all_hex(text, start, start + length)
        wrong[row] = cast(~fine, 64)
        with when(fine):
            lengths[row] = length >> 1
            _decode(text, start, length >> 1, text, start)


@native(text=8, starts=64, rows=8)
def _decode_rows(text: Column, starts: Column, count: Word, size: Word, rows: Column, stride: Word) -> None:
    for row in loop(count):
        start, place, whole = starts[row], row * stride, size & ~3
        for i in loop(0, whole, 4):
            eight = text.peek(start + 2 * i, 8)
            values = (eight & 0x0F * EACH_BYTE) + (eight >> 6 & EACH_BYTE) * 9  # only a letter has bit 6
            pairs = (values << 4 | values >> 8) & 0x00FF00FF00FF00FF
            fours = (pairs | pairs >> 8) & 0x0000FFFF0000FFFF
            rows.poke(place + i, fours | fours >> 16, 4)
        _decode(text, start + 2 * whole, size & 3, rows, place + whole)
