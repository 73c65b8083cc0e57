"""Finds what a potfile claims about some hashes. Nothing here checks the claims."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from ..native.hash_lines import TextIndex
from ..native.lines import decode_hex_words, split_lines
from ..native.strings import Strings, concatenate
from . import text


def claims(path: str, hashes: Strings, separator: str) -> Iterator[tuple[NDArray[np.int64], Strings]]:
    """In batches: places in `hashes`, and a possible password for each."""
    index = TextIndex(hashes)
    for block in text.TextFile(path, lenient=True).blocks():
        places, passwords = index.matches(split_lines(block), ord(separator))
        passwords = concatenate([passwords])  # one line may match twice
        decode_hex_words(passwords)
        yield places, passwords
