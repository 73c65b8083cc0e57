"""Writes fast_hashes.tsv: fast hashes that the products' own libraries and programs made.

It needs Django 4.2, Werkzeug 2.2 and pydal from PyPI, since later versions dropped these schemes, and on the PATH
doveadm and slappasswd, with the module pw-sha2.
"""

import hashlib
from pathlib import Path

from django.conf import settings
from django.contrib.auth import hashers
from make_product_hashes import run
from passlib import hash as passlib
from pydal.validators import CRYPT
from werkzeug.security import generate_password_hash

PASSWORDS = ["maple7", "żółć €中😀" * 4]
DIGESTS = ("md5", "sha1", "sha256", "sha512")


def by_frameworks(password):
    for format_, hasher in [
        ("django-md5", hashers.MD5PasswordHasher()),
        ("django-md5", hashers.UnsaltedMD5PasswordHasher()),
        ("django-sha1", hashers.SHA1PasswordHasher()),
        ("django-sha1", hashers.UnsaltedSHA1PasswordHasher()),
    ]:
        line = hasher.encode(password, hasher.salt())
        yield "Django", format_ if "$" in line else "md5", line
    for name in DIGESTS:
        yield "Werkzeug", f"werkzeug-{name}", generate_password_hash(password, name)
        yield "web2py", f"{name}-pass-salt", str(CRYPT(digest_alg=name)(password)[0])
    for name in ("md5", "sha1", "salted_md5", "salted_sha1", "salted_sha256", "salted_sha512", "hex_md5", "hex_sha1"):
        line = getattr(passlib, f"ldap_{name}").hash(password)
        yield "passlib", "ldap-" + line[1:].partition("}")[0].lower(), line
    yield "passlib", "ntlm", passlib.bsd_nthash.hash(password)


def by_servers(password):
    schemes = {name: f"ldap-{name.lower()}" for name in ("SHA", "SSHA", "SMD5", "SHA256", "SSHA256", "SSHA512")}
    schemes |= {"SHA1": "ldap-sha", "LDAP-MD5": "ldap-md5", "PLAIN-MD5": "ldap-md5", "PLAIN-MD4": "md4"}
    for scheme, format_ in schemes.items():
        for encoding in ("", ".HEX", ".B64"):
            yield "Dovecot", format_, run("doveadm", "pw", "-s", scheme + encoding, "-p", password)
    yield "Dovecot", "md5crypt", run("doveadm", "pw", "-s", "MD5", "-p", password)
    for scheme in ("MD5", "SMD5", "SHA", "SSHA", "SHA256", "SSHA256", "SHA384", "SSHA384", "SHA512", "SSHA512"):
        line = run("slappasswd", "-o", "module-load=pw-sha2", "-h", f"{{{scheme}}}", "-s", password)
        yield "OpenLDAP", f"ldap-{scheme.lower()}", line


def by_description(password):
    """Layouts as their products document them, around digests from hashlib."""

    def digest(name, text):
        return hashlib.new(name, text.encode()).hexdigest()

    yield "MediaWiki", "md5", ":A:" + digest("md5", password)
    yield "MediaWiki", "mediawiki", ":B:5a17:" + digest("md5", "5a17-" + digest("md5", password))
    yield "Spring", "ldap-ssha", "{ldap}" + passlib.ldap_salted_sha1.hash(password)
    salt = "{c2FsdC9zYWx0Kw==}"
    for tag, name in (("MD5", "md5"), ("SHA-1", "sha1"), ("SHA-256", "sha256")):
        yield "Spring", "ldap-md5" if name == "md5" else name, f"{{{tag}}}" + digest(name, password)
        yield "Spring", f"{name}-pass-salt", f"{{{tag}}}{salt}" + digest(name, password + salt)


if __name__ == "__main__":
    settings.configure()
    makers = (by_frameworks, by_servers, by_description)
    rows = [(*row, password) for maker in makers for password in PASSWORDS for row in maker(password)]
    Path(__file__).with_name("fast_hashes.tsv").write_text("".join("\t".join(row) + "\n" for row in rows), "utf-8")
