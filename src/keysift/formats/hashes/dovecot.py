"""What Dovecot stores for two logins by challenge and response. `scram.py` has a third.

{CRAM-MD5}<outer><inner>   the two states of HMAC-MD5 after the key's block, in hex; {HMAC-MD5} is its older name
{DIGEST-MD5}<digest>       the MD5 of `user:realm:password`, where the account's name is `user@realm`
"""

from __future__ import annotations

import math
import struct

from ...primitives.hmac import Hmac
from ...primitives.md5 import md5
from .. import parsing, references
from ..definition import Format
from ..record import Record
from ..spellings import Tagged, Translated
from ..strength import Strength

ROTATIONS = ((7, 12, 17, 22), (5, 9, 14, 20), (4, 11, 16, 23), (6, 10, 15, 21))
MASK = 0xFFFFFFFF
LONGEST_NAME = 255
ENOUGH_TO_LOG_IN = Strength("weak", "Quick to guess at, and the hash itself is enough to log in.")


def _cram_reference(password: bytes, *_: object) -> bytes:
    """Compute the outer state with Python's integers, after RFC 1321. No library shows a state before its padding."""
    key = references.digest("md5", password) if len(password) > 64 else password
    block = struct.unpack("<16I", bytes(byte ^ 0x5C for byte in key.ljust(64, b"\0")))
    a, b, c, d = start = 0x67452301, 0xEFCDAB89, 0x98BADCFE, 0x10325476
    for i in range(64):
        mixed = (b & c | ~b & d, d & b | ~d & c, b ^ c ^ d, c ^ (b | ~d))[i // 16]
        place = (i, 5 * i + 1, 3 * i + 5, 7 * i)[i // 16] % 16
        total, by = a + mixed + int(abs(math.sin(i + 1)) * 2**32) + block[place] & MASK, ROTATIONS[i // 16][i % 4]
        a, b, c, d = d, b + (total << by | total >> 32 - by) & MASK, b, c
    return struct.pack("<4I", *(old + new & MASK for old, new in zip(start, (a, b, c, d), strict=True)))


def _parse_cram(text: bytes) -> Record:
    """Keep the outer state. The inner one adds nothing, and hashcat's lines may have zeros in its place."""
    return Record(parsing.from_hex(text.partition(b"}")[2], "hash", 2 * md5.size)[: md5.size])


def _parse_digest(text: bytes) -> Record:
    digest, _, account = text.partition(b"}")[2].partition(b":")
    user, _, realm = parsing.limited(account, "account's name", LONGEST_NAME, shortest=1).partition(b"@")
    return Record(parsing.from_hex(digest, "digest", md5.size), b"%b:%b:" % (user, realm))


FORMATS = [
    Format(
        name="dovecot-cram-md5",
        mode=16400,
        title="Dovecot CRAM-MD5",
        spellings=[Tagged(rb"\{(?i:cram-md5|hmac-md5)\}", _parse_cram)],
        strength=ENOUGH_TO_LOG_IN,
        compute=lambda password, _: md5.digest(Hmac(md5, password).outer),
        digest_size=md5.size,
        reference=_cram_reference,
        kernel_hints=md5.kernel_hints,
        cost=lambda _: md5.cost,
        example=b"{CRAM-MD5}9d3b3618be0a47f7c7b7455778cb6c6ece66d5efb132282ef2bd0cefafd95a59",
    ),
    Format(
        name="dovecot-digest-md5",
        title="Dovecot DIGEST-MD5",
        spellings=[
            # In a passwd file a number or nothing follows the hash, and the name stands before it.
            Tagged(rb"\{(?i:digest-md5)\}\w*+:[^:\d][^:]*+$", _parse_digest, fields=2),
            Translated(rb"\{(?i:digest-md5)\}(?!\w*+:[^:\d][^:]*+$)", bytes, needs_account=True),
        ],
        strength=ENOUGH_TO_LOG_IN,
        compute=lambda password, salt: md5(salt.data, password),
        digest_size=md5.size,
        reference=lambda password, salt, _: references.digest("md5", salt + password),
        kernel_hints=md5.kernel_hints,
        longest_salt=LONGEST_NAME + 2,
        cost=lambda _: md5.cost,
        sample_salt=b"ann:ex.org:",
        example=b"{DIGEST-MD5}7977937b1b454bfda59be1d960815472:ann@ex.org",
        limits="the salt is the account's name",
    ),
]
