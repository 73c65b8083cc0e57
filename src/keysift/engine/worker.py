"""A thread that feeds one device. A device has several, so one prepares or confirms while another launches."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..attacks.space import Batch
from ..errors import DeviceError
from ..kernels.search import Spec
from .findings import Findings
from .launcher import Kernel
from .ledger import size_of
from .rig import Finished, Rig, Stale
from .scheduler import Scheduler, Tile
from .workshop import Workshop


@dataclass
class Worker:
    rig: Rig
    scheduler: Scheduler
    findings: Findings
    workshop: Workshop | None = None

    def run(self) -> None:
        """Until the job ends or the device is abandoned."""
        rig, scheduler = self.rig, self.scheduler
        while not rig.abandoned:
            tile = None
            try:
                self.workshop = rig.workshop
                tile = scheduler.take(rig.appetite, wait=False)
                rig.prove(scheduler, now=tile is None)
                if (tile := tile or scheduler.take(rig.appetite, wait=True)) is None:
                    return
                if self._run(tile):
                    tile = None
            except DeviceError as error:
                rig.recover(error, self.workshop, scheduler)
            except Stale:
                pass
            finally:
                if tile is not None:
                    scheduler.settle(tile, done=False)

    def _run(self, tile: Tile) -> bool:
        """Whether the tile was run to its end, and now awaits the device's next proof."""
        rig, kernels, rejected = self.rig, set(), 0
        if (workshop := rig.workshop) is None:
            with rig.using() as workshop:
                pass
        self.workshop = workshop
        for batch in tile.window.batches(
            tile.box.items, tile.box.steps, tile.part.format.intake, rig.budget.batch_room
        ):
            rejected += batch.rejected
            if batch.items:
                if (kernel := self._run_batch(tile, batch, workshop)) is None:
                    return False
                kernels.add(kernel)
        rig.finish(workshop, Finished(tile, frozenset(kernels), rejected))
        return True

    def _run_batch(self, tile: Tile, batch: Batch, workshop: Workshop) -> Kernel | None:
        rig, part, rows, format_ = self.rig, tile.part, tile.rows, tile.part.format
        general = special = Spec(format_, batch.general)
        if format_.intake.by_length:
            lone = rows.salts == len(rows.numbers) and not format_.slow and not format_.matches
            special = Spec(format_, batch.special, rows.salt_length, lone)
        if (likely := workshop.settled(general, special)) is not None:
            part.remaining.table(rows, likely.key)  # made before the device is held up for it
        with rig.using(workshop):
            kernel = workshop.choose(general, special, self._seconds_ahead(tile))
            workshop.current, table = kernel, part.remaining.table(rows, kernel.key)
            result = workshop.launcher.run(kernel, batch, table)
            part.seconds += result.seconds
            if result.complete:
                work = batch.items * batch.steps * rows.salts * rows.cost
                rig.learn(kernel, work, result)
                workshop.record(kernel, special, work, result.seconds)
        hits = result.all_hits().astype(np.intp)
        targets = part.remaining.targets
        hits = hits[self.findings.news(targets, table.rows[hits[:, 2]])]
        if len(hits):
            items, steps = hits[:, 0], hits[:, 1]
            origins = batch.explain(items, steps) if batch.explain else None
            self.findings.record(targets, table.rows[hits[:, 2]], batch.recall(items, steps), origins)
        return kernel if result.complete else None

    def _seconds_ahead(self, tile: Tile) -> float:
        """For the rest of this window, whose batches have the same shape."""
        part, window = tile.part, tile.window
        if (rate := self.rig.rates.get(part.format)) is None:
            return 0
        items = size_of(range(tile.box.items.start, self.scheduler.end_of(window)))
        seconds = min(items * window.steps, 10**30) * part.remaining.work_in_all / rate
        return min(seconds, self.rig.plans.settings.runtime or seconds)
