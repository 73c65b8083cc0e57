"""Reads a line of shadow, of passwd, or of BSD's master.passwd."""

from __future__ import annotations

import re

from .. import states
from ..account import Account, Status
from ..fields import absence, unquoted
from ..recogniser import BLANKS, HashRecogniser

SHADOW_TAIL = rb"(?::-?\d*+){5}:(?P<expiry_day>-?\d*+)(?::[^:]*+)?"
PASSWD_TAIL = rb":-?\d++:-?\d++(?::[^:]*+:\d*+:(?P<expiry_second>\d*+))?(?::[^:]*+){3}"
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
    return Account(unquoted(match["name"]), [absence(field) or recogniser.read(field, sure=True)], status)
