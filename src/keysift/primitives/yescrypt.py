"""yescrypt in its read-write mode, with the one setting of pwxform that is in use, after Peslyak's specification.

Working memory holds the table of n blocks, the p blocks of the input, a block of zeros, and p sets of S-boxes.
"""

from __future__ import annotations

from collections.abc import Sequence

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
    halves,
    long_stage,
    loop,
    overlap,
    select,
    shuffle,
    uniform,
    when,
    wide_product,
    word,
)
from . import scrypt
from .hmac import Hmac
from .salsa import COLUMNS, salsa
from .scrypt import Pieces
from .sha2 import sha256
from .xor import xor

KERNEL_HINTS = KernelHints(bits=64, team=(2, 4))
BOX, BOXES, ROUNDS = 512, 3 * 512, 6  # sizes are in words of 64 bits
ALONE = Team(1)


def memory(n: int, r: int, p: int) -> int:
    """Return the bytes of working memory for one hash."""
    return scrypt.memory(n, r, p) + 8 * BOXES * p


def _order(team: Team) -> list[int]:
    """Return the order of a piece's words in a row. pwxform works on four pairs of words.

    Two lanes hold a half of each pair, and four lanes a pair each.
    """
    return [0, 2, 4, 6, 1, 3, 5, 7] if team.size == 4 else list(range(8))


def _power_of_two_below(value: Word) -> Word:
    for by in (1, 2, 4, 8, 16):
        value |= value >> by
    return value - (value >> 1)


def _pwxform(team: Team, row: Sequence[Word], boxes: Storage, starts: Sequence[Word], written: Word) -> list[Word]:
    """Apply pwxform to a row.

    It reads the boxes at the first two `starts`, and writes 32 words to the third, after `written` others.
    """
    order, x = _order(team), list(row)
    names = [cast(team.per_lane(order[i : i + team.size]), 64) for i in range(0, 8, team.size)]
    sides = [cast(team.per_lane([name & 1 for name in order[i : i + team.size]]), 64) for i in range(0, 8, team.size)]
    team.barrier()
    for round_ in range(ROUNDS):
        heads = [uniform(shuffle(item, word(0))) if team.size == 2 else x[i & ~1] for i, item in enumerate(x)]
        for i, (head, side) in enumerate(zip(heads, sides, strict=True)):
            low, high = (boxes[(starts[half] | head >> 32 * half + 3 & BOX - 2) + side] for half in (0, 1))
            x[i] = wide_product(*halves(x[i])) + low ^ high
        if 0 < round_ < ROUNDS - 1:
            for name, item in zip(names, x, strict=True):
                boxes[starts[2] + written + name + 8 * (round_ - 1)] = item
    return x


def _salsa20_2(team: Team, row: Sequence[Word]) -> list[Word]:
    """Apply Salsa20/2 to a row. Each lane computes all of it for itself."""
    order = _order(team)
    words = salsa(ALONE, [half for i in range(8) for half in halves(team.pick(row, order.index(i)))[::-1]], 2)
    return team.row([from_halves(words[2 * i + 1], words[2 * i]) for i in order], 64)


class _Pass:
    """One pass through the whole scheme. A hash with a large table makes a smaller pass first."""

    def __init__(self, scratch: Scratch, n: Word, r: Word, p: Word, t: Word) -> None:
        self.scratch, self.team, self.n, self.r, self.p = scratch, scratch.team, n, r, p
        self.pieces = Pieces([COLUMNS[2 * name + half] for name in _order(self.team) for half in (0, 1)], 64)
        share = n // p
        visits = select(t < 2, ((t + 1) * share + 2) // 3, (t - 1) * share)
        # For each part: the blocks that it fills, its visits to the table, and how many of those write to it.
        self.share, self.visits, self.writes = share & ~1, visits + 1 & ~1, visits // p + 1 & ~1

    def block(self, number: Value) -> Scratch:
        return self.scratch + 16 * self.r * number

    def saved_boxes(self, part: Word) -> Scratch:
        return self.block(self.n + self.p + 1) + BOXES * part

    def start(self, key: Array, salt: Bytes) -> None:
        """Write each part's input to the start of its share of the table, make its boxes, and change the key."""
        pieces, count = self.pieces, 2 * self.r
        for number, piece in pieces.derived(Hmac(sha256, Bytes.of_words(key.all())), salt, count * self.p):
            pieces.put(self.block(number // count * self.share) + number % count * 8, piece)
            with when(number == 0):
                key.write(piece[:8])
        for i in loop(8 * count):
            self.block(self.n + self.p)[i] = word(0, 64)
        for part in loop(self.p):
            self._make_boxes(self.block(part * self.share), self.saved_boxes(part))
        self.team.barrier()
        mac = Hmac(sha256, Bytes.of_words(pieces.get(self.scratch + 8 * (count - 1))))
        key.write(mac(Bytes.of_words(key.all())).words())

    def _make_boxes(self, block: Scratch, boxes: Scratch) -> None:
        """Make one part's S-boxes.

        They are scrypt's table for the block's first two pieces, where each piece comes of the two before it.
        """
        self.team.barrier()
        older, newer = (Array.of([self.pieces.get(block + i)[name] for name in COLUMNS]) for i in (0, 8))
        self.team.barrier()
        for i in loop(0, BOXES, 8):
            Pieces(range(16), 64).put(boxes + i, older.all())
            newest = salsa(ALONE, xor(older.all(), newer.all()), 8)
            older.write(newer.all())
            newer.write(newest)
        for place, piece in ((block, older), (block + 8, newer)):
            self.pieces.put(place, [piece[COLUMNS.index(name)] for name in range(16)])

    def mix(self, wanted: Word) -> None:
        """Run the long loop, if it is `wanted`.

        Each part fills its share of the table and rewrites some of it. Then each reads in the whole table.
        """
        n, p = self.n, self.p
        with long_stage(select(wanted, n + p * self.visits, 0), self.r) as (first, end):
            boxes, begin = self.team.array(BOXES, 64), Var(0)
            for stretch in loop(3 * p):
                reading = stretch >= 2 * p
                filling, writing = (~reading & (stretch & 1 == i) for i in (0, 1))
                part = select(reading, stretch - 2 * p, stretch >> 1)
                size = select(part + 1 == p, n - part * self.share, self.share)
                length = select(filling, size, select(writing, self.writes, self.visits - self.writes))
                start, stop = overlap(first, end, begin.value, length)
                begin.value += length
                with when(start < stop):
                    for i in loop(0, BOXES, 8):
                        self.team.write(boxes, i, (self.saved_boxes(part) + i).read_row(8))
                    before = select(filling, 0, size + select(writing, 0, self.writes))
                    for i in loop(start, stop):
                        self._step(boxes, part, size, i, before + i, filling, writing)
                    self.team.barrier()
                    for i in loop(0, BOXES, 8):
                        (self.saved_boxes(part) + i).write_row(self.team.read(boxes, i, 8))

    def _step(self, boxes: Storage, part: Word, size: Word, i: Word, done: Word, filling: Word, writing: Word) -> None:
        """Do step `i` of a stretch, after the part has mixed `done` blocks."""
        r, own, base = self.r, self.n + part, part * self.share
        source = self.block(select(filling, base + i, own))
        target = self.block(select(filling & (i + 1 < size), base + i + 1, own))
        last = (source + (16 * r - 8)).read_row(8)
        reach = _power_of_two_below(select(filling, i, select(writing, size, self.n)))
        chosen = select(filling, base + i - reach, select(writing, base, 0))
        chosen += cast(self.team.pick(last, 0), 32) & reach - 1
        other = self.block(select(filling & (i < 2), self.n + self.p, chosen))

        state, calls = Array.of(xor(last, (other + (16 * r - 8)).read_row(8))), 2 * r * done
        starts = Array.of([cast((calls + turn) % 3 * BOX, 64) for turn in (2, 1, 0)])
        for number, rows in self.pieces.stream(r, source, other):
            piece, now = xor(*rows), starts.all()
            with when(writing):
                (other + 8 * number).write_row(piece)
            state.write(_pwxform(self.team, xor(state.all(), piece), boxes, now, cast(32 * (calls + number) % BOX, 64)))
            starts.write([now[2], now[0], now[1]])
            (target + 8 * number).write_row(state.all())
        (target + (16 * r - 8)).write_row(_salsa20_2(self.team, state.all()))

    def finish(self, key: Array) -> Bytes:
        mac = Hmac(sha256, Bytes.of_words(key.all()))
        return self.pieces.digest(mac, self.block(self.n), 2 * self.r * self.p)


def yescrypt(scratch: Scratch, password: Bytes, salt: Bytes, n: Word, r: Word, p: Word, t: Word, first: Word) -> Bytes:
    """Return the hash. `first` is the n of the smaller pass, or 0 if there is none."""
    twice, plain = first != 0, Bytes.of(b"yescrypt")
    names = zip(Bytes.of(b"yescrypt-prehash").words(), plain.words(4), strict=True)
    key = Array.of(Hmac(sha256, Bytes.of_words([select(twice, *name) for name in names]))(password).words())

    small = _Pass(scratch, first, r, p, word(0))
    with when(twice):
        small.start(key, salt)
    small.mix(twice)
    with when(twice):
        key.write(Hmac(sha256, plain)(small.finish(key)).words())
    scratch.team.barrier()

    whole = _Pass(scratch, n, r, p, t)
    whole.start(key, salt)
    whole.mix(word(1, 1))
    return sha256(Hmac(sha256, whole.finish(key))(b"Client Key"))
