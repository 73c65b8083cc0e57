"""Runs a cracking job: its inputs, its search, and what it stores."""

from __future__ import annotations

import contextlib
import dataclasses
import functools
import os
import time
from collections.abc import Callable, Generator, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..attacks.space import Attack
from ..attacks.words import WordAttack
from ..backends.machine import Machine
from ..engine.executor import Executor
from ..engine.search import search
from ..engine.work.ledger import Ledger
from ..engine.work.remaining import RemainingTargets
from ..engine.work.scheduler import Scheduler
from ..engine.work.tiles import Part
from ..errors import InputError, StorageError
from ..events import Candidate, Controls, Done, Event, Found, Notice, Outcome, Skipped
from ..formats.definition import Format
from ..formats.registry import Registry
from ..inputs.candidates.attack import load_attack
from ..inputs.candidates.kinds import kind_of
from ..inputs.candidates.rule_names import with_years
from ..inputs.text import textfile
from ..inputs.text.memory_file import MemoryFile
from ..job import Job, Output, Settings
from ..paths import is_block_device
from ..store.checkpoint import Checkpoint
from ..store.potfile import Potfile
from ..store.results import ResultFiles
from .checkpointer import Checkpointer
from .chores import Chores
from .delivery import Delivery
from .event_stream import Sender, streamed
from .executors import ClusterChoice, cluster_option, open_executor
from .feedback import Passwords, added, associate
from .other_results import OtherResults
from .removal import Remover
from .targets import Targets

FINISHED = (Outcome.CRACKED, Outcome.EXHAUSTED)
PROMPT_SECONDS = 0.1  # in which a consumer that keeps up takes the last results


def crack(
    job: Job,
    settings: Settings,
    output: Output | None = None,
    *,
    session: Path | bool = True,
    restored: Checkpoint | None = None,
    controls: Controls | None = None,
    machine: Machine | None = None,
    cluster: ClusterChoice = None,
    flush: Callable[[], None] = lambda: None,
    registry: Registry | None = None,
) -> Generator[Event, None, None]:
    """Run a cracking job, and yield its events.

    They end with `Done`, unless a `KeysiftError` is raised. Closing the iterator stops the job.

    `session` is where the checkpoint goes: True for a name of our choosing, False for nowhere. `flush` writes out what
    the consumer has buffered, or raises. It is called before any result is forgotten. `registry` has the formats, by
    default the built-in ones.
    """
    job = dataclasses.replace(job, rules=with_years(job.rules))
    state = restored or Checkpoint(os.getcwd(), job, settings, {}, {}, output or Output())
    state, steering = dataclasses.replace(state, settings=settings), controls or Controls()

    def run(send: Sender[Event], cleanup: contextlib.ExitStack) -> None:
        executor = cleanup.enter_context(contextlib.closing(open_executor(cluster, machine)))
        _Run(state, restored is not None, steering, executor, send, registry).run(session, cluster, cleanup)

    return streamed(run, steering, flush)


@dataclasses.dataclass
class _Run:
    """One run of a cracking job, on the job's own thread."""

    state: Checkpoint
    restoring: bool
    controls: Controls
    executor: Executor
    send: Sender[Event]
    registry: Registry | None

    def __post_init__(self) -> None:
        self.folder = self.state.folder if self.restoring else ""
        job = self.state.job
        target = os.path.join(self.folder, job.target)
        potfile = job.potfile and os.path.join(self.folder, job.potfile)
        keyfile = job.keyfile and os.path.join(self.folder, job.keyfile)
        target = target if os.path.exists(target) else job.target
        self.job = dataclasses.replace(job, target=target, potfile=potfile, keyfile=keyfile)

    def emit(self, event: Event) -> None:
        self.send([event])

    def notify(self, text: str) -> None:
        self.emit(Notice(text))

    def run(self, where: Path | bool, cluster: ClusterChoice, cleanup: contextlib.ExitStack) -> None:
        job, output = self.job, self.state.output
        began = time.time_ns()
        attack, files = load_attack(job, self.folder, self.notify)
        checkpointer = cleanup.enter_context(contextlib.closing(self._checkpointer(attack.repeatable and where, files)))
        checkpointer.watch(files, began, self.notify)
        checkpointer.check_inputs(job.target)
        if job.use_potfile:
            Potfile(job.potfile).prepare()
        remover = Remover(job.target) if output.remove else None
        result_files = ResultFiles(job, output, self.folder, restorable=checkpointer.session is not None)

        targets = Targets(job, self.notify, registry=self.registry)
        cleanup.callback(targets.found_targets.verifier.close)
        self.send(targets.hashes.skipped)
        targets.check_keyfile(job)
        self.send([targets.loaded(), *map(Notice, targets.notes())])
        has_potfile = targets.potfile is not None and targets.potfile.path.is_file()  # and not /dev/null
        delivery = Delivery(self.send, stored=has_potfile or result_files.stores_results)
        if self.restoring:
            result_files.complete(targets.known_events())
        fresh = self._go_live(targets, result_files, delivery)
        scheduler = self._scheduler(targets, attack, checkpointer)
        if not has_potfile:
            checkpointer.unsaved = functools.partial(_needs_potfile, job, targets)
        save = functools.partial(checkpointer.save, scheduler, delivery)
        watched = Path(self.folder, job.check_folder) if job.check_folder else None
        others = watched and OtherResults(watched, targets, job.separator, self.notify)
        needs_every_line = job.loopback or kind_of(job).pairs_words_with_hashes  # for its password, or for its place

        def cracked_here() -> NDArray[np.bool_]:
            return targets.cracked & ~others.withdrawn if others else targets.cracked.copy()

        def remove(cracked: NDArray[np.bool_]) -> None:
            if remover is not None and remover.remove(targets.hashes, cracked):
                checkpointer.renew_fingerprint(job.target)

        chores = Chores()
        if others and job.check_seconds:
            chores.add(others.check, job.check_seconds, at_once=True)
        if output.remove_seconds and delivery.stored and not needs_every_line:
            chores.add(lambda: remove(cracked_here()), output.remove_seconds)
        chores.add(save, 0)
        try:
            done = self._search(targets, scheduler, chores.do_due)
            if isinstance(attack, WordAttack):
                done = self._loop_back(targets, attack, fresh, done)
            cracked = cracked_here()  # first, as a thread that was left behind may still find something
            if not self._deliver(delivery, done, save, restorable=checkpointer.session is not None):
                save()
                return
            to_be_restored = checkpointer.session is not None and done.outcome not in FINISHED
            if not (to_be_restored and needs_every_line):
                remove(cracked)
        except BaseException:
            with contextlib.suppress(StorageError):
                save()
            raise
        if checkpointer.session is not None and done.outcome in FINISHED:
            checkpointer.session.finish()
        elif checkpointer.session is not None:
            save()
            if option := checkpointer.option():
                self.notify(f"To go on: keysift --restore {option}{cluster_option(cluster)}")
        if not has_potfile and targets.in_parts is not None and targets.in_parts.has_lone_part():
            self.notify(targets.in_parts.parts.lone_part_lost)
        if done.outcome == Outcome.EXHAUSTED:
            _refuse_skip_past_end(job, attack)
            hints = targets.hints() + (targets.other_formats() if job.mode is None else [])
            self.send([Notice(f"{job.target}: {hint}") for hint in hints])
        self.emit(done)

    def _deliver(self, delivery: Delivery, done: Done, save: Callable[[], None], *, restorable: bool) -> bool:
        """Wait for the consumer to take every result. Return False if it goes away instead."""
        if delivery.wait(PROMPT_SECONDS):
            return True
        save()  # the wait may be long, and end in a kill
        if (runtime := self.state.settings.runtime) is not None and (delivery.stored or restorable):
            left = 0 if done.outcome == Outcome.TIME_LIMIT else max(runtime - done.seconds, 0)
            if not delivery.wait(left):
                self.controls.overdue.set()
        return delivery.wait()

    def _checkpointer(self, where: Path | bool, files: list[str]) -> Checkpointer:
        """Return the job's checkpointer.

        Hashes that come from a pipe can't be read again, so they get no checkpoint.
        """
        job = self.job
        is_file = isinstance(job.target, MemoryFile) or os.path.isfile(job.target) or is_block_device(job.target)
        is_stream = job.target == textfile.STANDARD_INPUT or (os.path.exists(job.target) and not is_file)
        inputs = [*files, *[job.target] * is_file, *filter(None, [job.keyfile])]
        return Checkpointer(self.state, not is_stream and where, inputs, restoring=self.restoring)

    def _go_live(self, targets: Targets, result_files: ResultFiles, delivery: Delivery) -> list[bytes]:
        """Start to store and deliver results. Return the list that collects the passwords for `--loopback`."""
        loopback = self.job.loopback
        fresh = [event.password for event in targets.known_events()] if loopback else []

        def report(events: Sequence[Found | Candidate]) -> None:
            result_files.write(found := [event for event in events if isinstance(event, Found)])
            fresh.extend(event.password for event in found if loopback)
            delivery.send(events)

        targets.go_live(report, result_files.debugging)
        return fresh

    def _scheduler(self, targets: Targets, attack: Attack, checkpointer: Checkpointer) -> Scheduler:
        job, found = self.job, targets.found_targets.found
        sets = (
            associate(targets, attack)
            if kind_of(job).pairs_words_with_hashes
            else [RemainingTargets(each, found) for each in targets.sets]
        )
        parts = [checkpointer.part(each, attack, self.notify) for each in sets]
        return Scheduler(parts, attack, job.skip, job.stop, lambda: targets.found_targets.count)

    def _loop_back(self, targets: Targets, attack: WordAttack, fresh: list[bytes], done: Done) -> Done:
        """Attack with the passwords found, until a round finds nothing.

        The checkpoint has no part in this: a restore feeds every password again.
        """
        settings = self.state.settings
        while fresh and done.outcome == Outcome.EXHAUSTED:
            again = attack.over(Passwords(list(dict.fromkeys(fresh))))
            fresh.clear()
            parts = [Part(RemainingTargets(each, targets.found_targets.found), Ledger(0)) for each in targets.sets]
            scheduler = Scheduler(parts, again, 0, None, lambda: targets.found_targets.count)
            left = settings.runtime and max(settings.runtime - done.seconds, 0.001)
            rest = dataclasses.replace(settings, runtime=left)
            done = added(done, search(scheduler, targets.found_targets, rest, self.executor, self.emit, self.controls))
        return done

    def _search(self, targets: Targets, scheduler: Scheduler, save: Callable[[], None]) -> Done:
        def refuse(ids: NDArray[np.int32], reason: str) -> None:
            hashes = targets.hashes
            lines = np.sort(hashes.entry_lines[np.isin(hashes.entry_targets, ids)])
            self.send([Skipped(hashes.name, line + 1, reason) for line in lines.tolist()])

        settings = self.state.settings
        return search(scheduler, targets.found_targets, settings, self.executor, self.emit, self.controls, save, refuse)


def _needs_potfile(job: Job, targets: Targets, format_: Format) -> bool:
    """Return whether a restore could miss a password of this format, for not knowing what is found so far."""
    if job.loopback and targets.found_targets.count:
        return True
    return targets.in_parts is not None and format_ is targets.in_parts.format and targets.in_parts.has_lone_part()


def _refuse_skip_past_end(job: Job, attack: Attack) -> None:
    may_be_past = job.skip and attack.repeatable and not attack.estimate(job.skip, None)
    if may_be_past and job.skip >= (size := attack.keyspace()):
        raise InputError(f"--skip {job.skip} is past the end: the keyspace is {size}")
