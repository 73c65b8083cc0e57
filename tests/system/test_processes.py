"""Child processes, the shell, and what is asked of the host."""

import os
import shlex
import subprocess
import sys
import threading
from pathlib import Path
from types import SimpleNamespace

import mslex
import psutil
import pytest
from running import crack, md5, write

from keysift.backends import host
from keysift.backends.remote import Deadlines, RemoteDevice
from keysift.cli import keys
from keysift.formats.files.rar import libarchive
from keysift.store import checkpoint
from keysift.system import processes, shell

ANSWERING = """
import os, sys, time
from keysift.system.processes import exit_with
exit_with(int(sys.argv[1]))
time.sleep(0.5)
print(os.getpid(), flush=True)
time.sleep(600)
"""


def test_a_child_behind_a_launcher_lives_as_long_as_its_owner():
    with subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE) as owner:
        child = subprocess.Popen([sys.executable, "-c", ANSWERING, str(owner.pid)], stdout=subprocess.PIPE)
        assert child.stdout.readline()
        owner.communicate(b"\n")
    with child:
        assert child.wait(120) == 1


def test_a_device_process_answers_and_ends_when_closed():
    """In a virtual environment on Windows, it is started through a launcher."""
    device = RemoteDevice("os", Deadlines())
    process = psutil.Process(device.call(120, "getpid"))
    assert device.call(120, "fspath", b"\r\n\x1a") == b"\r\n\x1a"
    device.close()
    process.wait(120)


def test_children_on_windows_get_their_own_group_and_console(monkeypatch):
    monkeypatch.setattr(processes, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0x200, raising=False)
    monkeypatch.setattr(subprocess, "CREATE_NO_WINDOW", 0x8000000, raising=False)
    assert processes.detached() == {"creationflags": 0x8000200}


@pytest.mark.parametrize(("platform", "split"), [("win32", mslex.split), ("linux", shlex.split)])
@pytest.mark.parametrize("name", [r"C:\My files\it's.state", r"C:\a&b\x", "plain"])
def test_a_suggested_option_suits_the_shell(monkeypatch, platform, split, name):
    monkeypatch.setattr(shell, "sys", SimpleNamespace(platform=platform))
    assert split(checkpoint.option_for(Path(name))) == [f"--restore-file-path={name}"]


def test_memory_is_measured_without_proc(monkeypatch):
    monkeypatch.setattr(host, "read_text", lambda _: "")
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=37 << 30))
    assert host.usable_memory() == 37 << 30


def test_a_mask_that_can_name_no_file(monkeypatch):
    monkeypatch.setattr(os, "fsdecode", lambda name: name.decode(errors="surrogatepass"))  # as on Windows
    masks = write("old.hcmask", [b"\xe9\xe8,caf?1"])
    assert crack(md5(b"caf\xe8"), masks, mode="md5", attack=3).passwords == [b"caf\xe8"]


def test_where_libarchive_is_looked_for(monkeypatch, tmp_path):
    find = libarchive.library.__wrapped__
    monkeypatch.delenv("LIBARCHIVE", raising=False)
    monkeypatch.setattr(libarchive, "sys", SimpleNamespace(platform="win32", base_prefix=str(tmp_path)))
    monkeypatch.setattr("ctypes.util.find_library", {"archiveint": "of Windows"}.get)
    assert find() == "of Windows"
    (of_conda := tmp_path / "Library/bin/archive.dll").parent.mkdir(parents=True)
    of_conda.touch()
    assert find() == str(of_conda)
    monkeypatch.setenv("LIBARCHIVE", "named")
    assert find() == "named"


def test_keys_of_a_windows_console(monkeypatch):
    typed, done, actions = [b"\xe0", b"P", b"S", b"q"], threading.Event(), []  # an arrow comes first
    monkeypatch.setattr(keys, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setitem(sys.modules, "msvcrt", SimpleNamespace(kbhit=lambda: typed, getch=lambda: typed.pop(0)))
    with keys.listening({"p": lambda: actions.append("pause"), "s": lambda: actions.append("status"), "q": done.set}):
        assert done.wait(60)
    assert actions == ["status"]
