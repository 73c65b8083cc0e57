"""The folder `FILE.partial`, which holds a build until it is finished: its plan, and a journal of the chains so far.

The journal only grows, and each of its records has a checksum. So whenever a build is killed, it goes on from the last
whole record.
"""

from __future__ import annotations

import contextlib
import json
import os
import struct
import threading
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

import numpy as np

from ..errors import InputError, StorageError
from ..paths import replace_file
from ..store.locks import lock
from ..system.files import delete, move, open_private
from .keyspace import Points
from .plan import Plan
from .sort import Pairs

KIND, VERSION = "keysift table build", 1
PLAN, JOURNAL, TABLE = "plan.json", "chains", "table"
HEAD = struct.Struct("<QII")  # of a record: its first chain's number, how many ends follow, and a checksum
END_BYTES, MOST_ENDS = 8, 1 << 22


def folder_of(path: str) -> Path:
    return Path(f"{path}.partial")


def saved_plan(folder: Path) -> Plan | None:
    """Return the plan of an unfinished build, or None if no build has begun here."""
    if not os.path.lexists(folder) or (folder.is_dir() and not any(map(_is_content, folder.iterdir()))):
        return None
    try:
        fields = json.loads((folder / PLAN).read_bytes())
        if fields["kind"] != KIND:
            raise ValueError("it is some other file")
        if fields["version"] != VERSION:
            raise StorageError(f"{folder}: a build of version {fields['version']}, which needs a newer keysift")
        return Plan.of_fields(fields)
    except PermissionError as error:
        raise StorageError(f"{folder}: {error.strerror}") from None
    except (OSError, ValueError, KeyError, TypeError, RecursionError, InputError):
        raise StorageError(f"{folder}: not an unfinished table, or a damaged one. Move it away, or change -o") from None


def _is_content(path: Path) -> bool:
    """Return whether a file is more than what a kill leaves before the plan is written."""
    return not path.name.startswith(".new-") and not (path.name == JOURNAL and not path.stat().st_size)


def bytes_in(folder: Path) -> int:
    return sum(path.stat().st_size for path in (folder / JOURNAL, folder / TABLE) if path.is_file())


def _checksum(first: int, count: int, ends: bytes | memoryview) -> int:
    return zlib.crc32(ends, zlib.crc32(HEAD.pack(first, count, 0)))


class PartialTable:
    """The folder of an unfinished build. Making one claims the folder."""

    def __init__(self, folder: Path, plan: Plan) -> None:
        self.folder, self._plan = folder, plan
        self._lock = threading.Lock()  # guards appending; the journal is read only while no thread walks
        folder.mkdir(0o700, exist_ok=True)
        self._journal = open(folder / JOURNAL, "a+b", opener=open_private)  # noqa: SIM115
        if not lock(self._journal.fileno(), wait=False) or saved_plan(folder) not in (None, plan):
            self.close()
            raise StorageError(f"{folder}: another keysift is building this table")
        content = {"kind": KIND, "version": VERSION} | plan.fields()
        replace_file(folder / PLAN, json.dumps(content).encode() + b"\n", durable=True)

    def missing(self) -> list[range]:
        """Return the chains that are still to be walked, and cut off what a crash left of a last record."""
        whole, done = 0, dict[int, int]()  # the starts of runs of chains, by their ends
        for numbers, _ in self._records(range(self._plan.tables * self._plan.starts)):
            done[numbers.stop], whole = done.pop(numbers.start, numbers.start), self._journal.tell()
        self._journal.truncate(whole)
        edges = [0, *(edge for stop in sorted(done) for edge in (done[stop], stop))]
        gaps = list(zip(edges[::2], [*edges[1::2], self._plan.tables * self._plan.starts], strict=True))
        tables = map(self._plan.chains_of, range(self._plan.tables))
        return [range(max(low, table.start), min(high, table.stop)) for table in tables for low, high in gaps]

    def add(self, first: int, ends: Points) -> None:
        """Append the ends of consecutive chains to the journal."""
        data = np.asarray(ends, "<u8").data
        head = HEAD.pack(first, len(ends), _checksum(first, len(ends), data))
        with self._lock:
            self._journal.writelines([head, data])
            self._journal.flush()

    def chains(self, table: int) -> Iterator[Pairs]:
        """Yield one table's chains from the journal. Raise if any is missing."""
        wanted, count = self._plan.chains_of(table), 0
        for numbers, ends in self._records(wanted):
            first, count = numbers.start - wanted.start, count + len(numbers)
            yield np.frombuffer(ends, "<u8"), np.arange(first, first + len(numbers), dtype=np.uint64)
        if count != len(wanted):
            raise StorageError(f"{self.folder}: some chains were damaged on the disk. Restoring walks them again")

    def _records(self, wanted: range) -> Iterator[tuple[range, bytes]]:
        """Yield the journal's wanted records, up to the first that is torn or damaged."""
        self._journal.seek(0)
        while len(head := self._journal.read(HEAD.size)) == HEAD.size:
            first, count, expected = HEAD.unpack(head)
            if not 0 < count <= MOST_ENDS or first + count > self._plan.tables * self._plan.starts:
                return
            if first not in wanted:
                self._journal.seek(count * END_BYTES, os.SEEK_CUR)
            elif _checksum(first, count, ends := self._journal.read(count * END_BYTES)) == expected:
                yield range(first, first + count), ends
            else:
                return

    def new_table(self) -> BinaryIO:
        return open(self.folder / TABLE, "wb", opener=open_private)

    def deliver(self, path: str) -> None:
        """Move the finished table to its place, and remove the folder."""
        move(self.folder / TABLE, path)
        self.discard()

    def discard(self) -> None:
        self.close()
        for name in (TABLE, JOURNAL, PLAN):
            delete(self.folder / name)
        with contextlib.suppress(OSError):  # someone else's file is in it
            self.folder.rmdir()

    def close(self) -> None:
        with contextlib.suppress(OSError):  # a write that failed has been reported
            self._journal.close()
