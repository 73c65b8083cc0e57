"""Runs one command, and turns its end into an exit status."""

from __future__ import annotations

import argparse
import contextlib
import io
import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

from ..errors import InputError, StorageError
from ..events import Done, Outcome
from ..inputs.candidates.kinds import kind_of
from ..job import Job, Output
from ..system.shell import END_OF_INPUT
from . import arguments, commands, failures, status, terminal
from .display import Display, JsonDisplay, Style
from .options import crack_parser
from .signals import ReaderStuck, controlled_by_signals, interactive_controls

ERROR = 255


def run() -> NoReturn:
    """Prepare the process, run its command line, and exit."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # NumPy would start a thread for each core, for nothing
    sys.setswitchinterval(0.0005)  # a launch needs the GIL several times, also while a kernel is being traced
    _prepare_streams()
    if "_ARGCOMPLETE" in os.environ:
        _complete()
    exit_status = main(sys.argv[1:])
    for stream in (sys.stdout, sys.stderr):
        if exit_status == ERROR or not terminal.is_blocked(stream):  # a command that ends well has flushed
            with contextlib.suppress(OSError):
                stream.flush()
    os._exit(exit_status)  # a background compile need not be waited for


def _prepare_streams() -> None:
    """Make a closed stream discard what it is given, and a character that the locale lacks become an escape."""
    if sys.stdout is not None and isinstance(sys.stdout.buffer, io.RawIOBase):  # `python -u` ignores a short write
        sys.stdout = open(sys.stdout.fileno(), "w", buffering=1, encoding=sys.stdout.encoding, closefd=False)  # noqa: SIM115
    for name in ("stdout", "stderr"):
        if (stream := getattr(sys, name)) is None:
            setattr(sys, name, stream := open(os.devnull, "w"))  # noqa: SIM115
        stream.reconfigure(errors="backslashreplace")


def _complete() -> None:
    """Answer a shell's request for completions."""
    from argcomplete import autocomplete

    parser = crack_parser()
    command, _ = commands.split(os.environ.get("COMP_LINE", "").split()[1:], parser.valued)
    autocomplete(command.load().parser() if command else parser)


def main(words: Sequence[str]) -> int:
    """Run a command line, explain any error, and return the exit status."""
    try:
        parser = crack_parser()
        command, rest = commands.split(words, parser.valued)
        exit_status = command.load().main(rest) if command else _dispatch(arguments.parse(parser, rest))
        sys.stdout.flush()
        return exit_status
    except ReaderStuck as stuck:
        if not terminal.is_blocked(sys.stderr):
            terminal.say("keysift: standard output is incomplete, as nothing reads it")
        return int(stuck.outcome)
    except (KeyboardInterrupt, BrokenPipeError):
        return int(Outcome.INTERRUPTED)
    except Exception as error:  # Python's own status, 1, would read as "exhausted"
        failures.report(error, words)
        return ERROR


def _dispatch(options: argparse.Namespace) -> int:
    """Run the mode that the options ask for.

    The imports wait until here, so that `--help` and a mistyped option answer at once.
    """
    if options.completion:
        from argcomplete import shellcode

        print(shellcode(["keysift"], shell=options.completion))
        return 0
    if options.task == "doctor" or options.backend_info or options.benchmark or options.hash_info:
        return _describe(options, doctor=options.task == "doctor")
    if options.task == "extract":
        from .extract import print_hashes

        if not options.words:
            raise InputError("extract needs one or more locked files")
        good = print_hashes(arguments.job_of(options), arguments.output_of(options), as_json=options.json)
        return 0 if good else ERROR
    if options.speed_only or options.progress_only:
        from .estimates import print_estimate

        job, settings = arguments.job_of(options), arguments.settings_of(options)
        layout = "json" if options.json else "columns" if options.machine_readable else "text"
        return print_estimate(job, settings, controlled_by_signals(), progress=options.progress_only, layout=layout)
    if options.keyspace or options.total_candidates or options.stdout:
        return _candidates(arguments.job_of(options, with_target=False), options)
    if options.show or options.left or options.identify:
        from . import listing

        job = arguments.job_of(options)
        display = _display(job, arguments.output_of(options), options)
        if options.identify:
            return listing.identify(job, display, for_machines=options.machine_readable)
        return listing.list_hashes(job, display, cracked=options.show)
    return _crack(options)


def _describe(options: argparse.Namespace, *, doctor: bool) -> int:
    """Run a mode that takes no operands: `doctor`, `-I`, `-b` or `--hash-info`."""
    from ..formats.recipes.custom import named_formats
    from . import devices, listing

    if options.words:
        raise InputError(f"{options.words[0]}: doctor, -I, -b and --hash-info take no operands")
    named = named_formats(options.mode, options.recipe) if doctor or not options.backend_info else ()
    if options.hash_info:
        return listing.describe_formats(named, as_json=options.json, for_machines=options.machine_readable)
    settings = arguments.settings_of(options)
    if options.benchmark:
        layout = {"as_json": options.json, "for_machines": options.machine_readable}
        chosen = devices.between_modes(named, options.benchmark_min, options.benchmark_max)
        return devices.run_benchmark(chosen, settings, controlled_by_signals(), **layout)
    if options.machine_readable:
        return devices.list_for_machines(settings)
    return devices.examine(named, settings, as_json=options.json, test=doctor)


def _candidates(job: Job, options: argparse.Namespace) -> int:
    """Print the candidates for `--stdout`, or their number for `--keyspace` and `--total-candidates`."""
    from ..attacks.output import lines
    from ..inputs.candidates.attack import load_attack
    from .listing import write_candidates

    attack, _ = load_attack(job, "", terminal.say)
    if options.stdout:
        return write_candidates(lines(attack, job.skip, job.stop), arguments.output_of(options), options.runtime)
    if options.keyspace:
        print(attack.keyspace())  # with --json too, where scripts have always read this number
    else:
        print(sum(window.size for window in attack.windows(0)))
    return 0


def _display(job: Job, output: Output, options: argparse.Namespace) -> Display:
    style = Style(bool(options.quiet), bool(options.status), options.status_timer or Style.status_seconds)
    if options.status_json:
        style.status_for_scripts = lambda event: status.as_json(event, job, options.session or "keysift")
    elif options.machine_readable:
        style.status_for_scripts = status.as_columns
    return (JsonDisplay if options.json else Display)(job, output, style)


def _crack(options: argparse.Namespace) -> int:
    """Run or restore a job, and return its exit status."""
    from ..jobs.crack_job import crack
    from ..store import checkpoint

    path = Path(options.restore_file_path) if options.restore_file_path else None
    path = path or (None if options.session is None else checkpoint.path_of(options.session))
    restored = None
    if options.restore:
        if options.words:
            raise InputError("--restore takes the job from its checkpoint; only devices and the display can change")
        from ..rainbow.sessions import table_of

        path = path or checkpoint.latest_unnamed()
        if not path.exists() and not options.restore_file_path and (unfinished := table_of(options.session)):
            from . import table

            return table.restore(unfinished, options)
        if not path.exists() and not options.restore_file_path:
            _refuse_audit(options.session)
        restored = checkpoint.read(path)
    job = restored.job if restored else arguments.job_of(options)
    output = restored.output if restored else arguments.output_of(options)
    settings = arguments.settings_of(options, restored.settings if restored else None)
    if sys.__stdout__ is None and output.remove and not job.use_potfile and not output.outfile:
        raise InputError("--remove would lose the passwords: standard output is closed, and there is no potfile or -o")
    session = False if options.restore_disable else path or True
    display, exit_status = _display(job, output, options), ERROR
    kind = kind_of(job)
    takes_typed_words = not job.operands and "-" in kind.wordlists_of(job) and not kind.pairs_words_with_hashes
    if takes_typed_words and os.path.exists(job.target) and os.isatty(0):
        terminal.say(
            f"No wordlist is named, so type words, and end with {END_OF_INPUT}. `keysift audit` chooses its own."
        )
    with interactive_controls(display, reads_input=not job.operands or "-" in (job.target, *job.operands)) as controls:
        events = crack(
            job,
            settings,
            output,
            session=session,
            restored=restored,
            controls=controls,
            cluster=options.cluster,
            flush=display.flush,
        )
        with contextlib.closing(events):
            for event in events:
                display.show(event)
                if isinstance(event, Done):
                    exit_status = int(event.outcome)
    return exit_status


def _refuse_audit(session: str | None) -> None:
    """Refuse a restore that has no checkpoint, if it was meant for an audit."""
    from ..auditing import state

    if session and state.path_of(session).exists():
        raise InputError(f"--session {session} is an audit; go on with it by keysift audit --restore")
    if not session:
        with contextlib.suppress(StorageError):
            state.latest()
            raise InputError("no job has left a checkpoint; an audit goes on by keysift audit --restore")
