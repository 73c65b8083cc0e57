"""Runs a command under a time limit, and notes when it said what."""

from __future__ import annotations

import os
import re
import signal
import subprocess
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

_enders: set[Callable[[], None]] = set()  # one for each command that runs
_ending = threading.Event()


class Failed(Exception):
    """One measurement is lost. The others go on."""


@dataclass
class Transcript:
    command: Sequence[str]
    chunks: list[tuple[float, str]]  # standard output and error, by seconds since the start
    wall: float
    status: int

    @property
    def text(self) -> str:
        return "".join(chunk for _, chunk in self.chunks)

    def when(self, words: str) -> float | None:
        return next((moment for moment, chunk in self.chunks if words in chunk), None)

    def failure(self, what: str) -> Failed:
        return Failed(f"{what}; status {self.status} after {self.wall:.0f} s: {' '.join(self.text.split())[-400:]}")


def end_all() -> None:
    """Ends every command, now and from now on. One that was left on a card would halve whatever is measured next."""
    _ending.set()
    for end in _enders.copy():
        end()


def run(
    command: Sequence[str], folder: Path, limit: float, variables: Mapping[str, str] = {}, until: str | None = None
) -> Transcript:
    """The command and its children are ended after `limit` seconds, or once it prints a match of `until`."""
    start, chunks = time.perf_counter(), []
    process = subprocess.Popen(
        command,
        cwd=folder,
        env={**os.environ, **variables},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        start_new_session=True,
    )

    def end() -> None:
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGKILL)

    _enders.add(end)
    timer = threading.Timer(0 if _ending.is_set() else limit, end)
    timer.start()
    try:
        with process.stdout as output:
            while chunk := output.read1().decode(errors="replace"):
                chunks.append((time.perf_counter() - start, chunk))
                if until and re.search(until, chunk):
                    end()
        process.wait()
        return Transcript(command, chunks, time.perf_counter() - start, process.returncode)
    finally:
        timer.cancel()
        _enders.remove(end)
        end()
