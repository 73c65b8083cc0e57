"""Confirms passwords on the host, and keeps track of which targets are found."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...backends.machine import Machine
from ...errors import DeviceError, Unprovable, WrongResults
from ...events import Origin
from ...formats.definition import Format
from ...formats.record import Record
from ...formats.targets import TargetSet
from ...job import Settings
from ...kernels.search import SearchSpec
from ...native.strings import Strings
from ..devices.session import DeviceSession
from .pairs import paired_batches, paired_table

FREE_SECONDS, SHARE = 1.0, 0.02  # for independent checks: this much at first, then this share of the time

Origins = Sequence[Origin] | None
Publisher = Callable[[Format, NDArray[np.int32], Strings, Origins], None]


class Verifier:
    """Checks a password on the host.

    All back ends share a format's source, and so its bugs. So an independent library checks passwords while they are
    few, and a sample once they are many; the CPU's general kernel checks the rest.
    """

    def __init__(
        self,
        text_of: Callable[[int], bytes],
        notify: Callable[[str], None],
        provers: Mapping[int, Callable[[bytes], bool]] | None = None,
    ) -> None:
        """`provers` are the exact checks of those targets that have one of their own."""
        self._text_of, self._notify, self._provers = text_of, notify, provers or {}
        self._start, self._spent = time.monotonic(), 0.0
        self._session: DeviceSession | None = None
        self._closed = False
        self._lock = threading.Lock()  # guards only the opening of the CPU's session

    def may_refuse(self, format_: Format) -> bool:
        """Return whether a sound device can give a hit that is wrong."""
        return format_.is_filter or format_.confirm is not None or bool(self._provers)

    def check(
        self, targets: TargetSet, rows: NDArray[Any], passwords: Strings
    ) -> tuple[NDArray[np.bool_], dict[int, str]]:
        """Return which passwords are right, and the places of those that can't be proven here, with the reason."""
        right, asked = np.zeros(len(rows), bool), np.zeros(len(rows), bool)
        doubts: dict[int, str] = {}
        exact_only, settled = targets.format.is_filter or bool(self._provers), set()
        for i in range(len(rows)):
            if self._closed:
                raise DeviceError("the search is over")
            now, target = time.monotonic(), int(targets.ids[rows[i]])
            if not exact_only and self._spent > FREE_SECONDS + SHARE * (now - self._start):
                break
            try:
                verdict = target not in settled and self._independently(targets, int(rows[i]), passwords.item(i))
            except Unprovable as error:
                verdict, doubts[i] = False, str(error)
            right[i], asked[i] = bool(verdict), verdict is not None or targets.format.is_filter
            if verdict and self.may_refuse(targets.format):
                settled.add(target)
            self._spent += time.monotonic() - now
        if len(rest := np.flatnonzero(~asked)):
            right[rest[self.by_kernel(targets, rows[rest], passwords[rest])]] = True
        return right, doubts

    def _independently(self, targets: TargetSet, row: int, password: bytes) -> bool | None:
        """Return whether the password is right, or None if the library doesn't take the input."""
        format_, target = targets.format, int(targets.ids[row])
        if not format_.password_rules.shortest <= len(password) <= format_.password_rules.longest:
            return False
        try:
            if prove := self._provers.get(target):
                return prove(password)
            if format_.confirm is not None:
                return format_.confirm(password, self._text_of(target))
            record = targets.record(row)
            return format_.reference(password, record.salt, record.numbers) == record.digest
        except ValueError:
            return False if target in self._provers else None

    def by_kernel(self, targets: TargetSet, rows: NDArray[Any], passwords: Strings) -> NDArray[np.intp]:
        """Return the places of the passwords that the CPU's general kernel finds right."""
        with self._lock:
            if self._session is None:
                machine = Machine()
                self._session = DeviceSession(machine, machine.devices(["cpu"])[0], Settings(), self._notify)
        right = []
        for places, batch in paired_batches(targets, rows, passwords, self._session.budget.batch_room):
            if batch.items:
                with self._session.using() as kernel_set:
                    kernel = kernel_set.general(SearchSpec(targets.format, batch.general))
                    table = paired_table(targets, rows[places], kernel.key)
                    right.append(places[kernel_set.launcher.run(kernel, batch, table, paired=True).all_hits()[:, 0]])
        return np.concatenate([np.empty(0, np.intp), *right])

    def fits(self, format_: Format, record: Record, password: bytes) -> bool:
        """Say whether the CPU's general kernel finds this password for this hash, with no other work beside it."""
        targets = TargetSet.of_records(format_, [record])
        return len(self.by_kernel(targets, np.arange(1), Strings.of([password]))) > 0

    def close(self) -> None:
        self._closed = True
        if self._session is not None:
            self._session.close()


class FoundTargets:
    """Which targets are found. It has each password confirmed, and publishes it once."""

    def __init__(self, count: int, verifier: Verifier, publish: Publisher, helpers: int = 0) -> None:
        """`publish` gets targets and their passwords, each target once. They count as found when it returns.

        After the user's `count` targets come `helpers` more, which are searched for their sake: the parts of hashes.
        """
        self.found = np.zeros(count + helpers, bool)
        self.count = 0  # of those that are set in `found`
        self.verifier, self.publish = verifier, publish
        self.follow_up: Publisher = lambda *_: None  # gets the same next, and may find more from it
        self.doubt: Callable[[Format, int, bytes, str], None] = lambda *_: None  # gets what can't be proven, and why
        self.all_found = threading.Event()
        self._wanted, self._missing = count, count
        # It is held to change `found`, and while the callbacks run, which may come back here. Reading needs no lock.
        self._lock = threading.RLock()

    def tally(self) -> tuple[int, int]:
        """Return how many targets there are, and how many are found, as the user counts them."""
        return self._wanted, self._wanted - self._missing

    def news(self, targets: TargetSet, rows: NDArray[Any]) -> NDArray[np.intp]:
        """Return the places of the hits worth checking: one for each unfound target, if the kernel is exact."""
        fresh = np.flatnonzero(~self.found[targets.ids[rows]])
        if self.verifier.may_refuse(targets.format):
            return fresh
        return fresh[np.sort(np.unique(rows[fresh], return_index=True)[1])]

    def record(self, targets: TargetSet, rows: NDArray[Any], passwords: Strings, origins: Origins) -> None:
        """Confirm and publish a device's hits. Raise `WrongResults` if no sound device would give them."""
        right = self.accept(targets, rows, passwords, origins)
        if not right.all() and not self.verifier.may_refuse(targets.format):
            raise WrongResults(f"the host refused {int((~right).sum())} of its hits")

    def accept(
        self, targets: TargetSet, rows: NDArray[Any], passwords: Strings, origins: Origins = None
    ) -> NDArray[np.bool_]:
        """Publish the passwords that are right, and say which those are."""
        owners, parts = targets.format.hashed(passwords)
        verdicts, doubts = self.verifier.check(targets, rows[owners], parts)
        right = np.flatnonzero(verdicts)
        ids = targets.ids[rows[owners[right]]]
        self.grant(targets.format, ids, parts[right], origins and [origins[i] for i in owners[right].tolist()])
        with self._lock:
            for place, why in doubts.items():
                if not self.found[target := int(targets.ids[rows[owners[place]]])]:
                    self.doubt(targets.format, target, parts.item(place), why)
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

    def withdraw(self, ids: NDArray[np.int32]) -> NDArray[np.int32]:
        """End the search for these distinct targets without a password. Return those that were still sought."""
        with self._lock:
            self.close(ids := ids[~self.found[ids]])
        return ids

    def close(self, ids: NDArray[np.int32]) -> None:
        """End the search for these, which are distinct and not found yet."""
        with self._lock:
            self.found[ids] = True
            self.count += len(ids)
            self._missing -= int((ids < self._wanted).sum())
            if not self._missing:
                self.all_found.set()
