"""The report without names: nothing in it, and no sum or difference of its numbers, tells of one account."""

import json
import random
from pathlib import Path

import pytest
from audited import SHA512CRYPT, assess, directory, entry
from running import write

from keysift.auditing import report
from keysift.auditing.report import anonymous, writer
from keysift.events import Skipped
from keysift.inputs.accounts.account import Status
from keysift.inputs.accounts.profiles import Profile


def staff(department, count, cracked, **fields):
    profile = Profile(department=department)
    return [
        entry(f"{department}{n}", f"{department}-{n}", n < cracked, profile=profile, **fields) for n in range(count)
    ]


def document(entries, **options):
    report.write(assess(entries, **options), "totals.json", writer.ANONYMOUS_REPORT)
    return json.loads(Path("totals.json").read_text())


def departments(entries):
    return {row["name"]: (row["accounts"], row["cracked"]) for row in document(entries)["departments"]}


@pytest.mark.parametrize("form", ["html", "json", "csv"])
def test_no_text_of_the_inputs_shows(form):
    person = Profile("Zq Fullname", "zq@mail", "Office of Zq Fullname", "Zqtitle", "Zqnote", "Zqboss", ("Zqgroup",))
    entries = [entry(f"zq{n}", f"Zqword{n}", n < 5, file="zqfile", profile=person) for n in range(30)]
    report.write(assess([*entries, entry("zqgone", "x", file="zqfile")]), "zqold.json")
    made = assess(
        [*entries, *directory(100)],
        reveal=True,
        since="zqold.json",
        privileged=write("zqadmins", ["zq1", "zqghost"]),
        words=["Zqword"],
        skipped=[Skipped("zqfile", 3, "zqreason")],
        **dict.fromkeys(("notes", "warnings", "devices"), ("zqtext",)),
    )
    report.write(made, f"totals.{form}", writer.ANONYMOUS_REPORT)
    text = Path(f"totals.{form}").read_text().lower()
    text = text[text.find("<body>") + 1 :]  # the head has a digest of the style
    assert "engineering" in text
    assert [word for word in ("zq", "user1", "forename", "walnut", "project", "letters, then") if word in text] == []


def test_small_departments_and_those_that_all_fell_are_added_up():
    entries = [*staff("a", 40, 9), *staff("b", 20, 5), *staff("board", 4, 1), *staff("fallen", 12, 11)]
    assert departments(entries) == {"a": (40, 9), "b": (20, 5), "All others": (16, 12)}


def test_no_subtraction_gives_a_small_department():
    entries = [*staff("a", 40, 9), *staff("b", 20, 5), *staff("chief", 1, 1)]
    assert departments(entries) == {"a": (40, 9), "All others": (21, 6)}
    assert departments([*staff("a", 40, 9), *staff("chief", 1, 1)]) == {}


@pytest.mark.parametrize(
    ("field", "key"), [({"status": Status.PRIVILEGED}, "privileged"), ({"scheme": SHA512CRYPT}, "storage")]
)
def test_a_part_that_is_a_department_but_for_one_account_is_left_out(field, key):
    entries = [*staff("sales", 40, 9), *staff("it", 12, 4, **field)]
    assert document(entries)[key]
    assert not document([*entries, entry("trainee", "oak", True, profile=Profile(department="it"))])[key]


def test_nothing_tells_of_the_one_administrator():
    admin, machine = {"status": Status.PRIVILEGED}, {"status": Status.MACHINE}
    weak = document([*staff("a", 30, 9), entry("root", "a-0", True, **admin), entry("pc$", "pc", True, **machine)])
    assert weak["privileged"] is None and "shared_with_ordinary" not in weak["summary"]["findings"]
    assert not any(word in action for action in weak["actions"] for word in ("privileged", "machine"))


def test_the_changes_do_not_tell_on_a_newcomer():
    def after(newcomer, old_hand):
        report.write(assess([*staff("a", 30, 9), entry("old", "x")]), "old.json")
        return document(
            [*staff("a", 30, 9), entry("old", "x", old_hand), entry("new", "y", newcomer)], since="old.json"
        )

    assert after(True, False) == after(False, True)


def test_every_row_hides_its_members_in_any_organisation():
    chance, rows_seen = random.Random(1), 0
    for _ in range(60):
        sizes = [chance.choice((1, 3, 9, 10, 14, 30)) for _ in range(chance.randint(1, 5))]
        entries = [each for n, size in enumerate(sizes) for each in staff(f"d{n}x", size, chance.randint(0, size))]
        rows = anonymous.without_names(assess(entries)).departments
        assert all(row.accounts >= 10 and row.accounts - row.cracked >= 3 for row in rows)
        assert sum(row.accounts for row in rows) in (0, len(entries))
        rows_seen += len(rows)
    assert rows_seen > 40


def test_what_could_not_be_checked_is_not_shown_as_clean():
    report.write(assess([*directory(30), entry("undated", "x")], max_age=9999), "totals.html", writer.ANONYMOUS_REPORT)
    assert """9,999 days<small class="doubt">Can't be told for 1 account<""" in Path("totals.html").read_text()
