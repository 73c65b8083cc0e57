"""SHA-3, after FIPS 202, and Keccak as it was submitted. They differ only in the first byte of padding."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from ..backends.variants import KernelHints
from ..compiler import Bytes, Part, Value, Word, function, gate, join, rotl, select, word
from ..compiler.strings import regroup
from .hashing import HashFunction

LANES = 25  # the state's words; that at (x, y) has the index x + 5y


def _rotations() -> list[int]:
    """Return by how much the step rho rotates each lane."""
    counts, x, y = [0] * LANES, 1, 0
    for t in range(24):
        counts[x + 5 * y] = (t + 1) * (t + 2) // 2 % 64
        x, y = y, (2 * x + 3 * y) % 5
    return counts


def _round_constants() -> list[int]:
    """Return the constants of the step iota, whose bits come from a shift register."""
    constants, register = [0] * 24, 1
    for number in range(24):
        for j in range(7):
            constants[number] |= (register & 1) << 2**j - 1
            register = register << 1 ^ (register >> 7) * 0x171
    return constants


ROTATIONS, ROUND_CONSTANTS = _rotations(), _round_constants()


def _xor(lane: Word, left: Word, right: Word) -> Word:
    """Combine a lane with two parities in one gate. Compilers would first combine the parities, at a further gate."""
    if lane.known is not None:
        return lane ^ (left ^ right)
    return gate(lambda a, b, c: a ^ (b ^ c), lane, left, right)


def _round(a: Sequence[Word], constant: int) -> list[Word]:
    parities = [a[x] ^ a[x + 5] ^ a[x + 10] ^ a[x + 15] ^ a[x + 20] for x in range(5)]
    theta = [(parities[x - 1], rotl(parities[(x + 1) % 5], 1)) for x in range(5)]
    result = []
    for y in range(5):  # row by row, so that few words are live at once
        sources = [(x + 3 * y) % 5 + 5 * x for x in range(5)]  # pi
        row = [rotl(_xor(a[lane], *theta[lane % 5]), ROTATIONS[lane]) for lane in sources]
        result += [row[x] ^ (~row[(x + 1) % 5] & row[(x + 2) % 5]) for x in range(5)]  # chi
    result[0] ^= constant
    return result


@function
def _keccak(*lanes: Word) -> Sequence[Word]:
    state: Sequence[Word] = lanes
    for constant in ROUND_CONSTANTS:
        state = _round(state, constant)
    return state


@dataclass(frozen=True)
class Sponge(HashFunction):
    """A hash function on Keccak's permutation, whose capacity is twice the size of its digest."""

    name: str
    size: int
    marker: int  # the first byte of padding
    kernel_hints: KernelHints = KernelHints(bits=64)  # noqa: RUF009
    big_endian: bool = False
    cost: float = 18

    @property
    def block_size(self) -> int:
        return 8 * LANES - 2 * self.size

    def blocks(self, length: Value) -> Value:
        return length // self.block_size + 1

    def start(self) -> list[Word]:
        return [word(0, 64)] * LANES

    def absorb(self, state: Sequence[Word], block: Sequence[Word]) -> Sequence[Word]:
        lanes = regroup(block, 64, big_endian=False)
        return _keccak(*(old ^ new for old, new in zip(state, lanes, strict=False)), *state[len(lanes) :])

    def __call__(self, *parts: Part, state: Sequence[Word] | None = None, before: Value = 0) -> Bytes:
        message = join(*parts)
        length = word(message.length)

        def pad_and_absorb(state: Sequence[Word], number: Value, block: list[Word]) -> Sequence[Word]:
            marker_at = (length >> 2) - number * len(block)
            for i in range(min(len(block), message.capacity // 4 + 1)):
                block[i] |= select(marker_at == i, word(self.marker) << (length & 3) * 8, 0)
            only_block = message.capacity < self.block_size
            block[-1] |= 1 << 31 if only_block else select(marker_at < len(block), 1 << 31, 0)
            return self.absorb(state, block)

        return self.digest(self._for_each_block(message, state or self.start(), pad_and_absorb))


sha3_224, sha3_256, sha3_384, sha3_512 = (Sponge(f"sha3_{8 * size}", size, 0x06) for size in (28, 32, 48, 64))
keccak224, keccak256, keccak384, keccak512 = (Sponge(f"keccak_{8 * size}", size, 0x01) for size in (28, 32, 48, 64))
