"""The search kernel: generate a candidate, hash it, compare."""

from __future__ import annotations

import functools
import inspect
from dataclasses import dataclass, replace
from pathlib import Path

from ..attacks.affixes import SHORT_SIZES, Affixed
from ..attacks.rules.chapter import SHORT
from ..attacks.rules.kernel import Ruled
from ..attacks.space import Generator
from ..backends.variants import KernelHints
from ..compiler import Buffer, Bytes, Word, hot, loop, param, trace
from ..compiler.ir import Program
from ..compiler.stages import split
from ..formats.bitsliced import Bitsliced
from ..formats.definition import Format, Salt
from . import bitsliced, memory_hard
from .compare import Comparison
from .grid import Place, locate


@dataclass(frozen=True)
class SearchSpec:
    """All that a kernel is compiled for. It holds shapes, and never a digest, salt or word."""

    format: Format
    generator: Generator
    salt_length: int | None = None
    lone: bool = False  # each salt has one digest, so the last steps can be undone from it

    @property
    def identity(self) -> object:
        """For the cache, whose own fingerprint doesn't cover a format defined outside the package."""
        return self, _source_of(self.format)

    @property
    def kernel_hints(self) -> KernelHints:
        """The format's, but a cheap hash of candidates that stay in registers gets several lanes to a thread."""
        kernel_hints, generator = self.format.kernel_hints, self.generator
        if self.format.slow or kernel_hints.chains == 1 or self.salt_length is None:
            return kernel_hints
        if isinstance(generator, Affixed) and generator.length is not None and generator.capacity <= SHORT_SIZES[0]:
            return replace(kernel_hints, copies=4 if self.lone and self.format.cost(self.format.usual) < 2 else 2)
        return (
            replace(kernel_hints, copies=3)
            if isinstance(generator, Ruled) and generator.size == SHORT
            else kernel_hints
        )

    def recipe(self, lanes: int) -> tuple[list[Program], dict[str, int]]:
        if self.format.memory is not None:
            return memory_hard.recipe(self, lanes)
        if isinstance(self.format, Bitsliced):
            return bitsliced.recipe(self, self.format, lanes)
        facts = {"lanes": lanes}
        stages = split(trace("search", lambda: facts.update(key=self._search(lanes)), lanes))
        return stages.programs, facts | {"state_bytes": 4 * stages.state_words * lanes}

    def locate(self, pairs: int, position: Word | None = None) -> Place:
        """A group has `pairs` pairs of item and salt. By default, this lane's is the one with its number."""
        return locate(pairs, len(self.format.cheapest), position)

    def salt_at(self, place: Place) -> Salt:
        longest = self.format.longest_salt
        length = place.salt_length if self.salt_length is None else self.salt_length
        start = place.salt * param("salt_stride") + 1
        data = Bytes.view(Buffer("salts"), start, length, longest) if longest else Bytes.of(b"")
        return Salt(data.copy(), place.numbers)

    def _search(self, lanes: int) -> int:
        format_, place = self.format, self.locate(lanes)
        salt = self.salt_at(place)
        candidate = self.generator.start(place.item)
        comparison = Comparison(format_, place, self.lone)
        if format_.slow:  # a chunk is one step
            comparison.apply(format_.compute(candidate(place.first_step), salt), place.first_step)
        else:
            with hot():
                for step in loop(place.first_step, place.end_step):
                    comparison.apply(format_.compute(candidate(step), salt), step)
        return comparison.key


@functools.cache
def _source_of(format_: Format) -> bytes:
    path = Path(inspect.getfile(getattr(format_.compute, "func", format_.compute)))
    return path.read_bytes() if path.is_file() else b""
