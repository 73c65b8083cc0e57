"""A file of mode 0600 that several runs can add lines to, and that a crash can't spoil."""

from __future__ import annotations

import contextlib
import os
import stat
from collections.abc import Iterator
from pathlib import Path
from typing import Self

from ..errors import StorageError
from .locks import lock


class AppendedFile:
    def __init__(self, path: Path, role: str) -> None:
        self.path, self._role = path, role

    @contextlib.contextmanager
    def _opened(self, consequence: str = "") -> Iterator[int]:
        access = os.O_RDWR if self.path.is_file() or not self.path.exists() else os.O_WRONLY
        try:
            descriptor = os.open(self.path, access | os.O_APPEND | os.O_CREAT | getattr(os, "O_BINARY", 0), 0o600)
            try:
                yield descriptor
            finally:
                os.close(descriptor)
        except OSError as error:
            raise StorageError(f"{self.path}: can't write {self._role}: {error.strerror}{consequence}") from None

    def prepare(self) -> Self:
        """Fail now, rather than at the first password."""
        with self._opened():
            return self

    def append(self, lines: bytes, *, durable: bool = True) -> None:
        """Returns once they are on the disk, unless they can be made again and so need not be `durable`."""
        with self._opened(". What was just found is not saved; make room, then go on with --restore" * durable) as file:
            careful = durable and stat.S_ISREG(os.fstat(file).st_mode)  # not /dev/null, or a pipe
            if careful:
                lock(file, wait=True)
            if careful and (size := os.fstat(file).st_size):
                os.lseek(file, size - 1, os.SEEK_SET)
                if os.read(file, 1) != b"\n":  # a crash tore the last line
                    lines = b"\n" + lines
            view = memoryview(lines)
            while view:
                view = view[os.write(file, view) :]
            if careful:
                os.fsync(file)
