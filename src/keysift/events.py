"""The one stream that a job gives, and that the terminal, `--json` and the Python API consume.

`Outcome`, `Skipped`, `Notice`, `DeviceReport` and `Done` are public: add a field at the end, and change none.
"""

from __future__ import annotations

import enum
import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field


class Outcome(enum.IntEnum):
    """The reason that a search ended. The values are the exit statuses."""

    CRACKED = 0
    EXHAUSTED = 1
    INTERRUPTED = 2
    TIME_LIMIT = 4


@dataclass(frozen=True)
class Controls:
    """The flags that steer a job. Any thread can set them."""

    cancelled: threading.Event = field(default_factory=threading.Event)
    paused: threading.Event = field(default_factory=threading.Event)
    # Set by a job whose time is up, and whose unread results can be had again: a stuck consumer may give up.
    overdue: threading.Event = field(default_factory=threading.Event)


@dataclass(frozen=True, slots=True)
class Origin:
    """How an attack came to a candidate."""

    number: int  # its item's number times the steps of each, plus its step's
    word: bytes = b""  # before the rule
    rule: bytes = b""


@dataclass(slots=True)  # there can be millions, and a frozen one takes five times as long to make
class Found:
    """A target's proven password."""

    format: str
    hash: bytes  # as it stood in the input
    accounts: list[bytes]
    password: bytes
    known: bool
    canonical: bytes  # the hash as the potfile spells it
    target: int
    origin: Origin | None = None
    notes: tuple[str, ...] = ()  # for the user: that only a prefix is proven, for example


@dataclass(frozen=True)
class Candidate:
    """A password that passed every check that can run here, but not the exact one. It is not saved."""

    found: Found
    why: str


@dataclass(frozen=True)
class Loaded:
    """The news that the targets are read. `known` may give millions of events, so it makes them only if asked."""

    file: str
    targets: int
    formats: dict[str, int]  # a bare digest counts for each format that it fits
    known_count: int
    known: Callable[[], Iterator[Found]]


@dataclass(frozen=True, slots=True)
class Skipped:
    """A line that holds something, yet gave no target."""

    file: str
    line: int  # from 1
    reason: str


@dataclass(frozen=True)
class Notice:
    """One line for the user: a fault and what was done about it, for example."""

    text: str


@dataclass(frozen=True)
class DeviceReport:
    """What one device did, as measured."""

    backend: str
    name: str
    kind: str
    vector_width: int  # these three are of the kernel that last ran
    work_group: int
    tuned: bool
    launches: int
    longest_launch_ms: float
    peak_bytes: int
    tested: int
    temperature: int | None
    under_way: float = 0  # pairs of a slow hash that it had begun, each counted by the share of its work that was done


@dataclass(frozen=True)
class Status:
    """The progress of a search at one moment."""

    targets: int
    found: int
    tested: int
    speed: float  # (candidate, salt) pairs a second, of late
    fraction: float | None  # of the work; None if the number of candidates is unknown
    seconds: float
    seconds_left: float | None
    devices: list[DeviceReport]
    progress: tuple[int, int]  # pairs done or no longer needed, and all; the second is 0 if it is unknown
    salts: tuple[int, int]  # those with no target left, and all
    restore_point: int  # every item before it is done
    rejected: int
    paused: bool
    outcome: Outcome | None  # of the last status


@dataclass(frozen=True)
class Done:
    """How a search ended."""

    outcome: Outcome
    targets: int
    found: int
    tested: int
    rejected: int
    seconds: float
    devices: Sequence[DeviceReport]


Event = Found | Candidate | Loaded | Skipped | Notice | Status | Done


def text_of(data: bytes) -> str:
    """Decode a hash, name or password as the API and `--json` do. A byte that isn't UTF-8 becomes one character."""
    return data.decode(errors="surrogateescape")
