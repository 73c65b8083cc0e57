"""What a format built on bitsliced DES says about itself, beyond what every format does."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from ..compiler import Word
from ..primitives.des import Keys
from .definition import Format, Salt


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Bitsliced(Format):
    """A format built on bitsliced DES. Here `compute` gives only the key: eight bytes for each part of the password.

    Byte i of a fast format's key must depend on byte i of its part and on nothing else.
    A slow format has no parts, and its key may be any function of the password. Its long loop is in `cipher`.
    """

    key_bits: Sequence[tuple[int, int]]  # the byte, and the bit in it, that each of DES's 56 comes from
    # The keys, the planes of `salt_bits` and the record's numbers, to the digest's planes.
    cipher: Callable[[Keys, Sequence[Word], Sequence[Word]], list[Word]]
    salt_bits: Callable[[Salt], list[Word]] = lambda _: []  # each 0 or 1
