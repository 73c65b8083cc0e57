"""What the readers of both RAR formats share."""

from __future__ import annotations

from collections.abc import Iterator
from typing import BinaryIO

from ...errors import InputError, Unprovable
from ...formats.files.rar.clues import BLOCK
from .byte_ranges import Joined, read_at, size_of

NOT_ENCRYPTED = "it is not encrypted"
SOLID = "its encrypted members can be unpacked only after others; the first volume of the solid archive is needed"
EMPTY = "its encrypted members are empty, so nothing tells a right password from a wrong one"


def blocks_at(file: BinaryIO, start: int, most: int) -> bytes:
    """Read as many whole blocks as there are within `most` bytes, and at least one."""
    return read_at(file, start, max(min(size_of(file) - start, most) // BLOCK, 1) * BLOCK)


def chunks(data: Joined) -> Iterator[bytes]:
    """Yield a member's data.

    A failure is `Unprovable`, since a proof may read on a thread that passes on nothing else.
    """
    try:
        yield from data.pieces(0, data.size)
    except InputError:
        raise Unprovable(f"{data.spans[0].path} has changed, or can't be read any more") from None


def host_work(pass_rate: float, size: int) -> float:
    """Return the host's mean work for a wrong password, if this share of them gets past the kernel.

    It counts bytes of data, and a key costs about as much as 10 MB.
    """
    return pass_rate * (1e7 + size)


def slow_note(pass_rate: float) -> str:
    """Return a note that the search will be slow if this share of passwords gets past the kernel, or ""."""
    which = "every password" if pass_rate == 1 else f"one password in {1 / pass_rate:.0f}"
    return f"{which} must be checked by unpacking a member, so the search is slow on any device" * (pass_rate > 1e-3)


def padding_pass_rate(size: int) -> float:
    """Return the share of wrong passwords that give zero padding after `size` bytes."""
    return 256.0 ** -(-size % BLOCK)


def notes(*parts: str) -> str:
    return "; ".join(filter(None, parts))
