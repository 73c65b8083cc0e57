"""Sends a format to a worker: a built-in one by its name, and any other by value."""

from __future__ import annotations

import inspect
import pickle
import threading
from collections.abc import Callable
from typing import Any

from ..errors import ClusterError
from ..formats.definition import Format
from ..formats.registry import built_in

_registering = threading.Lock()  # cloudpickle's list of modules that travel by value belongs to the whole process


def format_recipe(format_: Format) -> tuple[Callable[..., Format], tuple[Any, ...]]:
    """Return a function and its arguments, which make the same format on a worker."""
    if format_ in built_in().formats:
        return _built_in_format, (format_.name,)
    try:
        return pickle.loads, (_by_value(format_),)
    except (pickle.PicklingError, TypeError) as error:
        raise ClusterError(f"the format {format_.name} can't be sent to a worker: {error}") from None


def _built_in_format(name: str) -> Format:
    return built_in().get(name)


def _by_value(format_: Format) -> bytes:
    """Pickle a format with what it uses of the module of its `compute`. A worker must have any other that it uses."""
    import cloudpickle  # Dask brings it

    module = inspect.getmodule(format_.compute)
    with _registering:
        is_foreign = module is not None and module.__name__.partition(".")[0] != "keysift"
        if not is_foreign or getattr(module, "__name__", "") in cloudpickle.list_registry_pickle_by_value():
            return bytes(cloudpickle.dumps(format_))
        cloudpickle.register_pickle_by_value(module)
        try:
            return bytes(cloudpickle.dumps(format_))
        finally:
            cloudpickle.unregister_pickle_by_value(module)
