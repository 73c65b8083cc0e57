"""Builds the attack that a job's operands describe."""

from __future__ import annotations

import importlib
import os
import re
from collections.abc import Callable, Sequence

from ...attacks.space import Attack
from ...attacks.words import PlainPass, WordAttack, WordPass, WordSource
from ...errors import InputError
from ...job import Job
from ..text.encodings import codec_name, joinable_codec
from ..text.limits import RIGHT_WORDLIST
from ..text.memory_file import MemoryFile
from ..text.textfile import STANDARD_INPUT
from .kinds import AttackKind, kind_of, numbers_taking
from .rule_names import rule_files, tier_of, with_years
from .wordlist import Wordlists

Warn = Callable[[str], None]
Builder = Callable[[Job, str, Warn], tuple[Attack, list[str]]]
LIKE_A_MASK = re.compile(r"\?[ludsabhH1-8]")


def load_attack(job: Job, folder: str, warn: Warn) -> tuple[Attack, list[str]]:
    """Return the job's attack, and the files that it reads. Relative paths start from `folder`."""
    kind = kind_of(job)
    _check_arguments(job, kind)
    module, function = kind.builder.split(".")
    build: Builder = getattr(importlib.import_module(f".{module}", __package__), function)
    attack, files = build(job, folder, warn)
    if not job.rules or kind.applies_rules:
        return attack, files
    from .ruled import RuledAttack
    from .rules import load_rules

    paths = _rules(job, folder)
    return RuledAttack(attack, load_rules(paths, warn, job.encoding_to)), files + rule_files(paths)


def build_wordlist(job: Job, folder: str, warn: Warn) -> tuple[Attack, list[str]]:
    """Build the attack that tries each word, under each rule if there are any."""
    names = kind_of(job).wordlists_of(job)
    for name, path in zip(names, _paths(names, folder), strict=True):
        if LIKE_A_MASK.search(name) and not os.path.exists(path):
            raise InputError(f"{name}: no such file; for a mask, add -a 3")
    words = Wordlists(_paths(names, folder), job, warn)
    return word_attack(job, folder, warn, words), words.paths + rule_files(_rules(job, folder))


def build_combinator(job: Job, folder: str, warn: Warn) -> tuple[Attack, list[str]]:
    """Build the attack that joins each word of one list to each word of another."""
    from ...attacks.hybrid import JoinPass
    from ...attacks.indexed_words import IndexedWords

    joinable_codec(job.encoding_to)
    left = Wordlists(_paths(job.operands[:1], folder), job, warn)
    right = Wordlists(_paths(job.operands[1:], folder), job, warn, RIGHT_WORDLIST)
    source = _rewritten(left, job, "-j")
    indexed_words = IndexedWords(_rewritten(right, job, "-k"))
    if not indexed_words.size:
        raise InputError(f"{job.operands[1]}: it has no words, so -a 1 has nothing to join")
    return _word_attack(job, source, [JoinPass(indexed_words)], left, right), left.paths + right.paths


def build_mask(job: Job, folder: str, warn: Warn) -> tuple[Attack, list[str]]:
    """Build the attack that tries every string of each mask."""
    from ...attacks.mask import MaskAttack
    from .masks import Masks

    masks = Masks(job.operands, job, folder, warn)
    return MaskAttack(masks.masks), masks.paths


def build_hybrid(job: Job, folder: str, warn: Warn) -> tuple[Attack, list[str]]:
    """Build the attack that puts each string of a mask before or after each word, as the operands are ordered."""
    from ...attacks.hybrid import JoinPass
    from ...attacks.mask import Mask, even_pieces
    from .masks import Masks

    kind = kind_of(job)
    assert kind.mask is not None
    words = Wordlists(_paths(kind.wordlists_of(job), folder), job, warn)
    masks = Masks([job.operands[kind.mask]], job, folder, warn)
    if len(masks.masks) > 1 and not words.repeatable:
        raise InputError("several masks need the words several times, so they can't come from a pipe; use a file")
    parts = even_pieces if words.repeatable else lambda mask: [mask]
    passes = [JoinPass(Mask(part), before=kind.mask == 0) for mask in masks.masks for part in parts(mask)]
    source = _rewritten(_rewritten(words, job, "-j"), job, "-k")
    return _word_attack(job, source, passes, words), words.paths + masks.paths


def word_attack(job: Job, folder: str, warn: Warn, source: WordSource) -> WordAttack:
    """Return the attack on these words under the job's `-j` and `-r`."""
    rewritten = _rewritten(source, job, "-j")
    if not job.rules:
        return _word_attack(job, rewritten, [PlainPass()], source)
    from .rules import load_rules

    return _word_attack(job, rewritten, [load_rules(_rules(job, folder), warn, job.encoding_to)], source)


def _word_attack(job: Job, source: WordSource, passes: Sequence[WordPass], *lists: WordSource) -> WordAttack:
    """Return the attack on `source`, which checks after each pass that the files of `lists` are unchanged."""

    def check() -> None:
        for each in lists:
            if isinstance(each, Wordlists):
                each.check_unchanged()

    # A checkpoint that doesn't say so was made with the characters of -j and -k left in UTF-8.
    beyond_ascii = not f"{job.rule_left}{job.rule_right}".isascii()
    converted = beyond_ascii and codec_name("--encoding-to", job.encoding_to) != "utf-8"
    return WordAttack(source, passes, check=check, variant=" converted" if converted else "")


def _rewritten(source: WordSource, job: Job, option: str) -> WordSource:
    """Return the words after the job's rule of `-j` or `-k`, if it has one."""
    if (rule := job.rule_left if option == "-j" else job.rule_right) is None:
        return source
    from .rules import rewritten

    return rewritten(source, rule, option, job.encoding_to)


def _paths(names: Sequence[str], folder: str) -> list[str]:
    return [
        name if name == STANDARD_INPUT or isinstance(name, MemoryFile) else os.path.join(folder, name) for name in names
    ]


def _rules(job: Job, folder: str) -> list[str]:
    """Return the paths of the job's rule files, and the names of its built-in tiers. A stored job's have their year."""
    names = job.rules if folder else with_years(job.rules)
    return [name if tier_of(name, folder) else path for name, path in zip(names, _paths(names, folder), strict=True)]


def _check_arguments(job: Job, kind: AttackKind) -> None:
    """Refuse operands and options that the kind of attack can't use."""
    if not kind.fewest_operands <= len(job.operands) <= (kind.most_operands or len(job.operands)):
        raise InputError(f"-a {kind.number} needs {kind.needs}")

    options = {
        "-j": job.rule_left not in (None, ":"),
        "-k": job.rule_right not in (None, ":"),
        "--increment": job.increment,
        "--hex-charset": job.hex_charset,
        **{f"-{number}": charset is not None for number, charset in enumerate(job.charsets, 1)},
    }
    for option, given in options.items():
        if given and option not in kind.options:
            others = ", ".join(map(str, numbers_taking(option)))
            raise InputError(f"{option} has no use in -a {kind.number}; it is for -a {others}")
    for option, value in (("--increment-min", job.increment_min), ("--increment-max", job.increment_max)):
        if value is not None and not job.increment:
            raise InputError(f"{option} needs --increment")

    words = kind.wordlists_of(job)
    if job.target == STANDARD_INPUT and STANDARD_INPUT in words:
        raise InputError("the hashes come from standard input, so the words can't; name a wordlist")
    if [job.target, *words, *job.rules].count(STANDARD_INPUT) > 1:
        raise InputError("standard input ('-') can be read only once; name a file")
