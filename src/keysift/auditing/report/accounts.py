"""The merging of an audit's entries into accounts, and the search for accounts that share a password."""

from __future__ import annotations

import dataclasses
import functools
import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from ...inputs.accounts.account import Absence, Status
from ...inputs.accounts.profiles import UNKNOWN, Profile
from ..result import Crack, Entry, Lm, Scheme, Untested
from . import lm
from .model import ACCOUNT_STATES, State
from .names import folded
from .schemes import Verdict, judge

LIKE_A_HASH = re.compile(r"(?:0x)?[0-9A-Fa-f]{32,}|[0-9A-Fa-f]{16}|.*\$\w{1,16}\$\S{16}.*|\{\w+\}\S{16,}")
NO_PASSWORD = Crack(b"")
PRIVILEGED = Status.PRIVILEGED.value
STAYS_UNTESTED = (
    Untested.UNREADABLE,
    Untested.UNPROVEN,
)  # guesses at another hash of the account don't make up for these


@dataclass(slots=True)
class MergedAccount:
    """An account with all its hashes and its cracked password. The tests of findings read this."""

    entry: Entry  # its first, or the one that was cracked
    name: str
    state: State
    schemes: tuple[Scheme, ...]  # beginning with that of `entry`
    groups: tuple[int, ...]  # the `Entry.group` of each hash
    crack: Crack | None
    lm: Lm | None
    untested: Untested | None = None
    unidentified: bool = False  # a bare digest, and no password in its file has shown of which scheme
    share_group: int | None = None
    shared_with: int = 0
    privileged: bool = False
    verdicts: tuple[Verdict, ...] = ()  # the rating of each of its hashes, the main one first
    cleartext: bool = False
    profile: Profile = UNKNOWN  # an earlier password has none
    group_names: tuple[str, ...] = ()
    shares_with_ordinary: bool = False  # it is privileged, and an account that isn't has its password
    shares_across_stores: bool = False
    breached: bool | None = False  # None if a list was given, and can't tell
    reuses_history: bool | None = None  # these two are None if its history, or the lack of one, can't tell
    increments: bool | None = None
    password_days: float | None = None  # since its password was set
    days_left: float | None = None  # until its password expires
    idle_days: float | None = None  # since its last sign-in

    def __post_init__(self) -> None:
        self.cleartext = self.entry.cleartext
        if self.state != "history":
            self.privileged = self.entry.status.value & PRIVILEGED != 0
            self.profile, self.group_names = self.entry.profile, self.entry.profile.groups or ()

    def join(self, group: str) -> None:
        """Add a group, unless the account is in one of that name."""
        if folded(group) not in map(folded, self.group_names):
            self.group_names += (group,)

    def learn_from(self, other: MergedAccount) -> None:
        """Take in what another line says of the same account, besides its hash."""
        self.cleartext |= other.cleartext
        self.privileged |= other.privileged
        if self.profile is UNKNOWN:
            self.profile, self.group_names = other.profile, other.group_names

    def merge(self, other: MergedAccount) -> None:
        """Take in the same account's hash in another format."""
        known = self.crack or other.crack if self.cleartext or other.cleartext else None
        if self._gives_way_to(other):
            self.entry, self.crack, self.schemes = other.entry, other.crack, other.schemes + self.schemes
        else:
            self.schemes += other.schemes
        self.crack = self.crack or known
        self.learn_from(other)
        self.groups += other.groups
        self.lm = self.lm or other.lm
        self.unidentified &= other.unidentified
        if self.crack:
            self.untested = None
        elif self.untested not in STAYS_UNTESTED and (other.untested in STAYS_UNTESTED or other.untested is None):
            self.untested = other.untested

    def _gives_way_to(self, other: MergedAccount) -> bool:
        """Tell whether the other's hash becomes the main one: any goes before LM, and a cracked one before others."""
        if not other.entry.scheme or not self.schemes:
            return other.entry.scheme is not None
        only_other_cracked = other.crack is not None and self.crack is None
        return not lm.is_lm(other.entry.scheme) and (only_other_cracked or lm.is_lm(self.schemes[0]))


@functools.cache
def _verdicts(schemes: tuple[Scheme, ...], with_lm: bool) -> tuple[Verdict, ...]:
    verdicts = tuple(map(judge, schemes))
    return (*verdicts, judge(lm.SCHEME)) if with_lm and judge(lm.SCHEME) not in verdicts else verdicts


def is_lock(entry: Entry) -> bool:
    """Tell whether the entry is of a locked file, and not of a line with a hash."""
    return not entry.name and entry.hash == os.fsencode(entry.file)


def merge_entries(entries: Sequence[Entry]) -> tuple[list[MergedAccount], int]:
    """Return the accounts, and how many entries only repeat another."""
    accounts: list[MergedAccount] = []
    seen: dict[tuple[str, str, int | bytes, State], MergedAccount] = {}
    likely = _likely_formats(entries)
    repeats = 0
    for entry in entries:
        account, key = _account_of(entry, likely), None
        if entry.name and entry.untested is not Untested.UNREADABLE:
            # A name with a domain is the same account in any file. One without may be another machine's.
            secret = entry.crack.password if entry.crack and not entry.scheme else entry.group
            key = ("" if "\\" in entry.name else entry.file, entry.name, secret, account.state)
            if key in seen:
                seen[key].learn_from(account)
                repeats += 1
                continue
        if accounts and _continues(accounts[-1], account):
            accounts[-1].merge(account)
        else:
            accounts.append(account)
        if key:
            seen[key] = accounts[-1]
    for account in accounts:
        account.verdicts = _verdicts(account.schemes, account.lm is not None)
    _mark_shared([account for account in accounts if account.state in ACCOUNT_STATES])
    return accounts, repeats


def _account_of(entry: Entry, likely: dict[str, set[str]]) -> MergedAccount:
    name = entry.file if is_lock(entry) else "" if LIKE_A_HASH.fullmatch(entry.name) else entry.name
    state = _state(entry.status, entry.absence not in (None, Absence.NO_PASSWORD))
    untested, unidentified = entry.untested, False
    if (scheme := entry.scheme) is None:
        crack = NO_PASSWORD if entry.absence is Absence.NO_PASSWORD else entry.crack
        return MergedAccount(entry, name, state, (), (), crack, None, untested)
    if scheme.others or entry.bare:
        fitting = likely[entry.file].intersection((scheme.format, *scheme.others))
        unidentified = entry.bare and not fitting
        if scheme.others and len(fitting) == 1:
            scheme = _settled(scheme, *fitting)
            if scheme.format in entry.untried:
                untested = untested or Untested.NO_GUESS
    stored = None if unidentified and lm.is_lm(scheme) else entry.lm
    return MergedAccount(entry, name, state, (scheme,), (entry.group,), entry.crack, stored, untested, unidentified)


def _likely_formats(entries: Iterable[Entry]) -> dict[str, set[str]]:
    """Return for each file the formats that its cracked hashes proved to be. Its bare digests likely are too."""
    formats: dict[str, set[str]] = defaultdict(set)
    for entry in entries:
        if entry.crack and entry.scheme:
            formats[entry.file].add(entry.scheme.format)
    return formats


@functools.cache
def _settled(scheme: Scheme, name: str) -> Scheme:
    """Return the scheme of a bare digest that is taken to be of this format."""
    return dataclasses.replace(scheme, format=name, others=())


@functools.cache
def _state(status: Status, hashless: bool) -> State:
    states: tuple[tuple[int, State], ...] = (
        (status & Status.HISTORY, "history"),
        (hashless, "no_hash"),
        (status & Status.MACHINE, "machine"),
        (status & Status.DISABLED, "disabled"),
        (status & Status.LOCKED, "locked"),
    )
    return next((state for holds, state in states if holds), "active")


def _continues(account: MergedAccount, other: MergedAccount) -> bool:
    """Tell whether `other` is the same account again: a record or a row may hold one password in several formats."""
    first, second = account.entry, other.entry
    if (first.name, first.file) != (second.name, second.file) or first.absence or second.absence:
        return False
    if is_lock(first) or (not first.name and first.line != second.line):
        return False
    if not other.schemes or not account.schemes:  # one can't be read, or is no hash
        return account.state == other.state
    return all(scheme.format != other.schemes[0].format for scheme in account.schemes)


def _mark_shared(accounts: list[MergedAccount]) -> None:
    """Number the groups of accounts with one password. Equal hashes or equal passwords link two, and links chain."""
    parents = list(range(len(accounts)))

    def root_of(place: int) -> int:
        while parents[place] != place:
            parents[place] = parents[parents[place]]
            place = parents[place]
        return place

    firsts: dict[int | bytes, int] = {}
    for place, account in enumerate(accounts):
        proofs: tuple[int | bytes, ...] = (*account.groups, account.crack.password) if account.crack else account.groups
        for proof in proofs:
            if (first := firsts.setdefault(proof, place)) != place:
                parents[root_of(place)] = root_of(first)
    roots = list(map(root_of, range(len(accounts))))
    sizes = Counter(roots)
    numbers = {root: number for number, (root, size) in enumerate(sizes.most_common(), 1) if size > 1}
    for account, root in zip(accounts, roots, strict=True):
        account.share_group, account.shared_with = numbers.get(root), sizes[root] - 1


def mark_risky_sharing(accounts: Sequence[MergedAccount]) -> None:
    """Mark the sharing that crosses a line: from privileged to ordinary accounts, or from one file to another.

    Accounts without a password share nothing that could leak.
    """
    sharing = [each for each in accounts if each.share_group and (not each.crack or each.crack.password)]
    with_ordinary = {account.share_group for account in sharing if not account.privileged}
    stores = Counter(group for group, _ in {(each.share_group, each.entry.file) for each in sharing})
    for account in sharing:
        account.shares_with_ordinary = account.privileged and account.share_group in with_ordinary
        account.shares_across_stores = stores[account.share_group] > 1 and not is_lock(account.entry)
