#!/usr/bin/env python3
"""Shows how the time and memory to load a hash list grow with its length.

    benchmarks/loading.py [LINES...]

Each list has salted MD5 lines, half of them repeats. `--show` with an empty potfile loads it and does nothing else.
"""

from __future__ import annotations

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

HEX = np.frombuffer(b"0123456789abcdef", np.uint8)
BLOCK = 50_000


def measure(lines: int, folder: Path) -> tuple[float, int]:
    rng = np.random.default_rng(lines)
    with (folder / "hashes").open("wb") as file:
        for _ in range(lines // (2 * BLOCK)):
            rows = HEX[rng.integers(0, 16, (BLOCK, 42), np.uint8)]
            rows[:, 32], rows[:, -1] = ord(":"), ord("\n")
            file.write(rows.tobytes() * 2)
    start = time.perf_counter()
    command = [sys.executable, "-m", "keysift", "-m", "2611", "--show", "hashes"]
    process = subprocess.Popen(command, cwd=folder, env=os.environ | {"KEYSIFT_HOME": str(folder)})
    _, process.returncode, usage = os.wait4(process.pid, 0)
    assert process.returncode == 0
    return time.perf_counter() - start, usage.ru_maxrss << 10


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        measure(2 * BLOCK, Path(temporary))  # fills the kernel cache
        for count in map(int, sys.argv[1:] or ["300_000", "3_000_000", "30_000_000"]):
            seconds, size = measure(count, Path(temporary))
            print(f"{count:>12,} lines {seconds:7.2f} s {1e9 * seconds / count:6.0f} ns a line {size >> 20:6} MiB")
