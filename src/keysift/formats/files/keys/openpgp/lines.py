"""The lines for OpenPGP. The first two are John's, and hashcat takes some of the first kind.

    $gpg$*algorithm*size*bits*data*S2K*usage*hash*cipher*IV's size*IV*count*salt    a secret key
    $gpg$*0*size*data*S2K*packet*hash*cipher*count*salt                             a message

A key with a two-byte checksum, usage 255, ends in its public numbers, each after its size. An IV of 12 bytes marks a
file of gpg-agent in OCB mode, and the usage 0 one in CBC mode.

The packet is the tag of the encrypted data. If the size ends in `+`, the line has only its start. If the message has an
encrypted session key, that follows the salt. With packet 20, the data is the session key with its tag, and the nonce
follows the salt.
"""

from __future__ import annotations

from typing import NamedTuple

from .....primitives.md5 import md5
from .....primitives.merkle import Hash
from .....primitives.ripemd import ripemd160
from .....primitives.sha1 import sha1
from .....primitives.sha2 import sha224, sha256, sha384, sha512
from .... import parsing, references
from ....record import BadHash, Numbers
from ..ciphers import CIPHERS as NAMED_CIPHERS
from ..ciphers import Cipher
from ..der import LONGEST_KEY
from .packets import AEAD_DATA, PROTECTED_DATA, UNPROTECTED_DATA

HASHES = {1: md5, 2: sha1, 3: ripemd160, 8: sha256, 9: sha384, 10: sha512, 11: sha224}
TRIPLE_DES, CAST5, AES128, AES192, AES256, TWOFISH = 2, 3, 7, 8, 9, 10
_NAMES = {1: "idea", TRIPLE_DES: "des-ede3", CAST5: "cast5", 4: "bf"}
_NAMES |= {first + i: f"{name}-{128 + 64 * i}" for first, name in ((AES128, "aes"), (11, "camellia")) for i in range(3)}
CIPHERS = {number: NAMED_CIPHERS[f"{name}-cfb"] for number, name in _NAMES.items()}
SIMPLE, SALTED, ITERATED = 0, 1, 3
AGENT_CBC, WITH_SHA1, WITH_CHECKSUM = 0, 254, 255  # the usages
RSA, ELGAMAL, DSA = (1, 2, 3), (16, 20), 17
SALT, AGENT_NONCE, AEAD_NONCE, TAG = 8, 12, 15, 16
HIGHEST_COUNT = 500_000_000  # OpenPGP can say at most 65,011,712, but gpg-agent goes by the machine's speed
LONGEST_DATA = 4 << 20


def cipher_numbered(number: int) -> Cipher:
    if number not in CIPHERS:
        raise BadHash(
            f"it uses {'Twofish' if number == TWOFISH else f'cipher {number}'}, which keysift doesn't support"
        )
    return CIPHERS[number]


class S2k(NamedTuple):
    """How a password becomes a key, and the cipher that the key is for."""

    kind: int
    hash_number: int
    cipher_number: int
    byte_count: int  # 0 unless it is iterated
    salt: bytes  # empty if it is simple

    @property
    def hash(self) -> Hash:
        if self.hash_number not in HASHES:
            raise BadHash(f"it uses hash function {self.hash_number}, which keysift doesn't support")
        return HASHES[self.hash_number]

    @property
    def cipher(self) -> Cipher:
        return cipher_numbered(self.cipher_number)

    @property
    def numbers(self) -> Numbers:
        return self.byte_count, self.cipher.key_size

    def key(self, password: bytes) -> bytes:
        return derived(self.hash, password, self.salt, self.numbers)


def derived(hash_: Hash, password: bytes, salt: bytes, numbers: Numbers) -> bytes:
    (count, size), unit, key = numbers, salt + password, b""
    stretch = unit * (1 + (1 << 16) // max(len(unit), 1))
    total = max(count, len(unit)) if unit else 0
    for zeros in range(-(-size // hash_.size)):
        running = references.new_hash(hash_.name, bytes(zeros))
        for done in range(0, total, len(stretch) or 1):
            running.update(stretch[: total - done])
        key += running.digest()
    return key[:size]


def _line(*fields: int | str | bytes) -> bytes:
    return "*".join(f.hex() if isinstance(f, bytes) else str(f) for f in ("$gpg$", *fields)).encode()


class SecretKey(NamedTuple):
    """The encrypted numbers of a secret key."""

    s2k: S2k
    algorithm: int
    bits: int
    usage: int
    iv: bytes
    data: bytes
    public: tuple[bytes, ...] = ()

    @property
    def is_agents(self) -> bool:
        return self.usage == AGENT_CBC or len(self.iv) == AGENT_NONCE

    def line(self) -> bytes:
        kind, hash_, cipher, count, salt = self.s2k
        public = (field for number in self.public for field in (len(number), number))
        key = self.algorithm, len(self.data), self.bits, self.data
        return _line(*key, kind, self.usage, hash_, cipher, len(self.iv), self.iv, count, salt or bytes(SALT), *public)


class Message(NamedTuple):
    """A message that is encrypted with a password."""

    s2k: S2k
    packet: int
    data: bytes
    whole: bool = True
    extra: bytes = b""  # the encrypted session key, or the nonce

    def line(self) -> bytes:
        kind, hash_, cipher, count, salt = self.s2k
        size, extra = f"{len(self.data)}{'' if self.whole else '+'}", [self.extra] if self.extra else []
        return _line(0, size, self.data, kind, self.packet, hash_, cipher, count, salt or bytes(SALT), *extra)


def _byte(text: bytes, name: str) -> int:
    return parsing.number(text, name, 0, 255)


def _s2k(kind: bytes, hash_: bytes, cipher: bytes, count: bytes, salt: bytes, *, agents: bool = False) -> S2k:
    if (number := ITERATED if agents else _byte(kind, "kind of S2K")) not in (SIMPLE, SALTED, ITERATED):
        raise BadHash("the kind of S2K should be 0, 1 or 3")
    return S2k(
        number,
        _byte(hash_, "hash function"),
        _byte(cipher, "cipher"),
        parsing.number(count, "count of bytes to hash", 0, HIGHEST_COUNT) if number == ITERATED else 0,
        b"" if number == SIMPLE else parsing.from_hex(salt, "salt", SALT),
    )


def _message(fields: list[bytes]) -> Message:
    if len(fields) not in (8, 9):
        raise BadHash(f"{len(fields) + 2} fields between '*' where a message has 10 or 11")
    size, data, kind, packet, hash_, cipher, count, salt, *extra = fields
    message = Message(
        _s2k(kind, hash_, cipher, count, salt),
        _byte(packet, "packet"),
        parsing.from_hex(data, "data", parsing.number(size.removesuffix(b"+"), "data's size", 18, LONGEST_DATA)),
        not size.endswith(b"+"),
        parsing.from_hex(b"".join(extra), "session key"),
    )
    if message.packet == AEAD_DATA:
        if message.s2k.cipher.algorithm != "AES" or len(message.data) - TAG not in (16, 24, 32):
            raise BadHash("it uses OCB with another cipher than AES, which keysift doesn't support")
        parsing.limited(message.extra, "nonce", AEAD_NONCE, shortest=AEAD_NONCE)
    elif message.packet not in (PROTECTED_DATA, UNPROTECTED_DATA) or len(message.extra) not in (0, 17, 25, 33):
        raise BadHash("the packet should be 9, 18 or 20, and a session key should have 17, 25 or 33 bytes")
    return message


def _secret_key(fields: list[bytes]) -> SecretKey:
    if len(fields) == 10:  # a simple S2K has neither a count nor a salt
        fields = [*fields, b"", b""]
    if len(fields) not in (12, 14, 18, 20):
        raise BadHash(f"{len(fields) + 1} fields between '*' where a key has 13, and up to four public numbers")
    algorithm, size, bits, data, kind, usage, hash_, cipher, iv_size, iv, count, salt, *public = fields
    key = SecretKey(
        _s2k(kind, hash_, cipher, count, salt, agents=iv_size == b"12"),
        _byte(algorithm, "algorithm"),
        parsing.number(bits, "number of bits", 0, 65_535),
        _byte(usage, "usage"),
        parsing.from_hex(iv, "IV", parsing.number(iv_size, "IV's size", 8, 16)),
        parsing.from_hex(data, "key", parsing.number(size, "key's size", 21, LONGEST_KEY)),
        tuple(parsing.limited(parsing.from_hex(each, "public number"), "public number", 2048) for each in public[1::2]),
    )
    if key.is_agents:
        odd_blocks = key.usage == AGENT_CBC and (len(key.iv) != 16 or len(key.data) % 16)
        if key.s2k.cipher.algorithm != "AES" or len(key.data) < 32 or odd_blocks:
            raise BadHash("a key of gpg-agent has AES and at least 32 bytes, in CBC mode whole blocks")
    elif key.usage not in (WITH_SHA1, WITH_CHECKSUM) or len(key.iv) != key.s2k.cipher.block_size:
        raise BadHash("the usage should be 254 or 255, and the IV should be one block")
    return key


def read_line(text: bytes) -> SecretKey | Message:
    fields = text.split(b"*")[1:]
    return _message(fields[1:]) if fields[:1] == [b"0"] else _secret_key(fields)
