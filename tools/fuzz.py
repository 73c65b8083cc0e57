"""Fuzzes the readers of locked files and the parsers of hash lines, with atheris.

    python tools/fuzz.py [--seconds N] [TARGET]...

A target is a reader's module (`zip`) or `lines:FORMAT`; `lines` is all formats at once. `volumes` is split archives,
and `decoders` is ZIP's compression methods. By default all but `lines:FORMAT` run.

A finding is an exception that users would see as a traceback, a line that a reader gives and its format refuses, or an
input past the limits on time and memory. It is saved in build/fuzz, and `--replay` runs it again.
"""

from __future__ import annotations

import argparse
import contextlib
import re
import runpy
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["keysift"]) if "--child" in sys.argv else contextlib.nullcontext():
    from keysift.errors import KeysiftError
    from keysift.formats.definition import Format
    from keysift.formats.files import unpacking
    from keysift.formats.files.zip.zipcrypto_members import DECODERS
    from keysift.formats.record import BadHash, Record
    from keysift.formats.registry import built_in
    from keysift.formats.spellings import Tagged
    from keysift.inputs.locked import locks_of, readers
    from keysift.inputs.locked.lock import HEAD, BadFile, Lock, Reader
    from keysift.job import Job

    READERS = {reader.locks.__module__.rpartition(".")[2]: reader for reader in readers()}
    TAGGED = {format_.name: format_ for format_ in built_in().formats if isinstance(format_.first_spelling, Tagged)}

ROOT = Path(__file__).resolve().parents[1]
SEEDS, OUTPUT = ROOT / "tests" / "locked" / "files", ROOT / "build" / "fuzz"
LONGEST_INPUT, LONGEST_VOLUME = 1 << 16, 1 << 18
DEAREST_CHECK = 20_000  # in MD5 blocks; the exact check of a dearer hash would take all the time
WRONG = b"not the password"
OTHER_TARGETS = ["volumes", "decoders", "lines"]
CUT = b"<next volume>"
NAMINGS = [("a.001", "a.002", "a.003"), ("a.z01", "a.zip"), ("a.part1.rar", "a.part2.rar"), ("a.rar", "a.r00")]
NO_SEEDS = ", but it had no file to start from"


def parsed(format_: Format, line: bytes) -> Record:
    assert isinstance(format_.first_spelling, Tagged)
    record = format_.first_spelling.parse(line)
    assert len(record.digest) == format_.digest_size, "the digest's size"
    assert len(record.salt) <= format_.longest_salt, "the salt's size"
    assert len(record.numbers) == len(format_.cheapest), "the count of numbers"
    assert all(0 <= number < 1 << 32 for number in record.numbers), "a number's range"
    return record


def check_line(format_: Format, line: bytes) -> None:
    if any(isinstance(each, Tagged) and re.match(each.start, line) for each in format_.spellings):
        with contextlib.suppress(BadHash, KeysiftError):
            if format_.cost(parsed(format_, line).numbers) <= DEAREST_CHECK and format_.confirm:
                format_.confirm(WRONG, line)


def locks_in(reader: Reader, path: Path) -> list[Lock]:
    with path.open("rb") as file, contextlib.suppress(BadFile, KeysiftError):
        if reader.recognises(file.read(HEAD)):
            file.seek(0)
            return reader.locks(file, str(path), Job(str(path), ()))
    return []


def check_file(reader: Reader, path: Path, data: bytes) -> None:
    path.write_bytes(data)
    check_locks(locks_in(reader, path))


def check_volumes(scratch: Path, data: bytes) -> None:
    """Save the parts of the input as volumes under each scheme of names, and read them by the last."""
    for names in NAMINGS:
        for name, part in zip(names, [*data.split(CUT), b"", b""], strict=False):
            (scratch / name).write_bytes(part)
        with contextlib.suppress(KeysiftError):
            check_locks(locks_of(str(scratch / names[-1]), Job()) or [])


def seed_volumes(paths: list[Path]) -> Iterator[bytes]:
    for path in paths:
        data = path.read_bytes()
        if path.suffix == ".z01":
            yield data + CUT + path.with_suffix(".zip").read_bytes()
        elif path.suffix in (".zip", ".7z"):
            yield data[:40] + CUT + data[40:]
        elif path.suffix == ".rar":
            yield data + CUT + data


def check_decoders(data: bytes) -> None:
    for decode in DECODERS.values():
        with contextlib.suppress(KeysiftError):
            unpacking.is_sound(decode([data], LONGEST_INPUT))


def check_locks(locks: list[Lock]) -> None:
    for lock in (each for whole in locks for each in whole.ways_in):
        format_ = built_in().get(lock.format)
        if format_.bare:  # an unsalted digest has no parser of its own
            assert len(bytes.fromhex(lock.line.decode())) == format_.digest_size, "the digest's size"
        elif format_.cost(parsed(format_, lock.line).numbers) <= DEAREST_CHECK and lock.prove:
            with contextlib.suppress(KeysiftError):
                lock.prove(WRONG)


def seed_lines(formats: list[Format], paths: list[Path]) -> Iterator[bytes]:
    yield from (format_.example for format_ in formats)
    for path in paths:
        for reader in READERS.values():
            yield from (lock.line for lock in locks_in(reader, path) if built_in().get(lock.format) in formats)


def made_keys(scratch: Path) -> Iterator[Path]:
    """Yield a fresh file of each kind of key, since none is stored."""
    for name, make in runpy.run_path(str(SEEDS.parent / "made_keys.py"))["MAKERS"].items():
        (scratch / name).write_bytes(make(b"made up"))
        yield scratch / name


def made_disks(scratch: Path) -> Iterator[Path]:
    """Yield a volume of each kind, and a disk that holds one."""
    made = runpy.run_path(str(SEEDS.parent / "made_disks.py"))
    password = made["protector"](made["BY_PASSWORD"])
    disks = {
        "luks1": {0: made["luks"]("1-ripemd160")},
        "luks2": {0: made["luks"]("2-two-slots")},
        "bitlocker": {0: made["bitlocker"]([password])[: made["PLACES"][0] + 1024]},
        "gpt": made["gpt"]([2048]) | {2048: made["metadata"]([password])},
    }
    for name, pieces in disks.items():
        made["write_sparse"](scratch / name, pieces)
        yield scratch / name


def prepare(target: str, scratch: Path, paths: list[Path]) -> tuple[Callable[[bytes], None], Iterator[bytes]]:
    """Return the check of one input, and the seeds."""
    if reader := READERS.get(target):
        files = (path.read_bytes() for path in paths)
        seeds = (data for data in files if reader.recognises(data[:HEAD]))
        return lambda data: check_file(reader, scratch / "input", data), seeds
    if target == "volumes":
        return lambda data: check_volumes(scratch, data), seed_volumes(paths)
    if target == "decoders":
        archives = (path.read_bytes() for path in paths if path.match("plain-*.zip"))
        return check_decoders, (data[30 + data[26] + data[28] :] for data in archives)  # after the local header
    formats = list(TAGGED.values()) if target == "lines" else [TAGGED[target.removeprefix("lines:")]]

    def check(data: bytes) -> None:
        for format_ in formats:
            check_line(format_, data)

    return check, seed_lines(formats, paths)


def fuzz(target: str, scratch: Path, options: argparse.Namespace) -> None:
    """Fuzz one target, until libFuzzer ends the process."""
    folder = OUTPUT / target.replace(":", "-")
    paths = [*(path for path in sorted(options.seeds.rglob("*")) if path.is_file()), *made_keys(scratch)]
    check, seeds = prepare(target, scratch, [*paths, *made_disks(scratch)])
    (corpus := folder / "corpus").mkdir(parents=True, exist_ok=True)
    if not (seeds := list(seeds)):
        print(NO_SEEDS, flush=True)
    for number, seed in enumerate(seeds):
        (corpus / f"seed-{number}").write_bytes(seed)
    flags = {
        "max_total_time": options.seconds,
        "timeout": options.input_seconds,
        "rss_limit_mb": options.megabytes,
        "max_len": LONGEST_VOLUME if target in ("luks", "bitlocker", "volumes") else LONGEST_INPUT,
        "artifact_prefix": f"{folder}/",
        "verbosity": 0,
    }
    arguments = [f"-{name}={value}" for name, value in flags.items()]
    atheris.Setup([sys.argv[0], *arguments, "-print_final_stats=1", options.replay or str(corpus)], check)
    atheris.Fuzz()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument(
        "targets", nargs="*", metavar="TARGET", help=", ".join([*READERS, *OTHER_TARGETS, "lines:FORMAT"])
    )
    parser.add_argument("--seconds", type=int, default=60, help="for each target")
    parser.add_argument("--input-seconds", type=int, default=20, help="the limit for one input")
    parser.add_argument("--megabytes", type=int, default=1024, help="the limit on memory")
    parser.add_argument("--seeds", type=Path, default=SEEDS, metavar="FOLDER", help="of locked files to start from")
    parser.add_argument("--replay", metavar="FILE", help="run only this input")
    parser.add_argument("--child", nargs=2, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.child:
        fuzz(options.child[0], Path(options.child[1]), options)
    if unknown := set(options.targets) - {*READERS, *OTHER_TARGETS, *(f"lines:{name}" for name in TAGGED)}:
        parser.error(f"no such target: {', '.join(sorted(unknown))}")
    failed = []
    for target in options.targets or [*READERS, *OTHER_TARGETS]:
        with tempfile.TemporaryDirectory() as scratch:
            command = [sys.executable, *sys.argv, "--child", target, scratch]
            run = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace")
        if run.returncode:
            failed.append(target)
            print(f"{target}: FAILED", *(line for line in run.stdout.splitlines() if line[:5] != "INFO:"), sep="\n")
        else:
            count, remark = re.search(r"executed_units: (\d+)", run.stdout), NO_SEEDS * (NO_SEEDS in run.stdout)
            print(f"{target}: no finding in {count[1] if count else 1} inputs{remark}", flush=True)
    return bool(failed)


if __name__ == "__main__":
    sys.exit(main())
