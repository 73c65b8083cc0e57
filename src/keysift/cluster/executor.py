"""A cluster's workers as an executor: it enrols those that join, and lets go of those that leave or fail."""

from __future__ import annotations

import math
import threading
import time

from .. import background_threads
from ..engine.executor import Assignment, Gauge
from ..errors import DeviceError
from . import channel
from .channel import Channel, Lost, Unfit
from .links import Link
from .member import Member, Outgrown
from .messages import ANSWER_SECONDS

ROLL_CALL = 0.5  # seconds between looks at the scheduler's list of workers
MUSTER, LOCAL_MUSTER = 3.0, 30.0  # seconds that the first worker to be ready waits for the others


class ClusterExecutor:
    _assignment: Assignment

    def __init__(self, link: Link) -> None:
        self._link = link
        self._channels: dict[str, Channel] = {}  # these two outlast a search
        self._unfit: dict[str, str] = {}  # and why
        self._reset()

    def _reset(self) -> None:
        self.started: float | None = None
        self._roll: set[str] | None = None  # the workers' addresses
        self._caller: threading.Thread | None = None
        self._members: dict[str, tuple[Member, threading.Thread]] = {}
        self._former: list[Member] = []
        self._outgrown: dict[str, str] = {}
        self._notices: list[str] = []
        self._failure: BaseException | None = None
        self._go, self._over = threading.Event(), threading.Event()
        self._first_ready: float | None = None
        self._last_hope, self._waiting = time.monotonic(), False

    def start(self, assignment: Assignment) -> None:
        self._reset()
        self._assignment = assignment
        if self._link.warning:
            assignment.notify(self._link.warning)
            self._link.warning = None
        if not assignment.found_targets.all_found.is_set():
            self._caller = threading.Thread(target=self._call_roll, args=(self._over,), daemon=True)
            self._caller.start()

    def _call_roll(self, over: threading.Event) -> None:
        """Its own thread, as connecting or asking can take long, and the search must stay interruptible."""
        try:
            while not over.is_set():
                self._roll = self._link.workers()
                self._assignment.wake.set()
                over.wait(ROLL_CALL if self._go.is_set() else ROLL_CALL / 5)
        except BaseException as error:
            if not over.is_set():
                self._failure = error

    def tend(self) -> bool:
        if self._failure is not None:
            raise self._failure
        if (roll := self._roll) is None:
            self._last_hope = time.monotonic()
            return True
        self._follow(roll)
        self._release_ended()
        ready = [
            member
            for member, _ in self._members.values()
            if member.most_memory is not None and not member.channel.closed.is_set()
        ]
        if ready and not self._go.is_set():
            self._muster(ready)
        self._watch_numbers(roll, len(ready))
        if self.started is None and (first := min((member.started for member in ready), default=math.inf)) < math.inf:
            self.started = first
        return True

    def _follow(self, roll: set[str]) -> None:
        for address in self._channels.keys() - roll:
            self._channels.pop(address).close()
        for reasons in (self._unfit, self._outgrown):
            for address in reasons.keys() - roll:
                del reasons[address]
        for address in sorted(roll.difference(self._members, self._unfit, self._outgrown)):
            if address not in self._channels:
                self._channels[address] = Channel(self._link.client(), address)
            member = Member(address.rpartition("://")[2], self._channels[address], self._assignment, self._go)
            self._members[address] = member, (thread := threading.Thread(target=member.run, daemon=True))
            thread.start()

    def _release_ended(self) -> None:
        for address, (member, thread) in list(self._members.items()):
            if thread.is_alive() or (end := member.end) is None:
                continue
            self._former.append(self._members.pop(address)[0])
            self._hang_up(address)
            if isinstance(end, Unfit):
                (self._outgrown if isinstance(end, Outgrown) else self._unfit)[address] = str(end)
                self._notices.append(f"Refusing the worker {member.name}: {end}.")
            elif not isinstance(end, Lost):
                raise end
            elif member.most_memory is not None:
                self._notices.append(f"The worker {member.name} {end}. Its unfinished ranges will be done again.")

    def _hang_up(self, address: str) -> None:
        if address in self._channels:
            self._channels.pop(address).close()

    def _muster(self, ready: list[Member]) -> None:
        """They start together: so a short job is shared too, and targets are given up only if no worker has room."""
        now, expected = time.monotonic(), self._link.workers_expected
        self._first_ready = self._first_ready or now
        everyone = len(ready) == len(self._members) and len(ready) + len(self._unfit) >= (expected or 0)
        if everyone or now - self._first_ready > (MUSTER if expected is None else LOCAL_MUSTER):
            self._assignment.leave_out_beyond(max(member.most_memory or 0 for member in ready))
            self._go.set()

    def _watch_numbers(self, roll: set[str], ready: int) -> None:
        """Say what has become of workers, and when none is left."""
        notify, now, expected = self._assignment.notify, time.monotonic(), self._link.workers_expected
        reasons = [*self._unfit.values(), *self._outgrown.values()]
        if expected is not None and len(reasons) >= expected:
            raise DeviceError(f"no local worker is left: {reasons[-1] if reasons else 'their processes have ended'}")
        while self._notices and (expected is None or self._go.is_set()):  # else they may yet make one error
            notify(self._notices.pop(0))
        if ready:
            if self._waiting:
                notify("A worker is ready. Going on.")
            self._last_hope, self._waiting = now, False
        elif not self._waiting and now - self._last_hope > (channel.SILENCE if self._members or expected else 0):
            notify(
                "The cluster has no worker that can run this job. Waiting for one; `keysift cluster join` starts it."
            )
            self._waiting, self.started = True, self.started or now  # so that a time limit still ends the job

    def stop(self, grace: float) -> None:
        self._over.set()
        if self._caller is not None:
            background_threads.leave(self._caller)
        for member, _ in self._members.values():
            member.grace = grace / 2
        self._go.set()
        deadline = time.monotonic() + ANSWER_SECONDS + grace
        for address, (member, thread) in self._members.items():
            if member.most_memory is not None:
                thread.join(max(deadline - time.monotonic(), 0))
            if thread.is_alive() or member.end is not None:
                self._hang_up(address)
                background_threads.leave(thread)
        for member, _ in self._members.values():
            if member.end is not None and not isinstance(member.end, Lost | Unfit):
                raise member.end

    def gauge(self) -> Gauge:
        present = [member.gauge for member, _ in self._members.values()]
        gauges = [*(member.gauge for member in self._former), *present]
        return Gauge(
            [device for gauge in gauges for device in gauge.devices],
            [device for gauge in present for device in gauge.at_work],
            sum(gauge.under_way for gauge in present),
            min((gauge.began for gauge in gauges), default=math.inf),
            max((gauge.ended for gauge in gauges), default=-math.inf),
            any(gauge.cooling for gauge in present),
        )

    def close(self) -> None:
        while self._channels:
            self._channels.popitem()[1].close()
        self._link.close()
