"""Loads a hash list into columns. Lines of bare digests never become Python objects, so millions load in seconds."""

from __future__ import annotations

import dataclasses
import functools
import os
from array import array
from collections import defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError
from ..events import Skipped
from ..formats import find_format
from ..formats.definition import BadHash, Bare, Format, Record
from ..formats.targets import TargetSet
from ..job import Job
from ..native.hash_lines import find_digests
from ..native.lines import decode_hex_rows, split_lines
from ..native.strings import SLACK, Strings, padded
from . import text
from .layouts import LineReader

COMMAND_LINE = "the command line"


@dataclass(frozen=True)
class HashList:
    """Targets are the distinct hashes, and are numbered. Entries are the places where they stand."""

    name: str
    sets: list[TargetSet]
    hashes: Strings  # for each target, as it first stood in the input
    hex_digits: NDArray[np.uint8]  # for each target, how much of that is a bare digest
    first_lines: NDArray[np.int32]
    entry_targets: NDArray[np.int32]
    entry_lines: NDArray[np.int32]
    entry_accounts: Strings | None
    skipped: list[Skipped]

    def __len__(self) -> int:
        return len(self.hashes)

    def canonical(self, target: int) -> bytes:
        """As the potfile spells it."""
        written, digits = self.hashes.item(target), int(self.hex_digits[target])
        return written[:digits].lower() + written[digits:]

    @functools.cached_property
    def _entries_by_target(self) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        ends = np.cumsum(np.bincount(self.entry_targets, minlength=len(self)))
        return np.lexsort((self.entry_lines, self.entry_targets)), np.append(0, ends)

    def accounts(self, target: int) -> list[bytes]:
        if self.entry_accounts is None:
            return []
        order, bounds = self._entries_by_target
        names = map(self.entry_accounts.item, order[bounds[target] : bounds[target + 1]].tolist())
        return list(dict.fromkeys(filter(None, names)))


@dataclass
class _Entries:
    """Of one family: hashes that fit the same formats."""

    lines: NDArray[np.int32]
    hashes: Strings
    accounts: Strings | None

    def __add__(self, other: _Entries) -> _Entries:
        named = self.accounts is not None or other.accounts is not None
        accounts = _stacked([self.named(), other.named()]) if named else None
        return _Entries(np.append(self.lines, other.lines), _stacked([self.hashes, other.hashes]), accounts)

    def named(self) -> Strings:
        if self.accounts is not None:
            return self.accounts
        return Strings(self.hashes.text, self.hashes.starts, np.zeros(len(self.lines), np.int32))

    def keep(self, which: NDArray[np.bool_] | NDArray[np.intp]) -> _Entries:
        return _Entries(self.lines[which], self.hashes[which], None if self.accounts is None else self.accounts[which])


def _stacked(parts: list[Strings]) -> Strings:
    """Of strings in the same text."""
    if len(parts) == 1:
        return parts[0]
    return Strings(parts[0].text, np.concatenate([p.starts for p in parts]), np.concatenate([p.lengths for p in parts]))


def load_hashes(job: Job) -> HashList:
    """The job's target is a file, `-`, or one hash."""
    target, reader = job.target, LineReader(find_format(job.mode) if job.mode else None, job.username)
    literal = target != text.STANDARD_INPUT and not os.path.exists(target)
    name = COMMAND_LINE if literal else text.label(target)
    loader = _Loader(name, reader, padded(os.fsencode(target)) if literal else text.read_whole(target))
    if loader.sets:
        return loader.result()
    if literal:
        why = f" ({loader.skipped[0].reason})" if loader.skipped else ""
        raise InputError(f"{target}: no such file, and it is not a hash{why}")
    if not loader.skipped:
        raise InputError(f"{name}: it holds no hashes")
    first, more = loader.skipped[0], len(loader.skipped) - 1
    raise InputError(
        f"{name}: no usable hash. Line {first.line}: {first.reason}" + f" (and {more:,} more)" * bool(more)
    )


class _Loader:
    def __init__(self, name: str, reader: LineReader, content: NDArray[np.uint8]) -> None:
        self.name, self.reader, self.content = name, reader, content
        self.skipped: list[Skipped] = []
        self.sets: list[TargetSet] = []
        self.count = 0
        self.added: list[tuple[_Entries, NDArray[np.int32], NDArray[np.int32], int]] = []
        self.records: dict[tuple[Format, ...], list[Record]] = defaultdict(list)
        families = self._families(split_lines(content))
        for formats in sorted(families, key=lambda formats: [format_.name for format_ in formats]):
            if isinstance(formats[0].syntax, Bare):
                self._add_bare(formats, families.pop(formats))
            else:
                self._add_tagged(formats[0], families.pop(formats), self.records.pop(formats))

    def _families(self, lines: Strings) -> dict[tuple[Format, ...], _Entries]:
        shapes = self.reader.bare
        unsalted, salted = ({count for count, salt in shapes if salt == wanted} for wanted in (False, True))
        offsets, digits = find_digests(lines, unsalted, salted, self.reader.longest_salt)
        if self.reader.username:
            digits[offsets == 0] = 0
        has_salt = lines.lengths - offsets > digits
        families = {}
        for (count, salt), formats in shapes.items():
            if len(rows := np.flatnonzero((digits == count) & (has_salt == salt)).astype(np.int32)):
                found, offset = lines if len(rows) == len(lines) else lines[rows], offsets[rows].astype(np.int32)
                if offset.any():
                    hashes = Strings(lines.text, found.starts + offset, found.lengths - offset)
                    families[formats] = _Entries(
                        rows, hashes, Strings(lines.text, found.starts, np.maximum(offset - 1, 0))
                    )
                else:
                    families[formats] = _Entries(rows, found, None)
        for formats, entries in self._read_others(lines, np.flatnonzero(digits == 0)).items():
            if formats in families:
                entries = families[formats] + entries
                entries = entries.keep(np.argsort(entries.lines, kind="stable"))
            families[formats] = entries
        return families

    def _read_others(self, lines: Strings, rows: NDArray[np.intp]) -> dict[tuple[Format, ...], _Entries]:
        spans: dict[tuple[Format, ...], array[int]] = defaultdict(lambda: array("q"))
        for row, line in zip(rows.tolist(), lines[rows], strict=True):
            try:
                for entry in self.reader.read(line):
                    spans[entry.formats].extend((row, *entry.hash, *entry.account))
                    if entry.record is not None:
                        self.records[entry.formats].append(entry.record)
            except BadHash as error:
                self.skipped.append(Skipped(self.name, row + 1, str(error)))
        families = {}
        for formats, flat in spans.items():
            where, *bounds = np.frombuffer(flat, np.int64).reshape(-1, 5).T
            hashes, accounts = (
                Strings(lines.text, lines.starts[where] + start, (end - start).astype(np.int32))
                for start, end in (bounds[:2], bounds[2:])
            )
            families[formats] = _Entries(where.astype(np.int32), hashes, accounts if accounts.longest else None)
        return families

    def _add_tagged(self, format_: Format, entries: _Entries, records: list[Record]) -> None:
        numbers, firsts = entries.hashes.distinct()
        self.sets.append(TargetSet.of_records(format_, [records[first] for first in firsts.tolist()], self.count))
        self._number(entries, numbers, firsts, 0)

    def _add_bare(self, formats: tuple[Format, ...], entries: _Entries) -> None:
        size, hashes, count = formats[0].digest_size, entries.hashes, len(entries.lines)
        syntaxes = [format_.syntax for format_ in formats if isinstance(format_.syntax, Bare)]
        if syntaxes[0].salted:
            salts = Strings(hashes.text, hashes.starts + 2 * size + 1, hashes.lengths - np.int32(2 * size + 1))
            salt_of, firsts = salts.distinct()
            salts = salts[firsts]
        else:
            salt_of, salts = np.zeros(count, np.int32), Strings.of([b""])
        width = 4 * formats[0].digest_words + 4  # a row is the digest and its salt's number
        flat = np.zeros(count * width + SLACK, np.uint8)
        rows = flat[:-SLACK].reshape(count, width)
        decode_hex_rows(hashes.text, hashes.starts, rows, size)
        rows.view(np.uint32)[:, -1] = salt_of
        numbers, firsts = Strings(flat, np.arange(0, count * width, width), np.full(count, width, np.int32)).distinct()
        digests, salt_of = rows.view(np.uint32)[firsts, :-1], salt_of[firsts]
        del flat, rows
        ids = np.arange(self.count, self.count + len(firsts), dtype=np.int32)
        common = TargetSet.arrange(formats[0], ids, digests, salt_of, salts)
        for format_, syntax in zip(formats, syntaxes, strict=True):
            if syntax.convert_salt is None:
                self.sets.append(dataclasses.replace(common, format=format_))
            else:
                self._add_converted(format_, syntax, common, entries.lines[firsts] if len(formats) == 1 else None)
        self._number(entries, numbers, firsts, 2 * size)

    def _add_converted(self, format_: Format, syntax: Bare, plain: TargetSet, lines: NDArray[np.int32] | None) -> None:
        """A salt that this format can't take is reported if no other format is left, in which case `lines` is given."""
        assert syntax.convert_salt is not None
        salts: dict[bytes, int] = {}
        reasons, renumbered = {}, np.full(len(plain.salts), -1, np.int32)
        for number, salt in enumerate(plain.salts):
            try:
                renumbered[number] = salts.setdefault(syntax.convert_salt(salt), len(salts))
            except BadHash as error:
                reasons[number] = f"{format_.name}: {error}"
        salt_of = renumbered[plain.salt_of]
        if lines is not None:
            for row in np.flatnonzero(salt_of < 0).tolist():
                line = int(lines[plain.ids[row] - self.count]) + 1
                self.skipped.append(Skipped(self.name, line, reasons[plain.salt_of[row]]))
        if (good := salt_of >= 0).any():
            self.sets.append(
                TargetSet.arrange(format_, plain.ids[good], plain.digests[good], salt_of[good], Strings.of(salts))
            )

    def _number(self, entries: _Entries, numbers: NDArray[np.int32], firsts: NDArray[np.int32], digits: int) -> None:
        self.added.append((entries, numbers + np.int32(self.count), firsts, digits))
        self.count += len(firsts)

    def result(self) -> HashList:
        entries = functools.reduce(_Entries.__add__, (entries for entries, *_ in self.added))
        return HashList(
            self.name,
            _merge_sets(self.sets),
            _stacked([family.hashes[firsts] for family, _, firsts, _ in self.added]),
            np.concatenate([np.full(len(firsts), digits, np.uint8) for *_, firsts, digits in self.added]),
            np.concatenate([family.lines[firsts] for family, _, firsts, _ in self.added]),
            np.concatenate([numbers for _, numbers, *_ in self.added]),
            entries.lines,
            entries.accounts,
            sorted(self.skipped, key=lambda skipped: skipped.line),
        )


def _merge_sets(sets: list[TargetSet]) -> list[TargetSet]:
    """One set for each format. Two arise when pwdump lines stand beside bare digests; neither has salts."""
    merged: dict[Format, TargetSet] = {}
    for each in sets:
        if (other := merged.get(each.format)) is not None:
            columns: dict[str, Any] = {
                name: np.concatenate([getattr(other, name), getattr(each, name)])
                for name in ("ids", "digests", "salt_of")
            }
            each = dataclasses.replace(each, **columns)
        merged[each.format] = each
    return list(merged.values())
