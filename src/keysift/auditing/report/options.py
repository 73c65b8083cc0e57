"""The user's choices for a report, with the files that they name already read."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ..request import GroupFile
from .banned_words import BannedWords
from .changes import mark_potfile
from .earlier import EarlierReport, read_earlier
from .model import PotfileMark
from .privileged import AccountList

AnyPath = str | os.PathLike[str]


@dataclass(frozen=True)
class Options:
    """What a report is to show, and the data that findings are tested against."""

    reveal: bool = False
    min_length: int | None = None
    privileged: tuple[AccountList, ...] = ()
    earlier: EarlierReport | None = None
    potfile: Path | None = None
    store: bool = True
    potfile_before: PotfileMark | None = None
    groups: tuple[tuple[str, AccountList], ...] = ()  # each with its name
    max_age: int | None = None  # in days
    banned: BannedWords = field(default_factory=BannedWords)
    breached: bool = False  # whether a list of breached passwords was searched


def prepare(
    *,
    reveal: bool = False,
    min_length: int | None = None,
    privileged: AnyPath | Sequence[AnyPath] = (),
    since: AnyPath | None = None,
    potfile: AnyPath | None = None,
    store: bool = True,
    groups: Sequence[GroupFile] = (),
    max_age: int | None = None,
) -> Options:
    """Return the options. Call this before the audit: it reads the files, so that a bad one fails at once.

    `potfile` is the one that the audit reads, and `store` whether it writes to it.
    """
    path = None if potfile is None else Path(potfile)
    lists = [privileged] if isinstance(privileged, str | os.PathLike) else privileged
    return Options(
        reveal,
        min_length,
        tuple(map(AccountList.read, dict.fromkeys(os.fspath(each) for each in lists))),
        None if since is None else read_earlier(os.fspath(since)),
        path,
        store,
        None if since is None else mark_potfile(path, store),
        groups=tuple((group.name, AccountList.read(group.path, "--group", "name")) for group in groups),
        max_age=max_age,
    )
