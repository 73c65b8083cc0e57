"""The groups that each account is in, and whether it is privileged: by the exports, and by the user's lists."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

from ...inputs.accounts.groups import ADMINISTRATIVE_NAME
from .accounts import MergedAccount
from .names import Name, folded
from .options import Options
from .privileged import AccountList, NameIndex


def mark_groups(accounts: Sequence[MergedAccount], options: Options) -> list[str]:
    """Add the user's groups and privileged accounts to those of the exports, and return warnings about the lists.

    A list may name a group, of the user's or of a directory, and so takes in its members.
    """
    if not options.groups and not options.privileged:
        return []
    index = NameIndex(["" if account.state == "history" else account.name for account in accounts])
    members: dict[str, set[int]] = defaultdict(set)
    for place, account in enumerate(accounts):
        for name in account.group_names:
            members[folded(name)].add(place)
    known = {*members, *(folded(name) for name, _ in options.groups)}
    warnings: list[str] = []

    def read(listed: AccountList) -> tuple[set[int], set[str]]:
        """Return the accounts and the groups that a list names. A name that may be either is the account's."""
        groups = {name for name in listed.names if Name.of(name).user in known and not index.find(name)}
        places, said = listed.find(index, groups)
        warnings.extend(said)
        return places, {Name.of(name).user for name in groups}

    inner: dict[str, set[str]] = defaultdict(set)
    for name, listed in options.groups:
        places, groups = read(listed)
        members[folded(name)] |= places
        inner[folded(name)] |= groups
    for name in dict.fromkeys(name for name, _ in options.groups):
        is_privileged = bool(ADMINISTRATIVE_NAME.fullmatch(name))
        for place in _with_nested({folded(name)}, members, inner):
            accounts[place].join(name)
            accounts[place].privileged |= is_privileged
    for places, groups in map(read, options.privileged):
        for place in places | _with_nested(groups, members, inner):
            accounts[place].privileged = True
    return warnings


def _with_nested(groups: set[str], members: dict[str, set[int]], inner: dict[str, set[str]]) -> set[int]:
    """Return the members of these groups, and of all the groups in them."""
    reached, waiting = set(groups), list(groups)
    while waiting:
        news = inner[waiting.pop()] - reached
        reached |= news
        waiting += news
    return {place for group in reached for place in members[group]}


def is_privilege_known(accounts: Sequence[MergedAccount], options: Options) -> bool:
    """Tell whether a list or an export says who is privileged."""
    return bool(options.privileged) or any(each.privileged or each.profile.groups is not None for each in accounts)
