"""Untested accounts, in each form of the report and in a comparison."""

import csv
import dataclasses
import io
import json

import pytest
from audited import MD5, NT, SHA512CRYPT, assess, by_name, entry, hashless

from keysift.auditing import report
from keysift.auditing.report import advice
from keysift.auditing.report.document import to_json
from keysift.auditing.report.page import to_html
from keysift.auditing.report.sheet import to_csv
from keysift.auditing.report.table import Table
from keysift.auditing.result import Coverage, Scheme, StepCoverage, Untested
from keysift.cli import audit_summary
from keysift.inputs.accounts.account import Absence, Status


def unreadable(name, **fields):
    return dataclasses.replace(hashless(name, None, **fields), untested=Untested.UNREADABLE)


@pytest.mark.parametrize(
    ("cracked", "standing", "untested", "headline"),
    [
        (0, 0, 1, "The one account was not tested."),
        (0, 0, 3, "None of the 3 accounts was tested."),
        (0, 1, 1, "1 of 2 accounts was not tested. The other was not cracked."),
        (0, 2, 2, "2 of 4 accounts were not tested. None of the other 2 was cracked."),
        (1, 1, 98, "98 of 100 accounts were not tested. 1 of the other 2 (50%) was cracked."),
    ],
)
def test_every_form_counts_them(cracked, standing, untested, headline):
    entries = [entry(f"u{n}", f"p{n}", n < cracked) for n in range(cracked + standing)]
    made = assess([*entries, *(unreadable(f"x{n}") for n in range(untested))])
    audit_summary.show(made, terminal := io.StringIO())
    assert advice.headline(made) == headline and terminal.getvalue().startswith(headline)
    assert headline in to_html(made).decode()
    assert json.loads(to_json(made))["summary"]["untested"] == untested
    rows = list(csv.DictReader(io.StringIO(to_csv(made).decode("utf-8-sig"))))
    assert sum(row["searched"] == "no" for row in rows) == untested
    table = Table(made)
    assert sum("uncracked" in table.kinds[row.kind].findings for row in table.rows) == standing


def test_only_judged_accounts_make_an_audit_incomplete():
    off = unreadable("off", status=Status.DISABLED)
    made = assess(
        [entry("ann", "oak"), off, hashless("bin", Absence.LOCKED), unreadable("ann_history0", status=Status.HISTORY)]
    )
    assert (made.summary.accounts, made.summary.untested, made.summary.incomplete) == (2, 1, False)
    assert advice.headline(made) == "The one active account was not cracked. 1 other account was not tested."
    assert assess([off]).summary.incomplete


@pytest.mark.parametrize(
    ("entries", "searched"),
    [
        ([unreadable("ann"), entry("ann", "oak")], False),
        ([unreadable("ann"), entry("ann", "oak", True)], True),
        ([entry("ann", "oak"), entry("ann", "oak", scheme=SHA512CRYPT, untested=Untested.NO_GUESS)], True),
        ([entry("ann", "oak"), entry("ann", "oak", scheme=MD5, untested=Untested.UNPROVEN)], False),
    ],
)
def test_an_account_with_several_hashes(entries, searched):
    assert [account.searched for account in assess(entries).accounts] == [searched]


def test_a_digest_must_have_met_guesses_as_the_format_that_its_file_proved():
    digest = entry("bo", "ash", scheme=Scheme("md5", others=("ntlm",)), untried=("ntlm",), bare=True)
    assert assess([digest]).summary.untested == 0
    assert assess([entry("ann", "", True), digest]).summary.untested == 1


@pytest.mark.parametrize("before", [entry("ann", "oak", True), hashless("ann", Absence.NO_PASSWORD)])
@pytest.mark.parametrize("now", [unreadable("ann"), *(entry("ann", "ash", untested=cause) for cause in Untested)])
def test_an_untested_account_is_neither_fixed_nor_removed(before, now):
    report.write(assess([before]), "old.json")
    made = assess([now], since="old.json")
    assert (by_name(made)["ann"].change, made.changes.removed) == ("unconfirmed", 0)


@pytest.mark.parametrize("file", ["dump", "renamed"])
def test_an_account_whose_line_lost_its_name_is_not_removed(file):
    report.write(assess([entry("ann", "oak", True), entry("bo", "ash")]), "old.json")
    made = assess([unreadable("", file=file), entry("bo", "ash", file=file)], since="old.json")
    assert made.changes.removed == 0 and made.warnings[-1].endswith("not counted as removed: ann.")


def test_the_earlier_audits_share_leaves_out_what_it_did_not_test():
    report.write(assess([entry("ann", "oak", True), unreadable("bo")]), "old.json")
    changes = assess([entry("ann", "oak", True), entry("bo", "ash")], since="old.json").changes
    assert "cracked 1 of 1 (100%) in 10 minutes, and left 1 untested." in advice.trend(changes)


@pytest.mark.parametrize(
    ("warnings", "change"), [((), "fixed"), (("list: 1 word could not be tested",), "unconfirmed")]
)
def test_a_word_that_the_new_format_may_have_rejected_is_no_proof(warnings, change):
    def tried(scheme):
        return (Coverage(scheme, 1, 1, 1e6, (StepCoverage("wordlist1", "A wordlist", 2, 1, 0.1, 0, "r1"),)),)

    report.write(assess([entry("ann", "oak", True, scheme=MD5, step="wordlist1")], coverage=tried(MD5)), "old.json")
    made = assess([entry("ann", "oak")], coverage=tried(NT), warnings=warnings, since="old.json")
    assert made.accounts[0].change == change
