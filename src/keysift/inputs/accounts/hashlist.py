"""Loads a hash list into columns. Its usual lines never become Python objects, so millions load in seconds."""

from __future__ import annotations

import bisect
import functools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...errors import InputError
from ...formats.adjusted import adjusted
from ...formats.installed import installed
from ...formats.registry import Registry
from ...formats.targets import TargetSet
from ...job import Job
from ...native.strings import Strings, stacked
from ..locked.lock import Lock
from . import states
from .account import Absence, Attributes, Group, Status, text_of
from .collector import Collector, Entries, Hashless, Readable, SkippedLines
from .grouping import Grouping
from .reader import Source, reader_for
from .recogniser import NO_HASH


class Unread(NamedTuple):
    """An account whose hash can't be read."""

    line: int  # from 0
    account: bytes
    reason: str
    status: Status


@dataclass(frozen=True)
class LoadedSource:
    """One TARGET that has been read. The lines of several are numbered on from each to the next."""

    target: str
    name: str
    literal: bool  # the target is itself a hash
    lines: range
    locks: Sequence[Lock]  # of a locked file, one for each "line"
    notes: list[str]
    is_directory: bool = False  # it has groups, or accounts without hashes, that may describe those of other files
    renames: bool = False

    def holds(self, lines: NDArray[np.int32]) -> NDArray[np.bool_]:
        """Flag the lines that are this source's."""
        return (lines >= self.lines.start) & (lines < self.lines.stop)

    def own(self, skipped: SkippedLines) -> SkippedLines:
        """Return the skipped lines of this source, by its own numbers."""
        ours = self.holds(skipped.lines)
        return SkippedLines(self.name, skipped.lines[ours] - self.lines.start, skipped.causes[ours], skipped.reasons)


@dataclass(frozen=True)
class HashList:
    """All that was loaded. Targets are the distinct hashes, and entries the places where they stand, by line from 0."""

    name: str
    sets: list[TargetSet]
    hashes: Strings  # for each target, as it first stood in the input
    digest_starts: NDArray[np.uint8]  # for each target, where in that a bare digest begins
    hex_digits: NDArray[np.uint8]  # and how long it is; 0 if there is none
    first_lines: NDArray[np.int32]
    entry_targets: NDArray[np.int32]
    entry_lines: NDArray[np.int32]
    entry_accounts: Strings | None
    stated_status: NDArray[np.uint8]  # what each entry's line says; `entry_status` adds what its name shows
    hashless: list[Hashless]  # the accounts that have no hash
    unread_entries: list[tuple[str, Entries]]  # the accounts whose hashes can't be read, by the reason
    skipped: SkippedLines  # every line that holds something yet gave no target, those accounts included
    separator: bytes
    sources: list[LoadedSource]
    # Only an audit has these.
    readable: list[Readable]
    attributes: dict[tuple[int, bytes], Attributes]  # by an account's line and name
    groups: list[Group]

    def __len__(self) -> int:
        return len(self.hashes)

    @property
    def notes(self) -> list[str]:
        """Return the guesses that the user should know of."""
        return [f"{source.name}: {note}" for source in self.sources for note in source.notes]

    @property
    def locks(self) -> list[Lock]:
        return [lock for source in self.sources for lock in source.locks]

    def source_of(self, line: int) -> LoadedSource:
        return self.sources[bisect.bisect_right(self.sources, line, key=lambda source: source.lines.stop)]

    def canonical(self, target: int) -> bytes:
        """Return the hash as the potfile spells it."""
        return self._canonical(self.hashes.item(target), int(self.digest_starts[target]), int(self.hex_digits[target]))

    def spellings(self, targets: NDArray[np.int32]) -> tuple[list[bytes], list[bytes]]:
        """Return many hashes as they first stood in the input, and as the potfile spells them."""
        written, starts, digits = list(self.hashes[targets]), self.digest_starts[targets], self.hex_digits[targets]
        return written, list(map(self._canonical, written, starts.tolist(), digits.tolist()))

    def _canonical(self, written: bytes, start: int, digits: int) -> bytes:
        if not digits:
            return written
        digest = written[start : (end := start + digits)].lower()
        if written.startswith(b"*", end):  # as hashcat writes a recipe's hashes
            return digest + written[end:]
        return digest + self.separator + written[end + 1 :] if len(written) > end else digest

    @functools.cached_property
    def entry_status(self) -> NDArray[np.uint8]:
        """Return each entry's bits of `Status`."""
        if self.entry_accounts is None:
            return self.stated_status
        return self.stated_status | states.by_names(self.entry_accounts)

    @functools.cached_property
    def unread(self) -> list[Unread]:
        """Return the accounts whose hashes can't be read, each once."""
        by_place: dict[tuple[int, bytes], Unread] = {}
        for reason, entries in self.unread_entries:
            names = entries.hashes.cut(0) if entries.accounts is None else entries.accounts
            bits = (entries.status | states.by_names(names)).tolist()
            for line, name, status in zip(entries.lines.tolist(), names, bits, strict=True):
                by_place.setdefault((line, name), Unread(line, name, reason, Status(status)))
        return sorted(by_place.values())

    @functools.cached_property
    def _entries_by_target(self) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        ends = np.cumsum(np.bincount(self.entry_targets, minlength=len(self)))
        return np.lexsort((self.entry_lines, self.entry_targets)), np.append(0, ends)

    def accounts(self, target: int) -> list[bytes]:
        """Return the names of the accounts that have this hash, in UTF-8."""
        if self.entry_accounts is None:
            return []
        order, bounds = self._entries_by_target
        names = map(self.entry_accounts.item, order[bounds[target] : bounds[target + 1]].tolist())
        return list(dict.fromkeys(map(account_name, filter(None, names))))

    def accounts_of(self, targets: NDArray[np.int32]) -> list[list[bytes]]:
        """Return `accounts` for many targets. It is quick for those that have one plain name, as most do."""
        if self.entry_accounts is None:
            return [[] for _ in range(len(targets))]
        order, bounds = self._entries_by_target
        firsts, counts = self.entry_accounts[order[bounds[targets]]], bounds[targets + 1] - bounds[targets]
        return [
            [name] if count == 1 and name and name.isascii() else self.accounts(target)
            for target, name, count in zip(targets.tolist(), firsts, counts.tolist(), strict=True)
        ]


def account_name(written: bytes) -> bytes:
    """Return the name in UTF-8. One that isn't is taken to be in the code page of Western Windows."""
    return written if written.isascii() else text_of(written).encode()


def load_hashes(job: Job, targets: Sequence[str] = (), registry: Registry | None = None) -> HashList:
    """Load the job's target, or an audit's `targets` instead. Each is a hash list, a locked file, `-`, or one hash."""
    for_audit, registry = bool(targets), adjusted(registry or installed(), job.dynamic_x, job.nonce_error)
    collector, sources = Collector(for_audit=for_audit), list[LoadedSource]()
    for target in targets or [job.target]:
        first_line = sources[-1].lines.stop if sources else 0
        own = Collector(first_line, for_audit=for_audit) if sources else collector
        sources.append(_read(Source(target, job, registry, for_audit=for_audit), own, first_line))
        if own is not collector:
            collector.absorb(own)
    grouping = Grouping(collector, job.hex_salt)
    name = ", ".join(dict.fromkeys(source.name for source in sources))
    families, skipped = grouping.families, collector.skipped(name)
    usable = [
        np.array([each.line for each in collector.readable], np.int32),
        *(each.entries.lines for each in families),
    ]
    empty = [source for source in sources if not any(source.holds(lines).any() for lines in usable)]
    for source in empty:
        lost = source.own(skipped)
        if source.literal:
            raise InputError(_why_no_literal(source.target, lost))
        if len(empty) == len(sources) or not _needs_no_hashes(lost, source):
            advice = "give it with --wordlist" if len(sources) > 1 else "name the hashes first"
            raise InputError(_why_nothing(source.name, lost, advice))
    entries = Entries.stacked([family.entries for family in families])
    firsts = [each.entries if len(each.firsts) == len(each.entries) else each.entries[each.firsts] for each in families]
    return HashList(
        name=name,
        sets=grouping.sets,
        hashes=stacked([each.hashes for each in firsts] or [entries.hashes]),
        digest_starts=_joined([family.prefixes for family in families], np.uint8),
        hex_digits=_joined([np.full(len(family.firsts), family.digits, np.uint8) for family in families], np.uint8),
        first_lines=_joined([each.lines for each in firsts], np.int32),
        entry_targets=_joined([family.targets for family in families], np.int32),
        entry_lines=entries.lines,
        entry_accounts=entries.accounts,
        stated_status=entries.status,
        hashless=collector.hashless,
        unread_entries=collector.take_unread(),
        skipped=skipped,
        separator=job.separator.encode(),
        sources=sources,
        readable=collector.readable,
        attributes=collector.attributes,
        groups=collector.groups,
    )


def _joined(columns: list[NDArray[Any]], kind: type[np.integer[Any]]) -> NDArray[Any]:
    """Return the columns as one. An audit of nothing but readable passwords has none."""
    if len(columns) == 1:
        return columns[0]
    return np.concatenate(columns) if columns else np.empty(0, kind)


def _read(source: Source, collector: Collector, first_line: int) -> LoadedSource:
    reader = reader_for(source)
    collector.collect(reader.read())
    lines = range(first_line, first_line + reader.count())
    is_directory = reader.is_directory and bool(collector.hashless or collector.groups)
    return LoadedSource(
        source.target,
        source.name,
        source.is_literal,
        lines,
        reader.locks,
        reader.notes,
        is_directory,
        reader.renames,
    )


def _needs_no_hashes(skipped: SkippedLines, source: LoadedSource) -> bool:
    """Return whether a file may well have no hash, as the shadow file of a server that takes only keys does."""
    reasons = {skipped.reasons[cause] for cause in np.unique(skipped.causes)}
    if source.is_directory:
        return reasons <= set(Absence)
    return bool(reasons) and reasons <= {Absence.LOCKED, Absence.NO_PASSWORD}


def _why_no_literal(target: str, skipped: SkippedLines) -> str:
    return f"{target}: no such file, and it is not a hash" + (f" ({skipped[0].reason})" if skipped else "")


def _why_nothing(name: str, skipped: SkippedLines, for_wordlist: str) -> str:
    """Return the error for a file without targets, with the commonest of the reasons that say the most."""
    if not skipped:
        return f"{name}: it holds no hashes"
    counts, vague = np.bincount(skipped.causes, minlength=len(skipped.reasons)), {NO_HASH: 0, Absence.LOCKED: 1}
    cause = max(np.flatnonzero(counts), key=lambda cause: (vague.get(skipped.reasons[cause], 2), counts[cause]))
    first, more = skipped[int(np.argmax(skipped.causes == cause))], int(counts[cause]) - 1
    message = f"{name}: no usable hash. Line {first.line}: {first.reason}" + f" (and {more:,} more)" * bool(more)
    return message + f". If this is a wordlist, {for_wordlist}" * (first.reason == NO_HASH and more > 0)
