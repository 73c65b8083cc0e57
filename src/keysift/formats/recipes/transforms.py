"""A recipe's transforms, in the tracing language. Each serves strings of fixed and of run-time length."""

from __future__ import annotations

from collections.abc import Callable

from ...compiler import (
    Array,
    Bytes,
    Value,
    Var,
    Word,
    bswap,
    cast,
    funnel,
    hex_digits,
    join,
    loop_while,
    minimum,
    select,
    when,
    word,
)
from ...compiler.strings import regroup, words_in
from ...native.jit import Column
from ...native.packing import code_point

TOP_BITS = 0x80808080


class _Mapped(Bytes):
    """A string in which each word of `source` becomes `growth` words. One that is in registers stays there."""

    def __init__(self, source: Bytes, change: Callable[[Word, Value], Word], growth: int) -> None:
        """`change` takes a word, and which of its results is wanted. It must turn zero bytes into zero bytes."""
        super().__init__(
            lambda i: change(source.at(i // growth), i % growth), source.length * growth, source.capacity * growth
        )
        self._source, self._change, self._growth = source, change, growth

    def words(self, count: int | None = None, bits: int = 32, *, big_endian: bool = False) -> list[Word]:
        size = (-(-self.capacity * 8 // bits) if count is None else count) * bits // 32
        sources = self._source.words(-(-size // self._growth))
        flat = [self._change(item, part) for item in sources for part in range(self._growth)]
        return regroup(flat[:size], bits, big_endian)


def _mapped(source: Bytes, change: Callable[[Word, Value], Word], growth: int = 1) -> Bytes:
    result = _Mapped(source, change, growth)
    return result.copy() if result.fixed else result


def _built(read: Callable[[Value], Word], length: Value, capacity: int) -> Bytes:
    """Return the string of `length` bytes whose words `read` gives. It may give anything past the end."""
    if isinstance(length, int):
        return Bytes.of_words([read(i) for i in range(words_in(length))], length)
    return Bytes(read, length, capacity).prefix(length).copy()


def _least(a: Value, b: Value) -> Value:
    return min(a, b) if isinstance(a, int) and isinstance(b, int) else minimum(a, b)


def _four_bytes(text: Bytes, position: Value) -> Word:
    """Return the four bytes from `position` on, which is at least -4. Those outside the string are zero."""
    before = (position + 7 >> 2) - 2
    low, high = (word(0) if isinstance(i, int) and i < 0 else text.word_or_zero(i) for i in (before, before + 1))
    return funnel(high, low, (0 - position) * 8 & 31)


def _between(item: Word, first: str, last: str, unit: int = 1) -> Word:
    """Return a word with a 1 in each of its units, of one or two bytes, that is a character in this ASCII range."""
    ones = 0x01010101 if unit == 1 else 0x00010001
    top = 8 * unit - 1
    tops = ones << top
    low = item & ~tops
    return ((low + (tops - ord(first) * ones) ^ low + (tops - (ord(last) + 1) * ones)) & ~item & tops) >> top


def upper(text: Bytes, unit: int = 1) -> Bytes:
    """Return the text with its ASCII letters in upper case. `unit` is 2 for text in UTF-16."""
    return _mapped(text, lambda item, _: item ^ _between(item, "a", "z", unit) << 5)


def lower(text: Bytes, unit: int = 1) -> Bytes:
    return _mapped(text, lambda item, _: item ^ _between(item, "A", "Z", unit) << 5)


def rot13(text: Bytes, unit: int = 1) -> Bytes:
    def change(item: Word, _: Value) -> Word:
        small = item | (0x20202020 if unit == 1 else 0x00200020)
        return item + 13 * _between(small, "a", "m", unit) - 13 * _between(small, "n", "z", unit)

    return _mapped(text, change)


def cap(text: Bytes, position: int | None = None) -> Bytes:
    """Return the text with one letter in upper case: that at `position`, or else the first in lower case."""
    if position is not None:
        bit = 0x20 << position % 4 * 8

        def read(i: Value) -> Word:
            item = text.at(i)
            return item ^ _between(item, "a", "z") << 5 & select(word(i) == position // 4, bit, 0)

        return _built(read, text.length, text.capacity)
    words, wanted = Array(words_in(text.capacity) + 1), Var(0xFFFFFFFF)
    for i in text.indices():
        item = text.at(i)
        letters = _between(item, "a", "z") << 5
        words[i] = item ^ letters & 0 - letters & wanted.value
        wanted.value = select(letters == 0, wanted.value, 0)
    return Bytes.view(words, 0, text.length, text.capacity)


def to_hex(data: Bytes) -> Bytes:
    if data.fixed:
        return hex_digits(data)

    def read(i: Value) -> Word:
        return hex_digits(Bytes.of_words([data.at(i >> 1) >> (i & 1) * 16], 2)).at(0)

    return _built(read, 2 * data.length, 2 * data.capacity)


def unhex(digits: Bytes) -> Bytes:
    """Return the bytes that a fixed number of hex digits stand for."""

    def two_bytes(item: Word) -> Word:
        nibbles = (item & 0x0F0F0F0F) + 9 * (item >> 6 & 0x01010101)
        spread = (nibbles << 4 | nibbles >> 8) & 0x00FF00FF
        return (spread | spread >> 8) & 0xFFFF

    def read(i: Value) -> Word:
        return two_bytes(digits.word_or_zero(2 * i)) | two_bytes(digits.word_or_zero(2 * i + 1)) << 16

    return _built(read, digits.length // 2, digits.capacity // 2)


def base64(data: Bytes) -> Bytes:
    """Return the data in base 64, with padding, after RFC 4648."""

    def read(i: Value) -> Word:
        group = bswap(_four_bytes(data, 3 * i))
        sixes = group >> 26 | group >> 12 & 0x3F00 | group << 2 & 0x3F0000 | group << 16 & 0x3F000000
        from_26, from_52, from_62, from_63 = (sixes + (64 - n) * 0x01010101 >> 6 & 0x01010101 for n in (26, 52, 62, 63))
        letters = sixes + 0x41414141 + 6 * from_26 - 75 * from_52 - 15 * from_62 + 3 * from_63
        left = word(data.length - 3 * i)
        padding = select(left == 1, 0xFFFF0000, select(left == 2, 0xFF000000, 0))
        return letters & ~padding | 0x3D3D3D3D & padding

    return _built(read, (data.length + 2) // 3 * 4, (data.capacity + 2) // 3 * 4)


def _slice(text: Bytes, start: Value, length: Value, capacity: int) -> Bytes:
    return _built(lambda i: _four_bytes(text, start + 4 * i), length, capacity)


def cut(text: Bytes, start: int, length: int | None = None) -> Bytes:
    first = _least(start, text.length) if start >= 0 else text.length - _least(-start, text.length)
    capacity = len(range(text.capacity)[start:][:length])
    return _slice(text, first, _least(text.length - first, capacity), capacity) if capacity else Bytes.of(b"")


def rev(text: Bytes) -> Bytes:
    return _built(lambda i: bswap(_four_bytes(text, text.length - 4 * i - 4)), text.length, text.capacity)


def rotate(text: Bytes, by: int) -> Bytes:
    """Return the text with its last `by` bytes moved to the front."""
    size, capacity = text.length, text.capacity
    if not capacity:
        return text
    kept = size - by % size if by > 0 else -by % size
    parts = _slice(text, kept, size - kept, capacity), _slice(text, 0, kept, capacity)
    return join(*parts).within(capacity).copy()


def pad(text: Bytes, length: int) -> Bytes:
    return Bytes.of_words(text.words(words_in(length)), length)


def bswap32(text: Bytes) -> Bytes:
    def read(i: Value) -> Word:
        item = text.at(i)
        return select(word(text.length) >= 4 * i + 4, bswap(item), item)

    return _built(read, text.length, text.capacity)


def wperm(text: Bytes, *order: int) -> Bytes:
    """Return the text's words in this order. Bytes past its end count as zero."""
    return Bytes.of_words([text.word_or_zero(i) for i in order])


def widened(text: Bytes) -> Bytes:
    """Return the text with a zero after each byte, which is the UTF-16 of ASCII and of Latin-1."""

    def change(item: Word, half: Value) -> Word:
        pair = item >> half * 16 & 0xFFFF
        return (pair | pair << 8) & 0x00FF00FF

    return _mapped(text, change, 2)


class _ByteColumn(Column):
    """A string, seen as a column of bytes with zeros past its end."""

    def __init__(self, text: Bytes) -> None:
        self._text = text

    def __getitem__(self, index: Value) -> Word:
        position = cast(index, 32)
        return cast(self._text.word_or_zero(position >> 2) >> (position & 3) * 8 & 0xFF, 64)


def utf16le(text: Bytes) -> Bytes:
    """Return UTF-8 text in UTF-16. Any other text counts as Latin-1."""
    if not text.capacity:
        return text
    wide, high = widened(text), Var(0)
    words, length = Array(words_in(wide.capacity)), Var(wide.length)
    for i in wide.indices():
        words[i] = wide.at(i)
    for i in text.indices():
        high.value |= text.at(i)
    with when(high.value & TOP_BITS != 0, rare=True):
        decoded, is_utf8 = _decoded(text.in_array())
        with when(is_utf8):
            for i in wide.indices():
                words[i] = decoded.word_or_zero(i)
            length.value = decoded.length
    return Bytes(words.__getitem__, length.value, wide.capacity)


def _decoded(text: Bytes) -> tuple[Bytes, Word]:
    """Return UTF-8 text in UTF-16, and whether it was well formed."""
    units, count, at, wrong = Array(text.capacity // 2 + 2), Var(0), Var(0), Var(0)

    def add(unit: Word) -> None:
        place = count.value >> 1
        units[place] = select(count.value & 1 == 0, unit, units[place] | unit << 16)
        count.value += 1

    with loop_while(lambda: (wrong.value == 0) & (at.value < text.length)):
        point, size, is_fine = code_point(_ByteColumn(text), cast(at.value, 64))
        point = cast(point, 32)
        at.value += cast(size, 32)
        wrong.value = cast(~is_fine, 32)
        add(select(point < 0x10000, point, 0xD800 + (point - 0x10000 >> 10)))
        with when(point >= 0x10000):
            add(0xDC00 + (point & 0x3FF))
    return Bytes(units.__getitem__, 2 * count.value, 2 * text.capacity), wrong.value == 0


# Each takes the value of a node's argument, and then its settings.
TRANSFORMS: dict[str, Callable[..., Bytes]] = {
    "hex": to_hex,
    **{each.__name__: each for each in (unhex, base64, upper, lower, rot13, cap)},
    **{each.__name__: each for each in (cut, rev, rotate, pad, bswap32, wperm)},
}
