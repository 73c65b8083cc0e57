"""What an export says about an account besides its password, read from the account's attributes."""

from __future__ import annotations

import functools
import itertools
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any

from . import dates
from .account import Attributes, text_of
from .columns import normalised
from .distinguished_names import common_name
from .states import FALSE, TRUE


@dataclass(frozen=True, slots=True)
class Profile:
    """The facts about one account. What is unknown is None. All its text is hostile."""

    full_name: str | None = None
    email: str | None = None
    department: str | None = None
    title: str | None = None
    description: str | None = field(default=None, repr=False)  # people write passwords in it
    manager: str | None = None
    groups: tuple[str, ...] | None = None  # its own first, and then those that it holds through other groups
    password_set: datetime | None = None  # with a time zone, as the next two
    password_expires: datetime | None = None
    last_logon: datetime | None = None
    never_used: bool | None = None
    never_expires: bool | None = None  # the password
    not_required: bool | None = None  # the account may have an empty password
    must_change: bool | None = None
    smart_card_required: bool | None = None
    reversible_allowed: bool | None = None
    no_preauthentication: bool | None = None  # of Kerberos
    has_spn: bool | None = None  # a service principal name
    des_only: bool | None = None
    no_aes_keys: bool | None = None  # of Kerberos; its password is older than the domain's support for them
    delegation_allowed: bool | None = None  # it is not marked as "sensitive and cannot be delegated"


UNKNOWN = Profile()

# Each fact, with the names of the columns and attributes that state it, as `normalised` gives them.
NAMES = {
    "full_name": rb"displayname|fullname|realname|gecos|anzeigename",
    "common_name": rb"cn|name",
    "first_name": rb"givenname|firstname|vorname",
    "last_name": rb"sn|surname|lastname|familyname|nachname",
    "email": rb"(?:user)?e?mail(?:address)?",
    "department": rb"department(?:name|number)?|dept|ou|abteilung",
    "title": rb"(?:job)?title",
    "description": rb"description|info|comments?|notes?|beschreibung",
    "manager": rb"manager",
    "password_set": rb"(?:samba)?pwdlastset|pwdchangedtime|krblastpwdchange|lastpassword(?:change|set)"
    rb"|passw(?:or)?d(?:last)?(?:set|changed?|updated)(?:at|on|date|time)?",
    "password_expires": rb"msdsuserpasswordexpirytimecomputed|(?:krb)?passwordexpir(?:y|ation)(?:date|time)?",
    "password_day": rb"shadowlastchange",
    "last_logon": rb"(?:user)?last(?:logon|login|signin)(?:timestamp|date|time|at|on|unix)?|pwdlastsuccess"
    rb"|authtimestamp|krblastsuccessfulauth",
    "maximum_days": rb"shadowmax",
    "never_expires": rb"password(?:never|doesnot)expires?",
    "not_required": rb"passwordnotrequired",
    "must_change": rb"mustchangepassword|changepasswordatlogon|pwdreset|passwordexpired|requirereset",
    "smart_card_required": rb"smartcard(?:logon)?required",
    "reversible_allowed": rb"allowreversiblepasswordencryption",
    "no_preauthentication": rb"doesnotrequirepreauth",
    "des_only": rb"usedeskeyonly",
    "not_delegated": rb"accountnotdelegated",
    "aes_keys": rb"aeskeys",
    "spn": rb"serviceprincipalnames?",
    "control": rb"useraccountcontrol|uac",
    "samba_flags": rb"(?:samba)?acctflags",
    "dn": rb"dn|distinguishedname",
    "windows_name": rb"samaccountname",
    "principal": rb"userprincipalname|upn",
    "member_of": rb"(?:is)?memberof|groups",
    "primary_rid": rb"primarygroupid",
    "primary_gid": rb"gidnumber",
}
# The bits of userAccountControl, with the names that Windows' headers, PowerShell and DSInternals give them.
CONTROL_BITS = {
    "not_required": (0x20, "passwdnotreqd|passwordnotrequired"),
    "reversible_allowed": (0x80, "encryptedtextp|plaintextpassword"),
    "never_expires": (0x1_0000, "dontexpirepass|passwordneverexpires"),
    "smart_card_required": (0x4_0000, "smartcard"),
    "not_delegated": (0x10_0000, "notdelegated"),
    "des_only": (0x20_0000, "usedeskeyonly"),
    "no_preauthentication": (0x40_0000, "dontreq(?:uire)?preauth|preauthnotrequired"),
}
FLAGS = frozenset([*CONTROL_BITS, "must_change", "aes_keys"])
DATES = {"password_set": "password changes", "password_expires": "password expiry", "last_logon": "last logons"}
NO_TEXT = ("", "NULL", "\\N")
NO_LIMIT_DAYS = 10_000  # from this maximum age on, `chage` says that a password never expires
UNEXPANDED_LIST = "Microsoft.ActiveDirectory.Management.ADPropertyValueCollection"  # what Export-Csv makes of a list

Facts = dict[str, list[str]]  # the values of one account, by the keys of `NAMES`


@functools.lru_cache(maxsize=1024)
def _fact(name: bytes) -> str | None:
    return next((fact for fact, pattern in NAMES.items() if re.fullmatch(pattern, normalised(name))), None)


def is_fact(name: bytes) -> bool:
    """Return whether a column or an attribute of this name goes into a `Profile`."""
    return _fact(name) is not None


def facts_of(attributes: Attributes) -> Facts:
    """Return the values of the attributes that are facts."""
    facts: Facts = {}
    for name, value in attributes:
        if fact := _fact(name):
            facts.setdefault(fact, []).append(text_of(value).strip())
    return facts


class ProfileReader:
    """Makes the profiles of one file. It sees all accounts first, since one date can settle how the others are read."""

    def __init__(self, accounts: Iterable[Attributes]) -> None:
        self.notes: dict[str, None] = {}
        columns: dict[str, list[str]] = defaultdict(list)
        for name, value in (attribute for attributes in accounts for attribute in attributes):
            if (fact := _fact(name)) in DATES:
                columns[fact].append(text_of(value).strip())
        self._day_first = {fact: dates.is_day_first(column) for fact, column in columns.items()}
        if (shared := dates.is_day_first(itertools.chain(*columns.values()))) is not None:
            self._day_first = dict.fromkeys(columns, shared)

    def read(self, facts: Facts, groups: tuple[str, ...] | None) -> Profile:
        """Return the profile of an account that has these facts, and is in these groups."""
        fields: dict[str, Any] = {"groups": groups, **_texts(facts), **_flags(facts)}
        if "password_set" in facts or "password_day" in facts:
            fields["password_set"] = self._latest(facts, "password_set") or self._latest(facts, "password_day")
        if "password_expires" in facts:
            fields["password_expires"] = self._latest(facts, "password_expires")
        elif "maximum_days" in facts and fields.get("password_set") and not fields["never_expires"]:
            fields["password_expires"] = _after(fields["password_set"], facts["maximum_days"][0])
        if "last_logon" in facts:
            fields["last_logon"] = self._latest(facts, "last_logon")
            fields["never_used"] = all(map(dates.NEVER.fullmatch, facts["last_logon"]))
        if UNEXPANDED_LIST in facts.get("member_of", ()):
            self.notes["MemberOf holds the name of a PowerShell type, and no groups. Export it with -join ';'"] = None
        return Profile(**fields)

    def _latest(self, facts: Facts, fact: str) -> datetime | None:
        """Return the latest of a fact's dates, and note why one can't be read."""
        moments, subject = [], DATES.get(fact, DATES["password_set"])
        for text in (text for text in facts.get(fact, ()) if not dates.NEVER.fullmatch(text)):
            try:
                is_days = fact == "password_day"
                moments.append(dates.from_days(text) if is_days else dates.parse(text, self._day_first[fact]))
            except dates.AmbiguousDate:
                cause = "nothing shows whether the day or the month comes first. Export them as year-month-day"
                self.notes[f"the dates of {subject} are ambiguous, and are left out: {cause}"] = None
            except (ValueError, OverflowError):
                cause = "their spelling is not known. Export them as year-month-day"
                self.notes[f"some dates of {subject} are left out: {cause}"] = None
        return max(moments, default=None)


def _after(moment: datetime, days: str) -> datetime | None:
    """Return the moment so many days later, or None if that is no number or past the calendar's end."""
    try:
        return moment + timedelta(days=int(days)) if days.isdecimal() else None
    except (ValueError, OverflowError):
        return None


def _first(facts: Facts, fact: str) -> str | None:
    return next((text for text in facts[fact] if text not in NO_TEXT), None) if fact in facts else None


def _texts(facts: Facts) -> dict[str, str | None]:
    """Return the fields that are text."""
    texts: dict[str, str | None] = {fact: _first(facts, fact) for fact in ("email", "department", "title")}
    texts["full_name"] = _first(facts, "full_name") or _name_from_parts(facts)
    if descriptions := [text for text in facts.get("description", ()) if text not in NO_TEXT]:
        texts["description"] = "\n".join(descriptions)
    if manager := _first(facts, "manager"):
        texts["manager"] = common_name(manager)
    return texts


def _name_from_parts(facts: Facts) -> str | None:
    """Return the first and last name. A `cn` stands in only if it has several words, since it is often the login."""
    first, last, common = _first(facts, "first_name"), _first(facts, "last_name"), _first(facts, "common_name")
    if common and " " in common and not (first and last):
        return common
    return " ".join(filter(None, (first, last))) or None


def _flags(facts: Facts) -> dict[str, bool]:
    """Return the fields that are true or false, as far as they are known."""
    flags = dict(_by_control(control)) if (control := _first(facts, "control")) else {}
    if letters := _first(facts, "samba_flags"):
        flags |= {"never_expires": "X" in letters, "not_required": "N" in letters}
    if "maximum_days" in facts:
        days = facts["maximum_days"][0]
        flags.setdefault("never_expires", not re.fullmatch(r"\d{1,9}", days) or int(days) >= NO_LIMIT_DAYS)
    if changed := _first(facts, "password_set") or _first(facts, "password_day"):
        flags["must_change"] = changed in ("0", "<never>")
    for fact in FLAGS.intersection(facts):
        value = facts[fact][0].lower().encode()
        if TRUE.fullmatch(value) or FALSE.fullmatch(value):
            flags[fact] = flags.get(fact, False) or bool(TRUE.fullmatch(value))
    if "spn" in facts and UNEXPANDED_LIST not in facts["spn"]:
        flags["has_spn"] = any(text.strip("{}") not in NO_TEXT for text in facts["spn"])
    if "aes_keys" in flags:
        flags["no_aes_keys"] = not flags.pop("aes_keys")
    if "not_delegated" in flags:
        flags["delegation_allowed"] = not flags.pop("not_delegated")
    return flags


@functools.lru_cache(maxsize=256)
def _by_control(control: str) -> Sequence[tuple[str, bool]]:
    """Read userAccountControl, as a number or as the names of its bits."""
    if re.fullmatch(r"\d{1,10}|0x[\dA-Fa-f]{1,8}", control):
        bits = int(control, 16 if "x" in control else 10)
        return [(flag, bool(bits & bit)) for flag, (bit, _) in CONTROL_BITS.items()]
    words = control.lower().replace("_", "")
    return [(flag, bool(re.search(pattern, words))) for flag, (_, pattern) in CONTROL_BITS.items()]
