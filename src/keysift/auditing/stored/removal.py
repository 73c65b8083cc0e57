"""The removal of an audit's passwords and state. Whatever can refuse it is checked before anything is changed.

A state holds no hash, so the audit's own files must tell which entries of the potfile are its.
"""

from __future__ import annotations

import contextlib
import dataclasses
import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from ...errors import InputError, StorageError
from ...formats.installed import installed
from ...inputs.accounts.hashlist import load_hashes
from ...inputs.accounts.potfile_entries import Matcher, matchers_for, without_entries
from ...inputs.text.memory_file import MemoryFile
from ...jobs.parts import PartTargets
from ...store import checkpoint
from ...store.locks import lock_path
from ...store.potfile import Potfile
from ...system.files import delete
from .. import state
from ..request import Request
from .inventory import CHECKPOINT_ENDINGS, StoredAudit, count_entries, potfiles, sessions, stored_audits

SESSION_ENDINGS = (state.ENDING, state.RECOVERY_ENDING, *CHECKPOINT_ENDINGS)
INSTEAD = "--keep-passwords removes only the state, and --remove-all every password in the default potfile"


@dataclass(frozen=True)
class Removal:
    """What was removed, or would be in a dry run, and what stays."""

    passwords: int  # entries that were taken out of potfiles
    sessions: tuple[str, ...]  # the names of those whose state was deleted
    passwords_left: int  # in the default potfile, and in any other that an audit used
    files_left: tuple[str, ...]  # the audits' exports, reports and potfiles, which may hold secrets


def remove(names: Sequence[str], reading: Request, *, keep_passwords: bool, dry_run: bool) -> Removal:
    """Remove what belongs to these audits. Each is named by its session, its state file, or its targets.

    `reading` tells how to read a target that no stored audit has, and which potfile has its passwords.
    """
    audits, files = _chosen(names)
    if reading == Request():  # an audit knows better how its targets are read
        covered = {os.path.realpath(target) for audit in audits for target in audit.request.targets}
        files = [file for file in files if os.path.realpath(file) not in covered]
    elif not files:
        raise InputError(f"the audit {names[0]} knows its potfile and how to read its files; leave out those options")
    with _held(audit.path for audit in audits):
        requests = [] if keep_passwords else list(filter(None, map(_with_passwords, audits)))
        if files and not keep_passwords:
            requests.append(dataclasses.replace(reading, targets=tuple(files)))
        matchers: dict[Path, list[Matcher]] = defaultdict(list)
        for request in requests:
            if (potfile := Potfile(request.potfile).path).is_file():
                matchers[potfile.resolve()] += _matchers(request)
            elif request.potfile and request.potfile == reading.potfile:
                raise InputError(f"--potfile-path {request.potfile}: there is no such file")
        counts = {potfile: _take_out(potfile, each, dry_run) for potfile, each in matchers.items()}
        return _finish(audits, [audit.path for audit in audits], files, counts, dry_run)


def remove_all(*, keep_passwords: bool, dry_run: bool) -> Removal:
    """Empty the default potfile, and delete every session. A potfile that the user named stays as it is."""
    audits, paths, potfile = stored_audits(), sessions(*SESSION_ENDINGS), Potfile(None)
    with _held(paths):
        counts = {}
        if potfile.path.is_file() and not keep_passwords:
            counts[potfile.path.resolve()] = count_entries(potfile.path), 0
            if not dry_run:
                potfile.replace(lambda: b"")
        return _finish(audits, paths, [], counts, dry_run)


def _chosen(names: Sequence[str]) -> tuple[list[StoredAudit], list[str]]:
    """Return the audits that are named or have only named targets, and the targets that are named."""
    stored = stored_audits()
    by_name = {name: audit for audit in stored for name in (audit.path.stem, os.path.realpath(audit.path))}
    known_targets = {os.path.realpath(target) for audit in stored for target in audit.request.targets}
    chosen: dict[Path, StoredAudit] = {}
    files: list[str] = []
    for name in names:
        real = os.path.realpath(name)
        if audit := by_name.get(name) or by_name.get(real) or _state_elsewhere(name):
            chosen[audit.path] = audit
        elif isinstance(name, MemoryFile) or real in known_targets or os.path.exists(name):
            files.append(name)
        else:
            raise InputError(f"{name}: there is no such audit, and no such file (keysift stored lists the audits)")
    for audit in stored:
        if audit.state and set(map(os.path.realpath, files)) >= set(map(os.path.realpath, audit.request.targets)):
            chosen[audit.path] = audit
    return list(chosen.values()), files


def _state_elsewhere(name: str) -> StoredAudit | None:
    """Return the audit whose `--restore-file-path` this is, if it is one."""
    if not os.path.isfile(name) or not os.path.exists(lock_path(Path(name))):
        return None
    audit = StoredAudit.at(Path(name).resolve())
    return audit if audit.state else None


def _with_passwords(audit: StoredAudit) -> Request | None:
    """Return the audit's request if a potfile has its passwords, after checking that its files can tell which.

    Another program's potfile, which the audit only read, is left alone.
    """
    name, request = audit.path.stem, audit.request
    if audit.is_recovery and not (audit.state and audit.state.finds.targets) and not _is_readable(request):
        return None  # it has found nothing, so its hints can go without the locked file
    if audit.state is None:
        raise StorageError(f"{audit.path}: it can't be read, so the audit's passwords can't be told. {INSTEAD}")
    if not (request.use_potfile and (request.store or not request.potfile)):
        return None
    if not (potfile := Potfile(request.potfile).path).is_file() or not potfile.stat().st_size:
        return None
    for target in map(os.path.abspath, request.targets):
        then = audit.state.inputs.get(target)
        if not os.path.isfile(target) or then not in (None, checkpoint.fingerprint(target)):
            what = "has changed" if os.path.isfile(target) else "is gone"
            raise InputError(f"{target} {what} since the audit {name}, so its passwords can't be told. {INSTEAD}")
    return request


def _is_readable(request: Request) -> bool:
    return bool(request.targets) and all(map(os.path.isfile, request.targets))


def _matchers(request: Request) -> list[Matcher]:
    """Return the matchers for the request's hashes, and for the halves of those that have them."""
    registry = installed()
    hashes = load_hashes(request.job, request.targets, registry)
    parts = PartTargets.of(hashes, registry, lambda _: None)
    lists = [hashes.hashes, parts.texts] if parts else [hashes.hashes]
    return [matcher for each in lists for matcher in matchers_for(each, request.separator, registry)]


def _take_out(potfile: Path, matchers: Sequence[Matcher], dry_run: bool) -> tuple[int, int]:
    """Remove the entries that match, and return how many went and how many stay."""
    gone = left = 0

    def content() -> bytes | None:
        nonlocal gone, left
        kept, gone, left = without_entries(str(potfile), matchers)
        return kept if gone else None

    if dry_run:
        content()
    else:
        Potfile(str(potfile)).replace(content)
    return gone, left


@contextlib.contextmanager
def _held(paths: Iterable[Path]) -> Iterator[None]:
    """Keep any run from taking up these sessions, or raise if one has."""
    with contextlib.ExitStack() as held:
        for path in paths:
            if (session := checkpoint.Session.if_free(path)) is None:
                raise StorageError(f"the session {path.stem!r} is running; stop it first. Nothing was removed")
            held.callback(session.close)
        yield


def _finish(
    audits: list[StoredAudit], paths: list[Path], files: list[str], counts: dict[Path, tuple[int, int]], dry_run: bool
) -> Removal:
    """Delete the sessions, and return the outcome. `counts` has the entries that went and stay in each potfile."""
    for path in () if dry_run else paths:
        try:
            if path.suffix == state.RECOVERY_ENDING:
                path.with_suffix(state.HINTS_ENDING).unlink(missing_ok=True)
            delete(path)
        except OSError as error:
            raise StorageError(f"{path}: can't delete it: {error.strerror}") from None
        with contextlib.suppress(OSError):  # Windows can't delete a file that is open
            lock_path(path).unlink()
    left = {path: count_entries(path) for path in potfiles([*audits, *stored_audits()]) if path not in counts}
    left |= {path: staying for path, (_, staying) in counts.items()}
    inputs = [*files, *(path for audit in audits for path in (*audit.request.targets, *audit.reports))]
    staying = [*map(os.path.abspath, filter(os.path.isfile, inputs)), *(str(path) for path in left if left[path])]
    passwords = sum(gone for gone, _ in counts.values())
    return Removal(passwords, tuple(path.stem for path in paths), sum(left.values()), tuple(dict.fromkeys(staying)))
