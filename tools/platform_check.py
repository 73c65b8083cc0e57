#!/usr/bin/env python3
"""Runs an audit, restores it and a search, and opens a locked file, with the keysift that a command starts.

    platform_check.py keysift
    platform_check.py wine python.exe -m keysift

It needs only Python itself. on_wine.sh and on_aarch64.sh call it.
"""

from __future__ import annotations

import hashlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

LOCKED = Path(__file__).resolve().parent.parent / "tests/locked/files/zipcrypto-utf8.zip"
LOCKED_PASSWORD = "señoríañ€5cC"
NO_LM = "aad3b435b51404eeaad3b435b51404ee"
NT_HASHES = {"ann": "8846f7eaee8fb117ad06bdd830b7586c", "bob": "58a478135a93ac3bf058a5ea0e8fdb71"}
PASSWORDS = [b"Password123", b"password"]


def keysift(*arguments: str, status: int) -> list[dict[str, Any]]:
    """Run a command that must end with this status, and return its events."""
    places = {"KEYSIFT_HOME": "home ü"}
    command = [*sys.argv[1:], *arguments, "--json", "--traceback"]
    process = subprocess.run(command, env=os.environ | places, input=b"", capture_output=True)
    if process.returncode != status:
        sys.exit(f"{' '.join(arguments)}: status {process.returncode}\n{process.stderr.decode(errors='replace')}")
    return [json.loads(line) for line in process.stdout.splitlines()]


def found(events: list[dict[str, Any]]) -> list[bytes]:
    return sorted(bytes.fromhex(event["password_hex"]) for event in events if event["event"] == "found")


def expect(what: str, got: object, wanted: object) -> None:
    if got != wanted:
        sys.exit(f"{what}: {got!r}, not {wanted!r}")
    print(f"ok: {what}", flush=True)


def check_audit() -> None:
    lines = (f"{name}:{rid}:{NO_LM}:{digest}:::\r\n" for rid, (name, digest) in enumerate(NT_HASHES.items(), 1000))
    Path("my domain.txt").write_bytes("".join(lines).encode())
    events = keysift("audit", "my domain.txt", "--time=1s", "--report=audit.html", "--report=audit.json", status=0)
    events += keysift("audit", "--restore", "--time=1h", status=0)  # it ends once all are found
    expect("an audit and its restore find the weak passwords", sorted(set(found(events))), PASSWORDS)
    expect("the report counts them", json.loads(Path("audit.json").read_bytes())["summary"]["cracked"], 2)
    expect("the page is written", b"<html" in Path("audit.html").read_bytes(), True)
    private = [Path("audit.html"), Path("home ü/keysift.potfile"), *Path("home ü/sessions").glob("*.audit")]
    if os.name == "posix":  # Wine turns an owner-only ACL into a mode for the owner and the owner's group
        expect("others can't read the results", [path.stat().st_mode & 0o007 for path in private], [0, 0, 0])


def check_search() -> None:
    Path("last.md5").write_bytes(hashlib.md5(b"99999999").hexdigest().encode())
    search = ("-m0", "-a3", "last.md5", "?d" * 8, "--session=digits")
    expect("a search stops at its time limit", found(keysift(*search, "--runtime=0.01", status=4)), [])
    expect(
        "its restore finds the last candidate",
        found(keysift("--restore", "--session=digits", "--runtime=3600", status=0)),
        [b"99999999"],
    )


def check_locked_file() -> None:
    shutil.copy(LOCKED, "résumé.zip")
    Path("words.txt").write_bytes(f"wrong\r\n{LOCKED_PASSWORD}\r\n".encode())
    expect("a locked file opens", found(keysift("résumé.zip", "words.txt", status=0)), [LOCKED_PASSWORD.encode()])


if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    start = os.getcwd()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        try:
            check_locked_file()
            check_search()
            check_audit()
        finally:
            os.chdir(start)
