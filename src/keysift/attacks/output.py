"""An attack's candidates as text, for `--stdout`."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from ..compiler import Word, loop, when
from ..native.jit import Column, counter, native
from ..native.packing import LONGEST_PASSWORD
from ..native.strings import SLACK
from .product import copy_bytes
from .space import Attack


def lines(attack: Attack, start: int, stop: int | None) -> Iterator[bytes]:
    """Yield the candidates of these items as blocks of lines. Those too long for a password are left out."""
    for window in attack.windows(start):
        items = range(max(window.start, start), window.stop if stop is None else min(window.stop, stop))
        for strings in window.candidates(items, range(window.steps)):
            text = np.empty(int(np.minimum(strings.lengths, LONGEST_PASSWORD).sum()) + len(strings) + SLACK, np.uint8)
            yield text[: _lines(*strings.columns, len(strings), text)].tobytes()
        if stop is not None and window.stop >= stop:
            return


@native(text=8, starts=64, lengths=32, target=8)
def _lines(text: Column, starts: Column, lengths: Column, count: Word, target: Column) -> Word:
    end = counter()
    for row in loop(count):
        with when((length := lengths[row]) <= LONGEST_PASSWORD):
            copy_bytes(text, starts[row], length, target, end.value)
            target[end.value + length] = ord("\n")
            end.value += length + 1
    return end.value
