"""Spells a password out, so that it can be typed."""

from __future__ import annotations

import itertools
import unicodedata

from .kinds import CODE_PAGES

# fmt: off
NAMES = {
    " ": "space", "\t": "tab", "0": "digit zero", "1": "digit one", "O": "capital letter O", "o": "small letter o",
    "l": "small letter L", "I": "capital letter i", "|": "vertical bar", "`": "backtick (grave accent)",
    "'": "apostrophe", '"': "double quote", "-": "hyphen", "_": "underscore", ",": "comma", ".": "full stop",
    ";": "semicolon", ":": "colon", "\\": "backslash",
}
# fmt: on


def is_plain(password: bytes) -> bool:
    """Return whether no character of it could be mistaken or overlooked."""
    return bool(password) and password.isascii() and not any(map(_name, password.decode()))


def _name(character: str) -> str:
    """Return what to call a character, or nothing if it speaks for itself."""
    if character in NAMES:
        return NAMES[character]
    if "!" <= character <= "~":
        return ""
    if "\udc80" <= character <= "\udcff":
        return f"the byte {ord(character) - 0xDC00:02X}, in hexadecimal"
    return f"{unicodedata.name(character, 'control character').lower()} (U+{ord(character):04X})"


def spelled_out(password: bytes) -> list[tuple[str, str]]:
    """Return the password in pieces, each with its description: a character to take care with, or a run of others."""
    pieces = []
    for name, run in itertools.groupby(password.decode(errors="surrogateescape"), _name):
        text = "".join(run)
        pieces.append((text, f"{name}, {len(text)} times" if name and len(text) > 1 else name))
    return pieces


def readings(password: bytes) -> dict[str, list[str]]:
    """Return the texts that a password which isn't UTF-8 may stand for, each with the code pages that say so."""
    texts: dict[str, list[str]] = {}
    if password.decode(errors="replace").encode() != password:
        for code_page in CODE_PAGES:
            if (text := password.decode(code_page, "replace")).isprintable() and "\ufffd" not in text:
                texts.setdefault(text, []).append(code_page)
    return texts
