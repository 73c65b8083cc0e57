"""PKCS#12 files (.p12, .pfx), which Java's key stores also are since Java 9.

The MAC is the cheapest proof. Without one that a kernel can check, the encrypted keys are the targets.
"""

from __future__ import annotations

import dataclasses
import functools
import re
from collections.abc import Callable
from typing import BinaryIO

from ...formats.files.keys import mac
from ...formats.files.keys.der import Element, first_element
from ...formats.files.keys.derivations import pkcs12_text
from ...formats.files.keys.pkcs12 import HASHES, Pfx
from ...formats.registry import built_in
from ...job import Job
from .key_files import NO_PASSWORD, lock_for, locks_among, refusing_damage, whole
from .lock import BadFile, Lock, Reader
from .pkcs8 import NIST, RSADSI, encrypted_key, unsupported

DATA, SHROUDED_KEY = f"{RSADSI}.1.7.1", f"{RSADSI}.1.12.10.1.2"
MAC_HASHES = {
    "1.3.14.3.2.26": "1",
    f"{RSADSI}.2.5": "md5",
    **{f"{NIST}.2.{number}": label for number, label in enumerate(("256", "384", "512", "224"), 1)},
}
MOST_ROUNDS_AT_ONCE = 20_000  # for trying the empty password while the file is read
START = rb"(?s)\x30(?:[\0-\x80]|\x81.|\x82..|\x83...|\x84....)\x02\x01\x03\x30"


def _typed(item: Element) -> tuple[str, Element]:
    """Return the type and the value of a ContentInfo or a SafeBag."""
    kind, explicit, *_ = item.items()
    return kind.oid(), explicit.items()[0]


def _keys(content: bytes) -> tuple[list[Callable[[], list[Lock]]], bool]:
    """Return a reader for each encrypted key, and whether other parts are encrypted too."""

    def read(key: Element) -> list[Lock]:
        with refusing_damage():
            return [encrypted_key(key)]

    parts = [_typed(part) for part in first_element(content).items()]
    bags = (_typed(bag) for kind, value in parts if kind == DATA for bag in first_element(value.octets()).items())
    keys: list[Callable[[], list[Lock]]] = [functools.partial(read, key) for kind, key in bags if kind == SHROUDED_KEY]
    return keys, any(kind != DATA for kind, _ in parts)


def _by_mac(mac_data: Element, content: bytes) -> Pfx:
    digest_info, salt, *rounds = mac_data.items()
    algorithm, digest = digest_info.items()
    if (oid := algorithm.items()[0].oid()) not in MAC_HASHES:
        raise unsupported(oid)
    return Pfx(HASHES[MAC_HASHES[oid]], rounds[0].number() if rounds else 1, salt.octets(), content, digest.octets())


def _remark(keys: list[Callable[[], list[Lock]]], password: bytes) -> str:
    """Say so if the file's password isn't that of its first key, as Java and `openssl -twopass` allow."""
    try:
        (lock,) = keys[0]()
    except (BadFile, IndexError):
        return ""
    confirm = built_in().get(lock.format).confirm
    return "" if not confirm or confirm(password, lock.line) else "its private key has another password"


def locks_in_pfx(data: bytes) -> list[Lock]:
    """Return the locks of a file. It raises ValueError or IndexError for a damaged one."""
    _, safe, *mac_data = first_element(data).items()
    kind, value = _typed(safe)
    if kind != DATA:
        raise BadFile("it is protected by a public key, not by a password")
    keys, has_more = _keys(content := value.octets())
    if not mac_data and not keys:
        lacking = "it has neither a MAC nor an encrypted key, and keysift doesn't attack encrypted certificates"
        raise BadFile(lacking if has_more else NO_PASSWORD)
    try:
        pfx = _by_mac(mac_data[0], content) if mac_data else None
    except BadFile:
        if not keys:
            raise
        pfx = None
    too_long = len(content) > mac.LONGEST_ON_DEVICE
    if pfx is None or (too_long and keys):
        return locks_among(keys)
    lock = lock_for(f"pkcs12-{pfx.hash.name}", pfx.line(), on_host=too_long)
    # Programs disagree on whether the empty password has its closing zero.
    if pfx.rounds <= MOST_ROUNDS_AT_ONCE and pfx.mac in map(pfx.mac_under, (b"", pkcs12_text(b""))):
        raise BadFile(f"{NO_PASSWORD}: the empty one opens it")
    return [dataclasses.replace(lock, remark=functools.partial(_remark, keys))]


def _locks(file: BinaryIO, _path: str, _job: Job) -> list[Lock]:
    with refusing_damage():
        return locks_in_pfx(whole(file))


READER = Reader("a PKCS#12 file", lambda head: re.match(START, head) is not None, _locks)
