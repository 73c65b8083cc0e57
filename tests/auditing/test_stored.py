"""`keysift stored`: the list of what is kept, and the removal of an audit's passwords and state."""

import json
import os
import threading
from pathlib import Path

import pytest
from auditing_support import STRONG, pwdump
from passlib.hash import lmhash, md5_crypt, nthash
from running import write
from systems import is_private, needs_posix

import keysift
from keysift.auditing import state
from keysift.auditing.report.changes import mark_potfile
from keysift.auditing.request import Reporting, Request
from keysift.cli import commands
from keysift.cli import stored as command
from keysift.job import Settings
from keysift.store import checkpoint
from keysift.store.potfile import Potfile

SALTED = md5_crypt.using(salt="salt").hash("Larch:7")
HALVES = lmhash.hash("Walnut2026")
MARCH = [f"{nthash.hash('Walnut2026')}:Walnut2026", f"{HALVES[:16]}:WALNUT2", f"{HALVES[16:]}:026", f"{SALTED}:Larch:7"]
OTHER = [f"{nthash.hash('elm')}:elm", "a line of some other program"]


def store_audit(name, *targets, reports=(), **request):
    inputs = {os.path.abspath(target): checkpoint.fingerprint(target) for target in targets}
    reporting = Reporting(reports).to_keep()
    saved = state.State(os.getcwd(), Request(targets, **request), Settings(), reporting, "2026-03-02", inputs=inputs)
    session = checkpoint.Session.claim(state.path_of(name))
    session.write(state.KIND, state.VERSION, saved)
    session.close()


@pytest.fixture
def potfile():
    write("dump", [pwdump("ann", "Walnut2026", lm=True), pwdump("bob", STRONG)])
    write("shadow", [f"cy:{SALTED}:20000:0:99999:7:::"])
    write("other", [pwdump("di", "elm")])
    write("march.csv", ["a report"])
    store_audit("march", "dump", "shadow", reports=("march.csv", "deleted.html"))
    store_audit("other", "other")
    return Path(write(Potfile(None).path, [OTHER[0], *MARCH, OTHER[1]]))


def sessions():
    return [item.name for item in keysift.stored() if item.name]


def test_the_list_has_everything_but_no_secret(potfile, capsys):
    items = [(item.kind, Path(item.path).name, item.passwords) for item in keysift.stored() if item.kind != "cache"]
    audits = [("audit", "march.audit", 0), ("audit", "other.audit", 0)]
    assert items == [("potfile", "keysift.potfile", 6), *audits, ("report", "march.csv", None)]
    assert command.main([]) == command.main(["--json"]) == 0
    said = capsys.readouterr().out
    assert "(6 passwords)" in said and os.path.abspath("shadow") in said
    assert json.loads(said.splitlines()[-1])["event"] == "stored"
    assert not any(part in said for line in MARCH for part in (line[:12], "Walnut", "Larch"))


@pytest.mark.parametrize("names", [["march"], ["shadow", "dump"]])
def test_an_audit_goes_and_the_others_stay(potfile, names):
    before = potfile.read_bytes()
    foreseen = keysift.remove_stored(*names, dry_run=True)
    assert (potfile.read_bytes(), sessions()) == (before, ["march", "other"])
    left = (*map(os.path.abspath, ("dump", "shadow", "march.csv")), str(potfile))
    assert keysift.remove_stored(*names) == foreseen == keysift.Removal(4, ("march",), 2, left)
    assert (potfile.read_text().splitlines(), sessions()) == (OTHER, ["other"])
    assert is_private(potfile) and not list(potfile.parent.rglob("*march*"))


def test_a_real_audit_leaves_no_password_behind():
    accounts = [pwdump("ann", "password"), pwdump("bob", "bob")]
    assert keysift.audit(accounts, seconds=400, backend="cpu").summary.cracked == 2
    assert keysift.remove_stored(accounts) == keysift.Removal(2, (), 0, ())
    assert keysift.audit(accounts, no_guess=True).summary.cracked == 0


def test_one_of_an_audits_files_takes_only_its_passwords(potfile):
    assert keysift.remove_stored("shadow").passwords == 1
    assert SALTED not in potfile.read_text() and sessions() == ["march", "other"]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_peers_potfile_as_an_editor_saved_it(potfile, encoding):
    Path("john.pot").write_bytes(f"$NT${MARCH[0]}\r\n{OTHER[0]}\r\n$LM${MARCH[1]}".encode(encoding))
    assert keysift.remove_stored("dump", potfile="john.pot").passwords == 2
    assert Path("john.pot").read_text().splitlines() == OTHER[:1]


@pytest.mark.parametrize(("spoil", "said"), [(os.unlink, "is gone"), (lambda path: write(path, ["x"]), "has changed")])
def test_without_its_export_nothing_is_removed(potfile, spoil, said):
    before = potfile.read_bytes()
    spoil("shadow")
    with pytest.raises(keysift.InputError, match=f"shadow {said} since the audit march.*--remove-all"):
        keysift.remove_stored("other", "march")
    assert (potfile.read_bytes(), sessions()) == (before, ["march", "other"])
    assert keysift.remove_stored("march", keep_passwords=True).passwords_left == 6
    assert (potfile.read_bytes(), sessions()) == (before, ["other"])


def test_everything_goes_but_a_potfile_that_the_user_named(potfile):
    write("peer.pot", MARCH)
    store_audit("peer", "dump", potfile="peer.pot", store=False)
    store_audit("reader", "dump", potfile="peer.pot", store=False)
    write(checkpoint.path_of("job"), ["{}"])
    write(state.path_of("damaged"), ["{"])
    assert keysift.remove_stored("reader").passwords == 0
    done = keysift.remove_stored(everything=True)
    assert (done.passwords, done.passwords_left, len(done.sessions)) == (6, 4, 5)
    assert os.path.abspath("peer.pot") in done.files_left and Path("peer.pot").read_text().splitlines() == MARCH
    assert (potfile.read_bytes(), sessions()) == (b"", [])


def test_a_running_session_is_refused(potfile):
    session = checkpoint.Session.claim(state.path_of("other"))
    with pytest.raises(keysift.StorageError, match="'other' is running"):
        keysift.remove_stored(everything=True)
    session.close()
    assert MARCH[0] in potfile.read_text() and sessions() == ["march", "other"]


@needs_posix  # tests/system has the same for the lock that Windows uses
def test_a_password_found_during_a_removal_is_not_lost(potfile, monkeypatch):
    from keysift.store import appended_file

    opened, lock = threading.Event(), appended_file.lock
    finder = threading.Thread(target=Potfile(None).append, args=([(b"new", b"oak")],))

    def content():
        monkeypatch.setattr(appended_file, "lock", lambda file, wait: (opened.set(), lock(file, wait=wait)))
        finder.start()
        assert opened.wait(60)
        return b"kept:elm\n"

    Potfile(None).replace(content)
    finder.join()
    assert potfile.read_text() == "kept:elm\nnew:oak\n"


def test_a_potfile_that_lost_entries_is_not_the_same_one(potfile):
    os.link(potfile, "inode")
    before = mark_potfile(potfile, True)
    keysift.remove_stored("march")
    os.replace("inode", potfile)  # a file system may give a new file the number of an old one
    assert mark_potfile(potfile, True).id != before.id


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("march", "only --remove takes"),
        ("--remove", "needs a session's name"),
        ("--remove mrach", "no such audit"),
        ("--remove-all march", "only --remove takes"),
        ("--remove-all --potfile-path dump", "--potfile-path has no effect"),
        ("--remove march -m 1000", "leave out those options"),
        ("--remove dump --potfile-path none.pot", "no such file"),
        ("--dry-run", "no effect"),
    ],
)
def test_an_unclear_command_removes_nothing(potfile, words, said):
    with pytest.raises(keysift.InputError, match=said):
        command.main(words.split())
    assert len(potfile.read_text().splitlines()) == 6 and sessions() == ["march", "other"]


def test_a_hash_file_of_the_commands_name_is_still_cracked():
    assert commands.split(["stored"], ())[0] is commands.COMMANDS["stored"]
    write("stored", OTHER)
    assert commands.split(["stored", "words"], ()) == (None, ["stored", "words"])
