"""One pass of a plain hash over the password, alone or joined with a salt."""

from __future__ import annotations

from typing import Literal, TypeVar

from ...primitives.md4 import md4
from ...primitives.md5 import md5
from ...primitives.merkle import Hash
from ...primitives.sha1 import sha1
from ...primitives.sha2 import sha256, sha512
from .. import references
from ..definition import Format
from ..spellings import Bare, Prefixed
from ..strength import fast_hash

LONGEST_SALT = 256
JOHN_TAGS = {
    "md4": [b"$MD4$", b"$dynamic_30$"],
    "md5": [b"$dynamic_0$"],
    "md5-pass-salt": [b"$dynamic_1$"],
    "md5-salt-pass": [b"$dynamic_4$"],
    "sha1": [b"$dynamic_26$"],
    "sha1-pass-salt": [b"$dynamic_24$"],
    "sha1-salt-pass": [b"$dynamic_25$"],
    "sha256": [b"$SHA256$", b"$dynamic_60$"],
    "sha256-pass-salt": [b"$dynamic_62$"],
    "sha256-salt-pass": [b"$dynamic_61$"],
    "sha512": [b"$SHA512$", b"$dynamic_80$"],
    "sha512-pass-salt": [b"$dynamic_82$"],
    "sha512-salt-pass": [b"$dynamic_81$"],
}
T = TypeVar("T")


def plain(hash_: Hash, mode: int, example: bytes, order: Literal["pass", "pass-salt", "salt-pass"] = "pass") -> Format:
    """Return the format that hashes the password and any salt in this order."""
    salted = order != "pass"
    name = hash_.name + f"-{order}" * salted

    def message(password: T, salt: T) -> list[T]:
        return [password if part == "pass" else salt for part in order.split("-")]

    return Format(
        name=name,
        mode=mode,
        title=hash_.title + f" of {' + '.join(message('password', 'salt'))}" * salted,
        spellings=[Bare(salted), *map(Prefixed, JOHN_TAGS.get(name, ()))],
        strength=fast_hash(salted),
        compute=lambda password, salt: hash_(*message(password, salt.data)),
        digest_size=hash_.size,
        reference=lambda password, salt, _: references.digest(hash_.name, b"".join(message(password, salt))),
        kernel_hints=hash_.kernel_hints,
        longest_salt=LONGEST_SALT * salted,
        cost=lambda _: hash_.cost,
        sample_salt=b"saltsalt" * salted,
        example=example,
        limits=f"salt up to {LONGEST_SALT} bytes" * salted,
    )


FORMATS = [
    plain(md4, 900, b"96c096b9903d69039ea400a088106eab"),
    plain(md5, 0, b"da7ca8a9eb8bdf96caaf451465c2de03"),
    plain(sha1, 100, b"6aea314b73840389f555fb51580ff09b7db2a0e3"),
    plain(sha256, 1400, b"ab4660e3c76eff3ad5a822c76261dca2e8af474552bddd3fa85e89b7fa1ad14a"),
    plain(
        sha512,
        1700,
        b"058b3767b46d55941b7ea40857bd46f39368f02313bf022d3b9ab6e53badd781"
        b"3820337452c71cfc64e29929680e809af0a7ac81428ea706aeb15544b28080a9",
    ),
    plain(md5, 10, b"bea939c220a5a80520e1bd7a6bdcddb8:salt", "pass-salt"),
    plain(md5, 20, b"a21dd8c7459eff5c53164437603dbf40:salt", "salt-pass"),
    plain(sha1, 110, b"d5b6e327b85852564f08a1e3163bf2fa1cfaad58:salt", "pass-salt"),
    plain(sha1, 120, b"80f77b1b15bc2251c4532d95344fdd4ec284254c:salt", "salt-pass"),
    plain(sha256, 1410, b"6c9227ade15a3c8d52b2ca1f8d8fd5997f8ca978c173c37b6b7335c6dd7d9536:salt", "pass-salt"),
    plain(sha256, 1420, b"01b8c1ab6f89c769d42b38fa65a1031cf799bf834f27bd67b7625c3262a3c09a:salt", "salt-pass"),
    plain(
        sha512,
        1710,
        b"1316ce278970ef9f5f70f3680abc44bce1347883ccc1d62b7f21aa142d8b6eed"
        b"696300a7e596a402ee55510d6896867124a7ac5e04ba51cbaa4a31ca96da1bbe:salt",
        "pass-salt",
    ),
    plain(
        sha512,
        1720,
        b"f0ad6226102aedbb09796b5101db356b9c90db69bf1ed953aff38da7c2e25608"
        b"7e8259d0c57d2f1672d003de6c81fa116f0e7a2bb0f25041420f7aa03410b78e:salt",
        "salt-pass",
    ),
]
