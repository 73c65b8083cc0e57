"""The table of findings: one entry is enough for every form of the report."""

import csv
import dataclasses
import io
import json
import re

import pytest
from audited import MD5, assess, by_name, crowd, entry

from keysift.auditing.report import advice
from keysift.auditing.report.document import to_json
from keysift.auditing.report.findings import FINDINGS, Advice, Finding, filter_labels
from keysift.auditing.report.model import Counts
from keysift.auditing.report.page import to_html
from keysift.auditing.report.sheet import to_csv
from keysift.auditing.result import Lm, Untested
from keysift.cli import audit_summary
from keysift.inputs.accounts.account import Status

TREE = Finding(
    "Named after a kind of tree",
    lambda account, _: account.crack is not None and account.crack.password.startswith(b"oak"),
    meaning="Such as an oak",
    tile="with a tree as password",
    rank=15,
    advice=[Advice(25, "Fell {}", "Trees are guessed early.", noun="tree", urgent=True)],
)
ENTRIES = [
    entry("ann", "", True),
    entry("bob", "oak1", True),
    entry("cy", "oak2", True, status=Status.DISABLED),
    entry("di", "unknown"),
]
RELEASED_HEADER = (
    "name,file,line,state,privileged,format,cost,cracked,partial,empty,same_as_name,shared_with,share_group,lm,"
    "weak_scheme,too_short,searched,known,seconds,found_by,change"
)
LATER_HEADER = "findings,groups,department,full_name,email,manager,password_set"


@pytest.fixture
def made(monkeypatch):
    monkeypatch.setitem(FINDINGS, "tree", TREE)
    return assess(ENTRIES)


def terminal(made):
    audit_summary.show(made, stream := io.StringIO())
    return stream.getvalue()


def sheet(made):
    return list(csv.reader(io.StringIO(to_csv(made).decode("utf-8-sig"))))


def test_a_new_finding_is_in_the_rows_the_counts_and_the_order(made):
    assert [(account.name, account.findings) for account in made.accounts] == [
        ("bob", ("cracked", "tree")),
        ("ann", ("cracked", "empty")),
        ("di", ()),
        ("cy", ("cracked", "tree")),
    ]
    groups = made.summary, made.summary.active, made.summary.disabled, made.summary.history
    assert [group.findings["tree"] for group in groups] == [2, 1, 1, 0]


def test_a_new_finding_is_in_the_terminal(made):
    counts = terminal(made).split("\n\n")[1].splitlines()
    assert re.fullmatch(r"  Named after a kind of tree +1 +1 +2", counts[-1]) and len(set(map(len, counts))) == 1
    assert "1. Set a password for 1 account without one.\n  2. Fell 1 tree.\n  3. Force" in terminal(made)


def test_a_new_finding_is_in_the_json_and_the_csv(made):
    document = json.loads(to_json(made))
    assert document["accounts"][0]["findings"] == ["cracked", "tree"]
    assert (document["summary"]["findings"]["tree"], document["summary"]["active"]["findings"]["tree"]) == (2, 1)
    place = sheet(made)[0].index("findings")
    assert [row[place] for row in sheet(made)[1:]] == ["cracked tree", "cracked empty", "", "cracked tree"]


def test_a_new_finding_is_on_the_page(made):
    page = to_html(made).decode()
    assert '<option value="tree">Named after a kind of tree</option>' in page
    assert page.count('<span class="tag">Named after a kind of tree</span>') == 2
    assert "Named after a kind of tree<small>Such as an oak</small>" in page
    assert 'data-filters="finding=tree&amp;states=active+disabled">2</a>' in page
    assert '<span class="figure">1</span> with a tree as password' in page
    assert re.search(r'"urgent">\s*<b>Fell 1 tree</b>\s*<span class="quiet">Trees are guessed early\.', page)
    data = json.loads(re.search(r'id="data">(.*?)</script>', page)[1])
    assert [row[0] for row in data["rows"] if "tree" in data["kinds"][row[1]]["findings"]] == ["bob", "cy"]


def test_a_finding_that_no_account_has_takes_no_room(monkeypatch):
    before = assess(ENTRIES[:1])
    texts = terminal(before), to_html(before), advice.actions(before)
    monkeypatch.setitem(FINDINGS, "tree", TREE)
    after = assess(ENTRIES[:1])
    assert (terminal(after), to_html(after), advice.actions(after)) == texts and after.summary.findings["tree"] == 0


def test_the_released_fields_agree_with_the_findings():
    more = [
        entry("eve", "eve", True, scheme=MD5),
        entry("fay", "x", lm=Lm((b"OAK", None))),
        entry("gus", "y", untested=Untested.NO_GUESS),
    ]
    made = assess([*ENTRIES, *more, *crowd(300)], min_length=8)
    assert by_name(made)["eve"].findings == ("cracked", "same_as_name", "weak_scheme", "too_short")
    for key in [each.name for each in dataclasses.fields(Counts) if each.name not in ("accounts", "findings")]:
        flags = [not each.searched if key == "untested" else getattr(each, key) for each in made.accounts]
        assert flags == [key in each.findings for each in made.accounts]
        assert getattr(made.summary, key) == made.summary.findings[key] == sum(flags) > 0


def test_released_columns_keep_their_places_and_counts_stay_comparable():
    assert ",".join(sheet(assess(ENTRIES))[0]) == f"{RELEASED_HEADER},{LATER_HEADER}"
    assert ",".join(sheet(assess(ENTRIES, reveal=True))[0]) == f"{RELEASED_HEADER},password,hash,{LATER_HEADER}"
    assert {assess(ENTRIES).summary.disabled} == {Counts(1, 1, 0, 0, 0, 0, 0, 0, 0)}


def test_entries_name_only_what_the_table_has():
    assert len(filter_labels()) == sum(1 + len(finding.subsets) for finding in FINDINGS.values())
    for finding in FINDINGS.values():
        assert {finding.tag_unless, *(subset.without for subset in finding.subsets.values())} <= {"", *FINDINGS}
        assert {each.subset for each in finding.advice} <= {"", *finding.subsets}
