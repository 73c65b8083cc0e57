"""The findings that an export states beside the password: dates, and the settings of an account."""

from __future__ import annotations

from typing import Any

from ..accounts import MergedAccount
from ..model import ACCOUNT_STATES
from ..options import Options
from .definition import Advice, Finding, Test

DORMANT_DAYS, EXPIRING_DAYS = 90, 14
PROTECTED_USERS = "Protected Users"  # Windows never delegates the members of this group
PEOPLE = ("active", "disabled", "locked")


def _stated(fact: str) -> Test:
    """Return the test of whether an account's export states this field of its profile."""
    return lambda account, _: getattr(account.profile, fact) is not None


def _setting(fact: str, label: str, **wording: Any) -> Finding:
    """Return the finding that this field of an account's profile is true."""

    def test(account: MergedAccount, _: Options) -> bool:
        return bool(getattr(account.profile, fact)) and account.state in ACCOUNT_STATES

    return Finding(label, test, checkable=_stated(fact), in_history=False, **wording)


def _is_stale(account: MergedAccount, options: Options) -> bool:
    return options.max_age is not None and (account.password_days or 0) > options.max_age


def _states_expiry(account: MergedAccount, _: Options) -> bool:
    return account.days_left is not None or bool(account.profile.never_expires)


def _is_service_user(account: MergedAccount, _: Options) -> bool:
    """Tell whether tickets for a service are encrypted with a password that a person chose."""
    return bool(account.profile.has_spn) and account.state in PEOPLE and not _is_key_distribution(account)


def _is_key_distribution(account: MergedAccount) -> bool:
    return account.name.rpartition("\\")[2].lower().startswith("krbtgt")


def _is_delegable(account: MergedAccount, _: Options) -> bool:
    if not (account.privileged and account.profile.delegation_allowed and account.state in PEOPLE):
        return False
    return PROTECTED_USERS.casefold() not in map(str.casefold, account.group_names)


def _bypasses_smart_card(account: MergedAccount, _: Options) -> bool:
    """Tell whether it has a chosen password. Requiring a smart card sets a random one, which nothing here can show."""
    return bool(account.profile.smart_card_required and (account.crack or account.breached or account.shared_with))


DIRECTORY = {
    "stale": Finding(
        "Old password",
        _is_stale,
        checkable=lambda account, options: options.max_age is not None and account.password_days is not None,
        page_title="Password older than {run.max_age:,} days",
        meaning="Where the export has the date",
        resets=True,
        in_history=False,
        shows_zero=lambda run: run.max_age is not None,
        tag_rank=70,
        advice=[
            Advice(
                112,
                "Change the old password of {}",
                "It may predate today's rules, and be known to people who have left.",
            )
        ],
    ),
    "never_expires": _setting(
        "never_expires",
        "Never expires",
        title="Password never expires",
        tag_rank=71,
        advice=[
            Advice(
                130,
                "Review the lasting password of {}",
                "It must be long and unique, and be changed when someone who knows it leaves.",
                noun="privileged account",
                privileged=True,
            )
        ],
    ),
    "expired": Finding(
        "Expired",
        lambda account, _: (account.days_left or 0) < 0,
        checkable=_states_expiry,
        title="Password expired",
        meaning="It still works once, to choose the next",
        in_history=False,
        tag_rank=68,
        advice=[
            Advice(
                125,
                "Follow up the expired password of {}",
                "Nobody has needed these accounts since. Disable those whose owners have left.",
            )
        ],
    ),
    "expiring": Finding(
        "Expires soon",
        lambda account, _: account.days_left is not None and 0 <= account.days_left <= EXPIRING_DAYS,
        checkable=_states_expiry,
        title="Password expires soon",
        meaning=f"Within {EXPIRING_DAYS} days",
        in_history=False,
        tag_rank=69,
    ),
    "not_required": _setting(
        "not_required",
        "Password not required",
        meaning="The account may be given an empty password",
        tag_rank=72,
        advice=[Advice(95, "Require a password for {}", "This setting overrides the policy's minimum length.")],
    ),
    "must_change": _setting(
        "must_change",
        "Change pending",
        title="Password change pending",
        meaning="It has expired, or was handed out and never changed",
        tag_rank=73,
        advice=[
            Advice(
                126,
                "Follow up the pending password change of {}",
                "Whoever knows the password that was handed out can choose the next one.",
            )
        ],
    ),
    "never_used": _setting(
        "never_used",
        "Never used",
        meaning="The export records no sign-in",
        tag_rank=74,
        advice=[
            Advice(
                120,
                "Disable or confirm {}",
                "They may still have their first password, and nobody would notice a stranger using it.",
                noun="unused account",
            )
        ],
    ),
    "dormant": Finding(
        "Dormant",
        lambda account, _: (account.idle_days or 0) > DORMANT_DAYS,
        checkable=lambda account, _: account.idle_days is not None or bool(account.profile.never_used),
        meaning=f"No sign-in in the {DORMANT_DAYS} days before the export's latest",
        in_history=False,
        tag_rank=75,
        advice=[
            Advice(
                85,
                "Withdraw the rights of {}",
                "Nobody seems to need this access, or would notice its misuse.",
                noun="dormant privileged account",
                privileged=True,
            ),
            Advice(122, "Disable or confirm {}", "Their owners may have left.", noun="dormant account"),
        ],
    ),
    "reversible_allowed": _setting(
        "reversible_allowed",
        "Reversible storage allowed",
        meaning="Each new password is stored so that it can be read",
        tag_rank=76,
        advice=[
            Advice(
                82,
                "Turn off reversible encryption for {}",
                "The readable copy stays until the password is next changed, so change it afterwards.",
            )
        ],
    ),
    "no_preauthentication": _setting(
        "no_preauthentication",
        "No pre-authentication",
        title="No Kerberos pre-authentication",
        meaning="Anyone on the network can get a hash to guess at",
        tag_rank=77,
        advice=[
            Advice(
                65,
                "Require Kerberos pre-authentication for {}",
                "Without it, a stranger who knows the name can guess at the password offline.",
            )
        ],
    ),
    "service_principal": Finding(
        "Kerberos service",
        _is_service_user,
        checkable=_stated("has_spn"),
        title="User with a Kerberos service",
        meaning="Any user of the domain can get a hash to guess at",
        in_history=False,
        tag_rank=78,
        advice=[
            Advice(
                108,
                "Give {} a managed or long random password",
                "Any user can ask for a ticket to the service, and guess at its password offline.",
                noun="service account",
            )
        ],
    ),
    "des_only": _setting(
        "des_only",
        "DES only",
        title="Kerberos with DES only",
        meaning="A cipher whose every key can be tried",
        tag_rank=79,
        advice=[Advice(84, "Move {} from DES to AES", "Clear the setting, then change the password.")],
    ),
    "no_aes_keys": _setting(
        "no_aes_keys",
        "No AES keys",
        title="No Kerberos AES keys",
        meaning="Its tickets can use only weaker ciphers",
        resets=True,
        tag_rank=82,
        advice=[Advice(109, "Create AES keys for {}", "A change of password creates them.")],
    ),
    "delegable": Finding(
        "Can be delegated",
        _is_delegable,
        checkable=_stated("delegation_allowed"),
        title="Privileged, can be delegated",
        meaning="A service that it signs in to may act in its name",
        in_history=False,
        tag_rank=80,
        advice=[
            Advice(
                124,
                "Protect {} from delegation",
                f"Mark them as sensitive, or add them to {PROTECTED_USERS}.",
                noun="privileged account",
                privileged=True,
            )
        ],
    ),
    "smart_card_password": Finding(
        "Password despite smart card",
        _bypasses_smart_card,
        checkable=_stated("smart_card_required"),
        meaning="It requires a smart card, yet has a password that someone chose",
        resets=True,
        in_history=False,
        tag_rank=81,
        advice=[
            Advice(
                86,
                "Set a random password for {}",
                "The password still works over the network. Turning the requirement off and on again replaces it.",
                noun="smart card account",
            )
        ],
    ),
}
