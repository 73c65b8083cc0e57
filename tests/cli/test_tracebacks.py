"""An error's traceback is shown only on request, as it may quote a password."""

import pytest

from keysift.cli.main import main

FAILING = [
    "absent.txt absent.txt",
    "--show",
    "extract",
    "doctor operand",
    "--no-such-option",
    "audit",
    "table",
    "table info absent.table",
    "cluster init",
]


@pytest.fixture(autouse=True)
def plain_process(home, monkeypatch):
    monkeypatch.setattr("signal.signal", lambda *_: None)
    monkeypatch.delenv("KEYSIFT_TRACEBACK", raising=False)


@pytest.fixture
def errors_of(capsys):
    def run(line):
        assert main(line.split()) == 255
        out, errors = capsys.readouterr()
        assert not out
        return errors

    return run


@pytest.fixture
def fault(monkeypatch):
    def fail(_):
        raise ValueError("hunter2\x1b[2J")

    monkeypatch.setattr("keysift.cli.main._dispatch", fail)


@pytest.mark.parametrize("line", FAILING)
def test_every_command_shows_the_traceback_before_its_usual_line(errors_of, monkeypatch, line):
    usual = errors_of(line)
    assert usual.startswith("keysift: ") and usual.count("\n") == 1
    asked = [errors_of(f"{line} --traceback"), errors_of(f"--traceback {line}")]
    monkeypatch.setenv("KEYSIFT_TRACEBACK", "1")
    for errors in [*asked, errors_of(line)]:
        assert errors.startswith("Traceback (most recent call last):\n") and errors.endswith(usual)


@pytest.mark.parametrize(("value", "line"), [("", "hashes"), ("0", "hashes"), ("", "hashes -- --traceback")])
def test_a_fault_quotes_nothing_unasked(errors_of, fault, monkeypatch, value, line):
    monkeypatch.setenv("KEYSIFT_TRACEBACK", value)
    errors = errors_of(line)
    assert "hunter2" not in errors and "--traceback shows more" in errors and errors.count("\n") == 1


def test_a_traceback_cannot_steer_the_terminal(errors_of, fault):
    assert "ValueError: hunter2\\x1b[2J\n" in errors_of("hashes --traceback")


def test_the_option_changes_nothing_in_a_run_that_works(capsys):
    assert main(["--keyspace", "-a3", "?d", "--traceback"]) == 0
    assert capsys.readouterr() == ("10\n", "")
