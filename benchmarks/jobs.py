#!/usr/bin/env python3
"""Times whole keysift commands on synthetic inputs.

    benchmarks/jobs.py JOB,JOB,.. [keysift's options]

A planted password must be found in every job, so no figure comes from work that was skipped.
The rate is `tested / seconds` of the `done` event, from the first launch to the last.
"""

from __future__ import annotations

import argparse
import hashlib
import json
import os
import random
import string
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from passlib import hash as schemes

CRYPT64 = "./" + string.digits + string.ascii_letters
MASK, PLANTED = "?a" * 8, b"baaaaaaa"  # the mask's second candidate
MASK_OPTIONS = ["-a", "3", "--markov-disable", "--runtime", "10"]


@dataclass
class Run:
    done: dict
    found: int
    loading: float
    wall: float
    host_bytes: int


def run(folder: Path, arguments: list[str]) -> Run:
    """Start to exit. The host memory is the main process's peak."""
    command = [sys.executable, "-m", "keysift", "--json", *arguments]
    with (folder / "events").open("w+b") as events:
        start = time.perf_counter()
        environment = os.environ | {"KEYSIFT_HOME": str(folder)}
        process = subprocess.Popen(command, cwd=folder, stdout=events, stderr=subprocess.PIPE, env=environment)
        with process.stderr as messages:
            said, loading = messages.readline(), time.perf_counter() - start  # the first says what was loaded
            said += messages.read()
        _, status, usage = os.wait4(process.pid, 0)
        wall, process.returncode = time.perf_counter() - start, os.waitstatus_to_exitcode(status)
        events.seek(0)
        new = [json.loads(line) for line in events if not line.endswith(b'"known": true}\n')]
    if not new or new[-1]["event"] != "done":
        raise SystemExit(f"keysift {' '.join(arguments)} ended with status {process.returncode}: {said.decode()}")
    return Run(new[-1], sum(event["event"] == "found" for event in new), loading, wall, usage.ru_maxrss << 10)


def write(path: Path, lines: Iterable[str]) -> None:
    with path.open("w") as file:
        file.writelines(line + "\n" for line in lines)


def dictionary(rng: random.Random, count: int) -> list[str]:
    """Words of 4 to 15 letters, most of them near 8."""
    return ["".join(rng.choices(string.ascii_lowercase, k=int(rng.triangular(4, 16, 7)))) for _ in range(count)]


def vbulletin(word: str, salt: str) -> str:
    return hashlib.md5((hashlib.md5(word.encode()).hexdigest() + salt).encode()).hexdigest() + ":" + salt


def one_hash(mode: str, hash_of: Callable[[bytes], str]) -> Callable[[Path, random.Random], tuple[list[str], int]]:
    """One hash that the mask won't find. A second would change the kernel, so the planted one gets a run of its own."""

    def job(folder: Path, _: random.Random) -> tuple[list[str], int]:
        write(folder / "planted", [hash_of(PLANTED)])
        write(folder / "hashes", [hash_of(b"not in the mask")])
        return ["-m", mode, *MASK_OPTIONS, "hashes", MASK], 0

    return job


def mask(folder: Path, rng: random.Random) -> tuple[list[str], int]:
    """100,000 NT hashes."""
    write(folder / "hashes", [schemes.nthash.hash(PLANTED), *(rng.randbytes(16).hex() for _ in range(99_999))])
    return ["-m", "1000", *MASK_OPTIONS, "hashes", MASK], 1


def shadow(folder: Path, rng: random.Random) -> tuple[list[str], int]:
    """1,000 sha512crypt hashes with 16-character salts, and 1,000 words."""
    words = dictionary(rng, 1000)
    hashes = [f"$6${''.join(rng.choices(CRYPT64, k=16))}${''.join(rng.choices(CRYPT64, k=85))}." for _ in range(999)]
    hashes.append(schemes.sha512_crypt.using(rounds=5000).hash(words[-1]))
    write(folder / "hashes", (f"user{n}:{text}:20000:0:99999:7:::" for n, text in enumerate(hashes)))
    write(folder / "words", words)
    return ["hashes", "words"], 1


def salts(folder: Path, rng: random.Random) -> tuple[list[str], int]:
    """3,000,000 vbulletin hashes with 8-character salts, and 1,000 words."""
    words = dictionary(rng, 1000)
    hashes = (f"{rng.randbytes(16).hex()}:{n:08x}" for n in range(2_999_999))
    write(folder / "hashes", [*hashes, vbulletin(words[-1], "ffffffff")])
    write(folder / "words", words)
    return ["-m", "2611", "--device-memory", "384M", "hashes", "words"], 1


def big_list(folder: Path, rng: random.Random) -> tuple[list[str], int]:
    """6,564,274 lines: 3,281,005 vbulletin hashes, 2,967,784 salts, 1,761,257 in the potfile. And 100 words."""
    lines, distinct, salt_count, known = 6_564_274, 3_281_005, 2_967_784, 1_761_257
    words = dictionary(rng, 100)
    passwords = [
        f"old{n}" if n < known else words[n % 100] if n % 100_000 == 99_999 else f"strong{n}" for n in range(distinct)
    ]
    hashes = [vbulletin(password, f"{n % salt_count:08x}") for n, password in enumerate(passwords)]
    write(folder / "keysift.potfile", (f"{hashes[n]}:{passwords[n]}" for n in range(known)))
    everything = hashes + rng.choices(hashes, k=lines - distinct)
    rng.shuffle(everything)
    write(folder / "hashes", everything)
    write(folder / "words", words)
    return ["-m", "2611", "--device-memory", "384M", "hashes", "words"], sum(
        p in words for p in passwords[99_999::100_000]
    )


def tiny(folder: Path, rng: random.Random) -> tuple[list[str], int]:
    """One MD5 hash and 10 words."""
    write(folder / "words", words := dictionary(rng, 10))
    return ["-m", "0", hashlib.md5(words[-1].encode()).hexdigest(), "words"], 1


JOBS = {
    "md5": one_hash("0", lambda password: hashlib.md5(password).hexdigest()),
    "ntlm": one_hash("1000", schemes.nthash.hash),
    "mscash2": one_hash("2100", lambda password: f"$DCC2$10240#alice#{schemes.msdcc2.hash(password, user='alice')}"),
    "mask": mask,
    "shadow": shadow,
    "salts": salts,
    "big-list": big_list,
    "tiny": tiny,
}


def measure(name: str, options: list[str]) -> None:
    """The job runs briefly first, so that its kernels are in the cache."""
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        # In a process of its own: a child's peak memory starts at its parent's.
        with ProcessPoolExecutor(1) as pool:
            arguments, planted = pool.submit(prepare, name, folder).result()
        if (folder / "planted").exists():
            check = [word.replace("hashes", "planted") for word in arguments]
            assert run(folder, [*check, *options, "--specialise", "always"]).found == 1, (
                "the planted password was missed"
            )
        elif name != "big-list":
            run(folder, [*arguments, *options, "--potfile-disable", "--specialise", "always", "--runtime", "0.2"])
        result = run(folder, [*arguments, *options])
    assert result.found == planted, f"{name}: found {result.found} of {planted} planted passwords"
    done = result.done
    devices = "; ".join(
        f"{d['name']} ({d['backend']}), width {d['vector_width']}, {d['launches']} launches up to "
        f"{d['longest_launch_ms']:.0f} ms, {d['peak_bytes'] / 2**20:.0f} MiB"
        for d in done["devices"]
    )
    rate = done["tested"] / done["seconds"]
    print(
        f"{name:<9}{rate:10.4g} H/s, {done['seconds']:.2f} s of {result.wall:.2f} s,",
        f"loaded in {result.loading:.2f} s, host {result.host_bytes >> 20} MiB; {devices}",
        flush=True,
    )


def prepare(name: str, folder: Path) -> tuple[list[str], int]:
    return JOBS[name](folder, random.Random(name))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("jobs", help=f"separated by commas: {', '.join(JOBS)}")
    chosen, rest = parser.parse_known_args()
    for job_name in chosen.jobs.split(","):
        measure(job_name, rest)
