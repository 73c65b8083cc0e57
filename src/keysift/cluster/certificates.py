"""A cluster's certificate authority, and the certificates that it issues."""

from __future__ import annotations

import datetime
import secrets
from dataclasses import dataclass

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import ExtendedKeyUsageOID, NameOID

AUTHORITY_DAYS = 7300
CLOCK_SKEW = datetime.timedelta(days=1)
CALLS, LISTENS = ExtendedKeyUsageOID.CLIENT_AUTH, ExtendedKeyUsageOID.SERVER_AUTH
ROLES = {"scheduler": [CALLS, LISTENS], "worker": [CALLS, LISTENS], "client": [CALLS]}


def now() -> datetime.datetime:
    return datetime.datetime.now(datetime.UTC)


def key_text(key: ec.EllipticCurvePrivateKey) -> str:
    encoding, form = serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8
    return key.private_bytes(encoding, form, serialization.NoEncryption()).decode()


def certificate_text(certificate: x509.Certificate) -> str:
    return certificate.public_bytes(serialization.Encoding.PEM).decode()


def _name(text: str) -> x509.Name:
    return x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, text)])


def _draft(name: x509.Name, key: ec.EllipticCurvePrivateKey, days: int, *, authority: bool) -> x509.CertificateBuilder:
    return (
        x509.CertificateBuilder()
        .subject_name(name)
        .public_key(key.public_key())
        .serial_number(x509.random_serial_number())
        .not_valid_before(now() - CLOCK_SKEW)
        .not_valid_after(now() + datetime.timedelta(days))
        .add_extension(x509.BasicConstraints(authority, 0 if authority else None), critical=True)
    )


@dataclass(frozen=True, repr=False)
class Authority:
    """The key and the self-signed certificate that a cluster's machines trust."""

    key: ec.EllipticCurvePrivateKey
    certificate: x509.Certificate

    @staticmethod
    def new() -> Authority:
        key, name = ec.generate_private_key(ec.SECP256R1()), _name(f"keysift cluster {secrets.token_hex(8)}")
        draft = _draft(name, key, AUTHORITY_DAYS, authority=True).issuer_name(name)
        return Authority(key, draft.sign(key, hashes.SHA256()))

    def issue(self, role: str, days: int) -> str:
        """Return a new key for a role and its certificate, as PEM."""
        key = ec.generate_private_key(ec.SECP256R1())
        draft = _draft(_name(f"keysift {role}"), key, days, authority=False).issuer_name(self.certificate.subject)
        draft = draft.add_extension(x509.ExtendedKeyUsage(ROLES[role]), critical=False)
        return key_text(key) + certificate_text(draft.sign(self.key, hashes.SHA256()))
