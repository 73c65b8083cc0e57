"""Writes the tables of formats into a page: `python -m keysift.formats.catalogue docs/formats.md`."""

from __future__ import annotations

import sys
from pathlib import Path

from .definition import Format
from .registry import built_in
from .spellings import Tagged

MARK = "<!-- What follows is written by `python -m keysift.formats.catalogue docs/formats.md`. -->\n"
USUAL_LIMITS = ("0 to 256 bytes", "salt up to 256 bytes")
INTRODUCTION = """
## All formats

Unless its row says otherwise, a format takes passwords of 0 to 256 bytes. A salt that can vary in length may have 256.
† marks one that needs `-m`, unless the hash has a tag of that format's own.
`keysift --hash-info -m NAME` shows an example of its lines.
"""
HASH_NAMES = ("md4", "md5", "sha", "keccak", "blake2", "ripemd", "hmac")  # the names of formulas begin so
DIGESTS = "Digests and formulas"
FAST = "Fast hashes of products"
SLOW = "Slow hashes"
FILES = "Locked files and Wi-Fi"


def _section(format_: Format) -> str:
    functions = (format_.compute, *(each.parse for each in format_.spellings if isinstance(each, Tagged)))
    if any(".formats.files." in each.__module__ for each in functions):
        return FILES
    if format_.slow:
        return SLOW
    return DIGESTS if format_.name.startswith(HASH_NAMES) else FAST


def _limits(format_: Format) -> str:
    rules = format_.password_rules
    limits = [f"{rules.shortest} to {rules.longest} bytes", "UTF-8 only" * rules.utf16]
    limits += [f"the first {format_.truncates} bytes count" * (format_.truncates is not None)]
    return "; ".join(each for each in (*limits, *format_.limits.split("; ")) if each and each not in USUAL_LIMITS)


def _row(format_: Format) -> str:
    mode = ", ".join(map(str, format_.modes))
    title = format_.title.replace("$", r"\$")
    needs_mode = not format_.first_spelling.by_default
    return f"| `{format_.name}`{' †' * needs_mode} | {mode} | {title} | {_limits(format_)} |"


def updated(page: str) -> str:
    """Return the page with its tables written anew. What stands before the mark is kept."""
    lines = [INTRODUCTION]
    for section in (DIGESTS, FAST, SLOW, FILES):
        lines += [f"### {section}\n", "| Name | Mode | What it is | Limits |", "|---|---|---|---|"]
        lines += [*(_row(each) for each in built_in().formats if _section(each) == section), ""]
    return page.partition(MARK)[0] + MARK + "\n".join(lines)


if __name__ == "__main__":
    for path in map(Path, sys.argv[1:]):
        path.write_text(updated(path.read_text("utf-8")), "utf-8")
