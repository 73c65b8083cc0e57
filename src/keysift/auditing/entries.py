"""Joins the lines of the input with what was found: one entry for each account."""

from __future__ import annotations

import dataclasses
import functools
import itertools
import os
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping

import numpy as np
from numpy.typing import NDArray

from ..events import Skipped
from ..inputs.accounts.account import Absence, Status
from ..inputs.accounts.collector import Readable
from ..inputs.accounts.directory import NO_DETAILS, Directory
from ..inputs.accounts.hashlist import HashList, account_name
from ..inputs.accounts.profiles import Profile
from ..inputs.accounts.states import HISTORY_SUFFIX
from ..jobs.targets import Targets
from .hash_groups import HashGroup, scheme_of
from .plan.cracked_passwords import MOST_NAMESAKES, CrackedPasswords
from .result import CLEARTEXT_STEP, Crack, Earlier, Entry, Lm, Scheme, Untested

ABSENCES = frozenset(map(str, Absence))
HISTORY = int(Status.HISTORY)
BLANK = Lm((b"", b""))
SHOWN_BY_LAYOUT = ("ntlm", "lm", "mscash")  # a digest that fits one of these alone stood in a field for it
HALF_DIGITS = 16  # no field holds half of an LM hash, so that length alone suggests one


def named_targets(hashes: HashList) -> list[tuple[int, str]]:
    """Return each target with each of its accounts. A locked file's name stands for one."""
    named: list[tuple[int, str]] = []
    if hashes.entry_accounts is not None:
        pairs = zip(hashes.entry_targets.tolist(), hashes.entry_accounts, strict=True)
        named += [(target, account_name(name).decode()) for target, name in pairs if name]
    for source in (source for source in hashes.sources if source.locks):
        stem = account_name(os.fsencode(os.path.splitext(os.path.basename(source.target))[0])).decode()
        named += [(target, stem) for target in hashes.entry_targets[source.holds(hashes.entry_lines)].tolist()]
    return list(dict.fromkeys(named))


def profiled_targets(hashes: HashList, directory: Directory) -> list[tuple[int, Profile]]:
    """Return each target with the profile of each of its accounts that has words to guess from."""
    if not directory.details or hashes.entry_accounts is None:
        return []
    keys = zip(hashes.entry_lines.tolist(), hashes.entry_accounts, strict=True)
    profiles = (directory.details.get(key, NO_DETAILS).profile for key in keys)
    pairs = zip(hashes.entry_targets.tolist(), profiles, strict=True)
    return [(target, each) for target, each in pairs if each.full_name or each.department or each.description]


def skipped_lines(hashes: HashList) -> list[Skipped]:
    """Return the lines that gave no hash, but for those of accounts without one, which have an entry."""
    every = (line for source in hashes.sources for line in source.own(hashes.skipped))
    return [line for line in every if line.reason not in ABSENCES]


class Entries:
    """Makes the entries of an audit's result."""

    def __init__(
        self,
        targets: Targets,
        directory: Directory,
        cracked_passwords: CrackedPasswords,
        met: Mapping[HashGroup, NDArray[np.bool_]],
        refused: set[int],
        unproven: set[int],
        *,
        guessed: bool,
    ) -> None:
        """Prepare the entries of these targets.

        `met` says which targets met a guess in each hash group. `refused` ones needed too much memory, and `unproven`
        ones have a password that is not confirmed. `guessed` is whether the user left the format to be identified.
        """
        self._targets, self._hashes, self._cracked_passwords = targets, targets.hashes, cracked_passwords
        self._directory = directory
        self._untested = _untested(met, len(self._hashes), refused, unproven)
        self._untried = _untried(met, len(self._hashes))
        self._plain_hex = ((self._hashes.hex_digits > 0) & (self._hashes.digest_starts == 0) & guessed).tolist()
        self._is_half = (self._hashes.hex_digits == HALF_DIGITS).tolist()
        self._schemes: list[tuple[Scheme, ...]] = [()] * len(self._hashes)  # all that each target fits
        self._chosen = functools.cache(_chosen)
        for each in (each for each in targets.sets if not each.format.parts):
            schemes = [scheme_of(each.format, numbers) for numbers in each.numbers]
            for target, number in zip(each.ids.tolist(), each.numbers_of[each.salt_of].tolist(), strict=True):
                self._schemes[target] += (schemes[number],)
        if (in_parts := targets.in_parts) is not None:
            scheme = scheme_of(in_parts.format, ())
            for target in in_parts.targets.tolist():
                self._schemes[target] += (scheme,)

    def all(self) -> list[Entry]:
        """Return every entry, by file and line."""
        numbered = list(self._with_hashes())
        numbered += [*self._readable(numbered), *self._without(), *self._unread()]
        return [entry for _, entry in sorted(numbered, key=lambda pair: pair[0])]

    def _scheme(self, target: int) -> Scheme:
        return self._chosen(self._schemes[target], self._cracked_passwords.formats.get(target))

    def _is_bare(self, target: int, scheme: Scheme) -> bool:
        """Return whether only its length suggests a target's format."""
        is_shown = scheme.format in SHOWN_BY_LAYOUT and not scheme.others and not self._is_half[target]
        return self._plain_hex[target] and not is_shown

    def _with_hashes(self) -> Iterator[tuple[int, Entry]]:
        hashes, order = self._hashes, np.argsort(self._hashes.entry_lines, kind="stable")
        names = itertools.repeat(b"") if hashes.entry_accounts is None else hashes.entry_accounts[order]
        columns = (column[order].tolist() for column in (hashes.entry_lines, hashes.entry_targets, hashes.entry_status))
        texts, states, details = list(hashes.hashes), functools.cache(Status), self._directory.details
        damaged, in_parts = {each.line for each in hashes.unread}, self._targets.in_parts
        for (line, name), group in itertools.groupby(zip(*columns, names, strict=False), lambda row: (row[0], row[3])):
            source, rows = hashes.source_of(line), [(row[1], row[2], self._scheme(row[1])) for row in group]
            lm = next((row for row in rows if in_parts and row[2].format == in_parts.format.name), None)
            is_real = lm and texts[lm[0]].strip(b"0")  # some dumps write zeros where there is none
            stored = Lm(in_parts.found_parts(lm[0])) if lm and is_real and in_parts else None
            if line in damaged and (stored is None or stored == BLANK):  # a blank LM field proves no empty password
                rows = [row for row in rows if row is not lm]
            account, (profile, more_status) = account_name(name).decode(), details.get((line, name), NO_DETAILS)
            for target, status, scheme in [row for row in rows if row is not lm] or rows:
                crack = self._cracked_passwords.cracks.get(target)
                yield (
                    line,
                    Entry(
                        account,
                        source.name,
                        line - source.lines.start + 1,
                        states(status | more_status),
                        scheme,
                        hash=os.fsencode(source.name) if source.locks else texts[target],
                        group=target,
                        crack=crack,
                        lm=None if stored == BLANK else stored,
                        untested=None if crack else self._untested[target],
                        untried=self._untried[target],
                        bare=self._is_bare(target, scheme),
                        profile=profile,
                        earlier=_earlier(account) if status & HISTORY else None,
                    ),
                )

    def _readable(self, with_hashes: list[tuple[int, Entry]]) -> Iterator[tuple[int, Entry]]:
        """Mark the entries whose password is also stored readable, and yield one for each other readable password."""
        by_name: dict[str, list[Entry]] = defaultdict(list)
        by_place: dict[tuple[int, str], Entry] = {}
        for line, entry in with_hashes if self._hashes.readable else ():
            by_name[entry.name].append(entry)
            by_place.setdefault((line, entry.name), entry)
        for readable in self._hashes.readable:
            own = self._without_hash(readable.line, readable.account, readable.status, None)
            entry = by_place.get((readable.line, own.name)) or _hashed_entry(readable, own, by_name[own.name]) or own
            entry.crack = entry.crack or Crack(readable.secret.password, step=CLEARTEXT_STEP)
            entry.cleartext, entry.untested = True, None
            if entry is own:
                yield readable.line, own

    def _without(self) -> Iterator[tuple[int, Entry]]:
        for line, name, why, status in self._hashes.hashless:
            if (line, name) not in self._directory.joined:
                yield line, self._without_hash(line, name, status, why)

    def _unread(self) -> Iterator[tuple[int, Entry]]:
        for line, name, _, status in self._hashes.unread:
            yield line, self._without_hash(line, name, Status(status), None)

    def _without_hash(self, line: int, account: bytes, status: Status, why: Absence | None) -> Entry:
        """Return the entry of an account that has no hash, or if there is no `why`, one that can't be read."""
        source, name = self._hashes.source_of(line), account_name(account).decode()
        current = HISTORY_SUFFIX.sub("", name)
        if current != name:
            status |= Status.HISTORY
        if current.endswith("$"):
            status |= Status.MACHINE
        untested = None if why else Untested.UNREADABLE
        profile, more_status = self._directory.details.get((line, account), NO_DETAILS)
        place = source.name, line - source.lines.start + 1
        status |= more_status
        return Entry(name, *place, status, None, why, untested=untested, profile=profile, earlier=_earlier(name))


def _earlier(name: str) -> Earlier | None:
    """Return whose earlier password a name such as `ann_history2` stands for."""
    if (suffix := HISTORY_SUFFIX.search(name)) is None:
        return None
    number = re.search(r"\d{1,9}", suffix[0])
    return Earlier(name[: suffix.start()], int(number[0]) if number else 0)


def _hashed_entry(readable: Readable, own: Entry, namesakes: list[Entry]) -> Entry | None:
    """Return the entry that has the hash of a readable password, if it can be told from others of the same name."""
    if not readable.secret.hashed_elsewhere or not own.name or len(namesakes) > MOST_NAMESAKES:
        return None
    windows = [entry for entry in namesakes if entry.scheme and entry.scheme.format in SHOWN_BY_LAYOUT]
    near = [entry for entry in windows if entry.file == own.file] or windows
    proven = [entry for entry in near if entry.crack and entry.crack.password == readable.secret.password]
    return proven[0] if proven else near[0] if len(near) == 1 else None


def _untested(
    met: Mapping[HashGroup, NDArray[np.bool_]], count: int, refused: set[int], unproven: set[int]
) -> list[Untested | None]:
    """Return for each target why it is untested, unless it has been cracked."""
    tested = np.any([np.zeros(count, bool), *(flags[:count] for flags in met.values())], axis=0)
    causes: list[Untested | None] = [None] * count
    for target in np.flatnonzero(~tested).tolist():
        causes[target] = Untested.NO_MEMORY if target in refused else Untested.NO_GUESS
    for target in (target for target in unproven if target < count):
        causes[target] = Untested.UNPROVEN
    return causes


def _untried(met: Mapping[HashGroup, NDArray[np.bool_]], count: int) -> list[tuple[str, ...]]:
    """Return for each target the formats as which it met no guess."""
    formats: list[tuple[str, ...]] = [()] * count
    for hash_group, flags in met.items():
        name = (hash_group.format.shown_name,)
        for target in np.flatnonzero(hash_group.members & ~flags).tolist():
            formats[target] += name
    return formats


def _chosen(schemes: tuple[Scheme, ...], matched: str | None) -> Scheme:
    """Return the scheme that a password matched, or else the first with the names of the others."""
    first = next((scheme for scheme in schemes if scheme.format == matched), schemes[0])
    others = () if matched else tuple(dict.fromkeys(each.format for each in schemes if each.format != first.format))
    formats = tuple(format_ for scheme in (first, *schemes) for format_ in scheme.formats)
    return dataclasses.replace(first, others=others, formats=formats)
