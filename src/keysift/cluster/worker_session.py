"""One client's place on a worker. It holds devices, kernels and targets from one task to the next."""

from __future__ import annotations

import contextlib
import io
import itertools
import os
import pickle
import threading
import time
import traceback
import weakref
from collections import deque
from collections.abc import Sequence
from typing import NoReturn

from ..backends.machine import Machine
from ..engine.executor import SearchContext
from ..engine.local import LocalExecutor
from ..errors import DeviceError, KeysiftError
from ..formats.definition import Format
from .memory_limit import LimitedMachine, MemoryLimit
from .messages import ANSWER_SECONDS, Opening, Order, Reply, Speed
from .packer import Unpacker
from .range_queue import RangeQueue
from .transport import load_dask
from .worker_options import WorkerOptions

TICK = 0.05


class Endpoint:
    """What a client's tasks call on a worker.

    It is itself the result of a Dask task. Dask drops it when its client lets go or dies, and that frees the devices.

    Orders and replies travel as `BytesIO`, whose `repr` gives nothing away in Dask's logs.
    """

    def __init__(self) -> None:
        worker = load_dask().get_worker()
        self._session = WorkerSession(WorkerOptions.of(worker), MemoryLimit.of(worker))
        self._serials = itertools.count()
        weakref.finalize(self, self._session.close).atexit = False

    def __call__(self, serial: int, *parts: io.BytesIO) -> io.BytesIO | None:
        """Answer an order.

        Return None if one was missed, as when Dask has made the endpoint anew on a worker that started again.
        """
        if serial != next(self._serials):
            return None
        try:
            reply = self._session.exchange(b"".join(part.getvalue() for part in parts))
        except Exception as error:
            self._session.close()
            reply = Reply(failure=_harmless(error))
        return io.BytesIO(pickle.dumps(reply, pickle.HIGHEST_PROTOCOL))

    def __reduce__(self) -> NoReturn:
        raise TypeError("a keysift job's devices can't be moved or spilled")


def _harmless(error: Exception) -> str:
    """Describe an error for the client. The text of an error that isn't ours may quote a hash or a password."""
    if isinstance(error, KeysiftError):
        return str(error)
    place = traceback.extract_tb(error.__traceback__)[-1]
    return f"{type(error).__name__} at {os.path.basename(place.filename)}:{place.lineno}"


class WorkerSession:
    """Runs one client's orders on this machine's devices. Orders come one at a time, so it has no lock."""

    def __init__(self, options: WorkerOptions, memory_limit: MemoryLimit | None = None) -> None:
        machine = LimitedMachine(memory_limit.room) if memory_limit else Machine()
        self._options, self._executor = options, LocalExecutor(machine, options.share)
        self._memory_limit = memory_limit.limit if memory_limit else None
        self._unpacker, self._paused = Unpacker(), threading.Event()
        self._notices: deque[str] = deque()
        self._formats: Sequence[Format] = ()  # of this search
        self._range_queue: RangeQueue | None = None

    def exchange(self, data: bytes) -> Reply:
        """Carry out a packed order, wait a moment for news, and return the reply."""
        order = self._unpacker.unpack(data)
        range_queue = self._open(order.opening) if order.opening else self._range_queue
        assert range_queue is not None
        self._follow(order, range_queue)
        if order.grace is not None:
            self._stop(order.grace)
        elif not order.opening:
            self._wait(range_queue, 0 if order.more else ANSWER_SECONDS)
        notices = [self._notices.popleft() for _ in range(len(self._notices))]
        executor = self._executor
        return Reply(
            None,
            *range_queue.collect(),
            notices,
            {format_.name: self._speed(format_) for format_ in self._formats},
            executor.most_memory,
            executor.activity(),
            executor.started,
            time.monotonic(),
            self._memory_limit,
        )

    def _open(self, opening: Opening) -> RangeQueue:
        self._stop(0)
        self._formats = opening.formats
        self._range_queue = range_queue = RangeQueue(opening.targets, self._notices.append)
        settings = self._options.combine(opening.settings)
        self._executor.start(
            SearchContext(range_queue, range_queue.found_targets, settings, self._notices.append, self._paused)
        )
        return range_queue

    def _follow(self, order: Order, range_queue: RangeQueue) -> None:
        (self._paused.set if order.paused else self._paused.clear)()
        range_queue.found_targets.close(order.found)
        for range_ in order.ranges:
            range_queue.add(range_)

    def _wait(self, range_queue: RangeQueue, seconds: float) -> None:
        deadline = time.monotonic() + seconds
        while self._executor.poll():
            if time.monotonic() >= deadline or range_queue.wait_for_news(TICK):
                return
        raise DeviceError(self._notices.pop().removesuffix(". Stopping."))

    def _speed(self, format_: Format) -> Speed:
        devices = [session.speeds for session in self._executor.at_work]
        largest = max((speeds.tile_size(format_) for speeds in devices), key=lambda tile_size: tile_size.work)
        return Speed(largest, sum(speeds.rates.get(format_, 0) for speeds in devices))

    def _stop(self, grace: float) -> None:
        if (range_queue := self._range_queue) is not None:
            self._range_queue = None
            range_queue.close()
            try:
                self._executor.stop(grace)
            finally:
                range_queue.found_targets.verifier.close()

    def close(self) -> None:
        with contextlib.suppress(Exception), contextlib.closing(self._executor):  # no one is left to tell
            self._stop(0)
