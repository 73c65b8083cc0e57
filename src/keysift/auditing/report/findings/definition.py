"""What an entry of the table of findings is made of."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import NamedTuple

from ..accounts import MergedAccount
from ..model import Run, State
from ..options import Options

Test = Callable[[MergedAccount, Options], bool]


class Advice(NamedTuple):
    """One line of "What to do first". It shows if an account that it is meant for has the finding."""

    rank: int  # the lowest comes first, among the advice of all findings
    title: str  # `{}` stands for the number of those accounts, with `noun`; see `filled`
    why: str
    noun: str = "account"
    urgent: bool = False
    states: tuple[State, ...] = ()  # by default those that the headline speaks of
    privileged: bool = False  # it is meant for privileged accounts only
    subset: str = ""  # it is meant for this one of `Finding.subsets` only
    subject: str = "account"  # or "file", for an audit of locked files


class Subset(NamedTuple):
    """A filter for the accounts that have a finding, but not another."""

    label: str
    without: str


@dataclass(frozen=True)
class Finding:
    """One thing that may be wrong with an account: its test, its wording and its advice."""

    label: str  # of its filter and its tag
    test: Test
    _: KW_ONLY
    checkable: Test | None = None  # whether the inputs and options can show it, if they can't for every account
    title: str = ""  # of its row of counts, if that is not the label
    page_title: str = ""  # the same on the page, if that differs; see `filled`
    meaning: str = ""  # stands under the title on the page
    tile: str = ""  # follows its count on the page's first screen, if it belongs there
    shows_zero: Callable[[Run], bool] = lambda _: False  # whether it is counted even if no account has it
    resets: bool = False  # whether it calls for a new password
    in_history: bool = True  # whether an earlier password can have it
    rank: int | None = None  # lifts its accounts in the report, the lowest rank the most
    tag_rank: int | None = 100  # orders a row's tags; None if another column shows the finding
    tag_unless: str = ""  # a finding whose tag says as much
    subsets: dict[str, Subset] = field(default_factory=dict)
    advice: Sequence[Advice] = ()
