"""Tells an archive's owner that some members have, or may have, another password than the one that is sought."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TypeVar

from ...errors import InputError, Unprovable
from .lock import BadFile

T = TypeVar("T")

LONGEST_NAME = 60  # in a message


def quoted(name: str) -> str:
    return ascii(name[:LONGEST_NAME])


def only_tried(name: str) -> str:
    """Return the hint for a search that rested on one member of several."""
    return f"Only the member {quoted(name)} was tried; others may have another password."


def compare(others: Sequence[T], most: int, fits: Callable[[T], bool], name: Callable[[T], str], advice: str) -> str:
    """Return what to say of the other members after trying a password on `most` of them, or "" if it opens all.

    They are spread evenly from the last, as later additions are the likeliest to differ. `fits` may raise `Unprovable`.
    """
    opened = 0
    for member in others[::-1][:: -(-len(others) // most) or 1][::-1]:
        try:
            if not fits(member):
                return f"Some members have another password, such as {name(member)}. To search for that, {advice}"
        except (OSError, BadFile, InputError, Unprovable):
            continue
        opened += 1
    return "Not all members could be checked against it; some may have another password." * (opened < len(others))
