"""The user's choices for a report, with the files that they name already read."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from .changes import mark_potfile
from .earlier import EarlierReport, read_earlier
from .model import PotfileMark
from .privileged import PrivilegedList

AnyPath = str | os.PathLike[str]


@dataclass(frozen=True)
class Options:
    """What a report is to show, and the data that findings are tested against."""

    reveal: bool = False
    min_length: int | None = None
    privileged: tuple[PrivilegedList, ...] = ()
    earlier: EarlierReport | None = None
    potfile: Path | None = None
    store: bool = True
    potfile_before: PotfileMark | None = None


def prepare(
    *,
    reveal: bool = False,
    min_length: int | None = None,
    privileged: AnyPath | Sequence[AnyPath] = (),
    since: AnyPath | None = None,
    potfile: AnyPath | None = None,
    store: bool = True,
) -> Options:
    """Return the options. Call this before the audit: it reads the files, so that a bad one fails at once.

    `potfile` is the one that the audit reads, and `store` whether it writes to it.
    """
    path = None if potfile is None else Path(potfile)
    lists = [privileged] if isinstance(privileged, str | os.PathLike) else privileged
    return Options(
        reveal,
        min_length,
        tuple(map(PrivilegedList.read, dict.fromkeys(os.fspath(each) for each in lists))),
        None if since is None else read_earlier(os.fspath(since)),
        path,
        store,
        None if since is None else mark_potfile(path, store),
    )
