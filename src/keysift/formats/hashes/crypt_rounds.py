"""The main loop of md5crypt, which SHA-crypt took over unchanged.

A round hashes the last digest with the password and the salt, in one of eight layouts.
"""

from __future__ import annotations

import functools
import itertools
from collections.abc import Iterator, Sequence
from typing import TypeVar

from ...compiler import Array, Bytes, Value, Var, Word, funnel, join, long_stage, loop, select, when, word
from ...compiler.strings import regroup, words_in
from ...primitives.merkle import Hash

BLOCK, ONE_BLOCK = 16, 55  # words; and the most bytes that one block of MD5 takes

Choice = TypeVar("Choice")


def stretch(hash_: Hash, digest: Bytes, password: Bytes, salt: Bytes, rounds: Value) -> Bytes:
    """Return the digest after so many rounds."""
    latest = Array.of(hash_.words(digest))
    short = (ONE_BLOCK - hash_.size - salt.capacity) // 2  # with a password of up to this length, a round is one block
    with long_stage(rounds) as steps:
        if hash_.big_endian or (password.fixed and salt.fixed):
            _rounds(hash_, latest, password, salt, *steps)
        else:
            with when(fits := word(password.length) <= short):
                _short_rounds(hash_, latest, password.within(short), salt, *steps)
            with when(~fits):
                _rounds(hash_, latest, password, salt, *steps)
    return hash_.digest(latest.all())


def _conditions(number: Word) -> list[Word]:
    """Return the flags of `_parts` for a round."""
    return [number & 1 == 1, number % 3 != 0, number % 7 != 0]


def _parts(digest: Bytes, password: Bytes, salt: Bytes, odd: bool, salted: bool, doubled: bool) -> list[Bytes]:
    middle = [salt] * salted + [password] * doubled
    return [password, *middle, digest] if odd else [digest, *middle, password]


def _rounds(hash_: Hash, latest: Array, password: Bytes, salt: Bytes, first: Word, end: Word) -> None:
    """Trace the loop for a password of any length."""
    longest = hash_.size + salt.capacity + 2 * password.capacity
    most_blocks = 2 if hash_.kernel_hints.bits == 32 else 1  # each is inlined, and SHA-512 compiles slowly
    for i in loop(first, end):
        conditions, last = _conditions(i), latest.all()
        parts = functools.partial(_parts, digest := hash_.digest(last), password, salt)
        if password.fixed and salt.fixed and word(hash_.blocks(longest)).known in range(most_blocks + 1):
            layouts = [_Layout(hash_, parts(*flags), digest) for flags in itertools.product((False, True), repeat=3)]
            latest.write(_fixed_round(hash_, conditions, layouts, last))
        else:
            latest.write(hash_.words(hash_.one_of(conditions, parts)))


def _short_rounds(hash_: Hash, latest: Array, password: Bytes, salt: Bytes, first: Word, end: Word) -> None:
    """Trace the loop for lengths that aren't known yet, but with which each round is one little-endian block.

    The text around the digest is laid out before the loop, and stays in registers.
    """
    count = words_in(ONE_BLOCK - hash_.size)
    # What follows the digest in an even round, by `doubled` and `salted`.
    tails = [[join(*[salt] * s, *[password] * (1 + d), b"\x80").words(count) for s in (0, 1)] for d in (0, 1)]
    # What precedes it in an odd round is the start of one of these, by `salted`.
    heads = [tails[True][False], join(password, salt, password).words(count)]
    for i in loop(first, end):
        (odd, salted, doubled), last, block = _conditions(i), latest.all(), Array(BLOCK - 2)
        size = password.length + select(salted, salt.length, 0) + select(doubled, password.length, 0)
        with when(~odd):
            for either in _cases([doubled], tails):
                block.write([*last, *_picked(salted, either)])
        with when(odd):
            _write_joined(block, _picked(salted, heads), size, [*last, word(0x80)])
        latest.write(hash_.compress(*hash_.start(), *block.all(), (size + hash_.size) * 8, word(0)))


def _picked(condition: Word, either: Sequence[Sequence[Word]]) -> list[Word]:
    """Return the second list of words if the condition holds, and else the first."""
    return [select(condition, second, first) for first, second in zip(*either, strict=True)]


def _write_joined(block: Array, head: Sequence[Word], size: Word, tail: Sequence[Word]) -> None:
    """Fill a block with `size` bytes of `head`, then `tail`, then zeros. The last word of `tail` has only one byte.

    Each place has a branch of its own, as an index that is unknown would take the block out of the registers.
    """
    first, *rest = (funnel(high, low, size * 8) for high, low in zip(tail, [word(0), *tail], strict=False))
    kept = (word(1) << size * 8) - 1

    def write_at_one_of(places: range) -> None:
        if len(places) == 1:
            place = places.start
            block.write([*head[:place], head[place] & kept | first, *rest, *[0] * (len(head) - 1 - place)])
            return
        low, high = places[: len(places) // 2], places[len(places) // 2 :]
        for half in _cases([size >= 4 * high.start], [low, high]):
            write_at_one_of(half)

    write_at_one_of(range(len(head)))


class _Layout:
    """A padded message in the hash's own words, with a gap for the digest. So no round swaps any bytes."""

    def __init__(self, hash_: Hash, parts: Sequence[Bytes], digest: Bytes) -> None:
        self.bits, self.big_endian = hash_.kernel_hints.bits, hash_.big_endian
        message = join(*(bytes(hash_.size) if part is digest else part for part in parts))
        self.around = regroup(hash_.padded(message, 0), self.bits, self.big_endian)
        start = 0 if parts[0] is digest else 8 * (message.capacity - hash_.size)
        self.first, self.shift = divmod(start, self.bits)
        self.gap = range(self.first, -(-(start + 8 * hash_.size) // self.bits))

    def filled(self, digest: Sequence[Word]) -> list[Word]:
        words, by, back = list(self.around), self.shift, self.bits - self.shift
        for place, item in enumerate(digest, self.first):
            words[place] |= item >> by if self.big_endian else item << by
            if by:
                words[place + 1] |= item << back if self.big_endian else item >> back
        return words


def _cases(conditions: Sequence[Word], choices: Sequence[Choice]) -> Iterator[Choice]:
    """Yield each choice inside the branch that takes it. The conditions are the bits of its index, highest first."""
    if not conditions:
        yield choices[0]
        return
    half = len(choices) // 2
    for condition, chosen in ((~conditions[0], choices[:half]), (conditions[0], choices[half:])):
        with when(condition):
            yield from _cases(conditions[1:], chosen)


def _common_word(layouts: Sequence[_Layout], place: int) -> Word | None:
    """Return the word that all messages that reach this place have there."""
    reaching = [layout for layout in layouts if place < len(layout.around)]
    first = reaching[0].around[place]
    same = all(place not in layout.gap and layout.around[place].node is first.node for layout in reaching)
    return first if same else None


def _fixed_round(
    hash_: Hash, conditions: Sequence[Word], layouts: Sequence[_Layout], last: Sequence[Word]
) -> Sequence[Word]:
    """Trace a round whose lengths are known.

    The layouts share each block's compression, into which the words that they have in common are folded.
    That is most of a second block, and with it most of that block's message schedule.
    """
    common = [_common_word(layouts, place) for place in range(max(len(layout.around) for layout in layouts))]
    cells = {place: Array(1, hash_.kernel_hints.bits) for place, item in enumerate(common) if item is None}
    size = Var(0)
    for place, cell in cells.items():
        if place >= min(len(layout.around) for layout in layouts):
            cell[0] = 0
    for layout in _cases(conditions, layouts):
        size.value = len(words := layout.filled(last))
        for place, cell in cells.items():
            if place < len(words):
                cell[0] = words[place]
    message = [cells[place][0] if item is None else item for place, item in enumerate(common)]
    state = Array.of(hash_.compress(*hash_.start(), *message[:BLOCK]))
    if len(message) > BLOCK:
        with when(size.value > BLOCK):
            state.write(hash_.compress(*state.all(), *message[BLOCK:]))
    return state.all()
