"""The kernels' filter for a key: it decrypts only the first block, which must begin as a key does.

A record's digest holds that block, the IV and the cipher. With a cipher that the kernels lack, every password passes.
"""

from __future__ import annotations

import struct
from collections.abc import Callable, Sequence

from ....compiler import Array, Bytes, Value, Word, cast, from_halves, select, when
from ....primitives.aes import RolledAes, decrypt_once
from ....primitives.triple_des import triple_des
from ....primitives.xor import xor
from .ciphers import Cipher

BLOCK, IV, ALGORITHM, KEY_SIZE, DECRYPTS = 0, 4, 8, 9, 10  # the words of a record's digest
DIGEST_SIZE = 4 * (DECRYPTS + 1)
ON_HOST, AES, DES, CHACHA20 = range(4)
SEQUENCE = 0x30  # the tag that a key begins with
ALGORITHMS = {"AES": AES, "TripleDES": DES, "ChaCha20": CHACHA20}

Read = Callable[[Value], Word]


def words_at(read: Read, start: Value, count: int) -> list[Word]:
    return [read(start + i) for i in range(count)]


def on_device(cipher: Cipher) -> bool:
    return cipher.algorithm in ALGORITHMS


def packed(cipher: Cipher, iv: bytes, data: bytes) -> bytes:
    """Return a record's digest."""
    return struct.pack("<16s16s3I", data, iv, ALGORITHMS.get(cipher.algorithm, ON_HOST), cipher.key_size, cipher.pads)


def decrypted(key: Bytes, read: Read, iv: Sequence[Word]) -> list[Word]:
    """Return the first 8 bytes of the plaintext, under the record's own cipher."""
    data, decrypts, result = words_at(read, BLOCK, 4), read(DECRYPTS), Array.of([0] * 2)
    # CBC decrypts the data and adds the IV. CFB, OFB and CTR all begin by encrypting the IV and adding the data.
    block = [select(decrypts == 1, *pair) for pair in zip(data, iv, strict=True)]
    with when(read(ALGORITHM) == AES):
        cipher = RolledAes(key, read(KEY_SIZE))
        with when(decrypts == 1):
            result.write(cipher.decrypt(block)[:2])
        with when(decrypts == 0):
            result.write(cipher.encrypt(block)[:2])
    with when(read(ALGORITHM) == DES):
        result.write(triple_des(key, read(KEY_SIZE), block[:2], decrypts))
    return xor(result.all(), xor(xor(data, iv), block)[:2])


def decrypted_with(cipher: Cipher, key: Bytes, read: Read) -> list[Word]:
    """Return the same, faster, for AES or DES in CBC mode that is known while tracing."""
    if cipher.algorithm == "AES":
        result = decrypt_once(key.prefix(cipher.key_size), words_at(read, BLOCK, 4))[:2]
    else:
        result = triple_des(key, cipher.key_size, words_at(read, BLOCK, 2), 1)
    return xor(result, words_at(read, IV, 2))


def begins_a_key(plain: Sequence[Word]) -> Word:
    """Return whether 8 bytes begin an ASN.1 sequence, of any length, with the integer 0 or 1. One in 2**32 does."""
    form = plain[0] >> 8 & 0xFF
    length_size = select(form > 0x80, form - 0x80, 0)
    version = cast(from_halves(plain[1], plain[0]) >> cast(16 + 8 * length_size & 63, 64), 32)
    return (plain[0] & 0xFF == SEQUENCE) & (length_size <= 4) & (version & 0xFEFFFF == 0x000102)


def may_be_a_key(key: Bytes, read: Read, iv: Sequence[Word]) -> Word:
    """Return whether the host should try this key on a private key in ASN.1."""
    return begins_a_key(decrypted(key, read, iv)) | (read(ALGORITHM) == ON_HOST)
