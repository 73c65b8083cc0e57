"""Deals out tiles to whichever device asks, each of the size that it asks for."""

from __future__ import annotations

import bisect
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Future
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ...attacks.space import Attack, Window
from ...backends.variants import WARP
from ...errors import InputError
from ...formats.definition import Format
from ...kernels.grid import MOST_PAIRS
from .ledger import Box, Ledger, size_of
from .remaining import RemainingTargets, Rows

MOST_STEPS = 1 << 30
FEW_ITEMS = 4096  # a tile takes at least this many, if there are, before it takes more steps or salts


@dataclass(eq=False)
class Part:
    """One format's share of a job."""

    remaining: RemainingTargets
    ledger: Ledger
    seconds: float = 0  # that devices and their threads have spent on it
    rejected: int = 0
    too_large: int | None = None  # hashes that need this much memory or more were left out of what the ledger has done

    @property
    def format(self) -> Format:
        return self.remaining.targets.format


@dataclass(frozen=True)
class TileSize:
    work: float  # in MD5 blocks
    fill: int  # the pairs that keep the device busy; a tile has a multiple of them
    table_room: int  # bytes


@dataclass(frozen=True, eq=False)
class Tile:
    part: Part
    box: Box
    window: Window
    rows: Rows


@dataclass(frozen=True)
class Progress:
    pairs: tuple[int, int]  # done, and all
    salts: tuple[int, int]
    restore_point: int
    work: float  # in MD5 blocks, for the targets that are left
    work_left: float | None  # None if the attack can't tell


class Scheduler:
    """Fast formats go through the candidates first, together; then the slow ones, which share the time evenly."""

    def __init__(
        self, parts: list[Part], attack: Attack, start: int, stop: int | None, found_count: Callable[[], int]
    ) -> None:
        """The job is the items from `start` to `stop`; the ledgers say what is left of it."""
        self.parts, self._attack, self._start, self._stop, self._found_count = parts, attack, start, stop, found_count
        rounds = [[part for part in parts if part.format.slow == slow] for slow in (False, True)]
        self._rounds = list(filter(None, rounds)) if attack.repeatable else [parts]
        self._current: list[Part] = []
        self._source: Iterator[Window] = iter(())
        self._windows: dict[Part, list[Window]] = {part: [] for part in parts}  # that boxes still lie in
        self._unread = set(parts)
        self.cheapest = min((part.format.cost(part.remaining.targets.numbers[0]) for part in parts), default=0)
        self._reading = self._closed = False
        self.failure: InputError | None = None  # of a damaged wordlist, whose good part is tried all the same
        self._changed = threading.Condition()

    def take(self, tile_size: Callable[[Format], TileSize], *, wait: bool) -> Tile | None:
        """None if there is nothing now; or with `wait`, if there never will be."""
        with self._changed:
            while not self._closed:
                if ready := [part for part in self.parts if part.ledger.ready]:
                    part = self._next_of(ready)
                    if (tile := self._carve(part, tile_size(part.format))) is not None:
                        return tile
                elif self._unread and not self._reading and (wait or self._attack.repeatable):
                    self._read()
                elif wait and not self.finished:
                    self._changed.wait()
                else:
                    break
            self._changed.notify_all()
            return None

    def _next_of(self, ready: list[Part]) -> Part:
        return min(ready, key=lambda part: part.seconds)

    def end_of(self, window: Window) -> int:
        return window.stop if self._stop is None else min(window.stop, self._stop)

    def _read(self) -> None:
        self._reading = True
        if not self._current:
            self._current = self._rounds.pop(0)
            self._source = self._attack.windows(min(part.ledger.first_item for part in self._current))
        wanted = any(
            part.remaining and (self._stop is None or part.ledger.first_item < self._stop) for part in self._current
        )
        try:
            window = self._next_window() if wanted else None
        except InputError as error:
            window, self.failure = None, error
        except CancelledError:
            return
        self._reading = False
        if window is None:
            self._unread.difference_update(self._current)
            self._current = []
        else:
            stop = self.end_of(window)
            for part in self._current:
                part.ledger.open(stop, window.steps, len(part.remaining.targets))
                first = min((box.items.start for box in part.ledger.boxes()), default=stop)
                self._windows[part] = [old for old in self._windows[part] if old.stop > first] + [window]
        self._changed.notify_all()

    def _next_window(self) -> Window | None:
        """Others have the lock meanwhile."""
        if not self._attack.repeatable:
            return self._next_from_pipe()
        self._changed.release()
        try:
            return next(self._source, None)
        finally:
            self._changed.acquire()

    def _next_from_pipe(self) -> Window | None:
        """It may stay silent for ever, so a thread of its own waits for it. Closing cancels the wait."""
        coming: Future[Window | None] = Future()

        def read() -> None:
            try:
                coming.set_result(next(self._source, None))
            except BaseException as error:
                coming.set_exception(error)
            with self._changed:
                self._changed.notify_all()

        threading.Thread(target=read, daemon=True).start()
        self._changed.wait_for(lambda: coming.done() or self._closed)
        if not coming.done():
            raise CancelledError
        return coming.result()

    def _carve(self, part: Part, tile_size: TileSize) -> Tile | None:
        part.remaining.refresh(self._found_count())
        box = part.ledger.earliest()
        items, steps = size_of(box.items), size_of(box.steps)
        wave = tile_size.fill * part.remaining.work(box.rows[:1]) or 1
        few = items * steps if items * steps < 2 * FEW_ITEMS else FEW_ITEMS  # so that no scrap is left over
        row_count, rows = part.remaining.take(
            box.rows, max(tile_size.work // wave, 1) * wave / few, tile_size.table_room
        )
        windows = self._windows[part]
        window = windows[bisect.bisect_right(windows, box.items.start, key=lambda window: window.stop)]
        if rows is None or window.beyond(part.format.password_rules):
            part.ledger.ready.remove(box)
            part.rejected += box.candidates if rows is not None and box.rows.start == 0 else 0
            return None
        pairs = max(int(tile_size.work / rows.cost) // tile_size.fill, 1) * tile_size.fill
        candidates = max(pairs // rows.salts, 1)
        steps = min(steps, MOST_STEPS, max(candidates // min(items, FEW_ITEMS), 1))
        items = min(max(candidates // steps, 1), MOST_PAIRS // rows.salts)
        if part.format.slow:  # every step has groups of its own
            items = min(items, max(MOST_PAIRS // rows.salts // steps, 1))
        if FEW_ITEMS < items < size_of(box.items) - FEW_ITEMS:
            items -= items % WARP  # or each step's padding would spill into another wave
        return Tile(part, part.ledger.issue(box, items, steps, row_count), window, rows)

    def leave_out(self, most_memory: int) -> list[tuple[Format, NDArray[np.int32], int]]:
        """Give up the targets that need more memory than this. Returns them, by format and by what they need."""
        with self._changed:
            groups = [(part, *group) for part in self.parts for group in part.remaining.leave_out(most_memory)]
            for part, _, need in groups:
                part.too_large = min(need, part.too_large or need)
            return [(part.format, ids, need) for part, ids, need in groups]

    def start_again(self, part: Part) -> None:
        """Before any tile is taken."""
        part.ledger, part.too_large = Ledger(self._start), None

    def recording(self, tile: Tile) -> None:
        """A thread that has several tiles out is about to record this one's hits."""

    def settle(self, tile: Tile, *, done: bool, rejected: int = 0) -> None:
        """A tile that isn't done is dealt out again."""
        with self._changed:
            tile.part.ledger.issued.remove(tile.box)
            if not done:
                tile.part.ledger.ready.append(tile.box)
            elif tile.box.rows.start == 0:  # so that each candidate counts once
                tile.part.rejected += rejected
            self._changed.notify_all()

    @property
    def finished(self) -> bool:
        with self._changed:
            return not self._unread and not any(part.ledger.ready or part.ledger.issued for part in self.parts)

    @property
    def rejected(self) -> int:
        """Among the formats that take the most lengths: a word too long for LM was still tried as the NT hash."""
        return max(
            (p.format.password_rules.longest - p.format.password_rules.shortest, p.rejected) for p in self.parts
        )[1]

    def progress(self) -> Progress:
        with self._changed:
            whole = self._attack.estimate(self._start, self._stop)
            pairs_left, work_left, points = 0, 0.0, []
            for part in self.parts:
                remaining, ledger = part.remaining, part.ledger
                remaining.refresh(self._found_count(), now=self._closed)
                untouched = self._attack.estimate(ledger.cursor, self._stop) if part in self._unread else 0
                everything = range(len(remaining.targets))
                for candidates, rows in [
                    (untouched or 0, everything),
                    *((b.candidates, b.rows) for b in ledger.boxes()),
                ]:
                    pairs_left += candidates * remaining.salts(rows)
                    work_left += _real(candidates) * remaining.work(rows)
                points.append(min([ledger.cursor, *(box.items.start for box in ledger.boxes())]))
            salts = sum(part.remaining.all_salts for part in self.parts)
            live = sum(part.remaining.salts(range(len(part.remaining.targets))) for part in self.parts)
            work = _real(whole or 0) * sum(part.remaining.work_in_all for part in self.parts)
            known = whole is not None
            pairs = (whole or 0) * salts
            return Progress(
                (max(pairs - pairs_left, 0), pairs),
                (salts - live, salts),
                min(points),
                work,
                work_left if known else None,
            )

    def snapshot(self) -> dict[str, tuple[int, list[Box]]]:
        """For each format, its cursor and its boxes."""
        with self._changed:
            return {part.format.name: (part.ledger.cursor, list(part.ledger.boxes())) for part in self.parts}

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()


def _real(count: int) -> float:
    """A mask can have more candidates than a float can hold."""
    return float(min(count, 10**200))
