"""The format of a recipe that the user gives, which is hashcat's mode 4000."""

from __future__ import annotations

import dataclasses
import functools

from ...errors import InputError
from ...native.packing import LONGEST_PASSWORD
from ..definition import Format
from ..installed import installed
from ..registry import Registry
from ..spellings import Bare
from . import recipe_format

NAME, MODE = "recipe", 4000
LONGEST_TITLE = 80


def with_recipe(registry: Registry, mode: str | None, recipe: str | None) -> tuple[Registry, str | None]:
    """Return the registry and the mode to read hashes with. A recipe adds its format, and asks for it.

    Raise `InputError` if the recipe is bad, or if it and the mode don't go together.
    """
    wants_recipe = mode is not None and (mode.lower() == NAME or mode.lstrip("0") == str(MODE))
    if recipe is None:
        if wants_recipe:
            raise InputError(f"-m {mode} needs a recipe, such as --hash-recipe 'sha1(salt . sha1(pass))'")
        return registry, mode
    if mode is not None and not wants_recipe:
        raise InputError(f"-m {mode} doesn't go with a recipe, which is a format of its own; give -m {MODE}, or none")
    return _extended(registry, recipe), NAME


def named_formats(mode: str | None, recipe: str | None) -> tuple[Format, ...]:
    """Return the formats that a mode or a recipe names, each with its example. With neither, there are none."""
    registry, mode = with_recipe(installed(), mode, recipe)
    formats = registry.find(mode) if mode else ()
    return formats if recipe is None else tuple(map(_with_example, formats))


@functools.lru_cache(maxsize=64)  # formats are compared by identity, and all of a job's sources must share one
def _extended(registry: Registry, recipe: str) -> Registry:
    from .expression import bytes_read
    from .syntax import parse_recipe

    parsed = parse_recipe(recipe)
    spelling = Bare(parsed.salted, by_default=False, salt_mark=b"*")
    read = bytes_read(parsed.digest)
    facts = {"mode": MODE, "truncates": read if read and read < LONGEST_PASSWORD else None}
    return registry.extended([recipe_format(recipe, name=NAME, title=_title(recipe), spellings=[spelling], **facts)])


def _title(recipe: str) -> str:
    """Return the recipe as one short line that is safe to print."""
    line = "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in " ".join(recipe.split()))
    return line[:LONGEST_TITLE] + "..." * (len(line) > LONGEST_TITLE)


def _with_example(format_: Format) -> Format:
    digest = format_.reference(b"keysift1", format_.sample_salt, ())
    return dataclasses.replace(format_, example=b"%b*%b" % (digest.hex().encode(), format_.sample_salt))
