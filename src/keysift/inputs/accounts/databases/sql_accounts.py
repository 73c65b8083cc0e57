"""Reads a server's own accounts from `CREATE ROLE`, `CREATE USER`, `ALTER` and `GRANT`."""

from __future__ import annotations

import itertools
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ..account import Absence, Account, Cleartext, Secret, Status
from ..products.servers import has_passed, mysql_secrets
from ..recogniser import HashRecogniser
from .sql_tokens import END, Cursor, Kind, Token, between_commas

ABOUT_ACCOUNTS = re.compile(
    rb"(CREATE|ALTER)\s++(?:OR\s++REPLACE\s++|/\*[^*]*+\*/\s*+)?(ROLE|USER)"
    rb"\s++(?!MAPPING\s++(?:FOR|IF)\b)(?:IF\s++(?:NOT\s++)?EXISTS\s++)?"
    rb"|(GRANT)\s++",
    re.IGNORECASE,
)
ONLY_GRANTS = "the file has the account's rights, but not its password; add what SHOW CREATE USER prints"
POSTGRES_HASH = re.compile(rb"md5[0-9a-f]{32}|SCRAM-SHA-256\$.*")  # any other text is the password itself
POSTGRES_OPTIONS = {  # the bit that each one is about, and whether it sets it
    b"LOGIN": (Status.DISABLED, False),
    b"NOLOGIN": (Status.DISABLED, True),
    b"SUPERUSER": (Status.PRIVILEGED, True),
    b"NOSUPERUSER": (Status.PRIVILEGED, False),
}


@dataclass(slots=True)
class Role:
    """An account, as the statements so far leave it."""

    line: int
    secrets: Sequence[Secret] = ()  # none if no statement has defined it as an account
    has_host: bool = False
    is_group: bool = False  # of rights, as MySQL's roles are
    status: int = 0
    has_lapsed: bool = False
    member_of: tuple[bytes, ...] = ()

    def set(self, bit: Status, value: bool) -> None:
        self.status = self.status | int(bit) if value else self.status & ~int(bit)


class ServerAccounts:
    """The accounts of PostgreSQL, MySQL or MariaDB. Later statements change what earlier ones said."""

    def __init__(self, dialect: str, recogniser: HashRecogniser) -> None:
        self._is_mysql, self._recogniser = dialect == "mysql", recogniser
        self._roles: dict[bytes, Role] = {}

    def add(self, head: re.Match[bytes], tokens: Sequence[Token], line: int) -> None:
        """Take in one statement: what `ABOUT_ACCOUNTS` matched, and the rest."""
        is_new, is_user = (head[1] or b"").upper() == b"CREATE", (head[2] or b"").upper() == b"USER"
        if head[3]:
            self._grant(tokens, line)
        elif not self._is_mysql:
            self._postgres_role(Cursor(tokens), line, is_new=is_new, is_user=is_user)
        elif is_user:
            self._mysql_users(tokens, line, is_new=is_new)
        else:
            for part in between_commas(tokens):
                self._role(self._name(Cursor(part)), line).is_group = True

    def __iter__(self) -> Iterator[tuple[int, Account]]:
        privileged = self._privileged()
        for name, role in sorted(self._roles.items(), key=lambda pair: pair[1].line):
            if secrets := role.secrets or [ONLY_GRANTS] * (role.has_host and not role.is_group):
                status = role.status | Status.DISABLED * role.has_lapsed | Status.PRIVILEGED * (name in privileged)
                yield role.line, Account(name, secrets, status, [(b"memberOf", each) for each in role.member_of])

    def _privileged(self) -> set[bytes]:
        """Return the superusers, and all who may take on the role of one."""
        members = defaultdict(list)
        for name, role in self._roles.items():
            for parent in role.member_of:
                members[parent].append(name)
        names = [name for name, role in self._roles.items() if role.status & Status.PRIVILEGED]
        for name in names:
            names += members.pop(name, ())
        return set(names)

    def _name(self, cursor: Cursor) -> bytes:
        """Read a role's name, or MySQL's `user@host`. There, a name alone stands for `name@%`."""
        token = cursor.take()
        if not self._is_mysql:
            return token.text.lower() if token.kind is Kind.WORD else token.text
        return token.text + b"@" + (cursor.take().text if cursor.skip(b"@") else b"%")

    def _role(self, name: bytes, line: int) -> Role:
        return self._roles.setdefault(name, Role(line))

    def _postgres_role(self, cursor: Cursor, line: int, *, is_new: bool, is_user: bool) -> None:
        name = self._name(cursor)
        if cursor.peek().word in (b"SET", b"RESET", b"RENAME") or cursor.skip(b"IN", b"DATABASE"):
            return
        role = self._role(name, line)
        role.secrets = role.secrets or [Absence.NOT_STORED]
        if is_new:
            role.set(Status.DISABLED, not is_user)
        for (_, _, word), following in itertools.pairwise([*cursor.rest(), END]):
            if word in POSTGRES_OPTIONS:
                role.set(*POSTGRES_OPTIONS[word])
            elif word == b"PASSWORD":
                role.secrets, role.line = [self._postgres_secret(following, name)], line
            elif word == b"UNTIL":
                role.has_lapsed = bool(has_passed(following.text))

    def _postgres_secret(self, token: Token, name: bytes) -> Secret:
        if token.word == b"NULL" or not token.text:
            return Absence.NOT_STORED
        if token.kind is not Kind.STRING:
            return "the password is not a quoted text"
        if POSTGRES_HASH.fullmatch(token.text):
            return self._recogniser.read(token.text, account=name)
        return Cleartext(token.text)

    def _mysql_users(self, tokens: Sequence[Token], line: int, *, is_new: bool) -> list[Role]:
        """Read a list of accounts, each with any ways to log in. The options after the last are for all."""
        roles = []
        for part in between_commas(tokens):
            roles.append(role := self._role(self._name(cursor := Cursor(part)), line))
            role.has_host |= len(part) > 1 and part[1].word == b"@"
            if cursor.skip(b"IDENTIFIED"):
                if (secrets := self._mysql_secrets(cursor)) != role.secrets:
                    role.secrets, role.line = secrets, line
            elif is_new:
                role.secrets = role.secrets or [Absence.NO_PASSWORD]
            words = [token.word for token in cursor.rest()]
            if b"LOCK" in words or b"UNLOCK" in words:
                for each in roles:
                    each.set(Status.LOCKED, b"LOCK" in words)
            if b"ROLE" in words or b"REQUIRE" in words:  # commas that follow separate something else
                break
        return roles

    def _mysql_secrets(self, cursor: Cursor) -> Sequence[Secret]:
        """Read what follows `IDENTIFIED`."""
        ways, readable = [], list[Secret]()
        has_plugin = cursor.skip(b"WITH") or cursor.skip(b"VIA")
        while True:
            plugin = cursor.take().text if has_plugin else b""
            if cursor.skip(b"BY", b"RANDOM"):
                readable.append("the server chooses the password, which the dump doesn't hold")
            elif cursor.skip(b"BY", b"PASSWORD"):
                ways.append((plugin, cursor.take().text))
            elif cursor.skip(b"BY") or any(cursor.skip(word, b"PASSWORD", b"(") for word in (b"USING", b"AS")):
                readable.append(Cleartext(text) if (text := cursor.take().text) else Absence.NO_PASSWORD)
                cursor.skip(b")")
            else:
                ways.append((plugin, cursor.take().text if cursor.skip(b"AS") or cursor.skip(b"USING") else b""))
            if not cursor.skip(b"OR"):
                break
        stored = mysql_secrets(ways, self._recogniser)
        return [*readable, *(each for each in stored if not (readable and isinstance(each, Absence)))]

    def _grant(self, tokens: Sequence[Token], line: int) -> None:
        words = [token.word for token in tokens]
        if b"TO" not in words:
            return
        place = words.index(b"TO")
        given, grantees = words[:place], tokens[place + 1 :]
        if b"ON" not in given:
            parents = tuple(self._name(Cursor(part)) for part in between_commas(tokens[:place]))
            for part in between_commas(grantees):
                self._role(self._name(Cursor(part)), line).member_of += parents
        elif self._is_mysql:
            is_super = given[-3:] == [b"*", b".", b"*"] and (b"ALL" in given or b"SUPER" in given)
            for role in self._mysql_users(grantees, line, is_new=False):
                role.status |= Status.PRIVILEGED * is_super
