"""The steps that learn. Each is made in *rounds*, every time from all the passwords that have been cracked by then."""

from __future__ import annotations

import importlib
import itertools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ....attacks.mask import MaskAttack
from ....attacks.space import Attack, fingerprint
from ....attacks.words import WordAttack
from .. import vocabulary
from ..cracked_passwords import CrackedPasswords
from ..languages.steps import LanguageSteps
from ..step import Step
from .rules import one_edit, two_edits

if TYPE_CHECKING:
    from .attacks import Examples

ATTACKS_MODULE = f"{__package__}.attacks"  # it is imported only when a round is made
VERSION = 1  # raise it when the same passwords give another attack: a restore then begins a new round
MOST_EXAMPLES = 150_000  # the latest, which are most like the passwords that are left


MakeAttack = Callable[[str, "Examples"], Attack]


def make_attack(maker: str, examples: Examples) -> Attack:
    """Return the attack that this function of ATTACKS_MODULE makes of the examples."""
    attack: Attack = getattr(importlib.import_module(ATTACKS_MODULE), maker)(examples)
    return attack


@dataclass(frozen=True)
class Sources:
    """All that an audit can learn from."""

    cracked_passwords: CrackedPasswords
    organisation: Sequence[str]  # its words
    languages: LanguageSteps
    encoding: str

    def passwords(self, finds: int) -> list[bytes]:
        """Return the passwords to learn from, among the first so many that were cracked."""
        cracks, order = self.cracked_passwords.cracks, self.cracked_passwords.order
        return list(dict.fromkeys(cracks[target].password for target in order[:finds][-MOST_EXAMPLES:]))


@dataclass(frozen=True, eq=False, kw_only=True)
class LearntStep(Step):
    """A step whose attack is empty until a round is made for it."""

    maker: str  # the function of ATTACKS_MODULE
    seconds: float  # roughly what making a round takes
    least_reach: float  # guesses for each hash; an audit that won't get so far has no use for the step
    least_finds: int = 0  # fewer teach it nothing
    needs_finds: bool = False
    sources: Sources

    def learn(
        self, finds: int, size: int, languages: Sequence[str], make: MakeAttack = make_attack
    ) -> tuple[Attack, str]:
        """Return the attack that the first so many finds and these languages give, and a label for its order.

        The attack's own `order` is a hash of passwords, and must not be stored.
        """
        from .attacks import Examples

        sources = self.sources
        words = list(filter(None, [sources.organisation, *map(sources.languages.words, languages)]))
        attack = make(self.maker, Examples(sources.passwords(finds), words, sources.encoding, size))
        label = f"{VERSION} {self.key} {finds} {size} {sources.encoding} {attack.estimate(0, None)}"
        lists = itertools.chain([label], vocabulary.common(), vocabulary.dictionary(), *words)
        return attack, fingerprint("\n".join(lists).encode())


def learning_steps(sources: Sources) -> Iterator[Step]:
    """Yield the steps that edit cracked passwords, and those that learn from them."""
    stems = sources.cracked_passwords.stems
    title = "Cracked passwords, with {} changed"
    yield Step("found-edit", title.format("one character"), 0.01, 300, WordAttack(stems, [one_edit()]), None)
    yield Step("found-edits", title.format("two characters"), 0.005, 3000, WordAttack(stems, [two_edits()]), None)
    for key, title, chance, head, seconds, least_reach, least_finds in (
        ("fragments", "Fragments of common and cracked passwords, recombined", 0.35, 1.5e5, 0.7, 1e6, 5),
        ("grammar", "A grammar of words and endings, weighted by cracked passwords", 0.45, 1.5e5, 2.0, 1e6, 5),
        ("markov", "Brute force, in the order of a Markov model of passwords", 0.15, 2e7, 0.7, 1e8, 300),
        ("rules", "Words, with the rules that cracked passwords show", 0.03, 100, 0.3, 1e4, 3),
        ("masks", "Masks, in the order of their chance for each guess", 0.08, 3e8, 0.7, 3e9, 20),
    ):
        yield LearntStep(
            f"learnt-{key}",
            title,
            chance,
            head,
            MaskAttack([]),
            None,
            maker=key,
            seconds=seconds,
            least_reach=least_reach,
            least_finds=least_finds,
            needs_finds=key == "rules",
            sources=sources,
        )
