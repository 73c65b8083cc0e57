"""The potfile, in hashcat's format: a line `hash:password` for each hash that was ever found."""

from __future__ import annotations

import contextlib
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from ..errors import StorageError
from ..paths import data_folder
from .locks import lock

NEEDS_HEX = re.compile(r"[\x00-\x1f\x7f-\x9f\udc80-\udcff]|\A\$HEX\[([0-9a-fA-F]{2})*\]\Z")


def spell(password: bytes, separator: bytes = b":") -> bytes:
    """As it is, if that is plain text that can't be misread; otherwise as `$HEX[..]`."""
    if separator in password or NEEDS_HEX.search(password.decode(errors="surrogateescape")):
        return b"$HEX[%b]" % password.hex().encode()
    return password


class Potfile:
    def __init__(self, path: str | None, separator: str = ":") -> None:
        self.separator = separator.encode()
        self.path = Path(path) if path else data_folder() / "keysift.potfile"

    @contextlib.contextmanager
    def _opened(self, consequence: str) -> Iterator[int]:
        try:
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            descriptor = os.open(self.path, os.O_RDWR | os.O_APPEND | os.O_CREAT | getattr(os, "O_BINARY", 0), 0o600)
            try:
                yield descriptor
            finally:
                os.close(descriptor)
        except OSError as error:
            raise StorageError(f"{self.path}: can't write the potfile: {error.strerror}. {consequence}") from None

    def prepare(self) -> None:
        """Fail now, rather than at the first password."""
        with self._opened("Choose another with --potfile-path, or none with --potfile-disable"):
            pass

    def append(self, entries: Iterable[tuple[bytes, bytes]]) -> None:
        """Hashes and their passwords. Returns once they are on the disk."""
        data = b"".join(hash_ + self.separator + spell(word, self.separator) + b"\n" for hash_, word in entries)
        with self._opened("A password was found but not saved; make room, then go on with --restore") as descriptor:
            lock(descriptor, wait=True)
            if size := os.fstat(descriptor).st_size:
                os.lseek(descriptor, size - 1, os.SEEK_SET)
                if os.read(descriptor, 1) != b"\n":  # a crash tore the last line
                    data = b"\n" + data
            view = memoryview(data)
            while view:
                view = view[os.write(descriptor, view) :]
            if self.path.is_file():  # not /dev/null
                os.fsync(descriptor)
