"""Passwords that are each meant for one target: to confirm them, and for the association attack."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...attacks.space import Batch, pieces
from ...attacks.words import words_batch, words_that_fit
from ...formats.targets import TargetSet
from ...kernels.table import Table
from ...native.strings import Strings
from .remaining import RemainingTargets, Rows

MOST_PAIRS = 1 << 18


def paired_batches(
    targets: TargetSet, rows: NDArray[Any], passwords: Strings, room: int
) -> Iterator[tuple[NDArray[Any], Batch]]:
    """Yield batches whose salts are alike, each with the places in `rows` of its items."""
    format_, salts = targets.format, targets.salt_of[rows]
    fit = room // (4 * format_.digest_words + targets.salts.longest + 16)
    most = min(MOST_PAIRS, fit, words_that_fit(passwords.longest, format_.password_rules, room))
    kinds = targets.numbers_of[salts].astype(np.int64) << 32 | targets.salts.lengths[salts]
    order = np.argsort(kinds, kind="stable")
    for alike in np.split(order, np.flatnonzero(np.diff(kinds[order])) + 1):
        for part in pieces(range(len(alike)), most):
            places = alike[part.start : part.stop]
            batch = words_batch(passwords[places], format_.password_rules)
            yield places[batch.order], batch


def paired_table(targets: TargetSet, rows: NDArray[Any], key: int) -> Table:
    """Return a table whose row i has a salt of its own, for item i."""
    return Table.of(targets, rows, key, np.arange(len(rows)))


class AssociatedTargets(RemainingTargets):
    """Targets that are each tried with their own items only. To the scheduler, they are one salt."""

    def __init__(self, targets: TargetSet, found: NDArray[np.bool_], items: NDArray[Any], ids: NDArray[Any]) -> None:
        """Pair item `items[i]` with target `ids[i]`. The items are in order."""
        super().__init__(targets, found)
        row_of = np.full(len(found), -1, np.int64)
        row_of[targets.ids] = np.arange(len(targets))
        ours = row_of[ids] >= 0
        self._items, self._rows, self.all_salts = items[ours], row_of[ids][ours], 1

    @property
    def pairs(self) -> tuple[NDArray[Any], NDArray[Any]]:
        """Return the `items` and `ids` that make another like it."""
        return self._items, self.targets.ids[self._rows]

    def salts(self, rows: range) -> int:
        return int(bool(self))

    def work(self, rows: range) -> float:
        return self.work_in_all

    @property
    def work_in_all(self) -> float:
        return float(self._salt_costs.max(initial=0))

    def take(self, rows: range, work: float, room: int) -> tuple[int, Rows | None]:
        return len(rows), Rows(self._live, (0, 0, 0), 1, self.work_in_all, None) if self else None

    def partners(self, items: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
        """Return a place in `items` and a row, for each of their targets that is still wanted."""
        first, end = np.searchsorted(self._items, items), np.searchsorted(self._items, items, "right")
        places = np.repeat(np.arange(len(items)), end - first)
        rows = self._rows[first[places] + np.arange(len(places)) - np.searchsorted(places, places)]
        wanted = np.isin(rows, self._live)
        return places[wanted], rows[wanted]
