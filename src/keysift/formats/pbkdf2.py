"""PBKDF2 with HMAC, in hashcat's spelling, `sha256:rounds:salt:key`, and Django's, `pbkdf2_sha256$rounds$salt$key`.

The key is in base 64, and so is the salt, except in Django's spelling.
"""

from __future__ import annotations

import dataclasses
import hashlib

from ..native.packing import Intake
from ..primitives.hmac import pbkdf2
from ..primitives.merkle import Hash
from ..primitives.sha1 import sha1
from ..primitives.sha2 import sha256, sha512
from . import parsing
from .definition import BadHash, Format, Record, Tagged

COMPARED = 16  # the kernel compares this much of the key, and the host all of it
LONGEST_SALT, LONGEST_KEY = 256, 1024


def _fields(text: bytes) -> tuple[int, bytes, bytes]:
    django = text.startswith(b"pbkdf2_")
    _, rounds, salt, key = parsing.split(
        text, b"$" if django else b":", "a hash's name", "a round count", "a salt", "a key"
    )
    key = parsing.limited(parsing.from_base64(key, "key"), "key", LONGEST_KEY)
    if len(key) < COMPARED:
        raise BadHash(f"the key has {len(key)} bytes; it needs at least {COMPARED}")
    count = parsing.number(rounds, "round count", 1, parsing.MOST_ROUNDS)
    return count, parsing.limited(salt if django else parsing.from_base64(salt, "salt"), "salt", LONGEST_SALT), key


def _parse(text: bytes) -> Record:
    rounds, salt, key = _fields(text)
    return Record(key[:COMPARED], salt, (rounds,))


def _pbkdf2(hash_: Hash, mode: int, start: bytes, example: bytes) -> Format:
    def confirm(password: bytes, text: bytes) -> bool:
        rounds, salt, key = _fields(text)
        return hashlib.pbkdf2_hmac(hash_.name, password, salt, rounds, len(key)) == key

    return Format(
        name=f"pbkdf2-{hash_.name}",
        mode=mode,
        title=f"PBKDF2-HMAC-{hash_.name.upper()}",
        syntax=Tagged(start, _parse, fields=4),
        compute=lambda password, salt: pbkdf2(hash_, password, salt.data, salt.numbers[0], COMPARED),
        digest_size=COMPARED,
        reference=lambda password, salt, numbers: hashlib.pbkdf2_hmac(hash_.name, password, salt, numbers[0], COMPARED),
        confirm=confirm,
        intake=Intake(by_length=False),
        layout=hash_.layout,
        longest_salt=LONGEST_SALT,
        slow=True,
        cost=lambda numbers: 2 * hash_.cost * (numbers[0] + 2),
        sample_salt=b"saltsaltsaltsalt",
        cheapest=(3,),
        usual=(1000,),
        example=example,
        limits=f"up to {parsing.MOST_ROUNDS:,} rounds; salt up to {LONGEST_SALT} bytes; "
        f"key of {COMPARED} to {LONGEST_KEY:,} bytes",
    )


_SHA256 = _pbkdf2(sha256, 10900, rb"sha256:\d+:", b"sha256:1000:c2FsdHNhbHQ=:dKcms3Thxz5q3ZBYg2fI2owh2ZC4bGuT")
FORMATS = [
    _pbkdf2(sha1, 12000, rb"sha1:\d+:|pbkdf2_sha1\$", b"sha1:1000:c2FsdHNhbHQ=:mlX0FUyY8Kp/cxDN7N0pBEtnWiiEEEYq"),
    _SHA256,
    _pbkdf2(sha512, 12100, rb"sha512:\d+:", b"sha512:1000:c2FsdHNhbHQ=:/p6lqK3iKdo5s9siEFqT9Y+oYJ8q2Pmq"),
    dataclasses.replace(
        _SHA256,
        name="django-pbkdf2",
        mode=10000,
        title="Django PBKDF2-HMAC-SHA256",
        syntax=Tagged(rb"pbkdf2_sha256\$", _parse),
        usual=(10000,),
        example=b"pbkdf2_sha256$10000$saltsalt$VVqOsof9/0vhfMQEvy52qdFXSqkiTTjsWdH7YXhayMo=",
    ),
]
