"""BitLocker's password protector, after the description of the BDE format that libbde publishes.

    $bitlocker$1$16$salt$rounds$12$nonce$60$MAC and encrypted key

A password is stretched into the key that opens the volume master key with AES-CCM. The salt is among a record's
numbers too, as those are the same in all lanes: so a group expands the second block of each round only once.
"""

from __future__ import annotations

import hashlib
import struct
from collections.abc import Callable
from typing import NamedTuple

from ....compiler import Array, Bytes, Value, Word, any_bits, join, long_loop, loop
from ....native.packing import PasswordRules
from ....primitives.aes import RolledAes
from ....primitives.sha2 import sha256
from ....primitives.xor import xor
from ... import parsing, references
from ...definition import Confirmed, Format, Salt
from ...record import BadHash, Numbers, Record
from ...spellings import Tagged
from ...strength import least_rounds

ROUNDS, SALT, NONCE, MAC, KEY_ENTRY = 1 << 20, 16, 12, 16, 44
NONCE_AT = (MAC + KEY_ENTRY) // 4  # in the words of a record's digest
COUNTER_FLAGS, MAC_FLAGS = b"\x02", b"\x3a"  # of CCM, for these sizes


class Protector(NamedTuple):
    """What a password is checked against."""

    salt: bytes
    rounds: int
    nonce: bytes
    sealed: bytes  # the MAC, and then the encrypted key

    @property
    def line(self) -> bytes:
        salt, nonce, sealed = (f"{len(each)}${each.hex()}" for each in (self.salt, self.nonce, self.sealed))
        return f"$bitlocker$1${salt}${self.rounds}${nonce}${sealed}".encode()


def _read(text: bytes) -> Protector:
    names = "a kind", "a size", "a salt", "rounds", "a size", "a nonce", "a size", "an encrypted key"
    kind, _, salt, rounds, _, nonce, _, sealed = parsing.split(text.removeprefix(b"$bitlocker$"), b"$", *names)
    if parsing.number(kind, "kind", 0, 3) > 1:
        raise BadHash("it is for a recovery password, whose 48 random digits can't be guessed")
    if not any((sealed := parsing.from_hex(sealed, "encrypted key", MAC + KEY_ENTRY))[:MAC]):
        raise BadHash("its MAC is missing, so no password can be proven; give keysift the volume")
    count = parsing.number(rounds, "round count", 1, parsing.MOST_ROUNDS)
    return Protector(parsing.from_hex(salt, "salt", SALT), count, parsing.from_hex(nonce, "nonce", NONCE), sealed)


def _numbers(rounds: int, salt: bytes) -> Numbers:
    return rounds, *struct.unpack("<4I", salt)


def _parse(text: bytes) -> Record:
    protector = _read(text)
    return Record(protector.sealed + protector.nonce, protector.salt, _numbers(protector.rounds, protector.salt))


def _compute(password: Bytes, salt: Salt) -> Bytes:
    rounds, *salt_words = salt.numbers
    first, latest = sha256(sha256(password)), Array.of([0] * 8)
    for count in long_loop(rounds):
        latest.write(sha256.words(sha256(sha256.digest(latest.all()), first, Bytes.of_words([*salt_words, count, 0]))))
    return sha256.digest(latest.all())


def _matches(key: Bytes, read: Callable[[Value], Word]) -> Word:
    cipher, nonce = RolledAes(key, 32), Bytes.of_words([read(NONCE_AT + i) for i in range(NONCE // 4)])
    *counter, last = join(COUNTER_FLAGS, nonce, bytes(3)).words()
    plain = Array(16)  # the MAC, and the key's entry
    for block in loop(4):
        stream = cipher.encrypt([*counter, last | block << 24])
        plain.write(xor(stream, [read(4 * block + i) for i in range(4)]), 4 * block)
    plain[(MAC + KEY_ENTRY) // 4] = 0
    expected, mac = plain.read(4), Array.of([0] * 4)
    plain.write(join(MAC_FLAGS, nonce, KEY_ENTRY.to_bytes(3)).words())
    for block in loop(4):
        mac.write(cipher.encrypt(xor(mac.all(), plain.read(4, 4 * block))))
    return any_bits(xor(mac.all(), expected)) == 0


def _stretched(password: bytes, salt: bytes, rounds: int) -> bytes:
    rest, latest = hashlib.sha256(hashlib.sha256(references.utf16(password)).digest()).digest() + salt, bytes(32)
    for count in range(rounds):
        latest = hashlib.sha256(latest + rest + count.to_bytes(8, "little")).digest()
    return latest


def opens(password: bytes, text: bytes) -> bool:
    """Return whether the password opens the key in this line."""
    from cryptography.exceptions import InvalidTag
    from cryptography.hazmat.primitives.ciphers.aead import AESCCM

    salt, rounds, nonce, sealed = _read(text)
    try:
        AESCCM(_stretched(password, salt, rounds)).decrypt(nonce, sealed[MAC:] + sealed[:MAC], None)
    except (InvalidTag, UnicodeDecodeError):
        return False
    return True


def _reference(password: bytes, _: bytes, numbers: Numbers) -> bytes:
    """Return a made-up target."""
    from cryptography.hazmat.primitives.ciphers.aead import AESCCM

    key, nonce = _stretched(password, struct.pack("<4I", *numbers[1:]), numbers[0]), bytes(range(NONCE))
    sealed = AESCCM(key).encrypt(nonce, bytes(range(KEY_ENTRY)), None)
    return sealed[KEY_ENTRY:] + sealed[:KEY_ENTRY] + nonce


_SAMPLE_SALT = bytes(range(SALT))
FORMATS = [
    Format(
        name="bitlocker",
        mode=22100,
        title="BitLocker's password",
        spellings=[Tagged(rb"\$bitlocker\$", _parse)],
        strength=least_rounds(ROUNDS),
        cost_names=("rounds", "salt_0", "salt_1", "salt_2", "salt_3"),
        compute=_compute,
        digest_size=MAC + KEY_ENTRY + NONCE,
        reference=_reference,
        matches=_matches,
        check=Confirmed(opens),
        password_rules=PasswordRules(utf16=True, by_length=False),
        kernel_hints=sha256.kernel_hints,
        longest_salt=SALT,
        slow=True,
        cost=lambda numbers: 2 * sha256.cost * numbers[0] + 100,
        sample_salt=_SAMPLE_SALT,
        cheapest=_numbers(3, _SAMPLE_SALT),
        usual=_numbers(ROUNDS, _SAMPLE_SALT),
        example=(
            b"$bitlocker$1$16$5d1c8e0b7a9346f2c4e81b07d36a92f5$1000$12$000102030405060708090a0b$60$b1c2c3e43370d4f"
            b"44927f8db818ff30ab4649ae42c0d311d30e176fcb62cc8511cdc626b1a74b969ebe92d6ad74e9d1faefdac2852cdff35500211e3"
        ),
        limits=f"up to {parsing.MOST_ROUNDS:,} rounds",
    )
]
