"""Reads a line whose fields stand between colons: shadow, passwd, htpasswd, pwdump and its kin, or `user:hash`."""

from __future__ import annotations

import re

from . import columns, labels, states
from .entries import Absence, Entry, Hash, Miss, Reading, Status
from .recogniser import BLANK_LM, BLANKS, DIGEST, LIKE_A_WORD, NO_HASH, HashRecogniser

_ABSENT = rb"NO [A-Z -]{2,16}+\**+|\*++|X++|"
PWDUMP = re.compile(
    rb"(?P<account>[^:]*+):(?:\d{0,10}+:|(?=(?i:%b):|[0-9A-Fa-f]{32}:[0-9A-Fa-f]{32}:::))" % BLANK_LM
    + rb" ?(?P<lm>[0-9A-Fa-f]{20,}+|%b):(?P<nt>[^:\s]{20,}+|%b)(?![^:\s])" % (_ABSENT, _ABSENT)
)
SAMBA_FLAGS = re.compile(rb":(\[[A-Z ]{1,16}\])")
# What follows the hash in shadow, in passwd, and in BSD's master.passwd.
UNIX_TAIL = re.compile(
    rb"(?::-?\d*+){5}:(?P<day>-?\d*+)(?::[^:]*+)?$|:-?\d++:-?\d++(?::[^:]*+:\d*+:(?P<second>\d*+))?(?::[^:]*+){3}$"
)
LOCKED_WITHOUT_HASH = re.compile(rb"[!*]++|!?\*(?:LK|NP|LOCKED)\*[!*]*+|NP|!locked|![0-9A-Za-z]{40}")
HEX_AFTER_LOCK = re.compile(rb"![0-9A-Fa-f]++")  # a locked SHA-1 digest, and not Django's mark of an unusable password
CHECKED_ELSEWHERE = re.compile(rb"\{(?:SASL|KERBEROS|K5KEY|UNIX|RADIUS)\}.*", re.IGNORECASE)
CACHED = re.compile(
    rb"[^:]*[/\\](?P<user>[^:/\\]++):(?P<hash>[0-9A-Fa-f]{32}:(?P=user))(?:: \([^()]*+\))?$"
    rb"|(?P<name>[^:]++):(?P<digest>[0-9A-Fa-f]{32}):[\w.-]*+:[\w.-]++:::$"
)
DUMP_FILLER = {  # what a dump holds besides its accounts' hashes, so that no account is missed for want of these
    "a Kerberos key, which keysift doesn't attack": rb"[^:]*+:(?:aes\d++-cts|de[sc]3?-cbc|rc4.hmac|0x[0-9a-f]{1,8}:)",
    "a key, not a password's hash": rb"(?:dpapi_\w++|NL\$KM):|[0-9A-Fa-f]{4}   (?:[0-9A-F]{2} ){4}",
    "a message of the program that made the dump": rb"Impacket v|\[[-*+!]\] (?!.*:::)",
}
NOT_PASSWORD_HASHES = DUMP_FILLER | {
    "a secret that is stored in the clear, not a hash": rb"[^:]*+:(?:CLEARTEXT|plain_password_hex):",
}
NET_NTLM = re.compile(rb"[^:]*+::[^:]*+:[0-9A-Fa-f]{16,}+:[0-9A-Fa-f]{32,}+:[0-9A-Fa-f]{16}")
NOT_PASSWORD_HASH = re.compile(b"|".join(b"(%b)" % start for start in NOT_PASSWORD_HASHES.values()))
MARKUP = re.compile(rb"[\[{(]\s*+[\"'{(]|\"[^\"]*+\"\s*+:|<[?!/\w]|\(\d++,|(?i:insert\s++into|values\s*+\()")
DIGEST_INSIDE = re.compile(rb"(?<![0-9A-Za-z])[0-9A-Fa-f]{32,}+(?![0-9A-Za-z])|\$\w{1,8}\$[!-~]{16}")
PLAIN_FIELDS = re.compile(rb"(?::[^:\"'<>}]*+){1,3}+(?::|$)")
LONGEST_NAME = 24  # a first field with more hex digits is meant as a digest
NUMBERS = re.compile(rb"(?:\d{0,10}+:)*+\d{0,10}+")
NAME = re.compile(rb"[^\s,;|\"]++")
PLAIN_VALUE = re.compile(rb"(?!//|\\)\S")  # after a name and a colon; not a sentence, an address or a path


def read_known(line: bytes, recogniser: HashRecogniser) -> Reading | None:
    """If the line has one of the layouts that can't be mistaken for another."""
    colon = line.find(b":")
    if MARKUP.match(line) and DIGEST_INSIDE.search(line) and not _only_the_name_is_markup(line, colon):
        return [Miss("a hash inside JSON, XML or SQL; export the hashes as a list or as CSV", b"")]
    if colon < 0:
        return None if DIGEST_INSIDE.search(line) else _not_a_password_hash(line)
    if (dump := PWDUMP.match(line)) and (dump["lm"] or dump["nt"]) and not _is_salted_digest(dump, recogniser):
        return _pwdump(dump, recogniser)
    if line[:colon].lower() == BLANK_LM:
        return [entry_or_miss(b"", recogniser.read(line[colon + 1 :], name="ntlm"))]
    if other := _not_a_password_hash(line):
        return other
    if NET_NTLM.match(line):
        return [Miss("NetNTLM is not supported", line[:colon])]
    end = line.find(b":", colon + 1)
    if end < 0:
        return None
    field = line[colon + 1 : end].strip(BLANKS)
    if (tail := UNIX_TAIL.match(line, end)) and (
        b"$" in field or b"{" in field or not recogniser.has_tag(line, colon + 1)
    ):
        status = states.by_expiry_day(tail["day"] or b"") | states.by_expiry_second(tail["second"] or b"")
        return _unix(unquoted(line[:colon]), field, status, recogniser)
    if cached := CACHED.match(line):
        text = cached["hash"] or cached["digest"] + b":" + cached["name"]
        return [entry_or_miss(line[:colon], recogniser.read(text, name="mscash"))]
    return None


def _not_a_password_hash(line: bytes) -> Reading | None:
    other = NOT_PASSWORD_HASH.match(line)
    return [Miss(list(NOT_PASSWORD_HASHES)[(other.lastindex or 1) - 1])] if other else None


def _only_the_name_is_markup(line: bytes, colon: int) -> bool:
    """An account may be called `<b>` or `{{x}}`, and must be audited all the same."""
    return colon >= 0 and bool(PLAIN_FIELDS.match(line, colon)) and not DIGEST_INSIDE.search(line, 0, colon)


def read_plain(line: bytes, recogniser: HashRecogniser, username: bool) -> Reading:
    """`[account:]hash[:salt]`. With `username`, a first field is an account even if it looks like a hash."""
    separator = next((each for each in recogniser.separators if each in line), None)
    if separator is None:
        return [entry_or_miss(b"", recogniser.read(line))]
    account, _, rest = line.partition(separator)
    alone = NO_HASH if username else recogniser.read(line)
    if isinstance(alone, Hash) and (alone.kind.digits or len(alone.text) > len(account)):
        return [Entry(b"", alone)]
    if not username and (digest := DIGEST.fullmatch(account)) and len(digest[2]) > LONGEST_NAME:
        if not rest.strip(b":" + BLANKS):
            return [entry_or_miss(b"", recogniser.read(account))]
        if recogniser.only is None or isinstance(recogniser.read(rest), str):
            return [entry_or_miss(b"", alone)]
    spaced = rest[:1].isspace()
    (account, status), rest = states.without_marks(unquoted(account)), rest.lstrip(BLANKS)
    if not username and labels.is_label(account, spaced=spaced):
        return [
            entry_or_miss(b"", recogniser.read(unquoted(rest), name=columns.format_of(columns.normalised(account))))
        ]
    field = rest.rstrip(b":" + BLANKS)
    if separator not in field and (rest.count(b":") > 1 or recogniser.only) and not recogniser.needs_salt:
        rest = field  # only empty fields follow
    if (why := absence(field.partition(b":")[0])) and NUMBERS.fullmatch(field.partition(b":")[2]):
        is_heading = not field and spaced  # as `Description: ` is
        is_account = NAME.fullmatch(account) and alone == NO_HASH and not is_heading
        return [hashless(account, why, status) if is_account else entry_or_miss(b"", alone)]
    if recogniser.only == "mscash" and DIGEST.fullmatch(field):  # as John takes it
        rest = field + b":" + account.rpartition(b"\\")[2]
    found = recogniser.read(unquoted(rest) if rest.startswith((b'"', b"'")) else rest)
    if isinstance(found, str) and separator != b":":
        found = _either(found, recogniser.read(rest.partition(separator)[0]))
    if isinstance(found, str) and (isinstance(alone, Hash) or found == NO_HASH):
        return [entry_or_miss(b"", alone)]
    scheme = None if username else labels.scheme_name(account)
    if scheme and isinstance(found, Hash) and not found.text.startswith((b"$", b"{")):
        agrees = found.kind.formats[0].name.startswith(scheme.decode().lower() + "-")
        account, found = b"", found if agrees else labels.UNKNOWN_SCHEME
    return [entry_or_miss(account, found, status)]


def unread_line(line: bytes, reason: str, recogniser: HashRecogniser) -> Miss:
    """Return the miss for a line in no known layout, with its account if it seems to be an account's.

    A title or a remark is none. When in doubt it is one, since an audit must not pass over an account in silence.
    """
    separator = next((each for each in recogniser.separators if each in line), b":")
    first, _, rest = line.partition(separator)
    name, status = states.without_marks(unquoted(first))
    is_hash = reason not in (NO_HASH, LIKE_A_WORD) or labels.has_secret(line)
    if not rest or labels.is_label(name, spaced=rest[:1].isspace()):
        return Miss(reason, b"" if is_hash else None)
    value = rest.partition(separator)[0]
    is_header = columns.is_known(columns.normalised(name)) and columns.may_hold_hashes(columns.normalised(value))
    is_pair = NAME.fullmatch(name) and PLAIN_VALUE.match(rest) and not is_header
    return Miss(reason, labels.shown_name(name), status) if is_hash or is_pair else Miss(reason)


def read_after_name(line: bytes, recogniser: HashRecogniser) -> Entry | Miss | None:
    """`file:$tag$...`, as John's extractors write it. The file's name may hold anything."""
    for mark in re.finditer(rb":(?=\$)", line):
        if recogniser.has_tag(line, mark.end()):
            return entry_or_miss(line[: mark.start()], recogniser.read(line[mark.end() :]))
    return None


def _either(first: Hash | str, second: Hash | str) -> Hash | str:
    return second if isinstance(first, str) and isinstance(second, Hash) else first


def unquoted(cell: bytes) -> bytes:
    """Also as a spreadsheet marks text: `="..."` or `'...`."""
    cell = cell.strip(BLANKS)
    if cell.startswith((b"'", b"`")) or (cell.startswith((b'"', b'="')) and cell.endswith(b'"')):
        cell = cell.removeprefix(b"=")
        return cell[1:].removesuffix(cell[:1]).strip(BLANKS)
    return cell


def absence(field: bytes) -> Absence | None:
    if field == b"x":
        return Absence.IN_SHADOW
    if not field:
        return Absence.NO_PASSWORD
    if LOCKED_WITHOUT_HASH.fullmatch(field) and not HEX_AFTER_LOCK.fullmatch(field):
        return Absence.LOCKED
    return Absence.ELSEWHERE if CHECKED_ELSEWHERE.fullmatch(field) else None


def hashless(account: bytes, why: Absence, status: int = 0) -> Miss:
    return Miss(why, account, status | Status.LOCKED if why is Absence.LOCKED else status)


def entry_or_miss(account: bytes, found: Hash | str, status: int = 0) -> Entry | Miss:
    return Miss(found, account, status) if isinstance(found, str) else Entry(account, found, status)


def _unix(account: bytes, field: bytes, status: Status, recogniser: HashRecogniser) -> Reading:
    if why := absence(field):
        return [hashless(account, why, status)]
    locked = Status.LOCKED * field.startswith((b"!", b"*LK*", b"*LOCKED*"))  # even if its hash can't be read
    return [entry_or_miss(account, recogniser.read(field, sure=True), status | locked)]


def _is_salted_digest(dump: re.Match[bytes], recogniser: HashRecogniser) -> bool:
    """As `user:5:digest:salt` is, where a pwdump line has two fields of 32 characters."""
    return recogniser.needs_salt and not dump.string.startswith(b":::", dump.end())


def _pwdump(dump: re.Match[bytes], recogniser: HashRecogniser) -> Reading:
    account, status = states.without_marks(unquoted(dump["account"]))
    lm, nt, rest = dump["lm"], dump["nt"], dump.string[dump.end() :]
    flags = samba[1] if (samba := SAMBA_FLAGS.match(rest)) else b""
    status |= states.by_samba_flags(flags) | states.by_remarks(rest)
    stored = [
        name
        for name, text in (("ntlm", nt), ("lm", lm))
        if text.strip(b"*X") and not text.startswith(b"NO ") and text.lower() != BLANK_LM
    ]
    if not stored:
        is_open = b"N" in flags or nt.startswith(b"NO PASSWORD")
        return [hashless(account, Absence.NO_PASSWORD if is_open else Absence.NOT_STORED, status)]
    if wanted := [name for name in stored if recogniser.wants(name)]:
        fields = {"ntlm": nt, "lm": b"%b:%b:" % (lm, nt)}  # the NT hash shows the case, even if -m leaves it out
        return [entry_or_miss(account, recogniser.read(fields[name], name=name), status) for name in wanted]
    return [Miss(f"a pwdump line that holds no {recogniser.only} hash", account, status)]
