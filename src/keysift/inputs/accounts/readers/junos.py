"""Reads the passwords in a Junos configuration, whether it is shown with braces or as `set` commands."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from ....errors import InputError
from .. import reversible
from ..account import Account, Item, Secret, Status
from ..document import DocumentReader
from ..fields import absence

SIGN = re.compile(
    rb"\s*+(?:set (?:groups \S++ )?system (?:root-authentication|login user) |set .* \"\$9\$[^$]++$"
    rb"|encrypted-password \S.*;|[\w -]++ \"\$9\$[^$]++$|root-authentication \{)"
)
TOKEN = rb'"(?:\\.|[^"\\])*+"|/\* SECRET-DATA \*/|#.*|/\*.*|[{};]|[^\s{};"]++'
MARKS = (b"inactive:", b"protect:", b"replace:")
ADMINISTRATIVE_CLASSES = (b"super-user", b"superuser")
DEEPEST = 100  # words in a statement's path

Path = tuple[bytes, ...]


class Statement(NamedTuple):
    """One line, with the words of all the braces around it."""

    row: int
    path: Path
    line: bytes


class JunosReader(DocumentReader):
    """Yields root, the users that have a password, and every secret that is stored reversibly."""

    def fits(self) -> bool:
        return any(map(SIGN.match, self.source.sample))

    def read(self) -> Iterator[Item]:
        self._inactive: set[Path] = set()
        facts: dict[Path, bytes] = {}  # the class and full name of each user
        secrets = []
        for statement in self._statements():
            *setting, value = statement.path or (b"",)
            if setting[-1:] == [b"encrypted-password"] or value.startswith((b"$9$", b"$8$")):
                secrets.append(statement)
            elif setting[-1:] in ([b"class"], [b"full-name"]):
                facts[tuple(setting)] = value
            else:
                yield from self.other_line(statement.row, statement.line)
        for row, path, _ in secrets:
            account = self._account(path, facts)
            if any(path[:length] in self._inactive for length in range(1, len(path) + 1)):
                account.status |= Status.DISABLED
            account.place = self.source.place(row)
            yield account

    def _account(self, path: Path, facts: dict[Path, bytes]) -> Account:
        secrets, setting = [self._secret(path[-1])], path[:-1]
        if setting[-2:] == (b"root-authentication", b"encrypted-password"):
            return Account(b"root", secrets, Status.PRIVILEGED)
        if setting[-4:-3] == (b"user",) and setting[-2:] == (b"authentication", b"encrypted-password"):
            user = setting[:-2]
            is_privileged = facts.get((*user, b"class")) in ADMINISTRATIVE_CLASSES
            attributes = [(b"fullname", facts.get((*user, b"full-name"), b""))]
            return Account(user[-1], secrets, Status.PRIVILEGED * is_privileged, attributes)
        return Account(b" ".join(setting), secrets)

    def _secret(self, value: bytes) -> Secret:
        if value.startswith(b"$9$"):
            return reversible.junos_type9(value)
        if value.startswith(b"$8$"):
            return "a Junos $8$ secret, which is encrypted with the master password"
        if value.startswith(b"/*"):
            return "the configuration hides the password. Export it as a user who has the permission `secret`"
        return absence(value) or self.recogniser.read(value, sure=True)

    def _statements(self) -> Iterator[Statement]:
        """Yield the statements, and note the paths that are inactive."""
        around: list[Path] = [()]
        for row, line in self.lines():
            tokens = [each for each in re.findall(TOKEN, line) if not re.match(rb"#|/\*(?! SECRET-DATA)", each)]
            if tokens[:1] == [b"deactivate"]:
                self._inactive.add(tuple(map(_unquoted, tokens[1:])))
            elif tokens[:1] == [b"set"] and tokens[-1] not in (b";", b"{"):
                yield Statement(row, tuple(map(_unquoted, tokens[1:][-DEEPEST:])), line)
            elif tokens and tokens[-1] not in (b";", b"{", b"}"):
                yield Statement(row, (), line)
            else:
                yield from (Statement(row, path, line) for path in self._in_braces(tokens, around))

    def _in_braces(self, tokens: list[bytes], around: list[Path]) -> Iterator[Path]:
        """Yield the paths of a line's statements. `around` has those of the open braces."""
        words: list[bytes] = []
        for token in tokens:
            if token not in (b";", b"{", b"}"):
                words.append(token)
                continue
            path = (*around[-1], *(_unquoted(word) for word in words[-DEEPEST:] if word not in MARKS))
            if b"inactive:" in words:
                self._inactive.add(path)
            if token == b"{":
                around.append(path)
            elif token == b";":
                yield path
            elif len(around) > 1:
                around.pop()
            if len(around[-1]) > DEEPEST:
                raise InputError(f"{self.source.name}: its braces are nested deeper than Junos nests them")
            words = []


def _unquoted(word: bytes) -> bytes:
    return re.sub(rb"\\(.)", rb"\1", word[1:-1]) if word.startswith(b'"') else word


READER = JunosReader
