"""What follows an audit: the reset list, the results by group and department, and the trend."""

import csv
import io
import json
import re
import shutil
from datetime import timedelta
from pathlib import Path

import pytest
from audited import HOSTILE, STARTED, assess, entry
from passlib.hash import nthash
from running import write
from systems import is_private

import keysift
from keysift.auditing import report
from keysift.auditing.report import advice, trend, writer
from keysift.auditing.result import Untested
from keysift.cli import audit_summary
from keysift.inputs.accounts.account import Status
from keysift.inputs.accounts.profiles import Profile

STORED = Path(__file__).parent / "stored"
RELEASED = Path(__file__).parents[1] / "released/files/audit/report.json"
ANN = Profile("Ann Ash", "ann@corp.example", "Sales", manager="Mo Maple", groups=("Staff", "Admins"))
BOB = Profile("Bob Birch", None, "Sales", manager="Mo Maple", groups=("Staff",))
ENTRIES = [
    entry("ann", "Zqxwvj", True, profile=ANN),
    entry("bob", "twice", profile=BOB),
    entry("cy", "twice", status=Status.DISABLED, profile=BOB),
    entry("di", "strong", profile=Profile(department="IT", groups=("Staff",))),
    entry("ed", "unknown", untested=Untested.NO_GUESS, profile=Profile(department="IT")),
    entry("di_history0", "old", True, status=Status.HISTORY),
    entry("", "Vkqjzx", True),
]


def reset_list(entries, name, **options):
    report.write(assess(entries, **options), name, writer.RESET_LIST)
    assert is_private(name)
    return Path(name).read_text("utf-8-sig")


def test_the_reset_list_says_why_and_whom_to_tell():
    text = reset_list(ENTRIES, "reset.csv", reveal=True, min_length=8)
    assert [(row["name"], row["reasons"], row["tell"], row["line"]) for row in csv.DictReader(io.StringIO(text))] == [
        ("ann", "Cracked, Too short", "ann@corp.example", "1"),
        ("", "Cracked, Too short", "", "7"),
        ("bob", "Shared password", "Bob Birch", "2"),
        ("cy", "Shared password", "Mo Maple", "3"),
    ]
    assert "Zqxwvj" not in text and ENTRIES[0].hash.decode() not in text
    assert reset_list(ENTRIES, "reset.txt") == "ann\nbob\ncy\n"


def test_an_account_stays_on_the_list_until_it_is_shown_to_be_fixed():
    report.write(assess([entry("ann", "oak", True)]), "old.json")
    assert "not shown to have changed" in reset_list([entry("ann", "oak")], "r.csv", since="old.json", coverage=())
    assert reset_list([entry("ann", "elm")], "r.txt", since="old.json") == ""


@pytest.mark.parametrize("delimiter", ",;")
def test_hostile_text_is_no_formula_and_no_second_name(delimiter):
    entries = [entry(name, "oak", True, file=name, profile=Profile(*[name] * 6)) for name in HOSTILE]
    rows = list(csv.reader(io.StringIO(reset_list(entries, "reset.csv")), delimiter=delimiter))
    assert [cell for row in rows for cell in row if re.match(r'[\s"]*[-=+@]', cell)] == []
    assert len(rows) - 1 == len(reset_list(entries, "reset.txt").splitlines()) == len(HOSTILE)


def test_results_by_group_and_department_count_the_active_accounts():
    made = assess(ENTRIES)
    assert made.departments == (keysift.GroupCounts("Sales", 2, 1, 0, 2), keysift.GroupCounts("IT", 2, 0, 1, 0))
    assert made.groups == (keysift.GroupCounts("Staff", 3, 1, 0, 2), keysift.GroupCounts("Admins", 1, 1, 0, 1))


def test_the_first_things_to_do_are_about_different_accounts():
    admin = entry("root", "oak", True, status=Status.PRIVILEGED, cleartext=True)
    titles = [action.title for action in advice.actions(assess([admin, entry("ann", "elm", True)]))]
    assert [title.split()[0] for title in titles[:3]] == ["Reset", "Force", "Stop"] and "readable" in titles[2]


def totals(points):
    return [(point.accounts, point.cracked, point.untested) for point in points]


def test_the_trend_reads_every_stored_version():
    paths = [RELEASED, STORED / "version-1.json", STORED / "without-names/version-1.json"]
    for path, point in zip(paths, trend.read_points(map(str, paths)), strict=True):
        summary = json.loads(path.read_text())["summary"]
        counts = summary.get("active", summary)
        assert (point.accounts, point.cracked) == (counts["accounts"], counts["cracked"]) and point.accounts


def test_a_folder_gives_each_audit_once_and_the_oldest_first():
    for name, months, entries in (("a", 1, ENTRIES[:2]), ("b", 2, ENTRIES)):
        made = assess(entries, started=STARTED - timedelta(days=30 * months))
        report.write(made, f"reports/{name}.json")
        report.write(made, f"reports/{name}-totals.json", writer.ANONYMOUS_REPORT)
    write("reports/export.json", ['{"users": []}'])
    today = assess(ENTRIES[:1])
    points = trend.with_today(trend.read_points(["reports"]), today.audit, today.summary)
    assert totals(points) == [(5, 2, 1), (2, 1, 0), (1, 1, 0)]


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ('"version": 1', '"version": 2', "newer keysift"),
        ('"cracked": 1', '"cracked": 9', "add up"),
        ("]\n}", "", "cut"),
    ],
)
def test_a_bad_report_is_refused_by_its_name(old, new, said):
    report.write(assess(ENTRIES[:2]), "reports/a.json")
    Path("reports/a.json").write_text(Path("reports/a.json").read_text().replace(old, new))
    with pytest.raises(keysift.InputError, match=rf"a\.json.*{said}"):
        trend.read_points(["reports"])


def audit(**options):
    accounts = [f"{name}:1:{'aad3b435b51404ee' * 2}:{nthash.hash(name * 2)}:::" for name in ("ann", "bob", "cy", "di")]
    potfile = write("pot", [f"{nthash.hash('annann')}:annann"])
    return keysift.audit(write("dump", accounts), no_guess=True, potfile=potfile, **options)


def test_it_is_all_in_the_python_api():
    shutil.copy(RELEASED, "old.json")
    events, files = [], {"reset_list": ["r.csv", "r.txt"], "anonymous_report": "totals.html"}
    result = audit(trend="old.json", groups={"Desk": ["ann", "bob"]}, on_event=events.append, **files)
    assert [account.name for account in result.to_reset] == Path("r.txt").read_text().split() == ["ann"]
    assert result.groups == (keysift.GroupCounts("Desk", 2, 1, 1, 1),)
    assert len(result.trend) == 2 and totals(result.trend)[-1] == (4, 1, 3)
    assert '<td class="number">25%+</td>' in Path("totals.html").read_text()
    assert any("tell on each of them" in event.text for event in events if isinstance(event, keysift.Notice))


def test_the_terminal_sums_them_up():
    audit_summary.show(assess(ENTRIES), stream := io.StringIO())
    assert "Departments with the most cracked: Sales (1 of 2)." in stream.getvalue()
    assert "4 accounts need a new password" in stream.getvalue()


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"report": "a.csv", "reset_list": "a.csv"}, "writes that file too"),
        ({"report": "a.html", "anonymous_report": "./a.html"}, "writes that file too"),
        ({"reset_list": "admins.txt", "privileged": "admins.txt"}, "would write over"),
        ({"reset_list": "a.json"}, r"\.csv or \.txt"),
        ({"since": str(STORED / "without-names/version-1.json")}, "give it with --trend"),
    ],
)
def test_files_that_would_harm_one_another_are_refused(options, said):
    write("admins.txt", ["ann"])
    with pytest.raises(keysift.InputError, match=said):
        audit(**options)
