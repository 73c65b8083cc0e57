"""Recognises known passwords among hashes without a salt. Each has one digest there, so no device is needed."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable

import numpy as np

from ..engine.work.found_targets import FoundTargets
from ..native.strings import Strings
from .hash_groups import HashGroup


def recognise(passwords: Iterable[bytes], hash_group: HashGroup, found_targets: FoundTargets) -> int:
    """Crack the hashes of these passwords, and return how many fell. A group with salts or parts is left alone."""
    format_, targets = hash_group.format, hash_group.targets
    if format_.slow or format_.longest_salt or format_.matches or format_.parts:
        return 0
    by_digest: dict[bytes, bytes] = {}
    for password in passwords:
        with contextlib.suppress(ValueError):  # the format doesn't take this password
            by_digest[format_.reference(password, b"", ())] = password
    first_words = np.frombuffer(b"".join(digest[:4] for digest in by_digest), np.uint32)
    near = np.flatnonzero(np.isin(targets.digests[:, 0], first_words) & ~hash_group.found[targets.ids])
    matches = {row: by_digest[digest] for row in near.tolist() if (digest := bytes(targets.digests[row])) in by_digest}
    found_targets.grant(format_, targets.ids[list(matches)], Strings.of(matches.values()))
    return len(matches)
