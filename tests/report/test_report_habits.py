"""The findings of history, banned words, sharing, groups and directories."""

from datetime import timedelta

import pytest
from audited import MD5, SHA512CRYPT, STARTED, assess, by_name, entry
from running import write

from keysift.auditing.report.advice import verdict
from keysift.auditing.report.banned_words import BannedWords
from keysift.auditing.report.findings import DIRECTORY, counted
from keysift.auditing.report.page import to_html
from keysift.auditing.request import GroupFile
from keysift.auditing.result import Breaches, Earlier, Untested
from keysift.inputs.accounts.account import Status
from keysift.inputs.accounts.profiles import Profile


def having(finding, made):
    return sorted(account.name for account in made.accounts if finding in account.findings)


def with_history(name, *passwords, cracked=True, **fields):
    current, *earlier = passwords
    yield entry(name, current, cracked, **fields)
    for order, each in enumerate(earlier):
        yield entry(
            f"{name}_history{order}", each, cracked, status=Status.HISTORY, earlier=Earlier(name, order), **fields
        )


def days_ago(days):
    return STARTED - timedelta(days=days)


def test_equal_hashes_show_reuse_without_cracking():
    histories = {"ann": ("a", "b", "a"), "bo": ("c", "c"), "cy": ("d", "a")}
    made = assess([each for name, words in histories.items() for each in with_history(name, *words, cracked=False)])
    assert having("reuses_history", made) == ["ann", "bo"]
    assert "reuses_history" not in made.unchecked and made.unchecked["increments"] == 3


def test_a_dump_that_lists_the_current_password_first_shows_no_reuse_by_that():
    made = assess([*with_history("ann", "a", "a", "b"), *with_history("bo", "c", "c", "d", "c")])
    assert having("reuses_history", made) == ["bo"]
    assert any("begin with the current password" in note for note in made.notes)


def test_a_history_that_counts_from_1_has_left_the_current_password_out():
    earlier = entry("ann_history1", "a", status=Status.HISTORY, earlier=Earlier("ann", 1))
    assert having("reuses_history", assess([entry("ann", "a"), earlier])) == ["ann"]


def test_salts_hide_reuse_until_the_passwords_fall():
    hidden = with_history("ann", "a", "b", "a", cracked=False, scheme=SHA512CRYPT)
    made = assess([*hidden, *with_history("bo", "c", "d", "c", scheme=SHA512CRYPT)])
    assert having("reuses_history", made) == ["bo"] and made.unchecked["reuses_history"] == 1


@pytest.mark.parametrize(
    ("now", "before", "counts_up"),
    [
        ("Harbour18", "Harbour17", True),
        ("Harbour10!", "Harbour9!", True),
        ("Harbour2026", "harbour2025", True),
        ("Harbour1", "Harbour", True),
        ("2Harbour", "1Harbour", True),
        ("Oak01-2026", "Oak12-2025", True),
        ("Harbour17", "Harbour17", False),
        ("Harbour18", "Walnut17", False),
        ("902211", "123456", False),
        ("1", "", False),
    ],
)
def test_counting_up(now, before, counts_up):
    assert having("increments", assess(list(with_history("ann", now, before)))) == ["ann"] * counts_up


@pytest.mark.parametrize(
    ("password", "is_banned"),
    [
        ("xLARKFIELD9", True),
        ("L@rkf1eld!", True),
        ("dleifkral", True),
        ("harbour-road", True),
        ("MyHarbour7", True),
        ("Mueller1", True),
        ("MÜLLER", True),
        ("Sap2026!", True),
        ("disappear", False),
        ("broadway", False),
        ("Lark2026", False),
        ("", False),
    ],
)
def test_banned_words(password, is_banned):
    assert BannedWords(["Larkfield", "Harbour Road", "Müller", "SAP"]).are_in(password.encode()) == is_banned


def test_only_a_cracked_password_can_be_checked_for_banned_words():
    entries = [entry("ann", "Acme2026", True), entry("bo", "Acme2027"), entry("cy", "oak", True)]
    made = assess(entries, words=["acme"])
    assert having("banned_word", made) == ["ann"] and made.unchecked["banned_word"] == 1
    assert assess(entries).unchecked["banned_word"] == 3


def test_sharing_that_crosses_a_line():
    admins = [entry(name, word, status=Status.PRIVILEGED) for name, word in (("a1", "x"), ("a2", "y"), ("a3", "y"))]
    stores = [entry("bo", "oak", True), entry("web", "oak", True, scheme=MD5, file="site")]
    empty = [entry("a4", "", True, status=Status.PRIVILEGED), entry("guest", "", True, file="site")]
    made = assess([*admins, entry("ann", "x"), *stores, *empty])
    assert having("shared_with_ordinary", made) == ["a1"]
    assert having("shared_across_stores", made) == ["bo", "web"]


def test_groups_nest_and_pass_privilege_on():
    lists = {"Inner": ["ann", "Outer"], "Outer": ["Inner", "Helpdesk"], "Sales": ["cy", "nobody"]}
    groups = [GroupFile(name, write(name, names)) for name, names in lists.items()]
    entries = [entry("ann", "a"), entry("bo", "b", profile=Profile(groups=("Helpdesk",))), entry("cy", "c")]
    made = assess(entries, groups=groups, privileged=write("admins", ["Outer"]))
    assert {name: (set(each.groups), each.privileged) for name, each in by_name(made).items()} == {
        "ann": ({"Inner", "Outer"}, True),
        "bo": ({"Helpdesk", "Inner", "Outer"}, True),
        "cy": ({"Sales"}, False),
    }
    assert made.warnings == ("Sales: 1 name matches no account: nobody.",)


def test_ages_and_what_can_not_be_dated():
    dated = [entry(f"d{days}", str(days), profile=Profile(password_set=days_ago(days))) for days in (89, 91)]
    made = assess([*dated, entry("undated", "x")], max_age=90)
    assert having("stale", made) == ["d91"] and made.unchecked["stale"] == 1
    assert made.warnings == ("dump: --max-age can't judge 1 account without a usable date for the password.",)
    assert having("stale", assess(dated)) == []
    assert "--max-age has no effect" in assess([entry("undated", "x")], max_age=90).warnings[0]


def test_sign_ins_count_from_the_latest_in_an_old_export():
    entries = [entry(f"d{days}", str(days), profile=Profile(last_logon=days_ago(days))) for days in (400, 480, 500)]
    assert having("dormant", assess(entries)) == ["d500"]


FLAGS = {
    "never_expires": "never_expires",
    "not_required": "not_required",
    "must_change": "must_change",
    "never_used": "never_used",
    "reversible_allowed": "reversible_allowed",
    "no_preauthentication": "no_preauthentication",
    "des_only": "des_only",
    "no_aes_keys": "no_aes_keys",
    "service_principal": "has_spn",
    "delegable": "delegation_allowed",
    "smart_card_password": "smart_card_required",
}


@pytest.mark.parametrize("finding", FLAGS)
def test_a_setting_is_found_absent_or_unchecked(finding):
    profiles = {str(value): Profile(**{FLAGS[finding]: value}) for value in (True, False, None)}
    made = assess(
        [entry(name, name + "!", True, status=Status.PRIVILEGED, profile=each) for name, each in profiles.items()]
    )
    assert having(finding, made) == ["True"] and made.unchecked[finding] == 1


def test_settings_that_are_no_risk_for_this_account():
    made = assess(
        [
            entry("krbtgt", "a", profile=Profile(has_spn=True)),
            entry("WS1$", "b", status=Status.MACHINE, profile=Profile(has_spn=True)),
            entry("ordinary", "c", profile=Profile(delegation_allowed=True, smart_card_required=True)),
            entry(
                "adm",
                "d",
                status=Status.PRIVILEGED,
                profile=Profile(delegation_allowed=True, groups=("Protected Users",)),
            ),
        ]
    )
    assert [account.findings for account in made.accounts] == [()] * 4


def test_a_password_in_a_description_is_reported_but_not_shown():
    made = assess([entry("ann", "Walnut77", True, profile=Profile(description="pw is Walnut77"))])
    assert having("in_description", made) == ["ann"] and "Walnut77" not in repr((made, made.accounts))


def test_a_dump_without_a_directory_is_checked_for_none_of_its_findings():
    assert set(DIRECTORY) <= set(assess([entry("ann", "a")]).unchecked)


def test_a_count_of_nothing_checked_is_not_shown_as_0():
    made = assess([entry("ann", "a")], max_age=90, breaches=Breaches(("pwned",), ("SHA-1",), set(), set()))
    page = to_html(made).decode()
    assert not {"stale", "breached"} & set(counted(made)) and "with a breached password" not in page
    assert "Not checked, as these inputs and options can't show it: Breached password;" in page


def test_default_computer_passwords():
    passwords = {"CORP\\WORKSTATION-015$": "workstation-01", "WS2$": "", "WS3$": "Summer1", "ws4": "ws4"}
    made = assess([entry(name, password, True) for name, password in passwords.items()])
    assert having("default_computer_password", made) == ["CORP\\WORKSTATION-015$", "WS2$"]


def test_without_guesses_the_verdict_is_of_all_accounts():
    entries = [entry("ann", "a", True), *(entry(name, name, untested=Untested.NO_GUESS) for name in "bcd")]
    made = assess(entries, no_guess=True)
    assert verdict(made) == "At least 1 of 4 accounts (25%) has a known password. 3 were not tested."
