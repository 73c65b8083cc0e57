"""The parser of recipes. The language is that of hashcat's mode 4000."""

from __future__ import annotations

import functools
import re
from typing import NoReturn

from ...errors import InputError
from . import expression
from .expression import BINARY, HEX, INPUTS, PASSWORD, Node, Recipe, transformed
from .hash_functions import ALIASES, HASH_FUNCTIONS

LONGEST_RECIPE = 4096  # characters
LONGEST_VALUE = 4096  # bytes, with the longest password and salt
MOST_CALLS = 64  # of hashes and transforms
MOST_ROUNDS = 1_000_000  # of all `^N` together
LARGEST_NUMBER = 1_000_000_000
DEEPEST = 64  # brackets in brackets
FEWEST_DIGITS, MOST_DIGITS = 16, 128  # with fewer, wrong passwords would match
UNROLLED_ROUNDS = 4

# For each transform: how it is written, the fewest and most numbers, and how many of the first may be negative.
TRANSFORMS = {
    **{op: (f"{op}(x)", 0, 0, 0) for op in ("upper", "lower", "rot13", "hex", "base64", "rev", "bswap32", "utf16le")},
    "cut": ("cut(x, start) or cut(x, start, length)", 0, 2, 1),
    "trunc": ("trunc(x, length)", 1, 1, 0),
    "rotate": ("rotate(x, N)", 1, 1, 1),
    "cap": ("cap(x) or cap(x, position)", 0, 1, 0),
    "pad": ("pad(x, length)", 1, 1, 0),
    "wperm": ("wperm(x, word, word, ...)", 1, LONGEST_VALUE // 4, 0),
}
SUFFIXES = {"": "hex", "_hex": "hex", "_bin": "bin", "_uc": "uc"}
ESCAPES = {b"\\": b"\\", b'"': b'"', b"'": b"'", b"n": b"\n", b"r": b"\r", b"t": b"\t", b"0": b"\0"}
TOKEN = r"""(?sa)\w+|-\d+|"(?:[^"\\]|\\.)*"|'[^']*'|#[^\n]*|\S"""


@functools.lru_cache(maxsize=1024)
def parse_recipe(text: str) -> Recipe:
    """Parse a recipe, or raise `InputError` with the position of its first fault."""
    if len(text) > LONGEST_RECIPE:
        raise InputError(f"the recipe has {len(text):,} characters; the limit is {LONGEST_RECIPE:,}")
    return _Parser(text).recipe()


@functools.cache
def _hash_names() -> dict[str, tuple[str, str, str]]:
    """Return the operation, the hash function and the output that each name of a hash call stands for."""
    functions = {name: name for name in HASH_FUNCTIONS} | ALIASES
    return {
        prefix + name + suffix: (op, function, output)
        for name, function in functions.items()
        for prefix, op in (("", "hash"), ("hmac_", "hmac"))
        for suffix, output in SUFFIXES.items()
    }


def written(digest: Node, output: str) -> Node:
    """Return a raw digest as a suffix asks for it."""
    if output == "bin":
        return digest
    digits = Node("hex", (digest,), (), 2 * digest.longest, True, HEX, digest.inputs)
    return transformed("upper", digits) if output == "uc" else digits


class _Parser:
    """A recursive-descent parser. Positions are worked out only for an error, since start-up parses many recipes."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.tokens = [*(token for token in re.findall(TOKEN, text) if token[0] != "#"), ""]
        self.at = self.depth = self.call_count = self.rounds = 0
        self.calls: list[Node] = []

    def fail(self, reason: str, at: int | None = None) -> NoReturn:
        """Raise the error for the token of this number, by default the next one."""
        starts = [match.start() for match in re.finditer(TOKEN, self.text) if match[0][0] != "#"]
        position = [*starts, len(self.text)][self.at if at is None else at]
        rest = self.text[position:]
        place = f"at {rest[:20] + '...' * (len(rest) > 20)!r}" if rest else "at its end"
        raise InputError(f"the recipe, position {position + 1}, {place}: {reason}")

    def take(self, token: str) -> bool:
        """Pass the next token if it is this one, and return whether it was."""
        found = self.tokens[self.at] == token
        self.at += found
        return found

    def recipe(self) -> Recipe:
        result = self.concatenation()
        if self.tokens[self.at]:
            self.fail("this bracket closes nothing" if self.tokens[self.at] == ")" else "expected '.' or the end")
        if not result.inputs & PASSWORD:
            self.fail("it doesn't use pass, so every password would have the same hash", 0)
        if not self.calls or not result.fixed or result.content not in (HEX, BINARY):
            self.fail("the result must be a digest, such as md5(...) or trunc(sha512(...), 32)", 0)
        digits = result.longest * (2 if result.content == BINARY else 1)
        if digits % 2 or not FEWEST_DIGITS <= digits <= MOST_DIGITS:
            wanted = f"an even number from {FEWEST_DIGITS} to {MOST_DIGITS}"
            self.fail(f"the result has {digits} hex digits; it must have {wanted}", 0)
        return Recipe(result if result.content == BINARY else expression.unhexed(result), self.calls)

    def concatenation(self) -> Node:
        first = self.at
        self.depth += 1
        if self.depth > DEEPEST:
            self.fail(f"brackets are nested more than {DEEPEST} deep")
        parts = [self.element()]
        while self.take("."):
            parts.append(self.element())
        self.depth -= 1
        result = parts[0] if len(parts) == 1 else expression.joined(parts)
        if result.longest > LONGEST_VALUE:
            self.fail(f"this can have {result.longest:,} bytes; the limit is {LONGEST_VALUE:,}", first)
        return result

    def element(self) -> Node:
        at, token = self.at, self.tokens[self.at]
        self.at += 1
        if token in INPUTS:
            return INPUTS[token]
        if token in _hash_names():
            return self.hash_call(at, *_hash_names()[token])
        if token in TRANSFORMS:
            return self.transform(at, token)
        if token == "(":
            inner = self.concatenation()
            self.close()
            return inner
        if token.startswith(("'", '"')):
            return expression.string(self.string(at))
        if token.isidentifier():
            self.fail(f"{token[:40]} is not known{_suggestion(token)}", at)
        self.fail("expected pass, salt, a string in quotes or a function", at)

    def open(self, at: int, calls: int = 1) -> Node:
        """Parse the bracket and the first argument of the function whose name is token `at`."""
        self.call_count += calls
        if self.call_count > MOST_CALLS:
            self.fail(f"there are more than {MOST_CALLS} calls of functions", at)
        if not self.take("("):
            self.fail(f"expected '(' after {self.tokens[at]}")
        return self.concatenation()

    def close(self) -> None:
        if not self.take(")"):
            self.fail("expected '.' or ')'")

    def number(self, what: str, least: int, most: int) -> int:
        token = self.tokens[self.at]
        if not (token.isascii() and token.removeprefix("-").isdigit()):
            self.fail("expected a number")
        if not least <= int(token) <= most:
            self.fail(f"{what} must be from {least:,} to {most:,}")
        self.at += 1
        return int(token)

    def string(self, at: int) -> bytes:
        def unescape(match: re.Match[bytes]) -> bytes:
            if match[1]:
                return bytes([int(match[1], 16)])
            if match[2] not in ESCAPES:
                self.fail(r"""a backslash must begin one of \\ \" \' \n \r \t \0 \xHH""", at)
            return ESCAPES[match[2]]

        token = self.tokens[at]
        if len(token) == 1:
            self.fail("this quote is never closed", at)
        try:
            text = token[1:-1].encode(errors="surrogateescape")
        except UnicodeEncodeError:
            self.fail("this string is not Unicode text", at)
        return text if token[0] == "'" else re.sub(rb"(?s)\\(?:x([0-9A-Fa-f]{2})|(.))", unescape, text)

    def hash_call(self, at: int, op: str, function: str, output: str) -> Node:
        rounds = 1
        if self.take("^"):
            if op == "hmac":
                self.fail("an HMAC can't be repeated with ^", self.at - 1)
            rounds = self.number("the number of rounds", 1, MOST_ROUNDS)
            self.rounds += rounds
            if self.rounds > MOST_ROUNDS:
                self.fail(f"there are more than {MOST_ROUNDS:,} rounds in all", self.at - 1)
        args = [self.open(at, min(rounds, UNROLLED_ROUNDS))]
        if op == "hmac":
            if not self.take(","):
                self.fail(f"expected ',': write {self.tokens[at]}(key, message)")
            args.append(self.concatenation())
        self.close()
        self.calls.append(expression.call(op, tuple(args), (function,)))
        if rounds > UNROLLED_ROUNDS:
            self.calls.append(expression.call("repeat", (self.calls[-1],), (function, output, rounds - 1)))
        else:
            for _ in range(rounds - 1):
                self.calls.append(expression.call(op, (written(self.calls[-1], output),), (function,)))
        return written(self.calls[-1], output)

    def transform(self, at: int, op: str) -> Node:
        usage, fewest, most, signed = TRANSFORMS[op]
        arg, numbers = self.open(at), list[int]()
        while len(numbers) < most and self.take(","):
            numbers.append(self.number("the number", -LARGEST_NUMBER * (len(numbers) < signed), LARGEST_NUMBER))
        if len(numbers) < fewest or self.tokens[self.at] == ",":
            self.fail(f"write {usage}")
        self.close()
        if op == "utf16le" and arg.content == BINARY:
            self.fail("utf16le takes text, and a raw digest is none", at)
        if op == "trunc" or (op == "cut" and not numbers):
            return transformed("cut", arg, (0, *numbers))
        return transformed(op, arg, tuple(numbers))


def _suggestion(name: str) -> str:
    """Return the end of the message about an unknown name."""
    import difflib

    if close := difflib.get_close_matches(name.lower(), [*INPUTS, *TRANSFORMS, *_hash_names()], 1):
        return f"; did you mean {close[0]}?"
    return f". The hash functions are {', '.join(HASH_FUNCTIONS)}"
