"""PBKDF2 with HMAC. Each spelling has a tag, the rounds, the salt and the key.

sha256:1000:salt:key                 hashcat's, in base 64
pbkdf2_sha256$1000$salt$key          Django's, where the salt is plain text; John puts `$django$*1*` before it
$pbkdf2-sha256$1000$salt$key         passlib's, in base 64 with `.` for `+`
$pbkdf2-hmac-sha256$1000.salt.key    John's, in hex, with `.` or `$` between the fields

Other products' spellings are in `pbkdf2_spellings.py`.
"""

from __future__ import annotations

import dataclasses
import hashlib

from ...native.packing import PasswordRules
from ...primitives.hmac import pbkdf2
from ...primitives.md5 import md5
from ...primitives.merkle import Hash
from ...primitives.sha1 import sha1
from ...primitives.sha2 import sha224, sha256, sha384, sha512
from .. import parsing
from ..definition import Confirmed, Format
from ..record import Record
from ..spellings import Tagged
from ..strength import MD5_BASED, least_rounds

COMPARED = 16  # the kernel compares this much of the key, and the host all of it
LONGEST_SALT, LONGEST_KEY = 256, 1024
LEAST_ROUNDS = {"sha1": 1_400_000, "sha224": 600_000, "sha256": 600_000, "sha384": 220_000, "sha512": 220_000}


def _fields(text: bytes) -> tuple[int, bytes, bytes]:
    text = text.removeprefix(b"$django$*1*")
    django, in_hex, separator = text.startswith(b"pbkdf2_"), text.startswith(b"$pbkdf2-hmac-"), b":"
    if text.startswith(b"$"):
        text, separator = text[1:].replace(b".", b"$" if in_hex else b"+"), b"$"
    names = "a hash's name", "a round count", "a salt", "a key"
    _, rounds, salt, key = parsing.split(text, b"$" if django else separator, *names)
    decode = parsing.from_hex if in_hex else parsing.from_base64
    key = parsing.limited(decode(key, "key"), "key", LONGEST_KEY, shortest=COMPARED)
    count = parsing.number(rounds, "round count", 1, parsing.MOST_ROUNDS)
    return count, parsing.limited(salt if django else decode(salt, "salt"), "salt", LONGEST_SALT), key


def _parse(text: bytes) -> Record:
    rounds, salt, key = _fields(text)
    return Record(key[:COMPARED], salt, (rounds,))


def _pbkdf2(hash_: Hash, mode: int | None, example: bytes, aliases: tuple[int, ...] = ()) -> Format:
    """Return the format of PBKDF2 with this hash. `aliases` are hashcat's modes for products' spellings of it."""

    def confirm(password: bytes, text: bytes) -> bool:
        rounds, salt, key = _fields(text)
        return hashlib.pbkdf2_hmac(hash_.name, password, salt, rounds, len(key)) == key

    name = hash_.name.encode()
    tags = [rb"\$pbkdf2-%b\$" % name, rb"\$pbkdf2-hmac-%b\$" % name]
    if hash_ is sha1:
        tags += [rb"\$pbkdf2\$", rb"pbkdf2_sha1\$"]
    return Format(
        name=f"pbkdf2-{hash_.name}",
        mode=mode,
        aliases=aliases,
        title=f"PBKDF2-HMAC-{hash_.name.upper()}",
        spellings=[Tagged(rb"%b:\d+:" % name, _parse, fields=4), *(Tagged(tag, _parse) for tag in tags)],
        strength=MD5_BASED if hash_ is md5 else least_rounds(LEAST_ROUNDS[hash_.name]),
        cost_names=("rounds",),
        compute=lambda password, salt: pbkdf2(hash_, password, salt.data, salt.numbers[0], COMPARED),
        digest_size=COMPARED,
        reference=lambda password, salt, numbers: hashlib.pbkdf2_hmac(hash_.name, password, salt, numbers[0], COMPARED),
        check=Confirmed(confirm),
        password_rules=PasswordRules(by_length=False),
        kernel_hints=hash_.kernel_hints,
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


_SHA256 = _pbkdf2(
    sha256, 10900, b"sha256:1000:c2FsdHNhbHQ=:dKcms3Thxz5q3ZBYg2fI2owh2ZC4bGuT", (6400, 9200, 10901, 20300)
)
FORMATS = [
    _pbkdf2(md5, 11900, b"md5:1000:c2FsdHNhbHQ=:i8wf9b5bB+X1h4o+Nkw2sAN/z4f1Oz05"),
    _pbkdf2(sha1, 12000, b"sha1:1000:c2FsdHNhbHQ=:mlX0FUyY8Kp/cxDN7N0pBEtnWiiEEEYq", (6700, 12001, 20400)),
    _pbkdf2(sha224, None, b"sha224:1000:c2FsdHNhbHQ=:q99DGOXUfCSvf3JMh37zAtg+qUAcSnPh"),
    _SHA256,
    _pbkdf2(sha384, None, b"sha384:1000:c2FsdHNhbHQ=:o/MLuBuISLu9HSm6FUcs2aNN4uXs4g2l"),
    _pbkdf2(
        sha512, 12100, b"sha512:1000:c2FsdHNhbHQ=:/p6lqK3iKdo5s9siEFqT9Y+oYJ8q2Pmq", (6500, 7100, 7200, 20200, 21600)
    ),
    dataclasses.replace(
        _SHA256,
        name="django-pbkdf2",
        mode=10000,
        aliases=(),
        title="Django PBKDF2-HMAC-SHA256",
        spellings=[Tagged(rb"pbkdf2_sha256\$", _parse), Tagged(rb"\$django\$\*1\*pbkdf2_sha256\$", _parse)],
        usual=(10000,),
        example=b"pbkdf2_sha256$10000$saltsalt$VVqOsof9/0vhfMQEvy52qdFXSqkiTTjsWdH7YXhayMo=",
    ),
]
