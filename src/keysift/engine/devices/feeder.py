"""A thread that feeds one device. A device has several, so one prepares or confirms while another launches."""

from __future__ import annotations

import functools
import itertools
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
from ..work.source import TileSource
from ..work.tiles import Tile
from .kernel_set import KernelSet
from .launcher import Kernel, Result
from .planted_answers import Workload
from .process import Stale
from .proofs import UnprovenTile
from .session import DeviceSession

LONG_JOB, SHORTEST_PART = 8, 0.002  # seconds
LONG_JOB_ON_A_CARD = 3  # its kernels compile side by side
MOST_FORESEEN = 32  # batches


@dataclass(frozen=True)
class _Load:
    """A batch, and what it is to meet."""

    batch: Batch
    special: SearchSpec
    table: Callable[[int], Table]  # for a kernel's key
    explain: Callable[[Indices, Indices], list[Origin]] | None
    paired: bool = False
    meanwhile: SearchSpec | None = None  # if it is loaded, it works in the general kernel's place


@dataclass
class Feeder:
    """Takes tiles from a source, runs them on a device, and records their hits."""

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

    def _next(self) -> bool:
        """Run a tile, or deal with a fault.

        Return False if this thread isn't needed; it then leaves no tile unproven.
        """
        session, source, tile = self.session, self.source, None
        try:
            self.kernel_set, spare = session.process.kernel_set, session.feeder_limit.crowded
            tile = None if spare else source.take(session.speeds.tile_size, wait=False)
            session.proofs.prove(source, now=tile is None)
            if spare:
                return False
            if (tile := tile or source.take(session.speeds.tile_size, wait=True)) is None:
                self._over = True
                return False
            with session.speeds.booked(tile):
                if self._run(tile):
                    tile = None
        except DeviceError as error:
            session.recovery.recover(error, self.kernel_set, lambda: session.proofs.give_back(source))
        except Stale:
            pass
        finally:
            if tile is not None:
                source.settle(tile, done=False)
        return not self._over

    def _run(self, tile: Tile) -> bool:
        """Run a tile. Return whether it ran to its end, and now awaits the device's next proof."""
        session, remaining = self.session, tile.part.remaining
        if (kernel_set := session.process.kernel_set) is None:
            with session.using() as kernel_set:
                pass
        self.kernel_set = kernel_set
        results: list[tuple[Kernel, Result]] = []
        rejected, preparing, tabling, since = 0, 0.0, 0.0, time.thread_time()
        loads = self._paired_loads(tile, remaining) if isinstance(remaining, AssociatedTargets) else self._loads(tile)
        if tile.part.format not in session.speeds.rates:  # a first tile is small, and shows which kernels will follow
            loads = itertools.chain(first := list(itertools.islice(loads, MOST_FORESEEN)), loads)
            with session.using(kernel_set):
                kernel_set.prepare((load.special for load in first if load.batch.items), self._seconds_ahead(tile))
        for load in loads:
            rejected, preparing = rejected + load.batch.rejected, preparing + time.thread_time() - since
            if load.batch.items:
                tabling += self._make_table(tile, load, kernel_set)
                results += self._launch(tile, load, kernel_set)
                if not results[-1][1].complete:
                    return False
            elif not session.counters.launches:  # even a job with nothing to test tells whether its device works
                with session.using(kernel_set):
                    kernel_set.general(SearchSpec(tile.part.format, load.batch.general))
            since = time.thread_time()
        tile.part.seconds += preparing
        if results:
            kernel, longest = max(results, key=lambda pair: pair[1].seconds)
            work = tile.box.candidates * tile.rows.salts * tile.rows.cost * (1 - rejected / (tile.box.candidates + 1))
            seconds = sum(result.seconds for _, result in results)
            # Candidates that the host must make can take longer than the device does to hash them.
            session.speeds.learn(kernel, longest.fill, work, max(seconds, preparing))
            session.feeder_limit.learn(preparing + tabling, sum(result.held for _, result in results))
        session.proofs.add(kernel_set, UnprovenTile(tile, frozenset(kernel for kernel, _ in results), rejected))
        return True

    def _loads(self, tile: Tile) -> Iterator[_Load]:
        box, rows, format_, room = tile.box, tile.rows, tile.part.format, self.session.budget.batch_room
        lone = rows.salts == len(rows.numbers) and not format_.slow and not format_.matches
        most, table = MOST_PAIRS // rows.salts, functools.cache(functools.partial(tile.part.remaining.table, rows))
        few_steps = self.session.speeds.work_per_word / (rows.salts * rows.cost)
        for batch in tile.window.batches(
            box.items, box.steps, format_.password_rules, room, slow=format_.slow, most_items=most, few_steps=few_steps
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
            for chosen, batch in paired_batches(targets, rows, candidates[places], self.session.budget.batch_room):
                table = functools.cache(functools.partial(paired_table, targets, rows[chosen]))
                origins = functools.partial(explain, numbers[places[chosen]])
                yield _Load(batch, SearchSpec(targets.format, batch.general), table, origins, paired=True)

    def _make_table(self, tile: Tile, load: _Load, kernel_set: KernelSet) -> float:
        """Make a load's table before the device is held up for it. Return the seconds that it took."""
        start = time.thread_time()
        if (likely := kernel_set.settled(SearchSpec(tile.part.format, load.batch.general), load.special)) is not None:
            load.table(likely.key)
        return time.thread_time() - start

    def _launch(self, tile: Tile, load: _Load, kernel_set: KernelSet) -> list[tuple[Kernel, Result]]:
        """Run a load, and record its hits. Its parts share their buffers, so no other work comes between them."""
        parts, results, ahead = list(self._parts(tile, load)), [], self._seconds_ahead(tile) / load.batch.items
        with self.session.using(kernel_set):
            for part in parts:
                results.append(self._run_load(tile, part, kernel_set, ahead * part.batch.items))
                if not results[-1][1].complete:
                    break
        for part, (kernel, result) in zip(parts, results, strict=False):
            self._record(tile, part, part.table(kernel.key), result)
        return results

    def _parts(self, tile: Tile, load: _Load) -> Iterator[_Load]:
        """Split a load by the length of its words.

        In a long job, each length that keeps the device busy by itself gets a kernel for that length.
        """
        session, rows, part = self.session, tile.rows, tile.part
        least = LONG_JOB if session.builder.info.kind == "cpu" else LONG_JOB_ON_A_CARD
        long = part.seconds + self._seconds_ahead(tile) > least and session.builder.settings.specialise != "never"
        if load.paired or not long or part.format not in session.speeds.rates:
            yield load
            return
        enough = max(session.speeds.fill(part.format), SHORTEST_PART * session.speeds.rates[part.format] / rows.cost)
        for batch in by_lengths(load.batch, load.batch.buckets[:, 1] * rows.salts >= enough):
            special = load.special if batch is load.batch else replace(load.special, generator=batch.special)
            yield replace(load, batch=batch, special=special, explain=batch.explain, meanwhile=load.special)

    def _run_load(self, tile: Tile, load: _Load, kernel_set: KernelSet, seconds_ahead: float) -> tuple[Kernel, Result]:
        batch = load.batch
        general = SearchSpec(tile.part.format, batch.general)
        general = load.meanwhile if load.meanwhile and load.meanwhile in kernel_set.ready else general
        kernel_set.current = kernel = kernel_set.choose(general, load.special, seconds_ahead)
        workload = Workload(kernel, batch, load.table(kernel.key), tile.part.remaining.targets, load.paired)
        result = self.session.planter.run(
            kernel_set.launcher, workload, seconds_ahead, self.found_targets.verifier.fits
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
            self.source.recording(tile)
            self.found_targets.record(targets, table.rows[places], load.batch.recall(items, steps), origins)
            result.seconds += (time.monotonic() - start) * targets.format.is_filter  # false hits grow with the tile

    def _seconds_ahead(self, tile: Tile) -> float:
        """Estimate the seconds for the rest of this window and of those whose batches have the same shape."""
        part, window = tile.part, tile.window
        rate = self.session.speeds.likely_rate(part.format)
        end = self.source.end_of(window)
        items = size_of(range(tile.box.items.start, window.alike_until if end == window.stop else end))
        seconds = min(items * window.steps, 10**30) * part.remaining.work_in_all / rate
        return min(seconds, self.session.builder.settings.runtime or seconds)
