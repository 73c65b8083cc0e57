"""An audit calls no account "not cracked" that it did not test, and no word tried that it could not try."""

import gzip
import hashlib
import json
import os
import random
from pathlib import Path

import pytest
from auditing_support import BLANK_LM, STRONG, Run, pwdump
from passlib.hash import lmhash, md5_crypt, mysql323, nthash
from running import command, write

import keysift
from keysift.auditing import state
from keysift.auditing.plan.wordlists import Wordlist
from keysift.auditing.report import advice
from keysift.auditing.scheduling.scheduler import AuditScheduler
from keysift.errors import InputError
from keysift.formats.registry import built_in
from keysift.job import Job

CPU = ("--backend", "cpu")
NO_TIME = 0.001
SESSION = Path("one.audit")
FORMATS = {each.name: each for each in built_in().formats}
UNKNOWN = "$vendor9$bukoza$nm3vRhpUBn9BRB4Et0kV"


@pytest.fixture(autouse=True)
def _home(home):
    pass


def untested(report):
    return sorted(account.name for account in report.accounts if not account.searched)


def only(monkeypatch, step, tiles=None):
    """Lets the audit run only this step of its plan, and at most so many tiles of it."""
    deal, dealt = AuditScheduler._deal, []

    def restricted(scheduler, tracks, tile_size):
        for task in scheduler.tasks.values():
            task._drained |= task.step.key != step
        if len(dealt) == tiles:
            return None
        dealt.append(deal(scheduler, tracks, tile_size))
        return dealt[-1]

    monkeypatch.setattr(AuditScheduler, "_deal", restricted)


@pytest.mark.parametrize(("password", "limit", "status"), [("dragon", "50", 5), ("dragon", "0", 3), ("", None, 0)])
def test_an_unreadable_hash_makes_the_audit_incomplete(password, limit, status):
    write("users.csv", ["user,password", f"ann,{UNKNOWN}", f"bo,{md5_crypt.hash(password)}"])
    options = ["--fail-over", limit] * bool(limit)
    run = command("audit", "users.csv", "--json", "--report", "a.csv", *options, *CPU, status=status)
    done = run.events[-1]
    assert (done["status"], done["summary"]["accounts"], done["summary"]["untested"]) == (status, 2, 1)
    assert "1 of 2 accounts was not tested. The other was cracked." in run.errors
    assert UNKNOWN not in Path("a.csv").read_text()


def test_a_caller_learns_that_the_audit_is_incomplete():
    lines = [pwdump("guest", ""), pwdump("ann", STRONG)]
    result = keysift.audit(
        lines, seconds=NO_TIME, backend="cpu", privileged=[Path(write(n, [n])) for n in ("ann", "guest")]
    )
    assert (result.summary.incomplete, result.summary.untested, result.summary.privileged.accounts) == (True, 1, 2)


@pytest.mark.parametrize("lm", [BLANK_LM, lmhash.hash("dragon")])
def test_an_lm_hash_beside_a_damaged_nt_hash_is_one_untested_account(lm):
    write("dump", [f"ann:1000:{lm}:{nthash.hash('dragon')[:-1]}:::", pwdump("guest", "")])
    report = Run("dump", seconds=NO_TIME).report
    assert (report.summary.accounts, report.summary.cracked, untested(report)) == (2, 1, ["ann"])


def test_the_empty_password_needs_no_time():
    write("site", [f"{name}:{hashlib.new(name).hexdigest()}" for name in ("md5", "sha1", "sha256", "sha512")])
    summary = Run(write("dump", [pwdump("guest", ""), pwdump("ann", STRONG)]), "site", seconds=NO_TIME).report.summary
    assert (summary.cracked, summary.empty, summary.untested) == (5, 5, 1)


def test_the_empty_password_alone_is_no_test(monkeypatch):
    only(monkeypatch, "empty")
    run = Run(write("shadow", [f"ann:{md5_crypt.hash(STRONG)}"]))
    assert run.steps("md5crypt")["empty"].share == 1
    assert advice.headline(run.report) == "The one account was not tested."


@pytest.mark.parametrize("release", [False, True])
def test_each_account_is_tested_or_not_by_itself_and_stays_so_in_a_restore(monkeypatch, release):
    write("list", [f"ann:{md5_crypt.hash(STRONG)}", f":{md5_crypt.hash(STRONG)}", f"bo:{md5_crypt.hash(STRONG)}"])
    only(monkeypatch, "name")
    first = Run("list", session=SESSION, username=True)
    if release:
        stored = json.loads(SESSION.read_text())
        SESSION.write_text(json.dumps({k: v for k, v in stored.items() if k not in ("searched", "unproven")}))
    assert untested(first.report) == untested(Run.restore(SESSION, seconds=NO_TIME).report) == [""]


@pytest.mark.parametrize("release", [False, True])
def test_a_step_that_reached_some_salts_tested_only_those(monkeypatch, release):
    chance = random.Random(1)
    write("list", [f"$1${number:08}${chance.getrandbits(84):021x}." for number in range(3000)])
    only(monkeypatch, "common", tiles=1)
    summary = Run("list", session=SESSION).report.summary
    assert 0 < summary.untested < summary.accounts == 3000
    if release:
        SESSION.write_text(json.dumps(json.loads(SESSION.read_text()) | {"searched": None}))
    assert Run.restore(SESSION, seconds=NO_TIME).report.summary.untested == summary.untested


def test_rejected_words_are_no_guesses(monkeypatch):
    only(monkeypatch, "wordlist1")
    Path("latin.txt").write_bytes(b"gr\xfcn\n")
    report = Run(write("dump", [pwdump("ann", STRONG)]), wordlists=("latin.txt",)).report
    assert untested(report) == ["ann"]


def test_a_name_that_the_format_rejects_is_no_guess(monkeypatch):
    only(monkeypatch, "name")
    hashes = [f"$DCC2$10240#user{number}#{'ab' * 16}" for number in range(2)]
    write("list", [f"ann:{hashes[0]}", f"{'bo' * 200}:{hashes[1]}"])
    assert untested(Run("list", username=True).report) == ["bo" * 200]


def test_a_password_that_was_not_stored_does_not_come_back_as_not_cracked():
    write("dump", [pwdump("ann", "dragon"), pwdump("root", STRONG)])
    Run("dump", session=SESSION, store=False, until=len)
    for _ in range(2):
        assert "ann" in untested(Run.restore(SESSION, seconds=NO_TIME).report)


def test_bare_digests_of_which_none_cracked_are_in_doubt(monkeypatch):
    only(monkeypatch, "seasons")
    write("site", [hashlib.sha256(b"Summer1" + b"a secret pepper").hexdigest()])
    report = Run("site", write("dump", [pwdump("ann", STRONG)])).report
    (warning,) = report.warnings
    assert warning.startswith("site: nothing was cracked among 1 bare digest, taken for sha256")
    assert "1 uncracked bare digest may be of another scheme" in advice.headline(report) and not report.summary.untested
    assert not Run("site", mode="sha256").report.warnings
    assert not Run(write("site", [hashlib.sha256(each).hexdigest() for each in (b"", STRONG.encode())])).report.warnings


def test_sixteen_digits_are_not_called_lm_before_a_password_shows_it(monkeypatch):
    only(monkeypatch, "seasons")
    unknown = Run(write("site", [f"ann:{mysql323.hash(STRONG)}"])).report
    assert (unknown.accounts[0].lm, unknown.unidentified) == (False, 1)
    assert unknown.warnings[0].startswith("site: nothing was cracked among 1 bare digest, taken for lm")
    shown = Run(write("site", [f"ann:{lmhash.hash('Summer1')[:16]}", f"bo:{lmhash.hash('q8#Vr2-')[:16]}"])).report
    assert ([each.lm for each in shown.accounts], shown.unidentified) == ([True, True], 0)


def test_words_that_cannot_be_tested_are_counted_once_and_again_after_a_restore():
    Path("latin.txt").write_bytes(b"oak\ngr\xfcn\n\xe9t\xe9\n" + b"x" * 300 + b"\n")
    write("dump", [pwdump("ann", "oak1"), pwdump("bo", "oak2024", lm=True)])
    first = Run("dump", wordlists=("latin.txt", write("fine", ["elm" * 9])), session=SESSION)
    (warning,) = first.report.warnings
    assert warning.startswith("latin.txt: 3 words could not be tested: 2 not UTF-8") and "--encoding-from" in warning
    assert Run.restore(SESSION).report.warnings == (warning,)


def test_a_long_list_is_counted_as_it_is_read():
    Path("long").write_bytes(b"a good word\n\xff\n" * 400_000)
    wordlist = Wordlist("long", Job(""), print)
    wordlist.check([FORMATS["ntlm"], FORMATS["md5"]], None)
    assert not wordlist.warnings()
    for _ in range(2):
        assert sum(map(len, wordlist.chunks())) == 800_000
    assert wordlist.warnings()[0].startswith("long: 400,000 words could not be tested")


def test_encodings_apply():
    Path("latin.txt").write_bytes("Qxgrünz\n".encode("latin-1"))
    result = keysift.audit([pwdump("ann", "Qxgrünz")], wordlist="latin.txt", encoding_from="latin-1", backend="cpu")
    assert (result.summary.cracked, result.warnings) == (1, ())
    write(
        "site",
        [
            f"{name}:{hashlib.sha1(word.encode('cp1252')).hexdigest()}"
            for name, word in [("ann", "Qxgrünz"), ("bo", "Zqökx"), ("jürgq", "jürgq")]
        ],
    )
    write("list", ["Qxgrünz", "пароль"])
    options = ["--wordlist", "list", "--words", "Zqökx", "--encoding-to", "cp1252"]
    run = command("audit", "site", *options, "--quiet", *CPU, "--fail-over", "99", status=3)
    assert "list: 1 word could not be tested: 1 not convertible" in run.errors


def test_a_damaged_wordlist_is_not_shown_as_tried(monkeypatch):
    only(monkeypatch, "wordlist1")
    Path("list.gz").write_bytes(gzip.compress(b"".join(b"word%d\n" % n for n in range(5000)))[:-2000])
    run = Run(write("dump", [pwdump("ann", STRONG)]), wordlists=("list.gz",))
    assert run.steps("ntlm")["wordlist1"].share < 1
    assert any("list.gz was not tried to its end" in warning for warning in run.report.warnings)


@pytest.mark.parametrize("size", [0, 4])
def test_a_wordlist_that_shrinks_between_passes_fails(size):
    wordlist = Wordlist(write("list", ["oak", "elm", "ash"]), Job(""), print)
    wordlist.check([FORMATS["md5"]], None)
    os.truncate("list", size)
    with pytest.raises(InputError, match="cut short"):
        list(wordlist.chunks())
    assert wordlist.estimate() == 3 and "not tried to its end" in wordlist.warnings()[0]


def test_a_password_made_of_one_name_is_tried_on_other_salted_accounts():
    write("shadow", [f"{name}:{md5_crypt.hash('Denotadoru1')}" for name in ("denotadoru", "root")])
    assert Run("shadow").entries["root"].crack.step == "reuse-names"


def test_lists_of_privileged_accounts_add_up_and_carry_over():
    write("dump", [pwdump(name, "") for name in ("ann", "bo", "cy")])
    lists = ["--privileged", write("one", ["ann"]), "--privileged", write("two", ["bo"])]
    for arguments, count in ((["dump", *lists], 2), (["--restore"], 2), (["--restore", *lists[:2]], 1)):
        done = command("audit", *arguments, "--json", "--restore-file-path", SESSION, *CPU, status=0).events[-1]
        assert done["summary"]["privileged"]["accounts"] == count
    assert state.read(SESSION).reporting.privileged == os.path.abspath("one")


def test_an_unproven_password_leaves_its_file_untested_also_after_a_restore(monkeypatch):
    only(monkeypatch, "wordlist1")
    archive = str(Path(__file__).parents[1] / "locked" / "files" / "7z-ppmd.7z")
    first = Run(archive, wordlists=(write("list", ["maple6", "maple7"]),), session=SESSION)
    for report in (first.report, Run.restore(SESSION, seconds=NO_TIME).report):
        assert report.summary.untested == 1 and "can't be confirmed" in report.warnings[0]


def test_a_step_in_another_encoding_is_no_proof_of_a_new_password(monkeypatch):
    only(monkeypatch, "wordlist1")
    Path("latin.txt").write_bytes("oak\nQxgrünz\n".encode("latin-1"))
    options = {"wordlist": "latin.txt", "backend": "cpu", "potfile": False}
    lines = [f"ann:{md5_crypt.hash('Qxgrünz')}"]
    assert keysift.audit(lines, encoding_from="latin-1", report="old.json", **options).summary.cracked == 1
    assert keysift.audit(lines, since="old.json", **options).accounts[0].change == "unconfirmed"


def test_a_wordlist_that_shrinks_during_an_audit_is_not_shown_as_tried(monkeypatch):
    only(monkeypatch, "wordlist1")
    deal = AuditScheduler._deal
    monkeypatch.setattr(AuditScheduler, "_deal", lambda *arguments: (os.truncate("list", 4), deal(*arguments))[1])
    run = Run(write("dump", [pwdump("ann", STRONG)]), wordlists=(write("list", ["oak", "elm", "ash"]),))
    assert run.steps("ntlm")["wordlist1"].share < 1
    assert any("list was not tried to its end" in warning for warning in run.report.warnings)
