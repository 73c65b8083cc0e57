"""What is known about one program's table of accounts."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from ..account import Attributes, Secret, Status
from ..recogniser import HashRecogniser

Row = Mapping[str, bytes]  # values by their columns' normalised names; NULL is empty
UNKNOWN_ALGORITHM = "the password's algorithm is not supported"


class Product(NamedTuple):
    """One program's table. Whatever a function leaves open, by returning None, is read as in any other table."""

    title: str
    columns: str  # normalised names, with spaces between, that the table must have besides the password
    password: str  # the names that its column may have, the best first
    account: str = ""  # its column, if the usual names would mislead
    secrets: Callable[[Row, HashRecogniser], Sequence[Secret] | None] | None = None
    status: Callable[[Row], int] | None = None
    name: Callable[[Row], bytes] | None = None
    facts: Callable[[Row], Attributes] | None = None  # that no column of their own holds
    digits: int = 0  # if all its rules are for hashes of this length, so that compiled code may read the other rows
    has_salt: bool = True  # if not, a column that is named as a salt serves something else

    def password_column(self, names: Sequence[bytes]) -> int | None:
        """Return the password's column, if a table with these names is this program's."""
        if not all(name in names for name in self.columns.encode().split()):
            return None
        return next((names.index(name) for name in self.password.encode().split() if name in names), None)


def status_when(column: str, value: bytes, status: Status) -> Callable[[Row], int]:
    """Return a function that gives a row this status if its column has this value."""
    return lambda row: status * (row.get(column) == value)
