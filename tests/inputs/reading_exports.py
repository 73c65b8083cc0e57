"""Reads an export, and checks each hash against its format's reference. An account's password is its name and "-pw"."""

from pathlib import Path

from keysift.inputs.accounts.account import Absence, Status
from keysift.inputs.accounts.directory import Directory
from keysift.inputs.accounts.hashlist import load_hashes
from keysift.job import Job

FIXTURES = Path(__file__).with_name("databases")
RIGHT, WRONG, UNREAD = "the hash is of its password", "the hash is of another password", "unread"
EMPTY, NONE, ELSEWHERE = Absence.NO_PASSWORD, Absence.NOT_STORED, Absence.ELSEWHERE
ACTIVE, LOCKED, DISABLED, PRIVILEGED = Status(0), Status.LOCKED, Status.DISABLED, Status.PRIVILEGED


def password(name):
    return name.encode() + b"-pw"


def loaded(content, **options):
    """`content` is a path, or what a file holds."""
    if not isinstance(content, Path):
        Path("export").write_bytes(content.encode() if isinstance(content, str) else content)
        content = "export"
    return load_hashes(Job(str(content), **options), [str(content)])


def accounts(content, **options):
    """Each account's name, with what it stores and its state."""
    hashes = loaded(content, **options)
    found = {each.account.decode(): (each.why, each.status) for each in hashes.hashless}
    found |= {each.account.decode(): (each.secret.password, each.status) for each in hashes.readable}
    names = [name.decode() for name in hashes.entry_accounts or ()]
    for name, target, status in zip(names, hashes.entry_targets.tolist(), hashes.entry_status, strict=True):
        is_right = _is_hash_of(hashes, target, password(name.partition("@")[0]))
        found[name] = (RIGHT if is_right and found.get(name, [RIGHT])[0] == RIGHT else WRONG, Status(int(status)))
    return found | {each.account.decode(): (UNREAD, each.status) for each in hashes.unread}


def profiles(content):
    return {name.decode(): details.profile for (_, name), details in Directory(loaded(content)).details.items()}


def _is_hash_of(hashes, target, word):
    for targets in hashes.sets:
        for row in (row for row, each in enumerate(targets.ids.tolist()) if each == target):
            digest, salt, numbers = targets.record(row)
            if targets.format.reference(word, salt, numbers) == digest:
                return True
    return False
