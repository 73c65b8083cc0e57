"""What the report must know of LM, the one hash that an account keeps beside its main hash, in two halves."""

from __future__ import annotations

from ...formats.hashes.lm.lm import HALVES, LM
from ..result import Lm, Scheme

SCHEME = Scheme(LM.name)


def is_lm(scheme: Scheme) -> bool:
    return scheme.format == LM.name


def longest_password(stored: Lm) -> int:
    """Return the most characters that the password can have, whether or not a half is cracked."""
    second = stored.halves[1]
    return HALVES.size + (HALVES.size if second is None else len(second))
