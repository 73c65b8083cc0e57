"""KeePass databases, KDBX 3 and 4. A kernel derives the transformed key, and tries it on each target."""

from __future__ import annotations

import dataclasses
import hashlib
import hmac
import struct
from collections.abc import Callable

from ....backends.variants import KernelHints
from ....compiler import Array, Bytes, Value, Word, any_bits, long_loop, loop, when, word
from ....native.packing import PasswordRules
from ....primitives import argon2
from ....primitives.aes import Aes, RolledAes
from ....primitives.chacha import chacha20
from ....primitives.hmac import Hmac
from ....primitives.sha2 import sha256, sha512
from ....primitives.xor import xor
from ... import references
from ...definition import Confirmed, Format, Salt, first_of
from ...hashes.argon2 import FORMATS as ARGON2_FORMATS
from ...hashes.argon2 import MOST_MEMORY, MOST_PARTS, MOST_WORK, tag_of
from ...record import Numbers, Record
from ...spellings import Tagged
from ...strength import least_rounds
from .lines import AES, AES_KDF, CHACHA20, LONGEST_HEADER, MOST_ROUNDS, SEED, Kdbx3, Kdbx4, read_kdbx3, read_kdbx4

# The words of a record's digest. It begins with 16 bytes to compare, the master seed, and the cipher or a block count.
COMPARED, MASTER_SEED, DETAIL = 0, 4, 12
IV, ENCRYPTED = 13, 17  # in KDBX 3
HEADER, HEADER_ROOM = 13, LONGEST_HEADER + sha256.block_size  # in KDBX 4, padded as the end of an HMAC's inner hash
HEADER_INDEX = b"\xff" * 8
(_ARGON2,) = ARGON2_FORMATS

Read = Callable[[Value], Word]


def _words(read: Read, start: Value, count: int) -> list[Word]:
    return [read(start + i) for i in range(count)]


def _seed_and_composite(password: Bytes, salt: Bytes) -> tuple[Bytes, Bytes]:
    words = salt.words(2 * SEED // 4)
    key_file = Bytes.of_words(words[8:]).prefix(salt.length - SEED)
    return Bytes.of_words(words[:8]), sha256(sha256(password), key_file)


def _aes_kdf(password: Bytes, salt: Salt) -> Bytes:
    seed, composite = _seed_and_composite(password, salt.data)
    cipher, state = Aes(seed), Array.of(composite.words())
    for _ in long_loop(salt.numbers[0]):
        state.write([*cipher.encrypt(state.read(4)), *cipher.encrypt(state.read(4, 4))])
    return sha256(Bytes.of_words(state.all()))


def _argon2_kdf(password: Bytes, salt: Salt) -> Bytes:
    assert salt.scratch is not None
    seed, composite = _seed_and_composite(password, salt.data)
    return argon2.Argon2(salt.scratch, *salt.numbers).tag(composite, seed, word(SEED))


def _matches_kdbx3(transformed: Bytes, read: Read) -> Word:
    key = sha256(Bytes.of_words(_words(read, MASTER_SEED, 8)), transformed)
    iv, encrypted, plain = _words(read, IV, 4), _words(read, ENCRYPTED, 4), Array.of([0] * 4)
    with when(read(DETAIL) == AES):
        plain.write(xor(RolledAes(key, SEED).decrypt(encrypted), iv))
    with when(read(DETAIL) == CHACHA20):
        plain.write(xor(chacha20(key, iv[:3])[:4], encrypted))
    return any_bits(xor(plain.all(), _words(read, COMPARED, 4))) == 0


def _matches_kdbx4(transformed: Bytes, read: Read) -> Word:
    base = sha512(Bytes.of_words(_words(read, MASTER_SEED, 8)), transformed, b"\x01")
    mac = Hmac(sha256, sha512(HEADER_INDEX, base))
    state = Array.of(mac.inner)
    for i in loop(read(DETAIL)):
        state.write(sha256.absorb(state.all(), _words(read, HEADER + 16 * i, 16)))
    return any_bits(xor(mac.finish(sha256.digest(state.all())).words(4), _words(read, COMPARED, 4))) == 0


def _record_kdbx3(target: Kdbx3) -> Record:
    fields = target.plain, target.master_seed, target.cipher, target.iv, target.encrypted
    return Record(struct.pack("16s32sI16s16s", *fields), target.salt, target.numbers)


def _record_kdbx4(target: Kdbx4) -> Record:
    size = len(target.header)
    padded = target.header + b"\x80" + bytes(-(size + 9) % 64) + (8 * (64 + size)).to_bytes(8, "big")
    fields = target.tag, target.master_seed, len(padded) // 64, padded
    return Record(struct.pack(f"16s32sI{HEADER_ROOM}s", *fields), target.salt, target.numbers)


def _transformed(password: bytes, salt: bytes, numbers: Numbers) -> bytes:
    if len(salt) not in (SEED, 2 * SEED):
        raise ValueError("a salt is a seed, with or without a key file's key")
    seed, composite = salt[:SEED], hashlib.sha256(hashlib.sha256(password).digest() + salt[SEED:]).digest()
    if len(numbers) > 1:
        return tag_of(composite, seed, (*numbers, SEED))
    halves, stride = [composite[:16], composite[16:]], 1 << 16
    for i in range(2):  # in CBC, each block of zeros encrypts the one before it again
        chain = references.cbc_encryptor(seed, halves[i])
        for done in range(0, numbers[0], stride):
            halves[i] = chain(bytes(16 * min(stride, numbers[0] - done)))[-16:]
    return hashlib.sha256(b"".join(halves)).digest()


def _start_bytes(transformed: bytes, target: Kdbx3) -> bytes:
    from cryptography.hazmat.primitives.ciphers import Cipher, algorithms

    key = hashlib.sha256(target.master_seed + transformed).digest()
    if target.cipher == CHACHA20:
        return Cipher(algorithms.ChaCha20(key, bytes(4) + target.iv[:12]), None).decryptor().update(target.encrypted)
    return references.cbc_decryptor(key, target.iv)(target.encrypted)


def _header_tag(transformed: bytes, target: Kdbx4) -> bytes:
    base = hashlib.sha512(target.master_seed + transformed + b"\x01").digest()
    return hmac.digest(hashlib.sha512(HEADER_INDEX + base).digest(), target.header, "sha256")


def _confirm_kdbx3(password: bytes, text: bytes) -> bool:
    target = read_kdbx3(text)
    return _start_bytes(_transformed(password, target.salt, target.numbers), target) == target.plain


def _confirm_kdbx4(password: bytes, text: bytes) -> bool:
    target = read_kdbx4(text)
    return _header_tag(_transformed(password, target.salt, target.numbers), target) == target.tag


def _samples_kdbx3(password: bytes, salt: bytes, numbers: Numbers) -> list[bytes]:
    """Return made-up targets, one for each cipher."""
    key, noise = _transformed(password, salt, numbers), bytes(range(32))
    targets = (Kdbx3(salt, numbers, noise, cipher, noise[8:24], b"", noise[::-1]) for cipher in (AES, CHACHA20))
    return [_record_kdbx3(target._replace(plain=_start_bytes(key, target))).digest for target in targets]


def _reference_kdbx4(password: bytes, salt: bytes, numbers: Numbers) -> bytes:
    """Return a made-up target."""
    target = Kdbx4(salt, numbers, bytes(range(32)), bytes(range(253)), b"")
    return _record_kdbx4(target._replace(tag=_header_tag(_transformed(password, salt, numbers), target))).digest


_KDBX3 = Format(
    name="keepass-kdbx3",
    mode=13400,
    title="KeePass KDBX 3",
    spellings=[Tagged(rb"\$keepass\$\*[12]\*", lambda text: _record_kdbx3(read_kdbx3(text)))],
    strength=least_rounds(600_000),
    cost_names=("rounds",),
    compute=_aes_kdf,
    digest_size=4 * (ENCRYPTED + 4),
    reference=first_of(_samples_kdbx3),
    matches=_matches_kdbx3,
    samples=_samples_kdbx3,
    check=Confirmed(_confirm_kdbx3),
    password_rules=PasswordRules(by_length=False),
    kernel_hints=KernelHints(),
    longest_salt=2 * SEED,
    slow=True,
    cost=lambda numbers: 10 * numbers[0] + 100,
    sample_salt=bytes(range(2 * SEED)),
    cheapest=(3,),
    usual=(60_000,),
    example=(
        b"$keepass$*2*6000*0*b99e8306dda748a61e029a8a3f415b024a146cf0d98a98e1cf999661f967bdaf*df0e7337420c13f8f5d4"
        b"0f6ce079d1b987376f07bcb81287fdc8c0388fe881c3*a0661970ef3f6df0148ded7e8a34888d*84389af0c696a6ce8bdac211ac"
        b"2f50c085ebde0ebaf3d5a992b31e762aceae7f*396cab3b80d27f58df111a3b3df245ada90802389a78cdc29492a875f74ac6f3"
    ),
    limits=f"AES and ChaCha20; up to {MOST_ROUNDS:,} rounds",
)
_KDBX4_AES = dataclasses.replace(
    _KDBX3,
    name="keepass-kdbx4-aes",
    family="keepass-kdbx4",
    mode=34301,
    title="KeePass KDBX 4 with AES-KDF",
    spellings=[Tagged(rb"\$keepass\$\*4\*\d+\*%b\*" % AES_KDF, lambda text: _record_kdbx4(read_kdbx4(text)))],
    digest_size=4 * HEADER + HEADER_ROOM,
    reference=_reference_kdbx4,
    matches=_matches_kdbx4,
    samples=None,
    check=Confirmed(_confirm_kdbx4),
    usual=(600_000,),
    example=(
        b"$keepass$*4*6000*c9d9f39a*0*0*0*b99e8306dda748a61e029a8a3f415b024a146cf0d98a98e1cf999661f967bdaf*df0e733"
        b"7420c13f8f5d40f6ce079d1b987376f07bcb81287fdc8c0388fe881c3*03d9a29a67fb4bb500000400*f9f9e882cefeaddef472d"
        b"b5ffabdd94d878b15de931ca7e0c0c57b67b591fcba"
    ),
    limits=f"up to {MOST_ROUNDS:,} rounds; header up to {LONGEST_HEADER:,} bytes",
)
_KDBX4_ARGON2 = dataclasses.replace(
    _KDBX4_AES,
    name="keepass-kdbx4-argon2",
    mode=34300,
    title="KeePass KDBX 4 with Argon2d or Argon2id",
    spellings=[Tagged(rb"\$keepass\$\*4\*(?!\d+\*%b\*)" % AES_KDF, lambda text: _record_kdbx4(read_kdbx4(text)))],
    strength=_ARGON2.strength,
    cost_names=("type", "version", "m", "t", "p"),
    compute=_argon2_kdf,
    kernel_hints=argon2.KERNEL_HINTS,
    cost=_ARGON2.cost,
    memory=_ARGON2.memory,
    cheapest=(argon2.D, 19, 32, 2, 2),
    usual=(argon2.D, 19, 65536, 2, 2),
    example=(
        b"$keepass$*4*2*ef636ddf*262144*19*2*b99e8306dda748a61e029a8a3f415b024a146cf0d98a98e1cf999661f967bdaf*df0e"
        b"7337420c13f8f5d40f6ce079d1b987376f07bcb81287fdc8c0388fe881c3*03d9a29a67fb4bb500000400*29933980cf2817ae2e"
        b"f14d948a956ad5c74a568c30a42a719f0247f5f2f5723c"
    ),
    limits=f"memory up to {MOST_MEMORY >> 20} GiB, and times the iterations up to {MOST_WORK >> 20} GiB; "
    f"parallelism up to {MOST_PARTS}; header up to {LONGEST_HEADER:,} bytes",
)
FORMATS = [_KDBX3, _KDBX4_AES, _KDBX4_ARGON2]
