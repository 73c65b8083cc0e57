"""Reads masks and charsets. A *symbol* is one character's bytes, and a *position* is the symbols it can be."""

from __future__ import annotations

import functools
import re
import string
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ..errors import InputError
from ..native.packing import LONGEST_PASSWORD

Position = tuple[bytes, ...]

_PUNCTUATION = " " + string.punctuation
_SETS = {
    "l": string.ascii_lowercase,
    "u": string.ascii_uppercase,
    "d": string.digits,
    "h": string.digits + "abcdef",
    "H": string.digits + "ABCDEF",
    "s": _PUNCTUATION,
    "a": string.ascii_lowercase + string.ascii_uppercase + string.digits + _PUNCTUATION,
    "b": "".join(map(chr, range(256))),
    "?": "?",
}
BUILT_IN = {name: tuple(letter.encode("latin-1") for letter in letters) for name, letters in _SETS.items()}
# Letters by their frequency in English text, and digits as people pick them: low ones first, then those of years.
_LETTERS, _DIGITS, _MARKS = "eatoinsrlhdcumpgbfywkvjxzq", "1203984576", "._!-@*#$ ?+&/,=%"
_LIKELIEST = _LETTERS[:9] + _DIGITS[:3] + _LETTERS[9:22] + _DIGITS[3:] + _LETTERS[22:] + _LETTERS.upper() + _MARKS


def _shown(text: bytes) -> str:
    return repr(text[:80].decode(errors="replace")) + "..." * (len(text) > 80)


@functools.lru_cache(maxsize=256)
def _likeliest_first(position: Position, encoding: str) -> Position:
    """Sort a position's symbols by how often people choose them."""
    ranks = {letter.encode(encoding, "ignore"): rank for rank, letter in enumerate(_LIKELIEST)}
    return tuple(sorted(position, key=lambda symbol: ranks.get(symbol, len(_LIKELIEST))))


def _encoded(letter: str, encoding: str) -> bytes:
    """Return a character's bytes. A byte that is no character of UTF-8 stays as it is."""
    try:
        return letter.encode("utf-8" if "\udc80" <= letter <= "\udcff" else encoding, "surrogateescape")
    except UnicodeError:
        raise InputError(f"--encoding-to {encoding} has no {letter!r}") from None


@functools.cache
def _built_in(name: str, encoding: str) -> Position:
    return BUILT_IN[name] if name == "b" else tuple(_encoded(letter, encoding) for letter in _SETS[name])


@dataclass(frozen=True)
class Notation:
    """The options that decide how masks and charsets are read."""

    hexadecimal: bool = False  # each literal is a byte, written as two digits
    likeliest_first: bool = False
    encoding: str = "utf-8"  # of the symbols; the text of a mask is UTF-8

    def mask(self, text: bytes, charsets: Sequence[bytes | None] = ()) -> list[Position]:
        """Return the positions of a mask. `charsets` are the texts of `?1` to `?8`."""
        sets = _sets(self, tuple(charsets))
        positions = list(self.positions(text, sets, "the mask"))
        if len(positions) > LONGEST_PASSWORD:
            raise InputError(
                f"the mask has {len(positions)} positions; passwords can have up to {LONGEST_PASSWORD} bytes"
            )
        return [_likeliest_first(each, self.encoding) for each in positions] if self.likeliest_first else positions

    def positions(self, text: bytes, sets: dict[str, Position], what: str) -> Iterator[Position]:
        """Yield a position for each literal or `?x` of a text. An error calls the text `what`."""
        letters = iter(text.decode(errors="surrogateescape"))
        for letter in letters:
            if letter != "?" and self.hexadecimal:
                if not re.fullmatch("[0-9a-fA-F]{2}", pair := letter + next(letters, "")):
                    raise InputError(f"{what} {_shown(text)}: --hex-charset needs pairs of hex digits, not {pair!r}")
                yield (bytes.fromhex(pair),)
            elif letter != "?":
                yield (_encoded(letter, self.encoding),)
            elif (name := next(letters, None)) is None:
                raise InputError(f"{what} {_shown(text)} ends in '?'; write '??' for a question mark")
            elif name in BUILT_IN:
                yield _built_in(name, self.encoding)
            elif name in sets:
                yield sets[name]
            else:
                custom = f"define it with -{name}, or in a mask file before the mask"
                hint = custom if name in "12345678" else "there are ?l ?u ?d ?h ?H ?s ?a ?b and ?1 to ?8"
                raise InputError(f"{what} {_shown(text)}: no charset {'?' + name!r}; {hint}")


@functools.lru_cache(maxsize=256)
def _sets(notation: Notation, charsets: tuple[bytes | None, ...]) -> dict[str, Position]:
    """Return the symbols of the custom charsets, by their digits. Each may use those before it."""
    sets: dict[str, Position] = {}
    for number, charset in enumerate(charsets, 1):
        if charset == b"":
            raise InputError(f"charset {number} is empty")
        if charset is not None:
            positions = notation.positions(charset, sets, f"charset {number}")
            sets[str(number)] = tuple(dict.fromkeys(symbol for position in positions for symbol in position))
    return sets


def parse_mask(mask: str) -> list[Position]:
    """Return the positions of one of keysift's own masks, which has no custom charsets."""
    return Notation().mask(mask.encode())
