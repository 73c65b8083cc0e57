"""Finds the built-in formats: the `FORMATS` of every module in this package, with every module's `SPELLINGS`.

Importing them all would add a fifth to a small job's time. So their summaries are kept in the cache, whose keys
depend on this package's source, and a format's modules are imported when it is first used.
"""

from __future__ import annotations

import dataclasses
import functools
import importlib
import marshal
import pkgutil
from collections import defaultdict
from collections.abc import Callable
from typing import NamedTuple

from ..backends import cache
from .definition import Format
from .summary import Summary, TagSummary, summarise

Modules = tuple[str, ...]  # the one that defines a format, and then those that have further spellings of it

_imported: dict[str, Format] = {}


class Entry(NamedTuple):
    """A format in a registry."""

    summary: Summary
    load: Callable[[], Format]  # always gives the same object

    @staticmethod
    def of(format_: Format) -> Entry:
        return Entry(summarise(format_), lambda: format_)


def built_in_entries() -> list[Entry]:
    """Return an entry for each built-in format."""
    folders = list(importlib.import_module(__package__).__path__)
    key = cache.key_of("formats", len(folders), marshal.version)
    if data := cache.get(key):
        found = [(_unpacked(*facts), modules) for facts, modules in marshal.loads(data)]
    else:
        found = _search(folders)
        if len(folders) == 1:  # the key doesn't depend on what another folder holds
            cache.put(key, marshal.dumps([(_packed(summary), modules) for summary, modules in found]))
    return [Entry(summary, functools.partial(_load, summary.name, modules)) for summary, modules in found]


def _packed(summary: Summary) -> tuple[object, ...]:
    return tuple(summary[:-1]), tuple(map(tuple, summary.tags))


def _unpacked(facts: tuple[object, ...], tags: tuple[tuple[object, ...], ...]) -> Summary:
    return Summary._make((*facts, tuple(map(TagSummary._make, tags))))


def _search(folders: list[str]) -> list[tuple[Summary, Modules]]:
    """Import every module, and return the formats that they define."""
    defined, spelled = [], defaultdict[str, list[str]](list)
    for path in (each.name for each in pkgutil.walk_packages(folders, f"{__package__}.")):
        module = importlib.import_module(path)
        defined += [(format_.name, path) for format_ in getattr(module, "FORMATS", ())]
        for name in getattr(module, "SPELLINGS", ()):
            spelled[name].append(path)
    if unknown := spelled.keys() - dict(defined).keys():
        raise ValueError(f"there are spellings for {min(unknown)}, but no format of that name")
    found = [(name, (path, *spelled[name])) for name, path in defined]
    return [(summarise(_load(name, modules)), modules) for name, modules in found]


def _load(name: str, modules: Modules) -> Format:
    if name not in _imported:
        defining, *others = map(importlib.import_module, modules)
        format_ = next(each for each in defining.FORMATS if each.name == name)
        if more := [spelling for module in others for spelling in module.SPELLINGS[name]]:
            format_ = dataclasses.replace(format_, spellings=[*format_.spellings, *more])
        _imported.setdefault(name, format_)  # another thread may have been quicker
    return _imported[name]
