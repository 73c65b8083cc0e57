"""Runs a recovery: an audit of one file, with the guesses from hints in front of its plan."""

from __future__ import annotations

import contextlib
import dataclasses
import os
import time
from collections.abc import Callable, Generator, Iterable, Sequence
from datetime import datetime

from ..auditing.audit_job import AuditEvent, AuditRun
from ..auditing.hash_groups import HashGroup
from ..auditing.plan.step import Step
from ..auditing.request import Reporting, Request
from ..auditing.result import Audited, Coverage
from ..auditing.scheduling.clock import Clock
from ..events import Candidate, Controls, Done, Event, Found, Loaded, Notice, Outcome
from ..job import Settings
from ..jobs.event_stream import streamed
from ..jobs.executors import open_executor
from . import steps
from .ending import Ending
from .outlook import Outlook
from .session import RecoverySession

DEFAULT_SECONDS = 3600.0


def recover(
    request: Request,
    settings: Settings,
    outlook: Outlook,
    hints: Sequence[str],
    seconds: float,
    controls: Controls,
    *,
    keep: bool,
) -> Generator[Event | Ending, None, None]:
    """Search for a file's password, and yield the events. They end with `Done` and `Ending`, also if cancelled.

    With `keep`, it takes up the hints and the work of earlier runs, and stores its own until the password is found.
    """

    def job(send: Callable[[Iterable[Event | Ending]], None], cleanup: contextlib.ExitStack) -> None:
        session = RecoverySession(request, settings, lambda text: send([Notice(text)]), keep=keep)
        cleanup.callback(session.close)
        earlier = session.journal.hints
        session.begin(hints)
        if earlier and not outlook.known:
            send([Notice(f"Going on with the hints of earlier runs too ({len(earlier)}). No guess is repeated.")])
        clock = Clock(time.monotonic(), session.state.seconds, seconds, controls.paused)
        _Recovery(outlook, session, [*hints, *reversed(earlier)], clock, send).run(controls, cleanup)

    return streamed(job, controls)


class _Recovery:
    """One run, on the job's own thread. The audit's events pass through it, on any thread."""

    def __init__(
        self,
        outlook: Outlook,
        session: RecoverySession,
        hints: Sequence[str],
        clock: Clock,
        send: Callable[[Iterable[Event | Ending]], None],
    ) -> None:
        self._outlook, self._session, self._clock, self._send = outlook, session, clock, send
        year = datetime.fromisoformat(session.state.started).year
        code_pages = [*filter(None, [session.state.request.encoding_to]), *outlook.kind.code_pages]
        self._guesses = steps.Guesses(list(dict.fromkeys(hints)), year, code_pages)
        self._found: list[Found] = []
        self._done = Done(Outcome.CRACKED, 0, 0, 0, 0, 0.0, ())
        self._coverage: tuple[Coverage, ...] = ()
        self._advice: list[str] = []

    def run(self, controls: Controls, cleanup: contextlib.ExitStack) -> None:
        session, state = self._session, self._session.state
        run = AuditRun(
            state,
            Reporting(),
            self._clock,
            controls,
            self._pass_on,
            cleanup,
            checkpointer=session,
            more_steps=self._steps,
        )
        run.load(None, session=False, store=state.request.store)
        targets, self._advice = run.targets, run.targets.hints()
        if not self._outlook.known:
            run.search(cleanup.enter_context(contextlib.closing(open_executor(None))), None)
        opened = targets.cracked.all() or (self._outlook.kind.any_password and targets.cracked.any())
        outcome = Outcome.CRACKED if opened else self._done.outcome
        locks = [session.lock_name(group.hash_group) for group in run.groups if group.hash_group.salts]
        ending = Ending(
            outcome,
            self._outlook,
            tuple(self._found),
            () if opened else tuple(session.journal.candidates),
            len(session.journal.hints),
            min(map(session.journal.count, locks), default=0),
            () if run.refused else self._coverage,
            tuple(targets.hints()),
            kept=session.session is not None and not opened,
        )
        if opened:
            session.finish()
        done = dataclasses.replace(self._done, outcome=outcome, targets=len(targets.hashes), found=len(self._found))
        self._send([done, ending])

    def _steps(self, hash_group: HashGroup) -> list[Step]:
        journal, ours = self._session.journal, [steps.defaults_step(self._outlook.kind)]
        if journal.hints:
            ours += steps.guess_steps(self._guesses, journal.tried(self._session.lock_name(hash_group)))
            ours += steps.word_steps(journal.hints)
        return ours

    def _pass_on(self, events: Iterable[AuditEvent]) -> None:
        """Send the audit's events on, but keep back those that make up the ending."""
        for event in events:
            match event:
                case Loaded():
                    self._pass_on(event.known())
                case Found():
                    self._session.spared.append(event.password)
                    self._found.append(event := self._named(event))
                    if self._outlook.kind.any_password:
                        self._clock.kept_back = self._clock.allowed  # which leaves the search no time
                    self._send([event])
                case Candidate():
                    self._session.spared.append(event.found.password)
                    self._session.journal.add_candidate(event.found.password)
                    self._send([dataclasses.replace(event, found=self._named(event.found))])
                case Done():
                    self._done = event
                case Audited():
                    self._coverage = event.result.coverage
                case Notice() if event.text in self._advice:
                    pass
                case _ if isinstance(event, Event):
                    self._send([event])

    def _named(self, found: Found) -> Found:
        """Return the result with the file's name as its owner gave it."""
        is_the_file = found.hash == os.fsencode(self._session.state.request.targets[0])
        return dataclasses.replace(found, hash=os.fsencode(self._outlook.file)) if is_the_file else found
