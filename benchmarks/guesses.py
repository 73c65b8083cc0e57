#!/usr/bin/env python3
"""Counts finds against guesses, for the default grammar and for the release's wordlists and rules.

The test passwords are a part of zxcvbn's ranked list, chosen by a hash. Neither side has that part. The list has each
password once, in small letters, and its words are missing from zxcvbn's dictionaries. So this measures guessing of
passwords that no list holds, and says nothing of capitals, symbols or a site's policy. Two more columns
count the likeliest passwords that both sides were given, which shows what the grammar's other guesses cost them.

    benchmarks/guesses.py [--guesses 1e10] [--fold 0]

Fold 0 is for reporting. Judge a change to the priors on another, so that fold 0 stays unseen.
"""

from __future__ import annotations

import argparse
import contextlib
import hashlib
import math
import tempfile
import zlib
from collections.abc import Iterator
from pathlib import Path

from jobs import write

from keysift.attacks.grammar.attack import GrammarAttack
from keysift.attacks.grammar.default import YEAR, derive
from keysift.attacks.grammar.grammar import Grammar
from keysift.attacks.rules.tiers import RuleTiers
from keysift.auditing.plan import vocabulary
from keysift.events import Found
from keysift.inputs.candidates.models import write_model
from keysift.job import Job, Settings
from keysift.jobs.crack_job import crack

FOLDS, LISTED = 5, 10_000
TIERS = ("usual", "likely", "numbers", "endings", "disguises", "both")


def finds(**options: object) -> Iterator[tuple[bytes, int]]:
    """Yield each password that a job finds, with its candidate's number."""
    for event in crack(Job("hashes", mode="md5", use_potfile=False, **options), Settings(), session=False):
        if isinstance(event, Found):
            yield event.password, event.origin.number


def by_grammar(training: list[str], most: int) -> dict[bytes, int]:
    """Return the number of the guess that finds each password."""
    write_model("model", model := derive(training))
    windows = GrammarAttack(Grammar.of(model)).windows(0)
    last = next(each for each in windows if each.before + (each.stop - each.start) * each.steps >= most)
    limit = last.start + (most - last.before) // last.steps + 1
    return dict(finds(operands=("model",), attack=4, limit=limit))


def by_rules(training: list[str], most: int) -> dict[bytes, int]:
    """Do the same for the passwords and then the dictionaries, as they are and then under each tier of rules."""
    words = list(dict.fromkeys([*training, *vocabulary.workplace_words(), *vocabulary.dictionary()]))
    write(Path("words"), words)
    first = dict(finds(operands=("words",)))
    before, tiers = len(words), RuleTiers(YEAR)
    for rules in (getattr(tiers, name) for name in TIERS):
        if before >= most:
            break
        names = tuple(f"rules{number}" for number in range(len(rules.files)))
        for name, file in zip(names, rules.files, strict=True):
            write(Path(name), (text.decode() or ":" for text in file.texts))
        for password, number in finds(operands=("words",), rules=names, limit=(most - before) // rules.steps + 1):
            first.setdefault(password, before + number)
        before += len(words) * rules.steps
    if before < most:
        print(f"The rules end after {before:.1e} guesses.")
    return first


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--guesses", type=float, default=1e10)
    parser.add_argument("--fold", type=int, default=0, choices=range(FOLDS))
    options = parser.parse_args()
    folds = {password: zlib.crc32(password.encode()) % FOLDS for password in vocabulary.common()}
    test = [password for password, fold in folds.items() if fold == options.fold]
    training = [password for password, fold in folds.items() if fold not in (0, options.fold)]
    sets = [[password.encode() for password in each] for each in (test, training[:LISTED])]
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        write(Path("hashes"), (hashlib.md5(password).hexdigest() for each in sets for password in each))
        sides = [side(training, int(options.guesses)) for side in (by_grammar, by_rules)]
    print(f"{len(test):,} passwords held out, and the first {LISTED:,} of the others")
    print("| Guesses | Held out: grammar | Held out: rules | Listed: grammar | Listed: rules |\n|---|---|---|---|---|")
    for power in range(4, len(str(int(options.guesses)))):
        shares = (sum(side.get(p, math.inf) < 10**power for p in each) / len(each) for each in sets for side in sides)
        print(f"| 10^{power} | {' | '.join(f'{share:.1%}' for share in shares)} |")


if __name__ == "__main__":
    main()
