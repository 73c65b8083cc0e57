"""The words of a language, likeliest first: from CLDR (by Babel), Faker, wordfreq, and our own short lists."""

from __future__ import annotations

import functools
import importlib
import itertools
import tomllib
from collections.abc import Iterable
from importlib import resources

from ....attacks.keyboards import LAYOUTS, retyping
from .. import vocabulary
from ..vocabulary import in_turn
from .catalogue import LANGUAGES, Language
from .spelling import cased_forms, for_rules, in_ascii, small

MOST_WORDS, SHORTEST = 30_000, 3
BEFORE_SURNAMES = 5000  # words; the surnames have no ranks
JOINED_SURNAMES = 60
RETYPED = 12  # so many of the words for passwords are also typed on the wrong layout
LONGEST_ROW, SHORTEST_ROW, USUAL_ROW = 12, 3, 6  # keys


@functools.cache
def _short_lists() -> dict[str, dict[str, str]]:
    return tomllib.loads((resources.files(__package__) / "short_lists.toml").read_text("utf-8"))


def short_list(language: Language, *kinds: str) -> list[str]:
    """Return the words of these kinds in `short_lists.toml`."""
    return [word.replace("_", "") for kind in kinds for word in _short_lists()[language.code].get(kind, "").split()]


def _phrases(language: Language) -> list[str]:
    """Return the short lists' phrases with a capital for each word, such as GutenTag, in each way to type them."""
    spellings: list[str] = []
    for words in (each.split("_") for each in " ".join(_short_lists()[language.code].values()).split() if "_" in each):
        ways = [[high for _, high in cased_forms(word, language, every=False)] for word in words]
        most = max(map(len, ways))
        ways = [each * most if len(each) == 1 else each for each in ways]  # a word without accents goes with any way
        spellings += map("".join, zip(*ways, strict=False))
    return spellings


def telling_words(language: Language) -> list[str]:
    """Return the few words that are likeliest in the language's passwords. No library's data is read for them."""
    lists = (short_list(language, kind) for kind in ("logins", "seasons", "greetings", "endearments"))
    return for_rules(in_turn(*lists), language, every=False)


def obvious_passwords(language: Language, year: int) -> list[str]:
    """Return passwords such as Sommer2024! and Azerty123, by rarity."""
    groups = [
        (short_list(language, "seasons"), 1, 0.1, 1, 6),
        (short_list(language, "logins"), 1, 0.8, 2, 0.7),
        (short_list(language, "greetings"), 1.5, 0.8, 3, 0.7),
        (short_list(language, "endearments"), 2, 0.5, 6, 0.7),
        (_rows(language)[::2], 2, 2, 8, 0.7),
        (_calendar(language, "months", "wide"), 5, 0, 1, 6),
        (_calendar(language, "days", "wide"), 12, 0, 4, 1),
        (short_list(language, "favourites"), 8, 0.3, 6, 1),
    ]
    rated = [
        vocabulary.RatedWord(high, low, (first + place * growth) * (1 + way / 2), dated, counted)
        for words, first, growth, dated, counted in groups
        for place, word in enumerate(words)
        for way, (low, high) in enumerate(cased_forms(word, language))
    ]
    ranked = vocabulary.with_endings(rated, year, short_list(language, "endings"), small_rarity=1.5)
    return vocabulary.by_rarity([*ranked, *((2 + place / 4, row) for place, row in enumerate(_rows(language)))])


def favourite_words(language: Language) -> list[str]:
    """Return the words that people choose for passwords, the calendar's words, and keyboard walks."""
    words = short_list(language, "logins", "seasons", "greetings", "endearments")
    words += [*_calendar(language, "months", "wide"), *_calendar(language, "days", "wide"), *_rows(language)]
    words += [*short_list(language, "favourites"), *_calendar(language, "months", "abbreviated")]
    walks = [walk for name in language.layouts for walk in vocabulary.walks(*_keys(name))]
    return list(dict.fromkeys([*for_rules(words, language), *_phrases(language), *_on_wrong_layout(language), *walks]))


def first_names(language: Language) -> list[str]:
    """Return first names and their short forms. Those that are commonest in writing come first."""
    ranks = {word: rank for rank, word in enumerate(_frequent(language))}
    listed = sorted(people(language, "first_names"), key=lambda name: ranks.get(name, len(ranks)))
    names = in_turn(short_list(language, "names"), listed)
    if language.code == "zh":
        names = [*people(language, "last_names")[:JOINED_SURNAMES], *names, *whole_chinese_names()]
    return for_rules(names, language)


def whole_chinese_names() -> list[str]:
    """Return the commonest surnames before each given name, in pinyin, such as zhangwei."""
    chinese = LANGUAGES["zh"]
    surnames = people(chinese, "last_names")[:JOINED_SURNAMES]
    given = [*short_list(chinese, "names"), *people(chinese, "first_names")]
    parts = (dict.fromkeys(in_ascii(name, chinese)[0] for name in names) for names in (surnames, given))
    return list(map("".join, itertools.product(*parts)))


def dictionary(language: Language) -> list[str]:
    """Return common words and surnames."""
    frequent = _frequent(language)
    words = [*short_list(language, "surnames"), *frequent[:BEFORE_SURNAMES]]
    words += [*people(language, "last_names"), *frequent[BEFORE_SURNAMES:]]
    if language.code == "de":  # wordfreq writes every ß as ss
        words = [each for word in words for each in (word, word.replace("ss", "ß"))]
    return [word for word in for_rules(dict.fromkeys(words), language, every=False) if len(word) >= SHORTEST]


def people(language: Language, kind: str) -> list[str]:
    """Return the `first_names` or `last_names` of the language's countries, in small letters and without spaces."""
    names = (small(name, language) for locale in language.locales for name in names_in(locale, kind))
    return list(dict.fromkeys(name.replace(" ", "").replace("-", "") for name in names))


def names_in(locale: str, kind: str) -> list[str]:
    """Return the `first_names` or `last_names` that Faker has for a locale."""
    provider = importlib.import_module(f"faker.providers.person.{locale}").Provider
    lists = (kind, f"male_{kind}", f"unisex_{kind}")  # the Polish surnames are in the last two
    return [name for each in lists for name in _in_fixed_order(getattr(provider, each, ()))]


def _in_fixed_order(names: Iterable[str]) -> list[str]:
    """Return the names by weight if they have any, or else sorted: Faker makes some of its lists from sets."""
    return sorted(names, key=lambda name: (-names[name] if isinstance(names, dict) else 0, name))


def _frequent(language: Language) -> list[str]:
    from wordfreq import iter_wordlist

    return list(itertools.islice(filter(str.isalpha, iter_wordlist(language.code, "small")), MOST_WORDS))


def _calendar(language: Language, unit: str, width: str) -> list[str]:
    """Return the names of the `months` or `days`. The Portuguese `segunda-feira` gives `segunda`."""
    from babel import Locale

    names = getattr(Locale(language.code), unit)["stand-alone"][width]
    return [word for _, name in sorted(names.items()) if (word := small(name, language).split("-")[0].rstrip("."))]


def _rows(language: Language) -> list[str]:
    """Return the beginnings of the keyboards' rows, each also backwards. The first row of letters comes first."""
    lengths = sorted(range(SHORTEST_ROW, LONGEST_ROW + 1), key=lambda length: abs(length - USUAL_ROW - 0.4))
    rows = [LAYOUTS[name].rows()[row] for row in (1, 2, 3, 0) for name in language.layouts]
    parts = dict.fromkeys(row[:length] for row in rows for length in lengths if not row[:length].isdigit())
    return [each for part in parts for each in (part, part[::-1])]


def _keys(layout: str) -> tuple[list[str], dict[int, int]]:
    """Return ten keys of each row, with the digits as the first, and the table of what Shift makes of them."""
    plain, shifted = (LAYOUTS[layout].rows(shifted=held) for held in (False, True))
    if not plain[0][0].isdigit():  # AZERTY
        plain[0], shifted[0] = shifted[0], plain[0]
    return [row[:10] for row in plain], str.maketrans("".join(plain), "".join(shifted))


def _on_wrong_layout(language: Language) -> list[str]:
    """Return the words for passwords as an American layout turns them, and the English ones as the language's does."""
    layout, english = language.layouts[0], vocabulary.WORKPLACE.split()[:RETYPED]
    own = [word.translate(retyping(layout, "us")) for word in short_list(language, "logins", "greetings")[:RETYPED]]
    return vocabulary.with_capitals([*own, *(word.translate(retyping("us", layout)) for word in english)])
