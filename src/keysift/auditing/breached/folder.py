"""The search of a folder that has a file for each prefix of five digits. Only the files that matter are read."""

from __future__ import annotations

import contextlib
import itertools
import os
import re
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from ...errors import InputError
from ...inputs.text import textfile
from ...inputs.text.source import unreadable
from ...native.strings import SLACK
from .lines import GAP_LINES, KINDS, PREFIX_DIGITS, PREFIX_SHIFT, Answer, Lines, Stop, Wanted, kind_of, prefixes_of

PREFIX_FILE = re.compile(rf"([0-9A-Fa-f]{{{PREFIX_DIGITS}}})((?:\.\w+)*)")
PLAIN_START = re.compile(rb"[0-9A-Fa-f]{4}")
FILES_SAMPLED, FILES_AT_ONCE, READERS = 64, 128, 4
LARGEST_FILE = 1 << 21  # the real ones have about 40 KB
PREFIX_SPAN = 1 << PREFIX_SHIFT


@dataclass(frozen=True)
class Folder:
    """A folder of prefix files. Their lines may hold whole hashes, or what follows the prefix."""

    path: str
    endings: tuple[str, ...]  # that its files' names may have
    prefixes: tuple[str, ...]  # of a few of its files

    @staticmethod
    def open(path: str) -> Folder:
        """Look at a few of the files, or raise InputError if there is none."""
        try:
            with os.scandir(path) as entries:
                names = filter(None, (PREFIX_FILE.fullmatch(entry.name) for entry in entries))
                sample = list(itertools.islice(names, FILES_SAMPLED))
        except OSError as error:
            raise unreadable(path, error) from None
        if not sample:
            raise InputError(f"--breached {path}: no file in this folder is named by a prefix, as 21BD1.txt is")
        endings = dict.fromkeys([".txt", "", *(name[2] for name in sample)])
        return Folder(path, tuple(endings), tuple(name[1] for name in sample))

    def kinds(self) -> set[int]:
        """Return the kinds of hash in the sampled files."""
        lines, _ = Lines.of_pieces([self._text(prefix) for prefix in self.prefixes])
        return {kind for kind in KINDS if (lines.having(kind) | lines.having(kind - PREFIX_DIGITS)).any()}

    def search(self, wanted: Wanted, stop: Stop) -> Answer:
        """Return what the folder shows."""
        answer = Answer(kinds=self.kinds())
        by_prefix: dict[str, list[bytes]] = defaultdict(list)
        for digest in (digest for digest in wanted.digests if kind_of(digest) in answer.kinds):
            by_prefix[digest.hex()[:PREFIX_DIGITS]].append(digest)
        files = list(by_prefix.items())
        batches = [dict(files[at : at + FILES_AT_ONCE]) for at in range(0, len(files), FILES_AT_ONCE)]
        with ThreadPoolExecutor(READERS) as readers:
            for part in readers.map(lambda batch: Answer() if stop() else self._search(batch, wanted), batches):
                answer.listed |= part.listed
                answer.absent |= part.absent
        settled = answer.listed | answer.absent
        if lacking := sum(not settled.issuperset(digests) for _, digests in files):
            fault = f"{lacking:,} of the {len(files):,} files needed from it are missing, empty or damaged"
            answer.faults.append("the audit was stopped before all was looked up in it" if stop() else fault)
        return answer

    def _text(self, prefix: str) -> bytes:
        """Return a prefix's file as plain text, or nothing if it can't be read."""
        for ending, name in itertools.product(self.endings, (prefix.upper(), prefix.lower())):
            path = os.path.join(self.path, name + ending)
            with contextlib.suppress(OSError, InputError), open(path, "rb", buffering=0) as file:
                if os.fstat(file.fileno()).st_size > LARGEST_FILE:
                    return b""
                data = file.read()
                return data if PLAIN_START.match(data) else textfile.read_whole(path)[:-SLACK].tobytes()
        return b""

    def _search(self, by_prefix: dict[str, list[bytes]], wanted: Wanted) -> Answer:
        prefixes = list(by_prefix)
        lines, rows = Lines.of_pieces([self._text(prefix) for prefix in prefixes])
        counts = np.diff(rows)
        own_prefix = np.repeat(np.array([int(prefix, 16) for prefix in prefixes], np.int64), counts)
        is_suffix = np.logical_or.reduce([lines.digits == kind - PREFIX_DIGITS for kind in KINDS])
        completed = (own_prefix << PREFIX_SHIFT).view(np.uint64) | lines.keys >> np.uint64(64 - PREFIX_SHIFT)
        keys = np.where(is_suffix, completed, lines.keys)
        hits = wanted.rows_in(keys)
        seen = {lines.digest(row, f"{own_prefix[row]:05x}" if is_suffix[row] else "") for row in hits}
        in_place = prefixes_of(keys) == own_prefix
        sound = {kind: (lines.having(kind) | lines.having(kind - PREFIX_DIGITS)) & in_place for kind in KINDS}
        answer = Answer()
        for digests, start, end in zip(by_prefix.values(), rows[:-1].tolist(), rows[1:].tolist(), strict=True):
            for digest in digests:
                if digest in seen:
                    answer.listed.add(digest)
                elif end > start and sound[kind_of(digest)][start:end].all():
                    is_cut_off = _is_cut_off(digest, int(keys[start:end].max()), end - start)
                    answer.absent.update([] if is_cut_off else [digest])
        return answer


def _is_cut_off(digest: bytes, highest: int, lines: int) -> bool:
    """Tell whether a file ends before the digest's place, and too early for that to be chance."""
    due = lines * (PREFIX_SPAN / (highest % PREFIX_SPAN + 1) - 1)
    return int.from_bytes(digest[:8]) > highest and lines > GAP_LINES and due > GAP_LINES
