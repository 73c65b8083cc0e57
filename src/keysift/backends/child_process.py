"""Calls a module's functions in a child process. A call that hangs or crashes takes only that process with it."""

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
from typing import Any

from .. import background_threads
from ..errors import DeviceError, DeviceLost
from .processes import spawn

PIPE_SIZE = 1 << 20


class NoProcess(DeviceError):
    """The system refused to start a device process, so the driver is not to blame."""


class ChildProcess:
    """A process that runs `child.serve` for one module. One thread at a time may call it, and any may close it."""

    def __init__(self, module: str, shared: Sequence[int] = ()) -> None:
        """`shared` may have the descriptor of the memory that the two processes share."""
        try:
            serve = f"{__package__}.child:serve"
            self._process = spawn(serve, module, os.getpid(), *shared, pass_fds=shared, stderr=subprocess.PIPE)
        except OSError as error:
            raise NoProcess(f"its process can't be started: {error.strerror}") from None
        if sys.platform == "linux":
            import fcntl

            with contextlib.suppress(OSError):  # past the user's quota, it stays small
                fcntl.fcntl(self._process.stdin or 0, fcntl.F_SETPIPE_SZ, PIPE_SIZE)
        self._requests: queue.SimpleQueue[object] = queue.SimpleQueue()
        self._replies: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self._last_error_line: deque[bytes] = deque(maxlen=1)
        self.lost: str | None = None  # why the process is gone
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

    def call(
        self,
        seconds: float,
        method: str,
        *arguments: object,
        staged: Sequence[tuple[int, slice]] = (),
        peek: tuple[int, int] | None = None,
    ) -> Any:
        """Call a function in the process, and wait at most `seconds` for its result. Any failure is a `DeviceError`.

        For a device, `staged` has buffers to write first, each with its data's place in the shared memory. `peek` is a
        buffer and a size to read afterwards; the result is then a pair.
        """
        if self.lost:
            raise DeviceLost(self.lost)
        self._requests.put((staged, method, arguments, peek))
        try:
            result = self._replies.get(timeout=seconds)
        except queue.Empty:
            result = DeviceLost(f"it hung: no answer to '{method}' in {seconds:g} s")
        if isinstance(result, DeviceLost):
            self.lost = str(result)
            self.close()
        if isinstance(result, DeviceError):
            raise result
        return result

    def close(self) -> None:
        self.lost = self.lost or "its process was closed"
        self._process.kill()
        self._requests.put(None)
        background_threads.leave(*self._threads)
