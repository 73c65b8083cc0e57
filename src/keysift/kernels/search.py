"""The search kernel: generate a candidate, hash it, compare."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from dataclasses import dataclass, replace

from ..attacks.affixes import SHORT_SIZES, AffixGenerator
from ..attacks.sorted_affixes import LongAffixGenerator, SortedAffixGenerator
from ..attacks.words import Words
from ..backends.variants import KernelHints
from ..compiler import Bytes, Word, hot, loop, trace
from ..compiler.ir import Program
from ..compiler.stages import split
from ..formats.bitsliced import Bitsliced
from ..formats.definition import Salt
from . import bitsliced, memory_hard
from .compare import Comparison
from .grid import Place
from .identity import kernel_identity
from .search_shape import SearchShape

DEAR_HASH = 8  # MD5 blocks


@dataclass(frozen=True)
class SearchSpec(SearchShape):
    """A search kernel, of the kind that suits its format."""

    @property
    def identity(self) -> object:
        return "search", kernel_identity(self.format), self.generator, self.salt_length, self.lone

    @property
    def kernel_hints(self) -> KernelHints:
        """Return the format's hints. A cheap hash of candidates in registers gets several lanes to a thread."""
        kernel_hints, generator = self.format.kernel_hints, self.generator
        any_salt = self.salt_length is None and self.format.longest_salt > 0
        if self.format.slow:
            return replace(kernel_hints, slow=True)
        if kernel_hints.chains == 1 or any_salt or isinstance(generator, Words):
            return kernel_hints
        from ..attacks.grammar.kernel import GrammarGenerator
        from ..attacks.rules.kernel import MEDIUM, SHORT, RuleGenerator

        if isinstance(generator, LongAffixGenerator):
            return replace(kernel_hints, copies=2) if self._goes_by_lengths else kernel_hints
        if isinstance(generator, SortedAffixGenerator):
            return replace(kernel_hints, copies=3)
        if isinstance(generator, GrammarGenerator):
            return replace(kernel_hints, copies=2)
        if (
            isinstance(generator, AffixGenerator)
            and generator.length is not None
            and generator.capacity <= SHORT_SIZES[0]
        ):
            return replace(kernel_hints, copies=4 if self.lone and self.format.cost(self.format.usual) < 2 else 2)
        if isinstance(generator, RuleGenerator) and generator.takes_any_text:
            return replace(kernel_hints, chains=1)  # lanes branch apart, so fewer wait less for each other
        if isinstance(generator, RuleGenerator) and not generator.uneven:
            return replace(kernel_hints, copies={SHORT: 3, MEDIUM: 2}.get(generator.size, 1))
        return kernel_hints

    def with_wider(self) -> Iterator[SearchSpec]:
        """Yield this kernel, and then those that take the same candidates and assume less of the targets."""
        for salt_length, lone in itertools.product((self.salt_length, None), (self.lone, False)):
            yield replace(self, salt_length=salt_length, lone=lone)

    @property
    def _is_dear(self) -> bool:
        return self.format.cost(self.format.usual) > DEAR_HASH

    @property
    def _goes_by_lengths(self) -> bool:
        """Whether the generator's own loops pay. For long candidates, a dear hash would be compiled many times."""
        return not self.format.slow and not (self._is_dear and isinstance(self.generator, LongAffixGenerator))

    def recipe(self, lanes: int) -> tuple[list[Program], dict[str, int]]:
        if self.format.memory is not None:
            return memory_hard.recipe(self, lanes)
        if isinstance(self.format, Bitsliced):
            return bitsliced.recipe(self, self.format, lanes)
        facts = {"lanes": lanes}
        stages = split(trace("search", lambda: facts.update(key=self._search(lanes)), lanes))
        return stages.programs, facts | {"state_bytes": stages.state_bytes}

    def _search(self, lanes: int) -> int:
        format_, generator, place = self.format, self.generator, self.locate(lanes)
        salt = self.salt_at(place)
        if isinstance(generator, SortedAffixGenerator) and self._goes_by_lengths:
            return self._search_by_lengths(generator, place, salt)
        candidate = generator.start(place.item)
        comparison = Comparison(format_, place, self.lone)
        if format_.slow:  # a chunk is one step
            comparison.apply(format_.compute(candidate(place.first_step), salt), place.first_step)
        else:
            salt = format_.prepare_salt(salt) if format_.prepare_salt else salt
            with hot():
                for step in loop(place.first_step, place.end_step):
                    comparison.apply(format_.compute(candidate(step), salt), step)
        return comparison.key or 0

    def _search_by_lengths(self, generator: SortedAffixGenerator, place: Place, salt: Salt) -> int:
        """Trace a loop for each size of candidate. A dear hash gains little from that, and has only the largest."""
        format_, comparison = self.format, Comparison(self.format, place, self.lone)
        salt = format_.prepare_salt(salt) if format_.prepare_salt else salt
        if self._is_dear:
            generator = replace(generator, sizes=generator.sizes[-1:])

        def test(candidate: Bytes, step: Word) -> None:
            comparison.apply(format_.compute(candidate, salt), step)

        with hot():
            generator.each_step(place.item, place.first_step, place.end_step, test)
        return comparison.key or 0
