"""Writes product_hashes.tsv: hashes that the products' own libraries and programs made.

It needs Django, Werkzeug and pydal from PyPI, and on the PATH doveadm, slappasswd (with the modules argon2 and
pw-pbkdf2), grub-mkpasswd-pbkdf2, mosquitto_passwd and php. Arguments go to slappasswd, such as `-o module-path=DIR`.
"""

import base64
import hashlib
import struct
import subprocess
import sys
import tempfile
from pathlib import Path

from django.conf import settings
from django.contrib.auth import hashers
from passlib import hash as passlib
from pydal.validators import CRYPT
from werkzeug.security import generate_password_hash

PASSWORDS = ["maple7", "żółć €中😀"]
LONG = "long " * 20  # past bcrypt's 72 bytes, and past a block of SHA-256
SALT = bytes(range(240, 256))


def run(*command, text=""):
    return subprocess.run(command, input=text, capture_output=True, text=True, check=True).stdout.split()[-1]


def by_passlib(password):
    for name, format_, options in [
        ("pbkdf2_sha1", "pbkdf2-sha1", {}),
        ("pbkdf2_sha256", "pbkdf2-sha256", {}),
        ("pbkdf2_sha512", "pbkdf2-sha512", {}),
        ("ldap_pbkdf2_sha1", "pbkdf2-sha1", {}),
        ("ldap_pbkdf2_sha256", "pbkdf2-sha256", {}),
        ("ldap_pbkdf2_sha512", "pbkdf2-sha512", {}),
        ("cta_pbkdf2_sha1", "pbkdf2-sha1", {"rounds": 43}),
        ("dlitz_pbkdf2_sha1", "pbkdf2-sha1", {"rounds": 43}),
        ("dlitz_pbkdf2_sha1", "pbkdf2-sha1", {"rounds": 400}),
        ("grub_pbkdf2_sha512", "pbkdf2-sha512", {}),
        ("scrypt", "scrypt", {"parallelism": 2}),
        ("bcrypt_sha256", "passlib-bcrypt-v1", {"version": 1}),
        ("bcrypt_sha256", "passlib-bcrypt-v2", {}),
    ]:
        yield f"passlib {name}", format_, getattr(passlib, name).using(**{"rounds": 4} | options).hash(password)
    yield "passlib atlassian", "pbkdf2-sha1", passlib.atlassian_pbkdf2_sha1.hash(password)
    if password.isascii():
        yield "passlib scram", "pbkdf2-sha1", passlib.scram.using(rounds=9).hash(password)
    digest = hashlib.md5(password.encode()).hexdigest()
    yield "Drupal, by passlib", "phpass-md5", "U" + passlib.phpass.using(rounds=7).hash(digest)


def by_django(password):
    for hasher, format_, costs in [
        (hashers.PBKDF2SHA1PasswordHasher(), "pbkdf2-sha1", {"iterations": 9}),
        (hashers.ScryptPasswordHasher(), "scrypt", {"work_factor": 64}),
        (hashers.Argon2PasswordHasher(), "argon2", {"memory_cost": 64}),
        (hashers.BCryptSHA256PasswordHasher(), "bcrypt-sha256", {"rounds": 4}),
    ]:
        vars(hasher).update(costs)
        yield "Django", format_, hasher.encode(password, hasher.salt())


def by_other_frameworks(password):
    yield "Werkzeug", "scrypt", generate_password_hash(password, "scrypt:64:8:2")
    for name in ("md5", "sha1", "sha224", "sha256", "sha384", "sha512"):
        yield "Werkzeug", f"pbkdf2-{name}", generate_password_hash(password, f"pbkdf2:{name}:9")
    for size, name in ((20, "sha512"), (48, "sha1")):
        yield "web2py", f"pbkdf2-{name}", str(CRYPT(digest_alg=f"pbkdf2(9,{size},{name})")(password)[0])


def by_servers(password):
    for scheme, format_, rounds in [
        ("PBKDF2", "pbkdf2-sha1", "1000"),
        ("BLF-CRYPT", "bcrypt", "4"),
        ("ARGON2I", "argon2", "3"),
        ("ARGON2ID", "argon2", "3"),
    ]:
        yield "Dovecot", format_, run("doveadm", "pw", "-s", scheme, "-r", rounds, "-p", password)
    for scheme, format_, module in [
        ("ARGON2", "argon2", "argon2"),
        ("PBKDF2", "pbkdf2-sha1", "pw-pbkdf2"),
        ("PBKDF2-SHA1", "pbkdf2-sha1", "pw-pbkdf2"),
        ("PBKDF2-SHA256", "pbkdf2-sha256", "pw-pbkdf2"),
        ("PBKDF2-SHA512", "pbkdf2-sha512", "pw-pbkdf2"),
    ]:
        options = "-o", f"module-load={module}", "-h", f"{{{scheme}}}", "-s", password
        yield "OpenLDAP", format_, run("slappasswd", *sys.argv[1:], *options)
    yield "GRUB", "pbkdf2-sha512", run("grub-mkpasswd-pbkdf2", "-c", "9", text=f"{password}\n" * 2)
    with tempfile.NamedTemporaryFile("r") as file:
        subprocess.run(["mosquitto_passwd", "-b", file.name, "ann", password], check=True)
        yield "Mosquitto", "pbkdf2-sha512", Path(file.name).read_text().strip().removeprefix("ann:")


def by_php(password):
    """The products' own expressions, without the products."""
    keyed = "base64_encode(hash_hmac('sha384', $p, 'wp-sha384', true))"
    derived = "base64_encode(hash_pbkdf2('sha512', $p, 'salt', 9, 64, true))"
    small = "['memory_cost' => 64]"
    for product, format_, expression in [
        ("WordPress", "wordpress-bcrypt", f"'$wp' . password_hash({keyed}, PASSWORD_BCRYPT, ['cost' => 4])"),
        ("Nextcloud", "bcrypt", "'1|' . password_hash($p, PASSWORD_BCRYPT, ['cost' => 4])"),
        ("Nextcloud", "argon2", f"'2|' . password_hash($p, PASSWORD_ARGON2I, {small})"),
        ("Nextcloud", "argon2", f"'3|' . password_hash($p, PASSWORD_ARGON2ID, {small})"),
        ("MediaWiki", "pbkdf2-sha512", f"':pbkdf2:sha512:9:64:' . base64_encode('salt') . ':' . {derived}"),
    ]:
        yield f"{product}, by PHP", format_, run("php", "-n", "-r", f"$p = $argv[1]; echo {expression};", password)


def by_description(password):
    """Layouts as their products document them, around keys from hashlib and passlib."""

    def text(data):
        return base64.b64encode(data).decode()

    def key(name, rounds, size=32, salt=SALT):
        return hashlib.pbkdf2_hmac(name, password.encode(), salt, rounds, size)

    def scrypt(n, r, p, salt=SALT):
        return hashlib.scrypt(password.encode(), salt=salt, n=n, r=r, p=p, dklen=32)

    def cisco(data):
        letters = "./0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"
        return text(data).translate(str.maketrans(letters[12:] + letters[2:12] + "+/", letters, "="))

    yield "ASP.NET 2", "pbkdf2-sha1", text(b"\0" + SALT + key("sha1", 1000))
    for number, name in enumerate(("sha1", "sha256", "sha512")):
        yield "ASP.NET 3", f"pbkdf2-{name}", text(struct.pack(">BIII", 1, number, 300, 16) + SALT + key(name, 300))
    old = struct.pack(">I", 9) + SALT * 4 + key("sha256", 9, 256, SALT * 4)
    yield "389 Directory Server", "pbkdf2-sha256", "{PBKDF2_SHA256}" + text(old)
    yield "389 Directory Server", "pbkdf2-sha512", f"{{PBKDF2-SHA512}}9${text(SALT)}${text(key('sha512', 9, 64))}"
    yield "macOS", "pbkdf2-sha512", f"$ml$9${SALT.hex() * 2}${key('sha512', 9, 128, SALT * 2).hex()}"
    yield "Cisco", "pbkdf2-sha256", "$8$salt/salt.salt$" + cisco(key("sha256", 20_000, salt=b"salt/salt.salt"))
    yield "Cisco", "scrypt", "$9$salt/salt.salt$" + cisco(scrypt(16384, 1, 1, b"salt/salt.salt"))
    yield "PHC", "pbkdf2-sha256", f"$pbkdf2-sha256$i=9,l=32${text(SALT)}${text(key('sha256', 9))}".replace("=$", "$")
    yield "PHC", "scrypt", f"$scrypt$n=64,r=8,p=1${text(SALT)}${text(scrypt(64, 8, 1))}"
    for tag in ("{scrypt}", "{scrypt@SpringSecurity_v5_8}", "$s0"):
        yield "Spring, Lambdaworks", "scrypt", f"{tag}$60802${text(SALT)}${text(scrypt(64, 8, 2))}"
    yield "Spring", "pbkdf2-sha1", "{pbkdf2}" + (SALT[:8] + key("sha1", 185_000, salt=SALT[:8])).hex()
    for tag in ("{pbkdf2}", "{pbkdf2@SpringSecurity_v5_8}"):
        yield "Spring", "pbkdf2-sha256", tag + (SALT + key("sha256", 310_000)).hex()
    digest = SALT[:8] + password.encode()
    for _ in range(1024):
        digest = hashlib.sha256(digest).digest()
    yield "Spring", "spring-sha256", "{sha256}" + (SALT[:8] + digest).hex()
    argon2 = passlib.argon2.using(memory_cost=64, rounds=2, parallelism=1).hash(password)
    bcrypt = passlib.bcrypt.using(rounds=4, ident="2y").hash(password)
    for tag in ("{argon2}", "{argon2@SpringSecurity_v5_8}"):
        yield "Spring", "argon2", tag + argon2
    yield "Spring", "bcrypt", "{bcrypt}" + bcrypt
    yield "Shiro", "argon2", "$shiro2" + argon2.replace("m=64,t=2", "t=2,m=64")
    yield "Shiro", "bcrypt", "$shiro2" + bcrypt


def rows():
    for maker in (by_passlib, by_django, by_other_frameworks, by_servers, by_php, by_description):
        for password in PASSWORDS:
            yield from ((*row, password) for row in maker(password))
    for maker in (by_passlib, by_django, by_php):
        yield from ((*row, LONG + "1") for row in maker(LONG + "1") if "bcrypt-" in row[1] or "-bcrypt" in row[1])


if __name__ == "__main__":
    settings.configure()
    lines = ["\t".join(row) + "\n" for row in rows()]
    Path(__file__).with_name("product_hashes.tsv").write_text("".join(lines), "utf-8")
