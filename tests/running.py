"""Runs keysift as its users do: in this process, or as a command."""

import contextlib
import hashlib
import json
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from keysift.api.cracking import crack as crack_job
from keysift.events import Done, Found, Notice, Skipped
from keysift.job import Job, Settings

COMMAND = [sys.executable, "-m", "keysift"]


def md5(word):
    return hashlib.md5(word).hexdigest()


def write(name, lines):
    """Lines are str or bytes. Tests run in a folder of their own."""
    Path(name).write_bytes(b"".join((line.encode() if isinstance(line, str) else line) + b"\n" for line in lines))
    return name


def write_words(name, words):
    """Any bytes can be words."""
    return write(name, (f"$HEX[{word.hex()}]" for word in words))


@dataclass
class Result:
    events: list

    def of(self, kind):
        return [event for event in self.events if isinstance(event, kind)]

    @property
    def passwords(self):
        return sorted(event.password for event in self.of(Found))

    @property
    def notices(self):
        return "\n".join(event.text for event in self.of(Notice))

    @property
    def skipped(self):
        return {event.line: event.reason for event in self.of(Skipped)}

    @property
    def done(self):
        return self.of(Done)[0]


def crack(target, *operands, machine=None, **options):
    """The options are the fields of Job and Settings. By default it runs on the CPU, without a potfile."""
    options = {"backend": "cpu", "use_potfile": False} | options
    job = Job(target, operands, **{name: options.pop(name) for name in Job.__annotations__ if name in options})
    with contextlib.closing(crack_job(job, Settings(**options), session=False, machine=machine)) as events:
        return Result(list(events))


def command(*arguments, status=None, **options):
    """Gives the finished process, with `events` if it printed JSON. It must end in `status`, with no traceback."""
    options.setdefault("input", b"")
    process = subprocess.run([*COMMAND, *map(str, arguments)], capture_output=True, timeout=600, **options)
    process.errors = process.stderr.decode(errors="replace")
    assert "Traceback" not in process.errors, process.errors
    assert status in (None, process.returncode), process.errors
    process.events = [json.loads(line) for line in process.stdout.splitlines()] if "--json" in arguments else []
    return process
