"""The traditional Unix crypt: 25 encryptions of zero, by a DES that a 12-bit salt alters."""

from __future__ import annotations

import re

from ...compiler import Bytes, Word, select
from ...primitives import des
from .. import parsing, references
from ..bitsliced import Bitsliced
from ..definition import Salt
from ..record import Numbers, Record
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


FORMATS = [
    Bitsliced(
        name="descrypt",
        mode=1500,
        title="Traditional Unix crypt, DES",
        spellings=[Tagged(PATTERN, _parse, lookalike=Lookalike(WORDS, LIKE_A_WORD)), CRYPT_LABEL, DJANGO_LABEL],
        strength=Strength("weak", "Reads only 8 characters, and is quick to guess at."),
        compute=lambda password, _: Bytes.of_words(password.words(2)),
        key_bits=[(byte, bit) for byte in range(KEY_BYTES) for bit in range(6, -1, -1)],
        salt_bits=_salt_bits,
        cipher=lambda keys, salt: des.encrypt(keys, 0, 25, salt),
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
]
