"""Supervises a search: its end, its clock, its checkpoints and its status."""

from __future__ import annotations

import contextlib
import dataclasses
import time
from collections import deque
from collections.abc import Callable

from ..backends.machine import Machine
from ..events import Controls, Done, Event, Notice, Outcome, Status
from ..job import Settings
from .clock import GRACE, STATUS_SECONDS, Clock
from .executor import Assignment, Executor, Refuse
from .local import LocalExecutor
from .work.found_targets import FoundTargets
from .work.scheduler import Scheduler

CHECKPOINT_SECONDS = 0.5


class Search:
    def __init__(
        self,
        scheduler: Scheduler,
        found_targets: FoundTargets,
        settings: Settings,
        executor: Executor | Machine,
        emit: Callable[[Event], None],
        controls: Controls,
        save: Callable[[], None] = lambda: None,
        refuse: Refuse = lambda *_: None,
        *,
        grace: float = GRACE,
    ) -> None:
        """A machine's devices are closed with the search; an executor keeps its own for the next.

        `save` writes a checkpoint. `refuse` reports targets that can't be searched here, and why. Launches have
        `grace` seconds to end, once the search is over.
        """
        self.scheduler, self.found_targets, self.settings = scheduler, found_targets, settings
        self.emit, self.controls, self.save, self._grace = emit, controls, save, grace
        self._executor: Executor = LocalExecutor(executor) if isinstance(executor, Machine) else executor
        self._own_executor = self._executor is not executor
        self._assignment = Assignment(
            scheduler, found_targets, settings, lambda text: emit(Notice(text)), controls.paused, refuse
        )
        self._clock = Clock(lambda: self._executor.started, controls, settings.runtime)
        self._history: deque[tuple[float, float, float | None]] = deque(maxlen=20)

    def run(self) -> Done:
        with contextlib.ExitStack() as cleanup:
            if self._own_executor:
                cleanup.callback(self._executor.close)
            cleanup.callback(self._executor.stop, self._grace)
            cleanup.callback(self.scheduler.close)
            if not self.found_targets.all_found.is_set():
                self.save()
            self._executor.start(self._assignment)
            outcome = self._supervise()
        if self.found_targets.all_found.is_set():
            outcome = Outcome.CRACKED
        gauge = self._executor.gauge()
        self.emit(last := dataclasses.replace(self._status(outcome), devices=gauge.devices))
        return Done(outcome, last.targets, last.found, last.tested, last.rejected, gauge.seconds, gauge.devices)

    def _supervise(self) -> Outcome:
        next_status = next_save = time.monotonic()
        while (outcome := self._outcome()) is None:
            now = time.monotonic()
            if not self._executor.tend():
                return Outcome.INTERRUPTED
            if now >= next_status:
                next_status = now + STATUS_SECONDS
                self.emit(self._status(None))
            if now >= next_save + CHECKPOINT_SECONDS:
                next_save = now
                self.save()
            if self._clock.tick(self._assignment.wake):
                self._history.clear()
        return outcome

    def _outcome(self) -> Outcome | None:
        if self.found_targets.all_found.is_set():
            return Outcome.CRACKED
        if self.scheduler.finished:
            if self.scheduler.failure is not None:
                raise self.scheduler.failure
            return Outcome.EXHAUSTED
        return self._clock.early_end()

    def _status(self, outcome: Outcome | None) -> Status:
        now, progress, gauge = time.monotonic(), self.scheduler.progress(), self._executor.gauge()
        left, tested = progress.work_left, gauge.tested + gauge.under_way  # a slow hash may finish none for long
        if self._executor.started is not None and not self._history:
            self._history.append((now - self._clock.seconds, 0, left) if outcome is not None else (now, tested, left))
        then, tested_then, left_then = self._history[0] if self._history else (now, tested, left)
        if self._history:
            self._history.append((now, tested, left))
        fraction = seconds_left = None
        if left is not None:
            fraction = min(max(1 - left / progress.work, 0), 1) if progress.work else 1
            done = max((left_then or 0) - left, (tested - tested_then) * self.scheduler.cheapest)
            seconds_left = left * (now - then) / done if done > 0 and outcome is None else None
        return Status(
            *self.found_targets.tally(),
            gauge.tested,
            speed=max(tested - tested_then, 0) / (now - then) if now > then else 0.0,
            fraction=fraction,
            seconds=self._clock.seconds,
            seconds_left=seconds_left,
            devices=gauge.at_work,
            progress=progress.pairs if left is not None else (int(tested), 0),
            salts=progress.salts,
            restore_point=progress.restore_point,
            rejected=self.scheduler.rejected,
            paused=self.controls.paused.is_set() or gauge.cooling,
            outcome=outcome,
        )
