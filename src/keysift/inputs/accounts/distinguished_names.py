"""Reads LDAP's distinguished names (RFC 4514), such as `CN=Smith\\, Ann,OU=Sales,DC=example,DC=com`."""

from __future__ import annotations

import functools
import re

FIRST_PART = re.compile(r"\s*+[A-Za-z][\w.-]*+\s*+=\s*+((?:\\.|[^,+\\])*+)")
ESCAPE = re.compile(r"((?:\\[0-9A-Fa-f]{2})++)|\\(.)")
DOMAIN_PART = re.compile(r"(?i:,\s*+dc=)([^,]++)")
EXTENSIONS = re.compile(r"^(?:<[^<>]*+>;)++|#'[01]*+'B$")  # Samba's `<GUID=...>;`, and the bits of a uniqueMember


def is_distinguished(text: str) -> bool:
    """Return whether the text begins as a distinguished name does."""
    return FIRST_PART.match(EXTENSIONS.sub("", text)) is not None


def common_name(name: str) -> str:
    """Return the value of the first part. A text that is no distinguished name is returned as it is."""
    first = FIRST_PART.match(EXTENSIONS.sub("", name))
    return _unescaped(first[1].rstrip()) if first else name


@functools.lru_cache(maxsize=1 << 14)
def comparable(name: str) -> str:
    """Return a text that is the same for all spellings of one name."""
    name = _unescaped(EXTENSIONS.sub("", name)).casefold()
    return "=".join(map(str.strip, ",".join(map(str.strip, name.split(","))).split("=")))


def domain(name: str) -> str:
    """Return the DNS name that the `DC` parts spell, in lower case."""
    return ".".join(DOMAIN_PART.findall(name)).lower()


def _unescaped(text: str) -> str:
    return ESCAPE.sub(
        lambda match: match[2] or bytes.fromhex(match[1].replace("\\", "")).decode(errors="replace"), text
    )
