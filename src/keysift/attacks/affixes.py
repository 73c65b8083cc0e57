"""Steps that put a string from a table before or after each item."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from ..compiler import Buffer, Bytes, Word, join, word
from ..compiler.strings import InRegisters, words_in
from ..native.packing import PasswordRules, encode, pack_rows
from ..native.strings import Strings, concatenate
from .password_buffer import ShortPassword, spliced
from .space import Batch, Generator, Indices, Item
from .words import any_length, sample_text

# Candidates of up to these sizes are joined in registers. The larger is the most that one block of MD5 takes.
SHORT_SIZES = (32, 55)


@dataclass(frozen=True)
class AffixGenerator:
    """The generator that joins an affix from a table to each candidate of `base`. A step chooses the affix."""

    base: Generator
    capacity: int  # of an item and its affix together
    before: bool
    length: int | None = None

    def start(self, item: Item) -> Callable[[Word], Bytes]:
        table = Buffer("affixes")
        stem = self.base.start(item)(item.index).within(self.capacity).copy()
        stride = Buffer("affix_stride")[0] if self.length is None else 1 + (self.length + 3) // 4
        in_registers = self.capacity <= SHORT_SIZES[-1] and not (stem.fixed and self.length is not None)
        if in_registers:
            stem = InRegisters(stem.words(words_in(self.capacity)), word(stem.length), self.capacity)

        def candidate(step: Word) -> Bytes:
            row = step * stride
            affix = Bytes.view(table, row + 1, table[row] if self.length is None else self.length, self.capacity)
            parts = (affix, stem) if self.before else (stem, affix)
            return _join_short(*parts, self.capacity) if in_registers else join(*parts).within(self.capacity)

        return candidate

    def self_test_batch(self, count: int, password_rules: PasswordRules) -> Batch:
        unit = 1 + password_rules.utf16
        length, longest = 3 if self.length is None else self.length // unit, self.capacity // unit
        shortest_stem, longest_stem = max(password_rules.shortest - length, 0), max(longest - length, 0)
        stems = self.base.self_test_batch(count, replace(password_rules, shortest=shortest_stem, longest=longest_stem))
        if self.length is None:  # stems of a fixed length may need more or less
            sizes = stems.buckets[:, 0] // unit
            length = min(max(length, password_rules.shortest - int(sizes.min())), longest - int(sizes.max()))
        affixes = Strings.of(sample_text(length, variant) for variant in (2, 3))
        return affixed(stems, affixes, password_rules, before=self.before)


def _join_short(head: Bytes, tail: Bytes, size: int) -> Bytes:
    """Join two strings in registers. Together they have at most `size` bytes."""
    password, first = ShortPassword(size), head.words(words_in(size))
    password.load(tail.words(words_in(size)))
    moved = password.words(0 - head.length)
    words = [spliced(i, head.length, four, moved(i)) for i, four in enumerate(first)]
    return InRegisters(words, word(head.length + tail.length), size)


def affixed(stems: Batch, affixes: Strings, password_rules: PasswordRules, *, before: bool) -> Batch:
    """Return the batch that joins each affix to each stem.

    The format must take every combination, and each affix must be whole characters if it needs UTF-16.
    """
    encoded = encode(affixes, any_length(password_rules))
    table, longest = pack_rows(encoded), encoded.longest

    most = int(stems.buckets[:, 0].max(initial=0)) + longest
    size = min([password_rules.capacity, *(size for size in SHORT_SIZES if size >= most)])

    def recall(items: Indices, steps: Indices) -> Strings:
        parts = [stems.recall(items, steps), affixes[steps]]
        return concatenate(parts[::-1] if before else parts)

    return Batch(
        AffixGenerator(stems.general, password_rules.capacity, before),
        AffixGenerator(stems.special, size, before, longest if encoded.lengths.min() == longest else None),
        stems.buckets,
        stems.buffers | {"affixes": table, "affix_stride": np.array([table.shape[1]], np.uint32)},
        recall,
        steps=len(affixes),
        growth=longest,
        rejected=stems.rejected * len(affixes),
        order=stems.order,
    )
