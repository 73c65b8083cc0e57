"""Lanes that work together, and loops that span launches."""

import dataclasses
import random

import numpy as np
import pytest
from test_backends_agree import check

from keysift.backends.variants import KernelHints, Variant
from keysift.compiler import (
    Array,
    Buffer,
    Scratch,
    Team,
    cast,
    group,
    halves,
    long_loop,
    long_stage,
    loop,
    parallel_loop,
    param,
    trace,
    wide_product,
    word,
)
from keysift.compiler.interpreter import interpret
from keysift.compiler.stages import split
from keysift.engine.devices.long_loop import LongLoop


def reordering(lanes, order):
    def code():
        team, start = Team(lanes), cast(group() * len(order), 64)
        source = Scratch(team, Buffer("input"), start)
        source.prefetch()
        row = team.move(source.read_row(len(order)), range(len(order)), order)
        Scratch(team, Buffer("output"), start).write_row(row)
        tail = Buffer("output")
        tail[team.lane + group() * lanes + 3 * len(order)] = sum(halves(wide_product(row[0], team.pick(row, 1))))

    return trace(f"reordering{order[0]}_{order[1]}", code, lanes)


def orders(lanes):
    """Return one order that needs only shuffles, and one that goes through the team's memory."""
    size = 4 * lanes
    return [[(i + 1) % size for i in range(size)], random.Random(lanes).sample(range(size), size)]


@pytest.mark.parametrize("lanes", [1, 2, 8, 32])
def test_a_row_is_reordered(lanes):
    for order in orders(lanes):
        given = {"input": list(range(len(order))), "output": [0] * 4 * len(order)}
        interpret(reordering(lanes, order), range(1), given)
        assert given["output"][: len(order)] == order


@pytest.mark.parametrize("lanes", [8, pytest.param(32, marks=pytest.mark.matrix)])
def test_back_ends_agree(need, backend, lanes):
    info = need(backend)
    variant = Variant(lanes, 1, info.targets[0])
    if backend != "cpu":
        variant = dataclasses.replace(variant, width=1, team=lanes)
    check(
        info, variant, lambda lanes: [reordering(lanes, order) for order in orders(lanes)], KernelHints(team=(32, 32))
    )


@pytest.mark.parametrize("amount", [1, 2, 5, 100])
def test_each_step_runs_once_however_launches_are_cut(amount):
    def code():
        runs = Buffer("runs")
        for i in long_loop(param("n")):
            runs[i] += 1
        for i in long_loop(param("n")):
            runs[i] += 10
        with long_stage(param("n"), weight=3) as (first, end):
            runs[7] += end - first

    stages = split(trace("counting", code))
    given = {"runs": [0] * 8, "n": 7, "state": [0] * stages.state_words, "state_first": 0}
    for number, program in enumerate(stages.programs):
        if number % 2 == 0:
            given["step_counts"] = np.zeros(2, np.uint32)
            interpret(program, range(1), given)
        else:
            most = int(given["step_counts"][0])
            for first in range(0, most, amount):
                interpret(program, range(1), given | {"step_first": first, "step_end": min(first + amount, most)})
    assert given["runs"] == [11] * 7 + [7]


@pytest.mark.parametrize("amount", [1, 7, 100])
@pytest.mark.parametrize(("room", "spread"), [(1, 1), (2, 2), (4, 3), (9, 5)])
def test_each_step_of_a_parallel_loop_runs_once_and_after_the_phase_before(room, spread, amount):
    """Two hashes have three phases, of five parts with four steps. A step adds to the next part's last phase."""

    def code():
        own = 80 * group()
        for phase, part, first, end in parallel_loop(word(3), word(5), word(4)):
            for i in loop(first, end):
                cells, before = Buffer("cells"), own + 20 * phase
                cells[before + 20 + 4 * part + i] += cells[before + 4 * ((part + 1) % 5) + 3] + 1

    before, shared, _ = (stages := split(trace("phases", code))).programs
    given = {"cells": [0] * 80 + [100] * 20 + [0] * 60, "state": [0] * 2 * stages.state_words, "state_first": 0}
    interpret(before, range(2), given | {"step_counts": (counts := np.zeros(6, np.uint32))})
    steps, done = LongLoop.reported(counts, room), 0
    assert steps.spread == spread
    while done < steps.most:
        launch = {"step_first": done, "step_end": (done := steps.end_of_launch(done, amount)), "spread": spread}
        for number in reversed(range(2 * spread)):
            interpret(shared, range(number, number + 1), given | launch)
    assert given["cells"] == [first + phase for first in (0, 100) for phase in range(4) for _ in range(20)]


def test_a_parallel_loop_leaves_a_groups_own_arrays_alone():
    def code():
        array = Array.of([0] * 4)
        for _, part, first, _ in parallel_loop(word(1), word(4), word(1)):
            array[part] = first
        Buffer("out").write(array.all())

    with pytest.raises(TypeError, match="parallel loop writes"):
        split(trace("racing", code))


def test_a_teams_array_lasts_for_one_stage():
    def code():
        array = Team(4).array(4, 32)
        for i in long_loop(4):
            array[i] = i

    with pytest.raises(TypeError, match="outside the stage"):
        split(trace("wrong", code, 4))
