"""What a job needs of the threads that do its work, on this machine's devices or a cluster's."""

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
from .work.source import TileSource

Refuse = Callable[[NDArray[np.int32], str], None]


@dataclass(frozen=True, eq=False)
class SearchContext:
    """One search, as its executor sees it."""

    source: TileSource
    found_targets: FoundTargets
    settings: Settings
    notify: Callable[[str], None]
    paused: threading.Event
    refuse: Refuse = lambda *_: None  # reports targets that can't be searched here, and why
    wake: threading.Event = field(default_factory=threading.Event)  # set when the search may have ended

    def leave_out_beyond(self, most_memory: int) -> None:
        """Give up the targets of which one hash needs more bytes, and report them. Raise if no other is left."""
        reason, room = "", f"{most_memory / 2**20:,.1f}"
        for format_, ids, need in self.source.leave_out(most_memory, self.notify):
            reason = f"{format_.name}: one guess needs {need / 2**20:,.1f} MiB, and the device can give {room}"
            self.refuse(ids, reason)
        if reason and not self.found_targets.count and not any(self.source.remaining):
            raise InputError(f"no hash fits the memory at hand. {reason}")


@dataclass(frozen=True)
class Activity:
    """What a runner's devices have done in this job."""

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


class Runner(Protocol):
    """The threads that do a source's work, as the `Supervisor` sees them. Only its thread calls these methods."""

    started: float | None  # when the job's clock began to run, by the monotonic clock

    def poll(self) -> bool:
        """Replace what has failed, and return False if the job must stop for now. Raise what must end it.

        It is called many times a second, from the start until `stop`, and must not block.
        """

    def stop(self, grace: float) -> None:
        """Give the work under way so many seconds to end. It is called after the source is closed, and may raise."""

    def activity(self) -> Activity:
        """Return what the devices have done in this job. It is called for each status, and after `stop`."""


class Executor(Runner, Protocol):
    """A runner of tiles. It does one search at a time, and keeps its devices and kernels from one to the next."""

    def start(self, context: SearchContext) -> None:
        """Begin a search. `stop` ends it, even if this raises, and then another may begin."""

    def close(self) -> None:
        """Free the devices, after the last search."""
