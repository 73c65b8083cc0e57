"""Tells from a file's first lines whether it is a table, and finds its separator and header."""

from __future__ import annotations

import dataclasses
import itertools
import re
from collections.abc import Sequence

from ....formats.hashes.descrypt import UNTAGGED_CRYPT
from .. import columns, labels
from ..account import Account, Item, NoAccount, has_hash
from ..fields import DIGEST_INSIDE, LONG_TOKEN, unquoted
from ..layouts.known import read_known
from ..layouts.plain import read_plain
from ..layouts.windows import PWDUMP
from ..products.known import product_of
from ..recogniser import NO_HASH, HashRecogniser
from . import cells
from .choice import NO_CHOICE, Choice
from .roles import columns_with_hashes, guess_account, named_table, names_in, table_of
from .table import Table

SAMPLE_ROWS = 40
DECLARATION = re.compile(rb'"?sep=(.)', re.IGNORECASE)


def find_table(lines: Sequence[bytes], recogniser: HashRecogniser, choice: Choice = NO_CHOICE) -> Table | None:
    """Return the table that begins with these lines, or None if they are better read as a plain list."""
    lines = [line if len(line) < cells.LONGEST_ROW else b"" for line in lines]
    declared = [found[1] for line in lines[:3] if (found := DECLARATION.match(line))]
    separators = list(dict.fromkeys([*declared, *cells.SEPARATORS]))
    if ruled := _by_ruler(lines, choice):
        return ruled
    if any(choice):
        return _by_choice(lines, separators, recogniser, choice)
    return _by_names(lines, separators, choice) or _by_looks(lines, separators, recogniser)


def _by_ruler(lines: Sequence[bytes], choice: Choice) -> Table | None:
    """Find a table whose columns have fixed widths, by the dashes under its header."""
    for number, (header, ruler) in enumerate(itertools.pairwise(lines[:SAMPLE_ROWS])):
        if (spans := cells.spans_of(ruler)) and (headings := cells.by_spans(header, spans)):
            rows = [line for line in lines[number + 2 :][:SAMPLE_ROWS] if LONG_TOKEN.search(line)]
            if all(cells.by_spans(row, spans) for row in rows) and (table := named_table(headings, choice)):
                return dataclasses.replace(table, separator=cells.SPACES, header=header, spans=spans, exact=False)
    return None


def is_wrapped(lines: Sequence[bytes]) -> bool:
    """Return whether the header takes several lines, each with a ruler, as SQL*Plus folds one that is too wide."""
    filled = [line for line in lines[:SAMPLE_ROWS] if line.strip()][:4]
    return (
        len(filled) == 4
        and all(re.fullmatch(rb"-{4}[- ]*", ruler) for ruler in filled[1::2])
        and all(re.fullmatch(rb"[A-Z][A-Z\d_#$\s]*", header) for header in filled[::2])
    )


def _by_names(lines: Sequence[bytes], separators: list[bytes], choice: Choice) -> Table | None:
    """Find a table by a header that has the chosen columns or, if there are none, those of a known program."""
    for number, line in enumerate(lines[:SAMPLE_ROWS]):
        if DIGEST_INSIDE.search(line):
            break
        for separator in (each for each in separators if each in line):
            headings = list(map(unquoted, cells.split(line, separator)))
            if not any(choice) and not product_of(list(map(columns.normalised, headings))):
                continue
            if table := named_table(headings, choice):
                below = lines[number + 1 :][:SAMPLE_ROWS]
                rows = [row for each in below if len(row := cells.split(each, separator)) >= table.width]
                if rows:
                    return _as_text(table, separator, rows, line)
    return None


def _by_choice(
    lines: Sequence[bytes], separators: list[bytes], recogniser: HashRecogniser, choice: Choice
) -> Table | None:
    """Find the table that has the chosen columns. One that is given by numbers alone needs no header."""
    if choice.has_names:
        return _by_names(lines, separators, choice)
    if found := _by_looks(lines, separators, recogniser):
        separator, header = found.separator, found.header
    else:
        first = next(filter(None, lines), b"")
        separator, header = next((each for each in separators if each in first), b"\t"), None
    rows = [cells.split(line, separator) for line in lines[:SAMPLE_ROWS] if line != header]
    width = max(map(len, rows), default=0)
    headings = list(map(unquoted, cells.split(header, separator))) if header else [b""] * width
    if found and not choice.password:
        choice = choice._replace(password=str(next(iter(found.hashes)) + 1))
    if (table := named_table(headings, choice)) is None:
        return None
    if found and table.account is None and found.account not in (*table.hashes, table.salt):
        table = dataclasses.replace(table, account=found.account)
    return _as_text(table, separator, [row for row in rows if len(row) >= table.width], header)


def _as_text(table: Table, separator: bytes, rows: list[list[bytes]], header: bytes | None) -> Table:
    """Return the table as it stands in a text that has this separator, these first rows and this header."""
    padded = any(row[column] != row[column].strip(b" ") for row in rows for column in table.hashes)
    return dataclasses.replace(table, separator=separator, header=header, padded=padded, exact=False)


def _by_looks(lines: Sequence[bytes], separators: list[bytes], recogniser: HashRecogniser) -> Table | None:
    """Find a table by its hashes and by the usual names of columns."""
    by_content = _by_content(lines, separators, recogniser)
    if by_content is not None and by_content.header is not None:
        return by_content
    return _by_header(lines, separators, recogniser) or by_content


def _by_header(lines: Sequence[bytes], separators: list[bytes], recogniser: HashRecogniser) -> Table | None:
    """Find a table by a header that names the password, even if none of its first hashes can be read."""
    for number, line in enumerate(lines[:SAMPLE_ROWS]):
        if labels.TAG.search(line) or DIGEST_INSIDE.search(line):
            break
        for separator in (each for each in separators if each in line):
            names = names_in(line, separator)
            fewest_known = 2 if separator in (b":", cells.SPACE) or line.startswith(b"#") else 1
            if not columns.password_columns(names) or sum(map(columns.is_known, names)) < fewest_known:
                continue
            below = [row for row in lines[number + 1 :][:SAMPLE_ROWS] if re.search(rb"[0-9A-Za-z]", row)]
            unknown = [row for row in below if separator != b":" or not read_known(row, recogniser.of_any_format)]
            rows = [cells.split(row, separator) for row in unknown]
            fitting = [row for row in rows if len(row) >= len(names)]
            if len(names) > 1 and not _is_data(names) and fitting and 2 * len(fitting) >= len(below):
                return table_of(separator, fitting, line, recogniser)
    return None


def _by_content(lines: Sequence[bytes], separators: list[bytes], recogniser: HashRecogniser) -> Table | None:
    """Find a table by the cells that hold hashes."""
    rows: dict[bytes, list[list[bytes]]] = {separator: [] for separator in separators}
    firsts: dict[bytes, int] = {}
    seen = plain = 0
    for number, line in enumerate(lines):
        if seen == SAMPLE_ROWS:
            break
        if not LONG_TOKEN.search(line) or line.startswith(b"# "):
            continue
        known = read_known(line, recogniser.of_any_format)
        if known and not has_hash(known):
            continue
        is_plain = bool(known) or has_hash(read_plain(line.strip(), recogniser.of_any_format, False))
        split = {} if known else _rows_with_hashes(line, separators, recogniser)
        for separator, row in split.items():
            rows[separator].append(row)
            firsts.setdefault(separator, number)
        seen, plain = seen + bool(is_plain or split), plain + is_plain
    tables = []
    for separator, first in sorted(firsts.items(), key=lambda item: separators.index(item[0])):
        sample = rows[separator]
        header = _header(lines[:first], separator, sample, recogniser)
        if 2 * len(sample) > seen if header else len(sample) > plain and separator != b":":
            tables.append((header is not None, len(sample), table_of(separator, sample, header, recogniser)))
    return max(tables, key=lambda each: each[:2])[2] if tables else None


def read_lone_row(line: bytes, recogniser: HashRecogniser, *, colons: bool) -> tuple[Item, str | None]:
    """Read the line as a table of its own. Returns any doubt about that too."""
    separators = [each for each in cells.SEPARATORS if each in line and (colons or each != b":")]
    for separator, row in _rows_with_hashes(line, separators, recogniser).items():
        table = table_of(separator, [row], None, recogniser)
        return table.read(row, recogniser), table.doubt
    for separator in separators:
        for column, cell in enumerate(row := cells.split(line, separator)):
            found = recogniser.read(unquoted(cell)) if len(cell) >= 8 else NO_HASH
            if isinstance(found, str) and found != NO_HASH and not UNTAGGED_CRYPT.fullmatch(cell):
                account = guess_account(separator, [row], list(range(column)), column)
                return Account(b"" if account is None else labels.shown_name(unquoted(row[account])), [found]), None
    return NoAccount(NO_HASH), None


def _rows_with_hashes(line: bytes, separators: Sequence[bytes], recogniser: HashRecogniser) -> dict[bytes, list[bytes]]:
    rows = {separator: cells.split(line, separator) for separator in separators if separator in line}
    return {
        separator: row
        for separator, row in rows.items()
        if len(row) > 1 and columns_with_hashes([row], recogniser, short=separator != cells.SPACE or len(row) == 2)
    }


def _is_data(names: list[bytes]) -> bool:
    return any(re.search(rb"\d{4}|[\da-f]{20}", name) for name in names)


def _header(
    above: Sequence[bytes], separator: bytes, rows: list[list[bytes]], recogniser: HashRecogniser
) -> bytes | None:
    """Return the line that names the most columns, and is neither a title nor a row without a hash."""
    holding, best, most = columns_with_hashes(rows, recogniser), None, 0
    for line in above:
        names = names_in(line, separator) if separator in line else []
        if len(names) <= holding[0] or PWDUMP.match(line + b":") or _is_data(names):
            continue
        known = sum(map(columns.is_known, names))
        named = any(columns.may_hold_hashes(names[column]) for column in holding if column < len(names))
        if separator in (b":", cells.SPACE) or line.startswith(b"#"):
            known *= known > 1 and named and any(len(row) == len(names) for row in rows)
        if known and known + named >= most:
            best, most = line, known + named
    return best
