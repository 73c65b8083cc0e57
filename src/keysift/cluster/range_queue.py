"""The ranges that a worker holds, and the hits that its devices find in them."""

from __future__ import annotations

import dataclasses
import threading
import weakref
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..attacks.space import Window
from ..engine.work.found_targets import FoundTargets, Origins, Verifier
from ..engine.work.ledger import Ledger
from ..engine.work.pairs import AssociatedTargets
from ..engine.work.remaining import RemainingTargets
from ..engine.work.source import LeftOut, Progress
from ..engine.work.tiles import Part, Tile, TileSize, cut_tile, settle_tile
from ..formats.definition import Format
from ..formats.targets import TargetSet
from ..native.strings import Strings, concatenate
from .messages import Finished, Hits, Range, TargetSpec

STRETCH = 2  # a device takes a range whole, rather than leave a scrap, up to so many times its tile size


class RangeQueue:
    """The `TileSource` of a worker's devices. Each range is a part, with a ledger of its own."""

    def __init__(self, targets: int, notify: Callable[[str], None]) -> None:
        self.found_targets = _Relay(targets, Verifier(lambda _: b"", notify), self._note_hits)
        self._most_memory, self._closed = 0, False
        self._changed = threading.Condition()  # guards the ranges, their ledgers and the hits
        self._ranges: dict[Part, Range] = {}
        self._ends: weakref.WeakKeyDictionary[Window, int] = weakref.WeakKeyDictionary()
        self._remaining: weakref.WeakKeyDictionary[TargetSpec, RemainingTargets] = weakref.WeakKeyDictionary()
        self._hits: list[Hits] = []
        self._thread = threading.local()

    def add(self, range_: Range) -> None:
        """Queue a range from the client."""
        if (remaining := self._remaining.get(wanted := range_.wanted)) is None:
            targets, found = wanted.targets, self.found_targets.found
            remaining = (
                RemainingTargets(targets, found)
                if wanted.pairs is None
                else AssociatedTargets(targets, found, *wanted.pairs)
            )
            remaining.leave_out(self._most_memory)  # the client has given these up too
            self._remaining[wanted] = remaining
        part = Part(remaining, Ledger(range_.box.items.stop, ready=[range_.box]), range_.spent)
        with self._changed:
            self._ranges[part], self._ends[range_.window] = range_, range_.end
            self._changed.notify_all()

    @property
    def remaining(self) -> list[RemainingTargets]:
        return list(self._remaining.values())

    def leave_out(self, most_memory: int, notify: Callable[[str], None]) -> list[LeftOut]:
        """Keep the limit for the ranges to come. The client reports what is left out."""
        self._most_memory = most_memory
        return []

    def take(self, tile_size: Callable[[Format], TileSize], *, wait: bool) -> Tile | None:
        with self._changed:
            while not self._closed:
                if (part := next((part for part in self._ranges if part.ledger.ready), None)) is not None:
                    part.remaining.refresh(self.found_targets.count)
                    usual = tile_size(part.format)
                    stretched = dataclasses.replace(usual, work=STRETCH * usual.work)
                    if (tile := cut_tile(part, [self._ranges[part].window], stretched)) is not None:
                        return tile
                    self._changed.notify_all()  # the range may be finished now
                elif wait:
                    self._changed.wait()
                else:
                    break
            return None

    def end_of(self, window: Window) -> int:
        return self._ends[window]

    def recording(self, tile: Tile) -> None:
        self._thread.range_number = self._ranges[tile.part].number

    def settle(self, tile: Tile, *, done: bool, rejected: int = 0) -> None:
        with self._changed:
            settle_tile(tile, done=done, rejected=rejected)
            self._changed.notify_all()

    def outcome(self) -> None:
        """Return None, as more ranges may come. The client's supervisor ends the search."""

    def progress(self) -> Progress:
        return Progress()

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify_all()

    def _note_hits(self, rows: NDArray[Any], passwords: Strings, origins: Origins) -> None:
        hits = Hits(self._thread.range_number, rows, concatenate([passwords]), origins)
        with self._changed:
            self._hits.append(hits)
            self._changed.notify_all()

    def wait_for_news(self, seconds: float) -> bool:
        """Wait until the client should hear from us, and return whether it should.

        It should when there are hits, or the devices are running out of ranges.
        """

        def news() -> bool:
            any_finished = not all(part.ledger.boxes() for part in self._ranges)
            return bool(self._hits) or (any_finished and not any(part.ledger.ready for part in self._ranges))

        with self._changed:
            return self._changed.wait_for(news, seconds)

    def collect(self) -> tuple[list[Hits], list[Finished]]:
        """Remove and return the hits and the finished ranges.

        Both go under one lock, so that no range is called finished before its hits are sent.
        """
        with self._changed:
            hits, self._hits, finished = self._hits, [], []
            for part in [part for part in self._ranges if not part.ledger.boxes()]:
                range_ = self._ranges.pop(part)
                finished.append(Finished(range_.number, part.rejected, part.seconds - range_.spent))
            return hits, finished


class _Relay(FoundTargets):
    """Passes hits on. Only the client, which confirms them, says what is found."""

    def __init__(self, count: int, verifier: Verifier, send: Callable[[NDArray[Any], Strings, Origins], None]) -> None:
        super().__init__(count, verifier, lambda *_: None)
        self._send = send

    def record(self, targets: TargetSet, rows: NDArray[Any], passwords: Strings, origins: Origins) -> None:
        """Send a device's hits to the client.

        A false hit is caught here if it can be, so that it costs a device its kernel, not the cluster a worker.
        """
        if not self.verifier.may_refuse(targets.format):
            super().record(targets, rows, passwords, None)
        self._send(rows, passwords, origins)

    def grant(self, format_: Format, ids: NDArray[np.int32], passwords: Strings, origins: Origins = None) -> None:
        pass
