"""The portable hashes of phpass, as WordPress ($P$) and phpBB ($H$) store them, and Drupal 7's with SHA-512 ($S$).

A `U` before the tag marks a hash that Drupal made from the MD5 that its version 6 stored.
"""

from __future__ import annotations

import dataclasses
import hashlib
from collections.abc import Sequence

from ...compiler import Array, Bytes, hex_digits, long_loop
from ...primitives.md5 import md5
from ...primitives.merkle import Hash, Padded
from ...primitives.sha2 import sha512
from .. import parsing, references
from ..definition import Format, Salt
from ..record import BadHash, Numbers, Record
from ..spellings import Tagged
from ..strength import MD5_BASED, of_rounds
from .pbkdf2 import LEAST_ROUNDS

TAG = rb"\$[PH]\$"
SALT_SIZE = 8
DRUPAL_DIGEST = 32  # bytes of SHA-512; the rest is cut off, but for two bits
LOWEST_COST, HIGHEST_COST = 7, parsing.MOST_ROUNDS.bit_length() - 1  # the cost is the logarithm of the rounds


def _compute(password: Bytes, salt: Salt, hash_: Hash = md5) -> Bytes:
    latest, message = Array.of(hash_(salt.data, password).words()), Padded(hash_, bytes(hash_.size), password)
    for _ in long_loop(1 << salt.numbers[0]):
        latest.write(message.digest(head=latest.all()).words())
    return Bytes.of_words(latest.all())


def _cost(text: bytes, length: int) -> int:
    if len(text) != length:
        raise BadHash(f"it has {len(text)} characters; it should have {length}")
    parsing.check_letters(text[3:4], "cost", parsing.CRYPT64)
    return parsing.number(b"%d" % parsing.CRYPT64.index(text[3]), "cost", LOWEST_COST, HIGHEST_COST)


def _parse(text: bytes) -> Record:
    cost = _cost(text, 34)
    return Record(parsing.from_crypt64(text[12:], "digest", range(md5.size)), text[4:12], (cost,))


def _parse_drupal(text: bytes) -> Record:
    cost = _cost(text, 55)
    digest = parsing.from_crypt64(text[12:] + b".", "digest", range(DRUPAL_DIGEST + 1))
    return Record(digest[:DRUPAL_DIGEST], text[4:12], (cost,))


def _drupal_reference(password: bytes, salt: bytes, numbers: Numbers) -> bytes:
    latest = salt
    for _ in range(1 + (1 << numbers[0])):
        latest = hashlib.sha512(latest + password).digest()
    return latest[:DRUPAL_DIGEST]


def _of_md5(plain: Format, mode: int | None, title: str, spellings: Sequence[Tagged], example: bytes) -> Format:
    """Return the format that gives the password's MD5, in hex, to another."""
    return dataclasses.replace(
        plain,
        name=f"{plain.name}-md5",
        mode=mode,
        title=title,
        spellings=spellings,
        compute=lambda password, salt: plain.compute(hex_digits(md5(password)), salt),
        reference=lambda password, *setting: plain.reference(hashlib.md5(password).hexdigest().encode(), *setting),
        example=example,
    )


def _reference(password: bytes, salt: bytes, numbers: Numbers) -> bytes:
    return _parse(references.crypt("phpass", password, salt, rounds=numbers[0])).digest


_PHPASS = Format(
    name="phpass",
    mode=400,
    title="phpass (WordPress, phpBB), $P$ $H$",
    spellings=[Tagged(TAG, _parse)],
    strength=MD5_BASED,
    cost_names=("cost",),
    compute=_compute,
    digest_size=md5.size,
    reference=_reference,
    kernel_hints=md5.kernel_hints,
    longest_salt=SALT_SIZE,
    slow=True,
    cost=lambda numbers: 1 << numbers[0],
    sample_salt=b"saltsalt",
    cheapest=(LOWEST_COST,),
    usual=(11,),
    example=b"$P$BsaltsaltVMO8YVeNsxJmHhBoHjqLM0",
    limits=f"cost {LOWEST_COST} to {HIGHEST_COST}",
)
_DRUPAL = dataclasses.replace(
    _PHPASS,
    name="drupal7",
    mode=7900,
    title="Drupal 7 to 10.0, $S$",
    spellings=[Tagged(rb"\$S\$", _parse_drupal)],
    strength=lambda costs: of_rounds(1 << costs["cost"], 2 * LEAST_ROUNDS["sha512"]),  # each is half of PBKDF2's
    compute=lambda password, salt: _compute(password, salt, sha512).prefix(DRUPAL_DIGEST),
    digest_size=DRUPAL_DIGEST,
    reference=_drupal_reference,
    kernel_hints=sha512.kernel_hints,
    cost=lambda numbers: sha512.cost * (1 << numbers[0]),
    usual=(14,),
    example=b"$S$DsaltsaltoZuIkcGKKU/j9EHpIT4PZGZAwpMifnqnkSSuVvgqR.I",
)
FORMATS = [
    _PHPASS,
    _of_md5(
        _PHPASS,
        35700,
        "phpass of the password's MD5 in hex; Drupal's U$P$ U$H$",
        [Tagged(TAG, _parse, by_default=False), Tagged(b"U" + TAG, lambda text: _parse(text[1:]))],
        b"$P$9saltsaltobNMZ2u6YUw7j7pJfK.Wm/",
    ),
    _DRUPAL,
    _of_md5(
        _DRUPAL,
        None,
        "Drupal 7 of the password's MD5 in hex, U$S$",
        [Tagged(rb"U\$S\$", lambda text: _parse_drupal(text[1:]))],
        b"U$S$DsaltsaltaCSgv.Avy5xyO82xn2ukSX/VD7z23tAY4YydgC1ncq2",
    ),
]
