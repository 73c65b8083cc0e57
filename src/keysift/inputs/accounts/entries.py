"""What the lines of a hash list hold, gathered in columns: hashes with their accounts, and lines that gave none."""

from __future__ import annotations

import enum
import re
from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, overload

import numpy as np
from numpy.typing import NDArray

from ...events import Skipped
from ...formats.definition import Format, Record
from ...native.hash_lines import ends_with, find, runs
from ...native.strings import Strings, stacked

HISTORY_MARKS = (b"_history", b"_nthistory", b"_lmhistory")
HISTORY_SUFFIX = re.compile(rf"(?<=.)(?:{b'|'.join(HISTORY_MARKS).decode()})[_\d]+$")
ADDED_AT_ONCE = 1 << 16


class Status(enum.IntFlag):
    LOCKED = 1
    DISABLED = 2
    MACHINE = 4
    HISTORY = 8  # one of the account's earlier passwords


class Absence(enum.StrEnum):
    """Why an account has no hash."""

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
    text: bytes  # what follows an unsalted digest is no part of it, but stays behind it in the column's text
    kind: Kind
    record: Record | None = None  # of a tagged hash; bare digests are decoded later, all at once
    locked: bool = False


class Entry(NamedTuple):
    account: bytes
    hash: Hash
    status: int = 0


class Miss(NamedTuple):
    """A line, or a part of one, that gives no target. If the reason is an `Absence`, no hash is meant to be there."""

    reason: str
    account: bytes | None = None  # None if the line is not an account's; empty if it is one's, but has no name
    status: int = 0


Reading = list[Entry | Miss]


class Hashless(NamedTuple):
    line: int  # from 0
    account: bytes
    why: Absence
    status: Status


class Unread(NamedTuple):
    """An account whose hash can't be read."""

    line: int  # from 0
    account: bytes
    reason: str
    status: Status


@dataclass
class Entries:
    lines: NDArray[np.int32]
    hashes: Strings
    accounts: Strings | None
    status: NDArray[np.uint8]

    @staticmethod
    def plain(lines: NDArray[Any], hashes: Strings, accounts: Strings | None) -> Entries:
        return Entries(lines.astype(np.int32, copy=False), hashes, accounts, np.zeros(len(lines), np.uint8))

    @staticmethod
    def stacked(parts: Sequence[Entries]) -> Entries:
        if len(parts) == 1:
            return parts[0]
        accounts = [part.hashes.cut(0) if part.accounts is None else part.accounts for part in parts]
        return Entries(
            np.concatenate([part.lines for part in parts]),
            stacked([part.hashes for part in parts]),
            stacked(accounts) if any(part.accounts is not None for part in parts) else None,
            np.concatenate([part.status for part in parts]),
        )

    def __len__(self) -> int:
        return len(self.lines)

    @property
    def in_order(self) -> bool:
        return bool(np.all(self.lines[1:] >= self.lines[:-1]))

    def __getitem__(self, which: NDArray[Any]) -> Entries:
        accounts = None if self.accounts is None else self.accounts[which]
        return Entries(self.lines[which], self.hashes[which], accounts, self.status[which])


def status_by_name(accounts: Strings) -> NDArray[np.uint8]:
    """Windows ends a machine's name in `$`, and dumps call earlier passwords `name_history0` and so on."""
    history, name_lengths = np.zeros(len(accounts), bool), accounts.lengths.copy()
    rows = np.flatnonzero(find(accounts, b"history") > 0)
    for mark in HISTORY_MARKS:
        places = find(some := accounts[rows], mark)
        numbers = some.after(places + len(mark))
        marked = (places > 0) & (runs(numbers, b"_0123456789")[0] == numbers.lengths) & (numbers.lengths > 0)
        history[rows[marked]], name_lengths[rows[marked]] = True, places[marked]
    machine = ends_with(accounts.cut(name_lengths), b"$")
    return np.asarray(history * np.uint8(Status.HISTORY) | machine * np.uint8(Status.MACHINE), np.uint8)


@dataclass(frozen=True, eq=False)
class SkippedLines(Sequence[Skipped]):
    """In the order of the file. There can be millions, so each becomes an object only when it is asked for."""

    file: str
    lines: NDArray[np.int32]
    causes: NDArray[np.int32]  # places in `reasons`
    reasons: list[str]

    def __len__(self) -> int:
        return len(self.lines)

    @overload
    def __getitem__(self, index: int) -> Skipped: ...

    @overload
    def __getitem__(self, index: slice) -> SkippedLines: ...

    def __getitem__(self, index: int | slice) -> Skipped | SkippedLines:
        if isinstance(index, slice):
            return SkippedLines(self.file, self.lines[index], self.causes[index], self.reasons)
        return Skipped(self.file, int(self.lines[index]) + 1, self.reasons[self.causes[index]])

    def __iter__(self) -> Iterator[Skipped]:
        for line, cause in zip(self.lines.data, self.causes.data, strict=True):
            yield Skipped(self.file, line + 1, self.reasons[cause])


class Collector:
    """Takes single lines and whole columns, in any order. Lines count from 0."""

    def __init__(self) -> None:
        self.hashless: list[Hashless] = []
        self.unread: list[tuple[str, Entries]] = []  # accounts whose hashes can't be read, by the reason
        self.notes: dict[str, None] = {}
        self.records: dict[Kind, list[Record]] = defaultdict(list)  # for tagged hashes, one for each entry
        self._parts: dict[Kind, list[Entries]] = defaultdict(list)
        self._waiting: dict[Kind, list[tuple[int, bytes, bytes, int, Record | None]]] = defaultdict(list)
        self._unread: dict[str, list[tuple[int, bytes, int]]] = defaultdict(list)
        self._skipped: dict[str, array[int]] = defaultdict(lambda: array("i"))

    def add(self, line: int, reading: Reading) -> None:
        reported = False
        for item in reading:
            if isinstance(item, Miss):
                if not reported:
                    self._skipped[item.reason].append(line)
                reported = True
                if isinstance(item.reason, Absence):
                    self.hashless.append(Hashless(line, item.account or b"", item.reason, Status(item.status)))
                elif item.account is not None:
                    self._unread[item.reason].append((line, item.account, item.status))
                continue
            account, (text, kind, record, locked), status = item
            waiting = self._waiting[kind]
            waiting.append((line, text, account, status | Status.LOCKED if locked else status, record))
            if len(waiting) == ADDED_AT_ONCE:
                self._settle(kind)

    def add_all(self, kind: Kind, entries: Entries, records: Iterable[Record] = ()) -> None:
        if len(entries):
            self.records[kind] += records
            self._parts[kind].append(entries)

    def skip_all(self, lines: NDArray[Any], reason: str) -> None:
        if len(lines):
            self._skipped[reason].frombytes(lines.astype(np.intc).tobytes())

    def refuse_all(self, entries: Entries, reason: str) -> None:
        """Record accounts whose hashes can't be read."""
        if len(entries):
            self.skip_all(entries.lines, reason)
            self.unread.append((reason, entries))

    def take_unread(self) -> list[tuple[str, Entries]]:
        while self._unread:
            reason, rows = self._unread.popitem()
            lines, accounts, status = zip(*rows, strict=True)
            names = Strings.of(accounts)
            self.unread.append((reason, Entries(np.array(lines, np.int32), names, names, np.array(status, np.uint8))))
        return self.unread

    def _settle(self, kind: Kind) -> None:
        lines, texts, accounts, status, records = zip(*self._waiting.pop(kind), strict=True)
        names = Strings.of(accounts) if any(accounts) else None
        hashes = Strings.of(texts)
        if kind.digits and not kind.salted:
            hashes = hashes.cut(kind.prefix + kind.digits)
        entries = Entries(np.array(lines, np.int32), hashes, names, np.array(status, np.uint8))
        self.add_all(kind, entries, filter(None, records))

    def take_entries(self) -> dict[Kind, Entries]:
        for kind in list(self._waiting):
            self._settle(kind)
        return {kind: Entries.stacked(self._parts.pop(kind)) for kind in list(self._parts)}

    def skipped(self, file: str) -> SkippedLines:
        """Each line once."""
        groups = [np.frombuffer(lines, np.intc) for lines in self._skipped.values()]
        lines, places = np.unique(np.concatenate([np.empty(0, np.int32), *groups]), return_index=True)
        causes = np.repeat(np.arange(len(groups), dtype=np.int32), list(map(len, groups)))
        return SkippedLines(file, lines, causes[places], list(map(str, self._skipped)))
