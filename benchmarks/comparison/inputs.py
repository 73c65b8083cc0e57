"""Synthetic hash lists and wordlists. All hashes are random but the planted ones."""

from __future__ import annotations

import hashlib
import string
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from passlib import hash as schemes

CRYPT64, HEX = "./" + string.digits + string.ascii_letters, "0123456789abcdef"
BLOCK = 1_000_000


def _word_block(seed: int, count: int) -> bytes:
    rng = np.random.default_rng(seed)
    ends = np.cumsum(rng.triangular(4, 7, 16, count).astype(np.int64) + 1)
    letters = rng.integers(ord("a"), ord("z") + 1, ends[-1], np.uint8)
    letters[ends - 1] = ord("\n")
    return letters.tobytes()


def wordlist(path: Path, count: int) -> list[str]:
    """Words of 4 to 15 letters, most of them near 8. Returns the first, one from the middle, and the last."""
    sizes = [min(BLOCK, count - first) for first in range(0, count, BLOCK)]
    with path.open("w+b") as file, ThreadPoolExecutor() as pool:
        file.writelines(pool.map(_word_block, range(len(sizes)), sizes))
        size, words = file.tell(), []
        for place, which in ((0, 0), (size // 2, 1), (max(size - 40, 0), -1)):
            file.seek(place)
            words.append(file.read(40).split()[which].decode())
    return words


def hash_list(path: Path, count: int, fields: Sequence[str | tuple[str, int]], planted: Iterable[str]) -> int:
    """A field is fixed text, or an alphabet and a number of random letters. Returns how many are planted."""
    planted, rng = list(dict.fromkeys(planted)), np.random.default_rng(count)
    rows, columns = max(count - len(planted), 0), []
    for field in [*fields, "\n"]:
        if isinstance(field, str):
            columns.append(np.tile(np.frombuffer(field.encode(), np.uint8), (rows, 1)))
        else:
            alphabet = np.frombuffer(field[0].encode(), np.uint8)
            columns.append(alphabet[rng.integers(0, len(alphabet), (rows, field[1]), np.uint8)])
    path.write_bytes(np.hstack(columns).tobytes() + "".join(line + "\n" for line in planted).encode())
    return len(planted)


def nt_hashes(path: Path, count: int, passwords: Iterable[str]) -> int:
    return hash_list(path, count, [(HEX, 32)], map(schemes.nthash.hash, passwords))


def shadow_hashes(path: Path, count: int, passwords: Sequence[str]) -> int:
    """Planted salts sort first, in the middle and last, so a run that is cut short meets one."""
    scheme = schemes.sha512_crypt.using(rounds=5000)
    planted = (scheme.using(salt=letter * 16).hash(word) for letter, word in zip(".Uz", passwords, strict=True))
    return hash_list(path, count, ["$6$", (CRYPT64, 16), "$", (CRYPT64, 85), "."], planted)


def office2013(password: str) -> str:
    """The verifier of agile encryption, after MS-OFFCRYPTO 2.3.4.11 to 2.3.4.13."""
    salt, verifier = b"salt" * 4, b"verifier" * 2
    digest = hashlib.sha512(salt + password.encode("utf-16-le")).digest()
    for count in range(100_000):
        digest = hashlib.sha512(count.to_bytes(4, "little") + digest).digest()
    fields = [salt]
    for block_key, text in (("fea7d2763b4b9e79", verifier), ("d7aa0f6d3061344e", hashlib.sha512(verifier).digest())):
        key = hashlib.sha512(digest + bytes.fromhex(block_key)).digest()[:32]
        fields.append(Cipher(algorithms.AES(key), modes.CBC(salt)).encryptor().update(text[:32]))
    return "$office$*2013*100000*256*16*" + "*".join(field.hex() for field in fields)


def vbulletin(word: str, salt: str) -> str:
    return hashlib.md5((hashlib.md5(word.encode()).hexdigest() + salt).encode()).hexdigest() + ":" + salt


def vbulletin_hashes(path: Path, count: int, passwords: Sequence[str]) -> int:
    planted = (vbulletin(word, letter * 8) for letter, word in zip(".Uz", passwords, strict=True))
    return hash_list(path, count, [(HEX, 32), ":", (CRYPT64, 8)], planted)
