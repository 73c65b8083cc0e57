"""The 32-byte key that a KeePass key file stands for."""

from __future__ import annotations

import base64
import hashlib
import os
import re
import stat

from ...errors import InputError

KEY, LONGEST_XML = 32, 1 << 20


def _from_xml(data: bytes) -> bytes | None:
    """Return the key of a key file in XML, or None if the data is none, and so counts as any other file."""
    from xml.etree import ElementTree

    try:
        root = ElementTree.fromstring(data)
    except (SyntaxError, ValueError, LookupError):
        return None
    if root.tag != "KeyFile" or (element := root.find("Key/Data")) is None:
        return None
    version = root.findtext("Meta/Version", "1.0").strip().partition(".")[0]
    text = "".join((element.text or "").split())
    if version not in ("1", "2"):
        raise ValueError("its version is neither 1.0 nor 2.0")
    try:
        key = base64.b64decode(text, validate=True) if version == "1" else bytes.fromhex(text)
    except ValueError:
        raise ValueError("its key can't be decoded") from None
    if version == "2" and not hashlib.sha256(key).hexdigest().startswith(element.get("Hash", "").lower()):
        raise ValueError("its key doesn't match its checksum")
    if len(key) != KEY:
        raise ValueError(f"its key has {len(key)} bytes instead of {KEY}")
    return key


def key_of(path: str, *, xml: bool = True) -> bytes:
    """Return a key file's key: from XML if `xml`, as 32 bytes, as 64 hex digits, or else as the file's SHA-256."""
    try:
        if stat.S_ISCHR(os.stat(path).st_mode):
            raise ValueError("it is a device")
        with open(path, "rb") as file:
            data = file.read(LONGEST_XML)
            if xml and (key := _from_xml(data)) is not None:
                return key
            if len(data) == KEY:
                return data
            if re.fullmatch(rb"[0-9a-fA-F]{64}", data):
                return bytes.fromhex(data.decode())
            digest = hashlib.sha256(data)
            while data := file.read(LONGEST_XML):
                digest.update(data)
            return digest.digest()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}") from None
    except ValueError as error:
        raise InputError(f"{path}: can't be used as a key file: {error}") from None
