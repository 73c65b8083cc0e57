"""The ways in which products write scrypt. Each is read by rewriting it in hashcat's spelling."""

from __future__ import annotations

import base64
import re

from .. import parsing
from ..record import BadHash
from ..spellings import Translated
from .pbkdf2_spellings import cisco_salt_and_key

HIGHEST_LOG = 30  # of N


def _spelled(n: bytes, r: bytes, p: bytes, salt: bytes, key: bytes) -> bytes:
    """Return hashcat's spelling, whose parser checks the costs."""
    return b":".join([b"SCRYPT", n, r, p, base64.b64encode(salt), base64.b64encode(key)])


def _power_of_two(log: bytes) -> bytes:
    return b"%d" % (1 << parsing.number(log, "logarithm of N", 1, HIGHEST_LOG))


def _phc(text: bytes) -> bytes:
    """Translate `$scrypt$ln=log N,r=r,p=p$salt$key`, in base 64. Some libraries write `n=N` for passlib's `ln`."""
    _, costs, salt, key = parsing.split(text[1:], b"$", "scrypt", "parameters", "a salt", "a key")
    if (given := re.fullmatch(rb"(l?)n=(\d+),r=(\d+),p=(\d+)", costs)) is None:
        raise BadHash("the parameters should be ln, r and p")
    is_log, n, r, p = given.groups()
    n = _power_of_two(n) if is_log else n
    return _spelled(n, r, p, parsing.from_base64(salt, "salt"), parsing.from_base64(key, "key"))


def _django(text: bytes) -> bytes:
    """Translate `scrypt$N$salt$r$p$key`. The salt is plain text, and the key is in base 64."""
    _, n, salt, r, p, key = parsing.split(text, b"$", "scrypt", "N", "a salt", "r", "p", "a key")
    return _spelled(n, r, p, salt, parsing.from_base64(key, "key"))


def _werkzeug(text: bytes) -> bytes:
    """Translate `scrypt:N:r:p$salt$key`. The salt is plain text, and the key is in hex."""
    method, salt, key = parsing.split(text, b"$", "a method", "a salt", "a key")
    _, n, r, p = method.split(b":")
    return _spelled(n, r, p, salt, parsing.from_hex(key, "key"))


def _packed_costs(text: bytes) -> bytes:
    """Translate a tag and `$costs$salt$key`, in base 64. The costs are log N, r and p, a byte each in hex."""
    _, costs, salt, key = parsing.split(text[1:], b"$", "a tag", "parameters", "a salt", "a key")
    log, r, p = (b"%d" % byte for byte in parsing.hex_number(costs, "cost", 0, 0xFFFFFF).to_bytes(3, "big"))
    return _spelled(_power_of_two(log), r, p, parsing.from_base64(salt, "salt"), parsing.from_base64(key, "key"))


def _cisco(text: bytes) -> bytes:
    return _spelled(b"16384", b"1", b"1", *cisco_salt_and_key(text))


SPELLINGS = {
    "scrypt": [
        Translated(rb"\$scrypt\$l?n=", _phc),
        Translated(rb"scrypt\$\d+\$", _django),
        Translated(rb"scrypt:\d+:\d+:\d+\$", _werkzeug, fields=4),
        Translated(rb"\{scrypt(?:@SpringSecurity_v5_8)?\}\$[0-9a-f]{5,6}\$", _packed_costs),
        Translated(rb"\$s0\$", _packed_costs),  # the Java library of Lambdaworks
        Translated(rb"\$9\$[^$:\s]{1,64}\$", _cisco),  # Junos's reversible $9$ has no further `$`
    ]
}
