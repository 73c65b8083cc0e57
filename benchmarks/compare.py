#!/usr/bin/env python3
"""Times keysift and its peers in turn, on synthetic inputs. `tables.py` turns the results into tables and a chart.

    benchmarks/compare.py card --hashcat PATH --rules FILE -o card.json
    benchmarks/compare.py processor --john PATH --rules FILE -o processor.json
    benchmarks/compare.py jobs:shadow,mask peak:md5 --hashcat PATH --repeats 3

Name parts, or some rows of a part, in the order to run them. `jobs` also runs with no peer.
"""

from __future__ import annotations

import argparse
import dataclasses
import datetime
import json
import os
import platform
import shlex
import shutil
import signal
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from comparison import card, everyday, markdown, processor
from comparison.commands import Failed, end_all
from comparison.results import SIDES, VERSION, Result
from comparison.rows import Bench, Row, check_planted
from comparison.tools import Hashcat, John, Keysift, Measure

HALVES = {"card": card.PARTS | everyday.PARTS, "processor": processor.PARTS}
PARTS = HALVES["card"] | HALVES["processor"]
LOST = (Failed, OSError, ValueError, LookupError)  # output that we can't read loses one figure, like any failure


def rows_named(text: str) -> list[tuple[str, str]]:
    part, _, names = text.partition(":")
    parts = list(HALVES.get(part, [part]))
    rows = [(each, name) for each in parts for name in (names.split(",") if names else PARTS.get(each, [""]))]
    if any(name not in PARTS.get(each, ()) for each, name in rows):
        raise argparse.ArgumentTypeError(f"no such part or row: {text}")
    return rows


def program(text: str) -> str:
    if (path := shutil.which(text)) is None:
        raise argparse.ArgumentTypeError(f"no such program: {text}")
    return os.path.abspath(path)


def parse() -> argparse.Namespace:
    listing = "\n".join(f"{part}: {', '.join(rows)}" for part, rows in PARTS.items())
    raw = argparse.RawDescriptionHelpFormatter
    parser = argparse.ArgumentParser(description=__doc__, epilog=listing, formatter_class=raw)
    add = parser.add_argument
    add("parts", nargs="+", type=rows_named, metavar="PART[:ROW,..]", help="or a half: card, processor")
    add("-o", "--output", type=Path, help="the JSON file, written again after each figure")
    add("--hashcat", type=program, metavar="PATH")
    add("--john", type=program, metavar="PATH", help="John jumbo")
    add("--rules", type=lambda text: Path(text).resolve(), metavar="FILE", help="a rule file, such as hashcat's dive")
    add("--few-rules", type=lambda text: Path(text).resolve(), metavar="FILE", help="a short one, such as its best66")
    add("--label", action="append", default=[], help="a line for the list of versions, such as a peer's commit")
    add("--backend", default="cuda", choices=["cuda", "opencl", "cpu"], help="for the card's parts; default cuda")
    add("--options", type=shlex.split, default=[], help="more options for keysift, as in --options='--tune never'")
    add("--repeats", type=int, default=1)
    add("--seconds", type=float, default=2, help="for a peak speed; default 2")
    add("--job-seconds", type=float, default=5, help="for a job that would take longer; default 5")
    add("--long-seconds", type=float, default=20, help="for the job that -b must agree with; default 20")
    add("--scale", type=float, default=1, help="of the inputs' sizes")
    add("--limit", type=float, default=90, help="seconds after which a run is ended; default 90")
    add("--deadline", type=float, default=float("inf"), help="seconds after which no new row begins")
    add("--no-warm-up", action="store_true", help="the kernel caches are full; this leaves out the peaks' proofs too")
    return parser.parse_args()


class Comparison:
    def __init__(self, options: argparse.Namespace, folder: Path) -> None:
        self.options, self.start = options, time.monotonic()
        tools = (
            Keysift(folder, options.limit, options.options),
            options.hashcat and Hashcat(options.hashcat, folder, options.limit, options.backend),
            options.john and John(options.john, folder, options.limit),
        )
        times = (options.seconds, options.job_seconds, options.long_seconds)
        self.bench = Bench(folder, *tools, options.backend, options.rules, options.few_rules, options.scale, *times)
        self.results = [Result(*key) for key in dict.fromkeys(key for keys in options.parts for key in keys)]
        self.setting = {
            "date": str(datetime.date.today()),
            "command": shlex.join(["benchmarks/compare.py", *map(without_folder, sys.argv[1:])]),
            "versions": [*(tool.version() for tool in tools if tool), f"Python {platform.python_version()}"],
            "labels": options.label,
            "devices": self.bench.keysift.devices(),
        }

    def say(self, text: str) -> None:
        print(f"[{time.monotonic() - self.start:4.0f} s] {text}", flush=True)

    def attempt(self, result: Result, what: str, step: Callable[[], object]) -> object:
        try:
            return step()
        except LOST as error:
            result.errors.append(f"{what}: {error}")
            self.say(f"{result.part} {result.name}: FAILED: {result.errors[-1]}")
            return None

    def prepare(self) -> list[tuple[Result, Row]]:
        """Compiles for the first rows while it writes the inputs of the next."""
        rows = []
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            for result in self.results:
                if row := self.attempt(result, "set-up", lambda r=result: PARTS[r.part][r.name](self.bench)):
                    result.note, result.metric, result.group = row.note, row.metric, row.group
                    rows.append((result, row))
                    for warm_up in () if self.options.no_warm_up else row.warm_ups:
                        pool.submit(warm_up)  # if it fails, so will the timed run, which reports that
                    if row.proof and not self.options.no_warm_up:
                        pool.submit(self.attempt, result, "proof", lambda r=result, p=row.proof: prove(r, p()))
        self.say("inputs are written and kernels compiled")
        return rows

    def measure(self, result: Result, row: Row) -> None:
        for side, step, samples in zip(SIDES[result.part], (row.ours, row.theirs), result.sides, strict=True):
            if step and (measure := self.attempt(result, side, lambda step=step: checked(step(), row))):
                samples.append(dataclasses.asdict(measure))
            self.save()
        self.say(" | ".join([result.part, *markdown.cells(result, notes=False)]))

    def save(self) -> None:
        if path := self.options.output:
            document = {"version": VERSION, **self.setting, "results": list(map(dataclasses.asdict, self.results))}
            (part := path.with_name(path.name + ".part")).write_text(json.dumps(document, indent=1) + "\n")
            part.replace(path)

    def run(self) -> int:
        for result, row in self.prepare() * self.options.repeats:
            if time.monotonic() - self.start < self.options.deadline:
                self.measure(result, row)
        self.save()
        print("\n" + markdown.tables(self.results))
        return int(any(result.errors for result in self.results))


def without_folder(argument: str) -> str:
    return Path(argument).name if Path(argument).is_absolute() else argument


def checked(measure: Measure, row: Row) -> Measure:
    check_planted(measure, row.planted)
    return measure


def prove(result: Result, measure: Measure) -> None:
    check_planted(measure, 1)
    result.proved = True


def stop(number: int, _: object) -> None:
    end_all()
    sys.exit(128 + number)


if __name__ == "__main__":
    signal.signal(signal.SIGINT, stop)
    signal.signal(signal.SIGTERM, stop)
    chosen = parse()
    with tempfile.TemporaryDirectory() as temporary:
        sys.exit(Comparison(chosen, Path(temporary)).run())
