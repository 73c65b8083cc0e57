"""The quick way to join words to affixes of many lengths: a kernel that takes the affixes one length at a time."""

from __future__ import annotations

import bisect
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from ..compiler import Buffer, Bytes, Var, Word, cast, funnel, loop, loop_while, minimum, when, word
from ..compiler.strings import InRegisters, moved_up, words_in
from ..native.packing import PasswordRules, encode
from ..native.strings import Strings
from .affixes import SHORT_SIZES, AffixGenerator, affixed
from .space import Batch, Flags, Indices, Item
from .words import any_length, sample_text

# Candidates of up to these sizes each have a loop of their own. With MD5's padding, each size is whole words.
SIZES, UTF16_SIZES = (19, 31, 55), (31, 43, 55)
BLOCK, TWO_BLOCKS = 64, 119  # the bytes in a block of MD5, and the most that two take with their padding
ROW_BYTES = 4 * (words_in(TWO_BLOCKS) + 3)  # the most that an affix takes in this generator's own buffers
SPLITS = 2  # how often `fitting_parts` splits what is left
LEAST_SHARE = 0.25  # of the pairs: with fewer that fit, further batches cost more than the quicker kernel saves


@dataclass(frozen=True)
class SortedAffixGenerator(AffixGenerator):
    """The generator for a table that is sorted by length.

    Within a run of one length, a stem and its affix keep their places. So the stem is moved and the candidate padded
    before the loop over that run. The table has zeros around each affix, so a step only reads it from where its affix
    falls into place.
    """

    sizes: tuple[int, ...] = ()  # of the candidates that it joins in registers

    @property
    def stride(self) -> int:
        """The words from one affix to the next. The table begins with a row of zeros."""
        return words_in(self.sizes[-1]) + 1

    def each_step(self, item: Item, first: Word, end: Word, test: Callable[[Bytes, Word], None]) -> None:
        """Trace the loops that give `test` the candidate of each step from `first` to `end`."""
        next_step = Var(first)
        with loop_while(lambda: next_step.value < end):
            start = next_step.value
            size, run_end = Buffer("runs").read(2, 2 * start)
            next_step.value = stop = minimum(run_end, end)
            # This adds zero. Compilers would otherwise keep the stem in further registers from one run to the next.
            for candidate in self._branches(replace(item, length=item.length + (size >> 16)), size):
                for step in loop(start, stop):
                    test(candidate(step), step)

    def _branches(self, item: Item, size: Word) -> Iterator[Callable[[Word], Bytes]]:
        """Trace a branch for each size of candidate. In it, yield the function that traces a step's candidate."""
        stem = self.base.start(item)(item.index)
        for least, most in zip((0, *(each + 1 for each in self.sizes)), self.sizes, strict=False):
            with when(size + stem.length - least <= most - least):
                yield self._in_registers(stem.within(most), size, most)

    def _in_registers(self, stem: Bytes, size: Word, capacity: int, head: int = 0) -> Callable[[Word], Bytes]:
        """Trace the work for one run, and return the function that traces the candidate for one of its steps.

        The part that comes first has at least `head` bytes, so the other has no share in them.
        """
        count, place = words_in(capacity), 0 if self.before else stem.length
        stem_words = moved_up(stem.words(), size if self.before else 0, capacity * self.before, count)
        origin = 4 * self.stride - place - 1 >> 2

        def candidate(step: Word) -> Bytes:
            text = Buffer("spaced_affixes").read(count + 1, cast(origin + step * self.stride, 64))
            affix_words = [funnel(text[i + 1], text[i], place * 8) for i in range(count)]
            words = [ours | theirs for ours, theirs in zip(affix_words, stem_words, strict=True)]
            words[: head // 4] = (affix_words if self.before else stem_words)[: head // 4]
            return InRegisters(words, size + stem.length, capacity, head)

        return candidate

    def with_buffers(self, batch: Batch) -> Batch:
        """Return a batch of `affixed`, whose affixes are sorted by length, as one of this generator."""
        sizes, text = batch.buffers["affixes"][:, 0], batch.buffers["affixes"][:, 1 : self.stride]
        runs = np.column_stack([sizes, np.searchsorted(sizes, sizes, "right")]).astype(np.uint32)
        spaced = np.zeros((len(text) + 2, self.stride), np.uint32)
        spaced[1:-1, : text.shape[1]] = text
        return replace(batch, special=self, buffers=batch.buffers | {"spaced_affixes": spaced, "runs": runs})

    def self_test_batch(self, count: int, password_rules: PasswordRules) -> Batch:
        """Return a batch with a candidate for each loop that these stems can reach."""
        unit = 1 + password_rules.utf16
        stems = self.base.self_test_batch(count, replace(password_rules, shortest=0, longest=min(6, self.sizes[0])))
        stem, longest = int(stems.buckets[0, 0]) // unit, min(self.capacity // unit, password_rules.longest)
        totals = [size // unit for size in self.sizes]
        lengths = sorted({max(min(max(total, password_rules.shortest), longest) - stem, 0) for total in totals})
        affixes = Strings.of(sample_text(length, 2 + n) for n, length in enumerate([lengths[0], *lengths]))
        return self.with_buffers(affixed(stems, affixes, password_rules, before=self.before))


@dataclass(frozen=True)
class LongAffixGenerator(SortedAffixGenerator):
    """The generator for a sorted table whose candidates may need more than one block of a hash.

    It joins those of up to two blocks in registers, and longer ones in memory. Where the first part fills the first
    block, that block is the same for all steps, or for all of a thread's lanes. The compiler then hashes it once.
    """

    sizes: tuple[int, ...] = (TWO_BLOCKS,)

    def _branches(self, item: Item, size: Word) -> Iterator[Callable[[Word], Bytes]]:
        stem, most = self.base.start(item)(item.index), min(TWO_BLOCKS, self.capacity)
        fits, fills_a_block = size + stem.length <= most, word(size if self.before else stem.length) >= BLOCK
        if most >= BLOCK and (self.before or stem.capacity >= BLOCK):
            with when(fits & fills_a_block):
                yield self._in_registers(stem.within(most), size, most, BLOCK)
        with when(fits & ~fills_a_block):
            longest_stem = stem.capacity if self.before else BLOCK - 1
            capacity = min(most, BLOCK - 1 + longest_stem) if self.before else most
            yield self._in_registers(stem.within(min(longest_stem, most)), size, capacity)
        with when(~fits):
            yield self.start(item)

    def self_test_batch(self, count: int, password_rules: PasswordRules) -> Batch:
        """Return a batch with a candidate for each loop, and for each number of blocks in it."""
        unit = 1 + password_rules.utf16
        longest_stem = min(6 if self.before else BLOCK // unit, password_rules.longest)
        stems = self.base.self_test_batch(count, replace(password_rules, shortest=0, longest=longest_stem))
        stem_lengths = stems.buckets[:, 0] // unit
        least, most = password_rules.shortest - stem_lengths.min(), password_rules.longest - stem_lengths.max()
        sizes = (2, 2, SIZES[-1] + 1, BLOCK, TWO_BLOCKS + 1)
        affixes = Strings.of(sample_text(min(max(size // unit, least), most), 2 + n) for n, size in enumerate(sizes))
        return self.with_buffers(affixed(stems, affixes, password_rules, before=self.before))


def sorted_affixed(
    stems: Batch, affixes: Strings, password_rules: PasswordRules, *, before: bool
) -> tuple[Batch, Indices]:
    """Return the batch that joins each affix to each stem, as `affixed` does, and the affix of each step."""
    lengths = encode(affixes, any_length(password_rules)).lengths
    order = np.argsort(lengths, kind="stable")
    batch = affixed(stems, affixes[order], password_rules, before=before)
    most = int(stems.buckets[:, 0].max()) + int(lengths.max())
    base = stems.special if stems.order is None else stems.general  # one kernel serves ready-made words of any length
    if most > SIZES[-1]:
        return LongAffixGenerator(base, password_rules.capacity, before).with_buffers(batch), order
    if before and lengths.min() == lengths.max() and most <= SHORT_SIZES[0]:
        return batch, order  # a kernel for this one length changes fewer words
    sizes = sorted({min(size, password_rules.capacity) for size in (UTF16_SIZES if password_rules.utf16 else SIZES)})
    del sizes[bisect.bisect_left(sizes, most) + 1 :]
    return SortedAffixGenerator(base, sizes[-1], before, sizes=tuple(sizes)).with_buffers(batch), order


def quicker_in_general(batch: Batch, password_rules: PasswordRules) -> Batch:
    """Give a batch of `affixed`, whose affixes have one length, a general kernel that works in registers, if it fits.

    One such kernel serves all short masks, which seldom run long enough to get their own.
    """
    general, size = batch.general, min(SIZES[1], password_rules.capacity)
    if int(batch.buckets[:, 0].max()) + batch.growth > size:
        return batch
    assert isinstance(general, AffixGenerator)
    quick = SortedAffixGenerator(general.base, size, general.before, sizes=(size,))
    return replace(quick.with_buffers(batch), general=quick, special=batch.special)


def fitting_parts(stems: Indices, affixes: Indices, splits: int = SPLITS) -> Iterator[tuple[Flags, Flags]]:
    """Split all pairs of these lengths into a few products, so that most pairs are in one that fits in a block.

    Yield the flags of each product's stems and affixes. A few long words would otherwise slow all the others.
    """
    size = SIZES[-1]
    fitting = [np.cumsum(np.bincount(each[each <= size], minlength=size + 1)) for each in (stems, affixes)]
    pairs = fitting[0] * fitting[1][::-1]  # by the longest stem
    if not splits or not LEAST_SHARE <= pairs.max() / max(len(stems) * len(affixes), 1) < 1:
        yield np.ones(len(stems), np.bool_), np.ones(len(affixes), np.bool_)
        return
    longest = int(pairs.argmax())
    short_stems, short_affixes = stems <= longest, affixes <= size - longest
    yield short_stems, short_affixes
    for rows, columns in ((~short_stems, np.ones(len(affixes), np.bool_)), (short_stems, ~short_affixes)):
        if rows.any() and columns.any():
            for some_rows, some_columns in fitting_parts(stems[rows], affixes[columns], splits - 1):
                yield _within(rows, some_rows), _within(columns, some_columns)


def _within(flags: Flags, among_them: Flags) -> Flags:
    """Return the flags that stay set, given a further flag for each that is set."""
    result = flags.copy()
    result[flags] = among_them
    return result
