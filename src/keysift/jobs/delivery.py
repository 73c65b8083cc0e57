"""Tracks whether a job's results are safe, so that no checkpoint and no `--remove` forgets one that is not."""

from __future__ import annotations

from collections.abc import Sequence

from ..events import Candidate, Event, Found
from .event_stream import Receipt, Sender


class Delivery:
    """The record of which results are safe.

    A result is safe once it is in a file of keysift's own, or the consumer has handled and flushed it.
    """

    def __init__(self, sender: Sender[Event], *, stored: bool) -> None:
        """Start the record. `stored` says that each result is in the potfile or the output file before it is sent."""
        self.stored, self._sender = stored, sender
        self._sent = self._covered = 0  # batches of results: all, and those before the latest receipt
        self._receipt = Receipt()
        self._receipt.confirmed = True

    def send(self, results: Sequence[Found | Candidate]) -> None:
        """Send results to the consumer. Only one thread at a time may call this."""
        self._sender(results)
        self._sent += 1

    def receipt(self) -> Receipt:
        """Return a receipt for all the results so far."""
        if (sent := self._sent) != self._covered:
            self._covered, self._receipt = sent, self._sender.request_receipt()
        return self._receipt

    def wait(self, seconds: float | None = None) -> bool:
        """Wait for the consumer to take every event so far, and return whether it did."""
        self._covered = self._sent
        self._receipt = self._sender.request_receipt()
        return self._sender.wait_for(self._receipt, seconds)
