"""Turns KeePass's composite key into its transformed key, in a kernel and on the host."""

from __future__ import annotations

import hashlib

from ....backends.variants import KernelHints
from ....compiler import Array, Bytes, Word, long_loop
from ....primitives.aes import Aes
from ....primitives.sha2 import sha256
from ... import references
from ...hashes.argon2 import tag_of
from ...record import Numbers
from .lines import SEED

KERNEL_HINTS = KernelHints(banked=True)  # of AES-KDF


def seed_and_key_file(salt: Bytes) -> tuple[Bytes, Bytes]:
    """Split a record's salt for AES-KDF. The key file's key may be empty."""
    words = salt.words(2 * SEED // 4)
    key_file = Bytes.of_words(words[8:]).prefix(salt.length - SEED)
    return Bytes.of_words(words[:8]), key_file


def split_salt(salt: bytes) -> tuple[bytes, bytes]:
    """Do on the host what `seed_and_key_file` does."""
    if len(salt) not in (SEED, 2 * SEED):
        raise ValueError("a salt is a seed, with or without a key file's key")
    return salt[:SEED], salt[SEED:]


def aes_kdf(composite: Bytes, seed: Bytes, rounds: Word) -> Bytes:
    cipher, state = Aes(seed), Array.of(composite.words())
    for _ in long_loop(rounds):
        state.write([*cipher.encrypt(state.read(4)), *cipher.encrypt(state.read(4, 4))])
    return sha256(Bytes.of_words(state.all()))


def transformed_key(composite: bytes, seed: bytes, numbers: Numbers) -> bytes:
    """Return the transformed key from a library. The numbers are AES-KDF's rounds, or Argon2's settings."""
    if len(numbers) > 1:
        return tag_of(composite, seed, (*numbers, SEED))
    halves, stride = [composite[:16], composite[16:]], 1 << 16
    for i in range(2):  # in CBC, each block of zeros encrypts the one before it again
        chain = references.cbc_encryptor(seed, halves[i])
        for done in range(0, numbers[0], stride):
            halves[i] = chain(bytes(16 * min(stride, numbers[0] - done)))[-16:]
    return hashlib.sha256(b"".join(halves)).digest()
