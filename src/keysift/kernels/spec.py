"""What the engine needs to know of a kernel of any kind, to build, cache and tune it."""

from __future__ import annotations

from typing import Protocol

from ..backends.variants import KernelHints
from ..compiler.ir import Program
from ..formats.definition import Format


class KernelSpec(Protocol):
    """A description of one kernel. It is hashable, and equal ones trace alike."""

    @property
    def format(self) -> Format: ...

    @property
    def kernel_hints(self) -> KernelHints: ...

    @property
    def identity(self) -> object:
        """Return a value for the cache, whose `repr` tells apart any two that trace differently."""

    def recipe(self, lanes: int) -> tuple[list[Program], dict[str, int]]:
        """Return the programs, and facts about them that include `lanes`."""
