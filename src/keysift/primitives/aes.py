"""AES after FIPS 197, and CMAC after NIST SP 800-38B.

A block is four words of a string, so each word is a column, with row 0 in its low byte.
"""

from __future__ import annotations

import functools
import operator
from collections.abc import Callable, Sequence

from ..compiler import (
    Array,
    Bytes,
    Table,
    Value,
    Var,
    Word,
    bswap,
    function,
    funnel,
    loop,
    maximum,
    rotl,
    rotr,
    select,
    word,
)
from ..compiler.instructions import aes_round, has_aes, transposed
from .xor import xor

MIX, UNMIX = (2, 1, 1, 3), (14, 9, 13, 11)  # the first column of the matrix in MixColumns, and of its inverse


def _times(a: int, b: int) -> int:
    """Multiply in GF(2^8), modulo x^8 + x^4 + x^3 + x + 1."""
    product = 0
    for bit in reversed(range(8)):
        product = product << 1 ^ (product >> 7) * 0x11B ^ (b >> bit & 1) * a
    return product


@functools.cache
def _s_box(inverse: bool) -> list[int]:
    """Return the S-box, which takes a byte's reciprocal and then an affine map, or its inverse."""
    if inverse:
        return sorted(range(256), key=_s_box(False).__getitem__)
    powers = [1]  # of 3, which generates the field
    while len(powers) < 255:
        powers.append(_times(powers[-1], 3))
    reciprocals = [0] + [powers[-powers.index(byte)] for byte in range(1, 256)]
    return [functools.reduce(operator.xor, (b * 0x101 >> by & 0xFF for by in range(4, 9)), 0x63) for b in reciprocals]


@functools.cache
def _table(inverse: bool, factors: tuple[int, ...] = (1,)) -> Table:
    """Return the column that each byte gives if it stands alone in row 0: substituted, then mixed by `factors`."""
    return Table(int.from_bytes(bytes(_times(byte, f) for f in factors), "little") for byte in _s_box(inverse))


class _SBoxInMixTable:
    """The S-box, read from the table of the other rounds, so that a card keeps only one table at hand."""

    def __getitem__(self, byte: Word) -> Word:
        return _table(False, MIX)[byte] >> 8 & 0xFF


def _column(table: Table | _SBoxInMixTable, rows: Sequence[Word]) -> Word:
    """Return one column of a round, with row r taken from `rows[r]`.

    The matrices are circulant, so one table serves all rows.
    """
    return functools.reduce(operator.xor, (rotl(table[item >> 8 * r & 0xFF], 8 * r) for r, item in enumerate(rows)))


def _sub_word(item: Word) -> Word:
    return _column(_table(False), [item] * 4)


def _sub_word_by_instruction(item: Word) -> Word:
    """Substitute by a last round, whose ShiftRows does nothing to a block of four equal columns."""
    return transposed([aes_round(block, word(0), last=True) for block in transposed([item] * 4)])[0]


@function
def _aes_expand(*key: Word) -> list[Word]:
    return _expanded(key, _sub_word)


def _expanded(key: Sequence[Word], sub_word: Callable[[Word], Word]) -> list[Word]:
    w, constant = list(key), 1
    for i in range(len(key), 4 * (len(key) + 7)):
        last = w[-1]
        if i % len(key) == 0:
            last, constant = sub_word(rotr(last, 8)) ^ constant, _times(constant, 2)
        elif len(key) == 8 and i % 4 == 0:
            last = sub_word(last)
        w.append(w[-len(key)] ^ last)
    return w


def _round(table: Table | _SBoxInMixTable, inverse: bool, state: Sequence[Word], key: Sequence[Word]) -> list[Word]:
    shift = -1 if inverse else 1
    return [_column(table, [state[(c + shift * r) % 4] for r in range(4)]) ^ key[c] for c in range(4)]


def _rounds(inverse: bool, block: Sequence[Word], keys: Sequence[Word]) -> list[Word]:
    state = [item ^ key for item, key in zip(block, keys, strict=False)]
    for first in range(4, len(keys) - 4, 4):
        state = _round(_table(inverse, UNMIX if inverse else MIX), inverse, state, keys[first : first + 4])
    return _round(_table(True) if inverse else _SBoxInMixTable(), inverse, state, keys[-4:])


@function
def _aes_encrypt(*words: Word) -> list[Word]:
    return _rounds(False, words[:4], words[4:])


@function
def _aes_decrypt(*words: Word) -> list[Word]:
    return _rounds(True, words[:4], words[4:])


@function
def _aes_unmix(*key: Word) -> list[Word]:
    """Apply InvMixColumns alone: the substitution cancels the one in the table."""
    return [_column(_table(True, UNMIX), [_sub_word(item)] * 4) for item in key]


class Aes:
    """AES with unrolled rounds. The key has a fixed length of 16, 24 or 32 bytes, and is expanded once, here."""

    def __init__(self, key: Bytes) -> None:
        self._keys = _aes_expand(*key.words())

    def encrypt(self, block: Sequence[Word]) -> Sequence[Word]:
        if not has_aes():
            return _aes_encrypt(*block, *self._keys)
        first, *keys = (self._keys[at : at + 4] for at in range(0, len(self._keys), 4))
        state = transposed(xor(block, first))
        for key in keys:
            state = [aes_round(*pair, last=key is keys[-1]) for pair in zip(state, transposed(key), strict=True)]
        return transposed(state)

    def decrypt(self, block: Sequence[Word]) -> Sequence[Word]:
        """Decrypt by the equivalent inverse cipher.

        The compiler shares its keys between calls, and hoists them from loops.
        """
        keys = self._keys
        middle = [item for first in range(len(keys) - 8, 0, -4) for item in _aes_unmix(*keys[first : first + 4])]
        return _aes_decrypt(*block, *keys[-4:], *middle, *keys[:4])


def _unmixed(column: Word) -> Word:
    """Apply InvMixColumns by arithmetic: a multiplication by 4x^2 + 5, and then MixColumns."""

    def twice(item: Word) -> Word:
        return (item & 0x7F7F7F7F) << 1 ^ (item >> 7 & 0x01010101) * 0x1B

    column ^= twice(twice(column ^ rotr(column, 16)))
    pairs = column ^ rotr(column, 8)
    return twice(pairs) ^ rotr(column, 8) ^ rotr(pairs, 16)


def decrypt_once(key: Bytes, block: Sequence[Word]) -> Sequence[Word]:
    """Decrypt one block under a key that serves no other, so that the key schedule is most of the work."""
    w = _expanded(key.words(), _sub_word_by_instruction if has_aes() else _sub_word)
    middle = [_unmixed(item) for first in range(len(w) - 8, 0, -4) for item in w[first : first + 4]]
    if not has_aes():
        return _aes_decrypt(*block, *w[-4:], *middle, *w[:4])
    state, keys = transposed(xor(block, w[-4:])), [*middle, *w[:4]]
    for at in range(0, len(keys), 4):
        pairs = zip(state, transposed(keys[at : at + 4]), strict=True)
        state = [aes_round(*pair, last=at == len(middle), inverse=True) for pair in pairs]
    return transposed(state)


class RolledAes:
    """AES with its rounds in a loop, for code that runs once for each password: slower than `Aes`, but far smaller.

    The key is the first `size` bytes of `key`: 16, 24 or 32, which needn't be known until run time.
    """

    def __init__(self, key: Bytes, size: Value) -> None:
        count, constant = word(size) >> 2, Var(1)
        self._keys, self._last = Array(60), 4 * (count + 6)
        self._keys.write(key.words(8))
        for i in loop(count, self._last + 4):
            previous, turn = self._keys[i - 1], i % count == 0
            changed = _sub_word(select(turn, rotr(previous, 8), previous)) ^ select(turn, constant.value, 0)
            self._keys[i] = self._keys[i - count] ^ select(turn | (count == 8) & (i & 3 == 0), changed, previous)
            constant.value = select(turn, constant.value << 1 ^ (constant.value >> 7) * 0x11B, constant.value)

    def encrypt(self, block: Sequence[Word]) -> Sequence[Word]:
        state = Array.of(xor(block, self._keys.read(4)))
        for done in loop(4, self._last, 4):
            state.write(_round(_table(False, MIX), False, state.all(), self._keys.read(4, done)))
        return _round(_table(False), False, state.all(), self._keys.read(4, self._last))

    def decrypt(self, block: Sequence[Word]) -> Sequence[Word]:
        state = Array.of(xor(block, self._keys.read(4, self._last)))
        for done in loop(4, self._last + 4, 4):
            plain = _round(_table(True), True, state.all(), self._keys.read(4, self._last - done))
            state.write([select(done == self._last, *pair) for pair in zip(plain, _aes_unmix(*plain), strict=True)])
        return state.all()

    def decryptor(self) -> Callable[[Sequence[Word]], Sequence[Word]]:
        """Return a function that decrypts by the equivalent inverse cipher, which pays if there are many blocks."""
        keys, last = Array(60), self._last
        for done in loop(0, last + 4, 4):
            key = self._keys.read(4, last - done)
            keys.write([select(done % last == 0, *pair) for pair in zip(key, _aes_unmix(*key), strict=True)], done)

        def decrypt(block: Sequence[Word]) -> Sequence[Word]:
            state = Array.of(xor(block, keys.read(4)))
            for done in loop(4, last, 4):
                state.write(_round(_table(True, UNMIX), True, state.all(), keys.read(4, done)))
            return _round(_table(True), True, state.all(), keys.read(4, last))

        return decrypt


def doubled(block: Sequence[Word]) -> list[Word]:
    """Double a block in GF(2^128), as a big-endian number."""
    a, b, c, d = map(bswap, block)
    return [bswap(item) for item in (funnel(a, b, 1), funnel(b, c, 1), funnel(c, d, 1), d << 1 ^ (a >> 31) * 0x87)]


def cmac(key: Bytes, message: Bytes) -> Bytes:
    """Return the AES-CMAC of a message."""
    cipher, length = Aes(key), word(message.length)
    last, whole = maximum(length, 1) - 1 >> 4, (length != 0) & (length & 15 == 0)
    once = doubled(cipher.encrypt([word(0)] * 4))
    subkey = [select(whole, k1, k2) for k1, k2 in zip(once, doubled(once), strict=True)]

    def padded(index: Word) -> Word:
        inside = 4 * index < length
        marker = select(index == length >> 2, word(0x80) << (length & 3) * 8, 0)
        return select(inside, message.at(select(inside, index, 0)), 0) | marker

    state = Array.of([0] * 4)
    for i in loop(last + 1):
        state.write(cipher.encrypt([state[k] ^ padded(4 * i + k) ^ select(i == last, subkey[k], 0) for k in range(4)]))
    return Bytes.of_words(state.all())
