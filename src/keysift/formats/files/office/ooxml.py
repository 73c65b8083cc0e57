"""Office 2007 and later: standard and agile encryption, after [MS-OFFCRYPTO] 2.3.4.

A line is `$office$*version*count*key bits*salt size*salt*verifier*verifier's hash`, the last two encrypted. The count
is the spin count, or in version 2007 the hash's size. The versions 2013-sha256 and 2013-sha384 are keysift's own.
"""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ....compiler import Array, Bytes, Value, Word, any_bits, join, long_loop, loop
from ....native.packing import PasswordRules
from ....primitives.aes import RolledAes
from ....primitives.merkle import Hash
from ....primitives.sha1 import sha1
from ....primitives.sha2 import sha256, sha384, sha512
from ....primitives.xor import xor
from ... import parsing, references
from ...definition import Confirmed, Format, Salt, first_of
from ...record import BadHash, Numbers, Record
from ...spellings import Tagged
from ...strength import OUTDATED_LOCK, least_rounds

BLOCK, LONGEST_KEY, LONGEST_SALT = 16, 32, 64
KEY_BITS = (b"128", b"192", b"256")
STANDARD_SPINS, USUAL_SPINS, MOST_SPINS = 50_000, 100_000, 10_000_000  # the last is the specification's limit
BLOCK_KEYS = bytes.fromhex("fea7d2763b4b9e79"), bytes.fromhex("d7aa0f6d3061344e")  # of the verifier, and of its hash
PAD = b"\x36"
# The words of a record's digest: the first block of the encrypted hash, two sizes, the IV, and the encrypted verifier.
HASH, KEY_SIZE, VERIFIER_SIZE, IV, VERIFIER = 0, 4, 5, 6, 10


class Challenge(NamedTuple):
    """What a password is checked against in one document."""

    spins: int
    key_size: int
    salt: bytes
    verifier: bytes  # it has the salt's size, and is padded to whole blocks
    verifier_hash: bytes


def whole_blocks(size: int) -> int:
    return -(-size // BLOCK) * BLOCK


@dataclass(frozen=True)
class Scheme:
    """One kind of Office encryption, with its parser, its kernel and its check on the host."""

    version: str
    hash: Hash
    agile: bool = True

    @property
    def name(self) -> str:
        return f"office{self.version}"

    def line(self, challenge: Challenge) -> bytes:
        spins, key_size, salt, verifier, verifier_hash = challenge
        count, kept = (spins, 2 * BLOCK) if self.agile else (sha1.size, sha1.size)
        fields = (self.version, count, 8 * key_size, len(salt), salt.hex(), verifier.hex(), verifier_hash[:kept].hex())
        return "*".join(["$office$", *map(str, fields)]).encode()

    def challenge(self, text: bytes) -> Challenge:
        names = "a tag", "a version", "a count", "a key size", "a salt size", "a salt", "a verifier", "its hash"
        _, _, count, bits, size, salt, verifier, verifier_hash = parsing.split(text, b"*", *names)
        if bits not in KEY_BITS:
            raise BadHash("the key size should be 128, 192 or 256")
        if not self.agile and (count, size) != (b"20", b"16"):
            raise BadHash("in version 2007, the hash's size should be 20 and the salt's 16")
        spins = parsing.number(count, "spin count", 0, MOST_SPINS) if self.agile else STANDARD_SPINS
        length = parsing.number(size, "salt size", 1, LONGEST_SALT)
        salt, verifier = (
            parsing.from_hex(salt, "salt", length),
            parsing.from_hex(verifier, "verifier", whole_blocks(length)),
        )
        verifier_hash = parsing.from_hex(verifier_hash, "verifier's hash")
        if not sha1.size <= len(verifier_hash) <= sha512.size:
            raise BadHash(f"the verifier's hash has {len(verifier_hash)} bytes; it should have 20 to 64")
        return Challenge(spins, int(bits) // 8, salt, verifier, verifier_hash)

    def parse(self, text: bytes) -> Record:
        challenge = self.challenge(text)
        return Record(self._packed(challenge), challenge.salt, (challenge.spins,))

    def _iv(self, salt: bytes) -> bytes:
        """Return the IV. Standard encryption uses ECB, which for a first block is CBC with zeros."""
        return salt.ljust(BLOCK, PAD)[:BLOCK] if self.agile else bytes(BLOCK)

    def _packed(self, challenge: Challenge) -> bytes:
        sizes = b"".join(size.to_bytes(4, "little") for size in (challenge.key_size, len(challenge.salt)))
        verifier = challenge.verifier.ljust(LONGEST_SALT, b"\0")
        return challenge.verifier_hash[:BLOCK] + sizes + self._iv(challenge.salt) + verifier

    def compute(self, password: Bytes, salt: Salt) -> Bytes:
        """Derive the verifier's key and its hash's, each at the greatest size."""
        hash_ = self.hash
        latest = Array.of(hash_.words(hash_(salt.data, password)))
        for i in long_loop(salt.numbers[0]):
            latest.write(hash_.words(hash_(Bytes.of_words([i]), hash_.digest(latest.all()))))
        spun = hash_.digest(latest.all())
        if self.agile:
            return join(*(join(hash_(spun, key), PAD * LONGEST_KEY).prefix(LONGEST_KEY) for key in BLOCK_KEYS))
        words = hash_(spun, bytes(4)).words(16)
        key = join(*(hash_(Bytes.of_words([item ^ pad for item in words])) for pad in (0x36363636, 0x5C5C5C5C)))
        return join(key.prefix(LONGEST_KEY), key.prefix(LONGEST_KEY))

    def matches(self, keys: Bytes, read: Callable[[Value], Word]) -> Word:
        def block(start: Value) -> Sequence[Word]:
            return [read(start + i) for i in range(4)]

        first, second = (RolledAes(Bytes.of_words(keys.words()[at : at + 8]), read(KEY_SIZE)) for at in (0, 8))
        plain, size = Array(LONGEST_SALT // 4), read(VERIFIER_SIZE)
        for at in loop(0, size + 3 >> 2, 4):
            plain.write(xor(first.decrypt(block(VERIFIER + at)), block(IV + at)), at)
        ours = self.hash(Bytes.view(plain, 0, size, LONGEST_SALT).prefix(size)).words(4)
        return any_bits(xor(ours, xor(second.decrypt(block(HASH)), block(IV)))) == 0

    def _keys(self, password: bytes, salt: bytes, spins: int) -> list[bytes]:
        new = getattr(hashlib, self.hash.name)
        spun = new(salt + references.utf16(password)).digest()
        for i in range(spins):
            spun = new(i.to_bytes(4, "little") + spun).digest()
        if self.agile:
            return [new(spun + key).digest().ljust(LONGEST_KEY, PAD) for key in BLOCK_KEYS]
        block = new(spun + bytes(4)).digest().ljust(64, b"\0")
        return [b"".join(new(bytes(byte ^ pad for byte in block)).digest() for pad in (0x36, 0x5C))] * 2

    def _answer(self, keys: Sequence[bytes], challenge: Challenge) -> bytes:
        """Return the first block of the encrypted hash that these keys call for."""
        iv, (first, second) = self._iv(challenge.salt), (key[: challenge.key_size] for key in keys)
        verifier = references.cbc_decryptor(first, iv)(challenge.verifier)[: len(challenge.salt)]
        return references.cbc_encryptor(second, iv)(references.digest(self.hash.name, verifier)[:BLOCK])

    def confirm(self, password: bytes, text: bytes) -> bool:
        challenge = self.challenge(text)
        keys = self._keys(password, challenge.salt, challenge.spins)
        return challenge.verifier_hash.startswith(self._answer(keys, challenge))

    def samples(self, password: bytes, salt: bytes, numbers: Numbers) -> list[bytes]:
        """Return made-up targets, one for each key size."""
        keys, verifier = self._keys(password, salt, numbers[0]), bytes(range(whole_blocks(len(salt))))
        challenges = (Challenge(numbers[0], int(bits) // 8, salt, verifier, b"") for bits in KEY_BITS)
        return [self._packed(each._replace(verifier_hash=self._answer(keys, each))) for each in challenges]


STANDARD = Scheme("2007", sha1, agile=False)
AGILE = [Scheme("2010", sha1), Scheme("2013", sha512), Scheme("2013-sha256", sha256), Scheme("2013-sha384", sha384)]


def _format(scheme: Scheme, mode: int | None, example: bytes) -> Format:
    year, kind = scheme.version[:4], "agile" if scheme.agile else "standard"
    agile_limits = f"; spin count up to {MOST_SPINS:,}; salt up to {LONGEST_SALT} bytes"
    return Format(
        name=scheme.name,
        family=f"office{year}",
        mode=mode,
        title=f"Office {year}, {kind} encryption with {scheme.hash.title}",
        spellings=[Tagged(rb"\$office\$\*%b\*" % scheme.version.encode(), scheme.parse)],
        strength=least_rounds(USUAL_SPINS) if scheme.agile else OUTDATED_LOCK,
        cost_names=("rounds",),
        compute=scheme.compute,
        digest_size=4 * VERIFIER + LONGEST_SALT,
        reference=first_of(scheme.samples),
        matches=scheme.matches,
        samples=scheme.samples,
        check=Confirmed(scheme.confirm),
        password_rules=PasswordRules(utf16=True, by_length=False),
        kernel_hints=scheme.hash.kernel_hints,
        longest_salt=LONGEST_SALT,
        slow=True,
        cost=lambda numbers: scheme.hash.cost * (numbers[0] + 5) + 100,
        sample_salt=b"saltsaltsaltsalt",
        cheapest=(3,),
        usual=(USUAL_SPINS if scheme.agile else STANDARD_SPINS,),
        example=b"$office$*%b*%b" % (scheme.version.encode(), example),
        limits="AES-128, -192 and -256" + agile_limits * scheme.agile,
    )


FORMATS = [
    _format(
        STANDARD,
        9400,
        b"20*128*16*f5b165224a58b791df6af1d8303e61cd*c4bb86c3d1c427103c344c4189eb2f1e*54ba35726e58de9b81072875959e"
        b"d4277c78e951",
    ),
    _format(
        AGILE[0],
        9500,
        b"100000*128*16*7bd5d47e446fcec2a3d811736110e578*1bcccea696762e6116c6e9c92d99bf35*70f6b96afaeb89ef5d2635b5"
        b"cf4c4fe7f1399c6faa30cdcbf8e9a5121feff928",
    ),
    _format(
        AGILE[1],
        9600,
        b"100000*256*16*8c2e0718822ce47ca8c74107e66cb0e4*b2b3f4d58d82ca6386d2c96e760e819b*e823fa1c529e419769414d21"
        b"f0188b2e9de52c49e7b83d86b300e102a6b353c4",
    ),
    _format(
        AGILE[2],
        None,
        b"1000*256*16*85c924c3597164c4a6058a00581a22b2*2de50472433d2e44fed8b6b8357e44cd*ab1907ad9ede4533cc399e87ac"
        b"2857b3dd40ed8ba5f40fe6bc6a58185bc9cae4",
    ),
    _format(
        AGILE[3],
        None,
        b"1000*256*16*3129903ac1d45597a242fdf11f8f2b1a*39f3c3e693114351dcbed407e3e6b605*3ac13e7d71f6fc682d141489e8"
        b"bea097eaaf060573308ea56b44ad9ea3859052",
    ),
]
