"""Ctrl-C while keysift is still being imported ends it quietly."""

import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

SCRIPT = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]["scripts"]["keysift"]
STARTS = ["from {} import {} as run; run()".format(*SCRIPT.split(":")), "runpy.run_module('keysift', None, '__main__')"]
INTERRUPT_AT_IMPORT = """
import os, runpy, signal, sys
signal.signal(signal.SIGINT, signal.default_int_handler)
sys.addaudithook(lambda event, args: event == "import" and args[0] == {!r} and os.kill(os.getpid(), signal.SIGINT))
"""


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals")
@pytest.mark.parametrize("start", STARTS, ids=["script", "module"])
@pytest.mark.parametrize("module", ["argparse", "keysift.errors", "numpy._core._multiarray_umath"])
def test_an_interrupted_import(start, module):
    code = INTERRUPT_AT_IMPORT.format(module) + start
    process = subprocess.run([sys.executable, "-c", code, "--show", "0" * 32], capture_output=True)
    assert (process.returncode, process.stderr) == (2, b"")
