"""The locks on Excel's sheets and workbooks, after ECMA-376 part 1, 18.2.29, and [MS-OFFCRYPTO] 2.3.7.1.

They encrypt nothing, and only keep Excel from editing. A line is `$office$2016$0$spin count$salt$hash`, in base 64, for
SHA-512. keysift's own lines name another hash in place of the 0, and `$office$97$` comes before the old 16-bit hash.
That is written in 16 digits, since a potfile's entries are found by a long run of them.
"""

from __future__ import annotations

import base64
import functools
import hashlib

from ....compiler import Array, Bytes, Var, Word, long_loop, loop, select, word
from ....native.packing import PasswordRules
from ....primitives.merkle import Hash
from ....primitives.sha1 import sha1
from ....primitives.sha2 import sha256, sha384, sha512
from ... import parsing, references
from ...definition import Confirmed, Format, Salt, first_of
from ...either import matches_either
from ...record import Numbers, Record
from ...spellings import Tagged
from ...strength import Strength, least_rounds
from .ooxml import LONGEST_SALT, MOST_SPINS, USUAL_SPINS

HASHES = {hash_.name: hash_ for hash_ in (sha512, sha1, sha256, sha384)}
LEGACY, LEGACY_TAG, LEGACY_KEY = "office-sheet-16bit", b"$office$97$" + 12 * b"0", 0xCE4B
SIGN = 0x7F00  # what a byte's sign adds to 15 bits


def format_name(hash_: Hash) -> str:
    return "office-sheet" if hash_ is sha512 else f"office-sheet-{hash_.name}"


def _tag(hash_: Hash) -> bytes:
    return b"$office$2016$%b$" % (b"0" if hash_ is sha512 else hash_.name.encode())


def line(hash_: Hash, spins: int, salt: bytes, digest: bytes) -> bytes:
    return _tag(hash_) + b"%d$%b$%b" % (spins, base64.b64encode(salt), base64.b64encode(digest))


def legacy_line(number: int) -> bytes:
    return LEGACY_TAG + b"%04x" % number


def parse(hash_: Hash, text: bytes) -> Record:
    spins, salt, digest = parsing.split(text.removeprefix(_tag(hash_)), b"$", "a spin count", "a salt", "a hash")
    return Record(
        parsing.from_base64(digest, "hash", hash_.size),
        parsing.limited(parsing.from_base64(salt, "salt"), "salt", LONGEST_SALT),
        (parsing.number(spins, "spin count", 0, MOST_SPINS),),
    )


def _compute(hash_: Hash, password: Bytes, salt: Salt) -> Bytes:
    latest = Array.of(hash_.words(hash_(salt.data, password)))
    for i in long_loop(salt.numbers[0]):
        latest.write(hash_.words(hash_(hash_.digest(latest.all()), Bytes.of_words([i]))))
    return hash_.digest(latest.all())


def _reference(hash_: Hash, password: bytes, salt: bytes, numbers: Numbers) -> bytes:
    new = getattr(hashlib, hash_.name)
    latest: bytes = new(salt + references.utf16(password)).digest()
    for i in range(numbers[0]):
        latest = new(latest + i.to_bytes(4, "little")).digest()
    return latest


def _turned(state: Word) -> Word:
    return state >> 14 & 1 | state << 1 & 0x7FFF


def _compute_legacy(password: Bytes, _: Salt) -> Bytes:
    """Hash one byte of each UTF-16 unit, from the last: its low byte, or its high one if that is zero.

    Some programs take the bytes as signed, so there are two results. They are equal for ASCII.
    """
    text, count, unsigned, signed = password.in_array(), word(password.length) >> 1, Var(0), Var(0)
    for i in loop(count):
        low, high = (text.byte(2 * (count - 1 - i) + half) for half in (0, 1))
        byte = select(low != 0, low, high)
        unsigned.value = _turned(unsigned.value) ^ byte
        signed.value = _turned(signed.value) ^ byte ^ (byte >> 7) * SIGN
    return Bytes.of_words([_turned(state.value) ^ count ^ LEGACY_KEY for state in (unsigned, signed)])


def _legacy_hashes(password: bytes, _salt: bytes, _: Numbers) -> list[bytes]:
    text, hashes = references.utf16(password), []
    for sign in (0, SIGN):
        total = LEGACY_KEY ^ len(text) // 2
        for place, byte in enumerate((low or high for low, high in zip(text[::2], text[1::2], strict=True)), 1):
            shifted = (byte | sign * (byte > 0x7F)) << place % 15
            total ^= shifted & 0x7FFF | shifted >> 15
        hashes.append(total.to_bytes(4, "little"))
    return list(dict.fromkeys(hashes))


def _parse_legacy(text: bytes) -> Record:
    return Record(parsing.from_hex(text.removeprefix(LEGACY_TAG), "hash", 2)[::-1] + bytes(2))


def _format(hash_: Hash, spins: int, digest: bytes) -> Format:
    return Format(
        name=format_name(hash_),
        mode=25300 if hash_ is sha512 else None,
        title=f"Excel 2013 and later, sheet or workbook lock with {hash_.title}",
        spellings=[Tagged(_tag(hash_).replace(b"$", rb"\$"), functools.partial(parse, hash_))],
        strength=least_rounds(USUAL_SPINS),
        cost_names=("rounds",),
        compute=functools.partial(_compute, hash_),
        digest_size=hash_.size,
        reference=functools.partial(_reference, hash_),
        password_rules=PasswordRules(utf16=True, by_length=False),
        kernel_hints=hash_.kernel_hints,
        longest_salt=LONGEST_SALT,
        slow=True,
        cost=lambda numbers: hash_.cost * (numbers[0] + 1),
        sample_salt=b"saltsaltsaltsalt",
        cheapest=(3,),
        usual=(USUAL_SPINS,),
        example=_tag(hash_) + b"%d$c2FsdHNhbHRzYWx0c2FsdA==$%b" % (spins, digest),
        limits=f"spin count up to {MOST_SPINS:,}; salt up to {LONGEST_SALT} bytes",
    )


FORMATS = [
    _format(
        sha512, USUAL_SPINS, b"M4ysM9WkohtUtNKOla6P3wtAlenhkKtRF87NYJ/LWxn6YibhOnZO8nRy5rEO2PYoNC9txTVdE/sxpAyHBeTYyg=="
    ),
    _format(sha1, 1000, b"8ECioxAPCEzcr7uXDylZz3W9Ads="),
    _format(sha256, 1000, b"1SAFm41Duy7bF8Ww1YuIlz5f2S5lCybXbqHrc5iRWqk="),
    _format(sha384, 1000, b"e0hjICw4CpT8B1PzIuMf6t8bPGp81+NDyrcfVMWXIO35oSK5oxDgHidW59je9uzb"),
    Format(
        name=LEGACY,
        title="Excel 97 to 2010, sheet or workbook lock of 16 bits",
        spellings=[Tagged(rb"\$office\$97\$0{12}", _parse_legacy)],
        strength=Strength("weak", "A hash of 16 bits, which countless passwords fit."),
        compute=_compute_legacy,
        digest_size=4,
        reference=first_of(_legacy_hashes),
        matches=matches_either,
        samples=_legacy_hashes,
        check=Confirmed(lambda password, text: _parse_legacy(text).digest in _legacy_hashes(password, b"", ())),
        identity=bytes.lower,
        password_rules=PasswordRules(utf16=True),
        example=LEGACY_TAG + b"d459",
        limits="many passwords fit each hash",
    ),
]
