"""SHA-1, after FIPS 180-4."""

from __future__ import annotations

from math import isqrt

from ..backends.variants import KernelHints
from ..compiler import Word, function, rotl
from .md4 import INITIAL
from .merkle import Hash, choose, majority, parity

ROUNDS = [(mix, isqrt(n << 60)) for mix, n in ((choose, 2), (parity, 3), (majority, 5), (parity, 10))]


def _next_word(w: list[Word]) -> Word:
    """Return the message schedule's next word.

    The recurrence also holds with its distances and its rotation doubled, or doubled twice.

    Three words are one instruction and four are two, so it pays to reach back to the zeros of a short message.
    """
    options = [([w[-far * scale] for far in (16, 14, 8, 3)], scale) for scale in (1, 2, 4) if 16 * scale <= len(w)]
    (a, b, c, d), scale = min(options, key=lambda option: sum(term.known != 0 for term in option[0]) // 2)
    return rotl(a ^ b ^ c ^ d, scale)


@function
def _sha1(*words: Word) -> list[Word]:
    state, w = words[:5], list(words[5:])
    a, b, c, d, e = state
    for t in range(80):
        if t >= 16:
            w.append(_next_word(w))
        mix, constant = ROUNDS[t // 20]
        a, b, c, d, e = e + w[t] + constant + mix(b, c, d) + rotl(a, 5), a, rotl(b, 30), c, d
    return [old + new for old, new in zip(state, (a, b, c, d, e), strict=True)]


sha1 = Hash("sha1", _sha1, (*INITIAL, 0xC3D2E1F0), 20, KernelHints(), big_endian=True, cost=2.5)
