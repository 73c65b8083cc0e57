"""The formats that a job knows."""

from __future__ import annotations

import dataclasses
import functools
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from ..errors import InputError
from .definition import Format, PotfileKey
from .discovery import Entry, built_in_entries
from .spellings import Spelling
from .summary import Summary

MOST_SUGGESTED = 5


class Registry:
    """A set of formats that never changes. Whatever looks formats up is given one.

    A format is imported when it is first asked for. So search the `summaries`, and `load` only what is needed.
    """

    def __init__(self, formats: Iterable[Format | Entry]) -> None:
        """Raise ValueError if two of the formats clash."""
        entries = [each if isinstance(each, Entry) else Entry.of(each) for each in formats]
        self._entries = {each.summary.name: each for each in entries}
        summaries = (each.summary for each in entries)
        self.summaries = tuple(sorted(summaries, key=lambda each: (each.mode is None, each.mode, each.name)))
        _refuse_repeats("the name", (each.name for each in self.summaries))
        _refuse_repeats("the mode", (mode for each in self.summaries if not each.shares_mode for mode in each.modes))
        if len(with_parts := [each.name for each in self.summaries if each.has_parts]) > 1:
            raise ValueError(f"only one format may have parts, but {' and '.join(with_parts)} do")

    def load(self, summary: Summary) -> Format:
        """Return the format that has this summary."""
        return self._entries[summary.name].load()

    @functools.cached_property
    def formats(self) -> tuple[Format, ...]:
        """Return every format, which takes a while."""
        return tuple(map(self.load, self.summaries))

    @functools.cached_property
    def with_parts(self) -> Format | None:
        """Return the format that has parts, if there is one."""
        return next((self.load(each) for each in self.summaries if each.has_parts), None)

    @functools.cached_property
    def potfile_keys(self) -> tuple[PotfileKey, ...]:
        keys = (self.load(each).potfile_key for each in self.summaries if each.has_potfile_key)
        return tuple(dict.fromkeys(filter(None, keys)))

    def extended(
        self, formats: Iterable[Format] = (), spellings: Mapping[str, Sequence[Spelling]] | None = None
    ) -> Registry:
        """Return a new registry with these formats too, and with more spellings for the formats of these names."""
        entries = Registry([*self._entries.values(), *formats])._entries
        for name, more in (spellings or {}).items():
            if name not in entries:
                raise ValueError(f"there are spellings for {name}, but no format of that name")
            format_ = entries[name].load()
            entries[name] = Entry.of(dataclasses.replace(format_, spellings=[*format_.spellings, *more]))
        return Registry(entries.values())

    def find(self, name: str) -> tuple[Format, ...]:
        """Return the formats that have this name, family or hashcat mode."""
        return tuple(map(self.load, self.named(name)))

    def named(self, name: str) -> list[Summary]:
        """Return the summaries of the formats that `find` gives."""
        wanted = name.lstrip("0") or "0" if name.isascii() and name.isdigit() else name.lower()
        if found := [each for each in self.summaries if wanted in (each.name, each.shown_name, *map(str, each.modes))]:
            return found
        raise InputError(f"-m {name}: no such format.{self._suggestion(wanted)} `keysift --hash-info` lists them all")

    def get(self, name: str) -> Format:
        """Return the format of this name, or else the first that `find` gives."""
        return self.load(min(self.named(name), key=lambda each: each.name != name.lower()))

    def only_on_request(self, digits: int, salted: bool) -> list[Summary]:
        """Return the formats that a bare digest fits, but as which it is tried only with -m or a tag."""
        fitting = (each for each in self.summaries if (each.digits, each.salted) == (digits, salted))
        return [each for each in fitting if each.is_bare and not each.by_default]

    def _suggestion(self, wanted: str) -> str:
        """Return a question that names the formats which an unknown name may mean, if there are any."""
        import difflib

        wanted = "".join(filter(str.isalnum, wanted))
        labels = {each.name.replace("-", ""): each.label for each in self.summaries}
        holding = sorted((name for name in labels if wanted and wanted in name), key=len)
        close = dict.fromkeys([*difflib.get_close_matches(wanted, labels, MOST_SUGGESTED, 0.65), *holding])
        suggested = [labels[name] for name in close][:MOST_SUGGESTED]
        return f" Did you mean {' or '.join(suggested)}?" if suggested and not wanted.isdigit() else ""


def _refuse_repeats(what: str, values: Iterable[object]) -> None:
    for value, count in Counter(values).items():
        if count > 1:
            raise ValueError(f"{count} formats have {what} {value}")


@functools.cache
def built_in() -> Registry:
    """Return keysift's own formats."""
    return Registry(built_in_entries())
