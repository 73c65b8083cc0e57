"""Notices when a file changes while a job reads it."""

from __future__ import annotations

import os
import zlib

from ...errors import InputError
from .source import unreadable

SAMPLES, SAMPLE_SIZE = 16, 4096


class Snapshot:
    """A regular file as it was when the job began."""

    def __init__(self, path: str) -> None:
        self.path = path
        try:
            self._status = os.stat(path)
            self.size = self._status.st_size
            self._checksum = self._sampled()
        except OSError as error:
            raise unreadable(path, error) from None

    def _sampled(self) -> int:
        """Return a checksum of pieces from all over the first `size` bytes."""
        checksum, last = 0, max(self.size - SAMPLE_SIZE, 0)
        with open(self.path, "rb", buffering=0) as file:
            for place in sorted({last * sample // (SAMPLES - 1) for sample in range(SAMPLES)}):
                file.seek(place)
                checksum = zlib.crc32(file.read(min(SAMPLE_SIZE, self.size)), checksum)
        return checksum

    def check(self) -> bool:
        """Return whether the file has grown at its end. Any other change is an error."""
        try:
            now = os.stat(self.path)
            written = now.st_size == self.size and now.st_mtime_ns != self._status.st_mtime_ns
            if not os.path.samestat(now, self._status):
                change = "replaced"
            elif now.st_size < self.size:
                change = "cut short"
            elif written or self._sampled() != self._checksum:
                change = "rewritten"
            else:
                return now.st_size > self.size
        except FileNotFoundError:
            change = "removed"
        except OSError as error:
            raise unreadable(self.path, error) from None
        raise InputError(f"{self.path}: it was {change} during the run, so the search is not complete")
