"""The tool that shows whether a change has touched the kernels."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent


def compare(*arguments):
    command = [sys.executable, ROOT / "tools/compare_kernels.py", "--formats=md4", "--jobs=1", *arguments]
    return subprocess.run(command, capture_output=True, text=True, timeout=600)


@pytest.fixture
def tree():
    for folder in ("src", "tools"):
        shutil.copytree(ROOT / folder, Path("tree", folder))
    return Path("tree")


def test_a_tree_is_the_same_as_its_copy_but_not_once_a_constant_changes(tree):
    same = compare(tree, "--keep=kernels")
    assert (same.returncode, same.stdout) == (0, "6 the same, 0 changed, 0 removed, 0 added\n"), same.stderr
    assert {path.suffix for path in Path("kernels/old/md4").iterdir()} == {".ll", ".cu", ".cl"}

    for path in tree.rglob("*.py"):
        path.write_bytes(path.read_bytes().replace(b"HIT_WORDS = 3", b"HIT_WORDS = 4"))
    changed = compare("kernels/old", tree)
    assert changed.returncode == 1 and "0 the same, 6 changed" in changed.stdout
    assert "changed: md4/words.sm90.cu" in changed.stdout and "\n-" in changed.stdout and "\n+" in changed.stdout


def test_a_tree_emits_with_its_own_emitter(tree):
    (tree / "tools/emit_kernels.py").write_text(
        "import pathlib, sys\n(md4 := pathlib.Path(sys.argv[1], 'md4')).mkdir(parents=True)\n(md4 / 'own.ll').touch()"
    )
    Path("saved/md4").mkdir(parents=True)
    Path("saved/md4/gone.cu").touch()
    result = compare("saved", tree)
    assert result.returncode == 1
    assert result.stdout.splitlines()[:2] == ["removed: md4/gone.cu", "added: md4/own.ll"]


@pytest.mark.parametrize(("version", "said"), [("no-such-commit", "neither a folder nor a commit"), (".", "'md4'")])
def test_nothing_to_compare_is_an_error(version, said):
    result = compare(version, version)
    assert result.returncode == 2 and said in result.stderr
