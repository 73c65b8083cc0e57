"""The dry run: measures each format, and simulates the plan."""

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
from .learner import Learner
from .policy import TaskGroup, choose
from .tasks import Task

MEASURING_SECONDS, SLICES = 0.4, 400
RULE_WORK, JOIN_WORK = 6, 1  # roughly what making a candidate costs beyond a mask's, in MD5 blocks


def forecast(
    groups: Sequence[TaskGroup],
    learner: Learner,
    seconds: float,
    settings: Settings,
    machine: Machine,
    emit: Callable[[Event], None],
    controls: Controls,
) -> tuple[Coverage, ...]:
    """Return how far the plan would get in so many seconds, if nothing were found. No target is attacked."""
    rates: dict[Format, float] = {}
    for group in (group for group in groups if group.left and not controls.cancelled.is_set()):
        if (format_ := group.hash_group.format) not in rates:
            rates[format_] = measured_rate(format_, settings, machine, emit, controls)
        group.usual_speed = rates[format_] / group.hash_group.scheme.work or group.usual_speed
    if not controls.cancelled.is_set():
        learner.foresee()
    return play_through(groups, seconds)


def play_through(groups: Sequence[TaskGroup], seconds: float) -> tuple[Coverage, ...]:
    """Simulate the plan at each group's `usual_speed`, and return how far it gets."""
    for task in (task for group in groups for task in group.tasks):
        task.seconds_before = 0
    left = seconds
    while left > 0 and (proposal := choose(groups, seconds, left)) is not None:
        portion = min(max(proposal.task.pace.seconds, seconds / SLICES / 100), seconds / SLICES, left)
        left -= proposal.task.pretend(portion, _speed(proposal.task, proposal.group))
    return tuple(_expected(group) for group in groups)


def measured_rate(
    format_: Format, settings: Settings, machine: Machine, emit: Callable[[Event], None], controls: Controls
) -> float:
    """Measure a format's speed, in MD5 blocks a second."""
    specialise = "never" if format_.slow else settings.specialise
    settings = dataclasses.replace(settings, runtime=MEASURING_SECONDS, specialise=specialise)
    _, speed = benchmark(format_, settings, machine, lambda e: emit(e) if isinstance(e, Notice) else None, controls)
    return speed * format_.cost(format_.usual)


def _speed(task: Task, group: TaskGroup) -> float:
    """Estimate a task's pairs a second, with the cost of making its candidates."""
    attack, work = task.step.attack, group.hash_group.scheme.work
    ruled = isinstance(attack, WordAttack) and isinstance(attack.passes[0], Rules)
    making = 0 if isinstance(attack, MaskAttack) else RULE_WORK if ruled else JOIN_WORK
    return group.usual_speed * work / (work + making)


def _expected(group: TaskGroup) -> Coverage:
    coverage = group.coverage(lambda task: min(task.dealt / task.size, 1) if task.is_open else float(task.size > 0))
    return dataclasses.replace(coverage, speed=group.usual_speed if group.left else None)
