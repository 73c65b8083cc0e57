"""The side-by-side benchmark, without its peers."""

import json
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

BENCHMARKS = Path(__file__).parent.parent / "benchmarks"


def script(name, *arguments):
    return subprocess.run([sys.executable, BENCHMARKS / name, *arguments], capture_output=True, timeout=600)


def test_a_row_that_fails_costs_only_itself():
    process = script("compare.py", "peak:md5", "jobs:words", "--backend", "cpu", "--scale", "0", "-o", "out.json")
    peak, words = json.loads(Path("out.json").read_text())["results"]
    assert process.returncode == 1
    assert peak["errors"] == ["set-up: it needs --hashcat"]
    assert (words["errors"], words["sides"][0][0]["found"]) == ([], 3)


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
