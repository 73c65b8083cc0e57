"""PKCS#12 files (RFC 7292), by their MAC.

A line is John's: `$pfxng$hash$key's size$rounds$salt's size$salt$content$MAC`.
"""

from __future__ import annotations

import hmac
from typing import NamedTuple

from ....compiler import Bytes
from ....native.packing import PasswordRules
from ....primitives import pkcs12
from ....primitives.md5 import md5
from ....primitives.merkle import Hash
from ....primitives.sha1 import sha1
from ....primitives.sha2 import sha224, sha256, sha384, sha512
from ... import parsing
from ...definition import Filter, Format, Salt
from ...record import Numbers, Record
from ...spellings import Tagged
from ...strength import least_rounds
from . import mac
from .derivations import LONGEST_SALT, pkcs12_key, pkcs12_text
from .examples import EXAMPLES

HASHES = {"1": sha1, "224": sha224, "256": sha256, "384": sha384, "512": sha512, "md5": md5}


class Pfx(NamedTuple):
    """What a password is checked against."""

    hash: Hash
    rounds: int
    salt: bytes
    content: bytes
    mac: bytes

    def line(self) -> bytes:
        label = next(label for label, hash_ in HASHES.items() if hash_ is self.hash)
        fields = self.hash.size, self.rounds, len(self.salt), self.salt.hex(), self.content.hex(), self.mac.hex()
        return "$".join(["$pfxng", label, *map(str, fields)]).encode()

    def mac_under(self, text: bytes) -> bytes:
        """Return the content's MAC for a password as `pkcs12_text` gives it."""
        key = pkcs12_key(self.hash, text, self.salt, self.rounds, pkcs12.MAC_KEY, self.hash.size)
        return hmac.digest(key, self.content, self.hash.name)


def _format(label: str, hash_: Hash) -> Format:
    def fields(text: bytes) -> Pfx:
        names = "a tag", "a hash", "a key size", "rounds", "the salt's size", "a salt", "content", "a MAC"
        _, _, _, rounds, size, salt, content, tag = parsing.split(text[1:], b"$", *names)
        return Pfx(
            hash_,
            parsing.number(rounds, "round count", 1, parsing.MOST_ROUNDS),
            parsing.from_hex(salt, "salt", parsing.number(size, "salt's size", 0, LONGEST_SALT)),
            parsing.limited(parsing.from_hex(content, "content"), "content", mac.LONGEST_CONTENT),
            parsing.from_hex(tag, "MAC", hash_.size),
        )

    def parse(text: bytes) -> Record:
        pfx = fields(text)
        numbers = pfx.rounds, mac.device_blocks(hash_, len(pfx.content))
        return Record(mac.packed(hash_, pfx.mac, pfx.content), pfx.salt, numbers)

    def compute(password: Bytes, salt: Salt) -> Bytes:
        kdf = pkcs12.Pkcs12Kdf(hash_, pkcs12.big_endian_text(password), salt.data)
        return pkcs12.iterated(hash_, kdf.start(pkcs12.MAC_KEY), salt.numbers[0] - 1)

    def reference(password: bytes, salt: bytes, numbers: Numbers) -> bytes:
        pfx = Pfx(hash_, numbers[0], salt, bytes(range(250)), b"")
        return mac.packed(hash_, pfx.mac_under(pkcs12_text(password)), pfx.content)

    def confirm(password: bytes, text: bytes) -> bool:
        pfx = fields(text)
        return pfx.mac_under(pkcs12_text(password)) == pfx.mac

    return Format(
        name=f"pkcs12-{hash_.name}",
        family="pkcs12",
        title=f"PKCS#12, with a MAC by {hash_.title}",
        spellings=[Tagged(rb"\$pfxng\$%b\$" % label.encode(), parse)],
        strength=least_rounds(600_000),
        cost_names=("rounds", "blocks"),
        compute=compute,
        digest_size=mac.digest_size(),
        reference=reference,
        matches=lambda key, read: mac.matches(hash_, key, read),
        check=Filter(confirm),
        password_rules=PasswordRules(utf16=True, by_length=False),
        kernel_hints=hash_.kernel_hints,
        longest_salt=LONGEST_SALT,
        slow=True,
        cost=lambda numbers: hash_.cost * (sum(numbers) + 15),
        sample_salt=b"saltsalt",
        cheapest=(3, 5),
        usual=(2048, 5),
        example=EXAMPLES[f"pkcs12-{hash_.name}"],
        limits=f"up to {parsing.MOST_ROUNDS:,} rounds; salt up to {LONGEST_SALT} bytes; {mac.LIMITS}",
    )


FORMATS = [_format(label, hash_) for label, hash_ in HASHES.items()]
