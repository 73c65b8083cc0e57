"""The names by which `-r` takes a built-in tier of rules, such as `likely`, or `likely@2025` for that year's."""

from __future__ import annotations

import datetime
import os
import re
from collections.abc import Sequence

TIER_NAMES = ("usual", "likely", "numbers", "endings", "disguised", "both")
DATED = re.compile(rf"({'|'.join(TIER_NAMES)})@(2[0-9]{{3}})")


def with_years(names: Sequence[str], folder: str = "", year: int | None = None) -> tuple[str, ...]:
    """Add the year, by default this one, to each tier's name that is not also that of a file in `folder`.

    A tier's rules append recent years. A job stores the longer name, and so has the same rules after New Year.
    """
    year = year or datetime.date.today().year
    return tuple(f"{name}@{year}" if name in TIER_NAMES and not _is_file(name, folder) else name for name in names)


def tier_of(name: str, folder: str = "") -> tuple[str, int] | None:
    """Return the tier and the year that a value of `-r` names, or None if it names a file."""
    match = DATED.fullmatch(name)
    return (match[1], int(match[2])) if match and not _is_file(name, folder) else None


def rule_files(paths: Sequence[str]) -> list[str]:
    """Return those values of `-r` that are read from files."""
    return [path for path in paths if tier_of(path) is None]


def _is_file(name: str, folder: str) -> bool:
    path = os.path.join(folder, name)
    return os.path.lexists(path) and not os.path.isdir(path)
