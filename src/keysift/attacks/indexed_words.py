"""A wordlist that can be read at any place: in memory while it is small, and then in a temporary file."""

from __future__ import annotations

import bisect
import functools
import tempfile
import threading
import weakref
from collections.abc import Iterator

import numpy as np

from ..errors import StorageError
from ..native.packing import LONGEST_PASSWORD
from ..native.strings import Strings
from .space import Axis, pieces
from .words import WordSource, gathered

IN_MEMORY = 128 << 20
CHUNKS_CACHED = 4
SMALLEST_CHUNK = 4 << 20  # bytes; the first list is packed and sent to the device again for each chunk


class IndexedWords:
    """The words of a source, stored in chunks so that they can be fetched by number."""

    def __init__(self, source: WordSource) -> None:
        self._file = tempfile.SpooledTemporaryFile(IN_MEMORY)  # noqa: SIM115
        weakref.finalize(self, self._file.close)
        self._lock = threading.Lock()
        self._chunk = functools.lru_cache(CHUNKS_CACHED)(self._read)
        self._firsts, self._places = [0], list[int]()
        self.longest = 0
        for words in filter(len, gathered(source.chunks(), SMALLEST_CHUNK)):
            self._firsts.append(self._firsts[-1] + len(words))
            self._places.append(self._file.tell())
            self.longest = max(self.longest, int(words.lengths.max(initial=0, where=words.lengths <= LONGEST_PASSWORD)))
            try:
                for column in words.columns:
                    np.save(self._file, column)
            except OSError as error:
                raise StorageError(f"no room for the second wordlist in {tempfile.gettempdir()}: {error}") from None
        self.size = self._firsts[-1]
        self.order = f"{self.size} words"

    def _read(self, number: int) -> Strings:
        with self._lock:
            self._file.seek(self._places[number])
            return Strings(*(np.load(self._file) for _ in range(3)))

    def cuts(self, numbers: range, size: int) -> Iterator[range]:
        """Split the numbers into runs of at most `size` that each lie in one chunk."""
        start = numbers.start
        while start < numbers.stop:
            stop = min(self._firsts[bisect.bisect_right(self._firsts, start)], numbers.stop)
            yield from pieces(range(start, stop), size)
            start = stop

    def strings(self, numbers: Axis) -> Strings:
        """Return the words of these numbers, which lie in one chunk."""
        chunk = bisect.bisect_right(self._firsts, numbers.first) - 1
        return numbers.pick(self._chunk(chunk), self._firsts[chunk])
