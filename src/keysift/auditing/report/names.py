"""An account's name, for comparing it with another."""

from __future__ import annotations

import unicodedata
from typing import NamedTuple

from ..plan.names import split


class Name(NamedTuple):
    """The domain and the user of an account's name, both case-folded."""

    domain: str
    user: str

    @staticmethod
    def of(written: str) -> Name:
        user, domain = split(folded(written))
        return Name(domain.strip("\\."), user)

    def has_domain_of(self, other: Name) -> bool:
        """Tell whether two names have one domain. `CORP` is taken to be short for `corp.example.com`."""
        return self.domain in (other.domain, other.domain.partition(".")[0]) or (
            other.domain == self.domain.partition(".")[0]
        )


def folded(text: str) -> str:
    """Return the text in a form in which case and the composition of accents don't count."""
    return unicodedata.normalize("NFC", text).casefold()
