"""The search of a sorted list, which reads a few kilobytes for each digest.

No order is taken on trust. Samples from all over the file must ascend, and so must every line that a search reads.
"""

from __future__ import annotations

import itertools
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .lines import GAP_LINES, KINDS, Answer, Keys, Lines, Stop, Wanted, keys_of, kind_of
from .stream import GAPS

WINDOW = 2048  # bytes that are read at a time
SAMPLES, DIGESTS_AT_ONCE, READERS = 2048, 2048, 4
ESTIMATES = 6  # of a digest's place from its value; after so many, the search halves what is left
HIGHEST = np.iinfo(np.uint64).max

Offsets = NDArray[np.int64]


class NotSorted(Exception):
    """A part of the file is out of order or damaged, so only reading all of it can tell what it holds."""


class _Windows(NamedTuple):
    """Whole lines from several places of the file."""

    lines: Lines
    rows: NDArray[np.intp]  # where each window begins, and the last one ends
    starts: Offsets
    ends: Offsets

    @property
    def first(self) -> Keys:
        return self.lines.keys[self.rows[:-1]]

    @property
    def last(self) -> Keys:
        return self.lines.keys[self.rows[1:] - 1]


def _read(path: str, places: Offsets, lows: Offsets, highs: Offsets) -> _Windows:
    """Read a window around each place, within its bounds, which are the starts of lines. Each must be in order."""
    pieces, starts = [], []
    beginnings = np.maximum(np.minimum(places - WINDOW // 2, highs - WINDOW), lows)
    with open(path, "rb", buffering=0) as file:
        for at, low, high in zip(beginnings.tolist(), lows.tolist(), highs.tolist(), strict=True):
            file.seek(at)
            data = file.read(min(WINDOW, high - at))
            head = data.find(b"\n") + 1 if at > low else 0
            pieces.append(data[head : data.rfind(b"\n") + 1 if at + WINDOW < high else None])
            starts.append(at + head)
    lines, rows = Lines.of_pieces(pieces)
    falls = np.flatnonzero(lines.keys[1:] < lines.keys[:-1]) + 1
    if not np.diff(rows).all() or not np.isin(falls, rows).all():
        raise NotSorted
    offsets = np.array(starts, np.int64)
    return _Windows(lines, rows, offsets, offsets + np.fromiter(map(len, pieces), np.int64, len(pieces)))


@dataclass(frozen=True)
class SortedFile:
    """A file whose samples are in order."""

    path: str
    kind: int
    lines: float  # as the samples suggest
    offsets: Offsets  # of the file's start, each sample's first line, and the file's end
    keys: Keys  # at those places

    @staticmethod
    def sample(path: str, size: int, start: int = 0) -> SortedFile:
        """Sample the file from `start` on, or raise NotSorted.

        The samples lie closer towards both ends, where lines of another origin would have been added.
        """
        near = 2 * WINDOW << np.arange(max(size // SAMPLES // WINDOW, 1).bit_length())
        spread = np.linspace(start, size, SAMPLES).astype(np.int64)
        inner = np.concatenate([spread, start + near, size - near]) // (2 * WINDOW) * (2 * WINDOW)
        inner = inner[(inner >= start + 2 * WINDOW) & (inner <= size - 2 * WINDOW)]  # so that no two overlap
        places = np.array([start, *np.unique(inner), size])
        windows = _read(path, places, np.full_like(places, start), np.full_like(places, size))
        lines, kind = windows.lines, int(windows.lines.digits[0])
        if kind not in KINDS or not lines.having(kind).all() or (windows.first[1:] < windows.last[:-1]).any():
            raise NotSorted
        count = size * len(lines) / int((windows.ends - windows.starts).sum())
        keys = np.concatenate([np.zeros(1, np.uint64), windows.first, np.full(1, HIGHEST, np.uint64)])
        return SortedFile(path, kind, count, np.array([start, *windows.starts, size]), keys)

    def search(self, wanted: Wanted, stop: Stop) -> Answer:
        """Return what the file shows, or raise NotSorted."""
        digests = [digest for digest in wanted.digests if kind_of(digest) == self.kind]
        batches = [digests[at : at + DIGESTS_AT_ONCE] for at in range(0, len(digests), DIGESTS_AT_ONCE)]
        answer = Answer(kinds={self.kind}, sampled=True)
        with ThreadPoolExecutor(READERS) as readers:
            for part in readers.map(lambda batch: Answer() if stop() else self._search(batch), batches):
                answer.listed |= part.listed
                answer.absent |= part.absent
        if len(answer.listed) + len(answer.absent) < len(digests):
            answer.faults.append("the audit was stopped before all was looked up in it" if stop() else GAPS)
        return answer

    def _search(self, digests: list[bytes]) -> Answer:
        """Narrow each digest's place down, until the lines on both sides of it have been read."""
        keys, listed = keys_of(digests), set[bytes]()
        sample = np.searchsorted(self.keys[:-1], keys, "right")
        lows, highs = self.offsets[sample - 1], self.offsets[sample]
        below, above = self.keys[sample - 1], self.keys[sample]  # the nearest keys that have been read
        for turn in itertools.count():
            if not len(left := np.flatnonzero(lows < highs)):
                break
            key, low, high = keys[left], lows[left], highs[left]
            share = (key - below[left]) / np.maximum(above[left] - below[left], 1) if turn < ESTIMATES else 0.5
            windows = _read(self.path, low + ((high - low) * share).astype(np.int64), low, high)
            lines, tops = windows.lines, windows.rows[:-1]
            misplaced = (windows.first < below[left]) | (windows.last > above[left])
            if misplaced.any() or not lines.having(self.kind).all():
                raise NotSorted
            sought = np.repeat(key, np.diff(windows.rows))
            listed.update(map(lines.digest, np.flatnonzero(lines.keys == sought).tolist()))
            smaller = np.maximum.reduceat(np.where(lines.keys <= sought, lines.keys, 0), tops)
            larger = np.minimum.reduceat(np.where(lines.keys >= sought, lines.keys, HIGHEST), tops)
            below[left], above[left] = np.maximum(below[left], smaller), np.minimum(above[left], larger)
            lows[left] = np.where(key >= windows.first, windows.ends, low)
            highs[left] = np.where(key <= windows.last, windows.starts, high)
        met = ((below == keys) | (above == keys)) & (keys > 0) & (keys < HIGHEST)  # the file's ends have these two
        if not listed.issuperset(itertools.compress(digests, met)):
            raise NotSorted  # another hash begins with the same 16 digits, and the order was checked no further
        covered = (above - below) / float(HIGHEST) * self.lines <= GAP_LINES
        return Answer(listed.intersection(digests), set(itertools.compress(digests, covered)) - listed)
