"""What building and searching share: a backlog of chains, walked by a fleet of devices."""

from __future__ import annotations

import abc
import contextlib
import dataclasses
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from ..backends.machine import Machine
from ..engine.clock import GRACE, STATUS_SECONDS, Clock
from ..engine.devices.pool import Duty, Fleet
from ..engine.devices.session import Rig
from ..errors import DeviceError
from ..events import Controls, Done, Notice, Outcome, Status
from ..job import Settings
from .chain_launcher import Stopped
from .checker import Checker
from .events import TableEvent
from .plan import Plan
from .range_queue import Backlog
from .walker import Walker

MASK_SPEED = 2  # a mask attack's rate over that of chains, roughly: it can leave out the hash's last steps


@dataclass(frozen=True)
class Setting:
    """Where a job runs, and how it speaks with its user. Any thread may call `emit`."""

    settings: Settings
    emit: Callable[[TableEvent], None]
    controls: Controls = field(default_factory=Controls)
    machine: Machine = field(default_factory=Machine)

    def notify(self, text: str) -> None:
        self.emit(Notice(text))


class Campaign(abc.ABC):
    ragged: bool  # the kind of chains that it walks
    at_the_end: Outcome  # of the backlog

    def __init__(self, plan: Plan, setting: Setting, work: Iterable[range], steps: int) -> None:
        """`steps` is about how many the whole job takes."""
        self.plan, self.setting, self.backlog, self.steps = plan, setting, Backlog(work), steps
        self._checker = Checker(plan.keyspace, setting.notify)
        self._walkers: dict[Rig, Walker] = {}
        self._history: deque[tuple[float, int, float]] = deque(maxlen=20)
        self._fleet, self._wake = Fleet(setting.machine), threading.Event()
        self._clock = Clock(lambda: self._fleet.started, setting.controls, setting.settings.runtime)

    @abc.abstractmethod
    def announce(self, rate: float) -> None:
        """The devices have been timed, and are about to begin."""

    @abc.abstractmethod
    def carry_out(self, piece: range, walker: Walker) -> None: ...

    @abc.abstractmethod
    def fraction(self) -> float:
        """Of the steps, those that are behind us."""

    def portion(self, chains: int) -> int:
        """How much of the backlog gives this many chains."""
        return chains

    def needless(self) -> bool:
        return False

    def tally(self) -> tuple[int, int]:
        """How many targets there are, and how many are found."""
        return 0, 0

    def steps_left(self) -> float:
        return self.steps * (1 - self.fraction())

    def mask_seconds(self, rate: float) -> float:
        return self.plan.keyspace.size / (MASK_SPEED * rate)

    def run(self) -> Done:
        fleet, setting = self._fleet, self.setting
        fleet.begin(
            Duty(setting.settings, setting.notify, setting.controls.paused, self._wake, self.needless, self._sit)
        )
        with contextlib.ExitStack() as cleanup:
            for end in (self._checker.close, fleet.close, lambda: fleet.stop(GRACE), self.backlog.close):
                cleanup.callback(end)
            if self.backlog.left and not self.needless():
                fleet.employ(fleet.selector.first(self.steps_left() * self.plan.keyspace.format.cost(())))
            outcome = self._supervise()
        gauge, outcome = fleet.gauge(), Outcome.CRACKED if self.needless() else outcome
        setting.emit(last := dataclasses.replace(self._status(outcome), devices=gauge.devices))
        return Done(outcome, last.targets, last.found, last.tested, 0, gauge.seconds, gauge.devices)

    def _supervise(self) -> Outcome:
        next_status = time.monotonic() + STATUS_SECONDS
        while (outcome := self._outcome()) is None:
            now = time.monotonic()
            if not self._fleet.tend():
                return Outcome.INTERRUPTED
            if not self.backlog.opened:
                self._open_once_timed()
            elif now >= next_status:
                next_status = now + STATUS_SECONDS
                self.setting.emit(self._status(None))
            self._clock.tick(self._wake)
        return outcome

    def _outcome(self) -> Outcome | None:
        if self.needless():
            return Outcome.CRACKED
        return self._clock.early_end() if self.backlog.left else self.at_the_end

    def _open_once_timed(self) -> None:
        walkers = [self._walkers.get(rig) for rig in self._fleet.at_work]
        if all(walker and walker.measured for walker in walkers):
            self.announce(sum(walker.rate for walker in walkers if walker))
            if not self.needless():
                self.backlog.open()

    def _sit(self, rig: Rig) -> None:
        with rig.seats.taken():
            self._work(rig)

    def _work(self, rig: Rig) -> None:
        """Until the job ends or the device is abandoned."""
        new = Walker(rig, self.plan.keyspace, self._checker, self.steps_left, self.ragged)
        walker = self._walkers.setdefault(rig, new)
        while not rig.abandoned:
            piece, workshop, done = None, rig.workshop, False
            try:
                walker.measure()
                if (piece := self.backlog.take(self.portion(walker.appetite(self.plan.length)))) is None:
                    return
                if (workshop := rig.workshop) is None:  # a fault must be laid on the process that had it
                    with rig.using() as workshop:
                        pass
                self.carry_out(piece, walker)
                done = True
            except DeviceError as error:
                rig.recover(error, workshop)
            except Stopped:
                return
            finally:
                if piece is not None:
                    self.backlog.settle(piece, done=done)

    def _status(self, outcome: Outcome | None) -> Status:
        gauge, now, fraction = self._fleet.gauge(), time.monotonic(), self.fraction()
        tested, paused = gauge.tested, self.setting.controls.paused.is_set() or gauge.cooling
        if paused:
            self._history.clear()
        self._history.append((now, tested, fraction))
        then, tested_then, fraction_then = self._history[0]
        gained = fraction - fraction_then
        return Status(
            *self.tally(),
            tested,
            speed=(tested - tested_then) / (now - then) if now > then else 0.0,
            fraction=fraction,
            seconds=self._clock.seconds,
            seconds_left=(1 - fraction) * (now - then) / gained if gained > 0 and outcome is None else None,
            devices=gauge.at_work,
            progress=(round(fraction * self.steps), self.steps),
            salts=(0, 1),
            restore_point=0,
            rejected=0,
            paused=paused,
            outcome=outcome,
        )
