"""The findings that every audit counts: what was cracked or shared, and how passwords are stored."""

from __future__ import annotations

from ....events import text_of
from .. import lm
from ..accounts import MergedAccount
from ..model import ACCOUNT_STATES, Run
from ..names import Name
from ..options import Options
from ..patterns import is_name
from .definition import Advice, Finding, Subset

LONGEST_DEFAULT = 14  # characters of a machine's name


def _always(_: Run) -> bool:
    return True


def _has_empty_password(account: MergedAccount, _: Options) -> bool:
    return account.crack is not None and not account.crack.password


def _has_default_computer_password(account: MergedAccount, _: Options) -> bool:
    """Tell whether a machine has no password, or the one that Windows derives from its name."""
    if not account.crack or not account.name.endswith("$"):
        return False
    return text_of(account.crack.password) in ("", Name.of(account.name).user[:-1][:LONGEST_DEFAULT])


def _stores_lm(account: MergedAccount, options: Options) -> bool:
    """Tell whether it has an LM hash.

    A blank LM field is none, even in a list of nothing else. Nor are 16 digits that only their length suggests for one.
    """
    if account.unidentified:
        return account.lm is not None
    for scheme in account.schemes:
        if lm.is_lm(scheme) and not scheme.others and not _has_empty_password(account, options):
            return True
    return account.lm is not None


def _is_too_short(account: MergedAccount, options: Options) -> bool:
    """Tell whether its password is known to be too short. An LM hash can show that without being cracked."""
    if not options.min_length:
        return False
    if account.crack:
        return len(text_of(account.crack.password)) < options.min_length
    return account.lm is not None and lm.longest_password(account.lm) < options.min_length


UNTESTED = "This audit says nothing of these passwords, which may be the weakest of all. The warnings tell why."

CRACKING = {
    "cracked": Finding(
        "Cracked",
        lambda account, _: account.crack is not None,
        meaning="The password was guessed, or is empty",
        resets=True,
        shows_zero=_always,
        rank=10,
        tag_rank=None,
        advice=[
            Advice(
                10,
                "Reset {} today",
                "Whoever guesses one of these passwords gains its wide access. Check their recent sign-ins too.",
                noun="cracked privileged account",
                urgent=True,
                states=ACCOUNT_STATES,
                privileged=True,
            ),
            Advice(
                30,
                "Force a password change for {}",
                "Anyone with a copy of the hashes can guess them just as fast."
                " A long phrase of unrelated words resists that.",
                noun="cracked active account",
                urgent=True,
                states=("active",),
            ),
            Advice(
                50,
                "Reset {}",
                "Windows gives machines long random passwords, so these were set by hand,"
                " or never changed from the default.",
                noun="cracked machine account",
                urgent=True,
                states=("machine",),
            ),
            Advice(
                110,
                "Reset or delete {}",
                "Nobody can sign in with these passwords now, but they would work again if the account were enabled.",
                noun="cracked disabled or locked account",
                states=("disabled", "locked"),
            ),
            Advice(
                10,
                "Replace {}",
                "Anyone with a copy of the file can find it just as fast. Use a long phrase of unrelated words.",
                noun="guessed password",
                urgent=True,
                subject="file",
            ),
        ],
    ),
    "untested": Finding(
        "Not tested",
        lambda account, _: account.untested is not None,
        meaning="The hash can't be read, or met no guess",
        tile="not tested",
        rank=50,
        tag_rank=None,
        advice=[
            Advice(60, "Test {}", UNTESTED, "untested account", urgent=True),
            Advice(60, "Test {}", UNTESTED, "untested password", urgent=True, subject="file"),
        ],
    ),
    "partial": Finding(
        "Partly cracked",
        lambda account, _: account.lm is not None and not account.crack and any(account.lm.halves),
        meaning="An LM hash gave away part of the password",
        resets=True,
        rank=40,
        tag_rank=None,
    ),
    "empty": Finding(
        "Empty password",
        _has_empty_password,
        tile="with an empty password",
        resets=True,
        shows_zero=_always,
        rank=20,
        tag_rank=10,
        advice=[
            Advice(
                20,
                "Set a password for {} without one",
                "There is nothing to guess. Disable any that nobody needs.",
                urgent=True,
                states=("active",),
            )
        ],
    ),
    "same_as_name": Finding(
        "Name as password",
        lambda account, _: account.crack is not None and is_name(account.crack.password, account.name),
        checkable=lambda account, _: account.untested is None,
        meaning="In any mix of capitals and small letters",
        resets=True,
        tile="with the account's name as password",
        shows_zero=lambda run: not run.no_guess,
        rank=30,
        tag_rank=20,
    ),
    "default_computer_password": Finding(
        "Default computer password",
        _has_default_computer_password,
        meaning="A machine account that was made in advance, and never joined",
        resets=True,
        in_history=False,
        tag_rank=21,
    ),
    "shared": Finding(
        "Shared password",
        lambda account, _: account.shared_with > 0,
        meaning="Shown by equal hashes, or by equal cracked passwords",
        resets=True,
        tile="with the same password as another account",
        shows_zero=_always,
        in_history=False,
        rank=60,
        tag_rank=None,
        subsets={"shared_uncracked": Subset("Shared, not cracked", without="cracked")},
        advice=[
            Advice(
                40,
                "End password sharing for {}",
                "Equal hashes show that another account has the same password."
                " Whoever learns it there gains this access too.",
                noun="privileged account",
                urgent=True,
                privileged=True,
                subset="shared_uncracked",
            ),
            Advice(
                70,
                "Replace the shared password of {}",
                "Equal hashes show that other accounts have the same password, so one leak opens them all.",
                noun="uncracked account",
                subset="shared_uncracked",
            ),
        ],
    ),
    "lm": Finding(
        "LM hash",
        _stores_lm,
        title="LM hash stored",
        meaning="An obsolete Windows format",
        resets=True,
        shows_zero=_always,
        rank=70,
        tag_rank=40,
        advice=[
            Advice(
                80,
                "Remove the LM hash from {}",
                "No password withstands this obsolete Windows format. Turn it off, then change these passwords.",
            )
        ],
    ),
    "weak_scheme": Finding(
        "Weak storage",
        lambda account, _: "weak" in [verdict.rating for verdict in account.verdicts],
        meaning="An outdated scheme, such as LM, or too low a cost",
        tile="with a weakly stored password",
        shows_zero=_always,
        tag_rank=50,
        tag_unless="lm",
        subsets={"weak_other": Subset("Weak storage, not LM", without="lm")},
        advice=[
            Advice(
                90,
                "Move {} to stronger password storage",
                "Their scheme or its cost makes guessing cheap."
                " Use yescrypt, Argon2id or bcrypt, then set the passwords anew.",
                subset="weak_other",
            )
        ],
    ),
    "too_short": Finding(
        "Too short",
        _is_too_short,
        page_title="Shorter than {min_length}",
        meaning="Where the length is known",
        resets=True,
        shows_zero=lambda run: bool(run.min_length),
        tag_rank=30,
        tag_unless="empty",
        advice=[
            Advice(
                100,
                "Enforce the minimum of {min_length}",
                "Some passwords in use are shorter. A new rule usually applies only when a password is next changed.",
                states=("active",),
            )
        ],
    ),
}
