"""Supervises any job: its clock, its pauses, its status, its checkpoints and its end."""

from __future__ import annotations

import contextlib
import dataclasses
import threading
import time
from collections import deque
from collections.abc import Callable

from ..events import Controls, Done, Outcome, Status
from .clock import Clock
from .executor import Runner
from .work.found_targets import FoundTargets
from .work.source import WorkSource

STATUS_SECONDS = CHECKPOINT_SECONDS = 0.5
GRACE = 5  # seconds that launches have to end, once a job is over


class Supervisor:
    """Watches a runner do a source's work. It lives on the job's own thread, and takes no part in the work."""

    def __init__(
        self,
        source: WorkSource,
        runner: Runner,
        found_targets: FoundTargets | None,
        emit: Callable[[Status], None],
        controls: Controls,
        runtime: float | None,
        save: Callable[[], None] = lambda: None,
    ) -> None:
        """The job also ends when all of `found_targets` are found, or after `runtime`. `save` writes a checkpoint."""
        self._source, self._runner, self._found_targets = source, runner, found_targets
        self._emit, self._controls, self._save = emit, controls, save
        self._clock = Clock(lambda: runner.started, controls, runtime)
        self._history: deque[tuple[float, float, float | None]] = deque(maxlen=20)  # time, pairs tested, work left
        self.wake = threading.Event()  # any thread sets it when the job may have ended

    def run(self, start: Callable[[], None], grace: float = GRACE) -> Done:
        """Call `start` to set the runner going, and return when the job has ended and its last status is out."""
        with contextlib.ExitStack() as cleanup:
            cleanup.callback(self._runner.stop, grace)
            cleanup.callback(self._source.close)
            if not self.all_found():
                self._save()
            start()
            outcome = self._wait_for_end()
        if self.all_found():
            outcome = Outcome.CRACKED
        activity = self._runner.activity()
        self._emit(last := dataclasses.replace(self._status(outcome), devices=activity.devices))
        return Done(outcome, last.targets, last.found, last.tested, last.rejected, activity.seconds, activity.devices)

    def all_found(self) -> bool:
        """Return whether there are targets, and all are found. Any thread may ask."""
        return self._found_targets is not None and self._found_targets.all_found.is_set()

    def _wait_for_end(self) -> Outcome:
        next_status = last_save = time.monotonic()
        while (outcome := self._outcome()) is None:
            now = time.monotonic()
            if not self._runner.poll():
                return Outcome.INTERRUPTED
            if now >= next_status:
                next_status = now + STATUS_SECONDS
                self._emit(self._status(None))
            if now >= last_save + CHECKPOINT_SECONDS:
                last_save = now
                self._save()
            if self._clock.tick(self.wake):
                self._history.clear()
        return outcome

    def _outcome(self) -> Outcome | None:
        if self.all_found():
            return Outcome.CRACKED
        outcome = self._source.outcome()
        return self._clock.early_end() if outcome is None else outcome

    def _status(self, outcome: Outcome | None) -> Status:
        """Return the status, with the speed and the time left over the last few seconds."""
        now, progress, activity = time.monotonic(), self._source.progress(), self._runner.activity()
        left, tested = progress.work_left, activity.tested + activity.under_way  # a slow hash may finish none for long
        if self._runner.started is not None and not self._history:
            self._history.append((now - self._clock.seconds, 0, left) if outcome is not None else (now, tested, left))
        then, tested_then, left_then = self._history[0] if self._history else (now, tested, left)
        if self._history:
            self._history.append((now, tested, left))
        fraction = seconds_left = None
        if left is not None:
            fraction = min(max(1 - left / progress.work, 0), 1) if progress.work else 1
            done = max((left_then or 0) - left, (tested - tested_then) * progress.cheapest)
            seconds_left = left * (now - then) / done if done > 0 and outcome is None else None
        return Status(
            *(self._found_targets.tally() if self._found_targets else (0, 0)),
            activity.tested,
            speed=max(tested - tested_then, 0) / (now - then) if now > then else 0.0,
            fraction=fraction,
            seconds=self._clock.seconds,
            seconds_left=seconds_left,
            devices=activity.at_work,
            progress=progress.pairs if left is not None else (int(tested), 0),
            salts=progress.salts,
            restore_point=progress.restore_point,
            rejected=progress.rejected,
            paused=self._controls.paused.is_set() or activity.cooling,
            outcome=outcome,
        )
