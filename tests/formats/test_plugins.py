"""An installed package adds formats, and a broken one stops nothing."""

import hashlib
import json
import os
import shutil
import tomllib
from pathlib import Path

import pytest
from running import command, md5, write

EXAMPLE = Path(__file__).parents[2] / "examples/plugin"
OLD = "$acme1$ab$" + hashlib.sha256(b"pepper" + hashlib.sha1(b"oak").hexdigest().encode() + b"ab").hexdigest()
NEW = "$acme2$50$cd$" + hashlib.pbkdf2_hmac("sha256", b"elm", b"cd", 50).hex()
BROKEN = {
    "crashes": ("print('hello'); raise RuntimeError('no licence')", "no licence"),
    "exits": ("raise SystemExit(3)", "SystemExit"),
    "mistyped": ("FORMATS = ['md5']", "not a keysift.Scheme"),
    "taken": ("FORMATS = [replace(acme.FORMATS[0], name='md5')]", "the name md5"),
    "unparsed": ("FORMATS = [replace(acme.FORMATS[0], name='x', recipe='sha256(pass')]", "InputError"),
    "wrong": ("FORMATS = [replace(acme.FORMATS[0], name='x', recipe='sha256(pass . salt)')]", "not a hash of keysift1"),
    "mistranslated": ("FORMATS = [replace(acme.FORMATS[1], format='pbkdf2-sha1')]", "not a hash of keysift1"),
}


@pytest.fixture
def install(monkeypatch):
    """Give a function that registers an entry point, as pip would. The example is installed already."""
    site = Path("site").resolve()
    site.mkdir()
    monkeypatch.setenv("PYTHONPATH", os.pathsep.join([str(site), *filter(None, [os.environ.get("PYTHONPATH")])]))

    def register(name, target):
        (folder := site / f"{name}-1.0.dist-info").mkdir()
        (folder / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: 1.0\n")
        (folder / "entry_points.txt").write_text(f"[keysift.formats]\n{name} = {target}\n")

    shutil.copy(EXAMPLE / "keysift_acme.py", site)
    entries = tomllib.loads((EXAMPLE / "pyproject.toml").read_text())["project"]["entry-points"]["keysift.formats"]
    register("acme", entries["acme"])
    return register


def test_its_hashes_are_cracked_shown_and_rated(install):
    write("hashes", [f"ann:{OLD}", f"bo:{NEW}", "cy:$acme1$ab$00", f"di:{OLD}$"])
    events = command("--json", "--backend", "cpu", "hashes", write("words", ["oak", "elm"]), status=0).events
    found = {each["accounts"][0]: each["format"] for each in events if each["event"] == "found"}
    assert found == {"ann": "acme1", "bo": "pbkdf2-sha256"}
    assert [each["line"] for each in events if each["event"] == "skipped"] == [3, 4]
    assert command("--show", "hashes", status=0).stdout.decode().split() == [f"{OLD}:oak", f"{NEW}:elm"]
    command("audit", "hashes", "--time", "30s", "--report", "r.json", "--fail-over", "100", status=5)
    assert {each["format"]: each["rating"] for each in json.loads(Path("r.json").read_text())["storage"]}[
        "acme1"
    ] == "weak"


def test_broken_ones_are_left_out(install):
    for name, (source, _) in BROKEN.items():
        Path(f"site/{name}.py").write_text(f"from dataclasses import replace\nimport keysift_acme as acme\n{source}")
        install(name, f"{name}:FORMATS")
    process = command("--identify", "--json", write("hashes", [OLD, md5(b"oak")]), status=0)
    assert {"acme1", "md5"} <= {each.get("format") for each in process.events}
    warnings = {line.split("plug-in ")[1].split()[0]: line for line in process.errors.splitlines() if "plug-in" in line}
    assert warnings.keys() == BROKEN.keys()
    assert [name for name, (_, why) in BROKEN.items() if why not in warnings[name]] == []
