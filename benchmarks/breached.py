#!/usr/bin/env python3
"""Times `keysift audit --no-guess --breached` against a made-up list of NT hashes, in each of its forms.

    benchmarks/breached.py [--lines 100000000] [--accounts 100000] [--in FOLDER]

Every tenth account is in the list. One form at a time is written, at 36 bytes a line, and then deleted. The prefix
folder has only the files that the accounts need, with all the lines: at the defaults, each is as long as a real one.
"""

from __future__ import annotations

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

PARTS, PART_SHIFT, PREFIX_SHIFT = 4096, 52, 44  # a list is made in parts, by the first three digits
LISTED_EVERY = 10

Hashes = NDArray[np.uint64]  # a row of two numbers for each


def random_hashes(count: int, seed: int) -> Hashes:
    return np.random.default_rng(seed).integers(0, 2**64, (count, 2), np.uint64)


def text_of(hashes: Hashes, skipped_digits: int = 0) -> bytes:
    digits = np.frombuffer(hashes.astype(">u8").tobytes().hex().upper().encode(), np.uint8).reshape(-1, 32)
    counts = np.broadcast_to(np.frombuffer(b":7\r\n", np.uint8), (len(hashes), 4))
    return np.hstack([digits[:, skipped_digits:], counts]).tobytes()


def in_order(start: int, shift: int, count: int, listed: Hashes) -> Hashes:
    """Return so many random hashes with this start, and those of the listed ones that have it too."""
    hashes = random_hashes(count, start + 1)
    hashes[:, 0] = hashes[:, 0] >> np.uint64(64 - shift) | np.uint64(start << shift)
    hashes = np.concatenate([hashes, listed[listed[:, 0] >> np.uint64(shift) == start]])
    return hashes[np.argsort(hashes[:, 0])]


def write_sorted(path: Path, lines: int, accounts: Hashes) -> None:
    with path.open("wb") as file:
        for part in range(PARTS):
            file.write(text_of(in_order(part, PART_SHIFT, lines // PARTS, accounts[::LISTED_EVERY])))


def write_unsorted(path: Path, lines: int, accounts: Hashes) -> None:
    with path.open("wb") as file:
        for part, listed in enumerate(np.array_split(accounts[::LISTED_EVERY], PARTS)):
            file.write(text_of(np.concatenate([random_hashes(lines // PARTS, part + 1), listed])))


def write_folder(path: Path, lines: int, accounts: Hashes) -> None:
    path.mkdir()
    listed, prefixes = accounts[::LISTED_EVERY].copy(), np.unique(accounts[:, 0] >> np.uint64(PREFIX_SHIFT)).tolist()
    for prefix in prefixes:
        hashes = in_order(prefix, PREFIX_SHIFT, lines // len(prefixes), listed)
        (path / f"{prefix:05X}.txt").write_bytes(text_of(hashes, 5))


FORMS: dict[str, Callable[[Path, int, Hashes], None]] = {
    "sorted file": write_sorted,
    "prefix folder": write_folder,
    "any order": write_unsorted,
}


def audit(title: str, folder: Path, options: list[str], breached: int) -> None:
    command = [sys.executable, "-m", "keysift", "audit", "dump", "--no-guess", "--potfile-disable", "--quiet", "--json"]
    began = time.monotonic()
    with (folder / "events").open("wb") as events:
        process = subprocess.Popen([*command, *options], cwd=folder, stdout=events, stderr=subprocess.DEVNULL)
        _, _, usage = os.wait4(process.pid, 0)
    wall, findings = time.monotonic() - began, json.loads((folder / "events").read_bytes())["summary"]["findings"]
    if (findings["breached"], findings["breach_unknown"]) != (breached, 0):
        raise SystemExit(f"{title}: {findings['breached']} of {breached} found, {findings['breach_unknown']} unchecked")
    cpu = usage.ru_utime + usage.ru_stime
    print(f"{title:15} {cpu:6.1f} s of CPU {wall:6.1f} s {usage.ru_maxrss >> 10:5} MiB", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--lines", type=int, default=100_000_000)
    parser.add_argument("--accounts", type=int, default=100_000)
    parser.add_argument("--in", dest="parent", help="where to write the lists")
    options = parser.parse_args()
    accounts = random_hashes(options.accounts, 0)
    with tempfile.TemporaryDirectory(dir=options.parent) as temporary:
        folder, blank = Path(temporary), "aad3b435b51404ee" * 2
        with (folder / "dump").open("w") as dump:
            dump.writelines(f"user{n}:{n}:{blank}:{high:016x}{low:016x}:::\n" for n, (high, low) in enumerate(accounts))
        audit("no list", folder, [], 0)
        for title, write in FORMS.items():
            with ProcessPoolExecutor(1) as pool:  # a child's peak memory starts at its parent's
                pool.submit(write, path := folder / "list", options.lines, accounts).result()
            audit(title, folder, ["--breached", path.name], len(accounts[::LISTED_EVERY]))
            shutil.rmtree(path) if path.is_dir() else path.unlink()


if __name__ == "__main__":
    main()
