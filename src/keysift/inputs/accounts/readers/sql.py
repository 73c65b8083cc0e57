"""Reads the SQL that `pg_dump`, `mysqldump` and their like write, or `SHOW CREATE USER` prints. None of it is run."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from ..account import Account, Item
from ..databases import stream
from ..databases.reader import DatabaseReader, Wanted
from ..databases.stored import Row

if TYPE_CHECKING:
    from ..databases.sql_dump import Dump

BEGINNING = (  # a comment, a border, a statement or a prompt
    rb"(?i)\s*+(?:--|/\*|#|\\|\+-|mysql[>:]|MariaDB \[|Grants for "
    rb"|(?:ALTER|BEGIN|COPY|CREATE|DROP|GRANT|INSERT|LOCK|PRAGMA|REM|REPLACE|SELECT|SET|START|TRUNCATE|USE)[\s;])"
)
SIGNS = (  # one of which begins a line near the top
    rb"-- (?:PostgreSQL database|MySQL dump|MariaDB dump|phpMyAdmin SQL)",
    rb"(?:CREATE|ALTER) (?:OR REPLACE )?(?:ROLE|USER) (?:[`'\"]|IF |\w+(?:[;@]| (?:WITH|\w*LOGIN|SUPER|PASSW|IDENT)))",
    rb"GRANT .* ON \*\.\* TO ",
    rb"CREATE TABLE .*(?:\n\s*+)?\(",
    rb"(?:INSERT|REPLACE) (?:IGNORE )?(?:INTO |\[).*(?:\n\s*+)?(?:\(|VALUES)",
    rb"COPY \S+ .*FROM stdin",
)


class SqlReader(DatabaseReader):
    """Reads the server's own accounts, and the tables that hold an application's."""

    precedence = 70
    _dump: Dump

    def fits(self) -> bool:
        self._head = stream.head(self.source)
        signs = rb"(?im)^(?:\| )?(?:%b)" % b"|".join(SIGNS)
        return bool(re.match(BEGINNING, self._head) and re.search(signs, self._head))

    def read(self) -> Iterator[Item]:
        from ..databases.sql_dump import Dump

        self._dump = Dump(self.source, self._head)
        yield from super().read()
        self.notes += self._dump.doubts

    def rows(self, wanted: Wanted) -> Iterator[Row]:
        return self._dump.rows(wanted)

    def server_accounts(self) -> Iterator[tuple[int, Account]]:
        return iter(self._dump.accounts)


READER = SqlReader
