#!/usr/bin/env python3
"""Shows which kernels differ between two versions of keysift, as LLVM IR, CUDA C and OpenCL C.

    tools/compare_kernels.py main                     # a commit, against this working tree
    tools/compare_kernels.py v1 v2 --formats 'md5*'   # two commits, for some formats
    tools/compare_kernels.py main --keep kernels      # also saves them in kernels/old and kernels/new
    tools/compare_kernels.py kernels/old              # against saved kernels, in half the time

A version is a commit, a source tree or a folder of kernels. Each tree emits with its own `tools/emit_kernels.py`; one
from before that file uses its first version.
The exit status is 0 if all are the same, 1 if any differ, and 2 on an error.
"""

from __future__ import annotations

import argparse
import difflib
import itertools
import os
import subprocess
import sys
import tempfile
from fnmatch import fnmatchcase
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
EMITTER = Path("tools/emit_kernels.py")
SUFFIXES = (".ll", ".cu", ".cl")
CONTEXT = 3  # lines


class Failure(Exception):
    """The kernels can't be compared."""


def git(*arguments: str) -> subprocess.CompletedProcess[bytes]:
    return subprocess.run(["git", "-C", ROOT, *arguments], capture_output=True)


def check_out(commit: str, folder: Path) -> Path:
    """Put a commit's files in a new folder, leaving the repository as it is."""
    archive = git("archive", "--end-of-options", commit)
    if archive.returncode:
        raise Failure(f"{commit} is neither a folder nor a commit: {archive.stderr.decode(errors='replace').strip()}")
    folder.mkdir()
    subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
    return folder


def first_emitter(scratch: Path) -> Path:
    """Check out the emitter as it was added. Its imports fit the trees from before it, which today's don't."""
    if not (commits := git("log", "--diff-filter=A", "--format=%H", "--", EMITTER.as_posix()).stdout.split()):
        raise Failure(f"a version lacks {EMITTER}, and so does this repository's history")
    return check_out(commits[-1].decode(), scratch.with_name(f"{scratch.name}'s emitter")) / EMITTER


def kernels_of(version: str, scratch: Path, output: Path, options: argparse.Namespace) -> dict[str, Path]:
    """Return a version's kernels by name. If it is source, emit them to `output` first."""
    folder = Path(version).resolve() if Path(version).is_dir() else check_out(version, scratch)
    if (folder / "src/keysift").is_dir():
        if output.exists():
            raise Failure(f"{output} exists; its kernels could be taken for new ones")
        emitter = folder / EMITTER if (folder / EMITTER).is_file() else first_emitter(scratch)
        command = [sys.executable, emitter, output, f"--formats={options.formats}", f"--jobs={options.jobs}"]
        if subprocess.run(command, env=os.environ | {"PYTHONPATH": str(folder / "src")}, stdout=sys.stderr).returncode:
            raise Failure(f"{emitter} failed for {version}")
        folder = output
    patterns = options.formats.split(",")
    return {
        path.relative_to(folder).as_posix(): path
        for path in folder.glob("*/*")
        if path.suffix in SUFFIXES and any(fnmatchcase(path.parent.name, pattern) for pattern in patterns)
    }


def first_differences(old: Path, new: Path, most: int) -> list[str]:
    """Return up to `most` lines of a diff. It looks only near the first change, as a kernel can be megabytes."""
    before, after = (path.read_text(encoding="utf-8").splitlines() for path in (old, new))
    same = sum(1 for _ in itertools.takewhile(lambda pair: pair[0] == pair[1], zip(before, after, strict=False)))
    start = max(same - CONTEXT, 0)
    near = slice(start, start + 10 * most)
    diff = difflib.unified_diff(before[near], after[near], n=CONTEXT, lineterm="")
    lines = ["..." if line.startswith("@@") else line for line in itertools.islice(diff, 3, 3 + most)]
    return [f"first at line {same + 1}; {len(before)} lines became {len(after)}", *lines]


def report(old: dict[str, Path], new: dict[str, Path], diffs: int, lines: int) -> bool:
    """Print the differences, and return whether there are any."""
    both = sorted(old.keys() & new.keys())
    changed = [name for name in both if old[name].read_bytes() != new[name].read_bytes()]
    for name in changed[:diffs]:
        print(f"=== {name}", *first_differences(old[name], new[name], lines), sep="\n")
    kinds = {"changed": changed, "removed": sorted(old.keys() - new.keys()), "added": sorted(new.keys() - old.keys())}
    for kind, names in kinds.items():
        for name in names:
            print(f"{kind}: {name}")
    print(f"{len(both) - len(changed)} the same, " + ", ".join(f"{len(names)} {kind}" for kind, names in kinds.items()))
    return any(kinds.values())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("old")
    parser.add_argument("new", nargs="?", default=str(ROOT), help="default: this working tree")
    parser.add_argument("--formats", default="*", help="names or patterns, separated by commas")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="save the kernels in FOLDER/old and FOLDER/new")
    parser.add_argument("--diffs", type=int, default=5, help="how many kernels to show a diff of (default: 5)")
    parser.add_argument("--lines", type=int, default=40, help="the most lines of each diff (default: 40)")
    parser.add_argument("--jobs", type=int, default=os.cpu_count() or 1, help="processes (default: one for each core)")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        try:
            old, new = (
                kernels_of(version, Path(scratch, f"{side} tree"), Path(options.keep or scratch, side), options)
                for side, version in (("old", options.old), ("new", options.new))
            )
            for pattern in options.formats.split(","):
                if not any(fnmatchcase(path.parent.name, pattern) for path in (old | new).values()):
                    raise Failure(f"neither version has kernels of a format '{pattern}'")
        except Failure as failure:
            print(f"compare_kernels: {failure}", file=sys.stderr)
            return 2
        return int(report(old, new, options.diffs, options.lines))


if __name__ == "__main__":
    sys.exit(main())
