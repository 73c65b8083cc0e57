"""Ties an audit to its state: takes up what an earlier run left, and saves what this one does."""

from __future__ import annotations

import dataclasses
import os
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from ..attacks.space import fingerprint
from ..engine.work.ledger import Box, Ledger
from ..errors import InputError
from ..inputs.locked.volumes import other_volumes
from ..inputs.text.memory_file import MemoryFile
from ..jobs.input_watch import InputWatch, fingerprints_of
from ..jobs.targets import Targets
from ..store.checkpoint import Session
from ..system.shell import quoted
from . import state as stored
from .hash_groups import HashGroup
from .plan.cracked_passwords import CrackedPasswords
from .plan.learnt.steps import LearntStep
from .plan.step import Step
from .plan.wordlists import Wordlist
from .result import Crack
from .scheduling.clock import Clock
from .scheduling.rounds import LearningTask
from .scheduling.tasks import Task
from .searched import Searched
from .state import Finds, Round, State, Work

SAVING_SHARE = 0.02  # of the time, at most


class Checkpointer:
    """Reads and writes one audit's state. Only the job's own thread calls it, but for `crack`."""

    def __init__(self, state: State, notify: Callable[[str], None]) -> None:
        """`state` is the one that was restored, or a new one."""
        self.state, self._notify = state, notify
        self.session: Session | None = None
        self._rows: dict[HashGroup, str] = {}
        self._before: dict[int, tuple[float, str]] = {}  # when and by which step each target fell
        self._lost: dict[int, str] = {}  # those whose passwords are not in the potfile, with their steps
        self._anything_lost = self._has_lists = False
        self._due = 0.0
        self._watch = InputWatch()
        # The last before any input changed.
        self._progress: tuple[dict[str, Work], dict[str, Round], dict[str, tuple[int, ...]]] = {}, {}, {}

    def open(self, where: Path | bool, files: Sequence[str]) -> None:
        """Claim the state's file, and refuse a restore whose inputs have changed.

        What comes from a pipe can't be read again, so such an audit has no state. One with a caller's lists has it
        only if asked. The other volumes of a split archive count as inputs too. One may be new, as the first release
        listed none.
        """
        lists = [path for path in files if isinstance(path, MemoryFile)]
        self._has_lists = bool(lists)
        if not where or (lists and where is True) or not all(path in lists or os.path.isfile(path) for path in files):
            if isinstance(where, Path):
                self._notify("An input is not a file, and can't be read again, so this audit can't be restored.")
            if not self.state.runs:
                return
        elif isinstance(where, Path):
            self.session = Session.claim(where)
        else:
            self.session = Session.if_free(stored.unnamed_path(self.state.request, self.state.folder))
        volumes = fingerprints_of(path for each in files for path in other_volumes(each))
        inputs = fingerprints_of(files) | volumes
        before = volumes | self.state.inputs
        for path in before | inputs if self.state.runs else ():
            if before.get(path) != inputs.get(path):
                raise InputError(f"{path} has changed since the audit began, so it can't be restored. Start it again")
        self.state = dataclasses.replace(self.state, inputs=inputs)

    def watch(self, files: Sequence[str], read_since: int) -> None:
        """Stop recording progress once one of the plan's files changes. Call it after `open`."""
        if self.session is not None:
            self._watch, self.session.notify = InputWatch(files, read_since, self._notify), self._notify

    def take_up(self, targets: Targets, hash_groups: Sequence[HashGroup], cracked_passwords: CrackedPasswords) -> None:
        """Add what the potfile holds to the cracked passwords, in the order and with the times of the earlier runs."""
        self._rows = {hash_group: hash_group.targets.fingerprint() for hash_group in hash_groups}
        renamed = b"renamed" * any(source.renames for source in targets.hashes.sources)
        numbering = fingerprint(" ".join(self._rows.values()).encode() + targets.hashes.first_lines.tobytes() + renamed)
        finds, work = self.state.finds, self.state.work
        if finds.numbering != numbering or any(target >= len(targets.hashes) for target in finds.targets):
            if self.state.runs:
                self._notify("This release reads the hashes differently from the one that began the audit. Redoing it.")
            finds, work = Finds(numbering=numbering), {}
            self.state = dataclasses.replace(self.state, searched={}, unproven=())
        self.state = dataclasses.replace(self.state, finds=finds, work=work)
        self._before = dict(zip(finds.targets, zip(finds.seconds, finds.steps, strict=True), strict=True))
        self._lost = {target: step for target, (_, step) in self._before.items() if not targets.cracked[target]}
        self._anything_lost = bool(self._lost) or targets.found_targets.count < finds.count
        if self._anything_lost:
            self._notify("Some cracked passwords were not stored, so the steps that found them are done again.")
        known = {event.target: event for event in targets.known_events()}
        for target in dict.fromkeys([*self._before, *known]):
            if (event := known.get(target)) is not None:
                cracked_passwords.add(target, event.format, self.crack(target, event.password, 0, ""))

    def searched(self, hash_groups: Sequence[HashGroup], tasks: Iterable[Task]) -> Searched:
        """Return what the earlier runs searched. A hash whose password was lost is unproven until it falls again."""
        searched = Searched(hash_groups)
        if self.state.searched is None:
            searched.infer(tasks)
        else:
            searched.restore(self.state.searched)
        searched.unproven.update(self.state.unproven, self._lost)
        return searched

    def crack(self, target: int, password: bytes, seconds: float, step: str) -> Crack:
        """Return the record of a cracked password. What falls again keeps the time at which it first fell."""
        earlier, earlier_step = self._before.get(target, (seconds, step))
        return Crack(password, earlier if earlier_step else seconds, step or earlier_step, not (step or earlier_step))

    def tasks(self, hash_group: HashGroup, steps: Sequence[Step]) -> list[Task]:
        """Return a group's tasks, as the state left them. Work that the state doesn't surely cover is redone."""
        again = {step for target, step in self._lost.items() if hash_group.members[target]}
        everything = "" in again or (
            hash_group.format.parts and self._anything_lost
        )  # the first were never searched for
        tasks = []
        for step in steps:
            key = f"{hash_group.key} {step.key}"
            work, round_ = self.state.work.get(key), self.state.rounds.get(key)
            stale = everything or step.key in again or (step.basis is None and self._anything_lost)
            order = round_.order if round_ else step.order
            if work is None or stale or (work.left.order, work.left.rows) != (order, self._rows[hash_group]):
                tasks.append(LearningTask(step, hash_group) if isinstance(step, LearntStep) else Task(step, hash_group))
                continue
            ledger = Ledger(work.left.cursor, [Box.of_bounds(bounds) for bounds in work.left.boxes])
            progress = ledger, work.complete, work.seconds, work.cracked
            if isinstance(step, LearntStep):
                tasks.append(LearningTask(step, hash_group, *progress, round_))
            else:
                tasks.append(Task(step, hash_group, *progress))
        return tasks

    def save(
        self,
        tasks: Sequence[Task],
        cracked_passwords: CrackedPasswords,
        searched: Searched,
        wordlists: Sequence[Wordlist],
        count: Callable[[], int],
        clock: Clock,
        *,
        now: bool,
    ) -> None:
        """Write the state, `now` or if it is due.

        The work is read before the finds, so that no work is saved without what it found.
        """
        if self.session is None or not (now or time.monotonic() >= self._due):
            return
        start, old = time.thread_time(), self.state
        progress = *self._work_and_rounds(tasks), searched.bounds()
        if self._watch.unchanged(old.inputs):
            self._progress = progress
        work, rounds, bounds = self._progress
        cracks = {target: cracked_passwords.cracks[target] for target in cracked_passwords.order[:]}
        finds = Finds(
            tuple(cracks),
            tuple(round(crack.seconds, 3) for crack in cracks.values()),
            tuple(crack.step for crack in cracks.values()),
            count(),
            old.finds.numbering,
        )
        state = dataclasses.replace(
            old,
            seconds=clock.seconds,
            allowed=self.allowed(clock),
            runs=old.runs + 1,
            last_allowed=clock.allowed,
            unused=max(clock.left, 0),
            work=work,
            rounds=rounds,
            finds=finds,
            searched=bounds,
            unproven=tuple(searched.unproven.copy() - cracks.keys()),
            untestable=tuple(wordlist.untestable for wordlist in wordlists),
        )
        self.session.write(stored.KIND, stored.VERSION, state)
        self._due = time.monotonic() + (time.thread_time() - start) / SAVING_SHARE

    def allowed(self, clock: Clock) -> float:
        """Return the seconds allowed over all runs, less those that the last one left unused."""
        return max(self.state.allowed - self.state.unused, 0) + clock.allowed

    def _work_and_rounds(self, tasks: Sequence[Task]) -> tuple[dict[str, Work], dict[str, Round]]:
        work, rounds = {}, {}
        for task in (task for task in tasks if task.has_begun):
            if not isinstance(task, LearningTask):
                work[task.key] = self._work(task)
                continue
            with task.changing:
                if round_ := task.stored():
                    work[task.key], rounds[task.key] = self._work(task), round_
        return work, rounds

    def _work(self, task: Task) -> Work:
        complete = task.finished
        return Work(
            task.left(self._rows[task.hash_group]), complete, task.seconds_before + task.pace.seconds, task.cracked
        )

    def option(self) -> str | None:
        """Return the option that names the state on a command line, if one could restore it."""
        if self.session is None or self._has_lists:
            return None
        path = self.session.path
        ours = path == path.with_suffix(stored.ENDING) and path.parent == stored.path_of("any").parent
        return f"--session={quoted(path.stem)}" if ours else f"--restore-file-path={quoted(str(path))}"

    def close(self) -> None:
        if self.session is not None:
            self.session.close()
