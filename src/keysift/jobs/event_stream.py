"""Runs a job on a thread of its own, and gives its events to the caller's."""

from __future__ import annotations

import contextlib
import queue
import threading
from collections.abc import Callable, Generator, Iterable
from typing import Generic, TypeVar

from .. import background_threads
from ..events import Controls

Item = TypeVar("Item")
POLL_SECONDS = 0.1  # on Windows, Ctrl-C is handled only between waits


class Receipt:
    """A marker that tells a job whether the consumer has handled and flushed every event sent before it."""

    def __init__(self) -> None:
        self.confirmed = False


class Sender(Generic[Item]):
    """The job's end of the stream. Sending never waits for the consumer, and any thread may send."""

    def __init__(self) -> None:
        self.queue: queue.SimpleQueue[Iterable[Item] | Receipt | BaseException | None] = queue.SimpleQueue()
        self._changed = threading.Condition()
        self._closed = False

    def __call__(self, events: Iterable[Item]) -> None:
        self.queue.put(events)

    def request_receipt(self) -> Receipt:
        """Return a receipt that is confirmed once the consumer has taken every event so far."""
        self.queue.put(receipt := Receipt())
        return receipt

    def wait_for(self, receipt: Receipt, seconds: float | None = None) -> bool:
        """Return whether the receipt is confirmed before the consumer is gone or the time is up."""
        with self._changed:
            self._changed.wait_for(lambda: receipt.confirmed or self._closed, seconds)
            return receipt.confirmed

    def take(self) -> Iterable[Item] | Receipt | BaseException | None:
        """Wait for what was sent next."""
        while True:
            with contextlib.suppress(queue.Empty):
                return self.queue.get(timeout=POLL_SECONDS)

    def confirm(self, receipt: Receipt) -> None:
        with self._changed:
            receipt.confirmed = True
            self._changed.notify_all()

    def close(self) -> None:
        """Record that the consumer is gone."""
        with self._changed:
            self._closed = True
            self._changed.notify_all()


def streamed(
    job: Callable[[Sender[Item], contextlib.ExitStack], None],
    controls: Controls,
    flush: Callable[[], None] = lambda: None,
) -> Generator[Item, None, None]:
    """Yield the events of a job, which gets a sender and a stack for its clean-up. Closing the iterator cancels it.

    An event is delivered once the consumer has come back for the next and `flush` has returned, on the same thread.
    """
    sender: Sender[Item] = Sender()

    def main() -> None:
        try:
            with contextlib.ExitStack() as cleanup:
                job(sender, cleanup)
        except BaseException as error:
            sender.queue.put(error)
        sender.queue.put(None)

    thread = threading.Thread(target=main, daemon=True)
    thread.start()
    try:
        while (item := sender.take()) is not None:
            if isinstance(item, BaseException):
                raise item
            if isinstance(item, Receipt):
                flush()
                sender.confirm(item)
            else:
                yield from item
    except BaseException as error:
        controls.cancelled.set()
        sender.close()
        thread.join(1 if isinstance(error, KeyboardInterrupt) else None)
        raise
    finally:
        background_threads.leave(thread)
