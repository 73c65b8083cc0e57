"""Many byte strings in three arrays, with no Python object for each."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..compiler import Word, loop, loop_while, minimum, select, when, word
from .jit import Column, counter, native

SLACK = 32  # helpers read and write up to this many bytes at a time, so every text ends with as many spare ones
FEW = 16  # strings that aren't worth a helper: loading one takes milliseconds, and compiling it ten times as long
HASHED_AHEAD = 256  # strings; a power of two
Index = NDArray[Any] | slice


def padded(data: bytes | bytearray) -> NDArray[np.uint8]:
    """Return the bytes as an array, with SLACK zeros after them."""
    text = np.zeros(len(data) + SLACK, np.uint8)
    text[: len(data)] = np.frombuffer(data, np.uint8)
    return text


@dataclass(frozen=True)
class Strings:
    """A column of byte strings, each given by its start and length in one shared text."""

    text: NDArray[np.uint8]
    starts: NDArray[np.int64]
    lengths: NDArray[np.int32]

    @staticmethod
    def of(items: Iterable[bytes]) -> Strings:
        strings = list(items)
        lengths = np.fromiter(map(len, strings), np.int32, len(strings))
        return Strings(padded(b"".join(strings)), np.cumsum(lengths, dtype=np.int64) - lengths, lengths)

    @staticmethod
    def empty(count: int, size: int) -> Strings:
        """Return room for `count` strings of `size` bytes in all, for the caller to fill in."""
        return Strings(np.empty(size + SLACK, np.uint8), np.empty(count, np.int64), np.empty(count, np.int32))

    @property
    def columns(self) -> tuple[NDArray[Any], ...]:
        return self.text, self.starts, self.lengths

    @property
    def longest(self) -> int:
        return int(self.lengths.max(initial=0))

    def __len__(self) -> int:
        return len(self.starts)

    def __iter__(self) -> Iterator[bytes]:
        view = self.text.data
        for first in range(0, len(self), 1 << 16):
            part = self[first : first + (1 << 16)]
            for start, length in zip(part.starts.tolist(), part.lengths.tolist(), strict=True):
                yield bytes(view[start : start + length])

    def __getitem__(self, index: Index) -> Strings:
        return Strings(self.text, self.starts[index], self.lengths[index])

    def after(self, count: NDArray[Any] | int) -> Strings:
        """Return each string without its first `count` bytes."""
        gone = np.minimum(self.lengths, count).astype(np.int32, copy=False)
        return Strings(self.text, self.starts + gone, self.lengths - gone)

    def cut(self, count: NDArray[Any] | int) -> Strings:
        """Return the first `count` bytes of each string."""
        return Strings(self.text, self.starts, np.clip(count, 0, self.lengths).astype(np.int32, copy=False))

    def item(self, index: int) -> bytes:
        start = int(self.starts[index])
        return self.text[start : start + int(self.lengths[index])].tobytes()

    def distinct(self) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
        """Number the strings as they first appear. Return each string's number, and each number's first place."""
        if len(self) <= FEW:
            seen: dict[bytes, int] = {}
            places = [seen.setdefault(item, place) for place, item in enumerate(self)]
            firsts = np.array(list(seen.values()), np.int32)
            return np.searchsorted(firsts, places).astype(np.int32), firsts
        numbers, firsts = np.empty(len(self), np.int32), np.empty(len(self), np.int32)
        table = np.zeros(1 << (len(self) * 3 // 2 + 1).bit_length(), np.uint64)
        codes = np.empty(HASHED_AHEAD + 1, np.uint64)
        count = _distinct(*self.columns, len(self), table, len(table) - 1, codes, numbers, firsts)
        return numbers, firsts if count == len(self) else firsts[:count].copy()


def repeated(item: bytes, count: int) -> Strings:
    return Strings(padded(item), np.zeros(count, np.int64), np.full(count, len(item), np.int32))


def stacked(parts: Sequence[Strings]) -> Strings:
    """Return the parts as one column, each below the one before. Parts that share a text go on sharing it."""
    if len(parts) == 1:
        return parts[0]
    texts = {id(part.text): part.text for part in parts}
    offsets = dict(zip(texts, itertools.accumulate(map(len, texts.values()), initial=0), strict=False))
    return Strings(
        parts[0].text if len(texts) == 1 else np.concatenate(list(texts.values())),
        np.concatenate([part.starts + offsets[id(part.text)] for part in parts]),
        np.concatenate([part.lengths for part in parts]),
    )


def concatenate(parts: Sequence[Strings]) -> Strings:
    """Join the parts row by row. The results lie end to end in a new text."""
    lengths = functools.reduce(np.add, (part.lengths for part in parts)).copy()
    ends = np.cumsum(lengths, dtype=np.int64)
    result = Strings(np.zeros(int(lengths.sum(dtype=np.int64)) + SLACK, np.uint8), ends - lengths, lengths)
    places = result.starts.copy()
    for part in parts:
        _copy(*part.columns, len(part), result.text, places)
    return result


def chunk_at(text: Column, start: Word, left: Word) -> Word:
    """Return the next eight bytes, with zeros in place of those past the first `left`."""
    return text.peek(start, 8) & select(left >= 8, word(-1, 64), (1 << left * 8) - 1)


def mix(state: Word, value: Word) -> Word:
    """Return a hash table's running hash, with one more value mixed in."""
    product = (state ^ value) * 0x9E3779B97F4A7C15
    return product ^ product >> 32


def _hash(text: Column, start: Word, length: Word) -> Word:
    state = counter(length)
    for i in loop(0, length, 8):
        state.value = mix(state.value, chunk_at(text, start + i, length - i))
    return mix(state.value, length)


@native(text=8, starts=64, lengths=32, target=8, places=64)
def _copy(text: Column, starts: Column, lengths: Column, count: Word, target: Column, places: Column) -> None:
    for row in loop(count):
        start, place, length = starts[row], places[row], lengths[row]
        for i in loop(length):
            target[place + i] = text[start + i]
        places[row] = place + length


@native(text=8, starts=64, lengths=32, table=64, codes=64, numbers=32, firsts=32)
def _distinct(
    text: Column,
    starts: Column,
    lengths: Column,
    count: Word,
    table: Column,
    mask: Word,
    codes: Column,
    numbers: Column,
    firsts: Column,
) -> Word:
    """Number the strings through an open hash table, and return how many differ.

    A slot holds the upper half of a string's hash, and its number plus one.
    """
    found = counter()
    for row in loop(count):
        with when(row & HASHED_AHEAD - 1 == 0):
            some = minimum(count - row, HASHED_AHEAD)
            for place in loop(some):
                codes[place] = _hash(text, starts[row + place], lengths[row + place])
            for place in loop(some):  # with no branch between them, these reads wait for memory together
                codes[HASHED_AHEAD] |= table[codes[place] & mask]
        start, length, code = starts[row], lengths[row], codes[row & HASHED_AHEAD - 1]
        slot, number = counter(code), counter()
        with loop_while(lambda: number.value == 0):  # noqa: B023
            entry = table[slot.value & mask]
            with when(entry == 0):
                firsts[found.value] = row
                found.value += 1
                number.value = found.value
                table[slot.value & mask] = code >> 32 << 32 | found.value
            with when((entry != 0) & (entry >> 32 == code >> 32)):
                other = firsts[(entry & 0xFFFFFFFF) - 1]
                differs = counter(lengths[other] ^ length)
                for i in loop(0, select(differs.value == 0, length, 0), 8):
                    differs.value |= chunk_at(text, start + i, length - i) ^ chunk_at(
                        text, starts[other] + i, length - i
                    )
                number.value = select(differs.value == 0, entry & 0xFFFFFFFF, 0)
            slot.value += 1
        numbers[row] = number.value - 1
    return found.value
