"""The kernels' check of a key from S2K against a secret key or a message, and made-up targets for the self-tests."""

from __future__ import annotations

import hashlib
import struct
from collections.abc import Callable, Sequence

from .....compiler import Array, Bytes, Value, Var, Word, any_bits, bswap, funnel, loop, select, when
from .....primitives.aes import RolledAes
from .....primitives.cast5 import Cast5
from .....primitives.ocb import Ocb, nonce_block
from .....primitives.sha1 import sha1
from .....primitives.triple_des import triple_des
from .....primitives.xor import xor
from ..first_block import Read, words_at
from .lines import (
    AES128,
    AES192,
    AES256,
    CAST5,
    CIPHERS,
    RSA,
    TRIPLE_DES,
    WITH_CHECKSUM,
    WITH_SHA1,
    Message,
    S2k,
    SecretKey,
)
from .packets import AEAD_DATA, PROTECTED_DATA
from .proofs import associated_data

ROOM = 2048  # for a key's data: RSA with up to 6,144 bits
DEVICE_CIPHERS = TRIPLE_DES, CAST5, AES128, AES192, AES256
# What is checked. With the first, every password passes.
ON_HOST, HASH, CHECKSUM, FIRST_LENGTH, REPEAT, OCB_TAG = range(6)
# The words of a record's digest. The plaintext's first word, or a message's first after the prefix, must have the
# expected bits under the mask. The detail is a key's bits, or OCB's associated data. An IV stands before each text.
EXPECTED, MASK, CHECK, CIPHER, SIZE, DETAIL, SESSION_SIZE, SESSION, DATA = 0, 1, 2, 3, 4, 5, 6, 11, 27
LAYOUT = f"<7I16x48s16s{ROOM}s"
DIGEST_SIZE = struct.calcsize(LAYOUT)
MESSAGE_START = 24  # bytes, which hold the prefix and a word


def check_of(target: SecretKey | Message) -> int:
    if target.s2k.cipher_number not in DEVICE_CIPHERS:
        return ON_HOST
    if isinstance(target, Message):
        return REPEAT if target.packet != AEAD_DATA else ON_HOST if len(target.data) % 16 else OCB_TAG
    if len(target.data) > ROOM:
        return FIRST_LENGTH if target.algorithm in RSA else ON_HOST
    return HASH if target.usage == WITH_SHA1 else CHECKSUM


def packed(target: SecretKey | Message, expected: int = 0, mask: int = 0) -> bytes:
    """Return a record's digest."""
    check, cipher = check_of(target), target.s2k.cipher_number
    if isinstance(target, SecretKey):
        size = len(target.data) if check in (HASH, CHECKSUM) else MESSAGE_START
        fields = size, target.bits, 0, b"", target.iv.rjust(16, b"\0")
    elif target.packet == AEAD_DATA:
        fields = len(target.data), int.from_bytes(associated_data(cipher), "little"), 0, b"", nonce_block(target.extra)
    else:
        fields = MESSAGE_START, 0, len(target.extra), target.extra, b""
        if target.packet == PROTECTED_DATA and not mask:
            expected = mask = 0x80  # every packet begins with this bit
    return struct.pack(LAYOUT, expected, mask, check, cipher, *fields, target.data)


def _is_aes(cipher: Word) -> Word:
    return cipher - AES128 <= AES256 - AES128


def _key_size(cipher: Word) -> Word:
    return select(cipher == AES256, 32, select((cipher == AES192) | (cipher == TRIPLE_DES), 24, 16))


def _decrypt(cipher: Word, key: Bytes, read: Read, start: Value, size: Word, plain: Array) -> None:
    """Decrypt the text at `start` in CFB mode."""

    def run(encrypt: Callable[[Sequence[Word]], Sequence[Word]], width: int) -> None:
        for at in loop(0, size + 3 >> 2, width):
            plain.write(xor(encrypt(words_at(read, start + at - width, width)), words_at(read, start + at, width)), at)

    with when(_is_aes(cipher)):
        run(RolledAes(key, _key_size(cipher)).encrypt, 4)
    with when(cipher == CAST5):
        run(Cast5(key).encrypt, 2)
    with when(cipher == TRIPLE_DES):
        run(lambda block: triple_des(key, 24, block, 0), 2)


def _word_at(plain: Array, place: Word) -> Word:
    shift = (place & 3) * 8
    return plain[place >> 2] >> shift | plain[(place >> 2) + 1] << 1 << 31 - shift


def _has_its_tag(key: Bytes, read: Read, plain: Array) -> Word:
    ocb = Ocb(RolledAes(key, _key_size(read(CIPHER))), words_at(read, DATA - 4, 4))
    plain.write(ocb.decrypt(words_at(read, DATA, 4)))
    with when(read(SIZE) > 32):
        ocb.decrypt(words_at(read, DATA + 4, 4), second=True)
    return any_bits(xor(ocb.tag(read(DETAIL)), words_at(read, DATA + (read(SIZE) >> 2) - 4, 4))) == 0


def matches(derived: Bytes, read: Read) -> Word:
    check, size, plain = read(CHECK), read(SIZE), Array(ROOM // 4 + 2)
    cipher, key, fits = Var(read(CIPHER)), Array.of(derived.words(8)), Var(0)
    plain.write([0] * 12)
    for turn in loop(select(read(SESSION_SIZE) == 0, 1, 0), select(check == OCB_TAG, 1, 2)):
        start, length = select(turn == 0, SESSION, DATA), select(turn == 0, read(SESSION_SIZE), size)
        _decrypt(cipher.value, Bytes.of_words(key.all()), read, start, length, plain)
        with when(turn == 0):  # the session key follows the number of its cipher
            named = plain[0] & 0xFF
            known = _is_aes(named) | (named == CAST5) | (named == TRIPLE_DES)
            cipher.value = select(known & (_key_size(named) + 1 == length), named, 0)
            key.write([funnel(plain[i + 1], plain[i], 24) for i in range(8)])

    def settle(verdict: Word) -> None:
        fits.value = select(verdict, 1, 0)

    block = select(_is_aes(cipher.value), 16, 8)
    with when(check == HASH):
        ours = sha1(Bytes.view(plain, 0, size - sha1.size, ROOM).prefix(size - sha1.size)).words(2)
        settle((ours[0] == _word_at(plain, size - sha1.size)) & (ours[1] == _word_at(plain, size - sha1.size + 4)))
    with when(check == CHECKSUM):
        total = Var(0)
        for i in loop(size - 2):
            total.value += plain[i >> 2] >> (i & 3) * 8 & 0xFF
        settle(total.value & 0xFFFF == bswap(_word_at(plain, size - 4)) & 0xFFFF)
    with when(check == FIRST_LENGTH):  # RSA's private exponent is hardly shorter than the modulus
        settle(read(DETAIL) + 8 - (bswap(plain[0]) >> 16) < 256)
    with when(check == REPEAT):  # the prefix ends in the same two bytes twice
        twice = _word_at(plain, block - 2)
        settle((cipher.value != 0) & (twice >> 16 == twice & 0xFFFF))
    with when(check == OCB_TAG):
        settle(_has_its_tag(derived, read, plain))
    first = _word_at(plain, select(check == REPEAT, block + 2, 0))
    return (fits.value == 1) & ((first ^ read(EXPECTED)) & read(MASK) == 0) | (check == ON_HOST)


def samples(key: bytes) -> list[bytes]:
    """Return targets for this key, with each check and each cipher.

    Their masks are full, so that no wrong password of a self-test passes the weaker checks.
    """
    from cryptography.hazmat.primitives.ciphers.aead import AESOCB3

    def s2k(cipher: int) -> S2k:
        return S2k(0, 0, cipher, 0, b"")

    def encrypted(cipher: int, plain: bytes, under: bytes = key) -> bytes:
        return CIPHERS[cipher].encryptor(under, bytes(16))(plain)

    text, nonce = b"this is no real key, nor message", bytes(range(15))
    aes = {16: AES128, 24: AES192, 32: AES256}[len(key)]
    short = TRIPLE_DES if len(key) >= 24 else CAST5
    targets: list[SecretKey | Message] = [
        SecretKey(s2k(CAST5), 1, 0, WITH_SHA1, bytes(8), encrypted(CAST5, text + hashlib.sha1(text).digest())),
        SecretKey(s2k(short), 1, 0, WITH_CHECKSUM, bytes(8), encrypted(short, text + sum(text).to_bytes(2))),
        Message(
            s2k(aes), PROTECTED_DATA, encrypted(AES256, bytes(18) + text, text), True, encrypted(aes, b"\x09" + text)
        ),
        Message(s2k(aes), AEAD_DATA, AESOCB3(key).encrypt(nonce, text, associated_data(aes)), True, nonce),
    ]
    return [packed(target, int.from_bytes(text[:4], "little"), 0xFFFFFFFF) for target in targets]
