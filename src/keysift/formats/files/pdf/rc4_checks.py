"""The password checks of PDF revisions 2 to 4, after ISO 32000-1, 7.6.3. They use RC4 even if the pages use AES.

Both passwords are checked by a known text under RC4, once or twenty times over. That amounts to the XOR of the key
streams, so the digest here is that XOR, and only the salt tells the user's password from the owner's.
"""

from __future__ import annotations

import functools
import hashlib
import itertools
from collections.abc import Sequence

from ....compiler import Array, Bytes, Var, Word, any_bits, join, loop, select, when, word
from ....primitives import rc4
from ....primitives.code_page import in_code_page
from ....primitives.md5 import md5
from ... import references
from ...definition import Salt
from ...record import Numbers

PADDING = bytes.fromhex("28bf4e5e4e758a4164004e56fffa01082e2e00b6d0683e802f0ca9fe6453697a")
KEPT, DIGEST_SIZE, LONGEST_KEY = len(PADDING), 16, 16
REHASHES, PASSES = 50, 20  # from revision 3 on
# PDFDocEncoding beyond ASCII (annex D): Latin-1, and these. Programs that write plain Latin-1 are covered too.
CODES = (
    {chr(code): code for code in range(0xA0, 0x100)}
    | dict(zip("˘ˇˆ˙˝˛˚˜", itertools.count(0x18)))
    | dict(zip("•†‡…—–ƒ⁄‹›−‰„“”‘’‚™ﬁﬂŁŒŠŸŽıłœšž", itertools.count(0x80)))
    | {"€": 0xA0}
)


def _padded(password: Bytes) -> list[Word]:
    padded = join(password.prefix(KEPT), PADDING)
    return [padded.at(i) for i in range(KEPT // 4)]


def streams(revision: int, parts: Sequence[Bytes], size: Word, rehashed: Word, count: int) -> list[Word]:
    """Return `count` words of the key streams' XOR. The key comes from these parts, and has `size` bytes.

    So many bytes of each digest are `rehashed`.
    """
    key = md5(*parts)
    if revision == 2:
        return rc4.key_stream([key.byte(i) for i in range(16)], size, 5, count)
    state, total = Array.of(key.words()), Array.of([0] * count)
    masks = [
        select(rehashed >= 4 * i + 4, 0xFFFFFFFF, select(rehashed > 4 * i, (1 << 8 * rehashed) - 1, 0))
        for i in range(4)
    ]
    ends = [select(rehashed >> 2 == i, word(0x80) << 8 * rehashed, 0) for i in range(5)]
    for _ in loop(REHASHES):
        block = [old & mask | end for old, mask, end in zip(state.all(), masks, ends, strict=False)]
        state.write(md5.absorb(md5.start(), [*block, ends[4], *[word(0)] * 9, 8 * rehashed, word(0)]))
    key = Bytes.of_words(state.all())
    for number in loop(PASSES):
        stream = rc4.key_stream([key.byte(i) ^ number for i in range(16)], size, 16, count)
        total.write([a ^ b for a, b in zip(total.all(), stream, strict=True)])
    return total.all()


def padded_spellings(password: Bytes) -> tuple[Array, Array, Var]:
    """Return the password as it is and in PDFDocEncoding, both padded, and how many of the two must be tried."""
    plain = _padded(password)
    current, other, spellings = Array.of(plain), Array.of(plain), Var(1)
    with when(any_bits([word(0), *password.words(KEPT // 4)]) & 0x80808080 != 0, rare=True):
        converted, fine = in_code_page(password, CODES, KEPT)
        other.write(_padded(converted))
        spellings.value = select(fine, 2, 1)
    return current, other, spellings


def compute(revision: int, password: Bytes, salt: Salt) -> Bytes:
    """Compute two digests: of the password as it is, and in PDFDocEncoding.

    Only a password that changes is hashed twice.
    """
    size, (current, other, spellings) = salt.numbers[0], padded_spellings(password)
    first, last = Array.of([0] * 4), Array.of([0] * 4)
    for spelling in loop(spellings.value):
        last.write(streams(revision, [Bytes.of_words(current.all()), salt.data], size, size, DIGEST_SIZE // 4))
        with when(spelling == 0):
            first.write(last.all())
        current.write(other.all())
    return Bytes.of_words(first.all() + last.all())


def spellings_of(password: bytes) -> list[bytes]:
    """Return what the kernel tries: the password in PDFDocEncoding if it can be, and as it is."""
    letters = password.decode(errors="surrogateescape")[:KEPT]
    if letters.isascii() or not all(letter.isascii() or letter in CODES for letter in letters):
        return [password]
    return [bytes(CODES.get(letter, ord(letter)) for letter in letters), password]


def xor(a: bytes, b: bytes) -> bytes:
    """Return the XOR of two strings, as long as the shorter."""
    return bytes(x ^ y for x, y in zip(a, b, strict=False))


def key_stream(revision: int, text: bytes, size: int, rehashed: int) -> bytes:
    """Return what `streams` computes, for a whole entry."""
    digest = hashlib.md5(text).digest()
    for _ in range(REHASHES * (revision > 2)):
        digest = hashlib.md5(digest[:rehashed]).digest()
    keys = (bytes(byte ^ number for byte in digest[:size]) for number in range(PASSES if revision > 2 else 1))
    return functools.reduce(xor, (references.rc4(key, bytes(KEPT)) for key in keys))


def reference(revision: int, spelling: bytes, salt: bytes, numbers: Numbers) -> bytes:
    return key_stream(revision, (spelling + PADDING)[:KEPT] + salt, numbers[0], numbers[0])[:DIGEST_SIZE]
