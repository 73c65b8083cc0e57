"""Judges how a password is stored. docs/report.md lists the thresholds and their sources."""

from __future__ import annotations

import functools
from typing import NamedTuple

from ...formats.files.rar import rar5
from ...formats.hashes import windows
from ..result import Scheme
from .model import Rating

FAST = 500  # MD5 blocks for one guess; a scheme below this does nothing to slow guessing down
LEAST_ROUNDS = {
    "sha256crypt": 5_000,
    "sha512crypt": 5_000,
    "pbkdf2-sha1": 1_400_000,
    "pbkdf2-sha256": 600_000,
    "django-pbkdf2": 600_000,
    "pbkdf2-sha512": 220_000,
    "keepass-kdbx3": 600_000,
    "office2010": 100_000,
    "office2013": 100_000,
    "rar5": 1 << 15,
    "7z": 1 << 19,
}
LEAST_BCRYPT_COST = 10
# The least memory, and the least memory times passes over it. Many passes over little memory still suit a GPU.
LEAST_MIB = {
    "argon2": (7, 35),
    "scrypt": (8, 64),
    "scrypt-crypt": (8, 64),
    "yescrypt": (8, 16),
}
OLD_LOCK = "An outdated kind of file encryption, which is quick to guess at."
OUTDATED = {
    "lm": "Ignores case and cuts the password into two short halves, so any password falls.",
    "descrypt": "Reads only 8 characters, and is quick to guess at.",
    "mscash": "The cached logons of Windows XP and Server 2003, which are quick to guess at.",
    **dict.fromkeys(("md5crypt", "apr1", "phpass"), "Built on MD5, and too quick for today's hardware."),
    **dict.fromkeys(("zipcrypto", "winzip-aes", "pdf-r2", "pdf-r3", "pdf-r4", "pdf-r5", "office2007"), OLD_LOCK),
}
NO_CHOICE = {
    "ntlm": "Quick to guess at and unsalted, but Windows offers nothing else. Only long passwords help.",
    "mscash2": "Windows' cached logons. Slower than NT hashes, but only long passwords help.",
    "wpa": "WPA and WPA2 fix the cost. Only a long passphrase, or WPA3, helps.",
}


class Verdict(NamedTuple):
    format: str
    cost: str
    rating: Rating
    remark: str


@functools.cache
def judge(scheme: Scheme) -> Verdict:
    name = scheme.format
    cost, shortfall = _cost(scheme)
    if name in OUTDATED and not scheme.others:
        return Verdict(name, cost, "weak", OUTDATED[name])
    if name in NO_CHOICE and not scheme.others and not shortfall:
        return Verdict(name, cost, "no_choice", NO_CHOICE[name])
    if shortfall:
        return Verdict(name, cost, "weak", f"The cost is too low; use at least {shortfall}.")
    if scheme.work < FAST:
        remark = "Quick to guess at" + ("." if scheme.salted else ", and unsalted: one guess tests every account.")
        return Verdict(" or ".join((name, *scheme.others)), cost, "weak", remark)
    return Verdict(name, cost, "adequate", "Salted, and slow to guess at.")


def _cost(scheme: Scheme) -> tuple[str, str]:
    """In words; and the least that it should be, if it is below that."""
    name, numbers = scheme.format, scheme.numbers
    if name == "keepass-kdbx4":  # it has either Argon2's costs, or the rounds of KDBX 3
        name = "argon2" if len(numbers) > 1 else "keepass-kdbx3"
    if name == "bcrypt":
        return f"cost {numbers[0]}", f"cost {LEAST_BCRYPT_COST}" * (numbers[0] < LEAST_BCRYPT_COST)
    if name == "mscash2" and numbers[0] != windows.USUAL_ROUNDS:
        return f"{numbers[0]:,} rounds", f"{windows.USUAL_ROUNDS:,} rounds" * (numbers[0] < windows.USUAL_ROUNDS)
    if least := LEAST_ROUNDS.get(name):
        rounds = _rounds(name, numbers)
        return f"{rounds:,} rounds", f"{least:,} rounds" * (rounds < least)
    if name in LEAST_MIB:
        (mib, passes), (least, least_passed) = _memory(name, numbers), LEAST_MIB[name]
        too_low = mib < least or mib * passes < least_passed
        return f"{mib:.4g} MiB" + f", {passes} passes" * (passes > 1), f"{least_passed} MiB" * too_low
    return "", ""


def _rounds(name: str, numbers: tuple[int, ...]) -> int:
    if name == "7z":
        return 1 << numbers[0]
    return numbers[0] - rar5.CHECK_ROUNDS * (name == "rar5")


def _memory(name: str, numbers: tuple[int, ...]) -> tuple[float, int]:
    """In MiB, and the passes over it."""
    if name == "argon2":
        return numbers[2] / 1024, numbers[3]
    n, r, p = numbers[:3]
    return n * r / 8192, numbers[3] + 1 if name == "yescrypt" else p
