"""The hash formats. Each module here that has a list `FORMATS` is found by itself."""

from __future__ import annotations

import functools
import importlib
import pkgutil

from ..errors import InputError
from .definition import Format


@functools.cache
def all_formats() -> tuple[Format, ...]:
    """In the order of their mode numbers."""
    modules = (importlib.import_module(module.name) for module in pkgutil.walk_packages(__path__, f"{__name__}."))
    formats = [format_ for module in modules for format_ in getattr(module, "FORMATS", ())]
    return tuple(sorted(formats, key=lambda format_: (format_.mode is None, format_.mode, format_.name)))


def find_formats(name: str) -> tuple[Format, ...]:
    """By a format's or a family's name, or by hashcat's mode number."""
    wanted = str(int(name)) if name.isascii() and name.isdigit() else name.lower()

    def names(format_: Format) -> list[str]:
        return [format_.name, format_.shown_name, *map(str, format_.modes)]

    if found := tuple(format_ for format_ in all_formats() if wanted in names(format_)):
        return found
    known = ", ".join(f.name + f" ({f.mode})" * (f.mode is not None) for f in all_formats())
    raise InputError(f"-m {name}: no such format. There are: {known}")


def find_format(name: str) -> Format:
    """The format of this name, or else the first that `find_formats` gives."""
    return min(find_formats(name), key=lambda format_: format_.name != name.lower())
