"""A result is delivered before `--remove`, a checkpoint or the end of a job forgets it."""

import contextlib
import gzip
import os
import select
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from passlib.hash import lmhash, nthash
from running import COMMAND, command, crack, md5, restore, write

import keysift
from keysift.errors import InputError, StorageError
from keysift.events import Controls, Found, Status
from keysift.job import Job, Output, Settings
from keysift.jobs.crack_job import crack as crack_job
from keysift.store import checkpoint
from keysift.store.appended_file import AppendedFile
from keysift.store.results import ResultFiles

if sys.platform != "linux":
    pytest.skip("needs /dev/full and Linux's pipes", allow_module_level=True)
fcntl, resource = map(pytest.importorskip, ("fcntl", "resource"))

WORDS = [b"%04daaaa" % n for n in range(3000)]
RESULTS = sorted(md5(word).encode() + b":" + word for word in WORDS)
MD5_MASK = ["-m0", "-a3", "--backend=cpu", "--threads=1", "--quiet", "--restore-file-path=saved"]
RESTORE = ["--restore", "--restore-file-path=saved"]
ALL_AT_ONCE = ["hashes", "?d?d?d?daaaa"]
ENDLESS = ["hashes", "masks.hcmask"]
FIRST_MASK = 10_000  # its candidates, which hold every password


@pytest.fixture(autouse=True)
def inputs(home):
    write("hashes", [*map(md5, WORDS), "0" * 32])
    write("masks.hcmask", ["?d?d?d?daaaa", "?a" * 9])


def lines_of(name):
    return sorted(Path(name).read_bytes().splitlines())


@contextlib.contextmanager
def unread(*arguments):
    """Gives a process whose standard output has filled up."""
    reading, writing = os.pipe()
    fcntl.fcntl(writing, fcntl.F_SETPIPE_SZ, 4096)
    with subprocess.Popen([*COMMAND, *arguments], stdout=writing, stderr=subprocess.DEVNULL) as process:
        try:
            while select.select([], [writing], [], 0)[1] and process.poll() is None:
                time.sleep(0.02)
            yield process
        finally:
            process.kill()
            os.close(reading), os.close(writing)


def events_of(job, output=None, controls=None, **options):
    settings = Settings(backend="cpu", threads=1)
    return contextlib.closing(crack_job(job, settings, output, session=Path("saved"), controls=controls, **options))


@pytest.mark.parametrize("style", [[], ["--json"]])
@pytest.mark.parametrize("sink", ["a full disk", "a closed pipe"])
def test_results_that_went_nowhere_are_not_forgotten(sink, style):
    before = Path("hashes").read_bytes()
    reading, writing = os.pipe()
    os.close(reading)
    with open("/dev/full", "wb") as full, open(writing, "wb") as closed:
        words = [*COMMAND, *MD5_MASK, *style, "--potfile-disable", "--remove", *ALL_AT_ONCE]
        process = subprocess.run(words, stdout=full if "disk" in sink else closed, stderr=subprocess.PIPE)
    assert process.returncode == (255 if "disk" in sink else 2), process.stderr
    assert Path("hashes").read_bytes() == before
    assert sorted(command(*RESTORE, status=1).stdout.splitlines()) == RESULTS
    assert lines_of("hashes") == [b"0" * 32] and not Path("saved").exists()


def test_remove_refuses_a_closed_standard_output():
    run = command(*MD5_MASK, "--potfile-disable", "--remove", *ALL_AT_ONCE, status=255, preexec_fn=lambda: os.close(1))
    assert "standard output is closed" in run.errors and len(lines_of("hashes")) == len(WORDS) + 1


@pytest.mark.parametrize(
    ("ending", "options", "status"),
    [
        (signal.SIGKILL, ["--potfile-path=/dev/null"], -signal.SIGKILL),
        (signal.SIGINT, ["--potfile-disable", "--remove"], 2),
        (None, ["--potfile-disable", "--remove", "--runtime=1"], 4),
    ],
)
def test_a_job_ends_beside_a_stuck_reader_and_its_restore_has_the_results(ending, options, status):
    with unread(*MD5_MASK, *options, *ENDLESS) as process:
        for _ in range(3 * (ending == signal.SIGKILL)):  # several checkpoints go by
            written = Path("saved").stat().st_mtime_ns
            while Path("saved").stat().st_mtime_ns == written and process.poll() is None:
                time.sleep(0.05)
        if ending:
            process.send_signal(ending)
        assert process.wait(120) == status
    saved, controls, found = checkpoint.read(Path("saved")), Controls(), set()
    with events_of(saved.job, controls=controls, restored=saved) as events:
        for event in events:
            found |= {event.password} if isinstance(event, Found) else set()
            if isinstance(event, Status) and event.restore_point > FIRST_MASK:
                controls.cancelled.set()
    assert len(found) > len(WORDS) - 4096 // len(RESULTS[0])  # all but what the pipe took


def test_the_checkpoint_moves_on_once_the_results_are_flushed():
    found, flushed = [], []
    job = Job("hashes", ("masks.hcmask",), mode="md5", attack=3, use_potfile=False)
    with events_of(job, flush=lambda: flushed.append(len(found))) as events:
        for event in events:
            found += [event] * isinstance(event, Found)
            left = isinstance(event, Status) and checkpoint.read(Path("saved")).left.get("md5")
            if left and min([left.cursor, *(box[0] for box in left.boxes)]) > FIRST_MASK:
                break
    assert flushed[-1] == len(WORDS)


def test_a_flush_that_fails_keeps_the_hashes_and_the_checkpoint():
    def flush():
        raise OSError

    job = Job("hashes", ("?d?d?d?daaaa",), mode="md5", attack=3, use_potfile=False)
    with pytest.raises(OSError), events_of(job, Output(remove=True), flush=flush) as events:
        list(events)
    assert restore(Path("saved")).passwords == WORDS


@pytest.mark.parametrize("options", [[], ["--potfile-disable"], ["--outfile-format=1,2,5"]])
def test_a_restore_completes_the_output_file(options):
    earlier = b"x" * (4 << 20) + b"\n"
    Path("out").write_bytes(earlier)
    write("words", WORDS[:1000]), write("more", WORDS[1000:])

    def fill_the_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (len(earlier) + 80_000,) * 2)

    words = [*MD5_MASK, "-a0", *options, "-o", "out", "hashes", "words", "more"]
    words.remove("-a3")
    assert "out: can't write the output file" in command(*words, status=255, preexec_fn=fill_the_disk).errors
    command(*RESTORE, status=1)
    added = Path("out").read_bytes().removeprefix(earlier).splitlines()
    assert sorted(line[-len(RESULTS[0]) :] for line in added) == RESULTS
    assert len(set(map(len, added))) == 1


@pytest.mark.parametrize(
    ("fields", "before", "after"),
    [
        ((1, 2), b"h1:oak\nh2:o", b"h1:oak\nh2:oak\n"),
        ((1, 2), b"a note", b"a note\nh1:oak\nh2:oak\n"),
        ((2,), b"oak\n", b"oak\noak\n"),
    ],
)
def test_completing_mends_a_torn_line_and_keeps_all_others(fields, before, after):
    Path("out").write_bytes(before)
    known = [Found("md5", name, [], b"oak", True, name, 0) for name in (b"h1", b"h2")]
    ResultFiles(Job(), Output("out", fields), "").complete(known)
    assert Path("out").read_bytes() == after


@pytest.mark.parametrize("full", ["debug", "pot"])
def test_a_restore_completes_the_debug_file(full):
    write("hashes", [md5(b"oak1")]), write("words", ["oak"]), write("rules", ["$1"])
    os.symlink("/dev/full", full)
    job = Job("hashes", ("words",), "md5", rules=("rules",), potfile="pot")
    with pytest.raises(StorageError), events_of(job, Output(debug_mode=3, debug_file="debug")) as events:
        list(events)
    os.unlink(full)
    assert restore(Path("saved")).passwords == [b"oak1"]
    assert lines_of("debug") == [b"oak:$1"]


def test_a_named_pipe_stays_open_between_results():
    os.mkfifo("pipe")
    reading = os.open("pipe", os.O_RDONLY | os.O_NONBLOCK)
    file = AppendedFile(Path("pipe"), "the output file").prepare()
    file.append(b"one\n")
    assert os.read(reading, 100) == b"one\n"
    with pytest.raises(BlockingIOError):  # and not the end of the file
        os.read(reading, 100)
    os.close(reading)


def test_show_writes_the_output_file_beside_json():
    write("pot", RESULTS[:1])
    run = command("-m0", "--show", "--json", "--potfile-path=pot", "-o", "out", "hashes", status=0)
    assert len(run.events) == 1 and lines_of("out") == RESULTS[:1]


def interrupted_with_remove(job, meanwhile=lambda: None):
    controls = Controls()
    with events_of(job, Output(remove=True), controls) as events:
        for event in events:
            if isinstance(event, Found) and not controls.cancelled.is_set():
                meanwhile()
                controls.cancelled.set()


def test_remove_renews_only_the_hash_files_fingerprint():
    (
        write("hashes", [md5(b"oakaaaaaaaa"), "0" * 32]),
        write("words", ["oak"]),
        write("masks.hcmask", ["a" * 8, "?a" * 8]),
    )
    job = Job("hashes", ("words", "masks.hcmask"), "md5", attack=6)
    interrupted_with_remove(job, lambda: write("masks.hcmask", ["?d" * 8]))
    assert lines_of("hashes") == [b"0" * 32]
    with pytest.raises(InputError, match="hcmask has changed since the checkpoint"):
        restore(Path("saved"))
    write("masks.hcmask", ["a" * 8, "?a" * 8])
    assert restore(Path("saved"), runtime=0.001).done.targets == 1


def test_no_progress_is_recorded_once_an_input_has_changed():
    """Or a restore would trust that progress, if the file were put back."""
    notices, saved = [], []
    with events_of(Job("hashes", ("masks.hcmask",), "md5", attack=3)) as events:
        for event in events:
            notices += [event.text] if hasattr(event, "text") else []
            if isinstance(event, Status) and event.tested:
                write("masks.hcmask", ["?d"])
                saved += [checkpoint.read(Path("saved")).left] * any("has changed" in text for text in notices)
            if len(saved) == 2:
                break
    assert saved == [checkpoint.read(Path("saved")).left] * 2


def test_remove_leaves_loopback_its_passwords():
    write("hashes", [md5(b"a1"), md5(b"a11")]), write("words", ["a"]), write("rules", ["$1"])
    write("pot", [f"{md5(b'a1')}:a1"])
    controls = Controls()
    controls.cancelled.set()
    job = Job("hashes", ("words",), "md5", rules=("rules",), loopback=True, potfile="pot")
    with events_of(job, Output(remove=True), controls) as events:
        list(events)
    assert restore(Path("saved")).passwords == [b"a1", b"a11"]
    assert lines_of("hashes") == []


def test_an_nt_password_that_lm_halves_give_is_saved():
    lm, nt = lmhash.hash("Password12"), nthash.hash("Password12")
    write("pot", [f"{lm[:16]}:PASSWOR", f"{lm[16:]}:D12"])
    for _ in range(2):
        crack(write("hashes", [f"ann:1001:{lm}:{nt}:::"]), write("words", ["oak"]), use_potfile=True, potfile="pot")
    assert Path("pot").read_text().splitlines()[2:] == [f"{nt}:Password12"]


def test_a_lone_half_that_nothing_keeps_is_mentioned():
    result = crack(write("hashes", [lmhash.hash("password12")]), write("words", ["PASSWOR"]), mode="lm")
    assert "Half of an LM hash is found" in result.notices


def test_the_python_api_gives_its_results_before_an_error():
    whole = gzip.compress(b"oak\n" + b"".join(b"%d\n" % n for n in range(100_000)))
    Path("words.gz").write_bytes(whole[: len(whole) // 2])
    hashes, events = [md5(b"oak"), "0" * 32], []
    with pytest.raises(InputError, match=r"words\.gz"):
        keysift.crack(hashes, "words.gz", format="md5", potfile=False, backend="cpu", on_event=events.append)
    assert [event.password for event in events if isinstance(event, keysift.Found)] == [b"oak"]
