"""An audit guesses from what a directory says of its accounts, and tries readable passwords on all."""

from auditing_support import STRONG, Run, pwdump
from passlib.hash import ldap_salted_sha1
from running import write

from keysift.auditing.plan import names


def test_full_names_departments_and_descriptions_feed_the_guesses():
    passwords = {"u1": "Zawadowicz1", "u2": "Vexillology", "u3": "k9#Tq-zz41"}
    users = ["SamAccountName,DisplayName,Department,Description", "u1,Piotr Zawadowicz,Vexillology,", "u2,,,"]
    write("users.csv", [*users, f"u3,,,Initial pw:{passwords['u3']}."])
    write("dump", (pwdump(*each) for each in passwords.items()))
    run = Run("dump", "users.csv", until=lambda found: len(found) == 3)
    steps = {entry.name: entry.crack.step for entry in run.result.entries}
    assert steps["u1"].startswith("name-full") and steps["u2"].startswith("departments")
    assert steps["u3"] == "name-description" and len(run.result.entries) == 3


def test_a_readable_password_is_tried_on_the_others():
    passwords = {"ann": STRONG, "bo": ldap_salted_sha1.hash(STRONG), "cy": ldap_salted_sha1.hash("Zawadowicz")}
    entry = "dn: uid={0},dc=lab\nuid: {0}\nsn: Zawadowicz\nuserPassword: {1}\n"
    run = Run(write("people", (entry.format(*each) for each in passwords.items())), until=lambda found: len(found) == 2)
    assert {name: each.cleartext for name, each in run.entries.items()} == {"ann": True, "bo": False, "cy": False}
    assert run.entries["bo"].crack.password == STRONG.encode() and run.entries["cy"].crack.step.startswith("name-full")


def test_forms_of_a_full_name():
    assert {"müller", "mueller", "jmuller", "jürgen.müller"} <= set(names.of_person("Jürgen Müller"))
    assert {"two words", "a.b!"} <= set(names.in_description('Set to "two words" (was a.b!)'))
