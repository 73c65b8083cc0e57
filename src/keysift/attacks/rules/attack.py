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
from .grouping import LAST_PLAIN, RuleBlock, Text
from .host import apply_rules

WORD_CLASSES = (8, 12, 18, 48, LONGEST_PASSWORD)  # words up to each length share batches
DECODED_CLASSES = (22, 48, LONGEST_PASSWORD)  # the same, for the kernels that decode, of which none is SHORT
MANY_RULES = 1000  # with so many, the host couldn't keep up with the words and rules that aren't ASCII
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
        self.are_many = self.size >= MANY_RULES
        self.block = functools.lru_cache(4)(lambda steps: RuleBlock(steps, self.strings(steps), busy=self.are_many))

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
                    yield from self._on_device(some.where(plain), some.where(live & ~plain), Axis.of(part), limits)
                else:
                    yield from expand(self, some.where(live), Axis.of(part), limits)

    def _on_device(self, plain: Axis, others: Axis, steps: Axis, limits: BatchLimits) -> Iterator[Batch]:
        """Yield the batches for a format that takes any length. Only UTF-16 has `others`: the words beyond ASCII."""
        block, utf16 = self.rules.block(steps), limits.password_rules.utf16
        yield from self._in_kernel(plain, block, Text.ASCII if utf16 else Text.BYTES, limits)
        if others.count and self.rules.are_many:
            is_text = encode(self.words_at(others), limits.password_rules).lengths != REFUSED
            yield from self._in_kernel(others.where(is_text), block, Text.ANY, limits)
            others = others.where(~is_text)
        yield from expand(self, plain, steps.where(block.for_host & utf16), limits)
        yield from expand(self, others, steps, limits)

    def _in_kernel(self, items: Axis, block: RuleBlock, text: Text, limits: BatchLimits) -> Iterator[Batch]:
        """Yield a batch for each class of word lengths and each kernel that the rules need.

        With few rules or few candidates the host is the limit. Such a class joins the next, and if it is the last,
        its rules share one batch for the kernel that takes any.
        """
        lengths, below = self.words_at(items).lengths, -1
        few_rules = self.steps <= limits.few_steps
        classes = DECODED_CLASSES if text is Text.ANY else WORD_CLASSES
        for longest in [LONGEST_PASSWORD] if few_rules else classes:
            chosen = (lengths > below) & (lengths <= longest)
            count = np.count_nonzero(chosen)
            few = few_rules or count * block.steps.count / WORDS_PER_BATCH <= limits.few_steps
            if count and (not few or longest == LONGEST_PASSWORD):
                some, below = items.where(chosen), longest
                stems = words_batch(self.words_at(some), PasswordRules())
                for group in block.groups(longest, text, few, limits.few_steps > 0):
                    yield self.with_origins(group.generator.batch(stems, group.codes, group.buffers), some, group.steps)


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
