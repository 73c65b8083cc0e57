"""Turns a model into *families*: each is up to three lists, and gives every way to join one string of each.

Structures of one kind, such as all that have two words and then an ending, share a family, in which the parts are
taken as independent. So a few dozen families stand for thousands of structures, and their products are large.
"""

from __future__ import annotations

import functools
import itertools
import re
import string
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from ...native.strings import Strings
from .levels import Ranked, expansions, in_bits, level_of, union
from .markov import HEAD, Markov
from .model import MOST_ENTRIES, OTHER_SLOTS, UNSEEN, WHOLE, WORD_SLOTS, Model, Weights, commonest, mixture

USUAL_SIZE = 1 << 19
# A string's *width* is its size in UTF-8 or in UTF-16, whichever is more. What is put together fits one block of MD5.
WIDEST = 55
MOST_PATTERNS = 256  # in one list of a family
PIECES = re.compile(f"([{OTHER_SLOTS}]*)([{WORD_SLOTS}])(.*?)([{OTHER_SLOTS}]*)")
SYMBOLS = string.punctuation + " "


@dataclass(frozen=True)
class Family:
    """Lists to join, and the level of the family as a whole."""

    level: int
    lists: tuple[Ranked, ...]
    verbatim: bool = False  # its strings were seen as they are, so their lengths need no weighing and have no limit


def _split(structure: str) -> tuple[str, tuple[str, ...]]:
    """Return the name of a structure's family, and its pattern for each list of that."""
    pieces = PIECES.fullmatch(structure)
    if pieces is None or not (pieces[1] or pieces[3]):  # an ending depends on what it follows: Summer1!, but summer1
        return structure[0], (structure[0], structure[1:])
    start, word, more, end = pieces.groups()
    if start and more:
        return "start word more", (start, word, more + end)
    named = {"start": start, "word": word, "more": more, "end": end}
    return " ".join(name for name in named if named[name]), tuple(filter(None, named.values()))


def _unseen_level(weights: Weights) -> int:
    return level_of(weights[UNSEEN], sum(weights.values()))


def _every_string(alphabet: str, longest: int, rarer: int = 1) -> Ranked:
    """Return all short strings. Each length is `rarer` times as rare as the one before."""
    lengths = (
        (rarer ** (longest - length), dict.fromkeys(map("".join, itertools.product(alphabet, repeat=length)), 1))
        for length in range(1, longest + 1)
    )
    return Ranked.of(mixture(lengths))


def _with_unseen(weights: Weights, unseen: Callable[[], Ranked]) -> Ranked:
    listed = Ranked.of(weights)
    return union([listed, unseen().rarer(_unseen_level(weights))]) if UNSEEN in weights else listed


def _capitalised(word: str) -> str:
    return word[:1].upper() + word[1:]


def _in_case(words: Ranked, texts: list[str], case: Callable[[str], str], other: Callable[[str], str]) -> Ranked:
    """Return the words in a case, without those that are the same in the `other` one."""
    rows = [row for row, text in enumerate(texts) if case(text) != other(text)]
    return union([Ranked(Strings.of(case(texts[row]).encode() for row in rows), words.levels[rows])])


class _Builder:
    """The making of one model's families."""

    def __init__(self, model: Model, size: int) -> None:
        self.model, self.size, self.total = model, size, sum(model.structures.values())
        self.patterns: dict[str, list[Counter[str]]] = {}
        for structure, weight in model.structures.items():
            if structure != WHOLE:
                name, patterns = _split(structure)
                counters = self.patterns.setdefault(name, [Counter() for _ in patterns])
                for counter, pattern in zip(counters, patterns, strict=True):
                    counter[pattern] += weight
        words = _with_unseen(model.words, lambda: self.letters.short(size // 8))
        texts = [word.decode() for word in words.strings]
        slots = {
            "l": words,
            "C": _in_case(words, texts, _capitalised, str),
            "U": _in_case(words, texts, str.upper, _capitalised),
            "K": Ranked.of(model.walks),
            "D": _with_unseen(model.digits, lambda: _every_string(string.digits, HEAD)),
            "S": _with_unseen(model.symbols, lambda: _every_string(SYMBOLS, 2, 4)),
        }
        self.slots = {slot: ranked[ranked.strings.lengths <= WIDEST] for slot, ranked in slots.items()}

    @functools.cached_property
    def letters(self) -> Markov:
        return Markov(filter(str.isalpha, self.model.words), string.ascii_lowercase)

    def families(self) -> Iterator[Family]:
        if WHOLE in self.model.structures:
            level = level_of(self.model.structures[WHOLE], self.total)
            yield Family(level, (Ranked.of(self.model.passwords),), verbatim=True)
        for name, patterns in self.patterns.items():
            level = level_of(patterns[0].total(), self.total)
            sizes = self._sizes(name, in_bits(level))
            yield Family(level, tuple(map(self._list, patterns, sizes)))
        if UNSEEN in self.model.words:
            yield from self._unseen_words()
        if UNSEEN in self.model.digits and "D" in self.model.structures:
            yield from self._unseen_numbers()

    def _sizes(self, name: str, bits: int) -> list[int]:
        """Return the most strings in each list of a family. A rare family has shorter lists."""
        size = max(self.size >> bits // 2, 64)
        if name in self.slots:
            return [MOST_ENTRIES, size]
        parts = name.split()
        few = size if len(parts) == 2 else max(size // 8, 64)
        return [2 * size if part in ("word", "more") else few for part in parts]

    def _list(self, patterns: Weights, most: int) -> Ranked:
        return expansions(commonest(patterns, MOST_PATTERNS), self.slots, most)

    def _unseen_words(self) -> Iterator[Family]:
        """Yield the families of long words from the Markov model, small or capitalised, with the likeliest endings."""
        cases = {slot: self.patterns[slot] for slot in "lC" if slot in self.patterns}
        if not cases:
            return
        ends = sum((patterns[1] for patterns in cases.values()), Counter[str]())
        heads: dict[str, list[Ranked]] = {}
        for slot, patterns in cases.items():
            level = level_of(patterns[0].total(), ends.total())
            for letter, ranked in self.letters.heads(self.size // 4, str.upper if slot == "C" else str).items():
                heads.setdefault(letter, []).append(ranked.compact().rarer(level))
        level = level_of(ends.total(), self.total) + _unseen_level(self.model.words)
        endings = self._list(ends, self.size // 128)
        for letter, tails in self.letters.tails(self.size).items():
            yield Family(level, (union(heads.get(letter, [])), tails, endings))

    def _unseen_numbers(self) -> Iterator[Family]:
        markov = Markov((number for number in self.model.digits if len(number) > HEAD), string.digits)
        level = level_of(self.model.structures["D"], self.total) + _unseen_level(self.model.digits)
        heads = markov.heads(self.size // 32)
        for digit, tails in markov.tails(self.size // 2).items():
            if digit in heads:
                yield Family(level, (heads[digit], tails))


def families_of(model: Model, size: int = USUAL_SIZE) -> list[Family]:
    """Return the model's families. The lists that are put together have about `size` at most."""
    return list(_Builder(model, size).families())
