"""This machine's devices at any work: starts them, replaces those that fail, and watches their temperature."""

from __future__ import annotations

import dataclasses
import math
import threading
import time
from collections.abc import Callable

from ... import background_threads
from ...backends.device import DeviceInfo
from ...backends.machine import Machine
from ...errors import DeviceError
from ...job import Settings
from ..executor import Gauge
from .launcher import Meter
from .selection import ALL, Selector, Share
from .session import Rig

PAUSE_TICK, SENSOR_SECONDS = 0.05, 0.5
STOP_TEMPERATURE, COOLED_BY = 90, 5


@dataclasses.dataclass(frozen=True, eq=False)
class Duty:
    """One job, as its devices see it."""

    settings: Settings
    notify: Callable[[str], None]
    paused: threading.Event
    wake: threading.Event  # set when the job may have ended
    needless: Callable[[], bool]  # no launch starts once this holds
    work: Callable[[Rig], None]  # each of a device's threads runs it


class Fleet:
    """It does one duty at a time, and keeps its devices and kernels from one to the next."""

    _duty: Duty
    selector: Selector

    def __init__(self, machine: Machine, share: Share = ALL) -> None:
        self.machine, self._share = machine, share
        self.started: float | None = None
        self.at_work: list[Rig] = []
        self._used: list[Rig] = []  # in this duty
        self._kept: dict[tuple[DeviceInfo, Settings], Rig] = {}
        self._threads: list[threading.Thread] = []
        self._failure: BaseException | None = None
        self._over = threading.Event()
        self._next_reading = 0.0

    def begin(self, duty: Duty) -> None:
        """With no device yet."""
        self._duty, self.selector = duty, Selector(self.machine, duty.settings, self._notify, self._share)
        self.started, self._failure, self.at_work, self._used = None, None, [], []
        self._over.clear()

    def _notify(self, text: str) -> None:
        self._duty.notify(text)

    def employ(self, devices: list[DeviceInfo]) -> None:
        for rig in map(self._rig, devices):
            self._used.append(rig)
            self.at_work.append(rig)
            for _ in range(rig.seats.most):
                (thread := threading.Thread(target=self._work, args=(rig, self._duty), daemon=True)).start()
                self._threads.append(thread)

    def _rig(self, info: DeviceInfo) -> Rig:
        settings = self._duty.settings
        rig = self._kept.get(key := (info, dataclasses.replace(settings, runtime=None)))
        if rig is None or rig.abandoned:
            rig = self._kept[key] = Rig(self.machine, info, settings, self._notify, self._may_go_on)
        rig.plans.settings = settings
        vars(rig.meter).update(vars(Meter()))  # in place, as its launcher holds it too
        return rig

    def _work(self, rig: Rig, duty: Duty) -> None:
        try:
            duty.work(rig)
        except BaseException as error:
            if duty is self._duty:
                self._failure = self._failure or error
        duty.wake.set()

    def _may_go_on(self, rig: Rig) -> bool:
        duty = self._duty
        while (rig.paused or duty.paused.is_set()) and not self._over.wait(PAUSE_TICK):
            pass
        self.started = self.started or time.monotonic()
        if duty.needless():
            duty.wake.set()
            return False
        return not self._over.is_set() and not rig.abandoned

    def tend(self) -> bool:
        if self._failure is not None:
            raise self._failure
        self._replace_abandoned()
        if time.monotonic() < self._next_reading:
            return True
        self._next_reading = time.monotonic() + SENSOR_SECONDS
        return all([self._cool_enough(rig) for rig in self.at_work])  # noqa: C419 (reads every sensor)

    def _replace_abandoned(self) -> None:
        for rig in [rig for rig in self.at_work if rig.abandoned]:
            self.at_work.remove(rig)
            self.employ(self.selector.instead_of(rig.info, others_left=bool(self.at_work)))
            if not self.at_work:
                raise DeviceError(f"{rig.info}: {rig.abandoned}")
            others = ", ".join(str(other.info) for other in self.at_work)
            self._notify(f"{rig.info}: {rig.abandoned}. Going on with {others}.")

    def _cool_enough(self, rig: Rig) -> bool:
        settings = self._duty.settings
        rig.temperature = degrees = self.machine.temperature(rig.info) if settings.watch_temperature else None
        if degrees is None:
            rig.paused = False
            return True
        # Processors run this hot by design, so only a limit that the user gave binds them.
        usual = STOP_TEMPERATURE * (rig.info.kind != "cpu")
        stop = usual if settings.stop_temperature is None else settings.stop_temperature
        if stop and degrees >= stop:
            self._notify(f"{rig.info} is at {degrees} °C, and --hwmon-temp-abort is {stop}. Stopping.")
            return False
        if pause := settings.pause_temperature:
            hot = degrees > pause - COOLED_BY if rig.paused else degrees >= pause
            if hot != rig.paused:
                what = "Pausing it until it cools." if hot else "Going on."
                self._notify(f"{rig.info} is at {degrees} °C. {what}")
            rig.paused = hot
        return True

    def stop(self, grace: float) -> None:
        self._over.set()
        deadline, threads, self._threads = time.monotonic() + grace, self._threads, []
        for thread in threads:
            thread.join(max(deadline - time.monotonic(), 0))
        failure = self._failure
        if any(thread.is_alive() for thread in threads):  # they must not go on into the next duty
            self._close_rigs()
            background_threads.leave(*threads)
        if failure is not None:
            raise failure

    def gauge(self) -> Gauge:
        meters = [rig.meter for rig in self._used if rig.meter.began]
        return Gauge(
            [rig.report() for rig in self._used],
            [rig.report() for rig in self.at_work],
            sum(meter.under_way for meter in meters),
            min((meter.began or 0 for meter in meters), default=math.inf),
            max((meter.ended for meter in meters), default=-math.inf),
            cooling=any(rig.paused for rig in self.at_work),
        )

    def _close_rigs(self) -> None:
        while self._kept:
            rig = self._kept.popitem()[1]
            rig.abandoned = rig.abandoned or "the job is over"
            rig.close()

    def close(self) -> None:
        self._close_rigs()
        self.machine.close()
