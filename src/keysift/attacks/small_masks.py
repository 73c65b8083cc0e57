"""Many small masks as one window. The host spells their strings, so that one launch can hold those of all."""

from __future__ import annotations

import functools
import itertools
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..compiler import Word, loop, loop_while, when
from ..native.jit import Column, counter, native
from ..native.strings import Strings
from .charsets import Position
from .product import copy_bytes
from .space import Axis, Batch, BatchLimits, Window, pieces
from .words import words_batch, words_that_fit

MOST_SPELLED = 1 << 18  # strings at a time


class _Layout(NamedTuple):
    """The masks, as compiled code reads them."""

    symbols: Strings  # of each distinct position in turn
    places: NDArray[np.int64]  # for each position of each mask: its radix and its first symbol
    first_places: NDArray[np.int64]  # of each mask, and then their end
    longest: int  # of the strings


class SmallMasks(Window):
    """The window of several masks that each have one step. Items are numbered on from one mask to the next."""

    def __init__(self, start: int, masks: Sequence[Sequence[Position]]) -> None:
        self._masks = masks
        self._first_items = np.cumsum([0, *(math.prod(map(len, mask)) for mask in masks)], dtype=np.int64)
        super().__init__(start, start + int(self._first_items[-1]), 1)

    @functools.cached_property
    def _layout(self) -> _Layout:
        distinct: dict[Position, int] = {}
        numbers = [distinct.setdefault(position, len(distinct)) for mask in self._masks for position in mask]
        radices = np.array(list(map(len, distinct)), np.int64)
        widths = np.array([max(map(len, position)) for position in distinct], np.int64)
        first_places = np.cumsum([0, *map(len, self._masks)], dtype=np.int64)
        lengths = np.diff(np.append(0, np.cumsum(widths[numbers]))[first_places])
        places = np.column_stack([radices, np.cumsum(radices) - radices])[numbers]
        return _Layout(Strings.of(itertools.chain.from_iterable(distinct)), places, first_places, int(lengths.max()))

    def candidates_at(self, items: Axis, steps: Axis) -> Strings:
        symbols, places, first_places, longest = self._layout
        numbers = items.offsets.astype(np.int64, copy=False) + (items.first - self.start)
        result = Strings.empty(items.count, items.count * longest)
        _spell(*symbols.columns, places, first_places, self._first_items, numbers, items.count, *result.columns)
        return result

    def make_batches(self, items: range, steps: range, limits: BatchLimits) -> Iterator[Batch]:
        password_rules, step = limits.password_rules, Axis.of(steps)
        fitting = words_that_fit(password_rules.longest, password_rules, limits.room)
        for some in map(Axis.of, pieces(items, min(fitting, MOST_SPELLED, limits.most_items))):
            yield self.with_origins(words_batch(self.candidates_at(some, step), password_rules), some, step)


@native(
    text=8, starts=64, lengths=32, places=64, first_places=64, first_items=64, numbers=64,
    target=8, target_starts=64, target_lengths=32,
)  # fmt: skip
def _spell(
    text: Column, starts: Column, lengths: Column, places: Column, first_places: Column, first_items: Column,
    numbers: Column, count: Word, target: Column, target_starts: Column, target_lengths: Column,
) -> None:  # fmt: skip
    """Write the strings of these numbers end to end. Each number's mask is sought from that of the one before."""
    end, mask = counter(), counter()
    for row in loop(count):
        number, first = numbers[row], end.value
        with loop_while(lambda: number < first_items[mask.value]):  # noqa: B023
            mask.value -= 1
        with loop_while(lambda: number >= first_items[mask.value + 1]):  # noqa: B023
            mask.value += 1
        rest = counter(number - first_items[mask.value])
        for place in loop(2 * first_places[mask.value], 2 * first_places[mask.value + 1], 2):
            radix, symbol = places[place], counter(places[place + 1])
            with when(radix > 1):
                above = rest.value // radix
                symbol.value, rest.value = symbol.value + rest.value - above * radix, above
            copy_bytes(text, starts[symbol.value], length := lengths[symbol.value], target, end.value)
            end.value += length
        target_starts[row], target_lengths[row] = first, end.value - first
