"""Spring Security's StandardPasswordEncoder: `{sha256}` and, in hex, a salt and SHA-256 applied 1,024 times."""

from __future__ import annotations

import hashlib

from ...compiler import Array, Bytes, long_loop
from ...native.packing import PasswordRules
from ...primitives.sha2 import sha256
from .. import parsing
from ..definition import Format, Salt
from ..record import Numbers, Record
from ..spellings import Tagged
from ..strength import Strength

SALT_SIZE, ROUNDS = 8, 1024


def _compute(password: Bytes, salt: Salt) -> Bytes:
    latest = Array.of(sha256.words(sha256(salt.data, password)))
    for _ in long_loop(ROUNDS - 1):
        latest.write(sha256.words(sha256(sha256.digest(latest.all()))))
    return sha256.digest(latest.all())


def _parse(text: bytes) -> Record:
    data = parsing.from_hex(text.removeprefix(b"{sha256}"), "hash", SALT_SIZE + sha256.size)
    return Record(data[SALT_SIZE:], data[:SALT_SIZE])


def _reference(password: bytes, salt: bytes, _: Numbers) -> bytes:
    latest = salt + password
    for _round in range(ROUNDS):
        latest = hashlib.sha256(latest).digest()
    return latest


FORMATS = [
    Format(
        name="spring-sha256",
        title="Spring Security's StandardPasswordEncoder, {sha256}",
        spellings=[Tagged(rb"\{sha256\}(?=[0-9a-fA-F]{65})", _parse)],  # shorter ones are LDAP's and Dovecot's
        strength=Strength("weak", "Its 1,024 rounds of SHA-256 are too quick for today's hardware."),
        compute=_compute,
        digest_size=sha256.size,
        reference=_reference,
        password_rules=PasswordRules(by_length=False),
        kernel_hints=sha256.kernel_hints,
        longest_salt=SALT_SIZE,
        slow=True,
        cost=lambda _: ROUNDS * sha256.cost,
        sample_salt=b"saltsalt",
        example=b"{sha256}73616c7473616c745d51e8458a4bbbf494a60c9415cb90e74987a2a6254ef2e0ab49bab3f2f83f2c",
        limits="without a site-wide secret",
    )
]
