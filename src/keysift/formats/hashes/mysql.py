"""MySQL and MariaDB.

5d2e19393cc5ef67               mysql_old_password, of MySQL 3.23
*2470C0C06DEE42FD...           mysql_native_password, of MySQL 4.1 and MariaDB
$A$005$<salt><digest>          caching_sha2_password: thousands of rounds in hex, and 20 raw bytes of salt
$5$<salt>$<digest>             sha256_password, with the same salt
$mysql$A$005*<salt>*<digest>   hashcat's spelling of those two, with both fields in hex

The server's own spellings are also read in hex, as the client and mysqldump show binary columns.
"""

from __future__ import annotations

import hashlib
import re

from ...compiler import Array, Bytes, loop, select
from ...primitives.sha1 import sha1
from ...primitives.sha2 import sha256
from .. import parsing, references
from ..definition import Format
from ..record import BadHash, Numbers, Record
from ..spellings import AS_MATCHED, Bare, Prefixed, Tagged, Translated
from ..strength import Strength, fast_hash, least_rounds
from .shacrypt import FEWEST_ROUNDS, SHA256_ORDER, USUAL_ROUNDS, sha_crypt

SALT_SIZE, DIGEST_LETTERS, MOST_THOUSANDS = 20, 43, 0xFFF
OLD_START = (1345345333, 0x12345671, 7)


def _old_password(password: Bytes) -> Bytes:
    """Return the hash of MySQL 3.23, which passes over spaces and tabs."""
    state = Array.of(OLD_START)
    for i in range(password.capacity) if password.fixed else loop(password.length):
        first, second, total = state.all()
        byte = password.byte(i)
        mixed = first ^ ((first & 63) + total) * byte + (first << 8)
        changed = mixed, second + (second << 8 ^ mixed), total + byte
        is_blank = (byte == ord(" ")) | (byte == ord("\t"))
        state.write([select(is_blank, old, new) for old, new in zip(state.all(), changed, strict=True)])
    return Bytes.of_words([half & 0x7FFFFFFF for half in state.read(2)], big_endian=True)


def _old_reference(password: bytes, *_: object) -> bytes:
    from passlib.hash import mysql323

    return bytes.fromhex(mysql323.hash(password))


def _unhexed(text: bytes) -> bytes:
    return parsing.from_hex(re.sub(rb"^0[xX]", b"", text), "hash")


def _native_from_hex(text: bytes) -> bytes:
    return parsing.from_hex(_unhexed(text)[1:], "digest", sha1.size).hex().encode()


def _parse_sha2(text: bytes) -> Record:
    thousands, salt, digest = parsing.split(text.removeprefix(b"$mysql$A$"), b"*", "a cost", "a salt", "a digest")
    rounds = 1000 * parsing.hex_number(thousands, "cost", 1, MOST_THOUSANDS)
    digest = parsing.from_crypt64(parsing.from_hex(digest, "digest"), "digest", SHA256_ORDER)
    return Record(digest, parsing.from_hex(salt, "salt", SALT_SIZE), (rounds,))


def _from_server(text: bytes) -> bytes:
    """Rewrite the value of `authentication_string` in hashcat's spelling."""
    if text.startswith(b"$5$"):
        thousands, rest = b"005", text[3 : 3 + SALT_SIZE] + text[4 + SALT_SIZE :]
    else:
        thousands, rest = text[3:6], text[7:]
    if len(rest) != SALT_SIZE + DIGEST_LETTERS:
        raise BadHash(
            f"its salt and digest have {len(rest)} bytes, not {SALT_SIZE + DIGEST_LETTERS}. "
            "The salt is binary, so export HEX(authentication_string)"
        )
    salt, digest = (field.hex().upper().encode() for field in (rest[:SALT_SIZE], rest[SALT_SIZE:]))
    return b"$mysql$A$%b*%b*%b" % (thousands, salt, digest)


def _sha2_reference(password: bytes, salt: bytes, numbers: Numbers) -> bytes:
    """Compute SHA-crypt with hashlib. Libraries cut the salt to 16 bytes, which MySQL doesn't."""

    def digest(*parts: bytes) -> bytes:
        return hashlib.sha256(b"".join(parts)).digest()

    def cycled(string: bytes, like: bytes) -> bytes:
        return (string * len(like))[: len(like)]

    alternate, length = digest(password, salt, password), len(password)
    by_bits = (alternate if length >> bit & 1 else password for bit in range(length.bit_length()))
    latest = digest(password, salt, cycled(alternate, password), *by_bits)
    p, s = cycled(digest(password * length), password), cycled(digest(salt * (16 + latest[0])), salt)
    for i in range(numbers[0]):
        middle = s * (i % 3 != 0) + p * (i % 7 != 0)
        latest = digest(p, middle, latest) if i % 2 else digest(latest, middle, p)
    return latest


_SHA2_IN_HEX = (rb"244124(?:[0-9A-Fa-f]{2}){3}24[0-9A-Fa-f]{126}", rb"243524[0-9A-Fa-f]{40}24[0-9A-Fa-f]{86}")
FORMATS = [
    Format(
        name="mysql323",
        mode=200,
        title="MySQL 3.23, mysql_old_password",
        spellings=[Bare(by_default=False)],
        strength=Strength("weak", "Broken: a password that fits can be computed. It is also unsalted."),
        compute=lambda password, _: _old_password(password),
        digest_size=8,
        reference=_old_reference,
        cost=lambda _: 0.3,
        example=b"3c1dd0f64aa8a270",
        limits="spaces and tabs don't count",
    ),
    Format(
        name="mysql41",
        mode=300,
        title="MySQL 4.1 and MariaDB, mysql_native_password",
        spellings=[
            Bare(by_default=False),
            Prefixed(b"*"),
            Translated(rb"0x2[Aa](?:3[0-9]|[46][1-6]){40}\b", _native_from_hex),
        ],
        strength=fast_hash(salted=False),
        compute=lambda password, _: sha1(sha1(password)),
        digest_size=sha1.size,
        reference=lambda password, *_: references.digest("sha1", references.digest("sha1", password)),
        kernel_hints=sha1.kernel_hints,
        cost=lambda _: 2 * sha1.cost,
        example=b"5b1ad9b002bb8777815c27439539a62087c067d7",
    ),
    Format(
        name="mysql-sha2",
        mode=7401,
        title="MySQL caching_sha2_password and sha256_password",
        spellings=[
            Tagged(rb"\$mysql\$A\$", _parse_sha2),
            Translated(rb"\$A\$[0-9A-F]{3}\$[\s\S]{0,20}[^:]*", _from_server, AS_MATCHED),
            Translated(rb"\$5\$[^$]{20}\$[./0-9A-Za-z]{43}(?![^:\s])", _from_server, AS_MATCHED),
            *(
                Translated(prefix + start + rb"\b", lambda text: _from_server(_unhexed(text)))
                for start in _SHA2_IN_HEX
                for prefix in (b"0x", b"")
            ),
        ],
        strength=least_rounds(USUAL_ROUNDS),
        cost_names=("rounds",),
        compute=lambda password, salt: sha_crypt(sha256, password, salt),
        digest_size=sha256.size,
        reference=_sha2_reference,
        kernel_hints=sha256.kernel_hints,
        longest_salt=SALT_SIZE,
        slow=True,
        cost=lambda numbers: 1.8 * sha256.cost * numbers[0],
        sample_salt=b"saltsaltsaltsaltsalt",
        cheapest=(FEWEST_ROUNDS,),
        usual=(USUAL_ROUNDS,),
        example=b"$mysql$A$005*73616C7473616C7473616C7473616C7473616C74*"
        b"454435567032616A77335A4B6866685A666241307A374B4334556654724F5675662E426C4D6B2E54707030",
        limits=f"up to {1000 * MOST_THOUSANDS:,} rounds",
    ),
]
