"""What an audit keeps for a restore: the work that is left, and when each hash fell. It holds no password or hash."""

from __future__ import annotations

import json
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

from ..attacks.space import fingerprint
from ..errors import StorageError
from ..job import Settings
from ..store import checkpoint
from ..store.checkpoint import RemainingWork
from .plan.languages.catalogue import LANGUAGES
from .plan.wordlists import Untestable
from .request import Reporting, Request

KIND, VERSION = "keysift audit state", 1
ENDING, UNNAMED = ".audit", "audit-"
RECOVERY_ENDING, HINTS_ENDING = ".recovery", ".hints"  # of a state that `keysift recover` keeps, and of its secrets
LARGEST_ROUND = 1 << 20


@dataclass(frozen=True)
class Work:
    """The progress of one task that has begun."""

    left: RemainingWork
    complete: bool
    seconds: float
    cracked: int


@dataclass(frozen=True)
class Round:
    """What a state keeps of a learning step. With the cracked passwords, that is enough to make its attack again."""

    finds: int  # it was learnt from the first so many
    size: int
    languages: tuple[str, ...]  # their codes
    began: float  # in seconds of auditing
    order: str
    candidates: int  # for each hash, as the next two are
    tried: float = 0
    tried_before: float = 0  # in earlier rounds

    def __post_init__(self) -> None:
        if not 0 < self.size <= LARGEST_ROUND or not self.candidates or not set(self.languages) <= LANGUAGES.keys():
            raise ValueError("it has an impossible round")


@dataclass(frozen=True)
class Finds:
    """The targets that were cracked, with when and by which step, as columns in the order of finding."""

    targets: tuple[int, ...] = ()
    seconds: tuple[float, ...] = ()
    steps: tuple[str, ...] = ()  # empty for those that the potfile held before
    count: int = 0  # with the parts of hashes that have them
    numbering: str = ""  # a fingerprint of what the numbers of targets refer to

    def __post_init__(self) -> None:
        if not len(self.targets) == len(self.seconds) == len(self.steps):
            raise ValueError("its columns differ in length")


@dataclass(frozen=True)
class State:
    """The content of an audit's state file. Its fields are stored by name, so add but rename none."""

    folder: str  # that relative paths start from
    request: Request
    settings: Settings
    reporting: Reporting
    started: str  # ISO 8601. The plan takes its years from it
    seconds: float = 0
    allowed: float = 0  # in all runs
    runs: int = 0
    last_allowed: float = 0
    unused: float = 0  # of the last run's time, if it was cut short
    inputs: dict[str, str] = field(default_factory=dict)
    work: dict[str, Work] = field(default_factory=dict)
    finds: Finds = Finds()
    searched: dict[str, tuple[int, ...]] | None = None  # see `Searched.bounds`; the first release wrote none
    adopted: dict[str, str] = field(default_factory=dict)  # see `SchemeFinder.adopted`
    unproven: tuple[int, ...] = ()
    untestable: tuple[Untestable, ...] = ()  # for each wordlist
    rounds: dict[str, Round] = field(default_factory=dict)  # of the steps that learn, by the keys of `work`

    def __post_init__(self) -> None:
        datetime.fromisoformat(self.started)
        if not self.request.targets:
            raise ValueError("it names no target")


def read(path: Path) -> State:
    """Read a state file, or raise StorageError."""
    if not path.exists():
        raise StorageError(f"{path}: there is no such audit to restore")
    return checkpoint.read_stored(path, KIND, VERSION, State)


def path_of(name: str) -> Path:
    """Return where the state of the audit with this name is kept."""
    return checkpoint.path_of(name).with_suffix(ENDING)


def unnamed_path(request: Request, folder: str) -> Path:
    """Return where the state of an audit without a name is kept. Audits of the same targets share one."""
    return path_of(UNNAMED + fingerprint(json.dumps([folder, request.targets]).encode())[:8])


def latest() -> Path:
    """Return the state file that was written last."""
    paths = list(path_of(UNNAMED).parent.glob(f"*{ENDING}"))
    if not paths:
        raise StorageError("there is no audit to restore")
    return max(paths, key=lambda path: path.stat().st_mtime_ns)
