"""Reads a locked file, which is one nameless account for each of its locks."""

from __future__ import annotations

from collections.abc import Iterator

from ....errors import InputError
from ...locked import locks_of
from ..account import Account
from ..reader import Reader


class LockedFileReader(Reader):
    """Hands the file to the readers in `inputs/locked`."""

    precedence = 0

    def fits(self) -> bool:
        locks = locks_of(self.source.target, self.source.job) if self.source.is_file else None
        self.locks = locks or []
        return locks is not None

    def read(self) -> Iterator[Account]:
        for index, lock in enumerate(self.locks):
            recogniser = self.recogniser.with_formats(lock.also) if lock.also else self.recogniser
            if isinstance(found := recogniser.read(lock.line), str):
                raise InputError(f"{self.source.name}: {found}")
            yield Account(b"", [found], place=self.source.place(index))

    def count(self) -> int:
        return len(self.locks)


READER = LockedFileReader
