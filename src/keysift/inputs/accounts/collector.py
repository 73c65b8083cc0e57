"""Gathers what readers yield into columns: hashes with their accounts, and the lines that gave none."""

from __future__ import annotations

import itertools
from array import array
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple, overload

import numpy as np
from numpy.typing import NDArray

from ...events import Skipped
from ...formats.record import Record
from ...native.strings import Strings, stacked
from . import states
from .account import Absence, Account, Attributes, Cleartext, Group, Hash, Item, Kind, NoAccount, Status

ADDED_AT_ONCE = 1 << 16


class Hashless(NamedTuple):
    """An account that has no hash, on purpose."""

    line: int  # from 0
    account: bytes
    why: Absence
    status: Status


@dataclass(frozen=True, slots=True)
class Readable:
    """An account whose password is stored readable."""

    line: int  # from 0
    account: bytes
    secret: Cleartext = field(repr=False)
    status: Status


@dataclass
class Entries:
    """Hashes with their accounts, in columns. Lines count from 0."""

    lines: NDArray[np.int32]
    hashes: Strings
    accounts: Strings | None
    status: NDArray[np.uint8]

    @staticmethod
    def plain(lines: NDArray[Any], hashes: Strings, accounts: Strings | None) -> Entries:
        return Entries(lines.astype(np.int32, copy=False), hashes, accounts, np.zeros(len(lines), np.uint8))

    @staticmethod
    def stacked(parts: Sequence[Entries]) -> Entries:
        if len(parts) < 2:
            return parts[0] if parts else Entries.plain(np.empty(0), Strings.of([]), None)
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


class AccountColumns(NamedTuple):
    """Many lines at once, as compiled code reads them."""

    kind: Kind | str  # of their hashes; or the reason why these can't be read
    entries: Entries
    records: Sequence[Record] = ()  # of tagged hashes: for each entry in turn, one for each format of the kind
    are_accounts: bool = True
    attributes: Iterable[Attributes] = ()  # of each entry in turn. Only an audit asks for them, so give a generator


@dataclass(frozen=True, eq=False)
class SkippedLines(Sequence[Skipped]):
    """The lines that gave no target, in order. There can be millions, so each is made only when it is asked for."""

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
    """Takes what one reader yields, in any order, and numbers its lines on from `first_line`."""

    def __init__(self, first_line: int = 0, *, for_audit: bool = False) -> None:
        """Only `for_audit` are readable passwords, attributes and groups kept."""
        self.readable: list[Readable] = []
        self.attributes: dict[tuple[int, bytes], Attributes] = {}  # by an account's line and name
        self.groups: list[Group] = []
        self._for_audit = for_audit
        self.hashless: list[Hashless] = []
        self.records: dict[Kind, list[Record]] = defaultdict(list)  # as in `AccountColumns`
        self._first_line = first_line
        self._parts: dict[Kind, list[Entries]] = defaultdict(list)
        self._waiting: dict[Kind, list[tuple[int, bytes, bytes, int, tuple[Record, ...]]]] = defaultdict(list)
        self._unread: list[tuple[str, Entries]] = []
        self._unread_waiting: dict[str, list[tuple[int, bytes, int]]] = defaultdict(list)
        self._skipped: dict[str, array[int]] = defaultdict(lambda: array("i"))

    def collect(self, items: Iterable[Item | Group | AccountColumns]) -> None:
        for item in items:
            if isinstance(item, Account):
                self._add(self._first_line + item.place.line - 1, item)
            elif isinstance(item, NoAccount):
                self._skipped[item.reason].append(self._first_line + item.place.line - 1)
            elif isinstance(item, Group):
                self.groups += [item] * self._for_audit
            elif self._first_line:
                lines = item.entries.lines + np.int32(self._first_line)
                self.add_columns(item._replace(entries=replace(item.entries, lines=lines)))
            else:
                self.add_columns(item)

    def _add(self, line: int, account: Account) -> None:
        name, status, reason = account.name, account.status, ""
        for attribute in account.attributes:
            status |= states.by_attribute(*attribute)
        if self._for_audit and account.attributes:
            self.attributes[line, name] = account.attributes
        for secret in account.secrets:
            if isinstance(secret, Cleartext):
                if self._for_audit:
                    self.readable.append(Readable(line, name, secret, Status(status)))
                    continue
                secret = secret.reason
            if isinstance(secret, Hash):
                text, kind, records, locked = secret
                waiting = self._waiting[kind]
                waiting.append((line, text, name, status | Status.LOCKED if locked else status, records))
                if len(waiting) == ADDED_AT_ONCE:
                    self._settle(kind)
                continue
            reason = reason or secret
            if isinstance(secret, Absence):
                locked = secret is Absence.LOCKED
                self.hashless.append(Hashless(line, name, secret, Status(status | Status.LOCKED * locked)))
            else:
                self._unread_waiting[secret].append((line, name, status))
        if reason := reason or account.problem:
            self._skipped[reason].append(line)

    def add_columns(self, columns: AccountColumns) -> None:
        """Add entries whose lines are numbered already."""
        kind, entries, records, are_accounts, attributes = columns
        if not len(entries):
            return
        if self._for_audit and attributes:
            keys = zip(entries.lines.tolist(), entries.accounts or itertools.repeat(b""), strict=False)
            self.attributes.update(pair for pair in zip(keys, attributes, strict=True) if pair[1])
        if isinstance(kind, Kind):
            self.records[kind] += records
            self._parts[kind].append(entries)
            return
        self._skipped[kind].frombytes(entries.lines.astype(np.intc).tobytes())
        if are_accounts:
            self._unread.append((kind, entries))

    def absorb(self, other: Collector) -> None:
        """Add all that the collector of a later source holds."""
        for kind, entries in other.take_entries().items():
            self.add_columns(AccountColumns(kind, entries, other.records[kind]))
        self.hashless += other.hashless
        self.readable += other.readable
        self.attributes |= other.attributes
        self.groups += other.groups
        self._unread += other.take_unread()
        for reason, lines in other._skipped.items():
            self._skipped[reason] += lines

    def _settle(self, kind: Kind) -> None:
        """Turn the single entries of this kind into columns."""
        lines, texts, accounts, status, records = zip(*self._waiting.pop(kind), strict=True)
        names = Strings.of(accounts) if any(accounts) else None
        hashes = Strings.of(texts)
        if kind.digits and not kind.salted:
            end = kind.prefix + kind.digits
            hashes = hashes.cut(np.array([end + (text[end:] == b"*") for text in texts]))  # as a recipe's hashes end
        entries = Entries(np.array(lines, np.int32), hashes, names, np.array(status, np.uint8))
        self.add_columns(AccountColumns(kind, entries, list(itertools.chain.from_iterable(records))))

    def take_entries(self) -> dict[Kind, Entries]:
        """Return the entries of each kind, and forget them."""
        for kind in list(self._waiting):
            self._settle(kind)
        return {kind: Entries.stacked(self._parts.pop(kind)) for kind in list(self._parts)}

    def take_unread(self) -> list[tuple[str, Entries]]:
        """Return the accounts whose hashes can't be read, by the reason."""
        while self._unread_waiting:
            reason, rows = self._unread_waiting.popitem()
            lines, accounts, status = zip(*rows, strict=True)
            names = Strings.of(accounts)
            self._unread.append((reason, Entries(np.array(lines, np.int32), names, names, np.array(status, np.uint8))))
        return self._unread

    def skipped(self, file: str) -> SkippedLines:
        """Return the lines that gave no target, each once."""
        groups = [np.frombuffer(lines, np.intc) for lines in self._skipped.values()]
        lines, places = np.unique(np.concatenate([np.empty(0, np.int32), *groups]), return_index=True)
        causes = np.repeat(np.arange(len(groups), dtype=np.int32), list(map(len, groups)))
        return SkippedLines(file, lines, causes[places], list(map(str, self._skipped)))
