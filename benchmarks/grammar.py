#!/usr/bin/env python3
"""Measures the grammar attack on 100,000 NT hashes, beside a job with rules on the same device.

    benchmarks/grammar.py [--backend cuda] [--seconds 10] [--rules] [more options for keysift]

A short run comes first, which fills the cache. The rates are those of whole runs, so they include the host's work.
"""

from __future__ import annotations

import argparse
import tempfile
from pathlib import Path
from random import Random

from jobs import run, write

from keysift.auditing.plan import vocabulary

HASHES = 100_000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seconds", default="10")
    parser.add_argument("--rules", action="store_true", help="also run the job with rules")
    options, more = parser.parse_known_args()
    jobs = {"grammar": ["-a4"]} | ({"rules": ["words", "-rcase", "-rends", "-rends"]} if options.rules else {})
    with tempfile.TemporaryDirectory() as name:
        folder, random = Path(name), Random(0)
        write(folder / "hashes", (random.randbytes(16).hex() for _ in range(HASHES)))
        write(folder / "words", [*vocabulary.common(), *vocabulary.dictionary()])
        write(folder / "case", [":", "c", "u", "sa@", "so0", "r", "]", "^1"])
        write(folder / "ends", ["".join(f"${digit}" for digit in str(number)) for number in range(300)])
        common = ["-m1000", "hashes", "--potfile-disable", "--restore-disable", "--specialise=always", "--tune=never"]
        for title, attack in jobs.items():
            run(folder, [*common, *attack, "--runtime=3", *more])
            result = run(folder, [*common, *attack, f"--runtime={options.seconds}", *more])
            tested, seconds = result.done["tested"], result.done["seconds"]
            rate, memory = tested / seconds / 1e9, result.host_bytes >> 20
            print(
                f"{title:<8}{rate:8.3f} GH/s  {tested:.2e} in {seconds:.1f} s, {result.wall:.1f} s in all, {memory} MiB"
            )


if __name__ == "__main__":
    main()
