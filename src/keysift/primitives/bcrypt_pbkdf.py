"""OpenBSD's bcrypt_pbkdf, with which OpenSSH locks its keys."""

from __future__ import annotations

from ..compiler import Array, Bytes, Word, any_bits, hot, long_loop, loop, select, when
from .blowfish import SUBKEYS, Blowfish
from .sha2 import sha512
from .xor import xor

BLOCK = 32
EXPANSIONS = 128  # in one round, after the salted one
TEXT = b"OxychromaticBlowfishSwatDynamite"


def _key(digest: Bytes) -> list[Word]:
    return (digest.words(big_endian=True) * 2)[:SUBKEYS]


def bcrypt_pbkdf(password: Bytes, salt: Bytes, rounds: Word, blocks: Word) -> Bytes:
    """Return 64 bytes, of which the key has the first 32 if there is one block, and all if there are two."""
    cipher, keys = Blowfish(), Array.of([0] * SUBKEYS + _key(sha512(password)))
    firsts, latest, totals = Array(2 * SUBKEYS), Array.of([0] * 8), Array.of([0] * 16)
    for block in loop(2):
        firsts.write(_key(sha512(salt, Bytes.of_words([block + 1], big_endian=True))), block * SUBKEYS)
    for step in long_loop(blocks * rounds * EXPANSIONS):
        number = step // EXPANSIONS
        with when(step % EXPANSIONS == 0, rare=True), hot(False):
            first, later = firsts.read(SUBKEYS, number // rounds * SUBKEYS), _key(sha512(Bytes.of_words(latest.all())))
            keys.write(select(number % rounds == 0, *pair) for pair in zip(first, later, strict=True))
            cipher.reset()
            cipher.expand(keys.read(SUBKEYS, SUBKEYS), keys.read(16))
        cipher.expand(keys.read(SUBKEYS, (step & 1) * SUBKEYS))
        with when(step % EXPANSIONS == EXPANSIONS - 1, rare=True):
            latest.write(Bytes.of(TEXT).words(big_endian=True))
            for i in loop(4 * 64):
                latest.write(cipher.encrypt(*latest.read(2, i % 4 * 2)), i % 4 * 2)
            totals.write(xor(totals.read(8, number // rounds * 8), latest.all()), number // rounds * 8)
    plain = Bytes.of_words(totals.all())
    # Two blocks take turns, byte by byte.
    mixed = (any_bits(plain.byte(2 * i + k // 2 + k % 2 * BLOCK) << 8 * k for k in range(4)) for i in range(16))
    return Bytes.of_words([select(blocks == 1, *pair) for pair in zip(plain.words(), mixed, strict=True)])
