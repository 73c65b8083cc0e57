#!/usr/bin/env python3
"""Measures an audit's finds against its guesses and against time.

    benchmarks/curves.py run [--backend cuda] [--source RELEASE/src | --john PATH] [--save FILE]
    benchmarks/curves.py show FILE... [--chart docs/curves.svg]

The passwords come from zxcvbn's ranked list: a fifth of it, chosen by a hash, which keysift is not given; and a tenth
of the others, as a real list has common passwords too. They are all in small letters, and they were common somewhere,
so they fall far sooner than a site's would. `--passwords` takes a list of your own in their place.

Fold 0 is for reporting. Judge a change on another, so that fold 0 stays unseen.
"""

from __future__ import annotations

import argparse
import base64
import contextlib
import dataclasses
import hashlib
import json
import tempfile
import zlib
from pathlib import Path

from yields import chart, runs
from zxcvbn.frequency_lists import FREQUENCY_LISTS

FOLDS, LISTED = 5, 10
SALT = b"one for all"


def split(fold: int) -> tuple[list[str], list[bytes]]:
    """Return the ranked list that the programs get, and the passwords to find."""
    folds = {password: zlib.crc32(password.encode()) % FOLDS for password in FREQUENCY_LISTS["passwords"]}
    ranked = [password for password, own in folds.items() if own not in (0, fold)]
    held_out = [password for password, own in folds.items() if own == fold]
    return ranked, [password.encode() for password in (*held_out, *ranked[::LISTED])]


def hashed(password: bytes, iterations: int) -> str:
    if not iterations:
        return hashlib.md5(password).hexdigest()
    key = hashlib.pbkdf2_hmac("sha256", password, SALT, iterations)
    return f"sha256:{iterations}:{base64.b64encode(SALT).decode()}:{base64.b64encode(key).decode()}"


def run(options: argparse.Namespace) -> None:
    ranked, passwords = split(options.fold)
    if options.passwords:
        ranked = FREQUENCY_LISTS["passwords"]
        passwords = list(dict.fromkeys(filter(None, options.passwords.read_bytes().splitlines())))
    source, john = options.source.absolute(), options.john and options.john.absolute()
    settings = ["--backend", options.backend, "-m", "pbkdf2-sha256" if options.iterations else "md5"]
    settings += ["--threads", "1"] * (options.backend == "cpu")
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        Path("ranked").write_text("".join(f"{password}\n" for password in ranked), encoding="utf-8")
        Path("hashes").write_text("".join(f"{hashed(password, options.iterations)}\n" for password in passwords))
        if john:
            curve = runs.john(options.name, john, len(passwords), "raw-md5", options.seconds)
        else:
            for seconds in filter(None, (options.warm, options.seconds)):
                arguments = [*settings, "--time", str(seconds)]
                curve = runs.audit(options.name, source, len(passwords), arguments, cpu_time=options.cpu_time)
    if options.save:
        options.save.write_text(json.dumps(dataclasses.asdict(curve)))
    print(chart.tables([curve]))
    print(f"{len(curve.seconds):,} of {curve.hashes:,} found, with {curve.all_guesses:.1e} guesses.", end=" ")
    print(*(f"The first after {first:.2f} s." for first in curve.seconds[:1]))
    print(", ".join(f"{step} {count}" for step, count in curve.steps.items()))


def show(options: argparse.Namespace) -> None:
    curves = [runs.Curve(**json.loads(path.read_text())) for path in options.files]
    print(chart.tables(curves))
    if options.chart:
        options.chart.write_text(chart.chart(curves), encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    commands = parser.add_subparsers(required=True)
    add = (running := commands.add_parser("run")).add_argument
    add("--name", default="keysift")
    add("--source", type=Path, default=Path(__file__).parents[1] / "src", help="of the keysift to run")
    add("--john", type=Path, help="run this John, in its run folder, for --seconds of CPU time")
    add("--backend", default="cpu", help="cpu has one thread")
    add("--seconds", type=int, default=60)
    add("--warm", type=int, default=8, help="seconds of a run before, which fills the kernel cache")
    add("--cpu-time", action="store_true", help="make CPU time the audit's clock, for a busy machine")
    add("--iterations", type=int, default=0, help="PBKDF2 with one salt for all, in place of MD5")
    add("--fold", type=int, default=0, choices=range(FOLDS))
    add("--passwords", type=Path)
    add("--save", type=Path)
    running.set_defaults(command=run)
    showing = commands.add_parser("show")
    showing.add_argument("files", type=Path, nargs="+")
    showing.add_argument("--chart", type=Path)
    showing.set_defaults(command=show)
    options = parser.parse_args()
    options.command(options)


if __name__ == "__main__":
    main()
