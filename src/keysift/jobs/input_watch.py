"""Notices a file of candidates that changes while a job reads it. Progress after that means nothing to a restore."""

from __future__ import annotations

import hashlib
import os
import time
from collections.abc import Callable, Iterable, Mapping, Sequence

from ..errors import InputError
from ..inputs.text.memory_file import MemoryFile
from ..store import checkpoint

Stamp = tuple[int, int, int]  # a file's time of change in nanoseconds, its size and its inode


class InputWatch:
    """Watches files by their stamps, and reads one again only if its stamp has changed."""

    def __init__(
        self, files: Sequence[str] = (), read_since: int = 0, notify: Callable[[str], None] = lambda _: None
    ) -> None:
        """`read_since` is when the job began to read the files, in nanoseconds of Unix time."""
        self._notify, self._changed = notify, False
        self._stamps = {os.path.abspath(path): _stamp(path) for path in files if not isinstance(path, MemoryFile)}
        for path, stamp in self._stamps.items():
            if stamp is not None and read_since < stamp[0] <= time.time_ns():
                self._note_change(path)

    def unchanged(self, fingerprints: Mapping[str, str]) -> bool:
        """Return whether every file has had its fingerprint at each call so far. The first change is reported."""
        for path, before in self._stamps.items():
            if not self._changed and (stamp := _stamp(path)) != before:
                self._stamps[path] = stamp
                if not _has_fingerprint(path, fingerprints[path]):
                    self._note_change(path)
        return not self._changed

    def _note_change(self, path: str) -> None:
        self._changed = True
        self._notify(f"{path} has changed during the job, so the checkpoint records no more progress.")

    def __contains__(self, path: str) -> bool:
        return path in self._stamps


def fingerprints_of(files: Iterable[str]) -> dict[str, str]:
    """Return each input's fingerprint: a file's by its absolute path, and a caller's list's by its name."""
    prints = {}
    for path in files:
        if isinstance(path, MemoryFile):
            prints[str(path)] = hashlib.sha256(path.data).hexdigest()
        else:
            prints[os.path.abspath(path)] = checkpoint.fingerprint(os.path.abspath(path))
    return prints


def _stamp(path: str) -> Stamp | None:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino


def _has_fingerprint(path: str, expected: str) -> bool:
    try:
        return checkpoint.fingerprint(path) == expected
    except InputError:
        return False
