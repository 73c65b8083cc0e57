"""The function `keysift.crack`."""

from __future__ import annotations

import dataclasses
import functools
import threading
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, Literal

from ..errors import InputError
from ..events import Done, Notice, Skipped
from ..inputs.candidates.kinds import KINDS, MOST_CHARSETS
from ..job import Job
from ..jobs import crack_job
from ..store.checkpoint import Checkpoint
from ..store.checkpoint import read as read_checkpoint
from . import arguments
from .arguments import Cluster, File, Input
from .event_relay import relay_events
from .restoring import as_restored, checkpoint_path
from .results import Candidate, CrackResult, Event, Found


def crack(
    target: Input,
    wordlist: Input | None = None,
    *,
    rules: Input | None = None,
    mask: File | None = None,
    charsets: Sequence[str] = (),
    increment: bool = False,
    mask_first: bool = False,
    second_wordlist: Input | None = None,
    grammar: File | bool = False,
    seconds: float | None = None,
    format: str | int | None = None,
    recipe: str | None = None,
    username: bool = False,
    hex_salt: bool = False,
    separator: str = ":",
    keyfile: File | None = None,
    table: str | None = None,
    account_column: str | int | None = None,
    password_column: str | int | None = None,
    salt_column: str | int | None = None,
    potfile: File | bool = True,
    backend: Literal["cpu", "cuda", "opencl"] | None = None,
    devices: Iterable[int] = (),
    threads: int | None = None,
    device_memory: int | None = None,
    cluster: Cluster | None = None,
    on_event: Callable[[Event], object] | None = None,
    cancel: threading.Event | None = None,
    checkpoint: File | None = None,
    restore: bool = False,
) -> CrackResult:
    """Test the candidates that you give against hashes or a locked file.

    `target`, `wordlist` and `rules` are each a file's name or a list of lines; `target` may also be one hash.
    A `wordlist` goes with `rules`, or is joined to a `mask` or a `second_wordlist`. A `mask` can stand alone.
    So does `grammar`, which is a model from `train`, or True for the default one.

    `checkpoint` is a file that keeps the progress. The same call with `restore=True` goes on from there.

    `on_event` is called on this thread. The call returns early, with what it has, after `seconds` or once `cancel`
    is set. It raises a kind of `KeysiftError`; what was found until then is in the potfile, and `on_event` has had
    it. docs/python.md describes every option.
    """
    settings = arguments.settings(backend, devices, threads, device_memory)
    settings = dataclasses.replace(settings, runtime=None if seconds is None else arguments.duration(seconds))
    _check_attack(wordlist, mask, second_wordlist, grammar, charsets, increment, mask_first)
    hashes, rule_files = arguments.one_input("target", target), arguments.inputs("rules", rules)
    attack, operands = _attack(wordlist, mask, second_wordlist, grammar, mask_first)
    job = Job(
        hashes,
        operands,
        attack=next(kind.number for kind in KINDS if kind.name == attack),
        rules=rule_files,
        charsets=(*charsets, *[None] * (MOST_CHARSETS - len(charsets))),
        increment=bool(increment),
        **arguments.reading(format, username, hex_salt, separator, keyfile, recipe),
        **arguments.columns(table, account_column, password_column, salt_column),
        **arguments.storing(potfile),
    )
    session = checkpoint_path(checkpoint, restore)
    if session and not job.use_potfile:
        raise InputError("checkpoint needs a potfile, or a restore would lack the passwords that were found before")
    restored = _restored(session, job) if session and restore else None
    run = functools.partial(crack_job.crack, job, settings, session=session or False, restored=restored)
    kept: defaultdict[type, list[Any]] = defaultdict(list)

    def listen(event: Event) -> None:
        if isinstance(event, Found | Candidate | Skipped | Notice):
            kept[type(event)].append(event)
        if on_event is not None:
            on_event(event)

    done = relay_events(lambda controls: run(controls=controls, cluster=cluster), Done, listen, cancel)
    return CrackResult(
        done.outcome,
        done.targets,
        done.tested,
        done.rejected,
        done.seconds,
        found=tuple(kept[Found]),
        candidates=tuple(kept[Candidate]),
        skipped=tuple(kept[Skipped]),
        notices=tuple(notice.text for notice in kept[Notice]),
        devices=tuple(done.devices),
    )


def _restored(path: Path, job: Job) -> Checkpoint:
    restored = read_checkpoint(path)
    return dataclasses.replace(restored, job=as_restored(path, restored.job, job))


def _check_attack(
    wordlist: object,
    mask: object,
    second: object,
    grammar: object,
    charsets: Sequence[str],
    increment: bool,
    first: bool,
) -> None:
    """Refuse arguments that describe no attack, or more than one."""
    if isinstance(charsets, str) or not all(isinstance(charset, str) for charset in charsets):
        raise TypeError("charsets must be a list of str, such as ['?l?d']")
    words, masked, joined = (value is not None for value in (wordlist, mask, second))
    for wrong, message in (
        (not (words or masked or grammar), "crack needs a wordlist or a mask, or a grammar; keysift.audit needs none"),
        (grammar and (words or masked or joined), "grammar goes with no wordlist and no mask"),
        (masked and joined, "give only one of mask and second_wordlist"),
        (not masked and (charsets or increment), "charsets and increment go with a mask"),
        (first and not (words and masked), "mask_first goes with a wordlist and a mask"),
        (len(charsets) > MOST_CHARSETS, f"there can be {MOST_CHARSETS} charsets"),
    ):
        if wrong:
            raise InputError(message)


def _attack(
    wordlist: Input | None, mask: File | None, second: Input | None, grammar: File | bool, first: bool
) -> tuple[str, tuple[str, ...]]:
    """Return the name of the kind of attack that these arguments ask for, and its operands."""
    if grammar:
        return "grammar", () if grammar is True else (arguments.path("grammar", grammar),)
    if wordlist is not None and second is not None:
        left = arguments.one_input("wordlist", wordlist, words=True)
        return "combinator", (left, arguments.one_input("second_wordlist", second, words=True))
    words = arguments.inputs("wordlist", wordlist, words=True)
    if mask is None:
        return "wordlist", words
    mask = mask if isinstance(mask, str) and "\0" not in mask else arguments.path("mask", mask)
    if not words:
        return "mask", (mask,)
    return ("mask and wordlist", (mask, *words)) if first else ("wordlist and mask", (*words, mask))
