"""Reads the accounts and groups of an LDAP directory that was exported as LDIF."""

from __future__ import annotations

import re
from collections.abc import Iterator

from .. import directory_entry, windows_values
from ..account import Absence, Account, Cleartext, Group, Hash, Item, NoAccount, Secret, text_of
from ..directory_entry import AES_KEYS, MARKS_OF_AN_ACCOUNT, Values, first
from ..fields import absence, cleartext
from ..ldif_syntax import Attribute, entries_of
from ..reader import Reader
from ..recogniser import BLANK_LM, NO_HASH

NAME_LINE = re.compile(rb"dn:(: *[A-Za-z0-9+/=]*$| *(?:<GUID=|[\w.-]+=))", re.IGNORECASE)
NAMES = (b"samaccountname", b"uid", b"cn", b"dn")  # the best first
MARKS_OF_A_PERSON = (b"userprincipalname", b"pwdlastset", b"primarygroupid", b"department", b"givenname", b"sn")

USER_PASSWORD = b"userpassword"
TEXT_HASHES = {USER_PASSWORD: None, b"sambantpassword": "ntlm", b"sambalmpassword": "lm"}
BINARY_NT_HASHES = (b"unicodepwd", b"ipanthash")
UNSUPPORTED = (b"authpassword", b"krbprincipalkey", b"krb5key", b"orclpassword", b"nspmpassword")
PASSWORDS = frozenset([*TEXT_HASHES, *BINARY_NT_HASHES, *UNSUPPORTED])
# Further forms of the same password, which only an audit reads. samba-tool makes those that are named virtual.
READABLE_UTF16 = (b"cleartextpassword", b"virtualcleartextutf16")
READABLE_UTF8 = b"virtualcleartextutf8"
OTHER_HASHES = (b"unixuserpassword", b"virtualssha", b"virtualcryptsha256", b"virtualcryptsha512")
BINARY_LM_HASH = b"dbcspwd"
AUDITED = PASSWORDS | {*READABLE_UTF16, READABLE_UTF8, *OTHER_HASHES, BINARY_LM_HASH}

TAGGED = rb"\{[\w.@-]{1,32}\}|!?\$[\w-]{1,16}[$,].{12}"
DATED_PASSWORD = rb"(?s)(\d{14}Z)(?:#[\d.]+#\d+#)?(.+)"  # in the history of OpenLDAP, or of 389 Directory Server
HASH_BYTES = 16
DAMAGED = "the password's base 64 is damaged, or it is in another file"


class LdifReader(Reader):
    """Yields an account for each password of an entry, at the line where that password begins."""

    is_directory = True

    def fits(self) -> bool:
        return any(map(NAME_LINE.match, self.source.sample))

    def read(self) -> Iterator[Item | Group]:
        self._passwords = AUDITED if self.source.for_audit else PASSWORDS
        self._has_passwords = any(line.partition(b":")[0].lower() in PASSWORDS for line in self.source.sample)
        for entry in entries_of(self.source.lines, frozenset(TEXT_HASHES)):
            values: Values = {}
            for _, name, value in entry:
                values.setdefault(name, []).append(value or b"")
            if b"objectsid" in values:
                values[b"objectsid"] = list(map(windows_values.sid_text, values[b"objectsid"]))
            if re.fullmatch(rb"[1-9]\d{0,2} [A-Za-z ]{1,60}", result := first(values, b"result")):
                self.notes.append(f"the search ended with '{text_of(result)}', so accounts may be missing")
            yield from self._read_entry(entry, values)

    def _read_entry(self, entry: list[Attribute], values: Values) -> Iterator[Item | Group]:
        name, start = first(values, *NAMES), self.source.place(entry[0][0])
        self.renames |= b"uid" in values and name != first(values, b"uid")
        secrets = [
            (line, kind, secret)
            for line, kind, value in entry
            if kind in self._passwords and (secret := self._secret(kind, value))
        ]
        if is_group := directory_entry.is_group(values):
            secrets = [each for each in secrets if not isinstance(each[2], Absence)]
        is_account = bool(secrets) or (not is_group and self._is_account(values))
        is_sure = secrets or not MARKS_OF_AN_ACCOUNT.isdisjoint(values)
        if b"dn" in values and (is_group or (not is_sure and b"memberof" in values)):
            yield directory_entry.group_of(values)
        if not is_account:
            return
        if self.source.for_audit:
            secrets += self._supplemental(entry, values)
            yield from directory_entry.earlier_accounts(name, self._history(values), start)
        attributes = directory_entry.attributes_of(values)
        for line, found in self._by_line(secrets or [(entry[0][0], b"", Absence.NOT_STORED)]).items():
            place = self.source.place(line)
            if isinstance(found, NoAccount):
                yield NoAccount(found.reason, place)
            else:
                yield Account(name, found, attributes=attributes, place=place)

    def _is_account(self, values: Values) -> bool:
        """Return whether an entry that has no password, and doesn't show that it is a group, is an account."""
        if not MARKS_OF_AN_ACCOUNT.isdisjoint(values):
            return True
        return b"samaccountname" in values and (not self._has_passwords or bool(first(values, *MARKS_OF_A_PERSON)))

    def _by_line(self, secrets: list[tuple[int, bytes, Secret]]) -> dict[int, list[Secret] | NoAccount]:
        """Sort an entry's secrets by line. To an audit, a readable password belongs to the first hash, if any."""
        usable = (Hash, Cleartext) if self.source.for_audit else (Hash,)
        read = {kind for _, kind, secret in secrets if isinstance(secret, usable)}
        hashes = [line for line, kind, secret in secrets if isinstance(secret, Hash) and TEXT_HASHES.get(kind) != "lm"]
        lines: dict[int, list[Secret] | NoAccount] = {}
        for line, kind, secret in secrets:
            if isinstance(secret, Cleartext) and self.source.for_audit:
                line = hashes[0] if hashes else next(at for at, _, each in secrets if isinstance(each, Cleartext))
            elif not isinstance(secret, Hash) and read and kind not in read:  # it is read in another scheme
                lines[line] = NoAccount(secret.reason if isinstance(secret, Cleartext) else secret)
                continue
            if isinstance(found := lines.setdefault(line, []), list):
                found.append(secret)
        return lines

    def _secret(self, kind: bytes, value: bytes | None) -> Secret | None:
        """Return what an attribute of this kind stores for a password, or None if it stores nothing."""
        if kind in UNSUPPORTED:
            return f"the attribute {kind.decode()} is not supported"
        if value is None:
            return DAMAGED
        if kind in READABLE_UTF16 or kind == READABLE_UTF8:
            return Cleartext(value if kind == READABLE_UTF8 else windows_values.from_utf16(value))
        if kind in BINARY_NT_HASHES or kind == BINARY_LM_HASH:
            return self._binary_hash(kind, value)
        if value.strip().lower() == BLANK_LM and kind != USER_PASSWORD:
            return None
        return self._text_secret(value, TEXT_HASHES.get(kind), may_be_clear=kind == USER_PASSWORD)

    def _binary_hash(self, kind: bytes, value: bytes) -> Secret | None:
        if (password := windows_values.quoted_password(value)) is not None:
            return Cleartext(password)
        if len(value) != HASH_BYTES:
            return f"the attribute {kind.decode()} is not an NT hash"
        digest = value.hex().encode()
        return (
            None
            if digest == BLANK_LM
            else self.recogniser.read(digest, name="lm" if kind == BINARY_LM_HASH else "ntlm")
        )

    def _text_secret(self, value: bytes, format_: str | None, *, may_be_clear: bool) -> Secret:
        text = value.strip()
        if found := cleartext(value) or absence(re.sub(rb"(?i)^\{crypt\}", b"", text)):
            return found
        if may_be_clear and self.source.for_audit and not re.match(TAGGED, text):
            return Cleartext(value)
        secret = self.recogniser.read(text, name=format_)
        return (
            "a password that is stored in the clear, or as a hash of no known format" if secret == NO_HASH else secret
        )

    def _supplemental(self, entry: list[Attribute], values: Values) -> Iterator[tuple[int, bytes, Secret]]:
        """Yield a password that is stored reversibly, and add to `values` whether there are AES keys."""
        for line, kind, value in entry if b"supplementalcredentials" in values else ():
            if kind == b"supplementalcredentials" and (found := windows_values.supplemental(value or b"")):
                values[AES_KEYS] = [b"%d" % found.has_aes_keys]
                if found.password is not None:
                    yield line, kind, Cleartext(found.password)

    def _history(self, values: Values) -> list[Secret]:
        """Return the entry's earlier passwords, the latest first."""
        if packed := values.get(b"ntpwdhistory"):
            history = re.findall(rb".{32}", packed[0].hex().encode())
            current = values.get(b"unicodepwd", [b""])[0].hex().encode()
            return directory_entry.earlier_nt_hashes(history, current, self.recogniser)
        texts = [*values.get(b"pwdhistory", ()), *values.get(b"passwordhistory", ())]
        if dated := [match.groups() for text in texts if (match := re.fullmatch(DATED_PASSWORD, text))]:
            latest_first = sorted(dated, key=lambda pair: pair[0])[::-1]
            return [self._text_secret(text, None, may_be_clear=True) for _, text in latest_first]
        if salted := first(values, b"sambapasswordhistory"):  # where the salt is zero, the NT hash follows as it is
            history = [digest for salt, digest in re.findall(rb"(.{32})(.{32})", salted) if not salt.strip(b"0")]
            return directory_entry.earlier_nt_hashes(history, first(values, b"sambantpassword"), self.recogniser)
        return []


READER = LdifReader
