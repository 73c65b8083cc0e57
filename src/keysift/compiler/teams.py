"""The cooperative layout: the lanes of a group are a *team* that computes one hash, in memory of its own.

A team holds a *row* of words as a list in each lane: position `p` of the row is item `p // size` of lane
`p % size`. So a row is read from memory in whole vectors, and the same code serves any size of team, even one.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from .storage import Array, Buffer, GroupArray, Storage
from .words import Value, Word, any_bits, barrier, cast, lane, select, shuffle, uniform, word


@dataclass(frozen=True)
class Team:
    """The lanes that compute one hash together."""

    size: int  # a power of two, up to 32

    @property
    def lane(self) -> Word:
        return lane() if self.size > 1 else word(0)

    def barrier(self) -> None:
        if self.size > 1:
            barrier()

    def array(self, size: int, bits: int) -> Storage:
        """Return fast memory for the whole team, which lasts for one stage."""
        return GroupArray(size, bits) if self.size > 1 else Array(size, bits)

    def per_lane(self, numbers: Sequence[int]) -> Word:
        """Return a word that holds `numbers[i]` in lane `i`. The numbers must be small."""
        step = numbers[1 % self.size] - numbers[0]
        if all(number == numbers[0] + step * i for i, number in enumerate(numbers)):
            return self.lane * step + numbers[0]
        planes = (sum((n >> bit & 1) << i for i, n in enumerate(numbers)) for bit in range(max(numbers).bit_length()))
        return any_bits((plane >> self.lane & 1) << bit for bit, plane in enumerate(planes))

    def read(self, storage: Storage, start: Value, count: int) -> list[Word]:
        """Read a row of `count` words."""
        return [storage[index] for index in self._indices(start, count)]

    def write(self, storage: Storage, start: Value, row: Sequence[Word]) -> None:
        for index, item in zip(self._indices(start, len(row) * self.size), row, strict=True):
            storage[index] = item

    def _indices(self, start: Value, count: int) -> list[Word]:
        first = word(start) + cast(self.lane, word(start).bits)
        return [first + position for position in range(0, count, self.size)]

    def row(self, values: Sequence[Value], bits: int) -> list[Word]:
        """Return the row of these values, which every lane knows."""
        row = [word(value, bits) for value in values[:: self.size]]
        for position, value in enumerate(values):
            item, owner = divmod(position, self.size)
            row[item] = select(self.lane == owner, value, row[item])
        return row

    def pick(self, row: Sequence[Word], position: int) -> Word:
        """Return one word of a row, to every lane."""
        item, owner = divmod(position, self.size)
        return uniform(shuffle(row[item], word(owner))) if self.size > 1 else row[item]

    def move(self, row: Sequence[Word], have: Sequence[int], want: Sequence[int]) -> list[Word]:
        """Reorder a row. `have` and `want` name the word at each position, before and after."""
        place = {name: position for position, name in enumerate(have)}
        sources = [[place[name] for name in want[i : i + self.size]] for i in range(0, len(want), self.size)]
        if all(len({position // self.size for position in each}) <= 2 for each in sources):
            return [self._shuffled(row, each) for each in sources]
        exchange = self.array(len(have), row[0].bits)
        self.barrier()
        self.write(exchange, 0, row)
        self.barrier()
        return [exchange[self.per_lane(each)] for each in sources]

    def _shuffled(self, row: Sequence[Word], positions: Sequence[int]) -> Word:
        """Return a word that holds the row's `positions[i]` in lane `i`. The positions lie in one or two items."""
        items, owners = zip(*(divmod(position, self.size) for position in positions), strict=True)
        moved = [
            row[item] if owners == tuple(range(self.size)) else shuffle(row[item], self.per_lane(owners))
            for item in dict.fromkeys(items)
        ]
        return select(self.per_lane([int(item != items[0]) for item in items]) == 0, moved[0], moved[-1])


@dataclass(frozen=True)
class Scratch:
    """A place in the working memory of one hash. Adding a number of words gives another.

    Rows are read and written by the team; single words by each lane, which must all write the same.
    """

    team: Team
    buffer: Buffer
    start: Word  # of 64 bits

    def __add__(self, words: Value) -> Scratch:
        return replace(self, start=self.start + cast(words, 64))

    def __getitem__(self, index: Value) -> Word:
        return self.buffer[(self + index).start]

    def __setitem__(self, index: Value, value: Word) -> None:
        self.buffer[(self + index).start] = uniform(value)

    def read_row(self, count: int) -> list[Word]:
        return self.team.read(self.buffer, self.start, count)

    def write_row(self, row: Sequence[Word]) -> None:
        self.team.write(self.buffer, self.start, row)

    def prefetch(self) -> None:
        self.buffer.prefetch(self.start)
