"""Puts the candidates of any attack through rules, as if they were the words of a list."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from ...attacks.rules.attack import Rules
from ...attacks.space import Attack, Window, pieces
from ...attacks.words import MOST_EXPANDED
from ...native.strings import stacked
from .ahead import map_ahead

AHEAD = 2  # windows


@dataclass(frozen=True)
class RuledAttack:
    """The attack whose items are the candidates of `base`, which the host makes, and whose steps are rules."""

    base: Attack
    rules: Rules

    @property
    def order(self) -> str:
        return f"{self.base.order}, then {self.rules.order}"

    @property
    def repeatable(self) -> bool:
        return self.base.repeatable

    def windows(self, start: int) -> Iterator[Window]:
        parts = self._parts(start)
        return map_ahead(self._window, parts, AHEAD) if self.repeatable else map(self._window, parts)

    def _parts(self, start: int) -> Iterator[tuple[int, Window, range]]:
        """Yield the first item of each window, and the base's window and numbers of candidates that make it."""
        before = 0
        for window in self.base.windows(0):
            skipped = max(start - before, 0) // MOST_EXPANDED * MOST_EXPANDED
            if before + window.size > start:
                for numbers in pieces(range(skipped, window.size), MOST_EXPANDED):
                    yield before + numbers.start, window, numbers
            before += window.size

    def _window(self, part: tuple[int, Window, range]) -> Window:
        first, base, numbers = part
        words = [some for items, steps in _boxes(base, numbers) for some in base.candidates(items, steps)]
        window = self.rules.window(first, stacked(words))
        window.alike_until = max(window.stop, self.base.estimate(0, None) or 0)
        return window

    def keyspace(self) -> int:
        return sum(window.size for window in self.base.windows(0))

    def estimate(self, start: int, stop: int | None) -> int | None:
        end = self.base.estimate(0, None) if stop is None else stop
        return None if end is None else max(end - start, 0) * self.rules.steps


def _boxes(window: Window, numbers: range) -> Iterator[tuple[range, range]]:
    """Yield the items and steps of a run of a window's candidates: a part of an item, whole items, and another part."""
    number = numbers.start
    while number < numbers.stop:
        item, step = divmod(number, window.steps)
        count = 1 if step else max((numbers.stop - number) // window.steps, 1)
        steps = range(step, min(window.steps, step + numbers.stop - number))
        yield range(window.start + item, window.start + item + count), steps
        number += count * len(steps)
