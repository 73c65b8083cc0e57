"""Each word followed by each string of a mask."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ..native.packing import REFUSED, Intake, encode
from ..native.strings import Strings, concatenate
from .affixes import affixed, unlimited
from .charsets import Position
from .mask import MOST_STEPS, Product
from .space import Batch, Indices, Window, pieces
from .words import WordAttack, WordSource, WordWindow, expand, words_batch


def combine(words: Strings, affixes: Strings, intake: Intake, room: int, *, before: bool) -> Iterator[Batch]:
    """In a kernel, but for the words that give some candidates that the format takes and some that it doesn't."""
    plain = (words.lengths >= intake.shortest - affixes.lengths.min()) & (
        words.lengths <= intake.longest - affixes.longest
    )
    if REFUSED in encode(affixes, unlimited(intake)).lengths:  # half a character may be whole once joined
        plain[:] = False
    if plain.any():
        yield affixed(words_batch(words[plain], unlimited(intake)), affixes, intake, before=before)
    # What lies past the limit can't matter, and a line may have megabytes.
    rest = Strings(words.text, words.starts[~plain], np.minimum(words.lengths[~plain], intake.longest + 1))

    def candidates(item: Indices, step: Indices) -> Strings:
        return concatenate([affixes[step], rest[item]] if before else [rest[item], affixes[step]])

    yield from expand(candidates, len(rest), len(affixes), intake, room)


@dataclass(frozen=True)
class HybridWindow:
    words: WordWindow
    mask: Product
    start: int
    stop: int
    steps: int

    def batches(self, items: range, steps: range, intake: Intake, room: int) -> Iterator[Batch]:
        for part in pieces(steps, min(room // 2 // (2 * self.mask.longest + 8), MOST_STEPS)):
            affixes = self.mask.strings(part.start, np.arange(len(part)))
            for words in self.words.slices(items, intake, room // 2):
                yield from combine(words, affixes, intake, room, before=False)


class HybridAttack(WordAttack):
    order = "words and mask 1"

    def __init__(self, source: WordSource, mask: Sequence[Position]) -> None:
        super().__init__(source)
        self.mask = Product(mask)
        self.steps = self.mask.size

    def window(self, words: WordWindow) -> Window:
        return HybridWindow(words, self.mask, words.start, words.stop, self.steps)
