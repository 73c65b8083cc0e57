"""How many threads feed one device: a few, and more while the host's work is what holds it up."""

from __future__ import annotations

import contextlib
import threading
from collections.abc import Iterator

from ...backends.device import DeviceInfo
from ...backends.host import usable_cores

MOST = 8  # each holds a tile's data, and they take turns with the GIL
DECAY = 0.75


class FeederLimit:
    """Lets only some of a device's `most` threads work.

    The others take no tile, which leaves the work to other devices.
    """

    def __init__(self, info: DeviceInfo) -> None:
        self._fewest = 2 if info.kind == "cpu" else 3
        cores = info.units if info.backend == "cpu" else usable_cores()
        self.most = max(self._fewest, min(cores // 2, MOST))
        self._count, self._active = self._fewest, 0
        self._host = self._device = 0.0  # seconds of recent tiles
        self._changed = threading.Condition()  # guards the counts and times; no other lock is taken under it

    def learn(self, host_seconds: float, device_seconds: float) -> None:
        """Adjust the limit to the seconds that the host and the device spent on one tile."""
        with self._changed:
            self._host, self._device = DECAY * self._host + host_seconds, DECAY * self._device + device_seconds
            needed = self._fewest + self._host / max(self._device, 1e-6)
            # The limit falls later than it rose, as each thread that leaves costs a proof.
            self._count = min(max(self._count, int(needed)), int(needed + 0.5), self.most)
            self._changed.notify(max(self._count - self._active, 0))

    @property
    def crowded(self) -> bool:
        """Return whether more threads are at work than the limit allows."""
        return self._active > self._count

    @contextlib.contextmanager
    def taken(self) -> Iterator[None]:
        """Wait until the limit has room for this thread, and count it as at work meanwhile."""
        with self._changed:
            self._changed.wait_for(lambda: self._active < self._count)
            self._active += 1
        try:
            yield
        finally:
            with self._changed:
                self._active -= 1
                self._changed.notify()
