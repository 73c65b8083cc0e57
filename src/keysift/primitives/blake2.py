"""BLAKE2b without a key, after RFC 7693."""

from __future__ import annotations

from collections.abc import Callable

from ..compiler import (
    Array,
    Bytes,
    Value,
    Word,
    cast,
    from_halves,
    function,
    loop,
    maximum,
    minimum,
    rotr,
    select,
    word,
)
from .sha2 import sha512

SCHEDULE = (
    "0123456789abcdef ea489fd61c02b753 b8c052fdae367194 7931dcbe265a40f8 905724afe1bc683d "
    "2c6a0b834d75fe19 c51fed4a0763928b db7ec13950f4862a 6fe9b308c2d714a5 a2847615fb9e3cd0"
)
# The words that each G of a round mixes: down the columns of the state, then along its diagonals.
QUADS = [[4 * row + (column + row * slant) % 4 for row in range(4)] for slant in (0, 1) for column in range(4)]


def g(a: Word, b: Word, c: Word, d: Word, add: Callable[[int, Word, Word], Word]) -> list[Word]:
    """Mix four words by the function G. `add` makes each of the four sums, given its number."""
    for half, (first, second) in enumerate(((32, 24), (16, 63))):
        a = add(2 * half, a, b)
        d = rotr(d ^ a, first)
        c = add(2 * half + 1, c, d)
        b = rotr(b ^ c, second)
    return [a, b, c, d]


@function
def _blake2b(*words: Word) -> list[Word]:
    state, message, (count, final) = words[:8], words[8:24], words[24:]
    v = [*state, *sha512.start()]
    v[12], v[14] = v[12] ^ count, v[14] ^ final
    for order in (SCHEDULE.split() * 2)[:12]:
        for i, quad in enumerate(QUADS):
            terms: list[Value] = [message[int(order[2 * i], 16)], 0, message[int(order[2 * i + 1], 16)], 0]
            a, b, c, d = quad
            v[a], v[b], v[c], v[d] = g(v[a], v[b], v[c], v[d], lambda n, x, y: x + terms[n] + y)  # noqa: B023
    return [state[i] ^ v[i] ^ v[i + 8] for i in range(8)]


def blake2b(count: Value, block: Callable[[Word], list[Word]], size: Value = 64) -> list[Word]:
    """Return the digest of `count` bytes, given the 16 words of each block. Only its first `size` bytes are meant."""
    initial = sha512.start()
    state = Array.of([initial[0] ^ cast(0x01010000 | size, 64), *initial[1:]])
    blocks = maximum((count + 127) // 128, 1)
    for i in loop(blocks):
        final = select(i + 1 == blocks, word(-1, 64), 0)
        state.write(_blake2b(*state.all(), *block(i), cast(minimum(128 * (i + 1), count), 64), final))
    return state.all()


def blake2b_of(message: Bytes, size: Value = 64) -> list[Word]:
    """Return the digest of a string. Only its first `size` bytes are meant."""
    if message.fixed and message.capacity <= 128:
        return blake2b(message.length, lambda _: message.words(16, 64), size)
    at = (message.in_array() if message.fixed else message).word_or_zero

    def block(number: Word) -> list[Word]:
        return [from_halves(at(32 * number + i + 1), at(32 * number + i)) for i in range(0, 32, 2)]

    return blake2b(message.length, block, size)
