"""The formats that a job knows."""

from __future__ import annotations

import functools
import importlib
import pkgutil
from collections.abc import Iterable

from ..errors import InputError
from .definition import Format


class Registry:
    """A set of formats that never changes. Whatever looks formats up is given one."""

    def __init__(self, formats: Iterable[Format]) -> None:
        self.formats = tuple(sorted(formats, key=lambda each: (each.mode is None, each.mode, each.name)))

    def find(self, name: str) -> tuple[Format, ...]:
        """Return the formats that have this name, family or hashcat mode."""
        wanted = str(int(name)) if name.isascii() and name.isdigit() else name.lower()

        def names(format_: Format) -> list[str]:
            return [format_.name, format_.shown_name, *map(str, format_.modes)]

        if found := tuple(format_ for format_ in self.formats if wanted in names(format_)):
            return found
        known = ", ".join(f.name + f" ({f.mode})" * (f.mode is not None) for f in self.formats)
        raise InputError(f"-m {name}: no such format. There are: {known}")

    def get(self, name: str) -> Format:
        """Return the format of this name, or else the first that `find` gives."""
        return min(self.find(name), key=lambda format_: format_.name != name.lower())


@functools.cache
def built_in() -> Registry:
    """Return keysift's own formats: those of every module in this package that has a list `FORMATS`."""
    package = importlib.import_module(__package__)
    names = (module.name for module in pkgutil.walk_packages(package.__path__, f"{__package__}."))
    return Registry(format_ for name in names for format_ in getattr(importlib.import_module(name), "FORMATS", ()))
