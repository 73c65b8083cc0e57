"""Numbered work that threads take in pieces, and give back if their device fails."""

from __future__ import annotations

import threading
from collections import deque
from collections.abc import Iterable


class RangeQueue:
    """Nothing is handed out before it is opened. A piece lies within one of the ranges that it began with."""

    def __init__(self, ranges: Iterable[range]) -> None:
        self._waiting = deque(filter(None, ranges))
        self.left = sum(map(len, self._waiting))  # waiting, or under way
        self.opened = self._closed = False
        self._change = threading.Condition()

    def open(self) -> None:
        with self._change:
            self.opened = True
            self._change.notify_all()

    def close(self) -> None:
        with self._change:
            self._closed = True
            self._change.notify_all()

    def take(self, most: int) -> range | None:
        """Waits for as long as work may yet come back. None at the end."""
        with self._change:
            self._change.wait_for(lambda: self._closed or not self.left or (self.opened and self._waiting))
            if self._closed or not self.left:
                return None
            whole = self._waiting.popleft()
            if whole[most:]:
                self._waiting.appendleft(whole[most:])
            return whole[:most]

    def settle(self, piece: range, *, done: bool) -> None:
        with self._change:
            if done:
                self.left -= len(piece)
            else:
                self._waiting.appendleft(piece)
            self._change.notify_all()
