"""scrypt, after RFC 7914, and the parts that yescrypt shares with it.

A *block* is 2r *pieces* of 64 bytes.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ..backends.variants import KernelHints
from ..compiler import (
    Array,
    Bytes,
    Scratch,
    Word,
    from_halves,
    halves,
    long_stage,
    loop,
    select,
    stretches,
    uniform,
    when,
)
from .hmac import Hmac
from .salsa import COLUMNS, salsa
from .sha2 import sha256
from .xor import xor

KERNEL_HINTS = KernelHints(team=(4, 4))
AHEAD = 4  # pieces are prefetched this far ahead, so that many must follow the last block


@dataclass(frozen=True)
class Pieces:
    """How pieces lie in working memory."""

    order: Sequence[int]  # which of the sixteen 32-bit words is at each position
    bits: int

    @property
    def size(self) -> int:
        return 512 // self.bits

    def get(self, place: Scratch) -> list[Word]:
        """Read one piece, as sixteen 32-bit words in their natural order."""
        stored = [place[i] for i in range(self.size)]
        if self.bits == 64:
            stored = [half for item in stored for half in halves(item)[::-1]]
        return [stored[self.order.index(i)] for i in range(16)]

    def put(self, place: Scratch, words: Sequence[Word]) -> None:
        """Write one piece, given as sixteen 32-bit words in their natural order."""
        stored = [words[i] for i in self.order]
        for i, item in enumerate(map(from_halves, stored[1::2], stored[::2]) if self.bits == 64 else stored):
            place[i] = item

    def derived(self, mac: Hmac, salt: Bytes, count: Word) -> Iterator[tuple[Word, list[Word]]]:
        """Loop over the first `count` pieces of PBKDF2 with one round."""
        for number in loop(count):
            piece = Array(16)
            for half in loop(2):
                key = mac(salt, Bytes.of_words([2 * number + half + 1], big_endian=True))
                piece.write(map(uniform, key.words()), 8 * half)
            yield number, piece.all()

    def digest(self, mac: Hmac, place: Scratch, count: Word) -> Bytes:
        """Return the first 32 bytes of PBKDF2 with one round, with these pieces as its salt."""
        state = Array.of(mac.inner)
        for number in loop(count):
            state.write(sha256.absorb(state.all(), self.get(place + number * self.size)))
        return mac.finish(sha256(b"\0\0\0\1", state=state.all(), before=64 * (count + 1)))

    def stream(self, r: Word, *blocks: Scratch) -> Iterator[tuple[Word, list[list[Word]]]]:
        """Loop over the pieces of blocks, as rows. Each is loaded one iteration early, as a GPU waits long for it."""
        for early in range(1, AHEAD):
            (blocks[-1] + early * self.size).prefetch()
        upcoming = [Array.of(block.read_row(self.size)) for block in blocks]
        for number in loop(2 * r):
            rows = [array.all() for array in upcoming]
            for array, block in zip(upcoming, blocks, strict=True):
                array.write((block + number * self.size + self.size).read_row(self.size))
            (blocks[-1] + number * self.size + AHEAD * self.size).prefetch()
            yield number, rows


PIECES = Pieces(COLUMNS, 32)


def memory(n: int, r: int, p: int) -> int:
    """Return the bytes for one hash: the table of n blocks, the p blocks of the input, and one to work in."""
    return 128 * r * (n + p + 1) + 64 * AHEAD


def _last_piece(block: Scratch, r: Word) -> list[Word]:
    return (block + (32 * r - 16)).read_row(16)


def _block_mix(last: Sequence[Word], sources: Sequence[Scratch], target: Scratch, r: Word) -> None:
    """Mix the XOR of the sources, whose last piece is `last`."""
    state = Array.of(last)
    for number, rows in PIECES.stream(r, *sources):
        mixed = salsa(target.team, xor(state.all(), xor(*rows) if len(rows) > 1 else rows[0]), 8)
        state.write(mixed)
        (target + 16 * ((number >> 1) + (number & 1) * r)).write_row(mixed)


def scrypt(scratch: Scratch, password: Bytes, salt: Bytes, n: Word, r: Word, p: Word) -> Bytes:
    """Return the first 32 bytes of the key."""

    def block(number: Word) -> Scratch:
        return scratch + 32 * r * number

    mac = Hmac(sha256, password)
    for number, piece in PIECES.derived(mac, salt, 2 * r * p):
        PIECES.put(block(n) + 16 * number, piece)
    with long_stage(2 * n * p, r) as (first, end):
        for stretch, start, stop in stretches(first, end, n):
            own, spare = n + (stretch >> 1), n + p
            with when(stretch & 1 == 0):
                for i in loop(0, select(start == 0, 32 * r, 0), 16):
                    (scratch + i).write_row((block(own) + i).read_row(16))
                for i in loop(start, stop):
                    _block_mix(_last_piece(block(i), r), [block(i)], block(select(i + 1 == n, own, i + 1)), r)
            with when(stretch & 1 == 1):
                for i in loop(start, stop):
                    source, target = block(select(i & 1 == 0, own, spare)), block(select(i & 1 == 0, spare, own))
                    last = _last_piece(source, r)
                    other = block(scratch.team.pick(last, 0) & n - 1)
                    _block_mix(xor(last, _last_piece(other, r)), [source, other], target, r)
    return PIECES.digest(mac, block(n), 2 * r * p)
