"""The portable hashes of phpass, as WordPress ($P$) and phpBB ($H$) store them."""

from __future__ import annotations

import dataclasses

from ...compiler import Array, Bytes, hex_digits, long_loop
from ...primitives.md5 import md5
from ...primitives.merkle import Padded
from .. import parsing, references
from ..definition import Format, Salt
from ..record import BadHash, Numbers, Record
from ..spellings import Tagged
from ..strength import MD5_BASED

TAG = rb"\$[PH]\$"
SALT_SIZE = 8
LOWEST_COST, HIGHEST_COST = 7, parsing.MOST_ROUNDS.bit_length() - 1  # the cost is the logarithm of the rounds


def _compute(password: Bytes, salt: Salt) -> Bytes:
    latest, message = Array.of(md5(salt.data, password).words()), Padded(md5, bytes(md5.size), password)
    for _ in long_loop(1 << salt.numbers[0]):
        latest.write(message.digest(head=latest.all()).words())
    return md5.digest(latest.all())


def _parse(text: bytes) -> Record:
    if len(text) != 34:
        raise BadHash(f"it has {len(text)} characters; it should have 34")
    parsing.check_letters(text[3:4], "cost", parsing.CRYPT64)
    cost = parsing.number(b"%d" % parsing.CRYPT64.index(text[3]), "cost", LOWEST_COST, HIGHEST_COST)
    return Record(parsing.from_crypt64(text[12:], "digest", range(md5.size)), text[4:12], (cost,))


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
FORMATS = [
    _PHPASS,
    dataclasses.replace(
        _PHPASS,
        name="phpass-md5",
        mode=35700,
        title="phpass of the password's MD5 in hex; Drupal's U$P$ U$H$",
        spellings=[Tagged(TAG, _parse, by_default=False), Tagged(b"U" + TAG, lambda text: _parse(text[1:]))],
        compute=lambda password, salt: _compute(hex_digits(md5(password)), salt),
        reference=lambda password, *setting: _reference(references.digest("md5", password).hex().encode(), *setting),
        example=b"$P$9saltsaltobNMZ2u6YUw7j7pJfK.Wm/",
    ),
]
