"""Finds the volumes of a split archive, beside whichever of them is named.

A name alone makes no file a volume: the first or the last of the set must show it to be one.
"""

from __future__ import annotations

import itertools
import os
import re
import struct
from collections.abc import Callable, Sequence
from typing import BinaryIO

from ...errors import InputError
from .byte_ranges import Joined, Span
from .lock import BadFile

SEVENZIP, ZIP, SPLIT_ZIP, RAR, PROGRAMS = (
    b"7z\xbc\xaf\x27\x1c",
    b"PK\3\4",
    b"PK\7\x08",
    b"Rar!\x1a\x07",
    (b"MZ", b"\x7fELF"),
)
SEVENZIP_START = struct.Struct("<12xQQ4x")  # it gives the offset and the size of the header, which ends the archive

Naming = Callable[[int], str]  # gives the path of a volume by its number


def lacks(path: str) -> str:
    """Return the reason for refusing an archive without this volume."""
    return f"its volume {os.path.basename(path)} is missing"


class Volumes(Joined):
    """The files that a ZIP or 7z archive is cut into, or its only one."""

    def __init__(self, paths: Sequence[str], following: str | None = None) -> None:
        """`following` is the name that one more volume would have."""
        super().__init__([Span(path, 0, os.path.getsize(path)) for path in paths])
        self.paths, self._following = paths, following

    def open(self) -> BinaryIO:
        return self.as_file() if len(self.paths) > 1 else open(self.paths[0], "rb")

    def cut_short(self, detail: str) -> BadFile:
        """Return the error for an archive whose end is not there."""
        if self._following is None:
            return BadFile(f"it is cut short: {detail}")
        return BadFile(f"{lacks(self._following)}, or an earlier one is cut short")


def _head(path: str) -> bytes:
    if not os.path.isfile(path):
        return b""
    with open(path, "rb") as file:
        return file.read(SEVENZIP_START.size)


def _path(stem: str, *endings: str, like: str) -> str:
    """Return the path with the first ending that is there, in either case, or else with the first of all.

    The case of `like` is tried first.
    """
    cases = (str.upper, str.lower) if like.isupper() else (str.lower, str.upper)
    paths = [stem + case(ending) for ending in endings for case in cases]
    return next(filter(os.path.isfile, paths), paths[0])


def _run(naming: Naming, first: int) -> list[str]:
    """Return the volumes from this number up to the first that isn't there."""
    return list(itertools.takewhile(os.path.isfile, map(naming, itertools.count(first))))


def _refusal(path: str, missing: str) -> InputError:
    return InputError(f"{path}: a volume of a split archive, but {lacks(missing)}")


def _last_zip_volume(path: str) -> int | None:
    """Return the number, from 0, that the file's end record gives it, or None if it has none."""
    from .zip_records import end_of

    with open(path, "rb") as file:
        return end.last_volume if (end := end_of(file)) else None


def _goes_on(path: str) -> bool:
    """Return whether the file begins a ZIP or 7z archive, and doesn't end it."""
    if (head := _head(path)).startswith(SEVENZIP):
        return len(head) < SEVENZIP_START.size or len(head) + sum(SEVENZIP_START.unpack(head)) > os.path.getsize(path)
    return head.startswith(ZIP) and _last_zip_volume(path) is None


def _numbered(path: str, stem: str, digits: str) -> Volumes | None:
    """Return the volumes NAME.001, NAME.002 and so on, if the file is one of them."""

    def naming(number: int) -> str:
        return f"{stem}.{number:0{len(digits) if digits[0] == '0' else width}}"

    width = len(digits) if os.path.isfile(f"{stem}.{1:0{len(digits)}}") else 3
    first, named_as_archive = int(not os.path.isfile(naming(0))), stem.lower().endswith((".zip", ".7z"))
    if not (paths := _run(naming, first)):
        if named_as_archive and not _head(path).startswith((SEVENZIP, ZIP)):
            raise _refusal(path, naming(first))
        return None
    # A ZIP archive that is stored in the first volume of another gives that one an end record.
    holds_another = named_as_archive and len(paths) > 1 and _head(paths[0])[:4] == ZIP != _head(paths[1])[:4]
    if not holds_another and not _goes_on(paths[0]):
        return None
    if path not in paths:
        raise _refusal(path, naming(first + len(paths)))
    return Volumes(paths, naming(first + len(paths)))


def _split_zip(path: str, stem: str, ending: str) -> Volumes | None:
    """Return the volumes NAME.z01, NAME.z02 and so on, and NAME.zip last, if the file is one of them."""
    x = "x" * ("x" in ending.lower())  # WinZip's NAME.zx01 goes with NAME.zipx

    def naming(number: int) -> str:
        return _path(stem, f".z{x}{number:02}", like=ending)

    if not os.path.isfile(last := path if ending[1] in "iI" else _path(stem, f".zip{x}", like=ending)):
        if _head(naming(1)).startswith(SPLIT_ZIP):
            raise _refusal(path, last)
        return None
    if not (count := _last_zip_volume(last)):
        if count is None and _head(naming(1)).startswith(SPLIT_ZIP):
            raise InputError(
                f"{path}: a volume of a split archive, but the last, {os.path.basename(last)}, is cut short"
            )
        return None
    if len(paths := _run(naming, 1)[:count]) < count:
        raise _refusal(path, naming(len(paths) + 1))
    return Volumes([*paths, last]) if path in (*paths, last) else None


def volumes_of(path: str) -> Volumes:
    """Return the volumes of the split ZIP or 7z archive that the file belongs to, or else the file alone."""
    volumes = None
    if named := re.fullmatch(r"(.+)\.([0-9]{3,6})", path, re.DOTALL):
        volumes = _numbered(path, named[1], named[2])
    elif named := re.fullmatch(r"(.+)\.(zipx?|zx?[0-9]{2,5})", path, re.DOTALL | re.IGNORECASE):
        volumes = _split_zip(path, named[1], named[2])
    return volumes or Volumes([path])


def rar_volumes(path: str) -> list[str]:
    """Return the paths that a RAR archive's volumes have, if the file is one.

    They go from the first, whether it is there or not, to the first after this file that isn't there. Names are
    NAME.part1.rar and NAME.part2.rar, or NAME.rar and NAME.r00; the first may be a program.
    """
    stem, ending = os.path.splitext(path)
    new = re.fullmatch(r"(.+\.part)([0-9]{1,5})", stem, re.DOTALL | re.IGNORECASE)
    old = re.fullmatch(r"\.([r-z])([0-9]{2})", ending.lower())
    if not old and ending.lower() not in (".rar", ".exe", ".sfx"):
        return [path]
    if old or os.path.isfile(_path(stem, ".r00", like=ending)):
        new = None
    own = int(new[2]) if new else 2 + 100 * (ord(old[1]) - ord("r")) + int(old[2]) if old else 1

    def naming(number: int) -> str:
        start = f"{new[1]}{number:0{len(new[2])}}" if new else stem
        if number == 1:
            return _path(start, ".rar", ".exe", ".sfx", like=ending)
        letter, rest = divmod(number - 2, 100)
        return _path(start, ".rar" if new else f".{chr(ord('r') + letter)}{rest:02}", like=ending)

    later = _run(naming, own + 1)
    return [*map(naming, range(1, own)), path, *later, naming(own + len(later) + 1)]


def other_volumes(path: str) -> list[str]:
    """Return the files beside this one that are read with it."""
    if not os.path.isfile(path):
        return []
    try:
        paths = rar_volumes(path) if _head(path).startswith((RAR, *PROGRAMS)) else volumes_of(path).paths
    except OSError as error:
        raise InputError(f"{error.filename or path}: {error.strerror or error}") from None
    return [each for each in paths if each != path and os.path.isfile(each)]
