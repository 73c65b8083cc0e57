import json
import os
import signal
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from auditing_support import BLANK_LM, STRONG, Run, pwdump
from passlib.hash import nthash
from running import COMMAND, command, write

from keysift.cli.main import main

CPU = ("--backend", "cpu")


@pytest.fixture(autouse=True)
def dump(home):
    write("dump", [pwdump("ann", "dragon"), pwdump("bo", "dragon"), pwdump("guest", "")])


def test_the_terminal_and_the_reports_hold_no_secret_unless_asked():
    reports = ["a.html", "a.json", "a.csv"]
    run = command("audit", "dump", *CPU, *(f"--report={name}" for name in reports), "--fail-over", "99.5%", status=3)
    shown = (run.stdout + run.stderr + b"".join(Path(name).read_bytes() for name in reports)).decode()
    assert "dragon" not in shown and nthash.hash("dragon") not in shown
    summary = json.loads(Path("a.json").read_text())["summary"]
    assert [summary[key] for key in ("accounts", "cracked", "empty", "shared", "lm")] == [3, 3, 1, 2, 0]
    again = command("audit", "--restore", "--reveal", "--fail-over", "100", "--since", "a.json", status=0)
    assert b"ann, bo: dragon" in again.stdout and "dragon" in Path("a.csv").read_text()


def test_events_from_standard_input(home):
    run = command("audit", "-", "--json", *CPU, input=Path("dump").read_bytes() + b"junk\n", status=0)
    assert sorted(event["password_hex"] for event in run.events if event["event"] == "found") == ["", b"dragon".hex()]
    assert run.events[0]["event"] == "skipped"
    assert [run.events[-1][key] for key in ("event", "status", "targets", "found")] == ["done", 0, 2, 2]
    assert not (home / "sessions").exists()


@pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")
def test_events_on_a_terminal_hold_no_password():
    ours, theirs = os.openpty()
    subprocess.run([*COMMAND, "audit", "dump", "--json", "--quiet", *CPU], stdout=theirs, check=True)
    os.close(theirs)
    with open(ours, "rb") as terminal:
        first = json.loads(terminal.readline())
    assert (first["event"], first["password_hex"], first["hash"]) == ("found", None, None)


def test_an_interrupted_audit_still_reports():
    write("dump", [pwdump("guest", ""), pwdump("root", STRONG)])
    arguments = [*COMMAND, "audit", "dump", "--json", "--report", "a.json", *CPU]
    with subprocess.Popen(arguments, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert json.loads(process.stdout.readline())["accounts"] == ["guest"]
        process.send_signal(signal.SIGINT)
        assert b"keysift audit --restore --session=" in process.communicate()[1]
    report = json.loads(Path("a.json").read_text())
    assert (process.returncode, report["audit"]["outcome"], report["summary"]["cracked"]) == (2, "interrupted", 1)


def test_a_locked_file_beside_a_hash_list():
    locked = Path(__file__).parents[1] / "locked" / "files" / "zipcrypto-several.zip"
    write("list", [" 68z?6#q8TBnn!u "])
    run = command("audit", locked, "dump", "--wordlist", "list", "--json", *CPU, status=0)
    (found,) = (event for event in run.events if event.get("hash") == str(locked))
    with zipfile.ZipFile(locked) as archive:
        archive.setpassword(bytes.fromhex(found["password_hex"]))
        assert archive.testzip() is None


def test_a_server_without_passwords_is_audited_beside_others():
    write("keys-only", ["root:*:20000:0:99999:7:::", "ops:!:20000:0:99999:7:::"])
    write("open", ["root::20000:0:99999:7:::", "bin:*:20000:0:99999:7:::"])
    summary = command("audit", "keys-only", "dump", "open", "--json", *CPU, status=0).events[-1]["summary"]
    assert [summary[key] for key in ("accounts", "empty", "no_hash")] == [4, 2, 3]
    write("passwd", ["root:x:0:0::/root:/bin/sh"])
    assert "in the shadow file" in command("audit", "dump", "passwd", status=255).errors
    assert "give it with --wordlist" in command("audit", "dump", write("words", ["oak", "elm"]), status=255).errors


def test_other_dumpers_marks_for_no_password_and_no_lm_hash():
    none = "NO PASSWORD".ljust(32, "*")
    lines = [f"guest:501:{none}:{none}:::", f"ann:1:{none}:{nthash.hash('ann')}:::", f"lost:2:{'*' * 32}:{'*' * 32}:::"]
    write("dump", [*lines, f"bo:3:{'0' * 32}:{nthash.hash('bo')}:::"])
    summary = Run("dump", until=lambda found: len(found) == 2).report.summary
    assert (summary.accounts, summary.cracked, summary.empty, summary.lm, summary.no_hash) == (3, 3, 1, 0, 1)


def test_a_quiet_audit_says_only_what_matters():
    write("dump", [*["[*] Dumping"] * 20, pwdump("root", STRONG), f"bo:1:{BLANK_LM}:{nthash.hash(STRONG)[:-1]}:::"])
    errors = command("audit", "dump", "--quiet", "--time", "0.01", *CPU, status=0).errors
    assert errors.startswith("dump, line 22: ")
    assert errors.splitlines()[1:] == [
        "1 account was not tested: the audit ended before a guess at the hash (ntlm) was finished. Give it more time.",
        "1 account was not tested: the hash is damaged, or of a scheme that keysift can't read.",
    ]


def test_a_scheduled_audit_has_no_earlier_report_the_first_time():
    arguments = ["audit", "dump", "--since", "last.json", "--report", "./last.json", *CPU]
    assert "compared with none" in command(*arguments, status=0).errors
    assert "compared with none" not in command(*arguments, status=0).errors
    assert json.loads(Path("last.json").read_text())["changes"]["still_cracked"] == 3


def test_each_back_end_runs_an_audit(backend):
    done = command("audit", "dump", "--json", "--backend", backend, status=0).events[-1]
    assert (done["outcome"], {device["backend"] for device in done["devices"]}) == ("cracked", {backend})


def test_a_dry_run_shows_the_plan_and_leaves_nothing(home):
    (plan,) = command("audit", "dump", "--dry-run", "--json", *CPU, status=0).events
    assert (plan["event"], plan["format"], plan["hashes"], plan["steps"][0]["share"]) == ("plan", "ntlm", 2, 1)
    assert sum(step["seconds"] for step in plan["steps"]) == pytest.approx(600)
    assert not home.exists()


def test_a_dry_run_builds_on_the_potfile():
    write("pot", [f"{nthash.hash('dragon')}:dragon"])
    shown = command("audit", "dump", "--dry-run", "--potfile-path", "pot", *CPU, status=0).stdout.decode()
    assert "ntlm: 1 hash at" in shown and "Words from cracked passwords" in shown and "dragon" not in shown


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "name a file"),
        ("dump --time soon", "not a length of time"),
        ("dump --report a.pdf", "must end in"),
        ("dump --report nowhere/a.html", "can't write in"),
        ("hashes.csv --report ./hashes.csv", "would write over"),
        ("dump --privileged hashes.csv --report link.csv", "would write over"),
        ("dump --since missing.json", "missing.json"),
        ("dump --privileged missing", "missing"),
        ("dump --words missing.txt", "missing.txt"),
        ("dump --words ,", "holds no words"),
        ("dump --wordlist missing", "missing"),
        ("dump --wordlist -", "can't be a pipe"),
        ("- --words -", "only once"),
        ("- --privileged -", "only once"),
        ("dump --fail-over 101", "from 0 to 100"),
        ("dump --no-store --reveal --report a.csv", "off the disk"),
        ("dump --privileged - --privileged - ", "only once"),
        ("dump --privileged dump --privileged hashes.csv --report link.csv", "would write over"),
        ("dump --dry-run --report a.html", "--report has no effect"),
        ("dump --dry-run --privileged dump", "--privileged has no effect"),
        ("dump --dry-run --min-length 8", "--min-length has no effect"),
        ("dump --dry-run --since a.json", "--since has no effect"),
        ("dump --dry-run --fail-over 0", "--fail-over has no effect"),
        ("dump --dry-run --cluster local:2", "--cluster has no effect"),
        ("dump --dry-run --status", "--status has no effect"),
        ("dump --dry-run --session march", "--session has no effect"),
        ("dump --session march --restore-file-path march", "--session has no effect"),
        ("dump --restore-disable --session march", "--session has no effect"),
        ("dump --potfile-disable --potfile-path pot", "--potfile-path"),
        ("dump --encoding-from latin-1", "of a --wordlist"),
        ("dump --encoding-to klingon", "klingon"),
        ("dump --since a.json --since b.json", "--since is given twice"),
        ("dump -w 1 --launch-ms 5", "--workload-profile has no effect"),
        ("dump --hwmon-disable --hwmon-temp-abort 80", "--hwmon-temp-abort has no effect"),
        ("dump --potfile-path ./dump", "a file that the audit reads"),
        ("dump --encoding-to utf-16le", "keeps ASCII"),
        ("dump missing", "no such file"),
        ("--restore", "no audit to restore"),
        ("--restore --session other", "no such audit"),
    ],
)
def test_mistakes_are_refused_before_any_time_is_spent(arguments, message, capsys, home, monkeypatch):
    monkeypatch.setattr(signal, "signal", lambda *_: None)
    write("hashes.csv", [nthash.hash("dragon")])
    Path("link.csv").hardlink_to("hashes.csv")
    assert main(["audit", *arguments.split()]) == 255
    assert message in capsys.readouterr().err
    assert not any(path.stat().st_size for path in home.glob("*.potfile"))


def test_a_quiet_audit_without_a_report_reveals_in_the_terminal():
    assert b"ann, bo: dragon" in command("audit", "dump", "--quiet", "--reveal", *CPU, status=0).stdout
    assert not command("audit", "dump", "--quiet", "--reveal", "--report", "a.csv", *CPU, status=0).stdout
