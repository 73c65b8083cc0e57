"""Chooses those of a database's tables that hold accounts, and says which."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from .. import columns
from ..account import has_hash
from ..recogniser import HashRecogniser
from ..tables.choice import Choice
from ..tables.roles import named_table
from ..tables.table import Table
from .stored import UNNAMED, Headings, StoredTable

# The patterns are for a table's own name, as `normalised` gives it.
OF_ACCOUNTS = re.compile(
    rb"user|account|member|login|admin|customer|employee|staff|people|person|credential|passw|mailbox|benutzer|auth$"
)
OF_OTHER_THINGS = re.compile(
    rb"historical|(?:token|session|history|reset|attempt|oauth|apikey|apppassword)(?!.*(?:user|account)s?$)"
    rb"|(?:log|post|share)s?$"
)
OF_USERS = re.compile(rb".*(?:users?|accounts?|entity)")
REFERENCES = (b"userid", b"accountid", b"entityid")  # columns that point at a row of such a table
MOST_NAMED = 8  # tables or columns in one message


class Owners(NamedTuple):
    """The table that has the names and states of the accounts whose passwords are in another."""

    stored: StoredTable
    key: int  # its column of keys
    reference: int  # the other table's column that holds such a key


class Chosen(NamedTuple):
    """A table that is read."""

    stored: StoredTable
    table: Table  # of its own columns, and then of its owners'
    owners: Owners | None = None

    @property
    def headings(self) -> Headings:
        return self.stored.headings + (self.owners.stored.headings if self.owners else ())

    def description(self) -> str:
        column = self.headings[next(iter(self.table.hashes))]
        facts = [f"column {_shown(column)}"]
        facts += [f"names from {_shown(self.owners.stored.name)}"] if self.owners else []
        return f"{_shown(self.stored.name)} ({', '.join(facts)})"


class Selection:
    """The tables to read: the one that the user names, or else all that hold accounts."""

    def __init__(
        self, tables: Sequence[StoredTable], name: str | None, choice: Choice, recogniser: HashRecogniser
    ) -> None:
        self._tables, self._name, self._choice, self._recogniser = tables, name, choice, recogniser
        self._named = [table for table in tables if name is None or _is_called(table.name, name)]
        self._of_users = [table for table in tables if OF_USERS.fullmatch(_own_name(table))]
        possible = [found for table in self._named if (found := self._with_passwords(table))]
        is_alone = len(tables) == 1 and all(map(_is_plausible, possible))
        self.chosen = possible if name or is_alone else self._best(possible)
        self._possible = possible
        read = {each.stored.name for each in self.chosen}
        self._left = [each.stored.name for each in possible if each.stored.name not in read and _has_password(each)]

    def _with_passwords(self, stored: StoredTable) -> Chosen | None:
        if (table := named_table(stored.headings, self._choice)) is None:
            return None
        if self._choice.account or _has_names(stored) or (owners := self._owners(stored)) is None:
            return Chosen(stored, table)
        joined = named_table(stored.headings + owners.stored.headings, self._choice)
        is_same = joined is not None and joined.passwords == table.passwords
        return Chosen(stored, joined, owners) if joined and is_same else Chosen(stored, table)

    def _owners(self, stored: StoredTable) -> Owners | None:
        """Return the table that a column such as `user_id` points at, if only one can be meant."""
        own, schema = _names(stored), stored.name.rpartition(".")[0]
        for reference in (name for name in REFERENCES if name in own):
            noun, found = reference.removesuffix(b"id"), []
            for other in self._of_users:
                names, is_beside = _names(other), other.name.rpartition(".")[0] == schema
                key = next((names.index(name) for name in (b"id", reference) if name in names), None)
                is_meant = re.search(noun + rb"(?:s|entity)?$", _own_name(other))
                if is_beside and is_meant and key is not None and _has_names(other):
                    found.append(Owners(other, key, own.index(reference)))
            plain = [each for each in found if re.fullmatch(noun + rb"(?:s|entity)?", _own_name(each.stored))]
            if len(plain or found) == 1:
                return (plain or found)[0]
        return None

    def _best(self, possible: list[Chosen]) -> list[Chosen]:
        """Return the tables that are named for accounts or hold hashes; failing those, any of names and passwords."""
        possible = [each for each in possible if not OF_OTHER_THINGS.search(_own_name(each.stored))]
        named = [each for each in possible if _has_password(each) and each.table.account is not None]
        return list(filter(self._holds_accounts, possible)) or [each for each in named if _has_names(each.stored)]

    def _holds_accounts(self, chosen: Chosen) -> bool:
        stored, table, _ = chosen
        if table.product or (OF_ACCOUNTS.search(_own_name(stored)) and (_has_password(chosen) or _has_names(stored))):
            return True
        rows = (row.under(stored.headings) for row in stored.sample)
        items = (table.read(row, self._recogniser.of_any_format) for row in rows)
        return _has_password(chosen) and any(map(has_hash, items))

    def note(self) -> str | None:
        """Return what was chosen and what was left, if there was a choice."""
        if len(self._tables) < 2:
            return None
        read = _listed(each.description() for each in self.chosen) or "none"
        left = f". Not read, though a column is named as a password: {_listed(map(_shown, self._left))}"
        advice = "" if self._name else ". --table chooses another"
        return f"of its {len(self._tables):,} tables, keysift reads {read}{left * bool(self._left)}{advice}"

    def why_none(self) -> str:
        """Return the error for a source in which no table was chosen."""
        if not self._tables:
            return "it has no table with rows" if self._name or any(self._choice) else "it holds no accounts"
        names = _listed(_shown(table.name) for table in self._tables)
        if not self._named:
            return f"it has no table {self._name!r} with rows, only {names}"
        if len(self._named) == 1 and self._possible:
            return f"its only table with rows, {names}, doesn't seem to hold accounts. If it does, name it with --table"
        if len(self._named) == 1:
            cause = self._choice.why_missing() if any(self._choice) else "no column is named as a password"
            there = _listed(map(_shown, self._named[0].headings), most=5 * MOST_NAMED)
            return f"{cause}. The columns are {there}; name one with --password-column"
        cause = f"none of its {len(self._named):,} tables has accounts with a column that is named as a password"
        cause = self._choice.why_missing() if any(self._choice) and not self._left else cause
        return f"{cause}. The tables are {names}; name one with --table, and its column with --password-column"


def _own_name(table: StoredTable) -> bytes:
    return columns.normalised(table.name.rpartition(".")[2].encode(errors="replace"))


def _names(table: StoredTable) -> list[bytes]:
    return list(map(columns.normalised, table.headings))


def _has_names(table: StoredTable) -> bool:
    return columns.account_column(_names(table)) is not None


def _has_password(chosen: Chosen) -> bool:
    """Return whether the column is known to be a password's, and is not merely called a hash."""
    table = chosen.table
    is_plain = all(columns.PLAIN_HASH.fullmatch(table.names[column].encode()) for column in table.passwords)
    return table.product is not None or not is_plain


def _is_plausible(chosen: Chosen) -> bool:
    """Return whether a table that stands alone may be of accounts. One of files or of tokens has digests too."""
    name, table = _own_name(chosen.stored), chosen.table
    has_logins = any(columns.ACCOUNTS[0].fullmatch(column.encode()) for column in table.names)
    is_named = chosen.stored.name == UNNAMED or b"hash" in name or OF_ACCOUNTS.search(name)
    return not OF_OTHER_THINGS.search(name) and bool(is_named or has_logins or _has_password(chosen))


def _is_called(name: str, given: str) -> bool:
    return f".{name}".casefold().endswith(f".{given}".casefold())


def _shown(name: str | bytes) -> str:
    """Return a name from the file in quotes, so that it can't drive a terminal."""
    return repr((name.decode(errors="replace") if isinstance(name, bytes) else name)[:80])


def _listed(names: Iterable[str], most: int = MOST_NAMED) -> str:
    every = list(names)
    return ", ".join(every[:most]) + f" and {len(every) - most:,} more" * (len(every) > most)
