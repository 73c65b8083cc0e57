import itertools
import json
import shutil
from pathlib import Path

import pytest
from auditing_support import STRONG, Run, pwdump
from passlib.hash import nthash
from running import write
from systems import is_private

from keysift.auditing import state
from keysift.auditing.scheduling.scheduler import AuditScheduler
from keysift.errors import InputError, StorageError
from keysift.events import Notice, Outcome

STORED = Path(__file__).with_name("stored")
SESSION = Path("one.audit")


@pytest.fixture
def done_tiles(monkeypatch):
    tiles, settle = [], AuditScheduler.settle

    def spy(scheduler, tile, *, done, rejected=0):
        settle(scheduler, tile, done=done, rejected=rejected)
        tiles.extend([(scheduler.tasks[tile.part].key, tile.box)] * done)

    monkeypatch.setattr(AuditScheduler, "settle", spy)
    return tiles


def overlap(one, other):
    return all(max(a.start, b.start) < min(a.stop, b.stop) for a, b in zip(vars(one).values(), vars(other).values()))  # noqa: B905


def test_a_restore_repeats_no_work_and_keeps_the_times(done_tiles):
    write("dump", [pwdump("ann", "dragon"), pwdump("bo", "Harbour84"), pwdump("root", STRONG)])
    first = Run("dump", session=SESSION, until=lambda found: len(found) == 2 and len(done_tiles) > 10)
    assert first.result.outcome == Outcome.INTERRUPTED
    before = len(done_tiles)
    Path("elsewhere").mkdir()
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir("elsewhere")
        second = Run.restore(".." / SESSION, until=lambda _: len(done_tiles) > before + 10)
    for (task, box), (other_task, other) in itertools.combinations(done_tiles, 2):
        assert task != other_task or not overlap(box, other)
    for name in ("ann", "bo"):
        old, new = first.entries[name].crack, second.entries[name].crack
        assert (new.seconds, new.step, new.known) == (pytest.approx(old.seconds, abs=0.001), old.step, False)
    assert (second.result.runs, second.result.started) == (2, first.result.started)
    assert second.result.seconds > first.result.seconds
    assert all(
        second.steps("ntlm")[key].share >= step.share for key, step in first.steps("ntlm").items() if step.recipe
    )


def test_without_storing_no_password_reaches_the_disk_and_a_restore_finds_it_again(tmp_path, done_tiles):
    secret = "Harbour84"
    write("dump", [pwdump("ann", secret, lm=True), pwdump("root", STRONG)])

    def proven(found):
        return len(found) == 2 and len(done_tiles) > 30

    first = Run("dump", session=SESSION, store=False, until=proven)
    second = Run.restore(SESSION, until=lambda found: len(found) == 2)
    assert second.entries["ann"].crack.password == secret.encode()
    assert second.entries["ann"].crack.seconds == pytest.approx(first.entries["ann"].crack.seconds, abs=0.001)
    written = b"".join(path.read_bytes() for path in tmp_path.rglob("*") if path.is_file() and path.name != "dump")
    for text in ("harbour", b"Harbour".hex(), nthash.hash(secret)):
        assert text.encode() not in written.lower()


def test_a_hash_whose_known_password_is_gone_is_searched_from_the_start(done_tiles):
    write("dump", [pwdump("ann", "dragon"), pwdump("root", STRONG)])
    write("pot", [f"{nthash.hash('dragon')}:dragon"])
    Run("dump", session=SESSION, potfile="pot", until=lambda _: len(done_tiles) > 30)
    Path("pot").unlink()
    assert not Run.restore(SESSION, until=len).entries["ann"].crack.known


def test_a_changed_input_is_refused():
    Run(write("dump", [pwdump("ann", "")]), session=SESSION, words=(write("words.txt", ["acme"]),))
    assert is_private(SESSION)
    write("words.txt", ["other"])
    with pytest.raises(InputError, match=r"words\.txt has changed"):
        Run.restore(SESSION)


def stored(**changes):
    """The sample, as if it had been written in this folder."""
    shutil.copy(STORED / "version-1.pwdump", "dump")
    write("pot", [f"{nthash.hash(word)}:{word}" for word in ("", "dragon")])
    content = json.loads((STORED / "version-1.audit").read_text().replace("/audits", str(Path.cwd())))
    SESSION.write_text(json.dumps(content | changes))
    return content


def test_a_state_of_version_1_restores(done_tiles):
    content = stored()
    run = Run.restore(SESSION, until=len)
    finds = dict(zip(content["finds"]["steps"], content["finds"]["seconds"], strict=True))
    assert {run.entries[name].crack.step: run.entries[name].crack.seconds for name in ("guest", "ann")} == finds
    assert run.entries["bo"].crack.password == b"Harbour84"
    assert run.steps("ntlm")["empty"].seconds == content["work"]["ntlm 0 empty"]["seconds"]
    assert content["work"]["ntlm 0 common"]["left"]["cursor"] > 0
    for task, box in done_tiles:
        if (work := content["work"].get(task)) and not work["left"]["boxes"]:
            assert box.items.start >= work["left"]["cursor"]
    assert all(run.steps("ntlm")[task.split()[-1]].seconds >= work["seconds"] for task, work in content["work"].items())
    assert not any(isinstance(event, Notice) and "again" in event.text for event in run.events)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"version": 2}, "needs a newer keysift"),
        ({"kind": "keysift checkpoint"}, "not a keysift audit state"),
        ({"started": "soon"}, "damaged"),
        ({"finds": {"targets": [1]}}, "damaged"),
        ({"request": {}}, "damaged"),
    ],
)
def test_other_states_are_refused(changes, message):
    stored(**changes)
    with pytest.raises(StorageError, match=message):
        state.read(SESSION)
