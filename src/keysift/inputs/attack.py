"""Builds the attack that a job's operands describe."""

from __future__ import annotations

import os
from collections.abc import Callable

from ..attacks.charsets import parse_mask
from ..attacks.hybrid import HybridAttack
from ..attacks.mask import MaskAttack
from ..attacks.space import Attack
from ..attacks.words import WordAttack
from ..errors import InputError
from ..job import Job
from .text import STANDARD_INPUT
from .wordlist import Wordlists


def load_attack(job: Job, folder: str, warn: Callable[[str], None]) -> tuple[Attack, list[str]]:
    """The attack, and the files that it reads. Relative paths start from `folder`."""
    operands = list(job.operands)

    def wordlists(names: list[str]) -> Wordlists:
        return Wordlists([name if name == STANDARD_INPUT else os.path.join(folder, name) for name in names], job, warn)

    if job.attack == 0:
        words = wordlists(operands or [STANDARD_INPUT])
        if job.target == STANDARD_INPUT and STANDARD_INPUT in words.paths:
            raise InputError("the hashes come from standard input, so the words can't; name a wordlist")
        return WordAttack(words), words.paths
    if job.attack == 3:
        if not operands:
            raise InputError("-a 3 needs a mask, such as '?l?l?l?l?d?d'")
        return MaskAttack([parse_mask(mask, job.charsets) for mask in operands]), []
    if job.attack == 6:
        if len(operands) < 2:
            raise InputError("-a 6 needs a wordlist and then a mask")
        words = wordlists(operands[:-1])
        return HybridAttack(words, parse_mask(operands[-1], job.charsets)), words.paths
    raise InputError(f"-a {job.attack}: no such attack. There are 0 (wordlist), 3 (mask) and 6 (wordlist and mask)")
