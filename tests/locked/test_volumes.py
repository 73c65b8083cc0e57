"""Split ZIP and 7z archives. Info-ZIP wrote the stored one; 7-Zip's volumes are its archive, cut at any bytes."""

import contextlib
import itertools
import random
import shutil
import subprocess
from pathlib import Path

import pytest
from running import crack, restore, write

import keysift
from keysift.errors import InputError, Unprovable
from keysift.inputs.locked import locks_of
from keysift.inputs.locked.volumes import other_volumes
from keysift.job import Job
from keysift.recovery.session import path_for

FILES = Path(__file__).parent / "files"
WHOLE = {"a.7z": "7z-bcj-solid.7z", "a.zip": "zipcrypto-zip64.zip"}


def cut(name, count=3, first=1, digits=3):
    data = (FILES / WHOLE[name]).read_bytes()
    size, names = -(-len(data) // count), [f"{name}.{first + number:0{digits}}" for number in range(count)]
    for number, each in enumerate(names):
        Path(each).write_bytes(data[number * size :][:size])
    return names


def split_zip(names=("a.z01", "a.zip")):
    return [
        shutil.copy(FILES / f"zipcrypto-split.{end}", name) for end, name in zip(("z01", "zip"), names, strict=True)
    ]


SETS = {
    "7z": lambda: cut("a.7z"),
    "7z, by py7zr's command": lambda: cut("a.7z", digits=4),
    "7z, from 0": lambda: cut("a.7z", first=0),
    "zip.001": lambda: cut("a.zip"),
    "z01": split_zip,
    "Z01": lambda: split_zip(["A.Z01", "A.ZIP"]),
    "zx01": lambda: split_zip(["a.zx01", "a.zipx"]),
}


def lock_of(name):
    (lock,) = locks_of(name, Job())
    return lock


@pytest.mark.parametrize("kind", SETS)
def test_any_volume_may_be_named(kind):
    names = SETS[kind]()
    for name in names:
        assert lock_of(name).prove(b"maple7") and not lock_of(name).prove(b"maple8")
        assert other_volumes(name) == [each for each in names if each != name]
    assert len({lock_of(name).line for name in names}) == 1


@pytest.mark.parametrize("kind", [kind for kind in SETS if kind != "7z, from 0"])
def test_a_missing_volume_is_named(kind):
    for named, gone in itertools.permutations(SETS[kind](), 2):
        SETS[kind]()
        Path(gone).unlink()
        with pytest.raises(InputError, match=f"{named}: .*its volume {gone} is missing"):
            lock_of(named)


@pytest.mark.parametrize("name", ["a.z01", "a.zip"])
def test_a_volume_that_is_cut_short_is_no_wrong_password(name):
    split_zip()
    Path(name).write_bytes(Path(name).read_bytes()[:-1])
    with pytest.raises(InputError, match=rf"cut short, probably {name}|{name}, is cut short"):
        lock_of("a.z01")


def test_a_name_alone_makes_no_volume():
    """Numbered backups, a list of hashes, and what is left of an older archive of the same name."""
    split_zip()
    for name, stored in [("a.zip", "a.zip"), ("b.001", "a.7z"), ("b.002", "a.zip"), ("c.zip.001", "a.zip")]:
        shutil.copy(FILES / WHOLE[stored], name)
    assert all(lock_of(name).prove(b"maple7") for name in ("a.zip", "b.001", "b.002", "c.zip.001"))
    assert locks_of(write("b.003", ["0" * 32]), Job()) is locks_of(write("d.z01", ["0" * 32]), Job()) is None


@pytest.mark.parametrize(
    ("name", "command"),
    [
        ("a.7z.002", "7z a -pmaple7 -mhe -v64k a.7z noise"),
        ("a.zip.003", "7z a -pmaple7 -tzip -mem=AES256 -v64k a.zip noise"),
        ("a.z02", "zip -P maple7 -s 64k -fz a.zip noise"),
    ],
)
def test_what_the_programs_write(name, command):
    if not shutil.which(command.split()[0]):
        pytest.skip("the program is not installed")
    Path("noise").write_bytes(random.Random(1).randbytes(150_000))
    subprocess.run(command.split(), check=True, capture_output=True)
    assert lock_of(name).prove(b"maple7")


def spoil(name):
    data = bytearray(Path(name).read_bytes())
    data[50_000] ^= 1
    Path(name).write_bytes(data)


def test_a_restore_notices_a_changed_volume():
    split_zip()
    crack("a.zip", "?a" * 9, attack=3, session=Path("saved"), runtime=0.001, specialise="never")
    spoil("a.z01")
    with pytest.raises(InputError, match=r"a\.z01 has changed since the checkpoint"):
        restore(Path("saved"))
    split_zip()
    assert restore(Path("saved"), runtime=0.001, specialise="never").done.targets == 1


def test_a_recovery_belongs_to_all_volumes():
    before = {path_for(name) for name in split_zip()}
    spoil("a.z01")
    assert len(before) == 1 and path_for("a.zip") not in before


def test_a_split_archive_is_extracted():
    assert keysift.extract(cut("a.7z")[1])[0].hash == keysift.extract(FILES / WHOLE["a.7z"])[0].hash


@pytest.mark.parametrize("kind", ["z01", "zip.001"])
def test_a_mutated_volume_is_read_or_refused(kind):
    rng, refused, names = random.Random(kind), 0, SETS[kind]()
    original = Path(names[-1]).read_bytes()
    for _ in range(400):
        data, place, size = bytearray(original), -rng.randrange(5, 130), rng.choice([1, 1, 2, 4])
        data[place : place + size] = rng.choice([rng.randbytes(size), bytes(size), b"\xff" * size])
        Path(names[-1]).write_bytes(data)
        try:
            for lock in locks_of(rng.choice(names), Job()) or ():
                with contextlib.suppress(Unprovable):
                    assert not lock.prove(b"wrong")
        except InputError:
            refused += 1
    assert 0 < refused < 400
