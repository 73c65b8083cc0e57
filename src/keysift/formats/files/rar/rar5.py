"""RAR 5: `$rar5$16$salt$log2 rounds$IV$8$check value`.

An archive that has no check value gets a line of our own, `$rar5-data$salt$log2 rounds$IV$kind$size$ciphertext`. It
holds the start of the first header or of a compressed member, or the end of a stored one.
"""

from __future__ import annotations

import dataclasses
import functools
import hashlib
import operator
import zlib
from collections.abc import Callable

from ....compiler import Bytes, Value, Word
from ....errors import Unprovable
from ....native.packing import PasswordRules
from ....primitives.hmac import pbkdf2
from ....primitives.sha2 import sha256
from ... import parsing
from ...definition import Filter, Format, Salt, first_of
from ...record import BadHash, Numbers, Record
from ...references import cbc_decryptor
from ...spellings import Tagged
from ...strength import least_rounds, of_rounds
from .clues import BLOCK, HEAD, ONLY_A_PART, Clue, Test, fits, read_blocks, sample_clues

SALT_SIZE, KEY_SIZE, CHECK_SIZE, LARGEST_LOG = 16, 32, 8, 24
USUAL_ROUNDS = 1 << 15
HASH_KEY_ROUNDS, CHECK_ROUNDS = 16, 32  # more than the key takes
HEADER, COMPRESSED, STORED = "header", "compressed", "stored"
LONGEST_HEADER = 144  # of those whose size takes one byte
MAIN_KNOWN, MAIN_MASK = bytes.fromhex("00000000 00 01 00"), bytes.fromhex("00000000 80 ff f8")  # CRC, size, kind, flags


def derive(password: bytes, salt: bytes, rounds: int) -> bytes:
    return hashlib.pbkdf2_hmac("sha256", password, salt, rounds)


def folded(data: bytes, size: int) -> bytes:
    return bytes(functools.reduce(operator.xor, data[i::size]) for i in range(size))


def is_sound(crc: bytes, covered: bytes) -> bool:
    return zlib.crc32(covered) == int.from_bytes(crc, "little")


def check_line(salt: bytes, log: int, iv: bytes, check: bytes) -> bytes:
    return f"$rar5${SALT_SIZE}${salt.hex()}${log}${iv.hex()}${CHECK_SIZE}${check.hex()}".encode()


def data_line(salt: bytes, log: int, iv: bytes, kind: str, size: int, data: bytes) -> bytes:
    return f"$rar5-data${salt.hex()}${log}${iv.hex()}${kind}${size}${data.hex()}".encode()


def _settings(salt: bytes, log: bytes, iv: bytes) -> tuple[bytes, int, bytes]:
    rounds = 1 << parsing.number(log, "logarithm of the round count", 0, LARGEST_LOG)
    return parsing.from_hex(salt, "salt", SALT_SIZE), rounds, parsing.from_hex(iv, "IV", BLOCK)


def _parse_check(text: bytes) -> Record:
    names = "rar5", "salt's size", "salt", "round count", "IV", "check value's size", "check value"
    _, _, salt, log, iv, _, check = parsing.split(text[1:], b"$", *names)
    salt, rounds, _ = _settings(salt, log, iv)
    return Record(parsing.from_hex(check, "check value", CHECK_SIZE), salt, (rounds + CHECK_ROUNDS,))


def _key(password: Bytes, salt: Salt) -> Bytes:
    return pbkdf2(sha256, password, salt.data, salt.numbers[0], KEY_SIZE)


def _check_value(password: Bytes, salt: Salt) -> Bytes:
    w = _key(password, salt).words()
    return Bytes.of_words([w[i] ^ w[i + 2] ^ w[i + 4] ^ w[i + 6] for i in range(2)])


def _read_data(text: bytes) -> tuple[bytes, int, Clue]:
    names = "rar5-data", "salt", "round count", "IV", "kind", "size", "ciphertext"
    _, salt, log, iv, kind, size, data = parsing.split(text[1:], b"$", *names)
    salt, rounds, iv = _settings(salt, log, iv)
    data = parsing.limited(read_blocks(data), "ciphertext", LONGEST_HEADER)
    clues = {
        HEADER: Clue(data, iv, MAIN_KNOWN, MAIN_MASK),
        COMPRESSED: Clue(data, iv, test=Test.LZ5),
        STORED: Clue.of_padding(iv, data, parsing.number(size, "size", 0, 1 << 64)),
    }
    if (clue := clues.get(kind.decode("latin-1"))) is None:
        raise BadHash(f"the kind is none of {', '.join(clues)}")
    return salt, rounds, clue


def _parse_data(text: bytes) -> Record:
    salt, rounds, clue = _read_data(text)
    return Record(clue.packed(HEAD), salt, (rounds,))


def _confirm_data(password: bytes, text: bytes) -> bool:
    salt, rounds, clue = _read_data(text)
    if clue.known != MAIN_KNOWN:
        raise Unprovable(ONLY_A_PART)
    plain = cbc_decryptor(derive(password, salt, rounds), clue.iv)(clue.data)
    return plain[5] == MAIN_KNOWN[5] and is_sound(plain[:4], plain[4 : 5 + plain[4]])


def _matches(key: Bytes, read: Callable[[Value], Word]) -> Word:
    return fits(key, Bytes.of(b""), read)


def _samples(password: bytes, salt: bytes, numbers: Numbers) -> list[bytes]:
    clues = sample_clues(derive(password, salt, numbers[0]), bytes(range(BLOCK)), Test.LZ5, Test.NONE)
    return [clue.packed(HEAD) for clue in clues]


_RAR5 = Format(
    name="rar5",
    mode=13000,
    title="RAR 5",
    spellings=[Tagged(rb"\$rar5\$", _parse_check)],
    strength=lambda costs: of_rounds(costs["rounds"] - CHECK_ROUNDS, USUAL_ROUNDS),
    cost_names=("rounds",),
    compute=_check_value,
    digest_size=CHECK_SIZE,
    reference=lambda password, salt, numbers: folded(derive(password, salt, numbers[0]), CHECK_SIZE),
    password_rules=PasswordRules(by_length=False),
    kernel_hints=sha256.kernel_hints,
    longest_salt=SALT_SIZE,
    slow=True,
    cost=lambda numbers: 2 * sha256.cost * (numbers[0] + 2),
    sample_salt=b"saltsaltsaltsalt",
    cheapest=(3,),
    usual=(USUAL_ROUNDS + CHECK_ROUNDS,),
    example=b"$rar5$16$73616c7473616c7473616c7473616c74$10$00000000000000000000000000000000$8$49447fc45a0cbdab",
    limits=f"up to 2^{LARGEST_LOG} rounds",
)
FORMATS = [
    _RAR5,
    dataclasses.replace(
        _RAR5,
        name="rar5-data",
        family="rar5",
        mode=None,
        title="RAR 5 without a check value",
        spellings=[Tagged(rb"\$rar5-data\$", _parse_data)],
        strength=least_rounds(USUAL_ROUNDS),
        compute=_key,
        digest_size=len(Clue(b"").packed(HEAD)),
        reference=first_of(_samples),
        matches=_matches,
        samples=_samples,
        check=Filter(_confirm_data),
        example=b"$rar5-data$73616c7473616c7473616c7473616c74$10$00000000000000000000000000000000$header$0$"
        b"786e51b7649f5007c376f9766af6ad61",
    ),
]
