import asyncio
import dataclasses
import hashlib
import inspect
import json
import os
import signal
import subprocess
import sys
import threading
import typing
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest
from running import command, md5, write

import keysift

OAK, ELM = md5(b"oak"), md5(b"elm")
ENDLESS = "?a" * 12
SURFACE = Path(__file__).with_name("public_surface.txt")


def crack(*arguments, **options):
    return keysift.crack(*arguments, **{"format": "md5", "backend": "cpu", "potfile": False} | options)


def passwords(result):
    return sorted(found.password for found in result.found)


def running():
    """Return this process's threads and children. Those of an earlier test may end at any moment."""
    return {*threading.enumerate(), *psutil.Process().children()}


def describe(name):
    value = getattr(keysift, name)
    if inspect.isfunction(value):
        for place, each in enumerate(inspect.signature(value).parameters.values()):
            where = "keyword" if each.kind == each.KEYWORD_ONLY else f"{each.kind.name.lower()} {place}"
            yield f"{name}({each.name}{'' if each.default is each.empty else f'={each.default!r}'}) {where}"
    elif dataclasses.is_dataclass(value):
        assert value.__dataclass_params__.frozen
        yield from (f"{name}.{field.name}: {field.type}" for field in dataclasses.fields(value))
        names = {field.name for field in dataclasses.fields(value)}
        yield from (f"{name}.{other}" for other in dir(value) if other[0] != "_" and other not in names)
    elif name == "Outcome":
        yield from (f"{name}.{member.name} = {member.value}" for member in value)
    else:
        yield f"{name}({value.__base__.__name__})" if isinstance(value, type) else name


def test_the_public_surface_is_as_released():
    """A line may be added to that file. None may be changed or removed."""
    assert [line for name in keysift.__all__ for line in describe(name)] == SURFACE.read_text().splitlines()


def test_no_internal_type_shows_through():
    def classes(hint):
        parts = hint if isinstance(hint, list) else typing.get_args(hint)
        return [hint] * isinstance(hint, type) + [each for part in parts for each in classes(part)]

    public = [getattr(keysift, name) for name in keysift.__all__]
    for value in filter(callable, public):
        hints = typing.get_type_hints(value).values()
        ours = [each for each in classes(list(hints)) if each.__module__.startswith("keysift")]
        assert all(each in public for each in ours), value


def test_importing_loads_nothing():
    code = "import sys; old = set(sys.modules); import keysift; print(*set(sys.modules) - old)"
    assert subprocess.check_output([sys.executable, "-c", code]).split() == [b"keysift"]


def test_files_and_the_potfile_are_shared_with_the_command_line():
    write("hashes", [f"ann:{OAK.upper()}", "nonsense", f"bob:{ELM}", f"cy:{OAK}"])
    write("-", ["ash", "oak"])
    events = []
    result = crack(Path("hashes"), "-", potfile=True, on_event=events.append)
    assert result.found == (keysift.Found("md5", OAK.upper(), ("ann", "cy"), b"oak", False),)
    assert (result.outcome, result.targets, result.tested) == (keysift.Outcome.EXHAUSTED, 2, 2)
    assert [each.line for each in result.skipped] == [2] and "oak" not in repr(result)
    assert {type(event) for event in events} == {keysift.Skipped, keysift.Progress, keysift.Found, keysift.Done}
    assert isinstance(events[-1], keysift.Done)
    assert command("hashes", "--show", status=0).stdout == f"{OAK}:oak\n".encode()
    again = crack("hashes", ["elm"], potfile=True)
    assert [(found.password, found.known) for found in again.found] == [(b"oak", True), (b"elm", False)]


def test_words_in_memory_may_hold_any_bytes(home):
    words = [
        b"\x1f\x8b\x08",
        b"",
        b"a\nb",
        b"\rc",
        b"\0\0d\0",
        b"\xef\xbb\xbfe",
        b"\xff\xfef",
        b" g ",
        b"h" * 256,
        b"\x1a",
    ]
    result = crack(
        map(md5, [*words, "ü".encode(), b"A", b"line"]), iter([*words, "ü", "$HEX[41]", "line\r\n", "i" * 257])
    )
    assert passwords(result) == sorted([*words, "ü".encode(), b"A", b"line"])
    assert not home.exists() and not os.listdir()


@pytest.mark.parametrize(
    ("password", "options"),
    [
        (b"Oak1", {"wordlist": ["oak"], "rules": ["u", "c $1"]}),
        (b"b7", {"mask": "?1?d?d", "charsets": ["abc"], "increment": True}),
        (b"oak42", {"wordlist": ["oak"], "mask": "?d?d"}),
        (b"42oak", {"wordlist": ["oak"], "mask": "?d?d", "mask_first": True}),
        (b"oakelm", {"wordlist": [Path("one")], "second_wordlist": ["ash", "elm"]}),
        (b"yew", {"wordlist": [Path("one"), Path("two")]}),
    ],
)
def test_attacks(password, options):
    write("one", ["oak"]), write("two", ["yew"])
    assert passwords(crack(md5(password), **options)) == [password]


@pytest.mark.parametrize(
    ("error", "message", "options"),
    [
        (keysift.InputError, "needs a wordlist or a mask", {"wordlist": None}),
        (keysift.InputError, "gone: No such file", {"target": Path("gone")}),
        (keysift.InputError, "<target>: it holds no hashes", {"target": []}),
        (keysift.InputError, "pathlib.Path", {"wordlist": ["words.txt"]}),
        (keysift.InputError, "<rules>: it has no usable rule", {"rules": ["$"]}),
        (keysift.InputError, "only one of", {"second_wordlist": ["a"], "mask": "?d"}),
        (keysift.InputError, "no such format", {"format": "md6"}),
        (keysift.InputError, "backend is 'metal'", {"backend": "metal"}),
        (keysift.InputError, "seconds is nan", {"seconds": float("nan")}),
        (keysift.InputError, "threads is 0", {"threads": 0}),
        (keysift.StorageError, "can't write the potfile", {"potfile": "words.txt/pot"}),
        (TypeError, "each line of wordlist", {"wordlist": [1]}),
        (TypeError, "not bytes", {"wordlist": b"oak"}),
        (TypeError, "charsets", {"mask": "?1", "charsets": "abc"}),
    ],
)
def test_errors(error, message, options):
    write("words.txt", ["oak"])
    with pytest.raises(error, match=message):
        crack(**{"target": OAK, "wordlist": ["oak"]} | options)


def test_a_call_ends_by_time_by_its_flag_or_by_an_exception_and_leaves_nothing(backend, capfd):
    def is_as_before():
        return running() <= before and signal.getsignal(signal.SIGINT) is handler

    def fail(event):
        if isinstance(event, keysift.Progress) and event.tested:
            raise KeyboardInterrupt

    before, handler, cancel = running(), signal.getsignal(signal.SIGINT), threading.Event()
    assert crack(OAK, mask=ENDLESS, backend=backend, seconds=0.1).outcome == keysift.Outcome.TIME_LIMIT
    assert is_as_before()
    with pytest.raises(KeyboardInterrupt):
        crack(OAK, mask=ENDLESS, backend=backend, on_event=fail, cancel=cancel)
    assert is_as_before() and not cancel.is_set()
    result = crack(OAK, mask=ENDLESS, backend=backend, on_event=lambda _: cancel.set(), cancel=cancel)
    assert result.outcome == keysift.Outcome.INTERRUPTED
    assert is_as_before() and capfd.readouterr() == ("", "")


def test_calls_run_side_by_side_and_inside_an_event_loop():
    def find(word):
        return passwords(crack([md5(word)], mask="?l?l?l", potfile=True))

    async def cell():
        return find(b"ash")

    with ThreadPoolExecutor() as pool:
        assert list(pool.map(find, [b"oak", b"elm", b"yew"])) == [[b"oak"], [b"elm"], [b"yew"]]
    assert asyncio.run(cell()) == [b"ash"]


def test_a_script_needs_no_guard(backend):
    call = f"keysift.crack({OAK!r}, ['oak'], format=0, backend={backend!r})"
    write("script.py", ["import keysift", f"print({call}.found[0].password)"])
    process = subprocess.run([sys.executable, "-W", "error", "script.py"], capture_output=True)
    assert (process.stdout, process.stderr, process.returncode) == (b"b'oak'\n", b"", 0)


def test_a_local_cluster_needs_no_guard_and_leaves_nothing():
    pytest.importorskip("distributed")
    script = f"""
import glob, signal, threading, keysift
signal.signal(signal.SIGINT, signal.default_int_handler)  # it is ignored if a shell runs the tests in the background
result = keysift.crack({OAK!r}, ["ash", "oak"], format=0, backend="cpu", cluster="local:1")
children = [open(path).read() for path in glob.glob("/proc/self/task/*/children")]
assert signal.getsignal(signal.SIGINT) is signal.default_int_handler and not any(children), children
print(result.found[0].password, *(thread.name for thread in threading.enumerate() if "Dask-" not in thread.name))
"""
    process = subprocess.run([sys.executable, write("script.py", [script])], capture_output=True)
    assert (process.stdout, process.stderr) == (b"b'oak' MainThread\n", b"")


def test_an_audit_of_lists_counts_by_account_and_keeps_passwords_to_itself(home, capfd):
    people = {"ann": b"Zorblat1", "bob": b"bob", "cy": b"k8#Vq2!mmZ0x", "di": b"k8#Vq2!mmZ0x", "ed": b"q\nw\xff"}
    lines = [f"{name}:{md5(password)}" for name, password in people.items()]
    before, events, cancel = running(), [], threading.Event()

    def watch(event):
        events.append(event)
        if sum(isinstance(each, keysift.Found) for each in events) == 3:
            cancel.set()

    given = {"words": ["Zorblat"], "wordlist": [people["ed"]], "privileged": ["bob"], "format": "md5", "backend": "cpu"}
    result = keysift.audit(
        lines[:2],
        [*lines[2:], "nonsense"],
        **given,
        report=Path("audit.json"),
        store=False,
        on_event=watch,
        cancel=cancel,
    )
    summary = result.summary
    assert (summary.accounts, summary.cracked, summary.same_as_name, summary.shared) == (5, 3, 1, 2)
    assert result.outcome == keysift.Outcome.INTERRUPTED and result.accounts[0].name == "bob"
    assert [(each.file, each.line) for each in result.skipped] == [("<target 2>", 4)]
    assert "stopped early" in result.warnings[0] and "1 line gave no hash" in " ".join(result.warnings)
    assert not any(account.password or account.hash for account in result.accounts)
    assert json.loads(Path("audit.json").read_text())["summary"]["cracked"] == 3
    assert not any(path.is_file() for path in home.rglob("*"))
    assert running() <= before and capfd.readouterr() == ("", "")


def test_an_audit_reveals_if_asked_and_checks_its_report_first():
    result = keysift.audit([f"bob:{md5(b'bob')}"], format="md5", backend="cpu", reveal=True, words=[])
    assert (result.outcome, result.accounts[0].password) == (keysift.Outcome.CRACKED, b"bob")
    with pytest.raises(keysift.InputError, match="write over"):
        keysift.audit(write("hashes.csv", [OAK]), report="hashes.csv")


def test_identify():
    events = []
    formats = keysift.identify([hashlib.sha1(b"oak").hexdigest(), "nonsense"], on_event=events.append)
    assert ("sha1", 100, 1) in [(each.format, each.mode, each.hashes) for each in formats]
    assert [(event.file, event.line) for event in events] == [("<target>", 2)]


def test_extract_gives_a_line_that_can_be_cracked():
    from pypdf import PdfWriter

    (writer := PdfWriter()).add_blank_page(10, 10)
    writer.write("open.pdf")
    writer.encrypt("oak", algorithm="RC4-128")
    writer.write("locked.pdf")
    (lock,) = keysift.extract(Path("locked.pdf"))
    assert (lock.file, lock.mode) == ("locked.pdf", 10500)
    assert passwords(crack([lock.hash], ["oak"], format=lock.format)) == [b"oak"]
    with pytest.raises(keysift.InputError, match="not encrypted"):
        keysift.extract("open.pdf")


def test_devices():
    before = running()
    devices = keysift.devices()
    assert devices[-1].backend == "cpu" and [each.number for each in devices] == list(range(1, len(devices) + 1))
    assert running() <= before
