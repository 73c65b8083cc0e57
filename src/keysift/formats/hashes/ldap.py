"""LDAP's userPassword schemes, also met in htpasswd files: a tag, then the digest and any salt in base 64."""

from __future__ import annotations

import dataclasses
import re

from ...primitives.merkle import Hash
from ...primitives.sha1 import sha1
from ...primitives.sha2 import sha256, sha512
from .. import parsing
from ..definition import Format
from ..record import BadHash, Record
from ..spellings import Tagged
from .raw import LONGEST_SALT, plain

IN_HEX = re.compile(rb"[0-9a-fA-F]+")


def _ldap(scheme: str, hash_: Hash, mode: int, example: bytes) -> Format:
    salted = scheme.startswith("SS")

    def parse(text: bytes) -> Record:
        encoded = text[len(scheme) + 2 :].lstrip()
        if len(encoded) >= 2 * hash_.size and IN_HEX.fullmatch(encoded):  # it would pass for base 64, and never match
            raise BadHash(f"it is in hexadecimal, and {{{scheme}}} takes base 64")
        data = parsing.from_base64(encoded, "hash", None if salted else hash_.size)
        if len(data) < hash_.size:
            raise BadHash(f"it holds {len(data)} bytes; the digest alone has {hash_.size}")
        return Record(data[: hash_.size], parsing.limited(data[hash_.size :], "salt", LONGEST_SALT))

    return dataclasses.replace(
        plain(hash_, mode, example, "pass-salt" if salted else "pass"),
        name=f"ldap-{scheme.lower()}",
        title=f"LDAP {'salted ' * salted}{hash_.title}, {{{scheme}}}",
        spellings=[Tagged(rb"\{(?i:%b)\}" % scheme.encode(), parse)],
    )


FORMATS = [
    _ldap("SHA", sha1, 101, b"{SHA}auoxS3OEA4n1VftRWA/wm32yoOM="),
    _ldap("SSHA", sha1, 111, b"{SSHA}1bbjJ7hYUlZPCKHjFjvy+hz6rVhzYWx0"),
    _ldap("SSHA256", sha256, 1411, b"{SSHA256}bJInreFaPI1SssofjY/VmX+MqXjBc8N7a3M1xt19lTZzYWx0"),
    _ldap(
        "SSHA512",
        sha512,
        1711,
        b"{SSHA512}ExbOJ4lw759fcPNoCrxEvOE0eIPMwdYrfyGqFC2Lbu1pYwCn5ZakAu5VUQ1oloZxJKesXgS6UcuqSjHKltobvnNhbHQ=",
    ),
]
