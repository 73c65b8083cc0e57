#!/usr/bin/env python3
"""Measures how a cluster scales, and what feeding a worker costs the client and the scheduler.

    benchmarks/cluster.py [--seconds N] [--workers N] [--backend NAME]

Local workers with one core each search for a hash that they won't find. Keep a core free for each of them.
"""

from __future__ import annotations

import argparse
import contextlib
import hashlib
import tempfile
import time
from collections import Counter
from pathlib import Path

import bcrypt
import psutil

from keysift.cluster.channel import Channel
from keysift.events import Done, Status
from keysift.job import Job, Settings
from keysift.jobs.crack_job import crack

WARM_UP = 3  # seconds of a search that the costs leave out
WORDS = 20_000_000
counts: Counter[str] = Counter()


def count_traffic() -> None:
    exchange = Channel.exchange

    def counted(channel, order):
        counts.update(tasks=1, ranges=len(order.ranges))
        return exchange(channel, order)

    Channel.exchange = counted


def reading(status: Status) -> Counter[str]:
    """The scheduler is the child that was started first."""
    children = sorted(psutil.Process().children(), key=lambda child: (child.create_time(), child.pid))
    scheduler = sum(children[0].cpu_times()[:2]) if children else 0
    return Counter(counts, client=time.process_time(), scheduler=scheduler, wall=time.monotonic(), tested=status.tested)


def run(job: Job, settings: Settings, cluster: str | None, warm_up: float = WARM_UP) -> tuple[float, Counter[str]]:
    """Hashes a second over the whole search, and what its steady part cost."""
    readings = []
    with contextlib.closing(crack(job, settings, session=False, cluster=cluster)) as events:
        for event in events:
            if isinstance(event, Status) and event.seconds > warm_up:
                readings.append(reading(event))
            elif isinstance(event, Done):
                speed = event.tested / event.seconds
    return speed, readings[-1] - readings[0] if readings else Counter()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seconds", type=float, default=20)
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--backend", default="cpu")
    options = parser.parse_args()
    count_traffic()
    settings = Settings(backend=options.backend, threads=1, runtime=options.seconds, specialise="always", tune="never")
    slow = Job(bcrypt.hashpw(b"\x01", bcrypt.gensalt(8)).decode(), ("?a" * 8,), attack=3, use_potfile=False)

    run(slow, Settings(**vars(settings) | {"runtime": 0.5}), None)  # fills the kernel cache
    alone, _ = run(slow, settings, None)
    one, _ = run(slow, settings, "local:1")
    many, cost = run(slow, settings, f"local:{options.workers}")
    print(f"bcrypt, cost 8: no cluster {alone:,.1f} H/s; one worker {one:,.1f}; {options.workers} workers {many:,.1f}")
    print(f"{options.workers} workers against one: {many / one:.2f} x")
    print(f"each worker takes {cost['ranges'] / cost['wall'] / options.workers:.1f} ranges a second", end=", ")
    print(f"in {cost['tasks'] / cost['wall'] / options.workers:.1f} Dask tasks")
    for who in ("client", "scheduler"):
        share = cost[who] / cost["wall"] / options.workers
        print(
            f"{who}: {1000 * cost[who] / cost['ranges']:.1f} ms of CPU for each range, fixed costs included;",
            f"{share:.1%} of a core for each worker, so a core feeds about {1 / share:.0f}",
        )

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "words")
        path.write_bytes(b"".join(b"word%06d\n" % n for n in range(WORDS // 100)) * 100)
        fast = Job(hashlib.md5(b"\x01").hexdigest(), (str(path),), mode="md5", use_potfile=False)
        run(fast, Settings(**vars(settings) | {"runtime": 0.1}), None)
        print(f"a plain wordlist against MD5, on one worker: {run(fast, settings, 'local:1')[0] / 1e6:.1f} M words/s")


if __name__ == "__main__":
    main()
