"""The check of files that end in an HMAC of their content: PKCS#12, Ansible Vault and age.

A record's digest holds the start of the MAC, a count of blocks, and the content, padded as the end of the inner hash.
If the content has no room there, the count is 0, and every password passes.
"""

from __future__ import annotations

import struct

from ....compiler import Array, Bytes, Word, any_bits, hot, loop
from ....primitives.hmac import Hmac
from ....primitives.merkle import Hash
from ....primitives.xor import xor
from .first_block import Read, words_at

MAC, BLOCKS, CONTENT = 0, 4, 5  # the words of a record's digest
COMPARED = 16
LONGEST_ON_DEVICE, LONGEST_CONTENT = 256 << 10, 16 << 20
LIMITS = f"content up to {LONGEST_CONTENT >> 20} MiB"


def digest_size(room: int = LONGEST_ON_DEVICE) -> int:
    return 4 * CONTENT + room + 256


def device_blocks(hash_: Hash, size: int) -> int:
    """Return how many blocks a kernel hashes for content of this size."""
    return (size + hash_.block_size // 8) // hash_.block_size + 1 if size <= LONGEST_ON_DEVICE else 0


def packed(hash_: Hash, mac: bytes, content: bytes, room: int = LONGEST_ON_DEVICE) -> bytes:
    """Return a record's digest."""
    blocks, bits = device_blocks(hash_, len(content)), 8 * (hash_.block_size + len(content))
    length = bits.to_bytes(8, "big" if hash_.big_endian else "little")
    padded = (content + b"\x80").ljust(blocks * hash_.block_size - 8, b"\0") + length if blocks else b""
    return (struct.pack("<16sI", mac, blocks) + padded).ljust(digest_size(room), b"\0")


def matches(hash_: Hash, key: Bytes, read: Read) -> Word:
    mac, size = Hmac(hash_, key), hash_.block_size // 4
    state = Array.of(mac.inner)
    with hot():
        for i in loop(read(BLOCKS)):
            state.write(hash_.absorb(state.all(), words_at(read, CONTENT + size * i, size)))
    ours = mac.finish(hash_.digest(state.all())).words(COMPARED // 4)
    return (any_bits(xor(ours, words_at(read, MAC, COMPARED // 4))) == 0) | (read(BLOCKS) == 0)
