"""Writes opened copies, each through a library. One that can't open a file raises whatever its library does."""

from __future__ import annotations

import contextlib
import re
import shutil
from collections.abc import Callable, Sequence
from typing import Any, BinaryIO, TypeVar

Opener = Callable[[BinaryIO, BinaryIO, Sequence[bytes]], None]  # the locked file, the copy, and the passwords
Opened = TypeVar("Opened")

LOCKED_KEY = re.compile(
    rb"-----BEGIN (?:(?:ENCRYPTED|OPENSSH) PRIVATE KEY-----|\w+ PRIVATE KEY-----\s+Proc-Type).*?-----END [A-Z ]+-----",
    re.DOTALL,
)


def _with_any(passwords: Sequence[bytes], attempt: Callable[[bytes], Opened]) -> Opened:
    """Return what the attempt gives with the first password that works."""
    for password in passwords[:-1]:
        with contextlib.suppress(Exception):
            return attempt(password)
    return attempt(passwords[-1])


def office(locked: BinaryIO, copy: BinaryIO, passwords: Sequence[bytes]) -> None:
    import msoffcrypto

    document = msoffcrypto.OfficeFile(locked)
    if document.format == "ppt97":
        raise NotImplementedError("msoffcrypto-tool damages some presentations of PowerPoint 97 to 2003")
    document.load_key(password=passwords[0].decode())
    document.decrypt(copy)


def pdf(locked: BinaryIO, copy: BinaryIO, passwords: Sequence[bytes]) -> None:
    import pypdf
    from pypdf.generic import encode_pdfdocencoding

    reader, password = pypdf.PdfReader(locked), passwords[0]
    # A password may be in either encoding up to revision 4, and is normalised from then on.
    text = password.decode(errors="replace")
    if not (reader.decrypt(password) or reader.decrypt(text) or reader.decrypt(encode_pdfdocencoding(text))):
        raise ValueError("pypdf refuses the password")
    writer = pypdf.PdfWriter(clone_from=reader)
    writer.pdf_header = reader.pdf_header
    writer.write(copy)


def zip_archive(locked: BinaryIO, copy: BinaryIO, passwords: Sequence[bytes]) -> None:
    """Write an archive of the same members, deflated. Each may have any of the passwords."""
    import zipfile

    import pyzipper

    with pyzipper.AESZipFile(locked) as source, zipfile.ZipFile(copy, "w") as target:
        target.comment = source.comment
        for member in source.infolist():
            plain = zipfile.ZipInfo(member.filename, member.date_time)
            for name in ("comment", "create_system", "external_attr", "file_size"):
                setattr(plain, name, getattr(member, name))
            if member.is_dir():
                target.writestr(plain, b"")
                continue
            plain.compress_type = zipfile.ZIP_DEFLATED
            with _member(source, member, passwords) as data, target.open(plain, "w") as written:
                shutil.copyfileobj(data, written)


def _member(source: Any, member: Any, passwords: Sequence[bytes]) -> Any:
    def attempt(password: bytes) -> Any:
        if len(passwords) > 1:  # a wrong one may pass the member's header, but not its checksum
            with source.open(member, pwd=password) as data:
                while data.read(1 << 20):
                    pass
        return source.open(member, pwd=password)

    return _with_any(passwords, attempt)


def private_key(locked: BinaryIO, copy: BinaryIO, passwords: Sequence[bytes]) -> None:
    """Write the file with each key in its own format, but without a password. Certificates stay."""
    from cryptography.hazmat.primitives import serialization as keys

    def opened(data: bytes) -> bytes:
        load: Callable[[bytes, bytes], Any] = keys.load_pem_private_key
        encoding, form = keys.Encoding.PEM, keys.PrivateFormat.PKCS8
        if data.startswith(b"-----BEGIN OPENSSH"):
            load, form = keys.load_ssh_private_key, keys.PrivateFormat.OpenSSH
        elif not data.startswith(b"-----BEGIN"):
            load, encoding = keys.load_der_private_key, keys.Encoding.DER
        elif not data.startswith(b"-----BEGIN ENCRYPTED"):
            form = keys.PrivateFormat.TraditionalOpenSSL
        key = _with_any(passwords, lambda password: load(data, password))
        return bytes(key.private_bytes(encoding, form, keys.NoEncryption()))

    content, count = LOCKED_KEY.subn(lambda block: opened(block[0]).rstrip(), whole := locked.read())
    copy.write(content.replace(b"\r\n", b"\n") if count else opened(whole))  # OpenSSH refuses Windows' line ends


def pkcs12(locked: BinaryIO, copy: BinaryIO, passwords: Sequence[bytes]) -> None:
    from cryptography.hazmat.primitives.serialization import NoEncryption
    from cryptography.hazmat.primitives.serialization import pkcs12 as stores

    store: Any = stores.load_pkcs12(locked.read(), passwords[0])
    name, certificate = (store.cert.friendly_name, store.cert.certificate) if store.cert else (None, None)
    copy.write(
        stores.serialize_key_and_certificates(name, store.key, certificate, store.additional_certs, NoEncryption())
    )
