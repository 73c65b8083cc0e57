"""The parts of the engine that need no device."""

import itertools
import random
from collections import Counter

import numpy as np
import pytest

from keysift.compiler import Buffer, cast, group, lane, trace
from keysift.compiler.interpreter import interpret
from keysift.engine.devices.pacer import Pacer
from keysift.engine.work.ledger import Box, Ledger
from keysift.engine.work.tiles import _shape
from keysift.kernels.grid import Grid, locate


@pytest.mark.parametrize("seed", range(30))
def test_the_ledger_covers_each_cell_once_across_failures_and_restores(seed):
    rng, done = random.Random(seed), Counter()
    items, steps, rows = rng.randint(1, 40), rng.randint(1, 6), rng.randint(1, 6)
    ledger, read = Ledger(0), 0
    while ledger.cursor < items or ledger.boxes():
        action = rng.random()
        if action < 0.03:
            ledger = Ledger(ledger.cursor, [Box.of_bounds(box.bounds()) for box in ledger.boxes()])
            read = ledger.first_item
        elif action < 0.5 and ledger.issued:
            box = ledger.issued.pop(rng.randrange(len(ledger.issued)))
            if rng.random() < 0.2:
                ledger.ready.append(box)
            else:
                done.update(itertools.product(box.items, box.steps, box.rows))
        elif ledger.ready:
            assert ledger.issue(ledger.earliest(), *(rng.randint(1, 5) for _ in range(3))).items.stop <= read
        else:
            ledger.open(read := min(read + rng.randint(1, 9), items), steps, rows)
    assert done == Counter(itertools.product(range(items), range(steps), range(rows)))


@pytest.mark.parametrize("seed", range(12))
def test_the_grid_gives_each_item_step_and_salt_to_one_lane(seed):
    rng = random.Random(seed)
    lanes, steps = rng.choice([1, 3, 8, 32]), rng.randint(1, 7)
    buckets = np.array([[length, rng.choice([1, 2, 9, 40]), 0] for length in range(rng.randint(1, 3))])
    counts = [rng.choice([1, 3, 11]) for _ in range(rng.randint(1, 3))]
    runs = np.array([[sum(counts[:i]), count, i] for i, count in enumerate(counts)])
    grid = Grid(buckets, runs, lanes, steps, rng.randint(1, steps), paired=False)

    def code():
        place = locate(lanes, 0)
        values = [cast(place.real, 32), place.item_number, place.salt, place.first_step, place.end_step]
        Buffer("out").write(values, (group() * lanes + lane()) * 5)

    out = np.zeros((grid.size, lanes, 5), np.uint32)
    buffers = {"segments": grid.buffers["segments"].reshape(-1), "out": out.reshape(-1)}
    interpret(trace("grid", code, lanes), range(grid.size), buffers | grid.scalars)
    seen = Counter()
    for number, rows in enumerate(out.tolist()):
        assert grid.tested_before(number) == seen.total()
        seen.update((item, salt, step) for real, item, salt, *span in rows if real for step in range(*span))
    assert seen == Counter(itertools.product(range(buckets[:, 1].sum()), range(sum(counts)), range(steps)))
    assert grid.tested_before(grid.size) == seen.total()


@pytest.mark.parametrize("seed", range(10))
def test_launches_approach_the_target_and_never_pass_it(seed):
    """On a model of a card: below its fill, a launch takes as long as a full one."""
    rng, pacer, target = random.Random(seed), Pacer(1), 0.1
    unit, fill = 10 ** rng.uniform(-8, -4), rng.choice([1, 100, 5000])
    for _ in range(8):
        groups = rng.choice([1, fill, 8 * fill])
        for _ in range(12):
            steps = pacer.allow((groups,), target)
            seconds = steps * unit * max(groups / fill, 1)
            assert seconds <= target * 1.001
            pacer.record(steps, (groups,), seconds, target, whole=True)
        assert seconds > 0.9 * target


@pytest.mark.parametrize("seed", range(20))
def test_a_tile_with_its_padding_fits_the_waves_that_it_was_cut_for(seed):
    rng = random.Random(seed)
    items, steps, candidates = rng.choice([4096, 4109, 4224, 8191, 9000, 10**9]), 9025, rng.randint(1, 99) * 101_376
    some_items, some_steps = _shape(items, steps, candidates, salts=1)
    groups = -(-some_items // 32) * some_steps
    assert some_items <= items and some_steps <= steps and 0.9 * candidates <= 32 * groups <= candidates
