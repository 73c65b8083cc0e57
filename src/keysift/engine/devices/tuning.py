"""Picks the fastest of a kernel's variants by timing them on real tiles, and remembers the winner."""

from __future__ import annotations

import dataclasses
import json

from ...backends import cache
from ...backends.variants import Variant
from .kernel import Kernel

TURNS = 2
MARGIN = 1.015  # a rival must beat the first kernel by more than noise
SHORTEST = 0.02  # seconds; a shorter tile says little


class Tuner:
    """Gives each variant of a kernel a few turns, and then keeps to the fastest."""

    def __init__(self, key: str, kernels: list[Kernel]) -> None:
        self._key = key
        self._rates: dict[Kernel, list[float]] = {kernel: [] for kernel in kernels}
        self._winner: Kernel | None = None

    @staticmethod
    def saved(key: str) -> Variant | None:
        """Return the winner of an earlier run, if the cache has one."""
        data = cache.get(key)
        return Variant(*json.loads(data)) if data else None

    def next(self) -> Kernel:
        """Return the winner, or else the kernel that has had the fewest turns."""
        return self._winner or min(self._rates, key=lambda kernel: len(self._rates[kernel]))

    def record(self, kernel: Kernel, work: float, seconds: float) -> None:
        if self._winner or kernel not in self._rates or seconds < SHORTEST:
            return
        self._rates[kernel].append(work / seconds)
        if min(map(len, self._rates.values())) >= TURNS:
            first = next(iter(self._rates))
            self._winner = max(self._rates, key=lambda k: max(self._rates[k]) * (MARGIN if k is first else 1))
            self._winner.tuned = True
            cache.put(self._key, json.dumps(dataclasses.astuple(self._winner.variant)).encode())
