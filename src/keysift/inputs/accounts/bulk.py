"""Reads the usual lines of a big list in compiled code. Each pass returns the rows that it leaves.

A line that is taken here gets the reading that the reader of single lines would give it, which a test checks.
"""

from __future__ import annotations

import functools
import itertools
from collections import defaultdict
from collections.abc import Callable, Generator
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from ...formats.record import Record
from ...native.hash_lines import (
    MOST_DIGITS,
    column,
    ends_with,
    fields,
    find,
    find_digests,
    hex_digits,
    runs,
    starts_with,
)
from ...native.pot_lines import TOKEN_BYTES
from ...native.strings import FEW, Strings, concatenate, repeated
from . import labels, states
from .account import Hash, Kind, Status
from .collector import AccountColumns, Entries
from .fields import unquoted
from .recogniser import BLANK_LM, BLANKS, FEWEST_DIGITS, NO_HASH, HashRecogniser

if TYPE_CHECKING:
    from .tables.table import Table

Rows = NDArray[np.intp]
Flags = NDArray[np.bool_]
Pass = Generator[AccountColumns, None, Rows]

COLON = ord(":")
NOT_IN_NAMES = BLANKS + b"#$\"',;|:=[{!*\xc2\xe2"  # what may make a line something else than `account:digest`
PROSE = bytes(set(range(ord(" "), ord("~") + 1)) - set(b"#$:{+=,;|\"'*!")) + bytes(range(0xC3, 0xE2))
SHORTEST_PROSE, LONGEST_PROSE = 3, 11
DATED = b"::: (pwdLastSet="


def read_digests(lines: Strings, recogniser: HashRecogniser, username: bool) -> Pass:
    """Read `[account:]digest[:salt]`, and digests of a length that no format has."""
    if len(lines) <= FEW:
        return np.arange(len(lines))
    shapes = [*recogniser.shapes, *((count, False) for count in range(17, MOST_DIGITS + 1))]
    offsets, digits = find_digests(lines, shapes, ord(recogniser.separators[0]), NOT_IN_NAMES)
    named, has_salt = offsets > 0, lines.lengths - offsets > digits
    if recogniser.salt_mark:
        _find_marked_digests(lines, recogniser, digits, has_salt)
    if username:
        digits[~named] = 0
    elif len(rows := np.flatnonzero(named)):
        names = lines.cut(offsets - 1) if len(rows) == len(lines) else lines[rows].cut(offsets[rows] - 1)
        digits[rows[_may_be_labels(names)]] = 0
    if recogniser.account_is_salt:
        digits[named & ~has_salt] = 0
    if len(rows := np.flatnonzero(has_salt & (lines.lengths - offsets > len(BLANK_LM) + 32))):
        digits[rows[_is_blank_lm(lines[rows].after(offsets[rows]))]] = 0
    for count in _counts_in(digits[~has_salt]):
        if isinstance(reason := recogniser.kind(count, False), str):
            wrong = (digits == count) & ~has_salt
            digits[wrong & (offsets >= labels.SHORTEST_PART)] = 0  # the first field may be a digest, and no name
            digits[wrong & (offsets == len(b"S:"))] = 0  # or the tag of one of Oracle's verifiers
            rows = np.flatnonzero(wrong & (digits > 0))
            if len(rows) and recogniser.has_tag(lines.item(rows[0]), int(offsets[rows[0]])):
                digits[rows] = 0  # a tagged spelling that is all hex digits
                continue
            names = lines[rows].cut(offsets[rows].astype(np.int32) - 1)
            yield AccountColumns(reason, Entries.plain(rows, lines[rows], names))
    counts = _counts_in(digits)
    for count, salted in (shape for shape in recogniser.shapes if shape[0] in counts):
        for with_account in (False, True):
            if len(rows := np.flatnonzero((digits == count) & (has_salt == salted) & (named == with_account))):
                found, accounts = lines if len(rows) == len(lines) else lines[rows], None
                if with_account:
                    found, accounts = found.after(offsets[rows]), found.cut(offsets[rows] - 1)
                kind = recogniser.kind(count, salted)
                assert not isinstance(kind, str)
                yield AccountColumns(kind, Entries.plain(rows, found, accounts))
    return np.flatnonzero(digits == 0)


def _counts_in(digits: NDArray[np.uint8]) -> list[int]:
    """Return the distinct counts of digits other than 0, in order. Most lists have one."""
    most = int(digits.max(initial=0))
    return sorted({most, *np.flatnonzero(np.bincount(digits[(digits < most) & (digits > 0)])).tolist()} - {0})


def _find_marked_digests(
    lines: Strings, recogniser: HashRecogniser, digits: NDArray[np.uint8], has_salt: Flags
) -> None:
    """Enter the lines that have a format's `salt_mark` after their digest into `digits` and `has_salt`."""
    for count, salted in recogniser.shapes:
        marked = (hex_digits(lines) == count) & starts_with(lines.after(count), recogniser.salt_mark)
        if not salted:
            marked &= lines.lengths == count + 1
        digits[marked], has_salt[marked] = count, salted


def read_pwdump(lines: Strings, rows: Rows, recogniser: HashRecogniser) -> Pass:
    """Read `account:number:LM:NT:::`, and any remarks."""
    nt_kind, lm_kind = (recogniser.kind(32, False, name) for name in ("ntlm", "lm"))
    if isinstance(nt_kind, str):
        return rows
    some = lines if len(rows) == len(lines) else lines[rows]
    accounts, numbers, lm, nt = fields(some, COLON, 4)
    tails = some.after(nt.starts + nt.lengths - some.starts)
    good = starts_with(tails, b":::") & (find(some, b'"') < 0) & (runs(accounts.cut(1), NOT_IN_NAMES)[0] == 0)
    good &= _only(numbers, b"0123456789") & (numbers.lengths <= 10) & ~_is_blank_lm(nt) & _is_trimmed(accounts)
    for digest in (lm, nt):
        good &= (hex_digits(digest) == 32) & (digest.lengths == 32)
    status = np.zeros(len(rows), np.uint8)
    if len(remarked := np.flatnonzero(good & (tails.lengths > len(b":::")))):
        status[remarked] = _states(_without_date(tails[remarked]), states.by_remarks)
    for kind, digests, which in ((nt_kind, nt, good), (lm_kind, lm, good & ~_is_blank_lm(lm))):
        if not isinstance(kind, str):
            entries = Entries(rows.astype(np.int32), digests, accounts, status)
            yield AccountColumns(kind, entries if which.all() else entries[which])
    return np.compress(~good, rows)


def read_shadow(lines: Strings, rows: Rows, recogniser: HashRecogniser) -> Pass:
    """Read the accounts that never expire, and whose hash has a tag."""
    some = lines[rows]
    (accounts, widths), (hashes, _) = column(some, COLON, 0), column(some, COLON, 1)
    tails = some.after(hashes.starts + hashes.lengths - some.starts)
    good = (widths == 9) & _only(tails, b":0123456789") & ends_with(tails, b":::") & starts_with(hashes, b"$")
    good &= (runs(accounts, NOT_IN_NAMES)[1] == 0) & (find(some, b'"') < 0)
    taken = yield from _read_tagged(Entries.plain(rows, hashes, accounts), good, recogniser)
    return rows[~taken]


def _read_tagged(entries: Entries, chosen: Flags, recogniser: HashRecogniser) -> Generator[AccountColumns, None, Flags]:
    """Read the chosen entries' tagged hashes, which only Python can parse. Returns which entries were taken."""
    taken, places = np.zeros(len(entries), bool), np.flatnonzero(chosen)
    kinds: dict[Kind, tuple[list[int], list[Record]]] = defaultdict(lambda: ([], []))
    for place, text in zip(places.data, entries.hashes[places], strict=True):
        found = recogniser.read(text)
        if isinstance(found, Hash) and found.records and found.text == text:
            rows, records = kinds[found.kind]
            rows.append(place)
            records += found.records
    for kind, (rows, records) in kinds.items():
        yield AccountColumns(kind, entries[np.array(rows)], records)
        taken[rows] = True
    return taken


def read_table(lines: Strings, table: Table, recogniser: HashRecogniser) -> Pass:
    """Read the rows that have all their cells, and one hash."""
    if len(table.separator) > 1 or table.separator == b" " or not table.passwords or table.has_parameters:
        return np.arange(len(lines))
    if table.product and not table.product.digits:
        return np.arange(len(lines))
    good = lines.text[lines.starts] != ord("#")

    def cells(index: int, *, trim: bool = True) -> Strings:
        found, widths = column(lines, ord(table.separator), index, trim=trim)
        np.logical_and(good, widths == table.width, out=good)
        return found

    (first, name), *others = table.hashes.items()
    hashes = cells(first)
    if table.product:
        good &= hashes.lengths != table.product.digits
    for index, _ in others:
        good &= runs(cells(index), TOKEN_BYTES)[1] < FEWEST_DIGITS
    accounts = None if table.account is None else cells(table.account)
    if accounts is not None:
        good &= _is_trimmed(accounts)
    numbers, status = np.arange(len(lines), dtype=np.int32), np.zeros(len(lines), np.uint8)
    for index, heading in table.attributes.items():
        status |= _states(cells(index), functools.partial(_state_of_cell, heading))
    tagged = good & starts_with(hashes, b"$")
    taken = yield from _read_tagged(Entries(numbers, hashes, accounts, status), tagged, recogniser)
    prefixed = starts_with(hashes, b"0x") | starts_with(hashes, b"\\x")
    digests = hashes.after(2 * prefixed)
    good &= (hex_digits(digests) == digests.lengths) & ~_is_blank_lm(hashes)
    if salted := table.salt is not None and name is None:
        salts = cells(table.salt or 0, trim=table.padded)
        good &= (salts.lengths > 0) & ~starts_with(salts, b"NULL") & ~starts_with(salts, b"\\N") & ~prefixed
        hashes = concatenate([hashes, repeated(b":", len(lines)), salts])
    entries = Entries(numbers, hashes, accounts, status)
    for count, prefix in itertools.product({count for count, _ in recogniser.shapes}, (0, 2)):
        if not isinstance(kind := recogniser.kind(count, salted, name, prefix), str):
            chosen = good & (digests.lengths == count) & (prefixed == bool(prefix))
            yield AccountColumns(kind, entries[chosen])
            taken |= chosen
    return np.flatnonzero(~taken)


def skip_words(lines: Strings, rows: Rows) -> Pass:
    """Pass over plain words, since a wordlist may have been given in place of the hashes."""
    some = lines[rows]
    tokens = runs(some, TOKEN_BYTES)[1]
    words = _only(some, PROSE) & (tokens >= SHORTEST_PROSE) & (tokens <= LONGEST_PROSE)
    yield AccountColumns(NO_HASH, Entries.plain(rows[words], some[words], None), are_accounts=False)
    return rows[~words]


def _states(texts: Strings, read: Callable[[bytes], Status]) -> NDArray[np.uint8]:
    """Return the state that each text gives. Equal texts are read once."""
    numbers, firsts = texts.distinct()
    return np.fromiter(map(read, texts[firsts]), np.uint8, len(firsts))[numbers]


def _state_of_cell(heading: bytes, cell: bytes) -> Status:
    return states.by_attribute(heading, unquoted(cell))


def _without_date(remarks: Strings) -> Strings:
    """Cut off the date that secretsdump begins with, after which most remarks are equal."""
    dates = remarks.after(len(DATED))
    lengths = runs(dates, b"0123456789-: ")[0]
    dated = starts_with(remarks, DATED) & starts_with(dates.after(lengths), b")")
    return remarks.after(np.where(dated, len(DATED) + lengths, 0))


def _may_be_labels(names: Strings) -> Flags:
    """Flag every name that `labels` might take for a label or a scheme, by its first and last letters."""

    def letters(strings: Strings) -> NDArray[np.uint32]:
        words = np.ndarray(len(strings.text) - 3, "<u4", strings.text, strides=1)
        return np.asarray(words[strings.starts] & 0xFFFFFF | 0x202020, np.uint32)

    starts = letters(Strings.of([*labels.DERIVATIONS, *labels.OTHER_DIGESTS, b"md4", b"md5"]))
    ends = letters(names.after(np.maximum(names.lengths - 3, 0)))
    return np.isin(letters(names), starts) | np.isin(ends, letters(Strings.of([b"ash"])))


def _only(strings: Strings, members: bytes) -> Flags:
    return runs(strings, members)[0] >= strings.lengths


def _is_trimmed(names: Strings) -> Flags:
    """Flag the names that have no blanks or quotes to lose."""
    lasts = names.after(np.maximum(names.lengths - 1, 0))
    return runs(names.cut(1), BLANKS + b"'=`")[0] + runs(lasts, BLANKS)[0] < 1


def _is_blank_lm(strings: Strings) -> Flags:
    return starts_with(strings, BLANK_LM) | starts_with(strings, BLANK_LM.upper())
