"""What a format must say about itself."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..backends.variants import KernelHints
from ..compiler import Bytes, Scratch, Value, Word
from ..native.packing import PasswordRules
from ..native.strings import Strings
from .parts import Parts

Numbers = tuple[int, ...]


class BadHash(ValueError):
    """A line that is meant for this format, but is wrong. The message says how, and quotes nothing of the hash."""


class Record(NamedTuple):
    """A parsed hash. Targets with the same salt and numbers are computed once, together."""

    digest: bytes
    salt: bytes = b""
    numbers: Numbers = ()  # costs and variants, each below 2**32; always as many for one format


@dataclass(frozen=True)
class Salt:
    """A record's salt and numbers, as a kernel sees them. The numbers are the same in all lanes of a group."""

    data: Bytes
    numbers: list[Word]
    scratch: Scratch | None = None  # the hash's working memory, if the format has `memory`


@dataclass(frozen=True)
class Bare:
    """The syntax `digest` or `digest:salt`, with the digest in hexadecimal. Such lists load in compiled code."""

    salted: bool = False
    convert_salt: Callable[[bytes], bytes] | None = None  # may raise BadHash


@dataclass(frozen=True)
class Tagged:
    """A syntax that shows its format."""

    start: bytes  # a regular expression, without groups, that the beginning of the hash matches
    parse: Callable[[bytes], Record]  # may raise BadHash
    fields: int = 1  # how many colon-separated fields the hash spans


def first_of(samples: Callable[[bytes, bytes, Numbers], list[bytes]]) -> Callable[[bytes, bytes, Numbers], bytes]:
    """The `reference` of a format that has `samples`."""
    return lambda password, salt, numbers: samples(password, salt, numbers)[0]


@dataclass(frozen=True, eq=False, kw_only=True)
class Format:
    name: str
    mode: int | None  # hashcat's
    aliases: tuple[int, ...] = ()  # further modes of hashcat's that mean this format
    family: str = ""  # the name that users see, where several formats are one to them
    title: str
    syntax: Bare | Tagged

    # The kernel: a password, encoded as `password_rules` says, and a salt, to a string of `digest_size` bytes.
    compute: Callable[[Bytes, Salt], Bytes]
    digest_size: int
    # The record's digest for (password, salt, numbers), from an independent library. It checks the self-tests
    # and the hits. It raises ValueError for an input that the library doesn't take.
    reference: Callable[[bytes, bytes, Numbers], bytes]

    password_rules: PasswordRules = field(default_factory=PasswordRules)
    kernel_hints: KernelHints = field(default_factory=KernelHints)
    longest_salt: int = 0
    # Whether `compute` has a long loop, and roughly what one hash costs, in MD5 blocks.
    slow: bool = False
    cost: Callable[[Numbers], float] = lambda _: 1.0
    # A typical salt; the cheapest numbers, for self-tests; and the usual ones, for the benchmark.
    sample_salt: bytes = b""
    cheapest: Numbers = ()
    usual: Numbers = ()
    example: bytes = b""  # a hash of the password "keysift1", or of as much of that as the format takes
    limits: str = ""  # a few words on the costs and salts that it takes, for the docs and --hash-info
    # The working memory of one hash, in bytes, for a memory-hard format.
    memory: Callable[[Numbers], int] | None = None
    truncates: int | None = None  # only this many bytes of a password count

    parts: Parts | None = None  # if a password is cut into parts, of which `compute` hashes one
    # For a target that isn't simply compared with what `compute` gives: (that, a reader of the words of the
    # record's digest) to whether they fit. It runs for each target of the salt.
    matches: Callable[[Bytes, Callable[[Value], Word]], Word] | None = None
    # If such targets are of several kinds, digests of each kind for (password, salt, numbers), for the self-tests.
    # With a bit of its first word changed, none of them fits.
    samples: Callable[[bytes, bytes, Numbers], list[bytes]] | None = None
    # If the kernel checks only a part of a hash, the whole check: (password, the hash as it stood in the input).
    confirm: Callable[[bytes, bytes], bool] | None = None
    # Wrong passwords do get past the kernel, so `confirm` must see every hit, however many there are.
    weak: bool = False

    def __repr__(self) -> str:
        return f"Format({self.name})"

    @property
    def shown_name(self) -> str:
        return self.family or self.name

    @property
    def modes(self) -> tuple[int, ...]:
        return self.aliases if self.mode is None else (self.mode, *self.aliases)

    @property
    def digest_words(self) -> int:
        return (self.digest_size + 3) // 4

    @cached_property
    def whole(self) -> Format:
        """Return the format of a hash of all the `parts`. It is only for loading: no kernel runs it."""
        return replace(self, digest_size=self.parts.count * self.digest_size, parts=None) if self.parts else self

    def hashed(self, passwords: Strings) -> tuple[NDArray[Any], Strings]:
        """Return what `compute` gets of these passwords, and for each of those the place of its password."""
        passwords = self.password_rules.in_code_page(passwords)
        return self.parts.cut(passwords) if self.parts else (np.arange(len(passwords)), passwords)
