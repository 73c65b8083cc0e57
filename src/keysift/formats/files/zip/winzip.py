"""WinZip's AES encryption: `$zip2$*0*strength*0*salt*verifier*length*data*mac*$/zip2$`.

PBKDF2 gives the cipher's key, the MAC's key, and two bytes of verifier. A kernel derives only the block that holds
the verifier, and the host checks the MAC.
"""

from __future__ import annotations

import functools
import hashlib
import hmac
from typing import NamedTuple

from ....compiler import Bytes
from ....errors import Unprovable
from ....native.packing import PasswordRules
from ....primitives.hmac import Hmac, pbkdf2_block
from ....primitives.sha1 import sha1
from ... import parsing
from ...definition import Filter, Format, Salt
from ...record import BadHash, Numbers, Record
from ...spellings import Tagged
from ...strength import OUTDATED_LOCK
from ..unpacking import Pieces

ROUNDS, VERIFIER, MAC = 1000, 2, 10


class Keys(NamedTuple):
    """The keys and the verifier that a password gives."""

    cipher: bytes
    mac: bytes
    verifier: bytes


class Sealed(NamedTuple):
    """An encrypted member."""

    strength: int  # 1 to 3, for AES-128 to AES-256
    salt: bytes
    verifier: bytes
    length: int
    data: bytes  # empty if it is too long for a line
    mac: bytes

    def spell(self) -> bytes:
        fields = f"{self.salt.hex()}*{self.verifier.hex()}*{self.length:x}*{self.data.hex()}*{self.mac.hex()}"
        return f"$zip2$*0*{self.strength}*0*{fields}*$/zip2$".encode()

    def keys(self, password: bytes) -> Keys | None:
        """Return the password's keys, or None if the verifier refuses it."""
        keys = _derive(password, self.salt, (ROUNDS, self.strength))
        return keys if keys.verifier == self.verifier else None

    def has_mac(self, keys: Keys, data: Pieces) -> bool:
        mac = hmac.new(keys.mac, digestmod="sha1")
        for piece in data:
            mac.update(piece)
        return mac.digest()[:MAC] == self.mac


def salt_size(strength: int) -> int:
    return 4 + 4 * strength


def _derive(password: bytes, salt: bytes, numbers: Numbers) -> Keys:
    size = 2 * salt_size(numbers[1])
    keys = hashlib.pbkdf2_hmac("sha1", password, salt, numbers[0], 2 * size + VERIFIER)
    return Keys(keys[:size], keys[size:-VERIFIER], keys[-VERIFIER:])


def _compute(password: Bytes, salt: Salt) -> Bytes:
    (rounds, strength), mac = salt.numbers, Hmac(sha1, password)
    block = pbkdf2_block(mac, salt.data, Bytes.of_words([strength + 1], big_endian=True), rounds)
    return Bytes.of_words([block.at(4 - strength)], VERIFIER)


@functools.lru_cache(maxsize=16)
def _read(text: bytes) -> Sealed:
    if not text.endswith(b"*$/zip2$"):
        raise BadHash("it is cut short: it should end in *$/zip2$")
    fields = text.split(b"*")
    if fields[7:8] == [b"ZFILE"]:  # John's pointer into an archive, in place of long data
        fields[7:-2] = [b""]
    if len(fields) != 10:
        raise BadHash(f"{len(fields)} fields between '*' where there should be 10")
    _, _, strength_, _, salt, verifier, length_, data, mac, _ = fields
    strength, length = (
        parsing.number(strength_, "strength", 1, 3),
        parsing.hex_number(length_, "data length", 0, 1 << 63),
    )
    if data and len(data) != 2 * length:
        raise BadHash(f"the data has {len(data)} characters; it should have {2 * length}")
    return Sealed(
        strength,
        parsing.from_hex(salt, "salt", salt_size(strength)),
        parsing.from_hex(verifier, "verifier", VERIFIER),
        length,
        parsing.from_hex(data, "data"),
        parsing.from_hex(mac, "MAC", MAC),
    )


def _parse(text: bytes) -> Record:
    sealed = _read(text)
    return Record(sealed.verifier, sealed.salt, (ROUNDS, sealed.strength))


def _confirm(password: bytes, text: bytes) -> bool:
    sealed = _read(text)
    if (keys := sealed.keys(password)) is None:
        return False
    if len(sealed.data) < sealed.length:
        raise Unprovable("the line lacks the data that the MAC covers; give keysift the archive itself")
    return sealed.has_mac(keys, [sealed.data])


FORMATS = [
    Format(
        name="winzip-aes",
        mode=13600,
        title="ZIP with WinZip AES",
        spellings=[Tagged(rb"\$zip2\$", _parse)],
        strength=OUTDATED_LOCK,
        cost_names=("rounds", "key_strength"),
        compute=_compute,
        digest_size=VERIFIER,
        reference=lambda password, salt, numbers: _derive(password, salt, numbers).verifier,
        check=Filter(_confirm),
        password_rules=PasswordRules(by_length=False),
        kernel_hints=sha1.kernel_hints,
        longest_salt=salt_size(3),
        slow=True,
        cost=lambda numbers: 2 * sha1.cost * (numbers[0] + 2),
        sample_salt=b"saltsaltsaltsalt",
        cheapest=(3, 3),
        usual=(ROUNDS, 3),
        example=b"$zip2$*0*3*0*f714f9844ee74c181cc02cd45c49ffe9*d7e4*7*e10bc6130b658e*3be16a0fbab1b4fdc5a5*$/zip2$",
        limits="AES-128, AES-192 and AES-256",
    )
]
