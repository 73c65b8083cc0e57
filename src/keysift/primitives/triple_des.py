"""Triple DES (NIST SP 800-67) with two or three keys, and single DES in the same form."""

from __future__ import annotations

from collections.abc import Sequence

from ..compiler import Array, Bytes, Value, Word, bswap, loop, select, word
from .des_tables import Des, final_permutation, initial_permutation


def triple_des(key: Bytes, size: Value, block: Sequence[Word], decrypts: Value) -> list[Word]:
    """Encrypt two words of a string, or decrypt them if `decrypts` is 1. The key's `size` is 8, 16 or 24 bytes."""
    keys, count = Array.of(key.words(6, big_endian=True)), word(size) >> 2
    state = Array.of(initial_permutation([bswap(item) for item in block]))
    for stage in loop(select(count == 2, 1, 3)):
        place = select(word(decrypts) == 0, 2 * stage, 4 - 2 * stage) % count
        state.write(Des(keys.read(2, place)).rounds(state.all(), backwards=stage + decrypts & 1 == 1))
    return [bswap(item) for item in final_permutation(state.all())]
