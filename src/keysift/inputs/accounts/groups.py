"""Works out which groups an account is in, also through other groups, and whether one of them is administrative."""

from __future__ import annotations

import functools
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from . import distinguished_names
from .account import Group, text_of
from .distinguished_names import common_name, comparable
from .profiles import NO_TEXT, UNEXPANDED_LIST, Facts

# Active Directory's groups that can take over a domain: by their SIDs, and by their names in the commonest languages.
ADMINISTRATIVE_SID = re.compile(r"S-1-5-32-(?:544|548|549|550|551)|S-1-5-21-[\d-]+-(?:512|518|519|520|526|527)")
ADMINISTRATIVE_NAME = re.compile(
    r"administrators|(?:domain|enterprise|schema|key|enterprise key) admins|(?:account|server|print|backup) operators"
    r"|group policy creator owners|dnsadmins"
    r"|administratoren|(?:domänen|organisations|schema)-admins|(?:konten|server|druck|sicherungs)-operatoren"
    r"|administrateurs(?: de l.entreprise| du schéma)?|admins du domaine"
    r"|administradores(?: de empresas| de esquema)?|admins\. del dominio"
    r"|admins|directory administrators|sudo|wheel",  # of FreeIPA, 389 Directory Server and Unix
    re.IGNORECASE,
)
PRIMARY_GROUPS = {  # by RID, for an export that lacks the groups' own entries
    "512": "Domain Admins",
    "513": "Domain Users",
    "514": "Domain Guests",
    "515": "Domain Computers",
    "516": "Domain Controllers",
    "518": "Schema Admins",
    "519": "Enterprise Admins",
    "520": "Group Policy Creator Owners",
}
BETWEEN_NAMES = re.compile(r"(?<![\\>])[;|\n]|(?<=[^,\\ ]) (?=CN=)")  # as people join a list for a table's cell


class Membership(NamedTuple):
    """The groups of one account."""

    names: tuple[str, ...]  # its own first
    is_privileged: bool


class Groups:
    """The groups of all files. Each is known by a key: its distinguished name or, failing that, its name."""

    def __init__(self, groups: Iterable[Group]) -> None:
        self._names: dict[str, str] = {}
        self._administrative: set[str] = set()
        self._parents: dict[str, list[str]] = defaultdict(list)  # the groups that a distinguished name is directly in
        self._by_login: dict[str, list[str]] = defaultdict(list)
        self._by_number: dict[tuple[str, str, str], str] = {}  # by the kind of number, the domain and the number
        self._membership = functools.cache(self._follow)
        for group in groups:
            self._add(group)

    def _add(self, group: Group) -> None:
        dn = text_of(group.dn)
        key, domain = self._key(dn), distinguished_names.domain(dn)
        self._names[key] = name = text_of(group.name) or self._names[key]
        if ADMINISTRATIVE_NAME.fullmatch(name) or ADMINISTRATIVE_SID.fullmatch(text_of(group.sid)):
            self._administrative.add(key)
        if group.sid:
            self._by_number["primary_rid", domain, text_of(group.sid).rpartition("-")[2]] = key
        if group.gid:
            self._by_number["primary_gid", domain, text_of(group.gid)] = key
        self._parents[key] += (self._key(text_of(parent)) for parent in group.member_of)
        for member in group.members:
            self._parents[comparable(text_of(member))].append(key)
        for login in group.logins:
            self._by_login[text_of(login).casefold()].append(key)

    def _key(self, name: str) -> str:
        """Return the key of a group, and learn what its name shows."""
        if (key := comparable(name)) not in self._names:
            self._names[key] = common_name(name)
            if ADMINISTRATIVE_NAME.fullmatch(self._names[key]):
                self._administrative.add(key)
        return key

    def of(self, login: str, facts: Facts) -> Membership | None:
        """Return the groups of an account, or None if nothing is known of them."""
        dn = facts.get("dn", [""])[0]
        keys = [self._key(name) for text in facts.get("member_of", ()) for name in _listed(text)]
        if dn and self._parents:
            keys += self._parents.get(comparable(dn), ())
            keys += self._by_login.get(login.casefold(), ())
        keys += self._primary(dn, facts)
        is_known = keys or (dn and self._parents) or facts.get("member_of", [UNEXPANDED_LIST]) != [UNEXPANDED_LIST]
        return self._membership(tuple(keys)) if is_known else None

    def _primary(self, dn: str, facts: Facts) -> Iterator[str]:
        """Yield the group that an account names by its number, and that doesn't list it as a member."""
        for kind in ("primary_rid", "primary_gid"):
            for number in facts.get(kind, ()):
                if key := self._by_number.get((kind, distinguished_names.domain(dn), number)):
                    yield key
                elif kind == "primary_rid" and number in PRIMARY_GROUPS:
                    yield self._key(PRIMARY_GROUPS[number])

    def _follow(self, own: tuple[str, ...]) -> Membership:
        """Return these groups, and all that they are in. Groups may form a cycle."""
        keys, seen = list(dict.fromkeys(own)), set(own)
        for key in keys:
            for parent in self._parents.get(key, ()):
                if parent not in seen:
                    seen.add(parent)
                    keys.append(parent)
        names = tuple(dict.fromkeys(self._names[key] for key in keys))
        return Membership(names, not self._administrative.isdisjoint(seen))


def _listed(text: str) -> list[str]:
    """Return the groups in one value: distinguished names, or plain names that may have commas between them."""
    names = BETWEEN_NAMES.split(text.strip("{}[]"))
    if len(names) == 1 and not distinguished_names.is_distinguished(names[0]):
        names = names[0].split(",")
    return [name for name in (name.strip(' "') for name in names) if name not in (*NO_TEXT, UNEXPANDED_LIST)]
