"""Each word joined to each string of a mask, or to each word of a second list."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..native.packing import LONGEST_PASSWORD, REFUSED, PasswordRules, encode
from ..native.strings import Strings, concatenate
from .affixes import SHORT_SIZES, affixed
from .indexed_words import IndexedWords
from .mask import Mask, digits_batch
from .space import Axis, Batch, Fit, Flags, Window, pieces
from .words import MOST_EXPANDED, WordWindow, expand, refusal, unlimited, words_batch, words_that_fit


@dataclass(frozen=True)
class Joining:
    """A pass of a `WordAttack`."""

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
    """Those that aren't too long for the format by themselves."""
    return password_rules.in_code_page(strings).lengths <= password_rules.longest


def _sorts(strings: Strings, password_rules: PasswordRules) -> tuple[Flags, Flags]:
    """Those that the format can take as a part of a password; and those that lack part of a character for that."""
    short = _short(strings, password_rules)
    whole = short & (encode(strings, unlimited(password_rules)).lengths != REFUSED)
    return whole, short & ~whole


def _suits(words: Strings, shortest: int, longest: int, password_rules: PasswordRules) -> Flags:
    """Whether the format takes each word with affixes of all these lengths."""
    return (words.lengths >= password_rules.shortest - shortest) & (words.lengths <= password_rules.longest - longest)


class HybridWindow(WordWindow):
    """Whichever there are more of fill the lanes: the words, or *across*, the affixes."""

    def __init__(self, start: int, words: Strings, joining: Joining) -> None:
        super().__init__(start, words, joining.steps)
        self.affixes, self.before = joining.affixes, joining.before

    def cuts(self, steps: range, size: int) -> Iterator[range]:
        return self.affixes.cuts(steps, size)

    def spell(self, items: Axis, steps: Axis) -> Strings:
        parts = [self.words_at(items), self.affixes.strings(steps)][:: -1 if self.before else 1]
        long = parts[0].lengths > LONGEST_PASSWORD - parts[1].lengths
        joined = concatenate([Strings(p.text, p.starts, np.where(long, np.int32(0), p.lengths)) for p in parts])
        joined.lengths[long] = REFUSED
        return joined

    def arrange(self, items: range, steps: range, fit: Fit) -> Iterator[Batch]:
        most = min(
            words_that_fit(self.affixes.longest, fit.password_rules, fit.room // 2), MOST_EXPANDED, fit.most_items
        )
        for some in self.slices(items, fit.password_rules, fit.room // 2):
            short = _short(self.words_at(some), fit.password_rules)
            yield from refusal(int((~short).sum()) * len(steps), fit.password_rules)
            left = some.where(short)
            if isinstance(self.affixes, Mask) and len(steps) > left.count and not fit.slow:
                left, batches = self._across_mask(self.affixes, left, steps, fit)
                yield from batches
            for cut in map(Axis.of, self.cuts(steps, most) if left.count else ()):
                yield from expand(self, left, cut, fit) if fit.slow else self._combine(left, cut, fit)

    def _across_mask(self, mask: Mask, items: Axis, steps: range, fit: Fit) -> tuple[Axis, Iterator[Batch]]:
        """The lanes work out the mask's strings themselves. Gives the items that can't be done so, and the batches."""
        words, widths = self.words_at(items), mask.widths(fit.password_rules)
        plain = _sorts(words, fit.password_rules)[0] & _suits(words, mask.shortest, mask.longest, fit.password_rules)
        if widths is None or not plain.any():
            return items, iter(())

        def batch(part: range) -> Batch:
            stems = digits_batch(mask, part, widths, fit.password_rules)
            joined = affixed(stems, words[plain], fit.password_rules, before=not self.before)
            return self.explained(joined, items.where(plain), Axis.of(part), across=True)

        return items.where(~plain), map(batch, pieces(steps, fit.most_items))

    def _combine(self, items: Axis, steps: Axis, fit: Fit) -> Iterator[Batch]:
        """In a kernel, but for the words and affixes that give both candidates that the format takes and others."""
        password_rules, words, affixes = fit.password_rules, self.words_at(items), self.affixes.strings(steps)
        (whole_words, half_words), (whole_affixes, half_affixes) = (
            _sorts(words, password_rules),
            _sorts(affixes, password_rules),
        )
        possible = int(whole_words.sum()) * int(whole_affixes.sum()) + int(half_words.sum()) * int(half_affixes.sum())
        yield from refusal(items.count * steps.count - possible, fit.password_rules)

        usual = whole_affixes & (
            affixes.lengths <= max(password_rules.longest - words.longest, password_rules.longest // 2)
        )
        if not usual.any():
            usual = whole_affixes
        lengths = affixes.lengths[usual]
        plain = whole_words & _suits(
            words, int(lengths.min(initial=REFUSED)), int(lengths.max(initial=0)), password_rules
        )
        if plain.any() and usual.any():
            yield from self._in_kernel(
                items.where(plain), steps.where(usual), words[plain], affixes[usual], password_rules
            )
        for rows, columns in (
            (whole_words & ~plain, usual),
            (whole_words, whole_affixes & ~usual),
            (half_words, half_affixes),
        ):
            yield from expand(self, items.where(rows), steps.where(columns), fit)

    def _in_kernel(
        self, items: Axis, steps: Axis, words: Strings, affixes: Strings, password_rules: PasswordRules
    ) -> Iterator[Batch]:
        """Long stems have batches of their own, so that the others can be joined in registers."""
        across = steps.count > items.count
        stems, table = (affixes, words) if across else (words, affixes)
        classes = np.searchsorted(SHORT_SIZES, (stems.lengths + table.longest) * (1 + password_rules.utf16))
        for chosen in (classes == number for number in np.flatnonzero(np.bincount(classes))):
            batch = affixed(
                words_batch(stems[chosen], unlimited(password_rules)),
                table,
                password_rules,
                before=self.before != across,
            )
            axes = (items, steps.where(chosen)) if across else (items.where(chosen), steps)
            yield self.explained(batch, *axes, across=across)
