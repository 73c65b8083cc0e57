"""Families for brute force in the order of a Markov model of whole passwords.

A password is a head and a middle of three characters each, and then a tail. Each has a model of its own, and knows only
which *class* the character before it is of. So a kernel can join them, and three short lists give 10 ** 14 candidates.
"""

from __future__ import annotations

import string
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from .families import Family
from .levels import Ranked, level_of, union
from .markov import EDGE, Markov

PART, LONGEST_TAIL = 3, 7
CLASSES = ("a", "e", "iy", "ou", "lr", "mnh", "stc", "bdfgjkpqvwxz", "12", "03456789", string.ascii_uppercase)
# In a model, a control character stands for each class, and one more for all other characters.
MARKS = "".join(map(chr, range(1, len(CLASSES) + 2)))
ALPHABET = string.ascii_lowercase + string.digits
LONG_NUMBERS, FREE_DIGITS = range(9, 14), 6

_MARK_OF = {letter: mark for letters, mark in zip(CLASSES, MARKS, strict=False) for letter in letters}


def _mark(letter: str) -> str:
    return _MARK_OF.get(letter, MARKS[-1])


def _without_marks(ranked: Ranked) -> Ranked:
    """Drop the strings that hold a mark. A model gives every character of its alphabet some chance in every place."""
    strings = ranked.strings
    marks = (strings.text < ord(" ")).cumsum()
    marks_before = marks - (strings.text < ord(" "))
    return ranked[marks_before[strings.starts] == marks_before[strings.starts + strings.lengths]]


def _by_class(by_letter: dict[str, Ranked]) -> dict[str, Ranked]:
    lists = defaultdict(list)
    for letter, ranked in by_letter.items():
        lists[_mark(letter)].append(ranked)
    return {mark: _without_marks(union(each).compact()) for mark, each in lists.items()}


def markov_families(passwords: Sequence[str], size: int) -> Iterator[Family]:
    """Yield the families of strings of 6 to 13 characters that are like these printable passwords.

    The lists of each part have about `size` strings in all.
    """
    numbers = [each for each in passwords if len(each) in LONG_NUMBERS and each.isascii() and each.isdigit()]
    yield from _long_numbers(numbers, len(passwords))
    examples = [each for each in passwords if len(each) >= 2 * PART and not each.isdigit()]
    starts = Markov((each[:PART] for each in examples), ALPHABET, whole=False)
    centres = Markov(
        (_mark(each[PART - 1]) + each[PART : 2 * PART] for each in examples), MARKS + ALPHABET, whole=False
    )
    ends = Markov((_mark(each[2 * PART - 1]) + each[2 * PART :] for each in examples), MARKS + ALPHABET)
    tails = {mark: _without_marks(ends.endings(mark, LONGEST_TAIL, size // len(MARKS))) for mark in MARKS}
    for mark, heads in _by_class(starts.following(EDGE, PART, size // 4)).items():
        for last, middles in _by_class(centres.following(mark, PART, size // len(MARKS))).items():
            yield Family(0, (heads, middles, tails[last]))


def _long_numbers(numbers: Sequence[str], passwords: int) -> Iterator[Family]:
    """Yield the family of numbers that begin as these do, or nearly so. Most are telephone numbers."""
    beginnings: Counter[str] = Counter()
    for beginning, count in Counter(number[:-FREE_DIGITS] for number in numbers).items():
        beginnings[beginning] += 100 * count
    for cut in (1, 2):
        for beginning, count in Counter(number[: -FREE_DIGITS - cut] for number in numbers).items():
            beginnings.update({f"{beginning}{n:0{cut}}": 100 * count // 10**cut for n in range(10**cut)})
    if beginnings:
        thousand = Ranked.of({f"{number:03}": 1 for number in range(1000)})
        yield Family(level_of(len(numbers), passwords), (Ranked.of(beginnings), thousand, thousand), verbatim=True)
