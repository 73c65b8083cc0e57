"""What can be printed without a search: `--show`, `--left`, `--identify`, `--hash-info` and `--stdout`."""

from __future__ import annotations

import itertools
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..events import Outcome, text_of
from ..formats.definition import Format
from ..formats.installed import installation, installed
from ..inputs.accounts.hashlist import HashList
from ..job import Job, Output
from ..jobs.targets import EVENTS_AT_ONCE, Targets
from ..public.queries import formats_of
from ..store.appended_file import AppendedFile
from ..store.results import ResultFormatter
from . import machine_readable, terminal
from .display import Display, JsonDisplay, found_json, write_json


def write_blocks(blocks: Iterable[bytes], output: Output) -> None:
    """Write blocks of whole lines to the output file, or else to standard output."""
    file = AppendedFile(Path(output.outfile), "the output file").prepare() if output.outfile else None
    for block in blocks:
        if file is not None:
            file.append(block, durable=False)
        elif sys.stdout.isatty():
            sys.stdout.buffer.write("\n".join(map(terminal.safe, block.split(b"\n"))).encode())
        else:
            sys.stdout.buffer.write(block)


def write_candidates(blocks: Iterable[bytes], output: Output, runtime: float | None) -> int:
    """Write blocks until they end or `runtime` has passed since the first, and return the exit status."""
    exit_status = 0

    def in_time() -> Iterator[bytes]:
        nonlocal exit_status
        began = None
        for block in blocks:
            if runtime and began and time.monotonic() - began >= runtime:
                exit_status = int(Outcome.TIME_LIMIT)
                return
            began = began or time.monotonic()
            yield block

    write_blocks(in_time(), output)
    return exit_status


def _report_skipped(hashes: HashList, display: Display) -> None:
    for skipped in hashes.skipped:
        display.show(skipped)
    display.report_skipped()
    for note in hashes.notes:
        display.say(note)


def list_hashes(job: Job, display: Display, *, cracked: bool) -> int:
    """Print `--show` or `--left` in the input's order: each hash once, or with `--username` once for each account."""
    targets = Targets(job, display.say)
    hashes, wanted = targets.hashes, targets.showable() if cracked else ~targets.cracked
    _report_skipped(hashes, display)
    if display.output.outfile or not isinstance(display, JsonDisplay):
        batches = _batches(hashes, wanted, by_account=job.username)
        write_blocks((_lines(targets, *batch, display.speller, cracked) for batch in batches), display.output)
    if not isinstance(display, JsonDisplay):
        return 0
    for ids, _ in _batches(hashes, wanted, by_account=False):
        if cracked:
            sys.stdout.write("".join(map(found_json, targets.shown(ids))))
            continue
        for written, accounts in zip(hashes.hashes[ids], hashes.accounts_of(ids), strict=True):
            write_json("left", False, hash=text_of(written), accounts=list(map(text_of, accounts)))
    return 0


def _batches(
    hashes: HashList, wanted: NDArray[np.bool_], *, by_account: bool
) -> Iterator[tuple[NDArray[np.int32], Iterable[bytes | None]]]:
    """Yield batches of targets, with the account to print before each."""
    if by_account and hashes.entry_accounts is not None:
        entries = np.flatnonzero(wanted[hashes.entry_targets])
        entries = entries[np.argsort(hashes.entry_lines[entries], kind="stable")]
        ids, accounts = hashes.entry_targets[entries], hashes.entry_accounts[entries]
    else:
        chosen = np.flatnonzero(wanted).astype(np.int32)
        ids, accounts = chosen[np.argsort(hashes.first_lines[chosen], kind="stable")], None
    for first in range(0, len(ids), EVENTS_AT_ONCE):
        some = slice(first, first + EVENTS_AT_ONCE)
        yield ids[some], itertools.repeat(None) if accounts is None else accounts[some]


def _lines(
    targets: Targets, ids: NDArray[np.int32], accounts: Iterable[bytes | None], speller: ResultFormatter, cracked: bool
) -> bytes:
    if cracked:
        return b"\n".join([*map(speller.result, targets.shown(ids), accounts), b""])
    return b"\n".join([*map(speller.left, *targets.hashes.spellings(ids), accounts), b""])


def identify(job: Job, display: Display, *, for_machines: bool) -> int:
    """Print the formats that the job's hashes fit."""
    formats = formats_of(job, display.show, hints=True)
    display.report_skipped()
    if for_machines:
        print(*dict.fromkeys(machine_readable.mode_or_name(each.mode, each.format) for each in formats), sep="\n")
        return 0
    for each in formats:
        if isinstance(display, JsonDisplay):
            write_json("identified", format=each.format, mode=each.mode, hashes=each.hashes)
        else:
            mode, number = "" if each.mode is None else each.mode, terminal.count(each.hashes, "hash", "hashes")
            print(f"{mode:>6}  {each.format:<24}{number:>16}  {each.title}")
    return 0


def describe_formats(named: Sequence[Format], *, as_json: bool, for_machines: bool) -> int:
    """Print `--hash-info` for every format, or for those that are `named`."""
    formats = named or installed().formats
    for warning in installation().warnings:
        terminal.say(warning)
    if for_machines:
        print(machine_readable.hash_info(formats))
        return 0
    for format_ in formats:
        password_rules = format_.password_rules
        facts = {"mode": format_.mode, "title": format_.title, "slow": format_.slow}
        facts |= {
            "shortest_password": password_rules.shortest,
            "longest_password": password_rules.longest,
            "utf16": password_rules.utf16,
        }
        facts |= {"truncates": format_.truncates, "longest_salt": format_.longest_salt, "limits": format_.limits}
        password = machine_readable.EXAMPLE_PASSWORD[: password_rules.longest]
        facts |= {"example": text_of(format_.example), "example_password": password}
        if as_json:
            write_json("format", name=format_.name, **facts)
            continue
        print(format_.name)
        for name, value in facts.items():
            if value not in (None, ""):
                label, shown = name.replace("_", " ") + ":", ("no", "yes")[value] if isinstance(value, bool) else value
                print(f"  {label:<20}{shown}")
    return 0
