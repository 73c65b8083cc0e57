"""Solaris's MD5 crypt: `$md5,rounds=N$salt$$digest`, where the rounds and one of the last two `$` may be missing.

Each round hashes the last digest and the round's number. Bits of that digest toss a coin, and on heads a soliloquy
of Hamlet's stands between the two.
"""

from __future__ import annotations

import functools
import hashlib
import re
import struct
from collections.abc import Callable
from typing import Any

from ...compiler import Array, Bytes, Table, Var, Word, cast, halves, long_loop, loop, loop_while, when, word
from ...native.packing import PasswordRules
from ...primitives.md5 import md5
from .. import parsing
from ..definition import Format, Salt
from ..record import BadHash, Numbers, Record
from ..spellings import CRYPT_LABEL, Tagged
from ..strength import MD5_BASED
from .md5crypt import ORDER

BASE_ROUNDS = 4096  # those in the hash come on top
MOST_ROUNDS = 10_000_000
LONGEST_SETTING = 128
SETTING = rb"\$md5(?:[,$]rounds=(\d+))?\$[^$]*\$?"


@functools.cache
def _soliloquy() -> bytes:
    from passlib.handlers.sun_md5_crypt import MAGIC_HAMLET

    return bytes(MAGIC_HAMLET)


def _is_heads(byte: Callable[[Any], Any], number: Any) -> Any:
    """Toss the coin of a round, given a reader of the last digest's bytes. It works on integers and on words."""

    def bit(place: Any) -> Any:
        return byte(place >> 3 & 15) >> (place & 7) & 1

    def picked_bit(i: int) -> Any:
        a, b = byte(i), byte(i + 3 & 15)
        return bit(byte(a >> b % 5 & 15) >> (b >> (a & 7) & 1))

    x, y = (sum(picked_bit(first + i) << i for i in range(8)) for first in (0, 8))
    return bit(x >> bit(number)) ^ bit(y >> bit(number + 64))


def _decimal(number: Word) -> Bytes:
    """Return the digits of a number that has at most eight."""
    digits, length, rest = Var(cast(number % 10 + ord("0"), 64)), Var(1), Var(number // 10)
    with loop_while(lambda: rest.value != 0):
        digits.value = digits.value << 8 | cast(rest.value % 10 + ord("0"), 64)
        length.value, rest.value = length.value + 1, rest.value // 10
    return Bytes(Array.of([*halves(digits.value)[::-1], 0]).__getitem__, length.value, 8)


def _compute(password: Bytes, salt: Salt) -> Bytes:
    text = bytes(md5.size) + _soliloquy()
    blocks = len(text) // 64
    words = Table(struct.unpack_from(f"<{16 * blocks}I", text))
    latest = Array.of(md5(password, salt.data).words())
    for number in long_loop(salt.numbers[0]):
        last, digits = latest.all(), _decimal(number)
        heads = _is_heads(Bytes(Array.of(last).__getitem__, md5.size, md5.size).byte, number)
        latest.write(md5(md5.digest(last), digits).words())
        with when(word(heads) != 0):
            state = Array.of(md5.absorb(md5.start(), [*last, *words.read(12, 4)]))
            for block in loop(1, blocks):
                state.write(md5.absorb(state.all(), words.read(16, 16 * block)))
            latest.write(md5(text[64 * blocks :], digits, state=state.all(), before=64 * blocks).words())
    return md5.digest(latest.all())


def _reference(password: bytes, setting: bytes, numbers: Numbers) -> bytes:
    """Compute the hash with hashlib. Libraries never do fewer than 4,096 rounds, which is too slow for a self-test."""
    latest = hashlib.md5(password + setting).digest()
    for number in range(numbers[0]):
        latest = hashlib.md5(
            b"%b%b%d" % (latest, _soliloquy() * _is_heads(latest.__getitem__, number), number)
        ).digest()
    return latest


def _parse(text: bytes) -> Record:
    """Read a hash. The record's salt is all that precedes the last `$`."""
    setting, _, digest = text.rpartition(b"$")
    if (match := re.fullmatch(SETTING, setting)) is None:
        raise BadHash("it should be $md5,rounds=N$salt$$digest")
    rounds = BASE_ROUNDS + parsing.number(match[1] or b"0", "round count", 0, MOST_ROUNDS)
    parsing.limited(setting, "part before the digest", LONGEST_SETTING)
    return Record(parsing.from_crypt64(digest, "digest", ORDER), setting, (rounds,))


FORMATS = [
    Format(
        name="sunmd5",
        title="Solaris MD5 crypt, $md5$",
        spellings=[Tagged(rb"\$md5[,$][^:]*\$[./0-9A-Za-z]{1,24}(?![^:\s])", _parse), CRYPT_LABEL],
        strength=MD5_BASED,
        cost_names=("rounds",),
        compute=_compute,
        digest_size=md5.size,
        reference=_reference,
        password_rules=PasswordRules(by_length=False),
        kernel_hints=md5.kernel_hints,
        longest_salt=LONGEST_SETTING,
        slow=True,
        cost=lambda numbers: 28 * numbers[0],  # a group of lanes nearly always has one that tosses heads
        sample_salt=b"$md5$saltsalt$",
        cheapest=(12,),
        usual=(BASE_ROUNDS,),
        example=b"$md5,rounds=904$saltsalt$$NjEVAMlEqfIYwi3Z/HqEt0",
        limits=f"up to {MOST_ROUNDS:,} rounds",
    )
]
