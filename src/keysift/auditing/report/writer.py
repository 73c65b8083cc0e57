"""The writing of a report to a file, in the form that the file's ending names."""

from __future__ import annotations

import os
from collections.abc import Callable
from pathlib import Path

from ...errors import InputError, StorageError
from ...paths import replace_file
from .document import to_json
from .model import Report
from .page import to_html
from .sheet import to_csv

FORMS: dict[str, Callable[[Report], bytes]] = {".html": to_html, ".htm": to_html, ".json": to_json, ".csv": to_csv}


def check_ending(path: str | os.PathLike[str]) -> None:
    """Raise InputError unless the name's ending is that of a form of report."""
    if Path(path).suffix.lower() not in FORMS:
        raise InputError(f"{path}: a report's name must end in .html, .json or .csv")


def write(report: Report, path: str | os.PathLike[str]) -> None:
    """Write the report with mode 0600, and whole or not at all. A link is followed."""
    check_ending(path)
    content = FORMS[Path(path).suffix.lower()](report)
    try:
        replace_file(Path(os.path.realpath(path)), content, durable=True)
    except OSError as error:
        raise StorageError(f"{path}: can't write the report: {error.strerror}") from None
