"""vBulletin: MD5 of the password's MD5, in hexadecimal, and the salt."""

from __future__ import annotations

import hashlib

from ...compiler import Bytes, hex_digits
from ...primitives.md5 import md5
from ..definition import Format, Salt
from ..record import Numbers
from ..spellings import Bare, Prefixed
from ..strength import fast_hash


def _compute(password: Bytes, salt: Salt) -> Bytes:
    return md5(hex_digits(md5(password)), salt.data)


def _reference(password: bytes, salt: bytes, _: Numbers) -> bytes:
    return hashlib.md5(hashlib.md5(password).hexdigest().encode() + salt).digest()


FORMATS = [
    Format(
        name="vbulletin",
        mode=2611,
        aliases=(2711,),
        title="vBulletin, md5(md5(password) + salt)",
        spellings=[Bare(salted=True), Prefixed(b"$dynamic_6$")],
        strength=fast_hash(salted=True),
        compute=_compute,
        digest_size=16,
        reference=_reference,
        kernel_hints=md5.kernel_hints,
        longest_salt=256,
        cost=lambda _: 2.5,
        sample_salt=b"x7!",
        example=b"99d6014e9a47ea1918348cb9c8b4b2f4:x7!",
        limits="salt up to 256 bytes",
    )
]
