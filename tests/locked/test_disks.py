"""Whole disks, huge images and block devices."""

import contextlib
import os
import random
import shutil
import stat
import subprocess
from pathlib import Path

import pytest
from made_disks import TPM, bitlocker, boot_record, gpt, luks, protector, write_sparse
from running import COMMAND, crack, write

import keysift
from keysift.errors import InputError
from keysift.events import Found
from keysift.inputs.locked import locks_of
from keysift.job import Job
from keysift.store import checkpoint

MIB = 1 << 20


def notes_of(pieces):
    write_sparse("disk", pieces)
    return [lock.note for lock in locks_of("disk", Job())]


@pytest.mark.parametrize("sector", [512, 4096])
def test_each_encrypted_partition_of_a_gpt_is_a_lock(sector):
    pieces = gpt([MIB, None, 2 * MIB, 3 * MIB], sector) | {2 * MIB: bitlocker(), 3 * MIB: luks("1-sha1")}
    assert notes_of(pieces) == ["Partition 3 is a BitLocker volume.", "Partition 4 is a LUKS volume."]


def test_logical_partitions_are_followed_even_in_a_circle():
    pieces = {0: boot_record((7, 2048), (5, 4096)), 2 * MIB: boot_record((0x83, 2048), (5, 4096))}
    pieces |= {MIB: bitlocker(to_go=True), 4 * MIB: boot_record((0x83, 2048), (5, 0)), 5 * MIB: luks("1-sha1")}
    assert notes_of(pieces) == ["Partition 1 is a BitLocker volume.", "Partition 6 is a LUKS volume."]


@pytest.mark.skipif(not shutil.which("sfdisk"), reason="needs sfdisk")
@pytest.mark.parametrize(
    ("script", "number", "wiped"),
    [
        ("label: gpt\n2048,2048\n8192,2048\n", 2, 0),
        ("label: gpt\n2048,2048\n8192,2048\n", 2, 32768),
        ("label: dos\n2048,,5\n4096,1024\n8192,2048\n", 6, 0),
    ],
    ids=["gpt", "only-the-second-gpt", "mbr"],
)
def test_a_table_by_sfdisk(script, number, wiped):
    write_sparse("disk", {8 * MIB - 1: b"\0"})
    subprocess.run(["sfdisk", "--quiet", "--no-reread", "--no-tell-kernel", "disk"], input=script.encode(), check=True)
    with open("disk", "r+b") as file:
        file.write(bytes(wiped))
        file.seek(4 * MIB)
        file.write(luks("1-sha1"))
    (lock,) = locks_of("disk", Job())
    assert lock.remark(b"maple7") == f"it opens key slot 0 of partition {number}"


def test_a_partition_that_is_not_searched_is_named():
    pieces = gpt([MIB, 2 * MIB]) | {MIB: bitlocker([protector(TPM)])}
    (note,) = notes_of(pieces | {2 * MIB: luks("1-sha1")})
    assert "Not searched: partition 1 is a BitLocker volume, and it has no password" in note
    with pytest.raises(InputError, match="a disk, but partition 1 is a BitLocker volume, and it has no password"):
        notes_of(pieces)
    with pytest.raises(InputError, match="none of its partitions"):
        notes_of(gpt([MIB]) | {2 * MIB: b"data"})


def test_too_many_key_slots_are_refused():
    starts = [MIB + (number << 17) for number in range(1, 130)]
    pieces = gpt(starts) | dict.fromkeys(starts, luks("1-ripemd160")[:600]) | {starts[-1] + MIB: b"\0"}
    with pytest.raises(InputError, match="limit of 128"):
        notes_of(pieces | {512: pieces[512].replace(b"\x80", b"\xff", 1)})


def bytes_read():
    return int(Path("/proc/self/io").read_text().split()[1])


@pytest.fixture
def as_block_device(monkeypatch):
    """Make the file `disk` look like a block device, which has no size in its status."""

    def disguised(real):
        def status(*arguments, **options):
            result = real(*arguments, **options)
            if os.path.samestat(result, disk):
                return os.stat_result((stat.S_IFBLK | 0o600, *result[1:6], 0, *result[7:]))
            return result

        return status

    write("disk", [])
    disk = os.stat("disk")
    for name in ("stat", "fstat"):
        monkeypatch.setattr(os, name, disguised(getattr(os, name)))


@pytest.mark.skipif(not Path("/proc/self/io").exists(), reason="needs Linux's count of bytes read")
@pytest.mark.parametrize("is_device", [False, True])
def test_little_of_a_huge_disk_is_read(request, is_device):
    if is_device:
        request.getfixturevalue("as_block_device")
    write_sparse("disk", gpt([4096 * MIB]) | {4096 * MIB: luks("2-two-slots")})
    before = bytes_read()
    result = crack("disk", write("words", ["maple7"]), session=Path("checkpoint"), specialise="never")
    assert [found.notes for found in result.of(Found)] == [("it opens key slot 0 of partition 1",)]
    assert len(keysift.extract("disk")) == 2
    assert bytes_read() - before < 200 * MIB  # with the modules and kernels


@pytest.mark.matrix
def test_recover_finds_a_later_slots_password_from_a_hint():
    Path("disk").write_bytes(luks("2-two-slots"))
    done = subprocess.run([*COMMAND, "recover", "disk", "--hint", "Birch8", "--backend", "cpu"], capture_output=True)
    said = (done.stdout + done.stderr).decode()
    assert done.returncode == 0 and "birch8" in said and "LUKS has encrypted" in said and "key slot 5" in said, said


def test_a_checkpoint_tells_block_devices_apart(as_block_device):
    prints = set()
    for name in ("1-sha1", "1-sha512"):
        write_sparse("disk", {0: luks(name), 8 * MIB: b"\0"})
        prints.add(checkpoint.fingerprint("disk"))
    assert len(prints) == 2


def test_a_damaged_table_is_read_or_refused():
    rng, read = random.Random(1), 0
    for pieces in (gpt([8192]), {0: boot_record((5, 8)), 4096: boot_record((0x83, 8))}):
        write_sparse("disk", pieces | {8192: luks("1-ripemd160")})
        original = Path("disk").read_bytes()
        for _ in range(150):
            at, size = rng.choice([446, 584, 1056, 4096 + 446]) + rng.randrange(16), rng.choice([1, 4, 8])
            Path("disk").write_bytes(original[:at] + rng.randbytes(size) + original[at + size :])
            with contextlib.suppress(InputError):
                read += bool(locks_of("disk", Job()))
    assert 0 < read < 300
