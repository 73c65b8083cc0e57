"""KeePass databases, KDBX 3 and 4. A kernel derives the transformed key, and tries it on each target.

With AES-KDF, a record's salt is the seed, and then the key file's key if there is one. With Argon2, whose seed may have
any length, it is that key or zeros, a word that says whether it counts, and then the seed.
"""

from __future__ import annotations

import dataclasses
import hashlib
import hmac
import re
import struct
from collections.abc import Callable

from ....compiler import Array, Bytes, Value, Var, Word, any_bits, loop, select, when, word
from ....native.packing import PasswordRules
from ....primitives import argon2
from ....primitives.aes import RolledAes
from ....primitives.chacha import chacha20
from ....primitives.hmac import Hmac
from ....primitives.sha2 import sha256, sha512
from ....primitives.xor import xor
from ... import references
from ...definition import Confirmed, Format, Salt, first_of
from ...hashes.argon2 import FORMATS as ARGON2_FORMATS
from ...hashes.argon2 import LONGEST_SALT, MOST_MEMORY, MOST_PARTS, MOST_WORK
from ...record import Numbers, Record
from ...spellings import Tagged
from ...strength import least_rounds
from .key_derivation import KERNEL_HINTS, aes_kdf, seed_and_key_file, split_salt, transformed_key
from .lines import AES, AES_KDF, CHACHA20, LONGEST_HEADER, MOST_ROUNDS, SEED, Kdbx3, Kdbx4, read_kdbx3, read_kdbx4

# The words of a record's digest. It begins with 16 bytes to compare, the master seed, and the cipher or a block count.
COMPARED, MASTER_SEED, DETAIL = 0, 4, 12
IV, ENCRYPTED = 13, 17  # in KDBX 3
HEADER, HEADER_ROOM = 13, LONGEST_HEADER + sha256.block_size  # in KDBX 4, padded as the end of an HMAC's inner hash
ARGON2_SEED = SEED + 4  # where it begins in a record's salt
HEADER_INDEX = b"\xff" * 8
(_ARGON2,) = ARGON2_FORMATS

Read = Callable[[Value], Word]


def _words(read: Read, start: Value, count: int) -> list[Word]:
    return [read(start + i) for i in range(count)]


def _aes_kdf(password: Bytes, salt: Salt) -> Bytes:
    seed, key_file = seed_and_key_file(salt.data)
    return aes_kdf(sha256(sha256(password), key_file), seed, salt.numbers[0])


def _aes_kdf_of_key(guess: Bytes, salt: Salt) -> Bytes:
    """Derive the transformed key from a key file's key alone, which is the guess as it is, or in 64 hex digits."""
    digits, decoded = Bytes.of_words(guess.words(2 * SEED // 4)).in_array(), Array.of([0] * (SEED // 4))
    is_hex = Var(word(guess.length) == 2 * SEED)
    for i in loop(2 * SEED):
        digit = digits.byte(i)
        is_hex.value &= (digit - ord("0") < 10) | ((digit | 0x20) - ord("a") < 6)
        decoded[i >> 3] |= (digit + 9 * (digit >> 6) & 15) << 4 * (i & 7 ^ 1)
    pairs = zip(sha256(Bytes.of_words(decoded.all())).words(), sha256(guess).words(), strict=True)
    composite = Bytes.of_words([select(is_hex.value, *pair) for pair in pairs])
    return aes_kdf(composite, seed_and_key_file(salt.data)[0], salt.numbers[0])


def _argon2_kdf(password: Bytes, salt: Salt) -> Bytes:
    assert salt.scratch is not None
    *key, has_key = salt.data.words(ARGON2_SEED // 4)
    composite = sha256(sha256(password), Bytes.of_words(key).prefix(select(has_key != 0, SEED, 0)))
    seed = Bytes(lambda i: salt.data.at(ARGON2_SEED // 4 + i), salt.data.length - ARGON2_SEED, LONGEST_SALT)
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


def _salt(target: Kdbx3 | Kdbx4) -> bytes:
    if len(target.numbers) == 1:
        return target.seed + target.key_file
    return struct.pack("<32sI", target.key_file, bool(target.key_file)) + target.seed


def _split(salt: bytes, numbers: Numbers) -> tuple[bytes, bytes]:
    """Return the seed and the key file's key in a record's salt."""
    if len(numbers) == 1:
        return split_salt(salt)
    return salt[ARGON2_SEED:], salt[:SEED] * any(salt[SEED:ARGON2_SEED])


def _record_kdbx3(target: Kdbx3) -> Record:
    fields = target.plain, target.master_seed, target.cipher, target.iv, target.encrypted
    return Record(struct.pack("16s32sI16s16s", *fields), _salt(target), target.numbers)


def _record_kdbx4(target: Kdbx4) -> Record:
    size = len(target.header)
    padded = target.header + b"\x80" + bytes(-(size + 9) % 64) + (8 * (64 + size)).to_bytes(8, "big")
    fields = target.tag, target.master_seed, len(padded) // 64, padded
    return Record(struct.pack(f"16s32sI{HEADER_ROOM}s", *fields), _salt(target), target.numbers)


def _composite(password: bytes, key_file: bytes) -> bytes:
    return hashlib.sha256(hashlib.sha256(password).digest() + key_file).digest()


def _composite_of_key(guess: bytes, _: bytes) -> bytes:
    return hashlib.sha256(bytes.fromhex(guess.decode()) if re.fullmatch(rb"[0-9a-fA-F]{64}", guess) else guess).digest()


def _start_bytes(transformed: bytes, target: Kdbx3) -> bytes:
    from cryptography.hazmat.primitives.ciphers import Cipher, algorithms

    key = hashlib.sha256(target.master_seed + transformed).digest()
    if target.cipher == CHACHA20:
        return Cipher(algorithms.ChaCha20(key, bytes(4) + target.iv[:12]), None).decryptor().update(target.encrypted)
    return references.cbc_decryptor(key, target.iv)(target.encrypted)


def _header_tag(transformed: bytes, target: Kdbx4) -> bytes:
    base = hashlib.sha512(target.master_seed + transformed + b"\x01").digest()
    return hmac.digest(hashlib.sha512(HEADER_INDEX + base).digest(), target.header, "sha256")


def fits(composite: bytes, target: Kdbx3 | Kdbx4) -> bool:
    """Return whether a composite key opens the database."""
    key = transformed_key(composite, target.seed, target.numbers)
    return (
        _start_bytes(key, target) == target.plain
        if isinstance(target, Kdbx3)
        else _header_tag(key, target) == target.tag
    )


def opens(password: bytes, text: bytes) -> bool:
    target = read_kdbx4(text) if text.startswith(b"$keepass$*4*") else read_kdbx3(text)
    return fits(_composite(password, target.key_file), target)


def _samples_kdbx3(
    password: bytes, salt: bytes, numbers: Numbers, composite: Callable[[bytes, bytes], bytes] = _composite
) -> list[bytes]:
    """Return made-up targets, one for each cipher."""
    (seed, key_file), noise = split_salt(salt), bytes(range(32))
    key = transformed_key(composite(password, key_file), seed, numbers)
    targets = (Kdbx3(seed, key_file, numbers, noise, each, noise[8:24], b"", noise[::-1]) for each in (AES, CHACHA20))
    return [_record_kdbx3(target._replace(plain=_start_bytes(key, target))).digest for target in targets]


def _samples_of_key(guess: bytes, salt: bytes, numbers: Numbers) -> list[bytes]:
    return _samples_kdbx3(guess, salt, numbers, _composite_of_key)


def _reference_kdbx4(password: bytes, salt: bytes, numbers: Numbers) -> bytes:
    """Return a made-up target."""
    target = Kdbx4(*_split(salt, numbers), numbers, bytes(range(32)), bytes(range(253)), b"")
    key = transformed_key(_composite(password, target.key_file), target.seed, numbers)
    return _record_kdbx4(target._replace(tag=_header_tag(key, target))).digest


_KDBX3 = Format(
    name="keepass-kdbx3",
    mode=13400,
    title="KeePass KDBX 3",
    spellings=[Tagged(rb"\$keepass\$\*2\*", lambda text: _record_kdbx3(read_kdbx3(text)))],
    strength=least_rounds(600_000),
    cost_names=("rounds",),
    compute=_aes_kdf,
    digest_size=4 * (ENCRYPTED + 4),
    reference=first_of(_samples_kdbx3),
    matches=_matches_kdbx3,
    samples=_samples_kdbx3,
    check=Confirmed(opens),
    password_rules=PasswordRules(by_length=False),
    kernel_hints=KERNEL_HINTS,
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
    longest_salt=ARGON2_SEED + LONGEST_SALT,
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
_KDBX3_KEY_FILE = dataclasses.replace(
    _KDBX3,
    name="keepass-kdbx3-keyfile",
    mode=29700,
    title="KeePass KDBX 3 with only a key file, whose key is the guess",
    spellings=[Tagged(rb"\$keepass\$\*2\*", lambda text: _record_kdbx3(read_kdbx3(text)), by_default=False)],
    compute=_aes_kdf_of_key,
    reference=first_of(_samples_of_key),
    samples=_samples_of_key,
    check=Confirmed(lambda guess, text: fits(_composite_of_key(guess, b""), read_kdbx3(text))),
    example=(
        b"$keepass$*2*6000*0*62c66a7a5dd70c3146618063c344e531e6d4b59e379808443ce962b3abd63c5a*043a718774c572bd8a25"
        b"adbeb1bfcd5c0256ae11cecf9f9c3f925d0e52beaf89*de7d1b721a1e0632b7cf04edf5032c8e*148de9c5a7a44d19e56cd9ae1a"
        b"554bf67847afb0c58f6e12fa29ac7ddfca9940*8fe9e689d710b4f624563ab4c019ce0c1dc465f343cac7e869be3e5c3c07e319"
    ),
)
FORMATS = [_KDBX3, _KDBX3_KEY_FILE, _KDBX4_AES, _KDBX4_ARGON2]
