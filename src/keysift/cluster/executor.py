"""A cluster's workers as an executor: it enrols those that join, and lets go of those that leave or fail."""

from __future__ import annotations

import contextlib
import math
import threading
import time

from .. import background_threads
from ..engine.executor import Activity, SearchContext
from ..errors import ClusterError, DeviceError
from . import channel
from .channel import Channel, Lost, Unfit
from .links import Link, SchedulerLost
from .messages import ANSWER_SECONDS
from .remote_worker import RemoteWorker, TooLittleMemory
from .transport import DaskClient

LISTING_SECONDS = 0.5  # seconds between looks at the scheduler's list of workers
RETURN_WAIT = 60.0  # seconds that a lost scheduler has to come back
START_WAIT, LOCAL_START_WAIT = 3.0, 30.0  # seconds that the first worker to be ready waits for the others


class ClusterExecutor:
    """The `Executor` that runs a `RemoteWorker` thread for each of a cluster's workers.

    It has no lock: the supervisor's thread keeps the lists, and other threads only replace single values.
    """

    _context: SearchContext

    def __init__(self, link: Link) -> None:
        self._link = link
        self._channels: dict[str, Channel] = {}  # these two outlast a search
        self._unfit: dict[str, str] = {}  # and why
        self._reset()

    def _reset(self) -> None:
        self.started: float | None = None
        self._listing: tuple[DaskClient, set[str]] | None = None  # the workers' addresses, and the client for them
        self._scheduler_away = False
        self._lister: threading.Thread | None = None
        self._workers: dict[str, tuple[RemoteWorker, threading.Thread]] = {}
        self._former: list[RemoteWorker] = []
        self._too_small: dict[str, str] = {}
        self._notices: list[str] = []
        self._failure: BaseException | None = None
        self._go, self._over = threading.Event(), threading.Event()
        self._first_ready: float | None = None
        self._last_ready, self._waiting = time.monotonic(), False

    def start(self, context: SearchContext) -> None:
        self._reset()
        self._context = context
        if self._link.warning:
            context.notify(self._link.warning)
            self._link.warning = None
        if not context.found_targets.all_found.is_set():
            self._lister = threading.Thread(target=self._list_workers, args=(self._over,), daemon=True)
            self._lister.start()

    def _list_workers(self, over: threading.Event) -> None:
        """Keep asking for the workers' addresses.

        It has its own thread, as connecting or asking can take long, and the search must stay interruptible.
        """
        try:
            while not over.is_set():
                try:
                    self._listing = self._link.workers()
                except SchedulerLost:
                    if not self._await_scheduler(over):
                        raise
                self._context.wake.set()
                over.wait(LISTING_SECONDS if self._go.is_set() else LISTING_SECONDS / 5)
        except BaseException as error:
            if not over.is_set():
                self._failure = error

    def _await_scheduler(self, over: threading.Event) -> bool:
        """Let go of all workers, and return whether the scheduler comes back in time."""
        if over.is_set() or not self._link.may_return:
            return False
        self._scheduler_away, self._listing = True, (None, set())
        self._context.notify(f"Lost the cluster's scheduler. Waiting up to {RETURN_WAIT:.0f} s for it to come back.")
        deadline = time.monotonic() + RETURN_WAIT
        while not over.wait(LISTING_SECONDS) and self._link.may_return and time.monotonic() < deadline:
            with contextlib.suppress(ClusterError):
                self._link.workers()
                if not over.is_set():
                    self._context.notify("The scheduler is back. The unfinished ranges will be done again.")
                    self._scheduler_away = False
                return True
        return False

    def poll(self) -> bool:
        if self._failure is not None:
            raise self._failure
        if (listing := self._listing) is None:
            self._last_ready = time.monotonic()
            return True
        self._follow(*listing)
        self._release_ended()
        ready = [
            worker
            for worker, _ in self._workers.values()
            if worker.most_memory is not None and not worker.channel.closed.is_set()
        ]
        if ready and not self._go.is_set():
            self._start_together(ready)
        self._report_workers(len(ready))
        if self.started is None and (first := min((worker.started for worker in ready), default=math.inf)) < math.inf:
            self.started = first
        return True

    def _follow(self, client: DaskClient, addresses: set[str]) -> None:
        """Forget the workers that have left, and start a thread for each new one."""
        for address in self._channels.keys() - addresses:
            self._channels.pop(address).close()
        for reasons in (self._unfit, self._too_small):
            for address in reasons.keys() - addresses:
                del reasons[address]
        for address in sorted(addresses.difference(self._workers, self._unfit, self._too_small)):
            if address not in self._channels:
                self._channels[address] = Channel(client, address)
            worker = RemoteWorker(address.rpartition("://")[2], self._channels[address], self._context, self._go)
            self._workers[address] = worker, (thread := threading.Thread(target=worker.run, daemon=True))
            thread.start()

    def _release_ended(self) -> None:
        """Let go of the workers whose threads have failed, and note why."""
        for address, (worker, thread) in list(self._workers.items()):
            if thread.is_alive() or (end := worker.end) is None:
                continue
            self._former.append(self._workers.pop(address)[0])
            self._close_channel(address)
            if isinstance(end, Unfit):
                (self._too_small if isinstance(end, TooLittleMemory) else self._unfit)[address] = str(end)
                self._notices.append(f"Refusing the worker {worker.name}: {end}.")
            elif not isinstance(end, Lost):
                raise end
            elif worker.most_memory is not None and not self._scheduler_away:
                self._notices.append(f"The worker {worker.name} {end}. Its unfinished ranges will be done again.")

    def _close_channel(self, address: str) -> None:
        if address in self._channels:
            self._channels.pop(address).close()

    def _start_together(self, ready: list[RemoteWorker]) -> None:
        """Let the workers begin once all are ready, or the wait is over.

        So a short job is shared too, and targets are given up only if no worker has room.
        """
        now, expected = time.monotonic(), self._link.workers_expected
        self._first_ready = self._first_ready or now
        everyone = len(ready) == len(self._workers) and len(ready) + len(self._unfit) >= (expected or 0)
        if everyone or now - self._first_ready > (START_WAIT if expected is None else LOCAL_START_WAIT):
            self._context.leave_out_beyond(max(worker.most_memory or 0 for worker in ready))
            self._go.set()

    def _report_workers(self, ready: int) -> None:
        """Say what has become of workers, and when none is left."""
        notify, now, expected = self._context.notify, time.monotonic(), self._link.workers_expected
        reasons = [*self._unfit.values(), *self._too_small.values()]
        if expected is not None and len(reasons) >= expected:
            raise DeviceError(f"no local worker is left: {reasons[-1] if reasons else 'their processes have ended'}")
        self._send_notices()
        if ready:
            if self._waiting:
                notify("A worker is ready. Going on.")
            self._last_ready, self._waiting = now, False
        elif self._scheduler_away:
            self._waiting, self.started = True, self.started or now
        elif not self._waiting and now - self._last_ready > (channel.SILENCE if self._workers or expected else 0):
            notify(
                "The cluster has no worker that can run this job. Waiting for one; `keysift cluster join` starts it."
            )
            self._waiting, self.started = True, self.started or now  # so that a time limit still ends the job

    def _send_notices(self) -> None:
        """Tell of the workers that were let go. Before local ones have begun, these may yet make one error instead."""
        while self._notices and (self._link.workers_expected is None or self._go.is_set()):
            self._context.notify(self._notices.pop(0))

    def stop(self, grace: float) -> None:
        try:  # the others may have finished the job since the last poll
            self._release_ended()
            self._send_notices()
        finally:
            self._stop_workers(grace)

    def _stop_workers(self, grace: float) -> None:
        self._over.set()
        if self._lister is not None:
            background_threads.leave(self._lister)
        for worker, _ in self._workers.values():
            worker.grace = grace / 2
        self._go.set()
        deadline = time.monotonic() + ANSWER_SECONDS + grace
        for address, (worker, thread) in self._workers.items():
            if worker.most_memory is not None:
                thread.join(max(deadline - time.monotonic(), 0))
            if thread.is_alive() or worker.end is not None:
                self._close_channel(address)
                background_threads.leave(thread)
        for worker, _ in self._workers.values():
            if worker.end is not None and not isinstance(worker.end, Lost | Unfit):
                raise worker.end

    def activity(self) -> Activity:
        present = [worker.activity for worker, _ in self._workers.values()]
        activities = [*(worker.activity for worker in self._former), *present]
        return Activity(
            [device for activity in activities for device in activity.devices],
            [device for activity in present for device in activity.at_work],
            sum(activity.under_way for activity in present),
            min((activity.began for activity in activities), default=math.inf),
            max((activity.ended for activity in activities), default=-math.inf),
            any(activity.cooling for activity in present),
        )

    def close(self) -> None:
        while self._channels:
            self._channels.popitem()[1].close()
        self._link.close()
