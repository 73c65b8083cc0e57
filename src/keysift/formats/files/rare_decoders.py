"""Decodes Deflate64, and LZMA with more than 4 bits of context for a literal. zlib and liblzma refuse both.

They follow RFC 1951 with PKWARE's APPNOTE, and the LZMA SDK's specification. Python is slow at this, so each stops
where the data has shown the key to be right.
"""

from __future__ import annotations

import itertools
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterator, Sequence

from . import unpacking
from .unpacking import PIECE, Garbled, Pieces, SoundForLong

# Noise breaks a rule of either format within some hundred bytes, and so gets to neither of these.
ENOUGH_PACKED, ENOUGH_UNPACKED = 1 << 19, 1 << 26
STORED, FIXED, DYNAMIC = range(3)  # kinds of block
END_OF_BLOCK, LONGEST_MATCH = 256, 285  # symbols
FIXED_LENGTHS = [8] * 144 + [9] * 112 + [7] * 24 + [8] * 8
LENGTH_ORDER = (16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15)
REPEATS = {16: (3, 2), 17: (3, 3), 18: (11, 7)}  # the least count of code lengths, and the bits that add to it
AFTER_LITERAL = (0, 0, 0, 0, 1, 2, 3, 4, 5, 6, 4, 5)  # LZMA's next state
AFTER_ANY_MATCH = 7  # the first such state

Code = dict[int, int]  # the symbol of each bit string, which is written with a 1 before it
Chances = defaultdict[int, int]  # of a zero bit, in 2,048ths


class _Decoder(ABC):
    """The input and the output of a decoder that copies from what it has written."""

    def __init__(self, pieces: Pieces) -> None:
        self.next_byte = itertools.chain(itertools.chain.from_iterable(self._limited(pieces)), self._end()).__next__
        self.output = bytearray()

    @staticmethod
    def _limited(pieces: Pieces) -> Iterator[bytes]:
        count = 0
        for piece in pieces:
            yield piece[: ENOUGH_PACKED - count]
            if (count := count + len(piece)) > ENOUGH_PACKED:
                raise SoundForLong

    @staticmethod
    def _end() -> Iterator[int]:
        yield from ()
        raise EOFError

    def copy(self, distance: int, length: int) -> None:
        if not 0 < distance <= len(self.output):
            raise Garbled
        start = len(self.output) - distance
        self.output += (self.output[start : start + length] * (length // distance + 1))[:length]

    @abstractmethod
    def steps(self) -> Iterator[None]:
        """Add to the output, and yield after each symbol."""

    def unpacked(self, size: int) -> Iterator[bytes]:
        """Yield at most `size` bytes, and fewer if the input ends first."""
        try:
            for _ in self.steps():
                if len(self.output) >= size:
                    break
                if len(self.output) >= ENOUGH_UNPACKED:
                    raise SoundForLong
        except EOFError:
            pass
        del self.output[size:]
        return (bytes(self.output[start : start + PIECE]) for start in range(0, len(self.output), PIECE))


def _code(lengths: Sequence[int]) -> Code:
    """Return the Huffman code with these lengths. It must be complete, unless it has one symbol or none."""
    code, bits, previous = {}, 1, 0
    for length, symbol in sorted((length, symbol) for symbol, length in enumerate(lengths) if length):
        bits <<= length - previous
        code[bits], bits, previous = symbol, bits + 1, length
    if len(code) > 1 and bits != 2 << previous:
        raise Garbled
    return code


class _Deflate64(_Decoder):
    """Deflate with a window of 64 KiB, and matches as long."""

    _bits = 1  # what is left of the last byte, under a 1

    def take(self, count: int) -> int:
        value = 0
        for place in range(count):
            bits = self._bits if self._bits > 1 else self.next_byte() | 256
            value, self._bits = value | (bits & 1) << place, bits >> 1
        return value

    def symbol(self, code: Code) -> int:
        bits, seen = self._bits, 1
        while seen not in code:
            if seen >> 15:
                raise Garbled
            if bits == 1:
                bits = self.next_byte() | 256
            seen, bits = seen << 1 | bits & 1, bits >> 1
        self._bits = bits
        return code[seen]

    def ranged(self, symbol: int, log: int) -> int:
        """Read a length or distance, less the smallest. After every 2 ** log symbols, they take one more bit."""
        extra = max(symbol >> log, 1) - 1
        return (symbol - (extra << log) << extra) + self.take(extra)

    def dynamic_codes(self) -> tuple[Code, Code]:
        literals, distances = 257 + self.take(5), 1 + self.take(5)
        given = {symbol: self.take(3) for symbol in LENGTH_ORDER[: 4 + self.take(4)]}
        code, lengths = _code([given.get(symbol, 0) for symbol in range(len(LENGTH_ORDER))]), list[int]()
        while len(lengths) < literals + distances:
            least, bits = REPEATS.get(symbol := self.symbol(code), (1, 0))
            if symbol == 16 and not lengths:
                raise Garbled
            lengths += [lengths[-1] if symbol == 16 else symbol * (symbol < 16)] * (least + self.take(bits))
        if len(lengths) > literals + distances or not lengths[END_OF_BLOCK]:
            raise Garbled
        return _code(lengths[:literals]), _code(lengths[literals:])

    def stored_block(self) -> Iterator[None]:
        self._bits = 1
        if (length := self.take(16)) ^ self.take(16) != 0xFFFF:
            raise Garbled
        for _ in range(length):
            self.output.append(self.next_byte())
            yield

    def coded_block(self, literals: Code, distances: Code) -> Iterator[None]:
        while (symbol := self.symbol(literals)) != END_OF_BLOCK:
            if symbol < END_OF_BLOCK:
                self.output.append(symbol)
            elif symbol > LONGEST_MATCH:
                raise Garbled
            else:
                length = 3 + (self.take(16) if symbol == LONGEST_MATCH else self.ranged(symbol - 257, 2))
                self.copy(1 + self.ranged(self.symbol(distances), 1), length)
            yield

    def steps(self) -> Iterator[None]:
        last, fixed = 0, (_code(FIXED_LENGTHS), _code([5] * 32))
        while not last:
            last, kind = self.take(1), self.take(2)
            if kind > DYNAMIC:
                raise Garbled
            if kind == STORED:
                yield from self.stored_block()
            else:
                yield from self.coded_block(*(fixed if kind == FIXED else self.dynamic_codes()))


class _Lzma(_Decoder):
    """LZMA with any settings."""

    def __init__(self, pieces: Pieces, properties: bytes) -> None:
        super().__init__(pieces)
        self._settings = properties[0] % 9, properties[0] // 9 % 5, properties[0] // 45
        self._range, self._code = 0xFFFFFFFF, 0
        self._models: defaultdict[object, Chances] = defaultdict(lambda: defaultdict(lambda: 1024))

    def bit(self, chances: Chances, index: int) -> int:
        if self._range < 1 << 24:
            self._range, self._code = self._range << 8, self._code << 8 | self.next_byte()
        chance = chances[index]
        if self._code < (bound := (self._range >> 11) * chance):
            self._range, chances[index] = bound, chance + (2048 - chance >> 5)
            return 0
        self._range, self._code, chances[index] = self._range - bound, self._code - bound, chance - (chance >> 5)
        return 1

    def flag(self, name: str, index: int) -> int:
        return self.bit(self._models[name], index)

    def even_bits(self, count: int) -> int:
        value = 0
        for _ in range(count):
            if self._range < 1 << 24:
                self._range, self._code = self._range << 8, self._code << 8 | self.next_byte()
            self._range >>= 1
            bit = self._code >= self._range
            value, self._code = value << 1 | bit, self._code - self._range * bit
        return value

    def tree(self, model: object, count: int, node: int = 1) -> int:
        """Read a number of `count` bits, the highest first. `node` has those that are read already, under a 1."""
        chances = self._models[model]
        while not node >> count:
            node = node << 1 | self.bit(chances, node)
        return node - (1 << count)

    def reversed_tree(self, model: object, count: int) -> int:
        return int(f"{self.tree(model, count):0{count}b}"[::-1], 2)

    def literal(self, context: int, expected: int | None) -> int:
        """Read a byte. After a match, its bits have other chances while they are those of the `expected` one."""
        node = 1
        for shift in reversed(range(8)) if expected is not None else ():
            likely = (expected or 0) >> shift & 1
            node = node << 1 | self.bit(self._models[context], 1 + likely << 8 | node)
            if node & 1 != likely:
                break
        return self.tree(context, 8, node)

    def length(self, kind: str, place: int) -> int:
        if not self.flag(kind, 0):
            return 2 + self.tree((kind, "short", place), 3)
        return 18 + self.tree((kind, "long"), 8) if self.flag(kind, 1) else 10 + self.tree((kind, "middle", place), 3)

    def distance(self, length: int) -> int:
        if (slot := self.tree(("slot", min(length, 5)), 6)) < 4:
            return 1 + slot
        least = 1 + ((2 | slot & 1) << (count := slot // 2 - 1))
        if slot < 14:
            return least + self.reversed_tree(("near", slot), count)
        return least + (self.even_bits(count - 4) << 4) + self.reversed_tree("far", 4)

    def steps(self) -> Iterator[None]:
        (context_bits, literal_place_bits, place_bits), output = self._settings, self.output
        self._code = int.from_bytes(bytes([self.next_byte() for _ in range(5)]))
        if self._code >= self._range:
            raise Garbled
        state, recent = 0, [1] * 4  # the latest distances
        while True:
            place, matched = len(output) % (1 << place_bits), state >= AFTER_ANY_MATCH
            if not self.flag("match", state << 4 | place):
                context = len(output) % (1 << literal_place_bits) << 8 | (output or b"\0")[-1] >> 8 - context_bits
                output.append(self.literal(context, output[-recent[0]] if matched else None))
                state = AFTER_LITERAL[state]
            elif not self.flag("repeat", state):
                length = self.length("new length", place)
                state, recent = 10 if matched else 7, [self.distance(length), *recent[:3]]
                if recent[0] == 1 << 32:  # the end mark
                    return
                self.copy(recent[0], length)
            elif not (older := self.flag("older", state)) and not self.flag("several bytes", state << 4 | place):
                state = 11 if matched else 9
                self.copy(recent[0], 1)
            else:
                if older:
                    recent.insert(0, recent.pop(2 + self.flag("fourth", state) if self.flag("third", state) else 1))
                state = 11 if matched else 8
                self.copy(recent[0], self.length("repeat's length", place))
            yield


def inflate64(pieces: Pieces, size: int) -> Iterator[bytes]:
    yield from _Deflate64(pieces).unpacked(size)


def unlzma(pieces: Pieces, size: int, properties: bytes) -> Iterator[bytes]:
    """Unpack LZMA with any valid properties, by the library if it takes them."""
    if unpacking.takes_lzma(properties):
        yield from unpacking.unlzma(pieces, size, properties)
    else:
        yield from _Lzma(pieces, properties).unpacked(size)
