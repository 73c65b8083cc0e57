"""The dry run: measures each format, and plays the plan through on paper."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Sequence

from ...attacks.mask import MaskAttack
from ...attacks.rules.attack import Rules
from ...attacks.words import WordAttack
from ...backends.machine import Machine
from ...engine.benchmark import benchmark
from ...events import Controls, Event, Notice
from ...formats.definition import Format
from ...job import Settings
from ..result import Coverage
from .policy import Track, choose
from .tasks import Task

MEASURING_SECONDS, SLICES = 0.4, 400
RULE_WORK, JOIN_WORK = 6, 1  # roughly what making a candidate costs beyond a mask's, in MD5 blocks


def forecast(
    tracks: Sequence[Track],
    seconds: float,
    settings: Settings,
    machine: Machine,
    emit: Callable[[Event], None],
    controls: Controls,
) -> tuple[Coverage, ...]:
    """As if nothing were found on the way. No target is attacked."""
    rates: dict[Format, float] = {}
    for track in (track for track in tracks if track.left and not controls.cancelled.is_set()):
        if (format_ := track.hash_group.format) not in rates:
            rates[format_] = _rate(format_, settings, machine, emit, controls)
        track.usual_speed = rates[format_] / track.hash_group.scheme.work or track.usual_speed
    return play_through(tracks, seconds)


def play_through(tracks: Sequence[Track], seconds: float) -> tuple[Coverage, ...]:
    """At each track's `usual_speed`."""
    for task in (task for track in tracks for task in track.tasks):
        task.seconds_before = 0
    left = seconds
    while left > 0 and (bid := choose(tracks, seconds, left)) is not None:
        portion = min(max(bid.task.pace.seconds, seconds / SLICES / 100), seconds / SLICES, left)
        left -= bid.task.pretend(portion, _speed(bid.task, bid.track))
    return tuple(_expected(track) for track in tracks)


def _rate(
    format_: Format, settings: Settings, machine: Machine, emit: Callable[[Event], None], controls: Controls
) -> float:
    """In MD5 blocks a second."""
    specialise = "never" if format_.slow else settings.specialise
    settings = dataclasses.replace(settings, runtime=MEASURING_SECONDS, specialise=specialise)
    _, speed = benchmark(format_, settings, machine, lambda e: emit(e) if isinstance(e, Notice) else None, controls)
    return speed * format_.cost(format_.usual)


def _speed(task: Task, track: Track) -> float:
    attack, work = task.step.attack, track.hash_group.scheme.work
    ruled = isinstance(attack, WordAttack) and isinstance(attack.passes[0], Rules)
    making = 0 if isinstance(attack, MaskAttack) else RULE_WORK if ruled else JOIN_WORK
    return track.usual_speed * work / (work + making)


def _expected(track: Track) -> Coverage:
    coverage = track.coverage(lambda task: min(task.dealt / task.size, 1) if task.is_open else 1)
    return dataclasses.replace(coverage, speed=track.usual_speed if track.left else None)
