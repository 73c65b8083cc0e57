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
from collections.abc import Iterable
from typing import NoReturn

from ..backends.machine import Machine
from ..engine.executor import Assignment
from ..engine.local import LocalCrew
from ..errors import DeviceError, KeysiftError
from ..formats import all_formats
from ..formats.definition import Format
from .messages import ANSWER_SECONDS, Opening, Order, Pace, Reply
from .offer import Offer
from .packer import Unpacker
from .range_queue import Backlog
from .transport import load_dask

TICK = 0.05


class Seat:
    """The result of a Dask task. Dask drops it when its client lets go or dies, and that frees the devices.

    Orders and replies travel as `BytesIO`, whose `repr` gives nothing away in Dask's logs.
    """

    def __init__(self) -> None:
        self._node = Node(Offer.of(load_dask().get_worker()))
        self._serials = itertools.count()
        weakref.finalize(self, self._node.close).atexit = False

    def __call__(self, serial: int, *parts: io.BytesIO) -> io.BytesIO | None:
        """None if an order was missed, as when Dask has made the seat anew on a worker that started again."""
        if serial != next(self._serials):
            return None
        try:
            reply = self._node.exchange(b"".join(part.getvalue() for part in parts))
        except Exception as error:
            self._node.close()
            reply = Reply(failure=_harmless(error))
        return io.BytesIO(pickle.dumps(reply, pickle.HIGHEST_PROTOCOL))

    def __reduce__(self) -> NoReturn:
        raise TypeError("a keysift job's devices can't be moved or spilled")


def _harmless(error: Exception) -> str:
    """The text of an error that isn't ours may quote a hash or a password."""
    if isinstance(error, KeysiftError):
        return str(error)
    place = traceback.extract_tb(error.__traceback__)[-1]
    return f"{type(error).__name__} at {os.path.basename(place.filename)}:{place.lineno}"


class Node:
    def __init__(self, offer: Offer, machine: Machine | None = None) -> None:
        self._offer, self._crew = offer, LocalCrew(machine or Machine(), offer.share)
        self._unpacker, self._paused = Unpacker(), threading.Event()
        self._notices: deque[str] = deque()
        self._formats: set[Format] = set()  # that have run here
        self._backlog: Backlog | None = None

    def exchange(self, data: bytes) -> Reply:
        order = self._unpacker.unpack(data)
        backlog = self._open(order.opening) if order.opening else self._backlog
        assert backlog is not None
        self._follow(order, backlog)
        if order.grace is not None:
            self._stop(order.grace)
        elif not order.opening:
            self._wait(backlog, 0 if order.more else ANSWER_SECONDS)
        notices = [self._notices.popleft() for _ in range(len(self._notices))]
        paces = self._paces(all_formats() if order.opening else self._formats)
        crew = self._crew
        return Reply(
            None, *backlog.collect(), notices, paces, crew.most_memory, crew.gauge(), crew.started, time.monotonic()
        )

    def _open(self, opening: Opening) -> Backlog:
        self._stop(0)
        self._backlog = backlog = Backlog(opening.targets, self._notices.append)
        settings = self._offer.settle(opening.settings)
        self._crew.start(Assignment(backlog, backlog.findings, settings, self._notices.append, self._paused))
        return backlog

    def _follow(self, order: Order, backlog: Backlog) -> None:
        (self._paused.set if order.paused else self._paused.clear)()
        backlog.findings.close(order.found)
        for range_ in order.ranges:
            self._formats.add(range_.wanted.targets.format)
            backlog.add(range_, self._crew.most_memory)

    def _wait(self, backlog: Backlog, seconds: float) -> None:
        deadline = time.monotonic() + seconds
        while self._crew.tend():
            if time.monotonic() >= deadline or backlog.wait_for_news(TICK):
                return
        raise DeviceError(self._notices.pop().removesuffix(". Stopping."))

    def _paces(self, formats: Iterable[Format]) -> dict[str, Pace]:
        rigs = self._crew.at_work
        return {
            format_.name: Pace(
                max((rig.appetite(format_) for rig in rigs), key=lambda appetite: appetite.work),
                sum(rig.rates.get(format_, 0) for rig in rigs),
            )
            for format_ in formats
        }

    def _stop(self, grace: float) -> None:
        if (backlog := self._backlog) is not None:
            self._backlog = None
            backlog.close()
            try:
                self._crew.stop(grace)
            finally:
                backlog.findings.verifier.close()

    def close(self) -> None:
        with contextlib.suppress(Exception), contextlib.closing(self._crew):  # no one is left to tell
            self._stop(0)
