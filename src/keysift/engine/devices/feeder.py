"""A thread that feeds one device. A device has several, so one prepares or confirms while another launches."""

from __future__ import annotations

import contextlib
from dataclasses import dataclass

from ...errors import DeviceError
from ..work.found_targets import FoundTargets
from ..work.source import TileSource
from ..work.tiles import Tile
from .kernel_set import KernelSet
from .process import Stale
from .session import DeviceSession
from .tile_run import TileRun

MOST_POSTPONED = 10  # tiles of one device: about as long as a kernel takes to compile


@dataclass
class Feeder:
    """Takes tiles from a source, and runs them on a device."""

    session: DeviceSession
    source: TileSource
    found_targets: FoundTargets
    kernel_set: KernelSet | None = None
    _over: bool = False

    def run(self) -> None:
        """Feed the device until the job ends or the device is abandoned."""
        with self.session.first_tile:
            while not self.session.process.abandoned and not self.session.speeds.rates and self._next():
                pass
        while not self.session.process.abandoned and not self._over:
            with self.session.feeder_limit.taken():
                while not self.session.process.abandoned and self._next():
                    pass
        while run := self._postponed(in_any_case=True):
            self.source.settle(run.tile, done=False)

    def _next(self) -> bool:
        """Run a tile, or deal with a fault.

        Return False if this thread isn't needed; it then leaves no tile unproven or postponed.
        """
        session, source, tile = self.session, self.source, None
        try:
            self.kernel_set, spare = session.process.kernel_set, session.feeder_limit.crowded
            run = self._postponed(in_any_case=spare)
            if run is None and not spare and (tile := source.take(session.speeds.tile_size, wait=False)) is None:
                run = self._postponed(in_any_case=True)
            tile = run.tile if run else tile
            session.proofs.prove(source, now=tile is None)
            if tile is None and spare:
                return False
            if (tile := tile or source.take(session.speeds.tile_size, wait=True)) is None:
                self._over = True
                return False
            with session.speeds.booked(tile):
                run = run or self._new_run(tile)
                self.kernel_set = run.kernel_set
                tile = None if run.run() else tile
            if tile is None and run.is_postponed:
                session.postponed.append(run)
        except DeviceError as error:
            session.recovery.recover(error, self.kernel_set, lambda: session.proofs.give_back(source))
        except Stale:
            pass
        finally:
            if tile is not None:
                source.settle(tile, done=False)
        return not self._over

    def _new_run(self, tile: Tile) -> TileRun:
        if (kernel_set := self.session.process.kernel_set) is None:
            with self.session.using() as kernel_set:
                pass
        return TileRun(self.session, self.source, self.found_targets, tile, kernel_set)

    def _postponed(self, *, in_any_case: bool) -> TileRun | None:
        """Take the oldest postponed tile, if its kernels are ready or too many others wait behind it."""
        postponed = self.session.postponed
        with contextlib.suppress(IndexError):
            run = postponed.popleft()
            if in_any_case or len(postponed) + 1 >= MOST_POSTPONED or not run.is_waiting:
                return run
            postponed.appendleft(run)
        return None
