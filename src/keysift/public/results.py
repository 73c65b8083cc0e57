"""What the API hands out. These classes are public for ever: add a field at the end, and change none."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

from ..events import DeviceReport, Done, Notice, Outcome, Skipped


@dataclass(frozen=True, slots=True)
class Found:
    """A proven password. Each distinct hash gives at most one."""

    format: str
    hash: str  # as it stood in the input, without the account's fields; for a locked file, its path
    accounts: tuple[str, ...]
    password: bytes
    known: bool  # it came from the potfile


@dataclass(frozen=True, slots=True)
class Candidate:
    """A password that passed every check that can run here, but not an exact one. The search goes on."""

    format: str
    hash: str
    accounts: tuple[str, ...]
    password: bytes
    reason: str


@dataclass(frozen=True, slots=True)
class Progress:
    """Where a search stands, about twice a second."""

    targets: int
    found: int
    tested: int  # (candidate, salt) pairs
    speed: float  # pairs a second, of late
    fraction: float | None  # of the work, or of an audit's time; None if it is unknown
    seconds: float
    seconds_left: float | None


Event: TypeAlias = Found | Candidate | Skipped | Notice | Progress | Done


@dataclass(frozen=True)
class CrackResult:
    """All that `crack` found. Its `repr` shows no password."""

    outcome: Outcome
    targets: int  # distinct hashes
    tested: int  # (candidate, salt) pairs
    rejected: int  # candidates that a format can't take
    seconds: float  # from the first launch to the last
    found: tuple[Found, ...] = field(repr=False)
    candidates: tuple[Candidate, ...] = field(repr=False)
    skipped: tuple[Skipped, ...] = field(repr=False)
    notices: tuple[str, ...] = field(repr=False)
    devices: Sequence[DeviceReport] = field(repr=False)


@dataclass(frozen=True)
class Identified:
    """A format that some of the hashes fit."""

    format: str
    mode: int | None  # hashcat's number
    title: str
    hashes: int


@dataclass(frozen=True)
class Extracted:
    """One hash line of a locked file."""

    file: str
    format: str
    mode: int | None  # hashcat's number
    hash: str = field(repr=False)  # a line in hashcat's syntax; it can be megabytes long
    notes: tuple[str, ...]


@dataclass(frozen=True)
class Device:
    """A processor or card, as one back end sees it."""

    number: int  # for the option `devices`
    backend: str
    name: str
    kind: str  # "cpu", "gpu" or "other"
    driver: str
    memory: int  # bytes
