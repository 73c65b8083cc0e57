#!/usr/bin/env python3
"""Times an audit from its start to its first password, with no kernel cache.

    benchmarks/first_result.py [OPTION...]

The options go to `keysift audit`. With `--backend cuda`, the CPU gives the card no head start.
"""

from __future__ import annotations

import hashlib
import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

ACCOUNTS = 1000
NT_OF_PASSWORD, BLANK_LM = "8846f7eaee8fb117ad06bdd830b7586c", "aad3b435b51404ee" * 2


def seconds_to_first(folder: str, options: list[str]) -> float:
    digests = [NT_OF_PASSWORD, *(hashlib.md5(b"%d" % number).hexdigest() for number in range(1, ACCOUNTS))]
    lines = (f"user{number}:{1000 + number}:{BLANK_LM}:{digest}:::\n" for number, digest in enumerate(digests))
    Path(folder, "dump").write_text("".join(lines))
    command = [sys.executable, "-m", "keysift", "audit", "dump", "--json", "--quiet", "--time", "60s", *options]
    places = {"KEYSIFT_HOME": folder, "KEYSIFT_CACHE": folder, "CUDA_CACHE_DISABLE": "1"}
    start = time.perf_counter()
    with subprocess.Popen(command, cwd=folder, env=os.environ | places, stdout=subprocess.PIPE) as process:
        assert process.stdout is not None
        assert any(json.loads(line)["event"] == "found" for line in process.stdout), "the password was not found"
        seconds = time.perf_counter() - start
        process.send_signal(signal.SIGINT)
        process.communicate()
    return seconds


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        print(f"{seconds_to_first(temporary, sys.argv[1:]):.2f} s")
