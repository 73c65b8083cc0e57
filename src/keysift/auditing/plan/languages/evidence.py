"""Tells which languages an organisation speaks, from its accounts' names and from the passwords that have fallen."""

from __future__ import annotations

import functools
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence

from .. import names, vocabulary
from ..cracked_passwords import STEM
from . import words
from .catalogue import LANGUAGES, Language
from .spelling import in_ascii

SAMPLE, FEWEST_NAMES = 2000, 1.25  # accounts; a name that several languages have counts in part for each
LEAST_OF_NAMES, LEAST_OF_LEADER = 0.08, 0.25  # a language's share of the accounts, and of the leading one's votes
LEAST_OF_FINDS, LEAST_OF_HASHES, ENOUGH_FINDS = 0.01, 0.001, 10
SHORTEST = 4  # a shorter word is in too many languages
ENGLISH_LOCALES = ("en_US", "en_GB")
BY_LETTER = {
    letter: [code for code, language in LANGUAGES.items() if letter in language.letters]
    for language in LANGUAGES.values()
    for letter in language.letters
}
BY_DOMAIN = {domain: code for code, language in LANGUAGES.items() for domain in language.domains.split()}
LETTERS = re.compile(r"[^\W\d_]+")


def from_names(accounts: Sequence[str]) -> list[str]:
    """Return the codes of the languages that many of these accounts' names, or full names, belong to."""
    sample = accounts[:: len(accounts) // SAMPLE + 1]
    votes: dict[str, float] = defaultdict(float)
    for account in sample:
        signs = Counter(_signs_in_name(account))
        likeliest = [code for code, count in signs.items() if count == max(signs.values())]
        for code in likeliest:
            votes[code] += 1 / len(likeliest)
    fewest = min(FEWEST_NAMES, max(len(sample) / 2, 1))
    least = max(fewest, LEAST_OF_NAMES * len(sample), LEAST_OF_LEADER * max(votes.values(), default=0))
    return sorted(code for code, count in votes.items() if count >= least)


def _signs_in_name(account: str) -> Iterable[str]:
    """Yield a language's code for each thing in the name that suggests it: its domain, its letters, or a word."""
    name, domain = names.split(account)
    if "." in domain and (code := BY_DOMAIN.get(domain.rpartition(".")[2].lower())):
        yield code
    for part in LETTERS.findall(names.CAMEL.sub(" ", name[: names.LONGEST_NAME]).lower()):
        yield from _by_letters(part)
        if len(part) >= SHORTEST:
            known = _foreign_names()
            yield from known.get(part, known.get(part[1:], ()) if len(part) > SHORTEST + 1 else ())  # as in jmueller


def _by_letters(word: str) -> list[str]:
    return [] if word.isascii() else sorted({code for letter in word for code in BY_LETTER.get(letter, ())})


@functools.cache
def _foreign_names() -> Mapping[str, Sequence[str]]:
    """Return the languages of each name.

    Faker lists immigrants' names too, so our short lists overrule it. A name that is common in English has no
    language, unless it is among another's commonest surnames.
    """
    kinds = ("first_names", "last_names")
    english = (name.lower() for locale in ENGLISH_LOCALES for kind in kinds for name in words.names_in(locale, kind))
    return {
        **_by_spelling(lambda language: [name for kind in kinds for name in words.people(language, kind)]),
        **dict.fromkeys(words.whole_chinese_names(), ("zh",)),
        **_by_spelling(lambda language: words.short_list(language, "names")),
        **dict.fromkeys([*english, *vocabulary.everyday_english()], ()),
        **_by_spelling(lambda language: words.short_list(language, "surnames")),
    }


def _by_spelling(names_of: Callable[[Language], list[str]]) -> Mapping[str, Sequence[str]]:
    """Return the languages that have each of these names, as it is written and in ASCII."""
    languages = defaultdict(list)
    for code, language in LANGUAGES.items():
        spellings = {each for name in names_of(language) for each in (name, *in_ascii(name, language, every=False))}
        for spelling in spellings:
            languages[spelling].append(code)
    return languages


@functools.cache
def _foreign_words() -> Mapping[str, Sequence[str]]:
    """Return the languages of each word that is likely in their passwords, but not in English ones."""
    languages, english = defaultdict[str, list[str]](list), vocabulary.everyday_english()
    for code, language in LANGUAGES.items():
        for word in {word.lower() for word in words.telling_words(language) if len(word) >= SHORTEST} - english:
            languages[word].append(code)
    return dict(languages)


class FindsTally:
    """Counts the cracked passwords of each language. The same passwords in the same order give the same answers."""

    def __init__(self, hashes: int, encoding: str) -> None:
        self._least, self._encoding = max(1, min(hashes * LEAST_OF_HASHES, ENOUGH_FINDS)), encoding
        self._votes: dict[str, float] = defaultdict(float)
        self._count = 0

    def add(self, password: bytes) -> list[str]:
        """Count a password, and return the codes of those of its languages that now have enough."""
        self._count += 1
        stem = match[1].decode(self._encoding, "replace").lower() if (match := STEM.match(password)) else ""
        codes = _foreign_words().get(stem) or _by_letters(stem)
        for code in codes:
            self._votes[code] += 1 / len(codes)
        return [code for code in codes if self._votes[code] >= max(self._least, self._count * LEAST_OF_FINDS)]
