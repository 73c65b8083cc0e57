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
from ...backends.sensors import why_unread
from ...errors import DeviceError
from ...job import Settings
from ..executor import Activity
from .counters import Counters
from .selection import ALL, Selector, Share
from .session import DeviceSession

PAUSE_TICK, SENSOR_SECONDS = 0.05, 0.5
STOP_TEMPERATURE, COOLED_BY = 90, 5


@dataclasses.dataclass(frozen=True, eq=False)
class PoolJob:
    """One job, as its devices see it."""

    settings: Settings
    notify: Callable[[str], None]
    paused: threading.Event
    wake: threading.Event  # set when the job may have ended
    all_found: Callable[[], bool]  # no launch starts once this holds
    work: Callable[[DeviceSession], None]  # each of a device's threads runs it


class DevicePool:
    """A `Runner` on this machine's devices.

    It does one job at a time, and keeps its devices and kernels from one to the next. The supervisor's thread alone
    changes it, but for `started` and the first failure, so it has no lock.
    """

    _job: PoolJob
    selector: Selector

    def __init__(self, machine: Machine, share: Share = ALL) -> None:
        self.machine, self._share = machine, share
        self.started: float | None = None
        self.at_work: list[DeviceSession] = []
        self._used: list[DeviceSession] = []  # in this job
        self._kept: dict[tuple[DeviceInfo, Settings], DeviceSession] = {}
        self._threads: list[threading.Thread] = []
        self._failure: BaseException | None = None
        self._over = threading.Event()
        self._next_reading = 0.0
        self._sensors_read = threading.Event()  # since the last device was started; launches wait for it
        self._unguarded: set[DeviceSession] = set()  # of which the user has been told

    def begin(self, job: PoolJob) -> None:
        """Begin a job, with no device yet."""
        self._job, self.selector = job, Selector(self.machine, job.settings, self._notify, self._share)
        self.started, self._failure, self.at_work, self._used = None, None, [], []
        self._over.clear()
        self._sensors_read.set()

    def _notify(self, text: str) -> None:
        self._job.notify(text)

    def start_devices(self, devices: list[DeviceInfo]) -> None:
        """Start the threads that feed these devices. They get ready at once, and begin to work at the next `poll`.

        So a device that is too hot does no work, nor does any in a job that was cancelled before it began.
        """
        self._sensors_read.clear()
        self._next_reading = 0.0
        for session in map(self._session, devices):
            self.at_work.append(session)
            for _ in range(session.feeder_limit.most):
                self._start_thread(session, self._job.work)

    def start_stand_in(self, info: DeviceInfo, work: Callable[[DeviceSession], None]) -> None:
        """Start one thread on a device that the job doesn't depend on: if it fails, it is not replaced."""
        self._start_thread(self._session(info), work)

    def _start_thread(self, session: DeviceSession, work: Callable[[DeviceSession], None]) -> None:
        (thread := threading.Thread(target=self._work, args=(session, self._job, work), daemon=True)).start()
        self._threads.append(thread)

    def _session(self, info: DeviceInfo) -> DeviceSession:
        settings = self._job.settings
        session = self._kept.get(key := (info, dataclasses.replace(settings, runtime=None)))
        if session is None or session.process.abandoned:
            session = self._kept[key] = DeviceSession(self.machine, info, settings, self._notify, self._may_go_on)
        session.builder.settings = settings
        if session not in self._used:
            vars(session.counters).update(vars(Counters()))  # in place, as its launcher holds it too
            self._used.append(session)
        return session

    def _work(self, session: DeviceSession, job: PoolJob, work: Callable[[DeviceSession], None]) -> None:
        try:
            work(session)
        except BaseException as error:
            if job is self._job:
                self._failure = self._failure or error
        job.wake.set()

    def _may_go_on(self, session: DeviceSession) -> bool:
        """Wait out a pause, and return whether a device may launch again. The first call starts the clock."""
        job = self._job
        self._sensors_read.wait()
        while (session.paused or job.paused.is_set()) and not self._over.wait(PAUSE_TICK):
            pass
        self.started = self.started or time.monotonic()
        if job.all_found():
            job.wake.set()
            return False
        return not self._over.is_set() and not session.process.abandoned

    def poll(self) -> bool:
        if self._failure is not None:
            raise self._failure
        self._replace_abandoned()
        if time.monotonic() < self._next_reading:
            return True
        self._next_reading = time.monotonic() + SENSOR_SECONDS
        if cool := all([self._cool_enough(session) for session in self.at_work]):  # noqa: C419 (reads every sensor)
            self._sensors_read.set()
        return cool

    def _replace_abandoned(self) -> None:
        for session in [session for session in self.at_work if session.process.abandoned]:
            self.at_work.remove(session)
            self.start_devices(self.selector.instead_of(session.info, others_left=bool(self.at_work)))
            if not self.at_work:
                raise DeviceError(f"{session.info}: {session.process.abandoned}")
            others = ", ".join(str(other.info) for other in self.at_work)
            self._notify(f"{session.info}: {session.process.abandoned}. Going on with {others}.")

    def _cool_enough(self, session: DeviceSession) -> bool:
        """Read a device's temperature, and pause or resume it. Return False if the job must stop."""
        settings = self._job.settings
        session.temperature = degrees = self.machine.temperature(session.info) if settings.watch_temperature else None
        # Processors run this hot by design, so only a limit that the user gave binds them.
        usual = STOP_TEMPERATURE * (session.info.kind != "cpu")
        stop = usual if settings.stop_temperature is None else settings.stop_temperature
        if degrees is None:
            if settings.watch_temperature and (stop or settings.pause_temperature) and session not in self._unguarded:
                self._unguarded.add(session)
                self._notify(f"{session.info}: its temperature is not guarded, as {why_unread(session.info)}.")
            session.paused = False
            return True
        if stop and degrees >= stop:
            self._notify(f"{session.info} is at {degrees} °C, and --hwmon-temp-abort is {stop}. Stopping.")
            return False
        if pause := settings.pause_temperature:
            hot = degrees > pause - COOLED_BY if session.paused else degrees >= pause
            if hot != session.paused:
                what = "Pausing it until it cools." if hot else "Going on."
                self._notify(f"{session.info} is at {degrees} °C. {what}")
            session.paused = hot
        return True

    def stop(self, grace: float) -> None:
        self._over.set()
        self._sensors_read.set()
        deadline, threads, self._threads = time.monotonic() + grace, self._threads, []
        for thread in threads:
            thread.join(max(deadline - time.monotonic(), 0))
        failure = self._failure
        if any(thread.is_alive() for thread in threads):  # they must not go on into the next job
            self._close_sessions()
            background_threads.leave(*threads)
        if failure is not None:
            raise failure

    def activity(self) -> Activity:
        all_counters = [session.counters for session in self._used if session.counters.began]
        return Activity(
            [session.report() for session in self._used],
            [session.report() for session in self.at_work],
            sum(counters.under_way for counters in all_counters),
            min((counters.began or 0 for counters in all_counters), default=math.inf),
            max((counters.ended for counters in all_counters), default=-math.inf),
            cooling=any(session.paused for session in self.at_work),
        )

    def _close_sessions(self) -> None:
        while self._kept:
            session = self._kept.popitem()[1]
            session.process.abandoned = session.process.abandoned or "the job is over"
            session.close()

    def close(self) -> None:
        self._close_sessions()
        self.machine.close()
