"""The digests of LDAP, Dovecot and htpasswd files: a tag, then the digest and any salt in base 64.

Dovecot's tags may end in `.HEX`, `.B64` or `.BASE64`, which says how the rest is encoded.
"""

from __future__ import annotations

import dataclasses
import itertools
import re

from ...primitives.md5 import md5
from ...primitives.merkle import Hash
from ...primitives.sha1 import sha1
from ...primitives.sha2 import sha256, sha384, sha512
from .. import parsing
from ..definition import Format
from ..record import BadHash, Record
from ..spellings import Prefixed, Spelling, Tagged, Translated, Wrapper
from .raw import LONGEST_SALT, plain

IN_HEX = re.compile(rb"[0-9a-fA-F]+")
# Under `{MD5}`, Dovecot also stores md5crypt, and Spring Security a salt in braces.
NOT_A_DIGEST = rb"(?!\$1\$|\{)"


def _starts(scheme: str) -> list[bytes]:
    """Return patterns for a scheme's tag in any case. Its first two letters are spelled out, for the index of tags."""
    heads = map("".join, itertools.product(*((letter, letter.lower()) for letter in scheme[:2])))
    return [rf"\{{{head}(?i:{scheme[2:]}(?:\.hex|\.b64|\.base64)?)\}}".encode() + NOT_A_DIGEST for head in heads]


def _decoded(text: bytes, size: int, salted: bool) -> bytes:
    """Return the bytes that follow the tag. Without a salt, their number shows whether they are in hexadecimal."""
    tag, _, encoded = text.partition(b"}")
    encoded = encoded.lstrip()
    if tag.upper().endswith(b".HEX") or (not salted and len(encoded) == 2 * size):
        return parsing.from_hex(encoded, "hash", None if salted else size)
    if len(encoded) >= 2 * size and IN_HEX.fullmatch(encoded):  # it would pass for base 64, and never match
        raise BadHash(f"it is in hexadecimal, and {tag.upper().decode()}}} takes base 64")
    return parsing.from_base64(encoded, "hash", None if salted else size)


def _ldap(scheme: str, hash_: Hash, mode: int | None, example: bytes, also: tuple[str, ...] = ()) -> Format:
    """Return the format of a scheme. `also` has its other names."""
    salted = scheme.startswith(("SS", "SM"))

    def parse(text: bytes) -> Record:
        data = _decoded(text, hash_.size, salted)
        if len(data) < hash_.size:
            raise BadHash(f"it holds {len(data)} bytes; the digest alone has {hash_.size}")
        return Record(data[: hash_.size], parsing.limited(data[hash_.size :], "salt", LONGEST_SALT))

    return dataclasses.replace(
        plain(hash_, mode, example, "pass-salt" if salted else "pass"),
        name=f"ldap-{scheme.lower()}",
        title=f"LDAP {'salted ' * salted}{hash_.title}, {{{scheme}}}",
        spellings=[Tagged(start, parse) for name in (scheme, *also) for start in _starts(name)],
    )


def _dovecot(scheme: bytes) -> list[Spelling]:
    """Return Dovecot's spellings of a digest of 16 bytes that is usually bare."""

    def in_hex(text: bytes) -> bytes:
        return _decoded(text, 16, salted=False).hex().encode()

    in_base64 = Translated(rb"\{%b\.B(?:ASE)?64\}" % scheme, in_hex)
    return [Prefixed(b"{%b}" % scheme), Prefixed(b"{%b.HEX}" % scheme), in_base64]


FORMATS = [
    _ldap("SHA", sha1, 101, b"{SHA}auoxS3OEA4n1VftRWA/wm32yoOM=", also=("SHA1",)),
    _ldap("SSHA", sha1, 111, b"{SSHA}1bbjJ7hYUlZPCKHjFjvy+hz6rVhzYWx0"),
    _ldap("SSHA256", sha256, 1411, b"{SSHA256}bJInreFaPI1SssofjY/VmX+MqXjBc8N7a3M1xt19lTZzYWx0"),
    _ldap(
        "SSHA512",
        sha512,
        1711,
        b"{SSHA512}ExbOJ4lw759fcPNoCrxEvOE0eIPMwdYrfyGqFC2Lbu1pYwCn5ZakAu5VUQ1oloZxJKesXgS6UcuqSjHKltobvnNhbHQ=",
    ),
    _ldap("MD5", md5, None, b"{MD5}2nyoqeuL35bKr0UUZcLeAw==", also=("LDAP-MD5", "PLAIN-MD5")),
    _ldap("SMD5", md5, None, b"{SMD5}vqk5wiClqAUg4b16a9zduHNhbHQ="),
    _ldap("SHA256", sha256, None, b"{SHA256}q0Zg48du/zrVqCLHYmHcouivR0VSvd0/qF6Jt/oa0Uo="),
    _ldap("SHA384", sha384, None, b"{SHA384}mgujithsbaKeT7x41dbnZNay15fPx+WF/ZReaYMiFihKYeW9QrdZYdljGarjfBR8"),
    _ldap(
        "SSHA384", sha384, None, b"{SSHA384}jpGVCnQoFMlLkhyZ5JiFxjySbpmS+urdpjCOIU6kJnnv1W4qKsf5qdiyh4fccVFNc2FsdA=="
    ),
    _ldap(
        "SHA512",
        sha512,
        None,
        b"{SHA512}BYs3Z7RtVZQbfqQIV71G85No8CMTvwItO5q25Tut14E4IDN0Uscc/GTimSloDoCa8KesgUKOpwausVVEsoCAqQ==",
    ),
]
SPELLINGS = {
    "md4": _dovecot(b"PLAIN-MD4"),
    "ntlm": _dovecot(b"NTLM"),
    "lm": _dovecot(b"LANMAN"),
    "md5crypt": [Wrapper(rb"\{MD5\}(?=\$1\$)")],
}
