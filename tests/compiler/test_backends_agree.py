"""The back ends against the interpreter. It runs programs as traced, so this checks the passes and the emitters."""

import contextlib
import dataclasses
import platform

import numpy as np
import pytest
from programs import SLOTS, looking_up, random_program, run_on, variant_of

from keysift.backends.machine import Machine
from keysift.backends.variants import WIDTHS, KernelHints
from keysift.compiler import Buffer, cast, group, lane, shuffle, trace
from keysift.compiler.interpreter import interpret

GROUPS = range(1, 3)


def arguments(lanes):
    size = GROUPS.stop * lanes * SLOTS
    words = np.random.default_rng(lanes).integers(0, 1 << 32, size, np.uint32)
    return {"input": words, "output": np.zeros(size, np.uint32), "tally": np.zeros(3, np.uint32), "n": 6}


def check(info, variant, make_programs, kernel_hints=None):
    """Run the programs on a device and in the interpreter, and compare every buffer."""
    with contextlib.closing(Machine().open(info)) as device:
        for program, given, results in run_on(device, info, variant, make_programs, arguments, GROUPS, kernel_hints):
            interpret(program, GROUPS, given)
            assert given["output"].any()
            for name, result in results.items():
                assert result.tolist() == given[name].tolist(), f"{program.name}, buffer {name}"


def seeded(first, count):
    return lambda lanes: [random_program(seed, lanes) for seed in range(first, first + count)]


@pytest.mark.parametrize("width", WIDTHS)
def test_cpu_vectors(need, width):
    info = need("cpu")
    check(info, variant_of(info, width), seeded(100 * width, 12 if width <= 16 else 2))


@pytest.mark.parametrize("width", [2, 3, 4])
def test_cpu_interleaved_scalars(need, width):
    info = need("cpu")
    check(info, variant_of(info, width), seeded(50 * width, 8), KernelHints(scalar=True))


@pytest.mark.skipif(platform.machine() != "x86_64", reason="names x86 targets")
@pytest.mark.parametrize("target", ["x86-64", "x86-64-v3"])
def test_older_processors(need, target):
    info = need("cpu")
    if target != "x86-64" and info.vector_bits < 256:
        pytest.skip("no AVX2")
    check(info, dataclasses.replace(variant_of(info, 8), target=target), seeded(7000, 5))


@pytest.mark.parametrize("width", [1, 2, 4])
@pytest.mark.parametrize("name", ["opencl", "cuda"])
def test_c_dialects(need, name, width):
    info = need(name)
    check(info, variant_of(info, width, balance=50), seeded(9000 + 10 * width, 4), KernelHints(shared_bytes=1336))


@pytest.mark.parametrize("width", [1, 2])
def test_a_table_with_a_copy_in_each_bank(need, backend, width):
    info = need(backend)
    check(info, variant_of(info, width), lambda lanes: [looking_up(lanes)], KernelHints(banked=True))


def test_shuffles(need, backend):
    def programs(lanes):
        def code():
            at = group() * lanes + lane()
            mine = Buffer("input")[at]
            wide = shuffle(cast(mine, 64) << 9, lane() ^ 1)
            Buffer("output")[at] = cast(wide >> 20, 32) + shuffle(mine, mine % lanes)

        return [trace("shuffles", code, lanes)]

    info = need(backend)
    check(info, variant_of(info, 8 if backend == "cpu" else 1), programs)
