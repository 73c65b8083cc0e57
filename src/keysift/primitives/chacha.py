"""ChaCha20, after RFC 8439."""

from __future__ import annotations

from collections.abc import Sequence

from ..compiler import Array, Bytes, Word, loop, rotl, word
from .blake2 import QUADS


def chacha20(key: Bytes, nonce: Sequence[Word], counter: int = 0) -> list[Word]:
    """Return one block of the key stream, by default the first."""
    start = [*Bytes.of(b"expand 32-byte k").words(), *key.words(), word(counter), *nonce]
    state = Array.of(start)
    for _ in loop(10):
        x = state.all()
        for a, b, c, d in QUADS:
            for total, added, rotated, by in ((a, b, d, 16), (c, d, b, 12), (a, b, d, 8), (c, d, b, 7)):
                x[total] += x[added]
                x[rotated] = rotl(x[rotated] ^ x[total], by)
        state.write(x)
    return [old + new for old, new in zip(start, state.all(), strict=True)]
