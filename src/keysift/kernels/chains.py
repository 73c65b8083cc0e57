"""The kernel that walks rainbow chains. docs/tables.md defines a step, and stored tables depend on that definition.

Between launches a chain is its *point*, a password's number, in the buffer `points`. Within one it is a 32-bit
fraction for each *part* of the mask, which is simply a word of the last digest plus the column's constant. Multiplying
a fraction by some radices gives their digits above and the next fraction below, so a step divides nothing.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

from ..backends.variants import KernelHints
from ..compiler import (
    Array,
    Buffer,
    Bytes,
    Word,
    cast,
    group,
    halves,
    hot,
    lane,
    loop,
    maximum,
    minimum,
    param,
    select,
    trace,
    wide_product,
    word,
)
from ..compiler.ir import Program
from ..formats.definition import Format, Salt
from .chains_spelling import Digit, Shape, Speller
from .identity import kernel_identity

STRIDE = 0x9E3779B9  # from one column's constant to the next: the golden ratio keeps any two far apart
DIGEST_WORDS = (0, 3, 2)  # for each part, in the order in which MD4 and MD5 finish them
LARGEST_BUNDLE = 1 << 15


@dataclass(frozen=True)
class ChainSpec:
    """A launch takes each chain `steps` steps on from the `done` that it has made.

    Chains that are `ragged` each have their own point, first column and count. The others all begin in `column`, and
    at consecutive points from `first`.
    """

    format: Format
    shapes: tuple[Shape, ...]
    parts: tuple[range, ...]  # of the positions
    ragged: bool

    @property
    def kernel_hints(self) -> KernelHints:
        return self.format.kernel_hints

    @property
    def identity(self) -> object:
        return "chains", kernel_identity(self.format), self.shapes, self.parts, self.ragged

    def recipe(self, lanes: int) -> tuple[list[Program], dict[str, int]]:
        return [trace("chains", lambda: self._walk(group() * lanes + lane()), lanes)], {"lanes": lanes}

    @property
    def _sizes(self) -> list[int]:
        return [math.prod(self.shapes[place].radix for place in part) for part in self.parts]

    def _walk(self, chain: Word) -> None:
        points, done, steps = Buffer("points", 64), param("done"), param("steps")
        if self.ragged:
            point, first_column = points[chain], Buffer("columns")[chain] + done
            steps = minimum(maximum(Buffer("counts")[chain], done) - done, steps)
        else:
            start = (param("first", 64) + cast(chain, 64)) % math.prod(self._sizes)
            point, first_column = select(done == 0, start, points[chain]), param("column") + done
        fractions, spell = Array.of(self._fractions(point)), Speller(self.shapes)
        with hot():
            for step in loop(steps):
                digest = self.format.compute(spell(self._digits(fractions.all())), Salt(Bytes.of(b""), [])).words()
                constant = (first_column + step) * STRIDE
                fractions.write(digest[index] + constant for index in DIGEST_WORDS[: len(self.parts)])
        points[chain] = self._point(fractions.all())

    def _digits(self, fractions: Sequence[Word]) -> list[Digit]:
        digits = []
        for part, fraction in zip(self.parts, fractions, strict=True):
            for radices in _bundles([self.shapes[place].radix for place in part]):
                number, fraction = halves(wide_product(fraction, word(math.prod(radices))))
                digits += _small_digits(number, radices)
        return digits

    def _fractions(self, point: Word) -> list[Word]:
        """Return the least fractions that give this point."""
        fractions = []
        for size in reversed(self._sizes):
            fractions.append(cast(((point % size << 32) + size - 1) // size, 32))
            point //= size
        return fractions[::-1]

    def _point(self, fractions: Sequence[Word]) -> Word:
        point = word(0, 64)
        for size, fraction in zip(self._sizes, fractions, strict=True):
            point = point * size + (wide_product(fraction, word(size)) >> 32)
        return point


def _bundles(radices: Sequence[int]) -> list[list[int]]:
    """Bundle neighbouring positions.

    A wide product costs as much as several narrow ones, so each serves as many positions as it can.
    """
    bundles: list[list[int]] = [[]]
    for radix in radices:
        if math.prod(bundles[-1]) * radix > LARGEST_BUNDLE:
            bundles.append([])
        bundles[-1].append(radix)
    return bundles


def _small_digits(number: Word, radices: Sequence[int]) -> list[Digit]:
    """Split a bundle's number into digits.

    Within a bundle, multiplying by a rounded reciprocal divides exactly, and fits 32 bits.
    """
    digits, size = [], math.prod(radices)
    for radix in reversed(radices):
        shift, size = (size - 1).bit_length() + (radix - 1).bit_length(), size // radix
        above = number * -(-(1 << shift) // radix) >> shift if size > 1 else word(0)
        if radix == 1:
            digits.append(Digit(word(0), word(0), 1))
        else:
            digits.append(Digit(number, above, radix))
            number = above
    return digits[::-1]
