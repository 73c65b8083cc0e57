"""The lines of a list of breached hashes, in columns, and the digests that are looked for among them."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from ...compiler import Word, any_bits, loop, minimum, trailing_zeros
from ...native.hash_lines import runs
from ...native.jit import Column, native
from ...native.lines import EACH_BYTE, GATHER, split_lines
from ...native.strings import Strings, padded

NT, SHA1 = 32, 40  # a kind of hash is known by its number of hex digits
KINDS = {NT: "NT", SHA1: "SHA-1"}
PREFIX_DIGITS, PREFIX_SHIFT = 5, 44  # the list is published by prefix; a key without its last 44 bits is its prefix
LONGEST_COUNT = 24  # bytes after the hash; a longer line may be two that have run together
GAP_LINES = 50  # hashes are spread evenly, so no stretch where this many are due is empty by chance
FILTER_BITS = 22
BLANKS = b" \t\x1a"  # with the end mark that Windows' `copy` adds when it joins files
NEVER_SEEN = re.compile(rb":0+\s*")  # the service pads its answers with made-up hashes that have this count

Keys = NDArray[np.uint64]
Stop = Callable[[], bool]


@dataclass(frozen=True)
class Lines:
    """Lines that should each begin with a hash."""

    texts: Strings
    digits: NDArray[np.uint8]  # how many hex digits each begins with, up to 48
    keys: Keys  # the first 16 of them, as a number

    @staticmethod
    def of(block: NDArray[np.uint8]) -> Lines:
        """Read a block of text. Blank lines and comments are left out."""
        texts = split_lines(block)
        digits, keys = np.empty(len(texts), np.uint8), np.empty(len(texts), np.uint64)
        _read_hashes(*texts.columns, len(texts), digits, keys)
        if not len(odd := np.flatnonzero(digits == 0)):
            return Lines(texts, digits, keys)
        is_blank = runs(texts[odd], BLANKS)[0] == texts.lengths[odd]
        kept = np.delete(np.arange(len(texts)), odd[is_blank | (block[texts.starts[odd]] == ord("#"))])
        return Lines(texts[kept], digits[kept], keys[kept])

    @staticmethod
    def of_pieces(pieces: Sequence[bytes]) -> tuple[Lines, NDArray[np.intp]]:
        """Read several texts at once. Return their lines, and the row at which each text begins and the last ends."""
        ended = [piece if piece.endswith(b"\n") else piece + b"\n" for piece in pieces]
        lines = Lines.of(padded(b"".join(ended)))
        return lines, np.searchsorted(lines.texts.starts, np.cumsum([0, *map(len, ended)]))

    def __len__(self) -> int:
        return len(self.keys)

    def having(self, digits: int) -> NDArray[np.bool_]:
        """Flag the lines that hold a hash of so many digits, and no more than its count."""
        return np.asarray((self.digits == digits) & (self.texts.lengths <= digits + LONGEST_COUNT))

    def digest(self, row: int, prefix: str = "") -> bytes:
        """Return the hash on a line, or nothing if it has none that was seen in a breach."""
        text, digits = self.texts.item(row), int(self.digits[row])
        if len(prefix) + digits not in KINDS or NEVER_SEEN.fullmatch(text, digits):
            return b""
        return bytes.fromhex(prefix + text[:digits].decode())


def kind_of(digest: bytes) -> int:
    return 2 * len(digest)


def keys_of(digests: Sequence[bytes]) -> Keys:
    """Return the first 64 bits of each digest."""
    return np.frombuffer(b"".join(digest[:8] for digest in digests), ">u8").astype(np.uint64)


class Wanted:
    """The digests to look for, in ascending order."""

    def __init__(self, digests: Collection[bytes]) -> None:
        self.digests = sorted(digests)
        self.keys = keys_of(self.digests)
        self._filter = np.zeros(1 << FILTER_BITS, bool)
        self._filter[_leading(self.keys, FILTER_BITS)] = True

    def rows_in(self, keys: Keys) -> list[int]:
        """Return the places of those keys that a wanted digest begins with."""
        rows = np.flatnonzero(self._filter[_leading(keys, FILTER_BITS)])
        nearest = self.keys.take(np.searchsorted(self.keys, keys[rows]), mode="clip")
        return list(rows[nearest == keys[rows]].tolist())


def prefixes_of(keys: Keys) -> NDArray[np.int64]:
    return _leading(keys, 4 * PREFIX_DIGITS)


def _leading(keys: Keys, bits: int) -> NDArray[np.int64]:
    return (keys >> np.uint64(64 - bits)).view(np.int64)


@dataclass
class Answer:
    """What a list shows. A digest that is in neither set is one of which it can't tell."""

    listed: set[bytes] = field(default_factory=set)
    absent: set[bytes] = field(default_factory=set)
    faults: list[str] = field(default_factory=list)  # of the list; none quotes a hash
    kinds: set[int] = field(default_factory=set)  # that it was seen to hold
    sampled: bool = False  # it was taken to be sorted, and not read whole


def _between(eight: Word, low: str, high: str) -> Word:
    """Return a word whose bytes have their top bit set where those of `eight`, which are ASCII, are in the range."""
    return (eight + (0x80 - ord(low)) * EACH_BYTE) & ~(eight + (0x7F - ord(high)) * EACH_BYTE)


def _not_hex_bits(eight: Word) -> Word:
    """Return a bit for each of eight bytes, which is set unless the byte is a hex digit."""
    plain = eight & 0x7F * EACH_BYTE
    is_hex = (_between(plain, "0", "9") | _between(plain | 0x20 * EACH_BYTE, "a", "f")) & ~eight
    return (~is_hex >> 7 & EACH_BYTE) * GATHER >> 56


def _value(eight: Word) -> Word:
    """Return the number that eight hex digits spell."""
    nibbles = (eight & 0x0F * EACH_BYTE) + 9 * (eight >> 6 & EACH_BYTE)
    pairs = (nibbles << 4 | nibbles >> 8) & 0x00FF00FF00FF00FF
    fours = (pairs << 8 | pairs >> 16) & 0x0000FFFF0000FFFF
    return (fours << 16 | fours >> 32) & 0xFFFFFFFF


@native(text=8, starts=64, lengths=32, digits=8, keys=64)
def _read_hashes(text: Column, starts: Column, lengths: Column, count: Word, digits: Column, keys: Column) -> None:
    for row in loop(count):
        start, length = starts[row], lengths[row]
        words = [text.peek(start + minimum(length, 8 * i), 8) for i in range(6)]
        others = any_bits(_not_hex_bits(eight) << 8 * i for i, eight in enumerate(words))
        digits[row] = minimum(trailing_zeros(others | 1 << 48), length)
        keys[row] = _value(words[0]) << 32 | _value(words[1])
