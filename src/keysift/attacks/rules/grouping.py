"""Groups rules by the kernel that they need: the smaller its password buffer, the faster it is."""

from __future__ import annotations

import functools
import itertools
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...compiler import Word, cast, loop, minimum
from ...native.jit import Column, counter, native
from ...native.packing import LONGEST_PASSWORD
from ...native.strings import Strings
from ..space import Axis, Flags
from .functions import FUNCTIONS, NUMBERS
from .kernel import LARGE, MEDIUM, NO_CODE, SHORT, RuleGenerator, code_words, tables
from .rare_functions import ALL_FUNCTIONS

LAST_PLAIN = 0x7E  # no single increment takes a byte from here out of ASCII
# To make up a multibyte character from ASCII takes two shifts, a shift and two other changes, or twelve others.
ARITHMETIC, ENOUGH_ARITHMETIC = {"L": 10, "+": 1, "-": 1}, 12
PURGES, NON_ASCII, RARE = 1, 2, 4


class Text(Enum):
    """What a kernel must do with the words' bytes for the format."""

    BYTES = auto()  # nothing
    ASCII = auto()  # widen them to UTF-16
    ANY = auto()  # decode them from UTF-8 to UTF-16


@dataclass(frozen=True)
class RuleGroup:
    """Rules that one kernel applies."""

    generator: RuleGenerator
    steps: Axis
    codes: Strings
    buffers: dict[str, NDArray[Any]]


class RuleBlock:
    """A run of rules, and what they may do to a word.

    For UTF-16, the host applies those with an argument beyond ASCII, unless it is `busy`. `for_host` flags them.
    """

    def __init__(self, steps: Axis, codes: Strings, *, busy: bool) -> None:
        self.steps, self._codes, self._words = steps, codes, code_words(codes)
        traits = np.empty((4, len(codes)), np.int32)
        _measure(self._words, codes.lengths, len(codes), _effects(), traits)
        self._scale, self._extra, self._arithmetic, self._flags = traits
        self._non_ascii: Flags = self._flags & NON_ASCII != 0
        self.for_host: Flags = self._non_ascii & (not busy)
        self._rare: Flags = self._flags & RARE != 0
        self.groups = functools.cache(self._groups)

    def _groups(self, longest: int, text: Text, together: bool, on_card: bool) -> list[RuleGroup]:
        """Group the rules for words of up to this length, or keep them `together` in the one kernel that takes all.

        For UTF-16, those `for_host` are left out.
        """
        utf16, decodes, peak = text is not Text.BYTES, text is Text.ANY, self._scale * (longest + self._extra)
        wanted = ~(self.for_host & utf16)
        composes = ((self._arithmetic >= ENOUGH_ARITHMETIC) | self._non_ascii) & wanted & (text is Text.ASCII)
        uneven = (self._flags & PURGES != 0) | composes
        # Too few rules take a short word to LARGE to pay for a kernel. A CPU has long words quicker in memory,
        # unless it must decode them.
        middle = LARGE if longest > MEDIUM and (on_card or decodes) else MEDIUM
        long = composes | (peak > middle)
        short = ~(long | uneven | (peak > SHORT) | decodes)
        users = {
            RuleGenerator(size, flag, utf16, decodes=decodes): uses & (uneven == flag) & ~self._rare
            for (size, uses), flag in itertools.product([(SHORT, short), (middle, ~(long | short))], (False, True))
        }
        even_long, uneven_long = (RuleGenerator(LONGEST_PASSWORD, flag, utf16) for flag in (False, True))
        users[even_long], users[uneven_long] = (long & (uneven == flag) & ~self._rare for flag in (False, True))
        # The uneven kernel is the slower, but the even one can't decode.
        # And few rules make a short word long, so a card does better to save a batch.
        if decodes or (on_card and longest <= MEDIUM and users[uneven_long].any()):
            users[uneven_long] |= users.pop(even_long)
        users[RuleGenerator(LONGEST_PASSWORD, True, utf16, rare=True)] = self._rare
        if together:
            has_rare = bool(self._rare.any())
            is_uneven = decodes or has_rare or bool(uneven.any())
            users = {RuleGenerator(LONGEST_PASSWORD, is_uneven, utf16, has_rare): wanted}
        groups = []
        for generator, uses in users.items():
            if (steps := self.steps.where(uses & wanted)).count:
                steps = self._by_first_function(steps) if on_card and generator.size < LONGEST_PASSWORD else steps
                codes = self._codes[steps.offsets]
                groups.append(RuleGroup(generator, steps, codes, tables(codes, self._words)))
        return groups

    def _by_first_function(self, steps: Axis) -> Axis:
        """Move each rule up to the first that begins with the same function, which a kernel then applies only once."""
        codes = self._codes[steps.offsets]
        firsts = np.where(codes.lengths > 0, self._words[codes.starts >> 2], NO_CODE)
        _, leaders, kinds = np.unique(firsts, return_index=True, return_inverse=True)
        return steps.take(np.argsort(leaders[kinds], kind="stable"))


@functools.cache
def _effects() -> NDArray[np.int32]:
    """Return, for each function and first argument, the scale, the extra bytes, the arithmetic and the flags."""
    table = np.zeros((len(ALL_FUNCTIONS), 256, 4), np.int32)
    for rows, function in zip(table, ALL_FUNCTIONS, strict=True):
        rows[:, :2] = [function.growth(argument) for argument in range(256)]
        rows[:, 2:] = ARITHMETIC.get(function.letter, 0), NON_ASCII * function.letter.endswith("character")
    table[NUMBERS["@"], :, 3] = PURGES
    table[len(FUNCTIONS) :, :, 3] = RARE
    return table


@native(code=32, lengths=32, effects=32, traits=32)
def _measure(code: Column, lengths: Column, count: Word, effects: Column, traits: Column) -> None:
    """Add up the effects of each rule's functions."""
    end = counter()
    for row in loop(count):
        scale, extra, arithmetic, flags = counter(1), counter(), counter(), counter()
        first, end.value = end.value, end.value + (lengths[row] >> 2)
        for at in loop(first, end.value):
            function = code[at]
            effect = ((function & 0xFF) << 8 | function >> 8 & 0xFF) * 4
            scale.value = minimum(scale.value * effects[effect], LONGEST_PASSWORD)
            extra.value += effects[effect + 1]
            arithmetic.value += effects[effect + 2]
            flags.value |= effects[effect + 3]
            for shift in (8, 16, 24):
                flags.value |= NON_ASCII * cast(function >> shift & 0xFF > LAST_PLAIN, 64)
        for place, trait in enumerate((scale, extra, arithmetic, flags)):
            traits[place * count + row] = trait.value
