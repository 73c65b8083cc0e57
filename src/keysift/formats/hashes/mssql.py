"""Microsoft SQL Server: a version, four bytes of salt, and the digest of the password in UTF-16 and the salt.

SQL Server 2000 adds a second digest, of the password in upper case. That one is searched, as it fits every casing.
"""

from __future__ import annotations

from ...compiler import Bytes
from ...native.packing import PasswordRules
from ...primitives.capitals import capital, upper_utf16
from ...primitives.merkle import Hash
from ...primitives.sha1 import sha1
from ...primitives.sha2 import sha512
from .. import parsing, references
from ..definition import Format, Salt
from ..record import Numbers, Record
from ..spellings import Tagged
from ..strength import Strength, fast_hash

SALT_SIZE = 4
# A bare digest, whose length is a multiple of 8 digits, may begin with the same four as a version.
NOT_A_DIGEST = rb"(?![0-9A-Fa-f]{4}(?:[0-9A-Fa-f]{8})*+(?![0-9A-Fa-f]))"
IGNORES_CASE = Strength("weak", "Quick to guess at, and also stored in upper case.")


def _mssql(year: int, mode: int, version: bytes, hash_: Hash, example: bytes) -> Format:
    in_capitals = year == 2000

    def parse(text: bytes) -> Record:
        salt = parsing.from_hex(text[6:14], "salt", SALT_SIZE)
        digests = parsing.from_hex(text[14:], "digest", hash_.size * (1 + in_capitals))
        return Record(digests[-hash_.size :], salt)

    def compute(password: Bytes, salt: Salt) -> Bytes:
        return hash_(upper_utf16(password) if in_capitals else password, salt.data)

    def reference(password: bytes, salt: bytes, _: Numbers) -> bytes:
        hashed = "".join(map(capital, password.decode())).encode() if in_capitals else password
        return references.digest(hash_.name, references.utf16(hashed) + salt)

    return Format(
        name=f"mssql{year}",
        mode=mode,
        title=f"Microsoft SQL Server {year}",
        spellings=[Tagged(rb"0[xX]" + version + NOT_A_DIGEST, parse)],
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


FORMATS = [
    _mssql(
        2000,
        131,
        b"0100",
        sha1,
        b"0x010073616C7414298E30ADFAD4345352D46DD83ECD8B71A4D6A190A0B94A3B99C5B3BB0E3AA3D92F98A43780E970",
    ),
    _mssql(2005, 132, b"0100", sha1, b"0x010073616C7414298E30ADFAD4345352D46DD83ECD8B71A4D6A1"),
    _mssql(
        2012,
        1731,
        b"0200",
        sha512,
        b"0x020073616C741367AAB5C142C970F82004D94783E5C6D77EAAAB4392DE7C3722C8746F4D45EE"
        b"BE4A660E4F63FC16C5F768ED4F2C85E867F74759A530E411F2C52C723B312FAF",
    ),
]
