"""Makes a whole plan look like one search to the engine, so that devices and kernels stay warm from step to step."""

from __future__ import annotations

import dataclasses
import threading
import time
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import NDArray

from ...attacks.space import Window
from ...engine.work.found_targets import FoundTargets
from ...engine.work.ledger import Ledger
from ...engine.work.scheduler import Part, Progress, Scheduler, Tile, TileSize
from ...formats.definition import Format
from ..plan.cracked_passwords import CrackedPasswords
from ..searched import Searched
from .policy import Bid, Track, choose
from .precompiler import Precompiler
from .tasks import Task

LONGEST_TILE, LAST_TILE = 0.5, 0.2  # seconds; none is dealt in the last
CAUTION = 16  # a step may be this much slower than the one before it
NAP = 0.05


class Clock:
    """Seconds of auditing, from the start of the first run. It stands still in a pause."""

    def __init__(self, began: float, before: float, allowed: float, paused: threading.Event) -> None:
        self.allowed, self.kept_back = allowed, 0.0
        self._zero, self._before, self._paused, self._looked = began, before, paused, time.monotonic()
        self._lock = threading.Lock()

    @property
    def this_run(self) -> float:
        with self._lock:
            now = time.monotonic()
            self._zero, self._looked = self._zero + (now - self._looked) * self._paused.is_set(), now
            return now - self._zero

    @property
    def seconds(self) -> float:
        return self._before + self.this_run

    @property
    def left(self) -> float:
        """For the search."""
        return self.allowed - self.kept_back - self.this_run


class AuditScheduler(Scheduler):
    """Each task has an ordinary scheduler. This one only picks which of them gives the next tile."""

    def __init__(
        self,
        tracks: Sequence[Track],
        cracked_passwords: CrackedPasswords,
        searched: Searched,
        found_targets: FoundTargets,
        clock: Clock,
        precompiler: Precompiler,
    ) -> None:
        self.tracks, self._cracked_passwords, self._found_targets, self._clock = (
            tracks,
            cracked_passwords,
            found_targets,
            clock,
        )
        self.parts = [Part(track.hash_group.remaining, Ledger(0)) for track in tracks]
        self.cheapest, self.failure = min(track.hash_group.scheme.work for track in tracks), None
        self.tasks = {task.part: task for track in tracks for task in track.tasks}
        self.exhausted = False
        self._out: set[Tile] = set()
        self._thread = threading.local()
        self._dealing, self._stopped, self._settled = threading.Lock(), threading.Event(), threading.Event()
        self._counted = found_targets.count
        self._searched, self._precompiler = searched, precompiler

    @property
    def at_work(self) -> Task | None:
        """The task whose hits the calling thread is recording."""
        return getattr(self._thread, "task", None)

    def recording(self, tile: Tile) -> None:
        self._thread.task = self.tasks[tile.part]

    def take(self, tile_size: Callable[[Format], TileSize], *, wait: bool) -> Tile | None:
        while not self._stopped.is_set():
            with self._dealing:
                self._settled.clear()
                ready = [track for track in self.tracks if self._precompiler.is_ready(track.hash_group)]
                idle = not self._out and len(ready) == len(self.tracks)
                if (tile := self._deal(ready, tile_size)) is not None:
                    self._out.add(tile)
                    self.recording(tile)
                    return tile
                if idle:
                    self.exhausted = self._clock.left > LAST_TILE
                    self._stopped.set()
            if not wait:
                break
            self._settled.wait(NAP)
        return None

    def _deal(self, tracks: Sequence[Track], tile_size: Callable[[Format], TileSize]) -> Tile | None:
        while (left := self._clock.left) > LAST_TILE:
            self._take_stock()
            if (bid := choose(tracks, self._clock.allowed, left)) is None:
                break
            first, portion = bid.task.dealt, _portion(tile_size(bid.track.hash_group.format), bid, left)
            if (tile := bid.task.take(portion, lambda: self._counted)) is not None:
                bid.track.note(bid.task, first, bid.task.under_way[tile])
                return tile
        return None

    def _take_stock(self) -> None:
        changed, self._counted = self._counted != self._found_targets.count, self._found_targets.count
        if self._cracked_passwords.catch_up():
            for task in (task for task in self.tasks.values() if task.step.basis is None):
                task.measure()
        for track in self.tracks:
            track.hash_group.remaining.refresh(self._counted)
            if changed:
                track.left = track.hash_group.tally()[1]
        for task in self.tasks.values():
            task.observe()

    def settle(self, tile: Tile, *, done: bool, rejected: int = 0) -> None:
        task = self.tasks[tile.part]
        assert task.scheduler is not None
        with self._dealing:
            if done:
                self._searched.add(task, tile, rejected)
            task.scheduler.settle(tile, done=done, rejected=rejected)
            task.observe()
            task.credit(tile, done=done)
            self._out.discard(tile)
        self._settled.set()

    def end_of(self, window: Window) -> int:
        return window.stop

    def leave_out(self, most_memory: int) -> list[tuple[Format, NDArray[np.int32], int]]:
        hash_groups = [track.hash_group for track in self.tracks]
        with self._dealing:
            for hash_group in hash_groups:
                hash_group.most_memory = most_memory
            return [
                (hash_group.format, *group)
                for hash_group in hash_groups
                for group in hash_group.remaining.leave_out(most_memory)
            ]

    @property
    def finished(self) -> bool:
        return self._stopped.is_set() or self._clock.left <= 0

    @property
    def rejected(self) -> int:
        """As for one attack: among the hash groups that take the most lengths."""
        spans = (
            track.hash_group.format.password_rules.longest - track.hash_group.format.password_rules.shortest
            for track in self.tracks
        )
        counts = (sum(task.part.rejected for task in track.tasks) for track in self.tracks)
        return max(zip(spans, counts, strict=True))[1]

    def progress(self) -> Progress:
        """The plan outlasts any time, so only the clock says how far an audit is."""
        return Progress((0, 0), (0, 0), 0, 0, None)

    def close(self) -> None:
        self._precompiler.close()
        self._stopped.set()
        self._settled.set()


def _portion(tile_size: TileSize, bid: Bid, seconds_left: float) -> TileSize:
    """The device sizes a tile by the format's last, which may have been of a much quicker kind of step. And a tile
    that fills it with very slow hashes might not end in time."""
    work, hash_group = tile_size.work * min(seconds_left, 1), bid.track.hash_group
    if not hash_group.format.slow:
        work = min(work, bid.speed * LONGEST_TILE * hash_group.scheme.work if bid.task.pace.pairs else work / CAUTION)
    fill = int(min(tile_size.fill, max(tile_size.fill / CAUTION, bid.speed * seconds_left / 4, 1)))
    return dataclasses.replace(tile_size, work=work, fill=fill)
