"""The comparison for a format that hashes a password in two ways, of which either may be the target's."""

from __future__ import annotations

from collections.abc import Callable

from ..compiler import Bytes, Value, Word, any_bits


def matches_either(digests: Bytes, read: Callable[[Value], Word]) -> Word:
    """Return whether the first half of the string, or the second, is the record's digest."""
    size = len(digests.words()) // 2
    differences = [ours ^ read(i % size) for i, ours in enumerate(digests.words())]
    return (any_bits(differences[:size]) == 0) | (any_bits(differences[size:]) == 0)
