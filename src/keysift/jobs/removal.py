"""`--remove`: takes cracked lines out of the hash file."""

from __future__ import annotations

import os
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError, StorageError
from ..inputs.accounts.hashlist import HashList
from ..inputs.accounts.rewrite import without_lines
from ..paths import replace_file
from ..store.checkpoint import fingerprint


class Remover:
    """The rewriter of a hash file for `--remove`.

    It is made before the file is loaded, so that a file that can't be rewritten is refused before any work.
    """

    def __init__(self, path: str) -> None:
        if not os.path.isfile(path):
            raise InputError("--remove needs the hashes in a file")
        without_lines(path, [])
        self._path, self._fingerprint = path, fingerprint(path)
        self._removed = np.empty(0, np.int32)  # the lines that are gone, as the loaded file numbered them

    def remove(self, hashes: HashList, delivered: NDArray[np.bool_]) -> bool:
        """Remove the lines of the targets whose passwords are `delivered`, and return whether there were any.

        A line stays while any hash on it is uncracked, and so does every line that gave no target.
        """
        cracked = delivered[hashes.entry_targets]
        lines = np.setdiff1d(hashes.entry_lines[cracked], hashes.entry_lines[~cracked])
        if not len(new := np.setdiff1d(lines, self._removed)):
            return False
        if fingerprint(self._path) != self._fingerprint:
            raise InputError(f"{self._path} changed during the job, so --remove has left it alone")
        try:
            places = new - np.searchsorted(self._removed, new)
            replace_file(Path(self._path).resolve(), without_lines(self._path, places.tolist()), durable=True)
        except OSError as error:
            raise StorageError(f"{self._path}: --remove can't rewrite it: {error.strerror}. It is unchanged") from None
        self._removed, self._fingerprint = lines, fingerprint(self._path)
        return True
