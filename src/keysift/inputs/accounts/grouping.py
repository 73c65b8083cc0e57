"""Turns entries into targets: one for each distinct hash, in a set for each format that it may be."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...formats.definition import Exact, Format
from ...formats.record import BadHash, Record
from ...formats.targets import TargetSet
from ...native.hash_lines import ends_with, find, starts_with
from ...native.lines import decode_all_hex, decode_hex_rows, decode_hex_words
from ...native.strings import SLACK, Strings, concatenate, stacked
from .account import Kind
from .collector import AccountColumns, Collector, Entries

Numbers = NDArray[np.int32]
Flags = NDArray[np.bool_]
NOT_HEX = "the salt is not pairs of hex digits, which --hex-salt needs"


class Family(NamedTuple):
    """Entries whose hashes can be compared with each other."""

    entries: Entries
    targets: Numbers  # of each entry
    firsts: Numbers  # for each of these targets, its first entry
    prefixes: NDArray[np.uint8]  # for each target, where its bare digest starts
    digits: int


class Fit:
    """Which bare digests a format takes, by their kind and their salt, and what it makes of the salts."""

    def __init__(self, format_: Format, kinds: list[Kind], salts: Strings, faults: Flags) -> None:
        self.salt_numbers, self.salts, self.reason_of = _for_format(format_, salts)
        self._by_kind = np.array([format_ in kind.formats for kind in kinds])
        self._faults = faults

    def flags(self, kind_of: NDArray[Any], salt_of: Numbers) -> Flags:
        """Flag the entries that the format takes."""
        by_salt = (self.salt_numbers >= 0) & ~self._faults
        if self._by_kind.all() and by_salt.all():
            return np.ones(len(kind_of), bool)
        return np.asarray(self._by_kind[kind_of] & by_salt[salt_of])


class Grouping:
    """The targets of all that a collector holds. Checkpoints depend on their order."""

    def __init__(self, collector: Collector, hex_salt: bool) -> None:
        self.families: list[Family] = []
        self._collector, self._hex_salt, self._count = collector, hex_salt, 0
        self._sets: dict[Format, TargetSet] = {}
        shapes: dict[tuple[int, bool, tuple[str, ...]], dict[Kind, Entries]] = defaultdict(dict)
        for kind, entries in collector.take_entries().items():
            names = () if kind.digits else tuple(format_.name for format_ in kind.formats)
            shapes[kind.digits, kind.salted, names][kind] = entries
        for shape in sorted(shapes):
            if shape[0]:
                self._add_bare(shapes.pop(shape), *shape[:2])
            else:
                ((kind, entries),) = shapes.pop(shape).items()
                self._add_tagged(kind.formats, entries, collector.records.pop(kind))

    @property
    def sets(self) -> list[TargetSet]:
        return list(self._sets.values())

    def _add_tagged(self, formats: tuple[Format, ...], entries: Entries, records: list[Record]) -> None:
        columns = [records[place :: len(formats)] for place in range(len(formats))]
        if not entries.in_order:
            order = np.argsort(entries.lines, kind="stable")
            entries, columns = entries[order], [[column[place] for place in order.data] for column in columns]
        identities = [_identities(each, entries.hashes, column) for each, column in zip(formats, columns, strict=True)]
        keys = identities[0] if len(formats) == 1 else zip(*identities, strict=True)
        seen: dict[Hashable, int] = {}
        numbers = np.array([seen.setdefault(key, len(seen)) for key in keys], np.int32)
        firsts = np.unique(numbers, return_index=True)[1].astype(np.int32)
        for format_, column in zip(formats, columns, strict=True):
            self._add_set(TargetSet.of_records(format_, [column[first] for first in firsts.tolist()], self._count))
        self._add_family(entries, numbers, firsts, np.zeros(len(firsts), np.uint8), 0)

    def _add_bare(self, parts: dict[Kind, Entries], digits: int, salted: bool) -> None:
        kinds = list(parts)
        kind_numbers = np.arange(len(kinds), dtype=np.min_scalar_type(len(kinds)))
        kind_of = np.repeat(kind_numbers, [len(entries) for entries in parts.values()])
        entries = Entries.stacked([parts.pop(kind) for kind in kinds])
        if not entries.in_order:
            order = np.argsort(entries.lines, kind="stable")
            entries, kind_of = entries[order], kind_of[order]
        prefixes = np.array([kind.prefix for kind in kinds], np.uint8)
        salt_of, salts, faults = np.zeros(len(entries), np.int32), Strings.of([b""]), np.zeros(1, bool)
        if salted:
            salt_of, salts, faults = self._salts(entries.hashes.after(prefixes[kind_of] + np.uint8(digits + 1)))
        formats = dict.fromkeys(format_ for kind in kinds for format_ in kind.formats)
        fits = {format_: Fit(format_, kinds, salts, faults) for format_ in formats}
        good = np.full(len(entries), not salted)
        for fit in (fit for format_, fit in fits.items() if format_.salted):
            good |= fit.flags(kind_of, salt_of)
        if not good.all():
            refused: dict[str, list[int]] = defaultdict(list)
            for row in np.flatnonzero(~good).tolist():
                reason_of = fits[kinds[kind_of[row]].formats[0]].reason_of
                refused[NOT_HEX if faults[salt_of[row]] else reason_of(salt_of[row])].append(row)
            for why, refused_rows in refused.items():
                self._collector.add_columns(AccountColumns(why, entries[np.array(refused_rows)]))
            entries, kind_of, salt_of = entries[good], kind_of[good], salt_of[good]
        if not len(entries):
            return
        starts = entries.hashes.starts + prefixes[kind_of] if prefixes.any() else entries.hashes.starts
        numbers, firsts, digests = _distinct_digests(entries.hashes.text, starts, digits // 2, salt_of)
        target_salts = _at(salt_of, firsts)
        for format_, fit in fits.items():
            if len(rows := _targets_of(fit.flags(kind_of, salt_of), numbers, len(firsts))):
                salt_numbers = fit.salt_numbers[_at(target_salts, rows)] if salted else target_salts[: len(rows)]
                self._add_rows(format_, rows, digests, salt_numbers, fit.salts)
        first_prefixes = prefixes[kind_of[firsts]] if prefixes.any() else np.zeros(len(firsts), np.uint8)
        self._add_family(entries, numbers, firsts, first_prefixes, digits)

    def _salts(self, written: Strings) -> tuple[Numbers, Strings, NDArray[np.bool_]]:
        """Return each salt's number, the distinct salts, and which of those are not the hex that they should be."""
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
        takes_salt_as_written = format_.salted and format_.bare and not format_.bare.convert_salt
        count = len(rows)
        if takes_salt_as_written and not self._hex_salt:
            rows, salt_of, salts = _with_other_readings(rows, salt_of, salts)
        digests = _at(digests, rows) if len(rows) == count else digests[rows]
        if len(salts) > 1 and not (used := np.bincount(salt_of, minlength=len(salts)) > 0).all():
            salt_of, salts = (np.cumsum(used, dtype=np.int32) - 1)[salt_of], salts[used]
        self._add_set(TargetSet.arrange(format_, rows + np.int32(self._count), digests, salt_of, salts))

    def _add_set(self, new: TargetSet) -> None:
        old = self._sets.get(new.format)
        self._sets[new.format] = new if old is None else old.joined(new)

    def _add_family(
        self, entries: Entries, numbers: Numbers, firsts: Numbers, prefixes: NDArray[np.uint8], digits: int
    ) -> None:
        numbers += np.int32(self._count)
        self.families.append(Family(entries, numbers, firsts, prefixes, digits))
        self._count += len(firsts)


def _distinct_digests(
    text: NDArray[np.uint8], starts: NDArray[np.int64], size: int, salt_of: Numbers
) -> tuple[Numbers, Numbers, NDArray[np.uint32]]:
    """Return what `Strings.distinct` does for pairs of a digest in hex and a salt, and the distinct pairs' digests."""
    count, words = len(starts), (size + 3) // 4
    width = 4 * (words + bool(salt_of.any()))
    flat = np.zeros(count * width + SLACK, np.uint8)
    rows = flat[:-SLACK].reshape(count, width)
    decode_hex_rows(text, starts, rows, size)
    rows.view(np.uint32)[:, words:] = salt_of[:, None]
    numbers, firsts = Strings(flat, np.arange(0, count * width, width), np.full(count, width, np.int32)).distinct()
    return numbers, firsts, _at(rows.view(np.uint32), firsts)[:, :words]


def _at(column: NDArray[Any], rows: Numbers) -> NDArray[Any]:
    """Return these rows, which are distinct and in order. If they are all, that is the column itself."""
    return column if len(rows) == len(column) else np.take(column, rows, axis=0)


def _identities(format_: Format, texts: Strings, records: list[Record]) -> Iterable[Hashable]:
    """Return for each tagged hash what it has in common with those that are the same target."""
    if format_.identity is None and isinstance(format_.check, Exact):
        return records
    return map(format_.identity or bytes, map(format_.translated, texts))


def _targets_of(chosen: Flags, numbers: Numbers, count: int) -> Numbers:
    """Return, in order, those of `count` targets that a chosen entry has."""
    if chosen.all():
        return np.arange(count, dtype=np.int32)
    return np.flatnonzero(np.bincount(numbers[chosen], minlength=count)).astype(np.int32)


def _for_format(format_: Format, salts: Strings) -> tuple[Numbers, Strings, Callable[[int], str]]:
    """Return the salts as a format takes them: each one's new number or -1, the new salts, and the reason for a -1."""
    assert format_.bare is not None
    if not format_.salted:
        return np.zeros(len(salts), np.int32), Strings.of([b""]), str
    if (convert := format_.bare.convert_salt) is None:
        numbers = np.where(salts.lengths <= format_.longest_salt, np.arange(len(salts), dtype=np.int32), np.int32(-1))
        return numbers, salts, lambda n: f"the salt has {salts.lengths[n]} bytes; the limit is {format_.longest_salt}"
    new: dict[bytes, int] = {}
    reasons, numbers = {}, np.full(len(salts), -1, np.int32)
    for number, salt in enumerate(salts):
        try:
            numbers[number] = new.setdefault(convert(salt), len(new))
        except BadHash as error:
            reasons[number] = f"{format_.name}: {error}"
    return numbers, Strings.of(new), reasons.__getitem__


def _with_other_readings(rows: Numbers, salt_of: Numbers, salts: Strings) -> tuple[Numbers, Numbers, Strings]:
    """Add a second reading of doubtful salts: final blanks may be an editor's, and a doubled backslash a database's."""
    doubtful = ends_with(salts, b" ") | ends_with(salts, b"\t") | (find(salts, b"\\\\") >= 0)
    if not doubtful.any():
        return rows, salt_of, salts
    others = Strings.of(salt.rstrip(b" \t").replace(b"\\\\", b"\\") for salt in salts[doubtful])
    again = np.flatnonzero(doubtful[salt_of])
    other_of = (np.cumsum(doubtful, dtype=np.int32) + np.int32(len(salts) - 1))[salt_of[again]]
    numbers, firsts = (salts := stacked([salts, others])).distinct()
    return np.append(rows, rows[again]), numbers[np.append(salt_of, other_of)], salts[firsts]
