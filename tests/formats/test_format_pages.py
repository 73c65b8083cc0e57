import re
import shlex
import subprocess
import sys
from pathlib import Path

from keysift.formats import catalogue

DOCS = Path(__file__).parents[2] / "docs"
WITH_THIS_FOLDER = "import keysift.formats as f; f.__path__.append('.'); from keysift.cli.main import run; run()"


def test_the_table_of_formats_is_current():
    page = (DOCS / "formats.md").read_text("utf-8")
    assert page == catalogue.updated(page), "run: python -m keysift.formats.catalogue docs/formats.md"


def test_the_worked_example_cracks_its_hash(backend):
    page = (DOCS / "adding-a-format.md").read_text("utf-8")
    source = re.search(r"```python\n(.*?)```", page, re.DOTALL)[1]
    arguments = shlex.split(re.search(r"^keysift (.*)", page, re.MULTILINE)[1])
    Path("acme.py").write_text(source)
    command = [sys.executable, "-c", WITH_THIS_FOLDER, *arguments, "--backend", backend]
    process = subprocess.run(command, input="", capture_output=True, text=True, timeout=600)
    assert process.returncode == 0, process.stderr
    assert f"{arguments[2]}:keysift1" in process.stdout
    assert len(source.splitlines()) <= 45
