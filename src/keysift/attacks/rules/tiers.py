"""The built-in rules: what people do to a word, in tiers from the usual to the rare."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Sequence

from .attack import RuleFile, Rules
from .syntax import parse_rules

CASES = ("c", "")
LOOKALIKES = ("a@", "o0", "e3", "i1", "s$")
RARER_LOOKALIKES = ("a4", "s5", "i!", "l1", "t7", "a4 e3", "a4 o0", "a4 e3 o0", "a4 e3 i1 o0", "a4 e3 i1 o0 s5")
RAREST_LOOKALIKES = ("a4 e3 i1 o0 s5 t7", "a@ e3 i1 o0 s5", "a@ e3 i! o0 s$", "a@ e3 i1 o0 s$ t7", "a@ o0 s5")
RESHAPINGS = ("u", "r", "d", "c d", "r c", "c r", "C", "f", "]", "c ]", "[", "Z1", "c Z1", "Z2", "T1", "c T1", "c T2")
PLURALS = ("$s", "c $s", "$y", "c $y", "'4", "c '4", "'6", "c '6", "E")
SYMBOLS = "!@#$.*?_-&+%"


class RuleTiers:
    """The built-in rules for this year, as an attribute for each tier."""

    def __init__(self, year: int) -> None:
        self._years = [str(each) for each in (*range(year, 1949, -1), year + 1)]
        self._seen = {""}
        now, last = self._years[:2]
        self._short = ["", "1", "!", "123", "1!", now, f"{now}!", "123!", "12", "01", "2", last, f"{last}!", now[2:]]
        self.usual = self._tier(self._usual())
        self.likely = self._tier(self._likely())
        self.numbers = self._tier(_cased([*_numbers(2), *self._years[:60]]))
        self.endings = self._tier(_cased(self._endings()))
        self.disguises = self._tier(self._disguises())
        numbers = [*_numbers(1), *_numbers(2), *self._years[:60], "123", "1234"]
        marked = [_after(number + mark) for mark in ("", "!") for number in numbers]
        self.both = Rules([rule_file([*_swaps(), "u", "r", "d", "c d"]), rule_file(marked)])

    def up_to(self, name: str) -> RuleFile:
        """Return one file of the rule that changes nothing, the tiers before the one of this name, and that tier."""
        tiers = {
            "usual": self.usual,
            "likely": self.likely,
            "numbers": self.numbers,
            "endings": self.endings,
            "disguised": self.disguises,
            "both": self.both,
        }
        rules = [":"]
        for tier in list(tiers.values())[: list(tiers).index(name) + 1]:
            stacked = itertools.product(*(file.texts for file in reversed(tier.files)))  # the first varies fastest
            rules += (b" ".join(reversed(texts)).decode().strip() for texts in stacked)
        return rule_file(list(dict.fromkeys(rules)))

    def _tier(self, rules: Iterable[str]) -> Rules:
        """Return a tier of these rules, without those of the tiers before."""
        fresh = [rule for rule in dict.fromkeys(map(str.strip, rules)) if rule not in self._seen]
        self._seen.update(fresh)
        return Rules([rule_file(fresh)])

    def _usual(self) -> list[str]:
        return [*_cased(["1", "123", "", "!", self._years[0]]), *_cased(["1!", "123!", f"{self._years[0]}!"], ["c"])]

    def _likely(self) -> list[str]:
        recent = [stamp for year in self._years[:4] for stamp in (year, year[2:])]
        ends = [*self._short, *recent, "1234", *_numbers(1), "11", "13", "21", "69", "99", "007", "12345", "123456"]
        marked = ["@123", "#1", "@1", "!!", "1234!", "01!", f"@{recent[0]}", *(f"{stamp}!" for stamp in recent)]
        swaps = [f"{case} {_swap(pairs)}" for pairs in ("a@", "o0", "e3", "a@ o0", "a@ e3 i1 o0") for case in CASES]
        return [*_cased(ends), *_cased(marked, ["c"]), "u", "r", "d", *swaps]

    def _endings(self) -> list[str]:
        small, recent = [*_numbers(1), *_numbers(2), "123", "1234"], self._years[:12]
        runs = ["1234567890"[:length] for length in range(4, 11)] + [digit * 4 for digit in _numbers(1)]
        return [
            *(number + mark for mark in ("", "!") for number in (*small, *self._years, *runs)),
            *(symbol * count for count in (1, 2, 3) for symbol in SYMBOLS),
            *("!@#$"[:length] for length in (2, 3, 4)),
            *(number + symbol for symbol in SYMBOLS[1:7] for number in (*small, *recent)),
            *(symbol + number for symbol in "@_.!#-" for number in (*small, *recent)),
            *_numbers(3),
        ]

    def _disguises(self) -> list[str]:
        beginnings = [*_numbers(1), "12", "123", "1234", *self._years[:3], *SYMBOLS[:6], "my", "the", "ilove", "i"]
        before = [f"{case} {_before(text)}" for text in beginnings for case in CASES]
        return [
            *(f"{rule} {_after(end)}" for end in self._short for rule in (*_swaps(), *RESHAPINGS, *PLURALS)),
            *(f"{rule} {_after(end)}" for end in ("", "!", "1") for rule in before),
            *(f"{case} {_before(number)}" for number in (*_numbers(2), *self._years) for case in CASES),
        ]


def _swaps() -> list[str]:
    subsets = (" ".join(some) for size in range(1, 6) for some in itertools.combinations(LOOKALIKES, size))
    return [f"{case} {_swap(pairs)}" for pairs in (*subsets, *RARER_LOOKALIKES, *RAREST_LOOKALIKES) for case in CASES]


def _swap(pairs: str) -> str:
    return " ".join(f"s{pair}" for pair in pairs.split())


def _numbers(digits: int) -> list[str]:
    return [f"{number:0{digits}}" for number in range(10**digits)]


def _after(text: str) -> str:
    return "".join(f"${letter}" for letter in text)


def _before(text: str) -> str:
    return "".join(f"^{letter}" for letter in reversed(text))


def _cased(ends: Iterable[str], cases: Sequence[str] = CASES) -> list[str]:
    return [f"{case} {_after(end)}" for end in ends for case in cases]


def rule_file(rules: Sequence[str]) -> RuleFile:
    """Return these rules, which must be good, as if read from a file."""
    texts = [rule.encode() for rule in rules]
    codes, bad = parse_rules(texts)
    assert not bad
    return RuleFile(codes, texts)
