"""yescrypt in plain, slow Python, sharing nothing with the kernels. It gives the answers that libxcrypt can't.

A block is a list of pieces, and a piece is a list of sixteen 32-bit words in their natural order.
"""

from __future__ import annotations

import hashlib
import hmac
import struct

Piece = list[int]
LOW, WIDE = (1 << 32) - 1, (1 << 64) - 1
COLUMN_ROUND = ((0, 4, 8, 12), (5, 9, 13, 1), (10, 14, 2, 6), (15, 3, 7, 11))
ROW_ROUND = ((0, 1, 2, 3), (5, 6, 7, 4), (10, 11, 8, 9), (15, 12, 13, 14))
DOUBLE_ROUND = [
    (quad[(i + 1) % 4], quad[i], quad[i - 1], by)
    for quad in COLUMN_ROUND + ROW_ROUND
    for i, by in enumerate((7, 9, 13, 18))
]


def _salsa(piece: Piece, rounds: int) -> Piece:
    x = piece.copy()
    for target, a, b, by in DOUBLE_ROUND * (rounds // 2):
        total = x[a] + x[b] & LOW
        x[target] ^= total << by & LOW | total >> 32 - by
    return [new + old & LOW for new, old in zip(x, piece, strict=True)]


def _xor(ours: Piece, theirs: Piece) -> Piece:
    return [a ^ b for a, b in zip(ours, theirs, strict=True)]


def _wide(piece: Piece) -> list[int]:
    """Return a piece in wide words, as pwxform sees it."""
    return [piece[10 * i % 16] | piece[(10 * i + 5) % 16] << 32 for i in range(8)]


def _narrow(words: list[int]) -> Piece:
    return [words[13 * i % 16 // 2] >> 32 * (i & 1) & LOW for i in range(16)]


def _pack(block: list[Piece]) -> bytes:
    return b"".join(struct.pack("<16I", *piece) for piece in block)


class _Part:
    """One of the p blocks, with its S-boxes."""

    def __init__(self, data: bytes) -> None:
        self.block = [list(piece) for piece in struct.iter_unpack("<16I", data)]
        words = []
        for _ in range(96):
            words += _wide(self.block[0]) + _wide(self.block[1])
            for i in (0, 1):
                self.block[i] = _salsa(_xor(self.block[0], self.block[1]), 8)
        self.boxes, self.written = (words[1024:], words[512:1024], words[:512]), 0

    def _pwxform(self, piece: Piece) -> Piece:
        x, (first, second, third) = _wide(piece), self.boxes
        for round_ in range(6):
            heads = [x[i & 6] for i in range(8)]
            for i, head in enumerate(heads):
                product = (x[i] >> 32) * (x[i] & LOW)
                x[i] = product + first[head >> 3 & 510 | i & 1] & WIDE ^ second[head >> 35 & 510 | i & 1]
            if 0 < round_ < 5:
                third[self.written : self.written + 8] = x
                self.written = (self.written + 8) % 512
        self.boxes = third, first, second
        return _narrow(x)

    def mix(self) -> None:
        mixed = [self.block[-1]]
        for piece in self.block:
            mixed.append(self._pwxform(_xor(mixed[-1], piece)))
        self.block = [*mixed[1:-1], _salsa(mixed[-1], 2)]

    def absorb(self, table: list[list[Piece]], first: int, count: int) -> int:
        """XOR in one of `count` blocks, a power of two, and tell which."""
        chosen: int = first + self.block[-1][0] % count
        self.block = list(map(_xor, self.block, table[chosen]))
        return chosen


def _one_pass(key: bytes, salt: bytes, n: int, r: int, p: int, t: int) -> bytes:
    data = hashlib.pbkdf2_hmac("sha256", key, salt, 1, 128 * r * p)
    parts = [_Part(data[i : i + 128 * r]) for i in range(0, len(data), 128 * r)]
    key = hmac.digest(_pack(parts[0].block[-1:]), data[:32], "sha256")
    visits = (t - 1) * (n // p) if t > 1 else -(-(t + 1) * (n // p) // 3)
    visits, writes = (count + count % 2 for count in (visits, visits // p))
    table: list[list[Piece]] = []
    for part in parts:
        start = len(table)
        size = n - start if part is parts[-1] else n // p // 2 * 2
        for i in range(size):
            table.append(part.block)
            if i > 1:
                reach = 1 << i.bit_length() - 1
                part.absorb(table, start + i - reach, reach)
            part.mix()
        for _ in range(writes):
            chosen = part.absorb(table, start, 1 << size.bit_length() - 1)
            table[chosen] = part.block
            part.mix()
    for part in parts:
        for _ in range(visits - writes):
            part.absorb(table, 0, n)
            part.mix()
    return hashlib.pbkdf2_hmac("sha256", key, b"".join(_pack(part.block) for part in parts), 1)


def plain_yescrypt(password: bytes, salt: bytes, n: int, r: int, p: int, t: int, first: int) -> bytes:
    if first:
        password = _one_pass(hmac.digest(b"yescrypt-prehash", password, "sha256"), salt, first, r, p, 0)
    key = _one_pass(hmac.digest(b"yescrypt", password, "sha256"), salt, n, r, p, t)
    return hashlib.sha256(hmac.digest(key, b"Client Key", "sha256")).digest()
