"""`recover --unlock`: the copies that it writes, and the commands that it gives instead."""

import io
import lzma
import os
import shlex
import zipfile
from pathlib import Path

import made_keys
import msoffcrypto
import pypdf
import pytest
import test_office
import test_old_office
import test_pdf
import test_zip
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.serialization import pkcs12
from systems import is_private

import keysift
from keysift.formats.registry import built_in
from keysift.inputs.accounts.hashlist import load_hashes
from keysift.job import Job
from keysift.recovery.kinds import KINDS, kind_of
from keysift.recovery.unlock import unlock

FILES = Path(__file__).with_name("files")
RARE_METHODS = ("zipcrypto-deflate64", "zipcrypto-lzma-lc8", "zipcrypto-xz")  # that pyzipper lacks


def kind(path):
    return kind_of(load_hashes(Job(str(path))))


def opened(data, *passwords):
    Path("locked").write_bytes(data)
    assert unlock(kind("locked"), "locked", "copy", passwords).path == "copy"
    assert is_private("copy") and Path("locked").read_bytes() == data
    return Path("copy").read_bytes()


@pytest.mark.parametrize("name", test_pdf.PASSWORDS)
def test_a_pdf(name):
    data = opened((FILES / f"pdf-{name}.pdf").read_bytes(), test_pdf.PASSWORDS[name].encode())
    assert not (copy := pypdf.PdfReader(io.BytesIO(data))).is_encrypted and len(copy.pages)


@pytest.mark.parametrize("name", RARE_METHODS)
def test_a_zip_archive_in_a_rare_method_gets_a_command(name):
    result = unlock(kind(path := FILES / f"{name}.zip"), str(path), "copy", [test_zip.PASSWORDS[name].encode()])
    assert result.command.startswith("7z x") and not os.path.exists("copy")


@pytest.mark.parametrize("name", [name for name in test_zip.PASSWORDS if name not in RARE_METHODS])
def test_a_zip_archive(name):
    data = opened((path := FILES / f"{name}.zip").read_bytes(), b"another", test_zip.PASSWORDS[name].encode())
    with zipfile.ZipFile(io.BytesIO(data)) as copy, zipfile.ZipFile(path) as original:
        assert copy.testzip() is None
        for ours, theirs in zip(copy.infolist(), original.infolist(), strict=True):
            assert (ours.filename, ours.file_size) == (theirs.filename, theirs.file_size)
            assert theirs.CRC in (0, ours.CRC)  # WinZip AES may store none


@pytest.mark.parametrize("name", ["office2007-aes256.xlsx", "office2013.xlsx"])
def test_an_office_document(name):
    with zipfile.ZipFile(io.BytesIO(opened((FILES / name).read_bytes(), test_office.STORED[name].encode()))) as copy:
        assert copy.testzip() is None and "[Content_Types].xml" in copy.namelist()


@pytest.mark.parametrize(
    ("name", "load"),
    [
        ("openssh", serialization.load_ssh_private_key),
        ("traditional", serialization.load_pem_private_key),
        ("pkcs8-pem", serialization.load_pem_private_key),
        ("pkcs8-der", serialization.load_der_private_key),
        ("pkcs12", lambda data, password: pkcs12.load_pkcs12(data, password).key),
    ],
)
def test_a_private_key(name, load):
    key = load(opened(made_keys.made(name), made_keys.PASSWORD), None)
    assert key.private_numbers() == made_keys.key().private_numbers()


@pytest.mark.parametrize("name", ["office97.doc", "office97.xls", "office97-cryptoapi.doc", "office97-cryptoapi.xls"])
def test_a_document_of_office_97(name):
    data = opened(test_old_office.stored(name), test_old_office.PASSWORDS[name].encode())
    assert not msoffcrypto.OfficeFile(io.BytesIO(data)).is_encrypted()


@pytest.mark.parametrize(
    ("name", "advice"),
    [
        ("office97-cryptoapi.ppt", "Office or LibreOffice"),
        ("opendocument-aes.odt", "in LibreOffice"),
        ("sheet-locks.xlsx", "Unprotect"),
        ("sheet-locks.ods", "Unprotect"),
    ],
)
def test_other_documents_are_left_to_their_program(name, advice):
    Path(name).write_bytes(test_old_office.stored(name))
    assert advice in unlock(kind(name), name, "copy", ["Röwan 40".encode()]).advice and not os.path.exists("copy")


def test_an_ssh_key_loses_the_line_ends_of_windows():
    assert b"\r" not in opened(made_keys.made("openssh").replace(b"\n", b"\r\n"), made_keys.PASSWORD)


def test_a_certificate_beside_a_key_stays():
    certificate = made_keys.certificate().public_bytes(serialization.Encoding.PEM)
    copy = opened(certificate + made_keys.made("pkcs8-pem"), made_keys.PASSWORD)
    assert copy == certificate + made_keys.plain(serialization.Encoding.PEM)


def test_what_a_library_cannot_open_leaves_no_copy_but_a_command():
    path, name = FILES / "winzip-aes128.zip", "-it's; $(locked).zip"
    Path(name).write_bytes(path.read_bytes())
    result = unlock(kind(path), name, "copy", [b"wrong"])
    assert result.path is None and not os.path.exists("copy")
    assert shlex.split(result.command) == ["7z", "x", "-ocopy", f"./{name}"]


def test_a_file_that_appears_during_the_search_is_not_replaced():
    Path("copy").write_bytes(b"mine")
    with pytest.raises(keysift.StorageError, match="exists"):
        unlock(kind(path := FILES / "pdf-r2.pdf"), str(path), "copy", [test_pdf.PASSWORDS["r2"].encode()])
    assert Path("copy").read_bytes() == b"mine"


def test_a_disk_gets_a_command_that_cannot_change_it():
    Path("disk").write_bytes(lzma.decompress((FILES / "luks-2-two-slots.xz").read_bytes()))
    assert unlock(kind("disk"), "disk", "copy", [b"maple7"]).command == "sudo cryptsetup open --readonly disk unlocked"


def test_a_gnupg_message_is_told_from_a_key():
    for name, what in (("message", "a GnuPG message"), ("secret-key", "a GnuPG secret key")):
        Path(name).write_bytes(made_keys.made(name))
        assert kind(name).what == what


def test_every_kind_in_the_table_has_a_format():
    names = [format_.name for format_ in built_in().formats]
    assert all(any(name.startswith(start) for name in names) for each in KINDS for start in each.formats)


def test_the_call_finds_a_password_and_writes_the_copy():
    result = keysift.recover(FILES / "pdf-r5.pdf", ["Dabomvao14"], unlock="copy", backend="cpu", seconds=300)
    assert (result.passwords, result.kind, result.unlocked) == ((b"Dabomavo14",), "a PDF file", "copy")
    assert result.speed > 0 and not pypdf.PdfReader("copy").is_encrypted and "Dabomavo" not in repr(result)
