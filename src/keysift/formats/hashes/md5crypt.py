"""Poul-Henning Kamp's MD5-based crypt, and Apache's and AIX's, which differ only in the tag that they hash."""

from __future__ import annotations

import dataclasses
import functools
import hashlib
import re

from ...compiler import Bytes, Var, join, loop_while, select, word
from ...primitives.md5 import md5
from ...primitives.merkle import Stream
from .. import parsing, references
from ..definition import Format, Salt
from ..record import Numbers, Record
from ..spellings import CRYPT_LABEL, Tagged, Wrapper
from ..strength import MD5_BASED
from .crypt_rounds import stretch

ORDER = (12, 6, 0, 13, 7, 1, 14, 8, 2, 15, 9, 3, 5, 10, 4, 11)
ROUNDS, LONGEST_SALT = 1000, 8


def _compute(tag: bytes, password: Bytes, setting: Salt) -> Bytes:
    password, salt = password.copy(), setting.data.copy()
    stream = Stream(md5, 2 * password.capacity + 16)
    stream.update(join(password, tag, salt, md5(password, salt, password).cycled(password.length, password.capacity)))
    first, bits = password.words(1)[0] & 0xFF, Var(word(password.length))
    with loop_while(lambda: bits.value != 0):
        stream.update(Bytes.of_words([select(bits.value & 1 == 1, 0, first)], 1))
        bits.value >>= 1
    return stretch(md5, stream.digest(), password, salt, ROUNDS)


def _aix_reference(password: bytes, salt: bytes, _: Numbers) -> bytes:
    """Compute md5crypt without a tag, with hashlib. Libraries always hash one."""
    alternate, length = hashlib.md5(password + salt + password).digest(), len(password)
    by_bits = b"".join(b"\0" if length >> bit & 1 else password[:1] for bit in range(length.bit_length()))
    latest = hashlib.md5(password + salt + (alternate * length)[:length] + by_bits).digest()
    for i in range(ROUNDS):
        middle = salt * (i % 3 != 0) + password * (i % 7 != 0)
        latest = hashlib.md5(password + middle + latest if i % 2 else latest + middle + password).digest()
    return latest


def _parse(tag: bytes, text: bytes) -> Record:
    salt, digest = parsing.split(text.removeprefix(tag), b"$", "a salt", "a digest")
    return Record(parsing.from_crypt64(digest, "digest", ORDER), parsing.limited(salt, "salt", LONGEST_SALT))


def _md5_crypt(name: str, mode: int, title: str, tag: bytes, scheme: str, example: bytes) -> Format:
    parse = functools.partial(_parse, tag)
    return Format(
        name=name,
        mode=mode,
        title=f"{title}, {tag.decode()}",
        spellings=[Tagged(re.escape(tag), parse), CRYPT_LABEL],
        strength=MD5_BASED,
        compute=lambda password, salt: _compute(tag, password, salt),
        digest_size=16,
        reference=lambda password, salt, _: parse(references.crypt(scheme, password, salt)).digest,
        kernel_hints=md5.kernel_hints,
        longest_salt=LONGEST_SALT,
        slow=True,
        cost=lambda _: 1.3 * ROUNDS,
        sample_salt=b"saltsalt",
        example=example,
        limits=f"salt up to {LONGEST_SALT} bytes",
    )


_MD5CRYPT = _md5_crypt("md5crypt", 500, "md5crypt", b"$1$", "md5_crypt", b"$1$saltsalt$zX9hJioP5YWnvoi52dN141")
FORMATS = [
    _MD5CRYPT,
    _md5_crypt("apr1", 1600, "Apache MD5", b"$apr1$", "apr_md5_crypt", b"$apr1$saltsalt$dCvY/UB46vl73io..oOOH0"),
    dataclasses.replace(
        _MD5CRYPT,
        name="aix-smd5",
        mode=6300,
        title="AIX MD5, {smd5}",
        spellings=[Tagged(rb"\{smd5\}[^$:]*\$", functools.partial(_parse, b"{smd5}")), CRYPT_LABEL],
        compute=lambda password, salt: _compute(b"", password, salt),
        reference=_aix_reference,
        example=b"{smd5}saltsalt$Vyx5LYIqiLkV9CmXlRVEb/",
    ),
]
SPELLINGS = {"md5crypt": [Wrapper(rb"\{(?i:md5)\}(?=\$1\$)")]}  # Dovecot's
