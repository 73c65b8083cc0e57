"""What the user asks of an audit, as plain data. Its state stores these fields by name, so add but rename none."""

from __future__ import annotations

import dataclasses
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass

from ..errors import InputError
from ..job import Job

DEFAULT_SECONDS = 600.0
MOST_DAYS = 100_000  # of --max-age
UNITS = {"d": 86400, "h": 3600, "m": 60, "s": 1}
AMOUNT = r"(\d{1,9}(?:\.\d+)?|\.\d+) ?(d(?:ays?)?|h(?:ours?|rs?)?|m(?:in(?:ute)?s?)?|s(?:ec(?:ond)?s?)?|$) ?"


@dataclass(frozen=True)
class Request:
    """The targets of an audit, and the words to try. A restore can't change them."""

    targets: tuple[str, ...] = ()
    words: tuple[str, ...] = ()  # the organisation's: each is a file, or words with commas between
    wordlists: tuple[str, ...] = ()
    rules: tuple[str, ...] = ()
    mode: str | None = None
    username: bool = False
    hex_salt: bool = False
    separator: str = ":"
    keyfile: str | None = None
    potfile: str | None = None
    use_potfile: bool = True
    store: bool = True  # if not, the potfile is read but never written
    encoding_from: str | None = None  # of the wordlists
    encoding_to: str | None = None  # that words are hashed in
    recipe: str | None = None  # of the hashes' scheme; see docs/recipes.md
    table_name: str | None = None  # these four are as in `Job`
    account_column: str | None = None
    password_column: str | None = None
    salt_column: str | None = None
    languages: tuple[str, ...] = ()  # their codes; without any, the audit chooses

    @property
    def job(self) -> Job:
        """The same settings as a `Job`, for the readers that `crack` uses too."""
        shared = {field.name for field in dataclasses.fields(self)} & {field.name for field in dataclasses.fields(Job)}
        return Job(self.targets[0], **{name: getattr(self, name) for name in shared})


@dataclass(frozen=True)
class GroupFile:
    """The name of a group, and a file that lists its accounts."""

    name: str
    path: str


@dataclass(frozen=True)
class Reporting:
    """The reports to write, what they show, and when the audit counts as failed."""

    reports: tuple[str, ...] = ()
    reveal: bool = False
    min_length: int | None = None
    privileged: str | None = None  # the first such list
    since: str | None = None
    fail_over: float | None = None
    more_privileged: tuple[str, ...] = ()
    anonymous_reports: tuple[str, ...] = ()
    reset_lists: tuple[str, ...] = ()
    trend: tuple[str, ...] = ()  # earlier reports, or folders of them
    breached: tuple[str, ...] = ()  # files or folders of breached hashes
    groups: tuple[GroupFile, ...] = ()
    max_age: int | None = None  # in days

    @property
    def lists(self) -> tuple[str, ...]:
        """The lists of accounts and of breached hashes that are read."""
        return (*self.privileged_lists, *(group.path for group in self.groups), *self.breached)

    @property
    def written(self) -> tuple[str, ...]:
        """All the files that the audit's end writes."""
        return (*self.reports, *self.anonymous_reports, *self.reset_lists)

    @property
    def privileged_lists(self) -> tuple[str, ...]:
        return self.more_privileged if self.privileged is None else (self.privileged, *self.more_privileged)

    def with_privileged(self, lists: Sequence[str]) -> Reporting:
        """Return a copy that has these lists of privileged accounts, and no others."""
        return dataclasses.replace(self, privileged=next(iter(lists), None), more_privileged=tuple(lists[1:]))

    def to_keep(self) -> Reporting:
        """Return the copy that is stored for a restore, which may run in any folder.

        A restore must ask for `reveal` again, and can't compare with a report that has been replaced.
        """
        reports = tuple(map(os.path.abspath, self.reports))
        since = os.path.abspath(self.since) if self.since and os.path.isfile(self.since) else None
        kept = dataclasses.replace(self, reports=reports, reveal=False, since=None if since in reports else since)
        kept = dataclasses.replace(
            kept,
            anonymous_reports=tuple(map(os.path.abspath, self.anonymous_reports)),
            reset_lists=tuple(map(os.path.abspath, self.reset_lists)),
            trend=_lasting(self.trend),
            breached=_lasting(self.breached),
            groups=tuple(GroupFile(group.name, path) for group in self.groups for path in _lasting([group.path])),
        )
        return kept.with_privileged(_lasting(self.privileged_lists))


def _lasting(paths: Sequence[str]) -> tuple[str, ...]:
    """Return the absolute paths of those that can be read again, as a pipe can't."""
    return tuple(os.path.abspath(path) for path in paths if os.path.isfile(path) or os.path.isdir(path))


def parse_time(text: str) -> float:
    """Return the seconds in a text such as `90`, `45s`, `10m` or `1h30m`."""
    lowered = text.strip().lower()
    amounts = re.findall(AMOUNT, lowered) if re.fullmatch(f"(?:{AMOUNT}){{1,4}}", lowered) else []
    if len(amounts) > 1 and not amounts[-1][1]:  # 1h30 would be thirty seconds
        amounts = []
    if (seconds := sum(float(number) * UNITS[unit[:1] or "s"] for number, unit in amounts)) <= 0:
        raise InputError(f"{text!r} is not a length of time, such as 45s, 10m or 1h30m")
    return seconds
