"""The reader of an earlier audit's JSON report. Every released version of the report must go on opening."""

from __future__ import annotations

import json
import math
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from typing import Any, NamedTuple, TypeVar

from ...errors import InputError
from ...inputs.text import textfile
from ...native.strings import SLACK
from .document import ANONYMOUS_KIND, KIND, VERSION
from .model import PotfileMark

T = TypeVar("T")


class EarlierAccount(NamedTuple):
    """The fields of an `Account` that a comparison needs."""

    name: str
    file: str
    state: str
    format: str
    cost: str
    cracked: bool
    same_as_name: bool
    lm: bool
    known: bool
    found_by: str
    searched: bool


@dataclass(frozen=True)
class EarlierReport:
    """The parts of an earlier report that a comparison needs."""

    file: str
    started: datetime
    seconds: float
    potfile: PotfileMark | None
    recipes: dict[tuple[str, str], set[str]]  # by format and step
    accounts: list[EarlierAccount]


class NotAReport(InputError):
    """The error for JSON that some other program wrote."""


def read_earlier(path: str) -> EarlierReport:
    """Read the report that `--since` names, or raise InputError with what is wrong with it."""
    return read_report(path, "--since", _earlier)


def read_report(path: str, option: str, take: Callable[[str, dict[str, Any]], T]) -> T:
    """Return what `take` makes of a JSON report's name and content. A ValueError from it means damage."""
    name = textfile.label(path)
    content = textfile.read_whole(path)[:-SLACK].tobytes()
    if not content.lstrip().startswith(b"{"):
        what = "this is not a JSON report" if content.strip() else "it is empty"
        kind = NotAReport if content.strip() else InputError
        raise kind(f"{name}: {what}; {option} takes what an earlier `--report FILE.json` wrote")
    try:
        document = json.loads(content)
        if document.get("kind") not in (KIND, ANONYMOUS_KIND):
            raise NotAReport(f"{name}: this JSON is not a keysift report")
        if (version := field(document, "version", int)) > VERSION:
            raise InputError(f"{name}: a report of version {version}, which needs a newer keysift")
        return take(name, document)
    except json.JSONDecodeError as error:
        raise InputError(f"{name}, line {error.lineno}: the report is damaged or cut short") from None
    except UnicodeDecodeError:
        raise InputError(f"{name}: the report is damaged: it is not UTF-8") from None
    except (ValueError, RecursionError, OverflowError) as error:
        raise InputError(f"{name}: the report is damaged: {error}") from None


def field(parent: Any, key: str, kind: type[T], absent: T | None = None) -> T:
    """Return a value of a JSON object, after checking its type. `absent` stands for a null or a missing key."""
    value = parent.get(key) if isinstance(parent, dict) else None
    if value is None and absent is not None:
        return absent
    if kind is float and type(value) is int:
        value = float(value)
    if not isinstance(value, kind) or (isinstance(value, float) and not math.isfinite(value)):
        raise ValueError(f'"{key}" is missing, or is of the wrong type')
    return value


def _earlier(name: str, document: dict[str, Any]) -> EarlierReport:
    if document["kind"] == ANONYMOUS_KIND:
        raise InputError(f"{name}: a report without names has no accounts to compare; give it with --trend")
    audit, potfile = field(document, "audit", dict), None
    if mark := audit.get("potfile"):
        potfile = PotfileMark(field(mark, "id", str), field(mark, "lines", int), field(mark, "written", bool))
    recipes: dict[tuple[str, str], set[str]] = {}
    for search in field(document, "tried", list):
        for step in field(search, "steps", list):
            key = field(search, "format", str), field(step, "step", str)
            recipes.setdefault(key, set()).add(field(step, "recipe", str))
    accounts = list(map(_account, field(document, "accounts", list)))
    return EarlierReport(name, started_of(audit), field(audit, "seconds", float), potfile, recipes, accounts)


def started_of(audit: dict[str, Any]) -> datetime:
    """Return when a report's audit began."""
    return datetime.fromisoformat(field(audit, "started", str))


def _account(row: Any) -> EarlierAccount:
    name, file, state, format_, cost = (field(row, key, str) for key in ("name", "file", "state", "format", "cost"))
    cracked, as_name, lm, known = (field(row, key, bool) for key in ("cracked", "same_as_name", "lm", "known"))
    found_by, searched = field(row, "found_by", str, ""), field(row, "searched", bool, True)
    return EarlierAccount(name, file, state, format_, cost, cracked, as_name, lm, known, found_by, searched)
