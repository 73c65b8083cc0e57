"""The options of hashcat 7 that scripts and Hashtopolis's agent use."""

import json
import re
from pathlib import Path

import pytest
from handshakes import handshake
from running import crack, md5, write

from keysift.cli import hashcat_options
from keysift.cli.machine_readable import benchmark_lines
from keysift.cli.main import main
from keysift.cli.options import crack_parser
from keysift.cli.status import as_columns
from keysift.events import Controls, DeviceReport, Found, Notice, Status
from keysift.formats.registry import built_in
from keysift.job import Job, Output, Settings
from keysift.jobs.crack_job import crack as crack_job
from keysift.store import checkpoint

OAK, ELM, YEW = md5(b"oak"), md5(b"elm"), md5(b"Yew")


@pytest.fixture
def run(capsys, monkeypatch):
    monkeypatch.setattr("signal.signal", lambda *_: None)
    write("hashes", [OAK, ELM]), write("words", ["ash", "oak"])

    def lines(line, *more, status=0):
        assert main([*line.split(), *more, "--backend=cpu", "--quiet"]) == status, capsys.readouterr().err
        out, lines.errors = capsys.readouterr()
        return out.splitlines()

    return lines


@pytest.mark.parametrize("option", ["-ii", "-i -i", "--increment-inverse", "-i --increment-inv"])
def test_increments_from_the_right(run, option):
    assert run(f"--stdout -a3 {option} abc") == ["c", "bc", "abc"]
    assert run(f"--stdout -a6 {option} --increment-min=2 words 123") == ["ash23", "oak23", "ash123", "oak123"]


def test_eight_charsets(run):
    options = " ".join(f"-{n} {letter}" for n, letter in enumerate("abcdefg", 1))
    assert sorted(run(f"--stdout -a3 {options} -8 ?7h ?5?6?8")) == ["efg", "efh"]
    assert run("--stdout -a3", write("m.hcmask", ["a,b,c,d,e,f,g,h,?8?1?5"])) == ["hae"]


def test_the_default_mask(run):
    assert run("-a3 --total-candidates --increment-max=3") == [str(62 + 62 * 36 + 62 * 36 * 36)]
    assert run("-m0 -a3", YEW) == [f"{YEW}:Yew"]
    run("-m0 -a3 -1 ?d", YEW, status=255)


def test_total_candidates(run):
    assert run("--total-candidates words -r", write("rules", ":lu")) == ["6"]
    assert run("--total-candidates -a6 words ?d?l") == ["520"]


def test_loopback_starts_from_the_potfile(run):
    write("pot", [f"{OAK}:oak"]), write("hashes", [OAK, md5(b"oak!"), md5(b"oak!!")]), write("words", ["ash"])
    found = run("-m0 hashes words --loopback --potfile-path pot -r", write("rules", ["$!"]))
    assert [line[33:] for line in found][-2:] == ["oak!", "oak!!"]


def test_hash_copy_and_dynamic_x(run):
    written = f"$dynamic_1234${OAK.upper()}"
    write("hashes", [f"ann:{written}", f"bob:{ELM.upper()}"])
    assert run("-m0 --dynamic-x --username hashes words", status=1) == [f"{OAK}:oak"]
    assert run("-m0 --dynamic-x --hash-copy hashes --left") == [ELM.upper()]
    assert run("-m0 --dynamic-x --hash-copy hashes --show")[0].endswith(f"{OAK.upper()}:oak")


def test_the_table_has_just_options_that_the_parser_has():
    assert set(hashcat_options.NAMES) <= set(crack_parser()._option_string_actions)


def test_prefixes(run):
    assert run("--hash-t 0 --user --potfile-dis", write("named", [f"ann:{OAK}"]), "words") == [f"{OAK}:oak"]
    assert run("--stdo words --rule-l --user", status=255) == [] and "'--user'" in run.errors
    run("hashes words --pot", status=255)
    assert "--potfile-disable, --potfile-path" in run.errors
    run("hashes words --launch 5", status=255)  # keysift's own


def test_tuning_options_without_effect(run):
    options = "-c 32 --bitmap-max=24 --bitmap-min 8 --backend-ignore-hip --backend-ignore-metal -M --spin-damp 5"
    assert run(f"-m0 hashes words {options}", status=1) == [f"{OAK}:oak"] and not run.errors
    assert run("-H -m0") == run("-HH -m0") == run("--hash-info -m0")


def test_a_benchmark_between_two_modes(run):
    lines = run("-b --benchmark-max=9 --machine-readable --runtime=0.05")
    assert [line.split(":")[1] for line in lines[1:]] == ["0"]


def test_the_speed_and_the_progress_of_a_job(run, home):
    job = f"-m0 -a3 {OAK} ?a?a?a?a?a?a?a?a --runtime=0.3 -p \t -o out".split(" ")
    assert re.fullmatch(r"1:[1-9]\d{3,}", *run("--speed-only --machine-readable", *job))
    assert re.fullmatch(r"1:[1-9]\d*:\d+\.\d\d", *run("--progress-only --machine-readable", *job))
    (device,) = json.loads(*run("-m0 hashes words --progress-only --json -r", write("rules", "udr")))["devices"]
    assert device["progress"] == 2
    assert not Path("out").exists() and not list(home.rglob("*.potfile"))


def test_a_hash_so_slow_that_no_guess_is_finished_has_a_speed(run):
    job = f"-m10900 -a3 sha256:50000000:c2FsdA==:{'A' * 43}= ?a?a?a?a --runtime=1.5".split()
    (device,) = json.loads(run("--json", *job, status=4)[-1])["devices"]
    assert device["tested"] == 0 < device["under_way"]
    (device,) = json.loads(*run("--progress-only --json", *job))["devices"]
    assert device["progress"] == 1 and device["runtime"] > 300


def test_devices_share_a_speed_by_their_work_under_way():
    devices = [DeviceReport("cuda", "card", "gpu", 1, 256, False, 9, 100, 0, 0, None, begun) for begun in (30, 10)]
    status = Status(1, 0, 0, 8000, 0, 1, None, devices, (0, 9), (0, 1), 0, 0, False, None)
    assert "SPEED\t6000\t1000\t2000\t1000\t" in as_columns(status)
    lines = benchmark_lines(built_in().get("bitlocker"), 8000, devices, {})
    assert [line.rpartition(":")[2] for line in lines] == ["6000", "2000"]


def test_hashes_that_others_have_cracked(run):
    Path("zaps").mkdir()
    salted = md5(b"elms1")
    write("hashes", [f"{salted}:s1", f"{salted}:s"]), write("zaps/1", [f"{salted}:s1:FF"])
    assert run("-m10 hashes words --outfile-check-dir zaps", status=1) == []
    write("hashes", [OAK, ELM]), write("zaps/1", [f"{ELM}:FF"])
    assert run("-m0 hashes words --outfile-check-dir zaps --remove") == [f"{OAK}:oak"]
    assert Path("hashes").read_text() == ELM + "\n"


def test_timers_act_during_the_search():
    hashes = write("hashes", [OAK, "0" * 32, ELM, YEW])
    job = Job(hashes, ("oak", "Yew", "?a" * 12), "0", 3, check_folder="zaps", check_seconds=1)
    controls, output = Controls(), Output(remove=True, remove_seconds=1)
    for event in crack_job(job, Settings("cpu", runtime=200), output, session=Path("saved"), controls=controls):
        if isinstance(event, Status) and Path(hashes).read_text().split() == ["0" * 32, ELM]:
            Path("zaps").mkdir(exist_ok=True)
            write("zaps/new", [ELM])
        if isinstance(event, Notice) and "cracked elsewhere" in event.text:
            controls.cancelled.set()
    assert controls.cancelled.is_set()
    assert list(checkpoint.read(Path("saved")).inputs.values()) == [checkpoint.fingerprint(hashes)]


def test_nonce_error_corrections():
    lines = [handshake(8, 0), handshake(-30, 0), handshake(20, 0x10), handshake(33, 0)]
    hashes, words = write("hashes", lines), write("words", ["keysift1"])
    for nonce_error, count in ((None, 1), (32, 3)):
        found = crack(hashes, words, nonce_error=nonce_error).of(Found)
        assert sorted(event.hash.decode() for event in found) == sorted(lines[:count])
