"""What a job does at intervals while it searches."""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import dataclass


@dataclass
class _Chore:
    action: Callable[[], None]
    seconds: float
    due: float


class Chores:
    """Actions that each have an interval. They run on the thread that calls `do_due`, in the order of `add`."""

    def __init__(self) -> None:
        self._chores: list[_Chore] = []

    def add(self, action: Callable[[], None], seconds: float, *, at_once: bool = False) -> None:
        """Have the action done every so many seconds, and with `at_once` also now."""
        if at_once:
            action()
        self._chores.append(_Chore(action, seconds, time.monotonic() + seconds))

    def do_due(self) -> None:
        for chore in self._chores:
            if time.monotonic() >= chore.due:
                chore.action()
                chore.due = time.monotonic() + chore.seconds
