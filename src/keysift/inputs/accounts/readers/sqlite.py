"""Reads an SQLite database. Nothing is written to it or beside it, and none of its views or triggers is run."""

from __future__ import annotations

import contextlib
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from ....errors import InputError
from ...text.source import unreadable
from ..account import Item
from ..databases.reader import DatabaseReader, Wanted
from ..databases.stored import Row

if TYPE_CHECKING:
    import sqlite3

SIGNATURE = b"SQLite format 3\0"
JOURNALS = ("-wal", "-journal")
PLAIN_TABLES = "SELECT name FROM sqlite_master WHERE type = 'table' AND rootpage > 0 AND name NOT GLOB 'sqlite_*'"


class SqliteReader(DatabaseReader):
    """Reads the ordinary tables."""

    precedence = 50

    def fits(self) -> bool:
        if not self.source.is_file:
            return False
        with open(self.source.target, "rb") as file:
            return file.read(len(SIGNATURE)) == SIGNATURE

    def read(self) -> Iterator[Item]:
        import sqlite3

        try:
            with _opened(Path(self.source.target).resolve()) as self._database:
                yield from super().read()
        except sqlite3.Error as error:
            raise InputError(f"{self.source.name}: the SQLite database can't be read: {str(error)!r}") from None
        except UnicodeError:
            raise InputError(f"{self.source.name}: a name in the SQLite database is not UTF-8") from None
        except OSError as error:
            raise unreadable(error.filename or self.source.target, error) from None

    def rows(self, wanted: Wanted) -> Iterator[Row]:
        for (written,) in self._database.execute(PLAIN_TABLES).fetchall():
            if not wanted(name := written.decode()):
                continue
            headings = tuple(column[1] for column in self._database.execute(f"PRAGMA table_info({_quoted(written)})"))
            for values in self._database.execute(f"SELECT {', '.join(map(_quoted, headings))} FROM {_quoted(written)}"):
                yield Row(name, headings, [value if type(value) is bytes else _text(value) for value in values])
                if not wanted(name):
                    break


@contextlib.contextmanager
def _opened(path: Path) -> Iterator[sqlite3.Connection]:
    """Open the file as one that can't change. With a journal, which SQLite must write to read, open a private copy."""
    import sqlite3
    import tempfile

    with contextlib.ExitStack() as stack:
        journals = [each for ending in JOURNALS if (each := Path(f"{path}{ending}")).is_file() and each.stat().st_size]
        if journals:
            folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="keysift-")))
            for file in (path, *journals):
                shutil.copyfile(file, folder / file.name)
        address = (folder / path.name).as_uri() if journals else f"{path.as_uri()}?mode=ro&immutable=1"
        database = stack.enter_context(contextlib.closing(sqlite3.connect(address, uri=True)))
        database.text_factory = bytes
        database.execute("PRAGMA trusted_schema = OFF")
        database.execute("PRAGMA query_only = ON")
        yield database


def _quoted(name: bytes) -> str:
    return '"{}"'.format(name.decode().replace('"', '""'))


def _text(value: float | None) -> bytes:
    return b"" if value is None else str(value).encode()


READER = SqliteReader
