"""Numbers, times and untrusted text, as a reader without a technical background wants them."""

from __future__ import annotations

import unicodedata
from datetime import datetime

JOINERS = "\u200c\u200d"  # invisible, but part of ordinary words in several scripts
UNITS = (("day", 86400), ("hour", 3600), ("minute", 60), ("second", 1))
POWERS = (("trillion", 10**12), ("billion", 10**9), ("million", 10**6))


def visible(text: str) -> str:
    """Return the text with an escape for each character that is invisible, steers a display, or can't be encoded."""
    if text.isprintable():
        return text
    return "".join(each if _shows(each) else each.encode("unicode_escape").decode() for each in text)


def _shows(character: str) -> bool:
    return character.isprintable() or character in JOINERS or unicodedata.category(character) == "Zs"


def number_of(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} " + (noun if number == 1 else plural or f"{noun}s")


def percent(part: float, whole: float) -> str:
    """Return a share as a whole percentage, but never 0% for some, nor 100% for nearly all."""
    share = 100 * part / whole if whole else 0
    if 0 < share < 1:
        return "<1%"
    return ">99%" if 99 < share < 100 else f"{int(share + 0.5)}%"


def cracked_share(accounts: int, cracked: int, untested: int) -> tuple[float, str]:
    """Return the share of the tested accounts that is cracked, as a fraction and in words.

    If only the cracked ones count as tested, as when no guess was made, it is the least share of them all.
    """
    tested = accounts - untested
    if untested and 0 < cracked == tested:
        return cracked / accounts, f"{percent(cracked, accounts)}+"
    return (cracked / tested, percent(cracked, tested)) if tested else (0, "-")


def span(seconds: float) -> str:
    """Return a length of time in words, such as "3 minutes"."""
    if seconds < 1:
        return "under a second"
    unit, length = next((each for each in UNITS if seconds >= 2 * each[1]), UNITS[-1])
    return number_of(round(seconds / length), unit)


def roughly(number: float) -> str:
    """Return a rounded number, such as "1.25 million"."""
    for word, power in POWERS:
        if number >= power:
            return f"{float(f'{number / power:.3g}'):,g} {word}"
    return f"{number:,.0f}" if number >= 10 else f"{number:.2g}"


def day(moment: datetime) -> str:
    return f"{moment.day} {moment:%B %Y}"


def series(items: list[str], total: int = 0, last: str = "and") -> str:
    """Return `a, b and c`; or `a, b and 7 more`, if there are `total` in all."""
    if total > len(items):
        items = [*items, f"{total - len(items):,} more"]
    return f" {last} ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))
