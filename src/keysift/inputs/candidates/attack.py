"""Builds the attack that a job's operands describe."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Sequence

from ...attacks.hybrid import Joining
from ...attacks.indexed_words import IndexedWords
from ...attacks.mask import Mask, MaskAttack, even_pieces
from ...attacks.space import Attack
from ...attacks.words import Pass, Unchanged, WordAttack, WordSource
from ...errors import InputError
from ...job import Job
from ..text.encodings import codec_name, joinable_codec
from ..text.limits import RIGHT_WORDLIST, Limit
from ..text.memory_file import MemoryFile
from ..text.textfile import STANDARD_INPUT
from .masks import Masks
from .wordlist import Wordlists

Warn = Callable[[str], None]
LIKE_A_MASK = re.compile(r"\?[ludsabhH1-4]")

# For each attack: its name, the fewest and the most operands, and what they are.
ATTACKS = {
    0: ("wordlist", 0, None, ""),
    1: ("combinator", 2, 2, "two wordlists"),
    3: ("mask", 1, None, "a mask, such as '?l?l?l?l?d?d'"),
    6: ("wordlist and mask", 2, None, "a wordlist and then a mask"),
    7: ("mask and wordlist", 2, None, "a mask and then a wordlist"),
    9: ("association", 0, None, ""),
}


def load_attack(job: Job, folder: str, warn: Warn) -> tuple[Attack, list[str]]:
    """The attack, and the files that it reads. Relative paths start from `folder`."""
    _refuse_nonsense(job)
    operands = job.operands

    def wordlists(names: Sequence[str], limit: Limit | None = None) -> Wordlists:
        return Wordlists(_paths(names, folder), job, warn, limit)

    if job.attack == 3:
        masks = Masks(operands, job, folder, warn)
        return MaskAttack(masks.masks), masks.paths
    if job.attack == 1:
        joinable_codec(job.encoding_to)
        left, right = wordlists(operands[:1]), wordlists(operands[1:], RIGHT_WORDLIST)
        source = _rewritten(left, job, "-j")
        indexed_words = IndexedWords(_rewritten(right, job, "-k"))
        if not indexed_words.size:
            raise InputError(f"{operands[1]}: it has no words, so -a 1 has nothing to join")
        return _word_attack(job, source, [Joining(indexed_words)], left, right), left.paths + right.paths
    if job.attack in (6, 7):
        before = job.attack == 7
        words = wordlists(operands[1:] if before else operands[:-1])
        masks = Masks([operands[0 if before else -1]], job, folder, warn)
        if len(masks.masks) > 1 and not words.repeatable:
            raise InputError("several masks need the words several times, so they can't come from a pipe; use a file")
        parts = even_pieces if words.repeatable else lambda mask: [mask]
        passes = [Joining(Mask(part), before) for mask in masks.masks for part in parts(mask)]
        source = _rewritten(_rewritten(words, job, "-j"), job, "-k")
        return _word_attack(job, source, passes, words), words.paths + masks.paths
    for name, path in zip(operands, _paths(operands, folder), strict=True):
        if LIKE_A_MASK.search(name) and not os.path.exists(path):
            raise InputError(f"{name}: no such file; for a mask, add -a 3")
    words = wordlists(operands or [STANDARD_INPUT])
    return word_attack(job, folder, warn, words), words.paths + _paths(job.rules, folder)


def word_attack(job: Job, folder: str, warn: Warn, source: WordSource) -> WordAttack:
    """These words under the job's `-j` and `-r`."""
    rewritten = _rewritten(source, job, "-j")
    if not job.rules:
        return _word_attack(job, rewritten, [Unchanged()], source)
    from .rules import load_rules

    return _word_attack(job, rewritten, [load_rules(_paths(job.rules, folder), warn, job.encoding_to)], source)


def _word_attack(job: Job, source: WordSource, passes: Sequence[Pass], *lists: WordSource) -> WordAttack:
    def check() -> None:
        for each in lists:
            if isinstance(each, Wordlists):
                each.check_unchanged()

    # A checkpoint that doesn't say so was made with the characters of -j and -k left in UTF-8.
    beyond_ascii = not f"{job.rule_left}{job.rule_right}".isascii()
    converted = beyond_ascii and codec_name("--encoding-to", job.encoding_to) != "utf-8"
    return WordAttack(source, passes, check=check, variant=" converted" if converted else "")


def _rewritten(source: WordSource, job: Job, option: str) -> WordSource:
    if (rule := job.rule_left if option == "-j" else job.rule_right) is None:
        return source
    from .rules import rewritten

    return rewritten(source, rule, option, job.encoding_to)


def _paths(names: Sequence[str], folder: str) -> list[str]:
    return [
        name if name == STANDARD_INPUT or isinstance(name, MemoryFile) else os.path.join(folder, name) for name in names
    ]


def _refuse_nonsense(job: Job) -> None:
    if job.attack not in ATTACKS:
        known = ", ".join(f"{number} ({name})" for number, (name, *_) in ATTACKS.items())
        raise InputError(f"-a {job.attack}: no such attack. There are {known}")
    _, fewest, most, needs = ATTACKS[job.attack]
    if not fewest <= len(job.operands) <= (most or len(job.operands)):
        raise InputError(f"-a {job.attack} needs {needs}")

    masked = (3, 6, 7)
    options = [
        ("-r", bool(job.rules), (0, 9)),
        ("-j", job.rule_left not in (None, ":"), (0, 1, 6, 7, 9)),
        ("-k", job.rule_right not in (None, ":"), (1, 7)),
        ("--increment", job.increment, masked),
        ("--hex-charset", job.hex_charset, masked),
        *((f"-{number}", charset is not None, masked) for number, charset in enumerate(job.charsets, 1)),
    ]
    for option, given, attacks in options:
        if given and job.attack not in attacks:
            raise InputError(f"{option} has no use in -a {job.attack}; it is for -a {', '.join(map(str, attacks))}")
    for option, value in (("--increment-min", job.increment_min), ("--increment-max", job.increment_max)):
        if value is not None and not job.increment:
            raise InputError(f"{option} needs --increment")

    lists = {0: job.operands or [STANDARD_INPUT], 3: [], 6: job.operands[:-1], 7: job.operands[1:]}
    words = lists.get(0 if job.attack == 9 else job.attack, job.operands)
    if job.target == STANDARD_INPUT and STANDARD_INPUT in words:
        raise InputError("the hashes come from standard input, so the words can't; name a wordlist")
    if [job.target, *words, *job.rules].count(STANDARD_INPUT) > 1:
        raise InputError("standard input ('-') can be read only once; name a file")
