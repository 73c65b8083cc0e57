"""Compares what a task finds with what the plan expected of it."""

from __future__ import annotations

import math
from dataclasses import dataclass

DOUBT = 2.0  # finds; it takes more than these to outweigh the plan's estimate
MEMORY = 20  # finds; older ones are forgotten, as a step's yield changes while it goes on


@dataclass
class Yield:
    """A task's latest finds, and the number that was expected of the same guesses."""

    found: float = 0
    expected: float = 0
    counted: int = 0  # of the task's finds
    when: float = 0  # the seconds that its hash group had had at the last tile

    def add(self, cracked: int, expected: float, now: float) -> None:
        """Take in a tile that has run. `cracked` is the task's count so far."""
        kept = MEMORY / max(self.found, MEMORY)
        self.found, self.expected = kept * self.found + cracked - self.counted, kept * self.expected + expected
        self.counted, self.when = cracked, now

    def luck(self, usual: float, now: float) -> float:
        """Return how many times its estimate the task is likely to find next. Without a measurement, that is `usual`.

        An old measurement counts for less, so a task that did badly is tried again now and then.
        """
        doubt = DOUBT + (math.log(now / self.when) if now > self.when > 0 else 0)
        return (self.found + doubt) / (self.expected + doubt / usual)
