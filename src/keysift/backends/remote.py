"""A device in a process of its own. A driver that hangs or crashes takes only that process with it."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ..errors import BuildError, DeviceLost
from .child_process import PIPE_SIZE, ChildProcess
from .device import Entry, Loaded
from .shared_memory import SIZE, Staging

COUNTER_SIZE = 4


@dataclass(frozen=True)
class Deadlines:
    """The seconds that a device process may take over each kind of call before it counts as hung."""

    listing: float = 30
    building: float = 120
    launching: float = 30


class RemoteDevice:
    """A back end in a child process.

    Send it `describe` or `open_device` by `call`; after `open_device`, it is a `Device`.
    """

    def __init__(self, module: str, deadlines: Deadlines) -> None:
        self.deadlines = deadlines
        self._staging = Staging.create()
        self._staged: list[tuple[int, slice]] = []  # writes that go with the next call: a buffer, and its data's place
        self._counter: tuple[int, int] | None = None  # the last read of one word, which launches then bring along
        self._peeked: bytes | None = None  # what the last launch brought, until anything else is done
        shared = [self._staging.descriptor] if self._staging else []
        try:
            self._process = ChildProcess(module, shared)
        finally:
            for descriptor in shared:
                os.close(descriptor)

    def call(self, seconds: float, method: str, *arguments: object, peek: tuple[int, int] | None = None) -> Any:
        """Call a method in the process, as `ChildProcess.call` does. The staged writes go with it."""
        staged, self._staged, self._peeked = self._staged, [], None
        try:
            return self._process.call(seconds, method, *arguments, staged=staged, peek=peek)
        finally:
            if staging := self._staging:
                staging.clear()

    def compile(self, source: str, target: str) -> bytes:
        was_alive = not self._process.lost
        try:
            return bytes(self.call(self.deadlines.building, "compile", source, target))
        except DeviceLost as error:
            if not was_alive:
                raise
            raise BuildError(f"the compiler failed: {error}") from None

    def load(self, binary: bytes, entries: Sequence[Entry]) -> list[Loaded]:
        return list(self.call(self.deadlines.building, "load", binary, entries))

    def allocate(self, size: int) -> int:
        return int(self.call(self.deadlines.listing, "allocate", size))

    def free(self, buffer: int) -> None:
        self._counter = None
        self.call(self.deadlines.listing, "free", buffer)

    def write(self, buffer: int, data: Any) -> None:
        if (staging := self._staging) and (place := staging.put(data)):
            self._staged.append((buffer, place))
            self._peeked = None
        else:
            self.call(self.deadlines.listing, "write", buffer, data)

    def read(self, buffer: int, size: int) -> bytes:
        if (buffer, size) == self._counter and self._peeked is not None:
            return self._peeked
        if (staging := self._staging) and PIPE_SIZE <= size <= SIZE:
            self.call(self.deadlines.listing, "read_into", buffer, place := slice(size))
            return bytes(staging[place])
        if size == COUNTER_SIZE:
            self._counter = buffer, size
        return bytes(self.call(self.deadlines.listing, "read", buffer, size))

    def launch(
        self, kernel: int, groups: range, work_group: int, buffers: Sequence[int], scalars: Sequence[int]
    ) -> float:
        peek = self._counter if self._counter and self._counter[0] in buffers else None
        result = self.call(self.deadlines.launching, "launch", kernel, groups, work_group, buffers, scalars, peek=peek)
        if peek:
            result, self._peeked = result
        return float(result)

    def close(self) -> None:
        self._process.close()
        self._staging = None
