"""What an owner needs to know of each kind of locked file: what it is, and how it is opened."""

from __future__ import annotations

import os
import sys
from typing import NamedTuple

from ..inputs.accounts.hashlist import HashList
from ..inputs.locked.lock import Lock
from ..system.shell import quoted
from . import openers

# What archivers on Windows use in place of UTF-8: in the West, in Central Europe, and for Cyrillic.
CODE_PAGES = ("cp437", "cp850", "cp1252", "cp852", "cp1250", "cp866", "cp1251")
BY_ITS_PROGRAM = "Open it with the program that made it, and type the password there."
THE_VOLUME = "In place of a header or a whole disk, name the encrypted partition. It appears as /dev/mapper/unlocked."
BY_ITS_MENU = "Open it in {}, type the password, and save a copy without one."


class Kind(NamedTuple):
    """A kind of locked file."""

    formats: tuple[str, ...]  # how the names of its formats begin
    what: str  # with its article
    command: str = ""  # that opens {file} into {out}, and asks for the password
    by_hand: str = BY_ITS_PROGRAM  # if there is no command
    before: str = ""  # what to know before running the command
    opener: openers.Opener | None = None
    any_password: bool = False  # if it has several, one is enough
    defaults: tuple[str, ...] = ()  # passwords that a program sets by itself
    code_pages: tuple[str, ...] = ()  # in which a password may be, besides UTF-8
    line: bytes = b""  # how its hash lines begin, where several kinds share a format

    def has(self, lock: Lock) -> bool:
        return lock.format.startswith(self.formats) and lock.line.startswith(self.line)

    def command_for(self, file: str, out: str) -> str:
        """Return the command for a shell. It holds no password."""
        file, out = (quoted(os.path.join(".", path) if path.startswith("-") else path) for path in (file, out))
        return self.command.format(file=file, out=out)


if sys.platform == "win32":
    OWNER_ONLY = 'icacls {out} /inheritance:r /grant:r "%USERNAME%":F'
    SSH_KEYGEN = "copy {file} {out} && " + OWNER_ONLY + ' && ssh-keygen -p -N "" -f {out}'
    OPENSSL = "copy nul {out} && " + OWNER_ONLY + " && openssl pkey -in {file} -out {out}"
else:
    SSH_KEYGEN = "(umask 077 && cp {file} {out}) && ssh-keygen -p -N '' -f {out}"
    OPENSSL = "(umask 077 && openssl pkey -in {file} -out {out})"
SEVEN_ZIP = "7z x -o{out} {file}"
# The first that fits is taken.
KINDS = (
    Kind(
        ("office-sheet", "sha1", "sha256"),  # OpenDocument keeps a plain hash for such a lock
        "a document that anyone can open, but that is locked against changes",
        by_hand="Open it, choose Unprotect Sheet or the like, and type the password.",
    ),
    Kind(("opendocument",), "an OpenDocument file, as LibreOffice writes", by_hand=BY_ITS_MENU.format("LibreOffice")),
    Kind(
        ("office-sheet",),
        "a spreadsheet that is locked against editing",
        by_hand="Open it in Excel or LibreOffice, unprotect the sheet or the workbook, and type the password.",
    ),
    Kind(("opendocument",), "an OpenDocument file", by_hand=BY_ITS_MENU.format("LibreOffice")),
    Kind(
        ("office",),
        "a Microsoft Office document",
        by_hand=BY_ITS_MENU.format("Office or LibreOffice"),
        opener=openers.office,
        defaults=("VelvetSweatshop",),
    ),
    Kind(
        ("pdf",),
        "a PDF file",
        "head -n 1 | qpdf --password-file=- --decrypt {file} {out}",
        opener=openers.pdf,
        any_password=True,
    ),
    Kind(("zipcrypto", "winzip"), "a ZIP archive", SEVEN_ZIP, opener=openers.zip_archive, code_pages=CODE_PAGES),
    Kind(("7z",), "a 7-Zip archive", SEVEN_ZIP),
    Kind(("rar",), "a RAR archive", "unrar x {file} {out}/"),
    Kind(
        ("keepass",), "a KeePass password database", by_hand="Open it in KeePass or KeePassXC, and type the password."
    ),
    Kind(
        ("luks",),
        "a disk that LUKS has encrypted",
        "sudo cryptsetup open --readonly {file} unlocked",
        before=f"Your file manager can. {THE_VOLUME}",
    ),
    Kind(
        ("bitlocker",),
        "a disk that BitLocker has encrypted",
        "sudo cryptsetup open --readonly --type bitlk {file} unlocked",
        before=f"Windows can. {THE_VOLUME}",
    ),
    Kind(("wpa",), "a capture of a Wi-Fi network's traffic", by_hand="The password is that of the Wi-Fi network."),
    Kind(
        ("jks",),
        "a Java key store",
        "keytool -importkeystore -srckeystore {file} -destkeystore {out}",
        defaults=("changeit",),
    ),
    Kind(("openssh",), "an SSH private key", SSH_KEYGEN, opener=openers.private_key),
    Kind(("pem", "pkcs8"), "a private key", OPENSSL, opener=openers.private_key),
    Kind(
        ("pkcs12",),
        "a certificate with its private key (PKCS#12)",
        "(umask 077 && openssl pkcs12 -legacy -noenc -in {file} -out {out})",
        opener=openers.pkcs12,
        defaults=("changeit", "notasecret"),
    ),
    Kind(("putty",), "a PuTTY private key", "puttygen {file} -P -o {out}"),
    Kind(
        ("gpg-agent",),
        "a GnuPG private key",
        by_hand="Leave it in GnuPG's folder private-keys-v1.d. There, gpg --passwd changes its password.",
    ),
    Kind(("gpg",), "a GnuPG message", "gpg --output {out} --decrypt {file}", any_password=True, line=b"$gpg$*0*"),
    Kind(("gpg",), "a GnuPG secret key", by_hand="Run gpg --import on it. Then gpg --passwd changes its password."),
    Kind(("age",), "a file that age has encrypted", "age --decrypt --output {out} {file}"),
    Kind(("ansible",), "an Ansible vault", "ansible-vault decrypt --output {out} {file}"),
)


def kind_of(hashes: HashList) -> Kind:
    """Return the kind of a file that has been read. One that the table lacks is named by its format."""
    titles = " or ".join(dict.fromkeys(targets.format.title for targets in hashes.sets))
    if not hashes.locks:
        what = "a password's hash" if len(hashes) == 1 else f"a list of {len(hashes):,} hashes"
        return Kind((), f"{what} ({titles})", by_hand="It holds only hashes, so there is nothing to open.")
    fitting = (kind for kind in KINDS if any(map(kind.has, hashes.locks)))
    return next(fitting, Kind((), f"a locked file ({titles})"))
