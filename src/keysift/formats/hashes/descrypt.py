"""The traditional Unix crypt: 25 encryptions of zero, by a DES that a 12-bit salt alters.

bigcrypt and crypt16 add 11 characters for each further 8 bytes of the password. Their kernels test the first 8 bytes,
and the host the rest. OpenLDAP's `{CRYPT}` is bigcrypt by default, if the system's crypt is libxcrypt.
"""

from __future__ import annotations

import dataclasses
import re

from ...compiler import Bytes, Word, select
from ...primitives import des
from .. import parsing, references
from ..bitsliced import Bitsliced
from ..definition import Filter, Format, Salt
from ..record import BadHash, Numbers, Record
from ..spellings import CRYPT_LABEL, Lookalike, Tagged, Wrapper
from ..strength import Strength

KEY_BYTES = 8
# There is no tag, so the whole hash must match. Its last character holds only four bits.
PATTERN = rb"[./0-9A-Za-z]{12}[.26AEIMQUYcgkosw](?![^:\s])"
UNTAGGED_CRYPT = re.compile(rb"[./0-9A-Za-z]{13}")  # a hash, or a damaged one
# About one real hash in a thousand looks like this too; it is reported, and -m takes it.
WORDS = rb"(?:[A-Z]?[a-z]{3,}+[./]?)++\d*+|[a-z]\.[a-z]++\d*+|[A-Z]++\d*+|[0-9a-f]++|[0-9A-F]++|[a-z./]++"
LIKE_A_WORD = "13 characters that read as a word or a number; if they are a hash, give -m descrypt"
DJANGO_LABEL = Wrapper(rb"crypt\$[^$:]*\$(?=[./0-9A-Za-z]{13})")
PIECE = rb"[./0-9A-Za-z]{10}[.26AEIMQUYcgkosw]"
LIKE_A_TOKEN = Lookalike(rb".*", "characters that may be any token; if they are a hash, give -m bigcrypt or crypt16")


def _salt_bits(salt: Salt) -> list[Word]:
    def value(letter: Word) -> Word:
        return letter - select(letter >= ord("a"), 59, select(letter >= ord("A"), 53, 46))

    letters = salt.data.words(1)[0]
    return [value(letter) >> bit & 1 for letter in (letters & 0xFF, letters >> 8) for bit in range(6)]


def _parse(text: bytes) -> Record:
    parsing.check_letters(text, "hash", parsing.CRYPT64, 13)
    return Record(parsing.from_base64(text[2:], "digest", 8, parsing.CRYPT64), text[:2])


def _reference(password: bytes, salt: bytes, _: Numbers) -> bytes:
    return _parse(references.crypt("des_crypt", password[:KEY_BYTES], salt)).digest


_DESCRYPT = Bitsliced(
    name="descrypt",
    mode=1500,
    title="Traditional Unix crypt, DES",
    spellings=[Tagged(PATTERN, _parse, lookalike=Lookalike(WORDS, LIKE_A_WORD)), CRYPT_LABEL, DJANGO_LABEL],
    strength=Strength("weak", "Reads only 8 characters, and is quick to guess at."),
    compute=lambda password, _: Bytes.of_words(password.words(2)),
    key_bits=des.LOW_BITS,
    salt_bits=_salt_bits,
    cipher=lambda keys, salt, _: des.encrypt(keys, 0, 25, salt),
    digest_size=8,
    reference=_reference,
    kernel_hints=des.KERNEL_HINTS,
    longest_salt=2,
    cost=lambda _: 14,
    sample_salt=b"k5",
    example=b"k5GPz33/v1fSw",
    limits="7 bits of each byte count",
    truncates=KEY_BYTES,
)


def _longer(name: str, title: str, rounds: int, pieces: range, example: bytes) -> Format:
    """Return a format that hashes this many pieces of 8 bytes, the first with this many encryptions."""

    def parse(text: bytes) -> Record:
        if len(text) not in (2 + 11 * count for count in pieces):
            raise BadHash(f"it has {len(text)} characters; it should have 2 of salt, and 11 for each piece")
        return _parse(text[:13])

    def crypt(password: bytes, salt: bytes) -> bytes:
        return references.crypt(name, password[: KEY_BYTES * pieces[-1]], salt)

    def confirm(password: bytes, text: bytes) -> bool:
        return b"\0" not in password and crypt(password, text[:2]) == text

    # Hex digits alone are a digest, and after "md5" they are PostgreSQL's.
    start = rb"(?!(?:md5)?[0-9A-Fa-f]++(?![^:\s]))[./0-9A-Za-z]{2}(?:%b){2,%d}(?![^:\s])" % (PIECE, pieces[-1])
    return dataclasses.replace(
        _DESCRYPT,
        name=name,
        mode=None,
        title=title,
        spellings=[
            Tagged(rb"[./0-9A-Za-z]{13,}+(?![^:\s])", parse, by_default=False),
            Tagged(start, parse, lookalike=LIKE_A_TOKEN),
            CRYPT_LABEL,
        ],
        strength=Strength("weak", "Cuts the password into pieces of 8 characters, each quick to guess at."),
        cipher=lambda keys, salt, _: des.encrypt(keys, 0, rounds, salt),
        reference=lambda password, salt, _: parse(crypt(password[:KEY_BYTES], salt)).digest,
        check=Filter(confirm),
        example=example,
        truncates=KEY_BYTES * pieces[-1],
    )


FORMATS = [
    _DESCRYPT,
    _longer("bigcrypt", "bigcrypt, DES in pieces", 25, range(1, 17), _DESCRYPT.example),
    _longer("crypt16", "Ultrix crypt16, DES in two pieces", 20, range(2, 3), b"k5kJBDIA/pjbgbN0TJDAJGiw"),
]
