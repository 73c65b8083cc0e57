"""The accounts as CSV, for a spreadsheet: a row for each, and no cell that it would run or alter."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from .document import LATER_FIELDS, PLAIN_FIELDS, column, recovered
from .model import Report
from .wording import visible

# A spreadsheet set to split at semicolons begins a cell after each of them, whatever the quotes say.
FORMULA = re.compile(r"""(?:^|(?<=;))(?=[\s"]*[-=+@－＝＋＠])""")
ALTERED = re.compile(r"0\d+|\d{12,}|\d+(?:\.\d*)?[eE][-+]?\d+|\d+[-/]\d+(?:[-/]\d+)?")  # as a number or a date
SPELLINGS: dict[str, Callable[[Any], object]] = {
    "findings": " ".join,
    "groups": lambda groups: _cell("; ".join(groups)),
    "password_set": lambda day: day,  # a spreadsheet may well take this for a date
}


def to_csv(report: Report) -> bytes:
    """Return the CSV report. Excel needs the byte-order mark to read it as UTF-8."""
    sheet, reveal = io.StringIO(), report.audit.revealed
    writer, accounts = csv.writer(sheet), report.accounts
    writer.writerow(PLAIN_FIELDS + ["password", "hash"] * reveal + LATER_FIELDS)
    columns = [column(accounts, field, _cell) for field in PLAIN_FIELDS]
    if reveal:
        columns += [map(_cell, map(recovered, accounts)), column(accounts, "hash", _cell)]
    columns += [column(accounts, field, SPELLINGS.get(field, _cell)) for field in LATER_FIELDS]
    writer.writerows(zip(*columns, strict=True))
    return sheet.getvalue().encode("utf-8-sig")


def csv_of(header: Sequence[str], rows: Iterable[Sequence[object]]) -> bytes:
    """Return any table as CSV, with the same care for its cells."""
    writer = csv.writer(sheet := io.StringIO())
    writer.writerow(header)
    writer.writerows(map(_cell, row) for row in rows)
    return sheet.getvalue().encode("utf-8-sig")


def _cell(value: object) -> object:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if not isinstance(value, str):
        return value
    return f"'{value}" if ALTERED.fullmatch(value) else FORMULA.sub("'", visible(value))
