"""Goes between a password as it was typed and as LM saw it: in upper case, in the system's OEM code page."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence

import numpy as np

from ..engine.work.found_targets import Verifier
from ..formats.definition import Record
from ..formats.hashes.lm import HALF, capitals
from ..formats.registry import built_in
from ..formats.targets import TargetSet
from ..native.strings import Strings

CODE_PAGES = ("cp850", "cp437")
AT_ONCE = 1 << 17  # casings


def oem_spellings(password: bytes) -> list[bytes]:
    """What LM may have hashed for this password, which is UTF-8 or already in a code page."""
    spellings = [password.upper()]
    if not password.isascii():
        upper = capitals(password.decode(errors="replace"))
        spellings += [upper.encode(page, "replace") for page in CODE_PAGES]
    return [spelling for spelling in dict.fromkeys(spellings) if len(spelling) <= HALF.password_rules.longest]


def _casings(plain: bytes) -> Iterator[bytes]:
    for text in dict.fromkeys(plain.decode(page) for page in CODE_PAGES):
        choices = ({letter.encode(), letter.lower().encode()} for letter in text)
        yield from map(b"".join, itertools.product(*choices))


def restore_case(cases: Sequence[tuple[bytes, bytes]], verifier: Verifier) -> dict[int, bytes]:
    """Each case is an LM password and an NT digest. Gives the casing that fits, in UTF-8, for those that have one."""
    if not cases:
        return {}
    targets = TargetSet.of_records(built_in().get("ntlm"), [Record(digest) for _, digest in cases])
    restored: dict[int, bytes] = {}
    casings: list[bytes] = []
    rows: list[int] = []
    for row, (plain, _) in enumerate(cases):
        casings += _casings(plain)
        rows += [row] * (len(casings) - len(rows))
        if len(rows) >= AT_ONCE or row == len(cases) - 1:
            right = verifier.by_kernel(targets, np.array(rows), Strings.of(casings))
            restored |= {rows[place]: casings[place] for place in right.tolist()}
            casings, rows = [], []
    return restored
