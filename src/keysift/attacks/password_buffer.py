"""Buffers that hold a password while traced code edits it, four bytes to a word.

The words form a ring, so any shift is a rotation and no index is out of range. Bytes past the length are junk.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence

from ..compiler import Array, Value, Var, Word, funnel, loop, select, word
from ..compiler.strings import words_in
from ..native.packing import LONGEST_PASSWORD

Words = Callable[[Value], Word]  # from an index, which may be negative


def spliced(index: Value, cut: Value, low: Value, high: Value) -> Word:
    """Return word `index` of a string with the bytes of `low` before byte `cut`, and those of `high` from there on."""
    whole, part = word(cut) >> 2, (1 << (word(cut) & 3) * 8) - 1
    return _blend(select(whole > index, 0xFFFFFFFF, select(whole >= index, part, 0)), low, high)


def _blend(mask: Word, where_set: Value, elsewhere: Value) -> Word:
    """Choose between two values, bit by bit.

    Masks are mostly the same in all lanes, so each lane is left with one instruction.
    """
    return (word(where_set) ^ elsewhere) & mask ^ elsewhere


class PasswordBuffer(ABC):
    """An editable password of at most `size` bytes."""

    def __init__(self, size: int) -> None:
        self.size, self._length = size, Var(0)

    @property
    def length(self) -> Word:
        return self._length.value

    @length.setter
    def length(self, length: Value) -> None:
        self._length.value = length

    @abstractmethod
    def indices(self, length: Value) -> Iterable[Value]:
        """Return the indices of at least the words that this many bytes take."""

    @abstractmethod
    def words(self, start: Value = 0) -> Words:
        """Return the words as they are now, from byte `start` on. They stay valid through one `rewrite`."""

    @abstractmethod
    def rewrite(self, length: Value, words: Words) -> None:
        """Replace the whole password."""

    @abstractmethod
    def _word(self, index: Value) -> Word: ...

    @abstractmethod
    def _merge(self, index: Value, mask: Word, bits: Word) -> None:
        """Replace the bits of word `index` that are set in `mask`."""

    def __getitem__(self, place: Value) -> Word:
        return self._word(place >> 2) >> (place & 3) * 8 & 0xFF

    def __setitem__(self, place: Value, byte: Value) -> None:
        shift = word(place & 3) * 8
        self._merge(place >> 2, 0xFF << shift, (word(byte) & 0xFF) << shift)

    def move(self, place: Value, by: Value, length: Value) -> None:
        """Replace each byte from `place` on with the one `by` further on, and set the length."""
        old, moved = self.words(), self.words(by)
        self.rewrite(length, lambda i: spliced(i, place, old(i), moved(i)))

    def clean(self) -> Words:
        """Return the words, with zeros past the length."""
        words, length = self.words(), self.length
        return lambda i: spliced(i, length, words(i), 0)


class ShortPassword(PasswordBuffer):
    """A password buffer in registers. Every index is known while tracing."""

    def __init__(self, size: int) -> None:
        super().__init__(size)
        self._count = words_in(size)
        self._ring = 1 << (self._count - 1).bit_length()
        self._cells = Array(self._count)

    def indices(self, length: Value) -> Iterable[Value]:
        return range(self._count)

    def load(self, words: Sequence[Word]) -> None:
        self._cells.write(words)

    def _rotated(self, by: Value) -> list[Word]:
        words = self._cells.all()
        words += words[: self._ring - self._count]
        for step in (1 << bit for bit in range(self._ring.bit_length() - 1)):
            turned = words[step:] + words[:step]
            words = [select(word(by) & step != 0, new, old) for new, old in zip(turned, words, strict=True)]
        return words

    def words(self, start: Value = 0) -> Words:
        ring = self._rotated(start - 1 >> 2)

        def read(index: Value) -> Word:
            assert isinstance(index, int)
            return funnel(ring[(index + 1) % self._ring], ring[index % self._ring], (0 - start) * 8)

        return read

    def rewrite(self, length: Value, words: Words) -> None:
        self.load([words(i) for i in range(self._count)])
        self.length = length

    def _word(self, index: Value) -> Word:
        return self._rotated(index)[0]

    def _merge(self, index: Value, mask: Word, bits: Word) -> None:
        self._cells.write(
            _blend(select(word(index) == i, mask, 0), bits, old) for i, old in enumerate(self._cells.all())
        )


class LongPassword(PasswordBuffer):
    """A password buffer of the full size, in two arrays. A rewrite reads one and fills the other."""

    RING = LONGEST_PASSWORD // 4

    def __init__(self) -> None:
        super().__init__(LONGEST_PASSWORD)
        self._cells, self._half = Array(2 * self.RING), Var(0)
        for i in loop(2 * self.RING):
            self._cells[i] = 0

    def indices(self, length: Value) -> Iterable[Value]:
        return loop(length + 3 >> 2)

    def _place(self, index: Value, half: Word) -> Word:
        return half | index & self.RING - 1

    def words(self, start: Value = 0) -> Words:
        half, first = self._half.value, start - 1 >> 2

        def at(index: Value) -> Word:
            return self._cells[self._place(index, half)]

        if word(start).known == 0:
            return at
        return lambda i: funnel(at(first + i + 1), at(first + i), (0 - start) * 8)

    def rewrite(self, length: Value, words: Words) -> None:
        other = self._half.value ^ self.RING
        for i in self.indices(length):
            self._cells[other + i] = words(i)
        self._half.value, self.length = other, length

    def _word(self, index: Value) -> Word:
        return self.words()(index)

    def _merge(self, index: Value, mask: Word, bits: Word) -> None:
        place = self._place(index, self._half.value)
        self._cells[place] = self._cells[place] & ~mask | bits
