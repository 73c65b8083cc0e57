"""Joins what all the files of an audit say about each account, besides its password."""

from __future__ import annotations

import dataclasses
import itertools
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ...errors import InputError
from .account import Absence, AccountKey, Attributes, Status, text_of
from .collector import Hashless, Readable
from .groups import Groups
from .hashlist import HashList, LoadedSource, Unread
from .join import Logins
from .profiles import UNKNOWN, Profile, ProfileReader, facts_of

WINDOWS_FORMATS = ("ntlm", "lm", "mscash", "mscash2")
FIELDS = [field.name for field in dataclasses.fields(Profile)]
HASHLESS_SHARE = 0.9  # of the accounts in an export that is given only for its facts


class Details(NamedTuple):
    """What is known of an account beyond its own line's state."""

    profile: Profile = UNKNOWN
    status: int = 0  # bits of `Status` to add


NO_DETAILS = Details()


class Directory:
    """The details of an audit's accounts."""

    def __init__(self, hashes: HashList) -> None:
        self.details: dict[AccountKey, Details] = {}
        self.notes: list[str] = []
        self.joined: set[AccountKey] = set()  # accounts without a hash that only describe those of another file
        self.exports: list[LoadedSource] = []  # the files that have such accounts
        self._hashes, self._groups = hashes, Groups(hashes.groups)
        by_source: dict[int, dict[AccountKey, Attributes]] = defaultdict(dict)
        for key, attributes in hashes.attributes.items():
            by_source[hashes.source_of(key[0]).lines.start][key] = attributes
        for source in hashes.sources:
            self.details.update(self._read(source, by_source[source.lines.start]))
        if len(hashes.sources) > 1:
            self.exports = [source for source in hashes.sources if source.is_directory and self._is_hashless(source)]
            for source in self.exports:
                self._join(source)

    def _read(
        self, source: LoadedSource, accounts: dict[AccountKey, Attributes]
    ) -> Iterator[tuple[AccountKey, Details]]:
        reader = ProfileReader(accounts.values())
        for key, attributes in accounts.items():
            facts = facts_of(attributes)
            names, is_privileged = self._groups.of(text_of(key[1]), facts) or (None, False)
            yield key, Details(reader.read(facts, names), Status.PRIVILEGED * is_privileged)
        self.notes += (f"{source.name}: {note}" for note in reader.notes)

    def _without_hashes(self, source: LoadedSource) -> dict[AccountKey, Status]:
        own = (each for each in self._hashes.hashless if each.line in source.lines and each.why is Absence.NOT_STORED)
        return {(each.line, each.account): each.status for each in own}

    def _is_hashless(self, source: LoadedSource) -> bool:
        count = len(self._without_hashes(source))
        return count > 0 and count >= HASHLESS_SHARE * (count + self._secrets_in(source))

    def _secrets_in(self, source: LoadedSource) -> int:
        readable = sum(each.line in source.lines for each in self._hashes.readable)
        return readable + int(np.count_nonzero(source.holds(self._hashes.entry_lines)))

    def _join(self, source: LoadedSource) -> None:
        """Give the details of an export's accounts to the same accounts in the other files."""
        described, attributes = self._without_hashes(source), self._hashes.attributes
        export = {key: facts_of(attributes.get(key, ())) for key in described}
        is_windows = any("windows_name" in facts for facts in export.values())
        joined = set()
        for key, other in Logins(self._accounts(only_windows=is_windows)).pairs(export):
            own, given = self.details.get(other, NO_DETAILS), self.details.get(key, NO_DETAILS)
            status = given.status | described[key]
            if any(name.lower() in (b"status", b"enabled") for name, _ in attributes.get(other, ())):
                status &= ~Status.DISABLED  # the hash's own file says whether it is
            self.details[other] = Details(_merged(own.profile, given.profile), own.status | status)
            joined.add(key)
        if not joined and not self._secrets_in(source):
            raise InputError(f"{source.name}: it holds no hashes, and none of its accounts is in the other files")
        self.joined |= joined
        note = f"{source.name}: it describes {len(joined):,} of the accounts in the other files"
        left = len(described) - len(joined)
        self.notes.append(note + f", and {left:,} more that have no hash there, and are not tested" * bool(left))

    def _accounts(self, *, only_windows: bool) -> Iterator[AccountKey]:
        """Yield the accounts that an export may describe. Windows' `ann` is not the `ann` of a shadow file."""
        hashes = self._hashes
        sources = [source for source in hashes.sources if source not in self.exports]
        if only_windows:
            ids = [each.ids for each in hashes.sets if each.format.name in WINDOWS_FORMATS]
            lines = hashes.entry_lines[np.isin(hashes.entry_targets, np.concatenate([np.empty(0, np.int32), *ids]))]
            sources = [source for source in sources if source.holds(lines).any()]
        starts = {source.lines.start for source in sources}
        without: list[Hashless | Readable | Unread] = [*hashes.hashless, *hashes.readable, *hashes.unread]
        others = ((each.line, each.account) for each in without)
        keys = itertools.chain(zip(hashes.entry_lines.tolist(), hashes.entry_accounts or (), strict=False), others)
        return (key for key in dict.fromkeys(keys) if hashes.source_of(key[0]).lines.start in starts)


def _merged(own: Profile, given: Profile) -> Profile:
    """Return what either says. An account's own file goes first, and its groups are those of both."""
    if own is UNKNOWN:
        return given
    known = {name: value for name in FIELDS if (value := getattr(own, name)) is not None}
    if own.groups and given.groups:
        known["groups"] = tuple(dict.fromkeys((*own.groups, *given.groups)))
    elif given.groups:
        known["groups"] = given.groups
    return dataclasses.replace(given, **known)
