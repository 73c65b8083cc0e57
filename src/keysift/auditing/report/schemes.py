"""Judges how a password is stored, by the strength that its format states."""

from __future__ import annotations

import functools
from typing import NamedTuple

from ...formats.definition import Format
from ...formats.installed import installed
from ...formats.strength import fast_hash
from ..result import Scheme
from .model import Rating

FAST = 500  # MD5 blocks for one guess; a scheme below this does nothing to slow guessing down


class Verdict(NamedTuple):
    """What the report says about a scheme."""

    format: str
    cost: str
    rating: Rating
    remark: str


def judge(scheme: Scheme) -> Verdict:
    """Return the verdict on a scheme. One that carries no format is taken to name a built-in one."""
    return _verdict(scheme, scheme.formats)


@functools.cache
def _verdict(scheme: Scheme, formats: tuple[Format, ...]) -> Verdict:
    if scheme.others and scheme.work < FAST:  # only what holds for all of them can be said
        name, strength = " or ".join((scheme.format, *scheme.others)), fast_hash(scheme.salted)
    else:
        format_ = next((each for each in formats if each.shown_name == scheme.format), None)
        name, strength = scheme.format, (format_ or installed().get(scheme.format)).strength_at(scheme.numbers)
    return Verdict(name, strength.cost, strength.rating, strength.remark)
