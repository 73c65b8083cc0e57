"""The protocol of readers, and the choice of one for a source. docs/adding-a-reader.md has a worked example."""

from __future__ import annotations

import functools
import importlib
import os
import pkgutil
import re
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import ClassVar

from ...formats.recipes.custom import with_recipe
from ...formats.registry import Registry
from ...job import Job
from ...native.lines import split_lines
from ...native.strings import Strings, padded
from ...paths import is_block_device
from ..locked.lock import Lock
from ..text import textfile
from ..text.memory_file import MemoryFile
from .account import Group, Hash, Item, Place
from .collector import AccountColumns
from .recogniser import HashRecogniser

COMMAND_LINE = "the command line"
SAMPLE_LINES = 2000
LONGEST_FIRST_LINE = 1024  # of a file that is known as a list without asking the readers
# An account's name, and then the rest of a shadow line, of a pwdump line, or one long field. No table has such rows.
NAMED = re.compile(
    rb"[\w.@$\\-]++:(?:[\w./$*!=+-]*+:\d++(?::-?\d*+){6}|\d++(?::[0-9A-Fa-f]{32}){2}:::|(?P<hash>[\w./$*=+{}-]{16,}+))"
)


class Source:
    """One TARGET, as readers see it: a file, standard input, or a hash on the command line."""

    def __init__(self, target: str, job: Job, registry: Registry, *, for_audit: bool = False) -> None:
        self.target, self.job = target, job
        self.for_audit = for_audit  # only then are facts, groups and readable passwords of any use
        registry, mode = with_recipe(registry, job.mode, job.recipe)
        self.recogniser = HashRecogniser(registry, mode, job.separator.encode())
        is_stream = target == textfile.STANDARD_INPUT or isinstance(target, MemoryFile)
        self.is_literal = not is_stream and not os.path.exists(target)
        self.is_file = not is_stream and os.path.isfile(target)  # so a reader may open it, and seek in it
        self.is_disk = not is_stream and is_block_device(target)
        self.name = COMMAND_LINE if self.is_literal else textfile.label(target)

    @functools.cached_property
    def lines(self) -> Strings:
        """Return all its lines. Raises InputError if it is not text."""
        return split_lines(padded(os.fsencode(self.target)) if self.is_literal else textfile.read_whole(self.target))

    @functools.cached_property
    def sample(self) -> list[bytes]:
        """Return its first lines."""
        return list(self.lines[:SAMPLE_LINES])

    def place(self, index: int) -> Place:
        """Return the place of the line or record with this index, which counts from 0."""
        return Place(self.name, index + 1)


class Reader(ABC):
    """Reads one kind of source. `fits` is called first, then `read` once, and then the rest."""

    # Readers are asked in this order. One of binary files goes below 100, before `Source.lines` refuses its file.
    precedence: ClassVar[int] = 100
    locks: Sequence[Lock] = ()  # of a locked file, one for each record
    is_directory = False  # without hashes, its source may still describe the accounts of others
    renames = False  # the first release gave its accounts other names, so an audit that it began is done again

    def __init__(self, source: Source) -> None:
        self.source, self.recogniser = source, source.recogniser
        self.notes: list[str] = []  # guesses that the user should know of

    @abstractmethod
    def fits(self) -> bool:
        """Return whether the source is of this reader's kind."""

    @abstractmethod
    def read(self) -> Iterator[Item | Group | AccountColumns]:
        """Yield every account, whether or not its hash can be read, and whatever else the user should hear of."""

    def count(self) -> int:
        """Return how many lines or records the source has."""
        return len(self.source.lines)

    def has_a_line_for_each(self) -> bool:
        """Return whether every account is one line, so that `--remove` can take it out."""
        return False


@functools.cache
def readers() -> list[type[Reader]]:
    """Return every reader, in the order in which they are asked."""
    package = importlib.import_module(".readers", __package__)
    names = (module.name for module in pkgutil.iter_modules(package.__path__, f"{package.__name__}."))
    return sorted((importlib.import_module(name).READER for name in names), key=lambda reader: reader.precedence)


def reader_for(source: Source) -> Reader:
    """Return the first reader that fits. That of plain lists, which comes last, takes any text."""
    if _is_list_of_hashes(source):  # importing the other readers would take a tenth of a small job's time
        from .readers.lists import ListReader

        return ListReader(source)
    return next(reader for kind in readers() if (reader := kind(source)).fits())


def _is_list_of_hashes(source: Source) -> bool:
    """Return whether the first lines can only be those of a plain list, and the user names no table or column."""

    def is_hash(text: bytes) -> bool:
        return isinstance(found := source.recogniser.read(text), Hash) and found.text == text

    def is_plain(line: bytes) -> bool:
        named = NAMED.fullmatch(line)
        return bool(named and (named["hash"] is None or is_hash(named["hash"]))) or is_hash(line)

    job = source.job
    if job.table_name or job.account_column or job.password_column or job.salt_column:
        return False
    if source.is_file or source.is_disk:  # `lines` would refuse one that is not text
        try:
            with open(source.target, "rb") as file:
                first = file.readline(LONGEST_FIRST_LINE).rstrip(b"\r\n")
        except OSError:
            return False
        if b"\0" in first or not is_plain(first):
            return False
    return all(map(is_plain, filter(None, source.sample)))
