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
_RANKS = {letter.encode(): rank for rank, letter in enumerate(_LIKELIEST)}


def _shown(text: bytes) -> str:
    return repr(text[:80].decode(errors="replace")) + "..." * (len(text) > 80)


@functools.lru_cache(maxsize=256)
def _likeliest_first(position: Position) -> Position:
    return tuple(sorted(position, key=lambda symbol: _RANKS.get(symbol, len(_RANKS))))


@dataclass(frozen=True)
class Notation:
    hexadecimal: bool = False  # each literal is a byte, written as two digits
    likeliest_first: bool = False

    def mask(self, text: bytes, charsets: Sequence[bytes | None] = ()) -> list[Position]:
        sets = _sets(self, tuple(charsets))
        positions = list(self.positions(text, sets, "the mask"))
        if len(positions) > LONGEST_PASSWORD:
            raise InputError(
                f"the mask has {len(positions)} positions; passwords can have up to {LONGEST_PASSWORD} bytes"
            )
        return list(map(_likeliest_first, positions)) if self.likeliest_first else positions

    def positions(self, text: bytes, sets: dict[str, Position], what: str) -> Iterator[Position]:
        letters = iter(text.decode(errors="surrogateescape"))
        for letter in letters:
            if letter != "?" and self.hexadecimal:
                if not re.fullmatch("[0-9a-fA-F]{2}", pair := letter + next(letters, "")):
                    raise InputError(f"{what} {_shown(text)}: --hex-charset needs pairs of hex digits, not {pair!r}")
                yield (bytes.fromhex(pair),)
            elif letter != "?":
                yield (letter.encode(errors="surrogateescape"),)
            elif (name := next(letters, None)) is None:
                raise InputError(f"{what} {_shown(text)} ends in '?'; write '??' for a question mark")
            elif name in sets:
                yield sets[name]
            else:
                custom = f"define it with -{name}, or in a mask file before the mask"
                hint = custom if name in "1234" else "there are ?l ?u ?d ?h ?H ?s ?a ?b and ?1 to ?4"
                raise InputError(f"{what} {_shown(text)}: no charset {'?' + name!r}; {hint}")


@functools.lru_cache(maxsize=256)
def _sets(notation: Notation, charsets: tuple[bytes | None, ...]) -> dict[str, Position]:
    sets = dict(BUILT_IN)
    for number, charset in enumerate(charsets, 1):
        if charset == b"":
            raise InputError(f"charset {number} is empty")
        if charset is not None:
            positions = notation.positions(charset, sets, f"charset {number}")
            sets[str(number)] = tuple(dict.fromkeys(symbol for position in positions for symbol in position))
    return sets


def parse_mask(mask: str) -> list[Position]:
    """One of our own, with no custom charsets."""
    return Notation().mask(mask.encode())
