"""Reads files as an audit does, without running one."""

from running import write

from keysift.inputs.accounts.directory import NO_DETAILS, Directory
from keysift.inputs.accounts.hashlist import load_hashes
from keysift.job import Job


class Read:
    """What the files say of each account, by its name."""

    def __init__(self, *paths, **options):
        paths = list(map(str, paths))
        self.loaded = loaded = load_hashes(Job(paths[0], **options), paths)
        directory = Directory(loaded)
        names = list(loaded.entry_accounts or [b""] * len(loaded.entry_lines))
        without = [each for each in loaded.hashless if (each.line, each.account) not in directory.joined]
        self.hashes = {
            name.decode(): loaded.canonical(target).decode()
            for name, target in zip(names, loaded.entry_targets.tolist(), strict=True)
        }
        self.readable = {each.account.decode(): each.secret.password for each in loaded.readable}
        self.hashless = {each.account.decode(): each.why for each in without}
        self.unread = [each.account.decode() for each in loaded.unread]
        self.notes = [*loaded.notes, *directory.notes]
        rows = list(zip(loaded.entry_lines.tolist(), names, loaded.entry_status.tolist(), strict=True))
        rows += [(each.line, each.account, each.status) for each in (*loaded.readable, *without, *loaded.unread)]
        self.profiles, self.states = {}, {}
        for line, name, status in rows:
            profile, more = directory.details.get((line, name), NO_DETAILS)
            self.profiles[name.decode()], self.states[name.decode()] = profile, status | more

    def having(self, status):
        return {name for name, bits in self.states.items() if bits & status}


def read(*lines, **options):
    return Read(write("export", lines), **options)
