"""What a format says about itself if it cuts a password into parts and hashes each on its own, as LM does."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..native.strings import Strings


@dataclass(frozen=True, kw_only=True)
class Parts:
    """The format's kernel computes one part's digest, of 8 bytes. `jobs.parts` puts whole passwords together.

    The hash may lose something of the password, such as its case. A *companion* hash of the same account restores it.
    """

    count: int
    size: int  # bytes of the password in each part
    empty: bytes  # the digest of an empty part
    normalised: Callable[[bytes], bytes]  # a part that was found, as it is stored and shown
    hashed_as: Callable[[bytes], list[bytes]]  # what may have been hashed for a password as it was typed
    typed_as: Callable[[bytes], Iterator[bytes]]  # the reverse: every password that may have given this one
    companion: str  # the name of its format, which has no salt
    doubt: Callable[[bytes], str]  # what to say of a password that no companion has confirmed, or ""
    masks: Sequence[str]  # that together spell every likely part, for an audit
    charsets: Sequence[bytes]  # of those masks
    # Messages.
    title: str  # the scheme's short name
    masks_title: str
    incomplete: str  # beside a password with a part missing
    lone_part_saved: str
    lone_part_lost: str  # without a potfile

    def cut(self, passwords: Strings) -> tuple[NDArray[Any], Strings]:
        """Return each part's password, by its place, and the parts. A password that is too long stays whole."""
        fits = passwords.lengths <= self.count * self.size
        owners = [np.arange(len(passwords))]
        starts, lengths = [passwords.starts], [np.where(fits, passwords.cut(self.size).lengths, passwords.lengths)]
        for offset in range(self.size, self.count * self.size, self.size):
            owners.append(rows := np.flatnonzero(fits & (passwords.lengths > offset)))
            part = passwords[rows].after(offset).cut(self.size)
            starts.append(part.starts)
            lengths.append(part.lengths)
        return np.concatenate(owners), Strings(passwords.text, np.concatenate(starts), np.concatenate(lengths))
