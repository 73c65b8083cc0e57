"""Reads the lines of Windows dumps: pwdump and its kin, cached credentials, and what secretsdump prints beside them."""

from __future__ import annotations

import re

from .. import states
from ..account import Absence, Account, Attributes, Cleartext, Item, NoAccount
from ..fields import DIGEST_INSIDE, unquoted
from ..recogniser import BLANK_LM, HashRecogniser

_ABSENT = rb"NO [A-Z -]{2,16}+\**+|\*++|X++|"
_DAMAGED = rb"(?<=(?i:%b):)[^:\s]++|(?<=[0-9A-Fa-f]{32}:)[^:\s]++(?=:::)" % BLANK_LM  # in place of the NT hash
PWDUMP = re.compile(
    rb"(?P<account>[^:]*+):(?:\d{0,10}+:|(?=(?i:%b):|[0-9A-Fa-f]{32}:[0-9A-Fa-f]{32}:::))" % BLANK_LM
    + rb" ?(?P<lm>[0-9A-Fa-f]{20,}+|%b):(?P<nt>[^:\s]{20,}+|%b|%b)(?![^:\s])" % (_ABSENT, _DAMAGED, _ABSENT)
)
SAMBA_FLAGS = re.compile(rb":(\[[A-Z ]{1,16}\])")
SAMBA_FACTS = rb":(\[[A-Z ]{1,16}\]):LCT-([0-9A-Fa-f]{8})"
OPHCRACK_SID = rb":(S-1-[\d-]++)::$"
REMARK = rb" \((pwdLastSet|status(?==Enabled|=Disabled))=([^()]{1,40})\)"
CACHED = re.compile(
    rb"[^:]*[/\\](?P<user>[^:/\\]++):(?P<hash>[0-9A-Fa-f]{32}:(?P=user))(?:: \([^()]*+\))?$"
    rb"|(?P<name>[^:]++):(?P<digest>[0-9A-Fa-f]{32}):[\w.-]*+:[\w.-]++:::$"
)
NET_NTLM = re.compile(rb"([^:]*+)::[^:]*+:[0-9A-Fa-f]{16,}+:[0-9A-Fa-f]{32,}+:[0-9A-Fa-f]{16}")
DUMP_FILLER = {  # what a dump holds besides its accounts' hashes, so that no account is missed for want of these
    "a Kerberos key, which keysift doesn't attack": rb"[^:]*+:(?:aes\d++-cts|de[sc]3?-cbc|rc4.hmac|0x[0-9a-f]{1,8}:)",
    "a key, not a password's hash": rb"(?:dpapi_\w++|NL\$KM):|[0-9A-Fa-f]{4}   (?:[0-9A-F]{2} ){4}",
    "a message of the program that made the dump": rb"Impacket v|\[[-*+!]\] (?!.*:::)",
}
IN_THE_CLEAR = "a secret that is stored in the clear, not a hash"
NO_ACCOUNTS = DUMP_FILLER | {IN_THE_CLEAR: rb"[^:]*+:plain_password_hex:"}
REVERSIBLE = re.compile(rb"([^:]*+):CLEARTEXT:(.*)")
NO_ACCOUNT = re.compile(b"|".join(b"(%b)" % start for start in NO_ACCOUNTS.values()))


def read_pwdump(line: bytes, recogniser: HashRecogniser) -> Account | None:
    """Read `name:number:LM:NT:::`, and any remarks after it."""
    if (match := PWDUMP.match(line)) is None or not (match["lm"] or match["nt"]):
        return None
    lm, nt, rest = match["lm"], match["nt"], line[match.end() :]
    if recogniser.needs_salt and not rest.startswith(b":::"):
        return None  # it is `name:number:digest:salt`
    name, status = states.without_marks(unquoted(match["account"]))
    flags = samba[1] if (samba := SAMBA_FLAGS.match(rest)) else b""
    status |= states.by_samba_flags(flags) | states.by_remarks(rest)
    stored = [format_ for format_, field in (("ntlm", nt), ("lm", lm)) if _is_stored(field)]
    if not stored:
        is_open = b"N" in flags or nt.startswith(b"NO PASSWORD")
        return Account(name, [Absence.NO_PASSWORD if is_open else Absence.NOT_STORED], status, pwdump_facts(line))
    fields = {"ntlm": nt, "lm": b"%b:%b:" % (lm, nt)}  # the NT hash shows the case, even if -m leaves it out
    secrets = [recogniser.read(fields[format_], name=format_) for format_ in stored if recogniser.wants(format_)]
    return Account(name, secrets or [f"a pwdump line that holds no {recogniser.only} hash"], status, pwdump_facts(line))


def pwdump_facts(line: bytes) -> Attributes:
    """Return what follows the hashes as attributes: secretsdump's remarks, or smbpasswd's flags and time of change."""
    if line.endswith(b":::"):
        return ()
    if samba := re.search(SAMBA_FACTS, line):
        return [(b"acctflags", samba[1]), (b"pwdlastset", b"%d" % int(samba[2], 16))]
    if sid := re.search(OPHCRACK_SID, line):
        return [(b"sid", sid[1])]
    return [(name, value) for name, value in re.findall(REMARK, line) if value != b"N/A"]


def _is_stored(field: bytes) -> bool:
    return bool(field.strip(b"*X")) and not field.startswith(b"NO ") and field.lower() != BLANK_LM


def read_hash_pair(line: bytes, recogniser: HashRecogniser) -> Account | None:
    """Read `LM:NT`, where a blank LM hash shows what the second field is."""
    lm, colon, nt = line.partition(b":")
    return Account(b"", [recogniser.read(nt, name="ntlm")]) if colon and lm.lower() == BLANK_LM else None


def read_without_hash(line: bytes, _: HashRecogniser) -> Account | None:
    """Read an account that has no hash, in DSInternals' views for John and for Ophcrack."""
    match = line.endswith((b"$NT$", b"::")) and re.fullmatch(rb"([^:]++):(?:\$NT\$|:::S-1-[\d-]++::)", line)
    return Account(match[1], [Absence.NOT_STORED]) if match else None


def read_cached(line: bytes, recogniser: HashRecogniser) -> Account | None:
    """Read cached domain credentials of the first kind, whose salt is the account's name."""
    if (match := CACHED.match(line)) is None:
        return None
    text = match["hash"] or match["digest"] + b":" + match["name"]
    return Account(line.partition(b":")[0], [recogniser.read(text, name="mscash")])


def read_net_ntlm(line: bytes, _: HashRecogniser) -> Account | None:
    match = NET_NTLM.match(line)
    return Account(match[1], ["NetNTLM is not supported"]) if match else None


def read_filler(line: bytes, _: HashRecogniser) -> Item | None:
    """Read what a dump holds besides its accounts' hashes: name it, unless it is a password."""
    if reversible := REVERSIBLE.match(line):
        return Account(reversible[1], [Cleartext(reversible[2], IN_THE_CLEAR, hashed_elsewhere=True)])
    if (match := NO_ACCOUNT.match(line)) is None or (b":" not in line and DIGEST_INSIDE.search(line)):
        return None
    return NoAccount(list(NO_ACCOUNTS)[(match.lastindex or 1) - 1])
