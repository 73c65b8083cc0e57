"""An option works, or is refused, or can't matter. The walks cover a new option as soon as a parser has it."""

import dataclasses
import inspect
import json
import os
import re
import shutil
from pathlib import Path

import pytest
from passlib.hash import bcrypt
from running import command, md5, write

from keysift.cli import arguments, audit, cluster, modes, table, table_options
from keysift.cli import main as main_module
from keysift.cli.main import main
from keysift.cli.modes import Effect
from keysift.cli.options import crack_parser
from keysift.errors import InputError
from keysift.job import Job, Output, Settings

TESTS = Path(__file__).parents[1]
OAK, ELM = md5(b"oak"), md5(b"elm")
PARSERS = {"crack": crack_parser(), "audit": audit.parser()}
PARSERS |= {f"table {verb}": table_options.parser_for(verb) for verb in table_options.SECTIONS}
PARSERS |= {f"cluster {verb}": cluster.parser([verb]) for verb in cluster.VERBS}
# Two values for each option that doesn't take 1 and 2.
VALUES = {
    "--backend": ("cpu", "cuda"),
    "--completion": ("bash", "zsh"),
    "--coverage": ("0.5", "0.6"),
    "--cuda-arch": ("sm_80", "sm_90"),
    "--device-memory": ("64M", "1G"),
    "--encoding-from": ("utf-8", "cp1252"),
    "--encoding-to": ("utf-8", "cp1252"),
    "--hash-type": ("0", "100"),
    "--specialise": ("auto", "never"),
    "--tune": ("auto", "never"),
}
COMPANIONS = {
    "--debug-file": ["--debug-mode=1", "-r", "rules"],
    "--debug-mode": ["-r", "rules"],
    "--loopback": ["-r", "rules"],
    "--remove-timer": ["--remove"],
}
LINES = {
    "crack": "hashes words",
    "doctor": "doctor",
    "extract": "extract a.7z",
    "show": "hashes --show",
    "left": "hashes --left",
    "identify": "hashes --identify",
    "stdout": "--stdout words",
    "keyspace": "--keyspace words",
    "total_candidates": "--total-candidates words",
    "speed_only": "hashes words --speed-only",
    "progress_only": "hashes words --progress-only",
    "hash_info": "--hash-info",
    "backend_info": "-I",
    "benchmark": "-b",
    "restore": "--restore",
    "completion": "--completion bash",
}


def spelled(parser, flag):
    return [flag, VALUES.get(flag, "12")[0]] if flag in parser.valued else [flag]


@pytest.fixture(autouse=True)
def files(home, monkeypatch):
    monkeypatch.setattr("signal.signal", lambda *_: None)
    write("hashes", [OAK, ELM]), write("words", ["ash", "oak"]), write("rules", [":"])
    home.mkdir()
    write(str(home / "keysift.potfile"), [f"{OAK}:oak"])
    shutil.copy(TESTS / "locked/files/7z-lzma2.7z", "a.7z")


@pytest.fixture
def run(capsys):
    def in_this_process(line, *more, status=0):
        assert main([*line.split(), *more]) == status, capsys.readouterr().err
        return capsys.readouterr()

    return in_this_process


def test_every_option_has_one_row_in_the_table():
    listed = [option for use in modes.USES for option in use.options.split()]
    assert sorted([*listed, *modes.FLAGGED]) == sorted(crack_parser().flags)
    assert set(LINES) == modes.EVERY
    assert all({*use.works, *use.ignored, *use.refused} <= modes.EVERY for use in modes.USES)


@pytest.mark.parametrize("mode", modes.MODES)
def test_every_option_has_the_effect_that_the_table_says(mode, capsys):
    for option, use in modes.USE_OF.items():
        parser = crack_parser()
        flag = parser.flags[option]
        words = [*LINES[mode].split(), *spelled(parser, flag)]
        if use.effect(mode) is Effect.REFUSED:
            with pytest.raises(InputError, match=f"{flag} doesn't go with"):
                arguments.parse(parser, words)
        elif not (option == "use_potfile" and mode in modes.LISTING) and not (flag in COMPANIONS and mode == "restore"):
            assert arguments.parse(parser, [*words, *COMPANIONS.get(flag, [])]).task == mode
            said = capsys.readouterr().err
            assert (flag in said) == (use.effect(mode) is Effect.NOTED) and said.count("\n") <= 1, (flag, said)


@pytest.mark.parametrize("mode", ["show", "left", "identify", "stdout", "keyspace", "hash_info", "extract"])
def test_an_option_without_effect_leaves_the_result_alone(run, mode):
    plain, parser = run(LINES[mode]).out, crack_parser()
    assert plain
    for option, use in modes.USE_OF.items():
        if use.effect(mode) in (Effect.IGNORED, Effect.NOTED):
            flag = parser.flags[option]
            assert run(LINES[mode], *spelled(parser, flag), *COMPANIONS.get(flag, [])).out == plain, flag


@pytest.mark.parametrize("name", [name for name in PARSERS if name != "audit"])
def test_every_option_is_read(name):
    """By its name in the command's code, or as a field of what the command passes on."""
    module = {"crack": main_module, "table": table, "cluster": cluster}[name.split()[0]]
    source = inspect.getsource(module)
    read = set(re.findall(r"options\.(\w+)", source + inspect.getsource(arguments.settings_of)))
    for builder, kind in (("job_of", Job), ("output_of", Output), ("settings_of", Settings)):
        read |= {field.name for field in dataclasses.fields(kind) if builder in source}
    assert set(PARSERS[name].flags) - read - set(modes.CHARSETS.split()) <= {"no_effect", "idle_values"}


@pytest.mark.parametrize("name", PARSERS)
def test_no_second_value_replaces_the_first_unseen(name, capsys):
    parser = PARSERS[name]
    for flag in set(parser.valued.values()):
        first, second = (f"{flag}={value}" for value in VALUES.get(flag, "12"))
        try:
            once = vars(parser.read([second]))
        except InputError:  # it isn't supported, or takes other values: those of another command's option
            assert name == "audit"
            continue
        parser.read([second, second])
        assert not capsys.readouterr().err
        try:
            twice = vars(parser.read([first, second]))
        except InputError as error:
            assert "twice" in str(error) and flag in str(error)
            continue
        assert twice != once or "the last one counts" in capsys.readouterr().err, flag


def test_a_wrapper_may_override_its_own_tuning(run):
    assert arguments.settings_of(arguments.parse(crack_parser(), ["-w3", "-w1", "hashes"])).launch_ms == 2
    shortened = arguments.parse(crack_parser(), ["--runtime", "12", "hashes", "--runtime", "1"])
    assert arguments.settings_of(shortened).runtime == 1
    assert "twice" in run("hashes words -o one -o two", status=255).err
    assert "twice" in run("audit hashes --time 1s --time 2s", status=255).err


def test_a_whole_attack_with_show_appended(run):
    attack = "-m0 -O -w3 --force --session s --hwmon-disable --status --status-json --runtime 9 hashes words -r rules"
    assert run(attack, "--loopback", "--debug-mode=1", "-s1", "--show") == (f"{OAK}:oak\n", "")


@pytest.mark.parametrize(
    "line",
    ["doctor --show", "doctor -b", "extract a.7z --left", "doctor --restore", "--stdout words --outfile-format 3"]
    + [f"hashes words --outfile-format 2,4 {other}" for other in ("--json", "--outfile-json")]
    + ["-I -d 99", "-b -m0 -d 99", "doctor -d 99"],
)
def test_what_would_not_be_honoured_is_refused(run, line):
    out, errors = run(line, status=255)
    assert not out and len(errors.splitlines()) == 1 and "a fault in keysift" not in errors


def test_benchmark_for_machines(run):
    version, line = run("-b -m0 --machine-readable --backend=cpu --runtime=0.1").out.splitlines()
    (cpu,) = (event for event in map(json.loads, run("-I --json --backend=cpu").out.splitlines()))
    assert version.startswith("# version: ") and re.fullmatch(rf"{cpu['number']}:0:-1:-1:\d+\.\d\d:[1-9]\d*", line)


def test_devices_for_machines(run):
    (cpu,) = json.loads(run("-I --machine-readable --backend=cpu --threads=3").out)["CPUInfo"]["BackendDevices"]
    assert (cpu["Type"], cpu["Processors"]) == ("CPU", "3") and re.fullmatch(r"\d+ MB", cpu["MemoryTotal"])


def test_the_list_of_devices_heeds_each_choice(run):
    assert "(cpu, cpu)" not in run("-I -D2").out
    ignoring = run("-I --json --backend-ignore-cuda --backend-ignore-opencl").out.splitlines()
    assert [json.loads(line)["backend"] for line in ignoring] == ["cpu"]


def test_formats_for_machines(run):
    described = json.loads(run("--hash-info --machine-readable").out)
    assert len(described) == len(run("--hash-info --json").out.splitlines())
    assert bcrypt.verify(described["3200"]["example_pass"], described["3200"]["example_hash"])
    assert (described["0"]["is_salted"], described["10"]["salt_type"]) == (False, "generic")
    assert {"0", "1000"} <= set(run("--identify hashes --machine-readable").out.splitlines())


def test_keyspace_stays_a_number_with_json(run):
    assert json.loads(run("--keyspace words --json").out) == 2


@pytest.mark.parametrize("mode", ["show", "left", "extract"])
def test_the_output_file_is_written_beside_json(run, mode):
    assert run(LINES[mode], "--json", "-o", "out").out == run(LINES[mode], "--json").out
    assert Path("out").read_text() == run(LINES[mode]).out != ""


def test_candidates_stop_at_the_time_limit():
    command("--stdout", "-a3", "?a" * 9, "--runtime=0.1", "-o", os.devnull, status=4)


def test_a_quiet_dry_run_still_gives_its_forecast():
    assert "Predicted" in command(*["table", "build", "-m0", "?d?d?d?d", "--dry-run", "--quiet"], status=0).errors
