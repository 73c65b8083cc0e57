"""The side-by-side benchmark, without its peers."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path
from xml.etree import ElementTree

import pytest

BENCHMARKS = Path(__file__).parent.parent / "benchmarks"


def script(name, *arguments):
    return subprocess.run([sys.executable, BENCHMARKS / name, *arguments], capture_output=True, timeout=600)


def test_a_row_that_fails_costs_only_itself():
    process = script("compare.py", "peak:md5", "jobs:words", "--backend", "cpu", "--scale", "0", "-o", "out.json")
    peak, words = json.loads(Path("out.json").read_text())["results"]
    assert process.returncode == 1
    assert peak["errors"] == ["set-up: it needs --hashcat"]
    assert (words["errors"], words["sides"][0][0]["found"]) == ([], 3)


def test_a_second_run_follows_a_first_that_worked():
    Path("rules").write_text(":\n$1\n")
    options = "--backend", "cpu", "--scale", "0", "--rules", "rules", "-o", "out.json"
    assert script("compare.py", "everyday:many-rules-second", *options).returncode == 0
    assert json.loads(Path("out.json").read_text())["results"][0]["sides"][0][0]["found"] == 20


def endless_hashcat(says):
    """Return the command that times a stand-in for hashcat. Its warm-up writes its process's number, and never ends."""
    warm_up = f'cd "{Path.cwd()}"; echo $$ > new; mv new pid; echo {says}; exec sleep 900'
    Path("hashcat").write_text(f'#!/bin/sh\ncase "$*" in *" --force "*) {warm_up};; esac\n')
    Path("hashcat").chmod(0o700)
    options = "--backend", "cpu", "--scale", "0", "--hashcat", "./hashcat"
    return [sys.executable, BENCHMARKS / "compare.py", "jobs:words", *options]


def assert_it_is_gone():
    with pytest.raises(ProcessLookupError):
        os.kill(int(Path("pid").read_text()), 0)


@pytest.mark.skipif(os.name != "posix", reason="the stand-in is a shell script")
def test_a_warm_up_ends_also_where_hashcat_has_no_self_test():
    command = endless_hashcat("Starting autotune")
    assert b"kernels compiled" in subprocess.run(command, capture_output=True, timeout=200).stdout
    assert_it_is_gone()


@pytest.mark.skipif(os.name != "posix", reason="the stand-in is a shell script")
def test_a_comparison_that_is_ended_leaves_no_peer_running():
    with subprocess.Popen(endless_hashcat("Compiling")) as process:
        while not Path("pid").exists() and process.poll() is None:
            time.sleep(0.05)
        process.terminate()
        assert process.wait(200) == 128 + 15
    assert_it_is_gone()


def test_tables_and_chart_show_wins_losses_and_spread():
    def result(part, name, metric, *sides):
        blank = {"rate": None, "wall": 1, "cracking": None, "finished": False}
        samples = [[blank | {metric: value} for value in side] for side in sides]
        return {"part": part, "name": name, "metric": metric, "group": "all", "sides": samples}

    results = [
        result("peak", "md5", "rate", [6e9, 8e9, 10e9], [1e9] * 3),
        result("peak", "bcrypt", "rate", [500], [1000]),
        result("jobs", "words", "wall", [2], [6]),
    ]
    setting = {"date": "", "command": "", "versions": [], "labels": [], "devices": []}
    Path("in.json").write_text(json.dumps({"version": 1, "results": results} | setting))
    text = script("tables.py", "in.json", "--chart", "chart.svg").stdout.decode()
    assert "| md5 | 8.00 GH/s | 1.00 GH/s | 8.00 × (6.00 to 10.0) |" in text
    assert "| **Geometric mean** of 2 |  |  | **2.00 ×** |" in text
    assert "| words | 2.00 s | 6.00 s | 3.00 × |" in text
    assert {"8.00 ×", "0.50 ×", "3.00 ×"} <= set(ElementTree.parse("chart.svg").getroot().itertext())

    old = "### One thread\n\n| sha1 | 3 | 2 | 1.50 × |\n\n### Real jobs on the card\n\n| mask | 1 | 9 | 0.11 × |\n"
    Path("page.md").write_text(
        f"<!-- From here on, written by benchmarks/tables.py. -->\n\n{old}\n<!-- Up to here. -->\n"
    )
    script("tables.py", "in.json", "--chart", "chart.svg", "--into", "page.md")
    page, shown = Path("page.md").read_text(), set(ElementTree.parse("chart.svg").getroot().itertext())
    assert "| sha1 |" in page and "| words |" in page and "| mask |" not in page and {"1.50 ×", "3.00 ×"} <= shown
