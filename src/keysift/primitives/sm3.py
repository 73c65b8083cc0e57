"""SM3, after GB/T 32905-2016."""

from __future__ import annotations

from ..backends.variants import KernelHints
from ..compiler import Word, function, rotl, word
from .merkle import Hash, choose, majority, parity

INITIAL = (0x7380166F, 0x4914B2B9, 0x172442D7, 0xDA8A0600, 0xA96F30BC, 0x163138AA, 0xE38DEE4D, 0xB0FB0E4E)


@function
def _sm3(*words: Word) -> list[Word]:
    state, w = words[:8], list(words[8:])
    a, b, c, d, e, f, g, h = state
    for j in range(64):
        if j >= 12:
            x = w[j - 12] ^ w[j - 5] ^ rotl(w[j + 1], 15)
            w.append(x ^ rotl(x, 15) ^ rotl(x, 23) ^ rotl(w[j - 9], 7) ^ w[j - 2])
        ff, gg, constant = (parity, parity, 0x79CC4519) if j < 16 else (majority, choose, 0x7A879D8A)
        ss1 = rotl(rotl(a, 12) + e + rotl(word(constant), j % 32), 7)
        tt1 = ff(a, b, c) + d + (ss1 ^ rotl(a, 12)) + (w[j] ^ w[j + 4])
        tt2 = gg(e, f, g) + h + ss1 + w[j]
        a, b, c, d, e, f, g, h = tt1, a, rotl(b, 9), c, tt2 ^ rotl(tt2, 9) ^ rotl(tt2, 17), e, rotl(f, 19), g
    return [old ^ new for old, new in zip(state, (a, b, c, d, e, f, g, h), strict=True)]


sm3 = Hash("sm3", _sm3, INITIAL, 32, KernelHints(), big_endian=True, cost=6)
