"""Confirms passwords on the host, and keeps track of which targets are found."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..attacks.space import pieces
from ..attacks.words import MOST_EXPANDED, words_batch
from ..backends.machine import Machine
from ..errors import WrongResults
from ..events import Origin
from ..formats.bitsliced import parts_of
from ..formats.definition import Format
from ..formats.targets import TargetSet
from ..job import Settings
from ..kernels.search import Spec
from ..kernels.table import Table
from ..native.strings import Strings
from .rig import Rig

FREE_SECONDS, SHARE = 1.0, 0.02  # for independent checks: this much at first, then this share of the time

Origins = Sequence[Origin] | None
Publisher = Callable[[Format, NDArray[np.int32], Strings, Origins], None]


class Verifier:
    """All back ends share a format's source, and so its bugs. An independent library checks passwords while they are
    few, and a sample once they are many; the CPU's general kernel checks the rest."""

    def __init__(self, text_of: Callable[[int], bytes], notify: Callable[[str], None]) -> None:
        self._text_of, self._notify = text_of, notify
        self._start, self._spent = time.monotonic(), 0.0
        self._rig: Rig | None = None
        self._lock = threading.Lock()

    def check(self, targets: TargetSet, rows: NDArray[Any], passwords: Strings) -> NDArray[np.bool_]:
        right, asked = np.zeros(len(rows), bool), np.zeros(len(rows), bool)
        for i in range(len(rows)):
            now = time.monotonic()
            if self._spent > FREE_SECONDS + SHARE * (now - self._start):
                break
            if (verdict := self._independently(targets, int(rows[i]), passwords.item(i))) is not None:
                right[i], asked[i] = verdict, True
            self._spent += time.monotonic() - now
        rest = np.flatnonzero(~asked)
        for part in pieces(range(len(rest)), MOST_EXPANDED // 4):
            chosen = rest[part.start : part.stop]
            right[chosen[self.by_kernel(targets, rows[chosen], passwords[chosen])]] = True
        for i in rest[right[rest]].tolist() if targets.format.weak else ():
            right[i] = bool(self._independently(targets, int(rows[i]), passwords.item(i)))
        return right

    def _independently(self, targets: TargetSet, row: int, password: bytes) -> bool | None:
        format_ = targets.format
        if not format_.intake.shortest <= len(password) <= format_.intake.longest:
            return False
        try:
            if format_.confirm is not None:
                return format_.confirm(password, self._text_of(int(targets.ids[row])))
            record = targets.record(row)
            return format_.reference(password, record.salt, record.numbers) == record.digest
        except ValueError:
            return None

    def by_kernel(self, targets: TargetSet, rows: NDArray[Any], passwords: Strings) -> NDArray[np.intp]:
        """The places of the right ones."""
        with self._lock:
            if self._rig is None:
                machine = Machine()
                self._rig = Rig(machine, machine.devices(["cpu"])[0], Settings(), self._notify)
        salts = targets.salt_of[rows]
        kinds = targets.numbers_of[salts].astype(np.int64) << 32 | targets.salts.lengths[salts]
        order = np.argsort(kinds, kind="stable")
        right = []
        for alike in np.split(order, np.flatnonzero(np.diff(kinds[order])) + 1):
            batch = words_batch(passwords[alike], targets.format.intake)
            if batch.items and batch.order is not None:
                alike = alike[batch.order]
                with self._rig.using() as workshop:
                    kernel = workshop.general(Spec(targets.format, batch.general))
                    table = Table.of(targets, rows[alike], kernel.key, np.arange(len(alike)))
                    right.append(alike[workshop.launcher.run(kernel, batch, table, paired=True).all_hits()[:, 0]])
        return np.concatenate([np.empty(0, np.intp), *right])

    def close(self) -> None:
        if self._rig is not None:
            self._rig.close()


class Findings:
    def __init__(self, count: int, verifier: Verifier, publish: Publisher, helpers: int = 0) -> None:
        """`publish` gets targets and their passwords, each target once. They count as found when it returns.

        After the user's `count` targets come `helpers` more, which are searched for their sake: LM's halves.
        """
        self.found = np.zeros(count + helpers, bool)
        self.count = 0  # of those that are set in `found`
        self.verifier, self.publish = verifier, publish
        self.follow_up: Publisher = lambda *_: None  # gets the same next, and may find more from it
        self.all_found = threading.Event()
        self._wanted, self._missing = count, count
        self._lock = threading.RLock()

    def tally(self) -> tuple[int, int]:
        """How many targets there are, and how many are found, as the user counts them."""
        return self._wanted, self._wanted - self._missing

    def news(self, targets: TargetSet, rows: NDArray[Any]) -> NDArray[np.intp]:
        """The places of the hits worth checking: one for each target that isn't found, if the kernel is exact."""
        fresh = np.flatnonzero(~self.found[targets.ids[rows]])
        return fresh if targets.format.weak else fresh[np.sort(np.unique(rows[fresh], return_index=True)[1])]

    def record(self, targets: TargetSet, rows: NDArray[Any], passwords: Strings, origins: Origins) -> None:
        """A device's hits."""
        right = self.accept(targets, rows, passwords, origins)
        if not right.all() and targets.format.confirm is None:
            raise WrongResults(f"the host refused {int((~right).sum())} of its hits")

    def accept(
        self, targets: TargetSet, rows: NDArray[Any], passwords: Strings, origins: Origins = None
    ) -> NDArray[np.bool_]:
        """Publish the passwords that are right, and say which those are."""
        owners, parts = parts_of(targets.format, passwords)
        right = np.flatnonzero(self.verifier.check(targets, rows[owners], parts))
        ids = targets.ids[rows[owners[right]]]
        self.grant(targets.format, ids, parts[right], origins and [origins[i] for i in owners[right].tolist()])
        return np.bincount(owners[right], minlength=len(rows)) > 0

    def grant(self, format_: Format, ids: NDArray[np.int32], passwords: Strings, origins: Origins = None) -> None:
        """Publish passwords that are known to be right."""
        with self._lock:
            new = np.flatnonzero(~self.found[ids])
            new = new[np.sort(np.unique(ids[new], return_index=True)[1])]
            if len(new):
                news = format_, ids[new], passwords[new], origins and [origins[i] for i in new.tolist()]
                self.publish(*news)
                self.close(ids[new])
                self.follow_up(*news)

    def close(self, ids: NDArray[np.int32]) -> None:
        """End the search for these, which are distinct and not found yet."""
        with self._lock:
            self.found[ids] = True
            self.count += len(ids)
            self._missing -= int((ids < self._wanted).sum())
            if not self._missing:
                self.all_found.set()
