"""One pass of a plain hash over the password."""

from __future__ import annotations

from ..primitives.md5 import md5
from ..primitives.merkle import Hash
from ..primitives.sha1 import sha1
from ..primitives.sha2 import sha256, sha512
from . import references
from .definition import Bare, Format


def _raw(hash_: Hash, mode: int, title: str, cost: float) -> Format:
    return Format(
        name=hash_.name,
        mode=mode,
        title=title,
        syntax=Bare(),
        compute=lambda password, _: hash_(password),
        digest_size=hash_.size,
        reference=lambda password, *_: references.digest(hash_.name, password),
        layout=hash_.layout,
        cost=lambda _: cost,
    )


FORMATS = [
    _raw(md5, 0, "MD5", 1),
    _raw(sha1, 100, "SHA-1", 3),
    _raw(sha256, 1400, "SHA-256", 7),
    _raw(sha512, 1700, "SHA-512", 20),
]
