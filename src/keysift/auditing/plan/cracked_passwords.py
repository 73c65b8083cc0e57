"""The passwords that an audit has cracked, in order, and the guesses that they suggest for other accounts."""

from __future__ import annotations

import functools
import re
from collections import defaultdict
from collections.abc import Sequence

from ..hash_groups import HashGroup
from ..result import Crack
from . import names
from .word_sources import MemoryWords, PerTargetWords

STEM = re.compile(rb"[ -@\[-`{-~]*+(.*[a-zA-Z\x80-\xff])", re.DOTALL)  # between the digits and symbols at both ends
PLAIN_LETTERS = bytes.maketrans(b"@4031$57", b"aaoeisst")
SHORTEST_STEM, MOST_NAMESAKES = 3, 64


class CrackedPasswords:
    """The cracked passwords, and the word sources that grow from them.

    The same finds in the same order give the same words, so a restore can go on where these steps stopped.
    """

    def __init__(self, accounts: Sequence[tuple[int, str]], hash_groups: Sequence[HashGroup]) -> None:
        """Begin with nothing cracked. `accounts` are targets with their names."""
        self.cracks: dict[int, Crack] = {}
        self.formats: dict[int, str] = {}  # that each matched as
        self.order: list[int] = []
        self.hashes = max((len(hash_group.found) for hash_group in hash_groups), default=0)  # of the whole audit
        self.stems = MemoryWords()
        self.reused = {hash_group: MemoryWords() for hash_group in hash_groups}
        self.from_names = {hash_group: MemoryWords() for hash_group in hash_groups}
        self.namesakes = {hash_group: PerTargetWords() for hash_group in hash_groups}
        self._accounts, self._processed = accounts, 0
        self._stems_seen: set[bytes] = set()
        self._reuse_seen: dict[HashGroup, set[bytes]] = defaultdict(set)
        self._from_names_seen: dict[HashGroup, set[bytes]] = defaultdict(set)

    def add(self, target: int, format_: str, crack: Crack) -> None:
        self.cracks[target], self.formats[target] = crack, format_
        self.order.append(target)

    def catch_up(self) -> bool:
        """Turn the new passwords into words, and tell whether there were any.

        Only one thread at a time may call this, or read the words.
        """
        before = self._processed
        while self._processed < len(self.order):
            target = self.order[self._processed]
            self._processed += 1
            if (crack := self.cracks[target]).password:
                self._offer_to_namesakes(target, crack.password)
                if crack.step.startswith(names.NAME_STEPS):  # the words in it suit no other account
                    self._offer_from_name(target, crack.password)
                else:
                    self._offer_to_all(target, crack)
        return self._processed > before

    def _offer_to_all(self, target: int, crack: Crack) -> None:
        for stem in stems_of(crack.password):
            if stem not in self._stems_seen:
                self._stems_seen.add(stem)
                self.stems.add(stem)
        for hash_group, words in self.reused.items():
            if crack.password not in self._reuse_seen[hash_group]:
                self._reuse_seen[hash_group].add(crack.password)
                if crack.known or not hash_group.members[target]:  # or else the step that found it tries it on all
                    words.add(crack.password)

    def _offer_from_name(self, target: int, password: bytes) -> None:
        """Offer a password that came from a name to every other hash.

        Among hashes without salts, the step that found it has already tried it on all.
        """
        for hash_group, words in self.from_names.items():
            if password not in self._from_names_seen[hash_group]:
                self._from_names_seen[hash_group].add(password)
                if len(hash_group.targets.salts) > 1 or not hash_group.members[target]:
                    words.add(password)

    def _offer_to_namesakes(self, target: int, password: bytes) -> None:
        for other in dict.fromkeys(other for group in self._namesakes.get(target, ()) for other in group):
            for hash_group, words in self.namesakes.items():
                if other != target and hash_group.members[other] and not hash_group.format.parts:
                    words.add_for(other, password)

    @functools.cached_property
    def _namesakes(self) -> dict[int, list[list[int]]]:
        """The targets that share a name with each target, in a list for each of its names."""
        by_name: dict[str, list[int]] = defaultdict(list)
        for target, account in self._accounts:
            by_name[names.split(account)[0].lower()].append(target)
        groups: dict[int, list[list[int]]] = defaultdict(list)
        for group in (group for group in by_name.values() if 1 < len(group) <= MOST_NAMESAKES):
            for target in group:
                groups[target].append(group)
        return groups


def stems_of(password: bytes) -> list[bytes]:
    """Return the password, and the word in it: `Dr@gon24!` also gives `Dr@gon` and `dragon`."""
    stem = match[1] if (match := STEM.match(password)) else b""
    stems = [stem.lower().translate(PLAIN_LETTERS), stem, password]
    return [each for each in stems if len(each) >= SHORTEST_STEM]
