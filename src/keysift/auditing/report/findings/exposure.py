"""The findings of passwords that others can know without guessing."""

from __future__ import annotations

from ....events import text_of
from ....inputs.accounts.profiles import UNKNOWN
from ..accounts import MergedAccount
from ..model import ACCOUNT_STATES
from ..options import Options
from .definition import Advice, Finding

SHORTEST_QUOTED = 5  # a shorter password stands in a description by chance


def _is_in_description(account: MergedAccount, _: Options) -> bool:
    if not account.crack or not (description := account.profile.description) or account.state == "history":
        return False
    password = text_of(account.crack.password)
    return len(password) >= SHORTEST_QUOTED and password in description


EXPOSURE = {
    "breached": Finding(
        "Breached",
        lambda account, _: account.breached is True,
        checkable=lambda account, options: options.breached and account.breached is not None,
        title="Breached password",
        meaning="It is in the list of passwords that have leaked",
        tile="with a breached password",
        resets=True,
        shows_zero=lambda run: bool(run.breached),
        rank=35,
        tag_rank=12,
        advice=[
            Advice(
                12,
                "Reset the breached password of {}",
                "Attackers try leaked passwords first, and these accounts have wide access.",
                noun="privileged account",
                urgent=True,
                states=ACCOUNT_STATES,
                privileged=True,
            ),
            Advice(
                32,
                "Replace the breached password of {}",
                "A password that has leaked is in every attacker's list, however long it is.",
                urgent=True,
            ),
        ],
    ),
    "breach_unknown": Finding(
        "Not checked for breaches",
        lambda account, _: account.breached is None,
        meaning="The list can't tell; the warnings say why",
        tag_rank=None,
    ),
    "cleartext": Finding(
        "Stored readable",
        lambda account, _: account.cleartext,
        meaning="In the clear, or in a form that anyone can reverse",
        tile="with a password that is stored readable",
        resets=True,
        rank=15,
        tag_rank=11,
        advice=[
            Advice(
                25,
                "Stop storing the password of {} readable",
                "Anyone with a copy of the store has these passwords. Switch to a hash, then change them.",
                urgent=True,
                states=ACCOUNT_STATES,
            )
        ],
    ),
    "in_description": Finding(
        "Password in description",
        _is_in_description,
        checkable=lambda account, _: account.crack is not None and account.profile is not UNKNOWN,
        meaning="Other users can usually read that field",
        resets=True,
        in_history=False,
        tag_rank=13,
        advice=[
            Advice(
                27,
                "Take the password out of the description of {}",
                "Whoever can browse the directory can read it. Change the password as well.",
                urgent=True,
                states=ACCOUNT_STATES,
            )
        ],
    ),
}
