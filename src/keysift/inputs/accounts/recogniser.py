"""Reads one hash in any of the ways that programs spell it, and says why if it is none."""

from __future__ import annotations

import functools
import re
from collections import defaultdict
from collections.abc import Collection

from ...formats.definition import Format
from ...formats.record import BadHash
from ...formats.registry import Registry
from ...formats.spellings import AS_MATCHED, Prefixed, Tagged, Translated, Wrapper
from .account import Hash, Kind
from .labels import UNKNOWN_SCHEME
from .tags import Tag, TagIndex

NO_HASH = "no hash of a known format"
BLANK_LM = b"aad3b435b51404ee" * 2
BLANKS = b" \t\0\x0b\x0c\x1a"
SHORTEST_HASH = 13
FEWEST_DIGITS = 12  # that are taken for an attempt at a digest

LOCK = re.compile(rb"!++|\*LK\*|\*LOCKED\*|\*(?=\$)")  # it leaves the hash behind it as it was
HEX = re.compile(rb"(0[xX]|\\{1,2}x|)([0-9A-Fa-f]++)")
DIGEST = re.compile(rb"(\$\w{1,16}\$\$?|0[xX]|\\{1,2}x|)([0-9A-Fa-f]++)")  # what looks like one, with any tag
SCHEME = re.compile(
    rb"\$[\w-]{1,16}[$,](?=.{12})|\{[A-Z][A-Z\d.-]{1,16}\}|\{[A-Za-z][\w.@-]{1,32}\}(?=\S{16})"
    rb"|[a-z][a-z\d_]{2,16}\$(?=[^$\s]*+\$\S{16})"
)
SPREADSHEET_NUMBER = re.compile(rb"\d(?:[.,]\d{1,20})?E\+\d{2,3}$", re.IGNORECASE)
SPOILT_DIGEST = re.compile(rb"([0-9A-Fa-f]++)[^0-9A-Fa-f:,;|\t]{1,3}+([0-9A-Fa-f]*+)$")
ENCODED_FIELD = re.compile(rb"[+0-9A-Za-z][+/0-9A-Za-z]{19,}+=*+\s*+(?::|$)")
MOST_NAMED = 4  # formats in one message

Shapes = dict[tuple[int, bool], tuple[Format, ...]]  # by a digest's hex digits, and whether a salt follows
Matches = list[tuple[Tag, re.Match[bytes]]]


class HashRecogniser:
    """Reads hashes in the spellings of a registry's formats, or of those that -m asks for."""

    def __init__(
        self, registry: Registry, mode: str | None = None, separator: bytes = b":", also: Collection[str] = ()
    ) -> None:
        """`also` names formats as which bare digests are tried although that is not their default."""
        self._registry, formats = registry, registry.named(mode) if mode else registry.summaries
        self.only = formats[0].shown_name if mode else None  # what -m asks for
        self.separators = tuple(dict.fromkeys([separator, b":"]))
        self._wanted = {format_.name for format_ in formats}
        self._requested = self._wanted if mode else also
        self._tags = TagIndex(registry, self._requested)
        self._wholes = [registry.with_parts.whole] if registry.with_parts else []
        self.shapes = self._shapes(())
        self.needs_salt = bool(self.shapes) and all(salted for _, salted in self.shapes)
        self._salted_with_account = {each.name for each in formats if each.account_is_salt}
        self.account_is_salt = bool(mode and self._salted_with_account)
        self._salted = {format_.name for format_ in registry.summaries if format_.salted}
        requested = filter(None, (registry.load(each).bare for each in formats if each.name in self._requested))
        self.salt_mark, self._is_mark_salted = max(((b.salt_mark, b.salted) for b in requested), default=(b"", False))
        self._before_salt = (*self.separators, self.salt_mark) if self.salt_mark else self.separators
        self._kind = functools.cache(self._find_kind)

    @functools.cached_property
    def of_any_format(self) -> HashRecogniser:
        """Return one that -m doesn't restrict and that ignores -p, since a file's layout doesn't depend on them."""
        if self.only is None and self.separators == (b":",):
            return self
        return HashRecogniser(self._registry, also=self._requested)

    def with_formats(self, names: Collection[str]) -> HashRecogniser:
        """Return one that also reads a hash as these formats, which aren't its default, unless -m has chosen."""
        return self if self.only else HashRecogniser(self._registry, also=names)

    def wants(self, name: str) -> bool:
        """Return whether -m allows the format of this name."""
        return name in self._wanted

    def has_tag(self, line: bytes, start: int) -> bool:
        """Return whether a hash that can't be anything else begins here."""
        return any(tag.is_conclusive for tag, _ in self._tags.matching(line, start))

    def kind(self, digits: int, salted: bool, name: str | None = None, prefix: int = 0) -> Kind | str:
        """Return the kind of a bare digest, or the reason why it has none. `name` is its format, if that is known."""
        return self._kind(digits, salted, (name,) if name else (), prefix)

    def read(self, field: bytes, *, name: str | None = None, sure: bool = False, account: bytes = b"") -> Hash | str:
        """Return the hash that `field` begins with, or the reason why there is none.

        `name` is the format of a bare digest, if its place shows that. `sure` says that a hash belongs in this place.
        `account` is the name of the hash's account, which some formats take as their salt.
        """
        lock = LOCK.match(field)
        text, locked = field[lock.end() :] if lock else field, lock is not None
        matches = self._tags.matching(text)
        if len(matches) == 1 and matches[0][0].is_conclusive:  # as in most lines that have a tag
            if isinstance(found := self._read_tagged(text, matches[0][0], locked, account), Hash):
                return found
        elif matches and all(isinstance(tag.spelling, Wrapper) for tag, _ in matches):
            text = text[matches[0][1].end() :]
            text, locked = text.removeprefix(b"!"), locked or text.startswith(b"!")
            matches = self._tags.matching(text)
        names = (name,) if name else ()
        if account and self._is_salted_with_account(name) and HEX.fullmatch(text):
            text += b":" + account
        if not matches:
            return self._read_bare(text, names, locked) or _why_not(text)
        return self._read_matched(text, matches, names, locked, sure or len(text) < len(field), account)

    def _is_salted_with_account(self, name: str | None) -> bool:
        """Return whether a bare digest's salt is its account's name. `name` is its format, if that is known."""
        return name in self._salted_with_account if name else self.account_is_salt

    def _read_matched(
        self, text: bytes, matches: Matches, names: tuple[str, ...], locked: bool, sure: bool, account: bytes
    ) -> Hash | str:
        """Read a text in each spelling whose tag it has. If none takes it, it may still be a digest without a salt."""
        hashes, reasons, lookalike = [], [], ""
        for tag, match in matches:
            if tag.lookalike and not sure and self._is_prose(tag, match[0]):
                lookalike = tag.lookalike.reason if self.only is None else ""
            elif isinstance(tag.spelling, Tagged | Translated):
                found = self._read_tagged(text, tag, locked, account)
                if isinstance(found, Hash):
                    hashes.append(found)
                else:
                    reasons.append((not self.wants(tag.format.name), found))
        if hashes:
            return _merged(hashes)
        prefixed = [(tag.format.name, match.end()) for tag, match in matches if isinstance(tag.spelling, Prefixed)]
        tag_end = max((end for _, end in prefixed), default=0)
        names = tuple(name for name, end in prefixed if end == tag_end) or names
        bare = self._read_bare(text, names, locked, tag_end)
        is_whole_digest = isinstance(bare, Hash) and (tag_end or HEX.fullmatch(text.rstrip(BLANKS)))
        if reasons and not is_whole_digest:
            return min(reasons, key=lambda reason: reason[0])[1]  # that of a wanted format says the most
        return bare or lookalike or _why_not(text)

    def _is_prose(self, tag: Tag, text: bytes) -> bool:
        assert tag.lookalike is not None
        return self.only != tag.format.shown_name and re.fullmatch(tag.lookalike.pattern, text) is not None

    def _read_tagged(self, text: bytes, tag: Tag, locked: bool, account: bytes) -> Hash | str:
        format_, spelling = tag.format, tag.spelling
        assert isinstance(spelling, (Tagged, Translated))
        fields = spelling.fields
        parts = text.split(b":", fields)
        if fields > 1 and len(parts) > fields and ENCODED_FIELD.match(parts[fields]):
            return UNKNOWN_SCHEME  # it has one field more, so the others mean something else
        matched = tag.pattern.match(text) if fields == AS_MATCHED else None
        text = (matched[0] if matched else b":".join(parts[:fields])).rstrip(BLANKS)
        if not self.wants(format_.name):
            return self._unwanted(format_.name)
        if isinstance(spelling, Translated) and spelling.needs_account:
            if not (account := account or b"".join(parts[fields:])):
                return f"{format_.name}: its salt is the account's name, which is missing; write name:hash"
            text += b":" + account
        try:
            if isinstance(spelling, Tagged):
                record = spelling.parse(text)
            elif isinstance(format_.first_spelling, Tagged):
                record = format_.first_spelling.parse(translated := spelling.translate(text))
                text = translated if fields == AS_MATCHED else text  # it may hold any bytes, even a line end
            else:
                return self._read_bare(spelling.translate(text), (format_.name,), locked) or NO_HASH
        except BadHash as error:
            return f"{format_.name}: {error}"
        return Hash(text, tag.kind, (record,), locked)

    def _read_bare(self, text: bytes, names: tuple[str, ...], locked: bool, tag_end: int = 0) -> Hash | str | None:
        """Read a digest in hex, and any salt. Return None if the text is nothing of the kind."""
        digest = HEX.match(text, tag_end)
        if digest is None or (tag_end and digest[1]):
            return None
        prefix, end = digest.span(2)
        if not prefix and end < FEWEST_DIGITS:
            return None
        salted = text.startswith(self._before_salt, end) or (tag_end > 0 and text.startswith(b"$", end))
        if self.salt_mark and not self._is_mark_salted and text[end:].rstrip(BLANKS) == self.salt_mark:
            text, salted = text[: end + 1], False
        elif not salted and text[end:].strip(BLANKS):
            return None
        if salted and names and self._salted.isdisjoint(names):
            salted = False  # other fields follow
        elif salted and text.startswith(b"$HEX$", end):
            text = b"%b$$HEX[%b]" % (text[:end], text[end + 5 :])
        kind = self._kind(end - prefix, salted, names, prefix)
        return kind if isinstance(kind, str) else Hash(text, kind, (), locked)

    def _unwanted(self, name: str) -> str:
        return f"a {name} hash, but -m asks for {self.only}"

    def _shapes(self, names: tuple[str, ...]) -> Shapes:
        """Return the shapes of the wanted formats of these names; with none, of those that any digest is tried as."""
        shapes: Shapes = defaultdict(tuple)
        formats = [
            self._registry.load(each)
            for each in self._registry.summaries
            if each.is_bare and self.wants(each.name)
            if (each.name in names if names else each.by_default or each.name in self._requested)
        ]
        for format_ in (*formats, *(each.whole for each in formats if each.parts)):
            shapes[2 * format_.digest_size, format_.salted] += (format_,)
        return dict(shapes)

    def _find_kind(self, digits: int, salted: bool, names: tuple[str, ...], prefix: int) -> Kind | str:
        if names and self._wanted.isdisjoint(names):
            return self._unwanted(names[0])
        shapes = self._shapes(names) if names else self.shapes
        if formats := shapes.get((digits, salted)):
            others = shapes.get((digits, False), ()) if salted else ()  # what follows the digest may be another field
            return Kind(formats + tuple(f for f in others if f not in self._wholes), digits, salted, prefix)
        count = f"{digits} hex digits" if digits < 1000 else "1,000 hex digits or more"
        if not (names or self.only) and (fitting := self._registry.only_on_request(digits, salted)):
            named = " or ".join(format_.name for format_ in fitting[:MOST_NAMED])
            return f"{count}; give -m to say which format that is, such as {named}"
        if not shapes:
            return f"{count}, which is not how {self.only or 'any known format'} is written"
        nearest = min(shapes, key=lambda shape: (abs(shape[0] - digits), shape[1] != salted))
        title = shapes[nearest][0].title
        if nearest[0] != digits:
            return f"{count}; {title} has {nearest[0]}"
        return f"something follows the digest, but {title} has no salt" if salted else f"no salt, which {title} needs"


def _merged(hashes: list[Hash]) -> Hash:
    """Return one hash for several readings of a text. Those with records, and then the longest, count."""
    if len(hashes) == 1:
        return hashes[0]
    best = max(hashes, key=lambda each: (bool(each.records), len(each.text)))
    alike = [each for each in hashes if each.text == best.text and each.kind[1:] == best.kind[1:]]
    by_format = {format_: each.records for each in alike for format_ in each.kind.formats}
    records = tuple(record for each in by_format.values() for record in each)
    return best._replace(kind=best.kind._replace(formats=tuple(by_format)), records=records)


def _why_not(text: bytes) -> str:
    """Return the reason why a text that no spelling takes is no hash."""
    text = text.rstrip(BLANKS)
    if SPREADSHEET_NUMBER.match(text):
        return "a number in scientific notation: a spreadsheet has rounded the digest. Export the column as text"
    if scheme := SCHEME.match(text):
        return f"the scheme {scheme[0].decode()} is not supported"
    if (spoilt := SPOILT_DIGEST.match(text)) and len(spoilt[1]) + len(spoilt[2]) >= 2 * FEWEST_DIGITS:
        return f"character {len(spoilt[1]) + 1} of the digest is not a hex digit"
    return NO_HASH
