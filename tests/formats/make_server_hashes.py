"""Writes server_hashes.tsv: hashes that servers, their libraries and passlib made for the account `ann`.

It needs doveadm, openssl, perl (for the system's crypt, libxcrypt) and java on the PATH. Its argument is a class path
with Apache Shiro 1 and SLF4J.
"""

import base64
import hashlib
import subprocess
import sys
import tempfile
from pathlib import Path

from passlib import hash as passlib
from passlib.utils.binary import h64, h64big

PASSWORDS = ["maple7", "żółć €中😀7", "long " * 14 + "7"]
SALT = b"salt/and.pepper0"
JAVA = """
import java.util.*;
import javax.security.auth.kerberos.*;
import org.apache.shiro.crypto.hash.*;
import org.apache.shiro.crypto.hash.format.Shiro1CryptFormat;

class Main {
    public static void main(String[] hex) {
        var password = new String(HexFormat.of().parseHex(hex[0]), java.nio.charset.StandardCharsets.UTF_8);
        for (var name : List.of("MD5", "SHA-1", "SHA-256", "SHA-384", "SHA-512"))
            System.out.println(new Shiro1CryptFormat().format(new SimpleHash(name, password, "salt", 9)));
        for (var user : List.of("ann", "host/db.example.org"))
            for (var name : List.of("AES128", "AES256")) {
                var key = new KerberosKey(new KerberosPrincipal(user + "@EXAMPLE.ORG"), password.toCharArray(), name);
                var digits = HexFormat.of().formatHex(key.getEncoded());
                System.out.println("$krb5db$" + key.getKeyType() + "$" + user + "$EXAMPLE.ORG$" + digits);
            }
    }
}
"""


def run(*command):
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout.strip()


def by_passlib(password):
    for name, format_, options in [
        ("oracle11", "oracle11", {}),
        ("mysql41", "mysql41", {}),
        ("mssql2000", "mssql2000", {}),
        ("mssql2005", "mssql2005", {}),
        ("bsdi_crypt", "bsdicrypt", {"rounds": 9}),
        ("ldap_bsdi_crypt", "bsdicrypt", {"rounds": 9}),
        ("ldap_sha1_crypt", "sha1crypt", {"rounds": 9}),
        ("sun_md5_crypt", "sunmd5", {"rounds": 0}),
        *(("fshp", f"iterated-sha{bits}", {"rounds": 9, "variant": f"sha{bits}"}) for bits in (1, 256, 384, 512)),
    ]:
        yield f"passlib {name}", format_, getattr(passlib, name).using(**options).hash(password)
    yield "passlib oracle10", "oracle7", "O$ann#" + passlib.oracle10.hash(password, user="ann")
    yield "passlib postgres_md5", "postgres-md5", passlib.postgres_md5.hash(password, user="ann")
    if len(password.encode()) <= 8:
        yield "passlib django_des_crypt", "descrypt", passlib.django_des_crypt.hash(password)


def by_programs(password):
    for scheme, format_ in [
        ("CRAM-MD5", "dovecot-cram-md5"),
        ("HMAC-MD5", "dovecot-cram-md5"),
        ("DIGEST-MD5", "dovecot-digest-md5"),
        ("MD5", "md5crypt"),
        ("SCRAM-SHA-1", "dovecot-scram-sha1"),
        ("SCRAM-SHA-256", "dovecot-scram-sha256"),
    ]:
        yield "Dovecot", format_, run("doveadm", "pw", "-s", scheme, "-u", "ann", "-p", password)
    yield "OpenSSL", "aix-smd5", "{smd5}" + run("openssl", "passwd", "-aixmd5", password)
    for format_, setting in [
        ("bsdicrypt", "_8...z/Zz"),
        ("sha1crypt", "$sha1$9$salt$"),
        ("sunmd5", "$md5,rounds=9$salt$"),
        ("sunmd5", "$md5$salt"),
    ]:
        yield "libxcrypt", format_, run("perl", "-e", "print crypt $ARGV[0], $ARGV[1]", password, setting)
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "Main.java").write_text(JAVA)
        lines = run("java", "-cp", sys.argv[1], Path(folder, "Main.java"), password.encode().hex()).split()
    for name, line in zip(("md5", "sha1", "sha256", "sha384", "sha512"), lines, strict=False):
        yield "Shiro", f"iterated-{name}", line
    for bits, line in zip((128, 256, 128, 256), lines[5:], strict=True):
        yield "Java", f"kerberos-aes{bits}", line


def by_description(text):
    """Layouts as they are documented, around digests from hashlib."""
    password = text.encode()

    def in_base64(data):
        return base64.b64encode(data).decode()

    def stretched(name, latest, rounds, message):
        for _ in range(rounds):
            latest = hashlib.new(name, message(latest)).digest()
        return latest

    s_part = "S:" + (hashlib.sha1(password + SALT[:10]).digest() + SALT[:10]).hex().upper()
    h_part = "H:" + hashlib.md5(b"ANN:XDB:" + password).hexdigest().upper()
    key = hashlib.pbkdf2_hmac("sha512", password, SALT + b"AUTH_PBKDF2_SPEEDY_KEY", 4096)
    t_part = "T:" + (hashlib.sha512(key + SALT).digest() + SALT).hex().upper()
    for parts in ([s_part, h_part, t_part], [h_part, s_part], [t_part, s_part], [s_part, t_part, "0123456789ABCDEF"]):
        yield "Oracle", "oracle11", ";".join(parts)
    for line in (t_part, f"{h_part};{t_part}", f"{t_part};{h_part}", t_part[2:]):
        yield "Oracle", "oracle12", line
    yield "Oracle", "oracle-xdb", h_part
    yield "Cisco", "cisco4", "$cisco4$" + h64big.encode_bytes(hashlib.sha256(password).digest()).decode()
    key = hashlib.pbkdf2_hmac("sha512", password, SALT, 50, 16)
    yield "Cisco ASA", "pbkdf2-sha512", f"$sha512$50${in_base64(SALT)}${in_base64(key)}"
    for name in ("sha1", "sha256", "sha512"):
        key = hashlib.pbkdf2_hmac(name, password, SALT, 64)
        groups = b"".join(key[i : i + 3].ljust(3, b"\0")[::-1] for i in range(0, len(key), 3))
        letters = h64.encode_bytes(groups).decode()[: -(-len(key) * 4 // 3)]
        yield "AIX", f"pbkdf2-{name}", f"{{s{name}}}06${SALT.decode()}${letters}"
    for name, label in (("sha1", "sha"), ("sha256", "SHA256"), ("sha384", "SHA384"), ("sha512", "SHA512")):
        digest = stretched(name, SALT, 9, lambda latest: password + latest)
        yield "SAP", f"sap-h-{name}", f"{{x-is{label}, 9}}{in_base64(digest + SALT)}"
    for mark, format_, given in (
        ("", "drupal7", password),
        ("U", "drupal7-md5", hashlib.md5(password).hexdigest().encode()),
    ):
        digest = stretched("sha512", SALT[:8], 129, lambda latest, given=given: latest + given)
        yield "Drupal", format_, mark + (b"$S$5" + SALT[:8] + h64.encode_bytes(digest)).decode()[:55]


if __name__ == "__main__":
    makers = by_passlib, by_programs, by_description
    lines = ["\t".join([*row, each]) + "\n" for maker in makers for each in PASSWORDS for row in maker(each)]
    Path(__file__).with_name("server_hashes.tsv").write_text("".join(lines), "utf-8")
