"""Reads a line of shadow, of passwd, or of BSD's master.passwd."""

from __future__ import annotations

import re

from .. import states
from ..account import Account, Attributes, Status
from ..fields import absence, cleartext, unquoted
from ..recogniser import BLANKS, HashRecogniser

SHADOW_TAIL = rb"(?::-?\d*+){5}:(?P<expiry_day>-?\d*+)(?::[^:]*+)?"
PASSWD_TAIL = rb":-?\d++:-?\d++(?::[^:]*+:\d*+:(?P<expiry_second>\d*+))?:(?P<gecos>[^:]*+)(?::[^:]*+){2}"
LINE = re.compile(rb"(?P<name>[^:]*+):(?P<hash>[^:]*+)(?:%b|%b)$" % (SHADOW_TAIL, PASSWD_TAIL))
LOCKS = (b"!", b"*LK*", b"*LOCKED*")


def read_unix(line: bytes, recogniser: HashRecogniser) -> Account | None:
    if (match := LINE.match(line)) is None:
        return None
    field = match["hash"].strip(BLANKS)
    if b"$" not in field and b"{" not in field and recogniser.has_tag(line, match.start("hash")):
        return None  # the colons are the hash's own
    status = states.by_expiry_day(match["expiry_day"] or b"") | states.by_expiry_second(match["expiry_second"] or b"")
    if field.startswith(LOCKS):
        status |= Status.LOCKED
    name = unquoted(match["name"])
    secret = cleartext(field) or absence(field) or recogniser.read(field, sure=True, account=name)
    facts = shadow_facts(line) if match["gecos"] is None else gecos_facts(match["gecos"])
    return Account(name, [secret], status, facts)


def shadow_facts(line: bytes) -> Attributes:
    """Return the day of the last change and the password's maximum age, from a line of shadow."""
    _, _, changed, _, maximum, _ = line.split(b":", 5)
    return [(b"shadowlastchange", changed), (b"shadowmax", maximum)]


def gecos_facts(gecos: bytes) -> Attributes:
    """Return the full name, which comes before a room and telephone numbers."""
    return [(b"gecos", name)] if (name := gecos.partition(b",")[0]) else ()
