"""The time that a job has run, and the two ways in which its user ends it early."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable

from ..events import Controls, Outcome

TICK = 0.05


class Clock:
    """A job's running time.

    It runs from the first launch, which `started` gives by the monotonic clock, and stands still in a pause.
    """

    def __init__(self, started: Callable[[], float | None], controls: Controls, runtime: float | None) -> None:
        self._started, self._controls, self._runtime = started, controls, runtime
        self._last_tick, self._paused_for = time.monotonic(), 0.0

    @property
    def seconds(self) -> float:
        started = self._started()
        return 0 if started is None else max(time.monotonic() - started - self._paused_for, 0)

    def tick(self, wake: threading.Event) -> bool:
        """Wait a moment, or until `wake` is set. Return whether the clock stood still."""
        wake.wait(TICK)
        wake.clear()
        before, self._last_tick = self._last_tick, time.monotonic()
        if paused := self._controls.paused.is_set() and self._started() is not None:
            self._paused_for += self._last_tick - before
        return paused

    def early_end(self) -> Outcome | None:
        """Return the outcome if the job is cancelled or out of time."""
        if self._controls.cancelled.is_set():
            return Outcome.INTERRUPTED
        return Outcome.TIME_LIMIT if self._runtime is not None and self.seconds >= self._runtime else None
