"""Follows a running job on the caller's thread, and gives its events their public form."""

from __future__ import annotations

import contextlib
import threading
from collections.abc import Callable, Generator, Iterator
from typing import TypeVar

from .. import background_threads, events
from ..events import Controls, Done, Notice, Skipped, text_of
from .results import Candidate, Event, Found, Progress

Last = TypeVar("Last")
POLL_SECONDS = 0.05


def relay_events(
    start: Callable[[Controls], Generator[object, None, None]],
    last: type[Last],
    listen: Callable[[Event], object] | None,
    cancel: threading.Event | None,
) -> Last:
    """Run a job, relay its events, and return the one of the class `last`. However it ends, nothing is left running."""
    ends = []
    notes: set[str] = set()
    with contextlib.ExitStack() as cleanup:
        cleanup.callback(background_threads.wait)
        controls = cleanup.enter_context(_controlled_by(cancel))
        for event in cleanup.enter_context(contextlib.closing(start(controls))):
            if isinstance(event, last):
                ends.append(event)
            if listen is not None:
                for public in _public(event, notes):
                    listen(public)
    return ends[-1]


@contextlib.contextmanager
def _controlled_by(cancel: threading.Event | None) -> Iterator[Controls]:
    """Yield controls that are cancelled once the caller's flag is set.

    A job sets its own flag when it fails, so the caller's, which other calls may share, is only read.
    """
    controls, over = Controls(), threading.Event()
    if cancel is None:
        yield controls
        return

    def relay() -> None:
        while not cancel.is_set():
            if over.wait(POLL_SECONDS):
                return
        controls.cancelled.set()

    if cancel.is_set():
        controls.cancelled.set()
    (thread := threading.Thread(target=relay, daemon=True)).start()
    try:
        yield controls
    finally:
        over.set()
        thread.join()


def _public(event: object, notes: set[str]) -> Iterator[Event]:
    """Yield the public events for an internal one. `notes` are those that were given already."""
    match event:
        case events.Found():
            yield Found(event.format, text_of(event.hash), _names(event.accounts), event.password, event.known)
            yield from (Notice(note) for note in event.notes if note not in notes)
            notes.update(event.notes)
        case events.Candidate(found=found):
            yield Candidate(found.format, text_of(found.hash), _names(found.accounts), found.password, event.why)
        case events.Loaded():
            for known in event.known():
                yield from _public(known, notes)
        case events.Status():
            yield Progress(
                event.targets, event.found, event.tested, event.speed, event.fraction, event.seconds, event.seconds_left
            )
        case Skipped() | Notice() | Done():
            yield event


def _names(accounts: list[bytes]) -> tuple[str, ...]:
    return tuple(map(text_of, accounts))
