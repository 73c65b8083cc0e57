"""Spring Security's MessageDigestPasswordEncoder: `{algorithm}`, then perhaps `{salt}`, and the digest.

The salt follows the password with its braces. `{MD5}` without a salt is read as LDAP's scheme of that name.
`{ldap}` stands before one of LDAP's own tags.
"""

from __future__ import annotations

from .. import parsing
from ..record import BadHash, Record
from ..spellings import Spelling, Tagged, Wrapper
from .raw import LONGEST_SALT


def _spring(algorithm: bytes, size: int, *, salted: bool) -> list[Spelling]:
    tag = b"{%b}" % algorithm

    def parse(text: bytes) -> Record:
        salt, brace, encoded = text[len(tag) :].rpartition(b"}")
        if salted != bool(brace):
            raise BadHash("a salt must stand in braces")
        decode = parsing.from_hex if len(encoded) == 2 * size else parsing.from_base64
        return Record(decode(encoded, "digest", size), parsing.limited(salt + brace, "salt", LONGEST_SALT))

    return [Tagged(rb"\{%b\}" % algorithm + (rb"\{" if salted else rb"(?!\{)"), parse)]


SPELLINGS = {
    "ldap-ssha": [Wrapper(rb"\{ldap\}(?=\{)")],
    "md4": _spring(b"MD4", 16, salted=False),
    "sha1": _spring(b"SHA-1", 20, salted=False),
    "sha256": _spring(b"SHA-256", 32, salted=False),
    "md4-pass-salt": _spring(b"MD4", 16, salted=True),
    "md5-pass-salt": _spring(b"MD5", 16, salted=True),
    "sha1-pass-salt": _spring(b"SHA-1", 20, salted=True),
    "sha256-pass-salt": _spring(b"SHA-256", 32, salted=True),
}
