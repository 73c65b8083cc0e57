"""The options, and how they become a job and its settings."""

from __future__ import annotations

import argparse
import dataclasses
import math
import re
from collections.abc import Callable, Sequence
from typing import Any, NoReturn

from .. import __version__
from ..backends.variants import WIDTHS
from ..errors import InputError
from ..job import Job, Settings

USAGE = """keysift [crack] [options] TARGET [WORDLIST|MASK]...
       keysift doctor [--json]"""
DESCRIPTION = """Recovers passwords from hashes that you are authorised to test.
TARGET is a hash list, a shadow, passwd or pwdump file, - for standard input, or one hash."""
EXIT = "Exit status: 0 all found, 1 exhausted, 2 interrupted, 4 time limit, 255 error."
WORKLOAD_MS = {1: 2.0, 2: 12.0, 3: 100.0, 4: 480.0}
KINDS = {"1": "cpu", "2": "gpu", "3": "other"}
WHEN = ("auto", "always", "never")


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message} (keysift --help lists the options)")


def _number(kind: Callable[[str], Any], least: float, most: float = math.inf) -> Callable[[str], Any]:
    def convert(text: str) -> Any:
        try:
            if least <= (value := kind(text)) <= most:
                return value
        except ValueError:
            pass
        limits = f"of {least:g} or more" if most == math.inf else f"from {least:g} to {most:g}"
        raise argparse.ArgumentTypeError(f"{text!r} is not a {'whole ' * (kind is int)}number {limits}")

    return convert


def _size(text: str) -> int:
    if not (match := re.fullmatch(r"(\d{1,20}(?:\.\d+)?) ?([KMGT]?)(?:I?B)?", text.upper())):
        raise argparse.ArgumentTypeError(f"{text!r} is not a size such as 384M or 2G")
    if (size := int(float(match[1]) * 1024 ** " KMGT".index(match[2] or " "))) < 1 << 18:
        raise argparse.ArgumentTypeError(f"{text!r} is too little; the least is 256K")
    return size


def _list(convert: Callable[[str], Any]) -> Callable[[str], tuple[Any, ...]]:
    return lambda text: tuple(map(convert, text.split(",")))


def _kind(text: str) -> str:
    if (kind := KINDS.get(text, text)) not in KINDS.values():
        raise argparse.ArgumentTypeError(f"{text!r} is not 1 (CPU), 2 (GPU) or 3 (other)")
    return kind


def _architecture(text: str) -> str:
    if not re.fullmatch(r"sm_[0-9]{2,3}", text):
        raise argparse.ArgumentTypeError(f"{text!r} is not a target such as sm_86")
    return text


def parser() -> argparse.ArgumentParser:
    """An option whose `dest` is a field of `Job` or `Settings` sets that field."""
    top = _Parser(
        "keysift", USAGE, DESCRIPTION, EXIT, formatter_class=argparse.RawDescriptionHelpFormatter, allow_abbrev=False
    )
    top.add_argument("words", nargs="*", help=argparse.SUPPRESS)
    top.add_argument("-V", "--version", action="version", version=f"keysift {__version__}")
    whole = _number(int, 1)

    add = top.add_argument_group("what to search").add_argument
    add(
        "-m",
        "--hash-type",
        dest="mode",
        metavar="MODE",
        help="a format's name or hashcat number; default: identify each line",
    )
    add(
        "-a",
        "--attack-mode",
        dest="attack",
        type=_number(int, 0),
        metavar="N",
        help="0 wordlist (default), 3 mask, 6 wordlist and mask",
    )
    for n in range(1, 5):
        add(f"-{n}", f"--custom-charset{n}", metavar="CS", help=f"the characters of ?{n}")
    add("--username", action="store_const", const=True, help="every line begins with an account's name")
    add("-s", "--skip", type=_number(int, 0), metavar="N", help="leave out the first N units of the keyspace")
    add("-l", "--limit", type=whole, metavar="N", help="stop after N units of the keyspace")
    add("--runtime", type=_number(float, 0.001, 1e9), metavar="S", help="stop after S seconds of cracking")

    add = top.add_argument_group("instead of cracking").add_mutually_exclusive_group().add_argument
    add("--show", action="store_true", help="print the passwords that the potfile has for TARGET")
    add("--left", action="store_true", help="print the hashes that it has none for")
    add("--keyspace", action="store_true", help="print the size of the attack, in the units of --skip")
    add("-I", "--backend-info", action="store_true", help="list the devices")
    add("-b", "--benchmark", action="store_true", help="measure every format, or that of -m")
    add("--restore", action="store_true", help="go on from a checkpoint")

    add = top.add_argument_group("output and stored files").add_argument
    add("--json", action="store_true", help="print events, one JSON object a line")
    add("--quiet", action="store_true", help="print only results and warnings")
    add("--potfile-path", dest="potfile", metavar="FILE", help="the potfile to use")
    add("--potfile-disable", dest="use_potfile", action="store_const", const=False, help="neither read nor write one")
    add("--session", metavar="NAME", help="the checkpoint's name")
    add("--restore-file-path", metavar="FILE", help="the checkpoint's file")
    add("--restore-disable", action="store_true", help="write no checkpoint")

    add = top.add_argument_group("devices").add_argument
    add("--backend", choices=("cpu", "cuda", "opencl"), help="use only this back end, and fail rather than fall back")
    add(
        "-d", "--backend-devices", dest="devices", type=_list(whole), metavar="N,..", help="devices, as -I numbers them"
    )
    add(
        "-D",
        "--opencl-device-types",
        dest="device_kinds",
        type=_list(_kind),
        metavar="N,..",
        help="1 CPU, 2 GPU, 3 other",
    )
    add("--threads", type=_number(int, 1, 4096), metavar="N", help="CPU threads; default: every usable core")
    add("--device-memory", type=_size, metavar="SIZE", help="hold at most this much on each device, such as 384M")
    add("--launch-ms", type=_number(float, 0.1, 5000), metavar="N", help="time target for a launch; default 100")
    add("-w", "--workload-profile", type=int, choices=WORKLOAD_MS, help="a time target of 2, 12, 100 or 480 ms")
    add(
        "--backend-vector-width",
        dest="vector_width",
        type=int,
        choices=WIDTHS,
        metavar="N",
        help="lanes for each thread",
    )
    add("--force-scalar", dest="vector_width", action="store_const", const=1, help="a vector width of 1")
    add("-T", "--kernel-threads", dest="work_group", type=_number(int, 1, 1024), metavar="N", help="work-group size")
    add("--cuda-arch", type=_architecture, metavar="sm_XX", help="the architecture to compile for")
    add("--specialise", choices=WHEN, help="compile kernels for the job's exact lengths; default: for long jobs")
    add("--tune", choices=WHEN, help="measure vector widths and work-group sizes; default: in long jobs")
    add("--hwmon-disable", dest="watch_temperature", action="store_const", const=False, help="read no temperatures")
    add(
        "--hwmon-temp-retain",
        dest="pause_temperature",
        type=_number(int, 0, 150),
        metavar="C",
        help="pause a device this hot",
    )
    add(
        "--hwmon-temp-abort",
        dest="stop_temperature",
        type=_number(int, 0, 150),
        metavar="C",
        help="checkpoint and stop; default 90 for a card",
    )
    add("-O", "--optimized-kernel-enable", "--force", action="store_true", help="accepted, and change nothing")
    return top


def parse(arguments: Sequence[str]) -> argparse.Namespace:
    rest = list(arguments)
    split = rest.index("--") if "--" in rest else len(rest)
    options = parser().parse_intermixed_args(rest[:split])
    options.words += rest[split + 1 :]
    if options.workload_profile and options.launch_ms is None:
        options.launch_ms = WORKLOAD_MS[options.workload_profile]
    charsets = tuple(getattr(options, f"custom_charset{n}") for n in range(1, 5))
    options.charsets = charsets if charsets != Job.charsets else None
    return options


def given(options: argparse.Namespace, kind: type) -> dict[str, Any]:
    """The fields of `kind` that the command line sets."""
    values = {field.name: getattr(options, field.name, None) for field in dataclasses.fields(kind)}
    return {name: value for name, value in values.items() if value is not None}


def job_of(options: argparse.Namespace, *, with_target: bool = True) -> Job:
    words = list(options.words)
    if with_target and not words:
        raise InputError("name a file of hashes, and a wordlist or mask (keysift --help lists the options)")
    return Job(words.pop(0) if with_target else "", tuple(words), **given(options, Job))


def settings_of(options: argparse.Namespace, saved: Settings | None = None) -> Settings:
    values = given(options, Settings)
    if values.keys() & {"backend", "devices", "device_kinds"}:  # a new choice of devices replaces the whole saved one
        values = {"backend": None, "devices": (), "device_kinds": (), "cuda_arch": None, "vector_width": None} | values
    return dataclasses.replace(saved or Settings(), **values)
