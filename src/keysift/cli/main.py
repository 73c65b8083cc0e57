"""Runs one command, and turns its end into an exit status."""

from __future__ import annotations

import argparse
import contextlib
import os
import signal
import sys
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import NoReturn

from ..errors import InputError, KeysiftError
from ..events import Done, Outcome
from ..job import Job
from . import arguments, terminal
from .display import Display, JsonDisplay

ERROR = 255


def run() -> NoReturn:
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # NumPy would start a thread for each core, for nothing
    status = main(sys.argv[1:])
    for stream in (sys.stdout, sys.stderr):
        with contextlib.suppress(OSError):
            stream.flush()
    os._exit(status)  # a background compile need not be waited for


def main(words: Sequence[str]) -> int:
    try:
        status = _dispatch(arguments.parse(words))
        sys.stdout.flush()
        return status
    except KeysiftError as error:
        terminal.say(f"keysift: {error}")
    except (KeyboardInterrupt, BrokenPipeError):
        return int(Outcome.INTERRUPTED)
    except MemoryError:
        terminal.say("keysift: this machine ran out of memory")
    except OSError as error:
        terminal.say(f"keysift: {error.filename or 'standard output'}: {error.strerror}")
    return ERROR


def _dispatch(options: argparse.Namespace) -> int:
    """The imports wait until here, so that `--help` and a mistyped option answer at once."""
    command = options.words.pop(0) if options.words[:1] in (["crack"], ["doctor"]) else "crack"
    display = (JsonDisplay if options.json else Display)(quiet=options.quiet)
    if command == "doctor" or options.backend_info or options.benchmark:
        from . import devices

        if options.words:
            raise InputError(f"{options.words[0]}: doctor, -I and -b take no operands")
        settings = arguments.settings_of(options)
        if options.benchmark:
            return devices.run_benchmark(options.mode, settings, _cancelled_by_signals(), as_json=options.json)
        return devices.examine(options.mode, settings, as_json=options.json, test=command == "doctor")
    if options.show or options.left:
        from .listing import list_hashes

        return list_hashes(arguments.job_of(options), display, cracked=options.show)
    if options.keyspace:
        from ..api.cracking import keyspace

        print(keyspace(arguments.job_of(options, with_target=False)))
        return 0
    with contextlib.closing(display):
        return _crack(options, display)


def _crack(options: argparse.Namespace, display: Display) -> int:
    from ..api.cracking import crack
    from ..store import checkpoint

    path = Path(options.restore_file_path) if options.restore_file_path else None
    path = path or (None if options.session is None else checkpoint.path_of(options.session))
    restored = None
    if options.restore:
        if options.words or arguments.given(options, Job):
            raise InputError(
                "--restore takes the job from its checkpoint; only options for devices and output can change"
            )
        restored = checkpoint.read(path := path or checkpoint.latest_unnamed())
    job = restored.job if restored else arguments.job_of(options)
    settings = arguments.settings_of(options, restored.settings if restored else None)
    session = False if options.restore_disable else path or True
    status = ERROR
    events = crack(job, settings, session=session, restored=restored, cancelled=_cancelled_by_signals())
    with contextlib.closing(events):
        for event in events:
            display.show(event)
            if isinstance(event, Done):
                status = int(event.outcome)
    return status


def _cancelled_by_signals() -> threading.Event:
    """The first signal asks for a checkpoint and an orderly end; a second ends the process at once."""
    cancelled = threading.Event()

    def handle(*_: object) -> None:
        if cancelled.is_set():
            os._exit(int(Outcome.INTERRUPTED))
        cancelled.set()

    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        if (number := getattr(signal, name, None)) and (name != "SIGHUP" or signal.getsignal(number) != signal.SIG_IGN):
            signal.signal(number, handle)
    return cancelled
