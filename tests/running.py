"""Runs keysift as its users do: in this process, or as a command."""

import base64
import contextlib
import hashlib
import json
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

from keysift.engine.work.scheduler import Scheduler
from keysift.events import Controls, Done, Found, Loaded, Notice, Skipped, Status
from keysift.job import Job, Settings
from keysift.jobs.crack_job import crack as crack_job
from keysift.store import checkpoint

COMMAND = [sys.executable, "-m", "keysift"]


def md5(word):
    return hashlib.md5(word).hexdigest()


def vbulletin(word, salt):
    return md5(md5(word).encode() + salt).encode() + b":" + salt


def pbkdf2_line(word, salt, rounds):
    key = hashlib.pbkdf2_hmac("sha256", word, salt, rounds)
    return b"sha256:%d:%b:%b" % (rounds, base64.b64encode(salt), base64.b64encode(key))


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


def _collect(job, settings, until=None, **options):
    events, controls = [], Controls()
    with contextlib.closing(crack_job(job, settings, controls=controls, **options)) as stream:
        for event in stream:
            events += [event, *event.known()] if isinstance(event, Loaded) else [event]
            if until and isinstance(event, Status) and event.devices and until(event):
                controls.cancelled.set()
    return Result(events)


def crack(target, *operands, machine=None, session=False, until=None, **options):
    """The options are the fields of Job and Settings. By default it runs on the CPU, without a potfile.

    It is interrupted at the first status that `until` accepts.
    """
    options = {"backend": "cpu", "use_potfile": False} | options
    job = Job(target, operands, **{name: options.pop(name) for name in Job.__annotations__ if name in options})
    return _collect(job, Settings(**options), until, session=session, machine=machine)


def begin(target, *operands, **options):
    """Start a job as `crack` does, and stop it with at most one small tile done, however the threads take turns."""
    take, tiles = Scheduler.take, iter([True])
    with mock.patch.object(Scheduler, "take", lambda *a, **k: take(*a, **k) if next(tiles, False) else None):
        return crack(target, *operands, runtime=1e-3, threads=1, **options)


def restore(path, until=None, **settings):
    saved = checkpoint.read(path)
    return _collect(saved.job, Settings(**{"backend": "cpu"} | settings), until, session=path, restored=saved)


def command(*arguments, status=None, **options):
    """Gives the finished process, with `events` if it printed JSON. It must end in `status`, with no traceback."""
    options.setdefault("input", b"")
    process = subprocess.run([*COMMAND, *map(str, arguments)], capture_output=True, timeout=600, **options)
    process.errors = process.stderr.decode(errors="replace")
    assert "Traceback" not in process.errors, process.errors
    assert status in (None, process.returncode), process.errors
    process.events = [json.loads(line) for line in process.stdout.splitlines()] if "--json" in arguments else []
    return process
