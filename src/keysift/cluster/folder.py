"""A cluster's folder: the scheduler's address, the authority, and the credentials of each role."""

from __future__ import annotations

import json
import os
from dataclasses import dataclass, field
from pathlib import Path

from cryptography import x509
from cryptography.exceptions import InvalidSignature, UnsupportedAlgorithm
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import load_pem_private_key

from ..errors import ClusterError, InputError, StorageError
from ..inputs.text.textfile import read_lines
from ..paths import replace_file
from .addresses import Address
from .certificates import ROLES, Authority, certificate_text, key_text, now

KIND, VERSION = "keysift cluster", 1
DESCRIPTION, AUTHORITY, AUTHORITY_KEY = "cluster.json", "authority.crt", "authority.key"
RENEW = f"run `keysift cluster renew` where {AUTHORITY_KEY} is, and copy the new files"


@dataclass(frozen=True)
class Credentials:
    """What one role needs, as PEM."""

    authority: str
    own: str = field(repr=False)  # its key and its certificate


def fixed_address(text: str) -> Address:
    """Read a scheduler's address, whose port can't be left to the system."""
    if not (address := Address.parse(text)).port:
        raise InputError(f"{text}: the others must know the scheduler's port, so it can't be 0")
    return address


def create(folder: Path, address: Address, days: int) -> None:
    """Make a cluster's folder. It never overwrites: that would shut out every machine with the old credentials."""
    for name in (AUTHORITY_KEY, AUTHORITY, DESCRIPTION, *(f"{role}.pem" for role in ROLES)):
        if os.path.lexists(folder / name):
            raise InputError(
                f"{folder} holds a cluster already ({name}). `keysift cluster renew` issues new credentials; "
                "for a new authority, name another folder"
            )
    authority = Authority.new()
    _write(folder / AUTHORITY_KEY, key_text(authority.key), claim=True)
    _write(folder / AUTHORITY, certificate_text(authority.certificate))
    _issue(folder, authority, address, days)


def renew(folder: Path, address: Address | None, days: int) -> None:
    """Issue new credentials for every role, under the same authority."""
    address = address or address_in(folder)
    path, certificate = folder / AUTHORITY_KEY, _certificate(folder / AUTHORITY)
    if not path.exists():
        raise InputError(f"{path} is missing; renew the credentials where `keysift cluster init` made them")
    key = _key(path, certificate)
    _issue(folder, Authority(key, certificate), address, days)


def _issue(folder: Path, authority: Authority, address: Address, days: int) -> None:
    for role in ROLES:
        _write(folder / f"{role}.pem", authority.issue(role, days))
    _write(folder / DESCRIPTION, json.dumps({"kind": KIND, "version": VERSION, "address": str(address)}) + "\n")


def _write(path: Path, text: str, *, claim: bool = False) -> None:
    try:
        if claim:  # so that of two who begin at once, one fails
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            path.touch(mode=0o600, exist_ok=False)
        replace_file(path, text.encode(), durable=True)
    except OSError as error:
        raise StorageError(f"{path}: can't write it: {error.strerror}") from None


def _read(path: Path) -> bytes:
    if not path.is_file():
        raise InputError(f"{path} is missing; copy it from where `keysift cluster init` made it")
    return b"\n".join(line.strip() for line in read_lines(str(path)))


def address_in(folder: Path) -> Address:
    """Return the scheduler's address from a cluster's description."""
    if not (path := folder / DESCRIPTION).is_file():
        raise InputError(f"{folder} is no cluster's folder: it has no {DESCRIPTION}. `keysift cluster init` makes one")
    try:
        content = json.loads(_read(path))
        if content["kind"] != KIND:
            raise ValueError("it is some other file")
        if content["version"] != VERSION:
            raise StorageError(f"{path}: version {content['version']!r} of this file needs a newer keysift")
        return fixed_address(content["address"])
    except (InputError, ValueError, TypeError, KeyError, AttributeError, RecursionError) as error:
        raise InputError(f"{path}: not a cluster's description, or a damaged one ({error})") from None


def credentials_in(folder: Path, role: str) -> Credentials:
    """Return a role's credentials.

    Whatever the other side would refuse them for is said here, where the cause is known.
    """
    path = folder / f"{role}.pem"
    authority, own = _certificate(folder / AUTHORITY), _certificate(path)
    try:
        own.verify_directly_issued_by(authority)
    except (ValueError, TypeError, InvalidSignature):
        raise ClusterError(f"{path} is from another authority than {folder / AUTHORITY}") from None
    return Credentials(certificate_text(authority), key_text(_key(path, own)) + certificate_text(own))


def _certificate(path: Path) -> x509.Certificate:
    try:
        certificate = x509.load_pem_x509_certificate(_read(path))
    except ValueError:
        raise ClusterError(f"{path}: it holds no certificate, or a damaged one") from None
    if now() > (end := certificate.not_valid_after_utc):
        step = "make a new cluster with `keysift cluster init`" if path.name == AUTHORITY else RENEW
        raise ClusterError(f"{path} expired on {end:%Y-%m-%d}; {step}")
    if now() < (start := certificate.not_valid_before_utc):
        raise ClusterError(f"{path} is not valid before {start:%Y-%m-%d}; check this machine's clock")
    return certificate


def _key(path: Path, certificate: x509.Certificate) -> ec.EllipticCurvePrivateKey:
    try:
        key = load_pem_private_key(_read(path), None)
    except (ValueError, TypeError, UnsupportedAlgorithm):
        raise ClusterError(f"{path}: it holds no key, or a damaged one") from None
    if not isinstance(key, ec.EllipticCurvePrivateKey) or key.public_key() != certificate.public_key():
        raise ClusterError(f"{path}: its key doesn't belong to the certificate")
    return key
