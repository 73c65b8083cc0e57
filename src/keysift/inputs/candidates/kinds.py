"""The kinds of attack that `-a` chooses from. A new kind is one entry in `KINDS`, and its builder.

`--help` reads this table, so it imports nothing heavy: an entry names its builder, which is imported when it is used.
"""

from __future__ import annotations

import dataclasses
from collections.abc import Callable
from typing import NamedTuple

from ...errors import InputError
from ...job import Job

EVERY_OPERAND, NO_OPERAND = slice(None), slice(0)
MOST_CHARSETS = 8
MASK_OPTIONS = ("--increment", "--hex-charset", *(f"-{number}" for number in range(1, MOST_CHARSETS + 1)))
DEFAULT_MASK, DEFAULT_CHARSETS = "?1?2?2?2?2?2?2?3?3?3?3?d?d?d?d", ("?l?d?u", "?l?d", "?l?d*!$@_")  # as hashcat's


class AttackKind(NamedTuple):
    """What one value of `-a` takes and does. An operand's place counts from 0, or back from -1."""

    number: int
    name: str
    help: str
    builder: str  # "module.function" in this package, of the type `attack.Builder`
    options: tuple[str, ...]  # of those that only some kinds take
    guess_mode: Callable[[Job], int]  # hashcat's number for it in `--status-json`
    needs: str = ""  # the operands in words, for a user who gave too few or too many
    fewest_operands: int = 0
    most_operands: int | None = None
    default_operands: tuple[str, ...] = ()
    wordlists: slice = EVERY_OPERAND
    mask: int | None = None  # the place of the mask
    base: int = 0  # the place of what the status calls the base
    modifier: int | None = None  # the place of what is joined to the base
    applies_rules: bool = False  # its builder does; any other attack's candidates are put through them
    pairs_words_with_hashes: bool = False  # word i is tried on hash i only

    def wordlists_of(self, job: Job) -> tuple[str, ...]:
        """Return the names of the wordlists that the job reads."""
        return (job.operands or self.default_operands)[self.wordlists]


def _wordlist_guess_mode(job: Job) -> int:
    return (1 if job.operands else 4) + bool(job.rules)


KINDS = (
    AttackKind(
        0,
        "wordlist",
        help="wordlist (default)",
        builder="attack.build_wordlist",
        options=("-j", "--loopback"),
        applies_rules=True,
        guess_mode=_wordlist_guess_mode,
        default_operands=("-",),
    ),
    AttackKind(
        1,
        "combinator",
        help="two wordlists",
        builder="attack.build_combinator",
        options=("-j", "-k"),
        guess_mode=lambda _: 7,
        needs="two wordlists",
        fewest_operands=2,
        most_operands=2,
        modifier=1,
    ),
    AttackKind(
        3,
        "mask",
        help="mask",
        builder="attack.build_mask",
        options=MASK_OPTIONS,
        guess_mode=lambda job: 9 + any(job.charsets),
        needs="a mask, such as '?l?l?l?l?d?d'",
        fewest_operands=1,
        wordlists=NO_OPERAND,
        mask=0,
    ),
    AttackKind(
        4,
        "grammar",
        help="grammar [MODEL]",
        builder="models.build_grammar",
        options=(),
        guess_mode=lambda _: 0,
        needs="one model, or none for the default one; keysift train makes a model from wordlists",
        most_operands=1,
        wordlists=NO_OPERAND,
    ),
    AttackKind(
        6,
        "wordlist and mask",
        help="words + mask",
        builder="attack.build_hybrid",
        options=("-j", *MASK_OPTIONS),
        guess_mode=lambda job: 11 + any(job.charsets),
        needs="a wordlist and then a mask",
        fewest_operands=2,
        wordlists=slice(-1),
        mask=-1,
        modifier=-1,
    ),
    AttackKind(
        7,
        "mask and wordlist",
        help="mask + words",
        builder="attack.build_hybrid",
        options=("-j", "-k", *MASK_OPTIONS),
        guess_mode=lambda job: 13 + any(job.charsets),
        needs="a mask and then a wordlist",
        fewest_operands=2,
        wordlists=slice(1, None),
        mask=0,
        base=-1,
        modifier=0,
    ),
    AttackKind(
        9,
        "association",
        help="word i for hash i",
        builder="attack.build_wordlist",
        options=("-j",),
        applies_rules=True,
        guess_mode=_wordlist_guess_mode,
        default_operands=("-",),
        pairs_words_with_hashes=True,
    ),
)


def kind_of(job: Job) -> AttackKind:
    """Return the kind of the job's attack, or raise InputError if there is none of that number."""
    for kind in KINDS:
        if kind.number == job.attack:
            return kind
    known = ", ".join(f"{kind.number} ({kind.name})" for kind in KINDS)
    raise InputError(f"-a {job.attack}: no such attack. There are {known}")


def with_default_mask(job: Job) -> Job:
    """Return the job, with the default mask and its increments if it is a mask attack that names none."""
    if job.attack != 3 or job.operands or job.hex_charset or any(charset is not None for charset in job.charsets):
        return job
    return dataclasses.replace(job, operands=(DEFAULT_MASK,), charsets=DEFAULT_CHARSETS, increment=True)


def numbers_taking(option: str) -> list[int]:
    """Return the numbers of the kinds that take an option."""
    return [kind.number for kind in KINDS if option in kind.options]
