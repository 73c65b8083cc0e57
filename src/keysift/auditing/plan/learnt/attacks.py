"""Makes attacks of cracked passwords. The same passwords in the same order give the same attack, on any machine."""

from __future__ import annotations

import dataclasses
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from ....attacks.grammar import default
from ....attacks.grammar.attack import GrammarAttack
from ....attacks.grammar.brute_force import markov_families
from ....attacks.grammar.fragments import fragment_families
from ....attacks.grammar.grammar import Grammar
from ....attacks.grammar.model import UNSEEN, WHOLE, Weights, mixture
from ....attacks.space import Attack
from ....attacks.words import WordAttack
from ....native.strings import Strings
from .. import vocabulary
from ..word_sources import MemoryWords
from .masks import likeliest_masks
from .rules import words_and_rules

LONGEST = 27  # characters; a grammar's candidates have no more
SHORT_NUMBER = 8  # digits; masks try all of these
DICTIONARY_WORDS = 40_000  # that are cut into fragments
SIZE_PER_RULE = 32
WORDS_HEAD = 100  # a list's weight has halved after so many words
DEFAULT_SHARE = 100  # of the grammar's words, against about 12 for each further list


@dataclass(frozen=True)
class Examples:
    """What an attack is learnt from."""

    passwords: Sequence[bytes]  # each once, in the order of finding
    words: Sequence[Sequence[str]]  # further ranked lists: the organisation's words, and those of its languages
    encoding: str
    size: int  # about the most strings in a list. More take longer to make, and last for more guesses

    def texts(self) -> list[str]:
        """Return the passwords that are printable text and of a usual length, other than short numbers."""
        texts = (password.decode(self.encoding, "surrogateescape") for password in self.passwords)
        return [
            text for text in texts if 0 < len(text) <= LONGEST and text.isprintable() and not _is_short_number(text)
        ]


def _is_short_number(text: str) -> bool:
    return text.isdigit() and len(text) <= SHORT_NUMBER


def _common() -> list[str]:
    return [password for password in vocabulary.common() if not _is_short_number(password)]


def _lengths(texts: Sequence[str]) -> Weights:
    """Return the weight of each length. The more passwords there are, the less the default ones count."""
    seen = Counter(str(len(text)) for text in texts)
    return mixture([(len(texts), seen), (50, default.usual_lengths()), (len(texts) // 16, {UNSEEN: 1})])


def grammar(examples: Examples) -> Attack:
    """Return the default grammar, with its words, endings and structures leaning towards the examples."""
    if not examples.passwords and not examples.words:
        return GrammarAttack(default.default_grammar(examples.encoding))
    base = default.default_model()
    # A list's share grows with its length, so that a word's weight depends on little but its rank.
    lists = [(len(each).bit_length(), default.zipf(map(str.lower, each), WORDS_HEAD)) for each in examples.words]
    base = dataclasses.replace(base, words=mixture([(DEFAULT_SHARE, base.words), *lists]))
    # Whole numbers would pass for endings, and other steps have tried the whole passwords.
    model = default.adapted({text: 1 for text in examples.texts() if not text.isdigit()}, base)
    structures = {structure: weight for structure, weight in model.structures.items() if structure != WHOLE}
    model = dataclasses.replace(model, structures=structures)
    return GrammarAttack(Grammar.of(model, examples.encoding, examples.size))


def fragments(examples: Examples) -> Attack:
    """Return the attack that recombines fragments of the examples, of common passwords and of words."""
    texts, common = examples.texts(), _common()
    weights = dict.fromkeys(vocabulary.in_turn(vocabulary.dictionary(), *examples.words)[:DICTIONARY_WORDS], 1)
    weights |= dict.fromkeys(common, 2)
    weights |= dict.fromkeys(texts, 3 + min(len(common) // (len(texts) + 1), 60))  # a few would be lost among the rest
    families = fragment_families(weights)
    return GrammarAttack(Grammar.of_families(list(families), _lengths(texts), examples.encoding))


def markov(examples: Examples) -> Attack:
    """Return brute force in the order of a Markov model of the examples. Common passwords make up for too few."""
    texts, common = examples.texts(), _common()
    families = markov_families([*texts, *common[len(texts) // 2 :]], examples.size)
    return GrammarAttack(Grammar.of_families(list(families), _lengths(texts), examples.encoding))


def rules(examples: Examples) -> Attack:
    """Return the attack that tries the examples' rules on their words, and then on the built-in ones."""
    words, learnt = words_and_rules(examples.passwords, examples.size // SIZE_PER_RULE)
    known = (
        word.encode(examples.encoding, "replace")
        for word in vocabulary.in_turn(_common(), vocabulary.dictionary(), *examples.words)
    )
    return WordAttack(MemoryWords(Strings.of(dict.fromkeys([*words, *known]))), [learnt])


def masks(examples: Examples) -> Attack:
    """Return the attack with the likeliest masks."""
    return likeliest_masks(examples.texts(), default.default_model())
