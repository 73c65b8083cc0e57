"""The count of a device's launches and tested pairs, and the rate that follows from it."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass
class Counters:
    """What a device has done, over all its processes."""

    launches: int = 0
    longest: float = 0
    tested: int = 0
    under_way: float = 0  # pairs in a long loop, times the share of it that they are through
    began: float | None = None  # these two are of the monotonic clock
    ended: float = 0
    proven: bool = False  # whether any tile is
    steady: tuple[float, int] | None = None  # the clock and `tested` at the first launch after that

    @property
    def rate(self) -> float:
        """Return the pairs a second.

        The start, which only a short job would notice, is left out if enough time came after it.
        """
        since, before = self.began or self.ended, 0
        if self.steady and self.ended - self.steady[0] > (self.ended - since) / 4:
            since, before = self.steady
        return (self.tested + self.under_way - before) / (self.ended - since) if self.ended > since else 0
