"""The report as JSON. Later releases read it for `--since`, so a change that they can't ignore needs a new version."""

from __future__ import annotations

import dataclasses
import json
import operator
from collections.abc import Callable, Iterator, Sequence
from datetime import datetime
from typing import Any, TypeVar

from ... import __version__
from ...store.potfile import spell
from .model import Account, Report

KIND, VERSION = "keysift report", 1
ANONYMOUS_KIND = "keysift report without names"
SECRETS = ("password", "lm_halves", "hash")
PLAIN_FIELDS = [each.name for each in dataclasses.fields(Account) if not each.kw_only and each.name not in SECRETS]
LATER_FIELDS = [each.name for each in dataclasses.fields(Account) if each.kw_only]  # they follow the released ones
T = TypeVar("T")


def spelled(password: bytes) -> str:
    """Return the password as it is, or as `$HEX[..]` if it isn't plain text."""
    return spell(password, b"\n").decode()


def to_json(report: Report) -> bytes:
    """Return the JSON report. Each account has a line of its own, for the sake of grep and diff."""
    head = heading(KIND) | dataclasses.asdict(dataclasses.replace(report, accounts=()))
    del head["accounts"]
    opening = json.dumps(head, indent=2, ensure_ascii=False, default=moment).removesuffix("\n}")
    rows = ",\n    ".join(_rows(report))
    return f'{opening},\n  "accounts": [\n    {rows}\n  ]\n}}\n'.encode(errors="backslashreplace")


def heading(kind: str) -> dict[str, Any]:
    """Return the keys that every JSON report begins with."""
    return {"kind": kind, "version": VERSION, "keysift": __version__}


def moment(when: datetime) -> str:
    """Return a time as reports spell it."""
    return when.isoformat(timespec="seconds")


def column(accounts: Sequence[Account], field: str, spell: Callable[[Any], T]) -> Iterator[T]:
    """Return one field of every account, as `spell` gives it. Most have few values, so each is spelled once."""
    values = list(map(operator.attrgetter(field), accounts))
    return map({value: spell(value) for value in set(values)}.__getitem__, values)


def _rows(report: Report) -> Iterator[str]:
    accounts, encode = report.accounts, json.JSONEncoder(ensure_ascii=False).encode

    def text(password: bytes | None) -> str | None:
        return None if password is None else spelled(password)

    columns = {field: column(accounts, field, str if field == "line" else encode) for field in PLAIN_FIELDS}
    columns |= {field: column(accounts, field, encode) for field in LATER_FIELDS}
    if report.audit.revealed:
        columns |= {
            "password": column(accounts, "password", lambda each: encode(text(each))),
            "password_hex": column(accounts, "password", lambda each: encode(None if each is None else each.hex())),
            "lm_halves": column(accounts, "lm_halves", lambda halves: encode(halves and list(map(text, halves)))),
            "hash": column(accounts, "hash", encode),
        }
    row = "{" + ", ".join(f'"{key}": %s' for key in columns) + "}"
    return map(row.__mod__, zip(*columns.values(), strict=True))


def recovered(account: Account) -> str:
    """Return what is known of a revealed password, as `--show` would print it."""
    if account.lm_halves:
        return "".join("[notfound]" if half is None else spelled(half) for half in account.lm_halves)
    return spelled(account.password or b"")
