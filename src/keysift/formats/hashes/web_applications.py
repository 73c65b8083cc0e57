"""The fast hashes of web frameworks, forums, shops and wikis."""

from __future__ import annotations

from .. import parsing
from ..recipes import recipe_format
from ..record import Record
from ..spellings import Bare, Tagged
from .framework_spellings import salt_then_digest
from .raw import LONGEST_SALT

SALTED_WITH_ACCOUNT = Bare(salted=True, by_default=False, account_is_salt=True)
# It has no tag, and far more often such a text is a plain SHA-1.
PEOPLESOFT = Tagged(
    rb"[+/0-9A-Za-z]{27}=", lambda text: Record(parsing.from_base64(text, "digest", 20)), by_default=False
)


def _record(digest: bytes, salt: bytes) -> Record:
    return Record(digest, parsing.limited(salt, "salt", LONGEST_SALT))


def _parse_mediawiki(text: bytes) -> Record:
    _, salt, digest = parsing.split(text[1:], b":", "type", "salt", "digest")
    return _record(parsing.from_hex(digest, "digest", 16), salt)


def _parse_phps(text: bytes) -> Record:
    _, salt, digest = parsing.split(text[1:], b"$", "tag", "salt", "digest")
    return _record(parsing.from_hex(digest, "digest", 16), parsing.from_hex(salt, "salt"))


def _episerver(version: int, size: int) -> Tagged:
    def parse(text: bytes) -> Record:
        _, _, salt, digest = parsing.split(text, b"*", "tag", "version", "salt", "digest")
        return _record(parsing.from_base64(digest, "digest", size), parsing.from_base64(salt, "salt"))

    return Tagged(rb"\$episerver\$\*%d\*" % version, parse)


# Django and Werkzeug share the tags `md5$` and `sha1$`, so such a hash is searched as both.
FORMATS = [
    recipe_format(
        "md5(md5(salt) . md5(pass))",
        name="mybb",
        title="MyBB and Invision Power Board",
        mode=2811,
        example=b"cd6958af1a4c9a9cfa3cc412f8d216e5:salt",
    ),
    recipe_format(
        "sha1(salt . sha1(pass))",
        name="redmine",
        title="Redmine",
        mode=4521,
        example=b"0a67e6efd6f560a1b9f261022c03ec4daaddb831:salt",
    ),
    recipe_format(
        "sha1(salt . sha1(salt . sha1(pass)))",
        name="opencart",
        title="OpenCart and Woltlab Burning Board 3",
        mode=13900,
        aliases=(8400,),
        example=b"3f4abfcb897881213b45022f5fe8dbb5c779f308:salt",
    ),
    recipe_format(
        "md5(salt . pass . md5(pass))",
        name="simpla",
        title="Simpla CMS",
        mode=22800,
        example=b"e54facf79f0efbe8be1289f5b0fe0085:salt",
    ),
    recipe_format(
        "sha1(lower(salt) . pass)",
        name="smf",
        title="Simple Machines Forum 1.1 and 2.0",
        mode=121,
        spellings=[SALTED_WITH_ACCOUNT],
        example=b"72bd46b397a74bf7a55d4d80080fa77840b49217:Alice",
    ),
    recipe_format(
        "sha1(salt . pass)",
        name="django-sha1",
        title="Django salted SHA-1",
        mode=124,
        spellings=[salt_then_digest(rb"sha1\$", 20)],
        example=b"sha1$saltsalt$662fd2b7c3280279c4ae7d549f925689067112a2",
    ),
    recipe_format(
        "md5(salt . pass)",
        name="django-md5",
        title="Django salted MD5",
        mode=None,
        spellings=[salt_then_digest(rb"md5\$", 16)],
        example=b"md5$saltsalt$e2b39cf9c4c5b4d7cee259df7d8de2ad",
    ),
    recipe_format(
        "hmac_md5(salt, pass)",
        name="werkzeug-md5",
        title="Werkzeug HMAC-MD5",
        mode=30000,
        spellings=[salt_then_digest(rb"md5\$(?!\$)", 16)],
        example=b"md5$saltsalt$169b92611b88597d00373fda7ac3f369",
    ),
    recipe_format(
        "hmac_sha1(salt, pass)",
        name="werkzeug-sha1",
        title="Werkzeug HMAC-SHA-1",
        mode=None,
        spellings=[salt_then_digest(rb"sha1\$(?!\$)", 20)],
        example=b"sha1$saltsalt$ef4872da2762b472e66bb657173df1a36a6d2258",
    ),
    recipe_format(
        "hmac_sha256(salt, pass)",
        name="werkzeug-sha256",
        title="Werkzeug HMAC-SHA-256",
        mode=30120,
        spellings=[salt_then_digest(rb"sha256\$(?!\$)", 32)],
        example=b"sha256$saltsalt$10a7d87515f42fde3d6a332c3e826d9277a830d3447ff08d42be34695a09bb69",
    ),
    recipe_format(
        "hmac_sha512(salt, pass)",
        name="werkzeug-sha512",
        title="Werkzeug HMAC-SHA-512",
        mode=None,
        spellings=[salt_then_digest(rb"sha512\$(?!\$)", 64)],
        example=b"sha512$saltsalt$18cd82db6b8029e69e5f05a165fc4aa6fbb1f44e41767e16"
        b"d06d77e57ab1b18cb65518d7e0d464c93f5d421365dfcc7697742cb0ce3573ae3eab972d56ac0ab0",
    ),
    recipe_format(
        'md5(salt . "-" . md5(pass))',
        name="mediawiki",
        title="MediaWiki, type B",
        mode=3711,
        spellings=[salt_then_digest(rb"\$B\$", 16), Tagged(rb":B:", _parse_mediawiki, fields=4)],
        example=b"$B$5a175a17$0a385caa5442014d9802a0fe2de00010",
    ),
    recipe_format(
        "sha256(sha256(pass) . salt)",
        name="authme",
        title="AuthMe SHA-256",
        mode=20711,
        spellings=[salt_then_digest(rb"\$SHA\$", 32)],
        example=b"$SHA$5a175a175a175a17$0a937e42709148058d921a11bfd77fe519dc62bd9882d13dcb0b850e5dec690b",
    ),
    recipe_format(
        "md5(md5(pass) . salt)",
        name="phps",
        title="PHPS",
        mode=2612,
        spellings=[Tagged(rb"\$PHPS\$", _parse_phps)],
        example=b"$PHPS$783721$99d6014e9a47ea1918348cb9c8b4b2f4",
    ),
    recipe_format(
        "sha1(salt . utf16le(pass))",
        name="episerver-sha1",
        title="Episerver and ASP.NET Membership, SHA-1",
        mode=141,
        spellings=[_episerver(0, 20)],
        example=b"$episerver$*0*c2FsdHNhbHQ=*aBfJeUDNrwSWB7smZEM0ezZCTVo",
    ),
    recipe_format(
        "sha256(salt . utf16le(pass))",
        name="episerver-sha256",
        title="Episerver and ASP.NET Membership, SHA-256",
        mode=1441,
        spellings=[_episerver(1, 32)],
        example=b"$episerver$*1*c2FsdHNhbHQ=*mYq9j2dAo9XReNdMZ/7A6oj3CyVYrU+4Z8hwqRkXIRM",
    ),
    recipe_format(
        "sha1(utf16le(pass))",
        name="peoplesoft",
        title="PeopleSoft",
        mode=133,
        spellings=[PEOPLESOFT],
        example=b"JVEShCrq7pwniKPmcJ6N86pdXsM=",
    ),
]
