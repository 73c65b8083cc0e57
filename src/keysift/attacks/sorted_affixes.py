"""The quick way to join words to affixes of many lengths: a kernel that takes the affixes one length at a time."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from ..compiler import Buffer, Bytes, Var, Word, funnel, hot, loop, loop_while, minimum, when
from ..compiler.strings import InRegisters, moved_up, words_in
from ..native.packing import PasswordRules, encode
from ..native.strings import Strings
from .affixes import SHORT_SIZES, AffixGenerator, affixed
from .password_buffer import spliced
from .space import Batch, Indices, Item
from .words import any_length, sample_text

# Candidates of up to these sizes each have a loop of their own. With MD5's padding, each size is whole words.
SIZES, UTF16_SIZES, USUAL_SIZE = (19, 31, 55), (31, 43, 55), 31
MARGIN = 16  # words before and after the table, so that any of these sizes can be read from any place in it
LONG_SAMPLE = 67  # characters


@dataclass(frozen=True)
class SortedAffixGenerator(AffixGenerator):
    """The generator for a table that is sorted by length.

    Within a run of one length, a stem and its affix keep their places. So the stem is moved and the candidate padded
    before the loop over that run, and a step only reads the table from where its affix falls into place.
    """

    sizes: tuple[int, ...] = ()

    def each_step(self, item: Item, first: Word, end: Word, test: Callable[[Bytes, Word], None]) -> None:
        """Trace the loops that give `test` the candidate of each step from `first` to `end`."""
        table, stride, next_step = Buffer("sorted_affixes"), Buffer("affix_stride")[0], Var(first)
        stem = self.base.start(item)(item.index)
        with loop_while(lambda: next_step.value < end):
            start = next_step.value
            stop, size = minimum(Buffer("run_ends")[start], end), table[MARGIN + start * stride]
            length = size + stem.length
            for least, most in zip((0, *(each + 1 for each in self.sizes)), self.sizes, strict=False):
                with when(length - least <= most - least):
                    candidate = self._in_registers(stem.within(most), size, most)
                    for step in loop(start, stop):
                        test(candidate(step), step)
            if self.capacity > self.sizes[-1]:
                with when(length > self.sizes[-1]), hot(inline=False):
                    candidate = self.start(item)
                    for step in loop(start, stop):
                        test(candidate(step), step)
            next_step.value = stop

    def _in_registers(self, stem: Bytes, size: Word, capacity: int) -> Callable[[Word], Bytes]:
        """Trace the work for one run, and return the function that traces the candidate for one of its steps."""
        table, stride, count = Buffer("sorted_affixes"), Buffer("affix_stride")[0], words_in(capacity)
        place = 0 if self.before else stem.length
        others = moved_up(stem.words(), size if self.before else 0, capacity * self.before, count)
        masks = [spliced(i, place, 0, spliced(i, place + size, 0xFFFFFFFF, 0)) for i in range(count)]
        origin = 4 * (MARGIN + 1) - place - 1 >> 2

        def candidate(step: Word) -> Bytes:
            text = table.read(count + 1, origin + step * stride)
            words = [funnel(text[i + 1], text[i], place * 8) & masks[i] | others[i] for i in range(count)]
            return InRegisters(words, size + stem.length, capacity)

        return candidate

    def self_test_batch(self, count: int, password_rules: PasswordRules) -> Batch:
        """Return a batch with a candidate for each loop that these stems can reach."""
        unit = 1 + password_rules.utf16
        stems = self.base.self_test_batch(count, replace(password_rules, shortest=0, longest=min(6, self.sizes[0])))
        stem, longest = int(stems.buckets[0, 0]) // unit, min(self.capacity // unit, password_rules.longest)
        totals = [*(size // unit for size in self.sizes), LONG_SAMPLE]
        lengths = sorted({max(min(max(total, password_rules.shortest), longest) - stem, 0) for total in totals})
        affixes = Strings.of(sample_text(length, 2 + n) for n, length in enumerate([lengths[0], *lengths]))
        return _with_runs(affixed(stems, affixes, password_rules, before=self.before))


def _with_runs(batch: Batch) -> Batch:
    """Return the batch with the buffers of a `SortedAffixGenerator` too. Its affixes must be sorted by length."""
    table = batch.buffers["affixes"]
    run_ends = np.searchsorted(table[:, 0], table[:, 0], "right").astype(np.uint32)
    return replace(
        batch, buffers=batch.buffers | {"sorted_affixes": np.pad(table.ravel(), MARGIN), "run_ends": run_ends}
    )


def sorted_affixed(
    stems: Batch, affixes: Strings, password_rules: PasswordRules, *, before: bool
) -> tuple[Batch, Indices]:
    """Return the batch that joins each affix to each stem, as `affixed` does, and the affix of each step."""
    lengths = encode(affixes, any_length(password_rules)).lengths
    order = np.argsort(lengths, kind="stable")
    batch = affixed(stems, affixes[order], password_rules, before=before)
    most = int(stems.buckets[:, 0].max()) + int(lengths.max())
    if before and lengths.min() == lengths.max() and most <= SHORT_SIZES[0]:
        return batch, order  # a kernel for this length changes fewer words
    capacity = min(password_rules.capacity, USUAL_SIZE) if most <= USUAL_SIZE else password_rules.capacity
    sizes = tuple(sorted({min(size, capacity) for size in (UTF16_SIZES if password_rules.utf16 else SIZES)}))
    base = stems.special if stems.order is None else stems.general  # one kernel serves ready-made words of any length
    return replace(_with_runs(batch), special=SortedAffixGenerator(base, capacity, before, sizes=sizes)), order
