"""A model made ready to count: its strings in groups, and the products of groups in each band of probability.

Band n has the candidates whose probability is about 2 ** -n.
"""

from __future__ import annotations

import functools
import hashlib
import io
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...compiler import Word, cast, loop
from ...native.jit import Column, counter, native
from ...native.strings import Strings, concatenate, padded, stacked
from .families import USUAL_SIZE, WIDEST, Family, families_of
from .levels import Ranked, in_bits, level_of, only_empty
from .model import UNSEEN, Model, Weights
from .terminals import PARTS, Numbers, Terminals

BANDS = 60  # later ones hold next to no probability
MOST_FAVOUR, MOST_PENALTY = 2, 8  # bands that a candidate can move for its length


@dataclass(frozen=True, eq=False)
class Grammar:
    """The strings of a model's families. The groups of each list are neighbours, and its likeliest is first."""

    terminals: Terminals
    bits: Numbers  # of each group: its strings' level, in whole bits
    widths: Numbers  # of each group, or 0 if its length doesn't count
    lists: Numbers  # the first group of each list, and then the number of groups
    families: Numbers  # rows of the family's own bits, and its three lists
    length_bits: Numbers  # what each width adds to a candidate's band

    def __reduce__(self) -> tuple[Any, ...]:
        """Send the fields and the census, which is small, and slow to make."""
        return Grammar, tuple(getattr(self, field.name) for field in fields(self)), {"_census": self._census}

    @staticmethod
    def of(model: Model, encoding: str = "utf-8", size: int = USUAL_SIZE) -> Grammar:
        """Return a model's grammar. The encoding must keep ASCII as it is; strings that it lacks are left out.

        A smaller `size` is quicker to make, and lacks rarer candidates.
        """
        return Grammar.of_families(families_of(model, size), model.lengths, encoding)

    @staticmethod
    def of_families(families: Sequence[Family], lengths: Weights, encoding: str = "utf-8") -> Grammar:
        """Return the grammar of these families, whose candidates' lengths lean towards `lengths`."""
        families, empty = [family for family in families if all(map(len, family.lists))], only_empty()
        lists = {empty: True} | {ranked: family.verbatim for family in families for ranked in family.lists}
        texts, tables = zip(*(_grouped(ranked, encoding, verbatim) for ranked, verbatim in lists.items()), strict=True)
        counts, bits, widths, sizes, wide_sizes, plain = np.concatenate(tables).T.copy()
        numbers = {ranked: number for number, ranked in enumerate(lists)}
        rows = [[in_bits(f.level), *[0] * (PARTS - len(f.lists)), *map(numbers.__getitem__, f.lists)] for f in families]
        grammar = Grammar(
            Terminals(padded(b"".join(texts)), counts, sizes, wide_sizes, plain.astype(np.bool_)),
            bits,
            widths,
            np.cumsum([0, *map(len, tables)]),
            np.array(rows, np.int64).reshape(-1, 1 + PARTS),
            np.zeros(WIDEST + 1, np.int64),
        )
        grammar.length_bits[:] = _length_bits(grammar._census, lengths)
        return grammar

    def _arrays(self) -> list[NDArray[Any]]:
        return [getattr(each, f.name) for each in (self.terminals, self) for f in fields(each) if f.name != "terminals"]

    def to_bytes(self) -> bytes:
        """Return the grammar for the cache, which is tied to this source code."""
        np.savez(file := io.BytesIO(), *self._arrays())
        return file.getvalue()

    @staticmethod
    def from_bytes(data: bytes) -> Grammar:
        arrays, cut = list(np.load(io.BytesIO(data), allow_pickle=False).values()), len(fields(Terminals))
        return Grammar(Terminals(*arrays[:cut]), *arrays[cut:])

    @functools.cached_property
    def fingerprint(self) -> str:
        """A digest of every string, and of all that decides its place."""
        text, *numbers = self._arrays()
        digest = hashlib.sha256(text.data)
        for array in numbers:
            digest.update(b"%d:%b" % (array.size, array.astype("<i8").tobytes()))
        return digest.hexdigest()[:16]

    def _groups(self, list_number: int) -> Numbers:
        return np.arange(self.lists[list_number], self.lists[list_number + 1])

    @functools.cached_property
    def _census(self) -> Numbers:
        """The number of candidates by their bits and their width, before lengths are weighed."""
        census = np.zeros((BANDS + MOST_FAVOUR, WIDEST + 1), np.int64)
        height, breadth = census.shape
        for own_bits, *lists in self.families.tolist():
            counts = np.zeros_like(census)
            counts[own_bits : own_bits + 1, 0] = 1
            for groups in map(self._groups, lists):
                before, counts = counts, np.zeros_like(census)
                columns = (self.bits[groups], self.widths[groups], self.terminals.counts[groups])
                for bits, width, count in zip(*(column.tolist() for column in columns), strict=True):
                    if bits < height:
                        counts[bits:, width:] += count * before[: height - bits, : breadth - width]
            census += counts
        return census

    @functools.cached_property
    def band_sizes(self) -> list[int]:
        """The number of candidates in each band."""
        bands = np.arange(len(self._census))[:, None] + self.length_bits
        return [int(self._census[np.maximum(bands, 0) == band].sum()) for band in range(BANDS)]

    @functools.cached_property
    def _pairs(self) -> list[_Pairs]:
        return [_Pairs(self, row[0], *map(self._groups, row[1:])) for row in self.families.tolist()]

    def products(self, band: int) -> NDArray[np.int32]:
        """Return a row of three groups for each product of a band."""
        bands = [band] if band else range(-MOST_FAVOUR, 1)
        found = [products for pairs in self._pairs for each in bands for products in pairs.completed(each)]
        return np.concatenate([np.empty((0, PARTS), np.int32), *found])


class _Pairs:
    """Every pair of groups from a family's first two lists, ready to find the third that puts it in a band."""

    def __init__(self, grammar: Grammar, own_bits: int, first: Numbers, second: Numbers, third: Numbers) -> None:
        pairs = np.column_stack([np.repeat(first, len(second)), np.tile(second, len(first))]).astype(np.int32)
        pairs = pairs[grammar.widths[pairs].sum(1) <= WIDEST]
        bits = (own_bits + grammar.bits[pairs].sum(1)).astype(np.int16)
        order = np.argsort(bits, kind="stable")
        self._pairs, self._bits = pairs[order], bits[order]
        self._widths = grammar.widths[self._pairs].sum(1)
        self._length_bits = np.append(grammar.length_bits, np.full(WIDEST, 2 * BANDS))  # too wide for any band
        # The third list's groups, by their width and bits. Those of a width that differ in size take further rows.
        self._lowest, self._highest = (
            int(grammar.bits[third].min(initial=BANDS)),
            int(grammar.bits[third].max(initial=0)),
        )
        rows: dict[tuple[int, ...], NDArray[np.int32]] = {}
        shapes = (grammar.widths, grammar.terminals.sizes, grammar.terminals.wide_sizes, grammar.terminals.ascii)
        for group, *shape in zip(third.tolist(), *(column[third].tolist() for column in shapes), strict=True):
            rows.setdefault(tuple(shape), np.full(self._highest + 3, -1, np.int32))[grammar.bits[group] + 1] = group
        self._thirds = [(shape[0], row) for shape, row in rows.items()]

    def completed(self, band: int) -> Iterator[NDArray[np.int32]]:
        """Yield the family's products in a band."""
        reach = band - self._highest - MOST_PENALTY, band - self._lowest + MOST_FAVOUR + 1
        near = slice(*np.searchsorted(self._bits, reach))
        pairs, left, widths = self._pairs[near], band + 1 - self._bits[near], self._widths[near]
        for width, row in self._thirds if len(pairs) else ():
            third = row.take(left - self._length_bits[width:].take(widths), mode="clip")
            found = np.flatnonzero(third >= 0)
            yield np.column_stack([pairs.take(found, axis=0), third.take(found)])


def _grouped(ranked: Ranked, encoding: str, verbatim: bool) -> tuple[bytes, Numbers]:
    """Return a list's text, and for each group its count, bits, width, size, size in UTF-16 and whether it is ASCII."""
    strings, wide = ranked.strings, np.empty(len(ranked), np.int32)
    _wide_sizes(*strings.columns, len(strings), wide)
    plain = wide == 2 * strings.lengths
    widths = np.zeros_like(wide) if verbatim else np.maximum(wide, strings.lengths)
    kept = widths <= WIDEST
    if encoding != "utf-8":
        strings, wide = _converted(strings, np.flatnonzero(~plain), encoding), np.where(plain, wide, -1)
        kept &= plain | (strings.lengths > 0)
    columns = in_bits(ranked.levels), widths, strings.lengths, wide, plain
    key = functools.reduce(lambda high, low: (high << 11) + low, columns[1:], columns[0].astype(np.int64))
    order = np.flatnonzero(kept)[np.argsort(key[kept], kind="stable")]
    starts = np.flatnonzero(np.diff(key[order], prepend=-1))
    table = np.column_stack([np.diff(starts, append=len(order)), *(column[order[starts]] for column in columns)])
    joined = concatenate([strings[order]])
    return joined.text[: joined.lengths.sum()].tobytes(), table.astype(np.int64)


def _converted(strings: Strings, rows: Numbers, encoding: str) -> Strings:
    """Return the strings with these rows in another encoding. One that it can't write becomes empty."""

    def convert(text: bytes) -> bytes:
        try:
            return text.decode().encode(encoding)
        except UnicodeError:
            return b""

    places = np.arange(len(strings))
    places[rows] = len(strings) + np.arange(len(rows))
    return stacked([strings, Strings.of(map(convert, strings[rows]))])[places]


@native(text=8, starts=64, lengths=32, sizes=32)
def _wide_sizes(text: Column, starts: Column, lengths: Column, count: Word, sizes: Column) -> None:
    for row in loop(count):
        units = counter()
        for at in loop(starts[row], starts[row] + lengths[row]):
            units.value += cast(text[at] >> 6 != 2, 64) + cast(text[at] >= 0xF0, 64)
        sizes[row] = 2 * units.value


def _length_bits(census: Numbers, lengths: Weights) -> Numbers:
    """Return the bits for each width that bring the grammar's lengths near to those that were seen.

    Parts are independent, so without this a grammar knows nothing of a policy's least length.
    """
    masses = [sum(count << len(column) - bits for bits, count in enumerate(column)) for column in census.T.tolist()]
    result, whole, seen = np.zeros(WIDEST + 1, np.int64), sum(masses[1:]), sum(lengths.values())
    for length in range(1, WIDEST // 2 + 1) if seen else ():
        if expected := seen * sum(masses[2 * length : 2 * length + 2]):
            found = lengths.get(str(length), 0) * whole + lengths.get(UNSEEN, 0) * expected // seen
            level = level_of(min(found, expected << MOST_FAVOUR), expected << MOST_FAVOUR)
            result[2 * length : 2 * length + 2] = min(in_bits(level) - MOST_FAVOUR, MOST_PENALTY)
    return result
