"""Finds keys that are encoded as text, whose lines and checksums may look like hashes."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ...native.hash_lines import starts_with
from ...native.strings import Strings

ALONE = "; if it has a password to recover, give it in a file of its own"
# How its first line begins; how its last does, and what to say of it.
ARMOURS = {
    b"-----BEGIN ": (b"-----END ", "a PEM or OpenPGP block" + ALONE),
    b"---- BEGIN SSH2": (b"---- END SSH2", "an SSH key in ssh.com's format, which keysift doesn't attack"),
    b"PuTTY-User-Key-File-": (b"Private-MAC:", "a PuTTY key" + ALONE),
}
BEGINNINGS = tuple(ARMOURS)
SIGNED_TEXT = b"-----BEGIN PGP SIGNED"


def without_keys(lines: Strings, sample: Sequence[bytes]) -> tuple[Strings, list[tuple[int, str]]]:
    """Return the lines with those of keys emptied, and each key's first row with what to say of it."""
    if not any(line.startswith(BEGINNINGS) for line in sample):
        return lines, []
    lengths, keys = lines.lengths.copy(), []
    for begin, (end, reason) in ARMOURS.items():
        firsts = np.flatnonzero(starts_with(lines, begin) & ~starts_with(lines, SIGNED_TEXT))
        lasts = np.append(np.flatnonzero(starts_with(lines, end)), len(lines) - 1)
        for first in firsts.tolist():
            if lengths[first]:
                lengths[first : lasts[np.searchsorted(lasts, first)] + 1] = 0
                keys.append((first, reason))
    return Strings(lines.text, lines.starts, lengths), keys
