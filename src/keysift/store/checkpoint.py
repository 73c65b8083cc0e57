"""Checkpoints: JSON that holds a job, fingerprints of its inputs, and the work that is left. See docs/sessions.md."""

from __future__ import annotations

import contextlib
import dataclasses
import hashlib
import itertools
import json
import os
import re
import sys
import types
import typing
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..errors import InputError, StorageError
from ..job import Job, Output, Settings
from ..paths import data_folder, is_block_device, replace_file
from ..system.files import InUse, delete, open_private
from ..system.shell import quoted
from .locks import lock, lock_path

KIND, VERSION = "keysift checkpoint", 1
UNNAMED = "keysift"
HASHED_WHOLE, SAMPLES, SAMPLE_SIZE = 64 << 20, 64, 1 << 16

Stored = typing.TypeVar("Stored")


@dataclass(frozen=True)
class RemainingWork:
    """One format's remaining work: all items from `cursor` on, and some boxes before it."""

    order: str  # of the attack: what the numbers of items and steps refer to
    rows: str  # a fingerprint of what the numbers of rows refer to
    cursor: int
    boxes: tuple[tuple[int, ...], ...]  # the start and stop of items, of steps, and of rows
    too_large: int | None = None  # hashes that need this much memory or more were left out of what is done

    def __post_init__(self) -> None:
        if any(len(box) != 6 for box in self.boxes):
            raise ValueError("a box doesn't have six numbers")


@dataclass(frozen=True)
class Checkpoint:
    """All that is needed to go on with a job."""

    folder: str  # that relative paths start from
    job: Job
    settings: Settings
    inputs: dict[str, str]
    left: dict[str, RemainingWork]  # a format that is missing starts from the beginning
    output: Output


def fingerprint(path: str) -> str:
    """Return a text that changes when the file does. A large file is sampled, so its time of change counts too."""
    try:
        with open(path, "rb") as file:
            status = os.fstat(file.fileno())
            if is_block_device(path):  # its start tells one disk from another; its other partitions may be in use
                return f"{hashlib.sha256(file.read(SAMPLE_SIZE)).hexdigest()} {file.seek(0, os.SEEK_END)}"
            if status.st_size <= HASHED_WHOLE:
                return hashlib.file_digest(file, "sha256").hexdigest()
            digest = hashlib.sha256()
            for sample in range(SAMPLES):
                file.seek((status.st_size - SAMPLE_SIZE) * sample // (SAMPLES - 1))
                digest.update(file.read(SAMPLE_SIZE))
            return f"{digest.hexdigest()} {status.st_size} {int(status.st_mtime)}"
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None


def _typed(kind: Any, value: Any) -> Any:
    """Rebuild a value from JSON, refusing whatever its annotation doesn't allow."""
    origin, inner = typing.get_origin(kind), typing.get_args(kind)
    if origin in (typing.Union, types.UnionType):
        return None if value is None and type(None) in inner else _typed(inner[0], value)
    if isinstance(kind, type) and dataclasses.is_dataclass(kind):
        hints = typing.get_type_hints(kind)
        return kind(**{name: _typed(hints[name], item) for name, item in value.items()})
    if origin is tuple and isinstance(value, list):
        return tuple(_typed(inner[0], item) for item in value)
    if origin is dict:
        return {name: _typed(inner[1], item) for name, item in value.items()}
    if origin is typing.Literal and value in inner:
        return value
    right_type = type(value) is kind or (kind is float and type(value) is int)
    if right_type and not (kind in (int, float) and value < 0):
        return value
    raise ValueError(f"a {type(value).__name__} is out of place")


def read(path: Path) -> Checkpoint:
    return read_stored(path, KIND, VERSION, Checkpoint)


def read_stored(path: Path, kind: str, version: int, shape: type[Stored]) -> Stored:
    """Return the dataclass `shape` from a file that `Session.write` wrote."""
    try:
        if path.is_char_device():
            raise ValueError("it is a device")
        content = json.loads(path.read_bytes())
        if content.pop("kind") != kind:
            raise ValueError("it is some other file")
        if (written := content.pop("version")) != version:
            raise StorageError(f"{path}: a checkpoint of version {written}, which needs a newer keysift")
        checkpoint: Stored = _typed(shape, content)
    except FileNotFoundError:
        raise StorageError(f"{path}: there is no such checkpoint; a job that ran to its end leaves none") from None
    except OSError as error:
        raise StorageError(f"{path}: {error.strerror}") from None
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError) as error:
        raise StorageError(f"{path}: not a {kind}, or a damaged one ({error})") from None
    return checkpoint


def path_of(name: str) -> Path:
    """Return the path of a named session's checkpoint."""
    if not re.fullmatch(r"[^\\/\0.][^\\/\0]{0,99}", name):
        raise InputError(f"--session {name!r}: a name has 1 to 100 characters, no slash, and no dot in front")
    if sys.platform == "win32" and (refused := re.search(r'[:*?"<>|]', name)):
        raise InputError(f"--session {name!r}: Windows allows no {refused[0]} in a name")
    return data_folder() / "sessions" / f"{name}.checkpoint"


def option_for(path: Path) -> str:
    """Return the option that names this checkpoint on a command line."""
    if path.parent == path_of(UNNAMED).parent:
        return f"--session={quoted(path.stem)}"
    return f"--restore-file-path={quoted(str(path))}"


def latest_unnamed() -> Path:
    """Return the path of the newest checkpoint among the sessions that were given no name."""
    paths = [p for p in path_of(UNNAMED).parent.glob("*.checkpoint") if re.fullmatch(rf"{UNNAMED}(-\d+)?", p.stem)]
    return max(paths, key=lambda path: path.stat().st_mtime_ns, default=path_of(UNNAMED))


def _is_foreign(path: Path) -> bool:
    """Return whether something is there that a checkpoint must not replace."""
    try:
        if not path.is_file():
            return path.exists()
        with path.open("rb") as file:
            return bool(start := file.read(1 << 20)) and not re.search(rb'"kind":\s*"keysift ', start)
    except OSError:
        return os.path.exists(path)


class Session:
    """The right to write one checkpoint, held as a lock on a file beside it."""

    def __init__(self, path: Path, descriptor: int) -> None:
        self.path, self._descriptor = path, descriptor
        self.notify: Callable[[str], None] = lambda _: None
        self._behind = False  # another program kept the last write from the file

    @staticmethod
    def if_free(path: Path) -> Session | None:
        """Lock a checkpoint's path, or return None if another run holds it."""
        try:
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            descriptor = open_private(lock_path(path), os.O_RDWR)
        except OSError as error:
            raise StorageError(
                f"{path}: can't write a checkpoint: {error.strerror}. --restore-disable does without"
            ) from None
        if lock(descriptor, wait=False):
            return Session(path, descriptor)
        os.close(descriptor)
        return None

    @staticmethod
    def claim(path: Path) -> Session:
        """Lock a checkpoint's path. Raise `StorageError` if another run holds it, or some other file is there."""
        if path.parent != path_of(UNNAMED).parent and _is_foreign(path):
            raise StorageError(f"{path}: it is not a checkpoint, so keysift won't write one over it")
        if (session := Session.if_free(path)) is None:
            raise StorageError(f"the session {path.stem!r} is running already")
        return session

    @staticmethod
    def unnamed(job: Job, folder: str) -> Session:
        """Lock the first name that no run is using, and that holds no other job's checkpoint."""
        for number in itertools.count(1):
            path = path_of(UNNAMED if number == 1 else f"{UNNAMED}-{number}")
            if (session := Session.if_free(path)) is not None:
                with contextlib.suppress(StorageError):
                    if not path.exists() or ((old := read(path)).job, old.folder) == (job, folder):
                        return session
                session.close()
        raise AssertionError

    def save(self, checkpoint: Checkpoint) -> None:
        self.write(KIND, VERSION, checkpoint)

    def write(self, kind: str, version: int, stored: Any) -> None:
        """Replace the file by a dataclass as JSON, durably and in one step.

        If another program has it open, the earlier content stays, as it would after a crash.
        """
        content = json.dumps({"kind": kind, "version": version, **vars(stored)}, default=vars).encode() + b"\n"
        try:
            replace_file(self.path, content, durable=True, patience=0 if self._behind else None)
            self._behind = False
        except InUse as error:
            if not self._behind:
                self.notify(f"{self.path}: {error.strerror}. Until that changes, a restore would do some work again.")
            self._behind = True
        except OSError as error:
            raise StorageError(f"{self.path}: can't write the checkpoint: {error.strerror}") from None

    def finish(self) -> None:
        """Delete the checkpoint, as its job is done."""
        try:
            delete(self.path)
        except InUse as error:
            self.notify(f"{self.path} is no longer needed, but can't be deleted: {error.strerror}.")

    def close(self) -> None:
        """Release the lock."""
        os.close(self._descriptor)
        if sys.platform == "win32" and not self.path.exists():  # there the lock's file can go only once nobody holds it
            with contextlib.suppress(OSError):
                lock_path(self.path).unlink()
