"""Reads one hash in any of the ways that programs spell it, and says why if it is none."""

from __future__ import annotations

import functools
import re
from collections import defaultdict

from ...formats.definition import BadHash, Bare, Format, Tagged
from ...formats.registry import Registry
from .account import Hash, Kind
from .labels import UNKNOWN_SCHEME

NO_HASH = "no hash of a known format"
LIKE_A_WORD = "13 characters that read as a word or a number; if they are a hash, give -m descrypt"
HEX_DIGITS = b"0123456789abcdefABCDEF"
BLANK_LM = b"aad3b435b51404ee" * 2
BLANKS = b" \t\0\x0b\x0c\x1a"
SHORTEST_HASH = 13
FEWEST_DIGITS = 12  # that are taken for an attempt at a digest

JOHN_TAGS = {
    b"$NT$": "ntlm",
    b"$3$$": "ntlm",
    b"$LM$": "lm",
    b"$MD4$": "md4",
    b"$SHA256$": "sha256",
    b"$SHA512$": "sha512",
    b"$dynamic_0$": "md5",
    b"$dynamic_1$": "md5-pass-salt",
    b"$dynamic_4$": "md5-salt-pass",
    b"$dynamic_6$": "vbulletin",
    b"$dynamic_24$": "sha1-pass-salt",
    b"$dynamic_25$": "sha1-salt-pass",
    b"$dynamic_26$": "sha1",
    b"$dynamic_30$": "md4",
    b"$dynamic_60$": "sha256",
    b"$dynamic_61$": "sha256-salt-pass",
    b"$dynamic_62$": "sha256-pass-salt",
    b"$dynamic_80$": "sha512",
    b"$dynamic_81$": "sha512-salt-pass",
    b"$dynamic_82$": "sha512-pass-salt",
}
JOHN_MSCASH = re.compile(rb"M\$([^:]*)#([0-9A-Fa-f]{32})(?![^:\s])")
DIGEST = re.compile(rb"(%b|0[xX]|\\{1,2}x|)([0-9A-Fa-f]++)" % b"|".join(map(re.escape, JOHN_TAGS)))
# A lock, which leaves the hash as it was, and a label that LDAP, Dovecot or Django puts before a crypt string.
WRAPPING = re.compile(
    rb"(!++|\*LK\*|\*LOCKED\*|\*(?=\$))?(?:\{(?i:[\w-]{0,8}crypt|argon2\w{0,2})\}(!)?|bcrypt\$(?=\$)|argon2(?=\$argon2))?"
)
SCHEME = re.compile(rb"\$[\w-]{1,16}[$,](?=.{12})|\{[A-Z][A-Z\d.-]{1,16}\}|[a-z][a-z\d_]{2,16}\$(?=[^$\s]*+\$\S{16})")
SPREADSHEET_NUMBER = re.compile(rb"\d(?:[.,]\d{1,20})?E\+\d{2,3}$", re.IGNORECASE)
SPOILT_DIGEST = re.compile(rb"([0-9A-Fa-f]++)[^0-9A-Fa-f:,;|\t]{1,3}+([0-9A-Fa-f]*+)$")
ENCODED_FIELD = re.compile(rb"[+0-9A-Za-z][+/0-9A-Za-z]{19,}+=*+\s*+(?::|$)")
UNTAGGED_CRYPT = re.compile(rb"[./0-9A-Za-z]{13}")
# About one real descrypt hash in a thousand looks like this too; it is reported, and -m takes it.
WORDS = re.compile(rb"(?:[A-Z]?[a-z]{3,}+[./]?)++\d*+|[a-z]\.[a-z]++\d*+|[A-Z]++\d*+|[0-9a-f]++|[0-9A-F]++|[a-z./]++")


class HashRecogniser:
    def __init__(self, registry: Registry, mode: str | None = None, separator: bytes = b":") -> None:
        self._registry, formats = registry, registry.find(mode) if mode else registry.formats
        self.only = formats[0].shown_name if mode else None  # what -m asks for
        self.separators = tuple(dict.fromkeys([separator, b":"]))
        self._wanted = {format_.name for format_ in formats}
        self._tagged = [(Kind((f,)), f.syntax) for f in registry.formats if isinstance(f.syntax, Tagged)]
        self._starts = re.compile(b"|".join(b"(%b)" % syntax.start for _, syntax in self._tagged))
        self._wholes = [format_.whole for format_ in registry.formats if format_.parts]
        self.shapes: dict[tuple[int, bool], tuple[Format, ...]] = defaultdict(tuple)  # by digits, and whether salted
        for format_ in (*registry.formats, *self._wholes):
            if isinstance(format_.syntax, Bare) and self.wants(format_.name):
                self.shapes[2 * format_.digest_size, format_.syntax.salted] += (format_,)
        self.shapes = dict(self.shapes)
        self.needs_salt = bool(self.shapes) and all(salted for _, salted in self.shapes)
        self._salted = {f.name for f in registry.formats if isinstance(f.syntax, Bare) and f.syntax.salted}
        self.kind = functools.cache(self._kind)

    @functools.cached_property
    def of_any_format(self) -> HashRecogniser:
        """Return one that heeds neither -m nor -p, since the shape of a file doesn't depend on them."""
        return self if self.only is None and self.separators == (b":",) else HashRecogniser(self._registry)

    def wants(self, name: str) -> bool:
        return name in self._wanted

    def has_tag(self, line: bytes, start: int) -> bool:
        """Whether a hash that can't be anything else begins here."""
        tag = self._starts.match(line, start)
        return tag is not None and not UNTAGGED_CRYPT.fullmatch(tag[0])

    def read(self, field: bytes, *, name: str | None = None, sure: bool = False) -> Hash | str:
        """The hash that `field` begins with, or the reason why there is none.

        `name` is the format of a bare digest, if its place shows that. `sure` says that a hash belongs in this place.
        """
        wrapping = WRAPPING.match(field)
        assert wrapping is not None
        text, locked = field[wrapping.end() :], wrapping.lastindex is not None
        tag = self._starts.match(text)
        if tag and not (UNTAGGED_CRYPT.fullmatch(tag[0]) and self._is_prose(tag[0], sure or wrapping.end() > 0)):
            return self._read_tagged(text, tag, locked)
        if cached := JOHN_MSCASH.match(text):
            text, name = b"%b:%b" % (cached[2], cached[1]), "mscash"
        digest = DIGEST.match(text)
        if digest is None or not (digest[1] or len(digest[2]) >= FEWEST_DIGITS):
            return self._why_not(text, tag is not None)
        prefix, end = digest[1], digest.end()
        salted = text.startswith(self.separators, end) or (prefix in JOHN_TAGS and text.startswith(b"$", end))
        if not salted and text[end:].strip(BLANKS):
            return self._why_not(text, tag is not None)
        if salted and (name or prefix in JOHN_TAGS) and JOHN_TAGS.get(prefix, name) not in self._salted:
            salted = False  # other fields follow
        elif salted and text.startswith(b"$HEX$", end):
            text = b"%b$$HEX[%b]" % (text[:end], text[end + 5 :])
        kind = self.kind(len(digest[2]), salted, JOHN_TAGS.get(prefix, name), len(prefix))
        return kind if isinstance(kind, str) else Hash(text, kind, None, locked)

    def _is_prose(self, text: bytes, sure: bool) -> bool:
        return not sure and WORDS.fullmatch(text) is not None and self.only != "descrypt"

    def _read_tagged(self, text: bytes, tag: re.Match[bytes], locked: bool) -> Hash | str:
        kind, syntax = self._tagged[(tag.lastindex or 1) - 1]
        name, fields = kind.formats[0].name, syntax.fields if b":" in tag[0] else 1
        parts = text.split(b":", fields)
        if fields > 1 and len(parts) > fields and ENCODED_FIELD.match(parts[fields]):
            return UNKNOWN_SCHEME  # it has one field more, so the others mean something else
        text = b":".join(parts[:fields]).rstrip(BLANKS)
        if not self.wants(name):
            return self._unwanted(name)
        try:
            return Hash(text, kind, syntax.parse(text), locked)
        except BadHash as error:
            return f"{name}: {error}"

    def _unwanted(self, name: str) -> str:
        return f"a {name} hash, but -m asks for {self.only}"

    def _kind(self, digits: int, salted: bool, name: str | None = None, prefix: int = 0) -> Kind | str:
        if name is not None and not self.wants(name):
            return self._unwanted(name)
        shapes = {
            shape: fitting
            for shape, formats in self.shapes.items()
            if (fitting := tuple(format_ for format_ in formats if name in (None, format_.name)))
        }
        if formats := shapes.get((digits, salted)):
            others = shapes.get((digits, False), ()) if salted else ()  # what follows the digest may be another field
            return Kind(formats + tuple(f for f in others if f not in self._wholes), digits, salted, prefix)
        count = f"{digits} hex digits" if digits < 1000 else "1,000 hex digits or more"
        if not shapes:
            return f"{count}, which is not how {self.only} is written"
        nearest = min(shapes, key=lambda shape: (abs(shape[0] - digits), shape[1] != salted))
        title = shapes[nearest][0].title
        if nearest[0] != digits:
            return f"{count}; {title} has {nearest[0]}"
        return f"something follows the digest, but {title} has no salt" if salted else f"no salt, which {title} needs"

    def _why_not(self, text: bytes, like_descrypt: bool) -> str:
        text = text.rstrip(BLANKS)
        if like_descrypt and self.only is None:
            return LIKE_A_WORD
        if SPREADSHEET_NUMBER.match(text):
            return "a number in scientific notation: a spreadsheet has rounded the digest. Export the column as text"
        if scheme := SCHEME.match(text):
            return f"the scheme {scheme[0].decode()} is not supported"
        if re.fullmatch(rb"\*[0-9A-Fa-f]{40}", text):
            return "a MySQL hash, which is not supported"
        if (spoilt := SPOILT_DIGEST.match(text)) and len(spoilt[1]) + len(spoilt[2]) >= 2 * FEWEST_DIGITS:
            return f"character {len(spoilt[1]) + 1} of the digest is not a hex digit"
        return NO_HASH
