"""The ways in which products write PBKDF2. Each is read by rewriting it in hashcat's spelling."""

from __future__ import annotations

import base64
import re
import struct
from collections.abc import Callable

from .. import parsing
from ..record import BadHash
from ..spellings import Translated

Fields = tuple[int, bytes, bytes]  # the rounds, the salt and the key

URL_SAFE_BASE64 = parsing.BASE64[:-2] + b"-_"
ASPNET_HEADER = struct.Struct(">BIII")  # the version, the hash, the rounds and the size of the salt
ASPNET_AFTER_HASH = rb"[A-Za-z0-9+/]{5}AAA[A-Za-z0-9+/]{9}"  # that header's rounds and size, in base 64
ASPNET_SHORTEST_SALT = 16


def _rounds(text: bytes) -> int:
    return parsing.number(text, "round count", 1, parsing.MOST_ROUNDS)


def _dotted_base64(text: bytes, name: str) -> bytes:
    """Decode base 64 in which `.` may stand for `+`."""
    return parsing.from_base64(text.replace(b".", b"+"), name)


def _after_label(text: bytes) -> bytes:
    return text.partition(b"}")[2]


def _werkzeug(text: bytes) -> Fields:
    """Read `pbkdf2:sha256:rounds$salt$key`. The salt is plain text, and the key is in hex."""
    method, salt, key = parsing.split(text, b"$", "a method", "a salt", "a key")
    return _rounds(method.rpartition(b":")[2]), salt, parsing.from_hex(key, "key")


def _web2py(text: bytes) -> Fields:
    """Read `pbkdf2(rounds,key size,sha512)$salt$key`. The salt is plain text, and the key is in hex."""
    method, salt, key = parsing.split(text, b"$", "a method", "a salt", "a key")
    rounds, size, _ = method.removeprefix(b"pbkdf2(").split(b",")
    return _rounds(rounds), salt, parsing.from_hex(key, "key", int(size))


def _mediawiki(text: bytes) -> Fields:
    """Read `:pbkdf2:sha512:rounds:key size:salt:key`, in base 64."""
    names = "its type", "a hash's name", "a round count", "a key size", "a salt", "a key"
    _, _, rounds, size, salt, key = parsing.split(text[1:], b":", *names)
    return _rounds(rounds), parsing.from_base64(salt, "salt"), parsing.from_base64(key, "key", int(size))


def _phc(text: bytes) -> Fields:
    """Read the PHC string format, `$pbkdf2-sha256$i=rounds,l=key size$salt$key`."""
    _, costs, salt, key = parsing.split(text[1:], b"$", "a hash's name", "parameters", "a salt", "a key")
    rounds = costs.removeprefix(b"i=").partition(b",l=")[0]
    return _rounds(rounds), parsing.from_base64(salt, "salt"), parsing.from_base64(key, "key")


def _ldap(text: bytes) -> Fields:
    """Read `{PBKDF2-SHA256}rounds$salt$key`, of OpenLDAP, passlib and 389 Directory Server."""
    rounds, salt, key = parsing.split(_after_label(text), b"$", "a round count", "a salt", "a key")
    return _rounds(rounds), _dotted_base64(salt, "salt"), _dotted_base64(key, "key")


def _old_389_directory(text: bytes) -> Fields:
    """Read `{PBKDF2_SHA256}` and, in base 64, the rounds, a salt of 64 bytes and a key of 256."""
    data = parsing.from_base64(_after_label(text), "hash", 4 + 64 + 256)
    return int.from_bytes(data[:4], "big"), data[4:68], data[68:]


def _dovecot(text: bytes) -> Fields:
    """Read `{PBKDF2}$1$salt$rounds$key`. The salt is plain text, and the key is in hex."""
    _, salt, rounds, key = parsing.split(_after_label(text)[1:], b"$", "a version", "a salt", "a round count", "a key")
    return _rounds(rounds), salt, parsing.from_hex(key, "key", 20)


def _atlassian(text: bytes) -> Fields:
    """Read `{PKCS5S2}` and, in base 64, a salt of 16 bytes and a key of 32."""
    data = parsing.from_base64(_after_label(text), "hash", 16 + 32)
    return 10_000, data[:16], data[16:]


def _spring(rounds: int, salt_size: int) -> Callable[[bytes], Fields]:
    """Return a reader of Spring Security's label and, in hex, a salt and a key. The rounds aren't stored."""

    def read(text: bytes) -> Fields:
        data = parsing.from_hex(_after_label(text), "hash", salt_size + 32)
        return rounds, data[:salt_size], data[salt_size:]

    return read


def _aspnet_2(text: bytes) -> Fields:
    """Read, in base 64, a zero, a salt of 16 bytes and a key of 32."""
    data = parsing.from_base64(text, "hash", 1 + 16 + 32)
    return 1000, data[1:17], data[17:]


def _aspnet_3(text: bytes) -> Fields:
    """Read, in base 64, a header, the salt and the key."""
    data = parsing.from_base64(text, "hash")
    *_, rounds, salt_size = ASPNET_HEADER.unpack_from(data)
    rest = data[ASPNET_HEADER.size :]
    if not ASPNET_SHORTEST_SALT <= salt_size <= len(rest):
        raise BadHash(f"ASP.NET's header gives the salt {salt_size:,} bytes, which it can't have")
    return rounds, rest[:salt_size], rest[salt_size:]


def _macos(text: bytes) -> Fields:
    """Read `$ml$rounds$salt$key`, in hex."""
    _, rounds, salt, key = parsing.split(text[1:], b"$", "ml", "a round count", "a salt", "a key")
    return _rounds(rounds), parsing.from_hex(salt, "salt"), parsing.from_hex(key, "key")


def _grub(text: bytes) -> Fields:
    """Read `grub.pbkdf2.sha512.rounds.salt.key`, in hex."""
    rounds, salt, key = parsing.split(
        text.removeprefix(b"grub.pbkdf2.sha512."), b".", "a round count", "a salt", "a key"
    )
    return _rounds(rounds), parsing.from_hex(salt, "salt"), parsing.from_hex(key, "key")


def cisco_salt_and_key(text: bytes) -> tuple[bytes, bytes]:
    """Read `$type$salt$key`, of Cisco's types 8 and 9. The salt is plain text, and the key is in crypt's letters."""
    _, salt, key = parsing.split(text[1:], b"$", "a type", "a salt", "a key")
    return salt, parsing.from_base64(key, "key", 32, parsing.CRYPT64)


def _cisco(text: bytes) -> Fields:
    return 20_000, *cisco_salt_and_key(text)


def _in_base64(key_size: int) -> Callable[[bytes], Fields]:
    """Return a reader of `$type$rounds$salt$key` in base 64, which Mosquitto and Cisco's ASA write."""

    def read(text: bytes) -> Fields:
        _, rounds, salt, key = parsing.split(text[1:], b"$", "a type", "a round count", "a salt", "a key")
        return _rounds(rounds), parsing.from_base64(salt, "salt"), parsing.from_base64(key, "key", key_size)

    return read


def _aix(key_size: int) -> Callable[[bytes], Fields]:
    """Return a reader of `{ssha256}cost$salt$key`. The cost is the logarithm of the rounds, and the salt is plain text.

    The key is in crypt's letters, in groups of three bytes. Its last group lacks some bits, and is left out.
    """
    order = [group + i for group in range(0, key_size - 2, 3) for i in (2, 1, 0)]

    def read(text: bytes) -> Fields:
        cost, salt, key = parsing.split(_after_label(text), b"$", "a cost", "a salt", "a key")
        parsing.check_letters(key, "key", parsing.CRYPT64, -(-key_size * 4 // 3))
        rounds = 1 << parsing.number(cost, "cost", 0, parsing.MOST_ROUNDS.bit_length() - 1)
        return rounds, salt, parsing.from_crypt64(key[: len(order) * 4 // 3], "key", order)

    return read


def _p5k2(text: bytes) -> Fields:
    """Read `$p5k2$rounds$salt$key`, with the rounds in hex. The length of the key tells two libraries apart."""
    _, rounds, salt, key = parsing.split(text[1:], b"$", "p5k2", "a round count", "a salt", "a key")
    count = parsing.hex_number(rounds, "round count", 1, parsing.MOST_ROUNDS) if rounds else 400
    if len(key) == 32:  # Litzenberger's pbkdf2 module, whose salt is all that precedes the key
        return count, text.rpartition(b"$")[0], _dotted_base64(key, "key")
    salt = parsing.from_base64(salt, "salt", alphabet=URL_SAFE_BASE64)  # Cryptacular
    return count, salt, parsing.from_base64(key, "key", 20, URL_SAFE_BASE64)


def _scram(text: bytes) -> Fields:
    """Read passlib's `$scram$rounds$salt$sha-1=key,sha-256=key`. SHA-1's key is always there, and is the quickest."""
    _, rounds, salt, keys = parsing.split(text[1:], b"$", "scram", "a round count", "a salt", "keys")
    if (key := re.search(rb"(?:^|,)sha-1=([^,]*)", keys)) is None:
        raise BadHash("it has no key for sha-1")
    return _rounds(rounds), _dotted_base64(salt, "salt"), _dotted_base64(key[1], "key")


# For each hash, the pattern that a product's spelling begins with, and its reader.
# ASP.NET's have no tag, so their patterns describe the header in base 64.
_PRODUCTS: dict[bytes, list[tuple[bytes, Callable[[bytes], Fields]]]] = {
    b"md5": [],
    b"sha1": [
        (rb"\{(?i:pbkdf2)\}\d+\$", _ldap),
        (rb"\{(?i:pbkdf2)\}\$1\$", _dovecot),
        (rb"\{(?i:pkcs5s2)\}", _atlassian),
        (rb"\{pbkdf2\}(?=[0-9a-fA-F]{1,95}+(?![\w$]))", _spring(185_000, 8)),
        (rb"A[A-P][A-Za-z0-9+/]{63}[AQgw]==(?![\w+/=])", _aspnet_2),
        (rb"AQAAAA[A-D]" + ASPNET_AFTER_HASH, _aspnet_3),
        (rb"\$p5k2\$", _p5k2),
        (rb"\$scram\$", _scram),
        (rb"\{ssha1\}\d\d\$", _aix(20)),
    ],
    b"sha224": [],
    b"sha256": [
        (rb"\{(?i:pbkdf2_sha256)\}", _old_389_directory),
        (rb"\{pbkdf2@SpringSecurity_v5_8\}", _spring(310_000, 16)),
        (rb"\{pbkdf2\}[0-9a-fA-F]{96}", _spring(310_000, 16)),
        (rb"AQAAAA[E-H]" + ASPNET_AFTER_HASH, _aspnet_3),
        (rb"\$8\$(?!aes256-gcm\$)", _cisco),  # Junos's encrypted secrets have the same tag
        (rb"\{ssha256\}\d\d\$", _aix(32)),
    ],
    b"sha384": [],
    b"sha512": [
        (rb"AQAAAA[I-L]" + ASPNET_AFTER_HASH, _aspnet_3),
        (rb"\$ml\$", _macos),
        (rb"grub\.pbkdf2\.sha512\.", _grub),
        (rb"\$7\$\d{1,10}\$", _in_base64(64)),  # scrypt's has at least 11 characters in this place
        (rb"\$sha512\$\d{1,10}\$[+/0-9A-Za-z]{22}==\$", _in_base64(16)),
        (rb"\{ssha512\}\d\d\$", _aix(64)),
    ],
}


def _spellings(name: bytes) -> list[Translated]:
    """Return the spellings of PBKDF2 with this hash: those that can name any hash, and its products'."""

    def spelling(start: bytes, read: Callable[[bytes], Fields], fields: int = 1) -> Translated:
        def translate(text: bytes) -> bytes:
            rounds, salt, key = read(text)
            return b"%b:%d:%b:%b" % (name, rounds, base64.b64encode(salt), base64.b64encode(key))

        return Translated(start, translate, fields)

    return [
        spelling(rb"pbkdf2:%b:\d+\$" % name, _werkzeug, fields=3),
        spelling(rb"pbkdf2\(\d+,[1-9]\d{0,3},%b\)\$" % name, _web2py),
        spelling(rb":pbkdf2:%b:\d+:[1-9]\d{0,3}:" % name, _mediawiki, fields=7),
        spelling(rb"\$pbkdf2-%b\$i=" % name, _phc),
        spelling(rb"\{(?i:pbkdf2-%b)\}" % name, _ldap),
        *(spelling(start, read) for start, read in _PRODUCTS[name]),
    ]


SPELLINGS = {f"pbkdf2-{name.decode()}": _spellings(name) for name in _PRODUCTS}
