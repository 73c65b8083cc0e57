"""Turns the text of rules into their code."""

from __future__ import annotations

import re
from collections.abc import Sequence

import numpy as np

from ...native.strings import Strings, padded
from .functions import NUMBERS
from .host import HOST_FUNCTIONS, SAVED
from .rare_functions import ALL_FUNCTIONS, CLASSES

MOST_FUNCTIONS = 31
POSITIONS = b"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ"
KINDS = {each.letter: each.arguments for each in ALL_FUNCTIONS}
KINDS |= {letter: kinds for letter, (kinds, _) in HOST_FUNCTIONS.items()}
ALL_NUMBERS = {letter: number for number, letter in enumerate(KINDS)}
END, NOTHING, BAD = 0xFF, 0xFE, 0xFD  # numbers that no function has: for an LF, for `:`, and for a mistake

_BYTE = rb"(?:\\x[0-9a-fA-F]{2}|.)"
_CHARACTER = rb"[\xc2-\xdf][\x80-\xbf]|[\xe0-\xef][\x80-\xbf]{2}|[\xf0-\xf4][\x80-\xbf]{3}"
_ARGUMENTS = {"N": rb".", "X": _BYTE, "C": rb"\?."}


def _pattern(prefix: str, kinds: str) -> bytes:
    """Return a regular expression for the functions that have this prefix and these kinds of arguments."""
    letters = "".join(name[-1] for name in KINDS if KINDS[name] == kinds and name[:-1] == prefix)
    return b"%b[%b]%b" % (prefix.encode(), re.escape(letters).encode(), b"".join(_ARGUMENTS[kind] for kind in kinds))


_SHAPES = sorted({(name[:-1], kinds) for name, kinds in KINDS.items() if kinds and len(name) <= 2})
_TOKEN = re.compile(b"|".join([rb"[$^](?:%s)" % _CHARACTER, *(_pattern(*shape) for shape in _SHAPES), rb"[^ ]"]))


class BadRule(ValueError):
    """A rule that can't be parsed. The message is the cause."""


def _shown(text: bytes) -> str:
    printable = text.decode("latin-1").isprintable()
    return "'" + text.decode(errors="backslashreplace") + "'" if printable else repr(text)[1:]


def _code(token: bytes, host: bool) -> int:
    """Return the code of one function with its arguments."""
    size = 2 if token.startswith(b"~") else 1
    letter, rest = token[:size].decode("latin-1"), token[size:]
    if letter == "~":
        raise BadRule("'~' must begin a function of a class, such as ~s?d_, ~@?s or ~e?s")
    if letter in "\n:E":
        return {"\n": END, ":": NOTHING, "E": NUMBERS["e"] | ord(" ") << 8}[letter]
    if letter not in KINDS:
        hint = "; a character of several bytes can follow only $ and ^" if token[0] >= 0x80 else ""
        raise BadRule(f"{_shown(token)} is no function{hint}")
    if letter in HOST_FUNCTIONS and not host:
        raise BadRule(f"'{letter}' works only with -j and -k")
    kinds = KINDS[letter]
    if kinds and not rest:
        raise BadRule(f"'{letter}' needs {len(kinds)} argument{'s' * (len(kinds) > 1)}")
    if letter in "$^" and len(rest) > 1 and rest[0] >= 0x80:
        try:
            return NUMBERS[f"{letter} character"] | ord(rest.decode()) << 8
        except UnicodeDecodeError:
            raise BadRule(f"{_shown(rest)} is not a character in UTF-8") from None
    arguments = []
    texts = re.match(b"".join(b"(%b)" % _ARGUMENTS[kind] for kind in kinds), rest)
    assert texts is not None
    for kind, text in zip(kinds, texts.groups(), strict=True):
        if kind == "C":
            if chr(text[1]) not in CLASSES:
                raise BadRule(f"{_shown(text)} is no class; they are {' '.join('?' + name for name in CLASSES)}")
            arguments.append(text[1])
        elif kind == "X":
            arguments.append(int(text[2:], 16) if text[1:] else text[0])
        elif text == b"p" and host:
            arguments.append(SAVED)
        elif text in POSITIONS:
            arguments.append(POSITIONS.index(text))
        else:
            raise BadRule(f"in {_shown(token)}, {_shown(text)} is no position; they are 0-9 and A-Z")
    return int.from_bytes(bytes([ALL_NUMBERS[letter], *arguments]), "little")


def parse_rule(text: bytes, *, host: bool = False) -> bytes:
    """Return a rule's code. With `host`, the functions that only `-j` and `-k` have are allowed."""
    if b"\n" in text:
        raise BadRule("a rule is one line")
    codes, matched = [], False
    for token in _TOKEN.findall(text):
        codes.append(_code(token, host))
        token = token.removeprefix(b"~")
        arguments = zip(KINDS.get(chr(token[0]), ""), token[1:], strict=False)
        if not matched and ("N", ord("p")) in arguments:
            raise BadRule("the position 'p' needs a '/' or '%' before it")
        matched |= token[0] in b"/%"
    if len(codes) > MOST_FUNCTIONS:
        raise BadRule(f"it has {len(codes)} functions; a rule can have {MOST_FUNCTIONS}")
    return np.array([code for code in codes if code != NOTHING], "<u4").tobytes()


def convert_rule(text: bytes, encoding: str) -> bytes:
    """Return the rule with its characters as bytes of this encoding. A rule that isn't UTF-8 is bytes already."""

    def single_byte(letter: str) -> str:
        data = letter.encode(encoding)
        return f"\\x{data[0]:02x}" if len(data) == 1 and not letter.isascii() else letter

    def byte_by_byte(token: re.Match[bytes]) -> bytes:
        function, letter = token[0][:1], token[0][1:]
        if function not in b"$^" or not re.fullmatch(_CHARACTER, letter):
            return token[0]
        data = letter.decode().encode(encoding)
        return b"".join(b"%b\\x%02x" % (function, byte) for byte in (data if function == b"$" else data[::-1]))

    if encoding == "utf-8" or text.isascii():
        return text
    try:
        return _TOKEN.sub(byte_by_byte, "".join(map(single_byte, text.decode())).encode())
    except UnicodeDecodeError:
        return text
    except UnicodeEncodeError as error:
        raise BadRule(f"--encoding-to {encoding} has no {error.object[error.start]!r}") from None


class _Codes(dict[bytes, int]):
    """A cache of each token's code, in which a mistake is BAD."""

    def __missing__(self, token: bytes) -> int:
        try:
            self[token] = _code(token, host=False)
        except BadRule:
            self[token] = BAD
        return self[token]


def parse_rules(lines: Sequence[bytes]) -> tuple[Strings, list[int]]:
    """Return the code of the good rules, and the places of the others. `parse_rule` tells their faults."""
    tokens = _TOKEN.findall(b"\n".join([*lines, b""]))
    codes = np.fromiter(map(_Codes().__getitem__, tokens), "<u4", len(tokens))
    ends = codes == END
    line_of = np.cumsum(ends) - ends
    bad = np.bincount(line_of[~ends], minlength=len(lines)) > MOST_FUNCTIONS
    bad[line_of[codes == BAD]] = True
    kept = ~ends & (codes != NOTHING) & ~bad[line_of]
    lengths = 4 * np.bincount(line_of[kept], minlength=len(lines))[~bad]
    rules = Strings(padded(codes[kept].tobytes()), np.cumsum(lengths) - lengths, lengths.astype(np.int32))
    return rules, np.flatnonzero(bad).tolist()
