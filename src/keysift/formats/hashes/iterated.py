"""A digest of the salt and the password, which is then hashed again and again on its own.

$shiro1$SHA-256$rounds$salt$digest       Apache Shiro's, in base 64
{FSHP1|salt size|rounds}<salt><digest>   Fairly Secure Hashed Password, in base 64; the number names the hash
{sha256}<salt><digest>                   Spring Security's StandardPasswordEncoder, in hex, with 1,024 rounds
"""

from __future__ import annotations

import dataclasses
import hashlib

from ...compiler import Array, Bytes, Value, long_loop
from ...native.packing import PasswordRules
from ...primitives.md5 import md5
from ...primitives.merkle import Hash
from ...primitives.sha1 import sha1
from ...primitives.sha2 import sha256, sha384, sha512
from .. import parsing
from ..definition import Format, Salt
from ..record import Record
from ..spellings import Tagged
from ..strength import MD5_BASED, Strength, least_rounds
from .pbkdf2 import LEAST_ROUNDS, LONGEST_SALT

FSHP_NUMBERS = {"sha1": 0, "sha256": 1, "sha384": 2, "sha512": 3}
SPRING_SALT, SPRING_ROUNDS = 8, 1024


def _compute(hash_: Hash, password: Bytes, salt: Salt, rounds: Value) -> Bytes:
    latest = Array.of(hash_.words(hash_(salt.data, password)))
    for _ in long_loop(rounds - 1):
        latest.write(hash_.words(hash_(hash_.digest(latest.all()))))
    return hash_.digest(latest.all())


def _reference(hash_: Hash, password: bytes, salt: bytes, rounds: int) -> bytes:
    latest, new = salt + password, getattr(hashlib, hash_.name)
    for _ in range(rounds):
        latest = new(latest).digest()
    return latest


def _record(digest: bytes, salt: bytes, rounds: bytes) -> Record:
    count = parsing.number(rounds, "round count", 1, parsing.MOST_ROUNDS)
    return Record(digest, parsing.limited(salt, "salt", LONGEST_SALT), (count,))


def _iterated(hash_: Hash, mode: int | None, example: bytes) -> Format:
    def parse_shiro(text: bytes) -> Record:
        names = "shiro1", "a hash's name", "a round count", "a salt", "a digest"
        _, _, rounds, salt, digest = parsing.split(text[1:], b"$", *names)
        return _record(parsing.from_base64(digest, "digest", hash_.size), parsing.from_base64(salt, "salt"), rounds)

    def parse_fshp(text: bytes) -> Record:
        setting, _, encoded = text.partition(b"}")
        _, size, rounds = setting.split(b"|")
        salt_size = parsing.number(size, "salt's size", 0, LONGEST_SALT)
        data = parsing.from_base64(encoded, "hash", salt_size + hash_.size)
        return _record(data[salt_size:], data[:salt_size], rounds)

    spellings = [Tagged(rb"\$shiro1\$%b\$" % hash_.title.encode(), parse_shiro)]
    if hash_.name in FSHP_NUMBERS:
        spellings.append(Tagged(rb"\{FSHP%d\|\d+\|\d+\}" % FSHP_NUMBERS[hash_.name], parse_fshp))
    return Format(
        name=f"iterated-{hash_.name}",
        mode=mode,
        title=f"Iterated {hash_.title} of salt + password, as in Apache Shiro 1",
        spellings=spellings,
        # A round is half the work of one of PBKDF2.
        strength=MD5_BASED if hash_ is md5 else least_rounds(2 * LEAST_ROUNDS[hash_.name]),
        cost_names=("rounds",),
        compute=lambda password, salt: _compute(hash_, password, salt, salt.numbers[0]),
        digest_size=hash_.size,
        reference=lambda password, salt, numbers: _reference(hash_, password, salt, numbers[0]),
        password_rules=PasswordRules(by_length=False),
        kernel_hints=hash_.kernel_hints,
        longest_salt=LONGEST_SALT,
        slow=True,
        cost=lambda numbers: hash_.cost * numbers[0],
        sample_salt=b"saltsaltsaltsalt",
        cheapest=(3,),
        usual=(1024,),
        example=example,
        limits=f"up to {parsing.MOST_ROUNDS:,} rounds; salt up to {LONGEST_SALT} bytes; without a site-wide secret",
    )


def _parse_spring(text: bytes) -> Record:
    data = parsing.from_hex(text.removeprefix(b"{sha256}"), "hash", SPRING_SALT + sha256.size)
    return Record(data[SPRING_SALT:], data[:SPRING_SALT])


_SHA256 = _iterated(
    sha256, None, b"$shiro1$SHA-256$1024$c2FsdHNhbHRzYWx0c2FsdA==$NdHAR4CyHp/Qfod8NrO3UtfOGfTiow7z0rXY0/IYinE="
)
FORMATS = [
    _iterated(md5, None, b"$shiro1$MD5$1024$c2FsdHNhbHRzYWx0c2FsdA==$u8JRuvaLZyEOfzFbTn8tag=="),
    _iterated(sha1, None, b"$shiro1$SHA-1$1024$c2FsdHNhbHRzYWx0c2FsdA==$U9PFSchcU0rs6F9plxgegBMBXgM="),
    _SHA256,
    _iterated(
        sha384,
        None,
        b"$shiro1$SHA-384$1024$c2FsdHNhbHRzYWx0c2FsdA==$qiWUybtFZ40J7QZuS4b2M+r16qn74E5/19Cdlh7y34EKzaQKFgqt0G"
        b"DUmJ7pkcO4",
    ),
    _iterated(
        sha512,
        12150,
        b"$shiro1$SHA-512$1024$c2FsdHNhbHRzYWx0c2FsdA==$T0/LugL9QdSXlhmtjAu7uw9mZs8FHHEfRIeBusc5aNeW3P/qXsN5yn"
        b"8HwQoFIAcSU5Atl0GawI10jxHy6WVVTA==",
    ),
    dataclasses.replace(
        _SHA256,
        name="spring-sha256",
        title="Spring Security's StandardPasswordEncoder, {sha256}",
        spellings=[Tagged(rb"\{sha256\}(?=[0-9a-fA-F]{65})", _parse_spring)],  # shorter ones are LDAP's and Dovecot's
        strength=Strength("weak", "Its 1,024 rounds of SHA-256 are too quick for today's hardware."),
        cost_names=(),
        compute=lambda password, salt: _compute(sha256, password, salt, SPRING_ROUNDS),
        reference=lambda password, salt, _: _reference(sha256, password, salt, SPRING_ROUNDS),
        longest_salt=SPRING_SALT,
        cost=lambda _: SPRING_ROUNDS * sha256.cost,
        sample_salt=b"saltsalt",
        cheapest=(),
        usual=(),
        example=b"{sha256}73616c7473616c745d51e8458a4bbbf494a60c9415cb90e74987a2a6254ef2e0ab49bab3f2f83f2c",
        limits="without a site-wide secret",
    ),
]
