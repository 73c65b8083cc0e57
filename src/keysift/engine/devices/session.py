"""One device at work."""

from __future__ import annotations

import contextlib
import functools
import threading
from collections import deque
from collections.abc import Callable
from typing import TYPE_CHECKING

from ...backends.device import Device, DeviceInfo
from ...backends.machine import Machine
from ...events import DeviceReport
from ...job import Settings
from .counters import Counters
from .feeder_limit import FeederLimit
from .kernel_set import KernelBuilder, KernelSet
from .launcher import Launcher
from .memory import Budget
from .planted_answers import Planter
from .process import DeviceProcess
from .proofs import Proofs
from .recovery import Recovery
from .speeds import Speeds

if TYPE_CHECKING:
    from .tile_run import TileRun


class DeviceSession:
    """All that belongs to one device and outlives its process. The device's threads share it."""

    def __init__(
        self,
        machine: Machine,
        info: DeviceInfo,
        settings: Settings,
        notify: Callable[[str], None],
        may_go_on: Callable[[DeviceSession], bool] = lambda _: True,
    ) -> None:
        self.info, self._may_go_on = info, may_go_on
        self.builder = KernelBuilder(info, settings, lambda: machine.open(info), notify)
        self.budget, self.counters = Budget.of(info, settings.device_memory), Counters()
        self.process = DeviceProcess(self.builder, self._new_launcher)
        self.speeds = Speeds(self.builder, self.budget, self.counters)
        self.recovery = Recovery(self.process, self.builder, self.budget, self.speeds)
        self.proofs = Proofs(self.process, self.counters, self.recovery.note_good_work)
        self.planter, self.feeder_limit = Planter(notify), FeederLimit(info)
        self.postponed: deque[TileRun] = deque()  # tiles that wait for a kernel; any of its feeders may finish one
        self.temperature: int | None = None  # only the supervisor's thread sets these two
        self.paused = False
        self.first_tile = threading.Lock()  # one feeder holds it until a tile has been timed, as its size is a guess

    def _new_launcher(self, device: Device) -> Launcher:
        go_on = functools.partial(self._may_go_on, self)
        return Launcher(device, self.info, self.budget, self.counters, self.speeds.launch_seconds, go_on)

    def using(self, expected: KernelSet | None = None) -> contextlib.AbstractContextManager[KernelSet]:
        """Give this thread sole use of the device, as `DeviceProcess.using` does."""
        return self.process.using(expected)

    def close(self) -> None:
        self.process.close()

    def report(self) -> DeviceReport:
        """Return what the device has done in this job, for a status."""
        kernel_set, counters = self.process.kernel_set, self.counters
        kernel = self.speeds.kernel or (kernel_set.current if kernel_set else None)
        return DeviceReport(
            self.info.backend,
            self.info.name,
            self.info.kind,
            vector_width=kernel.variant.width if kernel else 0,
            work_group=kernel.work_group(min(1, len(kernel.stages) - 1)) if kernel else 0,
            tuned=bool(kernel and kernel.tuned),
            launches=counters.launches,
            longest_launch_ms=round(1000 * counters.longest, 3),
            peak_bytes=self.budget.peak,
            tested=counters.tested,
            temperature=self.temperature,
            under_way=round(counters.under_way, 3),
        )
