"""Proofs: a tile counts as done only once its kernels have passed a self-test after it."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass

from ..work.source import TileSource
from ..work.tiles import Tile
from .counters import Counters
from .kernel import Kernel
from .kernel_set import KernelSet
from .process import DeviceProcess, Stale

PROOF_SECONDS = 0.6  # between proofs, at least
MOST_UNPROVEN = 8  # tiles; each keeps its window in memory


@dataclass(frozen=True)
class UnprovenTile:
    """A tile that has run to its end, with the kernels that ran it."""

    tile: Tile
    kernels: frozenset[Kernel]
    rejected: int


class Proofs:
    """Holds a device's finished tiles until its next self-test, and then settles them."""

    def __init__(self, process: DeviceProcess, counters: Counters, on_proof: Callable[[], None]) -> None:
        self._process, self._counters, self._on_proof = process, counters, on_proof
        self._unproven: list[UnprovenTile] = []
        # It lets a thread add a tile without waiting for the device. Tiles leave only under the device's lock.
        self._adding = threading.Lock()
        self._proven_at = self._proof_seconds = 0.0
        self._proof_awaited = False

    def add(self, kernel_set: KernelSet, finished: UnprovenTile) -> None:
        """Keep a tile for the next proof. Raise `Stale` if the process that ran it has been replaced."""
        with self._adding:
            if kernel_set is not self._process.kernel_set:
                raise Stale
            self._unproven.append(finished)

    def _proof_due(self) -> bool:
        since = time.monotonic() - self._proven_at
        if len(self._unproven) >= MOST_UNPROVEN:
            return since >= 20 * self._proof_seconds
        return since >= max(PROOF_SECONDS, 50 * self._proof_seconds)

    def prove(self, source: TileSource, *, now: bool) -> None:
        """Self-test the kernels of the finished tiles, and settle those as done: `now`, or else only if it is due."""
        if not self._unproven or not (now or (self._proof_due() and not self._proof_awaited)):
            return
        self._proof_awaited = True  # so the other threads prepare tiles, and don't wait here too
        with self._process.using() as kernel_set:
            start, tiles, self._proof_awaited = time.monotonic(), list(self._unproven), False
            self._proven_at = start
            if not tiles:  # another thread was first
                return
            for kernel in {kernel for finished in tiles for kernel in finished.kernels}:
                kernel_set.current = kernel
                kernel_set.builder.self_test(kernel_set.launcher, kernel)
            del self._unproven[: len(tiles)]
            for finished in tiles:
                source.settle(finished.tile, done=True, rejected=finished.rejected)
            self._on_proof()
            self._proven_at, self._counters.proven = time.monotonic(), True
            self._proof_seconds = self._proven_at - start

    def give_back(self, source: TileSource) -> None:
        """Settle the finished tiles as not done. The caller holds the device's lock, and has closed its process."""
        with self._adding:
            tiles, self._unproven, self._proof_awaited = self._unproven, [], False
        for finished in tiles:
            source.settle(finished.tile, done=False)
