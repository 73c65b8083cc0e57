"""Masks in the order of their chance for each guess, by a Markov model and by the cracked passwords that fit them."""

from __future__ import annotations

import dataclasses
import itertools
import math
import string
from collections import Counter
from collections.abc import Sequence
from fractions import Fraction

from ....attacks.charsets import Position
from ....attacks.grammar.masks import CharacterChain
from ....attacks.grammar.model import WHOLE, Model, mixture
from ....attacks.mask import MaskAttack

CLASSES = {
    "l": string.ascii_lowercase,
    "u": string.ascii_uppercase,
    "d": string.digits,
    "s": string.punctuation + " ",
}
SMALLEST, LARGEST = 10**6, 10**14  # candidates of a mask; the other steps try what is likely in smaller ones
MOST_SEEN, MOST_MASKS = 300, 300
LARGE, MOST_LARGE = 10**9, 150  # after those come only large ones, as a card is done with the others in seconds
MODEL_WEIGHT = 200  # the model counts as much as so many cracked passwords

_CLASS_OF = str.maketrans({letter: name for name, letters in CLASSES.items() for letter in letters})
_POSITIONS = {name: tuple(letter.encode() for letter in letters) for name, letters in CLASSES.items()}
_USUAL = [
    first + "l" * letters + "d" * digits + end
    for first, letters, digits, end in itertools.product("lu", range(9), range(7), ("", "s"))
]


def _size(mask: str) -> int:
    return math.prod(len(CLASSES[name]) for name in mask)


def _is_worthwhile(mask: str) -> bool:
    return set(mask) != {"d"} and SMALLEST <= _size(mask) <= LARGEST  # numbers have steps of their own


def _positions(mask: str) -> list[Position]:
    return [_POSITIONS[name] for name in mask]


def likeliest_masks(passwords: Sequence[str], base: Model) -> MaskAttack:
    """Return the attack with the masks of these printable passwords and the usual ones. No two share a candidate."""
    structures = mixture([(MODEL_WEIGHT, base.structures), (len(passwords), {WHOLE: 1})])
    own = dict.fromkeys(reversed(passwords), 1) or base.passwords
    chain = CharacterChain(dataclasses.replace(base, structures=structures, passwords=own))
    counts = Counter(password.translate(_CLASS_OF) for password in passwords if password.isascii())
    seen = sorted(filter(_is_worthwhile, counts), key=lambda mask: _size(mask) // counts[mask])[:MOST_SEEN]

    def guesses_per_find(mask: str) -> Fraction:
        sightings = max(counts[mask] - Fraction(1, 2), Fraction(0))  # many a mask is seen once by luck
        return _size(mask) / (sightings + MODEL_WEIGHT * chain.chance(_positions(mask)))

    masks = sorted(dict.fromkeys([*seen, *filter(_is_worthwhile, _USUAL)]), key=guesses_per_find)
    large = [mask for mask in masks[MOST_MASKS:] if _size(mask) >= LARGE][:MOST_LARGE]
    return MaskAttack([chain.likeliest_first(_positions(mask)) for mask in (*masks[:MOST_MASKS], *large)])
