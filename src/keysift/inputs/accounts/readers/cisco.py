"""Reads the passwords in a configuration of Cisco's IOS, IOS XE, IOS XR, NX-OS or ASA."""

from __future__ import annotations

import base64
import re
from collections.abc import Iterator

from ....native.hash_lines import find
from .. import reversible
from ..account import Absence, Account, Cleartext, Item, Secret, Status
from ..document import DocumentReader

SIGN = re.compile(
    rb" {0,4}(?:enable (?:secret|password) \S|username \S++ (?:\S++ ){0,8}?(?:secret|password) (?:\d\d? \S|\$\d"
    rb"|\S++ (?:encrypted|pbkdf2|privilege))|(?:password [07]|secret (?:[589]|10)) \S++ *$"
    rb"|(?:no )?service password-encryption|line (?:vty|con) \d)"
)
_SECRET = rb"(?P<word>secret|password) +(?:level (?P<level>\d\d?) +)?(?:(?P<type>\d\d?) +)?(?P<rest>\S.*)"
ENABLE = rb"enable (?:algorithm-type \S+ )?" + _SECRET
USER = rb"user-?name +(?P<name>\S++)(?P<options>(?: +\S++){0,12}?)(?: +(?:%b|(?P<open>nopassword)\b.*))?$" % _SECRET
ASA_LOGIN = rb"passwd (?P<rest>\S+ (?:encrypted|pbkdf2))$"
# What ASA and NX-OS write after a password. To IOS, the rest of the line is the password.
AFTER_PASSWORD = rb"(?: +(?:(?:nt-)?encrypted|pbkdf2|mschap|(?:privilege|level) \d\d?|(?:role|expire) \S+))+$"
ADMINISTRATIVE = rb"\b(?:(?:privilege|level) 15|role (?:network|vdc)-admin|group root-(?:system|lr))\b"
# The secret of a neighbour, a server or a key chain, which has no account of its own.
SHARED = (
    rb"(?P<name>(?:\S++ ){0,12}?(?:\S*key|key-string|password|md5)) (?:(?P<type>[07]) (?P<rest>\S++)"
    rb"(?<!\bmd5)(?<!\bhmac-sha-256)|(?P<ntp>\d\d(?:[0-9A-F]{2}){2,}) 7$)"
)
SERVER_KEY = rb"(?P<name>(?:tacacs|radius)-server (?:\S++ ){0,12}?key) (?P<rest>\S++)$"
BANNER = rb"banner \S+ +(\^C|[^\w\s])(.*)"
HIDDEN = rb"\*{3,}|<[\w -]+>"


class CiscoReader(DocumentReader):
    """Yields the users, the enable secrets, the lines' passwords, and the shared keys that are readable."""

    def fits(self) -> bool:
        """Look for a command that only Cisco has. A user's command alone may be the header of a table."""
        sample = self.source.sample
        has_host = any(line.startswith(b"hostname ") for line in sample)
        return any(map(SIGN.match, sample)) or (has_host and any(line.startswith(b"username ") for line in sample))

    def read(self) -> Iterator[Item]:
        self._has_enable_secret = bool((find(self.source.lines, b"enable secret ") >= 0).any())
        for block in self._blocks():
            heading = block[0][1].strip()
            is_privileged = any(re.search(ADMINISTRATIVE, line) for _, line in block)
            for row, line in block:
                account = self._account(line.strip(), heading if row > block[0][0] else b"", is_privileged)
                if account is None:
                    yield from self.other_line(row, line)
                else:
                    account.place = self.source.place(row)
                    yield account

    def _blocks(self) -> Iterator[list[tuple[int, bytes]]]:
        """Yield each command with those that are indented below it. A banner's prose is left out."""
        block: list[tuple[int, bytes]] = []
        depth, banner_end = 0, b""
        for row, line in self.lines():
            text = line.lstrip()
            if banner_end:
                banner_end = b"" if banner_end in line else banner_end
                if not re.search(rb"(?:secret|password) \d\d? \S{8}|\S{16} (?:encrypted|pbkdf2)", line):
                    continue
            elif text.startswith(b"banner ") and (banner := re.match(BANNER, text)):
                banner_end = b"" if banner[1] in banner[2] else banner[1]
            if not text or text.startswith((b"!", b": ", b"banner ", b"description ", b"remark ", b"no ")):
                continue
            if block and len(line) - len(text) <= depth:
                yield block
                block = []
            depth = depth if block else len(line) - len(text)
            block.append((row, line))
        yield from filter(None, [block])

    def _account(self, text: bytes, heading: bytes, is_privileged: bool) -> Account | None:
        """Return the account of one command, which stands below `heading`, if it has a password."""
        if not re.search(rb"secret|passw|key|md5", text):
            return None
        if match := re.match(ENABLE, text):
            level = re.search(rb"\blevel (\d\d?)\b", text)
            name = b"enable password" if match["word"] == b"password" and self._has_enable_secret else b"enable"
            if level and level[1] != b"15":
                return Account(name + b" level " + level[1], [self._secret(match)])
            return Account(name, [self._secret(match)], Status.PRIVILEGED)
        if (match := re.match(USER, text)) and (match["rest"] or match["open"]):
            secret = Absence.NO_PASSWORD if match["open"] else self._secret(match, match["name"])
            return Account(match["name"], [secret], Status.PRIVILEGED * bool(re.search(ADMINISTRATIVE, text)))
        if match := re.match(ASA_LOGIN, text):
            return Account(b"passwd", [self._secret(match)])
        if (user := re.match(rb"user-?name +(\S+)", heading)) or heading.startswith(b"line "):
            match = re.match(_SECRET, text)
            name = user[1] if user else heading
            return match and Account(name, [self._secret(match)], Status.PRIVILEGED * is_privileged)
        return self._shared_key(text, heading)

    def _shared_key(self, text: bytes, heading: bytes) -> Account | None:
        if (match := re.match(SHARED, text) or re.match(SERVER_KEY, text)) is None:
            return None
        fields, is_named = match.groupdict(), heading and not re.search(rb"secret|passw|key [07] |community", heading)
        secret = reversible.cisco_type7(fields["ntp"]) if fields.get("ntp") else self._secret(match)
        return Account(heading + b" " + match["name"] if is_named else match["name"], [secret])

    def _secret(self, match: re.Match[bytes], user: bytes = b"") -> Secret:
        """Return what a command stores, by its type or by the word that follows it."""
        type_, rest = match.groupdict().get("type"), match["rest"]
        after = re.search(AFTER_PASSWORD, rest[:2000])
        value, marks = (rest[: after.start()], after[0].split()) if after else (rest, [])
        if value[:1] == value[-1:] == b'"' and len(value) > 2:  # NX-OS
            value = value[1:-1]
        if re.fullmatch(HIDDEN, value):
            return "the configuration hides the password. On an ASA, export it with: more system:running-config"
        if b"pbkdf2" in marks:
            return self.recogniser.read(value[1:].replace(b"$", b":") if value.startswith(b"$sha512$") else value)
        if b"nt-encrypted" in marks and re.fullmatch(rb"[+/0-9A-Za-z]{22}==", value):
            return self.recogniser.read(base64.b64decode(value).hex().encode(), name="ntlm")
        if b"encrypted" in marks or b"nt-encrypted" in marks:
            return self.recogniser.read(b"$dynamic_20$%b$%b" % (value, user) if user else b"$dynamic_19$" + value)
        if type_ == b"7":
            return reversible.cisco_type7(value)
        if type_ == b"6":
            return "a password of Cisco's type 6, which is encrypted with the device's own key"
        if type_ == b"0" or (type_ is None and not re.match(rb"\$\d\d?\$\S+\$", value)):
            return Cleartext(value)
        if value == b"!":
            return Absence.LOCKED
        return self.recogniser.read(b"$cisco4$" + value if type_ == b"4" else value, sure=True)


READER = CiscoReader
