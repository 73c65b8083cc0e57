"""What a kernel reports of a long loop, and how many groups share one hash in it."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

COUNT_WORDS = 6  # see `compiler.stages.STEP_COUNTS`
SHORTEST_PHASE, FEW_PHASES = 4096, 16  # each phase takes a launch, which pays only if they are long or few


@dataclass(frozen=True)
class LongLoop:
    """The steps of one long loop, in all the groups that run it together."""

    most: int
    fewest: int
    phase: int  # no launch may pass a multiple of so many steps
    spread: int = 1  # the groups that do the work of one
    share: float = 1  # of that work, the most that one of them does

    @staticmethod
    def reported(counts: NDArray[np.uint32], room: int) -> LongLoop:
        """Read a stage's report. The device can run `room` groups for each that has a hash.

        The parts of a `parallel_loop` are dealt out only if all hashes have the same, so that phases end together.
        """
        largest, smallest = counts[::2].tolist(), (~counts[1::2]).tolist()
        most, phase, parts = largest
        pays = phase >= SHORTEST_PHASE or most <= FEW_PHASES * phase
        if min(room, parts) < 2 or largest[1:] != smallest[1:] or not pays:
            return LongLoop(most, smallest[0], most)
        turns = -(-parts // min(room, parts))
        return LongLoop(most, smallest[0], phase, -(-parts // turns), turns / parts)

    def end_of_launch(self, first: int, count: int) -> int:
        """Return where a launch ends that begins at step `first`, and has time for `count`."""
        return min(first + count, first - first % self.phase + self.phase, self.most)
