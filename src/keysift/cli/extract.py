"""The `extract` command."""

from __future__ import annotations

from ..errors import InputError
from ..job import Job, Output
from ..public.queries import extract
from . import terminal
from .display import write_json
from .listing import write_blocks


def print_hashes(job: Job, output: Output, *, as_json: bool) -> bool:
    """Print the hash lines of locked files, and return whether all were good. A bad file doesn't stop the others."""
    good = True
    for path in (job.target, *job.operands):
        try:
            locks = extract(path, keyfile=job.keyfile)
        except InputError as error:
            terminal.say(f"keysift: {error}")
            good = False
            continue
        for lock in locks:
            if as_json:
                write_json("extracted", file=path, format=lock.format, mode=lock.mode, hash=lock.hash)
            if output.outfile or not as_json:
                write_blocks([lock.hash.encode(errors="surrogateescape") + b"\n"], output)
        for note in dict.fromkeys(note for lock in locks for note in lock.notes):
            terminal.say(f"{path}: {note}")
    return good
