"""An audit finds the scheme of bare digests; `crack` only names the formats that it didn't try."""

import hashlib
from pathlib import Path

import pytest
from auditing_support import STRONG, Run, pwdump
from passlib.hash import msdcc, oracle10, postgres_md5
from running import command, crack, md5, write

from keysift.auditing.scheme_finder import SchemeFinder
from keysift.formats.registry import built_in
from keysift.inputs.accounts.hashlist import load_hashes
from keysift.job import Job


def twice(word):
    return md5(md5(word.encode()).encode())


def redmine(word, salt):
    return hashlib.sha1((salt + hashlib.sha1(word.encode()).hexdigest()).encode()).hexdigest() + f":{salt}"


def adopted(*files):
    finder = SchemeFinder(built_in(), lambda _: [b"oak", b"password"], 1000, None)
    finder.extend(load_hashes(Job(files[0]), files))
    return {(built_in().get(name).mode, file) for name, file in finder.adopted.items()}


def test_each_file_shows_its_own_scheme():
    write("plain", [md5(b"password"), twice("oak")])
    write("nested", [twice("password"), twice(STRONG)])
    write("salted", [redmine(STRONG, "ab"), redmine("oak", "cd")])
    write("dump", [pwdump("ann", STRONG).replace(pwdump("ann", STRONG).split(":")[3], twice("oak"))])
    write("strong", [twice(STRONG), f"$dynamic_0${twice('oak')}"])
    assert adopted("plain") == adopted("dump") == adopted("strong") == set()
    assert adopted("plain", "nested", "salted") == {(2600, "nested"), (4520, "salted")}


def test_an_audit_adopts_it_and_a_restore_keeps_it():
    write("hashes", [f"ann:{twice('password')}", f"bo:{twice('Dragon1')}", f"cy:{twice(STRONG)}"])
    session, name = Path("state"), built_in().get("2600").name
    run = Run("hashes", until=lambda found: len(found) == 2, session=session)
    assert {each.name: (each.cracked, each.format) for each in run.report.accounts} == {
        "ann": (True, name),
        "bo": (True, name),
        "cy": (False, name),
    }
    assert any("-m 2600" in note for note in run.report.notes)
    again = Run.restore(session, until=lambda _: True)
    assert again.report.summary.cracked == 2 and again.report.notes == run.report.notes


BY_NAME = {
    "oracle7": oracle10.hash,
    "mscash": msdcc.hash,
    "postgres-md5": lambda word, user: postgres_md5.hash(word, user=user).removeprefix("md5"),
    "smf": lambda word, user: hashlib.sha1((user + word).encode()).hexdigest(),
}


@pytest.mark.parametrize("name", BY_NAME)
def test_a_scheme_that_is_salted_with_the_accounts_name_is_found(name):
    passwords = {"ann": "password", "bo": "dragon1", "cy": STRONG}
    lines = (f"{user},{BY_NAME[name](word, user=user)}" for user, word in passwords.items())
    write("users.csv", ["name,password", *lines])
    run = Run("users.csv", until=lambda found: len(found) == 2, session=Path("state"))
    rows = {each.name: (each.cracked, each.format, each.lm) for each in run.report.accounts}
    assert rows == {"ann": (True, name, False), "bo": (True, name, False), "cy": (False, name, False)}
    assert sum("name as the salt" in note for note in run.report.notes) == 1
    assert Run.restore(Path("state"), until=lambda _: True).report.summary.cracked == 2


def test_bare_digests_join_the_tagged_hashes_of_their_scheme():
    passwords = {"ann": "password", "bo": "dragon1", "cy": "123456"}
    digests = {user: oracle10.hash(word, user=user) for user, word in passwords.items()}
    bare = [f"{user}:{digests[user]}" for user in ("ann", "bo")]
    tagged = [f"{user}:O${user}#{digests[user]}" for user in ("bo", "cy")]
    report = Run(write("bare", bare), write("tagged", tagged)).report
    assert [(each.cracked, each.format) for each in report.accounts] == [(True, "oracle7")] * 4


def test_crack_names_the_other_formats():
    write("hashes", [twice("oak")])
    result = crack("hashes", write("words", ["oak"]))
    assert not result.passwords and "if you give -m" in result.notices
    assert "(2600)" in command("--identify", "hashes", status=0).errors
    assert "if you give -m" not in crack("hashes", "words", mode="0").notices
