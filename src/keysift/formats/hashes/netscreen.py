"""Juniper's ScreenOS: the MD5 of the account's name, a fixed realm and the password, in 30 letters."""

from __future__ import annotations

import re

from ...primitives.md5 import md5
from .. import parsing, references
from ..definition import Format
from ..record import Record
from ..spellings import Tagged, Translated
from ..strength import fast_hash

REALM = b":Administration Tools:"
LONGEST_NAME = 232
# Three letters hold two bytes. Between them stand the consonants of "netscreen", backwards.
PATTERN = rb"n([A-P]\S\S[A-P]\S)r(\S[A-P]\S\S[A-P])c(\S\S[A-P]\S)s(\S[A-P]\S\S[A-P])t(\S\S[A-P]\S\S)n"


def _parse(text: bytes) -> Record:
    match = re.match(PATTERN, text)
    assert match is not None
    letters = b"".join(match.groups())
    digest = b"".join(parsing.from_base64(b"A" + letters[i : i + 3], "digest", 3)[1:] for i in range(0, 24, 3))
    return Record(digest, parsing.limited(text[match.end() + 1 :], "user name", LONGEST_NAME))


FORMATS = [
    Format(
        name="netscreen",
        mode=22,
        title="Juniper NetScreen and SSG (ScreenOS)",
        spellings=[
            Tagged(PATTERN + b":", _parse, fields=2),
            Translated(PATTERN + rb"(?!\S)", bytes, needs_account=True),
        ],
        strength=fast_hash(salted=True),
        compute=lambda password, salt: md5(salt.data, REALM, password),
        digest_size=md5.size,
        reference=lambda password, name, _: references.digest("md5", name + REALM + password),
        kernel_hints=md5.kernel_hints,
        longest_salt=LONGEST_NAME,
        cost=lambda _: md5.cost,
        sample_salt=b"admin",
        example=b"nDK4LVrDDaeLcwPP5sQJt0EtJbH06n:admin",
        limits="the salt is the account's name",
    )
]
