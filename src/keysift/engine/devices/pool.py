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
from .session import DeviceSession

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
    work: Callable[[DeviceSession], None]  # each of a device's threads runs it


class DevicePool:
    """It does one duty at a time, and keeps its devices and kernels from one to the next."""

    _duty: Duty
    selector: Selector

    def __init__(self, machine: Machine, share: Share = ALL) -> None:
        self.machine, self._share = machine, share
        self.started: float | None = None
        self.at_work: list[DeviceSession] = []
        self._used: list[DeviceSession] = []  # in this duty
        self._kept: dict[tuple[DeviceInfo, Settings], DeviceSession] = {}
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
        for device_session in map(self._device_session, devices):
            self._used.append(device_session)
            self.at_work.append(device_session)
            for _ in range(device_session.feeder_limit.most):
                (thread := threading.Thread(target=self._work, args=(device_session, self._duty), daemon=True)).start()
                self._threads.append(thread)

    def _device_session(self, info: DeviceInfo) -> DeviceSession:
        settings = self._duty.settings
        device_session = self._kept.get(key := (info, dataclasses.replace(settings, runtime=None)))
        if device_session is None or device_session.abandoned:
            device_session = self._kept[key] = DeviceSession(
                self.machine, info, settings, self._notify, self._may_go_on
            )
        device_session.plans.settings = settings
        vars(device_session.meter).update(vars(Meter()))  # in place, as its launcher holds it too
        return device_session

    def _work(self, device_session: DeviceSession, duty: Duty) -> None:
        try:
            duty.work(device_session)
        except BaseException as error:
            if duty is self._duty:
                self._failure = self._failure or error
        duty.wake.set()

    def _may_go_on(self, device_session: DeviceSession) -> bool:
        duty = self._duty
        while (device_session.paused or duty.paused.is_set()) and not self._over.wait(PAUSE_TICK):
            pass
        self.started = self.started or time.monotonic()
        if duty.needless():
            duty.wake.set()
            return False
        return not self._over.is_set() and not device_session.abandoned

    def tend(self) -> bool:
        if self._failure is not None:
            raise self._failure
        self._replace_abandoned()
        if time.monotonic() < self._next_reading:
            return True
        self._next_reading = time.monotonic() + SENSOR_SECONDS
        return all([self._cool_enough(device_session) for device_session in self.at_work])  # noqa: C419 (reads every sensor)

    def _replace_abandoned(self) -> None:
        for device_session in [device_session for device_session in self.at_work if device_session.abandoned]:
            self.at_work.remove(device_session)
            self.employ(self.selector.instead_of(device_session.info, others_left=bool(self.at_work)))
            if not self.at_work:
                raise DeviceError(f"{device_session.info}: {device_session.abandoned}")
            others = ", ".join(str(other.info) for other in self.at_work)
            self._notify(f"{device_session.info}: {device_session.abandoned}. Going on with {others}.")

    def _cool_enough(self, device_session: DeviceSession) -> bool:
        settings = self._duty.settings
        device_session.temperature = degrees = (
            self.machine.temperature(device_session.info) if settings.watch_temperature else None
        )
        if degrees is None:
            device_session.paused = False
            return True
        # Processors run this hot by design, so only a limit that the user gave binds them.
        usual = STOP_TEMPERATURE * (device_session.info.kind != "cpu")
        stop = usual if settings.stop_temperature is None else settings.stop_temperature
        if stop and degrees >= stop:
            self._notify(f"{device_session.info} is at {degrees} °C, and --hwmon-temp-abort is {stop}. Stopping.")
            return False
        if pause := settings.pause_temperature:
            hot = degrees > pause - COOLED_BY if device_session.paused else degrees >= pause
            if hot != device_session.paused:
                what = "Pausing it until it cools." if hot else "Going on."
                self._notify(f"{device_session.info} is at {degrees} °C. {what}")
            device_session.paused = hot
        return True

    def stop(self, grace: float) -> None:
        self._over.set()
        deadline, threads, self._threads = time.monotonic() + grace, self._threads, []
        for thread in threads:
            thread.join(max(deadline - time.monotonic(), 0))
        failure = self._failure
        if any(thread.is_alive() for thread in threads):  # they must not go on into the next duty
            self._close_device_sessions()
            background_threads.leave(*threads)
        if failure is not None:
            raise failure

    def gauge(self) -> Gauge:
        meters = [device_session.meter for device_session in self._used if device_session.meter.began]
        return Gauge(
            [device_session.report() for device_session in self._used],
            [device_session.report() for device_session in self.at_work],
            sum(meter.under_way for meter in meters),
            min((meter.began or 0 for meter in meters), default=math.inf),
            max((meter.ended for meter in meters), default=-math.inf),
            cooling=any(device_session.paused for device_session in self.at_work),
        )

    def _close_device_sessions(self) -> None:
        while self._kept:
            device_session = self._kept.popitem()[1]
            device_session.abandoned = device_session.abandoned or "the job is over"
            device_session.close()

    def close(self) -> None:
        self._close_device_sessions()
        self.machine.close()
