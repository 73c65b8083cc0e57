"""Reads a table: CSV and its kin, or the box that a database's client prints."""

from __future__ import annotations

from collections.abc import Generator, Iterator

import numpy as np

from ....errors import InputError
from ....native.hash_lines import find
from .. import bulk, labels
from ..account import Absence, Item, NoAccount, has_hash, reason_of
from ..collector import AccountColumns
from ..reader import SAMPLE_LINES
from ..recogniser import BLANKS, NO_HASH
from ..tables import cells
from ..tables.choice import Choice
from ..tables.detection import find_table, is_wrapped
from .lists import ListReader


class TableReader(ListReader):
    """Reads each line as a row. One that doesn't fit the table may come from another list, and is read as such."""

    precedence = 900

    def fits(self) -> bool:
        sample = list(self.lines[:SAMPLE_LINES])
        if self.source.job.table_name:
            raise InputError(f"{self.source.name}: --table goes with SQL, SQLite or JSON, which it is not")
        if is_wrapped(sample):
            raise InputError(f"{self.source.name}: each row is folded over several lines. SET LINESIZE 32767 first")
        if (table := find_table(sample, self.recogniser, choice := Choice.of(self.source.job))) is None:
            if any(choice):
                raise InputError(f"{self.source.name}: {choice.why_missing()}")
            return False
        self.table, self._header_row = table, sample.index(table.header) if table.header else 0
        self.renames = bool(table.spans or (table.product and (table.product.name or table.product.account)))
        self.notes += filter(None, [table.doubt])
        return True

    def has_a_line_for_each(self) -> bool:
        quoted = np.flatnonzero(find(self.lines, b'"') >= 0)
        return not any(b"\n" in text for _, text in self.records(quoted))

    def read_usual_lines(self) -> Generator[AccountColumns, None, bulk.Rows]:
        table = self.table
        found = bulk.read_table(self.lines, table, self.recogniser)
        return self._with_facts(found, lambda line: table.attributes_of(table.split(line))) if table.facts else found

    def records(self, rows: bulk.Rows) -> Iterator[tuple[int, bytes]]:
        """Join the lines of a row whose quoted cells hold line ends."""
        next_row = 0
        for row, line in super().records(rows):
            if row < next_row:
                continue
            record = [line]
            if line.count(b'"') % 2:
                following = self.lines[row + 1 : row + cells.MOST_LINES]
                record = cells.continued(line, following, self.table.separator, self.table.width)
            next_row = row + len(record)
            yield row, b"\n".join(record)

    def parse(self, row: int, line: bytes) -> Item | None:
        item = None if line == self.table.header else super().parse(row, line)
        is_title = item and row < self._header_row and not has_hash(item) and not labels.has_secret(line)
        return NoAccount(NO_HASH) if is_title else item

    def parse_comment(self, line: bytes) -> Item | None:
        """Take the line for a row if it can be one: a name or a number may begin with `#`."""
        may_be_row = self.table.header and not line.lstrip(BLANKS).startswith(b"# ")
        return item if may_be_row and has_hash(item := self.parse_content(line)) else super().parse_comment(line)

    def parse_content(self, line: bytes) -> Item:
        table = self.table
        if len(line) >= cells.LONGEST_ROW:
            return self.parser.parse(line)
        row = table.split(line)
        item = table.read(row, self.recogniser)
        if has_hash(item) or (table.header and len(row) == table.width):
            return item
        # A row that has lost its shape must not lose its salt unnoticed, nor give a token for its password.
        may_guess = table.header is None or (table.salt is None and not table.has_tokens)
        other = self.parser.parse(line, guess_columns=may_guess)
        is_row = len(row) == table.width or (len(row) > 1 and not isinstance(reason_of(item), Absence))
        is_prose = table.header is None and table.separator == cells.SPACE and table.width > 2
        return other if has_hash(other) or not is_row or is_prose else item

    def is_heading(self, line: bytes) -> bool:
        return not self.table.header and super().is_heading(line)


READER = TableReader
