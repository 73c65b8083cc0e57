"""Reads masks and charsets. A *symbol* is one character's bytes, and a *position* is the symbols it can be."""

from __future__ import annotations

import os
import string
from collections.abc import Iterator, Sequence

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


def _positions(text: str, sets: dict[str, Position], what: str) -> Iterator[Position]:
    letters = iter(os.fsencode(text).decode(errors="surrogateescape"))
    for letter in letters:
        if letter != "?":
            yield (letter.encode(errors="surrogateescape"),)
        elif (name := next(letters, None)) is None:
            raise InputError(f"{what} {text!r} ends in '?'; write '??' for a question mark")
        elif name in sets:
            yield sets[name]
        else:
            hint = f"define it with -{name}" if name in "1234" else "there are ?l ?u ?d ?h ?H ?s ?a ?b and ?1 to ?4"
            raise InputError(f"{what} {text!r}: no charset {'?' + name!r}; {hint}")


def parse_mask(mask: str, charsets: Sequence[str | None] = ()) -> list[Position]:
    sets = dict(BUILT_IN)
    for number, charset in enumerate(charsets, 1):
        if charset == "":
            raise InputError(f"charset {number} is empty")
        if charset is not None:
            symbols = (symbol for position in _positions(charset, sets, f"charset {number}") for symbol in position)
            sets[str(number)] = tuple(dict.fromkeys(symbols))
    positions = list(_positions(mask, sets, "the mask"))
    if len(positions) > LONGEST_PASSWORD:
        raise InputError(f"the mask has {len(positions)} positions; passwords can have up to {LONGEST_PASSWORD} bytes")
    return positions
