"""Slips of memory: another number, symbol or spelling. Each function yields the texts that one slip makes of a text."""

from __future__ import annotations

import re
import string
import unicodedata
from collections.abc import Callable, Iterable, Iterator

from .typing_slips import replaced

USUAL_SYMBOLS = "!.?@#$*_-+&%"
SYMBOLS = USUAL_SYMBOLS + "".join(each for each in string.punctuation if each not in USUAL_SYMBOLS)
SEPARATORS = ("", " ", "-", "_", ".")
DIGITS = "1234567890"
NEAR_YEARS, FIRST_YEAR = 12, 1930

YEAR = re.compile(r"(?=((?:19|20)[0-9][0-9]))")
NUMBER = re.compile(r"([0-9]+)")
LAST_TWO_DIGITS = re.compile(r"([0-9]{1,2})(?![0-9])")
SYMBOL = re.compile(r"([^\w\s]|_)")
SEPARATOR = re.compile(r"(?<=[^\W_])[ _.,+-]+(?=[^\W_])")
HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[^\W\d_])(?=\d)")
ENDS = re.compile(r"([\W\d_]*)(.*?)(\d*)([\W_]*)", re.DOTALL)  # what is in front, the stem, a number, symbols

LOOK_ALIKE_SETS = ("a@4", "A@4", "e3", "E3", "i1!", "lI1", "I!", "o0", "O0", "s$5", "S$5", "t7", "T7", "B8", "g9", "Z2")
LOOK_ALIKES = {key: "".join(keys for keys in LOOK_ALIKE_SETS if key in keys) for key in "".join(LOOK_ALIKE_SETS)}
DISGUISES = [str.maketrans(*pair) for pair in (("aeios", "@310$"), ("aeios", "43105"), ("aeo", "@30"), ("eio", "310"))]
DISGUISES += [str.maketrans("@4310$57", "aaeiosst")]
ACCENTS = {"a": "äáàâãåą", "c": "çčć", "e": "éèêëěę", "i": "íìîïı", "l": "ł", "n": "ñń", "o": "öóòôõø", "r": "ř"}
ACCENTS |= {"s": "ßšśş", "u": "üúùûů", "y": "ý", "z": "žżź", "g": "ğ", "е": "ё", "и": "й"}
ACCENTS |= {plain.upper(): marked.replace("ß", "").upper() for plain, marked in ACCENTS.items()}
UNACCENTED = {each: plain for plain, marked in ACCENTS.items() for each in marked}
SPELLED_OUT = {"ä": "ae", "ö": "oe", "ü": "ue", "Ä": "Ae", "Ö": "Oe", "Ü": "Ue", "ß": "ss", "å": "aa", "æ": "ae"}
SPELLED_OUT |= {"ø": "oe", "œ": "oe"}
# What a word processor or a phone puts in the place of a plain character.
TYPOGRAPHIC = {"’": "'", "‘": "'", "“": '"', "”": '"', "„": '"', "–": "-", "—": "--", "…": "...", "\xa0": " "}


def _substituted(pattern: re.Pattern[str], text: str, others: Callable[[str], Iterable[str]]) -> Iterator[str]:
    """Yield the text with the first group of one match replaced by one of its `others`."""
    for match in pattern.finditer(text):
        yield from (text[: match.start(1)] + other + text[match.end(1) :] for other in others(match[1]))


def _outwards(number: int, most: int) -> Iterator[int]:
    return (number + way * distance for distance in range(1, most + 1) for way in (1, -1))


def near_year(text: str) -> Iterator[str]:
    """Yield the text with a year close to its own, or with the year in two digits."""
    return _substituted(YEAR, text, lambda year: [*map(str, _outwards(int(year), NEAR_YEARS)), year[2:]])


def any_year(text: str, this_year: int) -> Iterator[str]:
    """Yield the text with any year of a lifetime in the place of its own."""
    return _substituted(YEAR, text, lambda _: map(str, range(this_year + 10, FIRST_YEAR - 1, -1)))


def near_number(text: str) -> Iterator[str]:
    """Yield the text with a number counted up or down, or with a short year in full."""

    def others(digits: str) -> Iterator[str]:
        yield from (str(number).zfill(len(digits)) for number in _outwards(int(digits), 4) if number >= 0)
        yield from (century + digits for century in ("20", "19") if len(digits) == 2)

    return _substituted(NUMBER, text, others)


def other_digit(text: str) -> Iterator[str]:
    return replaced(text, lambda key: DIGITS if key in DIGITS else "")


def other_number(text: str) -> Iterator[str]:
    """Yield the text with a number's last digits changed to any two, or with a number turned round or gone."""
    yield from _substituted(NUMBER, text, lambda digits: ["", digits[::-1], digits[2:4] + digits[:2] + digits[4:]])
    yield from _substituted(NUMBER, text, lambda _: ["1", "123", "1234", "12345"])
    yield from _substituted(LAST_TWO_DIGITS, text, lambda _: (f"{number:02}" for number in range(100)))


def other_symbol(text: str) -> Iterator[str]:
    """Yield the text with another symbol: any in the place of the last one, and a usual one elsewhere."""
    places = [match.start() for match in SYMBOL.finditer(text)]
    for at in reversed(places):
        yield from (text[:at] + other + text[at + 1 :] for other in (SYMBOLS if at == places[-1] else USUAL_SYMBOLS))


def any_symbol(text: str) -> Iterator[str]:
    """Yield the text with any symbol or digit in the place of a symbol, or with all of one symbol changed."""
    yield from _substituted(SYMBOL, text, lambda _: SYMBOLS + DIGITS + "€£§")
    for symbol in dict.fromkeys(SYMBOL.findall(text)):
        yield from (text.replace(symbol, other) for other in USUAL_SYMBOLS)


def one_more_at_the_end(text: str) -> Iterator[str]:
    """Yield the text with a digit, a usual symbol or a pasted space after it."""
    return (text + ending for ending in ("1", "!", "123", *DIGITS[1:], *USUAL_SYMBOLS[1:], " "))


def one_more_elsewhere(text: str) -> Iterator[str]:
    """Yield the text with a digit or symbol in front, between its parts, or after it."""
    places = [len(text), 0, *(match.start() for match in HUMP.finditer(text)), len(text.rstrip(SYMBOLS))]
    for at in list(dict.fromkeys(places))[:5]:
        yield from (text[:at] + key + text[at:] for key in (SYMBOLS if at == len(text) else USUAL_SYMBOLS) + DIGITS)
    yield " " + text


def parts_moved(text: str) -> Iterator[str]:
    """Yield the text without its number or symbols, or with these in another order."""
    yield text.strip()
    if match := ENDS.fullmatch(text):
        front, stem, number, symbols = match.groups()
        yield from (front + stem + ending for ending in ("", number, symbols, symbols + number))
        yield from (stem + front + number + symbols, number + front + stem + symbols, symbols + front + stem + number)
    yield from (text + text, text[::-1])


def other_separator(text: str) -> Iterator[str]:
    """Yield the text with another separator between all of its words."""
    return (pattern.sub(separator, text) for pattern in (SEPARATOR, HUMP) for separator in SEPARATORS)


def look_alike(text: str) -> Iterator[str]:
    """Yield the text with a character that resembles one of its own, in one place or in all."""
    yield from replaced(text, lambda key: LOOK_ALIKES.get(key, ""))
    yield from (text.replace(key, other) for key in dict.fromkeys(text) for other in LOOK_ALIKES.get(key, ""))
    yield from map(text.translate, DISGUISES)


def other_spelling(text: str) -> Iterator[str]:
    """Yield the text in the other forms of Unicode, without its accents, and with plain or typographic marks."""
    if text.isascii():
        yield text.replace("'", "’")
        return
    composed, decomposed = unicodedata.normalize("NFC", text), unicodedata.normalize("NFD", text)
    yield from (composed, decomposed, unicodedata.normalize("NFKC", text), unicodedata.normalize("NFKD", text))
    yield "".join(UNACCENTED.get(each, each) for each in decomposed if not unicodedata.combining(each))
    yield from ("".join(table.get(each, each) for each in composed) for table in (SPELLED_OUT, TYPOGRAPHIC))
    yield "".join(each for each in text if unicodedata.category(each) != "Cf")  # invisible, and pasted by mistake


def other_accent(text: str) -> Iterator[str]:
    """Yield the text with an accent more, less or different."""
    for marked, plain in SPELLED_OUT.items():
        yield text.replace(plain, marked)
    yield from replaced(text, lambda key: (plain := UNACCENTED.get(key, key)) + ACCENTS.get(plain, ""))
