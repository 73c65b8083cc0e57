"""HMAC and PBKDF2, after RFC 2104 and RFC 8018."""

from __future__ import annotations

from ..compiler import Array, Bytes, Part, Value, join, long_loop, loop, when, word
from .hashing import HashFunction
from .xor import xor


class Hmac:
    """HMAC under one key. The key's two blocks are hashed once, here, and each call starts from them."""

    def __init__(self, hash_: HashFunction, key: Bytes) -> None:
        size = hash_.block_size // 4
        if key.fixed or key.capacity <= hash_.block_size:
            block = (hash_(key) if key.capacity > hash_.block_size else key).words(size)
        else:
            shortened = Array.of(key.words(size))
            with when(word(key.length) > hash_.block_size):
                shortened.write(hash_(key).words(size))
            block = shortened.all()
        self.hash = hash_
        self.inner = hash_.absorb(hash_.start(), [item ^ 0x36363636 for item in block])
        self.outer = hash_.absorb(hash_.start(), [item ^ 0x5C5C5C5C for item in block])
        self._states = Array.of([*self.inner, *self.outer])

    def __call__(self, *parts: Part) -> Bytes:
        return self.finish(self.hash(*parts, state=self.inner, before=self.hash.block_size))

    def finish(self, inner_digest: Bytes) -> Bytes:
        """Return the HMAC, given the digest of its inner hash."""
        return self.hash(inner_digest, state=self.outer, before=self.hash.block_size)

    def apply(self, digest: Array) -> None:
        """Replace the words of a digest by those of its HMAC."""
        hash_, count = self.hash, len(self.inner)
        # Two copies of a 64-bit compression overflow instruction caches, so there one serves both halves.
        for half in loop(2) if hash_.kernel_hints.bits == 64 else range(2):
            state = self._states.read(count, half * count)
            digest.write(hash_.words(hash_(hash_.digest(digest.all()), state=state, before=hash_.block_size)))


def pbkdf2_block(mac: Hmac, salt: Part, number: Part, rounds: Value) -> Bytes:
    """Return one block of PBKDF2, in one long loop. `number` is the block's, from 1, in four big-endian bytes."""
    hash_ = mac.hash
    first = hash_.words(mac(salt, number))
    latest, total = Array.of(first), Array.of(first)
    for _ in long_loop(rounds - 1):
        mac.apply(latest)
        total.write(xor(total.all(), latest.all()))
    return hash_.digest(total.all())


def pbkdf2(hash_: HashFunction, password: Bytes, salt: Part, rounds: Value, size: int) -> Bytes:
    """Return a key of `size` bytes. Each of its blocks is a long loop."""
    mac, numbers = Hmac(hash_, password), range(1, -(-size // hash_.size) + 1)
    return join(*(pbkdf2_block(mac, salt, number.to_bytes(4, "big"), rounds) for number in numbers)).prefix(size)
