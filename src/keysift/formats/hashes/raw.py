"""One pass of a plain hash over the password, alone or joined with a salt."""

from __future__ import annotations

from typing import Literal, TypeVar

from ...primitives.hashing import HashFunction
from ...primitives.md4 import md4
from ...primitives.md5 import md5
from ...primitives.sha1 import sha1
from ...primitives.sha2 import sha224, sha256, sha384, sha512
from .. import references
from ..definition import Format
from ..spellings import Bare, Prefixed
from ..strength import fast_hash

LONGEST_SALT = 256
# What John and hashcat write before a digest.
TAGS = {
    "md4": [b"$MD4$", b"$dynamic_30$"],
    "md5": [b"$dynamic_0$"],
    "md5-pass-salt": [b"$dynamic_1$"],
    "md5-salt-pass": [b"$dynamic_4$"],
    "sha1": [b"$dynamic_26$"],
    "sha1-pass-salt": [b"$dynamic_24$"],
    "sha1-salt-pass": [b"$dynamic_25$"],
    "sha224": [b"$SHA224$", b"$dynamic_50$"],
    "sha256": [b"$SHA256$", b"$dynamic_60$"],
    "sha256-pass-salt": [b"$dynamic_62$"],
    "sha256-salt-pass": [b"$dynamic_61$"],
    "sha384": [b"$SHA384$", b"$dynamic_70$"],
    "sha512": [b"$SHA512$", b"$dynamic_80$"],
    "sha512-pass-salt": [b"$dynamic_82$"],
    "sha512-salt-pass": [b"$dynamic_81$"],
    "ripemd160": [b"$ripemd$"],
    **{
        name: [b"$BLAKE2$"]
        for name in ("blake2s-256", "blake2b-256", "blake2b-512", "blake2b-512-pass-salt", "blake2b-512-salt-pass")
    },
}
# hashcat's modes for products that store one of these: Joomla; osCommerce, Serv-U and PrestaShop; FileZilla Server.
ALIASES: dict[int | None, tuple[int, ...]] = {10: (11,), 20: (21, 24, 11000), 1710: (15000,)}
T = TypeVar("T")


def plain(
    hash_: HashFunction,
    mode: int | None,
    example: bytes,
    order: Literal["pass", "pass-salt", "salt-pass"] = "pass",
    *,
    by_default: bool = True,
) -> Format:
    """Return the format that hashes the password and any salt in this order. `by_default` is that of `Bare`."""
    salted = order != "pass"
    title = hash_.title
    name = title.lower().replace("sha-", "sha").replace("ripemd-", "ripemd") + f"-{order}" * salted

    def message(password: T, salt: T) -> list[T]:
        return [password if part == "pass" else salt for part in order.split("-")]

    return Format(
        name=name,
        mode=mode,
        aliases=ALIASES.get(mode, ()),
        title=title + f" of {' + '.join(message('password', 'salt'))}" * salted,
        spellings=[Bare(salted, by_default=by_default), *map(Prefixed, TAGS.get(name, ()))],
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
    plain(sha224, 1300, b"a4c6e32df64b368213f376e336fffd4bfa8f055981d3c0411197a2d4"),
    plain(sha224, 1310, b"05122a9f80efbd00945b36f03dd0e94e4946714334144549d6062e04:salt", "pass-salt"),
    plain(sha224, 1320, b"29b0a2ac9f927dede569dd20f514c606e72b68bfb4e5c73362cbde9a:salt", "salt-pass"),
    plain(
        sha384,
        10800,
        b"9a0ba38ad86c6da29e4fbc78d5d6e764d6b2d797cfc7e585fd945e69832216284a61e5bd42b75961d96319aae37c147c",
    ),
    plain(
        sha384,
        10810,
        b"8e91950a742814c94b921c99e49885c63c926e9992faeadda6308e214ea42679efd56e2a2ac7f9a9d8b28787dc71514d:salt",
        "pass-salt",
    ),
    plain(
        sha384,
        10820,
        b"a02cae6af2fa261cc8ccc96d0c7d9725ac473964aabd998aba5184676c6a71bdce6b3d68f03b5fd2d70e41910b5cbf6a:salt",
        "salt-pass",
    ),
    plain(md4, None, b"e5a767d5d811d568446fd7dced0660c7:salt", "pass-salt", by_default=False),
]
