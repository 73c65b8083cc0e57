"""Applies rules inside a kernel, whose inner loop runs over them."""

from __future__ import annotations

import functools
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...compiler import Buffer, Bytes, Var, Word, cast, loop, loop_while, minimum, select, when, word
from ...compiler.instructions import has_vectors
from ...compiler.strings import InRegisters
from ...native.packing import LONGEST_PASSWORD, PasswordRules
from ...native.strings import Strings
from ..password_buffer import LongPassword, PasswordBuffer, ShortPassword
from ..space import Batch, Indices, Item
from ..words import Words, sample_text, words_batch
from .functions import FUNCTIONS, Function, arguments_in, dispatch
from .host import apply_rules
from .rare_functions import ALL_FUNCTIONS
from .syntax import parse_rule
from .utf16 import as_utf8, of_any_text, of_ascii

# Sizes of password buffers that fit registers. One block of MD4 takes MEDIUM characters in UTF-16, or LARGE bytes.
SHORT, MEDIUM, LARGE = 16, 27, 55
# These have every function that any word can take. The last two begin alike.
# None takes a word of 6 bytes past SHORT, or one of half LARGE past LARGE.
SELF_TEST_RULES = (
    "$1^2]o2_i3-ss5T1D4[", "c r'5d{}*05+1-2", "uz1Z2y2Y1,3.4kK", "lO12x13p1R0t", "Cfe031e", "'5qL0L1", "'5r",
)  # fmt: skip
RARE_SELF_TEST_RULES = ("S B1! ~e?s v2-", "'3 h ~s?dx", "~@?u H")
TEXT_SELF_TEST_RULES = ("'2o0ao1AL0L1", "^€ $😀 $é", "$é ]")  # characters of each size, and part of one
NO_CODE = 0xFFFFFFFF  # no function has the number 255


@dataclass(frozen=True)
class RuleGenerator:
    """The generator that applies rules to words. A step chooses the rule.

    For UTF-16 the words and the rules' arguments must be ASCII, unless it `takes_any_text`. Arithmetic on a byte can
    still leave ASCII. A result that isn't UTF-8 then counts as Latin-1.
    """

    size: int  # the most bytes that a word has at any point of a rule
    uneven: bool  # lengths may depend on content: rules may purge, and at the full size, make up multibyte characters
    utf16: bool
    rare: bool = False  # it has the rare functions too, which need the full size and `uneven`
    decodes: bool = False  # it reads UTF-8 for UTF-16, though it is not of the full size

    @property
    def takes_any_text(self) -> bool:
        """Whether it reads a result as UTF-8, for UTF-16."""
        return self.utf16 and (self.decodes or (self.uneven and self.size == LONGEST_PASSWORD))

    def start(self, item: Item) -> Callable[[Word], Bytes]:
        short = self.size < LONGEST_PASSWORD
        if short and not has_vectors():
            return self._start_keeping(item)
        password = ShortPassword(self.size) if short else LongPassword()
        stem = Words(self.size).start(item)(item.index)
        original: Callable[[Any], Word] = stem.words().__getitem__ if short else stem.copy().at

        def candidate(step: Word) -> Bytes:
            password.rewrite(item.length, original)
            for at in loop(*_bounds(step)):
                self._perform(Buffer("rules")[at], password)
            return self._result(password)

        return candidate

    def _start_keeping(self, item: Item) -> Callable[[Word], Bytes]:
        """Keep the word as a rule's first function left it. The next rule goes on from there if it begins alike.

        That pays on a card. A CPU chooses a function once for many lanes, and loses more by the copies.
        """
        codes, password, kept = Buffer("rules"), ShortPassword(self.size), ShortPassword(self.size)
        kept.rewrite(0, lambda _: word(0))
        kept_code = Var(NO_CODE)

        def candidate(step: Word) -> Bytes:
            first, end = _bounds(step)
            opening = select(first < end, codes[first], NO_CODE)
            is_kept = Var(cast((opening == kept_code.value) & (first < end), 32))
            start, stop = Var(first + 1), Var(end)
            password.rewrite(kept.length, kept.words())
            with when(is_kept.value == 0, rare=True):
                # This adds zero. Compilers would otherwise keep the word's addresses in registers.
                stem = Words(self.size).start(replace(item, offset=item.offset + (first >> 31)))(item.index)
                password.load(stem.words())
                password.length = item.length
                start.value, stop.value = first, minimum(first + 1, end)

            def apply_functions() -> Word:
                for at in loop(start.value, stop.value):
                    self._perform(codes[at], password)
                return is_kept.value == 0

            with loop_while(apply_functions):  # one copy of the functions serves the first and the others
                kept.rewrite(password.length, password.words())
                kept_code.value, is_kept.value = opening, 1
                start.value, stop.value = stop.value, end
            return self._result(password)

        return candidate

    def _perform(self, code: Word, password: PasswordBuffer) -> None:
        """Trace the function that `code` chooses."""

        def branch(function: Function) -> None:
            function.code(password, *arguments_in(code, len(function.arguments)))

        functions = enumerate(ALL_FUNCTIONS if self.rare else FUNCTIONS)
        wanted = ((n, f) for n, f in functions if self.uneven or f.letter != "@")
        dispatch(code & 0xFF, {n: functools.partial(branch, f) for n, f in wanted})

    def _result(self, password: PasswordBuffer) -> Bytes:
        if self.utf16:
            return of_any_text(password) if self.takes_any_text else of_ascii(password)
        if isinstance(password, ShortPassword):
            return InRegisters(list(map(password.clean(), password.indices(0))), password.length, self.size)
        return Bytes(password.clean(), password.length, self.size)

    def batch(self, stems: Batch, rules: Strings, buffers: dict[str, NDArray[Any]]) -> Batch:
        """Return the batch that applies the rules to the stems.

        The stems are bytes, in buckets by length. `buffers` are the rules' `tables`.
        """

        def recall(items: Indices, steps: Indices) -> Strings:
            results = apply_rules(stems.recall(items, steps), rules[steps])
            return Strings.of(map(as_utf8, results)) if self.utf16 else results

        general = replace(self, size=LONGEST_PASSWORD, uneven=self.uneven or self.decodes, decodes=False)
        return Batch(general, self, stems.buckets, stems.buffers | buffers, recall, len(rules), order=stems.order)

    def self_test_batch(self, count: int, password_rules: PasswordRules) -> Batch:
        texts = list(SELF_TEST_RULES)
        texts += ["@e"] * self.uneven + [*TEXT_SELF_TEST_RULES] * self.takes_any_text
        texts += RARE_SELF_TEST_RULES * self.rare
        rules = Strings.of(parse_rule(text.encode()) for text in texts)
        lengths = {LARGE: (6, LARGE // 2), LONGEST_PASSWORD: (6, 67)}.get(self.size, (6,))
        words = Strings.of(sample_text(length, n % 2) for length in lengths for n in range(count))
        return self.batch(words_batch(words, PasswordRules()), rules, tables(rules, code_words(rules)))


def _bounds(step: Word) -> list[Word]:
    """Return where a step's rule begins and ends among the codes."""
    return Buffer("rule_bounds").read(2, cast(2 * step, 64))


def code_words(rules: Strings) -> NDArray[np.uint32]:
    """Return the code of rules that lie end to end, and one word more, since a buffer is never empty."""
    return rules.text[: int(rules.lengths.sum()) + 4].view(np.uint32)


def tables(rules: Strings, code: NDArray[np.uint32]) -> dict[str, NDArray[Any]]:
    """Return a kernel's buffers for these rules, which may be any of those that lie in `code`."""
    bounds = np.column_stack([rules.starts, rules.starts + rules.lengths]).astype(np.uint32) >> 2
    return {"rules": code, "rule_bounds": bounds}
