"""A parsed hash, and the error for one that can't be parsed."""

from __future__ import annotations

from typing import NamedTuple

Numbers = tuple[int, ...]


class BadHash(ValueError):
    """A line that is meant for this format, but is wrong. The message says how, and quotes nothing of the hash."""


class Record(NamedTuple):
    """A parsed hash. Targets with the same salt and numbers are computed once, together."""

    digest: bytes
    salt: bytes = b""
    numbers: Numbers = ()  # costs and variants, each below 2**32, in the order of the format's `cost_names`
