"""Turns JSON's objects into rows. The keys of an inner object become columns such as `profile.email`."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Callable, Iterator
from typing import Any

from .. import columns
from ..account import Hash
from ..recogniser import HashRecogniser
from .json_values import DEEPEST, Path, Value
from .stored import UNNAMED, Headings, Row, encoded

KEY = "key_account"  # the column of the keys, where an object has a member for each account
NAMING_KEYS = ("name", "role", "address", "value")  # one of which stands for an object in a list, such as a group
WORDS = {None: b"", True: b"true", False: b"false"}

Object = dict[str, Any]


def rows_of(value: Value, recogniser: HashRecogniser) -> Iterator[Row]:
    """Yield the value's row, if it is an object, and those of the objects in its arrays."""
    path, content, line, is_item = value
    waiting = [(path, content, is_item)]
    for path, content, is_item in waiting:
        if isinstance(content, list):
            waiting += ((path, item, True) for item in content if isinstance(item, dict | list))
        elif not isinstance(content, dict):
            continue
        elif not is_item and (accounts := _by_account(content, recogniser)):
            waiting += ((path, account, True) for account in accounts)
        else:
            table, members = _table_and_members(path, content)
            cells: dict[str, bytes] = {}
            may_hold_accounts = not is_item and not _has(columns.account_column, tuple(members))
            for keys, inner in _flatten(members, (), cells, recogniser if may_hold_accounts else None):
                waiting.append(((*path, *keys)[:DEEPEST], inner, True))
            if any(cells.values()):
                yield Row(table, _headings(tuple(cells)), list(cells.values()), line)


def _table_and_members(path: Path, content: Object) -> tuple[str, Object]:
    """Return an object's table and columns, as Django's and Keycloak's exports mean them."""
    if isinstance(content.get("model"), str) and isinstance(content.get("fields"), dict):
        return content["model"], content["fields"] | {"pk": content.get("pk")}
    if isinstance(credentials := content.get("credentials"), list):
        password = next((each for each in credentials if isinstance(each, dict) and each.get("type") == "password"), 0)
        if isinstance(password, dict):
            plain = {"value": password["value"]} if "value" in password else {}
            password = password | {"passwordChangedAt": password.get("createdDate")}
            content = {key: each for key, each in password.items() if key != "value"} | content | {"credentials": plain}
    return ".".join(path) or UNNAMED, content


def _flatten(
    members: Object, keys: Path, cells: dict[str, bytes], recogniser: HashRecogniser | None
) -> list[tuple[Path, list[Any]]]:
    """Enter an object's values into `cells`, and return the arrays in it that hold objects.

    With a recogniser, an inner object that has a member for each account counts as such an array.
    """
    prefix, arrays = "".join(f"{key}." for key in keys), []
    for key, value in members.items():
        if type(value) is str:
            cells[prefix + key] = encoded(value)
        elif type(value) is list:
            cells[prefix + key] = _listed(prefix + key, value)
            if any(isinstance(item, dict | list) for item in value):
                arrays.append(((*keys, key), value))
        elif type(value) is not dict:
            cells[prefix + key] = WORDS[value]
        elif len(value) == 1 and next(iter(value)) in ("$date", "$oid", "$numberInt", "$numberLong"):  # MongoDB's types
            arrays += _flatten({key: next(iter(value.values()))}, keys, cells, None)
        elif recogniser and (accounts := _by_account(value, recogniser)):
            arrays.append(((*keys, key), accounts))
        elif len(keys) < DEEPEST:
            arrays += _flatten(value, (*keys, key), cells, recogniser)
    return arrays


def _listed(key: str, items: list[Any]) -> bytes:
    """Return a list as one cell. PowerShell and Node.js write a hash or a salt as the numbers of its bytes."""
    if items and _has(_binary_columns, (key,)):
        with contextlib.suppress(TypeError, ValueError):
            return bytes(map(int, items))
    return b";".join(filter(None, map(_name_of, items)))


def _binary_columns(names: list[bytes]) -> list[bytes]:
    return [name for name in names if columns.may_hold_hashes(name) or columns.SALT.search(name)]


def _name_of(item: Any) -> bytes:
    """Return the name that an item of a list has. A number only points at another table, and is left out."""
    if isinstance(item, dict):
        item = next((item[key] for key in NAMING_KEYS if key in item), None)
    return encoded(item) if isinstance(item, str) and not item.isdigit() else b""


def _by_account(content: Object, recogniser: HashRecogniser) -> list[Object]:
    """Return the accounts of an object whose keys are their names, if it is one."""
    values = content.values()
    if all(type(value) is dict for value in values):
        with_password = sum(_has(columns.password_columns, tuple(value)) for value in values)
        return [value | {KEY: key} for key, value in content.items()] if 2 * with_password > len(values) else []
    if not all(type(value) is str for value in values) or _has(columns.hash_columns, tuple(content)):
        return []
    if _has(columns.account_column, tuple(content)):
        return []
    found = (recogniser.read(encoded(value)) for value in values)
    tagged = sum(isinstance(each, Hash) and bool(each.records) for each in found)
    return [{KEY: key, "password": value} for key, value in content.items()] if 2 * tagged > len(values) else []


@functools.lru_cache(maxsize=256)
def _headings(keys: tuple[str, ...]) -> Headings:
    return tuple(map(encoded, keys))


@functools.lru_cache(maxsize=256)
def _has(find: Callable[[list[bytes]], object], keys: tuple[str, ...]) -> bool:
    """Return whether a function of `columns` finds a column among these keys."""
    return find([columns.normalised(encoded(key)) for key in keys]) not in (None, [])
