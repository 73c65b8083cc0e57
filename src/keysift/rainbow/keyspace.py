"""What a table's numbers mean: the password of a point, and the point that a digest reduces to.

Version 1 of the file fixes all of this. It shares nothing with the order of a mask attack, which is free to change.
"""

from __future__ import annotations

import functools
import math
import struct
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from ..attacks.charsets import Position
from ..errors import InputError
from ..formats import references
from ..formats.definition import Format
from ..formats.installed import installed
from ..kernels.chains import DIGEST_WORDS, STRIDE, ChainSpec
from ..kernels.chains_spelling import Shape, lay_out
from ..native.strings import Strings, concatenate

FORMATS = ("md5", "ntlm", "sha1")
LARGEST_PART = 1 << 28  # so that each of its values has at least 16 fractions, and all are about as likely
LARGEST_KEYSPACE, LARGEST_CHARSET = 1 << 56, 1 << 12  # any two parts in a row exceed 2^28, so there are up to three
LONGEST_PASSWORD, WIDEST_SYMBOL = 64, 4

Points = NDArray[np.uint64]
Number = TypeVar("Number", int, Points)


@dataclass(frozen=True)
class Keyspace:
    """A mask's passwords, numbered as points. The last position varies fastest."""

    format: Format
    positions: tuple[Position, ...]

    @staticmethod
    def of(mode: str, positions: Sequence[Sequence[bytes]]) -> Keyspace:
        format_ = installed().get(mode)
        if format_.name not in FORMATS:
            raise InputError(f"-m {mode}: tables are for the unsalted formats {', '.join(FORMATS)}, not {format_.name}")
        keyspace = Keyspace(format_, tuple(tuple(sorted(set(position))) for position in positions))
        keyspace._refuse_past_limits()
        return keyspace

    def _refuse_past_limits(self) -> None:
        if not self.positions:
            raise InputError("the mask is empty")
        for position in set(self.positions):
            if not 0 < len(position) <= LARGEST_CHARSET:
                raise InputError(f"a charset has {len(position):,} characters; a table's can have {LARGEST_CHARSET:,}")
            if not all(0 < len(symbol) <= WIDEST_SYMBOL for symbol in position):
                raise InputError(f"a character must have 1 to {WIDEST_SYMBOL} bytes")
            if self.format.password_rules.utf16 and not all(map(_is_text, position)):
                raise InputError(f"{self.format.name} hashes text, but the mask has bytes that aren't UTF-8 characters")
        if (longest := sum(max(map(len, position)) for position in self.positions)) > LONGEST_PASSWORD:
            raise InputError(f"the mask's passwords have up to {longest} bytes; a table's can have {LONGEST_PASSWORD}")
        if self.size > LARGEST_KEYSPACE:
            raise InputError(f"the mask has {self.size:.3g} passwords; a table can have 2^56 ({LARGEST_KEYSPACE:.3g})")

    @functools.cached_property
    def size(self) -> int:
        return math.prod(map(len, self.positions))

    @functools.cached_property
    def parts(self) -> dict[range, int]:
        """Return runs of positions, with the number of their values."""
        parts, first, size = {}, 0, 1
        for place, position in enumerate(self.positions):
            if size * len(position) > LARGEST_PART:
                parts[range(first, place)] = size
                first, size = place, 1
            size *= len(position)
        return parts | {range(first, len(self.positions)): size}

    def _digits(self, point: Number) -> list[Any]:
        digits = []
        for position in reversed(self.positions):
            digits.append(point % len(position))
            point = point // len(position)
        return digits[::-1]

    def passwords(self, points: Points) -> Strings:
        pairs = zip(self.positions, self._digits(points), strict=True)
        return concatenate([Strings.of(position)[digits] for position, digits in pairs])

    def reduce(self, words: Sequence[Number], column: Number) -> Number:
        """Reduce a digest's little-endian words to the next point of a chain. Columns count on through the tables."""
        point = column * 0
        for index, size in zip(DIGEST_WORDS, self.parts.values(), strict=False):
            point = point * size + ((words[index] + column * STRIDE & 0xFFFFFFFF) * size >> 32)
        return point

    def walk(self, point: int, columns: range) -> int:
        """Walk a chain over these columns: slowly, with an independent library's hash."""
        for column in columns:
            password = b"".join(map(tuple.__getitem__, self.positions, self._digits(point)))
            point = self.reduce(struct.unpack_from("<4I", self.format.reference(password, b"", ())), column)
        return point

    @functools.cached_property
    def _layout(self) -> tuple[tuple[Shape, ...], NDArray[np.uint32]]:
        encode = references.utf16 if self.format.password_rules.utf16 else bytes
        return lay_out([[encode(symbol) for symbol in position] for position in self.positions])

    @property
    def symbols(self) -> NDArray[np.uint32]:
        """Return the kernel's buffer of that name."""
        return self._layout[1]

    def spec(self, *, ragged: bool) -> ChainSpec:
        return ChainSpec(self.format, self._layout[0], tuple(self.parts), ragged)


def _is_text(symbol: bytes) -> bool:
    try:
        return len(symbol.decode()) == 1
    except UnicodeDecodeError:
        return False
