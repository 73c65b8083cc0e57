"""The rule attack: decides which words meet which rules in which kernel, and which on the host."""

from __future__ import annotations

import functools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ...compiler import Word, cast, loop
from ...native.jit import Column, counter, native
from ...native.packing import LONGEST_PASSWORD, REFUSED, PasswordRules, encode
from ...native.strings import SLACK, Strings, padded
from ..product import Product
from ..space import Axis, Batch, BatchLimits, Flags, Window, fingerprint, pieces
from ..words import MOST_EXPANDED, WordWindow, expand, rejected_batch, words_batch
from .grouping import LAST_PLAIN, RuleBlock
from .host import apply_rules
from .kernel import RuleGenerator, code_words, tables

WORD_CLASSES = (8, 12, 18, LONGEST_PASSWORD)  # words up to each length share batches
MANY_RULES = 1000
WORDS_PER_BATCH = 1 << 18  # the host prepares so many in less time than one more batch would cost a card


@dataclass(frozen=True)
class RuleFile:
    """The usable rules of one file, as code and as written."""

    codes: Strings  # end to end
    texts: Sequence[bytes]


class Rules(Product):
    """The pass of a `WordAttack` that applies one rule from each file in turn. Its strings are the rules' code."""

    def __init__(self, files: Sequence[RuleFile]) -> None:
        super().__init__([len(file.codes) for file in files])
        self.files, self.steps = files, self.size
        self.longest = sum(file.codes.longest for file in files)
        self.block = functools.lru_cache(maxsize=4)(lambda steps: RuleBlock(steps, self.strings(steps)))

    def __reduce__(self) -> tuple[type[Rules], tuple[Sequence[RuleFile]]]:
        return Rules, (self.files,)

    @functools.cached_property
    def symbols(self) -> Strings:
        lengths = np.concatenate([file.codes.lengths for file in self.files])
        text = padded(b"".join(file.codes.text[:-SLACK].tobytes() for file in self.files))
        return Strings(text, np.cumsum(lengths, dtype=np.int64) - lengths, lengths)

    @property
    def order(self) -> str:
        code = self.symbols.text[:-SLACK].tobytes() + bytes(16)  # as stored checkpoints have it, whatever SLACK is
        return f"rules {self.radices} {fingerprint(code + self.symbols.lengths.tobytes())}"

    def text(self, step: int) -> bytes:
        """Return a step's rules as they were written."""
        return b" ".join(file.texts[digit] for file, digit in zip(self.files, self.digits(step), strict=True))

    def window(self, start: int, words: Strings) -> Window:
        return RuleWindow(start, words, self)


class RuleWindow(WordWindow):
    """A window of words whose steps are rules."""

    def __init__(self, start: int, words: Strings, rules: Rules) -> None:
        super().__init__(start, words, rules.size)
        self.rules = rules

    def candidates_at(self, items: Axis, steps: Axis) -> Strings:
        return apply_rules(self.words_at(items), self.rules.strings(steps))

    def rules_at(self, steps: Axis) -> list[bytes]:
        return list(map(self.rules.text, steps.numbers()))

    def make_batches(self, items: range, steps: range, limits: BatchLimits) -> Iterator[Batch]:
        # A kernel can't count what it leaves out, so it serves only the formats that take every result.
        takes_any_length = limits.password_rules.shortest == 0 and limits.password_rules.longest == LONGEST_PASSWORD
        for some in self.slices(items, PasswordRules(), limits.room // 2):
            words = self.words_at(some)
            live = words.lengths <= LONGEST_PASSWORD
            plain = live & _plain(words) if limits.password_rules.utf16 else live
            yield from rejected_batch(int((~live).sum()) * len(steps), limits.password_rules)
            for part in pieces(steps, min(limits.room // 2 // (self.rules.longest + 16), MOST_EXPANDED)):
                if takes_any_length and not limits.slow:
                    yield from self._in_kernel(some.where(plain), self.rules.block(Axis.of(part)), limits)
                    yield from self._beyond_ascii(some.where(live & ~plain), Axis.of(part), limits)
                else:
                    yield from expand(self, some.where(live), Axis.of(part), limits)

    def _in_kernel(self, items: Axis, block: RuleBlock, limits: BatchLimits) -> Iterator[Batch]:
        """Yield a batch for each class of word lengths and each kernel that the rules need.

        With few rules or few candidates the host is the limit. Such a class joins the next, and if it is the last,
        its rules share one batch for the kernel that takes any.
        """
        lengths, utf16, below = self.words_at(items).lengths, limits.password_rules.utf16, -1
        few_rules = self.steps <= limits.few_steps
        for longest in [LONGEST_PASSWORD] if few_rules else WORD_CLASSES:
            chosen = (lengths > below) & (lengths <= longest)
            count = np.count_nonzero(chosen)
            few = few_rules or count * block.steps.count / WORDS_PER_BATCH <= limits.few_steps
            if count and (not few or longest == LONGEST_PASSWORD):
                some, below = items.where(chosen), longest
                stems = words_batch(self.words_at(some), PasswordRules())
                for group in block.groups(longest, utf16, few, limits.few_steps > 0):
                    yield self.with_origins(group.generator.batch(stems, group.codes, group.buffers), some, group.steps)
        if utf16:
            yield from self._beyond_ascii(items, block.steps.where(block.non_ascii), limits)

    def _beyond_ascii(self, items: Axis, steps: Axis, limits: BatchLimits) -> Iterator[Batch]:
        """Yield batches for a UTF-16 format where the words or rules aren't ASCII.

        With few rules the host applies them. With many it couldn't keep up, so the slowest kernel does.
        """
        if items.count and steps.count and self.steps >= MANY_RULES:
            text = encode(self.words_at(items), limits.password_rules).lengths != REFUSED
            if (some := items.where(text)).count:
                stems, codes = words_batch(self.words_at(some), PasswordRules()), self.rules.strings(steps)
                generator = RuleGenerator(LONGEST_PASSWORD, True, True, rare=RuleBlock(steps, codes).has_rare)
                batch = generator.batch(stems, codes, tables(codes, code_words(codes)))
                yield self.with_origins(batch, some, steps)
            items = items.where(~text)
        yield from expand(self, items, steps, limits)


def _plain(words: Strings) -> Flags:
    """Flag the words that have no byte above LAST_PLAIN."""
    flags = np.zeros(len(words), np.bool_)
    lengths = np.where(words.lengths <= LONGEST_PASSWORD, words.lengths, 0)
    _mark_plain(words.text, words.starts, lengths, len(words), flags)
    return flags


@native(text=8, starts=64, lengths=32, flags=8)
def _mark_plain(text: Column, starts: Column, lengths: Column, count: Word, flags: Column) -> None:
    for row in loop(count):
        beyond = counter()
        for at in loop(starts[row], starts[row] + lengths[row]):
            beyond.value |= cast(text[at] > LAST_PLAIN, 64)
        flags[row] = beyond.value ^ 1
