"""Goes through the lines of a hash list, and hands each to the reader of its layout."""

from __future__ import annotations

import re

import numpy as np

from ...native.hash_lines import find, starts_with
from ...native.strings import Strings
from . import bulk, cells, labels
from .entries import Absence, Collector, Entry, Miss, Reading
from .layouts import DIGEST_INSIDE, NAME, read_after_name, read_known, read_plain, unquoted, unread_line
from .ldif import is_ldif, read_ldif
from .recogniser import BLANKS, NO_HASH, HashRecogniser
from .tables import LONG_TOKEN, SAMPLE_LINES, Table, find_table, is_heading, read_stray_row

BOX = "─━═│┃║┌┐└┘├┤┬┴┼┏┓┡┩┳╇".encode()
# What a table has besides its header and rows: rules, empty rows, the separator's name, the count of rows.
FURNITURE = re.compile(
    rb"[-+=|:,;_\"'\s%b]*+|\"?(?i:sep)=.?\"?[,;\t]*+|\(\d++ rows?( affected)?\)|\d++ rows? (in set|selected).*" % BOX
)
INVISIBLE = re.compile(rb"\xc2\xa0|\xe2\x80[\x8b\x8e\x8f\xaf]|(?<![\x80-\xff])\xa0")  # pasted along from a page
LEADING_FIELDS = re.compile(
    rb"(?:\d++:[^:]*+|[^:]*+:(?:\d++|[^:/\\@]*+@[^:/\\]*+)):\$"
)  # a number or an address, and a name


# Text that encodes a key: its first line, its last, and what to say of it.
ARMOURS = [
    (b"-----BEGIN ", b"-----END ", "a PEM or OpenPGP block, such as a private key, which keysift doesn't attack"),
    (b"---- BEGIN SSH2", b"---- END SSH2", "an SSH key, which keysift doesn't attack"),
    (b"PuTTY-User-Key-File-", b"Private-MAC:", "a PuTTY key, which keysift doesn't attack"),
]
SIGNED_TEXT = b"-----BEGIN PGP SIGNED"


def _without_keys(lines: Strings, collector: Collector) -> Strings:
    """Blank out encoded keys, whose lines and checksums may look like hashes. Each counts as one unread account."""
    for begin, end, reason in ARMOURS:
        if len(firsts := np.flatnonzero(starts_with(lines, begin))):
            lasts = np.append(np.flatnonzero(starts_with(lines, end)), len(lines) - 1)
            lengths = lines.lengths.copy()
            for first in firsts[~starts_with(lines[firsts], SIGNED_TEXT)].tolist():
                if lengths[first]:
                    lengths[first : lasts[np.searchsorted(lasts, first)] + 1] = 0
                    collector.add(first, [Miss(reason, b"")])
            lines = Strings(lines.text, lines.starts, lengths)
    return lines


def read_hash_lines(lines: Strings, recogniser: HashRecogniser, username: bool, collector: Collector) -> None:
    sample = list(lines[:SAMPLE_LINES])
    if any(line.startswith(begin) for line in sample for begin, *_ in ARMOURS):
        lines = _without_keys(lines, collector)
        sample = list(lines[:SAMPLE_LINES])
    if is_ldif(sample):
        for number, reading in read_ldif(lines, recogniser):
            collector.add(number, reading)
        return
    if table := find_table(sample, recogniser):
        rows = bulk.read_table(lines, table, recogniser, collector)
        collector.notes.update({table.doubt: None} if table.doubt else {})
    else:
        rows = bulk.read_digests(lines, recogniser, username, collector)
        if len(rows) > SAMPLE_LINES:
            rows = bulk.read_pwdump(lines, rows, recogniser, collector)
            rows = bulk.read_shadow(lines, rows, recogniser, collector)
            rows = np.append(rows[:SAMPLE_LINES], bulk.skip_words(lines, rows[SAMPLE_LINES:], collector))
    rows = rows[lines.lengths[rows] > 0]
    reader, unread = LineReader(recogniser, username, table, collector.notes), 0
    header = sample.index(table.header) if table and table.header else 0
    for row, line in zip(rows.data, lines[rows], strict=True):
        if row >= unread:
            record = _record_at(lines, row, line, table)
            reading = reader.read(b"\n".join(record))
            if row < header and reading and not _has_entry(reading) and not labels.has_secret(line):
                reading = [Miss(NO_HASH)]  # a title
            collector.add(row, reading)
            unread = row + len(record)


def spans_lines(lines: Strings) -> bool:
    """Whether some record of this hash list has more than one line."""
    sample = list(lines[:SAMPLE_LINES])
    table = find_table(sample, HashRecogniser(None))
    rows = np.flatnonzero(find(lines, b'"') >= 0) if table else np.empty(0, np.intp)
    records = (_record_at(lines, row, line, table) for row, line in zip(rows.data, lines[rows], strict=True))
    return is_ldif(sample) or any(len(record) > 1 for record in records)


def _record_at(lines: Strings, row: int, line: bytes, table: Table | None) -> list[bytes]:
    """`line`, and any that continue it."""
    if table is None or not line.count(b'"') % 2:
        return [line]
    return cells.continued(line, lines[row + 1 : row + cells.MOST_LINES], table.separator, table.width)


class LineReader:
    def __init__(self, recogniser: HashRecogniser, username: bool, table: Table | None, notes: dict[str, None]) -> None:
        self._spellings, self._username, self._table, self._notes = recogniser, username, table, notes

    def read(self, line: bytes) -> Reading:
        """Nothing for a blank line, a comment, or a table's header and furniture."""
        table = self._table
        if (table and line == table.header) or FURNITURE.fullmatch(line.strip(BLANKS)):
            return []
        if (text := line.lstrip(BLANKS)).startswith(b"#"):
            if table and table.header and _has_entry(reading := self._row(line, table)) and not text.startswith(b"# "):
                return reading  # a name or a number may begin with it
            hidden = LONG_TOKEN.search(text) and _has_entry(self._any_layout(text.lstrip(b"# ")))
            return [Miss("a hash that is commented out with '#'")] if hidden else []
        reading = self._row(line, table) if table else self._any_layout(line)
        if not _has_entry(reading) and not line.isascii() and (visible := INVISIBLE.sub(b" ", line)) != line:
            return self.read(visible)
        return [] if reading[0][0] == NO_HASH and not (table and table.header) and is_heading(text) else reading

    def _row(self, line: bytes, table: Table) -> Reading:
        if len(line) >= cells.LONGEST_ROW:
            return self._any_layout(line)
        row = cells.split(line, table.separator)
        reading = table.read(row, self._spellings)
        if _has_entry(reading) or (table.header and len(row) == table.width):
            return reading
        # It may come from another list. But a row that has lost its shape must not lose its salt unnoticed.
        other = self._any_layout(line, strays=table.header is None or (table.salt is None and not table.has_tokens))
        is_row = len(row) == table.width or (len(row) > 1 and not isinstance(reading[0][0], Absence))
        is_prose = table.header is None and table.separator == cells.SPACE and table.width > 2
        return other if _has_entry(other) or not is_row or is_prose else reading

    def _any_layout(self, line: bytes, *, strays: bool = True) -> Reading:
        recogniser, indented, line = self._spellings, line[:1].isspace(), line.lstrip(BLANKS)
        if line[:1] in (b'"', b"'", b"=") and line.count(line[-1:]) <= 2:  # a spreadsheet's only column
            line = unquoted(line)
        known = read_known(line, recogniser)
        plain = known or read_plain(line, recogniser, self._username)
        if _has_entry(plain):
            return plain
        if not known and isinstance(miss := plain[0], Miss):
            is_heading = indented and miss.reason is Absence.NO_PASSWORD  # of a part of a record
            if is_heading or not isinstance(miss.reason, Absence):
                plain = [unread_line(line, NO_HASH if is_heading else miss.reason, recogniser)]
        if b":$" in line and (named := read_after_name(line, recogniser)) and not LEADING_FIELDS.match(line):
            return [named]
        if known or not strays or len(line) >= cells.LONGEST_ROW:
            return plain
        short = line.partition(b" # ")[0].rstrip(b",;")  # without a remark, or a spreadsheet's empty cells
        if short != line and _has_entry(trimmed := read_plain(short, recogniser, self._username)):
            return trimmed
        if not LONG_TOKEN.search(line) and b"E+" not in line:
            return plain
        stray, doubt = read_stray_row(line, recogniser, colons=plain[0][0] == NO_HASH)
        if _has_entry(stray):
            self._notes.update({doubt: None} if doubt else {})
            return stray
        own, guessed = plain[0], stray[0]
        assert isinstance(own, Miss) and isinstance(guessed, Miss)
        if own.reason != NO_HASH:
            return plain
        if guessed.reason != NO_HASH:
            is_named = own.account and NAME.fullmatch(own.account)
            return (
                [own._replace(reason=guessed.reason)] if is_named and not isinstance(guessed.reason, Absence) else stray
            )
        if DIGEST_INSIDE.search(line):
            return [own._replace(reason="a hash stands inside other text; give it a line or a column of its own")]
        return plain


def _has_entry(reading: Reading) -> bool:
    return Entry in map(type, reading)
