"""The formats of this installation: the built-in ones, and those of plug-ins. docs/plugins.md has the interface."""

from __future__ import annotations

import contextlib
import functools
import os
import re
import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple, TypeVar

from .definition import Format
from .recipes import recipe_format
from .record import BadHash, Record
from .registry import Registry, built_in
from .spellings import Tagged, Translated

if TYPE_CHECKING:
    from ..plugins import Scheme

GROUP = "keysift.formats"
EXAMPLE_PASSWORD = b"keysift1"
SHORTEST_TAG = 3

Parsed = TypeVar("Parsed")


class Installation(NamedTuple):
    """The formats that are installed, and a warning for each plug-in that is left out."""

    registry: Registry
    warnings: tuple[str, ...]


def installed() -> Registry:
    """Return the built-in formats, and those of every plug-in that works."""
    return installation().registry


@functools.cache
def installation() -> Installation:
    """Load the plug-ins. One that fails in any way is left out whole."""
    registry, warnings = built_in(), []
    if _may_have_plugins():
        from importlib.metadata import entry_points

        for entry in sorted(entry_points(group=GROUP), key=lambda entry: entry.name):
            try:
                with contextlib.redirect_stdout(sys.stderr):  # standard output carries results
                    registry = functools.reduce(_extended, entry.load(), registry)
            except (Exception, SystemExit) as error:
                warnings.append(f"The plug-in {entry.name} is left out: {type(error).__name__}: {error}")
    return Installation(registry, tuple(warnings))


def _may_have_plugins() -> bool:
    """Return whether any package names our group. `importlib.metadata` would add a tenth to a small job's time."""
    for folder in sys.path:
        with contextlib.suppress(OSError):
            for name in (name for name in os.listdir(folder or ".") if name.endswith((".dist-info", ".egg-info"))):
                with contextlib.suppress(OSError), open(os.path.join(folder, name, "entry_points.txt"), "rb") as file:
                    if GROUP.encode() in file.read():
                        return True
    return False


def _extended(registry: Registry, item: object) -> Registry:
    """Return the registry with one scheme or spelling more, once its example has verified."""
    from ..plugins import Scheme, Spelling

    if not isinstance(item, Scheme | Spelling):
        raise TypeError(f"it gives a {type(item).__name__}, not a keysift.Scheme or a keysift.Spelling")
    if len(item.tag) < SHORTEST_TAG or not item.example.startswith(item.tag):
        raise ValueError(f"a tag has at least {SHORTEST_TAG} bytes, and the example begins with it")
    start, fields = re.escape(item.tag), item.example.count(b":") + 1
    if isinstance(item, Scheme):
        format_ = _format_of(item, start, fields)
        _check_example(format_, item.example)
        return registry.extended([format_])
    format_ = registry.get(item.format)
    _check_example(format_, item.translate(item.example))
    return registry.extended(spellings={format_.name: [Translated(start, _guarded(item.translate), fields)]})


def _format_of(scheme: Scheme, start: bytes, fields: int) -> Format:
    def parse(text: bytes) -> Record:
        digest, salt = map(bytes, scheme.parse(text))
        if len(digest) != format_.digest_size or len(salt) > format_.longest_salt:
            raise ValueError("the digest or the salt has the wrong length")
        return Record(digest, salt)

    spelling = Tagged(start, _guarded(parse), fields)
    format_ = recipe_format(
        scheme.recipe, name=scheme.name, title=scheme.title, spellings=[spelling], example=scheme.example
    )
    return format_


def _guarded(function: Callable[[bytes], Parsed]) -> Callable[[bytes], Parsed]:
    """Make any failure of a plug-in's function a bad hash. Its own message may quote the hash, so it is dropped."""

    def call(text: bytes) -> Parsed:
        try:
            return function(text)
        except Exception as error:
            raise BadHash(f"its plug-in can't read it ({type(error).__name__})") from None

    return call


def _check_example(format_: Format, text: bytes) -> None:
    """Raise ValueError unless the hash is of the example password, since a wrong recipe would miss every password."""
    if isinstance(spelling := format_.first_spelling, Tagged):
        record = spelling.parse(text)
    else:
        digest, _, salt = text.partition(b":")
        record = Record(bytes.fromhex(digest.decode()), spelling.convert_salt(salt) if spelling.convert_salt else salt)
    if format_.confirm is not None:
        is_right = format_.confirm(EXAMPLE_PASSWORD, text)
    else:
        is_right = format_.reference(EXAMPLE_PASSWORD, record.salt, record.numbers) == record.digest
    if not is_right:
        raise ValueError(f"its example for {format_.name} is not a hash of {EXAMPLE_PASSWORD.decode()}")
