"""The clock of an audit."""

from __future__ import annotations

import threading
import time


class Clock:
    """Seconds of auditing, from the start of the first run. It stands still in a pause."""

    def __init__(self, began: float, before: float, allowed: float, paused: threading.Event) -> None:
        self.allowed, self.kept_back = allowed, 0.0
        self._zero, self._before, self._paused, self._looked = began, before, paused, time.monotonic()
        self._lock = threading.Lock()  # any thread may read the clock, and reading moves it

    @property
    def this_run(self) -> float:
        with self._lock:
            now = time.monotonic()
            self._zero, self._looked = self._zero + (now - self._looked) * self._paused.is_set(), now
            return now - self._zero

    @property
    def seconds(self) -> float:
        return self._before + self.this_run

    @property
    def left(self) -> float:
        """Return the seconds that are left for the search."""
        return self.allowed - self.kept_back - self.this_run
