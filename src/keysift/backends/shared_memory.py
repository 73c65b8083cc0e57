"""Memory that a device process shares with its parent, so that large arrays needn't go through a pipe."""

from __future__ import annotations

import contextlib
import mmap
import os
import sys
from typing import Any

SIZE = 1 << 26  # only the pages that get used cost anything
ALIGNMENT = 64


class Staging:
    """The shared memory, as either process sees it.

    The parent puts arrays in one after another, and starts again once the child has answered.
    """

    def __init__(self, descriptor: int) -> None:
        self.descriptor, self._memory = descriptor, mmap.mmap(descriptor, 0)
        self._used = 0

    @staticmethod
    def create() -> Staging | None:
        """Return new shared memory, or None where the system has none to give. The caller closes the descriptor."""
        if sys.platform != "linux" or not hasattr(os, "memfd_create"):
            return None
        try:
            descriptor = os.memfd_create("keysift")
        except OSError:
            return None
        with contextlib.suppress(OSError):
            if descriptor > 2:  # in place of a closed standard stream, the child's own would replace it
                os.ftruncate(descriptor, SIZE)
                return Staging(descriptor)
        os.close(descriptor)
        return None

    def put(self, data: Any) -> slice | None:
        """Copy an array in, and return its place, or None if there is no room."""
        place = slice(self._used, self._used + data.nbytes)
        if place.stop > SIZE:
            return None
        import numpy as np  # not in the child, whose start it would delay

        np.frombuffer(self._memory, np.uint8)[place] = data.reshape(-1).view(np.uint8)  # this frees the GIL
        self._used = place.stop + -place.stop % ALIGNMENT
        return place

    def __getitem__(self, place: slice) -> memoryview:
        return memoryview(self._memory)[place]

    def clear(self) -> None:
        self._used = 0
