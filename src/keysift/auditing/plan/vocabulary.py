"""The words that an audit brings along, likeliest first."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator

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


def common() -> list[str]:
    """Return the commonest passwords."""
    from zxcvbn.frequency_lists import FREQUENCY_LISTS

    return list(FREQUENCY_LISTS["passwords"])


def dictionary() -> list[str]:
    """Return first names, surnames and English words, taken in turn from each list."""
    from zxcvbn.frequency_lists import FREQUENCY_LISTS

    ranks = itertools.zip_longest(*(FREQUENCY_LISTS[name] for name in DICTIONARIES))
    return list(filter(None, itertools.chain.from_iterable(ranks)))


def workplace_words() -> list[str]:
    """Return help-desk words, calendar words in several languages, and keyboard walks."""
    words = " ".join([WORKPLACE, SEASONS, MONTHS, WEEKDAYS, SHORT_MONTHS, FOREIGN]).split()
    return with_capitals([*words, *_walks()])


def workplace_passwords(year: int) -> list[str]:
    """Return passwords such as Summer2024! and Welcome1, by rarity, which is the product of their parts' rarities."""
    dated = [
        (stamp + mark, (1 + abs(age)) * (3 if age < 0 else 1) * rare_stamp * rare_mark)
        for age in range(-1, 9)
        for stamp, rare_stamp in ((f"{year - age}", 1), (f"{(year - age) % 100:02}", 2), (f"@{year - age}", 6))
        for mark, rare_mark in (("", 1), ("!", 1), ("#", 12), ("@", 12), ("$", 14), (".", 16), ("*", 18))
    ]
    counted = [
        (end, 1 + place / 2) for place, end in enumerate(["1", "123", "", "1!", "123!", "!", "01", "12", "1234"])
    ]
    groups = [
        (SEASONS, 1, 0.1, 1, 12),
        (WORKPLACE, 1, 0.8, 2, 0.7),
        (MONTHS, 5, 0, 1, 6),
        (WEEKDAYS, 12, 0, 4, 1),
        (SHORT_MONTHS, 20, 0, 1, 10),
        (FOREIGN, 25, 0, 1, 2),
    ]  # the words; the first one's rarity, and what each next one adds; the rarity of a year, and of a number
    ranked = [
        ((first + place * growth) * rare_case * rare_kind * rare_end, cased + end)
        for words, first, growth, rare_date, rare_count in groups
        for place, word in enumerate(words.split())
        for cased, rare_case in ((word[0].upper() + word[1:], 1), (word.lower(), 4))
        for ends, rare_kind in ((dated, rare_date), (counted, rare_count))
        for end, rare_end in ends
    ]
    ranked += [(20 + place, walk) for place, walk in enumerate(_walks())]
    return list(dict.fromkeys(password for rarity, password in sorted(ranked) if rarity < 1000))


def _walks() -> Iterator[str]:
    """Yield walks down, up and along the keyboard, and the same again with Shift held."""
    columns = ["".join(column) for column in zip(*KEYBOARD_ROWS, strict=True)]
    for first, count, depth, way in itertools.product(range(3), (2, 3, 4, 1, 5), (4, 3, 2), (1, -1)):
        strokes = [column[:depth][::way] for column in columns[first : first + count]]
        walk = "".join(strokes)
        if len(walk) >= 6:
            yield from (walk, "".join([*strokes[:-1], _shifted(strokes[-1])]), _shifted(strokes[0]) + walk[depth:])
        if len(walk) >= 4:
            yield walk + _shifted(walk)
    for width, (upper, lower) in itertools.product((4, 3, 5, 6), itertools.permutations(KEYBOARD_ROWS, 2)):
        yield from (upper[:width] + lower[:width], (upper[:width] + lower[:width]).title())
        yield upper[:width] + _shifted(lower[:width])


def _shifted(keys: str) -> str:
    return keys.upper().translate(SHIFTED)


def with_capitals(words: Iterable[str]) -> list[str]:
    """Return each word once. Rules change the case of ASCII letters only, so other words get a capitalised copy."""
    spellings = ((word,) if word[:1].isascii() else (word, word.capitalize()) for word in words)
    return list(dict.fromkeys(filter(None, itertools.chain.from_iterable(spellings))))
