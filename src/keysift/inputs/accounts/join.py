"""Pairs the accounts of a directory's export that has no hashes with the same accounts in the files that have them."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from . import distinguished_names
from .account import AccountKey, text_of
from .profiles import Facts

MOST_DOMAINS = 64  # in which one login is looked for
OTHER, UNKNOWN, RELATED, SAME = range(4)  # how well two domains agree


class Described(NamedTuple):
    """An account of the export."""

    key: AccountKey
    domains: frozenset[str]


def _split(name: bytes | str) -> tuple[str, str]:
    """Return the login and the domain in `DOMAIN\\login` or `login@domain`, both without their case."""
    domain, _, rest = (name if isinstance(name, str) else text_of(name)).casefold().rpartition("\\")
    login, _, host = rest.partition("@")
    return login, host or domain


class Logins:
    """Accounts by their login, and then by their domain."""

    def __init__(self, keys: Iterable[AccountKey]) -> None:
        self._keys: dict[str, dict[str, list[AccountKey]]] = defaultdict(dict)
        for key in keys:
            login, domain = _split(key[1])
            self._keys[login].setdefault(domain, []).append(key)

    def pairs(self, export: Mapping[AccountKey, Facts]) -> Iterator[tuple[AccountKey, AccountKey]]:
        """Yield each account of the export with each of these that is the same. Where that is in doubt, none is."""
        described: dict[str, list[Described]] = defaultdict(list)
        for key, facts in export.items():
            login, domain = _split(key[1])
            domains = {domain, *(_split(name)[1] for name in facts.get("principal", ()))}
            domains.update(map(distinguished_names.domain, facts.get("dn", ())))
            described[login].append(Described(key, frozenset(domains - {""})))
        shared = [(each, self._keys[login]) for login, each in described.items() if login and login in self._keys]
        shared = [pair for pair in shared if max(map(len, pair)) <= MOST_DOMAINS]
        # A NetBIOS name needn't resemble the DNS name. But if some names do agree, the others are another domain's.
        agrees = any(_agreement(d, one) > UNKNOWN for each, domains in shared for one in each for d in domains)
        for accounts, by_domain in shared:
            for account in accounts:
                best, level = _best({domain: _agreement(domain, account) for domain in by_domain})
                if best is None or (level == OTHER and agrees):
                    continue
                if all(_agreement(best, each) < level for each in accounts if each.domains != account.domains):
                    yield from ((account.key, key) for key in by_domain[best])


def _best(levels: dict[str, int]) -> tuple[str | None, int]:
    """Return the one domain that agrees best, if there is only one, and how well."""
    best = max(levels.values())
    domains = [domain for domain, level in levels.items() if level == best]
    return domains[0] if len(domains) == 1 else None, best


def _agreement(domain: str, account: Described) -> int:
    if not domain or not account.domains:
        return UNKNOWN
    if any(domain in (each, each.partition(".")[0]) for each in account.domains):
        return SAME
    is_related = any(
        each.endswith("." + domain) or domain in each.split(".") or domain.split(".")[0] == each.split(".")[0]
        for each in account.domains
    )
    return RELATED if is_related else OTHER
