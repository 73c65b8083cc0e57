"""SAP's code version H, from the column PWDSALTEDHASH: `{x-issha, rounds}`, then the digest and the salt in base 64.

Each round hashes the password and the last digest. The first has the salt in the digest's place.
"""

from __future__ import annotations

import hashlib

from ...compiler import Array, Bytes, long_loop
from ...primitives.merkle import Hash
from ...primitives.sha1 import sha1
from ...primitives.sha2 import sha256, sha384, sha512
from .. import parsing
from ..definition import Format, Salt
from ..record import Numbers, Record
from ..spellings import Tagged
from ..strength import least_rounds
from .pbkdf2 import LEAST_ROUNDS

LONGEST_SALT = 64


def _sap(hash_: Hash, mode: int | None, label: bytes, example: bytes) -> Format:
    def parse(text: bytes) -> Record:
        count, encoded = parsing.split(text.partition(b",")[2].lstrip(), b"}", "a round count", "a hash")
        data = parsing.from_base64(encoded, "hash")
        parsing.limited(data, "hash", hash_.size + LONGEST_SALT, shortest=hash_.size)
        rounds = parsing.number(count, "round count", 1, parsing.MOST_ROUNDS)
        return Record(data[: hash_.size], data[hash_.size :], (rounds,))

    def compute(password: Bytes, salt: Salt) -> Bytes:
        password = password.copy()
        latest = Array.of(hash_.words(hash_(password, salt.data)))
        for _ in long_loop(salt.numbers[0] - 1):
            latest.write(hash_.words(hash_(password, hash_.digest(latest.all()))))
        return hash_.digest(latest.all())

    def reference(password: bytes, salt: bytes, numbers: Numbers) -> bytes:
        latest, new = salt, getattr(hashlib, hash_.name)
        for _ in range(numbers[0]):
            latest = new(password + latest).digest()
        return latest

    return Format(
        name=f"sap-h-{hash_.name}",
        mode=mode,
        title=f"SAP code version H with {hash_.title}, {{{label.decode()}}}",
        spellings=[Tagged(rb"\{x-is(?i:%b)," % label.removeprefix(b"x-is"), parse)],
        strength=least_rounds(2 * LEAST_ROUNDS[hash_.name]),  # a round is half the work of one of PBKDF2
        cost_names=("rounds",),
        compute=compute,
        digest_size=hash_.size,
        reference=reference,
        kernel_hints=hash_.kernel_hints,
        longest_salt=LONGEST_SALT,
        slow=True,
        cost=lambda numbers: hash_.cost * numbers[0],
        sample_salt=b"saltsaltsalt",
        cheapest=(3,),
        usual=(1024,),
        example=example,
        limits=f"up to {parsing.MOST_ROUNDS:,} rounds; salt up to {LONGEST_SALT} bytes",
    )


FORMATS = [
    _sap(sha1, 10300, b"x-issha", b"{x-issha, 1024}moYD6QmK9DQqu0QD91/e4paQBh9zYWx0c2FsdHNhbHQ="),
    _sap(
        sha256, None, b"x-isSHA256", b"{x-isSHA256, 1024}LMwt925CrB7gN6VVMHPIDNFkEzXPketXdb6H7h23FttzYWx0c2FsdHNhbHQ="
    ),
    _sap(
        sha384,
        None,
        b"x-isSHA384",
        b"{x-isSHA384, 1024}h7x81H83dihYTcuwPQP7zI2A1OI9HBomo55YH1kvSenhZCQ6tEzRqICP4BKP0WUQc2FsdHNhbHRzYWx0",
    ),
    _sap(
        sha512,
        35000,
        b"x-isSHA512",
        b"{x-isSHA512, 1024}LlENM8P0tV0O3WOIi6GJ9DFlP2mhfeeq2OAwhHX/lmQP1ZAa9cRZbpSn84oME/zqHitBw/0/FUsgyGUE3c"
        b"JRcHNhbHRzYWx0c2FsdA==",
    ),
]
