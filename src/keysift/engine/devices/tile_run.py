"""One tile on one device: its batches, the kernels for them, and its hits."""

from __future__ import annotations

import functools
import itertools
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from ...attacks.space import Axis, Batch, Indices
from ...attacks.words import by_lengths
from ...events import Origin
from ...kernels.grid import MOST_PAIRS
from ...kernels.search import SearchSpec
from ...kernels.table import Table
from ..work.found_targets import FoundTargets
from ..work.ledger import size_of
from ..work.pairs import AssociatedTargets, paired_batches, paired_table
from ..work.source import TileSource
from ..work.tiles import Tile
from .kernel import Kernel
from .kernel_set import KernelSet
from .launcher import Result
from .planted_answers import Workload
from .proofs import UnprovenTile
from .session import DeviceSession

LONG_JOB, SHORTEST_PART = 8, 0.002  # seconds
LONG_JOB_ON_A_CARD = 3  # its kernels compile side by side
SHORTEST_TRIAL = 2  # seconds that a card's job counts as having, however soon its time limit comes
MOST_FORESEEN, MOST_LEFT = 32, 8  # batches of a tile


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
class _HostSeconds:
    """What the host has spent on a tile."""

    batches: float = 0
    candidates: float = 0  # the part of that which grows with the tile as the device's work does
    tables: float = 0


@dataclass(eq=False)
class TileRun:
    """Runs a tile's batches in one process of a device.

    A batch whose kernel is still being compiled is left for later, so that the card needn't wait.
    """

    session: DeviceSession
    source: TileSource
    found_targets: FoundTargets
    tile: Tile
    kernel_set: KernelSet
    _results: list[tuple[Kernel, Result]] = field(default_factory=list)
    _left: list[_Load] = field(default_factory=list)
    _rejected: int = 0

    @property
    def is_postponed(self) -> bool:
        """Whether some batches are left for later."""
        return bool(self._left)

    @property
    def is_waiting(self) -> bool:
        """Whether a kernel for those is still being compiled."""
        return any(self.kernel_set.is_compiling(load.special) for load in self._left)

    def run(self) -> bool:
        """Run the tile, or what was left of it. Return False if the job ended first.

        Unless the tile is then postponed, it awaits the device's next proof.
        """
        left, self._left = self._left, []
        if not (all(map(self._launch, left)) if left else self._begin()):
            return False
        if not self._left:
            kernels = frozenset(kernel for kernel, _ in self._results)
            self.session.proofs.add(self.kernel_set, UnprovenTile(self.tile, kernels, self._rejected))
        return True

    def _begin(self) -> bool:
        session, kernel_set, host, since = self.session, self.kernel_set, _HostSeconds(), time.thread_time()
        for load in self._foreseen():
            spent, self._rejected = time.thread_time() - since, self._rejected + load.batch.rejected
            host.batches += spent
            host.candidates += spent if load.batch.steps == 1 else 0
            if load.batch.items and self._results and self._must_wait(load):
                self._left.append(load)
            elif load.batch.items:
                host.tables += self._make_table(load)
                if not self._launch(load):
                    return False
            elif not session.counters.launches:  # even a job with nothing to test tells whether its device works
                with session.using(kernel_set):
                    kernel_set.general(self._general(load))
            since = time.thread_time()
        self.tile.part.seconds += host.batches
        if self._results:
            self._learn(host)
        return True

    def _foreseen(self) -> Iterator[_Load]:
        """Return the tile's loads. A first tile is small, and shows which kernels to start compiling."""
        part = self.tile.part
        loads = self._paired_loads(part.remaining) if isinstance(part.remaining, AssociatedTargets) else self._loads()
        if part.format in self.session.speeds.rates:
            return loads
        first = list(itertools.islice(loads, MOST_FORESEEN))
        with self.session.using(self.kernel_set):
            self.kernel_set.prepare((load.special for load in first if load.batch.items), self._seconds_ahead())
        return itertools.chain(first, loads)

    def _must_wait(self, load: _Load) -> bool:
        """Say whether a load has no kernel until a compile ends."""
        kernel_set, general = self.kernel_set, self._general(load)
        if len(self._left) >= MOST_LEFT or kernel_set.settled(general, load.special):
            return False
        with self.session.using(kernel_set):
            return kernel_set.lacks(general, load.special, self._seconds_ahead())

    def _general(self, load: _Load) -> SearchSpec:
        """Return the kernel that works until a load's own is ready: the nearest that is loaded, or the general one.

        A find may leave one target for each salt, or salts of one length. The kernel from before still suits them.
        """
        specs = [load.special, load.meanwhile] if load.meanwhile else [load.special]
        wider = (each for spec in specs for each in spec.with_wider() if each != load.special)
        general = SearchSpec(self.tile.part.format, load.batch.general)
        return next((each for each in wider if each in self.kernel_set.ready), general)

    def _learn(self, host: _HostSeconds) -> None:
        box, rows, results = self.tile.box, self.tile.rows, self._results
        kernel, longest = max(results, key=lambda pair: pair[1].seconds)
        untried = self._rejected + sum(load.batch.items * load.batch.steps for load in self._left)
        work = box.candidates * rows.salts * rows.cost * (1 - untried / (box.candidates + 1))
        seconds = sum(result.seconds for _, result in results)
        # Candidates that the host must make can take longer than the device does to hash them.
        self.session.speeds.learn(kernel, longest.fill, work, max(seconds, host.candidates))
        self.session.feeder_limit.learn(host.batches + host.tables, sum(result.held for _, result in results))

    def _loads(self) -> Iterator[_Load]:
        box, rows, format_, room = self.tile.box, self.tile.rows, self.tile.part.format, self.session.budget.batch_room
        lone = rows.salts == len(rows.numbers) and not format_.slow and not format_.matches
        most, table = MOST_PAIRS // rows.salts, functools.cache(functools.partial(self.tile.part.remaining.table, rows))
        few_steps = self.session.speeds.work_per_word / (rows.salts * rows.cost)
        for batch in self.tile.window.batches(
            box.items, box.steps, format_.password_rules, room, slow=format_.slow, most_items=most, few_steps=few_steps
        ):
            by_length = format_.password_rules.by_length
            special = (
                SearchSpec(format_, batch.special, rows.salt_length, lone)
                if by_length
                else SearchSpec(format_, batch.general)
            )
            yield _Load(batch, special, table, batch.explain)

    def _paired_loads(self, remaining: AssociatedTargets) -> Iterator[_Load]:
        box, targets, done = self.tile.box, remaining.targets, 0

        def explain(numbers: Indices, chosen: Indices, _: Indices) -> list[Origin]:
            items, steps = np.divmod(numbers[chosen], len(box.steps))
            return self.tile.window.origins(Axis.at(box.items.start, items), Axis.at(box.steps.start, steps))

        for candidates in self.tile.window.candidates(box.items, box.steps):
            numbers = np.arange(done, done := done + len(candidates))
            places, rows = remaining.partners(box.items.start + numbers // len(box.steps))
            for chosen, batch in paired_batches(targets, rows, candidates[places], self.session.budget.batch_room):
                table = functools.cache(functools.partial(paired_table, targets, rows[chosen]))
                origins = functools.partial(explain, numbers[places[chosen]])
                yield _Load(batch, SearchSpec(targets.format, batch.general), table, origins, paired=True)

    def _make_table(self, load: _Load) -> float:
        """Make a load's table before the device is held up for it. Return the seconds that it took."""
        start = time.thread_time()
        if (likely := self.kernel_set.settled(self._general(load), load.special)) is not None:
            load.table(likely.key)
        return time.thread_time() - start

    def _launch(self, load: _Load) -> bool:
        """Run a load, record its hits, and return whether it ran to its end.

        Its parts share their buffers, so no other work comes between them.
        """
        parts, results, ahead = list(self._parts(load)), [], self._seconds_ahead() / load.batch.items
        with self.session.using(self.kernel_set):
            for part in parts:
                results.append(self._run_load(part, ahead * part.batch.items))
                if not results[-1][1].complete:
                    break
        for part, (kernel, result) in zip(parts, results, strict=False):
            self._record(part, part.table(kernel.key), result)
        self._results += results
        return results[-1][1].complete

    def _parts(self, load: _Load) -> Iterator[_Load]:
        """Split a load by the length of its words.

        In a long job, each length that keeps the device busy by itself gets a kernel for that length.
        """
        session, rows, part = self.session, self.tile.rows, self.tile.part
        least = LONG_JOB if session.builder.info.kind == "cpu" else LONG_JOB_ON_A_CARD
        long = part.seconds + self._seconds_ahead() > least and session.builder.settings.specialise != "never"
        if load.paired or not long or part.format not in session.speeds.rates:
            yield load
            return
        enough = max(session.speeds.fill(part.format), SHORTEST_PART * session.speeds.rates[part.format] / rows.cost)
        for batch in by_lengths(load.batch, load.batch.buckets[:, 1] * rows.salts >= enough):
            special = load.special if batch is load.batch else replace(load.special, generator=batch.special)
            yield replace(load, batch=batch, special=special, explain=batch.explain, meanwhile=load.special)

    def _run_load(self, load: _Load, seconds_ahead: float) -> tuple[Kernel, Result]:
        batch, general = load.batch, self._general(load)
        self.kernel_set.current = kernel = self.kernel_set.choose(general, load.special, seconds_ahead)
        workload = Workload(kernel, batch, load.table(kernel.key), self.tile.part.remaining.targets, load.paired)
        result = self.session.planter.run(
            self.kernel_set.launcher, workload, seconds_ahead, self.found_targets.verifier.fits
        )
        self.tile.part.seconds += result.seconds
        if result.complete:
            work = batch.items * batch.steps * self.tile.rows.salts * self.tile.rows.cost
            self.kernel_set.record(kernel, load.special, work, result.seconds)
        return kernel, result

    def _record(self, load: _Load, table: Table, result: Result) -> None:
        hits, targets = result.all_hits().astype(np.intp), self.tile.part.remaining.targets
        items, steps, places = hits[self.found_targets.news(targets, table.rows[hits[:, 2]])].T
        if len(items):
            origins = load.explain(items, steps) if load.explain else None
            start = time.monotonic()
            self.source.recording(self.tile)
            self.found_targets.record(targets, table.rows[places], load.batch.recall(items, steps), origins)
            result.seconds += (time.monotonic() - start) * targets.format.is_filter  # false hits grow with the tile

    def _seconds_ahead(self) -> float:
        """Estimate the seconds for the rest of this window and of those whose batches have the same shape."""
        part, window = self.tile.part, self.tile.window
        rate = self.session.speeds.likely_rate(part.format)
        end = self.source.end_of(window)
        items = size_of(range(self.tile.box.items.start, window.alike_until if end == window.stop else end))
        seconds = min(items * window.steps, 10**30) * part.remaining.work_in_all / rate
        limit = self.session.builder.settings.runtime or seconds
        # A card's exact kernels compile no slower than its general ones, so even a trial of a long job gets them.
        return min(seconds, limit if self.session.info.kind == "cpu" else max(limit, SHORTEST_TRIAL))
