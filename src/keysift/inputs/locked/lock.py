"""What a reader of locked files gives."""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import BinaryIO

from ...job import Job

HEAD = 1024  # the bytes that a file is recognised by


class BadFile(Exception):
    """Why a file gives no lock: not encrypted, cut short, damaged, past a limit, or in a scheme that keysift lacks.

    It completes the sentence "NAME: a ZIP archive, but ...".
    """


class Unsupported(BadFile):
    """The file uses a scheme that keysift lacks."""

    def __init__(self, what: str) -> None:
        super().__init__(f"it uses {what}, which keysift doesn't support")


class CutShort(BadFile):
    """The file ends before its structure does."""

    def __init__(self) -> None:
        super().__init__("it is cut short")


@dataclass(frozen=True)
class Lock:
    """One password to find. Most files have one; a capture has one for each handshake."""

    format: str
    line: bytes  # in hashcat's syntax. The format parses it, the potfile keeps it, and `extract` prints it
    # The exact check, if it needs more of the file than the line holds. It may raise `Unprovable`.
    prove: Callable[[bytes], bool] | None = None
    note: str = ""  # for before the search: what is being looked for, if that isn't obvious
    remark: Callable[[bytes], str] | None = None  # for a proven password: what else its owner should know, or ""
    caveat: str = ""  # for `extract`: why hashcat can't use the line, or can't be exact with it
    hint: str = ""  # for when the password isn't found: another code page to try, for example
    also: tuple[str, ...] = ()  # further formats of the line, for other passwords that open the lock as well
    exported: bytes = b""  # what `extract` prints instead, if `line` holds more than hashcat's syntax can
    first_guess: bytes | None = None  # a password that the host tries before the search
    # Locks that are searched with this one, as one target: see `any_of`.
    alternatives: tuple[Lock, ...] = ()

    @property
    def ways_in(self) -> tuple[Lock, ...]:
        return self.alternatives or (self,)


def any_of(locks: Sequence[Lock], *, note: str = "", hint: str = "") -> Lock:
    """Return one lock that opens when any of these does, as a disk does by any key slot. Each must have `prove`.

    Its `remark` is that of the lock that opened. The potfile keeps the password under the first lock's line.
    """

    @functools.lru_cache(maxsize=16)
    def opened_by(password: bytes) -> Lock | None:
        return next((lock for lock in locks if lock.prove and lock.prove(password)), None)

    def remark(password: bytes) -> str:
        lock = opened_by(password)
        return lock.remark(password) if lock and lock.remark else ""

    return replace(
        locks[0],
        prove=lambda password: opened_by(password) is not None,
        note=note,
        remark=remark,
        hint=hint,
        alternatives=tuple(locks),
    )


@dataclass(frozen=True)
class Reader:
    """How one kind of locked file is recognised and read."""

    title: str  # with its article: "a ZIP archive"
    recognises: Callable[[bytes], bool]  # by the first HEAD bytes, or fewer; never true of a text file of hashes
    # The file is seekable, open for reading, and closed afterwards: `prove` opens the path again.
    # No locks mean that the file is not of this kind after all.
    locks: Callable[[BinaryIO, str, Job], list[Lock]]
    last: bool = False  # it is asked only when the other readers have no locks
