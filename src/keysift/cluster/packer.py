"""Pickles orders, so that what is large goes to a worker once, and of a wordlist only the piece that is needed."""

from __future__ import annotations

import bisect
import copy
import dataclasses
import functools
import io
import itertools
import pickle
import weakref
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..attacks.grammar.grammar import Grammar
from ..attacks.hybrid import HybridWindow
from ..attacks.indexed_words import IndexedWords
from ..attacks.mask import Mask
from ..attacks.rules.attack import Rules
from ..attacks.space import Axis, Window, overlap, pieces
from ..attacks.words import WordWindow
from ..engine.work.ledger import Box
from ..engine.work.pairs import AssociatedTargets
from ..engine.work.remaining import RemainingTargets
from ..engine.work.tiles import Tile
from ..formats.definition import Format
from ..formats.targets import TargetSet
from ..native.packing import LONGEST_PASSWORD
from ..native.strings import Strings, concatenate
from .format_transfer import format_recipe
from .messages import Order, Range, TargetSpec

PAGES_KEPT = 32  # of the second wordlist, on each worker; a page is one of its chunks

Recipe = tuple[Callable[..., Any], tuple[Any, ...]]


def _sizes(lengths: NDArray[np.int32]) -> NDArray[np.int32]:
    """Return the bytes that travel of each word. A word that is too long has no text."""
    return np.where(lengths > LONGEST_PASSWORD, np.int32(0), lengths)


def _unpack_words(text: NDArray[np.uint8], lengths: NDArray[np.uint16]) -> Strings:
    sizes = _sizes(wide := lengths.astype(np.int32))
    return Strings(text, np.cumsum(sizes, dtype=np.int64) - sizes, wide)


@dataclass(frozen=True, eq=False, repr=False)
class _Words:
    """Words that arrive as `Strings`, without the rest of the text that they lie in."""

    words: Strings

    def __reduce__(self) -> Recipe:
        text, starts, lengths = self.words.columns
        packed = concatenate([Strings(text, starts, _sizes(lengths))])
        return _unpack_words, (packed.text, np.minimum(lengths, LONGEST_PASSWORD + 1).astype(np.uint16))


@dataclass(frozen=True, eq=False)
class _Page:
    """One chunk of a second wordlist."""

    indexed_words: IndexedWords
    numbers: range


@dataclass(frozen=True, repr=False)
class IndexedWordsPiece:
    """Stands for an `IndexedWords` on a worker, with some of its pages."""

    runs: list[range]
    pages: list[Strings]
    longest: int

    def cuts(self, numbers: range, size: int) -> Iterator[range]:
        for run in self.runs:
            yield from pieces(range(max(run.start, numbers.start), min(run.stop, numbers.stop)), size)

    def strings(self, numbers: Axis) -> Strings:
        place = bisect.bisect_right(self.runs, numbers.first, key=lambda run: run.stop)
        return numbers.pick(self.pages[place], self.runs[place].start)


Kept = Format | TargetSet | RemainingTargets | Rules | Mask | Grammar | _Page


def _recipe(value: Kept) -> Recipe:
    """Return the function and arguments with which a worker makes its copy."""
    match value:
        case Format():
            return format_recipe(value)
        case TargetSet():
            return TargetSet, tuple(getattr(value, field.name) for field in dataclasses.fields(value) if field.init)
        case RemainingTargets():
            return TargetSpec, (value.targets, value.pairs if isinstance(value, AssociatedTargets) else None)
        case Mask():
            return Mask, (value.positions,)
        case Rules() | Grammar():
            return value.__reduce__()[:2]
        case _Page():
            return _Words(value.indexed_words.strings(Axis.of(value.numbers))).__reduce__()


class Packer:
    """Pickles the orders for one worker. What it has sent stays there for as long as the original lives here."""

    def __init__(self) -> None:
        self._tokens: weakref.WeakKeyDictionary[Any, int] = weakref.WeakKeyDictionary()
        self._watches: dict[int, weakref.ref[Any]] = {}
        self._gone: deque[int] = deque()
        self._counter = itertools.count()
        self._page = functools.lru_cache(PAGES_KEPT)(_Page)

    def range_of(self, number: int, tile: Tile, end: int) -> Range:
        """Return a tile as it travels, with only its own words."""
        wanted: Any = tile.part.remaining  # it arrives as a `TargetSpec`
        return Range(number, wanted, tile.box, self._piece(tile.window, tile.box), end, tile.part.seconds)

    def _piece(self, window: Window, box: Box) -> Window:
        if not isinstance(window, WordWindow):
            return window
        piece, words = copy.copy(window), _Words(window.words_at(Axis.of(box.items)))
        vars(piece).update(start=box.items.start, stop=box.items.stop, words=words)
        if isinstance(window, HybridWindow) and isinstance(indexed_words := window.affixes, IndexedWords):
            chunks = indexed_words.cuts(range(indexed_words.size), indexed_words.size)
            runs = [run for run in chunks if overlap(run.start, run.stop, box.steps.start, box.steps.stop)]
            pages: list[Any] = [self._page(indexed_words, run) for run in runs]
            vars(piece).update(affixes=IndexedWordsPiece(runs, pages, indexed_words.longest))
        return piece

    def pack(self, order: Order) -> bytes:
        gone = [self._gone.popleft() for _ in range(len(self._gone))]
        for token in gone:
            del self._watches[token]
        _Pickler(file := io.BytesIO(), self._reference).dump((order, gone))
        return file.getvalue()

    def _reference(self, value: object) -> tuple[int, Recipe | None] | None:
        """Return the token of a value that workers keep, with its recipe the first time."""
        if not isinstance(value, Kept):
            return None
        if (token := self._tokens.get(value)) is not None:
            return token, None
        token = self._tokens[value] = next(self._counter)
        note = self._gone.append
        self._watches[token] = weakref.ref(value, lambda _: note(token))
        return token, _recipe(value)


class Unpacker:
    """The other end of one `Packer`."""

    def __init__(self) -> None:
        self._kept: dict[int, object] = {}

    def unpack(self, data: bytes) -> Order:
        content: tuple[Order, list[int]] = _Unpickler(io.BytesIO(data), self._recall).load()
        order, gone = content
        for token in gone:
            del self._kept[token]
        return order

    def _recall(self, reference: tuple[int, Recipe | None]) -> object:
        token, recipe = reference
        if recipe is not None:
            self._kept[token] = recipe[0](*recipe[1])
        return self._kept[token]


class _Pickler(pickle.Pickler):
    def __init__(self, file: io.BytesIO, reference: Callable[[Any], Any]) -> None:
        super().__init__(file, pickle.HIGHEST_PROTOCOL)
        self._reference = reference

    def persistent_id(self, value: Any) -> Any:
        return self._reference(value)


class _Unpickler(pickle.Unpickler):
    def __init__(self, file: io.BytesIO, recall: Callable[[Any], Any]) -> None:
        super().__init__(file)
        self._recall = recall

    def persistent_load(self, reference: Any) -> Any:
        return self._recall(reference)
