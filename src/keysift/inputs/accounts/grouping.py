"""Turns entries into targets: one for each distinct hash, in a set for each format that it may be."""

from __future__ import annotations

import dataclasses
from collections import defaultdict
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...formats.definition import BadHash, Bare, Format, Record
from ...formats.targets import TargetSet
from ...native.hash_lines import ends_with, find, starts_with
from ...native.lines import decode_all_hex, decode_hex_rows, decode_hex_words
from ...native.strings import SLACK, Strings, concatenate, stacked
from .account import Kind
from .collector import AccountColumns, Collector, Entries

Numbers = NDArray[np.int32]
NOT_HEX = "the salt is not pairs of hex digits, which --hex-salt needs"


class Family(NamedTuple):
    """Entries whose hashes can be compared with each other."""

    entries: Entries
    targets: Numbers  # of each entry
    firsts: Numbers  # for each of these targets, its first entry
    prefixes: NDArray[np.uint8]  # for each target, where its bare digest starts
    digits: int


class Grouping:
    def __init__(self, collector: Collector, hex_salt: bool) -> None:
        self.families: list[Family] = []
        self._collector, self._hex_salt, self._count = collector, hex_salt, 0
        self._sets: dict[Format, TargetSet] = {}
        shapes: dict[tuple[int, bool, str], dict[Kind, Entries]] = defaultdict(dict)
        for kind, entries in collector.take_entries().items():
            shapes[kind.digits, kind.salted, "" if kind.digits else kind.formats[0].name][kind] = entries
        for shape in sorted(shapes):
            if shape[0]:
                self._add_bare(shapes.pop(shape), *shape[:2])
            else:
                ((kind, entries),) = shapes.pop(shape).items()
                self._add_tagged(kind.formats[0], entries, collector.records.pop(kind))

    @property
    def sets(self) -> list[TargetSet]:
        return list(self._sets.values())

    def _add_tagged(self, format_: Format, entries: Entries, records: list[Record]) -> None:
        if not entries.in_order:
            order = np.argsort(entries.lines, kind="stable")
            entries, records = entries[order], [records[place] for place in order.data]
        if format_.confirm is None:
            seen: dict[Record, int] = {}
            numbers = np.array([seen.setdefault(record, len(seen)) for record in records], np.int32)
            firsts = np.unique(numbers, return_index=True)[1].astype(np.int32)
        else:  # the record is only a part of the hash
            numbers, firsts = entries.hashes.distinct()
        self._add_set(TargetSet.of_records(format_, [records[first] for first in firsts.tolist()], self._count))
        self._add_family(entries, numbers, firsts, np.zeros(len(firsts), np.uint8), 0)

    def _add_bare(self, parts: dict[Kind, Entries], digits: int, salted: bool) -> None:
        kinds = list(parts)
        kind_of = np.repeat(np.arange(len(kinds), dtype=np.uint8), [len(entries) for entries in parts.values()])
        entries = Entries.stacked([parts.pop(kind) for kind in kinds])
        if not entries.in_order:
            order = np.argsort(entries.lines, kind="stable")
            entries, kind_of = entries[order], kind_of[order]
        prefixes = np.array([kind.prefix for kind in kinds], np.uint8)
        formats = list(dict.fromkeys(format_ for kind in kinds for format_ in kind.formats))
        fits = np.array([sum(1 << formats.index(f) for f in kind.formats) for kind in kinds], np.uint16)[kind_of]
        salt_of, salts, converted = np.zeros(len(entries), np.int32), Strings.of([b""]), {}
        if salted:
            salt_of, salts, faults = self._salts(entries.hashes.after(prefixes[kind_of] + np.uint8(digits + 1)))
            converted = {format_: _for_format(format_, salts) for format_ in formats}
            takes = np.zeros(len(salts), np.uint16)
            for bit, (numbers, *_) in enumerate(converted.values()):
                takes |= ((numbers >= 0) & ~faults).astype(np.uint16) << bit
            fits &= takes[salt_of]
            fits[fits & sum(1 << bit for bit, format_ in enumerate(formats) if _is_salted(format_)) == 0] = 0
            if not fits.all():
                refused: dict[str, list[int]] = defaultdict(list)
                for row in np.flatnonzero(fits == 0).tolist():
                    reasons = converted[kinds[kind_of[row]].formats[0]][2]
                    refused[NOT_HEX if faults[salt_of[row]] else reasons(salt_of[row])].append(row)
                for why, refused_rows in refused.items():
                    self._collector.add_columns(AccountColumns(why, entries[np.array(refused_rows)]))
                good = fits != 0
                entries, kind_of, salt_of, fits = entries[good], kind_of[good], salt_of[good], fits[good]
        if not len(entries):
            return
        starts = entries.hashes.starts + prefixes[kind_of] if prefixes.any() else entries.hashes.starts
        numbers, firsts, digests = _distinct_digests(entries.hashes.text, starts, digits // 2, salt_of)
        allowed, salt_of = fits[firsts], salt_of[firsts]
        if len(kinds) > 1:
            np.bitwise_or.at(allowed, numbers, fits)
        for bit, format_ in enumerate(formats):
            if len(rows := np.flatnonzero(allowed >> bit & 1).astype(np.int32)):
                own_numbers, own_salts = converted[format_][:2] if salted else (np.zeros(1, np.int32), salts)
                self._add_rows(format_, rows, digests, own_numbers[salt_of[rows]], own_salts)
        self._add_family(entries, numbers, firsts, prefixes[kind_of[firsts]], digits)

    def _salts(self, written: Strings) -> tuple[Numbers, Strings, NDArray[np.bool_]]:
        """Each one's number; the distinct salts; and which of those are not the hex that they should be."""
        faults = np.zeros(len(written), bool)
        if self._hex_salt or starts_with(written, b"$HEX[").any():
            marked = concatenate([written])
            decode_hex_words(marked)
            if self._hex_salt:
                unmarked = np.flatnonzero(marked.lengths == written.lengths)
                faults[unmarked] = decode_all_hex(decoded := marked[unmarked])
                marked.lengths[unmarked] = decoded.lengths
            written = marked
        salt_of, firsts = written.distinct()
        if faults.any():  # they get a number of their own
            salt_of[faults], firsts = len(firsts), np.append(firsts, faults.argmax())
        return salt_of, written[firsts], np.arange(len(firsts)) == (len(firsts) - 1 if faults.any() else -1)

    def _add_rows(
        self, format_: Format, rows: Numbers, digests: NDArray[np.uint32], salt_of: Numbers, salts: Strings
    ) -> None:
        if format_.syntax == Bare(salted=True) and not self._hex_salt:
            rows, salt_of, salts = _with_other_readings(rows, salt_of, salts)
        if not (used := np.bincount(salt_of, minlength=len(salts)) > 0).all():
            salt_of, salts = (np.cumsum(used, dtype=np.int32) - 1)[salt_of], salts[used]
        self._add_set(TargetSet.arrange(format_, rows + np.int32(self._count), digests[rows], salt_of, salts))

    def _add_set(self, new: TargetSet) -> None:
        """A format has two only if it has no salts, and other fields follow some of its digests."""
        if (old := self._sets.get(new.format)) is not None:
            names = ("ids", "digests", "salt_of")
            columns: dict[str, Any] = {name: np.concatenate([getattr(old, name), getattr(new, name)]) for name in names}
            new = dataclasses.replace(new, **columns)
        self._sets[new.format] = new

    def _add_family(
        self, entries: Entries, numbers: Numbers, firsts: Numbers, prefixes: NDArray[np.uint8], digits: int
    ) -> None:
        numbers += np.int32(self._count)
        self.families.append(Family(entries, numbers, firsts, prefixes, digits))
        self._count += len(firsts)


def _distinct_digests(
    text: NDArray[np.uint8], starts: NDArray[np.int64], size: int, salt_of: Numbers
) -> tuple[Numbers, Numbers, NDArray[np.uint32]]:
    """As `Strings.distinct`, for pairs of a digest in hex and a salt; and the distinct pairs' digests."""
    count, width = len(starts), (size + 3) // 4 * 4 + 4
    flat = np.zeros(count * width + SLACK, np.uint8)
    rows = flat[:-SLACK].reshape(count, width)
    decode_hex_rows(text, starts, rows, size)
    rows.view(np.uint32)[:, -1] = salt_of
    numbers, firsts = Strings(flat, np.arange(0, count * width, width), np.full(count, width, np.int32)).distinct()
    return numbers, firsts, rows.view(np.uint32)[firsts, :-1]


def _is_salted(format_: Format) -> bool:
    return isinstance(format_.syntax, Bare) and format_.syntax.salted


def _for_format(format_: Format, salts: Strings) -> tuple[Numbers, Strings, Callable[[int], str]]:
    """The salts as a format takes them: each one's new number or -1, the new salts, and the reason for a -1."""
    assert isinstance(format_.syntax, Bare)
    if not format_.syntax.salted:
        return np.zeros(len(salts), np.int32), Strings.of([b""]), str
    if format_.syntax.convert_salt is None:
        numbers = np.where(salts.lengths <= format_.longest_salt, np.arange(len(salts), dtype=np.int32), np.int32(-1))
        return numbers, salts, lambda n: f"the salt has {salts.lengths[n]} bytes; the limit is {format_.longest_salt}"
    new: dict[bytes, int] = {}
    reasons, numbers = {}, np.full(len(salts), -1, np.int32)
    for number, salt in enumerate(salts):
        try:
            numbers[number] = new.setdefault(format_.syntax.convert_salt(salt), len(new))
        except BadHash as error:
            reasons[number] = f"{format_.name}: {error}"
    return numbers, Strings.of(new), reasons.__getitem__


def _with_other_readings(rows: Numbers, salt_of: Numbers, salts: Strings) -> tuple[Numbers, Numbers, Strings]:
    """Blanks at a salt's end may be an editor's, and a doubled backslash a database's: try both readings."""
    doubtful = ends_with(salts, b" ") | ends_with(salts, b"\t") | (find(salts, b"\\\\") >= 0)
    if not doubtful.any():
        return rows, salt_of, salts
    others = Strings.of(salt.rstrip(b" \t").replace(b"\\\\", b"\\") for salt in salts[doubtful])
    again = np.flatnonzero(doubtful[salt_of])
    other_of = (np.cumsum(doubtful, dtype=np.int32) + np.int32(len(salts) - 1))[salt_of[again]]
    numbers, firsts = (salts := stacked([salts, others])).distinct()
    return np.append(rows, rows[again]), numbers[np.append(salt_of, other_of)], salts[firsts]
