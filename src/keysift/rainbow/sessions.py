"""Lets `--restore` find an unfinished build: a session's file `NAME.table` holds the table's path, and nothing else."""

from __future__ import annotations

import contextlib
import os
from pathlib import Path

from ..paths import replace_file
from ..store import checkpoint


def _pointer(session: str | None) -> Path:
    return checkpoint.path_of(checkpoint.UNNAMED if session is None else session).with_suffix(".table")


def table_of(session: str | None) -> str | None:
    """Return the path of a session's table. With no name, it is that of the last build that had none."""
    try:
        return os.fsdecode(_pointer(session).read_bytes())
    except OSError:
        return None


def remember(session: str | None, path: str) -> None:
    with contextlib.suppress(OSError):  # the table's own path restores it too
        replace_file(_pointer(session), os.fsencode(os.path.abspath(path)))


def forget(session: str | None, path: str) -> None:
    if table_of(session) == os.path.abspath(path):
        with contextlib.suppress(OSError):
            _pointer(session).unlink()
