"""Argon2 in the PHC string format. Its numbers are the type, the version, m, t, p, and the size of the tag."""

from __future__ import annotations

from ...compiler import Bytes
from ...native.packing import PasswordRules
from ...primitives import argon2
from .. import parsing
from ..definition import Confirmed, Format, Salt
from ..record import BadHash, Numbers, Record
from ..spellings import CRYPT_LABEL, Tagged, Wrapper
from ..strength import of_memory

COMPARED = 16  # the kernel compares this much of the tag, and the host all of it
KINDS = {b"argon2d": argon2.D, b"argon2i": argon2.I, b"argon2id": argon2.ID}
SHORTEST_SALT, LONGEST_SALT, SHORTEST_TAG, LONGEST_TAG = 8, 256, 4, 1024
MOST_MEMORY, MOST_WORK, MOST_PARTS = 8 << 20, 64 << 20, 256  # the first two are in KiB
LABELS = [
    CRYPT_LABEL,
    Wrapper(rb"\{(?i:argon2\w{0,2})\}"),  # Dovecot, OpenLDAP and Spring Security
    Wrapper(rb"\{argon2@SpringSecurity_v5_8\}"),
    Wrapper(rb"argon2(?=\$argon2)"),  # Django
    Wrapper(rb"\$shiro2(?=\$argon2)"),
    Wrapper(rb"2\|(?=\$argon2i\$)"),  # Nextcloud
    Wrapper(rb"3\|(?=\$argon2id\$)"),
]


def costs_of(text: bytes) -> Numbers:
    """Parse `m=M,t=T,p=P`."""
    pairs = [item.partition(b"=")[::2] for item in text.split(b",")]
    given = dict(pairs)
    if given.keys() & {b"keyid", b"data"}:
        raise BadHash("it has a secret key or associated data (keyid, data), which keysift doesn't support")
    if len(pairs) != 3 or given.keys() != {b"m", b"t", b"p"}:
        raise BadHash("the parameters should be m, t and p")
    p = parsing.number(given[b"p"], "parallelism p", 1, MOST_PARTS)
    m = parsing.number(given[b"m"], "memory cost m, in KiB,", 8 * p, MOST_MEMORY)
    return m, parsing.number(given[b"t"], "time cost t, for this much memory,", 1, MOST_WORK // m), p


def _sized(text: bytes, name: str, shortest: int, longest: int) -> bytes:
    return parsing.limited(parsing.from_base64(text, name), name, longest, shortest=shortest)


def _fields(text: bytes) -> Record:
    """Parse a hash, keeping the whole tag. One that names no version has version 16."""
    kind, _, rest = text[1:].partition(b"$")
    version, costs, salt, tag = parsing.split(
        rest if rest.startswith(b"v=") else b"v=16$" + rest, b"$", "a version", "parameters", "a salt", "a tag"
    )
    if version not in (b"v=16", b"v=19"):
        raise BadHash("the version should be 16 or 19")
    numbers, tag = (KINDS[kind], int(version[2:]), *costs_of(costs)), _sized(tag, "tag", SHORTEST_TAG, LONGEST_TAG)
    return Record(tag, _sized(salt, "salt", SHORTEST_SALT, LONGEST_SALT), (*numbers, len(tag)))


def _compared(tag: bytes) -> bytes:
    return tag[:COMPARED].ljust(COMPARED, b"\0")


def _parse(text: bytes) -> Record:
    record = _fields(text)
    return record._replace(digest=_compared(record.digest))


def _compute(password: Bytes, salt: Salt) -> Bytes:
    assert salt.scratch is not None
    *settings, size = salt.numbers
    tag = argon2.Argon2(salt.scratch, *settings).tag(password, salt.data, size)
    return Bytes.of_words(tag.prefix(size).words(COMPARED // 4))


def tag_of(password: bytes, salt: bytes, numbers: Numbers) -> bytes:
    from argon2.exceptions import HashingError
    from argon2.low_level import Type, hash_secret_raw

    kind, version, m, t, p, size = numbers
    try:
        return hash_secret_raw(password, salt, t, m, p, size, Type(kind), version)
    except HashingError as error:
        raise ValueError(str(error)) from None


def _confirm(password: bytes, text: bytes) -> bool:
    tag, salt, numbers = _fields(text)
    return tag_of(password, salt, numbers) == tag


FORMATS = [
    Format(
        name="argon2",
        mode=34000,
        title="Argon2d, Argon2i and Argon2id",
        spellings=[Tagged(rb"\$argon2(?:id|i|d)\$", _parse), *LABELS],
        strength=lambda costs: of_memory(costs["m"] / 1024, costs["t"], least_mib=7, least_passed=35),
        cost_names=("type", "version", "m", "t", "p", "tag_size"),
        compute=_compute,
        digest_size=COMPARED,
        reference=lambda password, salt, numbers: _compared(tag_of(password, salt, numbers)),
        check=Confirmed(_confirm),
        password_rules=PasswordRules(by_length=False),
        kernel_hints=argon2.KERNEL_HINTS,
        longest_salt=LONGEST_SALT,
        slow=True,
        cost=lambda numbers: 60 * numbers[2] * numbers[3] + 5000 * numbers[4],
        memory=lambda numbers: 1024 * numbers[2],
        sample_salt=b"saltsaltsaltsalt",
        cheapest=(argon2.ID, 19, 32, 2, 2, 32),
        usual=(argon2.ID, 19, 65536, 3, 1, 32),
        example=b"$argon2id$v=19$m=256,t=2,p=1$c2FsdHNhbHQ$OY7taD4wMbnw1mdiLg+g+5g1SQyAjj8le+n+vJXrimc",
        limits=f"versions 16 and 19; m up to {MOST_MEMORY >> 20} GiB, and m·t up to {MOST_WORK >> 20} GiB; "
        f"p up to {MOST_PARTS}; salt of {SHORTEST_SALT} to {LONGEST_SALT} bytes; "
        f"tag of {SHORTEST_TAG} to {LONGEST_TAG:,} bytes",
    )
]
