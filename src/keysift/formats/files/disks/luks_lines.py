"""The lines for a key slot of LUKS.

    $luks$1$hash$cipher$mode$bits$rounds$salt$material$first sector of the data                 hashcat's
    $luks$2$KDF$hash$cipher$mode$bits$m=M,t=T,p=P$salt$material$first sector of the data        hashcat's
    $luks-slot$KDF$hash$digest's hash$cipher$mode$bits$costs$salt$material$volume key's bits$rounds$salt$digest

The last is keysift's own. It has the volume key's digest, which proves a password whatever the disk holds.
"""

from __future__ import annotations

import re
from typing import Generic, NamedTuple, TypeVar

from ....primitives import argon2
from ... import parsing
from ...hashes.argon2 import costs_of
from ...record import BadHash, Numbers

OWN_TAG = b"$luks-slot$"
HASHES = ("sha1", "sha256", "sha512", "ripemd160")
ARGON2 = {b"argon2i": argon2.I, b"argon2id": argon2.ID}
XTS, CBC_PLAIN, CBC_ESSIV = range(3)
MODES = {b"xts-plain64": XTS, b"xts-plain": XTS, b"cbc-plain64": CBC_PLAIN, b"cbc-plain": CBC_PLAIN}
MODES |= {b"cbc-essiv:sha256": CBC_ESSIV, b"cbc-essiv-sha256": CBC_ESSIV}
KEY_SIZES = {XTS: (32, 48, 64), CBC_PLAIN: (16, 24, 32), CBC_ESSIV: (16, 24, 32)}
SALT, SECTOR, STRIPES, LONGEST_KEY, LONGEST_VOLUME_KEY = 32, 512, 4000, 64, 128
INEXACT = (
    "hashcat's line for LUKS misses the password if the volume's first sector is unused or looks random; "
    "give keysift the volume or its header instead"
)
NAME = re.compile(rb"[\w:()-]{1,40}")  # of an algorithm

Number = TypeVar("Number")


class Layout(NamedTuple, Generic[Number]):
    """How a slot stores the volume key. These are a record's last numbers, after those of the key derivation."""

    mode: Number
    key_size: Number  # of the key that encrypts the material
    volume_key_size: Number
    stripes: Number
    stripe_hash: Number  # a place in `HASHES`
    digest_hash: Number
    digest_rounds: Number


class Slot(NamedTuple):
    """What a password is checked against. It has either a digest or a sector."""

    costs: Numbers  # PBKDF2's hash and rounds, or Argon2's type, version, m, t and p
    layout: Layout[int]
    salt: bytes
    digest_salt: bytes
    material: bytes
    digest: bytes = b""
    sector: bytes = b""

    @property
    def format(self) -> str:
        """Return the name of the format that searches it. A slot with unusual hashes needs a larger kernel."""
        hashes = {HASHES[self.layout.stripe_hash], HASHES[self.layout.digest_hash]}
        if len(self.costs) > 2:
            return "luks-argon2" if hashes == {"sha256"} else "luks-argon2-mixed"
        return f"luks-{hashes.pop()}" if hashes == {HASHES[self.costs[0]]} else "luks-mixed"


def _lacking(kind: str, name: bytes) -> BadHash:
    return BadHash(
        f"it uses the {kind} {name.decode() if NAME.fullmatch(name) else '?'}, which keysift doesn't support"
    )


def _hash(name: bytes) -> int:
    if (text := name.decode("latin-1")) not in HASHES:
        raise _lacking("hash", name)
    return HASHES.index(text)


def _costs(kdf: bytes, text: bytes) -> Numbers:
    if kdf in ARGON2:
        return ARGON2[kdf], 19, *costs_of(text)
    if not kdf.startswith(b"pbkdf2-"):
        raise _lacking("key derivation", kdf)
    return _hash(kdf.removeprefix(b"pbkdf2-")), parsing.number(text, "round count", 1, parsing.MOST_ROUNDS)


def _key_size(bits: bytes, name: str) -> int:
    if (count := parsing.number(bits, f"{name}'s size, in bits,", 128, 8 * LONGEST_VOLUME_KEY)) % 32:
        raise BadHash(f"the {name} has {count} bits, which is no whole number of words")
    return count // 8


def _own_fields(text: bytes) -> tuple[list[bytes], bytes]:
    """Return the fields of any line as those of keysift's own, and the sector if it has one."""
    shared = "a cipher", "a mode", "a key size", "costs", "a salt", "key material"
    if text.startswith(OWN_TAG):
        digest = "the digest's key size", "rounds", "salt", "value"
        return parsing.split(text[len(OWN_TAG) :], b"$", "a KDF", "a hash", "another", *shared, *digest), b""
    rest = text[len(b"$luks$1$") :]
    if text.startswith(b"$luks$1$"):
        rest = b"pbkdf2-%b$%b" % (rest.partition(b"$")[0], rest)
    kdf, hash_, *middle, sector = parsing.split(rest, b"$", "a KDF", "a hash", *shared, "a sector")
    return [kdf, hash_, hash_, *middle, middle[2], b"1", b"00" * SALT, b""], parsing.from_hex(sector, "sector", SECTOR)


def read_slot(text: bytes) -> Slot:
    """Parse a line in any of the three spellings."""
    fields, sector = _own_fields(text)
    kdf, stripe_hash, digest_hash, cipher, mode, bits, costs, salt, material = fields[:9]
    volume_bits, rounds, digest_salt, digest = fields[9:]
    if cipher != b"aes":
        raise _lacking("cipher", cipher)
    if mode not in MODES:
        raise _lacking("cipher mode", mode)
    if (size := _key_size(bits, "key")) not in KEY_SIZES[MODES[mode]]:
        raise BadHash(f"the key has {8 * size} bits, which AES doesn't take in this mode")
    volume_size = _key_size(volume_bits, "volume key")
    material = parsing.limited(parsing.from_hex(material, "key material"), "key material", STRIPES * volume_size)
    if not material or len(material) % volume_size or len(material) % 16:
        raise BadHash("the key material is cut short")
    stripes, count = (
        len(material) // volume_size,
        parsing.number(rounds, "digest's round count", 1, parsing.MOST_ROUNDS),
    )
    return Slot(
        _costs(kdf, costs),
        Layout(MODES[mode], size, volume_size, stripes, _hash(stripe_hash), _hash(digest_hash), count),
        parsing.from_hex(salt, "salt", SALT),
        parsing.from_hex(digest_salt, "digest's salt", SALT),
        material,
        parsing.limited(parsing.from_hex(digest, "digest"), "digest", 64, shortest=0 if sector else 16),
        sector,
    )
