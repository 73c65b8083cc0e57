"""The rule attack: decides which words meet which rules in which kernel, and which on the host."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...compiler import Word, cast, loop
from ...native.jit import Column, counter, native
from ...native.packing import LONGEST_PASSWORD, Intake
from ...native.strings import SLACK, Strings, concatenate, padded
from ..product import Product
from ..space import Axis, Batch, Fit, Flags, Window, fingerprint, pieces
from ..words import MOST_EXPANDED, WordWindow, expand, refusal, words_batch
from .functions import FUNCTIONS, NUMBERS
from .host import apply_rules
from .kernel import Ruled, tables

# Drafts that fit registers. The larger is the most that one block of MD4 takes in UTF-16.
SHORT, MEDIUM = 16, 27
WORD_CLASSES = (-1, 8, 12, 18, LONGEST_PASSWORD)  # words up to each length share batches
LAST_PLAIN = 0x7E  # no single increment takes a byte from here out of ASCII
# To make up a multibyte character from ASCII takes two shifts, a shift and two other changes, or twelve others.
ARITHMETIC, ENOUGH_ARITHMETIC = {"L": 10, "+": 1, "-": 1}, 12


@dataclass(frozen=True)
class RuleFile:
    codes: Strings  # end to end
    texts: Sequence[bytes]


class Rules(Product):
    """A pass of a `WordAttack`: one rule from each file, applied in turn. The strings are their code."""

    def __init__(self, files: Sequence[RuleFile]) -> None:
        super().__init__([len(file.codes) for file in files])
        self.files, self.steps = files, self.size
        self.longest = sum(file.codes.longest for file in files)
        self.chapter = functools.lru_cache(maxsize=4)(lambda steps: Chapter(self, Axis.of(steps)))

    @functools.cached_property
    def symbols(self) -> Strings:
        lengths = np.concatenate([file.codes.lengths for file in self.files])
        text = padded(b"".join(file.codes.text[:-SLACK].tobytes() for file in self.files))
        return Strings(text, np.cumsum(lengths, dtype=np.int64) - lengths, lengths)

    @property
    def order(self) -> str:
        return f"rules {self.radices} {fingerprint(self.symbols.text.tobytes() + self.symbols.lengths.tobytes())}"

    def text(self, step: int) -> bytes:
        return b" ".join(file.texts[digit] for file, digit in zip(self.files, self.digits(step), strict=True))

    def window(self, start: int, words: Strings) -> Window:
        return RuleWindow(start, words, self)


@dataclass(frozen=True)
class Group:
    """Rules that one kernel applies."""

    generator: Ruled
    steps: Axis
    codes: Strings
    buffers: dict[str, NDArray[Any]]


class Chapter:
    """A run of rules, and what they may do to a word."""

    def __init__(self, rules: Rules, steps: Axis) -> None:
        self.steps, self.codes = steps, rules.strings(steps)
        counts = self.codes.lengths // 4
        fields = self.codes.text[: 4 * int(counts.sum())].reshape(-1, 4)
        numbers, rule_of = fields[:, 0], np.repeat(np.arange(steps.count), counts)

        def total(values: NDArray[Any]) -> NDArray[Any]:
            return np.bincount(rule_of, values, steps.count)

        scales, extras = _growths()[numbers, fields[:, 1]].T
        self._scale = np.exp(np.minimum(total(np.log(scales)), 10)).round()
        self._extra = total(extras)
        self._purges = total(numbers == NUMBERS["@"]) > 0
        weights = np.array([ARITHMETIC.get(function.letter, 0) for function in FUNCTIONS])
        self._composes = total(weights[numbers]) >= ENOUGH_ARITHMETIC
        multibyte = np.array([len(function.letter) > 1 for function in FUNCTIONS])
        self.foreign: Flags = total((fields[:, 1:] > LAST_PLAIN).any(axis=1) | multibyte[numbers]) > 0
        self.groups = functools.cache(self._groups)

    def _groups(self, longest: int, utf16: bool) -> list[Group]:
        """For words of up to this length. In UTF-16, without the `foreign` rules."""
        peak = self._scale * (longest + self._extra)
        composes = self._composes & utf16
        uneven = self._purges | composes
        sizes = np.select([composes | (peak > MEDIUM), uneven | (peak > SHORT)], [LONGEST_PASSWORD, MEDIUM], SHORT)
        groups = []
        for size, flag in itertools.product((LONGEST_PASSWORD, MEDIUM, SHORT), (True, False)):
            if (chosen := (sizes == size) & (uneven == flag) & ~(self.foreign & utf16)).any():
                codes = concatenate([self.codes[chosen]])
                groups.append(Group(Ruled(size, flag, utf16), self.steps.where(chosen), codes, tables(codes)))
        return groups


@functools.cache
def _growths() -> NDArray[np.int64]:
    """The scale and the extra bytes, for each function and first argument."""
    table = np.empty((len(FUNCTIONS), 256, 2), np.int64)
    for rows, function in zip(table, FUNCTIONS, strict=True):
        rows[:, 0], rows[:, 1] = function.growth(np.arange(256))
    return table


class RuleWindow(WordWindow):
    def __init__(self, start: int, words: Strings, rules: Rules) -> None:
        super().__init__(start, words, rules.size)
        self.rules = rules

    def spell(self, items: Axis, steps: Axis) -> Strings:
        return apply_rules(self.words_at(items), self.rules.strings(steps))

    def rules_at(self, steps: Axis) -> list[bytes]:
        return list(map(self.rules.text, steps.numbers()))

    def arrange(self, items: range, steps: range, fit: Fit) -> Iterator[Batch]:
        # A kernel can't count what it leaves out, so it serves only the formats that take every result.
        in_kernel = not fit.slow and fit.intake.shortest == 0 and fit.intake.longest == LONGEST_PASSWORD
        for some in self.slices(items, Intake(), fit.room // 2):
            words = self.words_at(some)
            live = words.lengths <= LONGEST_PASSWORD
            plain = live & _plain(words) if fit.intake.utf16 else live
            yield from refusal(int((~live).sum()) * len(steps))
            for part in pieces(steps, min(fit.room // 2 // (self.rules.longest + 8), MOST_EXPANDED)):
                if in_kernel:
                    yield from self._in_kernel(some.where(plain), self.rules.chapter(part), fit)
                yield from expand(self, some.where(live & ~plain if in_kernel else live), Axis.of(part), fit)

    def _in_kernel(self, items: Axis, chapter: Chapter, fit: Fit) -> Iterator[Batch]:
        words = self.words_at(items)
        for below, longest in itertools.pairwise(WORD_CLASSES):
            if (chosen := (words.lengths > below) & (words.lengths <= longest)).any():
                stems, some = words_batch(words[chosen], Intake()), items.where(chosen)
                for group in chapter.groups(min(longest, words[chosen].longest, MEDIUM + 1), fit.intake.utf16):
                    yield self.explained(group.generator.batch(stems, group.codes, group.buffers), some, group.steps)
        if fit.intake.utf16:
            yield from expand(self, items, chapter.steps.where(chapter.foreign), fit)


def _plain(words: Strings) -> Flags:
    flags = np.zeros(len(words), np.bool_)
    _mark_plain(
        words.text, words.starts, np.where(words.lengths <= LONGEST_PASSWORD, words.lengths, 0), len(words), flags
    )
    return flags


@native(text=8, starts=64, lengths=32, flags=8)
def _mark_plain(text: Column, starts: Column, lengths: Column, count: Word, flags: Column) -> None:
    for row in loop(count):
        beyond = counter()
        for at in loop(starts[row], starts[row] + lengths[row]):
            beyond.value |= cast(text[at] > LAST_PLAIN, 64)
        flags[row] = beyond.value ^ 1
