"""Puts remembered words together in any order, with separators, capitals and endings.

A cost is the number of bits by which a choice is less likely than the plainest, by our judgement.
"""

from __future__ import annotations

import functools
import heapq
import itertools
import math
import operator
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from .memory_slips import FIRST_YEAR, SYMBOLS, USUAL_SYMBOLS

Capitals = Callable[[Sequence[str]], Iterable[str]]
Style = tuple[str, Capitals, str]  # a separator, capitals and an ending
COST = operator.itemgetter(0)
PART = re.compile(r"\d+|[^\W\d_]+")
HUMP = re.compile(r"(?<=[a-z]{2})(?=[A-Z][a-z])")
COST_OF_A_WORD = 0.5  # beyond the number of ways to choose it


class Styles(NamedTuple):
    """The ways to write a sequence of words, each with its cost."""

    separators: Mapping[str, float]
    capitals: Mapping[Capitals, float]
    endings: Mapping[str, float]


def _first_capital(words: Sequence[str]) -> list[str]:
    return [words[0].capitalize(), *map(str.lower, words[1:])]


def _later_capitals(words: Sequence[str]) -> list[str]:
    return [words[0].lower(), *map(str.capitalize, words[1:])]


def _caps_lock(words: Sequence[str]) -> list[str]:
    return [word.capitalize().swapcase() for word in words]


def _each(change: Callable[[str], str]) -> Capitals:
    return lambda words: map(change, words)


def usual_styles(this_year: int) -> Styles:
    """Return the styles that any two or three of six words meet within 100,000 guesses."""
    return Styles(
        {"": 0, " ": 1, "-": 1, "_": 2, ".": 2},
        {tuple: 0, _each(str.lower): 0, _each(str.capitalize): 0.5, _first_capital: 1.5, _each(str.upper): 3.5},
        {"": 0, "1": 2, "!": 2, "123": 3, "1!": 4, "12": 4.5, ".": 4.5, "?": 5, "123!": 5, str(this_year): 5}
        | dict.fromkeys("234567890", 4.5),
    )


def all_styles(this_year: int, words: Sequence[str]) -> Styles:
    """Return the usual styles and the rarer ones. A remembered number or symbol is a likely ending."""
    usual, years = usual_styles(this_year), range(this_year + 1, FIRST_YEAR - 1, -1)
    endings = dict.fromkeys(SYMBOLS, 9.0) | dict.fromkeys(USUAL_SYMBOLS, 6) | dict.fromkeys(["1234", "!!", "01"], 5.5)
    for numbers in ({f"{n:02}": 8.0 for n in range(100)}, {str(y): 4.5 + math.log2(this_year + 3 - y) for y in years}):
        endings = numbers | {number + "!": cost + 2 for number, cost in numbers.items()} | endings
    endings |= {digit + symbol: 9.5 for digit in "1234567890" for symbol in "!.?@#$*"} | dict(usual.endings)
    for own in (word for word in words if not any(map(str.isalpha, word))):
        endings |= {own: 1, own + "!": 3}
    separators = {",": 4.0, "+": 4, "&": 4.5, ", ": 5, "@": 5, **dict.fromkeys([*"!/#*$:1", "and", " and "], 6.5)}
    return Styles(separators | dict(usual.separators), {**usual.capitals, _later_capitals: 2, _caps_lock: 6}, endings)


def parts_of(hints: Iterable[str]) -> list[str]:
    """Return the words and numbers that the hints consist of, each once."""
    return list(dict.fromkeys(part for hint in hints for part in PART.findall(HUMP.sub(" ", hint))))


def phrases(words: Sequence[str], counts: Iterable[int], styles: Styles) -> Iterator[str]:
    """Yield every sequence of so many of the words in every style, the likeliest first. Texts may repeat."""
    separators, capitals, endings = styles

    def ways(count: int) -> Iterator[tuple[float, int, Style]]:
        choosing = math.log2(math.perm(len(words), count)) + COST_OF_A_WORD * count
        return ((choosing + cost, count, style) for cost, style in ranked(count > 1))

    @functools.cache
    def ranked(is_joined: bool) -> list[tuple[float, Style]]:
        every = itertools.product(separators if is_joined else [""], capitals, endings)
        costed = ((separators[style[0]] + capitals[style[1]] + endings[style[2]], style) for style in every)
        return sorted(costed, key=COST)

    possible = (ways(count) for count in counts if count <= len(words))
    for _, count, (separator, change, ending) in heapq.merge(*possible, key=COST):
        yield from (separator.join(change(chosen)) + ending for chosen in itertools.permutations(words, count))
