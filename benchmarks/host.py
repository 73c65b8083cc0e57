#!/usr/bin/env python3
"""Measures the jobs in which the host is the limit: tiny ones, long hash lists, and many small files or masks.

    benchmarks/host.py [JOB...] [--beside FOLDER] [--repeats N] [--scale SHARE]

A JOB is the start of some jobs' names. `--beside` takes the `src` folder of another version, which runs in turn with
this one. Times are of the whole command, in processor seconds, and the least of the repeats. Each job must find its
planted password.
"""

from __future__ import annotations

import argparse
import hashlib
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

HEX = np.frombuffer(b"0123456789abcdef", np.uint8)
BLOCK = 100_000
PASSWORD = b"password"
MD5, NT = hashlib.md5(PASSWORD).hexdigest().encode(), b"8846f7eaee8fb117ad06bdd830b7586c"
SHA512CRYPT = b"$6$ks$3Xi4.47A9KXlqideEuksMRB8GgniHo/QCfviKpPM3QAKgZdLwT/zUbU.TQimzM6/ceyKtA09LqZVIAv2xEywb1"
NO_LM = b":1001:" + b"aad3b435b51404ee" * 2 + b":"


class Job(NamedTuple):
    name: str
    prepare: Callable[[Path], list[str]]  # writes the inputs, and returns the arguments
    password: bytes = PASSWORD
    cold: bool = False  # it has no kernel cache


def listed(planted: bytes, count: int, layout: list[bytes | int], *options: str) -> Callable[[Path], list[str]]:
    """Return a job of ten words on `count` random lines and a planted one. A number in `layout` is of hex digits."""

    def prepare(folder: Path) -> list[str]:
        rng = np.random.default_rng(count)
        with (folder / "hashes").open("wb") as file:
            for rows in (min(BLOCK, count - first) for first in range(0, count, BLOCK)):
                columns = [
                    HEX[rng.integers(0, 16, (rows, part), np.uint8)]
                    if isinstance(part, int)
                    else np.tile(np.frombuffer(part, np.uint8), (rows, 1))
                    for part in [*layout, b"\n"]
                ]
                file.write(np.hstack(columns).tobytes())
            file.write(planted + b"\n")
        (folder / "words").write_bytes(b"".join(b"word%d\n" % n for n in range(9)) + PASSWORD + b"\n")
        return [*options, "hashes", "words"]

    return prepare


def words_in(files: int) -> Callable[[Path], list[str]]:
    def prepare(folder: Path) -> list[str]:
        words, each = [b"word%d\n" % n for n in range(199_999)] + [PASSWORD + b"\n"], 200_000 // files
        (folder / "lists").mkdir()
        for number in range(files):
            (folder / "lists" / f"{number:04}").write_bytes(b"".join(words[number * each :][:each]))
        return ["-m0", MD5.decode(), "lists"]

    return prepare


def masks(lines: list[str]) -> Callable[[Path], list[str]]:
    def prepare(folder: Path) -> list[str]:
        (folder / "all.hcmask").write_text("\n".join(lines))
        return ["-m0", "-a3", hashlib.md5(b"9999zz").hexdigest(), "all.hcmask"]

    return prepare


def jobs(scale: float) -> Iterator[Job]:
    shadow = b"root:*:19000:0:99999:7:::\nbob:%b:19000:0:99999:7:::" % SHA512CRYPT
    for prefix, cold in (("tiny", False), ("tiny-cold", True)):
        yield Job(f"{prefix} hash -m", listed(MD5, 0, [], "-m0"), cold=cold)
        yield Job(f"{prefix} hash", listed(MD5, 0, []), cold=cold)
        yield Job(f"{prefix} user:hash", listed(b"bob:" + MD5, 0, []), cold=cold)
        yield Job(f"{prefix} shadow", listed(shadow, 0, []), cold=cold)
    many, salted = int(10_000_000 * scale), hashlib.md5(MD5 + b"salt").hexdigest().encode() + b":salt"
    yield Job("load NT", listed(NT, many, [32], "-m1000"))
    yield Job("load user:NT", listed(b"bob:" + NT, many, [b"user", 7, b":", 32], "-m1000"))
    yield Job("load pwdump", listed(b"bob" + NO_LM + NT + b":::", many, [b"user", 7, NO_LM, 32, b":::"], "-m1000"))
    yield Job("load salted", listed(salted, many * 3 // 10, [32, b":", 8], "-m2611"))
    yield Job("files 1", words_in(1))
    yield Job("files 2,000", words_in(2000))
    yield Job("masks 1", masks(["?d?d?d?d?l?l"]), b"9999zz")
    yield Job("masks 10,000", masks([f"{n:04}?l?l" for n in range(10_000)]), b"9999zz")


def measure(job: Job, arguments: list[str], folder: Path, source: str, cache: str) -> tuple[float, int]:
    """Run a job, and return its processor seconds and its peak memory in MiB."""
    command = [sys.executable, "-m", "keysift", "--quiet", "--potfile-disable", "--backend", "cpu", *arguments]
    with tempfile.TemporaryDirectory() as home:
        places = {"PYTHONPATH": source, "KEYSIFT_HOME": home, "KEYSIFT_CACHE": home if job.cold else cache}
        with subprocess.Popen(
            command, cwd=folder, env=os.environ | places, stdout=subprocess.PIPE, stderr=subprocess.STDOUT
        ) as process:
            assert process.stdout is not None
            found = process.stdout.read()
            _, process.returncode, usage = os.wait4(process.pid, 0)
    assert b":%b\n" % job.password in found, f"{job.name}: the password was not found: {found!r}"
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss >> 10


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="*", default=[""], metavar="JOB")
    parser.add_argument("--beside", action="append", default=[], type=os.path.abspath, metavar="FOLDER")
    parser.add_argument("--repeats", type=int, default=3, help="the first also fills the kernel cache")
    parser.add_argument("--scale", type=float, default=1, help="of the long hash lists")
    options = parser.parse_args()
    sources = [str(Path(__file__).resolve().parents[1] / "src"), *options.beside]
    with tempfile.TemporaryDirectory() as own_cache:
        cache = os.environ.get("KEYSIFT_CACHE", own_cache)
        for job in (job for job in jobs(options.scale) if job.name.startswith(tuple(options.names))):
            with tempfile.TemporaryDirectory() as temporary:
                arguments = job.prepare(folder := Path(temporary))
                runs = [
                    [measure(job, arguments, folder, each, cache) for each in sources] for _ in range(options.repeats)
                ]
            figures = (f"{seconds:6.2f} s {size:5} MiB" for seconds, size in map(min, zip(*runs, strict=True)))
            print(f"{job.name:20}", *figures, sep="   ", flush=True)


if __name__ == "__main__":
    main()
