"""--breached, --no-guess, --group and --max-age, from the command line and from Python."""

import base64
import csv
import hashlib
import json
import subprocess
import sys
import time
from pathlib import Path

import pytest
from auditing_support import STRONG, Run, pwdump
from passlib.hash import des_crypt, ldap_sha1, md5_crypt, nthash
from running import command, md5, write

import keysift
from keysift.auditing import state
from keysift.auditing.request import GroupFile, Reporting
from keysift.cli.main import main

LEAKED = "correct horse 9 battery"


def nt_list(*passwords):
    return [f"{nthash.hash(each).upper()}:3" for each in passwords]


def sha1_list(*passwords):
    return [f"{hashlib.sha1(each.encode()).hexdigest().upper()}:3" for each in passwords]


def unguessed(*targets, known=None, **options):
    """`known` are the potfile's hashes and passwords."""
    potfile = write("pot", map(":".join, known.items())) if known else False
    result = keysift.audit(*targets, no_guess=True, potfile=potfile, **options)
    return result, {account.name: set(account.findings) for account in result.accounts}


def having(finding, accounts):
    return sorted(name for name, findings in accounts.items() if finding in findings)


@pytest.fixture(autouse=True)
def dump(home):
    write("dump", [pwdump("ann", LEAKED), pwdump("bo", "password"), pwdump("cy", STRONG), pwdump("guest", "")])


def test_the_command_reports_findings_in_every_form_without_a_secret():
    write("pwned", nt_list(LEAKED, "other"))
    write("it", ["ann", "BO"])
    known = Path(write("john.pot", [f"$NT${nthash.hash(STRONG)}:{STRONG}"])).read_bytes()
    options = ["--no-guess", "--potfile-path=john.pot", "--breached=pwned", "--group", "IT=it", "--words", "Vr2-mXz"]
    reports = ["a.json", "a.csv", "a.html"]
    run = command("audit", "dump", *options, *(f"--report={name}" for name in reports), "--fail-over=50", status=5)
    shown = (run.stdout + run.stderr + b"".join(Path(name).read_bytes() for name in reports)).decode().lower()
    assert not [each for each in (STRONG, nthash.hash(LEAKED), nthash.hash(LEAKED)[:10]) if each.lower() in shown]
    rows = {row["name"]: row for row in json.loads(Path("a.json").read_text())["accounts"]}
    assert {name: (row["findings"], row["groups"]) for name, row in rows.items()} == {
        "ann": (["untested", "breached"], ["IT"]),
        "bo": (["untested"], ["IT"]),
        "cy": (["cracked", "banned_word"], []),
        "guest": (["cracked", "empty"], []),
    }
    sheet = {row["name"]: row for row in csv.DictReader(Path("a.csv").read_text("utf-8-sig").splitlines())}
    assert (sheet["ann"]["findings"], sheet["ann"]["groups"]) == ("untested breached", "IT")
    assert Path("john.pot").read_bytes() == known


def test_no_guess_follows_the_rule_of_the_exit_status(home):
    assert [main(["audit", "dump", "--no-guess", *more]) for more in ([], ["--fail-over=10"])] == [0, 3]
    assert main(["audit", write("one", [pwdump("guest", "")]), "--no-guess", "--fail-over=100"]) == 0
    assert not home.exists() or not list(home.rglob("*"))


def test_no_guess_opens_no_device_and_tests_nothing(monkeypatch):
    monkeypatch.setattr("keysift.auditing.audit_job.open_executor", None)
    result, accounts = unguessed("dump", known={nthash.hash(LEAKED): "not its password"})
    assert having("untested", accounts) == ["ann", "bo", "cy"] and result.summary.incomplete
    assert any("--no-guess tries none" in warning for warning in result.warnings)


def test_no_guess_finds_a_scheme_by_the_potfile_alone():
    nested = {word: md5(md5(word.encode()).encode()) for word in ("password", STRONG)}
    write("bare", (f"user{number}:{digest}" for number, digest in enumerate(nested.values())))
    result, accounts = unguessed("bare", username=True)
    assert having("cracked", accounts) == [] and "md5" in result.accounts[0].format.split()
    assert having("cracked", unguessed("bare", username=True, known={nested[STRONG]: STRONG})[1]) == ["user1"]


def test_no_guess_recognises_a_readable_password_in_unsalted_hashes():
    write("other", [pwdump("di", STRONG), f"di:CLEARTEXT:{LEAKED}"])
    accounts = unguessed("dump", "other")[1]
    assert having("cleartext", accounts) == ["di"] and "cracked" in accounts["ann"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--no-guess", "--wordlist=dump"], "--wordlist has no effect with --no-guess"),
        (["--no-guess", "--session=a"], "--session has no effect with --no-guess"),
        (["--no-guess", "--potfile-path=typo"], "typo: there is no such file"),
        (["--dry-run", "--breached=dump"], "--breached has no effect with --dry-run"),
        (["--breached=typo"], "typo"),
        (["--breached=dump"], "it holds no lines of NT or SHA-1 hashes"),
        (["--breached=a.csv", "--report=a.csv"], "would write over"),
        (["--group=IT"], "is not NAME=FILE"),
        (["--group=IT=typo"], "typo"),
        (["--max-age=0"], "--max-age"),
    ],
)
def test_bad_options_are_refused_at_once(capsys, options, message):
    assert main(["audit", "dump", *options]) == 255
    assert message in capsys.readouterr().err


@pytest.mark.parametrize("edition", [nt_list, sha1_list])
def test_other_schemes_are_looked_up_through_their_password(edition):
    hashes = {word: md5_crypt.using(salt="salt").hash(word) for word in ("Grüße1", "private", LEAKED)}
    hashes["eightlet"] = des_crypt.hash("eightletters")
    write("shadow", (f"{name}:{text}:::::::" for name, text in zip("abcd", hashes.values(), strict=True)))
    known = {text: word for word, text in hashes.items() if word != LEAKED}
    result, accounts = unguessed("shadow", known=known, breached=edition("Grüße1", LEAKED, "eightletters"))
    assert (having("breached", accounts), having("breach_unknown", accounts)) == (["a"], ["c", "d"])
    assert result.unchecked["breached"] == 2
    assert any("only the start of the password" in warning for warning in result.warnings)


def test_each_edition_of_the_list_speaks_only_for_its_own_hashes():
    write("htpasswd", [f"web:{ldap_sha1.hash(LEAKED)}", f"safe:{ldap_sha1.hash(STRONG)}"])
    result, accounts = unguessed("dump", "htpasswd", breached=sha1_list(LEAKED))
    assert (having("breached", accounts), having("breach_unknown", accounts)) == (["web"], ["ann", "bo", "cy"])
    assert any("needs the NT edition" in warning for warning in result.warnings)
    both = [Path(write("nt", nt_list(LEAKED))), Path(write("sha1", sha1_list(LEAKED)))]
    accounts = unguessed("dump", "htpasswd", breached=both)[1]
    assert (having("breached", accounts), having("breach_unknown", accounts)) == (["ann", "web"], [])


def test_a_bare_digest_can_be_breached_but_is_cleared_only_with_its_format():
    lines = [f"ann:{nthash.hash(LEAKED)}", f"bo:{md5(LEAKED.encode())}"]
    accounts = unguessed(lines, username=True, breached=nt_list(LEAKED))[1]
    assert (having("breached", accounts), having("breach_unknown", accounts)) == (["ann"], ["bo"])
    assert not having("breach_unknown", unguessed(lines, username=True, format="ntlm", breached=nt_list(LEAKED))[1])


def test_groups_and_ages_from_python():
    def entry(name, changed):
        digest = base64.b64encode(nthash.raw(name + STRONG)).decode()
        return [f"dn: CN={name},DC=example", f"sAMAccountName: {name}", f"unicodePwd:: {digest}", *changed, ""]

    lines = [*entry("old", ["pwdLastSet: 127000000000000000"]), *entry("undated", [])]
    result, accounts = unguessed(lines, max_age=365, groups={"IT": ["old"], "Domain Admins": ["IT"]})
    assert having("stale", accounts) == ["old"] and result.unchecked["stale"] == 1
    assert (result.accounts[0].groups, result.accounts[0].privileged) == (("IT", "Domain Admins"), True)
    assert result.accounts[0].password_set == "2003-06-13"
    with pytest.raises(TypeError, match="groups must be a dict"):
        unguessed(lines, groups=["IT"])


def test_expiry_from_shadow_and_from_a_directory():
    today, text = int(time.time() // 86400), md5_crypt.hash(STRONG)
    ages = {"gone": (100, 90), "soon": (85, 90), "later": (10, 90), "never": (100, 99999), "blank": (100, "")}
    write("shadow", (f"{name}:{text}:{today - age}:0:{most}:7:::" for name, (age, most) in ages.items()))
    ldif = ["dn: uid=ipa,dc=example", "uid: ipa", f"userPassword: {{CRYPT}}{text}"]
    result, accounts = unguessed("shadow", [*ldif, "krbPasswordExpiration: 20200101000000Z"], "dump")
    assert (having("expired", accounts), having("expiring", accounts)) == (["gone", "ipa"], ["soon"])
    assert having("never_expires", accounts) == ["blank", "never"] and result.unchecked["expired"] == 4


def test_the_columns_of_a_table_give_ages_and_departments():
    rows = [f"user{day},{md5(b'%d' % day)},Sales,{day:02}/01/{2004 + 100 * (day % 2)}" for day in range(1, 29)]
    result, accounts = unguessed(["login,password,department,password_changed_at", *rows], max_age=90)
    assert having("stale", accounts) == sorted(f"user{day}" for day in range(2, 29, 2))
    assert {account.department for account in result.accounts} == {"Sales"}


def test_a_warning_names_the_cause_of_an_ambiguous_date():
    rows = ["SamAccountName,NTHash,PasswordLastSet", f"ann,{nthash.hash(STRONG)},01/02/2004"]
    result, accounts = unguessed(write("users.csv", rows), max_age=90)
    assert having("stale", accounts) == [] and result.unchecked["stale"] == 1
    assert any("whether the day or the month comes first" in warning for warning in result.warnings)


def test_a_list_may_come_from_a_pipe():
    options = ["audit", "dump", "--no-guess", "--breached=-", "--json"]
    run = command(*options, input="\n".join(nt_list("other", LEAKED)).encode(), status=0)
    assert [run.events[-1]["summary"]["findings"][key] for key in ("breached", "breach_unknown")] == [1, 0]


def test_the_demo_has_the_findings_that_its_generator_planted():
    generator = Path(__file__).parents[2] / "examples" / "make_organisation.py"
    subprocess.run([sys.executable, generator, "org", "--accounts", "600"], check=True)
    truth = json.loads(Path("org/findings.json").read_text())
    result, accounts = unguessed("org/domain.pwdump", "org/directory.ldif", breached="org/pwned.txt", max_age=730)
    assert {finding: result.summary.findings[finding] for finding in truth} == truth and len(truth) == 8
    assert len(having("cleartext", accounts)) == 3 and having("reuses_history", accounts)
    assert "Domain Admins" in next(each for each in result.accounts if each.name.endswith("Administrator")).groups


def test_a_restore_keeps_the_options_and_no_guess_keeps_what_was_tested(tmp_path, monkeypatch):
    path, groups = tmp_path / "a.audit", (GroupFile("IT", write("it", ["ann"])),)
    reporting = Reporting(breached=(write("pwned", nt_list(LEAKED)),), groups=groups, max_age=30)
    first = Run("dump", session=path, reporting=reporting, until=lambda found: len(found) == 2)
    assert first.report.summary.findings["breached"] == 1, "an interrupted audit still does a quick check"
    saved = path.read_bytes()
    (tmp_path / "elsewhere").mkdir()
    monkeypatch.chdir(tmp_path / "elsewhere")
    assert main(["audit", "--restore", f"--restore-file-path={path}", "--no-guess", "--report=a.json"]) == 0
    report = json.loads(Path("a.json").read_text())
    ann = next(row for row in report["accounts"] if row["name"] == "ann")
    assert "breached" in ann["findings"] and ann["groups"] == ["IT"] and report["audit"]["max_age"] == 30
    assert (report["summary"]["cracked"], report["summary"]["untested"]) == (2, first.report.summary.untested)
    assert path.read_bytes() == saved and state.read(path).runs == 1
