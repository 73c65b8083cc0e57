"""The lines for KeePass databases. Each may end in `*1*64*` and a key file's key.

    $keepass$*1*rounds*cipher*master seed*seed*IV*contents' hash*1*size*contents                       KeePass 1
    $keepass$*2*rounds*cipher*master seed*seed*IV*start bytes*first encrypted bytes                    KDBX 3
    $keepass$*4*rounds*KDF*memory*version*parallelism*master seed*seed*header*header's HMAC            KDBX 4

For a large database of KeePass 1, keysift writes `2*size*` and only the first block and the last two.
"""

from __future__ import annotations

import re
from typing import NamedTuple

from ....primitives import argon2
from ... import parsing
from ...hashes.argon2 import LONGEST_SALT, MOST_MEMORY, MOST_PARTS, MOST_WORK, SHORTEST_SALT
from ...record import BadHash, Numbers

SEED, MOST_ROUNDS, LONGEST_HEADER = 32, 1_000_000_000, 16_384
AES, TWOFISH, CHACHA20 = range(3)
AES_KDF, ARGON2 = b"c9d9f39a", {b"ef636ddf": argon2.D, b"9e298b19": argon2.ID}  # the beginnings of their UUIDs
KEY_FILE_MARK = b"*1*64*"
BLOCK, LONGEST_CONTENTS = 16, 4 << 20  # of KeePass 1, in a line


class Kdb(NamedTuple):
    """What a password is checked against in a database of KeePass 1."""

    seed: bytes
    key_file: bytes  # its key, or nothing
    numbers: Numbers
    master_seed: bytes
    iv: bytes
    digest: bytes
    size: int  # of the encrypted contents
    contents: bytes  # all of them, or the first block and the last two


class Kdbx3(NamedTuple):
    """What a password is checked against in a KDBX 3 database."""

    seed: bytes
    key_file: bytes
    numbers: Numbers
    master_seed: bytes
    cipher: int
    iv: bytes
    plain: bytes
    encrypted: bytes


class Kdbx4(NamedTuple):
    """What a password is checked against in a KDBX 4 database."""

    seed: bytes
    key_file: bytes
    numbers: Numbers  # the rounds of AES-KDF, or Argon2's type, version, m, t and p
    master_seed: bytes
    header: bytes
    tag: bytes


def _fields(text: bytes, *names: str) -> tuple[list[bytes], bytes]:
    """Return the fields after the version, and the key file's key."""
    key, count = b"", 2 + len(names)
    if (parts := text.split(b"*", count))[count:] and (end := re.fullmatch(rb"1\*64\*([^*]*)", parts[count])):
        text, key = b"*".join(parts[:count]), parsing.from_hex(end[1], "key file's key", SEED)
    return parsing.split(text, b"*", "a tag", "a version", *names)[2:], key


def _rounds(text: bytes) -> Numbers:
    return (parsing.number(text, "round count", 0, MOST_ROUNDS),)


def read_kdb(text: bytes) -> Kdb:
    if re.match(rb"(?:[^*]*\*){8}0\*", text):
        raise BadHash("it only points to a database; give keysift that file")
    names = "rounds", "a cipher", "a master seed", "a seed", "an IV", "a hash", "a flag", "a size", "contents"
    (rounds, cipher, master_seed, seed, iv, digest, flag, size, contents), key = _fields(text, *names)
    if parsing.number(cipher, "cipher", 0, 1 << 32) == TWOFISH:  # older scripts put the header's size in this field
        raise BadHash("it uses Twofish, which keysift supports only in KDBX 4")
    is_whole = parsing.number(flag, "flag", 1, 2) == 1
    count = parsing.number(size, "contents' size", *((BLOCK, LONGEST_CONTENTS) if is_whole else (4 * BLOCK, 2**32 - 1)))
    if count % BLOCK:
        raise BadHash("it is cut short: its contents are no whole number of blocks")
    return Kdb(
        parsing.from_hex(seed, "transform seed", SEED),
        key,
        _rounds(rounds),
        parsing.from_hex(master_seed, "master seed", 16),
        parsing.from_hex(iv, "IV", BLOCK),
        parsing.from_hex(digest, "contents' hash", 32),
        count,
        parsing.from_hex(contents, "string of contents", count if is_whole else 3 * BLOCK),
    )


def read_kdbx3(text: bytes) -> Kdbx3:
    fields, key = _fields(
        text, "rounds", "a cipher", "a master seed", "a seed", "an IV", "start bytes", "encrypted bytes"
    )
    rounds, kind, master_seed, seed, iv, plain, encrypted = fields
    cipher = parsing.number(kind, "cipher", 0, 1 << 32)
    if cipher == TWOFISH:
        raise BadHash("it uses Twofish, which keysift supports only in KDBX 4")
    cipher = CHACHA20 if cipher == CHACHA20 else AES  # older scripts put the header's size in this field
    return Kdbx3(
        parsing.from_hex(seed, "transform seed", SEED),
        key,
        _rounds(rounds),
        parsing.from_hex(master_seed, "master seed", SEED),
        cipher,
        parsing.from_hex(iv[:24], "IV", 12) if cipher == CHACHA20 else parsing.from_hex(iv, "IV", 16),
        parsing.from_hex(plain, "string of start bytes", 32),
        parsing.from_hex(encrypted, "encrypted string", 32),
    )


def _argon2_numbers(kdf: bytes, version: bytes, memory: bytes, passes: bytes, parts: bytes) -> Numbers:
    if version not in (b"16", b"19"):
        raise BadHash("Argon2's version should be 16 or 19")
    p = parsing.number(parts, "parallelism", 1, MOST_PARTS)
    m = parsing.number(memory, "memory, in bytes,", 8 * p << 10, MOST_MEMORY << 10) >> 10
    t = parsing.number(passes, "number of iterations, for this much memory,", 1, MOST_WORK // m)
    return ARGON2[kdf], int(version), m, t, p


def read_kdbx4(text: bytes) -> Kdbx4:
    names = "rounds", "a KDF", "memory", "its version", "parallelism", "a master seed", "a seed", "a header", "an HMAC"
    (rounds, kdf, memory, version, parts, master_seed, seed, header, tag), key = _fields(text, *names)
    if kdf != AES_KDF and kdf not in ARGON2:
        raise BadHash("its key derivation is none of AES-KDF, Argon2d and Argon2id")
    seed = parsing.from_hex(seed, "transform seed", SEED if kdf == AES_KDF else None)
    return Kdbx4(
        parsing.limited(seed, "salt", LONGEST_SALT, shortest=SHORTEST_SALT),
        key,
        _rounds(rounds) if kdf == AES_KDF else _argon2_numbers(kdf, version, memory, rounds, parts),
        parsing.from_hex(master_seed, "master seed", SEED),
        parsing.limited(parsing.from_hex(header, "header"), "header", LONGEST_HEADER),
        parsing.from_hex(tag, "header's HMAC", 32),
    )
