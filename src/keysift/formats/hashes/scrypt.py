"""scrypt, in hashcat's spelling, `SCRYPT:N:r:p:salt:key`, and in crypt's, `$7$`.

Other products' spellings are in `scrypt_spellings.py`.
"""

from __future__ import annotations

import dataclasses
import hashlib

from ...compiler import Bytes
from ...native.packing import PasswordRules
from ...primitives import scrypt
from .. import parsing
from ..definition import Confirmed, Format, Salt
from ..record import BadHash, Numbers, Record
from ..spellings import CRYPT_LABEL, Tagged
from ..strength import Costs, of_memory

COMPARED = 16  # the kernel compares this much of the key, and the host all of it
LONGEST_SALT, LONGEST_KEY = 256, 1024
MOST_MEMORY, MOST_WORK, MOST_INPUT = 8 << 30, 64 << 30, 2048
LIMITS = f"128·N·r up to {MOST_MEMORY >> 30} GiB, or {MOST_WORK >> 30} GiB over all passes; r·p up to {MOST_INPUT:,}"


def mib_of(costs: Costs) -> float:
    """Return the memory that N and r ask for, in MiB."""
    return costs["N"] * costs["r"] / 8192


def check_costs(n: int, r: int, p: int, passes: int) -> None:
    """Raise BadHash if the costs are impossible, or past the limits."""
    if n < 2 or n & n - 1 or not r or not p:
        raise BadHash("N must be a power of two from 2, and r and p at least 1")
    if 128 * n * r > MOST_MEMORY:
        raise BadHash(f"N and r ask for {n * r >> 13:,} MiB of memory; the limit is {MOST_MEMORY >> 20:,} MiB")
    if r * p > MOST_INPUT:
        raise BadHash(f"r times p is {r * p:,}; the limit is {MOST_INPUT:,}")
    if 128 * n * r * passes > MOST_WORK:
        raise BadHash(f"the cost is {passes:,} passes over {128 * n * r:,} bytes; the limit is {MOST_WORK >> 30} GiB")


def _hashcat_fields(text: bytes) -> tuple[Numbers, bytes, bytes]:
    _, *costs, salt, key = parsing.split(text, b":", "SCRYPT", "N", "r", "p", "a salt", "a key")
    numbers = tuple(parsing.number(cost, f"cost {name}", 1, 1 << 30) for cost, name in zip(costs, "Nrp", strict=True))
    key = parsing.limited(parsing.from_base64(key, "key"), "key", LONGEST_KEY, shortest=COMPARED)
    return numbers, parsing.from_base64(salt, "salt"), key


def _crypt_fields(text: bytes) -> tuple[Numbers, bytes, bytes]:
    setting, key = parsing.split(text[3:], b"$", "costs and salt", "a digest")
    parsing.check_letters(setting[:11], "setting", parsing.CRYPT64, 11)
    digits = [parsing.CRYPT64.index(letter) for letter in setting[:11]]
    r, p = (sum(digit << 6 * i for i, digit in enumerate(digits[start : start + 5])) for start in (1, 6))
    return (1 << digits[0], r, p), setting[11:], parsing.from_crypt64(key, "digest", range(32))


def _fields(text: bytes) -> tuple[Numbers, bytes, bytes]:
    (n, r, p), salt, key = _crypt_fields(text) if text.startswith(b"$7$") else _hashcat_fields(text)
    check_costs(n, r, p, passes=p)
    return (n, r, p), parsing.limited(salt, "salt", LONGEST_SALT), key


def _parse(text: bytes) -> Record:
    numbers, salt, key = _fields(text)
    return Record(key[:COMPARED], salt, numbers)


def _compute(password: Bytes, salt: Salt) -> Bytes:
    assert salt.scratch is not None
    return scrypt.scrypt(salt.scratch, password, salt.data, *salt.numbers).prefix(COMPARED)


def _reference(password: bytes, salt: bytes, numbers: Numbers, size: int = COMPARED) -> bytes:
    """Derive the key with OpenSSL. OpenSSL refuses 2 GiB or more, and an N of 2**(16 r) or more."""
    n, r, p = numbers
    return hashlib.scrypt(password, salt=salt, n=n, r=r, p=p, maxmem=(1 << 31) - 1, dklen=size)


def _confirm(password: bytes, text: bytes) -> bool:
    numbers, salt, key = _fields(text)
    return _reference(password, salt, numbers, len(key)) == key


_SCRYPT = Format(
    name="scrypt",
    mode=8900,
    aliases=(9300,),
    title="scrypt",
    spellings=[Tagged(rb"SCRYPT:\d+:", _parse, fields=6)],
    strength=lambda costs: of_memory(mib_of(costs), costs["p"], least_mib=8, least_passed=64),
    cost_names=("N", "r", "p"),
    compute=_compute,
    digest_size=COMPARED,
    reference=_reference,
    check=Confirmed(_confirm),
    password_rules=PasswordRules(by_length=False),
    kernel_hints=scrypt.KERNEL_HINTS,
    longest_salt=LONGEST_SALT,
    slow=True,
    cost=lambda numbers: numbers[1] * numbers[2] * (40 * numbers[0] + 1000),
    memory=lambda numbers: scrypt.memory(*numbers),
    sample_salt=b"saltsaltsaltsalt",
    cheapest=(8, 2, 2),
    usual=(16384, 8, 1),
    example=b"SCRYPT:1024:1:1:c2FsdHNhbHQ=:vvWPsdf+vBcgUnYZaAYTjJgfYEp1K9Obnt3jpomqHAw=",
    limits=f"{LIMITS}; salt up to {LONGEST_SALT} bytes; key of {COMPARED} to {LONGEST_KEY:,} bytes",
)
FORMATS = [
    _SCRYPT,
    dataclasses.replace(
        _SCRYPT,
        name="scrypt-crypt",
        mode=None,
        aliases=(),
        title="scrypt, $7$",
        spellings=[Tagged(rb"\$7\$", _parse), CRYPT_LABEL],
        example=b"$7$86..../....saltsalt$YQliOiHIYt6aPF6d1xlqoYxWOoNlpitsfOfdcIQZu1.",
        limits=f"{LIMITS}; salt up to {LONGEST_SALT} bytes",
    ),
]
