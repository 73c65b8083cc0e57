"""Chooses the devices for a job, and those to fall back on."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable

from ...backends.device import DeviceInfo
from ...backends.machine import BACKENDS, Machine
from ...errors import DeviceError, InputError
from ...job import Settings

TINY_WORK = 1e8  # MD5 blocks: a CPU is done with these before a card has started
KINDS = ("gpu", "cpu", "other")  # best first: the others are mostly emulators


def is_users_choice(settings: Settings) -> bool:
    """Return whether the settings say which devices to use."""
    return bool(settings.backend or settings.devices or settings.device_kinds or settings.cuda_arch)


def _same_card(a: DeviceInfo, b: DeviceInfo) -> bool:
    """Return whether two listings are of one card, or of the processor.

    Back ends can disagree about the slot in a PCI address, so between them a name and a bus are enough.
    """
    if a.backend == b.backend:  # several OpenCL platforms may serve one device
        both_processor = a.kind == b.kind == "cpu" and a.driver != b.driver
        return a.backend == "opencl" and (both_processor or (a.bus is not None and a.bus == b.bus))
    if a.bus and b.bus:
        return a.bus == b.bus or (a.name == b.name and a.bus.rpartition(":")[0] == b.bus.rpartition(":")[0])
    return a.name == b.name


def _once_each(devices: list[DeviceInfo]) -> list[DeviceInfo]:
    """Drop repeated listings. A card that is listed twice is used through the first, and the processor by our code."""
    chosen: list[DeviceInfo] = []
    for info in devices:
        if not any(_same_card(info, other) for other in chosen):
            if info.backend == "cpu":
                chosen = [other for other in chosen if other.kind != "cpu"]
            chosen.append(info)
    return chosen


@dataclasses.dataclass(frozen=True)
class Share:
    """One of `count` processes that divide a machine among them."""

    number: int  # from 0
    count: int

    def of(self, devices: list[DeviceInfo]) -> list[DeviceInfo]:
        """Return this process's share: whole devices if there are enough, or else a part of one."""
        if not devices or len(devices) >= self.count:
            return devices[self.number :: self.count]
        turn, place = divmod(self.number, len(devices))
        info, sharers = devices[place], len(range(place, self.count, len(devices)))
        units = max(len(range(turn, info.units, sharers)), 1) if info.backend == "cpu" else info.units
        return [dataclasses.replace(info, units=units, memory=info.memory // sharers)]


ALL = Share(0, 1)


class Selector:
    """Chooses one job's devices, and offers none twice."""

    def __init__(self, machine: Machine, settings: Settings, notify: Callable[[str], None], share: Share = ALL) -> None:
        self.machine, self.settings, self.notify, self._share = machine, settings, notify, share
        self._used: list[DeviceInfo] = []

    def first(self, work: float | None) -> list[DeviceInfo]:
        """Return the devices to begin with, for so many MD5 blocks of work, if that is known."""
        settings = self.settings
        if not is_users_choice(settings) and work is not None and work < TINY_WORK:
            return self._use(self.machine.devices(["cpu"]))
        backends = [settings.backend] if settings.backend else self._backends()
        devices = self.machine.devices(BACKENDS if settings.devices else backends)  # -d counts them all
        if beyond := [number for number in settings.devices if not 1 <= number <= len(devices)]:
            raise InputError(f"-d {beyond[0]}: there are {len(devices)} devices; keysift -I lists them")
        devices = [
            info
            for number, info in enumerate(devices, 1)
            if number in (settings.devices or [number])
            and info.kind in (settings.device_kinds or [info.kind])
            and settings.backend in (None, info.backend)
            and info.backend not in settings.ignored_backends
        ]
        if not devices:
            causes = [str(p) for p in self.machine.problems if settings.backend in (None, p.backend)]
            raise DeviceError("no device fits the options" + "".join(f". {cause}" for cause in causes))
        for problem in self.machine.problems:
            if not problem.absent:
                self.notify(str(problem))
        if not settings.devices and not settings.device_kinds:
            best = min((info.kind for info in devices), key=KINDS.index)
            devices = [info for info in devices if info.kind == best]
        return self._use(_once_each(devices))

    def stand_in(self) -> DeviceInfo | None:
        """Return the CPU, to work until the first devices are ready; or None if the user has chosen those."""
        return None if is_users_choice(self.settings) else next(iter(self._ours(self.machine.devices(["cpu"]))), None)

    def instead_of(self, failed: DeviceInfo, *, others_left: bool) -> list[DeviceInfo]:
        """Return the same card through another back end; or, if no other device is left, the CPU."""
        if self.settings.backend:
            return []
        unused = [
            info for info in self.machine.devices(self._backends()) if (info.backend, info.index) not in self._places()
        ]
        twins = [info for info in unused if info.kind != "cpu" and len(_once_each([failed, info])) == 1]
        return self._use(twins[:1] or [info for info in unused if info.backend == "cpu" and not others_left])

    def _backends(self) -> list[str]:
        return [backend for backend in BACKENDS if backend not in self.settings.ignored_backends]

    def _places(self) -> set[tuple[str, int]]:
        return {(info.backend, info.index) for info in self._used}

    def _use(self, devices: list[DeviceInfo]) -> list[DeviceInfo]:
        self._used += devices
        return self._ours(devices)

    def _ours(self, devices: list[DeviceInfo]) -> list[DeviceInfo]:
        threads, ours = self.settings.threads, self._share.of(devices)
        return [dataclasses.replace(i, units=threads) if threads and i.backend == "cpu" else i for i in ours]
