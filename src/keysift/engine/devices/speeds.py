"""What is known of a device's speed, and the sizes of tiles and launches that follow from it."""

from __future__ import annotations

import contextlib
import time
from collections.abc import Iterator

from ...backends import variants
from ...formats.definition import Format
from ..work.tiles import Tile, TileSize
from .counters import Counters
from .kernel import EVEN_WORK_GROUP, Kernel
from .kernel_set import KernelBuilder
from .memory import Budget

LAUNCH_MS, WATCHDOG_LAUNCH_MS = 100, 20
FASTEST_UNIT = 1e9  # MD5 blocks a second, of an H100's multiprocessor; a core does less
WORD_SECONDS = 2e-9  # less than the host takes to read, pack and send a word
TILE_SECONDS = 0.35  # with the intervals of proofs and checkpoints, it bounds the work that a kill loses
FIRST_TILE = (1e6, 4e6)  # MD5 blocks for a core, and for a card's unit
FEWEST_THREADS = 3 * EVEN_WORK_GROUP  # with so many on each of its units, a card still runs near its full rate
LAST_TILE_SHARE = 0.95  # of the time that is left, which leaves room for error


class Speeds:
    """One device's speed on each format. It needs no lock: each value is an estimate, and is replaced whole."""

    def __init__(self, builder: KernelBuilder, budget: Budget, counters: Counters) -> None:
        self._info, self._builder, self._budget, self._counters = builder.info, builder, budget, counters
        usual_ms = WATCHDOG_LAUNCH_MS if builder.info.watchdog else LAUNCH_MS
        self.launch_seconds = (builder.settings.launch_ms or usual_ms) / 1000
        # The MD5 blocks that a card surely does while the host prepares one word. A CPU is never that far ahead.
        self.work_per_word = WORD_SECONDS * FASTEST_UNIT * builder.info.units * (builder.info.kind == "gpu")
        self.rates: dict[Format, float] = {}  # MD5 blocks a second
        self.kernel: Kernel | None = None  # that last ran a tile
        self._fills: dict[Format, int] = {}
        self._costs: dict[Format, float] = {}  # of a pair, in the last tile that was large enough to show the rate
        self._booked: set[Tile] = set()

    def fill(self, format_: Format) -> int:
        """Return how many pairs keep the device busy."""
        if (fill := self._fills.get(format_)) is None:
            fill = self._info.units * (1 if format_.memory else self._lanes_per_unit(format_))
        if format_.password_rules.by_length and self._info.kind == "cpu":
            fill *= 16  # each length pads out its last group
        return fill

    def _lanes_per_unit(self, format_: Format) -> int:
        width = variants.default_variant(self._info, format_.kernel_hints, self._builder.overrides).width
        if self._info.backend == "cpu":
            return width
        few_threads = format_.kernel_hints.shared_bytes or self._info.kind == "cpu"
        return width * (32 if few_threads else 512)

    def likely_rate(self, format_: Format) -> float:
        """Return the measured rate in MD5 blocks a second, or before any tile the most that it is likely to be."""
        return self.rates.get(format_) or FASTEST_UNIT * self._info.units

    def tile_size(self, format_: Format) -> TileSize:
        """Return the size of the next tile: a guess at first, and then what takes `TILE_SECONDS`."""
        first = 0 if format_ in self.rates else FIRST_TILE[self._info.kind == "gpu"] * self._info.units
        work = self.rates.get(format_, 0) * max(TILE_SECONDS, self.launch_seconds) + first
        if pairs := self._part_of_a_wave(format_):
            return TileSize(0, pairs, self._budget.table_room)
        return TileSize(work, self.fill(format_), self._budget.table_room)

    def _part_of_a_wave(self, format_: Format) -> int:
        """Return the pairs that a card can finish before the time limit, if those are less than fill it, and else 0.

        A wave of a slow hash takes seconds, and all of it is lost if the job ends first.
        """
        runtime, began, hints = self._builder.settings.runtime, self._counters.began, format_.kernel_hints
        if not runtime or began is None or format_ not in self.rates or format_ not in self._costs:
            return 0
        if self._info.kind != "gpu" or hints.team or hints.shared_bytes:  # these are no quicker with fewer pairs
            return 0
        left = began + runtime - time.monotonic() - sum(map(self._seconds_of, self._booked.copy()))
        threads = int(LAST_TILE_SHARE * left * self.rates[format_] / self._costs[format_] / self._info.units)
        pairs = (threads - threads % EVEN_WORK_GROUP) * self._info.units
        return pairs if threads >= FEWEST_THREADS and pairs < self.fill(format_) else 0

    @contextlib.contextmanager
    def booked(self, tile: Tile) -> Iterator[None]:
        """Count a tile among the work that comes before the next one, while it waits for the device and runs."""
        self._booked.add(tile)
        try:
            yield
        finally:
            self._booked.remove(tile)
        if tile.box.candidates * tile.rows.salts >= FEWEST_THREADS * self._info.units:
            self._costs[tile.part.format] = tile.rows.cost

    def _seconds_of(self, tile: Tile) -> float:
        return tile.box.candidates * tile.rows.salts * tile.rows.cost / self.likely_rate(tile.part.format)

    def learn(self, kernel: Kernel, fill: int, work: float, seconds: float) -> None:
        """Note that a kernel did so many MD5 blocks in so many seconds."""
        format_ = kernel.spec.format
        self.kernel, self._fills[format_] = kernel, fill
        rate, old = work / max(seconds, 1e-6), self.rates.get(format_, 0)
        if rate > old or seconds > TILE_SECONDS / 4:  # a scrap of work says nothing against the rate
            self.rates[format_] = rate
