"""The function `keysift.recover`, and its result."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Literal

from ..auditing.request import Request
from ..events import Outcome
from ..recovery import recovery_job
from ..recovery import unlock as unlocking
from ..recovery.ending import Ending
from ..recovery.hints import checked, read_hints
from ..recovery.outlook import Outlook, look
from . import arguments
from .arguments import File
from .event_relay import relay_events
from .results import Event

__all__ = ["RecoverResult", "recover"]


@dataclass(frozen=True)
class RecoverResult:
    """How the search for a file's password ended. Its `repr` shows no password."""

    outcome: Outcome
    kind: str  # in plain words, such as "a PDF file"
    speed: float | None  # guesses a second, as measured before the search; None if the password was known
    passwords: tuple[bytes, ...] = field(repr=False)  # proven; most files have one
    candidates: tuple[bytes, ...] = field(repr=False)  # they may be right, but can't be proven here
    ruled_out: tuple[str, ...] = field(repr=False)
    next_steps: tuple[str, ...] = field(repr=False)
    unlocked: str | None = None  # the opened copy, if one was written
    unlock_command: str | None = None  # if none could be: a shell command that asks for the password, if there is one


def recover(
    file: File,
    hints: Iterable[str] | os.PathLike[str] = (),
    *,
    seconds: float = recovery_job.DEFAULT_SECONDS,
    unlock: File | None = None,
    keyfile: File | None = None,
    store: bool = True,
    potfile: File | bool = True,
    backend: Literal["cpu", "cuda", "opencl"] | None = None,
    devices: Iterable[int] = (),
    threads: int | None = None,
    device_memory: int | None = None,
    on_event: Callable[[Event], object] | None = None,
    cancel: threading.Event | None = None,
) -> RecoverResult:
    """Search up to `seconds` for a locked file's password, starting from what its owner remembers.

    `hints` are a list of texts, or a path object for a file of them. `unlock` names the opened copy to write. With
    `store`, a later call goes on where this one stopped, and repeats no guess.

    `on_event` is called on this thread. Once `cancel` is set, the call returns what it has. It raises
    a kind of `KeysiftError`. docs/recover.md says more.
    """
    seconds, remembered = arguments.duration(seconds), checked(_texts(hints))
    settings = arguments.settings(backend, devices, threads, device_memory)
    request = Request(
        (arguments.path("file", file),),
        keyfile=None if keyfile is None else arguments.path("keyfile", keyfile),
        store=bool(store),
        **arguments.storing(potfile),
    )
    if (out := None if unlock is None else arguments.new_path("unlock", unlock)) is not None:
        unlocking.check_destination(out)
    outlook = relay_events(lambda controls: look(request, settings, controls), Outlook, on_event, cancel)
    ending = relay_events(
        lambda controls: recovery_job.recover(
            request, settings, outlook, remembered, seconds, controls, keep=request.store
        ),
        Ending,
        on_event,
        cancel,
    )
    copy = unlocking.Unlocked(None)
    if out is not None and (passwords := ending.passwords or ending.candidates):
        copy = unlocking.unlock(outlook.kind, outlook.file, out, passwords)
    return RecoverResult(
        ending.outcome,
        outlook.kind.what,
        outlook.speed,
        ending.passwords,
        ending.candidates,
        tuple(ending.ruled_out()),
        tuple(ending.next_steps()),
        copy.path,
        copy.command or None,
    )


def _texts(hints: Iterable[str] | os.PathLike[str]) -> list[str]:
    if isinstance(hints, os.PathLike):
        return read_hints(arguments.path("hints", hints))
    texts = list(hints)
    if isinstance(hints, str) or not all(isinstance(hint, str) for hint in texts):
        raise TypeError("hints must be a list of str, or a pathlib.Path for a file of them")
    return texts
