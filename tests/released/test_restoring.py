"""What commit 53223e7 left half done goes on where it stopped. `make.py` had that release write the files."""

import hashlib
import json
import operator
from pathlib import Path

import pytest
from released.orders import unpack
from running import command, restore

from keysift.events import Found

JOBS = ["rules", "combination", "mask", "slow", "mixed", "association", "lm", "locked"]


def read(name):
    return json.loads(Path(name).read_bytes())


def events_of(process, kind):
    return [event for event in process.events if event["event"] == kind]


@pytest.mark.parametrize("name", JOBS)
def test_a_job_tests_exactly_what_was_left(name, tmp_path):
    """Only the LM job has a potfile, so the others would find their earlier passwords again if they went back."""
    unpack(name, tmp_path)
    expected, result = read("expected.json"), restore(Path("checkpoint"))
    found = [event for event in result.of(Found) if not event.known]
    assert "again" not in result.notices
    assert sorted(event.password.decode() for event in found) == expected["after"]
    assert 0 < result.done.tested == expected["left"] < expected["whole"]
    assert not Path("checkpoint").exists()


def test_a_job_restores_from_the_command_line_in_another_folder(tmp_path):
    unpack("rules", tmp_path / "job")
    process = command("--restore", "--restore-file-path", "job/checkpoint", "--json", status=1)
    found = sorted(bytes.fromhex(event["password_hex"]).decode() for event in events_of(process, "found"))
    assert found == read("job/expected.json")["after"]


def test_an_audit_keeps_its_work_and_its_finds(tmp_path):
    """A step that starts again loses its seconds and its count of cracked hashes. The last find ends the audit."""
    unpack("audit", tmp_path)
    state, report, potfile = read("state"), read("report.json"), Path("potfile").read_bytes()
    files = ["--restore-file-path", "state", "--since", "report.json", "--report", "new.json"]
    process = command("audit", "--restore", *files, "--time", "5m", "--json", status=0)
    assert "done again" not in process.errors and "Redoing" not in process.errors
    assert events_of(process, "done")[0]["outcome"] == "cracked"
    found = [event for event in events_of(process, "found") if not event["known"]]
    fresh = sorted({name for event in found for name in event["accounts"]})
    assert fresh == ["ACME\\cy", "eli", "hal", "kit"]
    assert Path("potfile").read_bytes().startswith(potfile)

    work = read("state")["work"]
    half_done = [key for key, before in state["work"].items() if not before["complete"] and "wordlist1" in key]
    assert len(half_done) == 5
    for key, before in state["work"].items():
        assert work[key]["cracked"] >= before["cracked"] and work[key]["seconds"] >= before["seconds"], key
        if before["complete"] and key.split()[-1] not in ("reuse", "namesake"):  # their words grow with each find
            assert work[key] == before, key

    new = read("new.json")
    assert (new["audit"]["runs"], new["audit"]["started"]) == (2, report["audit"]["started"])
    accounts = {account["name"]: account for account in new["accounts"]}
    cracked = [account for account in report["accounts"] if account["cracked"]]
    assert len(cracked) == 11
    history = operator.itemgetter("cracked", "found_by", "seconds")
    assert [history(accounts[before["name"]]) for before in cracked] == list(map(history, cracked))
    assert [account["change"] for account in map(accounts.get, fresh)] == ["newly_cracked"] * 4


def test_a_build_goes_on_by_its_session_and_gives_the_table_of_the_release(tmp_path):
    unpack("table", tmp_path)
    process = command("--restore", "--session", "pins", "--backend", "cpu", "--json", status=0)
    assert 0.1 < events_of(process, "forecast")[0]["restored"] < 0.9
    assert hashlib.sha256(Path("made").read_bytes()).hexdigest() == read("expected.json")["sha256"]
