"""The client's line to one worker: Dask tasks that are pinned to it, one at a time.

The tasks call only the standard library by name. So the scheduler needs no keysift, and a worker of any
version can be asked which it has.
"""

from __future__ import annotations

import copy
import io
import itertools
import math
import operator
import pickle
import pkgutil
import threading
import uuid
from collections.abc import Callable
from typing import Any

from . import identity
from .addresses import is_private
from .messages import Order, Reply
from .packer import Packer
from .transport import DaskClient

ENDPOINT = f"{__package__}.worker_session:Endpoint"
SILENCE = 30.0  # seconds without an answer, after which a worker's ranges go to others
OPENING = 120.0  # for the first answer of a search, which waits for the drivers
SLOWEST_LINK = 200_000  # bytes a second; a large order gets that much longer
PART = 8 << 20  # Dask warns of a task that is much larger
TICK = 0.1


class Unfit(Exception):
    """This worker is of no use, and the text says why."""


class Lost(Exception):
    """This worker has left or hangs. If it answers again, it can start afresh."""


class Channel:
    """The connection to one worker. It outlasts a search. One thread exchanges messages, and any may close it."""

    def __init__(self, client: DaskClient, address: str) -> None:
        self._client, self._address = client, address
        self.packer = Packer()
        self.closed = threading.Event()
        self._endpoint: Any = None
        self._serials = itertools.count()

    def exchange(self, order: Order) -> Reply:
        """Send an order, and return the worker's reply. Raise `Lost` or `Unfit` if there is none."""
        self._endpoint = endpoint = self._endpoint or self._open_endpoint()
        data = self.packer.pack(order)
        *first, last = (io.BytesIO(data[start : start + PART]) for start in range(0, len(data), PART))
        parts = [*(self._submit(copy.copy, part) for part in first), last]
        task = self._submit(operator.call, endpoint, next(self._serials), *parts)
        answer = self._result(task, (OPENING if order.opening else SILENCE) + len(data) / SLOWEST_LINK)
        if answer is None:
            raise Lost("has started again")
        reply: Reply = pickle.load(answer)
        if reply.failure is not None:
            raise Unfit(reply.failure)
        return reply

    def _open_endpoint(self) -> Any:
        """Check the worker's encryption and version, and return the task that holds its `Endpoint`."""
        if not is_private(self._address):
            raise Unfit("it is reached without TLS")
        try:
            theirs = self._result(self._submit(pkgutil.resolve_name, identity.NAME), math.inf)
        except Unfit:
            theirs = "no keysift that can join a cluster"
        if theirs != identity.IDENTITY:
            raise Unfit(f"it has {theirs}, and this is {identity.IDENTITY}. Install the same version on every machine")
        return self._submit(operator.call, self._submit(pkgutil.resolve_name, ENDPOINT))

    def _submit(self, function: Callable[..., Any], *arguments: object) -> Any:
        try:
            return self._client.submit(function, *arguments, key=f"keysift-{uuid.uuid4().hex}", workers=[self._address])
        except Exception:  # Dask has no narrower type for a lost scheduler
            raise Lost("can't be reached") from None

    def _result(self, task: Any, seconds: float) -> Any:
        """Wait so long for a task's result. One that is pinned to a worker that has left would wait for ever."""
        ended, waited = threading.Event(), 0.0
        task.add_done_callback(lambda _: ended.set())
        try:
            while not ended.wait(TICK):
                waited += TICK  # not by the clock, which goes on while this process is suspended
                if self._is_cut() or waited > seconds:
                    raise TimeoutError
            return task.result(SILENCE)
        except Exception as error:
            if task.status == "error" and type(error).__name__ != "KilledWorker":
                raise Unfit(f"keysift failed on it with {type(error).__name__}") from None
            if self._is_cut() or not isinstance(error, TimeoutError):
                raise Lost("has left") from None
            raise Lost(f"has not answered for {SILENCE:.0f} s") from None
        finally:
            task.release()

    def _is_cut(self) -> bool:
        return self.closed.is_set() or self._client.status != "running"

    def close(self) -> None:
        """Let go of the worker, which then frees its devices and forgets the targets."""
        self.closed.set()
        if self._endpoint is not None:
            self._endpoint.release()
