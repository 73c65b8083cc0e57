"""Deals out tiles to whichever device asks, each of the size that it asks for."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Future

from ...attacks.space import Attack, Window
from ...errors import InputError
from ...events import Outcome
from ...formats.definition import Format
from .ledger import Box, Ledger
from .remaining import RemainingTargets
from .source import LeftOut, Progress
from .tiles import Part, Tile, TileSize, cut_tile, rejected_candidates, settle_tile


class Scheduler:
    """The `TileSource` of one attack.

    Fast formats go through the candidates first, together; then the slow ones, which share the time evenly.
    """

    def __init__(
        self, parts: list[Part], attack: Attack, start: int, stop: int | None, found_count: Callable[[], int]
    ) -> None:
        """Schedule the items from `start` to `stop`. The ledgers say what is left of them."""
        self.parts, self._attack, self._start, self._stop, self._found_count = parts, attack, start, stop, found_count
        rounds = [[part for part in parts if part.format.slow == slow] for slow in (False, True)]
        self._rounds = list(filter(None, rounds)) if attack.repeatable else [parts]
        self._current: list[Part] = []
        self._source: Iterator[Window] = iter(())
        self._windows: dict[Part, list[Window]] = {part: [] for part in parts}  # that boxes still lie in
        self._unread = set(parts)
        self._cheapest = min((part.format.cost(part.remaining.targets.numbers[0]) for part in parts), default=0)
        self._reading = self._closed = False
        self.failure: InputError | None = None  # of a damaged wordlist, whose good part is tried all the same
        # It guards the ledgers and all of the above. It is released while a window is read.
        self._changed = threading.Condition()

    def take(self, tile_size: Callable[[Format], TileSize], *, wait: bool) -> Tile | None:
        with self._changed:
            while not self._closed:
                if ready := [part for part in self.parts if part.ledger.ready]:
                    part = min(ready, key=lambda part: part.seconds)
                    part.remaining.refresh(self._found_count())
                    if (tile := cut_tile(part, self._windows[part], tile_size(part.format))) is not None:
                        return tile
                elif self._unread and not self._reading and (wait or self._attack.repeatable):
                    self._read()
                elif wait and not self._finished:
                    self._changed.wait()
                else:
                    break
            self._changed.notify_all()
            return None

    def end_of(self, window: Window) -> int:
        return window.stop if self._stop is None else min(window.stop, self._stop)

    def _read(self) -> None:
        """Read the next window into the ledgers of the current round, or end the round."""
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
        """Read a window, and let other threads have the lock meanwhile."""
        if not self._attack.repeatable:
            return self._next_from_pipe()
        self._changed.release()
        try:
            return next(self._source, None)
        finally:
            self._changed.acquire()

    def _next_from_pipe(self) -> Window | None:
        """Read a window on a thread of its own, as a pipe may stay silent for ever. Closing cancels the wait."""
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

    @property
    def remaining(self) -> list[RemainingTargets]:
        return [part.remaining for part in self.parts]

    def leave_out(self, most_memory: int, notify: Callable[[str], None]) -> list[LeftOut]:
        """Give up the targets that need more memory, and make up for those that an earlier run gave up."""
        for part in self.parts:
            if part.too_large is not None and part.too_large <= most_memory:
                notify(f"{part.format.name}: hashes that were left out for lack of memory fit now. Starting again.")
                part.ledger, part.too_large = Ledger(self._start), None
        with self._changed:
            groups = [(part, *group) for part in self.parts for group in part.remaining.leave_out(most_memory)]
            for part, _, need in groups:
                part.too_large = min(need, part.too_large or need)
            return [(part.format, ids, need) for part, ids, need in groups]

    def recording(self, tile: Tile) -> None:
        """Do nothing: one attack needn't know which tile a hit is from."""

    def settle(self, tile: Tile, *, done: bool, rejected: int = 0) -> None:
        with self._changed:
            settle_tile(tile, done=done, rejected=rejected)
            self._changed.notify_all()

    @property
    def _finished(self) -> bool:
        with self._changed:
            return not self._unread and not any(part.ledger.ready or part.ledger.issued for part in self.parts)

    def outcome(self) -> Outcome | None:
        if not self._finished:
            return None
        if self.failure is not None:
            raise self.failure
        return Outcome.EXHAUSTED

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
                self._cheapest,
                rejected_candidates((part.format, part.rejected) for part in self.parts),
            )

    def snapshot(self) -> dict[str, tuple[int, list[Box]]]:
        """Return each format's cursor and boxes, for a checkpoint."""
        with self._changed:
            return {part.format.name: (part.ledger.cursor, list(part.ledger.boxes())) for part in self.parts}

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()


def _real(count: int) -> float:
    """Return a count as a float. A mask can have more candidates than a float can hold."""
    return float(min(count, 10**200))
