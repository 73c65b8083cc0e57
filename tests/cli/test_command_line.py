import io
import json
import os
import re
import select
import subprocess
import time
from pathlib import Path

import pytest
from passlib.hash import bcrypt
from running import COMMAND, command, md5, write
from systems import is_private, needs_posix

from keysift.cli import arguments, commands
from keysift.cli.main import main
from keysift.cli.options import crack_parser

OAK, COLON, ELM = md5(b"oak"), md5(b"a:b"), md5(b"elm")


@pytest.fixture
def files():
    write("hashes", [f"ann:{OAK.upper()}", f"bob:{ELM}", f"cy:{COLON}", f"di:{OAK}", f"ed:{ELM}"])
    write("words", ["ash", "oak", "a:b"])
    return "-m0", "hashes", "words"


def lines(process):
    return process.stdout.decode().splitlines()


def test_results_show_and_left(files):
    assert sorted(lines(command("crack", *files, status=1))) == sorted([f"{OAK}:oak", f"{COLON}:$HEX[613a62]"])
    again = command(*files, status=1)
    assert lines(again) == [] and "2 already in the potfile" in again.errors
    assert lines(command("-m0", "hashes", "--show", status=0)) == [f"{OAK}:oak", f"{COLON}:$HEX[613a62]"]
    assert lines(command("hashes", "--left", status=0)) == [ELM]
    assert lines(command("hashes", "--left", "--username")) == [f"bob:{ELM}", f"ed:{ELM}"]
    assert lines(command("hashes", "--show", "--username", "--outfile-format=3")) == [
        "ann:6f616b",
        "cy:613a62",
        "di:6f616b",
    ]
    assert json.loads(lines(command("hashes", "--show", "--outfile-json"))[0]) == {
        "hash_hex": OAK.encode().hex(),
        "password_hex": "6f616b",
    }


def test_json_events(files):
    write("hashes", [*Path("hashes").read_text().splitlines(), "fay:" + OAK[1:]])
    skipped, *found, done = command("--json", "--backend=cpu", *files, status=1).events
    assert (skipped["event"], skipped["file"], skipped["line"]) == ("skipped", "hashes", 6)
    oak = {
        "event": "found",
        "format": "md5",
        "hash": OAK.upper(),
        "accounts": ["ann", "di"],
        "password_hex": "6f616b",
        "known": False,
    }
    assert oak in found and len(found) == 2
    assert {"status": 1, "targets": 3, "found": 2, "tested": 3, "rejected": 0}.items() <= done.items()
    assert all(
        done["devices"][0][key] for key in ("name", "vector_width", "launches", "longest_launch_ms", "peak_bytes")
    )


def test_the_output_file_and_its_fields(files):
    write("rules", [":", "$1", "]"])
    write("words", ["ash", "oaks"])
    run = command(
        *files,
        "-r",
        "rules",
        "-o",
        "out",
        "--outfile-format",
        "4,2,6,1,3,5",
        "--debug-mode=4",
        "--debug-file=debug",
        status=1,
    )
    assert run.stdout == b"" and re.fullmatch(rf"\d{{10}}:\d+:{OAK}:oak:6f616b:5\n", Path("out").read_text())
    assert Path("debug").read_text() == "oaks:]:oak\n"
    assert is_private("out") and is_private("debug")


def test_another_separator_serves_results_and_the_potfile(home):
    write("hashes", [COLON])
    assert lines(command("-m0", "-p", "|", "hashes", write("words", ["a:b"]), status=0)) == [f"{COLON}|a:b"]
    assert (home / "keysift.potfile").read_text() == f"{COLON}|a:b\n"
    assert lines(command("-m0", "-p|", "hashes", "--show")) == [f"{COLON}|a:b"]


def test_remove_keeps_every_uncracked_account_and_other_line(files):
    kept = b"# notes\r\n", f"bob:{ELM}\r\n".encode(), b"not a hash\r\n", f"ed:{ELM}".encode()
    Path("hashes").write_bytes(
        kept[0] + f"ann:{OAK}\r\n".encode() + b"".join(kept[1:3]) + f"di:{OAK}\r\n".encode() + kept[3]
    )
    command(*files, "--remove", "--username", status=1)
    assert Path("hashes").read_bytes() == b"".join(kept)


def test_a_job_with_remove_can_be_restored():
    write("hashes", [OAK, ELM])
    write("pot", [f"{OAK}:oak"])
    command("-m0", "-a3", "hashes", "?a" * 9, "--potfile-path=pot", "--remove", "--runtime=0.1", status=4)
    assert Path("hashes").read_text() == ELM + "\n"
    command("--restore", status=4)


def test_status_for_scripts(files):
    status = json.loads(lines(command(*files, "--quiet", "--status", "--status-json", "-o", "out", status=1))[-1])
    assert {
        "status": 5,
        "progress": [3, 3],
        "recovered_hashes": [2, 3],
        "recovered_salts": [0, 1],
    }.items() <= status.items()
    assert (status["guess"]["guess_base"], status["devices"][0]["device_type"]) == ("words", "CPU")
    run = command(
        "-m0", "-a3", ELM, "?a" * 9, "--status", "--status-timer=0.1", "--machine-readable", "--runtime=1.5", status=4
    )
    assert [line.split("\t")[1] for line in lines(run)[-2:]] == ["3", "11"]
    assert re.search(rf"\tPROGRESS\t[1-9]\d*\t{95**9}\tRECHASH\t0\t1\t", lines(run)[-1])


def test_loopback_follows_a_chain_of_passwords():
    write("hashes", [md5(b"oak" + b"1" * n) for n in (1, 2, 3, 5)])
    run = command(
        "-m0", "--json", "hashes", write("words", ["oak"]), "-r", write("rules", ["$1"]), "--loopback", status=1
    )
    assert [bytes.fromhex(event["password_hex"]) for event in run.events[:-1]] == [b"oak1", b"oak11", b"oak111"]
    assert (run.events[-1]["found"], run.events[-1]["tested"]) == (3, 4)


def test_association_tries_each_word_only_on_its_own_hash(backend):
    passwords = ["ann1", "bob", "ann", "di1", "x" * 40]
    hashes = [bcrypt.using(rounds=4 + n % 2).hash(word) for n, word in enumerate(passwords)]
    write("hashes", [*hashes[:3], md5(b"ed1"), hashes[3], md5(b"ed1"), hashes[4]])
    write("words", ["ann", "bob", "cy", "no", "di", "ed", "x" * 40])
    job = ["-a9", "--json", "--backend", backend, "hashes", "words", "-r", write("rules", [":", "$1"])]
    found = {bytes.fromhex(event["password_hex"]).decode() for event in command(*job, status=1).events[:-1]}
    assert found == {"ann1", "bob", "di1", "ed1", "x" * 40}
    write("words", ["ann"])
    assert "1 word for 7 lines" in command(*job, status=255).errors


def test_stdout_and_keyspace():
    write("words", ["oak", "$HEX[ff]", "elm"])
    assert (
        command("--stdout", "words", "-r", write("rules", [":", "$!"]), "-s1", "-l1", status=0).stdout
        == b"\xff\n\xff!\n"
    )
    assert lines(command("--keyspace", "words", "-r", "rules", status=0)) == ["3"]


def test_words_from_standard_input():
    assert lines(command("-m0", OAK, input=b"ash\noak\n", status=0)) == [f"{OAK}:oak"]


def test_descriptions():
    assert re.search(r"1000 +ntlm +1 hash", command("--identify", OAK, status=0).stdout.decode())
    (facts,) = command("--hash-info", "-m3200", "--json", status=0).events
    assert bcrypt.verify(facts["example_password"], facts["example"])
    assert "(cpu, cpu)" in command("-I", status=0).stdout.decode()
    (result,) = command("-b", "-m0", "--json", "--backend=cpu", "--runtime=0.1", status=0).events
    assert result["format"] == "md5" and result["speed"] > 0


def test_a_hash_past_the_memory_at_hand_is_refused_by_its_line():
    from argon2.low_level import Type, hash_secret

    write("hashes", [hash_secret(b"oak", b"saltsalt", 1, kib, 1, 32, Type.ID) for kib in (64, 16384)])
    job = ["--json", "--device-memory=8M", "hashes", write("words", ["oak"])]
    skipped, found, _ = command(*job, status=1).events
    assert skipped["line"] == 2 and "needs 16.0 MiB" in skipped["reason"] and "m=64," in found["hash"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("", "name a file of hashes"),
        ("absent words", "absent: no such file"),
        ("hashes absent", "absent: No such file"),
        ("-m 99999 hashes words", "-m 99999: no such format"),
        ("-a3 hashes ?z", "?z"),
        ("--brain-client hashes words", "--brain-client"),
        ("-S hashes words", "-S is not supported"),
        ("hashes words -n 64", "-n is not supported: launches are sized by time"),
        ("--device-memory lots hashes words", "--device-memory: 'lots' is not a size"),
        ("--outfile-format 15 hashes words", "--outfile-format: '15'"),
        ("--show --potfile-disable hashes", "not with --potfile-disable"),
        ("--cluster local:2 -b", "--cluster goes only with cracking"),
        ("--restore hashes", "takes the job from its checkpoint"),
        (f"--restore --restore-file-path {os.devnull}", "it is a device"),
        ("hashes ?l?d", "?l?d: no such file; for a mask, add -a 3"),
        ("", "keysift audit FILE"),
        ("--restore --session none", "no such checkpoint"),
        ("--session ../x hashes words", "--session '../x'"),
        ("-o absent/out hashes words", "absent/out: can't write the output file"),
        ("hashes words -o ./hashes", "-o ./hashes: the job uses that file already"),
        ("--stdout words -o words", "-o words: the job uses"),
        ("crack hashes words --potfile-path hashes", "--potfile-path hashes: the job uses"),
        ("hashes words -o new --restore-file-path new", "--restore-file-path new: the job uses"),
        ("hashes words --restore-file-path words", "words: it is not a checkpoint"),
    ],
)
def test_errors_name_their_cause(files, capsys, monkeypatch, words, message):
    monkeypatch.setattr("signal.signal", lambda *_: None)
    before = Path("hashes").read_bytes(), Path("words").read_bytes()
    assert main(words.split()) == 255
    assert (Path("hashes").read_bytes(), Path("words").read_bytes()) == before
    out, errors = capsys.readouterr()
    assert message in errors and len(errors.splitlines()) == 1 and not out


@pytest.mark.parametrize(
    ("error", "message"),
    [(KeyError("hunter2"), "KeyError at test_command_line.py:"), (RuntimeError("can't start new thread"), "--threads")],
)
def test_an_unforeseen_error_is_not_taken_for_exhaustion(capsys, monkeypatch, error, message):
    def fail(_):
        raise error

    monkeypatch.setattr("keysift.cli.main._dispatch", fail)
    assert main(["hashes", "words"]) == 255
    errors = capsys.readouterr().err
    assert message in errors and "hunter2" not in errors


@pytest.mark.parametrize("words", [["--restore"], ["--restore", "--session", "march"]])
def test_a_plain_restore_points_to_an_audit(home, capsys, words):
    (home / "sessions").mkdir(parents=True)
    (home / "sessions/march.audit").touch()
    assert main(words) == 255 and "keysift audit --restore" in capsys.readouterr().err


@pytest.mark.parametrize("output", ["crack", "/dev/stdout", "/dev/null", "pot"])
def test_harmless_outputs_are_taken(files, output):
    write("crack", []), write("pot", [])
    assert arguments.parse(crack_parser(), ["crack", *files, "-o", output, "--potfile-path", "pot"]).outfile == output


@needs_posix
@pytest.mark.skipif(os.name == "nt", reason="needs a pseudo-terminal")
def test_waiting_for_typed_words_is_said(files):
    ours, theirs = os.openpty()
    os.write(ours, b"\x04" * 4)
    errors = command("hashes", "-m0", "--backend=cpu", status=1, input=None, stdin=theirs).errors
    os.close(ours), os.close(theirs)
    assert "keysift audit" in errors


def test_hashcats_spellings():
    words = ["-m0", "hashes", "-a", "3", "-1", "-_", "-j", "-0", "-O", "--force", "-w3", "--", "-?1"]
    options = arguments.parse(crack_parser(), words)
    job = arguments.job_of(options)
    assert (job.mode, job.attack, job.charsets[0], job.rule_left, job.operands) == ("0", 3, "-_", "-0", ("-?1",))
    assert arguments.settings_of(options).launch_ms == 100


@pytest.mark.parametrize(
    ("words", "rest"),
    [
        ("audit hashes", "hashes"),
        ("-m 0 --json audit hashes", "-m 0 --json hashes"),
        ("table build", "build"),
        ("-m0 table words", None),  # there is such a file
        ("crack audit words", None),
        ("./audit words", None),
        ("-- audit words", None),
        ("--session audit hashes words", None),
    ],
)
def test_a_file_may_be_named_like_a_command(monkeypatch, words, rest):
    monkeypatch.setattr(commands, "COMMANDS", {"audit": "a command", "table": "a command"})
    write("table", [OAK])
    expected = ("a command", rest.split()) if rest else (None, words.split())
    assert commands.split(words.split(), crack_parser().valued) == expected


@needs_posix
def test_closed_and_narrow_streams(files):
    command(*files, status=1, preexec_fn=lambda: os.close(1))
    command("--hash-info", status=0, env=os.environ | {"PYTHONIOENCODING": "ascii"})


def test_completion():
    assert "keysift" in command("--completion", "bash", status=0).stdout.decode()
    asked = {
        "_ARGCOMPLETE": "1",
        "COMP_LINE": "keysift --potf",
        "COMP_POINT": "14",
        "_ARGCOMPLETE_STDOUT_FILENAME": "answer",
    }
    command(env=os.environ | asked)
    assert "--potfile-path" in Path("answer").read_text()


@needs_posix
def test_a_terminal_gets_a_live_status_keys_and_no_escapes_from_the_input():
    write("hashes", [f"\x1b]0;owned\x07eve:{md5(b'aaaaaaaaa')}", ELM])
    ours, theirs = os.openpty()
    in_terminal = ["setsid", "--ctty", "--wait", *COMMAND, "-m0", "-a3", "--markov-disable", "hashes", "?l" * 9]
    environment = os.environ | {"TERM": "xterm", "COLUMNS": "100"}
    process = subprocess.Popen(in_terminal, stdin=theirs, stdout=theirs, stderr=theirs, env=environment)
    screen, deadline = "", time.monotonic() + 120
    for awaited, key in ((r"H/s, 1 of 2 found, .* left", b"p"), ("paused", b"q"), ("Interrupted", b"")):
        while not re.search(awaited, screen) and time.monotonic() < deadline:
            if select.select([ours], [], [], 1)[0]:
                screen += os.read(ours, 1 << 16).decode(errors="replace")
        os.write(ours, key)
    assert process.wait(60) == 2
    assert r"(\x1b]0;owned\x07eve)" in screen and "\x1b]0;" not in screen and "[q]uit" in screen


def test_a_locked_file_and_its_extracted_line_give_the_same_password():
    from msoffcrypto.method.ecma376_agile import ECMA376Agile

    Path("my report.docx").write_bytes(ECMA376Agile.encrypt("maple7", io.BytesIO(bytes(5000)), spin_count=10))
    found, _ = command("--json", "my report.docx", write("words", ["oak", "maple7"]), status=0).events
    assert (found["format"], found["hash"], found["password_hex"]) == ("office2013", "my report.docx", b"maple7".hex())
    extracted = command("extract", "absent", "my report.docx", "words", status=255)
    assert "absent: no such file" in extracted.errors and "words: not a locked file" in extracted.errors
    assert lines(command(write("line", lines(extracted)), "--show")) == [f"{lines(extracted)[0]}:maple7"]
    assert "goes with a KeePass database" in command("line", "words", "--keyfile=words", status=255).errors
