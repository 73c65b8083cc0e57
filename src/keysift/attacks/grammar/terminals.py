"""A grammar's strings, in *groups* of equal probability and length, and the products of three groups."""

from __future__ import annotations

import functools
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...native.strings import Strings, concatenate
from ..space import Flags, Indices

Numbers = NDArray[np.int64]

PARTS = 3
# By the part that steps go through: the part that varies fastest with the item, the other, and that one.
ROLES = np.array([[1, 2, 0], [0, 2, 1], [0, 1, 2]])
MARGIN = 64  # bytes around the text on a device, as a kernel reads a whole candidate's width wherever a part lies


@dataclass(frozen=True, eq=False)
class Terminals:
    """Groups of strings that lie end to end in one text. The other arrays have an entry for each group."""

    text: NDArray[np.uint8]
    counts: Numbers
    sizes: Numbers  # of each string, in bytes
    wide_sizes: Numbers  # the same in UTF-16, or -1 if the strings aren't UTF-8
    ascii: Flags

    def __reduce__(self) -> tuple[Any, ...]:
        return Terminals, tuple(getattr(self, field.name) for field in fields(self))

    @functools.cached_property
    def starts(self) -> Numbers:
        return _starts(self.counts * self.sizes)

    def sizes_in(self, utf16: bool) -> Numbers:
        return np.maximum(self.wide_sizes, 0) if utf16 else self.sizes

    def bytes_in(self, utf16: bool) -> int:
        """Return the size of the buffer that `for_device` gives."""
        return int(self.counts @ self.sizes_in(utf16)) + 2 * MARGIN + 4

    def for_device(self, utf16: bool) -> tuple[NDArray[np.uint32], Numbers]:
        """Return the text as a kernel reads it, and where each group starts. It is always the same array."""
        return self._wide if utf16 else self._narrow

    @functools.cached_property
    def _narrow(self) -> tuple[NDArray[np.uint32], Numbers]:
        buffer, size = np.zeros(self.bytes_in(False) // 4, np.uint32), int(self.counts @ self.sizes)
        buffer.view(np.uint8)[MARGIN : MARGIN + size] = self.text[:size]
        return buffer, MARGIN + self.starts

    @functools.cached_property
    def _wide(self) -> tuple[NDArray[np.uint32], Numbers]:
        buffer = np.zeros(self.bytes_in(True) // 4, np.uint32)
        places = MARGIN + _starts(self.counts * self.sizes_in(True))
        units = buffer.view("<u2")
        for group in np.flatnonzero(self.wide_sizes > 0).tolist():
            text: NDArray[Any] = self.text[self.starts[group] :][: self.counts[group] * self.sizes[group]]
            if not self.ascii[group]:
                text = np.frombuffer(text.tobytes().decode().encode("utf-16-le"), "<u2")
            units[places[group] // 2 :][: len(text)] = text
        return buffer, places

    def spell(self, products: Indices, stepped: Indices, items: Indices, steps: Indices) -> Strings:
        """Return a candidate for each row of three groups.

        The step is a string of the part `stepped`, and the item counts through the two others.
        """
        rows, roles = np.arange(len(products)), ROLES[stepped]
        chosen = np.empty((PARTS, len(products)), np.int64)
        chosen[roles[:, 1], rows], chosen[roles[:, 0], rows] = np.divmod(
            items, self.counts[products[rows, roles[:, 0]]]
        )
        chosen[stepped, rows] = steps
        parts = []
        for groups, numbers in zip(products.T, chosen, strict=True):
            sizes = self.sizes[groups]
            parts.append(Strings(self.text, self.starts[groups] + numbers * sizes, sizes.astype(np.int32)))
        return concatenate(parts)


@dataclass(frozen=True)
class Runs:
    """Runs of items, each within one product and with the same steps for all its items."""

    products: Indices  # rows of three groups
    stepped: Indices
    first_items: Numbers
    first_steps: Numbers
    counts: Numbers  # of items

    def __getitem__(self, index: NDArray[Any] | slice) -> Runs:
        return Runs(*(getattr(self, field.name)[index] for field in fields(self)))

    def __len__(self) -> int:
        return len(self.counts)

    @functools.cached_property
    def starts(self) -> Numbers:
        return _starts(self.counts)

    def locate(self, items: Indices) -> tuple[Indices, Indices]:
        """Return the run of each item, where they are numbered through the runs in turn, and its place in that."""
        runs = np.searchsorted(self.starts, items, "right") - 1
        return runs, items - self.starts[runs]


def _starts(sizes: Numbers) -> Numbers:
    return np.cumsum(sizes) - sizes
