"""`--outfile-check-dir`: stops searching for the hashes that other programs have cracked."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Callable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError
from ..inputs.text.textfile import TextFile
from ..native.lines import split_lines
from ..native.pot_lines import DigestIndex
from ..native.strings import Strings
from .targets import Targets

MOST_FIELDS = 16  # of a hash


class OtherResults:
    """The watcher of a folder of other programs' output files.

    Their passwords aren't checked, since Hashtopolis writes a placeholder there. So these hashes give no result, no
    potfile entry and no `--remove`. `withdrawn` flags them.
    """

    def __init__(self, folder: Path, targets: Targets, separator: str, notify: Callable[[str], None]) -> None:
        if folder.exists() and not folder.is_dir():
            raise InputError(f"--outfile-check-dir {folder}: it is not a folder")
        self._folder, self._targets, self._separator, self._notify = folder, targets, separator.encode(), notify
        self._seen: set[tuple[Path, int, int]] = set()  # with the size and the time of its last change
        self.withdrawn = np.zeros(len(targets.hashes), np.bool_)

    def check(self) -> None:
        """Read the files that are new or have changed."""
        for path in self._folder.glob("*"):
            try:
                status = path.stat()
                if path.is_file() and (version := (path, status.st_size, status.st_mtime_ns)) not in self._seen:
                    self._seen.add(version)
                    self._read(path)
            except FileNotFoundError:  # its writer has taken it away
                continue
            except (OSError, InputError) as error:
                self._notify(f"--outfile-check-dir: {error}")

    def _read(self, path: Path) -> None:
        count = 0
        for block in TextFile(str(path), lenient=True).blocks():
            ids = self._targets.found_targets.withdraw(self._listed(list(split_lines(block))))
            self.withdrawn[ids] = True
            count += len(ids)
        if count:
            self._notify(f"{path} lists {count:,} of the hashes as cracked elsewhere, so their search ends.")

    @functools.cached_property
    def _index(self) -> DigestIndex:
        return DigestIndex(self._targets.hashes.hashes, ord(self._separator))

    def _listed(self, lines: list[bytes]) -> NDArray[np.int32]:
        """Return the targets that a line begins with. A password may follow."""
        separator, starts = self._separator, set[bytes]()
        for line in lines:
            starts.update(itertools.accumulate(line.split(separator, MOST_FIELDS), lambda a, b: a + separator + b))
        ids = np.unique(self._index.matches(Strings.of(line + separator for line in lines))[0]).astype(np.int32)
        spellings = zip(*self._targets.hashes.spellings(ids), strict=True)
        return ids[np.array([not starts.isdisjoint(both) for both in spellings], np.bool_)]
