"""yescrypt: `$y$setting$salt$digest`. Its numbers are N, r, p, t, and the N of the smaller first pass or 0."""

from __future__ import annotations

import base64
import functools
from collections.abc import Iterator
from typing import Any

from ...compiler import Bytes
from ...native.packing import PasswordRules
from ...primitives import yescrypt
from .. import parsing
from ..definition import Format, Salt
from ..record import BadHash, Numbers, Record
from ..spellings import CRYPT_LABEL, Tagged
from ..strength import of_memory
from .plain_yescrypt import plain_yescrypt
from .scrypt import LIMITS, check_costs, mib_of

LONGEST_SALT, MOST_PARTS = 64, 64
FLAVOUR = 47  # the letter j: read-write mode, with the only setting of pwxform that libxcrypt has
HAS_P, HAS_T, HAS_UPGRADES, HAS_ROM = 1, 2, 4, 8
# A number's first digit tells how many follow: none below 48, one below 56, and so on.
FIRST_DIGITS = (range(48), range(48, 56), range(56, 60), range(60, 62), range(62, 63), range(63, 64))
LIBRARY_STATE = 32768  # the size of libxcrypt's struct crypt_data
MOST_FOR_PYTHON = 1 << 12  # N·r·(t+1): about half a second


def _decoded(setting: bytes) -> Iterator[int]:
    parsing.check_letters(setting, "setting", parsing.CRYPT64)
    digits = [parsing.CRYPT64.index(letter) for letter in setting]
    while digits:
        more = next(i for i, firsts in enumerate(FIRST_DIGITS) if digits[0] in firsts)
        if len(digits) <= more:
            raise BadHash("the setting is cut short")
        digits[0] -= FIRST_DIGITS[more].start
        shorter = sum(len(firsts) << 6 * i for i, firsts in enumerate(FIRST_DIGITS[:more]))
        yield shorter + sum(digit << 6 * (more - i) for i, digit in enumerate(digits[: more + 1]))
        del digits[: more + 1]


def _encoded(number: int) -> bytes:
    more = 0
    while number >= (count := len(FIRST_DIGITS[more]) << 6 * more):
        number, more = number - count, more + 1
    number += FIRST_DIGITS[more].start << 6 * more
    return bytes(parsing.CRYPT64[number >> 6 * i & 63] for i in range(more, -1, -1))


def _first_pass(n: int, r: int, p: int) -> int:
    return n >> 6 if n // p >= 1 << 8 and n // p * r >= 1 << 17 else 0


def _numbers(setting: bytes) -> Numbers:
    values = list(_decoded(parsing.limited(setting, "setting", 48)))
    if len(values) < 3:
        raise BadHash("the setting is cut short")
    flavour, log_n, r, *rest = values
    has = rest.pop(0) + 1 if rest else 0
    if flavour != FLAVOUR:
        name = {0: "classic scrypt", 1: "write-once (WORM)"}.get(flavour, f"number {flavour}")
        raise BadHash(f"its flavour is {name}; keysift takes only the usual one, $y$j")
    if has & HAS_ROM:
        raise BadHash("it needs a ROM, which keysift doesn't support")
    if has & HAS_UPGRADES:
        raise BadHash("it has been upgraded (parameter g), which keysift doesn't support")
    if has > HAS_P | HAS_T or len(rest) != has.bit_count():
        raise BadHash("the setting doesn't hold the parameters that it announces")
    n, r, p, t = 2 << min(log_n, 63), r + 1, rest[0] + 2 if has & HAS_P else 1, rest[-1] + 1 if has & HAS_T else 0
    check_costs(n, r, p, passes=t + 1)
    if p > min(n // 4, MOST_PARTS):
        raise BadHash(f"p is {p}; the limit is {MOST_PARTS}, and a quarter of N")
    return n, r, p, t, _first_pass(n, r, p)


def _parse(text: bytes) -> Record:
    setting, salt, digest = parsing.split(text[3:], b"$", "a setting", "a salt", "a digest")
    numbers = _numbers(setting)
    if len(salt) % 4 == 1:
        raise BadHash("the salt is cut short")
    if (size := len(salt) * 3 // 4) > LONGEST_SALT:
        raise BadHash(f"the salt has {size} bytes; the limit is {LONGEST_SALT}")
    return Record(
        parsing.from_crypt64(digest, "digest", range(32)), parsing.from_crypt64(salt, "salt", range(size)), numbers
    )


def setting_of(salt: bytes, n: int, r: int, p: int, t: int) -> bytes:
    """Return what crypt takes to make such a hash."""
    has = HAS_P * (p > 1) | HAS_T * (t > 0)
    values = [FLAVOUR, n.bit_length() - 2, r - 1, *(value for value in (has - 1, p - 2, t - 1) if value >= 0)]
    letters = base64.b64encode((salt + bytes(-len(salt) % 3))[::-1])[::-1][: -(-len(salt) * 4 // 3)]
    text = letters.translate(bytes.maketrans(parsing.BASE64, parsing.CRYPT64))
    return b"$y$%b$%b" % (b"".join(map(_encoded, values)), text)


@functools.cache
def _library() -> Any:
    import ctypes

    for name in ("libcrypt.so.1", "libcrypt.so.2"):
        try:
            crypt = ctypes.CDLL(name).crypt_rn
        except (OSError, AttributeError):
            continue
        crypt.argtypes, crypt.restype = [ctypes.c_char_p] * 3 + [ctypes.c_int], ctypes.c_char_p
        return crypt
    return None


def system_crypt(password: bytes, setting: bytes) -> bytes | None:
    """Return libxcrypt's hash, or None if the system lacks the library or it doesn't take these."""
    import ctypes

    if (crypt := _library()) is None or b"\0" in password:
        return None
    state = ctypes.create_string_buffer(LIBRARY_STATE)
    return crypt(password, setting, state, LIBRARY_STATE) or None


def _reference(password: bytes, salt: bytes, numbers: Numbers) -> bytes:
    n, r, p, t, first = numbers
    if first == _first_pass(n, r, p) and (text := system_crypt(password, setting_of(salt, n, r, p, t))):
        return _parse(text).digest
    if n * r * (t + 1) > MOST_FOR_PYTHON:
        raise ValueError("libxcrypt is absent, or doesn't take this password")
    return plain_yescrypt(password, salt, n, r, p, t, first)


def _compute(password: Bytes, salt: Salt) -> Bytes:
    assert salt.scratch is not None
    return yescrypt.yescrypt(salt.scratch, password, salt.data, *salt.numbers)


FORMATS = [
    Format(
        name="yescrypt",
        mode=None,
        title="yescrypt, $y$",
        spellings=[Tagged(rb"\$y\$", _parse), CRYPT_LABEL],
        strength=lambda costs: of_memory(mib_of(costs), costs["t"] + 1, least_mib=8, least_passed=16),
        cost_names=("N", "r", "p", "t", "first_pass"),
        compute=_compute,
        digest_size=32,
        reference=_reference,
        password_rules=PasswordRules(by_length=False),
        kernel_hints=yescrypt.KERNEL_HINTS,
        longest_salt=LONGEST_SALT,
        slow=True,
        cost=lambda numbers: numbers[1] * (7 * numbers[0] * max(3 * numbers[3], numbers[3] + 4) + 1000 * numbers[2]),
        memory=lambda numbers: yescrypt.memory(*numbers[:3]),
        sample_salt=b"saltsaltsaltsalt",
        # No real hash this small has a first pass, but the usual ones do, so self-tests must cover it.
        cheapest=(8, 2, 1, 0, 4),
        usual=(4096, 32, 1, 0, 64),
        example=b"$y$j75$n34PoBLMgFrQVl4Rn34Po/$826SxKawAhSYcx9fSNhEldj04.6ANuUGSXcA6Pgg5NA",
        limits=f"flavour j, without a ROM; {LIMITS}; p up to {MOST_PARTS}; salt up to {LONGEST_SALT} bytes",
    )
]
