"""The main loop of md5crypt, which SHA-crypt took over unchanged.

A round hashes the last digest with the password and the salt, in one of eight layouts.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence

from ...compiler import Array, Bytes, Value, Var, Word, join, long_loop, when, word
from ...compiler.strings import regroup
from ...primitives.merkle import Hash

BLOCK = 16  # words


def stretch(hash_: Hash, digest: Bytes, password: Bytes, salt: Bytes, rounds: Value) -> Bytes:
    latest = Array.of(hash_.words(digest))

    def parts(odd: bool, salted: bool, doubled: bool) -> list[Bytes]:
        middle = [salt] * salted + [password] * doubled
        return [password, *middle, digest] if odd else [digest, *middle, password]

    longest = hash_.size + salt.capacity + 2 * password.capacity
    most_blocks = 2 if hash_.kernel_hints.bits == 32 else 1  # each is inlined, and SHA-512 compiles slowly
    for i in long_loop(rounds):
        conditions, last = [i & 1 == 1, i % 3 != 0, i % 7 != 0], latest.all()
        digest = hash_.digest(last)
        if password.fixed and salt.fixed and word(hash_.blocks(longest)).known in range(most_blocks + 1):
            layouts = [_Layout(hash_, parts(*flags), digest) for flags in itertools.product((False, True), repeat=3)]
            latest.write(_fixed_round(hash_, conditions, layouts, last))
        else:
            latest.write(hash_.words(hash_.one_of(conditions, parts)))
    return hash_.digest(latest.all())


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


def _cases(conditions: Sequence[Word], layouts: Sequence[_Layout]) -> Iterator[_Layout]:
    """Yield each layout inside the branch that takes it."""
    if not conditions:
        yield layouts[0]
        return
    half = len(layouts) // 2
    for condition, chosen in ((~conditions[0], layouts[:half]), (conditions[0], layouts[half:])):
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
