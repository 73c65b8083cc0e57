"""The SHA-2 family, after FIPS 180-4."""

from __future__ import annotations

from dataclasses import replace
from math import isqrt

from ..backends.variants import KernelHints
from ..compiler import Word, function, rotr
from .merkle import Hash, choose, majority

PRIMES = [n for n in range(2, 410) if all(n % divisor for divisor in range(2, isqrt(n) + 1))]
# By word size: the rounds, then the counts of the two big and the two small sigma functions.
SHAPES = {
    32: (64, (2, 13, 22), (6, 11, 25), (7, 18, 3), (17, 19, 10)),
    64: (80, (28, 34, 39), (14, 18, 41), (1, 8, 7), (19, 61, 6)),
}


def _cube_root(number: int) -> int:
    root = 1 << number.bit_length() // 3 + 1
    while (closer := (2 * root + number // root**2) // 3) < root:
        root = closer
    return root


def _square_root_fractions(primes: list[int], bits: int) -> tuple[int, ...]:
    return tuple(isqrt(prime << 2 * bits) % (1 << bits) for prime in primes)


def _big_sigma(x: Word, by: tuple[int, int, int]) -> Word:
    if x.bits == 32:  # a card does a last rotation together with the addition that follows
        return rotr(x ^ rotr(x, by[1] - by[0]) ^ rotr(x, by[2] - by[0]), by[0])
    return rotr(x, by[0]) ^ rotr(x, by[1]) ^ rotr(x, by[2])


def _small_sigma(x: Word, by: tuple[int, int, int]) -> Word:
    return rotr(x, by[0]) ^ rotr(x, by[1]) ^ x >> by[2]


@function
def _sha2(*words: Word) -> list[Word]:
    state, w, bits = words[:8], list(words[8:]), words[0].bits
    rounds, big0, big1, small0, small1 = SHAPES[bits]
    a, b, c, d, e, f, g, h = state
    for t in range(rounds):
        if t >= 16:
            w.append(w[t - 16] + w[t - 7] + _small_sigma(w[t - 15], small0) + _small_sigma(w[t - 2], small1))
        t1 = h + w[t] + _cube_root(PRIMES[t] << 3 * bits) + choose(e, f, g) + _big_sigma(e, big1)
        a, b, c, d, e, f, g, h = t1 + majority(a, b, c) + _big_sigma(a, big0), a, b, c, d + t1, e, f, g
    return [old + new for old, new in zip(state, (a, b, c, d, e, f, g, h), strict=True)]


sha256 = Hash("sha256", _sha2, _square_root_fractions(PRIMES[:8], 32), 32, KernelHints(), big_endian=True, cost=5.5)
sha512 = Hash(
    "sha512", _sha2, _square_root_fractions(PRIMES[:8], 64), 64, KernelHints(bits=64), big_endian=True, cost=15
)
# These start from other states, and their digests are only a part of the last.
sha384 = replace(sha512, name="sha384", initial=_square_root_fractions(PRIMES[8:16], 64), size=48)
sha224 = replace(sha256, name="sha224", initial=tuple(value % 2**32 for value in sha384.initial), size=28)
sha512_224 = replace(sha512, name="sha512_224", size=28, initial=(
    0x8C3D37C819544DA2, 0x73E1996689DCD4D6, 0x1DFAB7AE32FF9C82, 0x679DD514582F9FCF,
    0x0F6D2B697BD44DA8, 0x77E36F7304C48942, 0x3F9D85A86A1D36C8, 0x1112E6AD91D692A1,
))  # fmt: skip
sha512_256 = replace(sha512, name="sha512_256", size=32, initial=(
    0x22312194FC2BF72C, 0x9F555FA3C84C64C2, 0x2393B86B6F53B151, 0x963877195940EABD,
    0x96283EE2A88EFFE3, 0xBE5E1E2553863992, 0x2B0199FC2C85B8AA, 0x0EB72DDC81C52CA2,
))  # fmt: skip
