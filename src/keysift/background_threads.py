"""Threads that end by themselves, and may need a moment after their job: one that is inside a compiler, for example.

The command line exits without them. The Python API waits, so that a call leaves nothing running.
"""

from __future__ import annotations

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

Result = TypeVar("Result")

PATIENCE = 30  # seconds; a thread that is stuck reading a pipe can't be stopped

_threads: list[threading.Thread] = []
_lock = threading.Lock()


def leave(*threads: threading.Thread) -> None:
    """Record threads that are left to end by themselves."""
    with _lock:
        _threads[:] = [thread for thread in (*_threads, *threads) if thread.is_alive()]


def start(task: Callable[[], Result]) -> Future[Result]:
    """Run a task on such a thread, and return its coming result."""
    result: Future[Result] = Future()

    def run() -> None:
        try:
            result.set_result(task())
        except BaseException as error:
            result.set_exception(error)

    (thread := threading.Thread(target=run, daemon=True)).start()
    leave(thread)
    return result


def wait() -> None:
    """Wait up to PATIENCE for the recorded threads, and for any that they leave in turn."""
    deadline = time.monotonic() + PATIENCE
    while True:
        with _lock:
            thread = next((thread for thread in _threads if thread.is_alive()), None)
        if thread is None:
            return
        thread.join(max(deadline - time.monotonic(), 0))
        with _lock:
            _threads[:] = [other for other in _threads if other is not thread]
