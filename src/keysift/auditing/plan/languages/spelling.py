"""The ways in which people type a word of their language: with its own letters, in ASCII, or on the wrong layout."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator

from anyascii import anyascii

from ....attacks.keyboards import retyping
from .catalogue import Language

MOST_IN_ASCII = 16  # spellings of one word


def small(text: str, language: Language) -> str:
    """Return the text in small letters."""
    for letters, capital in language.capitals.items():
        text = text.replace(capital, letters)
    return text.lower()


def capitalised(word: str, language: Language) -> str:
    """Return the word with a capital in front: the Turkish `izmir` gives `İzmir`."""
    for letters, capital in language.capitals.items():
        if word.startswith(letters):
            return capital + word.removeprefix(letters)
    return word[:1].title() + word[1:]


def in_capitals(word: str, language: Language) -> str:
    for letters, capital in language.capitals.items():
        word = word.replace(letters, capital)
    return word.upper()


def in_ascii(word: str, language: Language, *, every: bool = True) -> list[str]:
    """Return the word in ASCII: in `every` way, or in the two commonest. The usual way comes first."""
    if word.isascii():
        return [word]
    ways = {letters: typed.split("|") for letters, typed in language.in_ascii.items() if letters in word}
    common = zip(*((typed * 2)[:2] for typed in ways.values()), strict=True)
    rest = itertools.islice(itertools.product(*ways.values()), MOST_IN_ASCII if every else 1)
    spellings = []
    for choice in dict.fromkeys([*common, *rest]):
        spelling = word
        for letters, typed in zip(ways, choice, strict=True):
            spelling = spelling.replace(letters, typed)
        spellings.append(anyascii(spelling).lower())
    return list(dict.fromkeys(spellings))


def cased_forms(word: str, language: Language, *, every: bool = True) -> list[tuple[str, str]]:
    """Return each way to type a word, as it stands and with a capital."""
    plain = [(each, each[:1].upper() + each[1:]) for each in in_ascii(word, language, every=every)]
    if language.code == "zh":  # no login takes characters; each syllable may have a capital
        return plain + [(plain[0][0], anyascii(word))] * (every and not word.isascii())
    own = [word, word.replace("ё", "е")] if "ё" in word else [word]
    forms = [(each, capitalised(each, language)) for each in own]
    if language.code == "ru" and not word.isascii():
        table = retyping("ru", "us")
        return [plain[0], *((low.translate(table), high.translate(table)) for low, high in forms), *forms, *plain[1:]]
    return list(dict.fromkeys([*plain[:1], *forms, *plain[1:]]))


def for_rules(words: Iterable[str], language: Language, *, every: bool = True) -> list[str]:
    """Return each way to type each word. Rules change the case of ASCII letters only, so other capitals are added."""

    def spellings(word: str) -> Iterator[str]:
        for low, high in cased_forms(word, language, every=every):
            yield low
            if not (low[:1].isascii() and high == low[:1].upper() + low[1:]):
                yield high
            if every and not low.isascii():
                yield in_capitals(low, language)

    return list(dict.fromkeys(filter(None, itertools.chain.from_iterable(map(spellings, words)))))
