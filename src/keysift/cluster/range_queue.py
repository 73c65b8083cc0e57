"""The ranges that a worker holds, as the scheduler and the findings of its devices."""

from __future__ import annotations

import dataclasses
import threading
import weakref
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..attacks.mask import MaskAttack
from ..attacks.space import Window
from ..engine.work.found_targets import FoundTargets, Origins, Verifier
from ..engine.work.ledger import Ledger
from ..engine.work.pairs import AssociatedTargets
from ..engine.work.remaining import RemainingTargets
from ..engine.work.scheduler import Part, Progress, Scheduler, Tile, TileSize
from ..formats.definition import Format
from ..formats.targets import TargetSet
from ..native.strings import Strings, concatenate
from .messages import Finished, Hits, Range, Wanted

STRETCH = 2  # a device takes a range whole, rather than leave a scrap, up to so many times its tile size


class RangeQueue(Scheduler):
    """Each range is a part, with a ledger of its own. It is never finished, as more may come."""

    def __init__(self, targets: int, notify: Callable[[str], None]) -> None:
        self.found_targets = _Relay(targets, Verifier(lambda _: b"", notify), self._note_hits)
        super().__init__([], MaskAttack([]), 0, None, lambda: self.found_targets.count)
        self._ranges: dict[Part, Range] = {}
        self._ends: weakref.WeakKeyDictionary[Window, int] = weakref.WeakKeyDictionary()
        self._remaining: weakref.WeakKeyDictionary[Wanted, RemainingTargets] = weakref.WeakKeyDictionary()
        self._hits: list[Hits] = []
        self._last_taken = threading.local()

    def add(self, range_: Range, most_memory: int) -> None:
        if (remaining := self._remaining.get(wanted := range_.wanted)) is None:
            targets, found = wanted.targets, self.found_targets.found
            remaining = (
                RemainingTargets(targets, found)
                if wanted.pairs is None
                else AssociatedTargets(targets, found, *wanted.pairs)
            )
            remaining.leave_out(most_memory)  # the client has given these up too, or it wouldn't send the range
            self._remaining[wanted] = remaining
        part = Part(remaining, Ledger(range_.box.items.stop, ready=[range_.box]), range_.spent)
        with self._changed:
            self.parts.append(part)
            self._ranges[part], self._windows[part], self._ends[range_.window] = range_, [range_.window], range_.end
            self._changed.notify_all()

    def take(self, tile_size: Callable[[Format], TileSize], *, wait: bool) -> Tile | None:
        def stretched(format_: Format) -> TileSize:
            usual = tile_size(format_)
            return dataclasses.replace(usual, work=STRETCH * usual.work)

        with self._changed:
            if (tile := super().take(stretched, wait=wait)) is not None:
                self._last_taken.number = self._ranges[tile.part].number
            return tile

    def _next_of(self, ready: list[Part]) -> Part:
        return ready[0]

    def end_of(self, window: Window) -> int:
        return self._ends[window]

    @property
    def finished(self) -> bool:
        return False

    def progress(self) -> Progress:
        return Progress((0, 0), (0, 0), 0, 0, work_left=None)

    def _note_hits(self, rows: NDArray[Any], passwords: Strings, origins: Origins) -> None:
        hits = Hits(self._last_taken.number, rows, concatenate([passwords]), origins)
        with self._changed:
            self._hits.append(hits)
            self._changed.notify_all()

    def wait_for_news(self, seconds: float) -> bool:
        """Whether the client should hear from us now: there are hits, or the devices are running out of ranges."""

        def news() -> bool:
            any_finished = not all(part.ledger.boxes() for part in self.parts)
            return bool(self._hits) or (any_finished and not any(part.ledger.ready for part in self.parts))

        with self._changed:
            return self._changed.wait_for(news, seconds)

    def collect(self) -> tuple[list[Hits], list[Finished]]:
        """Under one lock, so that no range is called finished before its hits are sent."""
        with self._changed:
            hits, self._hits, finished = self._hits, [], []
            for part in [part for part in self.parts if not part.ledger.boxes()]:
                range_ = self._ranges.pop(part)
                finished.append(Finished(range_.number, part.rejected, part.seconds - range_.spent))
                self.parts.remove(part)
                del self._windows[part]
            return hits, finished


class _Relay(FoundTargets):
    """Passes hits on. Only the client, which confirms them, says what is found."""

    def __init__(self, count: int, verifier: Verifier, send: Callable[[NDArray[Any], Strings, Origins], None]) -> None:
        super().__init__(count, verifier, lambda *_: None)
        self._send = send

    def record(self, targets: TargetSet, rows: NDArray[Any], passwords: Strings, origins: Origins) -> None:
        """A false hit is caught here if it can be, so that it costs a device its kernel, not the cluster a worker."""
        if not self.verifier.may_refuse(targets.format):
            super().record(targets, rows, passwords, None)
        self._send(rows, passwords, origins)

    def grant(self, format_: Format, ids: NDArray[np.int32], passwords: Strings, origins: Origins = None) -> None:
        pass
