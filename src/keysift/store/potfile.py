"""The potfile, in hashcat's format: a line `hash:password` for each hash that was ever found."""

from __future__ import annotations

import contextlib
import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from ..errors import StorageError
from ..paths import data_folder, replace_file
from ..system.files import open_private
from .appended_file import NOT_SAVED, AppendedFile
from .locks import lock, lock_path

UNPRINTABLE, LIKE_HEX = r"\x00-\x1f\x7f-\x9f\udc80-\udcff", r"\A\$HEX\[([0-9a-fA-F]{2})*\]\Z"
NEEDS_HEX = re.compile(rf"[{UNPRINTABLE}]|{LIKE_HEX}")
ENTRY_NEEDS_HEX = re.compile(rf"[{UNPRINTABLE}\ufeff]|{LIKE_HEX}")  # editors and other readers drop a byte-order mark


def spell(password: bytes, separator: bytes = b":", needs_hex: re.Pattern[str] = NEEDS_HEX) -> bytes:
    """Return the password as it is, if that is plain text that can't be misread, and otherwise as `$HEX[..]`."""
    if separator in password or needs_hex.search(password.decode(errors="surrogateescape")):
        return b"$HEX[%b]" % password.hex().encode()
    return password


def removal_mark_path() -> Path:
    """Return the file of random bytes that change whenever entries are taken out of a potfile.

    A comparison of audits must not take a password that was removed for one that was changed.
    """
    return data_folder() / "last-removal"


class Potfile:
    """The writer of a potfile: the one at `path`, or else the default one."""

    def __init__(self, path: str | None, separator: str = ":") -> None:
        self.path = Path(path) if path else data_folder() / "keysift.potfile"
        self._separator, self._file = separator.encode(), AppendedFile(self.path, "the potfile", NOT_SAVED)

    def prepare(self) -> None:
        """Create the file and its folder, so that a bad path fails before the search."""
        with contextlib.suppress(OSError):  # opening the file reports it
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._file.prepare()

    def append(self, entries: Iterable[tuple[bytes, bytes]]) -> None:
        """Add hashes and their passwords, and return once they are on the disk."""
        separator = self._separator
        lines = (hash_ + separator + spell(word, separator, ENTRY_NEEDS_HEX) + b"\n" for hash_, word in entries)
        with self._turn():
            self._file.append(b"".join(lines))

    def replace(self, content: Callable[[], bytes | None]) -> None:
        """Replace the entries by fewer, unless `content` returns None. Runs that find passwords wait meanwhile."""

        def marked() -> bytes | None:
            if (data := content()) is not None:
                try:
                    replace_file(removal_mark_path(), os.urandom(8).hex().encode(), durable=True)
                except OSError as error:
                    raise StorageError(f"{removal_mark_path()}: can't write it: {error.strerror}") from None
            return data

        with self._turn():
            self._file.replace(marked)

    @contextlib.contextmanager
    def _turn(self) -> Iterator[None]:
        """On Windows, hold a lock beside the potfile: one on the file itself can't be held while it is replaced."""
        with contextlib.ExitStack() as held:
            if sys.platform == "win32" and self.path.is_file():
                with contextlib.suppress(OSError):  # in a folder that can't be written to, nobody replaces it
                    held.callback(os.close, descriptor := open_private(lock_path(self.path.resolve()), os.O_RDWR))
                    lock(descriptor, wait=True)
            yield
