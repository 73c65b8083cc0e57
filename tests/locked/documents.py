"""What the tests of documents' readers share."""

import contextlib
import io
import random
import struct
import zipfile
from pathlib import Path

from keysift.errors import InputError
from keysift.formats.registry import built_in
from keysift.inputs.locked import locks_of
from keysift.job import Job

FILES = Path(__file__).parent / "files"


def stored(name):
    return (FILES / name).read_bytes()


def locks_in(data):
    Path("file").write_bytes(data)
    return locks_of("file", Job("file", ()))


def opens(lock, password):
    """The host's verdict, without a kernel."""
    format_, password = built_in().get(lock.format), password.encode()
    if lock.prove or format_.confirm:
        return lock.prove(password) if lock.prove else format_.confirm(password, lock.line)
    if format_.bare:
        return format_.reference(password, b"", ()).hex().encode() == lock.line
    digest, *settings = format_.first_spelling.parse(lock.line)
    return format_.reference(password, *settings) == digest


def parts_of(name):
    with zipfile.ZipFile(FILES / name) as archive:
        return {part: archive.read(part) for part in archive.namelist()}


def zipped(parts):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in parts.items():
            archive.writestr(name, data)
    return out.getvalue()


def mutated(rng, original):
    data = bytearray(original)
    for _ in range(rng.choice([1, 3, 30])):
        at, number = rng.randrange(8, len(data)), rng.choice([rng.randrange(99), rng.getrandbits(32), 2**31 - 1])
        data[at : at + 4] = rng.choice([struct.pack("<I", number), b"9999", b'"-1"'])
    return bytes(data)


def count_readable(name, damage, count):
    """Return how many damaged files are read. Any other gets an `InputError`, and every line can be parsed."""
    rng, read = random.Random(name), 0
    for _ in range(count):
        with contextlib.suppress(InputError):
            for lock in locks_in(damage(rng)):
                format_ = built_in().get(lock.format)
                assert format_.bare or format_.first_spelling.parse(lock.line)
            read += 1
    return read
