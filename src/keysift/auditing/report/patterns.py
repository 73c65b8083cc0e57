"""The kinds of password. Their names tell a habit, and nothing of any one password."""

from __future__ import annotations

import functools
import re

from ...events import text_of
from .names import Name, folded

CALENDAR = re.compile(
    r"(?:spring|summer|autumn|fall|winter|january|february|march|april|may|june|july|august|september|october"
    r"|november|december)[\W_]?\d+[\W_]*"
)
ROWS = ("01234567890", "qwertyuiop", "qwertzuiop", "azertyuiop", "asdfghjkl", "zxcvbnm", "1qaz2wsx3edc", "1q2w3e4r5t")
RUNS = " ".join((*ROWS, "abcdefghijklmnopqrstuvwxyz"))
SHORTEST_RUN, SHORTEST_NAME_PART = 4, 3
SHAPES = {
    "Digits only": r"\d+",
    "Letters only": r"L+",
    "Letters, then a year": r"L+S?(?:19|20)\d\dS*",
    "Letters, then digits": r"L+\d+",
    "Letters, then a symbol and any digits": r"L+(?:\d|S)+",
    "Digits or symbols, then letters": r"(?:\d|S)+L+",
    "Several words, with separators": r"L{3,}(?:[-_ .]L{2,})+(?:\d|S)*",
    "Letters swapped for look-alikes": r"L+(?:[013457@$!]{1,2}L+)+(?:\d|S)*",
}
SHAPE = re.compile("|".join(f"({shape})" for shape in SHAPES.values()).replace("L", r"[^\W\d_]").replace("S", r"[\W_]"))
SHAPE_NAMES = tuple(SHAPES)
WORDS = re.compile(rf"[^\W\d_]{{{SHORTEST_NAME_PART},}}")


def is_name(password: bytes, account: str) -> bool:
    """Tell whether the password is the account's name: in any case, with or without the domain and a machine's `$`."""
    if not password or not account:
        return False
    user = Name.of(account).user
    return folded(text_of(password)) in (folded(account), user, user.removesuffix("$"))


def pattern(password: bytes, account: str) -> str:
    """Return the first kind of password that fits."""
    text, user = folded(text_of(password)), Name.of(account).user
    if not text:
        return "Empty"
    if text == user or not set(WORDS.findall(user)).isdisjoint(WORDS.findall(text)):
        return "Built on the account's name"
    return _habit(text)


@functools.lru_cache(maxsize=1 << 12)
def _habit(text: str) -> str:
    if CALENDAR.fullmatch(text):
        return "A season or month, then digits"
    stem = text.rstrip("0123456789!") or text
    if len(stem) >= SHORTEST_RUN and (stem in RUNS or stem[::-1] in RUNS or len(set(stem)) == 1):
        return "A row of keys, or one key repeated"
    shape = SHAPE.fullmatch(text)
    return SHAPE_NAMES[(shape.lastindex or 1) - 1] if shape else "Other"
