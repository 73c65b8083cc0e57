"""Reads tables from `CREATE TABLE`, `INSERT` and `COPY`. No expression is evaluated."""

from __future__ import annotations

import functools
import itertools
import re
from collections.abc import Iterable, Iterator, Sequence

from .reader import Wanted
from .sql_statements import PLAIN_STRING, STRINGS, Statement
from .sql_tokens import BadStatement, Cursor, Kind, Token, Tokeniser, between_commas, from_bytea
from .stored import Headings, Row

GAP = rb"(?:\s++|(?:--|#).*+|/\*[\s\S]*?\*/)*+"  # blanks and comments
NAME = rb'(?:"[^"]*+"|`[^`]*+`|\[[^\]]*+\]|\'[^\']*+\')++|[\w$\x80-\xff]++'
TARGET = rb"((?:%b)(?:\.(?:%b))*+)\s*+(\((?:%b|[\s,])*+\))?+\s*+" % (NAME, NAME, NAME)  # a table, and any columns
CREATE_TABLE = re.compile(rb"CREATE\s++(?:OR\s++REPLACE\s++|UNLOGGED\s++)?TABLE\s++(?:IF\s++NOT\s++EXISTS\s++)?", re.I)
INSERT = re.compile(
    rb"(?:INSERT|REPLACE)\s++(?:(?:IGNORE|DELAYED|LOW_PRIORITY|OR\s++\w++|INTO)\s++)*+%b" % TARGET
    + rb"(?:OVERRIDING\s++\w++\s++VALUE\s++)?VALUES?%b" % GAP,
    re.IGNORECASE,
)
COPY = re.compile(rb"COPY\s++%bFROM\s++stdin" % TARGET, re.IGNORECASE)
CONSTRAINTS = (b"CONSTRAINT", b"PRIMARY", b"FOREIGN", b"UNIQUE", b"CHECK")
INDEXES = (b"KEY", b"INDEX", b"FULLTEXT", b"SPATIAL", b"PERIOD")  # MySQL's; elsewhere, these may be columns
PLAIN_VALUE = re.compile(rb"'([^'\\]*+)'|NULL|(-?[\d.]++|true|false)")  # it has no escapes to undo
PLAIN_ROW = re.compile(rb"\((?:(?:'[^'\\]*+'|NULL|-?[\d.]++|true|false)(?:, ?|(?=\))))++\)")
MARK = rb'%b|"[^"]*+"|--\s[^\n]*+|/\*.*?\*/|[()]'
NEXT_ROW = re.compile(rb"%b,%b" % (GAP, GAP))
AFTER_ROWS = re.compile(rb"%b(?:\Z|(?:ON|AS|RETURNING)\b)" % GAP, re.IGNORECASE)
COPY_ESCAPE = re.compile(rb"\\(.)", re.DOTALL)
COPY_ESCAPES = {b"b": b"\b", b"f": b"\f", b"n": b"\n", b"r": b"\r", b"t": b"\t", b"v": b"\v"}


class Tables:
    """Follows the definitions of a dump's tables, and gives their rows."""

    def __init__(self, tokenise: Tokeniser) -> None:
        self.database = ""  # that the dump has gone on to
        self._tokenise, self._columns = tokenise, dict[str, Headings]()
        self._mark = re.compile(MARK % STRINGS.get(tokenise.dialect, PLAIN_STRING), re.DOTALL)
        self._names = functools.lru_cache(maxsize=256)(self._names_in)

    def define(self, definition: bytes) -> None:
        """Learn the columns from what follows `CREATE TABLE`."""
        cursor = Cursor(self._tokenise(definition))
        parts = [cursor.take().text]
        while cursor.skip(b"."):
            parts.append(cursor.take().text)
        if cursor.skip(b"("):
            columns = filter(self._is_dumped_column, between_commas(cursor.rest()))
            self._columns[self._table(parts)] = tuple(column[0].text for column in columns)

    def _is_dumped_column(self, part: Sequence[Token]) -> bool:
        """Return whether a part of a definition is a column that rows have a value for. SQLite omits computed ones."""
        words, dialect = [token.word for token in part], self._tokenise.dialect
        if not part or words[0] in CONSTRAINTS + INDEXES * (dialect == "mysql"):
            return False
        return dialect != "sqlite" or (b"AS", b"(") not in itertools.pairwise(words)

    def inserted(self, statement: Statement, head: re.Match[bytes], wanted: Wanted) -> Iterator[Row]:
        """Yield the rows of an `INSERT`."""
        (table, headings), (line, text) = self._target(head), statement
        counted, start = 0, head.end()
        while wanted(table):
            line += text.count(b"\n", counted, start)
            cells, end = self._values(text, start)
            yield Row(table, headings or _numbered(len(cells)), cells, line)
            if not (comma := NEXT_ROW.match(text, end)):
                if AFTER_ROWS.match(text, end):
                    return
                raise BadStatement("a comma or a semicolon is missing after a row of values")
            counted, start = start, comma.end()

    def copied(self, lines: Iterable[Statement], head: re.Match[bytes], wanted: Wanted) -> Iterator[Row]:
        """Yield the rows that follow a `COPY`."""
        table, headings = self._target(head)
        for line, text in lines:
            if text and wanted(table):
                cells = [_unescaped(cell) if b"\\" in cell else cell for cell in text.split(b"\t")]
                yield Row(table, headings or _numbered(len(cells)), cells, line)

    def _names_in(self, text: bytes) -> tuple[bytes, ...]:
        return tuple(token.text for token in self._tokenise(text) if token.word not in (b"(", b")", b",", b"."))

    def _table(self, parts: Sequence[bytes]) -> str:
        return ".".join(filter(None, [self.database, *(part.decode(errors="replace") for part in parts)]))

    def _target(self, head: re.Match[bytes]) -> tuple[str, Headings]:
        table = self._table(self._names(head[1]))
        return table, self._names(head[2]) if head[2] else self._columns.get(table, ())

    def _values(self, text: bytes, start: int) -> tuple[list[bytes], int]:
        """Return the values of the row that begins here, and where it ends. A plain row needs no tokeniser."""
        if plain := PLAIN_ROW.match(text, start):
            return [string or word for string, word in PLAIN_VALUE.findall(plain[0])], plain.end()
        if not text.startswith(b"(", start):
            raise BadStatement("a row of values is missing")
        depth = 0
        for mark in self._mark.finditer(text, start):
            depth += (mark[0] == b"(") - (mark[0] == b")")
            if not depth:
                tokens = self._tokenise(text[start : mark.end()])
                return list(map(_value, between_commas(tokens[1:]))), mark.end()
        raise BadStatement("a row of values is not closed")


def _value(tokens: Sequence[Token]) -> bytes:
    """Return a literal's value, without any cast around it. What a function would compute is not known."""
    words = [token.word for token in tokens]
    if words[:1] == [b"NULL"]:
        return b""
    if words[1:2] == [b"("] and words[0] not in (b"CAST", b"REPLACE", b"UNISTR"):  # SQLite's, around a line end
        return b"an expression"
    quoted = (token.text for token in tokens if token.kind is not Kind.WORD)
    return next(quoted, b"".join(token.text for token in tokens))


def _numbered(count: int) -> Headings:
    """Return headings for a table whose definition the dump lacks."""
    return tuple(b"%d" % number for number in range(1, count + 1))


def _unescaped(cell: bytes) -> bytes:
    if cell == b"\\N":
        return b""
    return from_bytea(COPY_ESCAPE.sub(lambda escape: COPY_ESCAPES.get(escape[1], escape[1]), cell))
