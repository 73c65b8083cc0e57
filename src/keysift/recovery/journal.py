"""The file that remembers a recovery's hints, and which of their guesses were tried. It is a secret.

It is JSON, an object a line, and only grows. The first line has `kind` and `version`. Each later one has `hints`; or
`candidate`, a password in hex; or `lock` and `tried`, which is the base 64 of 8 bytes of BLAKE2b for each guess. As it
names the guesses themselves, it stays true if their order changes. A line that a crash has torn is passed over.
"""

from __future__ import annotations

import base64
import hashlib
import json
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import InputError, StorageError
from ..store.appended_file import AppendedFile
from .hints import checked

KIND, VERSION = "keysift hints", 1
Digests = NDArray[np.uint64]


def digests_of(guesses: Iterable[bytes]) -> Digests:
    """Return the numbers that stand for these guesses."""
    return np.frombuffer(b"".join(hashlib.blake2b(guess, digest_size=8).digest() for guess in guesses), "<u8")


class Journal:
    """What a recovery knows from its earlier runs. Without a path, it forgets all at the end."""

    def __init__(self, path: Path | None) -> None:
        """Read the file, if there is one."""
        self.hints: tuple[str, ...] = ()  # in the order in which they were given
        self.candidates: list[bytes] = []  # passwords that can't be proven
        self._tried: dict[str, list[Digests]] = defaultdict(list)
        self._file = None if path is None else AppendedFile(path, "the hints")
        self._begun = False
        for line in self._file.whole_lines() if self._file else ():
            try:
                record = json.loads(line)
            except (ValueError, RecursionError):
                continue
            try:
                self._take_up(record, str(path))
            except (ValueError, TypeError, KeyError, AttributeError, InputError):
                raise StorageError(f"{path}: not a file of keysift's hints, or a damaged one") from None

    def _take_up(self, record: dict[str, Any], name: str) -> None:
        if not self._begun:
            if record["kind"] != KIND:
                raise ValueError
            if record["version"] != VERSION:
                raise StorageError(f"{name}: hints of version {record['version']}, which need a newer keysift")
            self._begun = True
        elif "hints" in record:
            self.hints = checked([*self.hints, *record["hints"]])
        elif "candidate" in record:
            self.candidates.append(bytes.fromhex(record["candidate"]))
        else:
            self._tried[record["lock"]].append(np.frombuffer(base64.b64decode(record["tried"]), "<u8"))

    def _append(self, **record: object) -> None:
        if self._file is not None:
            records = [record] if self._begun else [{"kind": KIND, "version": VERSION}, record]
            self._file.append("".join(json.dumps(each) + "\n" for each in records).encode())
            self._begun = True

    def add_hints(self, hints: Iterable[str]) -> None:
        every = checked([*self.hints, *hints])
        if new := every[len(self.hints) :]:
            self._append(hints=new)
        self.hints = every

    def add_candidate(self, password: bytes) -> None:
        if password not in self.candidates:
            self._append(candidate=password.hex())
            self.candidates.append(password)

    def add_tried(self, lock: str, digests: Digests) -> None:
        if len(digests):
            self._append(lock=lock, tried=base64.b64encode(digests.tobytes()).decode())
            self._tried[lock].append(digests)

    def tried(self, lock: str) -> Digests:
        """Return the guesses that were tried on a lock, sorted."""
        return np.sort(np.concatenate([np.empty(0, "<u8"), *self._tried[lock]]))

    def count(self, lock: str) -> int:
        """Return how many guesses were tried on a lock."""
        return sum(map(len, self._tried[lock]))
