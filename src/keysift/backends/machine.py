"""The devices of this machine: listing them, and opening one."""

from __future__ import annotations

import importlib.util
import re
import sys
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from ..errors import DeviceError
from . import sensors
from .child_process import NoProcess
from .device import Device, DeviceInfo
from .remote import Deadlines, RemoteDevice

BACKENDS = ("cuda", "opencl", "cpu")  # best first; devices are numbered in this order
PACKAGES = {"cuda": "cuda.bindings", "opencl": "pyopencl"}
INSTALL = {
    "cuda": "for NVIDIA cards, install keysift's extra 'cuda13' (driver 580 or later) or 'cuda12'",
    "opencl": "for other cards, install keysift's extra 'opencl'",
}
DRIVER = {
    "cuda": "install NVIDIA's driver, and check that nvidia-smi lists the card",
    "opencl": "install the card maker's OpenCL driver"
    + ", which adds a file to /etc/OpenCL/vendors" * (sys.platform == "linux"),
}
OLD_CARD = "install keysift's extra 'cuda12', which goes back to sm_50"
NO_DRIVER = re.compile(r'libcuda|nvcuda|"cuda" is an NVIDIA driver library')


@dataclass(frozen=True)
class Problem:
    """The reason why a back end or a device can't be used, and what the user can do about it."""

    backend: str
    cause: str
    next_step: str
    absent: bool = False  # nothing is broken; there is just nothing there

    def __str__(self) -> str:
        return f"{self.backend}: {self.cause}; {self.next_step}"


def _installed(package: str) -> bool:
    try:
        return importlib.util.find_spec(package) is not None
    except ModuleNotFoundError:
        return False


class Machine:
    """This machine's devices. Tests inject faults by overriding `module`, `open` and `temperature`."""

    def __init__(self, deadlines: Deadlines | None = None) -> None:
        self.deadlines = deadlines or Deadlines()
        self.problems: list[Problem] = []
        self._listed: dict[str, list[DeviceInfo]] = {}
        self._spare: dict[str, RemoteDevice] = {}  # the process that listed a back end's devices can run one

    def module(self, backend: str) -> str:
        """Return the name of the module that a back end's device process runs."""
        return f"{__package__}.{backend}"

    def devices(self, backends: Iterable[str] = BACKENDS) -> list[DeviceInfo]:
        """Return the usable devices of these back ends, best back end first. `problems` says why others are missing."""
        wanted = [backend for backend in BACKENDS if backend in backends]
        new = [backend for backend in wanted if backend not in self._listed]
        with ThreadPoolExecutor() as pool:
            self._listed |= zip(new, pool.map(self._list, new), strict=True)
        return [info for backend in wanted for info in self._listed[backend]]

    def _list(self, backend: str) -> list[DeviceInfo]:
        if backend == "cpu":
            from . import cpu

            return cpu.describe()
        if not _installed(PACKAGES[backend]):
            self.problems.append(Problem(backend, f"{PACKAGES[backend]} is not installed", INSTALL[backend], True))
            return []
        try:
            process = RemoteDevice(self.module(backend), self.deadlines)
        except NoProcess as error:
            self.problems.append(Problem(backend, str(error), "raise the limits that `ulimit -a` shows"))
            return []
        try:
            found: list[DeviceInfo] = process.call(self.deadlines.listing, "describe")
            if not found:
                self.problems.append(Problem(backend, "the driver lists no device", DRIVER[backend], True))
        except DeviceError as error:
            found, cause = [], str(error).strip().splitlines()[0]
            step = INSTALL[backend] if "nvrtc" in cause.lower() else DRIVER[backend]
            self.problems.append(Problem(backend, cause, step, absent=bool(NO_DRIVER.search(cause))))
        for info in (info for info in found if not info.targets):
            step = OLD_CARD if backend == "cuda" else DRIVER[backend]
            self.problems.append(Problem(backend, f"{info.driver} can't compile for {info.name}", step))
        if found := [info for info in found if info.targets]:
            self._spare[backend] = process
        else:
            process.close()
        return found

    def open(self, info: DeviceInfo) -> Device:
        if info.backend == "cpu":
            from . import cpu

            return cpu.open_device(info)
        process = self._spare.pop(info.backend, None) or RemoteDevice(self.module(info.backend), self.deadlines)
        try:
            process.call(self.deadlines.listing, "open_device", info)
        except DeviceError:
            process.close()
            raise
        return process

    def temperature(self, info: DeviceInfo) -> int | None:
        return sensors.temperature(info)

    def close(self) -> None:
        while self._spare:
            self._spare.popitem()[1].close()
