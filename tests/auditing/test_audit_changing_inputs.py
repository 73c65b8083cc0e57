"""An audit's state holds no progress through a wordlist that is no longer the one that it names."""

from pathlib import Path

import pytest
from auditing_support import STRONG, Run
from running import md5, write

from keysift.auditing import state
from keysift.auditing.scheduling.scheduler import AuditScheduler
from keysift.events import Notice


@pytest.mark.parametrize("changed", [False, True])
def test_progress_is_kept_only_while_the_content_is_the_same(changed, monkeypatch):
    write("hashes", [md5(b"password"), md5(STRONG.encode())])
    words, leave_out = write("words", ["oak"]), AuditScheduler.leave_out

    def rewrite(*arguments):  # after the first save, and before any work
        write(words, ["elm and ash" if changed else "oak"])
        return leave_out(*arguments)

    monkeypatch.setattr(AuditScheduler, "leave_out", rewrite)
    run = Run("hashes", mode="md5", wordlists=(words,), session=Path("state"), until=len)
    said = [event.text for event in run.events if isinstance(event, Notice) and "has changed during" in event.text]
    saved = state.read(Path("state"))
    assert (len(said), bool(saved.work), len(saved.finds.targets)) == (changed, not changed, 1)
