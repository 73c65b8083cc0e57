"""Limits on the unpacked size of the files that are kept whole."""

from __future__ import annotations

from typing import NamedTuple

from ...errors import InputError

MIB, GIB = 1 << 20, 1 << 30


class Limit(NamedTuple):
    """The most bytes and lines that a kind of file may have."""

    size: int
    lines: int

    def check(self, name: str, *, size: int = 0, lines: int = 0) -> None:
        """Refuse the file of this name if either number is past the limit."""
        if lines > self.lines:
            most = f"{self.lines:,} lines"
        elif size > self.size:
            most = f"{self.size // GIB} GiB of text" if self.size >= GIB else f"{self.size // MIB} MiB of text"
        else:
            return
        raise InputError(f"{name}: it has more than {most}, which is the limit for such a file; split it")


HASH_LIST = Limit(8 * GIB, 150_000_000)
RIGHT_WORDLIST = Limit(16 * GIB, 500_000_000)  # of -a 1
SMALL_FILE = Limit(128 * MIB, 10_000_000)
MASK_FILE = Limit(32 * MIB, 1_000_000)  # or a charset's
UNMEASURED = 256 * MIB  # that are kept of a compressed file before it is known to be within its limit
BOMB_RATIO = 1000  # a file that is packed tighter is judged by those bytes alone
WINDOW = 2 * GIB  # of xz and zstd; `zstd --long=31` writes the largest


def out_of_memory(name: str) -> InputError:
    """Return the error for a file that is within its limit, but too large for this machine."""
    return InputError(f"{name}: there is not enough memory to read it; split it")
