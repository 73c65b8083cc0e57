"""`--show` and `--left`."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..api.targets import Targets
from ..errors import InputError
from ..job import Job
from ..store.potfile import spell
from . import terminal
from .display import Display, JsonDisplay, text_of, write_json


def list_hashes(job: Job, display: Display, *, cracked: bool) -> int:
    """In the order of the input: each hash once, or with `--username` once for each account."""
    if not job.use_potfile:
        raise InputError("--show and --left read the potfile, so they can't go with --potfile-disable")
    targets = Targets(job, display.say)
    hashes = targets.hashes
    for skipped in hashes.skipped:
        display.show(skipped)
    display.report_skipped()

    wanted: NDArray[Any] = np.flatnonzero(targets.findings.found == cracked)
    by_account = job.username and not isinstance(display, JsonDisplay) and hashes.entry_accounts is not None
    if by_account:
        entries = np.flatnonzero(targets.findings.found[hashes.entry_targets] == cracked)
        entries = entries[np.argsort(hashes.entry_lines[entries], kind="stable")]
        wanted = hashes.entry_targets[entries]
    else:
        entries = wanted = wanted[np.argsort(hashes.first_lines[wanted], kind="stable")]

    for entry, target in zip(entries.tolist(), wanted.tolist(), strict=True):
        found = targets.shown(target) if cracked else None
        if isinstance(display, JsonDisplay) and found:
            display.found(found)
        elif isinstance(display, JsonDisplay):
            accounts = list(map(text_of, hashes.accounts(target)))
            write_json("left", False, hash=text_of(hashes.hashes.item(target)), accounts=accounts)
        else:
            account = hashes.entry_accounts.item(entry) + b":" if by_account and hashes.entry_accounts else b""
            terminal.write_result(
                account + (found.canonical + b":" + spell(found.password) if found else hashes.canonical(target))
            )
    return 0
