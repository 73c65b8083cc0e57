"""A job's hash list, with what the potfile knows of it."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import NDArray

from ..engine.findings import Findings, Verifier
from ..events import Found, Loaded
from ..formats import find_format
from ..formats.definition import Format
from ..inputs import text
from ..inputs.hashlist import HashList, load_hashes
from ..job import Job
from ..native.hash_lines import TextIndex
from ..native.lines import decode_hex_words, split_lines
from ..native.strings import Strings, concatenate
from ..store.potfile import Potfile, spell


class Targets:
    def __init__(self, job: Job, notify: Callable[[str], None]) -> None:
        self.hashes: HashList = load_hashes(job.target, find_format(job.mode) if job.mode else None, job.username)
        self.potfile = Potfile(job.potfile) if job.use_potfile else None
        self.known: list[tuple[Format, NDArray[np.int32], Strings]] = []
        verifier = Verifier(self.hashes.hashes.item, notify)
        self.findings = Findings(
            len(self.hashes), verifier, lambda f, ids, words: self.known.append((f, ids, concatenate([words])))
        )
        if self.potfile and self.potfile.path.is_file() and self.potfile.path.stat().st_size:
            self._look_up(str(self.potfile.path))

    def _look_up(self, path: str) -> None:
        """An entry counts only for a format that it verifies against."""
        index = TextIndex(self.hashes.hashes)
        rows_of = [np.full(len(self.hashes), -1, np.int32) for _ in self.hashes.sets]
        for targets, rows in zip(self.hashes.sets, rows_of, strict=True):
            rows[targets.ids] = np.arange(len(targets), dtype=np.int32)
        for block in text.line_blocks(path):
            ids, passwords = index.matches(split_lines(block))
            passwords = concatenate([passwords])  # one line may match twice
            decode_hex_words(passwords)
            for targets, rows in zip(self.hashes.sets, rows_of, strict=True):
                if len(chosen := np.flatnonzero((rows[ids] >= 0) & ~self.findings.found[ids])):
                    self.findings.accept(targets, rows[ids[chosen]], passwords[chosen])

    def events(self, format_: Format, ids: NDArray[np.int32], passwords: Strings, known: bool) -> Iterator[Found]:
        return (self._event(format_, *pair, known) for pair in zip(ids.tolist(), passwords, strict=True))

    def _event(self, format_: Format, target: int, password: bytes, known: bool) -> Found:
        hashes = self.hashes
        line = hashes.canonical(target) + b":" + spell(password)
        return Found(format_.name, hashes.hashes.item(target), hashes.accounts(target), password, known, line)

    def known_events(self) -> Iterator[Found]:
        return (event for known in self.known for event in self.events(*known, known=True))

    @functools.cached_property
    def _known_places(self) -> NDArray[np.int32]:
        places = np.zeros((len(self.hashes), 2), np.int32)
        for number, (_, ids, _) in enumerate(self.known):
            places[ids, 0], places[ids, 1] = number, np.arange(len(ids))
        return places

    def known_event(self, target: int) -> Found:
        number, place = self._known_places[target].tolist()
        format_, _, passwords = self.known[number]
        return self._event(format_, target, passwords.item(place), True)

    def loaded(self) -> Loaded:
        formats = {targets.format.name: len(targets) for targets in self.hashes.sets}
        return Loaded(self.hashes.name, len(self.hashes), formats, self.findings.count, self.known_events)
