"""The check of an audit's hashes and cracked passwords against the lists."""

from __future__ import annotations

import contextlib
import hashlib
import threading
import time
from collections.abc import Iterable, Iterator, Sequence

from ...formats import references
from ...formats.targets import TargetSet
from ..result import LISTED_FORMATS, Breaches, Entry
from .lines import KINDS, NT, SHA1, Wanted, kind_of
from .lists import BreachList

HASHING_SECONDS = 3e-5  # for each hash, to gather its digests
PATIENCE = 3.0  # seconds; an audit that was interrupted still gets a check that is this quick


class BreachCheck:
    """The lists of one audit."""

    def __init__(self, paths: Sequence[str], cancelled: threading.Event) -> None:
        """Open the lists, so that a bad one fails before any time is spent."""
        self._lists, self._cancelled = list(map(BreachList.open, dict.fromkeys(paths))), cancelled
        self.was_stopped = False

    def seconds(self, hashes: int) -> float:
        """Return how long the check of so many hashes should take."""
        return sum(hashes * HASHING_SECONDS + each.seconds(hashes) for each in self._lists)

    def run(self, sets: Iterable[TargetSet], entries: Sequence[Entry], encoding: str) -> Breaches:
        """Look up the stored digests and the known passwords, which were hashed in this `encoding`."""
        kinds = {kind for each in self._lists for kind in each.kinds}
        stored = dict(_stored_digests(sets))
        subjects: list[tuple[int | bytes, bytes]] = list(stored.items())
        subjects += _password_digests(entries, stored, kinds, encoding)
        wanted = Wanted({digest for _, digest in subjects if kind_of(digest) in kinds})
        earliest_stop = time.monotonic() + PATIENCE

        def stop() -> bool:
            self.was_stopped = self._cancelled.is_set() and time.monotonic() > earliest_stop
            return self.was_stopped

        answers = [each.search(wanted, stop) for each in self._lists]
        listed = {digest for answer in answers for digest in answer.listed}
        absent = {digest for answer in answers for digest in answer.absent}
        named = [(each.name, answer) for each, answer in zip(self._lists, answers, strict=True)]
        return Breaches(
            lists=tuple(name for name, _ in named),
            kinds=tuple(name for kind, name in KINDS.items() if any(kind in answer.kinds for answer in answers)),
            listed={subject for subject, digest in subjects if digest in listed},
            absent={subject for subject, digest in subjects if digest in absent},
            faults=tuple(f"{name}: {fault}" for name, answer in named for fault in answer.faults),
            sampled=tuple(name for name, answer in named if answer.sampled),
        )


def _stored_digests(sets: Iterable[TargetSet]) -> Iterator[tuple[int, bytes]]:
    """Yield each target that may be an NT or a SHA-1 hash, with its digest."""
    for targets in (targets for targets in sets if targets.format.name in LISTED_FORMATS):
        yield from zip(targets.ids.tolist(), map(bytes, targets.digests), strict=True)


def _password_digests(
    entries: Sequence[Entry], stored: dict[int, bytes], kinds: set[int], encoding: str
) -> Iterator[tuple[bytes, bytes]]:
    """Yield each known password with its digest of each kind. A stored NT hash saves computing one, which is slow."""
    passwords, nt_hashes = set(), {}
    for entry in entries:
        if entry.crack and entry.crack.password:
            passwords.add(entry.crack.password)
            if entry.scheme and LISTED_FORMATS.get(entry.scheme.format) == KINDS[NT] and entry.group in stored:
                nt_hashes[entry.crack.password] = stored[entry.group]
    for password in passwords:
        text = _in_utf8(password, encoding)
        if SHA1 in kinds:
            yield password, hashlib.sha1(text).digest()
        if NT in kinds:
            with contextlib.suppress(UnicodeDecodeError):  # bytes that are no text have no NT hash
                yield password, nt_hashes.get(password) or references.digest("md4", references.utf16(text))


def _in_utf8(password: bytes, encoding: str) -> bytes:
    return password.decode(encoding, "surrogateescape").encode(errors="surrogateescape")
