"""What a format built on bitsliced DES says about itself, beyond what every format does."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..compiler import Word
from ..native.packing import to_oem
from ..native.strings import Strings
from ..primitives.des import Keys
from .definition import Format, Salt


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Bitsliced(Format):
    """Here `compute` gives only the key: eight bytes for each part of the password.

    Byte i of a key must depend on byte i of its part and on nothing else.
    """

    key_bits: Sequence[tuple[int, int]]  # the byte, and the bit in it, that each of DES's 56 comes from
    cipher: Callable[[Keys, Sequence[Word]], list[Word]]  # the keys and the planes of `salt_bits`, to the digest's
    salt_bits: Callable[[Salt], list[Word]] = lambda _: []  # each 0 or 1
    part_size: int | None = None  # a longer password is cut into parts, and each is a candidate


def parts_of(format_: Format, passwords: Strings) -> tuple[NDArray[Any], Strings]:
    """What is hashed of these passwords, and for each of those which password it comes from."""
    passwords = to_oem(passwords) if format_.password_rules.oem else passwords
    size = format_.part_size if isinstance(format_, Bitsliced) else None
    if size is None or passwords.longest <= size:
        return np.arange(len(passwords)), passwords
    cut = np.flatnonzero((passwords.lengths > size) & (passwords.lengths <= format_.password_rules.longest))
    lengths = np.append(passwords.lengths, passwords.lengths[cut] - np.int32(size))
    lengths[cut] = size
    starts = np.append(passwords.starts, passwords.starts[cut] + size)
    return np.append(np.arange(len(passwords)), cut), Strings(passwords.text, starts, lengths)
