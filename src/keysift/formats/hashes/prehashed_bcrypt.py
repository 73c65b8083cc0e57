"""bcrypt of a digest of the password. The digest is given to bcrypt as text, so every byte of the password counts."""

from __future__ import annotations

import base64
import dataclasses
import hashlib
import hmac
import re
from collections.abc import Callable, Sequence

from ...compiler import Bytes, Table, hex_digits
from ...primitives.hmac import Hmac
from ...primitives.md5 import md5
from ...primitives.merkle import Hash
from ...primitives.sha1 import sha1
from ...primitives.sha2 import sha256, sha384, sha512
from .. import parsing
from ..definition import Format
from ..record import BadHash, Record
from ..spellings import Tagged
from .bcrypt import ALPHABET, BCRYPT, TAG, parse, spelled_salt

WORDPRESS_KEY = b"wp-sha384"


def _in_base64(string: Bytes, alphabet: bytes = parsing.BASE64) -> Bytes:
    """Return a fixed string in base 64, with padding."""
    letters, words = Table(alphabet), []
    for start in range(0, string.capacity, 3):
        count = min(3, string.capacity - start)
        group = sum(string.byte(start + i) << 16 - 8 * i for i in range(count))
        characters = [letters[group >> 18 - 6 * i & 63] if i <= count else ord("=") for i in range(4)]
        words.append(sum(character << 8 * i for i, character in enumerate(characters)))
    return Bytes.of_words(words)


def _prehashed(
    name: str,
    mode: int | None,
    title: str,
    spellings: Sequence[Tagged],
    *,
    prehash: Callable[[Bytes, Bytes], Bytes],
    reference: Callable[[bytes, bytes], bytes],
    example: bytes,
) -> Format:
    """Return a format of this family. `prehash` and its `reference` make bcrypt's key of the password and the salt."""
    return dataclasses.replace(
        BCRYPT,
        name=name,
        mode=mode,
        title=title,
        spellings=spellings,
        compute=lambda password, salt: BCRYPT.compute(prehash(password, salt.data), salt),
        reference=lambda password, salt, numbers: BCRYPT.reference(reference(password, salt), salt, numbers),
        example=example,
        truncates=None,
    )


def _of_hex_digest(hash_: Hash, mode: int, example: bytes, *spellings: Tagged) -> Format:
    """Return bcrypt of a digest in hex. It is stored as plain bcrypt is, so only -m or a product's tag shows it."""
    return _prehashed(
        f"bcrypt-{hash_.name}",
        mode,
        f"bcrypt of the password's {hash_.title} in hex",
        [Tagged(TAG, parse, by_default=False), *spellings],
        prehash=lambda password, _: hex_digits(hash_(password)),
        reference=lambda password, _: hashlib.new(hash_.name, password).hexdigest().encode(),
        example=example,
    )


def _behind(label: bytes) -> Tagged:
    """Return the spelling that has this label before bcrypt's own."""
    return Tagged(re.escape(label) + TAG, lambda text: parse(text.removeprefix(label)))


def _passlib_hmac(password: Bytes, salt: Bytes) -> Bytes:
    """Return the password's HMAC in base 64. Its key is the salt as a hash spells it."""
    key = _in_base64(Bytes.of_words(salt.words(4)), ALPHABET).prefix(22)
    return _in_base64(Hmac(sha256, key)(password))


def _parse_passlib(text: bytes) -> Record:
    """Parse `$bcrypt-sha256$2b,cost$salt$digest`, or version 2, whose parameters are `v=2,t=2b,r=cost`."""
    _, costs, salt, digest = parsing.split(text[1:], b"$", "its name", "parameters", "a salt", "a digest")
    if (given := re.fullmatch(rb"(?:v=2,t=2b,r=|2[ab],)(\d+)", costs)) is None:
        raise BadHash("the parameters should be a variant of bcrypt and a cost")
    parsing.check_letters(salt, "salt", ALPHABET, 22)
    return parse(b"$2b$%b$%b%b" % (given[1], salt, digest))


FORMATS = [
    _of_hex_digest(md5, 25600, b"$2b$05$saltsaltsaltsaltsaltsOG6DeV97tN73mkeTJawYnua32iiNezza"),
    _of_hex_digest(sha1, 25800, b"$2b$05$saltsaltsaltsaltsaltsO5AYMpiYpOOapNIO7u0FAi.RUXJQ/sri"),
    _of_hex_digest(
        sha256, 30600, b"$2b$05$saltsaltsaltsaltsaltsO8CfpDNep2iOiQ/hbECTEfwl4W2/fsTa", _behind(b"bcrypt_sha256$")
    ),
    _of_hex_digest(sha512, 28400, b"$2b$05$saltsaltsaltsaltsaltsOa9EgHT87nsddBYO6whSzb6akWw8yJsm"),
    _prehashed(
        "passlib-bcrypt-v1",
        None,
        "passlib's bcrypt_sha256, version 1: bcrypt of SHA-256",
        [Tagged(rb"\$bcrypt-sha256\$2", _parse_passlib)],
        prehash=lambda password, _: _in_base64(sha256(password)),
        reference=lambda password, _: base64.b64encode(hashlib.sha256(password).digest()),
        example=b"$bcrypt-sha256$2b,5$saltsaltsaltsaltsaltsO$TVRENs.vadpsfBYNzUAxxR8gK3M2Xkq",
    ),
    _prehashed(
        "passlib-bcrypt-v2",
        30601,
        "passlib's bcrypt_sha256, version 2: bcrypt of HMAC-SHA256",
        [Tagged(rb"\$bcrypt-sha256\$v=", _parse_passlib)],
        prehash=_passlib_hmac,
        reference=lambda password, salt: base64.b64encode(hmac.digest(spelled_salt(salt), password, "sha256")),
        example=b"$bcrypt-sha256$v=2,t=2b,r=5$saltsaltsaltsaltsaltsO$OSn1eMTfKwSvG2fdISlU0y9OHtSQXcS",
    ),
    _prehashed(
        "wordpress-bcrypt",
        35500,
        "WordPress 6.8, $wp$: bcrypt of HMAC-SHA384",
        [_behind(b"$wp")],
        prehash=lambda password, _: _in_base64(Hmac(sha384, Bytes.of(WORDPRESS_KEY))(password)),
        reference=lambda password, _: base64.b64encode(hmac.digest(WORDPRESS_KEY, password, "sha384")),
        example=b"$wp$2y$05$saltsaltsaltsaltsaltsONCwue4JNuMb5NcEekkuz4TXtLb2b6pq",
    ),
]
