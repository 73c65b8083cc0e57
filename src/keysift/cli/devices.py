"""The commands about devices: `-I`, `-b` and `doctor`."""

from __future__ import annotations

import contextlib
import dataclasses
import platform
import sys
import tempfile
from collections.abc import Sequence
from typing import NamedTuple

from .. import __version__
from ..backends.device import DeviceInfo
from ..backends.machine import Machine
from ..backends.sensors import why_unread
from ..engine.benchmark import benchmark
from ..engine.doctor import self_tests, typical_formats
from ..errors import InputError
from ..events import Controls, Event, Notice, Outcome
from ..formats.definition import Format
from ..formats.installed import installation, installed
from ..job import Settings
from ..paths import cache_folder, data_folder
from . import machine_readable, terminal
from .display import write_json
from .status import device_line


class _Problem(NamedTuple):
    """Something that is broken or absent, and what to do about it."""

    cause: str
    next_step: str | None
    broken: bool = True


def _print(text: str) -> None:
    print(terminal.safe(text), flush=True)


def _tell(as_json: bool, line: str, event: str, /, **fields: object) -> None:
    """Print a line, or with `as_json` an event."""
    if as_json:
        write_json(event, True, **fields)
    else:
        _print(line)


def _describe(number: int, info: DeviceInfo, degrees: int | None, *, full: bool) -> None:
    facts = {
        "driver": info.driver,
        "targets": ", ".join(info.targets),
        "units": str(info.units),
        "memory": f"{terminal.size(info.memory)}, largest buffer {terminal.size(info.largest_buffer)}",
    }
    if info.backend != "cpu":
        facts["work-group"] = f"up to {info.largest_work_group}, with {info.shared_memory >> 10} KiB of shared memory"
        facts["watchdog"] = "yes, so launches are shorter" if info.watchdog else "no"
    facts |= {"PCI address": info.bus or "", "temperature": "" if degrees is None else f"{degrees} °C"}
    facts |= {name: value for name, value in info.details.items() if full or len(value) < 80}
    _print(f"Device {number}: {info.name} ({info.backend}, {info.kind})")
    for name, value in facts.items():
        if value:
            _print(f"  {name + ':':<24}{value}")


def _is_wanted(backend: str, settings: Settings) -> bool:
    return settings.backend in (None, backend) and backend not in settings.ignored_backends


def _chosen(machine: Machine, settings: Settings) -> dict[int, DeviceInfo]:
    """Return the devices that the options leave, by the numbers that `-d` takes."""
    devices = dict(enumerate(machine.devices(), 1))
    if beyond := [number for number in settings.devices if number not in devices]:
        raise InputError(f"-d {beyond[0]}: there are {len(devices)} devices; keysift -I lists them")
    return {
        number: dataclasses.replace(info, units=settings.threads or info.units) if info.backend == "cpu" else info
        for number, info in devices.items()
        if _is_wanted(info.backend, settings)
        and number in (settings.devices or [number])
        and info.kind in (settings.device_kinds or [info.kind])
    }


def list_for_machines(settings: Settings) -> int:
    """Print `-I --machine-readable`. What is broken goes to standard error."""
    with contextlib.closing(Machine()) as machine:
        print(machine_readable.backend_info(_chosen(machine, settings)))
        for problem in machine.problems:
            if _is_wanted(problem.backend, settings) and not problem.absent:
                terminal.say(str(problem))
    return 0


def examine(named: Sequence[Format], settings: Settings, *, as_json: bool, test: bool) -> int:
    """Print `-I`, or with `test` run the doctor, whose exit status is 1 if something is broken."""
    formats = (named or typical_formats()) if test else ()
    problems: list[_Problem] = []
    with contextlib.closing(Machine()) as machine:
        chosen = _chosen(machine, settings)
        if test:
            system = {"keysift": __version__, "python": platform.python_version(), "system": platform.platform()}
            system |= {"data": str(data_folder()), "cache": str(cache_folder())}
            _tell(as_json, ", ".join(f"{name} {value}" for name, value in system.items()), "system", **system)
            problems += _folder_problems()
            problems += [_Problem(each, "update or uninstall that package") for each in installation().warnings]
        for number, info in chosen.items():
            degrees = machine.temperature(info)
            if test and degrees is None and info.kind != "cpu":
                cause = f"{info}: its temperature is not guarded, as {why_unread(info)}"
                problems.append(_Problem(cause, "in long jobs, watch it with its maker's tool", broken=False))
            if as_json:
                write_json("device", number=number, **dataclasses.asdict(info), temperature=degrees)
            else:
                _describe(number, info, degrees, full=test)
            for each in self_tests(machine, info, settings, formats) if test else ():
                line = f"  {'self-test:':<24}{each.format} " + (f"passed ({each.variant})" if each.passed else "FAILED")
                result = {"format": each.format, "passed": each.passed, "variant": each.variant}
                _tell(as_json, line, "self_test", device=number, **result)
                if each.failures:
                    problems.append(_Problem(" ".join(each.failures), each.next_step))
        wanted = (p for p in machine.problems if _is_wanted(p.backend, settings))
        problems += [_Problem(f"{p.backend}: {p.cause}", p.next_step, broken=not p.absent) for p in wanted]
    for problem in problems:
        if as_json:
            write_json("problem", **problem._asdict())
        else:
            _print(f"{'Problem' if problem.broken else 'Note'}: {problem.cause}")
            _print(f"  Next step: {problem.next_step}.")
    return int(test and any(problem.broken for problem in problems))


def _folder_problems() -> list[_Problem]:
    problems = []
    for folder, variable, harm in (
        (data_folder(), "KEYSIFT_HOME", "passwords can't be saved"),
        (cache_folder(), "KEYSIFT_CACHE", "every run compiles its kernels again"),
    ):
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            tempfile.TemporaryFile(dir=folder).close()
        except OSError as error:
            step = f"set {variable} to a folder that you can write to"
            problems.append(_Problem(f"{folder}: {error.strerror}, so {harm}", step))
    return problems


def between_modes(named: Sequence[Format], least: int | None, most: int | None) -> Sequence[Format]:
    """Return the formats whose hashcat modes lie between two bounds: of those that are `named`, or else of all."""
    if least is None and most is None:
        return named
    modes = range(least or 0, sys.maxsize if most is None else most + 1)
    if chosen := [each for each in named or installed().formats if each.mode is not None and each.mode in modes]:
        return chosen
    raise InputError("no format has a mode between --benchmark-min and --benchmark-max")


def run_benchmark(
    named: Sequence[Format], settings: Settings, controls: Controls, *, as_json: bool, for_machines: bool
) -> int:
    """Measure and print the speed of every format, or of those that are `named`. Return the exit status."""

    def show(event: Event) -> None:
        if isinstance(event, Notice):
            terminal.say(event.text)

    with contextlib.closing(Machine()) as machine:
        formats, measured = named or installed().formats, 0
        numbered = _chosen(machine, settings) if for_machines or settings.devices else {}
        if for_machines:
            _print(f"# version: {__version__}")
        for format_ in formats:
            try:
                done, rate = benchmark(format_, settings, machine, show, controls)
            except InputError as error:  # too little memory for this one
                terminal.say(str(error))
                continue
            if done.outcome == Outcome.INTERRUPTED:
                return int(done.outcome)
            measured += 1
            if for_machines:
                for line in machine_readable.benchmark_lines(format_, rate, done.devices, numbered):
                    _print(line)
                continue
            cost = f"cost {','.join(map(str, format_.usual))}" if format_.usual else ""
            where = "; ".join(map(device_line, done.devices))
            line = f"{format_.name:<24}{terminal.speed(rate):>11}  {cost:<24} {where}"
            facts = {"format": format_.name, "mode": format_.mode, "cost": format_.usual, "speed": rate}
            _tell(as_json, line, "benchmark", **facts, devices=list(map(dataclasses.asdict, done.devices)))
    if not measured:
        raise InputError("no format could be measured")
    return 0
