"""`--speed-only` and `--progress-only`: run the start of a job, and print how fast it goes in hashcat's layouts."""

from __future__ import annotations

import contextlib
import dataclasses
import json
from typing import NamedTuple

from ..errors import InputError
from ..events import Controls, Done, Notice, Outcome, Status
from ..inputs.candidates.attack import load_attack
from ..job import Job, Settings
from ..jobs.crack_job import crack
from . import terminal
from .status import pairs_done

SECONDS = 4


class Rate(NamedTuple):
    """What one device did in a trial."""

    device: int
    speed: float  # (candidate, salt) pairs a second
    items: int  # of the keyspace, which it does in `milliseconds`
    milliseconds: float


def print_estimate(job: Job, settings: Settings, controls: Controls, *, progress: bool, layout: str) -> int:
    """Print each device's speed, or its progress through the keyspace. `layout` is json, columns or text."""
    job = dataclasses.replace(job, use_potfile=False, skip=0, limit=None, loopback=False)
    settings = dataclasses.replace(settings, runtime=settings.runtime or SECONDS)
    with contextlib.closing(crack(job, settings, session=False, controls=controls)) as events:
        kept = {}
        for event in events:
            if isinstance(event, Notice):
                terminal.say(event.text)
            kept[type(event)] = event
    done, status = kept[Done], kept[Status]
    assert isinstance(done, Done) and isinstance(status, Status)
    if done.outcome == Outcome.INTERRUPTED:
        return int(done.outcome)
    if not (any(map(pairs_done, done.devices)) and done.seconds):
        raise InputError("no candidate was tested, so there is no speed to report")
    rates = _rates(done, _items_per_pair(job, status) if progress else 1)
    print(*(_progress_lines if progress else _speed_lines)(rates, layout), sep="\n")
    return 0


def _items_per_pair(job: Job, status: Status) -> float:
    """Return how much of the keyspace one (candidate, salt) pair is."""
    attack, _ = load_attack(job, "", lambda _: None)
    if not attack.repeatable:
        raise InputError("--progress-only counts in the keyspace, which a pipe doesn't have; name a wordlist")
    return attack.keyspace() / status.progress[1]


def _rates(done: Done, items_per_pair: float) -> list[Rate]:
    rates = []
    for number, pairs in enumerate(filter(None, map(pairs_done, done.devices)), 1):
        items = pairs * items_per_pair
        whole = max(round(items), 1)
        rates.append(Rate(number, pairs / done.seconds, whole, 1000 * done.seconds * whole / items))
    return rates


def _speed_lines(rates: list[Rate], layout: str) -> list[str]:
    if layout == "json":
        return [json.dumps({"devices": [{"device_id": each.device, "speed": round(each.speed)} for each in rates]})]
    if layout == "columns":
        return [f"{each.device}:{each.speed:.0f}" for each in rates]
    return [f"Speed.#{each.device:02}........: {each.speed:.0f} H/s" for each in rates]


def _progress_lines(rates: list[Rate], layout: str) -> list[str]:
    if layout == "json":
        devices = [{"device_id": r.device, "progress": r.items, "runtime": round(r.milliseconds, 2)} for r in rates]
        return [json.dumps({"devices": devices})]
    if layout == "columns":
        return [f"{each.device}:{each.items}:{each.milliseconds:.2f}" for each in rates]
    return [
        *(f"Progress.#{each.device:02}.....: {each.items}" for each in rates),
        *(f"Runtime.#{each.device:02}......: {each.milliseconds:.2f}ms" for each in rates),
    ]
