"""`keysift extract`."""

from __future__ import annotations

import os

from ..errors import InputError
from ..formats import find_format
from ..inputs.locked import locks_of
from ..job import Job, Output
from . import terminal
from .display import text_of, write_json
from .listing import write_blocks


def extract(job: Job, output: Output, *, as_json: bool) -> bool:
    """One bad file doesn't stop the others. Returns whether all were good."""
    good = True
    for path in (job.target, *job.operands):
        try:
            if not os.path.isfile(path):
                raise InputError(f"{path}: no such file")
            if (locks := locks_of(path, job)) is None:
                raise InputError(f"{path}: not a locked file of any kind that keysift knows")
        except InputError as error:
            terminal.say(f"keysift: {error}")
            good = False
            continue
        for lock in locks:
            if as_json:
                format_ = find_format(lock.format)
                write_json(
                    "extracted", file=path, format=format_.shown_name, mode=format_.mode, hash=text_of(lock.line)
                )
            else:
                write_blocks([lock.line + b"\n"], output)
        for caveat in dict.fromkeys(text for lock in locks for text in (lock.note, lock.caveat) if text):
            terminal.say(f"{path}: {caveat}")
    return good
