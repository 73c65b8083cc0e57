"""Supervises a search: starts devices, replaces those that fail, and watches the clock and the temperature."""

from __future__ import annotations

import dataclasses
import threading
import time
from collections import deque
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from ..backends.device import DeviceInfo
from ..backends.machine import Machine
from ..errors import DeviceError, InputError
from ..events import Controls, Done, Event, Notice, Outcome, Status
from ..job import Settings
from .findings import Findings
from .memory import Budget, largest_hash
from .rig import Rig
from .scheduler import Scheduler
from .selection import Selector
from .worker import Worker

TICK, STATUS_SECONDS, CHECKPOINT_SECONDS = 0.05, 0.5, 0.5
GRACE = 5  # seconds for launches to end, once the search is over
STOP_TEMPERATURE, COOLED_BY = 90, 5


class Search:
    def __init__(
        self,
        scheduler: Scheduler,
        findings: Findings,
        settings: Settings,
        machine: Machine,
        emit: Callable[[Event], None],
        controls: Controls,
        save: Callable[[], None] = lambda: None,
        refuse: Callable[[NDArray[np.int32], str], None] = lambda *_: None,
    ) -> None:
        """`save` writes a checkpoint. `refuse` reports targets that can't be searched here, and why."""
        self.refuse = refuse
        self.scheduler, self.findings, self.settings, self.machine = scheduler, findings, settings, machine
        self.emit, self.controls, self.save = emit, controls, save
        self.selector = Selector(machine, settings, self._notify)
        self.rigs: list[Rig] = []
        self._active: list[Rig] = []
        self._threads: list[threading.Thread] = []
        self._failure: BaseException | None = None
        self._over, self._wake = threading.Event(), threading.Event()
        self._started: float | None = None  # the first launch of real work
        self._history: deque[tuple[float, float, float | None]] = deque(maxlen=20)

    def _notify(self, text: str) -> None:
        self.emit(Notice(text))

    def run(self) -> Done:
        try:
            if not self.findings.all_found.is_set():
                self.save()
                devices = self.selector.first(self.scheduler.progress().work_left)
                self._leave_out_too_large(devices)
                self._start(devices)
            outcome = self._supervise()
        finally:
            self._over.set()
            self.scheduler.close()
            deadline = time.monotonic() + GRACE
            for thread in self._threads:
                thread.join(max(deadline - time.monotonic(), 0))
            reports = [rig.report() for rig in self.rigs]
            for rig in self.rigs:
                rig.abandoned = rig.abandoned or "the search is over"
                rig.close()
        if self._failure is not None:
            raise self._failure
        if self.findings.all_found.is_set():
            outcome = Outcome.CRACKED
        meters = [rig.meter for rig in self.rigs if rig.meter.began]
        seconds = max((m.ended for m in meters), default=0) - min((m.began or 0 for m in meters), default=0)
        self.emit(last := dataclasses.replace(self._status(outcome), devices=reports))
        return Done(outcome, last.targets, last.found, last.tested, last.rejected, max(seconds, 0), reports)

    def _supervise(self) -> Outcome:
        next_status = next_save = time.monotonic()
        while True:
            now, runtime = time.monotonic(), self.settings.runtime
            if self._failure is not None:
                raise self._failure
            if self.findings.all_found.is_set():
                return Outcome.CRACKED
            if self.scheduler.finished:
                if self.scheduler.failure is not None:
                    raise self.scheduler.failure
                return Outcome.EXHAUSTED
            if self.controls.cancelled.is_set():
                return Outcome.INTERRUPTED
            if runtime is not None and self._started is not None and now - self._started >= runtime:
                return Outcome.TIME_LIMIT
            self._replace_abandoned()
            if now >= next_status:
                next_status = now + STATUS_SECONDS
                if not all([self._cool_enough(rig) for rig in self._active]):  # noqa: C419 (reads every sensor)
                    return Outcome.INTERRUPTED
                self.emit(self._status(None))
            if now >= next_save + CHECKPOINT_SECONDS:
                next_save = now
                self.save()
            self._wake.wait(TICK)
            self._wake.clear()
            if self.controls.paused.is_set() and self._started is not None:  # the clock stops too
                self._started += time.monotonic() - now
                self._history.clear()

    def _leave_out_too_large(self, devices: list[DeviceInfo]) -> None:
        budgets = [Budget.of(info, self.settings.device_memory) for info in devices]
        most, reason = min(map(largest_hash, budgets)), ""
        for format_, ids, need in self.scheduler.leave_out(most):
            reason = (
                f"{format_.name}: one guess needs {need / 2**20:,.1f} MiB, and the device can give {most / 2**20:,.1f}"
            )
            self.refuse(ids, reason)
        if reason and not self.findings.count and not any(part.remaining for part in self.scheduler.parts):
            raise InputError(f"no hash fits the memory at hand. {reason}")

    def _start(self, devices: list[DeviceInfo]) -> None:
        for info in devices:
            rig = Rig(self.machine, info, self.settings, self._notify, self._may_go_on)
            self.rigs.append(rig)
            self._active.append(rig)
            for _ in range(2 if info.kind == "cpu" else 3):
                self._threads.append(threading.Thread(target=self._work, args=(rig,), daemon=True))
                self._threads[-1].start()

    def _work(self, rig: Rig) -> None:
        try:
            Worker(rig, self.scheduler, self.findings).run()
        except BaseException as error:
            self._failure = self._failure or error
        self._wake.set()

    def _may_go_on(self, rig: Rig) -> bool:
        while (rig.paused or self.controls.paused.is_set()) and not self._over.wait(TICK):
            pass
        self._started = self._started or time.monotonic()
        if self.findings.all_found.is_set():
            self._wake.set()
            return False
        return not self._over.is_set()

    def _replace_abandoned(self) -> None:
        for rig in [rig for rig in self._active if rig.abandoned]:
            self._active.remove(rig)
            self._start(self.selector.instead_of(rig.info, others_left=bool(self._active)))
            if not self._active:
                raise DeviceError(f"{rig.info}: {rig.abandoned}")
            others = ", ".join(str(other.info) for other in self._active)
            self._notify(f"{rig.info}: {rig.abandoned}. Going on with {others}.")

    def _cool_enough(self, rig: Rig) -> bool:
        settings = self.settings
        rig.temperature = degrees = self.machine.temperature(rig.info) if settings.watch_temperature else None
        if degrees is None:
            rig.paused = False
            return True
        # Processors run this hot by design, so only a limit that the user gave binds them.
        stop = (
            settings.stop_temperature
            if settings.stop_temperature is not None
            else STOP_TEMPERATURE * (rig.info.kind != "cpu")
        )
        if stop and degrees >= stop:
            self._notify(f"{rig.info} is at {degrees} °C, and --hwmon-temp-abort is {stop}. Stopping.")
            return False
        if pause := settings.pause_temperature:
            hot = degrees > pause - COOLED_BY if rig.paused else degrees >= pause
            if hot != rig.paused:
                self._notify(
                    f"{rig.info} is at {degrees} °C. " + ("Pausing it until it cools." if hot else "Going on.")
                )
            rig.paused = hot
        return True

    @property
    def computed(self) -> float:
        """Pairs, with a share for those under way: a slow hash may finish none for many seconds."""
        return sum(rig.meter.tested + rig.meter.under_way for rig in self.rigs)

    def _status(self, outcome: Outcome | None) -> Status:
        now, progress = time.monotonic(), self.scheduler.progress()
        left, tested = progress.work_left, self.computed
        if self._started is not None and not self._history:
            self._history.append((self._started, 0, left) if outcome is not None else (now, tested, left))
        then, tested_then, left_then = self._history[0] if self._history else (now, tested, left)
        if self._history:
            self._history.append((now, tested, left))
        fraction = seconds_left = None
        if left is not None:
            fraction = min(max(1 - left / progress.work, 0), 1) if progress.work else 1
            done = max((left_then or 0) - left, (tested - tested_then) * self.scheduler.cheapest)
            seconds_left = left * (now - then) / done if done > 0 and outcome is None else None
        return Status(
            *self.findings.tally(),
            sum(rig.meter.tested for rig in self.rigs),
            speed=(tested - tested_then) / (now - then) if now > then else 0.0,
            fraction=fraction,
            seconds=now - (self._started or now),
            seconds_left=seconds_left,
            devices=[rig.report() for rig in self._active],
            progress=progress.pairs if left is not None else (int(tested), 0),
            salts=progress.salts,
            restore_point=progress.restore_point,
            rejected=self.scheduler.rejected,
            paused=self.controls.paused.is_set() or any(rig.paused for rig in self._active),
            outcome=outcome,
        )
