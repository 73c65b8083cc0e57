"""The combinator and hybrid attacks, which join each word to each word of a second list or string of a mask."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..native.packing import LONGEST_PASSWORD, REFUSED, PasswordRules, encode
from ..native.strings import Strings, concatenate
from .indexed_words import IndexedWords
from .mask import Mask, digits_batch
from .sorted_affixes import ROW_BYTES, fitting_parts, sorted_affixed
from .space import Axis, Batch, BatchLimits, Flags, Indices, Window, pieces
from .words import MOST_EXPANDED, WordWindow, any_length, expand, rejected_batch, words_batch, words_that_fit

ENOUGH_FOR_LANES, LOPSIDED = 2048, 64  # so many words fill the lanes, unless the affixes are so many times more


@dataclass(frozen=True)
class JoinPass:
    """The pass of a `WordAttack` that joins each word to each affix."""

    affixes: Mask | IndexedWords
    before: bool = False

    @property
    def order(self) -> str:
        return f"{self.affixes.order} {'before' if self.before else 'after'}"

    @property
    def steps(self) -> int:
        return self.affixes.size

    def window(self, start: int, words: Strings) -> Window:
        return HybridWindow(start, words, self)


def _short(strings: Strings, password_rules: PasswordRules) -> Flags:
    """Flag the strings that aren't too long for the format by themselves."""
    return password_rules.in_code_page(strings).lengths <= password_rules.longest


def _measure(strings: Strings, password_rules: PasswordRules) -> tuple[Indices, Flags, Flags]:
    """Return how many bytes each of these parts of a password has in a kernel, and two flags for each.

    One says that the format can take it as part of a password, and the other that it lacks part of a character.
    """
    short, sizes = _short(strings, password_rules), encode(strings, any_length(password_rules)).lengths
    whole = short & (sizes != REFUSED)
    return sizes, whole, short & ~whole


def _suits(words: Strings, shortest: int, longest: int, password_rules: PasswordRules) -> Flags:
    """Flag the words that the format takes with affixes of all these lengths."""
    return (words.lengths >= password_rules.shortest - shortest) & (words.lengths <= password_rules.longest - longest)


class HybridWindow(WordWindow):
    """A window of words whose steps are affixes.

    The words fill the lanes. If they are few, the affixes do, in a transposed batch.
    """

    def __init__(self, start: int, words: Strings, joining: JoinPass) -> None:
        super().__init__(start, words, joining.steps)
        self.affixes, self.before = joining.affixes, joining.before

    def cuts(self, steps: range, size: int) -> Iterator[range]:
        return self.affixes.cuts(steps, size)

    def candidates_at(self, items: Axis, steps: Axis) -> Strings:
        parts = [self.words_at(items), self.affixes.strings(steps)][:: -1 if self.before else 1]
        long = parts[0].lengths > LONGEST_PASSWORD - parts[1].lengths
        joined = concatenate([Strings(p.text, p.starts, np.where(long, np.int32(0), p.lengths)) for p in parts])
        joined.lengths[long] = REFUSED
        return joined

    def make_batches(self, items: range, steps: range, limits: BatchLimits) -> Iterator[Batch]:
        password_rules, room = limits.password_rules, limits.room // 2

        def fitting(longest: int) -> int:
            """Return how many strings fit in half a batch, as stems or as a table."""
            return min(words_that_fit(longest, password_rules, room // 2), room // 2 // ROW_BYTES)

        most = min(fitting(self.affixes.longest), MOST_EXPANDED, limits.most_items)
        for some in map(Axis.of, pieces(items, fitting(self.words_at(Axis.of(items)).longest))):
            short = _short(self.words_at(some), password_rules)
            yield from rejected_batch(int((~short).sum()) * len(steps), password_rules)
            left = some.where(short)
            if isinstance(self.affixes, Mask) and len(steps) > left.count and not limits.slow:
                left, batches = self._mask_in_lanes(self.affixes, left, steps, limits)
                yield from batches
            for cut in map(Axis.of, self.cuts(steps, most) if left.count else ()):
                yield from expand(self, left, cut, limits) if limits.slow else self._combine(left, cut, limits)

    def _mask_in_lanes(
        self, mask: Mask, items: Axis, steps: range, limits: BatchLimits
    ) -> tuple[Axis, Iterator[Batch]]:
        """Return the items left over, and transposed batches whose lanes compute the mask's strings themselves."""
        password_rules = limits.password_rules
        words, widths = self.words_at(items), mask.widths(password_rules)
        sizes, whole_words, _ = _measure(words, password_rules)
        plain = whole_words & _suits(words, mask.shortest, mask.longest, password_rules)
        if widths is None or not plain.any():
            return items, iter(())

        def batches() -> Iterator[Batch]:
            for part in pieces(steps, limits.most_items):
                stems = digits_batch(mask, part, widths, password_rules)
                for _, chosen in fitting_parts(np.array([sum(widths)]), sizes[plain]):
                    some = items.where(plain).where(chosen)
                    joined, order = sorted_affixed(stems, self.words_at(some), password_rules, before=not self.before)
                    yield self.with_origins(joined, some.take(order), Axis.of(part), transposed=True)

        return items.where(~plain), batches()

    def _combine(self, items: Axis, steps: Axis, limits: BatchLimits) -> Iterator[Batch]:
        """Yield the batches that join these words and affixes.

        A kernel joins them, except where the format would take only some of the results. The host joins those.
        """
        password_rules, words, affixes = limits.password_rules, self.words_at(items), self.affixes.strings(steps)
        word_sizes, whole_words, partial_words = _measure(words, password_rules)
        affix_sizes, whole_affixes, partial_affixes = _measure(affixes, password_rules)
        possible = int(whole_words.sum()) * int(whole_affixes.sum())
        possible += int(partial_words.sum()) * int(partial_affixes.sum())
        yield from rejected_batch(items.count * steps.count - possible, password_rules)

        longest_usual = max(password_rules.longest - words.longest, password_rules.longest // 2)
        usual = whole_affixes & (affixes.lengths <= longest_usual)
        if not usual.any():
            usual = whole_affixes
        lengths = affixes.lengths[usual]
        shortest, longest = int(lengths.min(initial=REFUSED)), int(lengths.max(initial=0))
        plain = whole_words & _suits(words, shortest, longest, password_rules)
        if plain.any() and usual.any():
            plain_items, affixes = items.where(plain), affixes[usual]
            transposed = len(affixes) > plain_items.count * (1 if plain_items.count < ENOUGH_FOR_LANES else LOPSIDED)
            for rows, columns in fitting_parts(word_sizes[plain], affix_sizes[usual]):
                axes = plain_items.where(rows), steps.where(usual).where(columns)
                yield self._in_kernel(*axes, affixes[columns], password_rules, transposed)
        for rows, columns in (
            (whole_words & ~plain, usual),
            (whole_words, whole_affixes & ~usual),
            (partial_words, partial_affixes),
        ):
            yield from expand(self, items.where(rows), steps.where(columns), limits)

    def _in_kernel(
        self, items: Axis, steps: Axis, affixes: Strings, password_rules: PasswordRules, transposed: bool
    ) -> Batch:
        """Return the batch that a kernel joins. `affixes` are those of the steps."""
        words = self.words_at(items)
        stems, table = (affixes, words) if transposed else (words, affixes)
        stem_batch = words_batch(stems, any_length(password_rules))
        batch, order = sorted_affixed(stem_batch, table, password_rules, before=self.before != transposed)
        axes = (items.take(order), steps) if transposed else (items, steps.take(order))
        return self.with_origins(batch, *axes, transposed=transposed)
