"""The hash functions that a recipe can name."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import NamedTuple, Protocol

from ...backends.variants import KernelHints
from ...compiler import Bytes, Part
from ...primitives.md4 import md4
from ...primitives.md5 import md5
from ...primitives.sha1 import sha1
from ...primitives.sha2 import sha256, sha384, sha512
from .. import references


class TracedHash(Protocol):
    """What a recipe's kernel needs of a hash function. The members mean what those of `merkle.Hash` do."""

    @property
    def size(self) -> int: ...

    @property
    def block_size(self) -> int: ...

    @property
    def kernel_hints(self) -> KernelHints: ...

    @property
    def cost(self) -> float: ...

    def __call__(self, *parts: Part) -> Bytes: ...


class HashFunction(NamedTuple):
    """A hash function in the tracing language, and the same from an independent library."""

    traced: TracedHash
    reference: Callable[[bytes], bytes]


def _with_reference(traced: TracedHash, name: str) -> HashFunction:
    return HashFunction(traced, partial(references.digest, name))


HASH_FUNCTIONS = {
    "md4": _with_reference(md4, "md4"),
    "md5": _with_reference(md5, "md5"),
    "sha1": _with_reference(sha1, "sha1"),
    "sha256": _with_reference(sha256, "sha256"),
    "sha384": _with_reference(sha384, "sha384"),
    "sha512": _with_reference(sha512, "sha512"),
}
