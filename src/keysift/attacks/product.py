"""Numbers the strings that are one symbol from each of several tables. The first table varies fastest."""

from __future__ import annotations

import itertools
import math
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence

import numpy as np

from ..compiler import Word, loop
from ..native.jit import Column, counter, native
from ..native.strings import Strings
from .space import Axis, pieces


class Product(ABC):
    """The Cartesian product of several tables of strings, numbered in mixed radix."""

    longest: int  # of the strings

    def __init__(self, radices: Sequence[int]) -> None:
        self.radices = radices
        self.size = math.prod(radices)
        self.firsts = [0, *itertools.accumulate(radices)]

    @property
    @abstractmethod
    def symbols(self) -> Strings:
        """Return the tables, one after another."""

    def digits(self, number: int) -> list[int]:
        """Return the row of each table that a number stands for."""
        digits = []
        for radix in self.radices:
            number, digit = divmod(number, radix)
            digits.append(digit)
        return digits

    def cuts(self, numbers: range, size: int) -> Iterator[range]:
        """Split the numbers into runs of at most `size`."""
        return pieces(numbers, size)

    def strings(self, numbers: Axis) -> Strings:
        """Return the strings of these numbers, end to end in a new text."""
        places = np.array([*zip(self.radices, self.digits(numbers.first), self.firsts, strict=False)], np.int64)
        result = Strings.empty(numbers.count, numbers.count * self.longest)
        offsets = np.ascontiguousarray(numbers.offsets, np.int64)
        _join_symbols(*self.symbols.columns, places, len(places), offsets, numbers.count, *result.columns)
        return result


def copy_bytes(text: Column, start: Word, length: Word, target: Column, place: Word) -> None:
    """Copy `length` bytes to `place` in the target. It may write up to seven bytes more."""
    for i in loop(0, length, 8):
        target.poke(place + i, text.peek(start + i, 8), 8)


@native(text=8, starts=64, lengths=32, places=64, offsets=64, target=8, target_starts=64, target_lengths=32)
def _join_symbols(
    text: Column,
    starts: Column,
    lengths: Column,
    places: Column,
    place_count: Word,
    offsets: Column,
    count: Word,
    target: Column,
    target_starts: Column,
    target_lengths: Column,
) -> None:
    end = counter()
    for row in loop(count):
        first, carry = end.value, counter(offsets[row])
        for place in loop(0, 3 * place_count, 3):
            radix, total = places[place], carry.value + places[place + 1]
            carry.value = above = total // radix
            symbol = places[place + 2] + total - above * radix
            copy_bytes(text, starts[symbol], length := lengths[symbol], target, end.value)
            end.value += length
        target_starts[row], target_lengths[row] = first, end.value - first
