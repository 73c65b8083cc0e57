"""Runs one program on a list of hashes, and returns when each password fell."""

from __future__ import annotations

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import time
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

import zxcvbn

POLL = 0.1  # seconds


@dataclass
class Curve:
    """The finds of one run. `seconds` and `guesses` have an entry for each, and are sorted."""

    name: str
    hashes: int
    seconds: list[float]
    guesses: list[int]
    all_seconds: float
    all_guesses: int
    steps: dict[str, int] = field(default_factory=dict)


def _zxcvbn_with(ranked: list[str]) -> Path:
    """Return a folder with a copy of zxcvbn that has this ranked list. keysift's child processes then get it too."""
    copy = shutil.copytree(Path(zxcvbn.__file__).parent, Path("packages/zxcvbn").absolute(), dirs_exist_ok=True)
    with open(copy / "frequency_lists.py", "a", encoding="utf-8") as lists:
        print(f"\nFREQUENCY_LISTS['passwords'] = {ranked!a}", file=lists)
    return copy.parent


def audit(name: str, source: Path, count: int, options: list[str], *, cpu_time: bool) -> Curve:
    """Audit the file `hashes` with the keysift in `source`, whose ranked list is the file `ranked`."""
    script, clock = Path(__file__).with_name("traced_audit.py"), "cpu" if cpu_time else "wall"
    command = [sys.executable, str(script), "log", clock, "audit", "hashes", *options]
    command += ["--potfile-disable", "--restore-disable", "--quiet"]
    packages = _zxcvbn_with(Path("ranked").read_text(encoding="utf-8").splitlines())
    path = [source, packages, *filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep))]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, path))}
    process = subprocess.run(command, env=environment, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    if process.returncode:
        sys.exit(f"keysift ended with {process.returncode}: {process.stderr}")
    rows = [json.loads(line) for line in Path("log").read_text().splitlines()]
    finds = [row for row in rows if row[2]]  # a find has a step
    seconds, guesses = (sorted(row[column] for row in finds) for column in (0, 1))
    steps = dict(Counter(step for *_, step in finds).most_common())
    return Curve(name, count, seconds, guesses, rows[-1][0], max(row[1] for row in rows), steps)


def _cpu_seconds(process: int) -> float:
    user, system = Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()[11:13]
    return (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def john(name: str, program: Path, count: int, format_: str, seconds: float) -> Curve:
    """Give John's default run so many seconds of CPU time on the file `hashes`, on one thread."""
    Path("john.conf").write_text(
        f'.include "{program.with_name("john.conf")}"\n[Local:Options]\nStatusShowCandidates = Y\nIdle = N\n'
    )
    command = [str(program), "--config=john.conf", f"--format={format_}", "--pot=pot", "--session=run", "hashes"]
    times: list[float] = []
    spent, guesses = 0.0, 0
    with subprocess.Popen(
        command,
        env=os.environ | {"OMP_NUM_THREADS": "1"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
    ) as process:
        assert process.stderr is not None
        for line in process.stderr:  # asks for a status each time that it has read one
            if status := re.match(r"(\d+)g (\d+)p ", line):
                spent, guesses = _cpu_seconds(process.pid), int(status[2])
                times += [spent] * (int(status[1]) - len(times))
            if spent >= seconds:
                process.terminate()
                process.communicate()
                break
            if status or line.startswith("Proceeding with wordlist"):
                time.sleep(POLL)
                process.send_signal(signal.SIGUSR1)
    numbers = sorted(map(int, re.findall(r"Cracked .* as candidate #(\d+)", Path("run.log").read_text())))
    return Curve(name, count, times, numbers[: len(times)], spent, guesses)
