"""Looks for smaller circuits for DES's S-boxes, and writes them to src/keysift/primitives/des_circuits.py.

    python tools/des_circuits.py SEED

It starts from that file's circuits, so run it again and again with other seeds. Each run takes a few minutes, and needs
a C compiler for the search in sbox_search.c.
"""

import subprocess
import sys
import tempfile
import textwrap
from collections.abc import Collection, Sequence
from pathlib import Path

from keysift.compiler.ir import GATE_COLUMNS
from keysift.primitives import des_circuits
from keysift.primitives.circuits import Gate, chains, formula, gates_of

MOVES, OUTPUTS = 1_200_000, 4
HERE = Path(__file__).parent
HEAD = '''"""Circuits for DES's eight S-boxes, as `circuits` reads them. tools/des_circuits.py writes this file.

The last four gates of each are its outputs, which don't use their first wire.
"""
'''
PURPOSES = {
    "ANY_GATES": "For hardware on which any gate of three inputs is one instruction.",
    "SIMPLE_GATES": "For other hardware: each gate before the outputs is at most two of its instructions.",
}


def tidied(gate: Gate, is_output: bool) -> Gate:
    """Return an output with its two wires last, and its table to match. Return any other gate as it is."""
    if not is_output:
        return gate
    wires = (*[gate.wires[0]] * 2, *dict.fromkeys(gate.wires))[-3:]
    columns = dict(zip(wires, GATE_COLUMNS, strict=True))
    return Gate(wires, formula(gate.table)(*(columns[wire] for wire in gate.wires)) & 0xFF)


def searched(program: Path, seed: str, gates: Sequence[Gate], allowed: Collection[int]) -> list[Gate]:
    """Return the smallest circuit that a search from this one meets."""
    command = [str(program), seed, str(MOVES), "".join(str(int(table in allowed)) for table in range(256))]
    lines = "".join(f"{' '.join(map(str, gate.wires))} {gate.table}\n" for gate in gates)
    rows = [
        list(map(int, line.split())) for line in subprocess.check_output(command, input=lines, text=True).splitlines()
    ]
    return [Gate(tuple(wires), table) for *wires, table in rows]


def source(name: str, circuits: Sequence[Sequence[Gate]]) -> str:
    """Return the lines that define one set of circuits."""
    lines = [f"# {PURPOSES[name]}", f"{name} = ("]
    for number, gates in enumerate(circuits, 1):
        inner = len(gates) - OUTPUTS
        text = " ".join(str(tidied(gate, place >= inner)) for place, gate in enumerate(gates))
        lines.append(f"    # S{number}: {inner} gates before the outputs")
        lines.append('    "' + ' "\n    "'.join(textwrap.wrap(text, 113)) + '",')
    return "\n".join(["", *lines, ")", ""])


def main(seed: str) -> None:
    text = HEAD
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder, "sbox_search")
        subprocess.run(["cc", "-O3", "-march=native", "-o", program, HERE / "sbox_search.c"], check=True)
        for name, allowed in zip(PURPOSES, (range(256), chains(2)), strict=True):
            circuits = map(gates_of, getattr(des_circuits, name))
            text += source(name, [searched(program, seed, gates, allowed) for gates in circuits])
    Path(des_circuits.__file__).write_text(text)


if __name__ == "__main__":
    main(*sys.argv[1:])
