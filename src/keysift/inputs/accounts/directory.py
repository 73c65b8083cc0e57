"""Joins what all the files of an audit say about each account, besides its password."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from .account import Attributes, Status, text_of
from .groups import Groups
from .hashlist import HashList, LoadedSource
from .profiles import UNKNOWN, Profile, ProfileReader, facts_of

AccountKey = tuple[int, bytes]  # its line and its name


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
        self.joined: set[AccountKey] = set()
        self._groups = Groups(hashes.groups)
        by_source: dict[int, dict[AccountKey, Attributes]] = defaultdict(dict)
        for key, attributes in hashes.attributes.items():
            by_source[hashes.source_of(key[0]).lines.start][key] = attributes
        for source in hashes.sources:
            self.details.update(self._read(source, by_source[source.lines.start]))

    def _read(
        self, source: LoadedSource, accounts: dict[AccountKey, Attributes]
    ) -> Iterator[tuple[AccountKey, Details]]:
        reader = ProfileReader(accounts.values())
        for key, attributes in accounts.items():
            facts = facts_of(attributes)
            names, is_privileged = self._groups.of(text_of(key[1]), facts) or (None, False)
            yield key, Details(reader.read(facts, names), Status.PRIVILEGED * is_privileged)
        self.notes += (f"{source.name}: {note}" for note in reader.notes)
