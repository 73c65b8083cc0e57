"""PBKDF2 with HMAC, in hashcat's spelling: `sha256:rounds:salt:key`, the last two in base 64."""

from __future__ import annotations

import hashlib

from ..native.packing import Intake
from ..primitives.hmac import pbkdf2
from ..primitives.merkle import Hash
from ..primitives.sha2 import sha256
from . import parsing
from .definition import BadHash, Format, Record, Tagged

COMPARED = 16  # the kernel compares this much of the key, and the host all of it
LONGEST_SALT, LONGEST_KEY = 256, 1024


def _fields(text: bytes) -> tuple[int, bytes, bytes]:
    _, rounds, salt, key = parsing.split(text, b":", "a hash's name", "a round count", "a salt", "a key")
    key = parsing.limited(parsing.from_base64(key, "key"), "key", LONGEST_KEY)
    if len(key) < COMPARED:
        raise BadHash(f"the key has {len(key)} bytes; it needs at least {COMPARED}")
    count = parsing.number(rounds, "round count", 1, parsing.MOST_ROUNDS)
    return count, parsing.limited(parsing.from_base64(salt, "salt"), "salt", LONGEST_SALT), key


def _parse(text: bytes) -> Record:
    rounds, salt, key = _fields(text)
    return Record(key[:COMPARED], salt, (rounds,))


def _pbkdf2(hash_: Hash, mode: int, cost: int) -> Format:
    def confirm(password: bytes, text: bytes) -> bool:
        rounds, salt, key = _fields(text)
        return hashlib.pbkdf2_hmac(hash_.name, password, salt, rounds, len(key)) == key

    return Format(
        name=f"pbkdf2-{hash_.name}",
        mode=mode,
        title=f"PBKDF2-HMAC-{hash_.name.upper()}",
        syntax=Tagged(rb"%b:\d+:" % hash_.name.encode(), _parse, fields=4),
        compute=lambda password, salt: pbkdf2(hash_, password, salt.data, salt.numbers[0], COMPARED),
        digest_size=COMPARED,
        reference=lambda password, salt, numbers: hashlib.pbkdf2_hmac(hash_.name, password, salt, numbers[0], COMPARED),
        confirm=confirm,
        intake=Intake(by_length=False),
        layout=hash_.layout,
        longest_salt=LONGEST_SALT,
        slow=True,
        cost=lambda numbers: 2 * cost * (numbers[0] + 2),
        sample_salt=b"saltsaltsaltsalt",
        cheapest=(3,),
        usual=(1000,),
    )


FORMATS = [_pbkdf2(sha256, 10900, 7)]
