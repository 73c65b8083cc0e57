"""A device in a process of its own. A driver that hangs or crashes takes only that process with it."""

from __future__ import annotations

import contextlib
import os
import pickle
import queue
import subprocess
import sys
import threading
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from .. import background_threads
from ..errors import BuildError, DeviceError, DeviceLost
from .device import Entry, Loaded
from .processes import spawn
from .shared_memory import SIZE, Staging

PIPE_SIZE, COUNTER_SIZE = 1 << 20, 4


class NoProcess(DeviceError):
    """The system refused to start a device process, so the driver is not to blame."""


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
            serve = f"{__package__}.child:serve"
            self._process = spawn(serve, module, os.getpid(), *shared, pass_fds=shared, stderr=subprocess.PIPE)
        except OSError as error:
            raise NoProcess(f"its process can't be started: {error.strerror}") from None
        finally:
            for descriptor in shared:
                os.close(descriptor)
        if sys.platform == "linux":
            import fcntl

            with contextlib.suppress(OSError):  # past the user's quota, it stays small
                fcntl.fcntl(self._process.stdin or 0, fcntl.F_SETPIPE_SZ, PIPE_SIZE)
        self._requests: queue.SimpleQueue[object] = queue.SimpleQueue()
        self._replies: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self._last_error_line: deque[bytes] = deque(maxlen=1)
        self._lost: str | None = None  # why the process is gone
        self._threads = [threading.Thread(target=task, daemon=True) for task in (self._relay_calls, self._read_errors)]
        for thread in self._threads:
            thread.start()

    def _read_errors(self) -> None:
        """Drain the process's standard error, and keep its last line for an error message."""
        assert self._process.stderr is not None
        with self._process.stderr as lines:
            self._last_error_line.extend(filter(bytes.strip, lines))

    def _relay_calls(self) -> None:
        """Send requests and receive replies. Either can block for ever, so the caller waits for this thread instead."""
        assert self._process.stdin is not None and self._process.stdout is not None
        with contextlib.suppress(OSError, EOFError, pickle.UnpicklingError):
            with self._process.stdin as requests, self._process.stdout as replies:
                while (request := self._requests.get()) is not None:
                    pickle.dump(request, requests, pickle.HIGHEST_PROTOCOL)
                    requests.flush()
                    self._replies.put(pickle.load(replies))
        status = self._process.wait()
        message = b"".join(self._last_error_line).decode(errors="replace").strip()[:200]
        self._replies.put(DeviceLost(f"its process ended with status {status}" + f" ({message})" * bool(message)))

    def call(self, seconds: float, method: str, *arguments: object, peek: tuple[int, int] | None = None) -> Any:
        """Call a method in the process, and wait at most `seconds` for its result.

        `peek` is a buffer and a size to read afterwards; the result is then a pair.
        """
        if self._lost:
            raise DeviceLost(self._lost)
        staged, self._staged, self._peeked = self._staged, [], None
        self._requests.put((staged, method, arguments, peek))
        try:
            result = self._replies.get(timeout=seconds)
        except queue.Empty:
            result = DeviceLost(f"it hung: no answer to '{method}' in {seconds:g} s")
        if staging := self._staging:
            staging.clear()
        if isinstance(result, DeviceLost):
            self._lost = str(result)
            self.close()
        if isinstance(result, DeviceError):
            raise result
        return result

    def compile(self, source: str, target: str) -> bytes:
        was_alive = not self._lost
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
        self._lost = self._lost or "its process was closed"
        self._process.kill()
        self._staging = None
        self._requests.put(None)
        background_threads.leave(*self._threads)
