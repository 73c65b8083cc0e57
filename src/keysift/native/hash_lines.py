"""The passes over hash lists that are too long for Python: finding digests, cells and other runs of bytes."""

from __future__ import annotations

from collections.abc import Collection

import numpy as np
from numpy.typing import NDArray

from ..compiler import Word, cast, loop, loop_while, maximum, minimum, select, when, word
from .jit import Column, counter, native
from .lines import end_of_hex, find_byte
from .strings import Strings, chunk_at, padded

MOST_DIGITS = 255
UNSALTED, SALTED = 1, 2
QUOTE, SPACE = b'" '


def byte_set(members: bytes) -> NDArray[np.bool_]:
    """Return a table that says, for each of the 256 bytes, whether it is among `members`."""
    return np.isin(np.arange(256), list(members))


def find_digests(
    lines: Strings, shapes: Collection[tuple[int, bool]], separator: int, not_in_names: bytes
) -> tuple[NDArray[np.uint8], NDArray[np.uint8]]:
    """Return the digest's start and its number of digits, for each line that is plainly `[account:]digest[:salt]`.

    A shape is a count of digits, and whether a salt follows. Any other line gets 0 digits.
    """
    kinds = np.zeros(MOST_DIGITS + 1, np.uint8)
    for count, salted in shapes:
        kinds[count] |= SALTED if salted else UNSALTED
    offsets, digits = np.zeros(len(lines), np.uint8), np.zeros(len(lines), np.uint8)
    stops = byte_set(not_in_names + bytes([separator]))
    _find_digests(*lines.columns, len(lines), kinds, separator, stops, offsets, digits)
    return offsets, digits


@native(text=8, starts=64, lengths=32, kinds=8, stops=8, offsets=8, digits=8)
def _find_digests(
    text: Column, starts: Column, lengths: Column, count: Word,
    kinds: Column, separator: Word, stops: Column, offsets: Column, digits: Column,
) -> None:  # fmt: skip
    def digest_at(start: Word, end: Word) -> Word:
        at = end_of_hex(text, start, end)
        size = select(at - start <= MOST_DIGITS, at - start, 0)
        kind = select(at == end, UNSALTED, select(text[at] == separator, word(SALTED, 64), 0))
        return select(kinds[size] & kind != 0, size, 0)

    for row in loop(count):
        start, end = starts[row], starts[row] + lengths[row]
        digits[row] = size = digest_at(start, end)
        with when(size == 0):
            at = counter(start)
            with loop_while(lambda: (at.value < end) & (stops[text[at.value]] == 0)):  # noqa: B023
                at.value += 1
            second = at.value + 1
            with when((second < end) & (text[at.value] == separator) & (second - start <= 255)):
                size = digest_at(second, end)
                with when(find_byte(text, second + size + 1, end, separator) == end):  # or it has other fields
                    offsets[row], digits[row] = second - start, size


def hex_digits(strings: Strings) -> NDArray[np.int32]:
    """Return how many hex digits each string begins with."""
    counts = np.empty(len(strings), np.int32)
    _hex_digits(*strings.columns, len(strings), counts)
    return counts


@native(text=8, starts=64, lengths=32, counts=32)
def _hex_digits(text: Column, starts: Column, lengths: Column, count: Word, counts: Column) -> None:
    for row in loop(count):
        counts[row] = end_of_hex(text, starts[row], starts[row] + lengths[row]) - starts[row]


def runs(strings: Strings, members: bytes) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """Return, for each string, how many of these bytes it begins with, and the most that it has in a row."""
    leading, longest = np.empty(len(strings), np.int32), np.empty(len(strings), np.int32)
    _runs(*strings.columns, len(strings), byte_set(members), leading, longest)
    return leading, longest


@native(text=8, starts=64, lengths=32, members=8, leading=32, longest=32)
def _runs(
    text: Column, starts: Column, lengths: Column, count: Word, members: Column, leading: Column, longest: Column
) -> None:
    for row in loop(count):
        start, run, first, most = starts[row], counter(), counter(), counter()
        for i in loop(lengths[row]):
            run.value = (run.value + 1) * members[text[start + i]]
            first.value += cast(run.value > i, 64)
            most.value = maximum(most.value, run.value)
        leading[row], longest[row] = first.value, most.value


def find(strings: Strings, needle: bytes) -> NDArray[np.int32]:
    """Return where `needle` first stands in each string, or -1."""
    places = np.empty(len(strings), np.int32)
    _find(*strings.columns, len(strings), padded(needle), len(needle), places)
    return places


def starts_with(strings: Strings, prefix: bytes) -> NDArray[np.bool_]:
    flags = np.empty(len(strings), bool)
    _starts_with(*strings.columns, len(strings), padded(prefix), len(prefix), flags)
    return flags


def ends_with(strings: Strings, suffix: bytes) -> NDArray[np.bool_]:
    return starts_with(strings.after(np.maximum(strings.lengths - len(suffix), 0)), suffix)


@native(text=8, starts=64, lengths=32, prefix=8, flags=8)
def _starts_with(
    text: Column, starts: Column, lengths: Column, count: Word, prefix: Column, size: Word, flags: Column
) -> None:
    for row in loop(count):
        start, differs = starts[row], counter(cast(lengths[row] < size, 64))
        for i in loop(0, select(differs.value == 0, size, 0), 8):
            differs.value |= chunk_at(text, start + i, size - i) ^ prefix.peek(i, 8)
        flags[row] = cast(differs.value == 0, 64)


@native(text=8, starts=64, lengths=32, needle=8, places=32)
def _find(
    text: Column, starts: Column, lengths: Column, count: Word, needle: Column, size: Word, places: Column
) -> None:
    for row in loop(count):
        start, end, place = starts[row], starts[row] + lengths[row], counter(-1)
        at = counter(find_byte(text, start, end, needle[0]))
        with loop_while(lambda: at.value + size <= end):  # noqa: B023
            differs = counter()
            for i in loop(size):
                differs.value |= text[at.value + i] ^ needle[i]
            place.value = select(differs.value == 0, at.value - start, place.value)
            at.value = select(differs.value == 0, end, find_byte(text, at.value + 1, end, needle[0]))
        places[row] = place.value


def fields(lines: Strings, separator: int, count: int) -> list[Strings]:
    """Return the first `count` fields of each line. Those that it lacks are empty, and quotes mean nothing."""
    found = [Strings(lines.text, np.empty_like(lines.starts), np.empty_like(lines.lengths)) for _ in range(count)]
    places = lines.starts.copy()
    for field in found:
        _next_field(*lines.columns, len(lines), separator, places, field.starts, field.lengths)
    return found


@native(text=8, starts=64, lengths=32, places=64, field_starts=64, field_lengths=32)
def _next_field(
    text: Column, starts: Column, lengths: Column, count: Word,
    separator: Word, places: Column, field_starts: Column, field_lengths: Column,
) -> None:  # fmt: skip
    for row in loop(count):
        start, end = places[row], starts[row] + lengths[row]
        stop = find_byte(text, start, end, separator)
        field_starts[row], field_lengths[row], places[row] = start, stop - start, minimum(stop + 1, end)


def column(lines: Strings, separator: int, index: int, *, trim: bool = False) -> tuple[Strings, NDArray[np.int32]]:
    """Return one cell of each line, without the double quotes around it, and how many cells each line has.

    `trim` takes off spaces. The count is 0 where a quote is left open, or stands inside this cell.
    """
    cells = Strings(lines.text, np.empty(len(lines), np.int64), np.empty(len(lines), np.int32))
    counts = np.empty(len(lines), np.int32)
    _column(*lines.columns, len(lines), separator, index, SPACE if trim else 256, cells.starts, cells.lengths, counts)
    return cells, counts


@native(text=8, starts=64, lengths=32, cell_starts=64, cell_lengths=32, counts=32)
def _column(
    text: Column, starts: Column, lengths: Column, count: Word, separator: Word, index: Word, blank: Word,
    cell_starts: Column, cell_lengths: Column, counts: Column,
) -> None:  # fmt: skip
    for row in loop(count):
        start, end = starts[row], starts[row] + lengths[row]
        first, size, number, quoted = counter(start), counter(), counter(), counter()
        for i in loop(start, end):
            quoted.value ^= cast(text[i] == QUOTE, 64)
            splits = (text[i] == separator) & (quoted.value == 0)
            first.value += cast(number.value < index, 64)
            size.value += cast((number.value == index) & ~splits, 64)
            number.value += cast(splits, 64)
        with loop_while(lambda: (size.value > 0) & (text[first.value] == blank)):  # noqa: B023
            first.value, size.value = first.value + 1, size.value - 1
        with loop_while(lambda: (some := size.value > 0) & (text[first.value + size.value - cast(some, 64)] == blank)):  # noqa: B023
            size.value -= 1
        with when(size.value > 1):
            with when((text[first.value] == QUOTE) & (text[first.value + size.value - 1] == QUOTE)):
                first.value, size.value = first.value + 1, size.value - 2
        last = first.value + size.value
        regular = (quoted.value == 0) & (find_byte(text, first.value, last, QUOTE) == last)
        cell_starts[row], cell_lengths[row] = first.value, size.value
        counts[row] = select(regular, number.value + 1, 0)
