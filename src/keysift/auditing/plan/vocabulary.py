"""The words that an audit brings along, likeliest first."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

SEASONS = "summer winter spring autumn fall"
MONTHS = "january february march april may june july august september october november december"
SHORT_MONTHS = "jan feb mar apr jun jul aug sep sept oct nov dec"
WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday"
FOREIGN = """sommer herbst frühling passwort willkommen hallo été hiver printemps automne bienvenue bonjour motdepasse
    azerty verano invierno primavera otoño bienvenido contraseña estate inverno benvenuto zomer lente herfst welkom
    wachtwoord verão senha vinter lato zima wiosna jesień hasło пароль"""
# What help desks hand out, and what people type when a rule asks for a capital, a digit and a symbol.
WORKPLACE = """password welcome P@ssw0rd changeme admin Passw0rd letmein qwerty P@ssword test temp company hello start
    secret pass Pa$$w0rd abc abcd login user guest default root office service backup support helpdesk newuser
    administrator reset initial training server manager Pa55word Pa55w0rd P@55w0rd P@$$w0rd W3lcome Welc0me"""
KEYBOARD_ROWS = ("1234567890", "qwertyuiop", "asdfghjkl;", "zxcvbnm,./")
SHIFTED = str.maketrans("1234567890;,./", "!@#$%^&*():<>?")
DICTIONARIES = ("female_names", "male_names", "surnames", "english_wikipedia", "us_tv_and_film")
EVERYDAY = dict(zip(("passwords", *DICTIONARIES), (1000, 700, 500, 1000, 5000, 2000), strict=True))  # words of each
NUMBERS = ("1", "123", "", "1!", "123!", "!", "01", "12", "1234")
RAREST = 1000


def common() -> list[str]:
    """Return the commonest passwords."""
    from zxcvbn.frequency_lists import FREQUENCY_LISTS

    return list(FREQUENCY_LISTS["passwords"])


def dictionary() -> list[str]:
    """Return first names, surnames and English words, taken in turn from each list."""
    from zxcvbn.frequency_lists import FREQUENCY_LISTS

    return in_turn(*(FREQUENCY_LISTS[name] for name in DICTIONARIES))


def workplace_words() -> list[str]:
    """Return help-desk words, calendar words in several languages, and keyboard walks."""
    words = " ".join([WORKPLACE, SEASONS, MONTHS, WEEKDAYS, SHORT_MONTHS, FOREIGN]).split()
    return with_capitals([*words, *walks()])


@functools.cache
def everyday_english() -> frozenset[str]:
    """Return the words and names that are so common in English that they suggest no other language."""
    from zxcvbn.frequency_lists import FREQUENCY_LISTS

    ours = " ".join([WORKPLACE, SEASONS, MONTHS]).split()
    return frozenset([*ours, *(word for name, count in EVERYDAY.items() for word in FREQUENCY_LISTS[name][:count])])


class RatedWord(NamedTuple):
    """A word with how rare it is in passwords, and how much rarer with each kind of ending."""

    capitalised: str
    small: str
    rarity: float
    with_year: float
    with_number: float


def workplace_passwords(year: int) -> list[str]:
    """Return passwords such as Summer2024! and Welcome1, by rarity."""
    groups = [
        (SEASONS, 1, 0.1, 1, 12),
        (WORKPLACE, 1, 0.8, 2, 0.7),
        (MONTHS, 5, 0, 1, 6),
        (WEEKDAYS, 12, 0, 4, 1),
        (SHORT_MONTHS, 20, 0, 1, 10),
        (FOREIGN, 25, 0, 1, 2),
    ]  # the words; the first one's rarity, and what each next one adds; the rarity of a year, and of a number
    rated = (
        RatedWord(word[0].upper() + word[1:], word.lower(), first + place * growth, rare_date, rare_count)
        for words, first, growth, rare_date, rare_count in groups
        for place, word in enumerate(words.split())
    )
    return by_rarity([*with_endings(rated, year), *((20 + place, walk) for place, walk in enumerate(walks()))])


def with_endings(
    words: Iterable[RatedWord], year: int, numbers: Sequence[str] = (), small_rarity: float = 4
) -> list[tuple[float, str]]:
    """Return the words with years and numbers, each with its rarity, which is the product of its parts' rarities."""
    dated = [
        (stamp + mark, (1 + abs(age)) * (3 if age < 0 else 1) * rare_stamp * rare_mark)
        for age in range(-1, 9)
        for stamp, rare_stamp in ((f"{year - age}", 1), (f"{(year - age) % 100:02}", 2), (f"@{year - age}", 6))
        for mark, rare_mark in (("", 1), ("!", 1), ("#", 12), ("@", 12), ("$", 14), (".", 16), ("*", 18))
    ]
    counted = [(end, 1 + place / 2) for place, end in enumerate([*NUMBERS, *numbers])]
    return [
        (rarity, cased + end)
        for word in words
        for cased, rare_case in ((word.capitalised, 1), (word.small, small_rarity))
        for ends, rare_kind in ((dated, word.with_year), (counted, word.with_number))
        for end, rare_end in ends
        if (rarity := word.rarity * rare_case * rare_kind * rare_end) < RAREST
    ]


def by_rarity(rated: Iterable[tuple[float, str]]) -> list[str]:
    """Return each password once, the least rare first."""
    return list(dict.fromkeys(password for _, password in sorted(rated)))


def walks(rows: Sequence[str] = KEYBOARD_ROWS, shift: Mapping[int, int] = SHIFTED) -> Iterator[str]:
    """Yield walks down, up and along a keyboard, and the same again with Shift held."""

    def shifted(keys: str) -> str:
        return keys.translate(shift).upper()

    columns = ["".join(column) for column in zip(*rows, strict=True)]
    for first, count, depth, way in itertools.product(range(3), (2, 3, 4, 1, 5), (4, 3, 2), (1, -1)):
        strokes = [column[:depth][::way] for column in columns[first : first + count]]
        walk = "".join(strokes)
        if len(walk) >= 6:
            yield from (walk, "".join([*strokes[:-1], shifted(strokes[-1])]), shifted(strokes[0]) + walk[depth:])
        if len(walk) >= 4:
            yield walk + shifted(walk)
    for width, (upper, lower) in itertools.product((4, 3, 5, 6), itertools.permutations(rows, 2)):
        yield from (upper[:width] + lower[:width], (upper[:width] + lower[:width]).title())
        yield upper[:width] + shifted(lower[:width])


def in_turn(*lists: Sequence[str]) -> list[str]:
    """Return the first word of each list, then the second of each, and so on."""
    return list(filter(None, itertools.chain.from_iterable(itertools.zip_longest(*lists))))


def with_capitals(words: Iterable[str]) -> list[str]:
    """Return each word once. Rules change the case of ASCII letters only, so other words get a capitalised copy."""
    spellings = ((word,) if word[:1].isascii() else (word, word.capitalize()) for word in words)
    return list(dict.fromkeys(filter(None, itertools.chain.from_iterable(spellings))))
