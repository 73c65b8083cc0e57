"""Argon2, after RFC 9106, for a team of up to 32 lanes. What the RFC calls a lane is a *part* here."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from ..backends.variants import KernelHints
from ..compiler import (
    Array,
    Bytes,
    Scratch,
    Storage,
    Team,
    Value,
    Var,
    Word,
    cast,
    from_halves,
    function,
    halves,
    hot,
    join,
    loop,
    maximum,
    minimum,
    parallel_loop,
    select,
    when,
    wide_product,
    word,
)
from .blake2 import QUADS, blake2b, blake2b_of, g
from .xor import xor

KERNEL_HINTS = KernelHints(bits=64, team=(8, 32))
D, I, ID = range(3)  # noqa: E741
BLOCK, SLICES = 128, 4


def _position(name: Value) -> Value:
    """Return where a block keeps its word `name`."""
    return (name >> 2 & 3) << 5 | name >> 4 << 2 | name & 3


def _phases() -> list[list[int]]:
    """Return the order of a block's words in each of a compression's four phases.

    A phase is 32 independent G, and its order has their first words, then their second, and so on.

    They are numbered so that, with eight lanes, going from rows to columns only renames a lane's words.
    """
    rows = [[16 * (n >> 2) + quads[n & 3][i] for i in range(4) for n in range(32)] for quads in (QUADS[:4], QUADS[4:])]
    columns = []
    for quads in (QUADS[:4], QUADS[4:]):
        places = ((n >> 2 & 6 | n >> 1 & 1, quads[n >> 1 & 2 | n & 1][i]) for i in range(4) for n in range(32))
        columns.append([16 * (place >> 1) + 2 * column + (place & 1) for column, place in places])
    return rows + columns


PHASES = _phases()


@function
def _blamka(a: Word, b: Word, c: Word, d: Word) -> list[Word]:
    def add(_: int, x: Word, y: Word) -> Word:
        return x + y + (wide_product(cast(x, 32), cast(y, 32)) << 1)

    return g(a, b, c, d, add)


def _permuted(team: Team, block: Sequence[Word]) -> list[Word]:
    """Apply the permutation P to a block's rows, and then to its columns."""
    x, share = list(block), 32 // team.size
    with hot(inline=team.size > 1):  # a lone lane has too many to inline
        for have, want in zip(PHASES, PHASES[1:] + PHASES[:1], strict=True):
            for i in range(share):
                x[i::share] = _blamka(*x[i::share])
            x = team.move(x, have, want)
    return x


@dataclass(frozen=True)
class Argon2:
    """One hash's settings and working memory."""

    scratch: Scratch
    kind: Word
    version: Word
    kibibytes: Word
    passes: Word
    parts: Word

    @property
    def _segment(self) -> Word:
        """The number of blocks in one slice of one part."""
        return self.kibibytes // (SLICES * self.parts)

    def _block(self, part: Word, column: Value) -> Scratch:
        return self.scratch + BLOCK * (part * SLICES * self._segment + column)

    def tag(self, password: Bytes, salt: Bytes, size: Word, room: int = 32) -> Bytes:
        """Return the tag, as `room` bytes, at most 64. If it is shorter, those past its end mean nothing."""
        return Bytes.of_words(self._run(password, salt, size), room)

    def long_tag(self, password: Bytes, salt: Bytes, size: int) -> Bytes:
        """Return a whole tag of 65 to 96 bytes."""
        first = self._run(password, salt, word(size))
        return join(Bytes.of_words(first, 32), Bytes.of_words(blake2b_of(Bytes.of_words(first), size - 32), size - 32))

    def _run(self, password: Bytes, salt: Bytes, size: Word) -> list[Word]:
        """Fill the memory, and return the first digest of the tag's chain."""
        head = Bytes.of_words([self.parts, size, self.kibibytes, self.passes, self.version, self.kind, password.length])
        seed = blake2b_of(join(head, password, Bytes.of_words([salt.length]), salt, bytes(8)))
        for i in loop(2 * self.parts):
            self._first_block(self._block(i >> 1, i & 1), [8 * BLOCK, *seed, i & 1, i >> 1])
        for number, part, start, stop in parallel_loop(self.passes * SLICES, self.parts, self._segment):
            self._fill(number, part, start, stop)
        return self._final(size)

    def _first_block(self, block: Scratch, message: Sequence[Value]) -> None:
        """Fill a block from a chain of digests. Each gives its first half, and the last one all of it."""
        link = Array.of(blake2b_of(Bytes.of_words(message)))
        for start in loop(0, BLOCK - 8, 4):
            for i in range(4):
                block[_position(start + i)] = link[i]
            link.write(blake2b_of(Bytes.of_words(link.all())))
        for i in range(8):
            block[_position(BLOCK - 8 + i)] = link[i]

    def _fill(self, number: Word, part: Word, start: Word, stop: Word) -> None:
        """Compute blocks `start` to `stop` of a part, in the slice that has this number among those of all passes."""
        team, segment, columns = self.scratch.team, self._segment, SLICES * self._segment
        slice_, pass_, first_slice = number % SLICES, number // SLICES, number == 0
        addresses = team.array(BLOCK, 64)
        independent = (self.kind == I) | ((self.kind == ID) & (number < 2))
        xors_old_block = (pass_ != 0) & (self.version != 16)
        finished = select(pass_ == 0, slice_ * segment, columns - segment)
        oldest = select(pass_ == 0, 0, (slice_ + 1) % SLICES * segment)

        start = maximum(start, select(first_slice, 2, 0))
        latest = Array.of(self._block(part, (slice_ * segment + start + columns - 1) % columns).read_row(BLOCK))
        for i in loop(start, stop):
            with when(independent & ((i == start) | (i % BLOCK == 0))):
                counts = [pass_, part, slice_, self.parts * columns, self.passes, self.kind, i // BLOCK + 1]
                self._next_addresses(addresses, counts)
            own, previous = self._block(part, slice_ * segment + i), latest.all()
            old = Array.of([word(0, 64)] * len(previous))
            with when(xors_old_block):
                old.write(own.read_row(BLOCK))
            random = Array.of([team.pick(previous, 0)])
            with when(independent):
                random[0] = addresses[_position(i % BLOCK)]
            high, low = halves(random[0])
            other_part = select(first_slice, part, high % self.parts)
            area = finished + select(other_part == part, i - 1, select(i == 0, -1, 0))
            column = oldest + area - 1 - _high_product(area, _high_product(low, low))
            other = self._block(other_part, select(column < columns, column, column - columns))

            row = other.read_row(BLOCK)
            team.barrier()  # or a card's compiler asks for half of the row only once the other half has come
            mixed = xor(previous, row)
            latest.write(result := xor(xor(mixed, old.all()), _permuted(team, mixed)))
            own.write_row(result)

    def _next_addresses(self, addresses: Storage, counts: Sequence[Word]) -> None:
        """Write the next block of pseudo-random numbers that don't depend on the password."""
        team = self.scratch.team
        block = Array.of(team.row([cast(counts[name], 64) if name < len(counts) else 0 for name in PHASES[0]], 64))
        for _ in loop(2):
            block.write(xor(_permuted(team, block.all()), block.all()))
        team.barrier()
        team.write(addresses, 0, block.all())
        team.barrier()

    def _final(self, size: Word) -> list[Word]:
        """Return the digest of the tag's size and the XOR of each part's last block.

        That message is laid out over the first two blocks.
        """
        message, carry = self.scratch, Var(size)
        for i in loop(BLOCK + 16):
            total = Var(word(0, 64))
            for part in loop(select(i < BLOCK, self.parts, 0)):
                total.value ^= self._block(part, SLICES * self._segment - 1)[_position(i)]
            high, low = halves(total.value)
            message[i], carry.value = from_halves(low, carry.value), high
        message.team.barrier()
        return blake2b(4 + 8 * BLOCK, lambda n: [(message + 16 * n)[i] for i in range(16)], minimum(size, 64))


def _high_product(a: Word, b: Word) -> Word:
    return halves(wide_product(a, b))[0]
