"""The grammar attack, which goes through a grammar's bands from the likeliest on."""

from __future__ import annotations

import functools
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np

from ...events import Origin
from ...native.packing import PasswordRules
from ...native.strings import Strings
from ..affixes import SHORT_SIZES
from ..space import Axis, Batch, BatchLimits, Indices, Window, pieces
from ..words import MOST_EXPANDED, expand, rejected_batch
from .grammar import BANDS, Grammar
from .kernel import ROW, grammar_batch, kernel_sizes
from .layout import Blocks, is_small, lay_out_ahead, layout_of
from .terminals import Numbers, Runs

VERSION = 1  # of the order
MOST_RUNS = 1 << 15  # in a batch
BYTES_PER_RUN = 4 * ROW + 512  # with its segments of the grid
REJECTED, ON_HOST = -2, -1  # in place of a kernel's size


class GrammarWindow(Window):
    """The items of one band that have one number of steps."""

    def __init__(self, grammar: Grammar, band: int, start: int, stop: int, steps: int, before: int) -> None:
        """Make the window, whose first candidate follows `before` others."""
        super().__init__(start, stop, steps)
        self.grammar, self.band, self.before = grammar, band, before

    def __reduce__(self) -> tuple[Any, ...]:
        return GrammarWindow, (self.grammar, self.band, self.start, self.stop, self.steps, self.before)

    @functools.cached_property
    def _blocks(self) -> Blocks:
        return layout_of(self.grammar, self.band)[self.steps]

    def candidates_at(self, items: Axis, steps: Axis) -> Strings:
        blocks = self._blocks
        own, places, first_steps = blocks.locate(items.first - self.start + items.offsets, self.steps)
        turns = first_steps + steps.first + steps.offsets
        return self.grammar.terminals.spell(blocks.products.take(own, axis=0), blocks.stepped[own], places, turns)

    def origins(self, items: Axis, steps: Axis) -> list[Origin]:
        """Return each candidate's place among all those of the attack."""
        pairs = zip(items.numbers(), steps.numbers(), strict=True)
        return [Origin(self.before + (item - self.start) * self.steps + step) for item, step in pairs]

    def make_batches(self, items: range, steps: range, limits: BatchLimits) -> Iterator[Batch]:
        password_rules, terminals = limits.password_rules, self.grammar.terminals
        most_runs = min((limits.room - terminals.bytes_in(password_rules.utf16)) // BYTES_PER_RUN, MOST_RUNS)
        if limits.slow or most_runs < 1:
            yield from expand(self, Axis.of(items), Axis.of(steps), limits)
            return
        lay_out_ahead(self.grammar, self.band + 1)
        for some in pieces(items, limits.most_items):
            runs = self._blocks.runs(some.start - self.start, some.stop - self.start, self.steps)
            sizes = self._kernel_sizes(runs, password_rules)
            yield from rejected_batch(int(runs.counts[sizes == REJECTED].sum()) * len(steps), password_rules)
            for size in kernel_sizes(password_rules):
                chosen = np.flatnonzero(sizes == size)
                for part in (chosen[first : first + most_runs] for first in range(0, len(chosen), most_runs)):
                    yield self._in_kernel(runs[part], some.start, runs.starts[part], steps, size, password_rules)
            left, offsets = runs[sizes == ON_HOST], runs.starts[sizes == ON_HOST]
            for numbers in pieces(range(int(left.counts.sum())), MOST_EXPANDED):
                own, places = left.locate(np.arange(numbers.start, numbers.stop))
                yield from expand(self, Axis.at(some.start, offsets[own] + places), Axis.of(steps), limits)

    def _kernel_sizes(self, runs: Runs, password_rules: PasswordRules) -> Numbers:
        """Return for each run the capacity of its kernel, or REJECTED or ON_HOST."""
        terminals, parts = self.grammar.terminals, runs.products.T
        lengths, encoded = (
            each.take(parts).sum(0) for each in (terminals.sizes, terminals.sizes_in(password_rules.utf16))
        )
        sizes: Numbers = np.array([*SHORT_SIZES, ON_HOST])[np.searchsorted(SHORT_SIZES, encoded)]
        sizes[(lengths < password_rules.shortest) | (lengths > password_rules.longest)] = REJECTED
        if password_rules.code_page or password_rules.normalise:
            sizes[~terminals.ascii.take(parts).all(0)] = ON_HOST
        elif password_rules.utf16:
            sizes[(terminals.wide_sizes < 0).take(parts).any(0)] = ON_HOST
        return np.minimum(sizes, password_rules.capacity)

    def _in_kernel(
        self, runs: Runs, first: int, offsets: Numbers, steps: range, size: int, password_rules: PasswordRules
    ) -> Batch:
        """Return the batch of runs that begin at these offsets from the item `first`."""

        def explain(items: Indices, turns: Indices) -> list[Origin]:
            own, places = runs.locate(items)
            return self.origins(Axis.at(first, offsets[own] + places), Axis.at(steps.start, turns))

        moved = replace(runs, first_steps=runs.first_steps + steps.start)
        batch = grammar_batch(self.grammar.terminals, moved, len(steps), size, password_rules.utf16)
        return replace(batch, explain=explain)


class GrammarAttack:
    """The attack that tries a grammar's candidates, band by band."""

    repeatable = True

    def __init__(self, grammar: Grammar) -> None:
        self.grammar = grammar
        self._bands: dict[int, list[tuple[int, int]]] = {}  # the steps and the number of items of each window

    @property
    def order(self) -> str:
        return f"grammar {VERSION} {self.grammar.fingerprint}"

    def windows(self, start: int) -> Iterator[GrammarWindow]:
        first = before = 0
        for band in range(BANDS):
            for steps, items in self._windows_of(band):
                if first + items > start:
                    yield GrammarWindow(self.grammar, band, first, first + items, steps, before)
                first, before = first + items, before + items * steps

    def _windows_of(self, band: int) -> list[tuple[int, int]]:
        """Return the steps and items of a band's windows. A large band is laid out when this is first asked."""
        if is_small(self.grammar, band):
            return [(1, size)] if (size := self.grammar.band_sizes[band]) else []
        if band not in self._bands:
            layout = layout_of(self.grammar, band)
            self._bands[band] = [(steps, int(blocks.starts[-1])) for steps, blocks in layout.items()]
        return self._bands[band]

    def keyspace(self) -> int:
        return sum(items for band in range(BANDS) for _, items in self._windows_of(band))

    def estimate(self, start: int, stop: int | None) -> int:
        """Return exactly how many candidates these items have."""
        return max(self._candidates_before(stop) - self._candidates_before(start), 0)

    def _candidates_before(self, item: int | None) -> int:
        if item == 0:
            return 0
        if item is None or (window := next(self.windows(item - 1), None)) is None:
            return sum(self.grammar.band_sizes)
        return window.before + (item - window.start) * window.steps
