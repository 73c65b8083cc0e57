"""Cuts a dump into its statements as it streams by, so that only those that matter are tokenised."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator
from typing import NamedTuple

from .window import Window

LOOK_AHEAD = 1 << 16  # enough for a client's command
ENDING = 256  # bytes of comments that are kept
CUT = "the dump is cut: it ends inside a statement, or a quote is not closed"
PLAIN_STRING, ESCAPED_STRING = rb"'[^']*+'", rb"'(?:[^'\\]++|\\.)*+'"
STRINGS = {"mysql": ESCAPED_STRING, "postgres": rb"(?<=\W[Ee])%b|(?<!\W[Ee])%b" % (ESCAPED_STRING, PLAIN_STRING)}
COMMENT = rb"--[^\n]*+\n|/\*.*?\*/"
# Whatever a statement may hold before its end, in each dialect.
PARTS = {
    "mysql": rb"""[^'"`;#/-]++|%b|"(?:[^"\\]++|\\.)*+"|`[^`]*+`|(?:#|--(?=\s))[^\n]*+\n|/\*.*?\*/|/(?!\*)|-(?!-\s)"""
    % ESCAPED_STRING,
    "postgres": rb"""[^'";$/-]++|%b|"[^"]*+"|%b|/(?!\*)|-(?!-)|(?<=\w)\$|\$(?!\w*+\$)"""
    % (STRINGS["postgres"], COMMENT),
    "sqlite": rb"""[^'"`\[;/-]++|%b|"[^"]*+"|`[^`]*+`|\[[^\]]*+\]|%b|/(?!\*)|-(?!-)""" % (PLAIN_STRING, COMMENT),
    "tsql": rb"""[^'"\[;\n/-]++|%b|"[^"]*+"|\[[^\]]*+\]|%b|/(?!\*)|-(?!-)|\n(?!(?:GO|INSERT|SET)\b)"""
    % (PLAIN_STRING, COMMENT),
}
BETWEEN = re.compile(rb"(?:[\s;]++|(?:--|#)[^\n]*+\n|/\*.*?\*/|GO\s)*+", re.DOTALL)
DOLLAR_QUOTE = re.compile(rb"\$\w*+\$")
CLIENT_COMMAND = re.compile(rb"\\[^\n]*+")
OWN_DELIMITER = re.compile(rb"DELIMITER[ \t]++(?!;\s)", re.IGNORECASE)  # around the code of a procedure
USUAL_DELIMITER = re.compile(rb"\nDELIMITER[ \t]++;\s", re.IGNORECASE)


class Statement(NamedTuple):
    """A statement without its semicolon, or a command of the client such as `\\connect`."""

    line: int
    text: bytes


class Statements:
    """The statements of one dump."""

    def __init__(self, name: str, pieces: Iterator[bytes], dialect: str) -> None:
        self._window = Window(name, itertools.chain(pieces, [b"\n"]), b"\n")
        self._body = re.compile(rb"(?:%b)*+" % PARTS[dialect], re.DOTALL)
        self.ending = b""  # the latest comments

    def __iter__(self) -> Iterator[Statement]:
        window = self._window
        while self._find_start():
            line = window.line()
            if OWN_DELIMITER.match(window.text, window.at):
                self._pass_procedures()
                continue
            command = CLIENT_COMMAND.match(window.text, window.at)
            end = command.end() if command else self._find_end()
            text, window.at = window.text[window.at : end], end
            yield Statement(line, text)

    def copied_lines(self) -> Iterator[Statement]:
        """Yield the lines of data that follow `COPY ... FROM stdin`. All of them must be taken."""
        window, line = self._window, self._window.line()
        window.at = window.text.find(b"\n", window.at) + 1 or window.at
        while True:
            while (end := window.text.find(b"\n", window.at)) < 0:
                if not window.extend():
                    raise window.error("the dump is cut: it ends inside the data of a table")
            text, window.at, line = window.text[window.at : end], end + 1, line + 1
            if text.rstrip() == b"\\.":
                return
            yield Statement(line, text)

    def _find_start(self) -> bool:
        """Pass over blanks and comments. Returns False if nothing else is left."""
        window = self._window
        while True:
            start = _end_of(BETWEEN, window.text, window.at)
            is_comment_open = window.text.startswith((b"/*", b"--", b"#"), start)
            if (len(window.text) - start >= LOOK_AHEAD and not is_comment_open) or not window.extend():
                break
        self.ending = self.ending[-ENDING:] + window.text[max(window.at, start - ENDING) : start]
        window.at = start
        return start < len(window.text)

    def _find_end(self) -> int:
        window = self._window
        while True:
            text = window.text
            end = _end_of(self._body, text, window.at)
            while (quote := DOLLAR_QUOTE.match(text, end)) and (closing := text.find(quote[0], quote.end())) >= 0:
                end = _end_of(self._body, text, closing + len(quote[0]))
            if text.startswith((b";", b"\n"), end):
                return end
            if not window.extend():
                if end < len(text):
                    raise window.error(CUT)
                return end

    def _pass_procedures(self) -> None:
        window = self._window
        while not (found := USUAL_DELIMITER.search(window.text, window.at)):
            if not window.extend():
                raise window.error(CUT)
        window.at = found.end()


def _end_of(pattern: re.Pattern[bytes], text: bytes, start: int) -> int:
    found = pattern.match(text, start)
    assert found is not None
    return found.end()
