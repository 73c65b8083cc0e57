"""A device's buffers, kept within its memory, its largest buffer and the user's limit."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from numpy.typing import NDArray

from ...backends.device import Device, DeviceInfo
from ...errors import OutOfMemory

SMALLEST_TOTAL, SMALLEST_SHARE = 1 << 20, 1 / (1 << 20)
FOR_OTHERS = 3 << 30  # of a large card: for the driver, thread stacks and a display
MOST_SLACK = 1 << 26  # a buffer gets some, so that it isn't made anew for every slightly larger tile


class OverBudget(OutOfMemory):
    """The work exceeds keysift's own limit, which was found before the device was asked."""


@dataclass
class Budget:
    """How much of a device's memory may be used.

    It outlives the device's process, so what a failure has taught is kept.
    """

    total: int
    largest: int
    share: float = 1.0  # of the usual room for tables and candidates
    peak: int = 0
    refused: int | None = None  # the total at which the device last said no

    @staticmethod
    def of(info: DeviceInfo, limit: int | None) -> Budget:
        total = info.memory // 2 if info.kind == "cpu" else info.memory - min(info.memory // 8, FOR_OTHERS)
        return Budget(min(total, limit or total), info.largest_buffer)

    def shrink(self) -> bool:
        """Plan smaller tiles from now on. Return False if they are as small as they get."""
        if self.refused is not None and self.refused * 3 // 4 > SMALLEST_TOTAL:
            self.total = min(self.total, self.refused * 3 // 4)
        else:
            self.share /= 2
        self.refused = None
        return self.share >= SMALLEST_SHARE

    def _room(self, fraction: float, enough: int) -> int:
        return int(min(self.total * fraction, self.largest, enough) * self.share)

    @property
    def table_room(self) -> int:
        return self._room(0.4, 1 << 30)

    @property
    def batch_room(self) -> int:
        return self._room(0.15, 1 << 28)

    @property
    def hit_room(self) -> int:
        return self._room(0.04, 3 << 20)


def largest_hash(budget: Budget) -> int:
    """Return the most working memory that one hash may need. The rest is enough for a small tile's buffers."""
    return min(budget.total - min(budget.total // 8, 1 << 24), budget.largest)


class DeviceMemory:
    """A device's buffers, by name. Its caller holds the device's lock."""

    def __init__(self, device: Device, budget: Budget) -> None:
        self._device, self._budget = device, budget
        self._buffers: dict[str, tuple[int, int]] = {}  # handle and size
        self._contents: dict[str, NDArray[Any]] = {}

    def __getitem__(self, name: str) -> int:
        return self._buffers[name][0]

    def arrange(self, arrays: Mapping[str, NDArray[Any]], sizes: Mapping[str, int]) -> None:
        """Have these arrays on the device, and buffers of at least these sizes. Other buffers may go."""
        needs = {name: max(size, 4) for name, size in ({n: a.nbytes for n, a in arrays.items()} | dict(sizes)).items()}
        budget = self._budget
        if sum(needs.values()) > budget.total or max(needs.values()) > budget.largest:
            raise OverBudget(f"the smallest piece of work needs {sum(needs.values()):,} bytes")
        held = {name: size for name, (_, size) in self._buffers.items()}
        grown = {
            name: min(size + min(size // 8, MOST_SLACK), budget.largest)
            for name, size in needs.items()
            if size > held.get(name, 0)
        }
        if sum((held | grown).values()) > budget.total:
            grown = needs
            self.release()
        for name in grown:
            self._free(name)
        for name, size in grown.items():
            self.enlarge(name, size)
        for name, array in arrays.items():
            if self._contents.get(name) is not array and array.nbytes:
                self._contents.pop(name, None)
                self._device.write(self[name], array)
                self._contents[name] = array

    def enlarge(self, name: str, size: int) -> None:
        """Allocate a buffer anew. Its content is lost, and the other buffers stay as they are."""
        self._free(name)
        budget, total = self._budget, size + sum(size for _, size in self._buffers.values())
        if total > budget.total:
            raise OverBudget(f"the hits of one group need {size:,} bytes")
        try:
            self._buffers[name] = self._device.allocate(size), size
        except OutOfMemory:
            budget.refused = total
            raise
        budget.peak = max(budget.peak, total)

    def _free(self, name: str) -> None:
        self._contents.pop(name, None)
        if name in self._buffers:
            self._device.free(self._buffers.pop(name)[0])

    def release(self) -> None:
        """Free every buffer."""
        self._contents.clear()  # also if freeing fails
        for name in list(self._buffers):
            self._free(name)
