"""What every back end provides. Each has `describe() -> list[DeviceInfo]` and `open_device(info) -> Device`."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, Protocol

if TYPE_CHECKING:
    from numpy.typing import NDArray


@dataclass(frozen=True)
class DeviceInfo:
    """What is known about a device without opening it."""

    backend: str
    index: int  # among the back end's devices
    name: str
    kind: Literal["cpu", "gpu", "other"]
    driver: str  # with the compiler's version: all that a compiled kernel depends on, beside the target
    targets: tuple[str, ...]  # architectures to compile for, best first
    units: int  # cores or multiprocessors
    memory: int
    largest_buffer: int
    shared_memory: int = 0  # for one work-group
    largest_work_group: int = 1
    vector_bits: int = 0  # of the registers that we fill ourselves
    watchdog: bool = False  # the system may kill a long launch, or freeze the display during it
    bus: str | None = None  # the PCI address, which tells that two back ends see one card
    details: dict[str, str] = field(default_factory=dict, compare=False)

    def __str__(self) -> str:
        return f"{self.name} ({self.backend})"


@dataclass(frozen=True)
class Entry:
    """One kernel of a compiled module."""

    name: str
    buffers: tuple[str, ...]
    scalars: tuple[tuple[str, int], ...]  # names and bits
    threads: int  # in a group of lanes
    whole_work_group: bool  # a work-group must be exactly one group
    pooled_bytes: int = 0  # of shared memory that a launch gives each group. The back end then packs the work-groups


@dataclass(frozen=True)
class Loaded:
    """A kernel that is ready to launch on a device."""

    handle: int
    fill: int  # the groups that the device can run at once
    largest_work_group: int
    fills: dict[int, int] = field(default_factory=dict)  # the same by work-group size, where the driver says


class Device(Protocol):
    """An open device. Calls wait until they are done. They raise `DeviceError` and its subclasses, and nothing else."""

    def compile(self, source: str, target: str) -> bytes:
        """Return the binary of a module's source, for one of `DeviceInfo.targets`."""

    def load(self, binary: bytes, entries: Sequence[Entry]) -> list[Loaded]:
        """Load a binary, and return one kernel for each entry."""

    def allocate(self, size: int) -> int:
        """Reserve `size` bytes, and return their handle.

        The memory is really there: no later use fails for lack of it.
        """

    def free(self, buffer: int) -> None: ...

    def write(self, buffer: int, data: NDArray[Any]) -> None:
        """Copy an array to the start of a buffer.

        The data is taken at once, but may reach the device only with the next call, which then has its errors.
        """

    def read(self, buffer: int, size: int) -> bytes:
        """Return the first `size` bytes of a buffer."""

    def launch(
        self, kernel: int, groups: range, work_group: int, buffers: Sequence[int], scalars: Sequence[int]
    ) -> float:
        """Run a kernel for these groups, and return the seconds that it took."""

    def close(self) -> None: ...
