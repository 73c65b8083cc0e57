"""The table and the columns that the user names."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from ....job import Job
from ..columns import normalised


class Choice(NamedTuple):
    """Each column is given by its name, or by its number from 1."""

    account: str | None = None
    password: str | None = None
    salt: str | None = None

    @staticmethod
    def of(job: Job) -> Choice:
        return Choice(job.account_column, job.password_column, job.salt_column)

    @property
    def has_names(self) -> bool:
        return any(column and not _is_number(column) for column in self)

    def find(self, headings: Sequence[bytes]) -> list[int | None] | None:
        """Return the columns of the account, the password and the salt, or None if one that is named is missing."""
        found = [_column(column, headings) if column else None for column in self]
        return None if any(column and place is None for column, place in zip(self, found, strict=True)) else found

    def why_missing(self) -> str:
        """Return the error for a source in which no table has these columns."""
        named = [repr(column) for column in self if column]
        return f"it has no table with the column{'s' * (len(named) > 1)} {' and '.join(named)}"


NO_CHOICE = Choice()


def _is_number(column: str) -> bool:
    return column.isascii() and column.isdigit() and len(column) < 10


def _column(column: str, headings: Sequence[bytes]) -> int | None:
    """Return the column of this name. Case and punctuation count only if several names differ in nothing else."""
    if _is_number(column):
        return int(column) - 1 if 0 < int(column) <= len(headings) else None
    name = column.encode(errors="surrogateescape")
    if name in headings:
        return headings.index(name)
    plain = normalised(name)
    return next((place for place, heading in enumerate(headings) if plain and normalised(heading) == plain), None)
