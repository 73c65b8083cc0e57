"""Prepares strings for a kernel: converts them to UTF-16, and lays them out as zero-padded words."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..compiler import Word, cast, loop, loop_while, select, when, word
from .jit import Column, counter, native
from .strings import SLACK, Strings, chunk_at, stacked

LONGEST_PASSWORD = 256
REFUSED = 2 * LONGEST_PASSWORD + 1  # stands for the length of a string that the format can't take


@dataclass(frozen=True)
class CodePage:
    """How candidates become the bytes that a format hashes, if it doesn't hash UTF-8. ASCII stays as it is."""

    convert: Callable[[Strings], Strings]
    fewest_bytes: Callable[[bytes], float]  # that a piece of a candidate can become


@dataclass(frozen=True)
class PasswordRules:
    """The passwords that a format takes, and how its kernel wants them. The limits count bytes before conversion."""

    utf16: bool = False
    shortest: int = 0
    longest: int = LONGEST_PASSWORD
    # Whether the hot loop depends on the password's length. If not, passwords of any lengths share a group.
    by_length: bool = True
    code_page: CodePage | None = None  # the limits then count bytes after the conversion to it
    # What a slow format does to a whole password before it hashes it, as its `reference` does. ASCII stays as it is.
    normalise: Callable[[bytes], bytes] | None = None

    @property
    def capacity(self) -> int:
        """The most bytes that a password has in the kernel."""
        return self.longest * (2 if self.utf16 else 1)

    def in_code_page(self, strings: Strings) -> Strings:
        return strings if self.code_page is None else self.code_page.convert(strings)


def encode(strings: Strings, rules: PasswordRules) -> Strings:
    """Return the strings as the kernel takes them. One that is too short, too long or not UTF-8 has length REFUSED."""
    strings = rules.in_code_page(strings)
    if rules.normalise is not None:
        strings = _normalised(strings, rules.normalise)
    lengths = strings.lengths
    if len(strings) and (lengths.max() > rules.longest or lengths.min() < rules.shortest):
        lengths = np.where((lengths > rules.longest) | (lengths < rules.shortest), np.int32(REFUSED), lengths)
    if not rules.utf16:
        return Strings(strings.text, strings.starts, lengths)
    result = Strings.empty(len(strings), 2 * int(lengths.sum(dtype=np.int64)))
    units = result.text.view(np.uint16)
    _to_utf16(strings.text, strings.starts, lengths, len(strings), units, result.starts, result.lengths)
    return result


def _normalised(strings: Strings, normalise: Callable[[bytes], bytes]) -> Strings:
    """Return the strings, with `normalise` applied to those that aren't ASCII."""
    fitting = Strings(strings.text, strings.starts, np.where(strings.lengths > LONGEST_PASSWORD, 0, strings.lengths))
    beyond_ascii = np.zeros(len(strings), np.bool_)
    _mark_beyond_ascii(*fitting.columns, len(strings), beyond_ascii)
    if not len(rows := np.flatnonzero(beyond_ascii)):
        return strings
    places = np.arange(len(strings))
    places[rows] = len(strings) + np.arange(len(rows))
    return stacked([strings, Strings.of(map(normalise, strings[rows]))])[places]


def pack_by_length(strings: Strings) -> tuple[NDArray[np.uint32], NDArray[np.int64], NDArray[np.int32]]:
    """Pack the strings as words, in one bucket for each length.

    Return the words, a row (length, count, first word) for each bucket, and which string stands where.
    """
    counts = np.zeros(REFUSED + 1, np.int64)
    _count_lengths(strings.lengths, len(strings), counts)
    counts[REFUSED] = 0
    sizes = counts * ((np.arange(REFUSED + 1) + 3) // 4) + (counts > 0) * (SLACK // 4)
    offsets, places = np.cumsum(sizes) - sizes, np.cumsum(counts) - counts
    buckets = np.column_stack([np.arange(REFUSED + 1), counts, offsets])[counts > 0]
    words, order = np.empty(sizes.sum() + 1, np.uint32), np.empty(counts.sum(), np.int32)
    _pack_by_length(*strings.columns, len(strings), 4 * offsets, places, words.view(np.uint8), order)
    return words, buckets, order


def pack_rows(strings: Strings, heads: NDArray[Any] | None = None) -> NDArray[np.uint32]:
    """Return a row for each string, all as wide as the longest: one word (by default its length), then the string."""
    rows = np.zeros((len(strings), 1 + (strings.longest + 3) // 4), np.uint32)
    rows[:, 0] = strings.lengths if heads is None else heads
    _pack_rows(*strings.columns, len(strings), rows, rows.shape[1])
    return rows


@native(text=8, starts=64, lengths=32, flags=8)
def _mark_beyond_ascii(text: Column, starts: Column, lengths: Column, count: Word, flags: Column) -> None:
    for row in loop(count):
        bits = counter()
        for at in loop(starts[row], starts[row] + lengths[row]):
            bits.value |= text[at]
        flags[row] = bits.value >> 7


@native(lengths=32, counts=64)
def _count_lengths(lengths: Column, count: Word, counts: Column) -> None:
    for row in loop(count):
        counts[lengths[row]] += 1


@native(text=8, starts=64, lengths=32, offsets=64, places=64, words=8, order=32)
def _pack_by_length(
    text: Column,
    starts: Column,
    lengths: Column,
    count: Word,
    offsets: Column,
    places: Column,
    words: Column,
    order: Column,
) -> None:
    """Copy in long strides, so that a usual word takes one, whatever its length, and no branch is mispredicted.

    What spills over is covered by the bucket's next word, or lands in its slack.
    """
    for row in loop(count):
        length = lengths[row]
        with when(length != REFUSED):
            start, offset = starts[row], offsets[length]
            for stride in loop(0, length, SLACK):
                for i, byte in enumerate([text[start + stride + i] for i in range(SLACK)]):
                    words[offset + stride + i] = byte
            words.poke(offset + length, word(0, 64), 4)
            order[places[length]] = row
            offsets[length] = offset + (length + 3 & ~3)
            places[length] += 1


@native(text=8, starts=64, lengths=32, rows=32)
def _pack_rows(text: Column, starts: Column, lengths: Column, count: Word, rows: Column, stride: Word) -> None:
    for row in loop(count):
        start, length = starts[row], lengths[row]
        for i in loop(length + 3 >> 2):
            rows[row * stride + 1 + i] = chunk_at(text, start + 4 * i, length - 4 * i)


def code_point(text: Column, at: Word) -> tuple[Word, Word, Word]:
    """Return the UTF-8 character at `at`, its size in bytes, and whether it is well formed."""
    lead = text[at]
    size = 1 + cast(lead >= 0xC0, 64) + cast(lead >= 0xE0, 64) + cast(lead >= 0xF0, 64)
    point, wrong = counter(lead & select(size == 1, word(0x7F, 64), 0x7F >> size)), counter(cast(lead >> 6 == 2, 64))
    for i in loop(1, size):
        point.value = point.value << 6 | text[at + i] & 0x3F
        wrong.value |= text[at + i] >> 6 ^ 2
    needed = 1 + cast(point.value >= 0x80, 64) + cast(point.value >= 0x800, 64) + cast(point.value >= 0x10000, 64)
    exists = (point.value <= 0x10FFFF) & (point.value >> 11 != 0xD800 >> 11) & (lead < 0xF8)
    return point.value, size, (wrong.value == 0) & (needed == size) & exists


@native(text=8, starts=64, lengths=32, units=16, target_starts=64, target_lengths=32)
def _to_utf16(
    text: Column,
    starts: Column,
    lengths: Column,
    count: Word,
    units: Column,
    target_starts: Column,
    target_lengths: Column,
) -> None:
    place = counter()
    for row in loop(count):
        start, first, refused = starts[row], place.value, counter(cast(lengths[row] == REFUSED, 64))
        length, bits = select(refused.value == 0, lengths[row], 0), counter()
        for stride in loop(0, length, SLACK // 2):  # as if it were ASCII, with the bytes that follow it
            for i in range(SLACK // 2):
                units[first + stride + i] = byte = text[start + stride + i]
                bits.value |= byte
        place.value = first + length
        with when(bits.value >= 0x80, rare=True):
            at, place.value = counter(), first
            with loop_while(lambda: at.value < length):  # noqa: B023
                point, size, fine = code_point(text, start + at.value)
                beyond = point - 0x10000
                units[place.value] = select(size == 4, 0xD800 + (beyond >> 10), point)
                units[place.value + 1] = 0xDC00 + (beyond & 0x3FF)
                at.value += size
                refused.value |= cast(~fine | (at.value > length), 64)
                place.value += select(refused.value == 0, 1 + cast(size == 4, 64), 0)
        target_starts[row] = 2 * first
        target_lengths[row] = select(refused.value == 0, 2 * (place.value - first), REFUSED)
