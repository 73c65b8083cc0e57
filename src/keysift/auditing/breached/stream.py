"""The search of a list in any order: one pass, in memory that doesn't depend on its size."""

from __future__ import annotations

import contextlib
import itertools
import re

import numpy as np
from numpy.typing import NDArray

from ...errors import InputError
from ...inputs.text.textfile import TextFile
from .lines import GAP_LINES, KINDS, PREFIX_DIGITS, Answer, Lines, Stop, Wanted, kind_of, prefixes_of

PREFIXES = 16**PREFIX_DIGITS
PART_OF_A_HASH = re.compile(rb"[0-9A-Fa-f]{8}")
GAPS = "whole ranges of hashes are missing from it, as after a download that didn't finish"


class _Census:
    """Counts what a list holds, to tell whether it is whole."""

    def __init__(self) -> None:
        self.lines, self.damaged = dict.fromkeys(KINDS, 0), 0
        self._seen = {kind: np.zeros(PREFIXES, bool) for kind in KINDS}
        self._begun = False

    def add(self, lines: Lines) -> None:
        """Count the next lines. The very first may be a heading."""
        prefixes, whole = prefixes_of(lines.keys), 0
        for kind in KINDS:
            chosen = lines.having(kind)
            self._seen[kind][prefixes[chosen]] = True
            count = int(np.count_nonzero(chosen))
            self.lines[kind] += count
            whole += count
        self.damaged += len(lines) - whole
        if len(lines) and not self._begun:
            self._begun = True
            self.damaged -= not PART_OF_A_HASH.search(lines.texts.item(0))

    def in_gaps(self, kind: int, prefixes: NDArray[np.int64]) -> NDArray[np.bool_]:
        """Flag the prefixes that lie in a stretch which is too long to be empty by chance."""
        seen = self._seen[kind]
        edges = np.concatenate([[-1], np.flatnonzero(seen), [PREFIXES]])
        after = np.searchsorted(edges, prefixes)
        due = (edges[after] - edges[after - 1] - 1) * self.lines[kind] / PREFIXES
        return np.asarray(~seen[prefixes] & (due > GAP_LINES))


def search_stream(path: str, wanted: Wanted, stop: Stop) -> Answer:
    """Read a file or a pipe to its end, and return what it shows."""
    answer, census = Answer(), _Census()
    try:
        with contextlib.closing(TextFile(path).blocks()) as blocks:
            for lines in map(Lines.of, blocks):
                answer.listed.update(map(lines.digest, wanted.rows_in(lines.keys)))
                census.add(lines)
                if stop():
                    answer.faults.append("the audit was stopped before all of it was read")
                    break
    except InputError as error:
        answer.faults.append(str(error).removeprefix(f"{path}: "))
    answer.listed.intersection_update(wanted.digests)
    answer.kinds = {kind for kind in KINDS if census.lines[kind]}
    if census.damaged:
        answer.faults.append(f"it is damaged or cut short: no whole hash is on {census.damaged:,} of its lines")
    if not answer.faults:
        _add_absent(answer, wanted, census)
    return answer


def _add_absent(answer: Answer, wanted: Wanted, census: _Census) -> None:
    """Note the digests that an undamaged list would have had."""
    kinds = np.fromiter(map(kind_of, wanted.digests), int, len(wanted.digests))
    covered, missed = np.zeros(len(kinds), bool), False
    for kind in answer.kinds:
        in_gaps = census.in_gaps(kind, prefixes_of(wanted.keys))
        covered |= (kinds == kind) & ~in_gaps
        missed |= bool(in_gaps[kinds == kind].any())
    answer.absent = set(itertools.compress(wanted.digests, covered)) - answer.listed
    answer.faults += [GAPS] * missed
