"""Describes the order of candidates and of targets, in the same way for the release and for today's source."""

import contextlib
import functools
import hashlib
import itertools
import signal
from pathlib import Path
from unittest import mock

from keysift.cli.main import main

FILES = Path(__file__).parent / "files"
FOLDER = "/job"  # stands for the folder that the release ran in
HUGE = "?a" * 12
MIXED_WIDTHS = ["-1", "aéb€", "-2", "?lñß"]

# The arguments of --stdout, by name. They run in `files/inputs`.
ATTACKS = {
    "words": ["words"],
    "several wordlists": ["odd.words", "words"],
    "a slice of words": ["odd.words", "words", "--skip", "5", "--limit", "9"],
    "words that -j drops": ["words", "-j", "/a c", "--skip", "7"],
    "rules": ["odd.words", "-r", "case.rule"],
    "stacked rules": ["words", "-r", "case.rule", "-r", "digits.rule"],
    "a slice under stacked rules": ["words", "-r", "digits.rule", "-r", "case.rule", "--skip", "11", "--limit", "3"],
    "combination": ["-a", "1", "words", "odd.words"],
    "a slice of a combination": ["-a", "1", "words", "odd.words", "-j", "$-", "-k", "u", "--skip", "17"],
    "each charset": ["-a", "3", "?l", "?u", "?d", "?s", "?a", "?h", "?H", "?b"],
    "each charset, not Markov": ["-a", "3", "--markov-disable", "?l", "?u", "?d", "?s", "?a", "?h", "?H", "?b"],
    "mask": ["-a", "3", "?u?l?d?s"],
    "mask, not Markov": ["-a", "3", "?u?l?d?s", "--markov-disable"],
    "a mask with steps": ["-a", "3", "?d?l?l?l?l?d", "--skip", "99999", "--limit", "40"],
    "deep in a mask": ["-a", "3", HUGE, "--skip", "41234567890123456789", "--limit", "2"],
    "deep in a mask, not Markov": ["-a", "3", HUGE, "--markov-disable", "--skip", "98765432109876", "--limit", "2"],
    "increment": ["-a", "3", "?d?l?d?u", "--increment", "--increment-min", "2"],
    "deep in an increment": ["-a", "3", HUGE, "--increment", "--skip", "7000000000000", "--limit", "2"],
    "mixed widths": ["-a", "3", *MIXED_WIDTHS, "?1?2?1?d"],
    "deep in mixed widths": ["-a", "3", *MIXED_WIDTHS, "?1?2?a?a?a?1?a?a", "--skip", "1500000000", "--limit", "9"],
    "hex charset": ["-a", "3", "--hex-charset", "-1", "41c3a9ff", "?143?1"],
    "mask file": ["-a", "3", "masks.hcmask"],
    "word and mask": ["-a", "6", "odd.words", "?d?s"],
    "word and mask file": ["-a", "6", "words", "masks.hcmask", "--skip", "20", "--limit", "30"],
    "mask and word": ["-a", "7", "?d?s", "odd.words"],
    "increment and word": ["-a", "7", "?d?l", "words", "--increment", "--skip", "20", "--limit", "10"],
}
HASH_LISTS = ["mixed/hashes", "rules/hashes", "slow/hashes", "lm/hashes", "inputs/costs"]
AUDIT_GROUPS = 5


def run(*arguments):
    """Run the command line in this process, and return its exit status and standard output."""
    numbers = (each for each in signal.Signals if each.name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK"))
    handlers = {number: signal.getsignal(number) for number in numbers}
    try:
        with open("printed", "w") as printed, contextlib.redirect_stdout(printed):
            status = main(arguments)
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
    return status, Path("printed").read_bytes()


def unpack(name, folder):
    """Copy a folder of the release's files, as if it had written them in `folder`."""
    for path in (FILES / name).rglob("*"):
        if path.is_file():
            copy = folder / path.relative_to(FILES / name)
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_bytes(path.read_bytes().replace(FOLDER.encode(), bytes(folder)))


def summary(text):
    """Return a digest of lines of candidates, and the first, the middle and the last of them."""
    lines = text.split(b"\n")[:-1]
    shown = [lines[place] for place in (0, len(lines) // 2, -1)] if lines else []
    return [hashlib.sha256(text).hexdigest()[:16], *(line.decode(errors="backslashreplace") for line in shown)]


def of_attack(arguments):
    """Return what --keyspace and --stdout print."""
    (counted, keyspace), (printed, text) = run("--keyspace", *arguments), run("--stdout", *arguments)
    assert counted == printed == 0 and text
    return [int(keyspace), *summary(text)]


def of_rows(target_sets):
    """Return each format's fingerprint, and the number of the target in each of its rows."""
    return {each.format.name: [each.fingerprint(), *each.ids.tolist()] for each in target_sets}


def of_costs(format_):
    """Return how much dearer the usual numbers are than the cheapest, and then those with each one doubled."""
    usual = format_.usual
    doubled = [(*usual[:place], 2 * number, *usual[place + 1 :]) for place, number in enumerate(usual)]
    ratios = []
    for numbers in (usual, *doubled):
        with contextlib.suppress(LookupError, ValueError):  # a number that names something can't be doubled
            ratios.append(format_.cost(numbers) / format_.cost(format_.cheapest))
    return ratios


def of_plan(plan_class):
    """Return the steps that a restore of the audit in this folder plans, for each group of hashes."""
    groups, steps_of = {}, plan_class.steps
    describe = functools.cache(_of_step)

    def record(plan, group):
        steps = steps_of(plan, group)
        groups[group.key] = {step.key: describe(step) for step in steps}
        if len(groups) == AUDIT_GROUPS:
            raise KeyboardInterrupt
        return steps

    with mock.patch.object(plan_class, "steps", record):
        run("audit", "--restore", "--restore-file-path", "state")
    return groups


def _of_step(step):
    """Return a step's fingerprint, its keyspace, and a summary of candidates from its start, middle and end."""
    size, candidates = step.attack.keyspace(), []
    for item in sorted({0, size // 3, size // 2, size - 1}) if size else ():
        window = next(each for each in step.attack.windows(item) if each.stop > item)
        for first in sorted({0, window.steps // 2, max(window.steps - 20, 0)}):
            steps = range(first, min(first + 20, window.steps))
            pieces = window.candidates(range(item, min(item + 10, window.stop)), steps)
            candidates += itertools.chain.from_iterable(pieces)
    return [step.order, size, *summary(b"".join(candidate + b"\n" for candidate in candidates))]
