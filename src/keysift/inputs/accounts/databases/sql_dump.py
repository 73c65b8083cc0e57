"""Goes through a dump's statements, and hands each to the part that understands it."""

from __future__ import annotations

import re
from collections.abc import Iterator

from ....errors import InputError
from ..reader import Source
from . import stream
from .reader import Wanted
from .sql_accounts import ABOUT_ACCOUNTS, ServerAccounts
from .sql_rows import COPY, CREATE_TABLE, INSERT, Tables
from .sql_statements import Statement, Statements
from .sql_tokens import BadStatement, Tokeniser
from .stored import Row

# What shows a dump's dialect. The first that is found in its head counts; the last reads standard SQL.
DIALECTS = (
    ("postgres", rb"^-- PostgreSQL"),
    ("mysql", rb"^-- (?:MySQL|MariaDB|phpMyAdmin)|^/\*M?!\d"),
    ("sqlite", rb"^PRAGMA |^BEGIN TRANSACTION;"),
    ("tsql", rb"^GO$|^INSERT (?:INTO )?\["),
    ("mysql", rb"^[^'\n]*(?:`|'[^'\n]*'@| IDENTIFIED | ON \*\.\*)"),
    ("postgres", rb"^(?:CREATE|ALTER) (?:ROLE|USER) |^COPY |^\\connect"),
    ("sqlite", rb""),
)
CHANGE_OF_DATABASE = re.compile(rb"(?:USE|\\c(?:onnect)?)\s++(?:-\S++\s++)?[`\"\[]?(?:dbname=')?([^`\"'\]\s]*+)", re.I)
CHANGES_ACCOUNTS = re.compile(rb"INSERT\s|SET\s++PASSWORD\b|UPDATE\s.*?(?:passw|authentication)", re.I | re.DOTALL)
TRIGGER = re.compile(rb"CREATE\s++(?:TEMP\w*+\s++)?TRIGGER\b", re.IGNORECASE)
PRINTED = re.compile(rb"(?:\| )?((?:CREATE USER|GRANT) (?!for ).*)")  # by the client, in a box or not
HEADING = re.compile(rb"^-- (?:PostgreSQL database (?:cluster )?dump$|MySQL dump|MariaDB dump)", re.MULTILINE)
TRAILER = re.compile(rb"-- (?:PostgreSQL database (?:cluster )?dump complete|Dump completed)")
MAY_BE_CUT = "the dump lacks its closing comment. If it was cut, accounts may be missing"


class Dump:
    """One file of SQL. It can be read several times, and its server's accounts are gathered the first time."""

    def __init__(self, source: Source, head: bytes) -> None:
        dialect = next(name for name, sign in DIALECTS if re.search(sign, head, re.MULTILINE | re.IGNORECASE))
        self._source, self._tokenise = source, Tokeniser(dialect)
        self._is_printed = dialect == "mysql" and _is_printed(head)
        self._has_heading, self._is_first_reading = bool(HEADING.search(head)), True
        self.accounts = ServerAccounts(dialect, source.recogniser)
        self.doubts: list[str] = []

    def rows(self, wanted: Wanted) -> Iterator[Row]:
        """Yield the rows of the wanted tables."""
        statements = Statements(self._source.name, stream.pieces(self._source), self._tokenise.dialect)
        tables = Tables(self._tokenise)
        for statement in self._printed() if self._is_printed else self._outside_triggers(statements):
            text = statement.text
            try:
                if head := INSERT.match(text):
                    yield from tables.inserted(statement, head, wanted)
                elif head := COPY.match(text):
                    yield from tables.copied(statements.copied_lines(), head, wanted)
                elif head := CREATE_TABLE.match(text):
                    tables.define(text[head.end() :])
                elif head := CHANGE_OF_DATABASE.match(text):
                    tables.database = head[1].decode(errors="replace")
                elif self._is_first_reading and (head := ABOUT_ACCOUNTS.match(text)):
                    self.accounts.add(head, self._tokenise(text[head.end() :]), statement.line)
                elif re.match(rb"[\w ]*+\xc2\xa0", text):
                    raise BadStatement("a no-break space stands between its words; replace it with a space")
                elif self._is_first_reading and not self.doubts and CHANGES_ACCOUNTS.match(text):
                    self.doubts.append(f"line {statement.line} may change accounts, but such statements are not run")
            except BadStatement as error:
                raise InputError(f"{self._source.name}, line {statement.line}: {error}") from None
        if self._is_first_reading and self._has_heading and not TRAILER.search(statements.ending):
            self.doubts.append(MAY_BE_CUT)
        self._is_first_reading = False

    def _outside_triggers(self, statements: Statements) -> Iterator[Statement]:
        """Leave out the statements of SQLite's triggers, which nothing but `END` sets apart."""
        is_inside = False
        for statement in statements:
            if is_inside:
                is_inside = statement.text.strip().upper() != b"END"
            elif not (is_inside := self._tokenise.dialect == "sqlite" and bool(TRIGGER.match(statement.text))):
                yield statement

    def _printed(self) -> Iterator[Statement]:
        for number, line in enumerate(self._source.lines, 1):
            if found := PRINTED.match(line.rstrip(b" |;")):
                yield Statement(number, found[1])


def _is_printed(head: bytes) -> bool:
    """Return whether the text is what `SHOW CREATE USER` or `SHOW GRANTS` prints, which has no semicolons."""
    if re.search(rb"^(?:\| )?(?:CREATE USER|Grants) for ", head, re.MULTILINE):
        return True
    lines = [line.strip() for line in head.splitlines()[:-1] if line.strip()] or [head.strip()]
    return all(line.startswith((b"CREATE USER ", b"GRANT ")) and not line.endswith(b";") for line in lines)
