"""The tool that shows whether a change has touched the kernels."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent


def compare(*arguments, root=ROOT):
    command = [sys.executable, root / "tools/compare_kernels.py", "--formats=md4", "--jobs=1", *arguments]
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


def emit_only(tree, name):
    (tree / "tools/emit_kernels.py").write_text(
        f"import pathlib, sys\n(md4 := pathlib.Path(sys.argv[1], 'md4')).mkdir(parents=True)\n(md4 / {name!r}).touch()"
    )


def test_a_tree_emits_with_its_own_emitter(tree):
    emit_only(tree, "own.ll")
    Path("saved/md4").mkdir(parents=True)
    Path("saved/md4/gone.cu").touch()
    result = compare("saved", tree)
    assert result.returncode == 1
    assert result.stdout.splitlines()[:2] == ["removed: md4/gone.cu", "added: md4/own.ll"]


@pytest.mark.skipif(not shutil.which("git"), reason="no git")
def test_a_commit_from_before_the_emitter_uses_its_first_version():
    def git(*arguments):
        settings = "user.name=test", "user.email=test@example.org", "commit.gpgsign=false"
        subprocess.run(
            ["git", "-C", tree, *(word for each in settings for word in ("-c", each)), *arguments], check=True
        )

    ((tree := Path("tree")) / "src/keysift").mkdir(parents=True)
    (tree / "src/keysift/__init__.py").touch()
    git("init"), git("add", "."), git("commit", "-m", "Release")
    shutil.copytree(ROOT / "tools", tree / "tools")
    emit_only(tree, "first.ll")
    git("add", "."), git("commit", "-m", "Add the tools")
    emit_only(tree, "latest.ll")
    assert compare("HEAD~", root=tree).stdout.splitlines()[:2] == ["removed: md4/first.ll", "added: md4/latest.ll"]


@pytest.mark.parametrize(("version", "said"), [("no-such-commit", "neither a folder nor a commit"), (".", "'md4'")])
def test_nothing_to_compare_is_an_error(version, said):
    result = compare(version, version)
    assert result.returncode == 2 and said in result.stderr
