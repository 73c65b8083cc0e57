"""The writing of a report to a file, in the form that the file's ending names."""

from __future__ import annotations

import contextlib
import itertools
import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import NamedTuple

from ...errors import InputError, StorageError
from ...paths import replace_file
from ...system.files import InUse
from . import anonymous, document, page, resets, sheet
from .anonymous import without_names
from .model import Report
from .wording import series


class Kind(NamedTuple):
    """A kind of file that an audit writes."""

    option: str
    noun: str
    forms: Mapping[str, Callable[[Report], bytes]]  # by the ending of the file's name


def _anonymous_page(report: Report) -> bytes:
    return page.anonymous_html(without_names(report))


REPORT = Kind(
    "--report",
    "report",
    {".html": page.to_html, ".htm": page.to_html, ".json": document.to_json, ".csv": sheet.to_csv},
)
ANONYMOUS_REPORT = Kind(
    "--anonymous-report",
    "report",
    {
        ".html": _anonymous_page,
        ".htm": _anonymous_page,
        ".json": lambda report: anonymous.to_json(without_names(report)),
        ".csv": lambda report: anonymous.to_csv(without_names(report)),
    },
)
RESET_LIST = Kind("--reset-list", "reset list", {".csv": resets.to_csv, ".txt": resets.to_names})


def check_ending(path: str | os.PathLike[str], kind: Kind = REPORT) -> None:
    """Raise InputError unless the name's ending is that of one of this kind's forms."""
    if Path(path).suffix.lower() not in kind.forms:
        endings = series([ending for ending in kind.forms if ending != ".htm"], last="or")
        raise InputError(f"{path}: a {kind.noun}'s name must end in {endings}")


def write(report: Report, path: str | os.PathLike[str], kind: Kind = REPORT) -> Path | None:
    """Write the file for its owner alone, and whole or not at all. A link is followed.

    If another program has it open, write a new file beside it, and return that one's path.
    """
    check_ending(path, kind)
    content = kind.forms[Path(path).suffix.lower()](report)
    real = Path(os.path.realpath(path))
    try:
        with contextlib.suppress(InUse):
            replace_file(real, content, durable=True)
            return None
        names = (real.with_stem(f"{real.stem}-{number}") for number in itertools.count(2))
        replace_file(beside := next(name for name in names if not os.path.lexists(name)), content, durable=True)
        return beside
    except OSError as error:
        raise StorageError(f"{path}: can't write the {kind.noun}: {error.strerror}") from None
