"""The password checks of PDF revision 5, and of revision 6 after ISO 32000-2, algorithm 2.B.

The salt has 8 bytes. For the owner's password, the 48 bytes of the user's entry follow.
"""

from __future__ import annotations

import hashlib

from ....compiler import (
    Array,
    Buffer,
    Bytes,
    Var,
    Word,
    bswap,
    cast,
    funnel,
    join,
    long_stage,
    loop,
    minimum,
    select,
    stretches,
    when,
    word,
)
from ....compiler.stages import STEP_COUNTS
from ....primitives.aes import Aes
from ....primitives.sha2 import sha256, sha384, sha512
from ....primitives.xor import xor
from ... import references
from ...definition import Salt
from ...record import Numbers
from ...saslprep import saslprep

KEPT, DIGEST_SIZE, SALT_SIZE, ENTRY_SIZE = 127, 32, 8, 48
# It ends after a round whose last byte is at most the number of rounds so far, less 32.
FEWEST_ROUNDS, ALLOWANCE, COPIES = 64, 32, 64
MOST_ROUNDS = 0xFF + ALLOWANCE
SLICES = 8  # a launch can end after any of so many parts of a round
CHUNK = sha512.block_size
PAIR = 0xFF  # it starts what `as_pair` gives for two spellings, and no text in UTF-8


def compute_5(password: Bytes, salt: Salt) -> Bytes:
    return sha256(password.prefix(KEPT), salt.data)


class _Round:
    """A round encrypts 64 copies of a text, and hashes the result. This is all that outlasts a slice of it."""

    def __init__(self, key: Bytes) -> None:
        self.key, self.key_size = Array.of(key.words(16)), Var(key.capacity)  # the hash from the round before
        self.chain = Array.of([0] * 4)  # the last block of AES
        self.size = Var(0)  # of this round's hash: 32, 48 or 64 bytes
        self.narrow, self.wide = Array.of(sha256.start()), Array.of(sha512.start())

    def restart(self, key: list[Word]) -> None:
        """Begin with the first key of another password."""
        self.key.write([*key, *[0] * 8])
        self.key_size.value = DIGEST_SIZE

    def advance(self, password: Bytes, extra: Bytes, start: Word, stop: Word) -> None:
        key = Bytes(self.key.__getitem__, self.key_size.value, 64)
        length = password.length + self.key_size.value + extra.length
        # The text goes on into its next copy, so that any block can be read in one piece.
        text = join(password, key, extra, password, Bytes.of_words(self.key.read(5)))
        cipher, total = Aes(Bytes.of_words(self.key.read(4))), COPIES * length
        with when(start == 0):
            self.chain.write(self.key.read(4, 4))
        chunks = total // CHUNK + 1  # the last one holds the hash's padding
        first, end = (CHUNK * (chunks * part // SLICES) for part in (start, stop))
        place = Var(first % length)
        for offset in loop(first, end, CHUNK):
            chunk = Array(CHUNK // 4)
            for i in loop(0, CHUNK, 16):
                inside, chain = offset + i < total, self.chain.all()
                block = cipher.encrypt(xor(_block_at(text, place.value), chain))
                padding = [select(offset + i == total, 0x80, 0), *[word(0)] * 3]
                self.chain.write([select(inside, new, old) for new, old in zip(block, chain, strict=True)])
                chunk.write([select(inside, new, pad) for new, pad in zip(block, padding, strict=True)], i >> 2)
                place.value += select(place.value + 16 < length, 16, 16 - length)
            with when(offset == 0):
                self._choose_hash(chunk.read(4))
            self._absorb(chunk, offset, total)

    def _choose_hash(self, block: list[Word]) -> None:
        """Choose the next hash by the first block, modulo 3.

        As 256 is 1 modulo 3, the order of the bytes doesn't matter.
        """
        self.size.value = size = 32 + 16 * (sum((item % 3 for item in block), word(0)) % 3)
        self.narrow.write(sha256.start())
        self.wide.write([select(size == 48, a, b) for a, b in zip(sha384.start(), sha512.start(), strict=True)])

    def _absorb(self, chunk: Array, offset: Word, total: Word) -> None:
        def ended(block: list[Word], last: Word) -> list[Word]:
            return [*block[:-1], select(last, bswap(8 * total), block[-1])]

        for half in loop(0, CHUNK, sha256.block_size):
            with when((self.size.value == 32) & (offset + half <= total)):
                block = ended(chunk.read(16, half >> 2), offset + half == total)
                self.narrow.write(sha256.absorb(self.narrow.all(), block))
        with when(self.size.value != 32):
            self.wide.write(sha512.absorb(self.wide.all(), ended(chunk.all(), offset + CHUNK > total)))

    def finish(self) -> Word:
        """Make the hash the next key, and give the last byte that was encrypted."""
        narrow, wide = sha256.digest(self.narrow.all()).words(16), sha512.digest(self.wide.all()).words()
        self.key.write([select(self.size.value == 32, a, b) for a, b in zip(narrow, wide, strict=True)])
        self.key_size.value = self.size.value
        return self.chain[3] >> 24


def _block_at(text: Bytes, place: Word) -> list[Word]:
    words, shift = [text.at((place >> 2) + i) for i in range(5)], (place & 3) * 8
    return [select(shift == 0, words[i], funnel(words[i + 1], words[i], 32 - shift)) for i in range(4)]


def spellings_of(password: bytes) -> list[bytes]:
    """Return what revision 6 tries: a password after SASLprep, as the standard says, and as it is, as qpdf has it."""
    return list(dict.fromkeys([saslprep(password)[:KEPT], password[:KEPT]]))


def as_pair(password: bytes) -> bytes:
    """Return a password for the kernel: itself, or PAIR, the size of its first spelling, and both spellings."""
    spellings = spellings_of(password)
    if len(spellings) == 1 and password[0] != PAIR:
        return password
    return bytes([PAIR, len(spellings[0])]) + spellings[0] + spellings[-1]


def _slice(text: Bytes, start: Word, length: Word) -> Bytes:
    """Return up to KEPT bytes of a string, which has room after its end."""
    words, length = Array.of([0] * (KEPT // 4 + 2)), minimum(length, KEPT)
    for i in loop(length):
        words[i >> 2] |= text.byte(start + i) << (i & 3) * 8
    return Bytes(words.__getitem__, length, KEPT)


def compute_6(given: Bytes, salt: Salt) -> Bytes:
    """Compute the digest of each spelling in what `as_pair` gives. With only one, both digests are equal."""
    text, data = join(given, bytes(2)).in_array(), salt.data.in_array()
    is_pair, size = text.byte(0) == PAIR, word(given.length)
    first_size = select(is_pair, text.byte(1), size)
    spellings = (
        _slice(text, select(is_pair, 2, 0), first_size),
        _slice(text, 2 + first_size, select(is_pair, size - 2 - first_size, 0)),
    )
    extra_size = select(word(data.length) > SALT_SIZE, word(data.length) - SALT_SIZE, 0)
    extra = Bytes(lambda i: data.at(i + SALT_SIZE // 4), extra_size, ENTRY_SIZE)
    words, length = Array.of([*spellings[0].words(), 0]), Var(spellings[0].length)
    password = Bytes(words.__getitem__, length.value, KEPT)
    round_, running = _Round(sha256(password, data)), Var(1)
    second = Array.of([*spellings[1].words(), spellings[1].length])
    second_key, first_digest = Array.of(sha256(spellings[1], data).words()), Array.of([0] * (DIGEST_SIZE // 4))
    # Lanes drop out after this many steps, so later launches must not set the pace.
    with when(Buffer(STEP_COUNTS)[1] < ~word(FEWEST_ROUNDS * SLICES)):
        Buffer(STEP_COUNTS).atomic_max(1, ~word(FEWEST_ROUNDS * SLICES))
    with long_stage(select(is_pair, 2, 1) * MOST_ROUNDS * SLICES) as (first, end):
        for number, start, stop in stretches(first, end, word(SLICES)):
            with when((number == MOST_ROUNDS) & (start == 0) & (stop != 0) & is_pair, rare=True):
                first_digest.write(round_.key.read(DIGEST_SIZE // 4))
                words.write(second.all()[:-1])
                length.value, running.value = second.all()[-1], 1
                round_.restart(second_key.all())
            with when(running.value != 0):
                round_.advance(Bytes(words.__getitem__, length.value, KEPT), extra, start, stop)
                with when(stop == SLICES):
                    last, done = round_.finish(), number % MOST_ROUNDS + 1
                    running.value = cast((done < FEWEST_ROUNDS) | (last + ALLOWANCE > done), 32)
    digest = round_.key.read(DIGEST_SIZE // 4)
    return Bytes.of_words([*(select(is_pair, *pair) for pair in zip(first_digest.all(), digest, strict=True)), *digest])


def reference_5(password: bytes, salt: bytes, _: Numbers) -> bytes:
    return hashlib.sha256(password[:KEPT] + salt).digest()


def reference_6(password: bytes, salt: bytes, numbers: Numbers) -> bytes:
    key, rounds, encrypted = reference_5(password, salt, numbers), 0, b""
    while rounds < FEWEST_ROUNDS or encrypted[-1] > rounds - ALLOWANCE:
        encrypted = references.cbc_encryptor(key[:16], key[16:32])((password[:KEPT] + key + salt[SALT_SIZE:]) * COPIES)
        key = hashlib.new(("sha256", "sha384", "sha512")[int.from_bytes(encrypted[:16]) % 3], encrypted).digest()
        rounds += 1
    return key[:DIGEST_SIZE]


def samples_6(password: bytes, salt: bytes, numbers: Numbers) -> list[bytes]:
    return [reference_6(spelling, salt, numbers) for spelling in spellings_of(password)]
