"""The generator that joins three strings of a grammar. One launch serves many products, a bucket for each."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ...compiler import Buffer, Bytes, Word, cast, funnel
from ...compiler.strings import InRegisters, words_in
from ...native.packing import PasswordRules
from ...native.strings import Strings, padded
from ..affixes import SHORT_SIZES
from ..password_buffer import spliced
from ..space import Batch, Indices, Item
from ..words import sample_text
from .terminals import PARTS, ROLES, Runs, Terminals

# A row of the buffer `products` has each role's first address, size and place in the candidate. Then come the number
# of strings of the fastest part, and the first item's among them.
ROW = 3 * PARTS + 2


class _Part:
    """One of a candidate's strings, in a kernel. Its size and its place are the same in all lanes."""

    def __init__(self, first: Word, size: Word, place: Word, words: int) -> None:
        self._origin, self._size = first - place, size
        self._masks = [spliced(i, place, 0, spliced(i, place + size, 0xFFFFFFFF, 0)) for i in range(words)]

    def words(self, number: Word) -> list[Word]:
        """Return the candidate's words, with this string of the group in its place and zeros elsewhere."""
        start = self._origin + number * self._size
        text = Buffer("terminals").read(len(self._masks) + 1, cast(start - 1 >> 2, 64))
        return [funnel(text[i + 1], text[i], (0 - start) * 8) & mask for i, mask in enumerate(self._masks)]


@dataclass(frozen=True)
class GrammarGenerator:
    """The generator whose lanes each join two strings, and whose steps add a third that all lanes share."""

    capacity: int

    def start(self, item: Item) -> Callable[[Word], Bytes]:
        row = Buffer("products").read(ROW, item.offset * ROW)
        fast, slow, stepped = (_Part(row[i], row[i + 1], row[i + 2], words_in(self.capacity)) for i in (0, 3, 6))
        radix, number = row[-2], row[-1] + item.index
        above = number // radix
        stem = [a | b for a, b in zip(fast.words(number - above * radix), slow.words(above), strict=True)]

        def candidate(step: Word) -> Bytes:
            words = [a | b for a, b in zip(stem, stepped.words(step), strict=True)]
            return InRegisters(words, item.length, self.capacity)

        return candidate

    def self_test_batch(self, count: int, password_rules: PasswordRules) -> Batch:
        """Return a longest candidate whose end steps, and a short one whose start does."""
        longest = self.capacity // (1 + password_rules.utf16)
        short = min(max(password_rules.shortest, 6), longest)
        sizes = np.array([longest - longest // 3 - 1, 1, longest // 3, short // 2, short - short // 2, 0])
        counts = np.array([3, count, 2, 2, 2, count])
        text = b"".join(
            sample_text(size, group + (group != 1 and number % 2))
            for group, size in enumerate(sizes.tolist())
            for number in range(counts[group])
        )
        terminals = Terminals(padded(text), counts, sizes, 2 * sizes, np.ones(len(sizes), np.bool_))
        products, zeros = np.arange(2 * PARTS).reshape(2, PARTS), np.zeros(2, np.int64)
        runs = Runs(products, np.array([2, 0]), zeros + 1, zeros, zeros + count)
        return grammar_batch(terminals, runs, 2, self.capacity, password_rules.utf16)


def kernel_sizes(password_rules: PasswordRules) -> list[int]:
    """Return the capacities of a format's grammar kernels, the smallest first."""
    return sorted({min(size, password_rules.capacity) for size in SHORT_SIZES})


def grammar_batch(terminals: Terminals, runs: Runs, steps: int, capacity: int, utf16: bool) -> Batch:
    """Return the batch of these runs. The format must take all their candidates, and those must fit the capacity."""
    text, addresses = terminals.for_device(utf16)
    sizes, rows = terminals.sizes_in(utf16)[runs.products], np.arange(len(runs))
    ends, roles = np.cumsum(sizes, axis=1), ROLES[runs.stepped].T
    table = np.empty((len(runs), ROW), np.uint32)
    table[:, -2] = radices = terminals.counts[runs.products[rows, roles[0]]]
    above, table[:, -1] = np.divmod(runs.first_items, radices)
    for role, (part, skipped) in enumerate(zip(roles, (0, above, runs.first_steps), strict=True)):
        size = sizes[rows, part]
        table[:, 3 * role] = addresses[runs.products[rows, part]] + skipped * size
        table[:, 3 * role + 1], table[:, 3 * role + 2] = size, ends[rows, part] - size

    def recall(items: Indices, turns: Indices) -> Strings:
        own, places = runs.locate(items)
        numbers = runs.first_items[own] + places, runs.first_steps[own] + turns
        return terminals.spell(runs.products[own], runs.stepped[own], *numbers)

    generator, buckets = GrammarGenerator(capacity), np.column_stack([ends[:, -1], runs.counts, rows])
    return Batch(generator, generator, buckets, {"terminals": text, "products": table}, recall, steps=steps)
