"""`keysift.identify`, `extract` and `devices`: what can be told without a search."""

from __future__ import annotations

import contextlib
import os
from collections import Counter
from collections.abc import Callable

from .. import background_threads
from ..backends.machine import Machine
from ..errors import InputError
from ..events import Notice, Skipped, text_of
from ..formats.installed import installation, installed
from ..formats.recipes.custom import with_recipe
from ..inputs.accounts.hashlist import load_hashes
from ..inputs.locked import locks_of
from ..job import Job
from ..jobs.bare_digests import bare_digests
from ..paths import is_block_device
from . import arguments
from .arguments import File, Input
from .results import Device, Extracted, Identified


def identify(
    target: Input,
    *,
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
    on_event: Callable[[Skipped | Notice], object] | None = None,
) -> list[Identified]:
    """Return the formats that a file, a list of lines or one hash fits. A bare digest counts for each that it fits.

    `on_event` hears of the lines that gave no hash. It raises `InputError` if none gave one.
    """
    reading = arguments.reading(format, username, hex_salt, separator, keyfile, recipe)
    reading |= arguments.columns(table, account_column, password_column, salt_column)
    return formats_of(Job(arguments.one_input("target", target), **reading), on_event)


def formats_of(
    job: Job, on_event: Callable[[Skipped | Notice], object] | None, *, hints: bool = False
) -> list[Identified]:
    """Return the formats that a job's hashes fit. With `hints`, notices name those that would need -m."""
    hashes = load_hashes(job)
    if on_event is not None:
        for skipped in hashes.skipped:
            on_event(skipped)
        for note in (*installation().warnings, *hashes.notes):
            on_event(Notice(note))
        for digests in bare_digests(hashes, installed()) if hints and job.mode is None else ():
            on_event(Notice(digests.hint()))
    counts: Counter[str] = Counter()
    for targets in hashes.sets:
        counts[targets.format.name] += len(targets)
    formats = with_recipe(installed(), job.mode, job.recipe)[0].formats
    return [Identified(f.name, f.mode, f.title, counts[f.name]) for f in formats if f.name in counts]


def extract(file: File, *, keyfile: File | None = None) -> list[Extracted]:
    """Return the hash lines of a locked file: one for most, and one for each handshake or key slot.

    It raises `InputError` if the file is not locked, is damaged, or is of a kind that keysift doesn't know.
    """
    path = arguments.path("file", file)
    if not (os.path.isfile(path) or is_block_device(path)):
        raise InputError(f"{path}: no such file")
    job = Job(path, keyfile=None if keyfile is None else arguments.path("keyfile", keyfile))
    if (locks := locks_of(path, job)) is None:
        raise InputError(f"{path}: not a locked file of any kind that keysift knows")
    lines = []
    for lock in locks:
        for each in lock.ways_in:
            format_, notes = installed().get(each.format), tuple(filter(None, (lock.note, each.caveat)))
            lines.append(Extracted(path, format_.shown_name, format_.mode, text_of(each.exported or each.line), notes))
    return lines


def devices() -> list[Device]:
    """Return the devices that keysift can use here, numbered as by `keysift -I`.

    `keysift doctor` says why one is missing.
    """
    try:
        with contextlib.closing(Machine()) as machine:
            found = enumerate(machine.devices(), 1)
            return [Device(number, i.backend, i.name, i.kind, i.driver, i.memory) for number, i in found]
    finally:
        background_threads.wait()
