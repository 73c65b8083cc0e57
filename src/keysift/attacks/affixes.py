"""Steps that put a string from a table before or after each item."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from ..compiler import Buffer, Bytes, Word, funnel, join, word
from ..compiler.strings import InRegisters, moved_up, words_in
from ..native.packing import PasswordRules, encode, pack_rows
from ..native.strings import Strings, concatenate
from .password_buffer import ShortPassword, spliced
from .space import Batch, Generator, Indices, Item
from .words import any_length, sample_text

# Candidates of up to these sizes are joined in registers. The larger is the most that one block of MD5 takes.
SHORT_SIZES = (32, 55)
EVEN_SIZES = (19, 31, 43, 55)  # the same for affixes of one length. With MD5's padding, each is whole words
MARGIN = 16  # words before and after a table, so that any of these sizes can be read from any place in it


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

    def self_test_batch(self, count: int, password_rules: PasswordRules, *, even: bool = False) -> Batch:
        unit = 1 + password_rules.utf16
        length, longest = 3 if self.length is None else self.length // unit, self.capacity // unit
        shortest_stem, longest_stem = max(password_rules.shortest - length, 0), max(longest - length, 0)
        stems = self.base.self_test_batch(count, replace(password_rules, shortest=shortest_stem, longest=longest_stem))
        if self.length is None:  # stems of a fixed length may need more or less
            sizes = stems.buckets[:, 0] // unit
            length = min(max(length, password_rules.shortest - int(sizes.min())), longest - int(sizes.max()))
        affixes = Strings.of(sample_text(length, variant) for variant in (2, 3))
        batch = affixed(stems, affixes, password_rules, before=self.before)
        return _with_margins(batch) if even else batch


@dataclass(frozen=True)
class EvenAffixGenerator:
    """The generator for a table whose affixes have one length, whichever that is.

    A stem and its affix then keep their places throughout the loop over steps. So the stem is moved and the candidate
    padded before the loop, and a step only reads the table from where its affix falls into place.
    """

    base: Generator
    capacity: int  # of an item and its affix together
    before: bool

    def start(self, item: Item) -> Callable[[Word], Bytes]:
        table, stride, count = Buffer("even_affixes"), Buffer("affix_stride")[0], words_in(self.capacity)
        stem, size = self.base.start(item)(item.index).within(self.capacity), table[MARGIN]
        stem_words = stem.words()
        place = 0 if self.before else stem.length
        others = moved_up(stem_words, size if self.before else 0, self.capacity * self.before, count)
        masks = [spliced(i, place, 0, spliced(i, place + size, 0xFFFFFFFF, 0)) for i in range(count)]
        length, first = size + stem.length, 4 * (MARGIN + 1) - place - 1 >> 2

        def candidate(step: Word) -> Bytes:
            text = table.read(count + 1, first + step * stride)
            words = [funnel(text[i + 1], text[i], place * 8) & masks[i] | others[i] for i in range(count)]
            return InRegisters(words, length, self.capacity)

        return candidate

    def self_test_batch(self, count: int, password_rules: PasswordRules) -> Batch:
        return AffixGenerator(self.base, self.capacity, self.before).self_test_batch(count, password_rules, even=True)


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


def _with_margins(batch: Batch) -> Batch:
    """Return the batch with its table of affixes also as `EvenAffixGenerator` reads it."""
    return replace(batch, buffers=batch.buffers | {"even_affixes": np.pad(batch.buffers["affixes"].ravel(), MARGIN)})


def affixed_by_length(
    stems: Batch, affixes: Strings, password_rules: PasswordRules, *, before: bool
) -> Iterator[tuple[Batch, Indices]]:
    """Yield the batches that join each affix to each stem quickest, each with the places of its affixes.

    A batch has affixes of one length, and those stems that give candidates of one of the `EVEN_SIZES`. Its `order` has
    the places of its stems.
    """
    lengths = encode(affixes, any_length(password_rules)).lengths
    bounds = np.cumsum([0, *stems.buckets[:, 1]])
    sizes = sorted({min(size, password_rules.capacity) for size in EVEN_SIZES})
    for length in np.unique(lengths).tolist():
        places = np.flatnonzero(lengths == length)
        whole = affixed(stems, affixes[places], password_rules, before=before)
        if before and len(places) == len(affixes) and stems.buckets[:, 0].max() + length <= SHORT_SIZES[0]:
            yield whole, places  # a kernel for this length changes fewer words
            continue
        whole, classes = _with_margins(whole), np.searchsorted(sizes, stems.buckets[:, 0] + length)
        for number in np.unique(classes).tolist():
            chosen = np.flatnonzero(classes == number)
            own = slice(bounds[chosen[0]], bounds[chosen[-1] + 1])  # buckets are sorted by length
            order = None if stems.order is None else stems.order[own]
            fits = number < len(sizes)
            special = EvenAffixGenerator(_any_length(stems), sizes[number], before) if fits else whole.general
            yield replace(whole.only(chosen), special=special, order=order), places


def _any_length(stems: Batch) -> Generator:
    """Return the generator of the stems for a kernel that serves ready-made words of every length."""
    return stems.special if stems.order is None else stems.general
