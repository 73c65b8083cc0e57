"""Locked files, recognised by their content. Each module here that has a `READER` is found by itself."""

from __future__ import annotations

import functools
import importlib
import os
import pkgutil

from ...errors import InputError
from ...job import Job
from ...paths import is_block_device
from ..text.memory_file import MemoryFile
from .lock import HEAD, BadFile, Lock, Reader
from .volumes import volumes_of


@functools.cache
def readers() -> list[Reader]:
    modules = (importlib.import_module(f"{__name__}.{module.name}") for module in pkgutil.iter_modules(__path__))
    return sorted((module.READER for module in modules if hasattr(module, "READER")), key=lambda reader: reader.last)


def locks_of(path: str, job: Job) -> list[Lock] | None:
    """Return the file's locks, or None if it is of no kind that can be locked."""
    if isinstance(path, MemoryFile) or not (os.path.isfile(path) or is_block_device(path)):
        return None
    try:
        with volumes_of(path).open() as file:
            head = file.read(HEAD)
            for reader in readers():
                file.seek(0)
                if reader.recognises(head) and (locks := reader.locks(file, path, job)):
                    return locks
            return None
    except BadFile as error:
        raise InputError(f"{path}: {reader.title}, but {error}") from None
    except OSError as error:
        raise InputError(f"{error.filename or path}: {error.strerror or error}") from None
