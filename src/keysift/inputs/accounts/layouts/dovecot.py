"""Reads a line of Dovecot's passwd file, and any other account whose password follows a tag such as `{PLAIN}`."""

from __future__ import annotations

import re

from ..account import Account, Status
from ..fields import absence, cleartext
from ..recogniser import HashRecogniser
from .unix import gecos_facts

# `user:{SCHEME}password:uid:gid:gecos:home:shell:extra fields`. The fields from uid on may be left out.
LINE = (
    rb"(?P<name>[^:\s,;|\"{]++):(?P<field>(?:\{[A-Z][A-Za-z\d.-]*+\}[^:]*+)?)"
    rb"(?::[\w-]*+(?::[\w-]*+(?::(?P<gecos>[^:]*+)(?:(?::[^:]*+){0,2}+(?::(?P<extra>.*))?))?)?)?$"
)
AFTER_A_NAME = rb"(?:([^:\s,;|\"{]++):)?(\{.*)"


def read_dovecot(line: bytes, recogniser: HashRecogniser) -> Account | None:
    if (b":{" not in line and b"nopassword" not in line) or (match := re.match(LINE, line)) is None:
        return None
    name, field, keys = match["name"], match["field"], re.findall(rb"(?<!\S)\w+", match["extra"] or b"")
    if not field and b"nopassword" not in keys:
        return None
    if match["gecos"] is None and not re.fullmatch(rb"[:\d]*", line[match.end("field") :]):
        return None  # what follows may belong to the password, or be a salt
    field = b"" if b"nopassword" in keys else field
    secret = cleartext(field) or absence(field) or recogniser.read(field, account=name)
    is_refused = b"nologin" in keys or b"fail" in keys
    return Account(name, [secret], Status.DISABLED * is_refused, gecos_facts(match["gecos"] or b""))


def read_readable(line: bytes, _: HashRecogniser) -> Account | None:
    """Read `[account:]{PLAIN}password`, where the password is the rest of the line."""
    if b"{" not in line or (match := re.match(AFTER_A_NAME, line)) is None:
        return None
    secret = cleartext(match[2])
    return None if secret is None else Account(match[1] or b"", [secret])
