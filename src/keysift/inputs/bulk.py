"""Reads the usual lines of a big list in compiled code. Each function gives back the lines that it leaves.

A line that is taken here gets the reading that the reader of single lines would give it.
"""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from ..native.hash_lines import column, ends_with, find, find_digests, runs, starts_with
from ..native.pot_lines import TOKEN_BYTES
from ..native.strings import Strings, concatenate, repeated
from .entries import Collector, Entries, Status
from .spellings import BLANK_LM, BLANKS, HEX_DIGITS, NO_HASH, SHORTEST_HASH, Spellings
from .tables import Table

Rows = NDArray[np.intp]
Flags = NDArray[np.bool_]

COLON = ord(":")
NOT_IN_NAMES = BLANKS + b"#$\"',;|:=[{!*\xc2\xe2"  # what may make a line something else than `account:digest`
PWDUMP_ENDINGS = {b":::": 0, b"::: (status=Enabled)": 0, b"::: (status=Disabled)": Status.DISABLED}
PROSE = bytes(set(range(ord(" "), ord("~") + 1)) - set(b"#$:{+=,;|\"'*!")) + bytes(range(0xC3, 0xE2))
SHORTEST_PROSE, LONGEST_PROSE = 3, 11


def read_digests(lines: Strings, spellings: Spellings, username: bool, collector: Collector) -> Rows:
    """`[account:]digest[:salt]`."""
    offsets, digits = find_digests(lines, spellings.shapes, ord(spellings.separators[0]), NOT_IN_NAMES)
    named, has_salt = offsets > 0, lines.lengths - offsets > digits
    if username:
        digits[~named] = 0
    if len(rows := np.flatnonzero(named & has_salt)):
        digits[rows[_is_blank_lm(lines[rows].after(offsets[rows]))]] = 0
    for count, salted in spellings.shapes:
        for with_account in (False, True):
            if len(rows := np.flatnonzero((digits == count) & (has_salt == salted) & (named == with_account))):
                found, accounts = lines if len(rows) == len(lines) else lines[rows], None
                if with_account:
                    found, accounts = found.after(offsets[rows]), found.cut(offsets[rows] - 1)
                kind = spellings.kind(count, salted, unsure_salt=with_account)
                assert not isinstance(kind, str)
                collector.add_all(kind, Entries.plain(rows, found, accounts))
    return np.flatnonzero(digits == 0)


def read_pwdump(lines: Strings, rows: Rows, spellings: Spellings, collector: Collector) -> Rows:
    """`account:number:LM:NT:::`, perhaps with a status."""
    nt_kind, lm_kind = (spellings.kind(32, False, name) for name in ("ntlm", "lm"))
    if isinstance(nt_kind, str):
        return rows
    for ending, status in PWDUMP_ENDINGS.items():
        places = np.flatnonzero(ends_with(lines[rows], ending))
        some = lines[rows[places]]
        (accounts, widths), (numbers, _), (lm, _), (nt, _) = (column(some, COLON, index) for index in range(4))
        good = (widths == 7) & (find(some, b'"') < 0) & (some.text[some.starts] > ord("'"))
        good &= _only(numbers, b"0123456789") & (numbers.lengths <= 10) & ~_is_blank_lm(nt)
        for digest in (lm, nt):
            good &= _only(digest, HEX_DIGITS) & (digest.lengths == 32)
        for kind, digests, which in ((nt_kind, nt, good), (lm_kind, lm, good & ~_is_blank_lm(lm))):
            if not isinstance(kind, str):
                entries = Entries.plain(rows[places], digests, accounts)[which]
                entries.status[:] = status
                collector.add_all(kind, entries)
        rows = np.delete(rows, places[good])
    return rows


def read_table(lines: Strings, table: Table, spellings: Spellings, collector: Collector) -> Rows:
    """Rows that have all their cells, and one bare digest."""
    if len(table.separator) > 1 or table.separator == b" ":
        return np.arange(len(lines))
    good = lines.text[lines.starts] != ord("#")

    def cells(index: int, *, trim: bool = True) -> Strings:
        found, widths = column(lines, ord(table.separator), index, trim=trim)
        np.logical_and(good, widths == table.width, out=good)
        return found

    (first, name), *others = table.hashes.items()
    hashes = cells(first)
    digits = hashes.lengths
    good &= _only(hashes, HEX_DIGITS) & ~_is_blank_lm(hashes)
    for index, _ in others:
        good &= runs(cells(index), TOKEN_BYTES)[1] < SHORTEST_HASH - 1
    accounts = None if table.account is None else cells(table.account)
    if accounts is not None:
        good &= (
            (runs(accounts, BLANKS + b"'=\xc2\xe2")[0] == 0) & ~ends_with(accounts, b" ") & ~ends_with(accounts, b"\t")
        )
    if salted := table.salt is not None and name is None:
        salts = cells(table.salt or 0, trim=table.padded)
        good &= (salts.lengths > 0) & ~starts_with(salts, b"NULL") & ~starts_with(salts, b"\\N")
        hashes = concatenate([hashes, repeated(b":", len(lines)), salts])
    taken = np.zeros(len(lines), bool)
    for count in {count for count, _ in spellings.shapes}:
        if not isinstance(kind := spellings.kind(count, salted, name), str):
            rows = np.flatnonzero(good & (digits == count))
            collector.add_all(kind, Entries.plain(rows, hashes[rows], None if accounts is None else accounts[rows]))
            taken[rows] = True
    return np.flatnonzero(~taken)


def skip_junk(lines: Strings, rows: Rows, spellings: Spellings, collector: Collector) -> Rows:
    """Hex of a length that no format has, and short words: a whole file may be either."""
    some = lines[rows]
    odd = _only(some, HEX_DIGITS) & (some.lengths > 16) & (some.lengths < 256)
    for count in np.unique(some.lengths[odd]).tolist():
        if isinstance(reason := spellings.kind(count, False), str):
            collector.skip_all(rows[odd & (some.lengths == count)], reason)
        else:
            odd &= some.lengths != count
    tokens = runs(some, TOKEN_BYTES)[1]
    words = _only(some, PROSE) & (tokens >= SHORTEST_PROSE) & (tokens <= LONGEST_PROSE)
    collector.skip_all(rows[words], NO_HASH)
    return rows[~odd & ~words]


def _only(strings: Strings, members: bytes) -> Flags:
    return runs(strings, members)[0] >= strings.lengths


def _is_blank_lm(strings: Strings) -> Flags:
    return starts_with(strings, BLANK_LM) | starts_with(strings, BLANK_LM.upper())
