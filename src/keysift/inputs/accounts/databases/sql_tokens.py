"""Splits a statement into words, names and values, with sqlglot's tokeniser for its dialect."""

from __future__ import annotations

import enum
import functools
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from sqlglot import Dialect, TokenType
from sqlglot.errors import TokenError

from .stored import encoded

STRINGS = {
    *(TokenType.STRING, TokenType.NATIONAL_STRING, TokenType.BYTE_STRING),
    *(TokenType.HEREDOC_STRING, TokenType.RAW_STRING, TokenType.UNICODE_STRING),
}
PLAIN_TOKEN = re.compile(rb"([A-Za-z_]\w*+(?![$'\x80-\xff])|\*\.\*|@(?=[`']))|'([^'\\]*+)'(?!')|`([^`\\]++)`(?!`)")
PLAIN = re.compile(rb"(?: ?+(?:%b))*+" % re.sub(rb"\((?!\?)", b"(?:", PLAIN_TOKEN.pattern))  # nothing is escaped
BYTEA = re.compile(rb"\\x((?:[0-9a-f]{2})*+)")


class BadStatement(ValueError):
    """A statement that is not as any dump writes it. The message quotes nothing of it."""


class Kind(enum.Enum):
    """What a token is."""

    WORD = enum.auto()  # a keyword, a mark, a number, or a name without quotes
    NAME = enum.auto()  # in quotes
    STRING = enum.auto()


class Token(NamedTuple):
    """One token, without its quotes and escapes."""

    kind: Kind
    text: bytes
    word: bytes = b""  # a word's text in capitals


END = Token(Kind.WORD, b"")


class Tokeniser:
    """Tokenises the statements of one dialect."""

    def __init__(self, dialect: str) -> None:
        self.dialect, self._tokeniser = dialect, Dialect.get_or_raise(dialect).tokenizer()

    def __call__(self, text: bytes) -> list[Token]:
        """Return the tokens. A text of plain words and strings, as most about accounts are, takes a shortcut."""
        if not PLAIN.fullmatch(text):
            return self.by_library(text)
        tokens: list[Token] = []
        for word, string, name in PLAIN_TOKEN.findall(text):
            tokens += _words(word) if word else [Token(Kind.NAME, name) if name else Token(Kind.STRING, string)]
        return tokens

    def by_library(self, text: bytes) -> list[Token]:
        try:  # After a bracket, sqlglot takes no word for a command whose arguments it leaves alone.
            found = self._tokeniser.tokenize("(" + text.decode(errors="surrogateescape"))[1:]
            return [each for token in found for each in self._tokens(token.token_type, encoded(token.text))]
        except (TokenError, ValueError):
            raise BadStatement("a quoted text or a number is damaged") from None

    def _tokens(self, kind: TokenType, text: bytes) -> list[Token]:
        if kind in STRINGS:
            return [Token(Kind.STRING, from_bytea(text) if self.dialect == "postgres" else text)]
        if kind is TokenType.HEX_STRING:
            return [Token(Kind.STRING, bytes.fromhex(text.decode().zfill(len(text) + len(text) % 2)))]
        if kind is TokenType.IDENTIFIER:
            return [Token(Kind.NAME, text)]
        return list(_words(text))


@functools.lru_cache(maxsize=256)
def _words(text: bytes) -> tuple[Token, ...]:
    """Return the words of a keyword such as `PRIMARY KEY`, or the three marks of `*.*`."""
    words = [b"*", b".", b"*"] if text == b"*.*" else text.split()
    return tuple(Token(Kind.WORD, word, word.upper()) for word in words)


def from_bytea(value: bytes) -> bytes:
    """Return the bytes that PostgreSQL writes as `\\x` and hex digits. Any other value stays as it is."""
    found = BYTEA.fullmatch(value)
    return bytes.fromhex(found[1].decode()) if found else value


def between_commas(tokens: Sequence[Token]) -> Iterator[Sequence[Token]]:
    """Yield the parts of a list, up to the bracket that closes it. Commas in inner brackets don't count."""
    depth = start = 0
    for place, token in enumerate(tokens):
        depth += (token.word in (b"(", b"[")) - (token.word in (b")", b"]"))
        if depth < 0 or (token.word == b"," and not depth):
            yield tokens[start:place]
            start = place + 1
            if depth < 0:
                return
    yield tokens[start:]


class Cursor:
    """Goes through a statement's tokens."""

    def __init__(self, tokens: Sequence[Token]) -> None:
        self._tokens, self._place = tokens, 0

    def __bool__(self) -> bool:
        return self._place < len(self._tokens)

    def peek(self) -> Token:
        return self._tokens[self._place] if self else END

    def take(self) -> Token:
        token = self.peek()
        self._place += 1
        return token

    def skip(self, *words: bytes) -> bool:
        """Pass over these words, if they come next."""
        following = self._tokens[self._place : self._place + len(words)]
        if is_there := tuple(token.word for token in following) == words:
            self._place += len(words)
        return is_there

    def rest(self) -> Sequence[Token]:
        return self._tokens[self._place :]
