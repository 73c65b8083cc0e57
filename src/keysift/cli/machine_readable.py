"""The output of `-b`, `-I` and `--hash-info` in hashcat's layouts. `status.py` has that of the status."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Mapping

from ..backends.device import DeviceInfo
from ..events import DeviceReport, text_of
from ..formats.definition import Format
from ..formats.spellings import Bare
from .status import pairs_done

UNKNOWN_CLOCK = -1
EXAMPLE_PASSWORD = "keysift1"


def mode_or_name(mode: int | None, name: str) -> str:
    """Return hashcat's number for a format, or its name if it has none. `-m` takes either."""
    return name if mode is None else str(mode)


def benchmark_lines(
    format_: Format, rate: float, reports: Iterable[DeviceReport], devices: Mapping[int, DeviceInfo]
) -> Iterator[str]:
    """Yield `device:mode:core clock:memory clock:ms a launch:hashes a second` for each device that did some work."""
    unclaimed, at_work = dict(devices), list(filter(pairs_done, reports))
    for report in at_work:
        alike = (n for n, info in unclaimed.items() if (info.backend, info.name) == (report.backend, report.name))
        unclaimed.pop(number := next(alike, 0), None)
        speed = round(rate * pairs_done(report) / sum(map(pairs_done, at_work)))
        mode = mode_or_name(format_.mode, format_.name)
        yield f"{number}:{mode}:{UNKNOWN_CLOCK}:{UNKNOWN_CLOCK}:{report.longest_launch_ms:.2f}:{speed}"


def _device(number: int, info: DeviceInfo) -> dict[str, str]:
    facts = {"DeviceID": f"{number:02}", "Type": info.kind.upper(), "Name": info.name, "Processors": str(info.units)}
    facts |= {"MemoryTotal": f"{info.memory >> 20} MB", "MemoryAllocPerBlock": f"{info.largest_buffer >> 20} MB"}
    return facts | {"LocalMemory": f"{info.shared_memory >> 10} KB", "DriverVersion": info.driver}


def backend_info(devices: Mapping[int, DeviceInfo]) -> str:
    """Return one JSON object, with a section for each back end that has a device."""
    sections: dict[str, object] = {}
    for backend, section in (("cuda", "CUDAInfo"), ("opencl", "OpenCLInfo"), ("cpu", "CPUInfo")):
        by_driver: dict[str, list[dict[str, str]]] = {}
        for number, info in devices.items():
            if info.backend == backend:
                by_driver.setdefault(info.driver, []).append(_device(number, info))
        groups = [{"Version": driver, "BackendDevices": found} for driver, found in by_driver.items()]
        if groups and backend == "opencl":
            sections[section] = {"Platforms": [{"PlatformID": str(n)} | each for n, each in enumerate(groups, 1)]}
        elif groups:
            sections[section] = groups[0]
    return json.dumps(sections)


def _format(format_: Format) -> dict[str, object]:
    password_rules, salted = format_.password_rules, format_.longest_salt > 0
    facts: dict[str, object] = {"name": format_.title, "slow_hash": format_.slow}
    facts |= {
        "password_len_min": password_rules.shortest,
        "password_len_max": password_rules.longest,
        "is_salted": salted,
    }
    if salted:
        kind = "generic" if isinstance(format_.first_spelling, Bare) else "embedded"
        facts |= {"salt_type": kind, "salt_len_max": format_.longest_salt}
    facts |= {"kernel_type": ["pure"], "example_hash_format": "plain", "example_hash": text_of(format_.example)}
    return facts | {"example_pass": EXAMPLE_PASSWORD[: password_rules.longest]}


def hash_info(formats: Iterable[Format]) -> str:
    """Return one JSON object, by mode. A format whose mode is taken, or that has none, stands under its name."""
    described: dict[str, object] = {}
    for format_ in formats:
        key = mode_or_name(format_.mode, format_.name)
        described[format_.name if key in described else key] = _format(format_)
    return json.dumps(described)
