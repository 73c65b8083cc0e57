#!/usr/bin/env python3
"""Shows how the CPU time and memory to load each kind of export grow with its accounts.

    benchmarks/exports.py [ACCOUNTS...] [KIND...]

`--identify` loads the file and does nothing else. Start-up is included.
"""

from __future__ import annotations

import contextlib
import hashlib
import itertools
import json
import os
import sqlite3
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from subprocess import PIPE, STDOUT

COLUMNS = ("id", "login", "email", "password", "is_active")
CREATE = f"CREATE TABLE users ({', '.join(f'{name} text' for name in COLUMNS)});\n"
Row = tuple[int, str, str, str, int]


def rows(count: int) -> Iterator[Row]:
    return ((n, f"user{n}", f"user{n}@example.org", hashlib.md5(b"%d" % n).hexdigest(), 1) for n in range(count))


def mysqldump(every: Iterator[Row]) -> Iterator[str]:
    yield f"/*!40101 SET NAMES utf8 */;\n{CREATE}"
    while some := list(itertools.islice(every, 10_000)):
        yield f"INSERT INTO users VALUES {','.join(map(repr, some))};\n"


def pg_dump(every: Iterator[Row]) -> Iterator[str]:
    yield f"{CREATE}COPY users FROM stdin;\n"
    yield from ("\t".join(map(str, row)) + "\n" for row in every)
    yield "\\.\n"


def roles(every: Iterator[Row]) -> Iterator[str]:
    options = "NOSUPERUSER INHERIT NOCREATEROLE NOCREATEDB LOGIN NOREPLICATION NOBYPASSRLS"
    return (f"CREATE ROLE {row[1]};\nALTER ROLE {row[1]} WITH {options} PASSWORD 'md5{row[3]}';\n" for row in every)


def one_line_of_json(every: Iterator[Row]) -> Iterator[str]:
    yield '{"users": ['
    yield from ("," * bool(row[0]) + json.dumps(dict(zip(COLUMNS, row, strict=True))) for row in every)
    yield "]}"


TEXTS = {"mysqldump": mysqldump, "pg_dump": pg_dump, "roles": roles, "json": one_line_of_json}


def measure(kind: str, count: int, folder: Path) -> tuple[float, int]:
    (path := folder / "export").unlink(missing_ok=True)
    if kind == "sqlite":
        with contextlib.closing(sqlite3.connect(path)) as database, database:
            database.execute(CREATE)
            database.executemany("INSERT INTO users VALUES (?, ?, ?, ?, ?)", rows(count))
    else:
        with path.open("w") as file:
            file.writelines(TEXTS[kind](rows(count)))
    process = subprocess.Popen(
        [sys.executable, "-m", "keysift", "--identify", path], stdout=PIPE, stderr=STDOUT, text=True
    )
    assert process.stdout is not None
    output = process.stdout.read()
    _, process.returncode, usage = os.wait4(process.pid, 0)
    assert process.returncode == 0 and str(count) in output.replace(",", ""), output
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss << 10


if __name__ == "__main__":
    counts = [int(word) for word in sys.argv[1:] if word[0].isdigit()] or [100_000, 1_000_000]
    kinds = [word for word in sys.argv[1:] if not word[0].isdigit()] or [*TEXTS, "sqlite"]
    with tempfile.TemporaryDirectory() as temporary:
        measure("json", 10, Path(temporary))  # fills the kernel cache
        for kind, count in itertools.product(kinds, counts):
            seconds, size = measure(kind, count, Path(temporary))
            print(f"{kind:10} {count:>10,} accounts {seconds:7.1f} s {size >> 20:6} MiB", flush=True)
