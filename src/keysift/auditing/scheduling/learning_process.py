"""Makes the learning steps' attacks in a child process.

Learning is mostly Python. On a thread it would hold the GIL, and a card would wait for its feeders.
"""

from __future__ import annotations

import contextlib
import threading
from concurrent.futures import CancelledError
from typing import TYPE_CHECKING, cast

from ...attacks.space import Attack
from ...backends.child_process import ChildProcess
from ...errors import DeviceError
from ..plan.learnt.steps import ATTACKS_MODULE, make_attack

if TYPE_CHECKING:
    from ..plan.learnt.attacks import Examples

DEADLINE = 300  # seconds for one attack, which takes a few


class LearningProcess:
    """A child process that is started when it is first needed. The passwords reach it through a pipe."""

    def __init__(self) -> None:
        self._child: ChildProcess | None = None
        self._closed = False
        self._lock = threading.Lock()  # guards both; no other lock is taken under it

    def make_attack(self, maker: str, examples: Examples) -> Attack:
        """Return what `make_attack` does. If the process fails, this thread does the work."""
        with contextlib.suppress(DeviceError):
            return cast(Attack, self._started().call(DEADLINE, maker, examples))
        if self._closed:
            raise CancelledError
        return make_attack(maker, examples)

    def _started(self) -> ChildProcess:
        with self._lock:
            if self._closed:
                raise CancelledError
            self._child = self._child or ChildProcess(ATTACKS_MODULE)
            return self._child

    def close(self) -> None:
        """End the process. A call that is under way raises `CancelledError`."""
        with self._lock:
            self._closed = True
        if self._child is not None:
            self._child.close()
