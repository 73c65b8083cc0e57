"""Sizes launches to a time target: tiny at first, then from what the last one took."""

from __future__ import annotations

import math

GROWTH = 8


class Pacer:
    """Sizes one kernel's launches.

    The *amount* is what we can cut: groups, or iterations. The *load* is whatever else makes a launch longer.

    More load is taken to cost in proportion, and less load to save nothing, as on a card that it no longer fills. So
    the guess errs towards short launches.
    """

    def __init__(self, first: int) -> None:
        self._first = first
        self._last: tuple[int, tuple[float, ...], float] | None = None

    def allow(self, load: tuple[float, ...], target: float) -> int:
        """Return the amount that should take `target` seconds under this load."""
        if self._last is None:
            return self._first
        amount, old_load, seconds = self._last
        heavier = math.prod(max(new / old, 1) for new, old in zip(load, old_load, strict=True))
        return max(int(amount * min(target / max(seconds, 1e-9), GROWTH) / heavier), 1)

    def record(self, amount: int, load: tuple[float, ...], seconds: float, target: float, *, whole: bool) -> None:
        """Learn from a launch. One that the end of the work cut short says little, unless it still took too long."""
        if whole or seconds > target or self._last is None or amount >= self._last[0]:
            self._last = amount, load, seconds
