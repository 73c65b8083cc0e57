"""The encodings that `--encoding-from` and `--encoding-to` name."""

from __future__ import annotations

import codecs
import string

from ...errors import InputError


def codec_name(option: str, name: str | None) -> str:
    """Return Python's name for the option's encoding, which is UTF-8 if none is given."""
    try:
        "a".encode(name or "utf-8")
        return codecs.lookup(name or "utf-8").name.removesuffix("-sig")
    except (LookupError, ValueError):
        raise InputError(f"{option} {name}: no such encoding. Examples are utf-8, iso-8859-1 and cp1251") from None


def joinable_codec(name: str | None) -> str:
    """Return the codec of `--encoding-to`, for candidates that are joined from parts."""
    codec = codec_name("--encoding-to", name)
    if "aa".encode(codec) != 2 * "a".encode(codec) or codec.startswith(("iso2022", "utf-7", "hz", "idna")):
        hint = f"; name the byte order, as in {codec}le" if codec in ("utf-16", "utf-32") else ""
        raise InputError(f"--encoding-to {name}: a candidate can't be joined from parts in this encoding{hint}")
    return codec


def rule_codec(name: str | None) -> str:
    """Return the codec of `--encoding-to`, for words that rules will change."""
    codec, letters = codec_name("--encoding-to", name), string.ascii_letters + string.digits
    if letters.encode(codec) != letters.encode():
        raise InputError(f"--encoding-to {name}: rules work on bytes, and need an encoding that keeps ASCII as it is")
    return codec
