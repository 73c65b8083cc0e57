"""A thread that feeds one device. A device has several, so one prepares or confirms while another launches."""

from __future__ import annotations

import functools
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from ...attacks.space import Axis, Batch, Indices
from ...attacks.words import by_lengths
from ...errors import DeviceError
from ...events import Origin
from ...kernels.grid import MOST_PAIRS
from ...kernels.search import SearchSpec
from ...kernels.table import Table
from ..work.found_targets import FoundTargets
from ..work.ledger import size_of
from ..work.pairs import AssociatedTargets, paired_batches, paired_table
from ..work.scheduler import Scheduler, Tile
from .kernel_set import KernelSet
from .launcher import Kernel, Result
from .planted_answers import Sweep
from .session import DeviceSession, Finished, Stale

LONG_JOB, SHORTEST_PART = 8, 0.002  # seconds


@dataclass(frozen=True)
class _Load:
    """A batch, and what it is to meet."""

    batch: Batch
    special: SearchSpec
    table: Callable[[int], Table]  # for a kernel's key
    explain: Callable[[Indices, Indices], list[Origin]] | None
    paired: bool = False


@dataclass
class Feeder:
    device_session: DeviceSession
    scheduler: Scheduler
    found_targets: FoundTargets
    kernel_set: KernelSet | None = None
    _over: bool = False

    def run(self) -> None:
        """Until the job ends or the device is abandoned."""
        with self.device_session.opening:
            while not self.device_session.abandoned and not self.device_session.rates and self._next():
                pass
        while not self.device_session.abandoned and not self._over:
            with self.device_session.feeder_limit.taken():
                while not self.device_session.abandoned and self._next():
                    pass

    def _next(self) -> bool:
        """Runs a tile, or deals with a fault. False if this thread isn't needed; it then leaves no tile unproven."""
        device_session, scheduler, tile = self.device_session, self.scheduler, None
        try:
            self.kernel_set, spare = device_session.kernel_set, device_session.feeder_limit.crowded
            tile = None if spare else scheduler.take(device_session.tile_size, wait=False)
            device_session.prove(scheduler, now=tile is None)
            if spare:
                return False
            if (tile := tile or scheduler.take(device_session.tile_size, wait=True)) is None:
                self._over = True
            elif self._run(tile):
                tile = None
        except DeviceError as error:
            device_session.recover(error, self.kernel_set, scheduler)
        except Stale:
            pass
        finally:
            if tile is not None:
                scheduler.settle(tile, done=False)
        return not self._over

    def _run(self, tile: Tile) -> bool:
        """Whether the tile was run to its end, and now awaits the device's next proof."""
        device_session, remaining = self.device_session, tile.part.remaining
        if (kernel_set := device_session.kernel_set) is None:
            with device_session.using() as kernel_set:
                pass
        self.kernel_set = kernel_set
        results: list[tuple[Kernel, Result]] = []
        rejected, preparing, tabling, since = 0, 0.0, 0.0, time.thread_time()
        for load in (
            self._paired_loads(tile, remaining) if isinstance(remaining, AssociatedTargets) else self._loads(tile)
        ):
            rejected, preparing = rejected + load.batch.rejected, preparing + time.thread_time() - since
            if load.batch.items:
                tabling += self._make_table(tile, load, kernel_set)
                results += self._launch(tile, load, kernel_set)
                if not results[-1][1].complete:
                    return False
            elif not device_session.meter.launches:  # even a job with nothing to test tells whether its device works
                with device_session.using(kernel_set):
                    kernel_set.general(SearchSpec(tile.part.format, load.batch.general))
            since = time.thread_time()
        tile.part.seconds += preparing
        if results:
            kernel, longest = max(results, key=lambda pair: pair[1].seconds)
            work = tile.box.candidates * tile.rows.salts * tile.rows.cost * (1 - rejected / (tile.box.candidates + 1))
            seconds = sum(result.seconds for _, result in results)
            # Candidates that the host must make can take longer than the device does to hash them.
            device_session.learn(kernel, longest.fill, work, max(seconds, preparing))
            device_session.feeder_limit.learn(preparing + tabling, sum(result.held for _, result in results))
        device_session.finish(kernel_set, Finished(tile, frozenset(kernel for kernel, _ in results), rejected))
        return True

    def _loads(self, tile: Tile) -> Iterator[_Load]:
        box, rows, format_, room = tile.box, tile.rows, tile.part.format, self.device_session.budget.batch_room
        lone = rows.salts == len(rows.numbers) and not format_.slow and not format_.matches
        most, table = MOST_PAIRS // rows.salts, functools.cache(functools.partial(tile.part.remaining.table, rows))
        for batch in tile.window.batches(
            box.items, box.steps, format_.password_rules, room, slow=format_.slow, most_items=most
        ):
            by_length = format_.password_rules.by_length
            special = (
                SearchSpec(format_, batch.special, rows.salt_length, lone)
                if by_length
                else SearchSpec(format_, batch.general)
            )
            yield _Load(batch, special, table, batch.explain)

    def _paired_loads(self, tile: Tile, remaining: AssociatedTargets) -> Iterator[_Load]:
        box, targets, done = tile.box, remaining.targets, 0

        def explain(numbers: Indices, chosen: Indices, _: Indices) -> list[Origin]:
            items, steps = np.divmod(numbers[chosen], len(box.steps))
            return tile.window.origins(Axis.at(box.items.start, items), Axis.at(box.steps.start, steps))

        for candidates in tile.window.candidates(box.items, box.steps):
            numbers = np.arange(done, done := done + len(candidates))
            places, rows = remaining.partners(box.items.start + numbers // len(box.steps))
            for chosen, batch in paired_batches(
                targets, rows, candidates[places], self.device_session.budget.batch_room
            ):
                table = functools.cache(functools.partial(paired_table, targets, rows[chosen]))
                origins = functools.partial(explain, numbers[places[chosen]])
                yield _Load(batch, SearchSpec(targets.format, batch.general), table, origins, paired=True)

    def _make_table(self, tile: Tile, load: _Load, kernel_set: KernelSet) -> float:
        """Before the device is held up for it. Returns the seconds that it took."""
        start = time.thread_time()
        if (likely := kernel_set.settled(SearchSpec(tile.part.format, load.batch.general), load.special)) is not None:
            load.table(likely.key)
        return time.thread_time() - start

    def _launch(self, tile: Tile, load: _Load, kernel_set: KernelSet) -> list[tuple[Kernel, Result]]:
        """The parts of a load share their buffers, so no other work comes between them."""
        parts, swept, ahead = list(self._parts(tile, load)), [], self._seconds_ahead(tile) / load.batch.items
        with self.device_session.using(kernel_set):
            for part in parts:
                swept.append(self._sweep(tile, part, kernel_set, ahead * part.batch.items))
                if not swept[-1][1].complete:
                    break
        for part, (kernel, result) in zip(parts, swept, strict=False):
            self._record(tile, part, part.table(kernel.key), result)
        return swept

    def _parts(self, tile: Tile, load: _Load) -> Iterator[_Load]:
        """In a long job, each length of word that keeps the device busy by itself gets a kernel for that length."""
        device_session, rows, part = self.device_session, tile.rows, tile.part
        long = (
            part.seconds + self._seconds_ahead(tile) > LONG_JOB and device_session.plans.settings.specialise != "never"
        )
        if load.paired or not long or part.format not in device_session.rates:
            yield load
            return
        enough = max(device_session.fill(part.format), SHORTEST_PART * device_session.rates[part.format] / rows.cost)
        for batch in by_lengths(load.batch, load.batch.buckets[:, 1] * rows.salts >= enough):
            special = load.special if batch is load.batch else replace(load.special, generator=batch.special)
            yield replace(load, batch=batch, special=special, explain=batch.explain)

    def _sweep(self, tile: Tile, load: _Load, kernel_set: KernelSet, seconds_ahead: float) -> tuple[Kernel, Result]:
        batch = load.batch
        kernel_set.current = kernel = kernel_set.choose(
            SearchSpec(tile.part.format, batch.general), load.special, seconds_ahead
        )
        sweep = Sweep(kernel, batch, load.table(kernel.key), tile.part.remaining.targets, load.paired)
        result = self.device_session.planter.run(
            kernel_set.launcher, sweep, seconds_ahead, self.found_targets.verifier.fits
        )
        tile.part.seconds += result.seconds
        if result.complete:
            work = batch.items * batch.steps * tile.rows.salts * tile.rows.cost
            kernel_set.record(kernel, load.special, work, result.seconds)
        return kernel, result

    def _record(self, tile: Tile, load: _Load, table: Table, result: Result) -> None:
        hits, targets = result.all_hits().astype(np.intp), tile.part.remaining.targets
        items, steps, places = hits[self.found_targets.news(targets, table.rows[hits[:, 2]])].T
        if len(items):
            origins = load.explain(items, steps) if load.explain else None
            start = time.monotonic()
            self.found_targets.record(targets, table.rows[places], load.batch.recall(items, steps), origins)
            result.seconds += (time.monotonic() - start) * targets.format.weak  # false hits grow with the tile

    def _seconds_ahead(self, tile: Tile) -> float:
        """For the rest of this window, whose batches have the same shape."""
        part, window = tile.part, tile.window
        if (rate := self.device_session.rates.get(part.format)) is None:
            return 0
        items = size_of(range(tile.box.items.start, self.scheduler.end_of(window)))
        seconds = min(items * window.steps, 10**30) * part.remaining.work_in_all / rate
        return min(seconds, self.device_session.plans.settings.runtime or seconds)
