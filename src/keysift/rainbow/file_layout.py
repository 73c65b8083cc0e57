"""Where things lie in a file of tables, and its header. docs/tables.md has the format."""

from __future__ import annotations

import hashlib
import json
import struct
import zlib
from dataclasses import dataclass, replace
from typing import Any, BinaryIO

import numpy as np

from ..errors import InputError, StorageError
from .events import Description
from .plan import Plan, whole_number

MAGIC, VERSION = b"keysift table\r\n\0", 1
PREFIX = struct.Struct("<16sII")  # the magic, the version, and the size of the JSON
SEAL_SIZE, LARGEST_JSON = 32, 1 << 23
ENTRY = np.dtype([("first", "<u8"), ("count", "<u4"), ("checksum", "<u4")])  # of the directory, for one block
SEALED = struct.Struct("<QQI")  # a block's number, first record and count, as its checksum covers them
TAIL = 8  # zero bytes, so that any field can be read as a 64-bit word
BLOCK_CHAINS = 256  # at most, on average


def checksum(block: int, first: int, count: int, records: Any) -> int:
    return zlib.crc32(records, zlib.crc32(SEALED.pack(block, first, count)))


@dataclass(frozen=True)
class Layout:
    """The dimensions of a file of tables.

    A block holds the chains of one table whose ends agree above the low `shift` bits.
    """

    plan: Plan
    shift: int
    chains: tuple[int, ...]  # in each table
    json_size: int

    @staticmethod
    def expected(plan: Plan) -> Layout:
        """Return the layout that a plan should give.

        The header has room for whatever the numbers of chains turn out to be.
        """
        span = min(BLOCK_CHAINS * plan.keyspace.size // plan.expected_chains[0], plan.keyspace.size)
        widest = Layout(plan, max(span.bit_length() - 1, 1), (plan.starts,) * plan.tables, 0)
        return replace(widest, chains=tuple(plan.expected_chains), json_size=(len(widest._json()) | 63) + 9)

    @staticmethod
    def read(file: BinaryIO, name: str) -> Layout:
        """Read and check a file's header."""
        prefix = file.read(PREFIX.size)
        if not prefix or not prefix.startswith(MAGIC[: len(prefix)]):
            raise StorageError(f"{name}: not a keysift table")
        _, version, size = PREFIX.unpack(prefix.ljust(PREFIX.size, b"\0"))
        if version > VERSION:
            raise StorageError(f"{name}: a table of version {version}, which needs a newer keysift")
        text, seal = file.read(min(size, LARGEST_JSON)), file.read(SEAL_SIZE)
        if len(seal) < SEAL_SIZE:
            raise StorageError(f"{name}: the table is cut short within its header, or damaged there")
        if seal != hashlib.sha256(prefix + text).digest():
            raise StorageError(f"{name}: the table is damaged: its header doesn't match its checksum")
        try:
            plan = Plan.of_fields(fields := json.loads(text))
            chains = tuple(whole_number(count, "chains", 0, plan.starts) for count in fields["chains"])
            if len(chains) != plan.tables:
                raise ValueError("'chains' doesn't go with 'tables'")
            return Layout(plan, whole_number(fields["shift"], "shift", 1, 56), chains, size)
        except (ValueError, KeyError, TypeError, RecursionError, InputError) as error:
            raise StorageError(f"{name}: the table's header makes no sense ({error})") from None

    def _json(self) -> bytes:
        return json.dumps(self.plan.fields() | {"shift": self.shift, "chains": self.chains}).encode()

    def header(self) -> bytes:
        content = PREFIX.pack(MAGIC, VERSION, self.json_size) + self._json().ljust(self.json_size)
        return content + hashlib.sha256(content).digest()

    @property
    def blocks(self) -> int:
        """Return how many blocks each table has."""
        return (self.plan.keyspace.size - 1 >> self.shift) + 1

    @property
    def end_bytes(self) -> int:
        return (self.shift + 7) // 8

    @property
    def start_bytes(self) -> int:
        return (self.plan.starts.bit_length() + 7) // 8

    @property
    def record_bytes(self) -> int:
        return self.end_bytes + self.start_bytes

    @property
    def directory_at(self) -> int:
        return PREFIX.size + self.json_size + SEAL_SIZE

    @property
    def records_at(self) -> int:
        return self.directory_at + self.plan.tables * self.blocks * ENTRY.itemsize

    @property
    def size(self) -> int:
        return self.records_at + sum(self.chains) * self.record_bytes + TAIL

    @property
    def coverage(self) -> float:
        return self.plan.coverage(self.chains)

    def describe(self, name: str) -> Description:
        plan, keyspace = self.plan, self.plan.keyspace
        dimensions = keyspace.size, plan.tables, plan.length, sum(self.chains)
        return Description(name, keyspace.format.name, plan.mask, *dimensions, self.coverage, self.size)
