"""Byte strings in little-endian 32-bit words.

A string's length is either a Python int or a word. With ints, everything here happens while tracing and leaves
only shifts behind; with words, it happens in arrays at run time. Code that uses strings serves both cases.
"""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterable, Sequence
from typing import TypeAlias

from .control import loop
from .storage import Array, Storage
from .words import Value, Word, bswap, from_halves, funnel, halves, minimum, select, word

Part: TypeAlias = "Bytes | bytes"
MOST_IN_REGISTERS = 183  # bytes of a joined string: the most that three blocks of MD5 take


def words_in(length: int) -> int:
    return (length + 3) // 4


class Bytes:
    """An unchanging string of at most `capacity` bytes. The unused bytes of its last word are zero."""

    def __init__(self, read: Callable[[Value], Word], length: Value, capacity: int) -> None:
        self.at = read  # the word at an index below the word count
        self.length = length
        self.capacity = length if isinstance(length, int) else capacity
        self.shortest = length if isinstance(length, int) else 0  # the fewest bytes that it can have
        self.pieces: Sequence[Bytes] = ()  # of a joined string; joining it again starts from these, which saves a copy

    @staticmethod
    def of_words(words: Sequence[Value], length: int | None = None, *, big_endian: bool = False) -> Bytes:
        """Return the string of these words of 32 or 64 bits, cut to `length` bytes if that is given."""
        flat: list[Word] = []
        for item in map(word, words):
            parts = halves(item) if item.bits == 64 else (item,)
            flat += map(bswap, parts) if big_endian else parts[::-1]
        size = 4 * len(flat) if length is None else length
        del flat[words_in(size) :]
        if size % 4:
            flat[-1] &= (1 << size % 4 * 8) - 1
        return Bytes._fixed(flat, size)

    @staticmethod
    def of(part: Part) -> Bytes:
        if isinstance(part, Bytes):
            return part
        chunks = (part[i : i + 4] for i in range(0, len(part), 4))
        return Bytes._fixed([word(int.from_bytes(chunk, "little")) for chunk in chunks], len(part))

    @staticmethod
    def view(storage: Storage, start: Value, length: Value, capacity: int, stride: Value = 1) -> Bytes:
        """Return a string whose words lie in memory, already zero-padded. With a fixed length they are read now."""
        view = Bytes(lambda i: storage[start + i * stride], length, capacity)
        return view.copy() if view.fixed else view

    @staticmethod
    def _fixed(words: list[Word], length: int) -> Bytes:
        def read(index: Value) -> Word:
            return words[index] if isinstance(index, int) else Array.of(words or [0])[index]

        return Bytes(read, length, length)

    @property
    def fixed(self) -> bool:
        """Whether the length is known while tracing."""
        return isinstance(self.length, int)

    def indices(self) -> Iterable[Value]:
        """Loop over the indices of the words, unrolled if the length is fixed."""
        return range(words_in(self.capacity)) if self.fixed else loop(self.length + 3 >> 2)

    def words(self, count: int | None = None, bits: int = 32, *, big_endian: bool = False) -> list[Word]:
        """Return the first `count` words (by default, all that the string can have), with zeros past its end."""
        if count is None:
            count = -(-self.capacity * 8 // bits)
        flat = [self.word_or_zero(i) for i in range(count * bits // 32)]
        return regroup(flat, bits, big_endian)

    def word_or_zero(self, index: Value) -> Word:
        """Return the word at `index`, or zero past the string's end."""
        if isinstance(index, int) and index >= words_in(self.capacity):
            return word(0)
        if isinstance(index, int) and self.fixed:
            return self.at(index)
        inside = word(self.length) > 4 * index
        return select(inside, self.at(select(inside, index, 0)), 0)

    def byte(self, index: Value) -> Word:
        return self.at(index >> 2) >> (index & 3) * 8 & 0xFF

    def copy(self) -> Bytes:
        """Return the same string, in this lane's own memory or registers."""
        if self.fixed:
            return Bytes._fixed(self.words(), self.capacity)
        return self.in_array()

    def in_array(self) -> Bytes:
        """Return the same string, ready to be indexed many times at run time."""
        array = Array(words_in(self.capacity) + 1)
        for i in self.indices():
            array[i] = self.at(i)
        return Bytes(array.__getitem__, self.length, self.capacity)

    def within(self, capacity: int) -> Bytes:
        """Return the same string, with the caller's promise that it is no longer than `capacity`."""
        result = Bytes(self.at, self.length, min(self.capacity, capacity))
        result.pieces = self.pieces
        return result

    def prefix(self, length: Value) -> Bytes:
        """Return the first `length` bytes, or all if there are fewer."""
        if isinstance(length, int) and length >= self.capacity:
            return self
        if isinstance(length, int) and self.fixed:
            return Bytes.of_words(self.words(), length)
        source, end = self.in_array() if self.fixed else self, minimum(length, self.length)
        capacity = length if isinstance(length, int) else self.capacity
        return Bytes(lambda i: source.at(i) & _tail_mask(i, end), end, capacity)

    def cycled(self, length: Value, capacity: int) -> Bytes:
        """Return this string, whose length is a fixed multiple of 4, repeated and cut to `length` bytes."""
        words = self.words()
        if isinstance(length, int):
            return Bytes.of_words(words * (length // self.capacity + 1), length)
        array = Array.of(words)
        return Bytes(lambda i: array[i % len(words)] & _tail_mask(i, length), length, capacity).copy()


class InRegisters(Bytes):
    """A string of run-time length whose words are all at hand, with zeros past its end."""

    def __init__(self, words: Sequence[Word], length: Word, capacity: int, shortest: int = 0) -> None:
        super().__init__(Array.of(words).__getitem__, length, capacity)
        self._words, self.shortest = list(words), shortest

    def words(self, count: int | None = None, bits: int = 32, *, big_endian: bool = False) -> list[Word]:
        size = (-(-self.capacity * 8 // bits) if count is None else count) * bits // 32
        return regroup((self._words + [word(0)] * size)[:size], bits, big_endian)


def _tail_mask(index: Value, length: Word) -> Word:
    """Return the mask that clears the bytes past `length` in a string's last word, and keeps any other word."""
    return select(length >> 2 == index, (1 << (length & 3) * 8) - 1, 0xFFFFFFFF)


def regroup(words: Sequence[Word], bits: int, big_endian: bool) -> list[Word]:
    """Return a string's 32-bit words, as an algorithm with this word size and byte order reads them."""
    flat = [bswap(w) for w in words] if big_endian else list(words)
    if bits == 32:
        return flat
    pairs = zip(flat[::2], flat[1::2], strict=True)
    return [from_halves(a, b) if big_endian else from_halves(b, a) for a, b in pairs]


def append(array: Array, length: Value, part: Bytes) -> Value:
    """Write `part` after the first `length` bytes of `array`, and return the new length.

    Before and after, the word that the next byte would go into is defined, and zero from that byte up.
    So the array needs two words more than the string.
    """
    start, shift = length >> 2, (length & 3) * 8
    if isinstance(shift, int) and shift == 0:
        for i in part.indices():
            array[start + i] = part.at(i)
        array[start + (part.length + 3 >> 2)] = 0
    elif part.fixed:
        words = [word(0), *part.words(), word(0)]
        array[start] |= words[1] << shift
        array.write((funnel(high, low, shift) for low, high in itertools.pairwise(words[1:])), start + 1)
    else:
        carry = Array.of([array[start]])
        for i in part.indices():
            item = part.at(i)
            array[start + i] = carry[0] | item << shift
            carry[0] = funnel(0, item, shift)
        array[start + (part.length + 3 >> 2)] = carry[0]
    return length + part.length


def _join_fixed(parts: Sequence[Bytes]) -> Bytes:
    size = sum(part.capacity for part in parts)
    words, at = [word(0)] * words_in(size), 0
    for part in parts:
        shift = at % 4 * 8
        for i, item in enumerate(part.words()):
            words[at // 4 + i] |= item << shift
            if shift and min(part.capacity - 4 * i, 4) * 8 + shift > 32:
                words[at // 4 + i + 1] |= item >> 32 - shift
        at += part.capacity
    return Bytes._fixed(words, size)


def moved_up(words: Sequence[Word], by: Value, most: int, count: int) -> list[Word]:
    """Return `count` words: `by` zero bytes, at most `most`, and then these words. No index is a run-time one."""
    zero = word(0)
    moved = [funnel(high, low, by * 8) for low, high in itertools.pairwise([zero, *words, zero])]
    moved = (moved + [zero] * count)[:count]
    for step in (1 << bit for bit in range((most // 4).bit_length())):
        further = [zero] * step + moved
        moved = [select(word(by) & 4 * step != 0, new, old) for new, old in zip(further, moved, strict=False)]
    return moved


def _join_in_registers(parts: Sequence[Bytes]) -> Bytes:
    capacity = sum(part.capacity for part in parts)
    words, most = [word(0)] * words_in(capacity), 0
    length: Value = 0
    for part in parts:
        moved = moved_up(part.words(), length, most, words_in(most + part.capacity))
        words[: len(moved)] = [old | new for old, new in zip(words, moved, strict=False)]
        length, most = length + part.length, most + part.capacity
    return InRegisters(words, word(length), capacity, sum(part.shortest for part in parts))


def merged(parts: Sequence[Part]) -> list[Bytes]:
    """Return the parts, with each run of fixed ones joined, and empty ones left out."""
    result: list[Bytes] = []
    for part in (piece for whole in map(Bytes.of, parts) for piece in whole.pieces or [whole]):
        if part.fixed and result and result[-1].fixed:
            result[-1] = _join_fixed([result[-1], part])
        elif part.capacity:
            result.append(part)
    return result


def fill(array: Array, parts: Sequence[Part]) -> Value:
    """Write the parts from the start of `array`, and return their length."""
    length: Value = 0
    array[0] = 0
    for part in merged(parts):
        length = append(array, length, part)
    return length


def join(*parts: Part) -> Bytes:
    """Return the parts, one after another, as one string."""
    pieces = merged(parts)
    if len(pieces) <= 1:
        return pieces[0] if pieces else Bytes.of(b"")
    capacity = sum(Bytes.of(part).capacity for part in parts)
    if capacity <= MOST_IN_REGISTERS and all(each.fixed or isinstance(each, InRegisters) for each in pieces):
        return _join_in_registers(pieces)
    array = Array(words_in(capacity) + 2)
    joined = Bytes(array.__getitem__, fill(array, pieces), capacity)
    joined.pieces = pieces
    return joined


def hex_digits(string: Bytes, *, upper: bool = False) -> Bytes:
    """Return a fixed string in hexadecimal, by default in lower case."""
    digits = []
    for item in string.words():
        for pair in (item & 0xFFFF, item >> 16):
            spread = (pair | pair << 8) & 0x00FF00FF
            nibbles = (spread >> 4 | spread << 8) & 0x0F0F0F0F
            letters = nibbles + 0x06060606 >> 4 & 0x01010101
            digits.append(nibbles + 0x30303030 + letters * (ord("A" if upper else "a") - ord("0") - 10))
    return Bytes.of_words(digits, 2 * string.capacity)
