"""What a build and a lookup share: numbered work that threads take in pieces, and give back if their device fails."""

from __future__ import annotations

import abc
import threading
from collections import deque
from collections.abc import Iterable

from ..engine.work.source import Progress
from ..events import Outcome
from .plan import Plan
from .walker import Walker

MASK_SPEED = 2  # a mask attack's rate over that of chains, roughly: it can leave out the hash's last steps


class ChainSource(abc.ABC):
    """A `WorkSource` of chains. It hands out nothing before `open`, and no piece that spans two of its ranges."""

    ragged: bool  # whether its chains differ in length
    at_the_end: Outcome  # when no work is left

    def __init__(self, plan: Plan, ranges: Iterable[range], steps: int) -> None:
        """`steps` is about how many the whole job takes."""
        self.plan, self.steps = plan, steps
        self._waiting = deque(filter(None, ranges))
        self.left = sum(map(len, self._waiting))  # waiting, or under way
        self.opened = self._closed = False
        self._change = threading.Condition()  # guards the four fields above; no other lock is taken under it

    @abc.abstractmethod
    def announce(self, rate: float) -> None:
        """Emit the forecast, for so many steps a second. It is called once, when the devices have been timed."""

    @abc.abstractmethod
    def walk(self, piece: range, walker: Walker) -> None:
        """Do a piece of the work, and store what it gives. Many threads call it at once."""

    @abc.abstractmethod
    def fraction(self) -> float:
        """Return the share of the steps that is done."""

    def piece_size(self, chains: int) -> int:
        """Return how many numbers give this many chains."""
        return chains

    def steps_left(self) -> float:
        return self.steps * (1 - self.fraction())

    def mask_seconds(self, rate: float) -> float:
        """Estimate the seconds that a mask attack would take over the same keyspace."""
        return self.plan.keyspace.size / (MASK_SPEED * rate)

    def outcome(self) -> Outcome | None:
        return None if self.left else self.at_the_end

    def progress(self) -> Progress:
        cost, left = self.plan.keyspace.format.cost(()), self.steps_left()
        return Progress((round(self.steps - left), self.steps), (0, 1), work=self.steps * cost, work_left=left * cost)

    def open(self) -> None:
        """Begin to hand out work."""
        with self._change:
            self.opened = True
            self._change.notify_all()

    def close(self) -> None:
        with self._change:
            self._closed = True
            self._change.notify_all()

    def take(self, most: int) -> range | None:
        """Return a piece of at most so many numbers, or None at the end. It waits while work may yet come back."""
        with self._change:
            self._change.wait_for(lambda: self._closed or not self.left or (self.opened and self._waiting))
            if self._closed or not self.left:
                return None
            whole = self._waiting.popleft()
            if whole[most:]:
                self._waiting.appendleft(whole[most:])
            return whole[:most]

    def settle(self, piece: range, *, done: bool) -> None:
        """Take a piece back. One that isn't done is handed out again."""
        with self._change:
            if done:
                self.left -= len(piece)
            else:
                self._waiting.appendleft(piece)
            self._change.notify_all()
