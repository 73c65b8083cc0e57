import contextlib
import json
import os
import random
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest
from running import COMMAND, begin, command, crack, md5, restore, vbulletin, write
from systems import is_private, needs_posix

from keysift.errors import InputError, StorageError
from keysift.store import checkpoint

STORED = Path(__file__).parent / "stored"


def dense_job(rng, words, salts):
    """A password in every 100,000 pairs, so that no tile can go missing unseen."""
    stems = [b"w" * (n % 5) + b"%d" % n for n in range(words)]
    planted = {
        vbulletin(word := rng.choice(stems) + b"%03d" % rng.randrange(1000), b"%03d" % (n % salts)): word
        for n in range(words * salts // 100)
    }
    write("hashes", [*planted, *(b"0" * 32 + b":%03d" % n for n in range(salts))])
    write("words", stems)
    return ["-m2611", "-a6", "--backend=cpu", "hashes", "words", "?d?d?d"], planted


def saved_passwords(home):
    path = home / "keysift.potfile"
    return {line[:36]: line[37:] for line in path.read_bytes().splitlines()} if path.exists() else {}


@needs_posix
def test_fifty_kills_lose_no_password_and_skip_no_candidate(home):
    rng, kills = random.Random(50), 0
    while kills < 50:
        shutil.rmtree(home, ignore_errors=True)
        arguments, planted = dense_job(rng, 3000, 200)
        status = None
        while status != 1:
            resume = (home / "sessions/s.checkpoint").exists()
            with open("events", "w+b") as events:
                words = [*COMMAND, "--session=s", "--json", "--quiet", *(["--restore"] if resume else arguments)]
                with subprocess.Popen(words, stdout=events) as process:
                    with contextlib.suppress(subprocess.TimeoutExpired):
                        process.wait(rng.uniform(0.2, 2.6) if kills < 50 else None)
                    process.kill()
                events.seek(0)
                shown = [json.loads(line) for line in events if line.endswith(b"\n")]
            status, kills = process.returncode, kills + (process.returncode < 0)
            assert status in (1, -signal.SIGKILL)
            assert {event["hash"].encode() for event in shown if event["event"] == "found"} <= saved_passwords(
                home
            ).keys()
        assert saved_passwords(home).items() >= planted.items()
        assert not list(home.glob("sessions/*.checkpoint"))


@needs_posix
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_leaves_a_checkpoint_that_restores_elsewhere(home, tmp_path, number):
    arguments, planted = dense_job(random.Random(1), 2000, 150)
    with subprocess.Popen(
        [*COMMAND, "--json", "-o", "out", "--threads=1", *arguments], stdout=subprocess.PIPE
    ) as process:
        for _ in range(500):
            process.stdout.readline()
        process.send_signal(number)
        first = json.loads(process.stdout.readlines()[-1])
    assert process.returncode == first["status"] == 2
    assert is_private(home / "sessions/keysift.checkpoint")
    command(md5(b"oak"), write("other", ["oak"]), "--potfile-disable", status=0)  # takes a name of its own
    (tmp_path / "elsewhere").mkdir()
    *found, done = command(
        "--restore", "--json", "--threads=2", "--backend-vector-width=16", cwd="elsewhere", status=1
    ).events
    assert {event["hash"].encode() for event in found} == planted.keys()
    assert done["tested"] < 2000 * 150 * 1000 <= done["tested"] + first["tested"]
    assert len(Path("out").read_bytes().splitlines()) == len(planted)


def test_a_restore_works_on_another_back_end(need):
    need("opencl")
    words = [b"%08d" % n for n in range(0, 10**8, 999_331)]
    job = {"mode": "md5", "attack": 3, "use_potfile": True, "session": Path("saved"), "specialise": "never"}
    begin(write("hashes", map(md5, words)), "?d" * 8, **job)
    assert restore(Path("saved"), backend="opencl").passwords == words


@pytest.mark.parametrize("name", ["hashes", "words"])
def test_changed_inputs_are_refused(name):
    write("hashes", ["0" * 32])
    crack("hashes", write("words", ["oak"]), "?a" * 7, mode="md5", attack=6, session=Path("saved"), runtime=0.001)
    Path(name).write_bytes(Path(name).read_bytes().replace(b"00", b"01").replace(b"oak", b"elm"))
    with pytest.raises(InputError, match=f"{name} has changed since the checkpoint"):
        restore(Path("saved"))
    assert checkpoint.read(Path("saved"))


def test_a_session_runs_only_once_at_a_time(home):
    with subprocess.Popen([*COMMAND, "--session=s", "-m0", "-a3", "0" * 32, "?a" * 9]) as process:
        while not (home / "sessions/s.checkpoint").exists() and process.poll() is None:
            time.sleep(0.05)
        second = command("--session=s", "--restore")
        process.kill()
    assert second.returncode == 255 and "running already" in second.errors


def test_version_1_still_restores(tmp_path):
    """Of the words 0 to 9 and the salts a to c, it has left words 4 and 5 under salt b, and all from 8 on."""
    write("hashes", [vbulletin(b"%d" % n, salt) for salt in (b"a", b"b", b"c") for n in range(10)])
    write("words", map(str, range(10)))
    text, folder = (STORED / "version-1.checkpoint").read_text(), json.dumps(str(tmp_path))[1:-1]
    Path("saved").write_text(text.replace("/job/", folder + json.dumps(os.sep)[1:-1]).replace("/job", folder))
    assert restore(Path("saved")).passwords == [b"4", b"5", *[b"8"] * 3, *[b"9"] * 3]


@pytest.mark.parametrize("seed", range(40))
def test_a_damaged_checkpoint_is_refused_by_name(seed):
    rng, content = random.Random(seed), json.loads((STORED / "version-1.checkpoint").read_text())
    holder = rng.choice([content, content["job"], content["settings"], content["left"]["vbulletin"]])
    holder[rng.choice([*holder, "command"])] = rng.choice([-1, [[-1]], {"x": {"y": 1}}])
    text = json.dumps(content)
    Path("saved").write_text(text[: rng.choice([None, None, rng.randrange(len(text))])])
    with pytest.raises(StorageError, match=r"^saved: "):
        checkpoint.read(Path("saved"))
