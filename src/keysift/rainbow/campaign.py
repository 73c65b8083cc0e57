"""What building and searching share: a queue of chains, walked by a device pool of devices."""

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
from ..engine.devices.pool import DevicePool, Duty
from ..engine.devices.session import DeviceSession
from ..errors import DeviceError
from ..events import Controls, Done, Notice, Outcome, Status
from ..job import Settings
from .chain_launcher import Stopped
from .checker import Checker
from .events import TableEvent
from .plan import Plan
from .range_queue import RangeQueue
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
    at_the_end: Outcome  # of the queue

    def __init__(self, plan: Plan, setting: Setting, work: Iterable[range], steps: int) -> None:
        """`steps` is about how many the whole job takes."""
        self.plan, self.setting, self.range_queue, self.steps = plan, setting, RangeQueue(work), steps
        self._checker = Checker(plan.keyspace, setting.notify)
        self._walkers: dict[DeviceSession, Walker] = {}
        self._history: deque[tuple[float, int, float]] = deque(maxlen=20)
        self._pool, self._wake = DevicePool(setting.machine), threading.Event()
        self._clock = Clock(lambda: self._pool.started, setting.controls, setting.settings.runtime)

    @abc.abstractmethod
    def announce(self, rate: float) -> None:
        """The devices have been timed, and are about to begin."""

    @abc.abstractmethod
    def carry_out(self, piece: range, walker: Walker) -> None: ...

    @abc.abstractmethod
    def fraction(self) -> float:
        """Of the steps, those that are behind us."""

    def portion(self, chains: int) -> int:
        """How much of the queue gives this many chains."""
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
        pool, setting = self._pool, self.setting
        pool.begin(
            Duty(setting.settings, setting.notify, setting.controls.paused, self._wake, self.needless, self._sit)
        )
        with contextlib.ExitStack() as cleanup:
            for end in (self._checker.close, pool.close, lambda: pool.stop(GRACE), self.range_queue.close):
                cleanup.callback(end)
            if self.range_queue.left and not self.needless():
                pool.employ(pool.selector.first(self.steps_left() * self.plan.keyspace.format.cost(())))
            outcome = self._supervise()
        gauge, outcome = pool.gauge(), Outcome.CRACKED if self.needless() else outcome
        setting.emit(last := dataclasses.replace(self._status(outcome), devices=gauge.devices))
        return Done(outcome, last.targets, last.found, last.tested, 0, gauge.seconds, gauge.devices)

    def _supervise(self) -> Outcome:
        next_status = time.monotonic() + STATUS_SECONDS
        while (outcome := self._outcome()) is None:
            now = time.monotonic()
            if not self._pool.tend():
                return Outcome.INTERRUPTED
            if not self.range_queue.opened:
                self._open_once_timed()
            elif now >= next_status:
                next_status = now + STATUS_SECONDS
                self.setting.emit(self._status(None))
            self._clock.tick(self._wake)
        return outcome

    def _outcome(self) -> Outcome | None:
        if self.needless():
            return Outcome.CRACKED
        return self._clock.early_end() if self.range_queue.left else self.at_the_end

    def _open_once_timed(self) -> None:
        walkers = [self._walkers.get(device_session) for device_session in self._pool.at_work]
        if all(walker and walker.measured for walker in walkers):
            self.announce(sum(walker.rate for walker in walkers if walker))
            if not self.needless():
                self.range_queue.open()

    def _sit(self, device_session: DeviceSession) -> None:
        with device_session.feeder_limit.taken():
            self._work(device_session)

    def _work(self, device_session: DeviceSession) -> None:
        """Until the job ends or the device is abandoned."""
        new = Walker(device_session, self.plan.keyspace, self._checker, self.steps_left, self.ragged)
        walker = self._walkers.setdefault(device_session, new)
        while not device_session.abandoned:
            piece, kernel_set, done = None, device_session.kernel_set, False
            try:
                walker.measure()
                if (piece := self.range_queue.take(self.portion(walker.tile_size(self.plan.length)))) is None:
                    return
                if (kernel_set := device_session.kernel_set) is None:  # a fault must be laid on the process that had it
                    with device_session.using() as kernel_set:
                        pass
                self.carry_out(piece, walker)
                done = True
            except DeviceError as error:
                device_session.recover(error, kernel_set)
            except Stopped:
                return
            finally:
                if piece is not None:
                    self.range_queue.settle(piece, done=done)

    def _status(self, outcome: Outcome | None) -> Status:
        gauge, now, fraction = self._pool.gauge(), time.monotonic(), self.fraction()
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
