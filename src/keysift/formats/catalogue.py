"""Writes the tables of formats into a page: `python -m keysift.formats.catalogue docs/formats.md`."""

from __future__ import annotations

import sys
from pathlib import Path

from .definition import Format
from .registry import built_in

MARK = "<!-- What follows is written by `python -m keysift.formats.catalogue docs/formats.md`. -->\n"


def passwords_taken(format_: Format) -> str:
    password_rules = format_.password_rules
    text = f"{password_rules.shortest} to {password_rules.longest} bytes" + " of UTF-8" * password_rules.utf16
    return text + f"; the first {format_.truncates} count" * (format_.truncates is not None)


def _row(format_: Format) -> str:
    mode = ", ".join(map(str, format_.modes))
    title = format_.title.replace("$", r"\$")
    return f"| `{format_.name}` | {mode} | {title} | {passwords_taken(format_)} | {format_.limits} |"


def updated(page: str) -> str:
    """Return the page with its tables written anew. What stands before the mark is kept."""
    formats = built_in().formats
    width = max(len(format_.name) for format_ in formats)
    lines = [
        "\n## All formats\n",
        "| Name | Mode | What it is | Passwords | Limits |",
        "|---|---|---|---|---|",
        *map(_row, formats),
        "\n## Examples\n",
        "Each is a hash of `keysift1`, or of as much of it as the format takes.\n",
        "```",
        *(f"{format_.name:{width}}  {format_.example.decode()}" for format_ in formats),
        "```\n",
    ]
    return page.partition(MARK)[0] + MARK + "\n".join(lines)


if __name__ == "__main__":
    for path in map(Path, sys.argv[1:]):
        path.write_text(updated(path.read_text("utf-8")), "utf-8")
