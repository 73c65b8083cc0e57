"""Reads a locked file, which is one nameless account for each of its locks."""

from __future__ import annotations

from collections.abc import Iterator

from ....errors import InputError
from ...locked import locks_of
from ...locked.lock import Lock
from ..account import Account, Hash
from ..reader import Reader


class LockedFileReader(Reader):
    """Hands the file to the readers in `inputs/locked`."""

    precedence = 0

    def fits(self) -> bool:
        locks = locks_of(self.source.target, self.source.job) if self.source.is_file or self.source.is_disk else None
        self.locks = locks or []
        return locks is not None

    def read(self) -> Iterator[Account]:
        for index, lock in enumerate(self.locks):
            yield Account(b"", [self._hash(lock)], place=self.source.place(index))

    def _hash(self, lock: Lock) -> Hash:
        """Return one hash that has a record for each way into the lock. -m may leave some of those out."""
        recogniser = self.recogniser.with_formats(lock.also) if lock.also else self.recogniser
        readings = [recogniser.read(each.line) for each in lock.ways_in]
        if not (hashes := [each for each in readings if isinstance(each, Hash)]):
            raise InputError(f"{self.source.name}: {readings[0]}")
        self.notes += [f"a part of it is not searched: {each}" for each in readings if isinstance(each, str)]
        formats = tuple(format_ for each in hashes for format_ in each.kind.formats)
        records = tuple(record for each in hashes for record in each.records)
        return hashes[0]._replace(kind=hashes[0].kind._replace(formats=formats), records=records)

    def count(self) -> int:
        return len(self.locks)


READER = LockedFileReader
