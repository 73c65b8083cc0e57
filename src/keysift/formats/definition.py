"""What a format must say about itself."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..backends.variants import KernelHints
from ..compiler import Bytes, Scratch, Value, Word
from ..native.packing import PasswordRules
from ..native.strings import Strings
from .parts import Parts
from .record import BadHash, Numbers, Record
from .spellings import Bare, Prefixed, Spelling, Tagged, Translated
from .strength import Costs, Strength

# The fields of `Format` that no kernel depends on. All others go into the key of the kernel cache.
HOST_FIELDS = frozenset(
    {"name", "mode", "aliases", "shares_mode", "family", "title", "example", "limits", "sample_salt", "samples"}
    | {"spellings", "identity", "potfile_key", "strength", "cost_names", "reference", "check", "may_miss"}
    | {"loop_costs"}
)


@dataclass(frozen=True)
class Salt:
    """A record's salt and numbers, as a kernel sees them. The numbers are the same in all lanes of a group."""

    data: Bytes
    numbers: list[Word]
    scratch: Scratch | None = None  # the hash's working memory, if the format has `memory`
    prepared: object = None  # what the format's `prepare_salt` left for its `compute`, if it was called


@dataclass(frozen=True)
class Exact:
    """The check of a format whose record is the whole hash, so that the kernel decides."""


@dataclass(frozen=True)
class Confirmed:
    """The check of a format whose kernel compares enough to be sure in practice. The host compares the rest."""

    confirm: Callable[[bytes, bytes], bool]  # (password, the hash's text) to whether it is right


@dataclass(frozen=True)
class Filter(Confirmed):
    """The check of a format whose kernel lets wrong passwords past, so that the host must see every hit."""


@dataclass(frozen=True)
class PotfileKey:
    """What a potfile stores in place of a hash: a key that the password gives, in hex, then `*` and a label."""

    start: bytes  # of the hashes that are stored so
    size: int  # of the key, in bytes
    label: Callable[[bytes], bytes]  # of a hash, in lower case; an entry is tried on all hashes with its label
    derive: Callable[[bytes, bytes], bytes]  # (password, label) to the key


def first_of(samples: Callable[[bytes, bytes, Numbers], list[bytes]]) -> Callable[[bytes, bytes, Numbers], bytes]:
    """Return the `reference` of a format that has `samples`."""
    return lambda password, salt, numbers: samples(password, salt, numbers)[0]


@dataclass(frozen=True, eq=False, kw_only=True)
class Format:
    """A way of hashing passwords, with all that the rest of keysift needs to know about it."""

    name: str
    mode: int | None = None  # hashcat's
    aliases: tuple[int, ...] = ()  # further modes of hashcat's that mean this format
    shares_mode: bool = False  # another format has the same mode, on purpose
    family: str = ""  # the name that users see, where several formats are one to them
    title: str
    spellings: Sequence[Spelling]  # the first is `Bare` or `Tagged`, and is that of `example`
    strength: Strength | Callable[[Costs], Strength]
    cost_names: tuple[str, ...] = ()  # one for each of a record's numbers

    # The kernel: a password, encoded as `password_rules` says, and a salt, to a string of `digest_size` bytes.
    compute: Callable[[Bytes, Salt], Bytes]
    digest_size: int
    # The record's digest for (password, salt, numbers), from an independent library. It checks the self-tests
    # and the hits. It raises ValueError for an input that the library doesn't take.
    reference: Callable[[bytes, bytes, Numbers], bytes]

    # Does the work that depends on the salt alone, before the loop over candidates. The compiler moves plain
    # arithmetic there by itself, but no loop or array. `compute` must also work without it.
    prepare_salt: Callable[[Salt], Salt] | None = None
    password_rules: PasswordRules = field(default_factory=PasswordRules)
    kernel_hints: KernelHints = field(default_factory=KernelHints)
    longest_salt: int = 0
    # Whether `compute` has a long loop, and roughly what one hash costs, in MD5 blocks.
    slow: bool = False
    cost: Callable[[Numbers], float] = lambda _: 1.0
    # If it has several long loops of unequal cost, those costs in any unit. They tell how far a slow guess has got.
    # One more at the end is for the work after the last loop.
    loop_costs: Callable[[Numbers], Sequence[float]] | None = None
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
    check: Exact | Confirmed = Exact()
    # Tagged hashes are one target if this gives the same for their texts. Without it, those with equal records are;
    # or, if the check is not exact, those with equal texts.
    identity: Callable[[bytes], bytes] | None = None
    potfile_key: PotfileKey | None = None
    # Why a search of a record can miss its right password, or "". The user is told if none is found.
    may_miss: Callable[[Record], str] | None = None

    def __post_init__(self) -> None:
        if fault := self._fault():
            raise ValueError(f"the format {self.name}: {fault}")

    def _fault(self) -> str:
        if self.name != self.name.lower() or self.name.isdigit():
            return "-m can't find a name that has capitals or is a number"
        if not self.spellings or not isinstance(self.spellings[0], Bare | Tagged):
            return "its first spelling must be Bare or Tagged"
        if not len(self.cost_names) == len(self.cheapest) == len(self.usual):
            return "cost_names, cheapest and usual must be equally long"
        if self.bare and (self.cost_names or self.bare.salted != bool(self.longest_salt)):
            return "a Bare spelling has no costs, and is salted exactly if there is a longest_salt"
        if not self.bare and any(isinstance(each, Prefixed) for each in self.spellings):
            return "a Prefixed spelling needs a Bare one"
        if self.password_rules.normalise and not self.slow:
            return "only a slow format can normalise passwords, since a fast one's are put together in its kernel"
        return ""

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

    @property
    def first_spelling(self) -> Bare | Tagged:
        """Return the first spelling."""
        first = self.spellings[0]
        assert isinstance(first, Bare | Tagged)
        return first

    @cached_property
    def bare(self) -> Bare | None:
        return next((each for each in self.spellings if isinstance(each, Bare)), None)

    @property
    def salted(self) -> bool:
        return bool(self.longest_salt)

    @property
    def is_filter(self) -> bool:
        """Return whether the kernel is a mere filter."""
        return isinstance(self.check, Filter)

    @property
    def confirm(self) -> Callable[[bytes, bytes], bool] | None:
        """Return the host's check of a password and a hash as it stood in the input, unless the kernel's is exact."""
        if isinstance(check := self.check, Exact):
            return None
        return lambda password, text: check.confirm(password, self.translated(text))

    def translated(self, text: bytes) -> bytes:
        """Return a hash in the first spelling if it is in a `Translated` one, and otherwise as it is."""
        for start, spelling in self._translations:
            if start.match(text):
                with contextlib.suppress(BadHash):
                    return spelling.translate(text)
        return text

    @cached_property
    def _translations(self) -> list[tuple[re.Pattern[bytes], Translated]]:
        return [(re.compile(each.start), each) for each in self.spellings if isinstance(each, Translated)]

    def costs(self, numbers: Numbers) -> Costs:
        """Return a record's numbers by name."""
        return dict(zip(self.cost_names, numbers, strict=True))

    def strength_at(self, numbers: Numbers) -> Strength:
        """Return the strength of a hash with these numbers."""
        return self.strength if isinstance(self.strength, Strength) else self.strength(self.costs(numbers))

    @cached_property
    def whole(self) -> Format:
        """Return the format of a hash of all the `parts`. It is only for loading: no kernel runs it."""
        return replace(self, digest_size=self.parts.count * self.digest_size, parts=None) if self.parts else self

    def hashed(self, passwords: Strings) -> tuple[NDArray[Any], Strings]:
        """Return what `compute` gets of these passwords, and for each of those the place of its password."""
        passwords = self.password_rules.in_code_page(passwords)
        return self.parts.cut(passwords) if self.parts else (np.arange(len(passwords)), passwords)
