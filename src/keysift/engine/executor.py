"""What a search needs of those who do its work: this machine's devices, or a cluster's."""

from __future__ import annotations

import math
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError
from ..events import DeviceReport
from ..job import Settings
from .work.found_targets import FoundTargets
from .work.scheduler import Scheduler

Refuse = Callable[[NDArray[np.int32], str], None]


@dataclass(frozen=True, eq=False)
class Assignment:
    """One search, as its executor sees it."""

    scheduler: Scheduler
    found_targets: FoundTargets
    settings: Settings
    notify: Callable[[str], None]
    paused: threading.Event
    refuse: Refuse = lambda *_: None  # reports targets that can't be searched here, and why
    wake: threading.Event = field(default_factory=threading.Event)  # set when the search may have ended

    def leave_out_beyond(self, most_memory: int) -> None:
        """Give up the targets of which one hash needs more, and make up for those that an earlier run gave up."""
        for part in self.scheduler.parts:
            if part.too_large is not None and part.too_large <= most_memory:
                self.notify(
                    f"{part.format.name}: hashes that were left out for lack of memory fit now. Starting again."
                )
                self.scheduler.start_again(part)
        reason, room = "", f"{most_memory / 2**20:,.1f}"
        for format_, ids, need in self.scheduler.leave_out(most_memory):
            reason = f"{format_.name}: one guess needs {need / 2**20:,.1f} MiB, and the device can give {room}"
            self.refuse(ids, reason)
        if reason and not self.found_targets.count and not any(part.remaining for part in self.scheduler.parts):
            raise InputError(f"no hash fits the memory at hand. {reason}")


@dataclass(frozen=True)
class Gauge:
    """What an executor has done in this search."""

    devices: list[DeviceReport] = field(default_factory=list)  # those that have failed too
    at_work: list[DeviceReport] = field(default_factory=list)
    under_way: float = 0  # pairs in a long loop, times the share of it that they are through
    began: float = math.inf  # the first launch and the last, by the monotonic clock
    ended: float = -math.inf
    cooling: bool = False

    @property
    def seconds(self) -> float:
        return max(self.ended - self.began, 0)

    @property
    def tested(self) -> int:
        return sum(device.tested for device in self.devices)


class Executor(Protocol):
    """It does one search at a time, and keeps its devices and kernels from one to the next."""

    started: float | None  # when the search's clock began to run, by the monotonic clock

    def start(self, assignment: Assignment) -> None: ...

    def tend(self) -> bool:
        """Called many times a second. False if the search must stop for now; raises what must end it."""

    def stop(self, grace: float) -> None:
        """After the scheduler is closed. Work under way has so many seconds to end. Raises as `tend` does."""

    def gauge(self) -> Gauge: ...

    def close(self) -> None: ...
