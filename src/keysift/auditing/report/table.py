"""The page's table of accounts. Rows that differ only in name, place and time share a `RowKind`, to keep it small."""

from __future__ import annotations

import operator
from typing import Any, NamedTuple

from . import resets, sheet
from .document import recovered
from .findings import filter_labels, filters_of, tags_of
from .model import Account, Report, with_cost
from .wording import visible

STATES = {
    "active": "Active",
    "machine": "Machine",
    "disabled": "Disabled",
    "locked": "Locked",
    "history": "History",
    "no_hash": "No hash",
}
CHANGES = {
    "newly_cracked": "Newly cracked",
    "still_cracked": "Still cracked",
    "fixed": "Fixed",
    "unconfirmed": "Not confirmed",
    "closed": "Closed",
    "added": "Added",
}
RESULTS = ("Cracked", "Partly cracked", "Not tested", "Not cracked", "No hash")
_what_a_kind_shows = operator.attrgetter(
    "state", "privileged", "format", "cost", "findings", "known", "found_by", "change", "file"
)


class RowKind(NamedTuple):
    """The cells and filters that many rows have in common."""

    state: str
    privileged: bool
    rank: int  # the place of its result in `RESULTS`
    how: str
    tags: list[str]
    storage: str
    file: str
    change: str
    findings: list[str]  # the filters that it passes
    reasons: str  # for a new password


class Row(NamedTuple):
    """The cells that are one account's own. The script reads them by place."""

    name: str
    kind: int
    line: int
    seconds: float | None
    sharing: int  # the number of its shared password, or 0
    team: int  # the place of its `Team`
    full_name: str
    email: str
    password: str
    hash: str


class Team(NamedTuple):
    """An account's place in the organisation, which many have in common."""

    department: str
    manager: str
    groups: list[int]  # places in the list of groups


class Table:
    """The rows of all accounts, their kinds and teams, and the accounts that share each password."""

    def __init__(self, report: Report) -> None:
        self.kinds: list[RowKind] = []
        self.rows: list[Row] = []
        self.sharing: dict[int, list[Account]] = {}
        self.to_reset = 0
        self._titles = {step.step: step.title for search in report.tried for step in search.steps}
        places: dict[Any, int] = {}
        teams: dict[tuple[str, str, tuple[str, ...]], int] = {("", "", ()): 0}
        for account in report.accounts:
            place = places.setdefault(_what_a_kind_shows(account), len(places))
            if place == len(self.kinds):
                self.kinds.append(self._kind(account))
            team = teams.setdefault((account.department, account.manager, account.groups), len(teams))
            shared = account.share_group or 0
            secrets = (recovered(account), account.hash or "") if report.audit.revealed else ("", "")
            texts = map(visible, (account.full_name, account.email, *secrets))
            self.rows.append(Row(visible(account.name), place, account.line, account.seconds, shared, team, *texts))
            self.to_reset += bool(self.kinds[place].reasons)
            if shared:
                self.sharing.setdefault(shared, []).append(account)
        names = sorted({name for _, _, groups in teams for name in groups}, key=str.casefold)
        numbers = {name: number for number, name in enumerate(names)}
        self.groups = list(map(visible, names))
        self.teams = [
            Team(visible(department), visible(manager), [numbers[name] for name in groups])
            for department, manager, groups in teams
        ]

    def _kind(self, account: Account) -> RowKind:
        uncracked = account.searched and not account.cracked and account.state != "no_hash"
        reasons = ", ".join(resets.reasons(account))
        filters = [*filters_of(account.findings), "uncracked" * uncracked, "reset" * bool(reasons), account.change]
        results = (account.cracked, account.partial, not account.searched, account.state != "no_hash", True)
        return RowKind(
            state=account.state,
            privileged=account.privileged,
            rank=results.index(True),
            how="Known from an earlier run" if account.known else visible(self._titles.get(account.found_by or "", "")),
            tags=tags_of(account.findings),
            storage=with_cost(account.format, account.cost),
            file=visible(account.file),
            change=CHANGES.get(account.change or "", ""),
            findings=list(filter(None, filters)),
            reasons=reasons,
        )

    def choices(self) -> dict[str, str]:
        """Return the filters that some row passes, with their labels."""
        present = {finding for kind in self.kinds for finding in kind.findings}
        labels = {"reset": "To reset", "cracked": "Cracked", "uncracked": "Not cracked"} | filter_labels() | CHANGES
        return {name: label for name, label in labels.items() if name in present}

    def states(self) -> dict[str, str]:
        """Return the states that some row has, with their labels."""
        present = {kind.state for kind in self.kinds}
        return {state: label for state, label in STATES.items() if state in present}

    def data(self) -> dict[str, Any]:
        """Return what the page's script reads."""
        return {
            "states": STATES,
            "results": RESULTS,
            "kinds": [kind._asdict() for kind in self.kinds],
            "groups": self.groups,
            "teams": self.teams,
            "sharedBy": {number: len(members) for number, members in self.sharing.items()},
            "csv": {"formula": sheet.FORMULA.pattern, "altered": sheet.ALTERED.pattern},
            "rows": list(map(_trimmed, self.rows)),
        }


def _trimmed(row: Row) -> tuple[Any, ...]:
    """Return the row without the empty texts at its end."""
    length = len(row)
    while row[length - 1] == "":
        length -= 1
    return row[:length]
