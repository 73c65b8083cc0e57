"""What a report says. Unless it was made with `reveal`, nothing here holds a password, a hash or a part of one.

The fields are the keys of the JSON report: add, never rename.
"""

from __future__ import annotations

import operator
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from fractions import Fraction
from typing import Literal, NamedTuple

from ..plan.languages.catalogue import LANGUAGES

State = Literal["active", "disabled", "locked", "machine", "history", "no_hash"]
Change = Literal["newly_cracked", "still_cracked", "fixed", "unconfirmed", "closed", "added", "unchanged"]
Rating = Literal["weak", "no_choice", "adequate"]

ACCOUNT_STATES: tuple[State, ...] = ("active", "machine", "disabled", "locked")  # the others are no accounts


@dataclass(frozen=True, slots=True)
class Account:
    """An account, an earlier password of one, a hash without a name, or the lock of a file."""

    name: str  # as the input has it, control characters included; empty if it has none
    file: str
    line: int
    state: State
    privileged: bool
    format: str  # such as "ntlm", or "md5 or md4" while no password has told which; empty without a readable hash
    cost: str  # such as "cost 10", if the format has one
    cracked: bool
    partial: bool  # not cracked, but a half or all of its LM hash is
    empty: bool
    same_as_name: bool
    shared_with: int  # how many other accounts are known to have its password
    share_group: int | None  # the same for all of those; groups are numbered from 1, the largest first
    lm: bool
    weak_scheme: bool
    too_short: bool
    searched: bool  # False if it is untested: its hash can't be read, met no guess, or has only an unproven password
    known: bool  # the potfile held its password before the audit
    seconds: float | None  # into the audit at which it fell
    found_by: str | None  # the step of the plan
    change: Change | None = None  # since an earlier report
    password: bytes | None = field(default=None, repr=False)  # these three only with `reveal`
    lm_halves: tuple[bytes | None, bytes | None] | None = field(default=None, repr=False)
    hash: str | None = field(default=None, repr=False)
    findings: tuple[str, ...] = field(default=(), kw_only=True, compare=False)  # the keys of all that it has
    groups: tuple[str, ...] = field(default=(), kw_only=True)  # those held through other groups too
    department: str = field(default="", kw_only=True)  # these four are empty if no input has them
    full_name: str = field(default="", kw_only=True)
    email: str = field(default="", kw_only=True)
    manager: str = field(default="", kw_only=True)
    password_set: str | None = field(default=None, kw_only=True)  # the day, as in 2026-03-01

    @property
    def label(self) -> str:
        return self.name or f"{self.file}, line {self.line}"

    @property
    def shared(self) -> bool:
        return self.shared_with > 0


@dataclass(frozen=True)
class Counts:
    """The numbers of accounts in a group: all of them, and those with each finding."""

    accounts: int
    cracked: int  # the empty ones included
    partial: int
    empty: int
    same_as_name: int
    shared: int
    lm: int
    weak_scheme: int  # the ones with LM included
    too_short: int
    untested: int = field(default=0, kw_only=True)  # those that are not `searched`
    findings: dict[str, int] = field(default_factory=dict, kw_only=True, compare=False)  # for every finding's key


@dataclass(frozen=True)
class Summary(Counts):
    """The counts for all accounts, which are the sums of the first four groups, and for each group apart."""

    active: Counts
    machine: Counts
    disabled: Counts
    locked: Counts
    privileged: Counts  # of any of those four
    history: Counts  # earlier passwords, which are no accounts
    no_hash: int  # lines that name an account, but hold no password to audit

    @property
    def judged(self) -> Counts:
        """The accounts that the headline and `exceeds` speak of: the active ones, if there are any."""
        return self.active if self.active.accounts else self

    @property
    def incomplete(self) -> bool:
        """Whether any of `judged` is untested, so that more may be weak than `exceeds` can tell."""
        return self.judged.untested > 0

    def exceeds(self, percent: float) -> bool:
        """Tell whether more than this percentage of `judged` is cracked. It counts as written: 0.7 is exactly 0.7."""
        return 100 * self.judged.cracked > Fraction(str(percent)) * self.judged.accounts


@dataclass(frozen=True)
class Storage:
    """The accounts whose passwords are stored in one way."""

    format: str
    cost: str
    rating: Rating
    remark: str
    accounts: int
    cracked: int
    untested: int


@dataclass(frozen=True)
class Step:
    """How far one step of the plan got, against one format."""

    step: str
    title: str
    recipe: str  # equal in two audits only if the step makes the same guesses in both
    candidates: int
    share: float  # of them that was tried
    seconds: float
    cracked: int  # hashes


@dataclass(frozen=True)
class Search:
    """What was tried against the hashes of one format and cost."""

    format: str
    cost: str
    hashes: int
    left: int
    untested: int  # of those left
    guesses: int  # against each hash that is left, on average
    speed: float | None
    steps: tuple[Step, ...]
    languages: tuple[str, ...] = ()  # the codes of those besides English of which a step was at least begun

    @property
    def language_names(self) -> list[str]:
        return [LANGUAGES[code].name for code in self.languages]

    @property
    def scheme(self) -> str:
        return with_cost(self.format, self.cost)


@dataclass(frozen=True)
class Unread:
    """Lines of one file that gave no hash, for one reason."""

    file: str
    reason: str
    count: int
    first_lines: tuple[int, ...]


@dataclass(frozen=True)
class PotfileMark:
    """A potfile's identity and length. They tell a later audit that it reads the same one, with nothing taken out."""

    id: str
    lines: int
    written: bool


@dataclass(frozen=True)
class Run:
    """The facts of the audit itself: its files, times and settings."""

    files: tuple[str, ...]
    subject: Literal["account", "file"]  # "file" if every target is a locked file
    started: datetime
    ended: datetime
    seconds: float
    allowed: float
    runs: int
    outcome: str  # "cracked", "exhausted", "time_limit" or "interrupted"
    devices: tuple[str, ...]
    min_length: int | None
    revealed: bool
    potfile: PotfileMark | None
    privilege_known: bool = False  # whether a list or an export tells which accounts are privileged
    max_age: int | None = None  # in days
    no_guess: bool = False
    breached: tuple[str, ...] = ()  # the lists of breached passwords that were searched


@dataclass(frozen=True)
class Removed:
    """An account that only the earlier audit had."""

    name: str
    file: str
    cracked: bool


@dataclass(frozen=True)
class Changes:
    """The changes since an earlier report. The first seven fields count the accounts with that `change`."""

    newly_cracked: int
    still_cracked: int
    fixed: int
    unconfirmed: int
    closed: int
    added: int
    unchanged: int
    added_cracked: int
    removed: int
    not_compared: int  # hashes without a name
    removed_accounts: tuple[Removed, ...]
    earlier_started: datetime
    earlier_seconds: float
    earlier_accounts: int  # these three as `Summary.judged` counts
    earlier_cracked: int
    earlier_untested: int


@dataclass(frozen=True)
class GroupCounts:
    """The results of one group or department, among the accounts that `Summary.judged` counts."""

    name: str
    accounts: int
    cracked: int
    untested: int
    to_reset: int


@dataclass(frozen=True)
class TrendPoint:
    """The totals of one audit, as its `Summary.judged` counts them."""

    started: datetime
    seconds: float
    accounts: int
    cracked: int
    untested: int
    shared: int
    weak_scheme: int
    privileged_cracked: int | None  # of any state; None if no account was known to be privileged


@dataclass(frozen=True)
class Report:
    """All that the terminal's summary and the report's files show."""

    audit: Run
    summary: Summary
    changes: Changes | None
    unidentified: int  # among `judged`, bare digests that met guesses but may be of some other scheme
    storage: tuple[Storage, ...]
    lengths: dict[int, int]  # these two count the cracked ones among `judged`
    patterns: dict[str, int]
    tried: tuple[Search, ...]
    skipped: tuple[Unread, ...]
    notes: tuple[str, ...]
    warnings: tuple[str, ...]
    accounts: Sequence[Account] = field(repr=False)  # the privileged ones first, and then the most urgent
    departments: tuple[GroupCounts, ...] = ()  # in these two, those with the most cracked accounts come first
    groups: tuple[GroupCounts, ...] = ()
    trend: tuple[TrendPoint, ...] = ()  # the oldest first, and this audit last
    unchecked: dict[str, int] = field(default_factory=dict)  # by finding, those of `judged` of which nothing can tell

    @property
    def judged(self) -> list[Account]:
        """The accounts that `Summary.judged` counts."""
        states = judged_states(self.summary.active.accounts > 0)
        return [account for account in self.accounts if account.state in states]


class Profile(NamedTuple):
    """All that decides which counts and filters an account is in. Many accounts have the same."""

    state: State
    privileged: bool
    findings: tuple[str, ...]

    def is_among(self, states: Sequence[str], privileged_only: bool) -> bool:
        return self.state in states and (self.privileged or not privileged_only)


def tally(accounts: Iterable[Account]) -> Counter[Profile]:
    """Count the accounts that have each profile."""
    counts = Counter(map(operator.attrgetter(*Profile._fields), accounts))
    return Counter({Profile(*fields): number for fields, number in counts.items()})


def judged_states(any_active: bool) -> tuple[State, ...]:
    """Return the states of the accounts that the headline speaks of."""
    return ("active",) if any_active else ACCOUNT_STATES


def with_cost(format_: str, cost: str) -> str:
    return f"{format_}, {cost}" if cost else format_
