"""What each count of the report means."""

import dataclasses

import pytest
from audited import MD5, SHA512CRYPT, assess, by_name, coverage, entry, hashless
from running import write

from keysift.auditing.report import advice
from keysift.auditing.report.patterns import pattern
from keysift.auditing.report.wording import percent, roughly, span
from keysift.auditing.result import Lm, Scheme, Untested
from keysift.events import Outcome
from keysift.inputs.accounts.account import Absence, Status
from keysift.inputs.accounts.hashlist import load_hashes
from keysift.job import Job


def having(made, flag):
    return sorted(account.label for account in made.accounts if getattr(account, flag))


def test_accounts_are_counted_and_not_hashes():
    made = assess([entry(name, "oak", True) for name in "abc"] + [entry("d", "ash"), entry("e", "elm")])
    assert (made.summary.accounts, made.summary.cracked, made.summary.shared) == (5, 3, 3)
    assert advice.headline(made) == "3 of 5 accounts (60%) were cracked."


def test_states_are_kept_apart():
    made = assess(
        [
            entry("ann", "oak", True),
            entry("bob", "ash"),
            entry("off", "elm", True, status=Status.DISABLED | Status.LOCKED),
            entry("shut", "yew", True, status=Status.LOCKED),
            entry("PC1$", "pc1", True, status=Status.MACHINE),
            entry("bob_history0", "oak", True, status=Status.HISTORY),
            hashless("daemon", Absence.LOCKED, Status.LOCKED),
            hashless("root", Absence.IN_SHADOW),
        ]
    )
    summary = made.summary
    groups = (summary, summary.active, summary.disabled, summary.locked, summary.machine, summary.history)
    assert [(each.accounts, each.cracked) for each in groups] == [(5, 4), (2, 1), (1, 1), (1, 1), (1, 1), (1, 1)]
    assert (summary.no_hash, summary.shared, having(made, "same_as_name")) == (2, 0, ["PC1$"])
    assert advice.headline(made) == "1 of 2 active accounts (50%) was cracked."
    assert made.lengths == {3: 1}


def test_an_account_without_a_password_is_empty_and_cracked():
    made = assess([hashless("guest", Absence.NO_PASSWORD), entry("kiosk", "", True), entry("ann", "oak")])
    assert having(made, "empty") == having(made, "cracked") == having(made, "shared") == ["guest", "kiosk"]


def test_sharing_is_known_from_hashes_and_across_salts_formats_and_files():
    made = assess(
        [
            entry("svc1", "never found"),
            entry("svc2", "never found"),
            entry("ann", "oak", True),
            entry("bob", "Oak", True),
            entry("cy", "oak", True, scheme=MD5, file="site"),
            entry("ann", "oak", True, scheme=SHA512CRYPT, file="shadow"),
            entry("di", "never found", scheme=SHA512CRYPT, file="shadow"),
        ]
    )
    found = sorted((each.name, each.share_group, each.shared_with) for each in made.accounts if each.shared)
    assert found == [("ann", 1, 2), ("ann", 1, 2), ("cy", 1, 2), ("svc1", 2, 1), ("svc2", 2, 1)]


@pytest.mark.parametrize(
    ("first", "second", "accounts", "shared"),
    [
        (entry("ann", "oak"), entry("ann", "oak"), 1, 0),
        (entry("ann", "oak"), entry("ann", "ash"), 2, 0),
        (entry("Administrator", "oak", file="host1"), entry("Administrator", "oak", file="host2"), 2, 2),
        (entry("A\\ann", "oak", file="monday"), entry("A\\ann", "oak", file="tuesday"), 1, 0),
        (entry("A\\ann", "oak"), entry("B\\ann", "oak"), 2, 2),
        (entry("", "oak"), entry("", "oak"), 2, 2),
        (entry("", "oak"), entry("", "ash", scheme=MD5), 2, 0),
        (entry("ann", "oak", True, scheme=SHA512CRYPT), entry("ann", "oak", True), 1, 0),
    ],
)
def test_which_entries_are_one_account(first, second, accounts, shared):
    summary = assess([first, second]).summary
    assert (summary.accounts, summary.shared) == (accounts, shared)


def test_a_record_with_several_hashes_falls_with_the_weakest():
    lm = entry("ann", "OAK", True, scheme=Scheme("lm"), lm=Lm((b"OAK", b"")))
    made = assess([lm, entry("ann", "Oak", scheme=SHA512CRYPT), entry("ann", "Oak", True)], reveal=True)
    (ann,) = made.accounts
    assert (ann.cracked, ann.lm, ann.format, ann.password) == (True, True, "ntlm", b"Oak")
    assert [row.format for row in made.storage] == ["lm", "ntlm", "sha512crypt"]


def test_an_lm_hash_is_weak_gives_away_halves_and_bounds_the_length():
    entries = [
        entry("none", "a"),
        entry("shut", "b", lm=Lm((None, None))),
        entry("short", "c", lm=Lm((None, b""))),
        entry("nine", "d", lm=Lm((None, b"26"))),
        entry("front", "e", lm=Lm((b"WALNUTS", None))),
    ]
    made = assess(entries, min_length=9)
    assert having(made, "lm") == having(made, "weak_scheme") == ["front", "nine", "short", "shut"]
    assert (made.summary.cracked, having(made, "partial"), having(made, "too_short")) == (
        0,
        ["front", "nine"],
        ["short"],
    )
    assert assess(entries, min_length=15).summary.too_short == 4


def test_lengths_count_characters():
    entries = [entry("a", "äöüäöüä", True), entry("b", "12345678", True), entry("c", "x")]
    assert having(assess(entries, min_length=8), "too_short") == ["a"]
    assert assess(entries).summary.too_short == 0


def test_a_name_is_a_password_in_any_case_and_without_its_domain():
    pairs = {"CORP\\Ann": "aNN", "bob@example.org": "Bob", "ZOË": "zoë", "cy": "cy1", "": ""}
    made = assess([entry(name, password, True) for name, password in pairs.items()])
    assert having(made, "same_as_name") == ["CORP\\Ann", "ZOË", "bob@example.org"]


def test_bare_digests_take_the_format_that_their_file_proved():
    bare = Scheme("md5", others=("md4", "ntlm"))
    made = assess([entry("a", "oak", True), entry("b", "ash", scheme=bare), entry("c", "x", scheme=bare, file="other")])
    formats = [(each.format, each.weak_scheme) for each in made.accounts]
    assert formats == [("ntlm", False), ("ntlm", False), ("md5 or md4 or ntlm", True)]


@pytest.mark.parametrize(
    ("cracked", "total", "limit", "exceeded"),
    [(0, 5, 0, False), (1, 1000, 0, True), (7, 1000, 0.7, False), (29, 100, 29, False), (1, 3, 33.3, True)],
)
def test_a_limit_is_exceeded_only_by_more(cracked, total, limit, exceeded):
    entries = [entry(f"u{n}", f"p{n}", n < cracked) for n in range(total)]
    entries.append(entry("off", "oak", True, status=Status.DISABLED))
    assert assess(entries).summary.exceeds(limit) is exceeded


def test_without_active_accounts_the_others_are_judged():
    made = assess([entry("PC$", "pc", True, status=Status.MACHINE), entry("off", "oak", status=Status.DISABLED)])
    assert made.summary.exceeds(49) and advice.headline(made) == "1 of 2 accounts (50%) was cracked."


def test_the_pace_leaves_out_what_was_known():
    entries = [entry(f"u{n}", f"p{n}", True, seconds=seconds) for n, seconds in enumerate((0.1, 5, 300))]
    made = assess([*entries, entry("old", "oak", True, known=True, step="")])
    assert "1 password was known from an earlier run. Half of the others fell within 5 seconds." in advice.pace(made)
    assert by_name(made)["old"].seconds is None


def test_doubts_are_said_beside_the_verdict():
    entries = [entry("ann", "oak", untested=Untested.NO_MEMORY)]
    made = assess(entries, outcome=Outcome.INTERRUPTED, coverage=(coverage(share=0.1),))
    said = " ".join([*advice.caveats(made), *made.warnings])
    assert "stopped early" in said and "needs more memory" in said and "ntlm got fewer than 10,000" in said


def test_hashes_that_met_no_guess_are_a_warning():
    untried = dataclasses.replace(coverage(SHA512CRYPT, share=0), left=2, untested=2)
    made = assess([entry("ann", "oak", scheme=SHA512CRYPT)], coverage=(untried,))
    assert made.warnings == ("Hashes stored as sha512crypt were not tested: no guess at them was finished.",)
    assert advice.caveats(made) == []


def test_a_dumps_messages_and_keys_are_not_called_unaudited():
    filler = [
        "Impacket v0.12.0 - Copyright",
        "[*] Dumping LSA Secrets",
        " 0000   8D D2 8E 67 54 58 89 B1  C9 53 B9 5B 46 A2 B3 66   ...gTX...S.[F..f",
        f"ann:aes256-cts-hmac-sha1-96:{'ef' * 32}",
    ]
    write("dump", [*filler, f"ann:500:{'aad3b435b51404ee' * 2}:{'ab' * 16}:::", "bob:CLEARTEXT:oak"])
    skipped = list(load_hashes(Job("dump")).skipped)
    assert len(skipped) == 5
    assert advice.caveats(assess([entry("ann", "oak")], skipped=skipped)) == [
        "1 line gave no hash, and was not audited."
    ]


def test_a_locked_file_is_not_called_an_account():
    lock = entry("", "oak", True, scheme=Scheme("zipcrypto"), file="tax.zip")
    made = assess([dataclasses.replace(lock, hash=b"tax.zip")])
    assert (advice.headline(made), made.accounts[0].label) == ("The file's password was found.", "tax.zip")


@pytest.mark.parametrize(
    ("password", "kind"),
    [
        ("Smith1984!", "Built on the account's name"),
        ("Winter2025!", "A season or month, then digits"),
        ("qwerty123", "A row of keys, or one key repeated"),
        ("654321", "A row of keys, or one key repeated"),
        ("190284", "Digits only"),
        ("Grüße", "Letters only"),
        ("Walnut1999", "Letters, then a year"),
        ("walnut77", "Letters, then digits"),
        ("Walnut7!", "Letters, then a symbol and any digits"),
        ("W@lnu7s", "Letters swapped for look-alikes"),
        ("red-walnut-door", "Several words, with separators"),
        ("x9#Lq2&v", "Other"),
    ],
)
def test_patterns(password, kind):
    assert pattern(password.encode(), "CORP\\ann.smith") == kind


def test_rounding_misleads_nobody():
    assert [percent(part, 1000) for part in (0, 1, 125, 999, 1000)] == ["0%", "<1%", "13%", ">99%", "100%"]
    assert list(map(span, (0.2, 1, 90, 600, 7200))) == [
        "under a second",
        "1 second",
        "90 seconds",
        "10 minutes",
        "2 hours",
    ]
    assert list(map(roughly, (0, 12_345, 2_345_678, 10**16))) == ["0", "12,345", "2.35 million", "10,000 trillion"]
