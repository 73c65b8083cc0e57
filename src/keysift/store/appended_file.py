"""A private file that several runs can add lines to, and that a crash can't spoil."""

from __future__ import annotations

import contextlib
import os
import stat
import sys
import weakref
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Self

from ..errors import StorageError
from ..paths import replace_file
from ..system.files import open_private, sync
from .locks import lock

NOT_SAVED = "What was just found is not saved; make room, then go on with --restore"
LONGEST_TORN_LINE = 1 << 16


class AppendedFile:
    """A file that is added to. It is opened anew for each use, unless it is a pipe."""

    def __init__(self, path: Path, role: str, advice: str = "") -> None:
        """Remember the file. `role` names it in an error, and `advice` follows if lines could not be added."""
        self.path, self._role, self._advice = path, role, advice and f". {advice}"
        self._pipe: int | None = None

    @contextlib.contextmanager
    def _opened(self, consequence: str = "") -> Iterator[int]:
        access = os.O_RDWR if self.path.is_file() or not self.path.exists() else os.O_WRONLY
        try:
            if self._pipe is not None:
                yield self._pipe
                return
            descriptor = open_private(self.path, access | os.O_APPEND)
            try:
                yield descriptor
            finally:
                os.close(descriptor)
        except OSError as error:
            raise StorageError(f"{self.path}: can't write {self._role}: {error.strerror}{consequence}") from None

    def prepare(self) -> Self:
        """Create or open the file, so that a bad path fails now rather than at the first password."""
        with self._opened() as file:
            if self._pipe is None and stat.S_ISFIFO(os.fstat(file).st_mode):  # its reader would take a close as the end
                self._pipe = os.dup(file)
                weakref.finalize(self, os.close, self._pipe)
        return self

    def whole_lines(self) -> Iterator[bytes]:
        """Yield the lines that the file holds, without their ends. A pipe or a device holds none."""
        if self.path.is_file():
            with self._opened() as descriptor, open(descriptor, "rb", closefd=False) as file:
                file.seek(0)
                yield from (line[:-1] for line in file if line.endswith(b"\n"))

    def append(self, lines: bytes, *, durable: bool = True, mend: bool = False) -> range:
        """Add all the lines or none, and return their place in the file.

        They are on the disk by then, unless they can be made again and so need not be `durable`.
        With `mend`, a torn last line is dropped if it is the start of one of them.
        """
        with self._opened(self._advice) as file:
            if not (durable and stat.S_ISREG(os.fstat(file).st_mode)):  # /dev/null, or a pipe
                _write(file, lines)
                return range(0)
            self._lock(file)
            size = os.fstat(file).st_size
            if torn := _torn_line(file, size, LONGEST_TORN_LINE if mend else 1):
                written_again = mend and len(torn) < LONGEST_TORN_LINE and b"\n" + torn in b"\n" + lines
                if written_again:
                    os.ftruncate(file, size := size - len(torn))
                else:
                    lines = b"\n" + lines
            try:
                _write(file, lines)
                sync(file)
            except OSError:
                with contextlib.suppress(OSError):
                    os.ftruncate(file, size)
                raise
            return range(size, size + len(lines))

    def _lock(self, file: int) -> None:
        """Lock the file. If `replace` has put another in its place meanwhile, the descriptor moves to that one."""
        lock(file, wait=True)
        while not (self.path.exists() and os.path.samestat(os.fstat(file), self.path.stat())):
            with self._opened() as newer:
                os.dup2(newer, file, inheritable=False)
            lock(file, wait=True)

    def replace(self, content: Callable[[], bytes | None]) -> None:
        """Replace the file in one step, unless `content` returns None. Runs that add lines wait meanwhile.

        Windows can't replace an open file, so there the caller must keep those runs away by another lock.
        """
        with contextlib.ExitStack() as held:
            self._lock(held.enter_context(self._opened()))
            if sys.platform == "win32":
                held.close()
            if (data := content()) is not None:
                try:
                    replace_file(self.path.resolve(), data, durable=True)
                except OSError as error:
                    raise StorageError(f"{self.path}: can't rewrite {self._role}: {error.strerror}") from None

    def take_back(self, place: range) -> None:
        """Undo an `append`, unless another has followed it."""
        if place:
            with contextlib.suppress(StorageError), self._opened() as file:
                lock(file, wait=True)
                if os.fstat(file).st_size == place.stop:
                    os.ftruncate(file, place.start)


def _torn_line(file: int, size: int, most: int) -> bytes:
    """Return what follows the last line end, or its last `most` bytes."""
    os.lseek(file, max(size - most, 0), os.SEEK_SET)
    return os.read(file, most).rpartition(b"\n")[2]


def _write(file: int, data: bytes) -> None:
    view = memoryview(data)
    while view:
        view = view[os.write(file, view) :]
