"""A job's targets: the hash list, what the potfile knows of it, and the saving of what is found."""

from __future__ import annotations

import contextlib
import functools
import itertools
import os
from collections.abc import Callable, Iterable, Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from ..engine.work.found_targets import FoundTargets, Origins, Verifier
from ..errors import InputError
from ..events import Candidate, Found, Loaded
from ..formats.definition import Format
from ..formats.installed import installation, installed
from ..formats.registry import Registry
from ..formats.targets import TargetSet
from ..inputs.accounts.hashlist import HashList, load_hashes
from ..inputs.accounts.potfile_entries import claims, entry_key
from ..inputs.locked.lock import Lock
from ..job import Job
from ..native.strings import Strings, concatenate
from ..store.potfile import Potfile
from .bare_digests import bare_digests
from .parts import PartTargets

MOST_NAMED = 6  # formats in a hint
EVENTS_AT_ONCE = 512  # few enough to be gone before the cycle collector looks at them twice


class Targets:
    """The hashes of a job, and which of them are found."""

    def __init__(
        self,
        job: Job,
        notify: Callable[[str], None],
        several: Sequence[str] = (),
        registry: Registry | None = None,
        extend: Callable[[HashList], HashList] = lambda hashes: hashes,
    ) -> None:
        """Load the job's target, or these `several` as one list. `extend` may add sets of targets to it."""
        for warning in installation().warnings:
            notify(warning)
        self.registry = registry or installed()
        self.hashes = extend(load_hashes(job, several, self.registry))
        self.in_parts = PartTargets.of(self.hashes, self.registry, notify)
        self.sets = self.in_parts.sets if self.in_parts else self.hashes.sets  # what the engine searches
        self.potfile = Potfile(job.potfile, job.separator) if job.use_potfile else None
        self._known: list[tuple[Format, NDArray[np.int32], Strings]] = []
        self._derived: list[tuple[Format, NDArray[np.int32], Strings]] = []  # known from parts, yet in no entry
        self._locks = dict(_locks_by_target(self.hashes))
        provers = {target: lock.prove for target, (_, lock) in self._locks.items() if lock.prove}
        verifier = Verifier(self.hashes.hashes.item, notify, provers)
        self.found_targets = FoundTargets(
            len(self.hashes), verifier, self._remember, len(self.in_parts.set) if self.in_parts else 0
        )
        if self.in_parts:
            self.in_parts.attach(self.found_targets)
        self._blank = {target for _, ids, _ in self._known for target in ids.tolist()}  # all their parts are empty
        if self.potfile and self.potfile.path.is_file() and self.potfile.path.stat().st_size:
            self._look_up(str(self.potfile.path), job.separator)

    @property
    def cracked(self) -> NDArray[np.bool_]:
        """Flag the targets of the hash list that are found."""
        return self.found_targets.found[: len(self.hashes)]

    def _is_whole(self, format_: Format) -> bool:
        return self.in_parts is not None and format_ is self.in_parts.whole

    def _remember(self, format_: Format, ids: NDArray[np.int32], passwords: Strings, _: Origins) -> None:
        if not format_.parts:
            self._known.append((format_, ids, concatenate([passwords])))

    def _look_up(self, path: str, separator: str) -> None:
        """Take up what the potfile knows. An entry counts only for a format that it verifies against."""
        sets = (targets for targets in self.sets if not targets.format.parts)
        maps = [(targets, rows) for targets in sets for rows in _rows_by_target(targets, len(self.hashes))]
        for ids, passwords in claims(path, self.hashes.hashes, separator, self.registry):
            for targets, rows in maps:
                if len(chosen := np.flatnonzero((rows[ids] >= 0) & ~self.found_targets.found[ids])):
                    self.found_targets.accept(targets, rows[ids[chosen]], passwords[chosen])
            if self.in_parts:
                self.in_parts.offer(ids, passwords)
        if self.in_parts:
            entered = len(self._known)
            for parts, passwords in claims(path, self.in_parts.texts, separator, self.registry):
                self.in_parts.offer_parts(parts, passwords)
            self._derived = [known for known in self._known[entered:] if not self._is_whole(known[0])]

    def go_live(
        self,
        report: Callable[[Sequence[Found | Candidate]], None],
        around_saving: Callable[[Sequence[Found]], contextlib.AbstractContextManager[object]] = contextlib.nullcontext,
    ) -> None:
        """From now on, put what is found into the potfile, and then give it to `report`.

        `around_saving` is entered first, to record what the potfile can't give back.
        """

        def publish(format_: Format, ids: NDArray[np.int32], passwords: Strings, origins: Origins) -> None:
            if self.in_parts and format_.parts:
                self._save(self.in_parts.potfile_entries(ids, passwords))
                return
            found = self._events(format_, ids, passwords, False, origins)
            with around_saving(found):
                if not self._is_whole(format_):  # its parts are saved already
                    self._save((entry_key(e.canonical, e.password, self.registry), e.password) for e in found)
            report(found)

        doubted: set[tuple[int, bytes]] = set()

        def doubt(format_: Format, target: int, password: bytes, why: str) -> None:
            if (target, password) not in doubted:
                doubted.add((target, password))
                report([Candidate(self._event(format_, target, password, False), why)])

        self.found_targets.publish, self.found_targets.doubt = publish, doubt
        for _, ids, passwords in self._derived:  # a companion's password would be lost with its line
            self._save(zip(self.hashes.spellings(ids)[1], passwords, strict=True))
        if self.in_parts and self._blank:
            report([self._event(self.in_parts.whole, target, b"", False) for target in sorted(self._blank)])
        if self.in_parts and self.potfile:
            self.in_parts.mention_lone_part = True
        self._try_first_guesses()

    def _try_first_guesses(self) -> None:
        """Try on the host the password that a locked file may well have."""
        for target, (_, lock) in self._locks.items():
            if lock.first_guess is not None and not self.cracked[target]:
                targets = next(each for each in self.sets if target in each.ids)
                rows = np.flatnonzero(targets.ids == target)[:1]
                self.found_targets.accept(targets, rows, Strings.of([lock.first_guess]))

    def _save(self, entries: Iterable[tuple[bytes, bytes]]) -> None:
        if self.potfile:
            self.potfile.append(entries)

    def _event(self, format_: Format, target: int, password: bytes, known: bool) -> Found:
        return self._events(format_, np.array([target], np.int32), [password], known)[0]

    def _events(
        self, format_: Format, ids: NDArray[np.int32], passwords: Iterable[bytes], known: bool, origins: Origins = None
    ) -> list[Found]:
        """Return an event for each password. They are made column by column, as there can be millions."""
        (written, canonical), each = self.hashes.spellings(ids), itertools.repeat
        if self._locks:
            paths = (self._locks.get(target, ("", None))[0] for target in ids.tolist())
            written = [os.fsencode(path) or text for path, text in zip(paths, written, strict=True)]
        named = each(format_.shown_name), written, self.hashes.accounts_of(ids)
        events = list(map(Found, *named, passwords, each(known), canonical, ids.tolist(), origins or each(None)))
        if format_.truncates is not None or self._is_whole(format_) or self._locks:
            for event in events:
                event.notes = self._notes(format_, event.target, event.password)
        return events

    def _notes(self, format_: Format, target: int, password: bytes) -> tuple[str, ...]:
        notes = []
        if format_.truncates is not None and len(password) >= format_.truncates:
            notes.append(f"{format_.name} reads only the first {format_.truncates} bytes, so only those are proven")
        if self.in_parts and format_ is self.in_parts.whole:
            notes += self.in_parts.notes(target, password)
        _, lock = self._locks.get(target, ("", None))
        if lock and lock.remark and (said := lock.remark(password)):
            notes.append(said)
        return tuple(notes)

    def known_events(self) -> Iterator[Found]:
        for format_, ids, passwords in self._known:
            for first in range(0, len(ids), EVENTS_AT_ONCE):
                some = slice(first, first + EVENTS_AT_ONCE)
                events = self._events(format_, ids[some], passwords[some], True)
                yield from (event for event in events if event.target not in self._blank) if self._blank else events

    @functools.cached_property
    def _known_places(self) -> NDArray[np.int32]:
        places = np.full((len(self.hashes), 2), -1, np.int32)
        for number, (_, ids, _) in enumerate(self._known):
            places[ids, 0], places[ids, 1] = number, np.arange(len(ids))
        return places

    def shown(self, targets: NDArray[np.int32]) -> list[Found]:
        """Return what `--show` prints for these targets, which are `showable`."""
        numbers, places = self._known_places[targets].T
        events: dict[int, Found] = {}
        for number in np.unique(numbers).tolist():
            ids = targets[numbers == number]
            if number >= 0:
                format_, _, passwords = self._known[number]
                found = self._events(format_, ids, passwords[places[numbers == number]], True)
            else:
                assert self.in_parts is not None
                found = self._events(self.in_parts.whole, ids, map(self.in_parts.partial_password, ids.tolist()), True)
            events.update(zip(ids.tolist(), found, strict=True))
        return [events[target] for target in targets.tolist()]

    def showable(self) -> NDArray[np.bool_]:
        """Flag the targets that `shown` has something for."""
        return self.cracked | self.in_parts.partly_found() if self.in_parts else self.cracked

    def hints(self) -> list[str]:
        """Return what else to try for the locks that are still shut, and for hashes whose search can miss."""
        shut = (lock for target, (_, lock) in self._locks.items() if not self.cracked[target])
        hints = [lock.hint for lock in shut]
        for targets in self.sets:
            if may_miss := targets.format.may_miss:
                rows = np.flatnonzero(~self.found_targets.found[targets.ids])
                hints += map(may_miss, map(targets.record, rows.tolist()))
        return list(dict.fromkeys(filter(None, hints)))

    def other_formats(self) -> list[str]:
        """Return which formats were not tried, for the bare digests of each length of which none is cracked."""
        shapes = bare_digests(self.hashes, self.registry)
        return [each.hint(MOST_NAMED) for each in shapes if not self.cracked[each.targets.ids[each.rows]].any()]

    def notes(self) -> list[str]:
        """Return what the user should know before the search."""
        sources = self.hashes.sources
        of_locks = (f"{source.target}: {lock.note}" for source in sources for lock in source.locks if lock.note)
        return list(dict.fromkeys([*self.hashes.notes, *of_locks]))

    def check_keyfile(self, job: Job) -> None:
        if job.keyfile is not None and not any(lock.format.startswith("keepass") for lock in self.hashes.locks):
            raise InputError(f"--keyfile goes with a KeePass database, which {self.hashes.name} is not")

    def loaded(self) -> Loaded:
        by_name: dict[str, list[NDArray[np.int32]]] = {}  # a hash may be tried as several formats of one family
        for targets in self.sets:
            by_name.setdefault(targets.format.shown_name, []).append(targets.ids)
        formats = {name: int(np.count_nonzero(np.bincount(np.concatenate(ids)))) for name, ids in by_name.items()}
        if self.in_parts and len(self.in_parts.targets):
            formats[self.in_parts.format.name] = len(self.in_parts.targets)
        known = self.found_targets.tally()[1] - len(self._blank)
        return Loaded(self.hashes.name, len(self.hashes), formats, known, self.known_events)


def _locks_by_target(hashes: HashList) -> Iterator[tuple[int, tuple[str, Lock]]]:
    """Yield the targets that come from a locked file, each with its path and its lock."""
    for source in (source for source in hashes.sources if source.locks):
        for target in np.flatnonzero(source.holds(hashes.first_lines)).tolist():
            yield target, (source.target, source.locks[hashes.first_lines[target] - source.lines.start])


def _rows_by_target(targets: TargetSet, count: int) -> Iterator[NDArray[np.int32]]:
    """Yield each target's row, or -1. It takes several such maps if a salt can be read in several ways."""
    rows = np.arange(len(targets), dtype=np.int32)
    while len(rows):
        ids, row_of = targets.ids[rows], np.full(count, -1, np.int32)
        row_of[ids] = rows
        yield row_of
        rows = rows[row_of[ids] != rows]
