"""The options `checkpoint` and `restore` of `keysift.crack` and `keysift.audit`."""

from __future__ import annotations

import dataclasses
from pathlib import Path
from typing import TypeVar

from ..auditing.request import Request
from ..errors import InputError
from ..inputs.candidates.rule_names import DATED
from ..job import Job
from . import arguments
from .arguments import File

Search = TypeVar("Search", Job, Request)

# The arguments that set the fields which have other names.
ARGUMENTS = {
    "operands": "wordlist, mask or grammar",
    "attack": "kind of attack",
    "mode": "format",
    "use_potfile": "potfile",
    "table_name": "table",
    "wordlists": "wordlist",
}


def checkpoint_path(checkpoint: File | None, restore: bool) -> Path | None:
    """Return the checkpoint's file, if the call is to have one."""
    if checkpoint is None and restore:
        raise InputError("restore needs the checkpoint to go on from")
    return None if checkpoint is None else Path(arguments.new_path("checkpoint", checkpoint)).absolute()


def as_restored(path: Path, began: Search, asked: Search) -> Search:
    """Return the search to go on with, and refuse one that differs from the checkpoint's.

    It has the caller's lists, of which a checkpoint has only the names. A tier of rules keeps its year.
    """
    before, now = _comparable(began), _comparable(asked)
    for name in before:
        if before[name] != now[name]:
            raise InputError(
                f"{path} goes on with the job as it began, so its {ARGUMENTS.get(name, name)} can't change"
            )
    rules = tuple(given if given == stored else stored for given, stored in zip(asked.rules, began.rules, strict=True))
    return dataclasses.replace(asked, rules=rules)


def _comparable(job: Job | Request) -> dict[str, object]:
    """Return the fields that a restore must repeat, in a form that is the same in every release and every year."""
    fields = {field.name: getattr(job, field.name) for field in dataclasses.fields(job) if field.name != "store"}
    fields["rules"] = [dated[1] if (dated := DATED.fullmatch(name)) else name for name in job.rules]
    if isinstance(job, Job):
        fields["charsets"] = {number: each for number, each in enumerate(job.charsets) if each is not None}
    return fields
