"""Reads whether an account is disabled, locked or privileged. What isn't understood leaves it active, so it counts."""

from __future__ import annotations

import functools
import re
import time
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from ...native.hash_lines import ends_with, find, runs
from ...native.strings import Strings
from .account import Status
from .columns import normalised

ACTIVE = Status(0)
HISTORY_MARKS = (b"_history", b"_nthistory", b"_lmhistory")
HISTORY_SUFFIX = re.compile(rf"(?<=.)(?:{b'|'.join(HISTORY_MARKS).decode()})[_\d]+$")
DAY = 86_400
WINDOWS_EPOCH, WINDOWS_TICKS = 11_644_473_600, 10_000_000  # seconds from 1601 to 1970, and ticks in a second
ACCOUNT_DISABLE, LOCKOUT = 0x2, 0x10  # bits of userAccountControl
ADMINISTRATOR_RID = b"500"  # of Windows' built-in administrator, whatever it is called

TRUE = re.compile(rb"-?1(?:[.,]0+)?|t|y|true|yes|on|wahr|vrai|verdadero|ja|oui|0x0*1|\x01|b'1'")
FALSE = re.compile(rb"0(?:[.,]0+)?|f|n|false|no|off|falsch|faux|falso|nein|non|0x0+|\\0|b'0'")
DATE = re.compile(rb"(?!0000|0001-|1970-01-01|1601)\d{4}-\d\d-\d\d.*|[1-9]\d{8,}")
DISABLED_WORDS = rb"disabled|inactive|deactivated|suspended|banned|blocked|deleted|terminated"
LOCKED_WORDS = rb"locked|lockedout"
MARK = re.compile(rb"\*(disabled|locked)\*[ \t]*+", re.IGNORECASE)
PAIR = re.compile(rb"(?<![\w-])([A-Za-z][\w-]*+(?: [Oo]ut)?) ?(?:=|: ) ?+([\w-]++)")


def _flag(status: Status, when: re.Pattern[bytes]) -> Callable[[bytes], Status]:
    return lambda value: status if when.fullmatch(value) else ACTIVE


def _by_word(value: bytes) -> Status:
    """Read a state that is spelled out. A number means something else in each application, so it says nothing."""
    word = re.sub(rb"^(?:account|user|ldap)(?:is)?", b"", normalised(value))
    if re.fullmatch(DISABLED_WORDS, word) or word == b"disable":
        return Status.DISABLED
    return Status.LOCKED if re.fullmatch(rb"(?:expired)?(?:%b)(?:timed)?" % LOCKED_WORDS, word) else ACTIVE


def _by_control_bits(value: bytes) -> Status:
    """Read Active Directory's userAccountControl, as a number or as the names of its bits."""
    if not re.fullmatch(rb"\d{1,10}|0x[\da-f]{1,8}", value):
        return _by_words(re.split(rb"[,|;\s]", value))
    bits = int(value, 16 if value.startswith(b"0x") else 10)
    return Status(Status.DISABLED * bool(bits & ACCOUNT_DISABLE) | Status.LOCKED * bool(bits & LOCKOUT))


def _by_words(words: list[bytes]) -> Status:
    return functools.reduce(Status.__or__, map(_by_word, words), ACTIVE)


def by_samba_flags(flags: bytes) -> Status:
    """Read Samba's account flags, such as `[DU    ]`."""
    letters = flags.upper() if re.fullmatch(rb"\[[A-Za-z ]*\]", flags) else b""
    return Status(Status.DISABLED * (b"D" in letters) | Status.LOCKED * (b"L" in letters))


def by_expiry_day(day: bytes) -> Status:
    """Read shadow's expiry date, in days since 1970."""
    return _expired(int(day) * DAY) if re.fullmatch(rb"\d{1,12}", day) else ACTIVE


def by_expiry_second(second: bytes) -> Status:
    """Read the expiry time of BSD's master.passwd, where 0 means never."""
    return _expired(int(second)) if re.fullmatch(rb"[1-9]\d{0,17}", second) else ACTIVE


def _by_windows_expiry(ticks: bytes) -> Status:
    return _expired(int(ticks) // WINDOWS_TICKS - WINDOWS_EPOCH) if re.fullmatch(rb"[1-9]\d{16,18}", ticks) else ACTIVE


def _expired(seconds: int) -> Status:
    return Status.DISABLED if seconds <= time.time() else ACTIVE


_SUBJECT = rb"(?:user|account|login|dspwpaccount)?(?:is)?(?:user|account)?"
# The names of the columns, attributes and remarks that state it, and how each one's value is read.
READERS: dict[bytes, Callable[[bytes], Status]] = {
    rb"%b(?:enabled|active|aktiv|aktiviert)|(?:rol)?canlogin|accountnonexpired" % _SUBJECT: _flag(
        Status.DISABLED, FALSE
    ),
    rb"%b(?:%b)|block|prohibitlogin|accountexpired" % (_SUBJECT, DISABLED_WORDS): _flag(Status.DISABLED, TRUE),
    rb"%b(?:%b)|nsaccountlock" % (_SUBJECT, LOCKED_WORDS): _flag(Status.LOCKED, TRUE),
    rb"accountnonlocked": _flag(Status.LOCKED, FALSE),
    rb"(?:%b)at" % DISABLED_WORDS: _flag(Status.DISABLED, DATE),
    rb"lockedat": _flag(Status.LOCKED, DATE),
    rb"pwdaccountlockedtime": _flag(Status.LOCKED, re.compile(rb"\d{10}.*")),
    rb"(?:user|account)?(?:state|status)": _by_word,
    rb"useraccountcontrol|uac|msdsuseraccountcontrolcomputed": _by_control_bits,
    rb"(?:samba)?acctflags": by_samba_flags,
    rb"shadowexpire": by_expiry_day,
    rb"accountexpires": _by_windows_expiry,
    # Not Django's is_staff, which only opens the admin site, nor a right to one thing, such as rolcreatedb.
    rb"(?:user)?(?:is)?(?:(?:site|sys|system|server|super|grafana)?admin(?:istrator)?|superuser)"
    rb"|(?:rol|use)super|superpriv": _flag(Status.PRIVILEGED, TRUE),
    # Active Directory leaves it set on a former administrator. But an export may lack the group that would tell.
    rb"admincount": _flag(Status.PRIVILEGED, TRUE),
    rb"uidnumber": _flag(Status.PRIVILEGED, re.compile(rb"0")),
    rb"(?:object|samba)?sid": _flag(Status.PRIVILEGED, re.compile(rb"s-1-5-21-[\d-]+-%b" % ADMINISTRATOR_RID)),
}


@functools.lru_cache(maxsize=1024)
def _reader(name: bytes) -> Callable[[bytes], Status] | None:
    return next((reader for pattern, reader in READERS.items() if re.fullmatch(pattern, normalised(name))), None)


def is_state(name: bytes) -> bool:
    """Return whether a column or an attribute of this name tells an account's state."""
    return _reader(name) is not None


def by_attribute(name: bytes, value: bytes) -> Status:
    """Read one column, attribute or `name=value` remark."""
    reader = _reader(name)
    return ACTIVE if reader is None else reader(value.strip().lower())


@functools.lru_cache(maxsize=1024)
def by_remarks(remarks: bytes) -> Status:
    """Read what follows the hashes in a dump: pairs such as `Enabled=False`, and words that stand alone.

    A word inside a sentence says nothing.
    """
    status = ACTIVE
    for name, value in PAIR.findall(remarks):
        status |= by_attribute(name, value)
    for item in re.split(rb"[:()\[\]]", PAIR.sub(b"", remarks)):
        words = [word.strip() for word in re.split(rb"[,;|]", item)]
        is_list = not any(b" " in word for word in words)
        status |= _by_words(words) if is_list else _by_word(item)
    return status


def without_marks(name: bytes) -> tuple[bytes, Status]:
    """Split off the `*disabled*` or `*locked*` that some dumps put before a name."""
    status = ACTIVE
    while mark := MARK.match(name):
        name, status = name[mark.end() :], status | _by_word(mark[1])
    return name, status


def by_names(accounts: Strings) -> NDArray[np.uint8]:
    """Return what each name shows: a machine's ends in `$`, and an earlier password's in `_history0` or the like."""
    history, name_lengths = np.zeros(len(accounts), bool), accounts.lengths.copy()
    rows = np.flatnonzero(find(accounts, b"history") > 0)
    for mark in HISTORY_MARKS:
        places = find(some := accounts[rows], mark)
        numbers = some.after(places + len(mark))
        marked = (places > 0) & (runs(numbers, b"_0123456789")[0] == numbers.lengths) & (numbers.lengths > 0)
        history[rows[marked]], name_lengths[rows[marked]] = True, places[marked]
    machine = ends_with(accounts.cut(name_lengths), b"$")
    return np.asarray(history * np.uint8(Status.HISTORY) | machine * np.uint8(Status.MACHINE), np.uint8)
