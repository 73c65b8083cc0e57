"""Drives keysift, hashcat and John through their command lines."""

from __future__ import annotations

import contextlib
import json
import re
import shutil
import sys
import tempfile
import uuid
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from .commands import Transcript, run

ANY = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789 !\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~"  # ?a
RUNNING, EXHAUSTED, CRACKED = 3, 5, 6  # in a status line
COMPILING = 300  # seconds for one of hashcat's kernels; those of LUKS take over a minute
JOHNS_UNITS = {"": 1, "K": 1e3, "M": 1e6, "G": 1e9}
NO_DRIVER_CACHE = {"CUDA_CACHE_DISABLE": "1", "POCL_KERNEL_CACHE": "0"}


@dataclass
class Measure:
    command: str
    wall: float  # from start to exit
    rate: float | None = None  # hashes a second
    cracking: float | None = None  # seconds, without loading and compiling
    found: int | None = None
    finished: bool = False  # it went through all its candidates
    details: dict = field(default_factory=dict)


def _objects(transcript: Transcript, key: str) -> list[dict]:
    """The JSON lines that have this key."""
    text = transcript.text.replace('"device_id": 0', '"device_id": ')  # hashcat pads it, which JSON forbids
    lines = re.findall(r'\{ ?"(?:event|session)".*\}', text)
    return [each for each in map(json.loads, lines) if key in each]


def _done(transcript: Transcript) -> dict:
    if not (events := _objects(transcript, "tested")):
        raise transcript.failure("no `done` event")
    return events[-1]


def _speed(status: dict) -> float:
    return sum(device["speed"] for device in status["devices"])


@dataclass
class Tool:
    name: str
    program: Sequence[str]
    folder: Path
    limit: float  # seconds for one command
    options: Sequence[str] = ()

    def run(self, *arguments: str, variables: dict[str, str] | None = None, until: str | None = None) -> Transcript:
        own = {"KEYSIFT_HOME": str(self.folder), "OMP_NUM_THREADS": "1"}
        limit = COMPILING if until else self.limit
        return run([*self.program, *arguments], self.folder, limit, own | (variables or {}), until)

    def spelled(self, arguments: Sequence[str]) -> str:
        return " ".join([self.name, *self.options, *arguments])


class Keysift(Tool):
    def __init__(self, folder: Path, limit: float, options: Sequence[str]) -> None:
        super().__init__("keysift", [sys.executable, "-m", "keysift"], folder, limit, options)

    def version(self) -> str:
        return self.run("--version").text.strip()

    def devices(self) -> list[dict]:
        keys = ("backend", "name", "driver", "units")
        found = _objects(self.run("-I", "--json"), "driver")
        return [{key: each[key] for key in keys} | {"vectors": each["details"].get("vectors")} for each in found]

    def _job(self, *arguments: str, variables: dict[str, str] | None = None) -> Transcript:
        return self.run("--potfile-disable", "--restore-disable", *self.options, *arguments, variables=variables)

    def job(self, *arguments: str, cold: bool = False, after_seconds: int = 0) -> Measure:
        """The rate is the pairs that it finished, from the first launch to the last.

        A cold job's kernel cache has only what the same job left there in `after_seconds`.
        """
        with tempfile.TemporaryDirectory() as empty:
            variables = NO_DRIVER_CACHE | {"KEYSIFT_CACHE": empty} if cold else {}
            if after_seconds:
                shorter = list(arguments)
                shorter[shorter.index("--runtime") + 1] = str(after_seconds)
                _done(self._job("--json", *shorter, variables=variables))
            done = _done(transcript := self._job("--json", *arguments, variables=variables))
        rate = done["tested"] / done["seconds"] if done["seconds"] else None
        finished, details = transcript.status in (0, 1), {"devices": done["devices"]}
        return Measure(
            self.spelled(arguments), transcript.wall, rate, done["seconds"], done["found"], finished, details
        )

    def running_speed(self, *arguments: str) -> Measure:
        """By its last status, which counts slow hashes that are under way."""
        transcript = self._job("--status", "--status-json", "--status-timer", "1", *arguments)
        if not (lines := [line for line in _objects(transcript, "session") if line["status"] == RUNNING]):
            raise transcript.failure("no status")
        return Measure(self.spelled(arguments), transcript.wall, _speed(lines[-1]))

    def benchmark(self, name: str, *options: str) -> Measure:
        arguments = ["-b", "-m", name, *options]
        transcript = self.run("--json", *self.options, *arguments)
        events = [event for event in _objects(transcript, "speed") if event["format"] == name]
        if not events or not events[0]["speed"]:
            raise transcript.failure("no speed")
        details = {key: events[0][key] for key in ("cost", "devices")}
        return Measure(self.spelled(arguments), transcript.wall, events[0]["speed"], details=details)

    def find_in_mask(self, name: str, hash_: str, password: str, *options: str) -> Measure:
        """Runs the kernel that `-b` times on the part of the mask that holds the password."""
        mask = ["-a", "3", "--markov-disable", "?a" * len(password)]
        per_unit = len(ANY) ** len(password) // int(self.run("--keyspace", *mask).text)
        number = sum(ANY.index(letter) * len(ANY) ** place for place, letter in enumerate(password))
        part = ["--skip", str(number // per_unit), "--limit", "1", "--specialise", "always", "--tune", "never"]
        return self.job("-m", name, hash_, *mask, *part, *options)


class Hashcat(Tool):
    def __init__(self, path: str, folder: Path, limit: float, backend: str) -> None:
        options = ["--hwmon-disable", f"--backend-ignore-{'opencl' if backend == 'cuda' else 'cuda'}"]
        super().__init__("hashcat", [path], folder, limit, options)

    def version(self) -> str:
        return f"hashcat {self.run('--version').text.strip()}"

    def _session(self, *arguments: str, **more) -> Transcript:
        return self.run(*self.options, "--session", uuid.uuid4().hex, *arguments, **more)

    def example(self, mode: int) -> dict:
        """The hash, password and mask that its `-b` uses, among other facts."""
        transcript = self.run("--hash-info", "--machine-readable", "--quiet", "-m", str(mode))
        facts = dict(re.findall(r'"(example_hash|example_pass|benchmark_mask)": "([^"]*)"', transcript.text))
        if len(facts) < 3:
            raise transcript.failure("no example")
        return facts

    def compile(self, *arguments: str) -> None:
        """Fills its kernel cache, with little of the card's memory and none of its time. `-b` is too quiet for it."""
        self._session("-n", "1", "--force", *arguments, until="Starting (self-test|autotune)")  # descrypt has no test

    def benchmark(self, mode: int) -> Measure:
        arguments = ["-b", "-m", str(mode)]
        transcript = self._session("--machine-readable", *arguments)
        rate = sum(map(int, re.findall(rf"\d+:{mode}:\d+:\d+:[\d.]+:(\d+)", transcript.text)))
        if not rate:
            raise transcript.failure("no speed")
        return Measure(self.spelled(arguments), transcript.wall, rate)

    def job(self, *arguments: str, cold: bool = False) -> Measure:
        """The rate is its own status line's, which leaves out its start and its tuning."""
        quiet = ["--potfile-disable", "--restore-disable", "--logfile-disable", "--status-json"]
        with self._without_cache() if cold else contextlib.nullcontext({}) as variables:
            transcript = self._session(*quiet, *arguments, variables=variables)
        if not (lines := _objects(transcript, "session")):
            raise transcript.failure("no status")
        last, began, ended = lines[-1], transcript.when("Finished autotune"), transcript.when('"session"')
        cracking = ended - began if began and ended else None
        found, finished = last["recovered_hashes"][0], last["status"] in (EXHAUSTED, CRACKED)
        details = {"progress": last["progress"]}
        return Measure(self.spelled(arguments), transcript.wall, _speed(last), cracking, found, finished, details)

    @contextlib.contextmanager
    def _without_cache(self) -> Iterator[dict[str, str]]:
        """An installed hashcat keeps kernels in the user's cache folder, and an unpacked one beside itself."""
        kernels = Path(self.program[0]).resolve().with_name("kernels")
        aside = kernels.rename(kernels.with_name(f"kernels.{uuid.uuid4().hex}")) if kernels.is_dir() else None
        try:
            with tempfile.TemporaryDirectory() as empty:
                yield NO_DRIVER_CACHE | {"XDG_CACHE_HOME": empty}
        finally:
            if aside:
                shutil.rmtree(kernels, ignore_errors=True)
                aside.rename(kernels)


class John(Tool):
    def __init__(self, path: str, folder: Path, limit: float) -> None:
        super().__init__("john", [path], folder, limit)

    def version(self) -> str:
        facts = re.findall(r"^(?:Version|Build): (.*)", self.run("--list=build-info").text, re.MULTILINE)
        return f"John {', '.join(fact.rstrip('-$') for fact in facts)}"

    def benchmark(self, name: str, seconds: float, *options: str) -> Measure:
        """Its figure for one salt, as ours is."""
        arguments = [f"--test={max(round(seconds), 1)}", f"--format={name}", *options]
        transcript = self.run(*arguments)
        if not (speed := re.search(r"^(?:Raw|Only one salt|Short):\s+([\d.]+)([KMG]?) c/s", transcript.text, re.M)):
            raise transcript.failure("no speed")
        rate = float(speed[1]) * JOHNS_UNITS[speed[2]]
        return Measure(self.spelled(arguments), transcript.wall, rate, details={"said": transcript.text})

    def example(self, name: str, number: int) -> tuple[str, str]:
        """The hash and the password of one of a format's self-tests."""
        row = self.run("--list=format-tests", f"--format={name}").text.splitlines()[number].split("\t")
        return row[2], row[3]

    def _session(self, *arguments: str) -> Transcript:
        with tempfile.TemporaryDirectory() as own:
            return self.run(f"--pot={own}/pot", f"--session={own}/session", "--no-log", *arguments)

    def running_speed(self, *arguments: str) -> Measure:
        """By its last status."""
        transcript = self._session("--skip-self-tests", *arguments)
        if not (speeds := re.findall(r" ([\d.]+)([KMG]?)c/s ", transcript.text)):
            raise transcript.failure("no speed")
        return Measure(self.spelled(arguments), transcript.wall, float(speeds[-1][0]) * JOHNS_UNITS[speeds[-1][1]])

    def job(self, *arguments: str) -> Measure:
        transcript = self._session(*arguments)
        if not (status := re.findall(r"^(\d+)g \d+:\d\d:\d\d:\d\d ", transcript.text, re.MULTILINE)):
            raise transcript.failure("no status")
        finished = "Session completed" in transcript.text
        return Measure(self.spelled(arguments), transcript.wall, found=int(status[-1]), finished=finished)
