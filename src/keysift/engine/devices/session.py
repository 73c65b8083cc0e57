"""One device at work: its process, what is known of its speed, and what to do when it fails."""

from __future__ import annotations

import contextlib
import functools
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from ...backends import variants
from ...backends.device import DeviceInfo
from ...backends.machine import Machine
from ...errors import DeviceError, DeviceLost, OutOfMemory, WrongResults
from ...events import DeviceReport
from ...formats.definition import Format
from ...job import Settings
from ..work.scheduler import Scheduler, Tile, TileSize
from .feeder_limit import FeederLimit
from .kernel_set import KernelSet, Plans
from .launcher import Kernel, Launcher, Meter
from .memory import Budget, OverBudget
from .planted_answers import Planter

LAUNCH_MS, WATCHDOG_LAUNCH_MS = 100, 20
TILE_SECONDS, PROOF_SECONDS = 0.35, 0.6  # with the checkpoint's interval, these bound the work that a kill loses
MOST_UNPROVEN = 8  # tiles; each keeps its window in memory
MOST_FAULTS = 6  # in a row, with no good work between


class Abandoned(DeviceError):
    """Nothing more is to be tried on this device."""


class Stale(Exception):
    """The work was prepared for a process that has since been replaced."""


@dataclass(frozen=True)
class Finished:
    tile: Tile
    kernels: frozenset[Kernel]
    rejected: int


class DeviceSession:
    def __init__(
        self,
        machine: Machine,
        info: DeviceInfo,
        settings: Settings,
        notify: Callable[[str], None],
        may_go_on: Callable[[DeviceSession], bool] = lambda _: True,
    ) -> None:
        self.info, self.notify, self._may_go_on = info, notify, may_go_on
        self.plans = Plans(info, settings, lambda: machine.open(info), notify)
        self.budget, self.meter, self.feeder_limit = Budget.of(info, settings.device_memory), Meter(), FeederLimit(info)
        self.planter = Planter(notify)
        self.launch_seconds = (settings.launch_ms or (WATCHDOG_LAUNCH_MS if info.watchdog else LAUNCH_MS)) / 1000
        self.temperature: int | None = None
        self.paused = False
        self.abandoned: str | None = None
        self.kernel_set: KernelSet | None = None
        self.kernel: Kernel | None = None  # that last ran a tile
        self.rates: dict[Format, float] = {}  # MD5 blocks a second
        self._fills: dict[Format, int] = {}
        self.opening = threading.Lock()  # held for the first tile, whose size is only a guess
        self._lock = threading.Lock()
        self._unproven: list[Finished] = []
        self._filing = threading.Lock()  # to add to those, without waiting for the device
        self._proven_at = self._proof_seconds = 0.0
        self._proof_awaited = False
        self._faults = 0
        self._crashes: Counter[object] = Counter()

    @contextlib.contextmanager
    def using(self, expected: KernelSet | None = None) -> Iterator[KernelSet]:
        """Sole use of the device. Its process starts if need be.

        Other threads may come between a failure and `recover`. They get the same error, or else an empty device.
        """
        with self._lock:
            if self.abandoned:
                raise Abandoned(self.abandoned)
            if expected not in (None, self.kernel_set):
                raise Stale
            kernel_set = self.kernel_set or self._open()
            if kernel_set.failure is not None:
                raise kernel_set.failure
            try:
                yield kernel_set
            except OutOfMemory:
                with contextlib.suppress(DeviceError):
                    kernel_set.launcher.memory.release()
                raise
            except DeviceError as error:
                kernel_set.failure = error
                raise

    def _open(self) -> KernelSet:
        device, go_on = self.plans.open_device(), functools.partial(self._may_go_on, self)
        launcher = Launcher(device, self.info, self.budget, self.meter, self.launch_seconds, go_on)
        self.kernel_set = kernel_set = KernelSet(self.plans, launcher)
        if self.abandoned:  # meanwhile
            self.close()
            raise Abandoned(self.abandoned)
        return kernel_set

    def fill(self, format_: Format) -> int:
        """The pairs that keep the device busy."""
        if (fill := self._fills.get(format_)) is None:
            width = variants.usual(self.info, format_.kernel_hints, self.plans.overrides).width
            threads = (
                1
                if self.info.backend == "cpu"
                else 32
                if format_.kernel_hints.shared_bytes or self.info.kind == "cpu"
                else 512
            )
            fill = self.info.units * (1 if format_.memory else threads * width)
        if format_.password_rules.by_length and self.info.kind == "cpu":
            fill *= 16  # each length pads out its last group
        return fill

    def tile_size(self, format_: Format) -> TileSize:
        first = 0 if format_ in self.rates else 1e6 * self.info.units
        work = self.rates.get(format_, 0) * max(TILE_SECONDS, self.launch_seconds) + first
        return TileSize(work, self.fill(format_), self.budget.table_room)

    def learn(self, kernel: Kernel, fill: int, work: float, seconds: float) -> None:
        format_ = kernel.spec.format
        self.kernel, self._fills[format_] = kernel, fill
        rate, old = work / max(seconds, 1e-6), self.rates.get(format_, 0)
        if rate > old or seconds > TILE_SECONDS / 4:  # a scrap of work says nothing against the rate
            self.rates[format_] = rate

    def finish(self, kernel_set: KernelSet, finished: Finished) -> None:
        with self._filing:
            if kernel_set is not self.kernel_set:
                raise Stale
            self._unproven.append(finished)

    def _proof_due(self) -> bool:
        since = time.monotonic() - self._proven_at
        if len(self._unproven) >= MOST_UNPROVEN:
            return since >= 20 * self._proof_seconds
        return since >= max(PROOF_SECONDS, 50 * self._proof_seconds)

    def prove(self, scheduler: Scheduler, *, now: bool) -> None:
        """Finished tiles count as done only once their kernels have found known answers after them."""
        if not self._unproven or not (now or (self._proof_due() and not self._proof_awaited)):
            return
        self._proof_awaited = True  # so the other threads prepare tiles, and don't wait here too
        with self.using() as kernel_set:
            start, tiles, self._proof_awaited = time.monotonic(), list(self._unproven), False
            self._proven_at = start
            if not tiles:  # another thread was first
                return
            for kernel in {kernel for finished in tiles for kernel in finished.kernels}:
                kernel_set.current = kernel
                self.plans.self_test(kernel_set.launcher, kernel)
            del self._unproven[: len(tiles)]
            for finished in tiles:
                scheduler.settle(finished.tile, done=True, rejected=finished.rejected)
            self._faults, self._proven_at, self.meter.proven = 0, time.monotonic(), True
            self._proof_seconds = self._proven_at - start

    def vouch(self) -> None:
        """Note good work that its caller has checked by itself."""
        self._faults = 0

    def recover(self, error: DeviceError, kernel_set: KernelSet | None, scheduler: Scheduler | None = None) -> None:
        """Step down one rung, and say so. `kernel_set` is the one that was in use when the work began."""
        with self._lock:
            if self.abandoned or kernel_set not in (None, self.kernel_set):  # another thread has seen to it
                return
            if isinstance(error, OutOfMemory) and self.budget.shrink():
                if not isinstance(error, OverBudget) and not self._crashes["memory"]:
                    self.notify(f"{self.info}: an allocation failed ({error}). Going on in smaller pieces.")
                    self._crashes["memory"] += 1
                return
            self._faults += 1
            kernel = self.kernel_set.current if self.kernel_set else None
            self.close()
            while scheduler and self._unproven:
                scheduler.settle(self._unproven.pop().tile, done=False)
            if isinstance(error, OutOfMemory):
                self.abandoned = f"too little memory: {error}"
            elif self._faults >= MOST_FAULTS or not isinstance(error, DeviceLost | WrongResults):
                self.abandoned = str(error)
            else:
                self._step_down(error, kernel)

    def _step_down(self, error: DeviceError, kernel: Kernel | None) -> None:
        blamed = kernel and (kernel.spec, kernel.variant)
        self._crashes[blamed] += 1
        if isinstance(error, WrongResults):
            self.notify(f"{self.info} gave wrong results: {error}. Redoing its work since the last good check.")
        else:
            self.launch_seconds /= 2
            self.notify(f"{self.info} failed: {error}. Starting a new process for it, and redoing its work.")
        if blamed and (isinstance(error, WrongResults) or self._crashes[blamed] > 1):
            self.plans.ban(*blamed, f"{self.info} can't be trusted with a kernel: {error}")

    def close(self) -> None:
        with self._filing:
            kernel_set, self.kernel_set, self._proof_awaited = self.kernel_set, None, False
        if kernel_set is not None:
            kernel_set.close()

    def report(self) -> DeviceReport:
        kernel, meter = self.kernel or (self.kernel_set.current if self.kernel_set else None), self.meter
        return DeviceReport(
            self.info.backend,
            self.info.name,
            self.info.kind,
            vector_width=kernel.variant.width if kernel else 0,
            work_group=kernel.work_group(min(1, len(kernel.stages) - 1)) if kernel else 0,
            tuned=bool(kernel and kernel.tuned),
            launches=meter.launches,
            longest_launch_ms=round(1000 * meter.longest, 3),
            peak_bytes=self.budget.peak,
            tested=meter.tested,
            temperature=self.temperature,
        )
