"""Turns a command line into a job, its settings and its output, refusing options that don't go together."""

from __future__ import annotations

import argparse
import dataclasses
import os
from collections.abc import Sequence
from typing import Any

from ..errors import InputError
from ..inputs.candidates.kinds import KINDS, NO_OPERAND, numbers_taking, with_default_mask
from ..job import Job, Output, Settings
from . import modes, terminal
from .failures import TRACEBACK_OPTION
from .hashcat_options import written_out
from .options import WORKLOAD_MS, charsets_of
from .parser import Parser


def parse(parser: Parser, arguments: Sequence[str]) -> argparse.Namespace:
    """Return the main parser's options, with their `task`, which is one of `modes.MODES`."""
    options = parser.read(list(written_out(arguments, parser.valued, [*parser.flags.values(), TRACEBACK_OPTION])))
    charsets = charsets_of(options)
    options.charsets = charsets if any(each is not None for each in charsets) else None
    options.task = modes.mode_of(parser, options)
    if options.words and options.words[0] in modes.COMMANDS:
        del options.words[0]
    notes = [*modes.check(parser, options, options.task), *_overridden(options)]
    options.increment_inverse = options.increment_inverse or (options.increment or 0) > 1 or None
    options.increment = bool(options.increment or options.increment_inverse) or None
    _refuse_conflicts(options)
    _refuse_spoiling_inputs(options)
    if notes and not options.quiet:
        terminal.say(f"Note: {'; '.join(notes)}.")
    return options


def _refuse_conflicts(options: argparse.Namespace) -> None:
    task, fields = options.task, set(options.fields or ())
    listing, looping = task in modes.LISTING, numbers_taking("--loopback")
    can_loop = (options.attack or Job.attack) in looping and options.rules
    for wrong, message in (
        (listing and options.use_potfile is False, "--show and --left read the potfile, so not with --potfile-disable"),
        (listing and fields - {1, 2, 3}, "--outfile-format 4, 5 and 6 are known only while cracking"),
        (task in ("left", "extract") and fields - {1}, "there are no passwords, so --outfile-format can only be 1"),
        (task == "stdout" and fields - {1, 2}, "--stdout prints raw candidates, so not with this --outfile-format"),
        (task == "crack" and options.remove_seconds and not options.remove, "--remove-timer needs --remove"),
        (options.debug_file and not options.debug_mode, "--debug-file needs --debug-mode"),
        (options.debug_mode and not options.rules, "--debug-mode needs rules (-r)"),
        (options.loopback and not can_loop, f"--loopback needs -a {', '.join(map(str, looping))} and rules (-r)"),
        (options.json and (options.status_json or options.machine_readable), "--json has standard output to itself"),
    ):
        if wrong:
            raise InputError(message)
    if task == "crack":
        refuse_lost_fields(options)


def refuse_lost_fields(options: argparse.Namespace) -> None:
    """Refuse the fields of `--outfile-format` that no line would hold."""
    if set(options.fields or ()) - {1, 2, 3} and (options.outfile_json or (options.json and not options.outfile)):
        other = "--outfile-json" if options.outfile_json else "--json without -o"
        raise InputError(f"--outfile-format 4, 5 and 6 don't go with {other}, which has no such fields")


def _overridden(options: argparse.Namespace) -> list[str]:
    """Return a note for each option that the mode could use, but that another option leaves without effect."""
    cracking, searching = options.task == "crack", options.task in modes.SEARCHING
    wordless = any(kind.number == options.attack and kind.wordlists == NO_OPERAND for kind in KINDS)
    checkpoint_unused = options.restore_disable and options.restore_file_path
    pairs = (
        (searching and options.status_json and options.machine_readable, "--machine-readable", "--status-json"),
        (searching and options.workload_profile and options.launch_ms, "--workload-profile", "--launch-ms"),
        (cracking and checkpoint_unused, "--restore-file-path", "--restore-disable"),
        (cracking and options.use_potfile is False and options.potfile, "--potfile-path", "--potfile-disable"),
        (
            options.task in modes.GUESSING and wordless and options.hex_wordlist,
            "--hex-wordlist",
            f"-a {options.attack}",
        ),
        (options.identify and options.words[1:], "an operand after the first", "--identify"),
    )
    return [f"{option} has no effect with {other}" for applies, option, other in pairs if applies]


def _refuse_spoiling_inputs(options: argparse.Namespace) -> None:
    read = [*options.words, *(options.rules or ()), options.keyfile, *(options.charsets or ())]
    _refuse_shared_file("-o", options.outfile, read)
    _refuse_shared_file("--debug-file", options.debug_file, read)
    _refuse_shared_file("--potfile-path", options.potfile, options.words[:1] * (options.task not in modes.LISTING))
    written = [options.outfile, options.debug_file, options.potfile]
    _refuse_shared_file("--restore-file-path", options.restore_file_path, written, exists=False)


def _refuse_shared_file(option: str, path: str | None, others: Sequence[str | None], *, exists: bool = True) -> None:
    """Refuse to write to a file that the job has another use for."""
    if path and any(other and _same_file(path, other, exists=exists) for other in others):
        raise InputError(f"{option} {path}: the job uses that file already; name another")


def _same_file(one: str, other: str, *, exists: bool) -> bool:
    """Return whether two paths name one file. Unless the file has to exist, equal names are enough."""
    if os.path.isfile(one) and os.path.isfile(other):
        return os.path.samefile(one, other)
    return not exists and os.path.realpath(one) == os.path.realpath(other)


def given(options: argparse.Namespace, kind: type) -> dict[str, Any]:
    """Return the fields of `kind` that the command line sets."""
    values = {field.name: getattr(options, field.name, None) for field in dataclasses.fields(kind)}
    return {name: tuple(v) if isinstance(v, list) else v for name, v in values.items() if v is not None}


def job_of(options: argparse.Namespace, *, with_target: bool = True) -> Job:
    """Return the job that the options describe. With `with_target`, the first operand is its target."""
    words = list(options.words)
    if with_target and not words:
        raise InputError("name a file of hashes and a wordlist, or run keysift audit FILE (keysift --help says more)")
    return with_default_mask(Job(words.pop(0) if with_target else "", tuple(words), **given(options, Job)))


def output_of(options: argparse.Namespace) -> Output:
    return Output(**given(options, Output))


def settings_of(options: argparse.Namespace, saved: Settings | None = None) -> Settings:
    """Return the settings that the options give, on top of those that a checkpoint saved."""
    if options.backend in (options.ignored_backends or ()):
        raise InputError("--backend names a back end that is ignored")
    values = given(options, Settings)
    if options.workload_profile:
        values.setdefault("launch_ms", WORKLOAD_MS[options.workload_profile])
    if values.keys() & {"backend", "devices", "device_kinds"}:  # a new choice of devices replaces the whole saved one
        names = ("backend", "devices", "device_kinds", "ignored_backends", "cuda_arch", "vector_width", "work_group")
        values = {name: getattr(Settings, name) for name in names} | values
    return dataclasses.replace(saved or Settings(), **values)
