"""BitLocker volumes. They are built from the published format, and cryptsetup opens them."""

import contextlib
import random
import shutil
import subprocess
from pathlib import Path

import made_disks
import pytest
from made_disks import BY_PASSWORD, PASSWORD, PLACES, bitlocker, metadata, protector, stretched
from opening import locks_in, verdicts
from running import crack, write

import keysift
from keysift.errors import InputError
from keysift.formats.record import BadHash
from keysift.formats.registry import built_in


def line_of(data):
    (lock,) = locks_in(data)
    return lock.line


@pytest.mark.matrix
@pytest.mark.skipif(not shutil.which("cryptsetup"), reason="needs cryptsetup")
@pytest.mark.parametrize("to_go", [False, True])
def test_cryptsetup_opens_what_the_tests_build(to_go):
    """The password is ASCII, as cryptsetup 2.6 fails with others."""
    Path("volume").write_bytes(bitlocker([protector(BY_PASSWORD, stretched("maple7"))], to_go))
    command = ["cryptsetup", "open", "--type", "bitlk", "--test-passphrase", "--key-file", "-", "volume"]
    assert [subprocess.run(command, input=each.encode()).returncode == 0 for each in ("maple7", "x")] == [True, False]


@pytest.mark.matrix
def test_a_volume_is_cracked(backend):
    Path("volume").write_bytes(bitlocker())
    assert crack("volume", write("words", ["maple", PASSWORD]), backend=backend).passwords == [PASSWORD.encode()]


def test_the_line_proves_the_password():
    Path("volume").write_bytes(bitlocker())
    (line,) = keysift.extract("volume")
    assert line.mode == 22100 and line.hash.startswith(f"$bitlocker$1$16${made_disks.SALT.hex()}$1048576$12$")
    assert built_in().get("bitlocker").confirm(PASSWORD.encode(), line.hash.encode())


def test_the_interpreted_kernel_checks_the_whole_mac():
    format_ = built_in().get("bitlocker")
    record = format_.first_spelling.parse(format_.example)._replace(numbers=format_.cheapest)
    right = format_.reference(PASSWORD.encode(), record.salt, record.numbers)
    wrong = [right[:at] + bytes([right[at] ^ 1]) + right[at + 1 :] for at in (15, 16, 59, 71)]
    assert verdicts(format_, PASSWORD.encode(), record, [right, *wrong]) == [True] + [False] * 4


def test_every_form_of_a_volume_gives_the_same_line():
    whole = bitlocker()
    changed_key = whole.replace(made_disks.SALT, bytes(16), 2)  # in the first copy
    forms = [bitlocker(to_go=True), whole[: PLACES[0] + 1024], whole[PLACES[1] :], changed_key]
    assert {line_of(each) for each in forms} == {line_of(whole)}
    assert [len(lock.ways_in) for lock in locks_in(changed_key)] == [1]


def test_a_volume_with_no_sound_copy_is_searched_with_a_warning():
    (lock,) = locks_in(bitlocker().replace("PC".encode("utf-16-le"), b"????"))
    assert lock.line == line_of(bitlocker()) and "checksum" in lock.note and "checksum" in lock.hint


def test_each_of_several_passwords_is_a_way_in():
    (lock,) = locks_in(bitlocker([protector(BY_PASSWORD), protector(BY_PASSWORD, stretched(PASSWORD))]))
    assert len(lock.ways_in) == 2 and lock.ways_in[1].line == line_of(bitlocker())


def test_a_volume_without_a_password_is_explained():
    cases = {
        "no password.*computer's TPM; or a recovery password.*Microsoft account": (made_disks.TPM, made_disks.RECOVERY),
        "PIN, which only that TPM can test": (made_disks.TPM_AND_PIN,),
        "suspended": (made_disks.CLEAR_KEY, made_disks.TPM),
    }
    for message, protections in cases.items():
        with pytest.raises(InputError, match=f"^file: a BitLocker volume, but .*{message}"):
            locks_in(bitlocker(list(map(protector, protections))))
    with pytest.raises(InputError, match="Vista"):
        locks_in(b"\xeb\x52\x90-FVE-FS-".ljust(512, b"\0"))
    with pytest.raises(InputError, match="cut short: its keys lie 65,536 bytes from the start"):
        locks_in(bitlocker()[:8192])


def test_a_line_for_a_recovery_password_is_refused():
    format_ = built_in().get("bitlocker")
    with pytest.raises(BadHash, match="recovery password"):
        format_.first_spelling.parse(format_.example.replace(b"$1$", b"$2$"))


def test_a_damaged_file_is_read_or_refused():
    rng, read, parse = random.Random(1), 0, built_in().get("bitlocker").first_spelling.parse
    block, start = metadata([protector(BY_PASSWORD)]), bitlocker([protector(BY_PASSWORD)])[: PLACES[0] + 1024]
    for original, room in ((block, len(block)), (start, 512)) * 300:
        at, size = rng.randrange(room), rng.choice([1, 2, 8])
        with contextlib.suppress(InputError):
            damaged = original[:at] + rng.choice([rng.randbytes(size), bytes(size)]) + original[at + size :]
            read += len([parse(lock.line) for lock in locks_in(damaged) or ()])
    assert 0 < read < 600
