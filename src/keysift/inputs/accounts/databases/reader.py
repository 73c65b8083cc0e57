"""What the readers of databases share: they survey the tables, choose among them, and read the chosen ones' rows."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable, Iterator

from ....errors import InputError
from ..account import Absence, Account, Item, NoAccount
from ..reader import Reader, Source
from ..recogniser import HashRecogniser
from ..tables.choice import Choice
from .selection import Chosen, Selection
from .stored import Row, Survey

Wanted = Callable[[str], bool]  # takes a table's name


class DatabaseReader(Reader):
    """Goes through its source twice, and keeps no rows but those of a table that is joined to another."""

    renames = True

    def __init__(self, source: Source) -> None:
        super().__init__(source)
        self._line = 0

    @abstractmethod
    def rows(self, wanted: Wanted) -> Iterator[Row]:
        """Yield the source's rows from its start. Those of a table may be left out while it is not wanted."""

    def server_accounts(self) -> Iterator[tuple[int, Account]]:
        """Yield the accounts that stand in no table, each with its line. They are known after the first reading."""
        return iter(())

    def read(self) -> Iterator[Item]:
        job, survey = self.source.job, Survey()
        survey.add(self.rows(survey.lacks_rows_of))
        choice = Choice.of(job)
        selection = Selection(list(survey.values()), job.table_name, choice, self.recogniser)
        for line, account in () if job.table_name or any(choice) else self.server_accounts():
            yield self._placed(account, line)
        if not selection.chosen and not self._line:
            raise InputError(f"{self.source.name}: {selection.why_none()}")
        self.notes += filter(None, [selection.note()])
        if selection.chosen:
            for line, item in self._accounts(selection.chosen):
                yield self._placed(item, line)

    def count(self) -> int:
        return self._line

    def _placed(self, item: Item, line: int) -> Item:
        """Give the item a line of its own. Rows that share one, or have none, are numbered on from the last."""
        self._line = max(line, self._line + 1)
        item.place = self.source.place(self._line - 1)
        return item

    def _accounts(self, tables: list[Chosen]) -> Iterator[tuple[int, Item]]:
        by_name = {each.stored.name: (each, each.stored.headings) for each in tables}
        joins = {each.stored.name: Join(each, self.rows, self.recogniser) for each in tables if each.owners}
        for row in self.rows(by_name.__contains__):
            if row.table not in by_name:
                continue
            chosen, headings = by_name[row.table]
            item: Item | None
            if len(row.cells) != len(row.headings):
                item = Account(b"", [f"{len(row.cells)} values where the table has {len(row.headings)} columns"])
            elif chosen.owners:
                item = joins[row.table].read(row.under(headings))
            else:
                item = chosen.table.read(row.under(headings), self.recogniser)
            if item is not None:
                yield row.line, item
        for join in joins.values():
            if join.owners.stored.name not in by_name:  # or else its own rows stand for them
                yield from ((0, item) for item in join.without_password())


class Join:
    """Completes the rows of a table of passwords with those of their owners."""

    def __init__(self, chosen: Chosen, rows: Callable[[Wanted], Iterator[Row]], recogniser: HashRecogniser) -> None:
        assert chosen.owners is not None
        self._recogniser = recogniser
        self.owners, self._table, self._width = chosen.owners, chosen.table, len(chosen.stored.columns)
        name, headings = self.owners.stored.name, self.owners.stored.headings
        every = (row.under(headings) for row in rows(name.__eq__) if row.table == name)
        self._by_key = {cells[self.owners.key]: cells for cells in every if len(cells) == len(headings)}
        self._without_password = dict(self._by_key)

    def read(self, cells: list[bytes]) -> Item | None:
        """Return the row's account, or None if the row holds no password, as that of a second factor doesn't."""
        key = cells[self.owners.reference]
        item = self._table.read(cells + self._by_key.get(key, []), self._recogniser)
        if isinstance(item, NoAccount) or item.secrets[0] is Absence.NOT_STORED:
            return None
        self._without_password.pop(key, None)
        item.name = item.name or key
        return item

    def without_password(self) -> Iterator[Item]:
        """Yield the account of each owner that no row has given a password."""
        for cells in self._without_password.values():
            yield self._table.read([b""] * self._width + cells, self._recogniser)
