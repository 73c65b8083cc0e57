"""Tells formats apart by the code and the parameters that their kernels are traced from, without tracing them.

The cache's own fingerprint covers keysift's source, so of that code only the parameters count. Other code counts with
all that it refers to.
"""

from __future__ import annotations

import contextlib
import dataclasses
import functools
import hashlib
import os
import sys
import types
from collections.abc import Iterator
from typing import Any

from ..backends.cache import is_kernel_source
from ..formats.definition import HOST_FIELDS, Format

PLAIN = (type(None), type(...), bool, int, float, complex, str, bytes, range)


@functools.cache
def kernel_identity(format_: Format) -> str:
    """Return a digest that differs between any two formats whose kernels may differ."""
    fields = (field.name for field in dataclasses.fields(format_) if field.name not in HOST_FIELDS)
    described = _Describer().describe([type(format_), *(getattr(format_, name) for name in fields)])
    return hashlib.sha256(ascii(described).encode()).hexdigest()


class _Describer:
    """Turns values into nested lists of plain ones, which are the same in every process."""

    def __init__(self) -> None:
        self._seen: dict[int, tuple[int, object]] = {}  # it holds each value, so that no other gets its id

    def describe(self, value: Any) -> object:
        if type(value) in PLAIN:
            return value
        if type(value) is tuple:
            return tuple(map(self.describe, value))
        if id(value) in self._seen:
            return ["again", self._seen[id(value)][0]]
        self._seen[id(value)] = len(self._seen), value
        return [type(value).__name__, *map(self.describe, _contents(value))]


@functools.cache
def _is_fixed(module: str) -> bool:
    """Return whether a name is enough to identify what this module defines."""
    path = getattr(sys.modules.get(module), "__file__", None) or ""
    return is_kernel_source(path) or module.partition(".")[0] in sys.stdlib_module_names


def _contents(value: Any) -> Iterator[object]:
    """Yield all that decides how a value behaves."""
    if isinstance(value, types.FunctionType):
        yield from _of_function(value)
    elif isinstance(value, types.CodeType):
        yield value.co_code, value.co_consts, value.co_names, value.co_varnames, value.co_exceptiontable
    elif isinstance(value, types.MethodType):
        yield value.__func__, value.__self__
    elif isinstance(value, types.ModuleType):
        yield value.__name__
    elif isinstance(value, type):
        yield value.__module__, value.__qualname__
        if not _is_fixed(value.__module__):
            yield value.__bases__, {name: each for name, each in vars(value).items() if _is_behaviour(name, each)}
    elif isinstance(value, property):
        yield value.fget
    elif isinstance(value, functools.cached_property):
        yield value.func
    elif type(value) is list:
        yield from value
    elif type(value) is dict:
        yield from value.items()
    elif isinstance(value, set | frozenset):
        yield from sorted(value, key=repr)
    elif hasattr(value, "__wrapped__"):  # a decorator's caches are no part of it
        yield type(value), value.__wrapped__
    elif dataclasses.is_dataclass(value):
        yield type(value), *(getattr(value, field.name) for field in dataclasses.fields(value))
    else:
        try:
            yield value.__reduce_ex__(4)
        except Exception:  # nothing is known of it, so its kernels serve this process alone
            yield os.urandom(16)


def _is_behaviour(name: str, attribute: object) -> bool:
    """Return whether a class's attribute is its author's, and not Python's bookkeeping."""
    return isinstance(attribute, types.FunctionType) or not name.startswith(("__", "_abc_"))


def _of_function(function: types.FunctionType) -> Iterator[object]:
    code, module = function.__code__, function.__globals__.get("__name__", "?")
    yield code, function.__defaults__, function.__kwdefaults__
    for cell in function.__closure__ or ():
        with contextlib.suppress(ValueError):  # the variable was never set
            yield from _with_attributes(cell.cell_contents, code)
    if _is_fixed(module):
        yield module
        return
    for name in _names_in(code):
        if name in function.__globals__:
            yield name, *_with_attributes(function.__globals__[name], code)


def _with_attributes(value: object, code: types.CodeType, outer: tuple[object, ...] = ()) -> Iterator[object]:
    """Yield the value and, if it is a module, those of its attributes that the code may use."""
    yield value
    if isinstance(value, types.ModuleType) and not _is_fixed(value.__name__) and value not in outer:
        for name in _names_in(code):
            if name in vars(value):
                yield from _with_attributes(vars(value)[name], code, (*outer, value))


def _names_in(code: types.CodeType) -> list[str]:
    inner = (name for each in code.co_consts if isinstance(each, types.CodeType) for name in _names_in(each))
    return list(dict.fromkeys([*code.co_names, *inner]))
