"""The worked example of docs/adding-a-reader.md is all that a new kind of export needs."""

import re
import sys
from pathlib import Path

from running import crack, write

from keysift.events import Found
from keysift.inputs.accounts import reader, readers
from keysift.inputs.accounts.account import Status
from keysift.inputs.accounts.hashlist import load_hashes
from keysift.job import Job

PAGE = Path(__file__).parents[2] / "docs/adding-a-reader.md"


def test_the_worked_example(request, monkeypatch, tmp_path):
    blocks = dict(re.findall(r"```(\w+)\n(.*?)```", PAGE.read_text("utf-8"), re.DOTALL))
    (tmp_path / "ini.py").write_text(blocks["python"])
    monkeypatch.setattr(readers, "__path__", [*readers.__path__, str(tmp_path)])
    request.addfinalizer(lambda: sys.modules.pop(f"{readers.__name__}.ini"))
    request.addfinalizer(reader.readers.cache_clear)
    reader.readers.cache_clear()

    write("users.ini", [blocks["ini"], "[bo]", "Password = $vendor9$salt$MMF7BS2QkQip4vnqn2x0", "[cy]"])
    hashes = load_hashes(Job("users.ini"))
    assert hashes.entry_status.tolist() == [Status.DISABLED]
    assert [each.account for each in (*hashes.unread, *hashes.hashless)] == [b"bo", b"cy"]
    (found,) = crack("users.ini", write("words", ["oak"])).of(Found)
    assert (found.accounts, found.password) == ([b"ann"], b"oak")
