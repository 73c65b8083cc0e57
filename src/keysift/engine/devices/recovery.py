"""What to do when a device fails: smaller tiles, a new process, a plainer kernel, or no more work for it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable

from ...errors import DeviceError, DeviceLost, OutOfMemory, WrongResults
from .kernel import Kernel
from .kernel_set import KernelBuilder, KernelSet
from .memory import Budget, OverBudget
from .process import DeviceProcess
from .speeds import Speeds

MOST_FAULTS = 6  # in a row, with no good work between


class Recovery:
    """Counts one device's faults, and answers each. It works under the device's lock."""

    def __init__(self, process: DeviceProcess, builder: KernelBuilder, budget: Budget, speeds: Speeds) -> None:
        self._process, self._builder, self._budget, self._speeds = process, builder, budget, speeds
        self._info, self._notify = builder.info, builder.notify
        self._faults = 0
        self._crashes: Counter[object] = Counter()

    def note_good_work(self) -> None:
        """End a run of faults, as some work has passed its check. It needs no lock."""
        self._faults = 0

    def recover(
        self, error: DeviceError, kernel_set: KernelSet | None, give_back: Callable[[], None] = lambda: None
    ) -> None:
        """Take the mildest step that may cure an error, and say so.

        `kernel_set` was in use when the work began. `give_back` is called if the process's unproven work is void.
        """
        process = self._process
        with process.lock:
            if process.abandoned or kernel_set not in (None, process.kernel_set):  # another thread has seen to it
                return
            if isinstance(error, OutOfMemory) and self._budget.shrink():
                if not isinstance(error, OverBudget) and not self._crashes["memory"]:
                    self._notify(f"{self._info}: an allocation failed ({error}). Going on in smaller pieces.")
                    self._crashes["memory"] += 1
                return
            self._faults += 1
            kernel = process.kernel_set.current if process.kernel_set else None
            process.close()
            give_back()
            if isinstance(error, OutOfMemory):
                process.abandoned = f"too little memory: {error}"
            elif self._faults >= MOST_FAULTS or not isinstance(error, DeviceLost | WrongResults):
                process.abandoned = str(error)
            else:
                self._blame(error, kernel)

    def _blame(self, error: DeviceError, kernel: Kernel | None) -> None:
        """Report a fault, and ban the kernel if it gave wrong results or has crashed twice."""
        blamed = kernel and (kernel.spec, kernel.variant)
        self._crashes[blamed] += 1
        if isinstance(error, WrongResults):
            self._notify(f"{self._info} gave wrong results: {error}. Redoing its work since the last good check.")
        else:
            self._speeds.launch_seconds /= 2
            self._notify(f"{self._info} failed: {error}. Starting a new process for it, and redoing its work.")
        if blamed and (isinstance(error, WrongResults) or self._crashes[blamed] > 1):
            self._builder.ban(*blamed, f"{self._info} can't be trusted with a kernel: {error}")
