"""The mask attack. The leftmost position varies fastest.

A long mask's first positions are its steps: a table of prefixes, so that a kernel's inner loop changes only the
first word of the message. The other positions are the item, which each lane works out from its number.
"""

from __future__ import annotations

import bisect
import functools
import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..compiler import Array, Buffer, Bytes, Value, Var, Word, join, loop
from ..compiler.strings import append, words_in
from ..native.packing import REFUSED, PasswordRules, encode, pack_rows
from ..native.strings import Strings, concatenate
from .affixes import affixed
from .charsets import Position
from .product import Product
from .small_masks import SmallMasks
from .sorted_affixes import ROW_BYTES, quicker_in_general
from .space import Axis, Batch, BatchLimits, Item, Window, fingerprint, pieces
from .words import any_length, expand, sample_text

FEWEST_STEPS, MOST_STEPS, FEWEST_ITEMS = 64, 1 << 16, 4096
MOST_PIECES, SMALLEST_PIECE = 1 << 16, 1 << 16
MOST_JOINED, LARGEST_JOINED = 1 << 10, 1 << 15  # masks in one window, and the strings of each
LONGEST_SPECIALISED = 128
WIDEST_SYMBOL = 4  # bytes, in a kernel


class Mask(Product):
    """The numbered strings of one mask."""

    def __init__(self, positions: Sequence[Position]) -> None:
        super().__init__([len(position) for position in positions])
        self.positions = tuple(positions)

    @functools.cached_property
    def shortest(self) -> int:
        return sum(len(_by_width(position)[0][0]) for position in self.positions)

    @functools.cached_property
    def longest(self) -> int:  # type: ignore[override]
        return sum(len(_by_width(position)[-1][0]) for position in self.positions)

    @functools.cached_property
    def symbols(self) -> Strings:
        return Strings.of(itertools.chain.from_iterable(self.positions))

    @property
    def order(self) -> str:
        return _order(self.positions)

    def widths(self, password_rules: PasswordRules) -> list[int] | None:
        """Return each position's bytes in a kernel, or None if its symbols differ in that or can't be converted."""
        if password_rules.normalise and not all(map(bytes.isascii, self.symbols)):
            return None  # only a whole candidate can be normalised
        lengths = encode(self.symbols, any_length(password_rules)).lengths.tolist()
        widths = [set(lengths[first:end]) for first, end in itertools.pairwise(self.firsts)]
        even = all(len(w) == 1 and REFUSED not in w and max(w) <= WIDEST_SYMBOL for w in widths)
        return [width.pop() for width in widths] if even else None


@dataclass(frozen=True)
class Digits:
    """The generator that computes a mask's string from its number.

    It adds a lane's index to the batch's first item, digit by digit, so a keyspace can be of any size. The buffer
    `positions` has their number, then for each its radix, first digit, width and first symbol.
    """

    capacity: int
    shape: tuple[tuple[int, int], ...] | None = None  # each position's radix and width

    def start(self, item: Item) -> Callable[[Word], Bytes]:
        table, symbols, carry = Buffer("positions"), Buffer("symbols"), Var(item.index)

        def symbol(place: Value, radix: Value, width: Value) -> Bytes:
            total = carry.value + table[4 * place + 2]
            carry.value = above = total // radix
            return Bytes.view(symbols, table[4 * place + 4] + total - above * radix, width, 4)

        if self.shape is not None:
            password = join(*(symbol(place, *position) for place, position in enumerate(self.shape)))
        else:
            array, length = Array(words_in(self.capacity) + 2), Var(0)
            array[0] = 0
            for place in loop(table[0]):
                length.value = append(array, length.value, symbol(place, table[4 * place + 1], table[4 * place + 3]))
            password = Bytes(array.__getitem__, item.length, self.capacity)
        return lambda _: password

    def self_test_batch(self, count: int, password_rules: PasswordRules) -> Batch:
        unit = 1 + password_rules.utf16
        radices = (30, 1, 7, 26, *[1] * password_rules.shortest)[: password_rules.longest]
        shape = self.shape or [(radix, unit) for radix in radices]
        varying = [place for place, (radix, _) in enumerate(shape) if radix > 1]
        outer = varying[:1] + varying[-1:]  # only these show, and the run crosses a carry from one to the other
        product = Mask([
            tuple(sample_text(width // unit, place % 8 + n % 2 * (place in outer)) for n in range(radix))
            for place, (radix, width) in enumerate(shape)
        ])  # fmt: skip
        first = max(math.prod(product.radices[: max(outer, default=0)]) - count // 2, 0)
        return digits_batch(product, range(first, first + count), [width for _, width in shape], password_rules)


def digits_batch(product: Mask, items: range, widths: Sequence[int], password_rules: PasswordRules) -> Batch:
    """Return the batch whose lanes compute these strings of a mask."""
    rows = zip(product.radices, product.digits(items.start), widths, product.firsts, strict=False)
    symbols = pack_rows(encode(product.symbols, any_length(password_rules)))[:, 1:].reshape(-1)
    table = np.array([len(widths), *itertools.chain.from_iterable(rows)], np.uint32)
    shape = tuple(zip(product.radices, widths, strict=True))
    return Batch(
        Digits(password_rules.capacity),
        Digits(password_rules.capacity, shape if 0 < sum(widths) <= LONGEST_SPECIALISED else None),
        np.array([[sum(widths), len(items), 0]], np.int64),
        {"positions": table, "symbols": np.append(symbols, np.uint32(0))},
        lambda offsets, _: product.strings(Axis.at(items.start, offsets)),
    )


def _order(positions: Sequence[Position]) -> str:
    return fingerprint(b"\n".join(map(b"\0".join, positions)))


def _prefix_length(radices: Sequence[int]) -> int:
    """Return how many of a mask's first positions become its steps."""
    count, steps, items = 0, 1, math.prod(radices)
    for radix in radices:
        enough = steps >= FEWEST_STEPS and sum(r > 1 for r in radices[:count]) >= 2
        if enough or steps * radix > MOST_STEPS or items // radix < FEWEST_ITEMS:
            break
        count, steps, items = count + 1, steps * radix, items // radix
    return count


class MaskWindow(Window):
    """The window of one whole mask. Its `head` gives the steps, and its `tail` the items."""

    def __init__(self, start: int, positions: Sequence[Position]) -> None:
        cut = _prefix_length([len(position) for position in positions])
        self.head, self.tail = Mask(positions[:cut]), Mask(positions[cut:])
        super().__init__(start, start + self.tail.size, self.head.size)

    def candidates_at(self, items: Axis, steps: Axis) -> Strings:
        tails = self.tail.strings(replace(items, first=items.first - self.start))
        return concatenate([self.head.strings(steps), tails]) if self.head.positions else tails

    def all_rejected(self, password_rules: PasswordRules) -> bool:
        head, tail = self.head, self.tail
        shortest = head.shortest + tail.shortest
        if (code_page := password_rules.code_page) is not None:
            positions = head.positions + tail.positions
            shortest = math.ceil(sum(min(map(code_page.fewest_bytes, each)) for each in positions))
        return shortest > password_rules.longest or head.longest + tail.longest < password_rules.shortest

    def make_batches(self, items: range, steps: range, limits: BatchLimits) -> Iterator[Batch]:
        password_rules, head, tail = limits.password_rules, self.head, self.tail
        shortest, longest = head.shortest + tail.shortest, head.longest + tail.longest
        fits = password_rules.shortest <= shortest and longest <= password_rules.longest
        widths = tail.widths(password_rules)
        if widths is None or head.widths(password_rules) is None or not fits:
            yield from expand(self, Axis.of(items), Axis.of(steps), limits)
        else:
            stems = digits_batch(tail, range(items.start - self.start, items.stop - self.start), widths, password_rules)
            for part in map(Axis.of, pieces(steps, limits.room // (2 * head.longest + 8 + ROW_BYTES))):
                batch = affixed(stems, head.strings(part), password_rules, before=True)
                batch = batch if limits.slow else quicker_in_general(batch, password_rules)
                yield self.with_origins(batch, Axis.of(items), part)


@functools.lru_cache(maxsize=256)
def _by_width(position: Position) -> list[Position]:
    """Group a position's symbols by their length in bytes, shortest first."""
    return [tuple(same) for _, same in itertools.groupby(sorted(position, key=len), len)]


def even_pieces(positions: Sequence[Position]) -> Iterator[Sequence[Position]]:
    """Split a mask with multibyte characters into masks whose positions have one width each, if that pays."""
    classes = [_by_width(position) for position in positions]
    count = math.prod(map(len, classes))
    if count <= MOST_PIECES and math.prod(map(len, positions)) >= count * SMALLEST_PIECE:
        return itertools.product(*classes)
    return iter([positions])


def _is_small(positions: Sequence[Position]) -> bool:
    """Return whether a mask has one step, and so few strings that the host makes them quicker than it starts a tile."""
    radices = list(map(len, positions))
    size = math.prod(radices)
    return size < FEWEST_ITEMS or (size <= LARGEST_JOINED and math.prod(radices[: _prefix_length(radices)]) == 1)


class MaskAttack:
    """The attack that goes through several masks in turn. Small masks that follow each other share a window."""

    repeatable = True

    def __init__(self, masks: Sequence[Sequence[Position]]) -> None:
        self._masks = list(itertools.chain.from_iterable(map(even_pieces, masks)))
        self._windows: list[Window] = []
        for is_small, neighbours in itertools.groupby(self._masks, _is_small):
            some = list(neighbours)
            for run in pieces(range(len(some)), MOST_JOINED if is_small else 1):
                start, joined = self.keyspace(), some[run.start : run.stop]
                self._windows.append(SmallMasks(start, joined) if len(joined) > 1 else MaskWindow(start, joined[0]))
        self._before = [0, *itertools.accumulate(window.size for window in self._windows)]

    @functools.cached_property
    def order(self) -> str:
        cuts = ((mask, _prefix_length(list(map(len, mask)))) for mask in self._masks)
        return f"masks {fingerprint(' '.join(_order(mask[:cut]) + _order(mask[cut:]) for mask, cut in cuts).encode())}"

    def windows(self, start: int) -> Iterator[Window]:
        return iter(self._windows[self._place(start) :])

    def keyspace(self) -> int:
        return self._windows[-1].stop if self._windows else 0

    def estimate(self, start: int, stop: int | None) -> int:
        end = self.keyspace() if stop is None else stop
        return max(self._candidates_before(end) - self._candidates_before(start), 0)

    def _place(self, item: int) -> int:
        """Return the index of the window that holds an item."""
        return bisect.bisect_right(self._windows, item, key=lambda window: window.stop)

    def _candidates_before(self, item: int) -> int:
        place = self._place(item)
        return self._before[place] + sum((item - w.start) * w.steps for w in self._windows[place : place + 1])
