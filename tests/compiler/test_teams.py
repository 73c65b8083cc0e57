"""Lanes that work together, and loops that span launches."""

import dataclasses
import random

import numpy as np
import pytest
from test_backends_agree import check

from keysift.backends.variants import KernelHints, Variant
from keysift.compiler import (
    Buffer,
    Scratch,
    Team,
    cast,
    group,
    halves,
    long_loop,
    long_stage,
    param,
    trace,
    wide_product,
)
from keysift.compiler.interpreter import interpret
from keysift.compiler.stages import split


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


def test_a_teams_array_lasts_for_one_stage():
    def code():
        array = Team(4).array(4, 32)
        for i in long_loop(4):
            array[i] = i

    with pytest.raises(TypeError, match="outside the stage"):
        split(trace("wrong", code, 4))
