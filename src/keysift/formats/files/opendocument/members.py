"""OpenDocument files whose members are encrypted one by one, after ODF 1.3 part 2, 3.4.

The key is PBKDF2-HMAC-SHA-1 of a hash of the password, and the check is a hash of the first KiB of a member.
A line is `$odf$*cipher*hashes*rounds*key size*checksum*IV size*IV*salt size*salt*0*data`. The cipher is 0 for Blowfish
and 1 for AES. The hashes are 0 for SHA-1 and 1 for SHA-256; the mixtures 2 and 3 are keysift's own.
"""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from ....backends.variants import KernelHints
from ....compiler import Array, Bytes, Value, Var, Word, any_bits, as_scalars, bswap, cast, loop, select, when
from ....compiler.instructions import has_vectors
from ....native.packing import PasswordRules
from ....primitives.aes import Aes
from ....primitives.blowfish import BOX_WORDS, SUBKEYS, Blowfish
from ....primitives.hmac import pbkdf2
from ....primitives.sha1 import sha1
from ....primitives.sha2 import sha256
from ....primitives.xor import xor
from ... import parsing, references
from ...definition import Confirmed, Format, Salt, first_of
from ...record import BadHash, Numbers, Record
from ...spellings import Tagged
from ...strength import least_rounds

CHECKED, SHORTEST_DATA, LONGEST_SALT, AES_BLOCK = 1024, 16, 64, 16
USUAL_ROUNDS, MOST_ROUNDS = 100_000, 10_000_000
# The hash of the password and that of the checksum, by their number in a line.
HASHES = [("sha1", "sha1"), ("sha256", "sha256"), ("sha256", "sha1"), ("sha1", "sha256")]
FAULTY_LENGTHS = range(52, 56)  # modulo 64: OpenOffice's SHA-1 pads a message of such a length wrongly
# The words of a record's digest: the start of the checksum, whether it is SHA-256, the data's size, the IV, the data.
CHECKSUM, IS_SHA256, SIZE, IV, DATA = 0, 4, 5, 6, 10

Read = Callable[[Value], Word]


class Member(NamedTuple):
    """What a password is checked against."""

    hashes: int
    rounds: int
    checksum: bytes
    iv: bytes
    salt: bytes
    data: bytes  # its first KiB, or all of it

    def packed(self) -> bytes:
        numbers = HASHES[self.hashes][1] == "sha256", len(self.data)
        head = self.checksum[:16] + b"".join(number.to_bytes(4, "little") for number in numbers)
        return head + self.iv.ljust(AES_BLOCK, b"\0") + self.data.ljust(CHECKED, b"\0")


def _decrypt_aes(key: Bytes, read: Read, plain: Array) -> None:
    cipher = Aes(key)
    for at in loop(0, read(SIZE) >> 2, 4):
        block, previous = ([read(start + at + i) for i in range(4)] for start in (DATA, IV))
        plain.write(xor(cipher.decrypt(block), previous), at)


def _decrypt_blowfish(key: Bytes, read: Read, plain: Array) -> None:
    """Decrypt in CFB mode."""
    subkeys, count = (key.words(4, big_endian=True) * SUBKEYS)[:SUBKEYS], read(SIZE) + 3 >> 2

    def decrypt_into(words: Array, blocks_at_once: int) -> Array:
        cipher = Blowfish()
        cipher.expand(subkeys)
        for at in loop(0, count, 2 * blocks_at_once):
            first, data = select(at == 0, IV, DATA - 2 + at), [read(DATA + at + i) for i in range(2 * blocks_at_once)]
            before = list(map(bswap, [read(first), read(first + 1), *data[:-2]]))
            stream = cipher.encrypt_each(list(zip(before[::2], before[1::2], strict=True)))
            words.write(xor([bswap(half) for block in stream for half in block], data), at)
        return words

    if has_vectors():
        plain.write(as_scalars(lambda: decrypt_into(Array(CHECKED // 4), 1).all()))
    else:  # the S-boxes leave a card little cache for a copy, and too few warps to hide their latency
        decrypt_into(plain, 4)


@dataclass(frozen=True)
class Scheme:
    """One cipher, with its parser, its kernel and its check on the host."""

    name: str
    number: int  # in a line
    key_size: int
    iv_size: int
    decrypt: Callable[[Bytes, Read, Array], None]
    kernel_hints: KernelHints = sha1.kernel_hints
    checking_cost: float = 2000  # MD5 blocks

    @property
    def is_padded(self) -> bool:
        return self.iv_size == AES_BLOCK

    def line(self, member: Member) -> bytes:
        hashes, rounds, checksum, iv, salt, data = member
        sized = len(iv), iv.hex(), len(salt), salt.hex()
        fields = self.number, hashes, rounds, self.key_size, checksum.hex(), *sized, 0, data.hex()
        return "*".join(["$odf$", *map(str, fields)]).encode()

    def member(self, text: bytes) -> Member:
        names = "a tag", "a cipher", "a hash", "rounds", "a key size", "a checksum", "an IV's size", "the IV"
        fields = parsing.split(text, b"*", *names, "a salt's size", "the salt", "a 0", "data")
        _, _, hashes, rounds, key_size, checksum, iv_size, iv, salt_size, salt, _, data = fields
        if (key_size, iv_size) != (b"%d" % self.key_size, b"%d" % self.iv_size):
            raise BadHash(
                f"keysift takes this cipher only with a key of {self.key_size} bytes, and an IV of {self.iv_size}"
            )
        kind = parsing.number(hashes, "number of the hash", 0, len(HASHES) - 1)
        member = Member(
            kind,
            parsing.number(rounds, "number of rounds", 1, MOST_ROUNDS),
            parsing.from_hex(checksum, "checksum", hashlib.new(HASHES[kind][1]).digest_size),
            parsing.from_hex(iv, "IV", self.iv_size),
            parsing.from_hex(salt, "salt", parsing.number(salt_size, "salt's size", 1, LONGEST_SALT)),
            parsing.limited(parsing.from_hex(data, "data")[:CHECKED], "data", CHECKED, shortest=SHORTEST_DATA),
        )
        if self.is_padded and len(member.data) % AES_BLOCK:
            raise BadHash("the data is not whole blocks")
        if self.may_be_faulty(member):
            raise BadHash("the checksum of a member of this size may be faulty; give keysift the file itself")
        return member

    def may_be_faulty(self, member: Member) -> bool:
        """Return whether OpenOffice's fault may have spoilt the checksum. Padding hides up to a block of the size."""
        size = len(member.data)
        sizes = range(size - AES_BLOCK * (self.is_padded and size < CHECKED), size + 1)
        return HASHES[member.hashes][1] == "sha1" and any(size % 64 in FAULTY_LENGTHS for size in sizes)

    def parse(self, text: bytes) -> Record:
        member = self.member(text)
        return Record(member.packed(), member.salt, (member.rounds, int(HASHES[member.hashes][0] == "sha256")))

    def compute(self, password: Bytes, salt: Salt) -> Bytes:
        rounds, with_sha256 = salt.numbers
        start = Array.of(sha1(password).words(8))  # HMAC pads a key with zeros in any case
        with when(with_sha256 != 0):
            start.write(sha256(password).words())
        return pbkdf2(sha1, Bytes.of_words(start.all()), salt.data, rounds, self.key_size)

    def matches(self, key: Bytes, read: Read) -> Word:
        """Compare the checksum of all the data, and of the data without what may be its padding."""
        plain, size, fits = Array((CHECKED + 2 * sha1.block_size) // 4), read(SIZE), Var(0)
        self.decrypt(key, read, plain)
        padding = plain[(size >> 2) - 1] >> 24
        attempts = select(padding - 1 < AES_BLOCK, 2, 1) if self.is_padded else 1
        for attempt in loop(attempts):
            length = size - attempt * padding  # the second is shorter, so the first one's padding does no harm
            for hash_ in (sha1, sha256):
                with when(read(IS_SHA256) == int(hash_ is sha256)):
                    wanted = [read(CHECKSUM + i) for i in range(4)]
                    fits.value |= cast(any_bits(xor(hash_.in_place(plain, length).words(4), wanted)) == 0, 32)
        return fits.value != 0

    def _checksums(self, password: bytes, member: Member) -> Sequence[bytes]:
        start, checksum = HASHES[member.hashes]
        key = hashlib.pbkdf2_hmac("sha1", references.digest(start, password), member.salt, member.rounds, self.key_size)
        if self.is_padded:
            plain = references.cbc_decryptor(key, member.iv)(member.data)
            texts = [plain, plain[: -plain[-1]]] if 1 <= plain[-1] <= AES_BLOCK else [plain]
        else:
            from Cryptodome.Cipher import Blowfish as Library

            texts = [Library.new(key, Library.MODE_CFB, member.iv, segment_size=64).decrypt(member.data)]
        return [references.digest(checksum, text) for text in texts]

    def confirm(self, password: bytes, text: bytes) -> bool:
        member = self.member(text)
        return member.checksum in self._checksums(password, member)

    def samples(self, password: bytes, salt: bytes, numbers: Numbers) -> list[bytes]:
        """Return made-up targets: a long one with SHA-1 as its checksum, and a short one with SHA-256."""
        rounds, with_sha256 = numbers
        kinds = (HASHES.index((("sha1", "sha256")[with_sha256], checksum)) for checksum in ("sha1", "sha256"))
        data = bytes(range(256)) * 4, bytes(range(48 if self.is_padded else 43))
        members = (
            Member(kind, rounds, b"", b"iv" * (self.iv_size // 2), salt, each)
            for kind, each in zip(kinds, data, strict=True)
        )
        return [each._replace(checksum=self._checksums(password, each)[-1]).packed() for each in members]


# Only the last stage has the S-boxes, so on a card PBKDF2 keeps its large work-groups.
_WITH_BOXES = replace(sha1.kernel_hints, shared_bytes=4 * BOX_WORDS)
BLOWFISH = Scheme("opendocument-blowfish", 0, 16, 8, _decrypt_blowfish, _WITH_BOXES, 5000)
AES = Scheme("opendocument-aes", 1, 32, AES_BLOCK, _decrypt_aes)


def _format(scheme: Scheme, mode: int, title: str, usual_rounds: int, example: bytes) -> Format:
    blocks = -(-scheme.key_size // sha1.size)

    def costs(numbers: Numbers) -> list[float]:
        return [*[2 * sha1.cost * numbers[0]] * blocks, scheme.checking_cost]

    return Format(
        name=scheme.name,
        mode=mode,
        title=title,
        spellings=[Tagged(rb"\$odf\$\*%d\*" % scheme.number, scheme.parse)],
        strength=least_rounds(USUAL_ROUNDS),
        cost_names=("rounds", "with_sha256"),
        compute=scheme.compute,
        digest_size=4 * DATA + CHECKED,
        reference=first_of(scheme.samples),
        matches=scheme.matches,
        samples=scheme.samples,
        check=Confirmed(scheme.confirm),
        password_rules=PasswordRules(by_length=False),
        kernel_hints=scheme.kernel_hints,
        longest_salt=LONGEST_SALT,
        slow=True,
        cost=lambda numbers: sum(costs(numbers)),
        loop_costs=costs,
        sample_salt=b"saltsaltsaltsalt",
        cheapest=(3, scheme.number),
        usual=(usual_rounds, scheme.number),
        example=example,
        limits=f"up to {MOST_ROUNDS:,} rounds; salt up to {LONGEST_SALT} bytes",
    )


FORMATS = [
    _format(
        BLOWFISH,
        18600,
        "OpenDocument 1.0 and 1.1, Blowfish",
        1024,
        b"$odf$*0*0*1024*16*37afb4f77e520f7c72468f35aefbc712d9f505f7*8*74d37ff136eac13f*16*553223a63841460d3b6aa1e"
        b"68d682728*0*f610fb1c7fd92d5fa2e81478007152dea8651f3fce59796168e9338b87fe1a1a",
    ),
    _format(
        AES,
        18400,
        "OpenDocument 1.2 and 1.3, AES-256",
        USUAL_ROUNDS,
        b"$odf$*1*1*1024*32*6db69c2913e391781dda7031aabb25b95210a11c4e050411f8c703d72e93c60e*16*45cfed925923d43f99"
        b"735b0320db2ebb*16*a29a7b376c967c681d288c47b1829c2e*0*219c95ea9dcc11de459506c4f129b2635ed2db28768b0dc357d"
        b"311cc481e6a12",
    ),
]
