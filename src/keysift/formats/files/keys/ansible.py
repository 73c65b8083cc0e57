"""Ansible Vault 1.1 and 1.2. A line is `$ansible$0*0*salt*ciphertext*HMAC`."""

from __future__ import annotations

import hashlib
import hmac

from ....native.packing import PasswordRules
from ....primitives.hmac import Hmac, pbkdf2_block
from ....primitives.sha2 import sha256
from ... import parsing
from ...definition import Filter, Format
from ...record import Numbers, Record
from ...spellings import Tagged
from ...strength import least_rounds
from . import mac
from .examples import EXAMPLES

ROUNDS, LONGEST_SALT = 10_000, 256
MAC_KEY = b"\0\0\0\2"  # the number of its block. The others are the cipher's key and IV, which no check needs


def _fields(text: bytes) -> tuple[bytes, bytes, bytes]:
    _, _, salt, data, tag = parsing.split(text, b"*", "a tag", "a cipher", "a salt", "a ciphertext", "an HMAC")
    return (
        parsing.limited(parsing.from_hex(salt, "salt"), "salt", LONGEST_SALT),
        parsing.limited(parsing.from_hex(data, "ciphertext"), "ciphertext", mac.LONGEST_CONTENT),
        parsing.from_hex(tag, "HMAC", sha256.size),
    )


def _parse(text: bytes) -> Record:
    salt, data, tag = _fields(text)
    return Record(mac.packed(sha256, tag, data), salt, (ROUNDS, mac.device_blocks(sha256, len(data))))


def _tag(password: bytes, salt: bytes, rounds: int, data: bytes) -> bytes:
    return hmac.digest(hashlib.pbkdf2_hmac("sha256", password, salt, rounds, 64)[32:], data, "sha256")


def _reference(password: bytes, salt: bytes, numbers: Numbers) -> bytes:
    data = bytes(range(64))
    return mac.packed(sha256, _tag(password, salt, numbers[0], data), data)


def _confirm(password: bytes, text: bytes) -> bool:
    salt, data, tag = _fields(text)
    return _tag(password, salt, ROUNDS, data) == tag


FORMATS = [
    Format(
        name="ansible-vault",
        mode=16900,
        title="Ansible Vault",
        spellings=[Tagged(rb"\$ansible\$0\*0\*", _parse)],
        strength=least_rounds(600_000),
        cost_names=("rounds", "blocks"),
        compute=lambda password, salt: pbkdf2_block(Hmac(sha256, password), salt.data, MAC_KEY, salt.numbers[0]),
        digest_size=mac.digest_size(),
        reference=_reference,
        matches=lambda key, read: mac.matches(sha256, key, read),
        check=Filter(_confirm),
        password_rules=PasswordRules(by_length=False),
        longest_salt=LONGEST_SALT,
        slow=True,
        cost=lambda numbers: sha256.cost * (2 * numbers[0] + numbers[1] + 8),
        sample_salt=b"saltsalt" * 4,
        cheapest=(3, 2),
        usual=(ROUNDS, 2),
        example=EXAMPLES["ansible-vault"],
        limits=f"salt up to {LONGEST_SALT} bytes; {mac.LIMITS}",
    )
]
