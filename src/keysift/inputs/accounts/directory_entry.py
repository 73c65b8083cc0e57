"""What the readers of directories share: telling accounts from groups, and reading Windows' hashes and histories."""

from __future__ import annotations

import functools
import re
from collections.abc import Iterable, Iterator

from . import profiles, states
from .account import Absence, Account, Attributes, Cleartext, Group, Place, Secret
from .reader import Source
from .recogniser import BLANK_LM, HashRecogniser

GROUP_CLASSES = frozenset(
    [b"group", b"groupofnames", b"groupofuniquenames", b"groupofmembers", b"posixgroup", b"ipausergroup"]
)
MARKS_OF_A_GROUP = frozenset([b"member", b"members", b"uniquemember", b"memberuid", b"grouptype", b"groupscope"])
MARKS_OF_AN_ACCOUNT = frozenset([b"uid", b"useraccountcontrol"])
AES_KEYS = b"aeskeys"  # an attribute that readers add, to say whether the account has Kerberos keys of AES
DIGEST_BYTES = rb"\{\d{1,3}, \d{1,3}, .*|System\.Byte\[\]"
NO_DIGEST = "PowerShell shows the hash as a list of bytes. Export it through ConvertTo-Hex, or in DSInternals' own view"

Values = dict[bytes, list[bytes]]  # of one entry, by the names of its attributes in lower case


def first(values: Values, *names: bytes) -> bytes:
    """Return the first value of the first of these attributes that has one, or else nothing."""
    return next((text for name in names for value in values.get(name, ()) if (text := value.strip())), b"")


@functools.lru_cache(maxsize=1024)
def _is_kept(name: bytes) -> bool:
    return profiles.is_fact(name) or states.is_state(name)


def attributes_of(values: Values) -> Attributes:
    """Return the attributes that tell an account's state, or go into its profile."""
    return [(name, value) for name, some in values.items() if _is_kept(name) for value in some]


def is_group(values: Values) -> bool:
    """Return whether the entry shows that it is a group, and no account."""
    if first(values, *MARKS_OF_AN_ACCOUNT):
        return False
    if not GROUP_CLASSES.isdisjoint(map(bytes.lower, values.get(b"objectclass", ()))):
        return True
    return bool(first(values, *MARKS_OF_A_GROUP.intersection(values)))


def group_of(values: Values) -> Group:
    """Return the entry as a group."""
    name = first(values, b"samaccountname", b"cn", b"name")
    return Group(
        first(values, b"dn", b"distinguishedname") or name,
        name,
        first(values, b"objectsid", b"sambasid", b"sid"),
        first(values, b"gidnumber"),
        [member for name in (b"member", b"members", b"uniquemember") for member in values.get(name, ())],
        values.get(b"memberuid", ()),
        values.get(b"memberof", ()),
    )


def windows_accounts(name: bytes, values: Values, history: list[bytes], source: Source, row: int) -> Iterator[Account]:
    """Yield an account that has DSInternals' properties and, for an audit, its earlier passwords."""
    nt, lm, place = first(values, b"nthash"), first(values, b"lmhash"), source.place(row)
    secrets = _windows_secrets(nt, lm, source.recogniser)
    if first(values, b"cleartext") and source.for_audit:
        secrets = [*(each for each in secrets if each is not Absence.NOT_STORED), Cleartext(values[b"cleartext"][0])]
    yield Account(name, secrets, attributes=attributes_of(values), place=place)
    if source.for_audit:
        yield from earlier_accounts(name, earlier_nt_hashes(history, nt, source.recogniser), place)


def _windows_secrets(nt: bytes, lm: bytes, recogniser: HashRecogniser) -> list[Secret]:
    """Return the secrets of an account that has these hashes in hex. Either may be empty."""
    if re.fullmatch(DIGEST_BYTES, nt):
        return [NO_DIGEST]
    fields = {"ntlm": nt, "lm": b"" if not lm or lm.lower() == BLANK_LM else b"%b:%b:" % (lm, nt)}
    if not (stored := [format_ for format_, field in fields.items() if field]):
        return [Absence.NOT_STORED]
    secrets: list[Secret] = [recogniser.read(fields[each], name=each) for each in stored if recogniser.wants(each)]
    return secrets or [f"the account has no {recogniser.only} hash"]


def earlier_nt_hashes(history: list[bytes], current: bytes, recogniser: HashRecogniser) -> list[Secret]:
    """Return the secrets in Windows' history, which begins with the current hash and may be filled up with zeros."""
    history = history[1:] if history and history[0].lower() == current.lower() else history
    return [recogniser.read(each, name="ntlm") for each in history if each.strip(b"0") and recogniser.wants("ntlm")]


def earlier_accounts(name: bytes, secrets: Iterable[Secret], place: Place) -> Iterator[Account]:
    """Yield the earlier passwords, given the latest first, as `name_history1` and so on. 0 would be the current one."""
    for number, secret in enumerate(secrets if name else (), 1):
        yield Account(b"%b_history%d" % (name, number), [secret], place=place)
