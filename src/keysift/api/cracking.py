"""Runs a cracking job: its inputs, its checkpoint, its search and its potfile."""

from __future__ import annotations

import contextlib
import dataclasses
import os
import queue
import threading
from collections.abc import Generator
from pathlib import Path

from ..attacks.space import Attack
from ..backends.machine import Machine
from ..engine.ledger import Box, Ledger
from ..engine.remaining import Remaining
from ..engine.scheduler import Part, Scheduler
from ..engine.search import Search
from ..errors import InputError, StorageError
from ..events import Event, Notice, Outcome
from ..formats.targets import TargetSet
from ..inputs import text
from ..inputs.attack import load_attack
from ..job import Job, Settings
from ..store import checkpoint
from ..store.checkpoint import Checkpoint, Left, Session
from ..store.potfile import Potfile
from .targets import Targets


def keyspace(job: Job) -> int:
    return load_attack(job, "", lambda _: None)[0].keyspace()


def crack(
    job: Job,
    settings: Settings,
    *,
    session: Path | bool = True,
    restored: Checkpoint | None = None,
    cancelled: threading.Event | None = None,
    machine: Machine | None = None,
) -> Generator[Event, None, None]:
    """Ends with `Done`, or raises a `KeysiftError`. Closing the iterator stops the job, as `cancelled` does.

    `session` is where the checkpoint goes: True for a name of our choosing, False for nowhere.
    """
    run = _Run(job, settings, session, restored, cancelled or threading.Event(), machine or Machine())
    thread = threading.Thread(target=run.main, daemon=True)
    thread.start()
    try:
        while (item := run.events.get()) is not None:
            if isinstance(item, BaseException):
                raise item
            yield from item
    except BaseException:
        run.cancelled.set()
        raise
    finally:
        thread.join()


@dataclasses.dataclass
class _Run:
    job: Job
    settings: Settings
    where: Path | bool
    restored: Checkpoint | None
    cancelled: threading.Event
    machine: Machine

    def __post_init__(self) -> None:
        self.events: queue.SimpleQueue[list[Event] | BaseException | None] = queue.SimpleQueue()
        self.folder = self.restored.folder if self.restored else os.getcwd()

    def main(self) -> None:
        try:
            with contextlib.ExitStack() as cleanup:
                cleanup.callback(self.machine.close)
                self._run(cleanup)
        except BaseException as error:
            self.events.put(error)
        self.events.put(None)

    def _emit(self, event: Event) -> None:
        self.events.put([event])

    def _run(self, cleanup: contextlib.ExitStack) -> None:
        job = self.job
        attack, files = load_attack(job, self.folder if self.restored else "", lambda text: self._emit(Notice(text)))
        target = os.path.join(self.folder, job.target)
        session, inputs = None, {}
        if (
            self.where
            and attack.repeatable
            and job.target != text.STANDARD_INPUT
            and (os.path.isfile(target) or not os.path.exists(target))
        ):
            session = Session.claim(self.where) if isinstance(self.where, Path) else Session.unnamed(job, self.folder)
            cleanup.callback(session.close)
            paths = [os.path.abspath(path) for path in [*files, *[target] * os.path.exists(target)]]
            inputs = {path: checkpoint.fingerprint(path) for path in paths}
        if self.restored:
            _refuse_changes(self.restored.inputs, inputs)
            potfile = job.potfile and os.path.join(self.folder, job.potfile)
            job = dataclasses.replace(job, target=target if target in inputs else job.target, potfile=potfile)

        if job.use_potfile:
            Potfile(job.potfile).prepare()
        targets = Targets(job, lambda text: self._emit(Notice(text)))
        cleanup.callback(targets.findings.verifier.close)
        self.events.put([*targets.hashes.skipped, targets.loaded()])

        targets.go_live(lambda found: self.events.put([*found]))
        findings = targets.findings
        orders = {each.format.name: f"{attack.order}, {each.fingerprint()}" for each in targets.sets}
        parts = [Part(Remaining(each, findings.found), self._ledger(each, orders)) for each in targets.sets]
        scheduler = Scheduler(
            parts, attack, None if job.limit is None else job.skip + job.limit, lambda: findings.count
        )

        def save() -> None:
            if session is not None:
                left = {
                    name: Left(orders[name], cursor, tuple(box.bounds() for box in boxes))
                    for name, (cursor, boxes) in scheduler.snapshot().items()
                }
                session.save(Checkpoint(self.folder, self.job, self.settings, inputs, left))

        try:
            done = Search(scheduler, findings, self.settings, self.machine, self._emit, self.cancelled, save).run(
                job.skip
            )
        except BaseException:
            with contextlib.suppress(StorageError):
                save()
            raise
        if done.outcome == Outcome.EXHAUSTED:
            _refuse_skip_past_end(job, attack)
        if session is not None and done.outcome in (Outcome.CRACKED, Outcome.EXHAUSTED):
            session.finish()
        elif session is not None:
            save()
            self._emit(Notice(f"To go on: keysift --restore {checkpoint.option_for(session.path)}"))
        self._emit(done)

    def _ledger(self, targets: TargetSet, orders: dict[str, str]) -> Ledger:
        name = targets.format.name
        left = self.restored.left.get(name) if self.restored else None
        if left is not None and left.order == orders[name]:
            return Ledger(left.cursor, [Box.of_bounds(bounds) for bounds in left.boxes])
        if self.restored:
            self._emit(
                Notice(
                    f"{name}: the checkpoint is from a release that ordered this work differently. Starting it again."
                )
            )
        return Ledger(self.job.skip)


def _refuse_changes(before: dict[str, str], now: dict[str, str]) -> None:
    for path in before | now:
        if before.get(path) != now.get(path):
            change = "has changed" if path in before and path in now else "is gone" if path in before else "is new"
            raise InputError(
                f"{path} {change} since the checkpoint, so restoring could skip candidates. Start the job again"
            )


def _refuse_skip_past_end(job: Job, attack: Attack) -> None:
    if (
        job.skip
        and attack.repeatable
        and not attack.estimate(job.skip, None)
        and job.skip >= (size := attack.keyspace())
    ):
        raise InputError(f"--skip {job.skip} is past the end: the keyspace is {size}")
