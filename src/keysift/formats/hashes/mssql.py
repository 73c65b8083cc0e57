"""Microsoft SQL Server: a version, four bytes of salt, and the digest of the password in UTF-16 and the salt.

SQL Server 2000 adds a second digest, of the password in upper case. That one is searched, as it fits every casing.
SQL Server 2025 has PBKDF2 in the digest's place.
"""

from __future__ import annotations

import dataclasses
import hashlib

from ...compiler import Bytes
from ...native.packing import PasswordRules
from ...primitives.capitals import capital, upper_utf16
from ...primitives.hmac import pbkdf2
from ...primitives.merkle import Hash
from ...primitives.sha1 import sha1
from ...primitives.sha2 import sha512
from .. import parsing, references
from ..definition import Format, Salt
from ..record import Numbers, Record
from ..spellings import Tagged
from ..strength import Strength, fast_hash

SALT_SIZE, ROUNDS = 4, 100_000
# A bare digest, whose length is a multiple of 8 digits, may begin with the same four as a version.
NOT_A_DIGEST = rb"(?![0-9A-Fa-f]{4}(?:[0-9A-Fa-f]{8})*+(?![0-9A-Fa-f]))"
IGNORES_CASE = Strength("weak", "Quick to guess at, and also stored in upper case.")


def _spelling(version: bytes, hash_: Hash, digests: int = 1, numbers: Numbers = ()) -> Tagged:
    def parse(text: bytes) -> Record:
        salt = parsing.from_hex(text[6:14], "salt", SALT_SIZE)
        return Record(parsing.from_hex(text[14:], "digest", hash_.size * digests)[-hash_.size :], salt, numbers)

    return Tagged(rb"0[xX]" + version + NOT_A_DIGEST, parse)


def _pbkdf2_reference(password: bytes, salt: bytes, numbers: Numbers) -> bytes:
    return hashlib.pbkdf2_hmac("sha512", references.utf16(password), salt, numbers[0])


def _mssql(year: int, mode: int, version: bytes, hash_: Hash, example: bytes) -> Format:
    in_capitals = year == 2000

    def compute(password: Bytes, salt: Salt) -> Bytes:
        return hash_(upper_utf16(password) if in_capitals else password, salt.data)

    def reference(password: bytes, salt: bytes, _: Numbers) -> bytes:
        hashed = "".join(map(capital, password.decode())).encode() if in_capitals else password
        return references.digest(hash_.name, references.utf16(hashed) + salt)

    return Format(
        name=f"mssql{year}",
        mode=mode,
        title=f"Microsoft SQL Server {year}",
        spellings=[_spelling(version, hash_, 1 + in_capitals)],
        strength=IGNORES_CASE if in_capitals else fast_hash(salted=True),
        compute=compute,
        digest_size=hash_.size,
        reference=reference,
        password_rules=PasswordRules(utf16=True),
        kernel_hints=hash_.kernel_hints,
        longest_salt=SALT_SIZE,
        cost=lambda _: hash_.cost,
        sample_salt=b"salt",
        example=example,
        limits="case doesn't count" * in_capitals,
    )


_MSSQL2012 = _mssql(
    2012,
    1731,
    b"0200",
    sha512,
    b"0x020073616C741367AAB5C142C970F82004D94783E5C6D77EAAAB4392DE7C3722C8746F4D45EE"
    b"BE4A660E4F63FC16C5F768ED4F2C85E867F74759A530E411F2C52C723B312FAF",
)
FORMATS = [
    _mssql(
        2000,
        131,
        b"0100",
        sha1,
        b"0x010073616C7414298E30ADFAD4345352D46DD83ECD8B71A4D6A190A0B94A3B99C5B3BB0E3AA3D92F98A43780E970",
    ),
    _mssql(2005, 132, b"0100", sha1, b"0x010073616C7414298E30ADFAD4345352D46DD83ECD8B71A4D6A1"),
    _MSSQL2012,
    dataclasses.replace(
        _MSSQL2012,
        name="mssql2025",
        mode=None,
        title="Microsoft SQL Server 2025",
        spellings=[_spelling(b"0300", sha512, numbers=(ROUNDS,))],
        strength=Strength("no_choice", "The strongest that SQL Server has: salted, and fairly slow to guess at."),
        cost_names=("rounds",),
        compute=lambda password, salt: pbkdf2(sha512, password, salt.data, salt.numbers[0], sha512.size),
        reference=_pbkdf2_reference,
        password_rules=PasswordRules(utf16=True, by_length=False),
        slow=True,
        cost=lambda numbers: 2 * sha512.cost * (numbers[0] + 2),
        cheapest=(3,),
        usual=(ROUNDS,),
        example=b"0x030073616C7446CD104E42207D1EFEA7E655D14402CD5FB7496D7B290A6EC15B414AE79FCAD4B1"
        b"4684AF1958681DD90A3C82E19C3326AAF54DAD7FC31FD94D22B1973BA0D563",
    ),
]
