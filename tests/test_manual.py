"""Runs the `sh` and `python` examples of the README and the manual, each page in a folder of made-up files.

A block that takes an installation, a card or several machines has the line `<!-- not run: why -->` before it.
"""

import importlib.util
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from passlib.hash import md5_crypt, nthash
from running import md5, write
from systems import needs_posix

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
# Their commands develop keysift itself. The worked examples have tests of their own.
FOR_MAINTAINERS = ("adding-a-format.md", "adding-a-reader.md", "architecture.md", "performance.md")
BLOCK = re.compile(r"^( *<!-- not run: [^\n]+ -->\s*?\n)? *```(\w*)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)
LOCKED = {"report.docx": "office2007-aes256.xlsx", "vault.kdbx": "keepass-keyfile.kdbx", "backup.7z": "7z-lzma2.7z"}

# The command, with every search cut short. It succeeds whether or not it finds all.
COMMAND = """
words=("$@")
for i in "${!words[@]}"; do [ "${words[i]}" = --time ] && words[i + 1]=2s; done
for i in "${!words[@]}"; do [ "${words[i]}" = --runtime ] && words[i + 1]=1; done
case $1 in
    audit) [[ " $* " = *" --time "* ]] || words+=(--time 2s) ;;
    recover) [[ " $* " = *" --time "* || " $* " = *" --stdout "* ]] || words+=(--time 0.3s) ;;
    doctor) [[ " $* " = *" --backend "* ]] || words+=(--backend cpu); [[ " $* " = *" -m "* ]] || words+=(-m md5) ;;
    stored | cluster | table | train) ;;
    *) words+=(--runtime 1) ;;
esac
python -m keysift "${words[@]}"
case $? in 0 | 1 | 4) ;; 3 | 5) [[ " $* " = *" --fail-over "* ]] ;; *) exit 1 ;; esac
"""


def examples(page, language):
    blocks = BLOCK.findall(page.read_text("utf-8")) if page.name not in FOR_MAINTAINERS else []
    return [text for skipped, kind, text in blocks if kind == language and not skipped]


@pytest.fixture
def readers_files(monkeypatch):
    accounts = {"Administrator": "oak", "ann": "Acme2026", "bob": "bob", "cy": "kx8#Vq2!mmZ0"}
    blank = "aad3b435b51404ee" * 2
    for name in ("accounts.txt", "ntds.txt"):
        write(name, (f"{n}:{1100 + i}:{blank}:{nthash.hash(p)}:::" for i, (n, p) in enumerate(accounts.items())))
    write("shadow", (f"{n}:{md5_crypt.using(salt='salt').hash(p)}:20000:0:99999:7:::" for n, p in accounts.items()))
    write("hashes.txt", (md5(password.encode()) for password in accounts.values()))
    write("admins.txt", ["Administrator"])
    for name in ("words.txt", "first.txt", "second.txt"):
        write(name, ["oak", "acme", "elm"])
    for name in ("my.rule", "best.rule", "case.rule", "digits.rule"):
        write(name, [":", "c", "$1"])
    write("vault.key", ["any file can be a key"])
    for name, stored in LOCKED.items():
        shutil.copy(ROOT / "tests/locked/files" / stored, name)
    shutil.copytree(ROOT / "examples", "examples")
    (commands := Path("bin").resolve()).mkdir()
    for name, script in {"keysift": COMMAND, "python": f'exec {shlex.quote(sys.executable)} "$@"'}.items():
        (commands / name).write_text(f"#!/usr/bin/env bash\n{script}")
        (commands / name).chmod(0o700)
    monkeypatch.setenv("PATH", f"{commands}{os.pathsep}{os.environ['PATH']}")


@needs_posix
@pytest.mark.parametrize("page", [p for p in PAGES if examples(p, "sh") or examples(p, "python")], ids=lambda p: p.name)
def test_the_examples_run(request, page, readers_files):
    if any(" org/" in block for block in examples(page, "sh")):
        subprocess.run(["python", "examples/make_organisation.py", "org"], check=True, capture_output=True)
    script = re.sub(r"\bseconds=\d+", "seconds=2", "\n".join(examples(page, "python")))
    write("example.py", [script])
    blocks = examples(page, "sh")
    if not importlib.util.find_spec("distributed") and "cluster" not in request.config.getoption("--require"):
        blocks = [block for block in blocks if "--cluster" not in block]
    for block in [*blocks, *["python example.py"] * bool(script)]:
        shell = ["bash", "-e", "-o", "pipefail", "-c", block]
        process = subprocess.run(shell, input="", capture_output=True, text=True, errors="replace", timeout=900)
        assert process.returncode == 0 and "Traceback" not in process.stderr, f"{block}\n{process.stderr}"


def test_links_lead_somewhere_and_the_readme_lists_every_page():
    links = {page: re.findall(r"\]\((?!\w+:|#)([^)#\s]+)[^)]*\)", page.read_text("utf-8")) for page in PAGES}
    assert [(page.name, link) for page in PAGES for link in links[page] if not (page.parent / link).exists()] == []
    assert {f"docs/{page.name}" for page in PAGES[1:]} <= set(links[PAGES[0]])
