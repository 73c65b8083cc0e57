"""Spells a password from the digits of its positions, in few instructions.

Most charsets are a few runs of consecutive codes. A symbol is then its digit, plus a base, plus a gap for each run
that it is past, and a message word is one sum. Other charsets are looked up.
"""

from __future__ import annotations

import functools
import itertools
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..compiler import Buffer, Bytes, Value, Word, funnel, select, word
from ..compiler.ir import Node
from ..compiler.strings import words_in
from ..compiler.words import apply

MOST_BREAKS = 3


@dataclass(frozen=True)
class Digit:
    """A digit, as what is left of `number` once the digits `above` it are taken away."""

    number: Word
    above: Word
    radix: int

    @property
    def value(self) -> Word:
        return self.number + self.above * -self.radix


@dataclass(frozen=True)
class Shape:
    """The shape of one position. Its symbols are in the buffer `symbols`, from `first`."""

    radix: int
    width: int  # of the widest symbol
    first: int
    breaks: tuple[int, ...] | None  # the digits at which a new run begins; None if the symbols are looked up
    uneven: bool  # the symbols differ in width, and their widths follow them


def lay_out(positions: Sequence[Sequence[bytes]]) -> tuple[tuple[Shape, ...], NDArray[np.uint32]]:
    """Return the shapes and the buffer `symbols`, for symbols of up to four bytes that are encoded for the format."""
    shapes, table = [], list[int]()
    for position in positions:
        codes, widths = [int.from_bytes(symbol, "little") for symbol in position], list(map(len, position))
        gaps = {digit: b - a - 1 for digit, (a, b) in enumerate(itertools.pairwise(codes), 1) if b != a + 1}
        uneven = min(widths) != max(widths)
        breaks = None if uneven or len(gaps) > MOST_BREAKS else tuple(gaps)
        shapes.append(Shape(len(position), max(widths), len(table), breaks, uneven))
        table += codes + widths * uneven if breaks is None else [codes[0], *gaps.values()]
    return tuple(shapes), np.array([value & 0xFFFFFFFF for value in table], np.uint32)


class Speller:
    """Turns digits into a password. Make it outside the loop, and call it inside."""

    def __init__(self, shapes: Sequence[Shape]) -> None:
        self._shapes, self._symbols = shapes, Buffer("symbols")
        self._size = sum(shape.width for shape in shapes)
        self._runs = {
            shape: self._symbols.read(1 + len(shape.breaks), shape.first)
            for shape in shapes
            if shape.breaks is not None
        }

    def __call__(self, digits: Sequence[Digit]) -> Bytes:
        places = list(zip(self._shapes, digits, strict=True))
        words, length = self._uneven(places) if any(shape.uneven for shape in self._shapes) else self._even(places)
        return Bytes(functools.partial(_picked, words), length, self._size)

    def _even(self, places: Sequence[tuple[Shape, Digit]]) -> tuple[list[Word], Value]:
        sums, at = [_Sum() for _ in range(words_in(self._size))], 0
        for shape, digit in places:
            place, shift = at // 4, at % 4 * 8
            if at % 4 + shape.width <= 4:
                self._add(sums[place], shape, digit, shift)
            else:
                symbol = self._symbol(shape, digit)
                sums[place].add(symbol, 1 << shift)
                sums[place + 1].add(symbol >> 32 - shift, 1)
            at += shape.width
        return [each.total() for each in sums], self._size

    def _uneven(self, places: Sequence[tuple[Shape, Digit]]) -> tuple[list[Word], Value]:
        """Join symbols of different widths.

        They go from the last to the first, each pushing the others along, so that no index differs between lanes.
        """
        words, most, length = list[Word](), 0, word(0)
        for shape, digit in reversed(places):
            width = self._symbols[digit.value + shape.first + shape.radix] if shape.uneven else word(shape.width)
            most, length = most + shape.width, length + width
            pairs = itertools.pairwise([word(0), *words, word(0)])
            words = [_pushed(high, low, width, shape.width) for low, high in pairs][: words_in(most)]
            words[0] |= self._symbol(shape, digit)
        return words, length

    def _symbol(self, shape: Shape, digit: Digit) -> Word:
        self._add(alone := _Sum(), shape, digit, 0)
        return alone.total()

    def _add(self, sum_: _Sum, shape: Shape, digit: Digit, shift: int) -> None:
        if shape.breaks is None:
            sum_.add(self._symbols[digit.value + shape.first], 1 << shift)
            return
        base, *gaps = self._runs[shape]
        sum_.fixed += base << shift
        sum_.add(digit.number, 1 << shift)
        sum_.add(digit.above, -digit.radix << shift)
        for start, gap in zip(shape.breaks, gaps, strict=True):
            sum_.add(select(digit.value >= start, gap << shift, 0), 1)


class _Sum:
    """A sum of multiples of words. One digit's `number` is the next one's `above`, so their factors join."""

    def __init__(self) -> None:
        self.fixed, self._factors = word(0), Counter[Node]()

    def add(self, value: Word, factor: int) -> None:
        if value.known != 0:
            self._factors[value.node] += factor

    def total(self) -> Word:
        total = self.fixed
        for node, factor in self._factors.items():
            total = total + Word(node) if factor == 1 else apply("mad", Word(node), factor, total)
        return total


def _pushed(high: Word, low: Word, width: Word, widest: int) -> Word:
    """Return what takes the place of `high` when the string moves up by `width` bytes."""
    moved = funnel(high, low, width * 8)
    return select(width == 4, low, moved) if widest == 4 else moved


def _picked(words: Sequence[Word], index: Value) -> Word:
    if isinstance(index, int):
        return words[index]
    return functools.reduce(lambda rest, i: select(index == i, words[i], rest), range(1, len(words)), words[0])
