"""Keeps a job within the `memory_limit` of a Dask worker that keysift didn't start."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

from ..backends.device import DeviceInfo
from ..backends.machine import BACKENDS, Machine

FOR_COMPILING, LEAST_ROOM = 64 << 20, 32 << 20


@dataclass(frozen=True)
class MemoryLimit:
    """A worker's limit, and the bytes that it leaves for a job."""

    limit: int
    room: int

    @staticmethod
    def of(worker: Any) -> MemoryLimit | None:
        """Return the limit of Dask's worker, if it has one. The room ends where Dask would pause the worker."""
        manager = worker.memory_manager
        if not manager.memory_limit:
            return None
        usable = int(manager.memory_limit * (manager.memory_pause_fraction or 1))
        room = usable - worker.monitor.get_process_memory() - FOR_COMPILING
        return MemoryLimit(manager.memory_limit, max(room, LEAST_ROOM))


class LimitedMachine(Machine):
    """This machine, with only so much memory for its processor. A card's memory is no part of Dask's limit.

    As always, kernels get half of it. The rest is for checking their results, which takes one more hash's memory.
    """

    def __init__(self, room: int) -> None:
        super().__init__()
        self._room = room

    def devices(self, backends: Iterable[str] = BACKENDS) -> list[DeviceInfo]:
        return [
            dataclasses.replace(info, memory=min(info.memory, self._room)) if info.kind == "cpu" else info
            for info in super().devices(backends)
        ]
