"""Ranks the kinds of slip, and applies one, two or three of them to a hint.

The chances are our judgement, not measurements. They decide only the order of the guesses.
"""

from __future__ import annotations

import functools
import itertools
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from . import memory_slips as memory
from . import typing_slips as typing


class Slip(NamedTuple):
    """A way to get a password wrong."""

    apply: Callable[[str], Iterable[str]]
    chance: float  # of the whole kind, or once it is `ranked`, of each text that it gives


# Any two of these must fit into 200,000 guesses, so together they may give a hint about 550 texts at most.
USUAL = (
    Slip(typing.caps_lock, 20),
    Slip(memory.other_spelling, 6),
    Slip(memory.near_year, 12),
    Slip(memory.near_number, 6),
    Slip(memory.one_more_at_the_end, 10),
    Slip(memory.other_symbol, 8),
    Slip(memory.other_digit, 4),
    Slip(memory.parts_moved, 4),
    Slip(memory.other_separator, 2),
    Slip(typing.key_missed, 6),
    Slip(typing.key_doubled, 3),
    Slip(typing.keys_swapped, 4),
    Slip(typing.key_beside, 6),
    Slip(typing.shift_slipped, 5),
    Slip(typing.other_layout, 2),
)


def rare(this_year: int) -> tuple[Slip, ...]:
    """Return the slips that are tried early alone, but only late together with another."""
    return (
        Slip(typing.shift_lock, 2),
        Slip(typing.other_layout_for_letters, 2),
        Slip(typing.hands_misplaced, 0.5),
        Slip(functools.partial(memory.any_year, this_year=this_year), 8),
        Slip(memory.other_number, 6),
        Slip(memory.any_symbol, 3),
        Slip(memory.one_more_elsewhere, 4),
        Slip(memory.look_alike, 4),
        Slip(memory.other_accent, 1),
        Slip(typing.shift_slipped_elsewhere, 1),
        Slip(typing.caps_lock_midway, 0.7),
        Slip(typing.key_nearby, 2),
        Slip(typing.two_keys_at_once, 3),
        Slip(typing.between_other_layouts, 0.2),
    )


def ranked(slips: Sequence[Slip], hint: str) -> list[Slip]:
    """Return the slips that change this hint, each with the chance of one of its texts."""
    counts = ((slip, len(set(slip.apply(hint)) - {hint})) for slip in slips)
    return [Slip(slip.apply, slip.chance / count) for slip, count in counts if count]


def slipped(hint: str, *choices: Sequence[Slip]) -> Iterator[str]:
    """Yield the hint after one slip of each of the choices, the likeliest kinds first. Texts may repeat."""
    sequences = itertools.product(*(ranked(slips, hint) for slips in choices))
    for sequence in sorted(sequences, key=lambda slips: -math.prod(slip.chance for slip in slips)):
        texts: Iterable[str] = [hint]
        for slip in sequence:
            texts = _each_slipped(texts, slip)
        yield from texts


def _each_slipped(texts: Iterable[str], slip: Slip) -> Iterator[str]:
    return (changed for text in texts for changed in dict.fromkeys(slip.apply(text)) if changed != text)
