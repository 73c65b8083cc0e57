"""Private keys in PKCS#8, as DER. PEM files and key stores hold the same structure."""

from __future__ import annotations

import re
from typing import BinaryIO

from ...formats.files.keys import first_block, pkcs8
from ...formats.files.keys.ciphers import CIPHERS
from ...formats.files.keys.der import INTEGER, SEQUENCE, Element, first_element
from ...formats.record import Numbers
from ...job import Job
from .key_files import NO_PASSWORD, lock_for, refusing_damage, whole
from .lock import BadFile, Lock, Reader, Unsupported

RSADSI, NIST, NTT = "1.2.840.113549", "2.16.840.1.101.3.4", "1.2.392.200011.61.1.1.1"
PBES2, PBKDF2, SCRYPT = f"{RSADSI}.1.5.13", f"{RSADSI}.1.5.12", "1.3.6.1.4.1.11591.4.11"
SCHEMES = {  # that name both a derivation and a cipher
    f"{RSADSI}.1.5.3": ("pbes1-md5", "des-cbc"),
    f"{RSADSI}.1.5.6": ("pbes1-md5", "rc2-64-cbc"),
    f"{RSADSI}.1.5.10": ("pbes1-sha1", "des-cbc"),
    f"{RSADSI}.1.5.11": ("pbes1-sha1", "rc2-64-cbc"),
    **{
        f"{RSADSI}.1.12.1.{number}": ("pkcs12", cipher)
        for number, cipher in enumerate(("rc4", "rc4-40", "des-ede3-cbc", "des-ede-cbc", "rc2-cbc", "rc2-40-cbc"), 1)
    },
    "1.3.6.1.4.1.42.2.19.1": ("jceks", "des-ede3-cbc"),
}
HMACS = {
    f"{RSADSI}.2.{number}": name
    for number, name in enumerate(
        ("md5", "sha1", "sha224", "sha256", "sha384", "sha512", "sha512_224", "sha512_256"), 6
    )
} | {"1.3.6.1.5.5.8.1.2": "sha1"}
PBES2_CIPHERS = {
    **{
        f"{NIST}.1.{20 * size + number}": f"aes-{128 + 64 * size}-{mode}"
        for size in range(3)
        for number, mode in enumerate(("ecb", "cbc", "ofb", "cfb"), 1)
    },
    **{f"{NTT}.{2 + size}": f"camellia-{128 + 64 * size}-cbc" for size in range(3)},
    f"{RSADSI}.3.7": "des-ede3-cbc",
    "1.3.14.3.2.7": "des-cbc",
    "1.2.840.113533.7.66.10": "cast5-cbc",
    "1.3.6.1.4.1.3029.1.2": "bf-cbc",
    "1.3.6.1.4.1.188.7.1.1.2": "idea-cbc",
    "1.2.410.200004.1.4": "seed-cbc",
    "1.2.156.10197.1.104.2": "sm4-cbc",
}
RC2, RC2_VERSIONS = f"{RSADSI}.3.2", {160: "rc2-40-cbc", 120: "rc2-64-cbc", 58: "rc2-cbc"}
LACKING = {
    rf"{RSADSI}\.1\.5\.[14]": "MD2",
    rf"{NIST}\.1\.[24]?[67]": "AES in GCM or CCM mode",
    rf"{NIST}\.2\.(7|8|9|1[03-6])": "SHA-3",
    r"1\.2\.410\.200046\..*": "ARIA",
    r"1\.2\.643\..*": "GOST",
}
# A sequence that begins with the identifier of a scheme; and one that begins with a version and then a key.
ENCRYPTED = rb"(?s)\x30(?:[\0-\x80]|\x81.|\x82..)\x30(?:[\0-\x80]|\x81.)\x06.\x2a\x86\x48\x86\xf7\x0d\x01[\x05\x0c]"
PLAIN = rb"\x30(?:[\0-\x80]|\x81.|\x82..)\x02\x01[\0\x01][\x02\x04\x30]"


def unsupported(oid: str) -> BadFile:
    name = next((name for pattern, name in LACKING.items() if re.fullmatch(pattern, oid)), f"the algorithm {oid}")
    return Unsupported(name)


def _known(table: dict[str, str], identifier: Element) -> str:
    if (oid := identifier.oid()) not in table:
        raise unsupported(oid)
    return table[oid]


def _derivation(algorithm: Element) -> tuple[str, bytes, Numbers, list[int]]:
    """Return the name, the salt and the costs of PBES2's derivation, and the key's size if that is given."""
    identifier, parameters = algorithm.items()
    if identifier.oid() not in (PBKDF2, SCRYPT):
        raise unsupported(identifier.oid())
    salt, *rest = parameters.items()
    numbers = [item.number() for item in rest if item.tag == INTEGER]
    if identifier.oid() == SCRYPT:
        return "scrypt", salt.octets(), tuple(numbers[:3]), numbers[3:]
    hash_name = _known(HMACS, rest[-1].items()[0]) if rest[-1].tag == SEQUENCE else "sha1"
    return f"pbkdf2-{hash_name}", salt.octets(), tuple(numbers[:1]), numbers[1:]


def _cipher(algorithm: Element) -> tuple[str, bytes]:
    """Return the name of PBES2's cipher, and the IV."""
    identifier, *parameters = algorithm.items()
    if identifier.oid() == RC2:
        *version, iv = parameters[0].items()
        if not version or version[0].number() not in RC2_VERSIONS:
            raise Unsupported("RC2 with an unusual size of key")
        return RC2_VERSIONS[version[0].number()], iv.octets()
    name = _known(PBES2_CIPHERS, identifier)
    if not CIPHERS[name].iv_size:
        return name, b""
    return name, (parameters[0].items() if parameters[0].tag == SEQUENCE else parameters)[0].octets()


def encrypted_key(info: Element, note: str = "") -> Lock:
    """Return the lock of an EncryptedPrivateKeyInfo. It raises ValueError or IndexError for a damaged one."""
    algorithm, data = info.items()
    identifier, parameters = algorithm.items()
    first, second = parameters.items()
    if (oid := identifier.oid()) == PBES2:
        (derivation, salt, costs, sizes), (cipher, iv) = _derivation(first), _cipher(second)
        if sizes not in ([], [CIPHERS[cipher].key_size]):
            raise Unsupported(f"{cipher} with a key of {sizes[0]} bytes")
    elif oid in SCHEMES:
        (derivation, cipher), salt, costs, iv = SCHEMES[oid], first.octets(), (second.number(),), b""
    else:
        raise unsupported(oid)
    name, line = pkcs8.line_of(derivation, cipher, salt, costs, iv, data.octets())
    usual = cipher.encode() in pkcs8.NUMBERED_CIPHERS.values() and 8 <= len(salt) <= 16
    caveat = "" if usual else "hashcat takes only Triple DES and AES in CBC mode, with a salt of 8 to 16 bytes"
    return lock_for(name, line, on_host=not first_block.on_device(CIPHERS[cipher]), caveat=caveat, note=note)


def _locks(file: BinaryIO, _path: str, _job: Job) -> list[Lock]:
    with refusing_damage():
        if (info := first_element(whole(file))).items()[0].tag == INTEGER:
            raise BadFile(NO_PASSWORD)
        return [encrypted_key(info)]


READER = Reader("a private key in DER", lambda head: re.match(ENCRYPTED + b"|" + PLAIN, head) is not None, _locks)
