"""A status, for people and in hashcat's two formats for scripts."""

from __future__ import annotations

import json
import time

from ..events import DeviceReport, Outcome, Status
from ..inputs.candidates.kinds import kind_of
from ..job import Job
from .terminal import duration, speed

RUNNING, PAUSED = 3, 4
CODES = {Outcome.EXHAUSTED: 5, Outcome.CRACKED: 6, Outcome.INTERRUPTED: 8, Outcome.TIME_LIMIT: 11}
NO_MASK = 0xFFFFFFFF


def device_line(device: DeviceReport) -> str:
    """Return one line about a device and the kernel that it runs."""
    facts = [f"vector width {device.vector_width}"] if device.vector_width else ["starting"]
    facts += [f"work-group {device.work_group}"] * (device.backend != "cpu" and device.work_group > 0)
    facts += ["tuned"] * device.tuned + [f"{device.temperature} °C"] * (device.temperature is not None)
    return f"{device.name} ({device.backend}): {', '.join(facts)}"


def summary(status: Status) -> str:
    """Return a status in one line, for people."""
    parts = [] if status.fraction is None else [f"{status.fraction:.1%}"]
    parts += ["paused" if status.paused else speed(status.speed)]
    parts += [f"{status.found:,} of {status.targets:,} found"] * bool(status.targets)
    parts += [f"{duration(status.seconds)} gone"]
    return ", ".join(parts + ([] if status.seconds_left is None else [f"{duration(status.seconds_left)} left"]))


def _code(status: Status) -> int:
    return CODES[status.outcome] if status.outcome is not None else PAUSED if status.paused else RUNNING


def pairs_done(device: DeviceReport) -> float:
    """Return a device's work so far. With a slow hash, it may finish no pair for many seconds."""
    return device.tested + device.under_way


def _speed(status: Status, device: DeviceReport) -> int:
    """Return a device's share of the recent speed."""
    return round(status.speed * pairs_done(device) / (sum(map(pairs_done, status.devices)) or 1))


def _guess(job: Job, status: Status) -> dict[str, object]:
    """Return the part of hashcat's JSON status that describes the attack."""
    kind = kind_of(job)
    base = job.operands[kind.base] if job.operands else None
    modifier = next(iter(job.rules), None) if kind.modifier is None else job.operands[kind.modifier]
    mask = None if kind.mask is None else job.operands[kind.mask]
    percent = round(100 * (status.fraction or 0), 2)
    return {
        "guess_base": base,
        "guess_base_count": 1,
        "guess_base_offset": 1,
        "guess_base_percent": percent,
        "guess_mask_length": NO_MASK if mask is None else len(mask.replace("??", "x").replace("?", "")),
        "guess_mod": modifier,
        "guess_mod_count": 1,
        "guess_mod_offset": 1,
        "guess_mod_percent": percent,
        "guess_mode": kind.guess_mode(job),
    }


def as_json(status: Status, job: Job, session: str) -> str:
    """Return a status in the layout of `--status-json`."""
    now = time.time()
    unknown = dict.fromkeys(("util", "fanspeed", "corespeed", "memoryspeed", "buslanes"), -1)
    devices = [
        {"device_id": number, "device_name": device.name, "device_type": device.kind.upper()}
        | {"speed": _speed(status, device), "temp": -1 if device.temperature is None else device.temperature, **unknown}
        for number, device in enumerate(status.devices, 1)
    ]
    fields = {"session": session, "guess": _guess(job, status), "status": _code(status), "target": job.target}
    fields |= {"progress": status.progress, "restore_point": status.restore_point}
    fields |= {"recovered_hashes": [status.found, status.targets], "recovered_salts": status.salts}
    fields |= {"rejected": status.rejected, "devices": devices, "time_start": int(now - status.seconds)}
    return json.dumps(fields | {"estimated_stop": int(min(now + (status.seconds_left or 0), 2**63 - 1))})


def as_columns(status: Status) -> str:
    """Return a status in the layout of `--machine-readable`."""
    devices = status.devices
    fields = {
        "STATUS": [_code(status)],
        "SPEED": [value for device in devices for value in (_speed(status, device), 1000)],
        "EXEC_RUNTIME": [device.longest_launch_ms for device in devices],
        "CURKU": [status.restore_point],
        "PROGRESS": status.progress,
        "RECHASH": [status.found, status.targets],
        "RECSALT": status.salts,
        "REJECTED": [status.rejected],
        "UTIL": [-1] * len(devices),
    }
    return "".join(f"{item}\t" for name, values in fields.items() for item in (name, *values))  # type: ignore[misc]
