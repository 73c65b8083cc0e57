"""Divides a band's products into items and steps.

In each product, steps go through one of the three groups, and items through the other two. A window has one number of
steps, so a band has a window for each of a few, and a product's steps are dealt to them as a sum of money is to coins.
The constants that decide this also decide the order of candidates, which checkpoints depend on.
"""

from __future__ import annotations

import functools
import threading
import weakref
from collections.abc import Iterator
from concurrent.futures import Future
from dataclasses import dataclass

import numpy as np

from ... import background_threads
from ..space import Indices
from .grammar import BANDS, Grammar
from .terminals import Numbers, Runs

STEPS = (512, 64, 8, 1)
SMALL_BAND = 1 << 20  # below so many candidates, each is an item
ITEM_COST, RUN_COST, PADDING = 2, 2000, 32  # in hashes: to begin an item, to plan a run, and the idle lanes of a step

BANDS_KEPT = 3


@dataclass(frozen=True)
class Blocks:
    """What one window has of some products: for each, several runs over all its items, with successive steps."""

    products: Indices
    stepped: Indices
    items: Numbers  # in each run
    first_steps: Numbers
    starts: Numbers  # the window's first item in each block, and then its number of items

    def locate(self, items: Indices, steps: int) -> tuple[Indices, Numbers, Numbers]:
        """Return the block of each of the window's items, its item in that, and its first step."""
        blocks = np.searchsorted(self.starts, items, "right") - 1
        runs, places = np.divmod(items - self.starts[blocks], self.items[blocks])
        return blocks, places, self.first_steps[blocks] + runs * steps

    def runs(self, start: int, stop: int, steps: int) -> Runs:
        """Return the runs that hold the window's items from `start` to `stop`."""
        first, end = np.searchsorted(self.starts, start, "right") - 1, np.searchsorted(self.starts, stop)
        origins, sizes = self.starts[first:end], self.items[first:end]
        skipped = (np.maximum(origins, start) - origins) // sizes
        counts = (np.minimum(self.starts[first + 1 : end + 1], stop) - 1 - origins) // sizes + 1 - skipped
        own = np.repeat(np.arange(end - first), counts)
        numbers = np.arange(len(own)) + (skipped + counts - np.cumsum(counts))[own]
        begins, blocks = origins[own] + numbers * sizes[own], first + own
        low, high = np.maximum(begins, start), np.minimum(begins + sizes[own], stop)
        first_steps = self.first_steps[blocks] + numbers * steps
        return Runs(self.products[blocks], self.stepped[blocks], low - begins, first_steps, high - low)


Layout = dict[int, Blocks]  # by the number of steps


def _lay_out(grammar: Grammar, band: int) -> Layout:
    """Return the blocks of a band's windows, by their steps. Each product steps through the group that costs least."""
    products, small = grammar.products(band), is_small(grammar, band)
    choices, strings = STEPS[-1:] if small else STEPS, grammar.terminals.counts
    runs_of_group = sum(count for _, _, count in _dealt(strings, choices))
    counts, runs = strings.take(products.T), np.take(runs_of_group, products.T)
    others = counts[[1, 0, 0]] * counts[[2, 2, 1]]
    stepped = (runs * (ITEM_COST * others + RUN_COST) + PADDING * counts).argmin(0)
    rows = np.arange(len(products))
    items, layout = others[stepped, rows], {}
    for steps, first_steps, run_counts in _dealt(counts[stepped, rows], choices):
        if len(own := np.flatnonzero(run_counts)):
            starts = np.append(0, np.cumsum(run_counts[own] * items[own]))
            layout[steps] = Blocks(products.take(own, axis=0), stepped[own], items[own], first_steps[own], starts)
    return layout


def _dealt(counts: Numbers, choices: tuple[int, ...]) -> Iterator[tuple[int, Numbers, Numbers]]:
    """Deal strings out to runs. Yield each number of steps, with the first string and the number of its runs."""
    dealt = np.zeros_like(counts)
    for steps in choices:
        runs = (counts - dealt) // steps
        yield steps, dealt, runs
        dealt = dealt + runs * steps


def is_small(grammar: Grammar, band: int) -> bool:
    """Return whether each of a band's candidates is an item."""
    return grammar.band_sizes[band] < SMALL_BAND


_layouts: weakref.WeakKeyDictionary[Grammar, dict[int, Future[Layout]]] = weakref.WeakKeyDictionary()
_lock = threading.Lock()  # guards `_layouts`


def _begun(grammar: Grammar, band: int) -> Future[Layout]:
    """Return a band's layout as it is being made. The latest are kept, since a window may be asked for again."""
    with _lock:
        kept = _layouts.setdefault(grammar, {})
        task = functools.partial(_lay_out, grammar, band)
        kept[band] = kept.pop(band) if band in kept else background_threads.start(task)
        if len(kept) > BANDS_KEPT:
            del kept[next(iter(kept))]
        return kept[band]


def layout_of(grammar: Grammar, band: int) -> Layout:
    """Return the blocks of a band's windows."""
    return _begun(grammar, band).result()


def lay_out_ahead(grammar: Grammar, band: int) -> None:
    """Start on a large band's layout, for which a card would otherwise wait."""
    if band < BANDS and not is_small(grammar, band):
        _begun(grammar, band)
