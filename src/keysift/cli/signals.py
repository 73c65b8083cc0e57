"""Signals and keys that steer a job."""

from __future__ import annotations

import contextlib
import signal
import sys
import threading
import time
from collections.abc import Iterator

from ..events import Controls, Outcome
from . import keys, terminal
from .display import Display

POLL_SECONDS = 0.1
# How long a reader may take nothing, once the job is interrupted or out of time.
PATIENCE = {Outcome.INTERRUPTED: 2, Outcome.TIME_LIMIT: 5}


class ReaderStuck(KeyboardInterrupt):
    """The interruption of a write that would keep a job from ending."""

    def __init__(self, outcome: Outcome) -> None:
        self.outcome = outcome


def controlled_by_signals() -> Controls:
    """Return controls that a signal cancels.

    The first signal asks for a checkpoint and an orderly end. A second doesn't wait for that.
    """
    controls = Controls()

    def handle(*_: object) -> None:
        if controls.cancelled.is_set():
            raise KeyboardInterrupt
        controls.cancelled.set()

    for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK"):
        if (number := getattr(signal, name, None)) and (name != "SIGHUP" or signal.getsignal(number) != signal.SIG_IGN):
            signal.signal(number, handle)
    return controls


@contextlib.contextmanager
def interactive_controls(display: Display, *, reads_input: bool) -> Iterator[Controls]:
    """Yield controls that follow signals, and keys unless the job `reads_input` itself. Then close the display."""
    controls = controlled_by_signals()
    with contextlib.ExitStack() as cleanup:
        cleanup.callback(display.close)
        if hasattr(signal, "pthread_kill"):
            cleanup.enter_context(_watching_the_reader(display, controls))
        if keys.available() and not reads_input:
            actions = {"s": display.ask_for_status, "p": controls.paused.set, "r": controls.paused.clear}
            cleanup.enter_context(keys.listening(actions | dict.fromkeys("qc", controls.cancelled.set)))
            display.style.hint = keys.HINT
        yield controls


@contextlib.contextmanager
def _watching_the_reader(display: Display, controls: Controls) -> Iterator[None]:
    """Raise `ReaderStuck` in the main thread if the job should end and its output isn't read.

    It takes a signal to end a write that waits. SIGURG serves, as it is ignored by default.
    """
    over, main_thread = threading.Event(), threading.get_ident()
    verdicts: list[Outcome] = []

    def give_up(*_: object) -> None:
        if verdicts and not over.is_set():
            raise ReaderStuck(verdicts.pop())

    def watch() -> None:
        writes, since = display.writes, time.monotonic()
        while not over.wait(POLL_SECONDS):
            ending = controls.cancelled.is_set() or controls.overdue.is_set()
            if not ending or writes != display.writes or not any(map(terminal.is_blocked, (sys.stdout, sys.stderr))):
                writes, since = display.writes, time.monotonic()
            outcome = Outcome.INTERRUPTED if controls.cancelled.is_set() else Outcome.TIME_LIMIT
            if time.monotonic() - since > PATIENCE[outcome]:
                verdicts.append(outcome)
                signal.pthread_kill(main_thread, signal.SIGURG)
                since = time.monotonic()

    before = signal.signal(signal.SIGURG, give_up)
    (thread := threading.Thread(target=watch, daemon=True)).start()
    try:
        yield
    finally:
        over.set()
        thread.join()
        signal.signal(signal.SIGURG, before)
