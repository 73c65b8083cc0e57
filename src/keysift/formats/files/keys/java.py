"""Java's key stores, JKS and JCEKS. A store has a password, and each key in it has one, usually the same.

    $keystore$0$size$store$digest$...                      the store's, as John has it; what follows isn't needed
    $jksprivk$*checksum*IV*key*first byte*14 bytes*alias   that of a key in JKS, as hashcat has it

The first byte and the 14, which are those from number 6 on, are what the key stream is expected to hold.
Keys in JCEKS are PKCS#8, with a derivation of their own.
"""

from __future__ import annotations

import hashlib
import struct
from typing import NamedTuple

from ....backends.variants import KernelHints
from ....compiler import Array, Bytes, Var, Word, any_bits, bswap, cast, funnel, loop, select, when, word
from ....native.packing import PasswordRules
from ....primitives.pkcs12 import big_endian_text
from ....primitives.sha1 import sha1
from ....primitives.xor import xor
from ... import parsing
from ...definition import Filter, Format
from ...record import Numbers, Record
from ...spellings import Tagged
from ...strength import OUTDATED_LOCK
from . import mac
from .der import LONGEST_KEY, MADE_UP
from .derivations import java_text
from .examples import EXAMPLES
from .first_block import SEQUENCE, Read, begins_a_key, words_at

RULES = PasswordRules(utf16=True)
WHITENER = b"Mighty Aphrodite"
# The words of a store's digest. Zeros stand before the content, where the kernel lays the password.
DIGEST, SIZE, CONTENT = 0, 5, 7 + RULES.capacity // 4
STORE_DIGEST_SIZE = 4 * CONTENT + mac.LONGEST_ON_DEVICE + 128
KNOWN = slice(6, 20)


def _store(text: bytes) -> tuple[bytes, bytes]:
    _, _, size, data, digest = parsing.split(
        b"$".join(text[1:].split(b"$")[:5]), b"$", "a tag", "a kind", "a size", "a store", "a digest"
    )
    content = parsing.from_hex(data, "store", parsing.number(size, "store's size", 1, mac.LONGEST_CONTENT))
    return WHITENER + content, parsing.from_hex(digest, "digest", sha1.size)


def _store_record(content: bytes, digest: bytes) -> Record:
    """Return the record of a store. If the content has no room there, its size is 0, and every password passes."""
    content = content if len(content) <= len(WHITENER) + mac.LONGEST_ON_DEVICE else b""
    head = struct.pack("<20sI", digest, len(content)).ljust(4 * CONTENT, b"\0")
    return Record((head + content + b"\x80").ljust(STORE_DIGEST_SIZE, b"\0"), b"", (len(content),))


def _store_matches(password: Bytes, read: Read) -> Word:
    length, text = word(password.length), password.in_array()
    total, state = length + read(SIZE), Array.of(sha1.start())
    count = sha1.blocks(total)
    for number in loop(count):
        words = words_at(read, CONTENT - 1 + 16 * number - (length >> 2), 17)
        block = Array.of([funnel(words[i + 1], words[i], (length & 3) * 8) for i in range(16)])
        with when(64 * number < length):
            block.write([block[i] | text.word_or_zero(16 * number + i) for i in range(16)])
        block[15] |= select(number + 1 == count, bswap(8 * total), 0)
        state.write(sha1.absorb(state.all(), block.all()))
    return (any_bits(xor(sha1.digest(state.all()).words(), words_at(read, DIGEST, 5))) == 0) | (read(SIZE) == 0)


def _store_reference(password: bytes, _: bytes, numbers: Numbers) -> bytes:
    content = (bytes(range(251)) * (numbers[0] // 251 + 1))[: max(numbers[0], 1)]
    return _store_record(content, hashlib.sha1(java_text(password) + content).digest()).digest


def _store_confirm(password: bytes, text: bytes) -> bool:
    content, digest = _store(text)
    return hashlib.sha1(java_text(password) + content).digest() == digest


class Key(NamedTuple):
    """A key in JKS."""

    checksum: bytes
    iv: bytes
    encrypted: bytes
    expected: bytes  # the first 20 bytes of the key stream, of which 1 to 5 mean nothing


def _key(text: bytes) -> Key:
    names = "a tag", "a checksum", "an IV", "a key", "its first byte", "14 more bytes", "an alias"
    _, checksum, iv, key, first, known, _ = parsing.split(text, b"*", *names)
    return Key(
        parsing.from_hex(checksum, "checksum", sha1.size),
        parsing.from_hex(iv, "IV", sha1.size),
        parsing.limited(parsing.from_hex(key, "key"), "key", LONGEST_KEY, shortest=sha1.size),
        parsing.from_hex(first, "first byte", 1) + bytes(5) + parsing.from_hex(known, "known bytes", 14),
    )


def _key_record(text: bytes) -> Record:
    key = _key(text)
    return Record(key.encrypted[:8] + key.expected[16:], key.iv)


def _xor(ours: bytes, theirs: bytes) -> bytes:
    return bytes(a ^ b for a, b in zip(ours, theirs, strict=False))


def _key_matches(stream: Bytes, read: Read) -> Word:
    """Return whether the plaintext begins as any key does, or the stream has the last four of the expected bytes."""
    words = stream.words()
    fits, start, as_expected = Var(0), words[0] ^ read(0), words[4] == read(2)
    with when((start & 0xFF == SEQUENCE) | as_expected, rare=True):
        fits.value = cast(begins_a_key([start, words[1] ^ read(1)]) | as_expected, 32)
    return fits.value != 0


def _key_reference(password: bytes, iv: bytes, _: Numbers) -> bytes:
    return _xor(hashlib.sha1(java_text(password) + iv).digest(), MADE_UP[:8]) + bytes(4)


def _key_confirm(password: bytes, text: bytes) -> bool:
    key, encoded = _key(text), java_text(password)
    blocks = [key.iv]
    for _ in range(0, len(key.encrypted), sha1.size):
        blocks.append(hashlib.sha1(encoded + blocks[-1]).digest())
    plain = _xor(key.encrypted, b"".join(blocks[1:]))
    as_expected = (blocks[1][0], blocks[1][KNOWN]) == (key.expected[0], key.expected[KNOWN])
    return as_expected or hashlib.sha1(encoded + plain).digest() == key.checksum


FORMATS = [
    Format(
        name="jks-store",
        family="jks",
        title="Java key store, JKS or JCEKS",
        spellings=[Tagged(rb"\$keystore\$0\$", lambda text: _store_record(*_store(text)))],
        strength=OUTDATED_LOCK,
        cost_names=("size",),
        compute=lambda password, _: big_endian_text(password),
        digest_size=STORE_DIGEST_SIZE,
        reference=_store_reference,
        matches=_store_matches,
        check=Filter(_store_confirm),
        password_rules=RULES,
        cost=lambda numbers: sha1.cost * (numbers[0] // 64 + 2),
        cheapest=(100,),
        usual=(2142,),
        example=EXAMPLES["jks-store"],
        limits=mac.LIMITS,
    ),
    Format(
        name="jks-key",
        family="jks",
        mode=15500,
        title="Private key in a Java key store, JKS",
        spellings=[Tagged(rb"\$jksprivk\$\*", _key_record)],
        strength=OUTDATED_LOCK,
        compute=lambda password, salt: sha1(big_endian_text(password), salt.data),
        digest_size=12,
        reference=_key_reference,
        matches=_key_matches,
        check=Filter(_key_confirm),
        password_rules=RULES,
        kernel_hints=KernelHints(resident=512),
        longest_salt=sha1.size,
        cost=lambda _: sha1.cost,
        sample_salt=b"salt" * 5,
        example=EXAMPLES["jks-key"],
    ),
]
