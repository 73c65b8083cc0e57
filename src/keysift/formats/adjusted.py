"""The formats as a job's options change them."""

from __future__ import annotations

import functools

from .registry import Registry
from .spellings import Wrapper

DYNAMIC_TAG = Wrapper(rb"\$dynamic_\d{1,6}\$")  # John's, for any of its formulas


@functools.lru_cache(maxsize=16)  # formats are compared by identity, and all of a job's sources must share them
def adjusted(registry: Registry, dynamic_x: bool, nonce_error: int | None) -> Registry:
    """Return the registry for `--dynamic-x` and `--nonce-error-corrections`."""
    if dynamic_x:
        registry = registry.extended(spellings={"md5": [DYNAMIC_TAG]})
    if nonce_error:
        from .files.wpa.wpa import wpa_format

        registry = Registry(wpa_format(nonce_error) if each.name == "wpa" else each for each in registry.formats)
    return registry
