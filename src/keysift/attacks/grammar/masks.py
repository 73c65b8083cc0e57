"""Orders masks, and the characters in each of their positions, by a model's chain of characters."""

from __future__ import annotations

import itertools
import math
import string
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from ..charsets import Position
from .model import UNSEEN, WHOLE, Model, Weights, commonest

ONE = 1 << 20  # a probability of 1. All arithmetic is whole, so each machine finds the same order
MOST_STRINGS = 5000  # of each slot
MOST_LETTERS = 254
EDGE, OTHER = 0, 1  # the states before and after a password, and of any character that the model lacks
FLOOR = 32  # one part in so many of each probability is spread evenly

Chances = NDArray[np.int64]


@dataclass(frozen=True)
class _Slot:
    """The characters of one slot's strings: the chance of each first and last one, and the number of each pair."""

    first: Chances
    last: Chances
    pairs: Chances


class CharacterChain:
    """A Markov chain over whole passwords, in which each character depends on the one before it."""

    def __init__(self, model: Model, encoding: str = "utf-8") -> None:
        """Derive the chain from a model. `encoding` is that of the masks' symbols."""
        words, walks, digits, symbols, passwords = (
            commonest({text: weight for text, weight in each.items() if text != UNSEEN}, MOST_STRINGS)
            for each in (model.words, model.walks, model.digits, model.symbols, model.passwords)
        )
        strings = {"l": words, "K": walks, "D": digits, "S": symbols, WHOLE: passwords}
        strings["C"] = {word.capitalize(): weight for word, weight in words.items()}
        strings["U"] = {word.upper(): weight for word, weight in words.items()}
        seen = Counter("".join(itertools.chain.from_iterable(strings.values()))).most_common()
        letters = list(dict.fromkeys([*string.printable, *(letter for letter, _ in seen)]))[:MOST_LETTERS]
        self._by_letter = {letter: state for state, letter in enumerate(letters, OTHER + 1)}
        self._by_symbol = {letter.encode(encoding, "ignore"): state for letter, state in self._by_letter.items()}
        self._size = size = len(letters) + OTHER + 1
        pairs = self._pairs(model.structures, {slot: self._slot(weights) for slot, weights in strings.items()})
        pairs += pairs.sum(1, keepdims=True) // (FLOOR * size) + 1
        self._next = np.maximum(pairs * ONE // pairs.sum(1, keepdims=True), 1)

    def _slot(self, weights: Weights) -> _Slot:
        pairs, total = Counter[tuple[int, int]](), sum(weights.values())
        for text, weight in weights.items():
            for pair in itertools.pairwise([EDGE, *(self._by_letter.get(letter, OTHER) for letter in text), EDGE]):
                pairs[pair] += weight
        table = np.zeros((self._size, self._size), np.int64)
        for pair, weight in pairs.items():
            table[pair] = weight * ONE // total
        first, last = table[EDGE].copy(), table[:, EDGE].copy()
        table[EDGE] = table[:, EDGE] = 0
        return _Slot(first, last, table)

    def _pairs(self, structures: Weights, slots: dict[str, _Slot]) -> Chances:
        """Return how often each state follows each other, within slots and between them."""
        edge = np.where(np.arange(self._size) == EDGE, ONE, 0)
        slots = slots | {"": _Slot(edge, edge, np.zeros((self._size, self._size), np.int64))}
        joints, total = Counter[tuple[str, str]](), sum(structures.values())
        for structure, weight in structures.items():
            for joint in itertools.pairwise(["", *structure, ""]):
                joints[joint] += weight
        pairs = np.zeros((self._size, self._size), np.int64)
        for (before, after), weight in joints.items():
            each = np.outer(slots[before].last, slots[after].first) // ONE + slots[after].pairs
            pairs += each * (weight * ONE // total) >> 12
        return pairs

    def _walk(self, positions: Sequence[Position]) -> Iterator[Chances]:
        """Yield the chance of each symbol of each position, given those before it; and last, that of the end."""
        states, shares = np.array([EDGE]), np.array([ONE])
        for position in positions:
            following = np.array([self._by_symbol.get(symbol, OTHER) for symbol in position])
            chances = shares @ self._next[np.ix_(states, following)]
            others = following == OTHER
            chances[others] = chances[others] // max(others.sum(), 1) + 1  # they share one state
            yield chances
            states, shares = following, chances * ONE // chances.sum() + 1
        yield shares @ self._next[states, EDGE : EDGE + 1]

    def likeliest_first(self, positions: Sequence[Position]) -> list[Position]:
        """Return the same mask, with each position's symbols in the order of their chance there."""
        orders = (np.argsort(-chances, kind="stable").tolist() for chances in self._walk(positions))
        return [tuple(position[place] for place in order) for position, order in zip(positions, orders, strict=False)]

    def chance(self, positions: Sequence[Position]) -> Fraction:
        """Return the probability that a password fits the mask."""
        chance = Fraction(1)
        for chances in self._walk(positions):
            chance *= Fraction(int(chances.sum()), ONE * ONE)
        return chance

    def best_first(self, masks: Sequence[Sequence[Position]]) -> list[Sequence[Position]]:
        """Return the masks in the order of their chance for each guess."""
        return sorted(masks, key=lambda mask: math.prod(map(len, mask)) / self.chance(mask))
