"""The kernels that other makers' cards get, on Oclgrind, which reports bad accesses, races and diverging barriers.

Oclgrind calls itself a processor, so it is presented as a card. Its interpreter lacks LLVM's funnel shifts, which the
optimiser makes of rotations, so the same source is built without optimisation.
"""

import dataclasses
import re
import shutil
import subprocess
import sys

import pytest

from keysift.backends.machine import Machine
from keysift.engine.doctor import self_tests
from keysift.formats.installed import installed
from keysift.job import Settings


@pytest.mark.matrix
@pytest.mark.parametrize(
    ("name", "variant"),
    [
        ("lm", "work-group 128"),
        ("bsdicrypt", "work-group 128"),
        ("7z", "work-group 1024"),
        ("argon2", "team 32"),
        ("opendocument-blowfish", "work-group 1024"),
    ],
)
def test_a_cards_kernel_is_well_defined(need, tmp_path, name, variant):
    need("opencl")
    if not shutil.which("oclgrind"):
        pytest.skip("no oclgrind")
    log = tmp_path / "oclgrind.log"
    grind = ["oclgrind", "--data-races", "--max-errors", "100000", "--log", log, sys.executable, __file__, name]
    process = subprocess.run(grind, capture_output=True, text=True, timeout=3600)
    assert process.returncode == 0 and variant in process.stdout, process.stderr
    # A lane skips its atomic maximum if a plain read shows no need. The value only grows, so a stale one does no harm.
    reports = re.split(r"\n(?=\S)", log.read_text().strip())
    assert [each for each in reports if each and not ("Read-write" in each and "atomic_max" in each)] == []


if __name__ == "__main__":
    machine = Machine()
    (device,) = machine.devices(["opencl"])
    card = dataclasses.replace(device, kind="gpu", targets=("unoptimised",))
    machine.deadlines = dataclasses.replace(machine.deadlines, launching=3600)
    machine.close()  # its spare process has the usual deadlines
    (result,) = self_tests(
        machine, card, Settings(), [each for each in installed().formats if each.name == sys.argv[1]]
    )
    print(result.variant)
    sys.exit("; ".join(result.failures) or None)
