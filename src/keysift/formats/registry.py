"""The formats that a job knows."""

from __future__ import annotations

import dataclasses
import functools
import importlib
import pkgutil
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from ..errors import InputError
from .definition import Format
from .spellings import Spelling


class Registry:
    """A set of formats that never changes. Whatever looks formats up is given one."""

    def __init__(self, formats: Iterable[Format]) -> None:
        """Raise ValueError if two of the formats clash."""
        self.formats = tuple(sorted(formats, key=lambda each: (each.mode is None, each.mode, each.name)))
        self.potfile_keys = tuple(dict.fromkeys(each.potfile_key for each in self.formats if each.potfile_key))
        _refuse_repeats("the name", (each.name for each in self.formats))
        _refuse_repeats("the mode", (mode for each in self.formats if not each.shares_mode for mode in each.modes))
        if len(with_parts := [each.name for each in self.formats if each.parts]) > 1:
            raise ValueError(f"only one format may have parts, but {' and '.join(with_parts)} do")

    def extended(
        self, formats: Iterable[Format] = (), spellings: Mapping[str, Sequence[Spelling]] | None = None
    ) -> Registry:
        """Return a new registry with these formats too, and with more spellings for the formats of these names."""
        by_name = {each.name: each for each in Registry([*self.formats, *formats]).formats}
        for name, more in (spellings or {}).items():
            if name not in by_name:
                raise ValueError(f"there are spellings for {name}, but no format of that name")
            by_name[name] = dataclasses.replace(by_name[name], spellings=[*by_name[name].spellings, *more])
        return Registry(by_name.values())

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

    def only_on_request(self, digits: int, salted: bool) -> list[Format]:
        """Return the formats that a bare digest fits, but as which it is tried only with -m or a tag."""
        fitting = (each for each in self.formats if 2 * each.digest_size == digits and each.salted == salted)
        return [each for each in fitting if each.bare and not each.bare.by_default]


def _refuse_repeats(what: str, values: Iterable[object]) -> None:
    for value, count in Counter(values).items():
        if count > 1:
            raise ValueError(f"{count} formats have {what} {value}")


@functools.cache
def built_in() -> Registry:
    """Return keysift's own formats: the `FORMATS` of every module in this package, with every module's `SPELLINGS`."""
    package = importlib.import_module(__package__)
    names = (module.name for module in pkgutil.walk_packages(package.__path__, f"{__package__}."))
    formats: list[Format] = []
    spellings: dict[str, list[Spelling]] = {}
    for module in map(importlib.import_module, names):
        formats += getattr(module, "FORMATS", ())
        for name, more in getattr(module, "SPELLINGS", {}).items():
            spellings.setdefault(name, []).extend(more)
    return Registry(formats).extended(spellings=spellings)
