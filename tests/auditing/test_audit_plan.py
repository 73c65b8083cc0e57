import json
import subprocess
import sys
from pathlib import Path

import pytest
from auditing_support import STRONG, YEAR, Run, pwdump
from passlib.hash import bcrypt, lmhash, nthash
from running import md5, pbkdf2_line, write

from keysift.auditing.hash_groups import hash_groups_of
from keysift.auditing.plan import names, vocabulary
from keysift.auditing.plan.cracked_passwords import CrackedPasswords, stems_of
from keysift.auditing.plan.inputs import PlanInputs
from keysift.auditing.plan.steps import Plan
from keysift.auditing.request import parse_time
from keysift.auditing.result import Untested
from keysift.auditing.scheduling.forecast import play_through
from keysift.auditing.scheduling.policy import TaskGroup
from keysift.auditing.scheduling.tasks import Task
from keysift.errors import InputError
from keysift.events import Outcome, Skipped
from keysift.inputs.accounts.account import Absence, Status
from keysift.job import Job
from keysift.jobs.targets import Targets

GENERATOR = Path(__file__).parents[2] / "examples" / "make_organisation.py"


def salted(name, password):
    return name.encode() + b":" + pbkdf2_line(password.encode(), name.encode() + b"salt", 2)


def test_each_kind_of_weak_password_falls_and_the_audit_then_ends():
    passwords = {
        "guest": "",
        "ACME\\zorblat": "zorblat",
        "ines.quaxwell@zentrix.example": "Quaxwell1",
        "élodwen": "Élodwen123",
        "common": "dragon",
        "season": f"Autumn{YEAR}!",
        "company": "BlueMarlinworks7",
        "domain": f"Zentrix{YEAR}",
        "leet": "Dr@g0n1",
        "dictionary": "Harbour84",
        "number": "480913",
        "keyboard": "1qaz@WSX",
    }
    write("dump", (pwdump(*each) for each in passwords.items()))
    run = Run("dump", words=("Blue Marlinworks,other",))
    assert run.result.outcome == Outcome.CRACKED
    assert {name: entry.crack.password.decode() for name, entry in run.entries.items()} == passwords
    assert (run.entries["guest"].crack.step, run.entries["number"].crack.step) == ("empty", "digits6")
    assert sum(step.cracked for step in run.steps("ntlm").values()) == len(passwords)
    assert run.steps("ntlm")["any8"].share == 0


def test_what_is_found_leads_to_more():
    write("dump", [pwdump("ann", "vrk8#Lmoq"), pwdump("bo", "Xyzzlork1"), pwdump("cy", "xyzzlork77")])
    write("web", [salted("ann", "vrk8#Lmoq"), salted("zed", "Xyzzlork1")])
    run = Run("dump", "web", wordlists=(write("list", ["vrk8#Lmoq", "Xyzzlork1"]),))
    assert run.result.outcome == Outcome.CRACKED
    assert run.entries["cy"].crack.step.startswith("found")


def test_a_password_is_tried_on_the_same_name_in_another_file():
    write("dump", [pwdump("ACME\\ann", STRONG)])
    write("web", [salted("ann", STRONG), salted("bo", "")])
    run = Run("dump", "web", potfile=write("pot", [f"{nthash.hash(STRONG)}:{STRONG}"]))
    assert run.entries["ACME\\ann"].crack.known
    assert run.entries["ann"].crack.step in ("namesake", "reuse")


def test_with_salts_a_name_meets_only_its_own_hash():
    users = [f"qzuser{letter}{other}" for letter in "abcdef" for other in "abcdef"]
    run = Run(write("web", (salted(name, name) for name in users)))
    assert {entry.crack.step for entry in run.result.entries} <= {"name", "names"}
    assert run.steps("pbkdf2-sha256")["name"].candidates == 1


def test_the_users_wordlist_meets_the_users_rules():
    write("hashes", [md5(b"%%xqvoll-wern~")])
    run = Run("hashes", mode="md5", wordlists=(write("list", ["xqvoll-wern"]),), rules=(write("r", ["^% ^% $~"]),))
    assert run.result.entries[0].crack.step == "wordlist1-rules"


def test_lm_gives_the_nt_password_its_case_and_a_lone_half_is_kept():
    lone = f"lone:1:{lmhash.hash('DRAGON')[:16]}{'0' * 16}:{nthash.hash(STRONG)}:::"
    write("dump", [pwdump("old", "mOnKeY", lm=True), lone, pwdump("new", "dragon")])
    run = Run("dump", until=lambda found: len(found) == 3)
    assert (run.entries["old"].crack.password, run.entries["old"].lm.halves) == (b"mOnKeY", (b"MONKEY", b""))
    assert (run.entries["lone"].crack, run.entries["lone"].lm.halves) == (None, (b"DRAGON", None))
    assert run.entries["new"].lm is None


def test_several_files_are_one_list():
    write("a", [pwdump("ann", "dragon"), "nonsense", pwdump("WS1$", "dragon")])
    write("b", ["# remark", pwdump("bo", "dragon", remark=" (status=Disabled)"), "x:$1$cut", "guest::1:0:9:7:::"])
    run = Run("a", "b", "./a")
    assert [(entry.name, entry.file, entry.line, entry.status) for entry in run.result.entries] == [
        ("ann", "a", 1, 0),
        ("WS1$", "a", 3, Status.MACHINE),
        ("bo", "b", 2, Status.DISABLED),
        ("x", "b", 3, 0),
        ("guest", "b", 4, 0),
    ]
    assert [found.accounts for found in run.found] == [[b"ann", b"WS1$", b"bo"]]
    assert run.entries["x"].untested == Untested.UNREADABLE
    assert run.entries["guest"].absence == Absence.NO_PASSWORD
    assert [(line.file, line.line) for line in run.result.skipped] == [("a", 2), ("b", 3)]
    assert sum(isinstance(event, Skipped) for event in run.events) == 3
    with pytest.raises(InputError, match="c: no usable hash"):
        Run("a", write("c", ["nonsense"]))


def test_the_report_counts_what_the_generator_made():
    subprocess.run([sys.executable, GENERATOR, "org", "--accounts", "200"], check=True)
    truth = json.loads(Path("org/counts.json").read_text())

    def all_weak_ones(found):
        return sum(len(each.accounts) for each in found if each.format != "lm") == truth["cracked"] + truth["history"]

    summary = Run("org/domain.pwdump", "org/shadow", words=("org/words.txt",), until=all_weak_ones).report.summary
    counts = {name: getattr(summary, name) for name in truth}
    assert {name: getattr(value, "accounts", value) for name, value in counts.items()} == truth
    assert min(truth.values()) > 0


def test_a_hash_that_outlasts_the_time_ends_with_it():
    endless = bcrypt.using(rounds=4).hash(STRONG).replace("$04$", "$20$")
    run = Run(write("slow", [f"ann:{endless}"]), seconds=2)
    assert run.result.outcome == Outcome.TIME_LIMIT
    assert {step.share for step in run.steps("bcrypt").values()} == {0}


def test_slow_hashes_get_their_share_and_start_with_the_likeliest():
    cheap = bcrypt.using(rounds=4).hash(STRONG)
    slow = [f"u{cost}:{cheap.replace('$04$', f'${cost}$')}" for cost in (10, 12)]
    write("mixed", [*(pwdump(f"user{n}", f"{STRONG}{n}") for n in range(500)), *slow])
    hash_groups = hash_groups_of(Targets(Job("mixed", use_potfile=False), print))
    plan = Plan([], PlanInputs([], [], None, []), CrackedPasswords([], hash_groups), YEAR)
    groups = [
        TaskGroup(hash_group, [Task(step, hash_group) for step in plan.steps(hash_group)]) for hash_group in hash_groups
    ]
    *slow_ones, fast = play_through(groups, 600)
    assert [each.scheme.numbers[0] for each in slow_ones] == [10, 12]
    for each in slow_ones:
        assert sum(step.seconds for step in each.steps) > 0.9 * 600 / 3 / 2
        assert max(each.steps, key=lambda step: step.seconds).step in ("common", "seasons")
    assert {"common", "dictionary-endings"} <= {step.step for step in fast.steps if step.share == 1}


@pytest.mark.parametrize(
    ("account", "words"),
    [
        ("ACME\\jsmith", {"jsmith", "smith"}),
        ("John.Smith@acme.example", {"john.smith", "john", "smith", "johnsmith", "JohnSmith", "jsmith", "johns"}),
        ("ACME\\svc_backup_history3", {"svc_backup", "backup"}),
        ("uid=MariaLopez7,ou=people", {"maria", "lopez", "marialopez7"}),
        ("jürgen.müller", {"müller", "mueller", "muller", "juergen"}),
        ("иван", {"иван", "Иван"}),
        ("WS01$", {"ws01"}),
    ],
)
def test_forms_of_names(account, words):
    assert words <= set(names.variants(account))


@pytest.mark.parametrize("account", ["@", "\\", "$", "...", "a@", "_history0", "\n", "x" * 10_000])
def test_odd_names_give_no_empty_word(account):
    assert all(names.own(account) + names.variants(account))


def test_stems_and_years():
    assert stems_of(b"#1Dr@gon24!") == [b"dragon", b"Dr@gon", b"#1Dr@gon24!"]
    assert "Summer2041!" in vocabulary.workplace_passwords(2041)[:30]


def test_lengths_of_time():
    texts = {"90": 90, "45s": 45, "10m": 600, "1h30m": 5400, "1.5 hours": 5400, "2D": 172_800, "5min": 300}
    assert {text: parse_time(text) for text in texts} == texts
    for wrong in ("", "0", "-5m", "10ms", "1h30", "m", "nan", "1e9", "10 x"):
        with pytest.raises(InputError, match="not a length of time"):
            parse_time(wrong)
