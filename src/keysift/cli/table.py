"""`keysift table`: builds, searches and describes rainbow tables."""

from __future__ import annotations

import argparse
import dataclasses
import os
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from ..errors import InputError
from ..job import Job, Output
from . import arguments, terminal
from .parser import Parser
from .table_options import SECTIONS, overview, parser_for

if TYPE_CHECKING:
    from ..rainbow.plan import Plan
    from ..rainbow.runner import RunContext
from .modes import CHARSETS
from .options import charsets_of

OF_THE_PLAN = ("mode", "coverage", "chain_length", "hex_charset", *CHARSETS.split())


def parser() -> Parser:
    typed = os.environ.get("COMP_LINE", "").split()
    return next((parser_for(word) for word in typed if word in SECTIONS), overview())


def main(words: Sequence[str]) -> int:
    valued = {option for verb in SECTIONS for option in parser_for(verb).valued}
    for at, word in enumerate(words):
        if word in SECTIONS and not (at and words[at - 1] in valued):
            options = parser_for(word).read([*words[:at], *words[at + 1 :]])
            return {"build": _build, "lookup": _lookup, "info": _info}[word](options)
    overview().parse_known_args(words)  # for --help
    raise InputError("table needs one of build, lookup and info (keysift table --help describes them)")


def restore(path: str, options: argparse.Namespace) -> int:
    """For a plain `keysift --restore` whose session is a build's."""
    if options.status_json or options.machine_readable:
        raise InputError(f"{path} is a table's build, which has no --status-json or --machine-readable; use --json")
    for option, value in (("--cluster", options.cluster), ("--restore-disable", options.restore_disable)):
        if value:
            raise InputError(f"{path} is a table's build, which has no {option}")
    return _run_build(path, None, options)


def _build(options: argparse.Namespace) -> int:
    from ..rainbow import sessions
    from ..rainbow.partial_table import folder_of

    if options.restore and not options.words:
        if any(getattr(options, name) is not None for name in OF_THE_PLAN):
            raise InputError("--restore takes the table's plan from the unfinished build; give all of it, or none")
        if (path := options.table or sessions.table_of(options.session)) is None:
            raise InputError("--restore: no unfinished table is known under that session; name its file with -o")
        return _run_build(path, None, options, dry_run=bool(options.dry_run))
    if options.mode is None or not (options.table or options.dry_run) or len(options.words) != 1:
        raise InputError("table build needs -m MODE, -o FILE and one mask (keysift table build --help)")
    path, plan = options.table or "the table", _plan(options)
    if options.restore and not folder_of(path).exists() and not os.path.exists(path):
        raise InputError(f"{folder_of(path)}: there is no unfinished table to restore")
    return _run_build(path, plan, options, dry_run=bool(options.dry_run))


def _plan(options: argparse.Namespace) -> Plan:
    from ..inputs.candidates.masks import Masks
    from ..rainbow.keyspace import Keyspace
    from ..rainbow.plan import COVERAGE, Plan

    charsets = charsets_of(options)
    job = Job(charsets=charsets, hex_charset=bool(options.hex_charset))
    if len(masks := Masks(options.words, job, "", terminal.say).masks) != 1:
        raise InputError(f"{options.words[0]}: it has {len(masks):,} masks, and a table is for one")
    given = [f"-{n} {charset}" for n, charset in enumerate(charsets, 1) if charset is not None]
    written = " ".join([*["--hex-charset"] * job.hex_charset, *given, *options.words])
    return Plan.choose(Keyspace.of(options.mode, masks[0]), written, options.coverage or COVERAGE, options.chain_length)


def _run_build(path: str, plan: Plan | None, options: argparse.Namespace, *, dry_run: bool = False) -> int:
    from ..rainbow.builder import build, forecast

    if dry_run:
        options.quiet = options.quiet and options.json  # the forecast is the result here, and no remark
        return _run(Job(), Output(), options, lambda context: forecast(path, plan, context))
    return _run(Job(), Output(), options, lambda context: build(path, plan, context, options.session))


def _lookup(options: argparse.Namespace) -> int:
    from ..rainbow.lookup import look_up

    if len(options.words) != 2:
        raise InputError("table lookup needs the table's FILE, then a TARGET (keysift table lookup --help)")
    if 4 in (options.fields or ()):
        raise InputError("--outfile-format 4: a table's passwords have no candidate's number")
    arguments.refuse_lost_fields(options)
    path = options.words.pop(0)
    job, output = arguments.job_of(options), arguments.output_of(options)
    return _run(job, output, options, lambda context: look_up(path, job, output, context))


def _run(job: Job, output: Output, options: argparse.Namespace, work: Callable[[RunContext], None]) -> int:
    from ..rainbow.runner import RunContext
    from .display import Style
    from .signals import interactive_controls
    from .table_display import JsonTableDisplay, TableDisplay

    style = Style(bool(options.quiet), bool(options.status), options.status_timer or Style.status_seconds)
    display: TableDisplay = (JsonTableDisplay if options.json else TableDisplay)(job, output, style)
    settings = arguments.settings_of(options)
    with interactive_controls(display, reads_input=job.target == "-") as controls:
        work(RunContext(settings, display.show, controls))
    assert display.exit_status is not None
    return display.exit_status


def _info(options: argparse.Namespace) -> int:
    from ..rainbow.table_file import TableFile
    from .display import write_json
    from .table_display import described

    if len(options.words) != 1:
        raise InputError("table info needs one table's FILE")
    file = TableFile(options.words[0])
    if options.verify:
        file.verify()
    description = file.layout.describe(file.path)
    if options.json:
        write_json("table", **dataclasses.asdict(description))
    else:
        print(terminal.safe(described(description)) + " Every block matches its checksum." * bool(options.verify))
    return 0
