"""A job's targets: the hash list, what the potfile knows of it, and the saving of what is found."""

from __future__ import annotations

import functools
import itertools
import os
from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from ..engine.findings import Findings, Origins, Verifier
from ..events import Candidate, Found, Loaded, Origin
from ..formats.definition import Format
from ..formats.lm import HALF, WHOLE
from ..formats.targets import TargetSet
from ..inputs.hashlist import load_hashes
from ..inputs.potfile_entries import claims, entry_key
from ..job import Job
from ..native.strings import Strings, concatenate
from ..store.potfile import Potfile
from .lm import Halves


class Targets:
    def __init__(self, job: Job, notify: Callable[[str], None]) -> None:
        self.hashes = load_hashes(job)
        self.lm = Halves.of(self.hashes, notify)
        self.sets = self.lm.sets if self.lm else self.hashes.sets  # what the engine searches
        self.potfile = Potfile(job.potfile, job.separator) if job.use_potfile else None
        self._known: list[tuple[Format, NDArray[np.int32], Strings]] = []
        lines = self.hashes.first_lines.tolist() if self.hashes.locks else []
        self._locks = [self.hashes.locks[line] for line in lines]  # for each target, if they come from a locked file
        self._path = os.fsencode(job.target)
        provers = {target: lock.prove for target, lock in enumerate(self._locks) if lock.prove}
        verifier = Verifier(self.hashes.hashes.item, notify, provers)
        self.findings = Findings(len(self.hashes), verifier, self._remember, len(self.lm.set) if self.lm else 0)
        if self.lm:
            self.lm.attach(self.findings)
        self._blank = {target for _, ids, _ in self._known for target in ids.tolist()}  # LM needs no search for these
        if self.potfile and self.potfile.path.is_file() and self.potfile.path.stat().st_size:
            self._look_up(str(self.potfile.path), job.separator)

    @property
    def cracked(self) -> NDArray[np.bool_]:
        """For each target of the hash list."""
        return self.findings.found[: len(self.hashes)]

    def _remember(self, format_: Format, ids: NDArray[np.int32], passwords: Strings, _: Origins) -> None:
        if format_ is not HALF:
            self._known.append((format_, ids, concatenate([passwords])))

    def _look_up(self, path: str, separator: str) -> None:
        """An entry counts only for a format that it verifies against."""
        sets = (targets for targets in self.sets if targets.format is not HALF)
        maps = [(targets, rows) for targets in sets for rows in _rows_by_target(targets, len(self.hashes))]
        for ids, passwords in claims(path, self.hashes.hashes, separator):
            for targets, rows in maps:
                if len(chosen := np.flatnonzero((rows[ids] >= 0) & ~self.findings.found[ids])):
                    self.findings.accept(targets, rows[ids[chosen]], passwords[chosen])
            if self.lm:
                self.lm.offer(ids, passwords)
        if self.lm:
            for halves, passwords in claims(path, self.lm.texts, separator):
                self.lm.offer_halves(halves, passwords)

    def go_live(self, report: Callable[[Sequence[Found | Candidate]], None]) -> None:
        """From now on, what is found goes into the potfile, and then to `report`."""

        def publish(format_: Format, ids: NDArray[np.int32], passwords: Strings, origins: Origins) -> None:
            if self.lm and format_ is HALF:
                self._save(self.lm.entries(ids, passwords))
                return
            hits = itertools.zip_longest(ids.tolist(), passwords, origins or ())
            found = [self._event(format_, target, password, False, origin) for target, password, origin in hits]
            if format_ is not WHOLE:  # its halves are saved already
                self._save((entry_key(event.canonical, event.password), event.password) for event in found)
            report(found)

        doubted: set[tuple[int, bytes]] = set()

        def doubt(format_: Format, target: int, password: bytes, why: str) -> None:
            if (target, password) not in doubted:
                doubted.add((target, password))
                report([Candidate(self._event(format_, target, password, False), why)])

        self.findings.publish, self.findings.doubt = publish, doubt
        if self._blank:
            report([self._event(WHOLE, target, b"", False) for target in sorted(self._blank)])
        if self.lm and self.potfile:
            self.lm.mention_lone_half = True

    def _save(self, entries: Iterable[tuple[bytes, bytes]]) -> None:
        if self.potfile:
            self.potfile.append(entries)

    def _event(self, format_: Format, target: int, password: bytes, known: bool, origin: Origin | None = None) -> Found:
        hashes, notes = self.hashes, []
        if format_.truncates is not None and len(password) >= format_.truncates:
            notes.append(f"{format_.name} reads only the first {format_.truncates} bytes, so only those are proven")
        if self.lm and format_ is WHOLE:
            notes += self.lm.notes(target, password)
        if self._locks and (remark := self._locks[target].remark) and (said := remark(password)):
            notes.append(said)
        written, canonical = self._path if self._locks else hashes.hashes.item(target), hashes.canonical(target)
        return Found(
            format_.shown_name,
            written,
            hashes.accounts(target),
            password,
            known,
            canonical,
            target,
            origin,
            tuple(notes),
        )

    def known_events(self) -> Iterator[Found]:
        for format_, ids, passwords in self._known:
            for target, password in zip(ids.tolist(), passwords, strict=True):
                if target not in self._blank:
                    yield self._event(format_, target, password, True)

    @functools.cached_property
    def _known_places(self) -> NDArray[np.int32]:
        places = np.full((len(self.hashes), 2), -1, np.int32)
        for number, (_, ids, _) in enumerate(self._known):
            places[ids, 0], places[ids, 1] = number, np.arange(len(ids))
        return places

    def shown(self, target: int) -> Found | None:
        """What `--show` prints for a target, if anything."""
        number, place = self._known_places[target].tolist()
        if number < 0:
            part = self.lm and self.lm.partial(target)
            return self._event(WHOLE, target, part, True) if part else None
        format_, _, passwords = self._known[number]
        return self._event(format_, target, passwords.item(place), True)

    def showable(self) -> NDArray[np.bool_]:
        """The targets that `shown` has something for."""
        return self.cracked | self.lm.half_found() if self.lm else self.cracked

    def hints(self) -> list[str]:
        """What else to try for the locks that are still shut."""
        return list(dict.fromkeys(lock.hint for t, lock in enumerate(self._locks) if lock.hint and not self.cracked[t]))

    def loaded(self) -> Loaded:
        formats: dict[str, int] = {}
        for targets in self.sets:
            name = targets.format.shown_name
            formats[name] = formats.get(name, 0) + int(np.count_nonzero(np.bincount(targets.ids)))
        if self.lm and len(self.lm.targets):
            formats[HALF.name] = len(self.lm.targets)
        known = self.findings.tally()[1] - len(self._blank)
        return Loaded(self.hashes.name, len(self.hashes), formats, known, self.known_events)


def _rows_by_target(targets: TargetSet, count: int) -> Iterator[NDArray[np.int32]]:
    """Each target's row, or -1. It takes several such maps if a target's salt can be read in several ways."""
    rows = np.arange(len(targets), dtype=np.int32)
    while len(rows):
        ids, row_of = targets.ids[rows], np.full(count, -1, np.int32)
        row_of[ids] = rows
        yield row_of
        rows = rows[row_of[ids] != rows]
