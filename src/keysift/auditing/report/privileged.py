"""Lists of accounts, in the forms that administrators have at hand, and the search for those accounts."""

from __future__ import annotations

import csv
import fnmatch
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from ...errors import InputError
from ...inputs.accounts.hashlist import account_name
from ...inputs.text import textfile
from .names import Name
from .wording import number_of, series

NAME_COLUMNS = (  # the best first
    *("samaccountname", "uid", "username", "user", "login", "logonname", "accountname", "account"),
    *("userprincipalname", "memberuid", "member", "members", "name", "email"),
)
NOT_A_NAME = re.compile(r"[#;]|sep=.$|[-=\s]*$|The command completed")
NET_GROUP = re.compile(r"(?:Group|Alias) name\s")
UNIX_GROUP = re.compile(r"[^:]+:[^:]*:\d+:([^:]*)")
PROPERTY = re.compile(r"([A-Za-z]+)\s*:(?:\s+(.*))?")
DISTINGUISHED = re.compile(r'"?(?:cn|uid)=', re.IGNORECASE)
BULLET = re.compile(r"^[-*•]\s+")
RULE = re.compile(r"-{2,}")
GAPS = re.compile(r"[,;\t]|\s{2,}")
NAMES_QUOTED, MOST_WILDCARDS, MOST_TITLES = 10, 100, 5


@dataclass(frozen=True)
class AccountList:
    """The names in one file of `--privileged` or `--group`."""

    file: str
    names: tuple[str, ...]
    noun: str  # what warnings call one of them

    @staticmethod
    def read(path: str, option: str = "--privileged", noun: str = "privileged name") -> AccountList:
        lines = [account_name(line).decode().rstrip() for line in textfile.read_lines(path)]
        try:
            cells = [cell.strip().strip("\"'").strip() for cell in _cells(lines)]
        except csv.Error as error:
            raise InputError(f"{textfile.label(path)}: not a list of accounts ({error})") from None
        if not (names := tuple(dict.fromkeys(filter(None, cells)))):
            raise InputError(f"{textfile.label(path)}: it names no account; {option} takes a name on each line")
        if sum("*" in name for name in names) > MOST_WILDCARDS:
            raise InputError(f"{textfile.label(path)}: more than {MOST_WILDCARDS} of its names hold a '*'")
        return AccountList(textfile.label(path), names, noun)

    def find(self, index: NameIndex, groups: Collection[str]) -> tuple[set[int], list[str]]:
        """Return the places of the accounts that the list names besides these `groups`, and warnings."""
        places: set[int] = set()
        missing: list[str] = []
        for name in (name for name in self.names if name not in groups):
            found = {name: index.find(name)}
            if not found[name]:  # it may be several names, with only spaces between them
                words = {word: index.find(word) for word in name.split()}
                found = words if 2 * sum(map(bool, words.values())) > len(words) else found
            places.update(*found.values())
            missing += [name for name, matches in found.items() if not matches]
        if not places and not groups:  # it may be another file altogether, so nothing of it is quoted
            return places, [f"{self.file}: none of the {self.noun}s in it matches an account."]
        if not missing:
            return places, []
        names = series([name[:80] for name in missing[:NAMES_QUOTED]], len(missing))
        subject = number_of(len(missing), f"{self.noun} matches", f"{self.noun}s match")
        return places, [f"{self.file}: {subject} no account: {names}."]


class NameIndex:
    """The audited accounts, by their user name."""

    def __init__(self, accounts: Sequence[str]) -> None:
        self._names = list(map(Name.of, accounts))
        self._by_user: dict[str, list[int]] = defaultdict(list)
        for place, name in enumerate(self._names):
            if name.user:
                self._by_user[name.user].append(place)

    def find(self, written: str) -> list[int]:
        """Return the places of the accounts that a name matches.

        A name without a domain fits any. One with a domain fits that, or else accounts that are without one.
        """
        wanted = Name.of(written)
        places = self._by_user.get(wanted.user, [])
        if "*" in wanted.user:
            users = fnmatch.filter(self._by_user, re.sub(r"[\[?]", r"[\g<0>]", wanted.user))
            places = [place for user in users for place in self._by_user[user]]
        if not wanted.domain:
            return places
        within = [place for place in places if self._names[place].has_domain_of(wanted)]
        return within or [place for place in places if not self._names[place].domain]


def _cells(lines: list[str]) -> Iterator[str]:
    """Yield the names in a file, whichever of the known layouts it has."""
    rule = next((number for number, line in enumerate(lines) if RULE.match(line)), 0)
    if any(map(NET_GROUP.match, lines[:rule])):
        lines, rule = lines[rule:], 0
    content = [line for line in lines if not NOT_A_NAME.match(line.lstrip())]
    if rule and (column := _fixed_column(lines[rule - 1], lines[rule])):
        yield from (line[column] for line in lines[rule:] if not NOT_A_NAME.match(line))
    elif (values := _properties(content) or _table_column(content)) is not None:
        yield from values
    else:
        for line in content:
            yield from _names_on(BULLET.sub("", line.strip()))


def _best(headings: Sequence[str]) -> int | None:
    """Return the place of the heading that most likely stands above accounts' names."""
    plain = [re.sub(r"[\s_-]", "", heading.lower()) for heading in headings]
    return next((plain.index(name) for name in NAME_COLUMNS if name in plain), None)


def _fixed_column(header: str, rule: str) -> slice | None:
    """Return where the names stand in a table as PowerShell prints it."""
    starts = [dashes.start() for dashes in RULE.finditer(rule)]
    columns = [slice(start, stop) for start, stop in zip(starts, [*starts[1:], None], strict=True)]
    best = _best([header[column] for column in columns])
    return None if best is None else columns[best]


def _properties(lines: list[str]) -> list[str] | None:
    """Return the names in lines such as `SamAccountName : alice`, as PowerShell and LDIF have them."""
    pairs = [(found[1], found[2] or "") for found in map(PROPERTY.fullmatch, lines) if found]
    best = _best([key for key, _ in pairs])
    return None if best is None else [value for key, value in pairs if key == pairs[best][0]]


def _table_column(lines: list[str]) -> list[str] | None:
    """Return the names in a CSV table, or None if the lines are not one.

    Titles may stand above a header of several columns. A lone `user` is more likely a name than a heading.
    """
    for first, line in enumerate(lines[:MOST_TITLES]):
        separator = max(",;\t", key=line.count)
        header, *rows = csv.reader(lines[first:], delimiter=separator, skipinitialspace=True)
        plausible = len(header) > 1 or (not first and header != ["user"])
        if plausible and (best := _best(header)) is not None and rows and len(rows[0]) == len(header):
            return [row[best] for row in rows if len(row) > best]
    return None


def _names_on(line: str) -> list[str]:
    if DISTINGUISHED.match(line):
        return [line]
    if group := UNIX_GROUP.fullmatch(line):
        return group[1].split(",")
    return GAPS.split(re.split(r":|\s#", line, maxsplit=1)[0])  # after a colon there may be a hash or a password
