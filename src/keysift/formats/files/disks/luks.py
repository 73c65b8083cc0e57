"""The key slots of LUKS 1 and 2. A kernel derives the volume key and its digest.

A record's salt is the slot's salt, the digest's salt, and the key material.
"""

from __future__ import annotations

import dataclasses
import struct
from collections.abc import Sequence

from ....compiler import Bytes, Var, Word, any_bits, when
from ....native.packing import PasswordRules
from ....primitives import argon2
from ....primitives.merkle import Hash
from ....primitives.ripemd import ripemd160
from ....primitives.sha1 import sha1
from ....primitives.sha2 import sha256, sha512
from ....primitives.xor import xor
from ... import parsing
from ...definition import Confirmed, Format, Salt, first_of
from ...hashes.argon2 import FORMATS as ARGON2_FORMATS
from ...hashes.argon2 import MOST_MEMORY, MOST_WORK
from ...hashes.pbkdf2 import LEAST_ROUNDS
from ...record import Numbers, Record
from ...spellings import Tagged
from ...strength import of_rounds
from . import luks_host, luks_kernel
from .luks_examples import EXAMPLES
from .luks_lines import (
    HASHES,
    INEXACT,
    KEY_SIZES,
    LONGEST_KEY,
    LONGEST_VOLUME_KEY,
    SALT,
    SECTOR,
    STRIPES,
    XTS,
    Layout,
    Slot,
    read_slot,
)

# The words of a record's digest: which check it is for, the start of the key's digest, and what a sector needs.
CHECK, KEY_DIGEST, MODE, KEY_SIZE, FIRST_SECTOR = 0, 1, 5, 6, 7
BY_DIGEST, BY_SECTOR = 2, 4
COMPARED, LAYOUT = 16, len(Layout._fields)
ALL_HASHES = (sha1, sha256, sha512, ripemd160)  # in the order of `HASHES`
CIPHER_LIMITS = "AES in XTS, CBC-ESSIV and CBC-plain"
(_ARGON2,) = ARGON2_FORMATS


def _record(slot: Slot) -> Record:
    fields = BY_DIGEST if slot.digest else BY_SECTOR, slot.digest, slot.layout.mode, slot.layout.key_size, slot.sector
    digest = struct.pack(f"<I{COMPARED}sII{SECTOR}s", *fields)
    return Record(digest, slot.salt + slot.digest_salt + slot.material, (*slot.costs, *slot.layout))


def _parse(text: bytes) -> Record:
    return _record(read_slot(text))


def _samples(password: bytes, salt: bytes, numbers: Numbers) -> list[bytes]:
    """Return made-up targets, one for each check."""
    layout = Layout(*numbers[-LAYOUT:])
    salt = salt.ljust(end := 2 * SALT + layout.stripes * layout.volume_key_size, b"\0")
    slot = Slot(numbers[:-LAYOUT], layout, salt[:SALT], salt[SALT : 2 * SALT], salt[2 * SALT : end])
    key = luks_host.volume_key(password, slot)
    slots = [slot._replace(digest=luks_host.digest_of(key, slot, COMPARED))]
    if len(key) == layout.key_size:
        slots.append(slot._replace(sector=luks_host.crypt_sectors(layout.mode, key, bytes(SECTOR), encrypt=True)))
    return [_record(each).digest for each in slots]


def _compute(hashes: Sequence[Hash], password: Bytes, salt: Salt) -> Bytes:
    """Return the start of the volume key's digest, and then that of the key."""
    costs, layout, read = salt.numbers[:-LAYOUT], Layout(*salt.numbers[-LAYOUT:]), salt.data.word_or_zero
    own_salt, digest_salt = (Bytes.of_words([read(first + i) for i in range(SALT // 4)]) for first in (0, SALT // 4))
    if salt.scratch is None:
        key = luks_kernel.derived(hashes, costs[0], password, own_salt, costs[1], layout.key_size, LONGEST_KEY)
    else:
        key = argon2.Argon2(salt.scratch, *costs).tag(password, own_salt, layout.key_size, LONGEST_KEY)
    key = luks_kernel.volume_key(hashes, layout, key, lambda i: read(2 * SALT // 4 + i))
    digest = luks_kernel.derived(hashes, layout.digest_hash, key, digest_salt, layout.digest_rounds, COMPARED, COMPARED)
    return Bytes.of_words(digest.words() + key.words(LONGEST_KEY // 4))


def _matches(result: Bytes, read: luks_kernel.Read) -> Word:
    digest, key = result.words(COMPARED // 4), Bytes.of_words(result.words()[COMPARED // 4 :])
    differences = any_bits(xor(digest, [read(KEY_DIGEST + i) for i in range(COMPARED // 4)]))
    fits = Var((read(CHECK) == BY_DIGEST) & (differences == 0))
    with when(read(CHECK) == BY_SECTOR):
        pairs = luks_kernel.equal_pairs(read(MODE), key, read(KEY_SIZE), lambda i: read(FIRST_SECTOR + i))
        fits.value = pairs > luks_host.MOST_RANDOM_PAIRS
    return fits.value


def _step_costs(numbers: Numbers) -> tuple[float, float, float]:
    """Return the costs of deriving the key, of merging the stripes, and of the volume key's digest."""
    layout = Layout(*numbers[-LAYOUT:])
    stripe_hash, digest_hash = ALL_HASHES[layout.stripe_hash], ALL_HASHES[layout.digest_hash]
    merging = layout.stripes * (
        layout.volume_key_size + stripe_hash.cost * -(-layout.volume_key_size // stripe_hash.size)
    )
    if _has_argon2(numbers):
        deriving = _ARGON2.cost(numbers)
    else:
        hash_ = ALL_HASHES[numbers[0]]
        deriving = 2 * hash_.cost * numbers[1] * -(-layout.key_size // hash_.size)
    return deriving, merging, 2 * digest_hash.cost * layout.digest_rounds


def _has_argon2(numbers: Numbers) -> bool:
    return len(numbers) > LAYOUT + 2


def _loop_costs(hashes: Sequence[Hash], numbers: Numbers) -> list[float]:
    """Return the cost of each long loop of `_compute`. PBKDF2 has one for each hash, and only the chosen one runs."""

    def by_hash(chosen: int, cost: float) -> list[float]:
        return [cost * (hash_ is ALL_HASHES[chosen]) for hash_ in hashes]

    deriving, merging, digesting = _step_costs(numbers)
    first = [deriving] if _has_argon2(numbers) else by_hash(numbers[0], deriving)
    return [*first, merging, *by_hash(Layout(*numbers[-LAYOUT:]).digest_hash, digesting)]


def _spellings(own: bytes, hashcats: bytes = b"") -> list[Tagged]:
    """Return the spellings of the lines that begin so. In hashcat's, the name of one mode has a colon."""
    essiv = rb"\w+\$cbc-essiv:"
    theirs = [Tagged(hashcats + b"(?!%b)" % essiv, _parse), Tagged(hashcats + essiv, _parse, fields=2)]
    return [Tagged(rb"\$luks-slot\$" + own, _parse), *(theirs if hashcats else ())]


def _layouts(hash_: Hash) -> tuple[Layout[int], Layout[int]]:
    """Return a cheap layout, and cryptsetup's usual one."""
    number, size = HASHES.index(hash_.name), KEY_SIZES[XTS][-1]
    usual = Layout(XTS, size, size, STRIPES, number, number, 62_500)
    return usual._replace(stripes=2, digest_rounds=2), usual


def _with_pbkdf2(hashes: Sequence[Hash], name: str, mode: int | None, title: str, spellings: list[Tagged]) -> Format:
    number, (cheapest, usual) = HASHES.index(hashes[0].name), _layouts(hashes[0])
    return Format(
        name=name,
        family="luks",
        mode=mode,
        title=f"LUKS with PBKDF2 and {title}",
        spellings=spellings,
        strength=lambda costs: of_rounds(
            costs["rounds"], LEAST_ROUNDS.get(HASHES[costs["hash"]], LEAST_ROUNDS["sha1"])
        ),
        cost_names=("hash", "rounds", *Layout._fields),
        compute=lambda password, salt: _compute(hashes, password, salt),
        digest_size=4 * FIRST_SECTOR + SECTOR,
        reference=first_of(_samples),
        matches=_matches,
        samples=_samples,
        check=Confirmed(luks_host.opens),
        may_miss=lambda record: INEXACT * (record.digest[4 * CHECK] == BY_SECTOR),
        password_rules=PasswordRules(by_length=False),
        kernel_hints=hashes[0].kernel_hints,
        longest_salt=2 * SALT + STRIPES * LONGEST_VOLUME_KEY,
        slow=True,
        cost=lambda numbers: sum(_step_costs(numbers)) + 200,
        loop_costs=lambda numbers: _loop_costs(hashes, numbers),
        sample_salt=bytes(range(192)),
        cheapest=(number, 3, *cheapest),
        usual=(number, 1_000_000, *usual),
        example=EXAMPLES[name],
        limits=f"{CIPHER_LIMITS}; up to {parsing.MOST_ROUNDS:,} rounds",
    )


def _with_one_hash(hash_: Hash, mode: int) -> Format:
    name = hash_.name.encode()
    spellings = _spellings(rb"pbkdf2-%b\$%b\$%b\$" % (name, name, name), rb"\$luks\$1\$%b\$" % name)
    return _with_pbkdf2([hash_], f"luks-{hash_.name}", mode, hash_.title, spellings)


def _with_argon2(hashes: Sequence[Hash], name: str, mode: int | None, title: str, spellings: list[Tagged]) -> Format:
    cheapest, usual = _layouts(hashes[0])
    return dataclasses.replace(
        _with_pbkdf2(hashes, name, mode, title, spellings),
        title=f"LUKS 2 with Argon2 and {title}",
        strength=_ARGON2.strength,
        cost_names=("type", "version", "m", "t", "p", *Layout._fields),
        kernel_hints=argon2.KERNEL_HINTS,
        memory=_ARGON2.memory,
        cheapest=(argon2.ID, 19, 32, 2, 2, *cheapest),
        usual=(argon2.ID, 19, 1 << 20, 4, 4, *usual),
        limits=f"{CIPHER_LIMITS}; m up to {MOST_MEMORY >> 20} GiB, and m·t up to {MOST_WORK >> 20} GiB",
    )


_ONE_HASH = "|".join(rf"pbkdf2-{name}\${name}\${name}\$" for name in HASHES).encode()
FORMATS = [
    *map(_with_one_hash, ALL_HASHES, (29511, 29521, 29531, 29541)),
    _with_pbkdf2(ALL_HASHES, "luks-mixed", None, "several hashes", _spellings(b"(?!argon2|%b)" % _ONE_HASH)),
    _with_argon2(
        [sha256],
        "luks-argon2",
        34100,
        "SHA-256",
        _spellings(rb"argon2\w*\$sha256\$sha256\$", rb"\$luks\$2\$argon2\w*\$sha256\$"),
    ),
    _with_argon2(
        ALL_HASHES,
        "luks-argon2-mixed",
        None,
        "other hashes",
        _spellings(rb"argon2\w*\$(?!sha256\$sha256\$)", rb"\$luks\$2\$argon2\w*\$(?!sha256\$)\w+\$"),
    ),
]
