"""Derives circuits for DES's S-boxes, and writes src/keysift/primitives/des_circuits.py.

    python tools/des_circuits.py

It needs a C compiler for the search in sbox_search.c, and a few minutes. The result depends only on the seeds.
"""

import string
import subprocess
import tempfile
import textwrap
from pathlib import Path

from keysift.primitives.des_tables import BOXES

SEEDS = (1, 6, 6, 3, 1, 8, 1, 2)  # for each box, the one that gave the smallest circuit of those tried
MOVES = 3_500_000
HERE = Path(__file__).parent
SYMBOLS = {1: "&", 2: ">", 4: "<", 6: "^", 7: "|"}
HEAD = '''"""Circuits for DES's eight S-boxes. tools/des_circuits.py writes this file.

The letters a to f are a box's inputs, and each gate's result takes the next letter, with A after z. A gate is read
from left to right, with x>y for x & ~y and x<y for ~x & y. The last four are the outputs; ~ inverts one.
"""

'''


def truth_tables(box: str) -> list[int]:
    """Return a truth table for each output, leftmost first. Bit i of a row's number is input i, leftmost first."""
    rows = box.split()
    bits = (f"{number:06b}"[::-1] for number in range(64))
    values = [int(rows[int(each[0] + each[5], 2)][int(each[1:5], 2)], 16) for each in bits]
    return [sum((value >> shift & 1) << number for number, value in enumerate(values)) for shift in (3, 2, 1, 0)]


def derive(program: Path, box: str, seed: int) -> list[str]:
    tables = truth_tables(box)
    normal = [f"{table ^ (table & 1) * (2**64 - 1):x}" for table in tables]
    gates, names = [], string.ascii_letters
    for line in subprocess.check_output([program, str(seed), str(MOVES), *normal], text=True).splitlines():
        a, inner, b, outer, c = map(int, line.split())
        gates.append(names[a] + (SYMBOLS[inner] + names[b] if inner in SYMBOLS else "") + SYMBOLS[outer] + names[c])
    return gates[:-4] + ["~" * (table & 1) + gate for table, gate in zip(tables, gates[-4:], strict=True)]


def main() -> None:
    lines = []
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder, "sbox_search")
        subprocess.run(["cc", "-O3", "-march=native", "-o", program, HERE / "sbox_search.c"], check=True)
        for number, (box, seed) in enumerate(zip(BOXES, SEEDS, strict=True), 1):
            gates = derive(program, box, seed)
            text = ' "\n    "'.join(textwrap.wrap(" ".join(gates), 110))
            lines.append(f'    # S{number}: {len(gates) - 4} gates before the outputs\n    "{text}",\n')
    target = HERE.parent / "src/keysift/primitives/des_circuits.py"
    target.write_text(f"{HEAD}CIRCUITS = (\n{''.join(lines)})\n")


if __name__ == "__main__":
    main()
