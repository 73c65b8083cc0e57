"""Runs an audit: its inputs, its plan, one search, and the result."""

from __future__ import annotations

import contextlib
import dataclasses
import functools
import itertools
import os
import threading
import time
from collections.abc import Callable, Generator, Iterable, Sequence
from datetime import datetime
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..backends.machine import Machine
from ..engine.executor import Executor
from ..engine.search import search
from ..errors import InputError, StorageError
from ..events import Candidate, Controls, Done, Event, Found, Notice, Outcome, Skipped, Status
from ..formats.installed import installed
from ..formats.registry import Registry
from ..inputs.accounts.directory import Directory
from ..inputs.candidates.rule_names import with_years
from ..job import Settings
from ..jobs.event_stream import streamed
from ..jobs.executors import ClusterChoice, cluster_option, open_executor
from ..jobs.targets import Targets
from ..store.potfile import Potfile
from . import unsalted
from .breached.check import BreachCheck
from .checkpointer import Checkpointer
from .ending import collector_paused, time_to_keep
from .entries import Entries, named_targets, profiled_targets, skipped_lines
from .hash_groups import HashGroup, hash_groups_of
from .plan.cracked_passwords import CrackedPasswords
from .plan.inputs import load_plan_inputs, with_resolved_paths
from .plan.step import Step
from .plan.steps import EMPTY_STEP, Plan
from .request import DEFAULT_SECONDS, Reporting, Request
from .result import CLEARTEXT_STEP, Audited, Crack, Planned, Result, Routine
from .scheduling.clock import Clock
from .scheduling.forecast import forecast
from .scheduling.learner import Learner
from .scheduling.policy import TaskGroup
from .scheduling.precompiler import Precompiler, compile_first_kernel, runs_on_cpu
from .scheduling.scheduler import AuditScheduler
from .scheduling.tasks import Task
from .scheme_finder import SchemeFinder, claimed_passwords, likely_passwords
from .state import State

AuditEvent = Event | Planned | Audited
GRACE = 0.15  # seconds for launches to end; a thread that is compiling is left behind
LONG_LOOKUP = 5.0  # seconds; a longer one is announced


def audit(
    request: Request,
    settings: Settings,
    seconds: float = DEFAULT_SECONDS,
    *,
    reporting: Reporting | None = None,
    session: Path | bool = True,
    restored: State | None = None,
    dry_run: bool = False,
    no_guess: bool = False,
    controls: Controls | None = None,
    machine: Machine | None = None,
    cluster: ClusterChoice = None,
    began: float | None = None,
    registry: Registry | None = None,
) -> Generator[AuditEvent, None, None]:
    """Run an audit, and yield its events.

    They end with `Done` and `Audited`, also if cancelled; or with `Planned`. Closing the iterator stops the audit.

    `seconds` count from `began`, of the monotonic clock. `session` is where the state goes: True for a name of our
    choosing, False for nowhere. `reporting` is kept there and allowed time for, and its breached lists are searched.
    `registry` has the formats, by default the built-in ones. With `no_guess`, neither state nor potfile is written.
    """
    if not request.targets:
        raise InputError("name a file of hashes, or a locked file")
    controls, reporting = controls or Controls(), reporting or Reporting()
    now = datetime.now().astimezone().isoformat(timespec="seconds")
    state = restored or State(os.getcwd(), request, settings, reporting, now)
    state = dataclasses.replace(state, settings=settings, reporting=reporting.to_keep())
    clock = Clock(began or time.monotonic(), state.seconds, seconds, controls.paused)

    def job(send: Callable[[Iterable[AuditEvent]], None], cleanup: contextlib.ExitStack) -> None:
        run = AuditRun(state, reporting, clock, controls, send, cleanup, no_guess=no_guess)
        if no_guess:
            run.load(registry, session=False, store=False)
            run.conclude_without_search()
        elif dry_run:
            run.load(registry, session=False, store=False)
            run.foresee(cleanup.enter_context(contextlib.closing(machine or Machine())))
        else:
            executor = cleanup.enter_context(contextlib.closing(open_executor(cluster, machine)))
            run.load(registry, session=session, store=state.request.store, executor=executor)
            run.search(executor, cluster)

    return streamed(job, controls)


class AuditRun:
    """One run of an audit, on the job's own thread. `keysift recover` runs one too."""

    def __init__(
        self,
        state: State,
        reporting: Reporting,
        clock: Clock,
        controls: Controls,
        send: Callable[[Iterable[AuditEvent]], None],
        cleanup: contextlib.ExitStack,
        *,
        no_guess: bool = False,
        checkpointer: Checkpointer | None = None,
        more_steps: Callable[[HashGroup], Sequence[Step]] = lambda _: (),
    ) -> None:
        """Prepare the run. `more_steps` gives the steps that a hash group gets besides the plan's."""
        self.state, self.clock, self.controls, self.send, self.cleanup = state, clock, controls, send, cleanup
        self.year = datetime.fromisoformat(state.started).year
        request = dataclasses.replace(state.request, rules=with_years(state.request.rules, state.folder, self.year))
        self.request, self.reporting = with_resolved_paths(request, state.folder), reporting
        self.checkpointer, self._more_steps = checkpointer or Checkpointer(state, self.notify), more_steps
        self.no_guess, self.breach_check = no_guess, BreachCheck(reporting.breached, controls.cancelled)
        self.refused: set[int] = set()
        self._recording = (
            threading.Lock()
        )  # guards `_over` and the cracked passwords; taken under that of `FoundTargets`
        self._over, self._began = False, time.monotonic()

    def notify(self, text: str) -> None:
        self.send([Notice(text)])

    def _remark(self, text: str) -> None:
        self.send([Routine(text)])

    def load(
        self, registry: Registry | None, *, session: Path | bool, store: bool, executor: Executor | None = None
    ) -> None:
        """Read the inputs, take up the state, and make the plan's tasks. `executor` is that of a search to come."""
        request, job = self.request, self.request.job
        read_since = time.time_ns()
        plan_inputs = load_plan_inputs(request, self.notify)
        self.wordlists, self.plan_inputs = plan_inputs.wordlists, plan_inputs
        self.cleanup.callback(self.checkpointer.close)
        if request.use_potfile and store:
            Potfile(request.potfile).prepare()
        registry, adopted = registry or installed(), self.state.adopted if self.state.runs or job.mode else None
        words = functools.partial(likely_passwords, request, plan_inputs.phrases, registry)
        if self.no_guess:
            words = functools.partial(claimed_passwords, request, registry)
        finder = SchemeFinder(registry, words, self.clock.allowed, adopted)
        self.targets = targets = Targets(job, self.notify, request.targets, registry, finder.extend)
        self.checkpointer.state = dataclasses.replace(self.checkpointer.state, adopted=finder.adopted)
        self.cleanup.callback(targets.found_targets.verifier.close)
        hashes = targets.hashes
        targets.check_keyfile(job)
        files = [source.target for source in hashes.sources]
        self.checkpointer.open(session, [*files, *plan_inputs.files, *filter(None, [request.keyfile])])
        self.checkpointer.watch(plan_inputs.files, read_since)
        if not store:
            targets.potfile = None
        self.directory = Directory(hashes)
        for source in (source for source in hashes.sources if source not in self.directory.exports):
            self.send(source.own(hashes.skipped))
        self.send([targets.loaded(), *map(Notice, [*targets.notes(), *self.directory.notes])])

        hash_groups, accounts = hash_groups_of(targets), named_targets(hashes)
        self.cracked_passwords = CrackedPasswords(accounts, hash_groups)
        self.checkpointer.take_up(targets, hash_groups, self.cracked_passwords)
        if self.no_guess and not self.state.runs:  # a restored audit's plan shows what was tried before
            self.groups = [TaskGroup(hash_group, []) for hash_group in hash_groups]
            self.searched = self.checkpointer.searched(hash_groups, ())
            return
        if executor is not None:
            compile_first_kernel(executor, self.state.settings, hash_groups)
        self.cracked_passwords.catch_up()
        for wordlist, before in itertools.zip_longest(self.wordlists, self.state.untestable[: len(self.wordlists)]):
            wordlist.check([hash_group.format for hash_group in hash_groups], before)
        year, readable = self.year, [r.secret.password for r in hashes.readable]
        profiles = profiled_targets(hashes, self.directory)
        self.plan = plan = Plan(accounts, plan_inputs, self.cracked_passwords, year, readable, profiles, self._remark)
        self.groups = [
            TaskGroup(each, self.checkpointer.tasks(each, [*self._more_steps(each), *plan.steps(each)]))
            for each in hash_groups
        ]
        self.searched = self.checkpointer.searched(hash_groups, (task for group in self.groups for task in group.tasks))

    def _keep_time_for_report(self) -> None:
        hashes, clock = self.targets.hashes, self.clock
        strain = (time.monotonic() - self._began) / max(time.thread_time(), 0.01)
        rows = len(hashes.entry_lines) + len(hashes.hashless) + len(hashes.unread) + len(hashes.readable)
        lookups = self.breach_check.seconds(len(hashes))
        clock.kept_back, too_short = time_to_keep(rows, self.reporting, strain, clock.allowed, clock.this_run, lookups)
        if too_short and lookups > clock.kept_back / 2:
            self.notify("--time is too short to search and then to look through --breached, and will be overrun.")
        elif too_short:
            self.notify("--time is too short to load, search and report on so many accounts, and will be overrun.")

    def foresee(self, machine: Machine) -> None:
        """Send the forecast of a dry run."""
        seconds, emit = self.clock.allowed, lambda event: self.send([event])
        learner = Learner(self.groups, self.cracked_passwords, self.clock, lambda: True)
        coverage = forecast(self.groups, learner, seconds, self.state.settings, machine, emit, self.controls)
        self.send([*map(Notice, self._warnings()), Planned(seconds, coverage)])

    def search(self, executor: Executor, cluster: ClusterChoice) -> None:
        """Run the plan, save the state, and send the result."""
        if not self.groups:  # every password is stored readable
            self._conclude(Done(Outcome.EXHAUSTED, 0, 0, 0, 0, 0.0, ()))
            return
        self._keep_time_for_report()
        found_targets = self.targets.found_targets
        self.scheduler = AuditScheduler(
            self.groups,
            self.cracked_passwords,
            self.searched,
            found_targets,
            self.clock,
            Precompiler(executor, self.groups),
            Learner(self.groups, self.cracked_passwords, self.clock, lambda: runs_on_cpu(executor)),
            self._more_tasks,
        )
        self.targets.go_live(self._record)
        for task in (task for task in self.scheduler.tasks.values() if task.step.key == EMPTY_STEP):
            task.cracked += unsalted.recognise([b""], task.hash_group, found_targets)
        # The time limit bounds what tuning is worth.
        settings = dataclasses.replace(self.state.settings, runtime=self.clock.allowed)
        try:
            done = search(
                self.scheduler,
                found_targets,
                settings,
                executor,
                self._emit,
                self.controls,
                self._save,
                self._refuse,
                grace=GRACE,
            )
        except BaseException:
            with contextlib.suppress(StorageError):
                self._save(now=True)
            raise
        with self._recording:  # a thread that was left behind may still find something, for the potfile only
            self._over = True
        outcome = done.outcome
        self._save(now=True)
        guessing = sum(group.pace.seconds for group in self.groups)
        if outcome == Outcome.TIME_LIMIT and 0 < guessing < self.clock.this_run / 3:
            self.notify(
                "Most of the time went on loading and compiling. Kernels are cached, so more time goes further."
            )
        if outcome in (Outcome.TIME_LIMIT, Outcome.INTERRUPTED) and (option := self.checkpointer.option()):
            kind = Routine if outcome == Outcome.TIME_LIMIT else Notice
            self.send([kind(f"To go on: keysift audit --restore {option}{cluster_option(cluster)} [--time T]")])
        self.send(map(Notice, self.targets.hints()))
        self._conclude(done)

    def _more_tasks(self) -> list[Task]:
        steps = self.plan.more_steps([group.hash_group for group in self.groups])
        return [task for group, some in steps.items() if some for task in self.checkpointer.tasks(group, some)]

    def conclude_without_search(self) -> None:
        """Send the result that the inputs and the potfile give."""

        def record(events: Sequence[Found | Candidate]) -> None:
            for event in (event for event in events if isinstance(event, Found)):
                crack = Crack(event.password, step=CLEARTEXT_STEP if event.password else EMPTY_STEP)
                self.cracked_passwords.add(event.target, event.format, crack)
            self.send(events)

        targets = self.targets
        targets.go_live(record)
        evident = {b"", *(readable.secret.password for readable in targets.hashes.readable)}
        for group in self.groups:
            unsalted.recognise(evident, group.hash_group, targets.found_targets)
        unfinished = any(not task.finished for group in self.groups for task in group.tasks)
        outcome = Outcome.CRACKED if targets.cracked.all() else Outcome.TIME_LIMIT if unfinished else Outcome.EXHAUSTED
        self._conclude(Done(outcome, len(targets.hashes), 0, 0, 0, 0.0, ()))

    def _conclude(self, done: Done) -> None:
        """Look the hashes up in the breached lists, and send the result."""
        with collector_paused():
            result = self._result(done)
            if self.reporting.breached:
                if self.breach_check.seconds(len(self.targets.hashes)) > LONG_LOOKUP:
                    self.send([Routine("Looking the passwords up in the breached lists.")])
                breaches = self.breach_check.run(self.targets.sets, result.entries, self.plan_inputs.encoding)
                outcome = Outcome.INTERRUPTED if self.breach_check.was_stopped else done.outcome
                result = dataclasses.replace(result, breaches=breaches, outcome=outcome, seconds=self.clock.seconds)
        done = dataclasses.replace(done, outcome=result.outcome, found=len(self.cracked_passwords.order))
        self.send([done, Audited(result)])

    def _record(self, events: Sequence[Found | Candidate]) -> None:
        with self._recording:
            if self._over:
                return
            task, seconds = self.scheduler.at_work, self.clock.seconds
            for event in (event for event in events if isinstance(event, Found)):
                crack = self.checkpointer.crack(
                    event.target, event.password, seconds, task.step.key if task else EMPTY_STEP
                )
                self.cracked_passwords.add(event.target, event.format, crack)
                if task:
                    task.cracked += 1
            self.searched.unproven.update(event.found.target for event in events if isinstance(event, Candidate))
            self.send(events)

    def _emit(self, event: Event) -> None:
        if isinstance(event, Notice) and self.scheduler.outcome() is not None:
            return  # a device that is closed in the middle of a compile complains
        if isinstance(event, Status):
            gone, allowed = self.clock.this_run, self.clock.allowed
            left = max(allowed - gone, 0) if event.outcome is None else None
            event = dataclasses.replace(event, fraction=min(gone / allowed, 1), seconds=gone, seconds_left=left)
        self.send([event])

    def _save(self, *, now: bool = False) -> None:
        """Save the state.

        Work that passed over hashes for want of memory is not kept: another device may have enough.
        """
        refused = list(self.refused)
        tasks = [task for group in self.groups if not group.hash_group.members[refused].any() for task in group.tasks]
        self.checkpointer.save(
            tasks,
            self.cracked_passwords,
            self.searched,
            self.wordlists,
            lambda: self.targets.found_targets.count,
            self.clock,
            now=now,
        )

    def _refuse(self, ids: NDArray[np.int32], reason: str) -> None:
        hashes = self.targets.hashes
        self.refused.update(ids.tolist())
        for line in np.sort(hashes.entry_lines[np.isin(hashes.entry_targets, ids)]).tolist():
            source = hashes.source_of(line)
            self.send([Skipped(source.name, line - source.lines.start + 1, reason)])

    def _warnings(self) -> list[str]:
        return list(dict.fromkeys(warning for wordlist in self.wordlists for warning in wordlist.warnings()))

    def _result(self, done: Done) -> Result:
        hashes, met = (
            self.targets.hashes,
            {group.hash_group: self.searched.targets(group.hash_group) for group in self.groups},
        )
        entries = Entries(
            self.targets,
            self.directory,
            self.cracked_passwords,
            met,
            self.refused,
            self.searched.unproven,
            guessed=self.request.mode is None,
        )
        return Result(
            files=tuple(dict.fromkeys(source.name for source in hashes.sources)),
            entries=entries.all(),
            coverage=tuple(group.coverage(lambda task: task.share(), met[group.hash_group]) for group in self.groups),
            skipped=skipped_lines(hashes),
            outcome=done.outcome,
            started=datetime.fromisoformat(self.state.started),
            ended=datetime.now().astimezone(),
            seconds=self.clock.seconds,
            allowed=self.checkpointer.allowed(self.clock),
            runs=self.state.runs + 1,
            devices=tuple(f"{device.name} ({device.backend})" for device in done.devices if device.launches),
            notes=(*hashes.notes, *self.directory.notes),
            warnings=tuple(self._warnings()),
            words=self.plan_inputs.phrases,
            no_guess=self.no_guess,
        )
