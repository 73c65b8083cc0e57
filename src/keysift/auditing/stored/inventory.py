"""The list of what keysift keeps on this machine. It shows no password and no hash."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Literal, NamedTuple

from ...errors import StorageError
from ...inputs.text.textfile import TextFile
from ...native.lines import split_lines
from ...paths import cache_folder
from ...store.potfile import Potfile
from .. import state
from ..plan.inputs import with_resolved_paths
from ..request import Request

Kind = Literal["potfile", "audit", "recovery", "checkpoint", "report", "cache"]
CACHE_PARTS = ("kernels", "failed")
CHECKPOINT_ENDINGS = (".checkpoint", ".table")


@dataclass(frozen=True)
class StoredItem:
    """A file or folder that keysift keeps, or a report that a stored audit wrote."""

    kind: Kind
    path: str
    size: int  # in bytes
    changed: datetime
    name: str = ""  # of the session
    passwords: int | None = None  # that a potfile holds, or that an audit cracked; None if it can't be read
    targets: tuple[str, ...] = ()  # of an audit or a recovery


class StoredAudit(NamedTuple):
    """The state file of an audit, and what it says."""

    path: Path
    state: state.State | None  # None if it can't be read

    @property
    def request(self) -> Request:
        """Its request, with paths that hold in any folder."""
        return with_resolved_paths(self.state.request, self.state.folder) if self.state else Request()

    @property
    def is_recovery(self) -> bool:
        """Whether `keysift recover` keeps it, with a file of hints beside it."""
        return self.path.suffix == state.RECOVERY_ENDING

    @property
    def reports(self) -> list[str]:
        """The files that it wrote, and that are still there."""
        return list(filter(os.path.isfile, self.state.reporting.written)) if self.state else []

    @staticmethod
    def at(path: Path) -> StoredAudit:
        try:
            return StoredAudit(path, state.read(path))
        except StorageError:
            return StoredAudit(path, None)


def sessions(*endings: str) -> list[Path]:
    """Return the files in the folder of sessions that have one of these endings."""
    return sorted(path for path in state.path_of("any").parent.glob("*") if path.suffix in endings and path.is_file())


def stored_audits() -> list[StoredAudit]:
    """Return every audit and recovery that has a state in the data folder."""
    return list(map(StoredAudit.at, sessions(state.ENDING, state.RECOVERY_ENDING)))


def inventory() -> list[StoredItem]:
    """Return the potfiles, the sessions, the reports that the audits among those wrote, and the cache."""
    audits = stored_audits()
    try:
        return [
            *map(_potfile, potfiles(audits)),
            *map(_audit, audits),
            *(_item("checkpoint", path, name=path.stem) for path in sessions(*CHECKPOINT_ENDINGS)),
            *(_item("report", Path(path)) for path in dict.fromkeys(path for each in audits for path in each.reports)),
            *(_item("cache", path) for part in CACHE_PARTS if (path := cache_folder() / part).is_dir()),
        ]
    except OSError as error:
        raise StorageError(f"{error.filename}: {error.strerror}") from None


def potfiles(audits: Iterable[StoredAudit]) -> list[Path]:
    """Return the default potfile and those that these audits used, as far as they exist."""
    named = (each.request.potfile for each in audits if each.request.use_potfile)
    paths = {path.resolve(): None for name in (None, *named) if (path := Potfile(name).path).is_file()}
    return list(paths)


def count_entries(potfile: Path) -> int:
    """Return the number of lines that hold something."""
    blocks = TextFile(str(potfile), lenient=True).blocks()
    return sum(int((split_lines(block).lengths > 0).sum()) for block in blocks)


def _potfile(path: Path) -> StoredItem:
    return _item("potfile", path, passwords=count_entries(path))


def _audit(audit: StoredAudit) -> StoredItem:
    cracked = len(audit.state.finds.targets) if audit.state else None
    targets, hints = tuple(map(os.path.abspath, audit.request.targets)), audit.path.with_suffix(state.HINTS_ENDING)
    if audit.is_recovery:
        return _item("recovery", hints if hints.exists() else audit.path, audit.path.stem, cracked, targets)
    return _item("audit", audit.path, audit.path.stem, cracked, targets)


def _item(
    kind: Kind, path: Path, name: str = "", passwords: int | None = None, targets: tuple[str, ...] = ()
) -> StoredItem:
    status = path.stat()
    size = sum(_sizes(path)) if path.is_dir() else status.st_size
    changed = datetime.fromtimestamp(int(status.st_mtime)).astimezone()
    return StoredItem(kind, os.path.abspath(path), size, changed, name, passwords, targets)


def _sizes(folder: Path) -> Iterator[int]:
    """Yield the size of each file in and below the folder. A run that is going on may take one away meanwhile."""
    for path in folder.rglob("*"):
        try:
            yield path.stat().st_size if path.is_file() else 0
        except FileNotFoundError:
            continue
