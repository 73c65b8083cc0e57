"""Rules that cracked passwords show, and rules that change such a password a little."""

from __future__ import annotations

import itertools
import re
import string
from collections import Counter
from collections.abc import Iterable

from ....attacks.rules.attack import Rules
from ....attacks.rules.syntax import MOST_FUNCTIONS, POSITIONS
from ....attacks.rules.tiers import rule_file
from ..cracked_passwords import PLAIN_LETTERS, SHORTEST_STEM

LETTERS_AND_DIGITS = string.ascii_lowercase + string.digits
WORD = re.compile(rb"[a-zA-Z\x80-\xff]+(?:[@4031$57]{1,2}[a-zA-Z\x80-\xff]+)*")  # perhaps with look-alikes


def word_and_rule(password: bytes) -> tuple[bytes, str] | None:
    """Return the longest word in a password, and the rule that makes the password of it. `Dr@gon24` has `dragon`."""
    match = max(WORD.finditer(password), key=lambda each: len(each[0]), default=None)
    if match is None or not SHORTEST_STEM <= len(stem := match[0]) <= len(POSITIONS):
        return None
    word, functions = stem.lower(), []
    if not word.isalpha():
        plain = word.translate(PLAIN_LETTERS)
        swaps = {letter: written for letter, written in zip(plain, word, strict=True) if letter != written}
        if bytes(swaps.get(letter, letter) for letter in plain) == word:  # a rule can only swap all of a kind
            word, functions = plain, [f"s{letter:c}{written:c}" for letter, written in sorted(swaps.items())]
    if stem.isupper():
        functions.append("u")
    elif not stem.islower():
        functions += [f"T{POSITIONS[place]:c}" for place in range(len(stem)) if stem[place : place + 1].isupper()]
    functions += [f"^\\x{byte:02x}" for byte in reversed(password[: match.start()])]
    functions += [f"$\\x{byte:02x}" for byte in password[match.end() :]]
    return (word, "".join(functions)) if len(functions) <= MOST_FUNCTIONS else None


def words_and_rules(passwords: Iterable[bytes], most_rules: int) -> tuple[list[bytes], Rules]:
    """Return the words in these passwords and the rules that made them, each with the commonest first."""
    pairs = list(filter(None, map(word_and_rule, passwords)))
    words, rules = Counter(word for word, _ in pairs), Counter(rule for _, rule in pairs)
    chosen = [rule for rule, _ in rules.most_common(most_rules)] or [""]
    return [word for word, _ in words.most_common()], Rules([rule_file(chosen)])


def _edits(characters: str, longest: int) -> list[str]:
    """Return the rules that drop, toggle, replace or insert one character."""
    places = POSITIONS[:longest].decode()
    changes = itertools.product(characters, "oi", places)
    return [*(kind + place for kind in "DT" for place in places), *(kind + at + new for new, kind, at in changes)]


def one_edit() -> Rules:
    """Return the rules that change one character of a password, or cut it short."""
    swaps = [f"*{first:c}{second:c}" for first, second in itertools.pairwise(POSITIONS[:12])]
    cuts = ["]]", "]]]", "]]]]", "[[", "[[[", "[]", "{", "}"]
    return Rules([rule_file([*cuts, *swaps, *_edits(LETTERS_AND_DIGITS + "._-!@*#$", 13)])])


def two_edits() -> Rules:
    """Return the rules that change two characters of a password."""
    return Rules([rule_file(_edits(LETTERS_AND_DIGITS, 10))] * 2)
