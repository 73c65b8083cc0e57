"""The tables and rows of a database, whatever file holds them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

UNNAMED = "top"  # the table of JSON's outermost objects, or of a query's result
SAMPLE_ROWS = 50
MOST_COLUMNS = 4096  # of one table; MySQL has the same limit

Headings = tuple[bytes, ...]


class Row(NamedTuple):
    """One row of one table. NULL is an empty cell."""

    table: str
    headings: Headings  # they may differ from row to row, as JSON's keys do
    cells: Sequence[bytes]
    line: int = 0  # from 1, if the file has lines

    def under(self, headings: Headings) -> list[bytes]:
        """Return the cells in the order of these headings. Those that the row lacks are empty."""
        if headings == self.headings:
            return list(self.cells)
        named = dict(zip(self.headings, self.cells, strict=False))
        return [named.get(heading, b"") for heading in headings]


@dataclass
class StoredTable:
    """What a first reading shows of a table that has rows."""

    name: str  # with those of its database and schema before it, if they are known
    columns: dict[bytes, None] = field(default_factory=dict)  # of all its rows
    sample: list[Row] = field(default_factory=list)

    @property
    def headings(self) -> Headings:
        return tuple(self.columns)


class Survey(dict[str, StoredTable]):
    """The tables of a source, by their names."""

    def add(self, rows: Iterable[Row]) -> None:
        for row in rows:
            if (table := self.get(row.table)) is None:
                table = self[row.table] = StoredTable(row.table)
            if len(table.sample) < SAMPLE_ROWS:
                table.sample.append(row)
            if len(table.columns) < MOST_COLUMNS:
                table.columns.update(dict.fromkeys(row.headings))

    def lacks_rows_of(self, name: str) -> bool:
        """Return whether this table's sample has room for more."""
        return name not in self or len(self[name].sample) < SAMPLE_ROWS


def encoded(text: str) -> bytes:
    """Return the bytes that a text was decoded from."""
    try:
        return text.encode(errors="surrogateescape")
    except UnicodeEncodeError:  # an escape has named half of a surrogate pair
        return text.encode(errors="surrogatepass")
