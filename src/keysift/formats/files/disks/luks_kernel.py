"""The steps that open a key slot of LUKS in a kernel. Sizes, modes and rounds are known only at run time.

Each function takes the hashes that the kernel is built for, of which a record's number chooses one.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import nullcontext

from ....compiler import (
    Array,
    Bytes,
    Value,
    Var,
    Word,
    bswap,
    funnel,
    long_loop,
    long_stage,
    loop,
    maximum,
    minimum,
    select,
    stretches,
    when,
    word,
)
from ....primitives.aes import RolledAes
from ....primitives.hmac import Hmac
from ....primitives.merkle import Hash
from ....primitives.sha2 import sha256
from ....primitives.xor import xor
from .luks_lines import CBC_ESSIV, CBC_PLAIN, HASHES, LONGEST_KEY, LONGEST_VOLUME_KEY, SECTOR, XTS, Layout

Read = Callable[[Value], Word]


def _each(hashes: Sequence[Hash], choice: Word) -> Iterator[Hash]:
    """Yield each hash, in a branch that runs if it is the chosen one."""
    for hash_ in hashes:
        with when(choice == HASHES.index(hash_.name)) if len(hashes) > 1 else nullcontext():
            yield hash_


def derived(
    hashes: Sequence[Hash], choice: Word, password: Bytes, salt: Bytes, rounds: Word, size: Value, longest: int
) -> Bytes:
    """Return a key of PBKDF2, as `longest` bytes. Only the first `size` of them are computed."""
    key = Array.of([0] * (longest // 4))
    keys = [_pbkdf2(h, password, salt, rounds, _size_for(h, hashes, choice, size), longest) for h in hashes]
    for hash_ in _each(hashes, choice):
        key.write(keys[hashes.index(hash_)].words(longest // 4))
    return Bytes.of_words(key.all())


def _size_for(hash_: Hash, hashes: Sequence[Hash], choice: Word, size: Value) -> Word:
    return select(choice == HASHES.index(hash_.name), size, 0) if len(hashes) > 1 else word(size)


def _pbkdf2(hash_: Hash, password: Bytes, salt: Bytes, rounds: Word, size: Word, longest: int) -> Bytes:
    """Return PBKDF2 with all its blocks in one long loop."""
    mac, blocks = Hmac(hash_, password), (size + hash_.size - 1) // hash_.size
    width = len(mac.inner)
    zeros = [word(0, hash_.kernel_hints.bits)] * (width * -(-longest // hash_.size))
    latests, totals = Array.of(zeros), Array.of(zeros)
    for block in loop(blocks):
        start = hash_.words(mac(salt, Bytes.of_words([bswap(block + 1)])))
        latests.write(start, block * width)
        totals.write(start, block * width)
    with long_stage(blocks * (rounds - 1)) as (first, end):
        for block, begin, stop in stretches(first, end, maximum(rounds - 1, 1)):
            latest, total = Array.of(latests.read(width, block * width)), Array.of(totals.read(width, block * width))
            for _ in loop(begin, stop):
                mac.apply(latest)
                total.write(xor(total.all(), latest.all()))
            latests.write(latest.all(), block * width)
            totals.write(total.all(), block * width)
    return Bytes.of_words(totals.all(), longest, big_endian=hash_.big_endian)


class Sectors:
    """Decrypts sectors as dm-crypt does, a block at a time and in order."""

    def __init__(self, mode: Word, key: Bytes, size: Word, read: Read) -> None:
        """The key is the first `size` bytes of `key`. `read` gives the words of the encrypted sectors."""
        self._mode, self._read, self._mask = mode, read, Array.of([0] * 4)
        words, own_size = Array.of(key.words(LONGEST_KEY // 4)), select(mode == XTS, size >> 1, size)
        hashed = sha256(key.prefix(minimum(size, 32)).within(32)).words()
        iv_key = [select(mode == CBC_ESSIV, *pair) for pair in zip(hashed, words.read(8, own_size >> 2), strict=True)]
        self._decrypt = RolledAes(key, own_size).decryptor()
        self._iv_cipher = RolledAes(Bytes.of_words(iv_key), select(mode == XTS, own_size, 32))

    def block(self, number: Word) -> list[Word]:
        """Return the next block, which has this number."""
        mask, is_xts = self._mask, self._mode == XTS
        with when(number % (SECTOR // 16) == 0):
            mask.write([number // (SECTOR // 16), 0, 0, 0])
            with when(self._mode != CBC_PLAIN):
                mask.write(self._iv_cipher.encrypt(mask.all()))
        a, b, c, d = before = mask.all()
        encrypted = [self._read(4 * number + i) for i in range(4)]
        tweak = a << 1 ^ (d >> 31) * 0x87, funnel(b, a, 1), funnel(c, b, 1), funnel(d, c, 1)
        mask.write([select(is_xts, *pair) for pair in zip(tweak, encrypted, strict=True)])
        return xor(self._decrypt(xor(encrypted, [select(is_xts, item, 0) for item in before])), before)


def _diffuse(hash_: Hash, key: Array, count: Word) -> None:
    """Replace each digest-sized piece of a key of `count` words by the hash of its number and itself."""
    width = hash_.size // 4
    for number in loop((count + width - 1) // width):
        piece = Bytes.of_words([bswap(number), *key.read(width, number * width)])
        key.write(hash_(piece.prefix(4 + 4 * minimum(count - number * width, width))).words(), number * width)


def volume_key(hashes: Sequence[Hash], layout: Layout[Word], key: Bytes, material: Read) -> Bytes:
    """Return the volume key: the material, decrypted with this key, with its stripes merged."""
    sectors, count = Sectors(layout.mode, key, layout.key_size, material), layout.volume_key_size >> 2
    merged, block = Array.of([0] * (LONGEST_VOLUME_KEY // 4 + 4)), Array.of([0] * 4)  # a last piece may stick out
    for stripe in long_loop(layout.stripes):
        with when(stripe != 0):
            for hash_ in _each(hashes, layout.stripe_hash):
                _diffuse(hash_, merged, count)
        for i in loop(count):
            place = stripe * count + i
            with when(place & 3 == 0):
                block.write(sectors.block(place >> 2))
            merged[i] ^= block[place & 3]
    return Bytes(merged.__getitem__, layout.volume_key_size, LONGEST_VOLUME_KEY)


def equal_pairs(mode: Word, key: Bytes, size: Word, sector: Read) -> Word:
    """Return how many pairs of equal bytes the first sector of the data has under this key."""
    sectors, counts, pairs = Sectors(mode, key, size, sector), Array(256), Var(0)
    for value in loop(256):
        counts[value] = 0
    for number in loop(SECTOR // 16):
        block = Bytes.of_words(sectors.block(number)).in_array()
        for i in loop(16):
            pairs.value += counts[value := block.byte(i)]
            counts[value] += 1
    return pairs.value
