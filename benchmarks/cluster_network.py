#!/usr/bin/env python3
"""Runs jobs on eight workers across a slow network with faults, and measures what is lost and what is done twice.

    benchmarks/cluster_network.py [--words N] [FAULT...]

It needs Linux, iproute2 and util-linux, and root or user namespaces. All runs in new network, mount and process
namespaces, so the host's network is untouched and nothing outlives the script. It takes about six minutes.
Its status is 1 if a job hangs or fails, loses a password, or repeats too much, or if a worker doesn't come back.
The bound on repeats is the most that any worker held at once, for each worker that the fault reaches.
"""

from __future__ import annotations

import argparse
import json
import os
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

import bcrypt
from slow_network import SCRATCH, Network

WORKERS = [f"worker{number}" for number in range(8)]
DELAY, LOSS = 0.05, 0.01  # each way, between any two machines
COST, PLANTED_EVERY = 8, 20
HUNG = 300  # seconds
MOST_TWICE = 10.0  # seconds of work, for each worker that a fault reaches. A busy machine blurs this figure
KEYSIFT = "from keysift.cli.main import run; run()"
# A worker counts the guesses that it makes and that it holds, as the client never hears of those that a fault cuts off.
COUNTING = """
from keysift.cluster.range_queue import RangeQueue
def settle(self, tile, settle=RangeQueue.settle, **outcome):
    with open("guesses", "a") as file:
        print(tile.box.candidates, file=file)
    settle(self, tile, **outcome)
def add(self, range_, add=RangeQueue.add):
    add(self, range_)
    with open("held", "a") as file:
        print(sum(each.box.candidates for each in self._ranges.values()), file=file)
RangeQueue.settle, RangeQueue.add = settle, add
"""


class Cluster:
    """A scheduler and workers, each on a machine of its own. Their messages go to files in the current folder."""

    def __init__(self) -> None:
        self.network = Network(["scheduler", "client", *WORKERS], DELAY, LOSS)
        self.start("scheduler", "cluster", "init", "team", "--address", self.network.address("scheduler")).wait()
        self.scheduler = self.start("scheduler", "cluster", "serve", "team")
        wait_until(lambda: "listens" in Path("scheduler.log").read_text())
        for name in WORKERS:
            self.start(name, "cluster", "join", "team", "--backend=cpu", "--threads=1", prelude=COUNTING)

    def start(self, machine: str, *words: str, prelude: str = "") -> subprocess.Popen[bytes]:
        command = self.network.on(machine, sys.executable, "-c", prelude + KEYSIFT, *words)
        with open(f"{machine}.log", "w") as log:
            return subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log)

    def is_whole(self) -> bool:
        said = Path("scheduler.log").read_text()
        return said.count("has joined") - said.count("has left") == len(WORKERS)

    def partition(self, machines: list[str], seconds: float) -> None:
        self.network.cut_off = frozenset(machines)
        time.sleep(seconds)
        self.network.cut_off = frozenset()

    def restart_scheduler(self, seconds: float) -> None:
        self.scheduler.kill()
        time.sleep(seconds)
        self.scheduler = self.start("scheduler", "cluster", "serve", "team")


# Each fault, with the number of workers that it reaches.
FAULTS: dict[str, tuple[Callable[[Cluster], None], int]] = {
    "none": (lambda _: None, 0),
    "workers-cut-off-10s": (lambda cluster: cluster.partition(WORKERS[:4], 10), 4),
    "workers-cut-off-70s": (lambda cluster: cluster.partition(WORKERS[:4], 70), 4),
    "client-cut-off-40s": (lambda cluster: cluster.partition(["client"], 40), 8),
    "scheduler-restarts": (lambda cluster: cluster.restart_scheduler(5), 8),
}


def wait_until(condition: Callable[[], object]) -> None:
    deadline = time.monotonic() + HUNG
    while not condition():
        if time.monotonic() > deadline:
            logs = "".join(f"\n{log}:\n{log.read_text()[-1000:]}" for log in sorted(Path().glob("*.log")))
            sys.exit(f"Nothing came of waiting {HUNG} s.{logs}")
        time.sleep(0.2)


def plant(count: int) -> set[str]:
    """Write the words and the hashes, and return the planted passwords in hex.

    The hashes share a salt, so each word is one guess. One has no word, so a job must try them all.
    """
    words, salt = [b"word%07d" % number for number in range(count)], bcrypt.gensalt(COST)
    planted = words[PLANTED_EVERY - 1 :: PLANTED_EVERY]
    Path("words").write_bytes(b"\n".join(words))
    Path("hashes").write_bytes(b"\n".join(bcrypt.hashpw(word, salt) for word in [*planted, b"absent"]))
    return {word.hex() for word in planted}


def guesses() -> int:
    return sum(map(int, Path("guesses").read_text().split()))


def run_job(cluster: Cluster, fault: str, words: int, planted: set[str]) -> bool:
    """Run a job, with the fault a third of the way through. Print its figures, and return whether it passed."""
    cause, reached = FAULTS[fault]
    Path("guesses").write_text("")
    Path("held").write_text("")
    options = ["--cluster=team", "--json", "--potfile-disable", "--specialise=always", "--tune=never"]
    began, client = time.time(), cluster.start("client", *options, "hashes", "words")
    wait_until(lambda: guesses() > words / 10 or client.poll() is not None)
    then, before = time.monotonic(), guesses()
    wait_until(lambda: guesses() > words / 3 or client.poll() is not None)
    speed = max(guesses() - before, 1) / (time.monotonic() - then) / len(WORKERS)
    cause(cluster)
    wait_until(lambda: client.poll() is not None)
    wait_until(cluster.is_whole)

    log = Path("client.log")
    lines, seconds, twice = log.read_text().splitlines(), log.stat().st_mtime - began, guesses() - words
    events = [json.loads(line) for line in lines if line.startswith("{")]
    found = {event["password_hex"] for event in events if event["event"] == "found"}
    each = twice / speed / max(reached, 1)
    bound = reached * max(map(int, Path("held").read_text().split()), default=0)
    passed = client.returncode == 1 and found == planted and 0 <= twice <= bound and each <= MOST_TWICE
    print(
        f"{fault}: {'passed' if passed else 'FAILED'}; status {client.returncode} after {seconds:.0f} s;",
        f"{len(found & planted)} of {len(planted)} found; {twice} of {words} guesses made twice (bound: {bound}),",
        f"or {each:.1f} s for each worker reached, at {speed:.0f} guesses a second",
    )
    for line in lines:
        if line.startswith(("The ", "Lost ", "Refusing ", "Worker ", "keysift: ")):
            print("   ", line)
    sys.stdout.flush()
    return passed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("faults", nargs="*", metavar="FAULT", help=f"default: all of {', '.join(FAULTS)}")
    parser.add_argument("--words", type=int, default=4000, help="enough to last 20 s or more")
    options = parser.parse_args()
    if unknown := set(options.faults) - FAULTS.keys():
        parser.error(f"no such fault: {', '.join(sorted(unknown))}")
    Network.enter_namespaces()
    os.chdir(SCRATCH)
    os.environ.update(KEYSIFT_HOME=SCRATCH, TMPDIR=SCRATCH)
    cluster, planted = Cluster(), plant(options.words)
    wait_until(cluster.is_whole)
    passed = [run_job(cluster, fault, options.words, planted) for fault in options.faults or FAULTS]
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
