"""A device's process, and the lock that gives one thread at a time the use of it."""

from __future__ import annotations

import contextlib
import threading
from collections.abc import Callable, Iterator

from ...backends.device import Device
from ...errors import DeviceError, OutOfMemory
from .kernel_set import KernelBuilder, KernelSet
from .launcher import Launcher


class Abandoned(DeviceError):
    """Nothing more is to be tried on this device."""


class Stale(Exception):
    """The work was prepared for a process that has since been replaced."""


class DeviceProcess:
    """Starts a device's process when it is first needed, and again after `close`. A CPU has no process of its own."""

    def __init__(self, builder: KernelBuilder, new_launcher: Callable[[Device], Launcher]) -> None:
        self._builder, self._new_launcher = builder, new_launcher
        self.kernel_set: KernelSet | None = None  # of the process that is running
        self.abandoned: str | None = None  # the reason, once nothing more is to be tried
        # It is held for every call to the device and for recovery. Any thread may read the two fields above.
        self.lock = threading.Lock()
        self._closing = threading.Lock()  # only so that of two threads that close the process, one does

    @contextlib.contextmanager
    def using(self, expected: KernelSet | None = None) -> Iterator[KernelSet]:
        """Give this thread sole use of the device. Raise `Stale` if its kernels are no longer the `expected` ones.

        Other threads may come between a failure and its recovery. They get the same error, or else an empty device.
        """
        with self.lock:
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
        launcher = self._new_launcher(self._builder.open_device())
        self.kernel_set = kernel_set = KernelSet(self._builder, launcher)
        if self.abandoned:  # meanwhile
            self.close()
            raise Abandoned(self.abandoned)
        return kernel_set

    def close(self) -> None:
        """End the process. It doesn't wait for `lock`, which a hung launch may hold."""
        with self._closing:
            kernel_set, self.kernel_set = self.kernel_set, None
        if kernel_set is not None:
            kernel_set.close()
