"""Keeps track of which hashes have met a guess, so that no other is reported as not cracked."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..engine.work.ledger import Box
from ..engine.work.pairs import AssociatedTargets
from ..engine.work.tiles import Tile
from ..native.packing import REFUSED, encode
from .hash_groups import HashGroup
from .plan.steps import EMPTY_STEP
from .plan.word_sources import MemoryWords, PerTargetNameWords, PerTargetWords
from .scheduling.tasks import Task

SURELY_LONG_ENOUGH = 100  # among so many of the built-in words, one is as long as any format asks for


class Searched:
    """The hashes that have met a guess.

    A guess counts once its tile is proven, unless the format rejected it or it is only the empty password.
    """

    def __init__(self, hash_groups: Sequence[HashGroup]) -> None:
        self._rows = {hash_group: np.zeros(len(hash_group.targets), bool) for hash_group in hash_groups}
        self.unproven: set[int] = set()  # targets for which a password was found that can't be confirmed

    def add(self, task: Task, tile: Tile, rejected: int) -> None:
        """Record a tile that is done."""
        rows, remaining = self._rows[task.hash_group], tile.part.remaining
        if task.step.key == EMPTY_STEP:
            return
        if not isinstance(remaining, AssociatedTargets):
            rows[tile.rows.numbers] |= rejected < tile.box.candidates
        elif not rows.all():
            items = _accepted_items(tile) if rejected else np.arange(tile.box.items.start, tile.box.items.stop)
            rows[remaining.partners(items)[1]] = True

    def targets(self, hash_group: HashGroup) -> NDArray[np.bool_]:
        """Return for each target whether it met a guess in this hash group."""
        met = np.zeros(len(hash_group.found), bool)
        met[hash_group.targets.ids[self._rows[hash_group]]] = True
        if hash_group.format.parts:  # the rows are parts, all without a salt, so each guess meets every one
            return hash_group.members & met.any()
        return met

    def bounds(self) -> dict[str, tuple[int, ...]]:
        """Return for each hash group where the runs of its searched rows begin and end. Cracked rows leave no gaps."""
        stored = {}
        for hash_group, rows in self._rows.items():
            closed = rows if hash_group.format.parts else rows | hash_group.found[hash_group.targets.ids]
            stored[hash_group.key] = tuple(np.flatnonzero(np.diff(closed, prepend=False, append=False)).tolist())
        return stored

    def restore(self, stored: dict[str, tuple[int, ...]]) -> None:
        """Take up what `bounds` gave in an earlier run."""
        for hash_group, rows in self._rows.items():
            bounds = stored.get(hash_group.key, ())
            for start, stop in zip(bounds[::2], bounds[1::2], strict=False):
                rows[start:stop] = True

    def infer(self, tasks: Iterable[Task]) -> None:
        """Work it out from the ledgers, for a state without `bounds`. Steps that may have been rejected don't count."""
        for task in (task for task in tasks if task.ledger.cursor and task.step.key != EMPTY_STEP):
            rows, source, boxes = self._rows[task.hash_group], task.step.source, list(task.ledger.boxes())
            any_length = not task.hash_group.format.password_rules.shortest
            if isinstance(source, PerTargetNameWords):
                done = np.arange(len(source.owners)) < task.ledger.cursor * any_length
                for box in boxes:
                    done[box.items.start : box.items.stop] = False
                rows |= np.isin(task.hash_group.targets.ids, np.array(source.owners)[done])
            elif isinstance(source, MemoryWords | None) and not isinstance(source, PerTargetWords):
                opened = task.step.attack.estimate(0, task.ledger.cursor) or 0
                rows |= _rows_with_more(opened - (0 if any_length else SURELY_LONG_ENOUGH), boxes, len(rows))


def _accepted_items(tile: Tile) -> NDArray[Any]:
    """Return the items of which the format took at least one candidate."""
    box, password_rules = tile.box, tile.part.format.password_rules
    taken = [encode(some, password_rules).lengths != REFUSED for some in tile.window.candidates(box.items, box.steps)]
    return box.items.start + np.flatnonzero(np.concatenate(taken).reshape(len(box.items), -1).any(axis=1))


def _rows_with_more(candidates: int, left: Sequence[Box], count: int) -> NDArray[np.bool_]:
    """Return for each row whether the boxes leave it fewer than so many candidates to meet."""
    rows = np.zeros(count, bool)
    edges = sorted({0, count, *(edge for box in left for edge in (box.rows.start, box.rows.stop))})
    for start, stop in itertools.pairwise(edges):
        rows[start:stop] = sum(box.candidates for box in left if start in box.rows) < candidates
    return rows
