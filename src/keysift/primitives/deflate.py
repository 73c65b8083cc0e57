"""Tells random bytes from the start of a deflate stream (RFC 1951), without unpacking it.

It refuses no stream that zlib takes, unless other bytes follow it and its size is unknown.
"""

from __future__ import annotations

from collections.abc import Callable

from ..compiler import Table, Var, Word, cast, loop, loop_while, maximum, select, when, word

WINDOW = 512  # more bytes than these tell little more
UNKNOWN_SIZE = 0xFFFFFFFF
STORED, FIXED, DYNAMIC = range(3)
END_OF_BLOCK, MOST_LITERAL_CODES, MOST_DISTANCE_CODES = 256, 286, 30
FULL = 1 << 15  # the sum of 2 ** (15 - length) over a complete code
LENGTH_ORDER = Table([16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15])
REVERSED = Table(int(f"{bits:09b}"[::-1], 2) for bits in range(512))


class _Parser:
    """A reader of a stream's bits, which notes whether they break a rule of the format."""

    def __init__(self, byte_at: Callable[[Word], Word], available: Word, size: Word, is_64: Word | None) -> None:
        self.byte_at, self.available, self.size, self.is_64 = byte_at, available, size, is_64
        self.distance_codes: Word | int = (
            MOST_DISTANCE_CODES if is_64 is None else select(is_64, 32, MOST_DISTANCE_CODES)
        )
        self.bits, self.held, self.fetched = Var(0), Var(0), Var(0)
        self.faults, self.produced = Var(0), Var(0)

    def peek(self, count: Word | int) -> Word:
        with loop_while(lambda: self.held.value < count):
            place = self.fetched.value
            self.bits.value |= self.byte_at(select(place < self.available, place, 0)) << self.held.value
            self.held.value += 8
            self.fetched.value = place + 1
        return self.bits.value & (word(1) << count) - 1

    def skip(self, count: Word | int) -> None:
        self.bits.value >>= count
        self.held.value -= count

    def take(self, count: Word | int) -> Word:
        value = self.peek(count)
        self.skip(count)
        return value

    def require(self, condition: Word) -> None:
        """Note a fault unless `condition` holds. What lies past the available bytes proves nothing."""
        self.faults.value |= cast(~condition & self.inside(), 32)

    def inside(self) -> Word:
        """Return whether all bits taken so far lie within the available bytes."""
        return 8 * self.fetched.value - self.held.value <= 8 * self.available

    def can_continue(self) -> Word:
        """Return whether to read on: there is no fault yet, and the bytes have not run out."""
        return (self.faults.value == 0) & self.inside()

    def stored_header(self) -> None:
        self.skip(self.held.value & 7)
        length = self.take(16)
        self.require((length ^ self.take(16) == 0xFFFF) & (length <= self.size))

    def fixed_block(self) -> None:
        symbol = Var(0)
        with loop_while(lambda: self.can_continue() & (symbol.value != END_OF_BLOCK)):
            code = REVERSED[self.peek(9)]
            short, late = code >> 2 < 24, (code >> 1) - 192 < 8
            self.skip(select(short, 7, select(code >> 1 < 200, 8, 9)))
            symbol.value = select(short, 256 + (code >> 2), select(late, 88 + (code >> 1), 0))  # any literal is 0
            self.produced.value += cast(symbol.value == 0, 32)
            with when(symbol.value > END_OF_BLOCK):
                self.require(symbol.value < MOST_LITERAL_CODES)
                length = select(symbol.value == 285, 258, 3 + self._ranged(symbol.value - 257, 2, symbol.value != 285))
                if self.is_64 is not None:
                    extended = self.is_64 & (symbol.value == 285)
                    length = select(extended, 3, length) + self.take(select(extended, 16, 0))
                distance = REVERSED[self.take(5)] >> 4
                exists = distance < self.distance_codes
                self.require(exists & (self._ranged(distance, 1, word(1, 1)) < self.produced.value))
                self.produced.value += length
            self.require(self.produced.value <= self.size)

    def _ranged(self, code: Word, log: int, has_extra: Word) -> Word:
        """Read a length or distance, less the smallest. After every 2 ** log codes, they take one more extra bit."""
        extra = select(has_extra, maximum(code >> log, 1) - 1, 0)
        return (code - (extra << log) << extra) + self.take(extra)

    def dynamic_header(self) -> None:
        literals, distances = 257 + self.take(5), 1 + self.take(5)
        self.require((literals <= MOST_LITERAL_CODES) & (distances <= self.distance_codes))
        lengths, total = Var(word(0, 64)), Var(0)
        for i in loop(4 + self.take(4)):
            length = self.take(3)
            lengths.value |= cast(length, 64) << 3 * LENGTH_ORDER[i]
            total.value += _code_space(length)
        self.require(total.value == FULL)
        with when(self.can_continue(), rare=True):
            self._code_lengths(lengths.value, literals, literals + distances)

    def _code_lengths(self, code: Word, literals: Word, count: Word) -> None:
        """Read the lengths of a dynamic block's two Huffman codes, and check that they fit together."""
        done, length, for_literals, for_distances = Var(0), Var(0), Var(0), Var(0)
        with loop_while(lambda: self.can_continue() & (done.value < count)):
            symbol = self._symbol(code)
            self.require((symbol != 16) | (done.value != 0))
            extra = self.take(select(symbol < 16, 0, select(symbol == 18, 7, symbol - 14)))
            length.value = select(symbol < 16, symbol, select(symbol == 16, length.value, 0))
            for _ in loop(select(symbol < 16, 1, select(symbol == 18, 11, 3)) + extra):
                for_literals.value += select(done.value < literals, _code_space(length.value), 0)
                for_distances.value += select(done.value < literals, 0, _code_space(length.value))
                done.value += 1
            self.require((done.value <= count) & (for_literals.value <= FULL) & (for_distances.value <= FULL))
        self.require((for_literals.value == FULL) | (for_literals.value == FULL // 2))  # a lone code has one bit
        self.require(for_distances.value % (FULL // 2) == 0)

    def _symbol(self, code: Word) -> Word:
        """Read a symbol by walking the codes in order.

        `code` is complete, with 3 bits of length for each of 19 symbols.
        """
        wanted, edge, place = REVERSED[self.peek(7)] << 6, Var(0), Var(18)
        with loop_while(lambda: edge.value <= wanted):
            place.value += 1
            length = place.value // 19
            edge.value += select(cast(code >> place.value % 19 * 3, 32) & 7 == length, _code_space(length), 0)
        self.skip(place.value // 19)
        return place.value % 19


def _code_space(length: Word) -> Word:
    """Return the part of FULL that a code of this length takes."""
    return select(length == 0, 0, FULL >> length)


def may_be_deflate(
    byte_at: Callable[[Word], Word], available: Word, whole: Word, size: Word, is_64: Word | None = None
) -> Word:
    """Return whether the bytes can start a deflate stream.

    `byte_at` is asked for each place once, in order, and for place 0 when the `available` bytes are used up.

    `whole` says that the stream ends within those. `size` is what it unpacks to, or UNKNOWN_SIZE.
    `is_64` says that it is Deflate64, with two more codes for distances, and 16 more bits for the longest match.
    """
    parser, more = _Parser(byte_at, available, size, is_64), Var(1)
    with loop_while(lambda: parser.can_continue() & (more.value != 0)):
        head = parser.take(3)
        last, kind = head & 1 != 0, head >> 1
        parser.require(kind <= DYNAMIC)
        more.value = cast((kind == FIXED) & ~last, 32)  # the header of any other block is evidence enough
        with when(kind == STORED):
            parser.stored_header()
        with when(kind == FIXED):
            parser.fixed_block()
            at_end = parser.fetched.value >= available
            parser.require(~last | select(size == UNKNOWN_SIZE, at_end, parser.produced.value == size))
        with when(kind == DYNAMIC):
            parser.dynamic_header()
    return (parser.faults.value == 0) & (parser.inside() | ~whole)
