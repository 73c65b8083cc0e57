"""Reads ahead of a consumer, on other threads."""

from __future__ import annotations

import queue
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from typing import TypeVar

from ... import background_threads

Item = TypeVar("Item")
Result = TypeVar("Result")


def map_ahead(function: Callable[[Item], Result], items: Iterator[Item], depth: int) -> Iterator[Result]:
    """Yield what `map` would, with up to `depth` results in the making at once. An error comes out in its turn.

    Each item has a thread of its own, so none is left waiting if the consumer never comes back.
    """
    coming: queue.SimpleQueue[Future[Result | None]] = queue.SimpleQueue()
    drawing = threading.Lock()

    def make_one() -> None:
        result: Future[Result | None] = Future()
        try:
            with drawing:
                coming.put(result)
                item = next(items, None)
            result.set_result(None if item is None else function(item))
        except BaseException as error:
            result.set_exception(error)

    def order_one() -> None:
        thread = threading.Thread(target=make_one, daemon=True)
        thread.start()
        background_threads.leave(thread)

    for _ in range(depth):
        order_one()
    while (result := coming.get().result()) is not None:
        order_one()
        yield result
