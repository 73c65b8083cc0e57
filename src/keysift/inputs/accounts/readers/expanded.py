"""Reads what a database's client prints with a line for each column: `psql -x`, and `mysql` after `\\G`."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ..account import text_of
from ..databases.reader import DatabaseReader, Wanted
from ..databases.stored import UNNAMED, Row, encoded
from ..recogniser import BLANKS

MYSQL_START = re.compile(rb"\*{20,}+ \d++\. row \*{20,}+\s*+")
PSQL_START = re.compile(r"[+┌├╔╟╠]?[-─═]\[ RECORD \d+ \][-+─═┬┼┐┤╤╦╪╫╬╗╢╣]*\s*")
MYSQL_COLUMN = re.compile(rb"( *+([^:]++)):(?: (.*))?", re.DOTALL)
PSQL_COLUMN = re.compile(r"([|│║] )?([^|│║]*)[|│║](.*)")
PROMPT_LINES = 10  # that may stand before the first row


class ExpandedReader(DatabaseReader):
    """Reads each group of lines as a row. Groups with other columns come from another query."""

    precedence = 800

    def fits(self) -> bool:
        return any(map(_is_start, self.source.sample[:PROMPT_LINES]))

    def rows(self, wanted: Wanted) -> Iterator[Row]:
        tables: dict[tuple[bytes, ...], str] = {}
        for number, first, lines in self._groups():
            named = _mysql_columns(lines) if MYSQL_START.fullmatch(first) else _psql_columns(lines)
            table = tables.setdefault(headings := tuple(named), f"result {len(tables) + 1}" if tables else UNNAMED)
            yield Row(table, headings, list(named.values()), number)

    def _groups(self) -> Iterator[tuple[int, bytes, list[bytes]]]:
        """Yield the number of each row's first line, that line, and those that follow it."""
        group: tuple[int, bytes, list[bytes]] | None = None
        for number, line in enumerate(self.source.lines, 1):
            if _is_start(line):
                yield from filter(None, [group])
                group = number, line, []
            elif group:
                group[2].append(line)
        yield from filter(None, [group])


def _is_start(line: bytes) -> bool:
    return bool(MYSQL_START.fullmatch(line) or (b"[ RECORD " in line and PSQL_START.fullmatch(text_of(line))))


def _mysql_columns(lines: list[bytes]) -> dict[bytes, bytes]:
    """Read `name: value`. The colons stand in one column, so any other line continues a value."""
    named: dict[bytes, list[bytes]] = {}
    width, value = 0, list[bytes]()
    for line in lines:
        if not line.strip(BLANKS) or re.match(rb"\d+ rows? in set", line):
            value = []
        elif (found := MYSQL_COLUMN.fullmatch(line)) and len(found[1]) == (width := width or len(found[1])):
            value = named[found[2]] = [found[3] or b""]
        else:
            value.append(line)
    return {name: b"" if value == [b"NULL"] else b"\n".join(value).rstrip(b" ") for name, value in named.items()}


def _psql_columns(lines: list[bytes]) -> dict[bytes, bytes]:
    """Read `name | value`, with or without a border. Of a value that has several lines, only the first is kept."""
    named = {}
    for found in filter(None, (PSQL_COLUMN.fullmatch(line.decode(errors="surrogateescape")) for line in lines)):
        if name := found[2].strip():
            named[encoded(name)] = encoded((found[3].rstrip()[:-1] if found[1] else found[3]).strip(" "))
    return named


READER = ExpandedReader
