"""A list of breached hashes as the user names it: its checks at the start, and the choice of how to search it."""

from __future__ import annotations

import codecs
import contextlib
import os
import time
from dataclasses import dataclass

from ...errors import InputError
from ...inputs.text import textfile
from ...inputs.text.memory_file import MemoryFile
from .folder import Folder
from .lines import KINDS, Answer, Lines, Stop, Wanted
from .sorted_file import NotSorted, SortedFile
from .stream import search_stream

READ_WHOLE = 1 << 28  # bytes; up to this size a pass takes about a second, and proves what samples only suggest
TIMED_BYTES = 1 << 24
DISK_SPEED = 400e6  # bytes a second that are counted on; the part that was timed may have been in the cache
SEEK_SECONDS, FILE_SECONDS = 6e-5, 1.5e-4  # for one digest
MARGIN = 2  # for the part of a pass that isn't timed


@dataclass(frozen=True)
class BreachList:
    """A file, a folder or a pipe of breached hashes."""

    path: str
    kinds: frozenset[int]  # that it may hold
    index: Folder | SortedFile | None = None  # what saves reading all of it
    pass_seconds: float = 0.0

    @staticmethod
    def open(path: str) -> BreachList:
        """Look at the list, or raise InputError if it is none. A pipe can be read only once, so it is left alone."""
        if not isinstance(path, MemoryFile):
            if os.path.isdir(path):
                folder = Folder.open(path)
                return BreachList(path, _some(path, folder.kinds()), folder)
            if path == textfile.STANDARD_INPUT or (os.path.exists(path) and not os.path.isfile(path)):
                return BreachList(path, frozenset(KINDS))
        file = textfile.TextFile(path)
        kinds, seconds = _read_start(path, file)
        size = file.source.size or 0
        if size > READ_WHOLE and not (file.source.compression or file.encoding or isinstance(path, MemoryFile)):
            with contextlib.suppress(NotSorted, OSError):
                index = SortedFile.sample(path, size, len(codecs.BOM_UTF8) * file.marked)
                return BreachList(path, frozenset([index.kind]), index, seconds)
        return BreachList(path, kinds if file.source.ended else frozenset(KINDS), None, seconds)

    @property
    def name(self) -> str:
        return str(textfile.label(self.path))

    def seconds(self, digests: int) -> float:
        """Return how long a search for so many digests should take."""
        if self.index is None:
            return self.pass_seconds
        return digests * (FILE_SECONDS if isinstance(self.index, Folder) else SEEK_SECONDS)

    def search(self, wanted: Wanted, stop: Stop) -> Answer:
        """Return what the list shows. Whatever goes wrong is among the answer's faults."""
        if self.index is not None:
            with contextlib.suppress(NotSorted, OSError):
                return self.index.search(wanted, stop)
        return search_stream(self.path, wanted, stop)


def _some(path: str, kinds: set[int]) -> frozenset[int]:
    if not kinds:
        raise InputError(
            f"--breached {path}: it holds no lines of NT or SHA-1 hashes, such as HASH:count."
            " Give a list of plain passwords with --wordlist"
        )
    return frozenset(kinds)


def _read_start(path: str, file: textfile.TextFile) -> tuple[frozenset[int], float]:
    """Read the start of a file. Return the kinds of hash there, and the seconds that all of it should take."""
    kinds: set[int] = set()
    source, began = file.source, None
    with contextlib.closing(source):
        try:
            for lines in map(Lines.of, file.blocks()):
                kinds.update(kind for kind in KINDS if lines.having(kind).any())
                began = began or time.monotonic()  # the first block also loads the compiled code
                if source.unpacked > TIMED_BYTES and not source.ended:
                    break
        except InputError:
            if not kinds:  # or else it is of some use, and the search reports the damage
                raise
    size = source.size or 0
    timed = (time.monotonic() - (began or 0)) * size / max(source.consumed, 1)
    return _some(path, kinds), max(timed * MARGIN, size / DISK_SPEED)
