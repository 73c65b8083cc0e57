"""`--since`: what changed, and what only seems to have."""

import dataclasses
import json
from pathlib import Path

import pytest
from audited import MD5, NT, SHA512CRYPT, assess, by_name, coverage, entry, hashless

from keysift.auditing import report
from keysift.auditing.result import Lm, Scheme, StepCoverage, Untested
from keysift.errors import InputError
from keysift.inputs.accounts.account import Absence, Status

STORED = Path(__file__).parent / "stored"
BEFORE = [
    entry("same", "a"),
    entry("worse", "b"),
    entry("weak", "oak", True),
    entry("better", "ash", True),
    entry("off", "elm", True),
    entry("left", "yew", True),
    hashless("guest", Absence.NO_PASSWORD),
    entry("", "fir", True),
]
AFTER = [
    entry("SAME", "a"),
    entry("worse", "fig", True),
    entry("weak", "oak", True),
    entry("better", "long and new"),
    entry("off", "elm", True, status=Status.DISABLED),
    entry("guest", "new too"),
    entry("joined", "box", True),
    entry("", "fir", True),
]


def remember(entries, **options):
    report.write(assess(entries, **options), "old.json")


def change(entries, **options):
    return assess(entries, since="old.json", **options).accounts[0].change


@pytest.mark.parametrize("old", ["old.json", *sorted(STORED.glob("*.json"))], ids=lambda path: Path(path).name)
def test_changes_since_this_and_every_released_version(old):
    remember(BEFORE)
    made = assess(AFTER, since=old)
    assert {name: account.change for name, account in by_name(made).items()} == {
        "SAME": "unchanged",
        "worse": "newly_cracked",
        "weak": "still_cracked",
        "better": "fixed",
        "off": "closed",
        "guest": "fixed",
        "joined": "added",
        "dump, line 8": None,
    }
    changes = made.changes
    assert (changes.fixed, changes.added_cracked, changes.not_compared, changes.earlier_cracked) == (2, 1, 1, 6)
    assert [(each.name, each.cracked) for each in changes.removed_accounts] == [("left", True)]


@pytest.mark.parametrize(
    ("old", "new", "covered"),
    [
        (entry("a", "oak", True), entry("a", "oak"), [coverage(share=0.99)]),
        (entry("a", "oak", True), entry("a", "oak"), [coverage(recipe="other words")]),
        (entry("a", "oak", True), entry("a", "oak", untested=Untested.NO_MEMORY), [coverage()]),
        (entry("a", "oak", True, step="reuse"), entry("a", "oak"), [coverage()]),
        (entry("a", "oak", True, step="", known=True), entry("a", "oak"), [coverage()]),
        (entry("a", "oAk", True, lm=Lm((b"OAK", b""))), entry("a", "oAk"), [coverage()]),
        (entry("a", "oak", True), entry("a", "oak", scheme=SHA512CRYPT), [coverage(), coverage(SHA512CRYPT, 0.1)]),
    ],
)
def test_an_account_that_was_not_reached_is_not_fixed(old, new, covered):
    remember([old])
    assert change([new], coverage=tuple(covered)) == "unconfirmed"


@pytest.mark.parametrize(
    ("old", "verdict"),
    [
        (Scheme("descrypt", salted=True), "unconfirmed"),
        (Scheme("lm"), "unconfirmed"),
        (Scheme("bcrypt", (10,), 1024, True), "fixed"),
        (Scheme("md5"), "fixed"),
    ],
)
def test_a_guess_at_a_format_that_cuts_passwords_short_proves_nothing_in_another(old, verdict):
    remember([entry("a", "password", True, scheme=old)], coverage=(coverage(old),))
    assert change([entry("a", "password-and-more")]) == verdict


def test_a_guess_from_the_name_of_an_account_that_left_proves_nothing():
    covered = (dataclasses.replace(coverage(), steps=(StepCoverage("name", "Names", 3, 1.0, 0, 2, "r"),)),)
    before = [entry("ann", "cy", True, step="name"), entry("bob", "bob", True, step="name"), entry("cy", "x")]
    remember(before, coverage=covered)
    made = assess([entry("ann", "cy"), entry("bob", "new")], since="old.json", coverage=covered)
    assert [account.change for account in made.accounts] == ["unconfirmed", "fixed"]


def test_each_cost_has_its_own_coverage():
    cheap, dear = (Scheme("bcrypt", (cost,), 2.0**cost, True) for cost in (5, 12))
    remember([entry("a", "oak", True, scheme=cheap)], coverage=(coverage(cheap),))
    covered = (coverage(dear, 0.1), coverage(cheap))
    assert change([entry("a", "new", scheme=cheap)], coverage=covered) == "fixed"
    assert change([entry("a", "oak", scheme=dear)], coverage=covered) == "unconfirmed"


def test_the_potfile_proves_that_a_hash_changed_only_while_it_is_whole():
    Path("pot").write_text("one\ntwo\n")
    old, new, short = [entry("a", "oak", True, step="reuse")], [entry("a", "new")], {"coverage": (coverage(NT, 0),)}
    remember(old, potfile="pot", store=False)
    assert change(new, potfile="pot", **short) == "unconfirmed"
    remember(old, potfile="pot")
    assert change(new, potfile="pot", **short) == "fixed"
    assert change([entry("a", "oak", scheme=SHA512CRYPT)], potfile="pot", **short) == "unconfirmed"
    assert change(new, **short) == "unconfirmed"
    Path("pot").write_text("one\n")
    assert change(new, potfile="pot", **short) == "unconfirmed"


def test_accounts_are_followed_into_renamed_files_but_not_into_others():
    remember(
        [
            entry("ann", "a", True, file="may/dump"),
            entry("ann", "b", file="may/site", scheme=MD5),
            entry("bob", "c", file="kept"),
            entry("cy", "d", file="kept"),
        ]
    )
    after = [
        entry("ann", "b", file="june-site", scheme=MD5),
        entry("ann", "a", True, file="june-dump"),
        entry("bob", "c", file="june-dump"),
        entry("cy", "d", file="kept"),
    ]
    made = assess(after, since="old.json")
    assert [each.change for each in made.accounts] == ["still_cracked", "unchanged", "added", "unchanged"]
    assert made.changes.removed == 1


def test_another_organisations_report_gives_a_warning():
    remember([entry("ann", "oak")])
    assert "none of its accounts" in assess([entry("bob", "oak")], since="old.json").warnings[0]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_report_that_was_saved_again_is_read(encoding):
    remember(BEFORE, reveal=True)
    Path("old.json").write_text(Path("old.json").read_text().replace("\n", "\r\n"), encoding)
    assert assess(AFTER, since="old.json").changes.fixed == 2


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda text: "", "it is empty"),
        (lambda text: "<!DOCTYPE html>", "this is not a JSON report"),
        (lambda text: text[: len(text) // 2], r"line \d+: the report is damaged or cut short"),
        (lambda text: '{"summary": {}}', "not a keysift report"),
        (lambda text: text.replace('"version": 1', '"version": 2'), "version 2, which needs a newer keysift"),
        (lambda text: text.replace('"cracked": true', '"cracked": "no"'), '"cracked" is missing, or is of the wrong'),
        (lambda text: text.replace('"seconds": 600.0', '"seconds": NaN'), '"seconds" is missing'),
        (lambda text: json.dumps(json.loads(text) | {"accounts": [1]}), '"name" is missing'),
        (lambda text: text.replace("2026-03-02", "then"), "damaged"),
        (lambda text: '{"a":' * 100_000, "damaged"),
    ],
)
def test_a_bad_report_is_refused_before_the_audit(spoil, cause):
    remember(BEFORE)
    Path("old.json").write_text(spoil(Path("old.json").read_text()))
    with pytest.raises(InputError, match=f"^old.json.*{cause}"):
        report.prepare(since="old.json")
