"""Reads dates in the spellings that exports use. One without a time zone is taken as UTC."""

from __future__ import annotations

import re
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta

UNIX_EPOCH, WINDOWS_EPOCH = datetime(1970, 1, 1, tzinfo=UTC), datetime(1601, 1, 1, tzinfo=UTC)
MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")

# What exports write for a moment that has not come yet: nothing, a word, or the first day of their calendar.
NEVER = re.compile(
    r"|0+|-1|9223372036854775807|null|\\n|none|<?never>?|0000-00-00.*|(?:0001|1601|1970)-?01-?01.*"
    r"|\d\d?[-./]\d\d?[-./](?:0001|1600|1601)\b.*",
    re.IGNORECASE,
)
NUMBER = re.compile(r"(?:/Date\()?(\d{9,10}|\d{12,13}|\d{18})(?:\.\d+|(?:[-+]\d{4})?\)/)?")
GENERALIZED = re.compile(r"(\d{8})(\d{4}(?:\d\d)?)(?:[.,]\d+)?(Z|[-+]\d{4})?")
_CLOCK = (
    r"(?:[ ,T]+(?P<hour>\d\d?)[:.](?P<minute>\d\d)(?:[:.](?P<second>\d\d))?(?:\.\d+)?(?:\s?(?P<half>[ap])\.?\s?m\.?)?)?"
    r"(?: (?:UTC|GMT))?"
)
YEAR_FIRST = re.compile(r"(?P<year>\d{4})[-./] ?(?P<month>\d\d?)[-./] ?(?P<day>\d\d?)\.?" + _CLOCK, re.IGNORECASE)
YEAR_LAST = re.compile(r"(\d\d?)([-./]) ?(\d\d?)\2 ?(?P<year>\d{4})" + _CLOCK, re.IGNORECASE)
_MONTH = rf"(?P<month>{'|'.join(MONTHS)})[a-z]*"
WITH_MONTH_NAME = [
    re.compile(rf"(?:[a-z]+, )?{order},?[ -](?P<year>\d{{4}}){_CLOCK}", re.IGNORECASE)
    for order in (rf"{_MONTH} (?P<day>\d\d?)", rf"(?P<day>\d\d?)[ -]{_MONTH}")
]


class AmbiguousDate(ValueError):
    """A date such as 01/02/2024, of which it is not known whether the day or the month comes first."""


def is_day_first(column: Iterable[str]) -> bool | None:
    """Return whether a column's dates begin with the day. It is None if no value settles that, or if they disagree."""
    orders = set()
    for match in filter(None, map(YEAR_LAST.fullmatch, column)):
        if max(int(match[1]), int(match[3])) > len(MONTHS):
            orders.add(int(match[1]) > len(MONTHS))
    return orders.pop() if len(orders) == 1 else None


def from_days(text: str) -> datetime:
    """Return the day that is so many days after 1970, as shadow counts. Raises ValueError if the text is no number."""
    if not re.fullmatch(r"\d{1,6}", text):
        raise ValueError("not a number of days")
    return UNIX_EPOCH + timedelta(days=int(text))


def parse(text: str, day_first: bool | None = None) -> datetime:
    """Return the moment that the text gives. Raises ValueError if it is no date, or an `AmbiguousDate`."""
    if match := NUMBER.fullmatch(text):
        return _from_number(match[1])
    if match := YEAR_LAST.fullmatch(text):
        return _at_clock(match, *_month_and_day(int(match[1]), int(match[3]), match[2] == "." or day_first))
    if match := YEAR_FIRST.fullmatch(text):
        return _at_clock(match, int(match["month"]), int(match["day"]))
    for pattern in WITH_MONTH_NAME:
        if match := pattern.fullmatch(text):
            return _at_clock(match, MONTHS.index(match["month"].lower()) + 1, int(match["day"]))
    if match := GENERALIZED.fullmatch(text):
        text = f"{match[1]}T{match[2]}{match[3] or ''}"
    moment = datetime.fromisoformat(text.removesuffix(" UTC"))
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)


def _from_number(digits: str) -> datetime:
    """Tell Unix seconds, Unix milliseconds and Windows' FILETIME apart by their length."""
    if len(digits) == 18:
        return WINDOWS_EPOCH + timedelta(microseconds=int(digits) // 10)
    return UNIX_EPOCH + timedelta(milliseconds=int(digits) * (1000 if len(digits) <= 10 else 1))


def _month_and_day(first: int, second: int, day_first: bool | None) -> tuple[int, int]:
    if first == second or max(first, second) > len(MONTHS):
        return min(first, second), max(first, second)
    if day_first is None:
        raise AmbiguousDate
    return (second, first) if day_first else (first, second)


def _at_clock(match: re.Match[str], month: int, day: int) -> datetime:
    hour, minute, second = (int(part or 0) for part in match.group("hour", "minute", "second"))
    if match["half"]:
        hour = hour % 12 + 12 * (match["half"] in "pP")
    return datetime(int(match["year"]), month, day, hour, minute, second, tzinfo=UTC)
