"""What every kind of search kernel is compiled for, and how its lanes find their work."""

from __future__ import annotations

from dataclasses import dataclass

from ..attacks.space import Generator
from ..compiler import Buffer, Bytes, Word, param, word
from ..formats.definition import Format, Salt
from .grid import Place, locate

LONGEST_COPIED_SALT = 1 << 16  # a longer one is read where it lies, as no lane has room for it


@dataclass(frozen=True)
class SearchShape:
    """All that a search kernel is compiled for. It holds shapes, and never a digest, salt or word."""

    format: Format
    generator: Generator
    salt_length: int | None = None
    lone: bool = False  # each salt has one digest, so the last steps can be undone from it

    def __post_init__(self) -> None:
        if not self.format.longest_salt:  # so that no second kernel is compiled for a length that never varies
            object.__setattr__(self, "salt_length", 0)

    def locate(self, pairs: int, position: Word | None = None) -> Place:
        """Return one of a group's `pairs` pairs of item and salt: by default, the one with this lane's number."""
        return locate(pairs, len(self.format.cheapest), position)

    def salt_at(self, place: Place) -> Salt:
        """Load the salt and the numbers of this place."""
        longest = self.format.longest_salt
        length = place.salt_length if self.salt_length is None else self.salt_length
        start = place.salt * param("salt_stride") + 1
        if longest > LONGEST_COPIED_SALT:
            salts = Buffer("salts")
            return Salt(Bytes(lambda i: salts[start + i], word(length), longest), place.numbers)
        data = Bytes.view(Buffer("salts"), start, length, longest) if longest else Bytes.of(b"")
        return Salt(data.copy(), place.numbers)
