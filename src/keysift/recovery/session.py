"""What a recovery keeps between runs: the state of its plan, as an audit's, and the journal of its hints."""

from __future__ import annotations

import contextlib
import dataclasses
import os
from collections.abc import Callable, Sequence
from datetime import datetime
from pathlib import Path
from typing import Any

from ..attacks.space import fingerprint
from ..auditing import state as stored
from ..auditing.checkpointer import Checkpointer
from ..auditing.hash_groups import HashGroup
from ..auditing.plan.names import NAME_STEPS
from ..auditing.request import Reporting, Request
from ..auditing.scheduling.tasks import Task
from ..auditing.state import HINTS_ENDING, RECOVERY_ENDING, State, Work
from ..engine.work.ledger import Box, Ledger
from ..errors import InputError, StorageError
from ..inputs.locked.volumes import other_volumes
from ..job import Settings
from ..store import checkpoint
from ..store.checkpoint import Session
from ..store.locks import lock_path
from .journal import Journal, digests_of
from .steps import FIRST_STEP, LATER_STEP, WORD_STEPS, UntriedGuesses


def _identity(file: str) -> str:
    """Return what tells a file from others, and stays the same when it is copied. A device has only its name."""
    if not os.path.isfile(file):
        return os.path.realpath(file)
    prints = (checkpoint.fingerprint(path).split()[:2] for path in [file, *other_volumes(file)])
    return " ".join(sorted(map(" ".join, prints)))  # without a large file's time of change


def path_for(file: str) -> Path:
    """Return where the state of this file's recovery is kept."""
    return checkpoint.path_of(f"recover-{fingerprint(os.fsencode(_identity(file)))}").with_suffix(RECOVERY_ENDING)


def unfinished(file: str | None) -> State:
    """Return the state of this file's recovery, or without a file that of the latest."""
    paths = [path_for(file)] if file else checkpoint.path_of("any").parent.glob(f"*{RECOVERY_ENDING}")
    latest = max(filter(Path.exists, paths), key=lambda path: path.stat().st_mtime_ns, default=None)
    if latest is None:
        raise StorageError(f"there is no recovery{f' of {file}' if file else ''} to restore")
    state = stored.read(latest)
    if not file and os.path.exists(target := state.request.targets[0]) and path_for(target) != latest:
        raise InputError(f"{target} has changed since its recovery began, so that can't be restored. Start it again")
    return state


class RecoverySession(Checkpointer):
    """Reads and writes one recovery's files. They are named by the locked file's content, so that may be moved."""

    def __init__(self, request: Request, settings: Settings, notify: Callable[[str], None], *, keep: bool) -> None:
        """Claim the files, and take up what they hold. Without `keep`, nothing is read or written."""
        absolute = {name: os.path.abspath(path) for name in ("keyfile", "potfile") if (path := getattr(request, name))}
        request = dataclasses.replace(request, targets=(os.path.abspath(request.targets[0]),), **absolute)
        now = datetime.now().astimezone().isoformat(timespec="seconds")
        super().__init__(State(os.getcwd(), request, settings, Reporting(), now), notify)
        self._key = checkpoint.fingerprint(request.keyfile) if request.keyfile else ""
        self.spared: list[bytes] = []  # passwords that must not count as tried, in case their result is lost
        self.journal = Journal(None)
        if keep:
            self.session = Session.claim(path_for(request.targets[0]))
            try:
                self._read(self.session.path)
            except BaseException:
                self.close()
                raise

    def _read(self, path: Path) -> None:
        self.journal, new = Journal(path.with_suffix(HINTS_ENDING)), self.state
        if not path.exists() or (old := stored.read(path)).inputs.get("key", "") != self._key:
            return
        is_renamed = os.path.basename(old.request.targets[0]) != os.path.basename(new.request.targets[0])

        def still_holds(step: str, work: Work) -> bool:
            if step in (FIRST_STEP, LATER_STEP):  # their guesses are numbered anew, without those in the journal
                return work.complete
            if step.startswith(WORD_STEPS):
                return bool(self.journal.hints)
            return not (is_renamed and step.startswith(NAME_STEPS))

        work = {key: each for key, each in old.work.items() if still_holds(key.rpartition(" ")[2], each)}
        self.state = dataclasses.replace(old, folder=new.folder, request=new.request, settings=new.settings, work=work)

    def begin(self, hints: Sequence[str]) -> None:
        """Store the hints. The state is written first, as `keysift stored` finds them by it."""
        self.state = dataclasses.replace(self.state, inputs={"key": self._key} if self._key else {})
        if self.session is not None:
            self.session.write(stored.KIND, stored.VERSION, self.state)
        self.journal.add_hints(hints)

    def open(self, where: Path | bool, files: Sequence[str]) -> None:
        """Do nothing: the files are claimed already, and a locked file that has changed has others."""

    def option(self) -> None:
        """Return no option, as `keysift audit --restore` can't go on with it."""

    def lock_name(self, hash_group: HashGroup) -> str:
        """Return what the journal calls a hash group. It changes with the hashes, and with the key file."""
        return fingerprint(f"{hash_group.key} {hash_group.targets.fingerprint()} {self._key}".encode())

    def save(self, tasks: Sequence[Task], *others: Any, now: bool) -> None:
        """Add the guesses that are done to the journal, and then write the state."""
        for task in tasks:
            if isinstance(source := task.step.source, UntriedGuesses) and task.scheduler is not None:
                left = task.left("")
                done = source.newly_done(Ledger(left.cursor, list(map(Box.of_bounds, left.boxes))))
                for spared in digests_of(self.spared[:]):
                    done = done[done != spared]
                self.journal.add_tried(self.lock_name(task.hash_group), done)
        super().save(tasks, *others, now=now)

    def finish(self) -> None:
        """Delete the hints and the state, as the password is found."""
        if self.session is not None:
            self.session.path.with_suffix(HINTS_ENDING).unlink(missing_ok=True)
            self.session.finish()
            with contextlib.suppress(OSError):  # Windows can't delete a file that is open
                lock_path(self.session.path).unlink()

    def close(self) -> None:
        super().close()
        self.session = None
