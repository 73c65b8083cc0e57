"""Lets the CPU begin a search while the cards are still being listed, opened and compiled for."""

from __future__ import annotations

import threading
from collections.abc import Callable
from typing import Any, Protocol, cast, runtime_checkable

from ...formats.definition import Format
from ..work.found_targets import FoundTargets
from ..work.source import TileSource
from ..work.tiles import Tile, TileSize
from .feeder import Feeder
from .session import DeviceSession


@runtime_checkable
class UrgentSource(Protocol):
    """A `TileSource` whose first results are worth having before its own devices are ready."""

    def take_early(self, tile_size: Callable[[Format], TileSize], wanted: Callable[[Format], bool]) -> Tile | None:
        """Return a tile of a wanted format, or None. It never waits, and may come before `leave_out`."""

    def forget_speeds(self) -> None:
        """Forget how fast the work has gone so far, since other devices will do the rest."""


class StandIn:
    """The CPU's view of a source. It has tiles of a format until one of the job's own devices has run one."""

    def __init__(self, source: UrgentSource, own_devices: Callable[[], list[DeviceSession]]) -> None:
        self._source, self._own_devices = source, own_devices
        self._chosen = threading.Event()
        self._session: DeviceSession | None = None

    def run(self, session: DeviceSession, found_targets: FoundTargets) -> None:
        """Feed the CPU until it is relieved, or has nothing left to do."""
        self._session = session
        Feeder(session, cast(TileSource, self), found_targets).run()
        self._chosen.wait()
        if session not in self._own_devices():
            self._source.forget_speeds()

    def note_choice(self) -> None:
        """Note that the job's own devices have been started, or never will be."""
        self._chosen.set()

    def take(self, tile_size: Callable[[Format], TileSize], *, wait: bool) -> Tile | None:
        return self._source.take_early(tile_size, self._is_wanted)

    def _is_wanted(self, format_: Format) -> bool:
        """Leave out memory-hard formats: which of their hashes fit depends on the job's own devices."""
        is_served = any(each is self._session or format_ in each.speeds.rates for each in self._own_devices())
        return format_.memory is None and not is_served

    def __getattr__(self, name: str) -> Any:
        return getattr(self._source, name)
