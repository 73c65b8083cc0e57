"""Gathers the encrypted members of a RAR archive from all its volumes, and picks the one to search by."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Generator
from dataclasses import dataclass
from typing import BinaryIO, Generic, TypeVar

from .byte_ranges import Joined, Span
from .lock import HEAD, BadFile
from .other_passwords import compare, quoted
from .rar_parts import EMPTY, NOT_ENCRYPTED
from .volumes import lacks, rar_volumes

T = TypeVar("T")

MOST_HEADERS = 100_000  # that are looked at, in all volumes together
LARGEST_PROGRAM = 1 << 22  # before an archive
TOO_MANY = f"none of its first {MOST_HEADERS:,} members is encrypted and can test a password"
SPLIT = "its encrypted data begins or ends in another volume"
UNNAMED = "the volumes must lie in one folder, under the names that RAR gave them"
DELETE_OPENED = "delete the members that this one opens from a copy of the archive (`rar d`), and give keysift the copy"


@dataclass
class Member(Generic[T]):
    """An encrypted member, or so far its part in one volume."""

    header: T  # that of its last part, which has the checksum of the whole
    name: str
    salt: bytes
    spans: list[Span]
    lacks_start: bool
    lacks_end: bool

    @property
    def is_whole(self) -> bool:
        return not self.lacks_start and not self.lacks_end

    @property
    def data(self) -> Joined:
        return Joined(self.spans)

    @property
    def packed_size(self) -> int:
        return sum(span.size for span in self.spans)


# It takes a volume, its path, and the place of its signature. For each header it yields an encrypted member or None,
# and it returns whether the end header announces another volume.
VolumeReader = Callable[[BinaryIO, str, int], Generator[Member[T] | None, None, bool]]


def missing_note(paths: list[str]) -> str:
    return lacks(paths[0]) + f", and so are {len(paths) - 1:,} more" * (len(paths) > 1) if paths else ""


def missing_before(path: str) -> str:
    """Return a note on the volumes that are missing before this one, or ""."""
    return missing_note([each for each in rar_volumes(path)[:-1] if not os.path.isfile(each)])


class Archive(Generic[T]):
    """The encrypted members of an archive, as far as its volumes are there and sound."""

    def __init__(self, path: str, read: VolumeReader[T]) -> None:
        self.members: list[Member[T]] = []
        self._path, self._read, self._headers = path, read, 0
        self._missing: list[str] = []
        self._faults: list[str] = []
        self._unfinished: Member[T] | None = None

    def read_alone(self, file: BinaryIO, start: int) -> None:
        """Read an archive that isn't split."""
        self._read_volume(file, self._path, start)

    def read_volumes(self, start: int, signature: bytes, starts_archive: Callable[[bytes], bool]) -> None:
        """Read every volume. `start` is the place of the signature in the one that was named."""
        paths, goes_on = rar_volumes(self._path), True
        own = paths.index(self._path)
        for number, path in enumerate(paths):
            if not os.path.isfile(path):
                self._missing += [path] * (goes_on or number < own)
                self._unfinished = None
            elif goes_on or number <= own:
                with open(path, "rb") as file:
                    place = start if path == self._path else _start_in(file, signature, starts_archive)
                    goes_on = self._read_volume(file, path, place)
            if self._headers > MOST_HEADERS:
                return

    def _read_volume(self, file: BinaryIO, path: str, start: int | None) -> bool:
        """Add a volume's members, and return whether another volume follows."""
        previous, self._unfinished = self._unfinished, None
        try:
            if start is None:
                raise BadFile("it is damaged, or of another kind")
            parts = self._read(file, path, start)
            while self._headers <= MOST_HEADERS:
                self._headers += 1
                if part := next(parts):
                    self._add(part, previous)
            raise BadFile(TOO_MANY)
        except StopIteration as end:
            return bool(end.value or self._unfinished)
        except BadFile as fault:
            where = "" if path == self._path else f"its volume {os.path.basename(path)} can't be used: "
            self._faults.append(f"{where}{fault}")
            return True

    def _add(self, part: Member[T], previous: Member[T] | None) -> None:
        goes_on = previous and previous.lacks_end and (part.name, part.salt) == (previous.name, previous.salt)
        if previous and goes_on and part.lacks_start:
            previous.header, previous.lacks_end = part.header, part.lacks_end
            previous.spans += part.spans
            part = previous
        else:
            self.members.append(part)
        if part.lacks_end:
            self._unfinished = part

    @property
    def note(self) -> str:
        """What the owner should know before the search."""
        return missing_note(self._missing)

    def best(
        self, obstacle: Callable[[Member[T]], str | None], rank: Callable[[Member[T]], tuple[float, ...]]
    ) -> Member[T]:
        """Return the member of the lowest rank among those without an obstacle. Damage counts only if there is none.

        One that the named volume has whole comes first, so that its line doesn't depend on the other volumes.
        """
        if usable := [member for member in self.members if not obstacle(member)]:
            return min(usable, key=lambda member: (any(span.path != self._path for span in member.spans), rank(member)))
        obstacles = [*self._faults, *filter(None, map(obstacle, self.members))]
        why = next((each for each in obstacles if each != EMPTY), EMPTY if obstacles else NOT_ENCRYPTED)
        raise BadFile(f"{why}; {self.note or UNNAMED}" if self.note or why == SPLIT else why)


def remark(others: list[Member[T]], most: int, fits: Callable[[Member[T]], bool]) -> str:
    """Return whether some of the other members have another password, after trying it on `most` of them."""
    return compare(others, most, fits, lambda member: quoted(member.name), DELETE_OPENED)


def _start_in(file: BinaryIO, signature: bytes, starts_archive: Callable[[bytes], bool]) -> int | None:
    """Return the place of a volume's signature. The first volume may be a self-extractor."""
    if (head := file.read(len(signature))) == signature:
        return 0
    program = head + file.read(LARGEST_PROGRAM)
    places = (found.start() for found in re.finditer(re.escape(signature), program))
    return next((place for place in places if starts_archive(program[place : place + HEAD])), None)
