"""What a reader yields: accounts with their place, attributes and secrets, and the lines that are no account's."""

from __future__ import annotations

import enum
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ...formats.definition import Format
from ...formats.record import Record


class Place(NamedTuple):
    """Where something stands in the input."""

    file: str
    line: int  # from 1; in a file that has no lines, the number of a record


NOWHERE = Place("", 0)


class Status(enum.IntFlag):
    """What sets an account apart from an active one."""

    LOCKED = 1
    DISABLED = 2
    MACHINE = 4
    HISTORY = 8  # one of the account's earlier passwords
    PRIVILEGED = 16  # it administers the system


class Absence(enum.StrEnum):
    """Why an account has no hash, on purpose."""

    NO_PASSWORD = "the account has no password"
    LOCKED = "the account is locked, and has no hash"
    IN_SHADOW = "the account's hash is in the shadow file"
    ELSEWHERE = "another service checks the account's password"
    NOT_STORED = "no hash is stored for the account"


class Kind(NamedTuple):
    """The formats that a hash may be, and how it is written."""

    formats: tuple[Format, ...]
    digits: int = 0  # of a bare digest; 0 for a tagged hash
    salted: bool = False  # one byte and then the salt follow the digest
    prefix: int = 0  # bytes in front of the digest, such as `$NT$`


class Hash(NamedTuple):
    """A hash that `HashRecogniser` has read."""

    text: bytes  # what follows an unsalted digest is no part of it, but stays behind it in the column's text
    kind: Kind
    records: tuple[Record, ...] = ()  # of a tagged hash, one for each format; bare digests are decoded later, at once
    locked: bool = False


@dataclass(frozen=True, slots=True)
class Cleartext:
    """A password that is stored readable or reversibly. An audit counts it as cracked, and `crack` skips its line."""

    password: bytes = field(repr=False)
    reason: str = "a password that is stored in the clear, not a hash"  # for skipping the line
    hashed_elsewhere: bool = False  # another line, of the same name, may hold the account's hash


# What is stored for a password: a hash, the password itself, none on purpose, or something unreadable, for which the
# string is the reason.
Secret = Hash | Cleartext | Absence | str
Attributes = Sequence[tuple[bytes, bytes]]  # names and values
AccountKey = tuple[int, bytes]  # an account's line, from 0, and its name


@dataclass(slots=True)
class Account:
    """One account, as its source stores it."""

    name: bytes  # empty if the source gives none
    secrets: Sequence[Secret]  # at least one
    status: int = 0  # what the layout itself says, such as a `!` before a hash
    attributes: Attributes = ()  # `states` and `profiles` read those that they know
    problem: str = ""  # to report, though the password itself was read: a damaged earlier hash, for example
    place: Place = NOWHERE


@dataclass(slots=True)
class NoAccount:
    """A line that holds something, but no account: a title, or a message of the program that made a dump."""

    reason: str
    place: Place = NOWHERE


Item = Account | NoAccount


class Group(NamedTuple):
    """A directory's group."""

    dn: bytes
    name: bytes
    sid: bytes = b""  # as text
    gid: bytes = b""
    members: Sequence[bytes] = ()  # the distinguished names of accounts and of other groups
    logins: Sequence[bytes] = ()  # further members, by their names
    member_of: Sequence[bytes] = ()


def text_of(written: bytes) -> str:
    """Return a name or a value as text. One that isn't UTF-8 is taken to be in the code page of Western Windows."""
    try:
        return written.decode()
    except UnicodeDecodeError:
        return written.decode("cp1252", "backslashreplace")


def has_hash(item: Item | None) -> bool:
    """Return whether the item gives a target."""
    return isinstance(item, Account) and Hash in map(type, item.secrets)


def reason_of(item: Item) -> str:
    """Return why an item that has no hash gives no target."""
    reason = item.reason if isinstance(item, NoAccount) else item.secrets[0]
    assert not isinstance(reason, Hash)
    return reason.reason if isinstance(reason, Cleartext) else reason
