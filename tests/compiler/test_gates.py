"""The cover of logic with three-input gates, which only a processor with AVX-512 would otherwise check."""

import random

import pytest

from keysift.compiler import Buffer, trace
from keysift.compiler.gates import find_gates
from keysift.compiler.ir import ARITHMETIC
from keysift.primitives.merkle import majority, parity


def traced(logic, inputs):
    """Return the traced body, and the nodes of its results."""
    results = []

    def code():
        results.extend(logic(*Buffer("input").read(inputs)))
        Buffer("output").write(results)

    return trace("logic", code).body, [result.node for result in results]


def test_a_majority_and_parities_with_a_shared_part_are_one_gate_each():
    body, results = traced(lambda a, b, c, d: [majority(a, b, c), parity(b, c, a), parity(b, c, d)], 4)
    gates = [find_gates(body)[node] for node in results]
    assert [gate.table for gate in gates] == [0xE8, 0x96, 0x96]
    assert {node.op for gate in gates for node in gate.inputs} == {"load"}


@pytest.mark.parametrize("seed", range(5))
def test_gates_compute_what_their_nodes_do(seed):
    rng = random.Random(seed)

    def circuit(*inputs):
        pool = list(inputs)
        for _ in range(80):
            a, b = rng.choices(pool[-6:], k=2)
            pool.append(rng.choice([a & b, a | b, a ^ b, ~a, a & 0xFF, a + b, a << 3 | b >> 29]))
        return pool

    body, _ = traced(circuit, 4)
    values = {}
    for node in body:
        if node.op in ARITHMETIC:
            values[node] = ARITHMETIC[node.op](32, *(values.get(arg, arg.attr) for arg in node.args)) % 2**32
        elif node.op == "load":
            values[node] = rng.getrandbits(32)
    gates = find_gates(body)
    assert gates
    for node, gate in gates.items():
        rows = (sum((values[x] >> bit & 1) << 2 - k for k, x in enumerate(gate.inputs)) for bit in range(32))
        assert sum((gate.table >> row & 1) << bit for bit, row in enumerate(rows)) == values[node]
