"""What a plug-in gives to keysift. These classes are public: add a field with a default, and change none."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Scheme:
    """A new format: a recipe, and the way in which its hashes are written."""

    name: str  # for -m, in lower case
    title: str
    recipe: str  # as for --hash-recipe
    tag: bytes  # every hash begins with it
    parse: Callable[[bytes], tuple[bytes, bytes]]  # a hash to its digest and salt; raises ValueError for a bad one
    example: bytes  # a hash of the password "keysift1"


@dataclass(frozen=True, kw_only=True)
class Spelling:
    """A further way to write the hashes of a format that keysift has."""

    format: str  # its name
    tag: bytes  # every hash begins with it
    translate: Callable[[bytes], bytes]  # a hash to the format's own spelling; raises ValueError for a bad one
    example: bytes  # a hash of the password "keysift1"
