"""What a server stores for SCRAM (RFC 5802): a stored key and a server key, both derived with PBKDF2.

SCRAM-SHA-256$rounds:salt$stored:server        PostgreSQL's, in base 64
{SCRAM-SHA-256}rounds,salt,stored,server       Dovecot's, in base 64; also with SHA-1
$xmpp-scram$0$rounds$length$salt$stored        of XMPP servers, in hex
$mongodb-scram$*0*user*rounds*salt*server      MongoDB's, in base 64; 0 is SHA-1 and 1 is SHA-256
"""

from __future__ import annotations

import dataclasses
import hashlib
import hmac
from collections.abc import Callable, Sequence

from ...compiler import Bytes, hex_digits, join
from ...native.packing import PasswordRules
from ...primitives.hmac import Hmac, pbkdf2
from ...primitives.md5 import md5
from ...primitives.merkle import Hash
from ...primitives.sha1 import sha1
from ...primitives.sha2 import sha256
from .. import parsing, references
from ..definition import Format, Salt
from ..record import BadHash, Numbers, Record
from ..saslprep import saslprep
from ..spellings import Tagged
from ..strength import least_rounds

CLIENT_KEY, SERVER_KEY = b"Client Key", b"Server Key"  # the stored key is the hash of the first
BOTH_KEYS = (CLIENT_KEY, SERVER_KEY)
LONGEST_SALT, LONGEST_USER, MONGODB_SALT = 128, 128, 16
USUAL_ROUNDS = 4096  # the least that RFC 5802 and RFC 7677 advise


def _keys(hash_: Hash, labels: Sequence[bytes], password: Bytes, salt: Salt) -> Bytes:
    mac = Hmac(hash_, pbkdf2(hash_, password, salt.data, salt.numbers[0], hash_.size))
    return join(*(hash_(mac(label)) if label == CLIENT_KEY else mac(label) for label in labels))


def _reference_keys(hash_: Hash, labels: Sequence[bytes], password: bytes, salt: bytes, numbers: Numbers) -> bytes:
    salted_password = hashlib.pbkdf2_hmac(hash_.name, password, salt, numbers[0])
    keys = {label: hmac.digest(salted_password, label, hash_.name) for label in BOTH_KEYS}
    keys[CLIENT_KEY] = references.digest(hash_.name, keys[CLIENT_KEY])
    return b"".join(keys[label] for label in labels)


def _scram(
    name: str,
    mode: int | None,
    title: str,
    hash_: Hash,
    labels: Sequence[bytes],
    spelling: Tagged,
    normalise: Callable[[bytes], bytes] | None,
    example: bytes,
) -> Format:
    """Return the format whose records hold the keys that have these labels."""

    def reference(password: bytes, salt: bytes, numbers: Numbers) -> bytes:
        return _reference_keys(hash_, labels, normalise(password) if normalise else password, salt, numbers)

    return Format(
        name=name,
        mode=mode,
        title=f"{title} SCRAM-{hash_.title}",
        spellings=[spelling],
        strength=least_rounds(USUAL_ROUNDS),
        cost_names=("rounds",),
        compute=lambda password, salt: _keys(hash_, labels, password, salt),
        digest_size=len(labels) * hash_.size,
        reference=reference,
        password_rules=PasswordRules(by_length=False, normalise=normalise),
        kernel_hints=hash_.kernel_hints,
        longest_salt=LONGEST_SALT,
        slow=True,
        cost=lambda numbers: 2 * hash_.cost * (numbers[0] + 5),
        sample_salt=b"saltsaltsaltsalt",
        cheapest=(3,),
        usual=(USUAL_ROUNDS,),
        example=example,
        limits=f"up to {parsing.MOST_ROUNDS:,} rounds; salt up to {LONGEST_SALT} bytes",
    )


def _record(keys: bytes, salt: bytes, rounds: bytes) -> Record:
    count = parsing.number(rounds, "round count", 1, parsing.MOST_ROUNDS)
    return Record(keys, parsing.limited(salt, "salt", LONGEST_SALT), (count,))


def _with_both_keys(hash_: Hash, text: bytes, separator: bytes) -> Record:
    names = "a round count", "a salt", "a stored key", "a server key"
    rounds, salt, stored, server = parsing.split(text, separator, *names)
    keys = parsing.from_base64(stored, "stored key", hash_.size) + parsing.from_base64(server, "server key", hash_.size)
    return _record(keys, parsing.from_base64(salt, "salt"), rounds)


def _parse_postgres(text: bytes) -> Record:
    _, setting, keys = parsing.split(text, b"$", "a tag", "the rounds and salt", "two keys")
    return _with_both_keys(sha256, setting + b":" + keys, b":")


def _dovecot(hash_: Hash, tag: bytes, example: bytes) -> Format:
    spelling = Tagged(rb"\{(?i:%b)\}\d+," % tag, lambda text: _with_both_keys(hash_, text.partition(b"}")[2], b","))
    return _scram(f"dovecot-scram-{hash_.name}", None, "Dovecot", hash_, BOTH_KEYS, spelling, None, example)


def _parse_xmpp(text: bytes) -> Record:
    names = "a round count", "the salt's length", "a salt", "a key"
    rounds, length, salt, key = parsing.split(text.removeprefix(b"$xmpp-scram$0$"), b"$", *names)
    salt = parsing.from_hex(salt, "salt", parsing.number(length, "salt's length", 1, LONGEST_SALT))
    return _record(parsing.from_hex(key, "key", sha1.size), salt, rounds)


def _parse_mongodb(text: bytes) -> Record:
    """Read either kind. With SHA-1 the user's name is hashed too, so it follows the salt in the record."""
    names = "a tag", "a kind", "a user", "a round count", "a salt", "a key"
    _, kind, user, rounds, salt, key = parsing.split(text, b"*", *names)
    user, salt = parsing.from_base64(user, "user name"), parsing.from_base64(salt, "salt")
    if kind == b"1":
        return _record(parsing.from_base64(key, "key", sha256.size), salt, rounds)
    if len(salt) != MONGODB_SALT:
        raise BadHash(f"the salt has {len(salt)} bytes; it should have {MONGODB_SALT}")
    record = _record(parsing.from_base64(key, "key", sha1.size), salt, rounds)
    return record._replace(salt=salt + parsing.limited(user, "user name", LONGEST_USER))


def _mongodb_sha1(password: Bytes, salt: Salt) -> Bytes:
    skipped = MONGODB_SALT // 4
    user = Bytes(lambda i: salt.data.at(i + skipped), salt.data.length - MONGODB_SALT, LONGEST_USER)
    setting = Salt(Bytes.of_words(salt.data.words(skipped)), salt.numbers)
    return _keys(sha1, [SERVER_KEY], hex_digits(md5(user, b":mongo:", password)), setting)


def _mongodb_sha1_reference(password: bytes, salt: bytes, numbers: Numbers) -> bytes:
    if len(salt) < MONGODB_SALT:
        raise ValueError("the salt is too short")
    digested = references.digest("md5", salt[MONGODB_SALT:] + b":mongo:" + password).hex().encode()
    return _reference_keys(sha1, [SERVER_KEY], digested, salt[:MONGODB_SALT], numbers)


def _mongodb(hash_: Hash, mode: int, example: bytes) -> Format:
    spelling = Tagged(rb"\$mongodb-scram\$\*%d\*" % (hash_ is sha256), _parse_mongodb)
    normalise = saslprep if hash_ is sha256 else None
    return _scram(f"mongodb-{hash_.name}", mode, "MongoDB", hash_, [SERVER_KEY], spelling, normalise, example)


FORMATS = [
    _scram(
        "postgres-scram",
        28600,
        "PostgreSQL",
        sha256,
        BOTH_KEYS,
        Tagged(rb"SCRAM-SHA-256\$", _parse_postgres, fields=3),
        saslprep,
        b"SCRAM-SHA-256$4096:c2FsdHNhbHRzYWx0c2FsdA==$"
        b"EdNRezR2emxp8UbGm8KxaBYHmTRX167Ppkt3CQrhPMo=:jcQPK0MWzKJqVhigger8O0/xqlvGELO/pfxYd9/5AFg=",
    ),
    _dovecot(
        sha1,
        b"SCRAM-SHA-1",
        b"{SCRAM-SHA-1}4096,c2FsdHNhbHRzYWx0c2FsdA==,XA2BQGW0H75kymAccbPp9+Y9Z60=,ZCVWOgDNydhfpl5n7lBidhN0KI8=",
    ),
    _dovecot(
        sha256,
        b"SCRAM-SHA-256",
        b"{SCRAM-SHA-256}4096,c2FsdHNhbHRzYWx0c2FsdA==,"
        b"EdNRezR2emxp8UbGm8KxaBYHmTRX167Ppkt3CQrhPMo=,jcQPK0MWzKJqVhigger8O0/xqlvGELO/pfxYd9/5AFg=",
    ),
    _scram(
        "xmpp-scram",
        23200,
        "XMPP",
        sha1,
        [CLIENT_KEY],
        Tagged(rb"\$xmpp-scram\$0\$", _parse_xmpp),
        saslprep,
        b"$xmpp-scram$0$4096$16$73616c7473616c7473616c7473616c74$5c0d814065b41fbe64ca601c71b3e9f7e63d67ad",
    ),
    dataclasses.replace(
        _mongodb(sha1, 24100, b"$mongodb-scram$*0*YWxpY2U=*4096*c2FsdHNhbHRzYWx0c2FsdA==*GA9GntF25D6tTFzxFXYMyBB2uw0="),
        compute=_mongodb_sha1,
        reference=_mongodb_sha1_reference,
        longest_salt=MONGODB_SALT + LONGEST_USER,
        sample_salt=b"saltsaltsaltsaltalice",
        limits=f"up to {parsing.MOST_ROUNDS:,} rounds; user name up to {LONGEST_USER} bytes",
    ),
    _mongodb(
        sha256,
        24200,
        b"$mongodb-scram$*1*YWxpY2U=*4096*c2FsdHNhbHRzYWx0c2FsdA==*jcQPK0MWzKJqVhigger8O0/xqlvGELO/pfxYd9/5AFg=",
    ),
]
