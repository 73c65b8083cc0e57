"""What a finished or stopped audit hands to the report. It holds passwords and hashes: the report chooses what shows.

Times are seconds of auditing, summed over the first run and every restore.
"""

from __future__ import annotations

import enum
from collections.abc import Sequence, Set
from dataclasses import dataclass, field
from datetime import datetime

from ..events import Notice, Outcome, Skipped
from ..formats.definition import Format
from ..inputs.accounts.account import Absence, Status
from ..inputs.accounts.profiles import UNKNOWN, Profile

CLEARTEXT_STEP = "cleartext"  # of a password that is stored readable, and of the step that tries these on all accounts
LISTED_FORMATS = {"ntlm": "NT", "sha1": "SHA-1", "ldap-sha": "SHA-1"}  # with the edition of Pwned Passwords for each


class Untested(enum.Enum):
    """Why it is not known whether a password withstands any guess."""

    UNREADABLE = enum.auto()
    NO_MEMORY = enum.auto()
    NO_GUESS = enum.auto()
    UNPROVEN = enum.auto()  # a password was found, but it can't be confirmed, or an earlier run did not store it


@dataclass(frozen=True, slots=True)
class Scheme:
    """How a password is stored. Entries that are stored alike share one object."""

    format: str  # as users see it, such as "ntlm"
    numbers: tuple[int, ...] = ()  # the format's costs and variants, as in `Record.numbers`
    work: float = 1.0  # for one guess, in MD5 blocks
    salted: bool = False
    others: tuple[str, ...] = ()  # further formats that a bare digest fits, while no password has told which it is
    formats: tuple[Format, ...] = field(default=(), compare=False)  # those that `format` and `others` name


@dataclass(frozen=True, slots=True)
class Crack:
    """A password that was found, with when and how."""

    password: bytes = field(repr=False)
    seconds: float = 0.0
    step: str = ""  # a `StepCoverage.step`; empty if `known`
    known: bool = False  # the potfile held it before the audit began


@dataclass(frozen=True, slots=True)
class Lm:
    """An LM hash that is stored, and is not the blank one."""

    halves: tuple[bytes | None, ...] = field(repr=False)  # in capitals; None if not found, b"" if empty


@dataclass(frozen=True, slots=True)
class Earlier:
    """Whose earlier password an entry is."""

    account: str  # the `Entry.name` of the current password, in the same file
    order: int  # the lowest is the latest. It counts from 0, where a dump may repeat the current password


@dataclass(slots=True)  # a frozen one takes several times as long to make
class Entry:
    """One account's line, or one lock of a locked file. The NT and LM hashes of a line are one entry."""

    name: str  # hostile text; empty if the line names no account
    file: str
    line: int  # from 1
    status: Status
    scheme: Scheme | None  # of the NT hash, if there are two; None if the account has none that can be read
    absence: Absence | None = None  # why it has none
    hash: bytes = field(default=b"", repr=False)  # as it stood in the input; for a locked file, the path
    group: int = -1  # the same for entries with equal hashes, in any of the files; -1 without a hash
    crack: Crack | None = None  # of the hash that `scheme` describes; or the password that is stored readable
    lm: Lm | None = None
    untested: Untested | None = None
    untried: tuple[str, ...] = ()  # formats that it fits, and as which it met no guess
    bare: bool = False  # only its length suggests its format
    cleartext: bool = (
        False  # its password is stored readable. It has a `crack`, and a `scheme` only if it has a hash too
    )
    profile: Profile = UNKNOWN
    earlier: Earlier | None = None  # with `Status.HISTORY`


@dataclass(frozen=True, slots=True)
class StepCoverage:
    """One step of the plan, for one format. Nothing of a password is in it."""

    step: str  # a short name that stays the same between releases, such as "names"
    title: str  # in plain words
    candidates: int  # for each hash
    share: float  # 0 not tried, 1 tried in full against every hash that was left, or between
    seconds: float
    cracked: int  # distinct hashes
    recipe: str = ""  # equal in two audits only if an account meets the same guesses; empty if finds decide them


@dataclass(frozen=True)
class Coverage:
    """What "not cracked" means for the hashes of one format and cost. A bare digest counts for each that it fits."""

    scheme: Scheme  # the dearest of them; costs that differ much have a `Coverage` each
    hashes: int
    left: int  # with none left, the steps that were not tried were not needed
    speed: float | None  # guesses a second against one hash, as measured; None if nothing ran
    steps: tuple[StepCoverage, ...]  # every step of the plan, likeliest first
    untested: int = 0  # of those left, the ones that met no guess


@dataclass(frozen=True)
class Breaches:
    """What the lists of breached passwords show, by `Entry.group` and by password. Of any other, they can't tell."""

    lists: tuple[str, ...]
    kinds: tuple[str, ...]  # of hash that they hold, as in `LISTED_FORMATS`
    listed: Set[int | bytes] = field(repr=False)
    absent: Set[int | bytes] = field(repr=False)
    faults: tuple[str, ...] = ()
    sampled: tuple[str, ...] = ()  # the lists that were taken to be sorted


@dataclass(frozen=True)
class Result:
    """All that an audit learnt, for its report."""

    files: tuple[str, ...]
    entries: Sequence[Entry]  # by file and line
    coverage: tuple[Coverage, ...]
    skipped: Sequence[Skipped]  # lines that gave no hash, other than those of accounts that have none
    outcome: Outcome  # EXHAUSTED: the whole plan ran. TIME_LIMIT is the usual end. INTERRUPTED: cut short
    started: datetime  # of the first run, with its time zone
    ended: datetime
    seconds: float
    allowed: float  # the sum of the `--time` of every run
    runs: int = 1
    devices: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()  # guesses made in reading the files, and the like; none holds a password
    warnings: tuple[str, ...] = ()  # about words that were not tried
    words: Sequence[str] = ()  # the organisation's
    breaches: Breaches | None = None
    no_guess: bool = False


@dataclass(frozen=True)
class Audited:
    """The last event of an audit."""

    result: Result


@dataclass(frozen=True)
class Planned:
    """The last event of a dry run: what the measured speeds let one expect of the time."""

    seconds: float
    coverage: tuple[Coverage, ...]


class Routine(Notice):
    """What every audit says at its usual end, and so is no warning."""
