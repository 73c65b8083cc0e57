"""Reads the stanzas of AIX's /etc/security/passwd, and those of /etc/security/user, which describe the accounts."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator

from ..account import Absence, Account, Item, Status
from ..document import DocumentReader
from ..fields import absence

HEADING = re.compile(rb"([^\s:*][^\s:]*+):\s*+$")
SETTING = re.compile(rb"\s*+(\w++) *+=[ \t]*+(.*)")
STATES = (b"admin", b"account_locked")
SIGNS = (b"password", b"lastupdate", *STATES)

Stanza = dict[bytes, tuple[int, bytes]]  # each setting's line and value


class AixReader(DocumentReader):
    """Yields an account for each stanza, at the line of its password."""

    is_directory = True

    def fits(self) -> bool:
        pairs = itertools.pairwise(filter(None, self.source.sample))
        settings = (SETTING.match(line) for above, line in pairs if HEADING.match(above))
        return any(setting and setting[1] in SIGNS for setting in settings)

    def read(self) -> Iterator[Item]:
        name, start = b"", 0
        stanza: Stanza = {}
        defaults: Stanza = {}
        for row, line in itertools.chain(self.lines(), [(0, b"end:")]):
            if heading := HEADING.match(line):
                if name == b"default" and b"password" not in stanza:
                    defaults = stanza
                elif name or b"password" in stanza:
                    yield self._account(name, defaults | stanza, start)
                name, start, stanza = heading[1], row, {}
            elif (setting := SETTING.match(line)) and setting[1] not in stanza:
                stanza[setting[1]] = row, setting[2].strip()
            elif not line.startswith(b"*"):
                yield from self.other_line(row, line)

    def _account(self, name: bytes, stanza: Stanza, start: int) -> Account:
        values = {key: value for key, (_, value) in stanza.items()}
        attributes = [(key, value) for key, value in values.items() if key in STATES]
        if b"lastupdate" in values:
            attributes.append((b"pwdlastset", values[b"lastupdate"]))
        if b"ADMCHG" in values.get(b"flags", b""):
            attributes.append((b"mustchangepassword", b"true"))
        if b"maxage" in values:
            attributes.append((b"passwordneverexpires", b"%d" % (values[b"maxage"] == b"0")))
        row, field = stanza.get(b"password", (start, None))
        secret = Absence.NOT_STORED if field is None else absence(field) or self.recogniser.read(field, sure=True)
        return Account(name, [secret], Status.PRIVILEGED * (name == b"root"), attributes, place=self.source.place(row))


READER = AixReader
