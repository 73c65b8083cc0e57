"""The dimensions of a set of tables, and what follows from them.

Of `starts` chains of length t over N passwords, about m = 1 / (1 / starts + t / 2N) end in different points. The rest
have merged, and go. Each column then holds m different passwords, so one table misses a share of (1 - m / N) ** t.
"""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from ..errors import InputError
from .keyspace import Keyspace

COVERAGE = 0.95
LISTED_WHOLE = 1 << 12  # a keyspace this small gets a chain of one step for each password
SHORTEST_CHAIN, LONGEST_CHAIN, MOST_TABLES = 16, 1 << 22, 64


@dataclass(frozen=True)
class Plan:
    """The dimensions of a set of tables.

    Chains are numbered on through the tables. Each starts at the point of its number, modulo the keyspace.
    """

    keyspace: Keyspace
    length: int
    tables: int
    starts: int  # in each table
    mask: str = field(compare=False)  # as the user wrote it

    @staticmethod
    def choose(keyspace: Keyspace, mask: str, coverage: float = COVERAGE, length: int | None = None) -> Plan:
        """Plan for a coverage, with as many tables as keep the merged chains to about half.

        Fewer would take far longer to build.
        """
        size, longest = keyspace.size, min(math.isqrt(keyspace.size), LONGEST_CHAIN)
        if size <= LISTED_WHOLE:
            if length is not None:
                raise InputError(f"--chain-length: a keyspace of up to {LISTED_WHOLE:,} is stored whole, not in chains")
            return Plan(keyspace, 1, 1, size, mask)
        length = length or max(round(math.cbrt(size)), SHORTEST_CHAIN)
        if not SHORTEST_CHAIN <= length <= longest:
            raise InputError(f"--chain-length {length}: for this mask it can be from {SHORTEST_CHAIN} to {longest}")
        tables = math.ceil(-math.log1p(-coverage))
        kept = size * -math.expm1(math.log1p(-coverage) / (tables * length))
        kept += 2 * math.sqrt(kept / tables)  # so that chance seldom leaves less than was asked for
        return Plan(keyspace, length, tables, math.ceil(1 / (1 / kept - _merging(length) / size)), mask)

    @staticmethod
    def of_fields(fields: dict[str, Any]) -> Plan:
        """Read a plan from `fields`. Raise ValueError, KeyError, TypeError or InputError if they make no sense."""
        charsets = [[bytes.fromhex(symbol) for symbol in charset] for charset in fields["charsets"]]
        keyspace = Keyspace.of(str(fields["format"]), charsets)
        limits = {"chain_length": LONGEST_CHAIN, "tables": MOST_TABLES, "starts": keyspace.size}
        length, tables, starts = (whole_number(fields[name], name, 1, most) for name, most in limits.items())
        return Plan(keyspace, length, tables, starts, str(fields["mask"]))

    def fields(self) -> dict[str, Any]:
        """Return the plan as it is stored in JSON."""
        charsets = [[symbol.hex() for symbol in position] for position in self.keyspace.positions]
        named = {"format": self.keyspace.format.name, "mask": self.mask, "charsets": charsets}
        return named | {"chain_length": self.length, "tables": self.tables, "starts": self.starts}

    def chains_of(self, table: int) -> range:
        return range(table * self.starts, (table + 1) * self.starts)

    @property
    def merges(self) -> bool:
        """Return whether chains that end alike are dropped. Those of one step share no password, so all are kept."""
        return self.length > 1

    @property
    def expected_chains(self) -> list[int]:
        """Return how many chains each table should keep."""
        return [round(1 / (1 / self.starts + self.merges * _merging(self.length) / self.keyspace.size))] * self.tables

    def coverage(self, chains: Iterable[int]) -> float:
        return 1 - math.prod((1 - count / self.keyspace.size) ** self.length for count in chains)

    @property
    def build_steps(self) -> int:
        return self.tables * self.starts * self.length

    @property
    def lookup_steps(self) -> int:
        """Return the steps for a hash that isn't found: a walk to the end from each column, and one from the start for
        each alarm.
        """
        density = self.expected_chains[0] * self.length / self.keyspace.size
        return round(self.tables * self.length**2 * (1 / 2 + density / 6))


def _merging(length: int) -> float:
    """Return the t / 2 above, with the next term of its series, which shows in short chains."""
    return length / 2 + 1 / 8


def whole_number(value: object, name: str, least: int, most: int) -> int:
    if type(value) is not int or not least <= value <= most:
        raise ValueError(f"'{name}' is out of range")
    return value
