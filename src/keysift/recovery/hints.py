"""Reads hints, and checks them. No message quotes one."""

from __future__ import annotations

from collections.abc import Iterable

from ..errors import InputError
from ..native.packing import LONGEST_PASSWORD

MOST_HINTS = 1000


def checked(hints: Iterable[str]) -> tuple[str, ...]:
    """Return each hint once and exactly as it is, without the empty ones. Refuse one that can't be a password."""
    distinct = tuple(dict.fromkeys(filter(None, hints)))
    if len(distinct) > MOST_HINTS:
        raise InputError(f"there are more than {MOST_HINTS:,} hints; give a list of passwords to keysift audit instead")
    for number, hint in enumerate(distinct, 1):
        if fault := _fault(hint):
            raise InputError(f"hint {number} {fault}")
    return distinct


def _fault(hint: str) -> str:
    try:
        size = len(hint.encode())
    except UnicodeEncodeError:
        return "is not in UTF-8, so its letters can't be told"
    if size > LONGEST_PASSWORD:
        return f"has more than {LONGEST_PASSWORD} bytes, which is the limit for a password"
    return "has a line break or a zero byte in it" if set(hint) & set("\r\n\0") else ""


def read_hints(path: str) -> list[str]:
    """Return the lines of a file that hold more than spaces."""
    from ..inputs.text.textfile import label, read_lines

    hints = []
    for number, line in enumerate(read_lines(path), 1):
        if fault := _fault(hint := line.decode(errors="surrogateescape")):
            advice = ". Save the file as plain text in UTF-8, with one hint a line"
            raise InputError(f"{label(path)}, line {number}: the hint {fault}{advice}")
        if hint.strip():
            hints.append(hint)
    if not hints:
        raise InputError(f"{label(path)}: it holds no hints")
    return hints
