"""How web frameworks spell plain digests. Their own schemes are in `web_applications.py`."""

from __future__ import annotations

from .. import parsing
from ..record import Record
from ..spellings import AS_MATCHED, Prefixed, Spelling, Tagged
from .raw import LONGEST_SALT


def salt_then_digest(start: bytes, size: int) -> Tagged:
    """Return the spelling `tag$salt$digest`, with a digest of `size` bytes in hexadecimal. A salt may hold colons."""

    def parse(text: bytes) -> Record:
        _, salt, digest = parsing.split(text.removeprefix(b"$"), b"$", "tag", "salt", "digest")
        return Record(parsing.from_hex(digest, "digest", size), parsing.limited(salt, "salt", LONGEST_SALT))

    return Tagged(start + rb"(?:[^$]{0,%d}\$)?[^:]*" % LONGEST_SALT, parse, fields=AS_MATCHED)


def _web2py(name: bytes, size: int) -> list[Spelling]:
    """Return web2py's spelling of a salted digest. Django and Werkzeug have its tags, but other salts."""
    return [salt_then_digest(rb"%b\$(?=[0-9a-f]{16}\$)" % name, size)]


SPELLINGS = {
    "md5": [Prefixed(b":A:")],  # MediaWiki
    "md5-pass-salt": _web2py(b"md5", 16),
    "sha1-pass-salt": _web2py(b"sha1", 20),
    "sha256-pass-salt": _web2py(b"sha256", 32),
    "sha512-pass-salt": _web2py(b"sha512", 64),
}
