"""`--remove`: takes cracked lines out of the hash file."""

from __future__ import annotations

import os
from pathlib import Path

import numpy as np

from ..errors import InputError, StorageError
from ..inputs.rewrite import without_lines
from ..paths import replace_file
from ..store.checkpoint import fingerprint
from .targets import Targets


class Remover:
    """Made before the file is loaded, so that a file that can't be rewritten is refused before any work."""

    def __init__(self, path: str) -> None:
        if not os.path.isfile(path):
            raise InputError("--remove needs the hashes in a file")
        without_lines(path, [])
        self._path, self._fingerprint = path, fingerprint(path)

    def remove(self, targets: Targets) -> None:
        """A line stays while any hash on it is uncracked, and so does every line that gave no target."""
        hashes = targets.hashes
        cracked = targets.cracked[hashes.entry_targets]
        if not len(lines := np.setdiff1d(hashes.entry_lines[cracked], hashes.entry_lines[~cracked])):
            return
        if fingerprint(self._path) != self._fingerprint:
            raise InputError(f"{self._path} changed during the job, so --remove has left it alone")
        try:
            replace_file(Path(self._path).resolve(), without_lines(self._path, lines.tolist()), durable=True)
        except OSError as error:
            raise StorageError(f"{self._path}: --remove can't rewrite it: {error.strerror}. It is unchanged") from None
