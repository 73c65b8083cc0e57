"""What the engine needs of a source of work. A new kind of work implements one of these protocols."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from ...attacks.space import Window
from ...events import Outcome
from ...formats.definition import Format
from .remaining import RemainingTargets
from .tiles import Tile, TileSize

LeftOut = tuple[Format, NDArray[np.int32], int]  # targets of one format, and the bytes that one guess at them needs


@dataclass(frozen=True)
class Progress:
    """How far a source is. The defaults suit one that can't tell."""

    pairs: tuple[int, int] = (0, 0)  # done, and all
    salts: tuple[int, int] = (0, 0)
    restore_point: int = 0
    work: float = 0  # in MD5 blocks, for the targets that are left
    work_left: float | None = None  # None if the source can't tell
    cheapest: float = 0  # the least work that one tested pair stands for
    rejected: int = 0  # candidates


class WorkSource(Protocol):
    """Work as the `Supervisor` sees it. One thread calls these methods, while others take the work."""

    def outcome(self) -> Outcome | None:
        """Return how the work ended, or None while any is waiting or under way. Raise what makes the job fail.

        It is called many times a second until it gives an outcome, and must not block.
        """

    def progress(self) -> Progress:
        """Return how far the work is. It is called to choose the devices, for each status, and once after `close`."""

    def close(self) -> None:
        """Hand out no more work, and wake the threads that wait for some.

        It is called once, however the job ends. Work that is under way may still be settled afterwards.
        """


class TileSource(WorkSource, Protocol):
    """Work that an `Executor` can do: candidates against targets, in tiles.

    `leave_out` comes first. Then many threads at once each call `take`, `recording` for any hits, and `settle`.
    """

    @property
    def remaining(self) -> Sequence[RemainingTargets]:
        """The targets still to be found. Every tile has the format of one of these."""

    def leave_out(self, most_memory: int, notify: Callable[[str], None]) -> list[LeftOut]:
        """Give up the targets of which one guess needs more bytes, and return them. It is called before any `take`."""

    def take(self, tile_size: Callable[[Format], TileSize], *, wait: bool) -> Tile | None:
        """Return a tile of about the size that is asked for, or None if there is none now.

        With `wait`, block until there is one, and return None only if there never will be. A thread waits only when
        it holds no unsettled tile. Call `tile_size` for the tile's format; it takes no lock.
        """

    def end_of(self, window: Window) -> int:
        """Return the item at which the work in an unsettled tile's window ends. It tells what tuning is worth."""

    def recording(self, tile: Tile) -> None:
        """Note that the hits which the calling thread records next are this tile's. It comes before `settle`."""

    def settle(self, tile: Tile, *, done: bool, rejected: int = 0) -> None:
        """Take a tile back. It is called once for each, from any thread, which may hold a device's lock.

        A tile is `done` once its hits are saved and its device has passed a self-test after it. Any other must be
        handed out again. `rejected` counts the candidates that its format didn't take.
        """
