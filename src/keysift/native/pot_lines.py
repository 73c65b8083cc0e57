"""Finds the lines of a potfile that may be about some hashes, however either side spells them."""

from __future__ import annotations

import string
from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray

from ..compiler import Word, cast, loop, loop_while, minimum, select, when
from .hash_lines import byte_set
from .jit import Column, counter, native
from .lines import all_hex
from .strings import Strings, mix

TOKEN_BYTES = (string.ascii_letters + string.digits + "./+").encode()
SHORTEST_TOKEN, COMPARED = 13, 32
LONGEST_TAG = 12  # in front of a digest that has its salt after it
MOST_GUESSES = 12  # at where a line's password begins
LONGEST_REST = 4096  # of a line after its hash: a password, and a salt that is spelled at more length


class DigestIndex:
    """A hash table of hashes, each by the end of its digest, in either case.

    A token is a run of hex or base 64, and the digest is one of a hash's tokens.

    Tags, costs and salts are not compared, so what this finds must be checked.
    """

    def __init__(self, hashes: Strings, separator: int, *, within_tokens: bool = False) -> None:
        """Index the hashes.

        The separator ends a token, unless it may also stand `within_tokens`, as `a` does in a digest.
        """
        self._separators = byte_set(bytes([separator]) + b":")
        folded = bytes(range(256)).lower().replace(b"+", b".")
        self._within_tokens = int(within_tokens)
        in_tokens = byte_set(TOKEN_BYTES) if within_tokens else byte_set(TOKEN_BYTES) & ~self._separators
        self._letters = np.frombuffer(folded, np.uint8) * in_tokens
        heads = np.zeros(1 << len(hashes).bit_length(), np.uint32)
        codes, tails, chain = (np.zeros(len(hashes), kind) for kind in (np.uint64, np.uint32, np.uint32))
        self._table = (codes, tails, heads, len(heads) - 1, chain)
        _index(*hashes.columns, len(hashes), self._letters, *self._table)

    def matches(self, lines: Strings) -> tuple[NDArray[np.int64], Strings]:
        """Return which hash each match is of, and the part of its line that may be the password."""
        room = len(lines)
        while True:
            which = np.empty(room, np.int64)
            rest = Strings(lines.text, np.empty(room, np.int64), np.empty(room, np.int32))
            results = (room, which, rest.starts, rest.lengths)
            syntax = (self._letters, self._separators, self._within_tokens)
            count = _match(*lines.columns, len(lines), *syntax, *self._table, *results)
            if count <= room:
                return which[:count], rest[:count]
            room = count


def _each_token(text: Column, letters: Column, start: Word, end: Word, visit: Callable[[Word, Word], None]) -> None:
    first = counter(start)
    with loop_while(lambda: first.value + SHORTEST_TOKEN <= end):
        last = counter(first.value)
        with loop_while(lambda: (last.value < end) & (letters[text[last.value]] != 0)):
            last.value += 1
        with when(last.value - first.value >= SHORTEST_TOKEN):
            visit(first.value, last.value)
        first.value = last.value + 1


def _code(text: Column, letters: Column, first: Word, last: Word) -> Word:
    """Return a 64-bit hash of a token's last COMPARED bytes."""
    code = counter(1)
    for i in loop(last - minimum(last - first, COMPARED), last):
        code.value = (code.value ^ letters[text[i]]) * 0x100000001B3
    return mix(code.value, code.value >> 29)


@native(text=8, starts=64, lengths=32, letters=8, codes=64, tails=32, heads=32, chain=32)
def _index(
    text: Column, starts: Column, lengths: Column, count: Word, letters: Column,
    codes: Column, tails: Column, heads: Column, mask: Word, chain: Column,
) -> None:  # fmt: skip
    def enter(row: Word) -> None:
        """Record the code of a hash's digest, and how many bytes follow it.

        The digest is the last token, unless the hash begins with one in hex.
        """
        start, end, settled = starts[row], starts[row] + lengths[row], counter()

        def visit(first: Word, last: Word) -> None:
            with when(settled.value == 0):
                codes[row], tails[row] = _code(text, letters, first, last), end - last
                with when((first - start <= LONGEST_TAG) & (last - first >= COMPARED)):
                    settled.value = cast(all_hex(text, last - COMPARED, last), 64)

        _each_token(text, letters, start, end, visit)

    for row in loop(count):
        enter(row)
    for row in loop(count):  # apart from the hashing, so that many cache misses overlap
        with when(codes[row] != 0):
            chain[row], heads[codes[row] & mask] = heads[codes[row] & mask], row + 1


@native(
    text=8, starts=64, lengths=32, letters=8, separators=8, codes=64, tails=32, heads=32, chain=32,
    which=64, rest_starts=64, rest_lengths=32,
)  # fmt: skip
def _match(
    text: Column, starts: Column, lengths: Column, count: Word, letters: Column, separators: Column,
    within_tokens: Word, codes: Column, tails: Column, heads: Column, mask: Word, chain: Column,
    room: Word, which: Column, rest_starts: Column, rest_lengths: Column,
) -> Word:  # fmt: skip
    """Record each match while there is `room`, and return the number of all."""
    found = counter()

    def guess(target: Word, last: Word, end: Word) -> None:
        """Record where the password may begin: after the last separator if our spelling ends there, else after each.

        Any byte counts as a separator where our spelling ends, as the entry may have been written with another.
        """
        final, guesses = counter(), counter()
        for i in loop(last, end):
            final.value = select(separators[text[i]] != 0, i, final.value)
        expected = last + tails[target]
        for i in loop(select(final.value == expected, expected, last), end):
            with when((separators[text[i]] != 0) & (guesses.value < MOST_GUESSES) | (i == expected)):
                with when(found.value < room):
                    which[found.value], rest_starts[found.value], rest_lengths[found.value] = target, i + 1, end - i - 1
                found.value, guesses.value = found.value + 1, guesses.value + 1

    def look_up(row: Word) -> None:
        end = starts[row] + lengths[row]

        def match(first: Word, last: Word) -> None:
            code = _code(text, letters, first, last)
            link = counter(heads[code & mask])
            with loop_while(lambda: link.value != 0):
                with when(codes[link.value - 1] == code):
                    guess(link.value - 1, last, minimum(end, last + tails[link.value - 1] + LONGEST_REST))
                link.value = chain[link.value - 1]

        def visit(first: Word, last: Word) -> None:
            for stop in loop(select(within_tokens != 0, first + SHORTEST_TOKEN, last), last + 1):
                with when((stop == last) | (separators[text[stop]] != 0)):
                    match(first, stop)

        _each_token(text, letters, starts[row], end, visit)

    for row in loop(count):
        look_up(row)
    return found.value
