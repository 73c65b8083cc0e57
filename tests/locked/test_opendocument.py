"""OpenDocument files. LibreOffice 25.2 wrote them, in its settings for ODF 1.1, 1.3 and 1.4 extended."""

import base64
import hashlib
import re

import pytest
from documents import FILES, count_readable, locks_in, mutated, opens, parts_of, stored, zipped
from running import crack, write

from keysift.errors import InputError
from keysift.events import Found

KINDS = ["blowfish", "aes", "argon2"]
MANIFEST = "META-INF/manifest.xml"


def edited(kind, old, new):
    parts = parts_of(f"opendocument-{kind}.odt")
    assert old in parts[MANIFEST]
    return zipped(parts | {MANIFEST: parts[MANIFEST].replace(old, new)})


@pytest.mark.parametrize("kind", KINDS)
def test_a_stored_file_opens_with_its_password_alone(kind):
    (lock,) = locks_in(stored(f"opendocument-{kind}.odt"))
    assert lock.format == f"opendocument-{kind}"
    assert opens(lock, f"Mäple {kind}")
    assert not opens(lock, "maple")


@pytest.mark.parametrize(
    ("kind", "on"),
    [
        pytest.param(kind, on, marks=() if (kind, on) == ("aes", "cpu") else pytest.mark.matrix)
        for kind in KINDS
        for on in ("cpu", "opencl", "cuda")
    ],
)
def test_the_kernel_finds_the_password_of_a_long_and_a_short_member(need, kind, on):
    need(on)
    parts = parts_of(f"opendocument-{kind}.odt")
    short = {name: data for name, data in parts.items() if name in (MANIFEST, "manifest.rdf", "encrypted-package")}
    lines = {locks_in(zipped(each))[0].line for each in (parts, short)}
    result = crack(write("hashes", lines), write("words", ["maple", f"Mäple {kind}"]), backend=on, specialise="never")
    assert result.passwords == [f"Mäple {kind}".encode()] * len(lines)


def test_the_oldest_manifests_have_a_dtd_and_no_namespace():
    parts = parts_of("opendocument-blowfish.odt")
    start = b'<!DOCTYPE manifest:manifest PUBLIC "-//OpenOffice.org//DTD" "Manifest.dtd"><manifest:manifest>'
    manifest = re.sub(rb"<manifest:manifest .*?>", start, parts[MANIFEST])
    assert locks_in(zipped(parts | {MANIFEST: manifest}))[0].line == locks_in(zipped(parts))[0].line


@pytest.mark.parametrize(
    ("kind", "old", "new", "message"),
    [
        ("aes", b"aes256-cbc", b"tripledes-cbc", "cipher 'tripledes-cbc'"),
        ("aes", b'"100000"', b'"10000001"', "rounds is 10000001"),
        ("aes", b"manifest:salt", b"manifest:pepper", "damaged"),
        ("aes", b"</manifest:manifest>", b"", "damaged"),
        ("aes", b"?>", b'?><!DOCTYPE a [<!ENTITY b "c">]>', "damaged"),
        ("aes", b"<manifest:algorithm ", b"<manifest:encrypted-key/><manifest:algorithm ", "OpenPGP"),
        ("argon2", b'"65536"', b'"99999999"', "memory"),
        ("argon2", b'"encrypted-package"', b'"gone"', "missing"),
    ],
)
def test_a_manifest_is_refused_with_its_cause(kind, old, new, message):
    with pytest.raises(InputError, match=f"^file: an OpenDocument file, but .*{message}"):
        locks_in(edited(kind, old, new))


def test_the_locks_of_a_spreadsheet_are_found():
    result = crack(str(FILES / "sheet-locks.ods"), write("words", ["maple", "Cedar1", "Larch22"]), specialise="never")
    notes = {found.password: found.notes[0] for found in result.of(Found)}
    assert "'Second'" in notes[b"Cedar1"]
    assert "structure" in notes[b"Larch22"]


def test_a_lock_that_came_from_excel():
    key = base64.b64encode(hashlib.sha1(bytes.fromhex("c86f")).digest()).decode()
    table = f'<t:table t:protection-key="{key}" t:protection-key-digest-algorithm="ns/table/legacy-hash-excel">'
    (lock,) = locks_in(zipped(parts_of("sheet-locks.ods") | {"content.xml": table}))
    assert opens(lock, "Cedar1")


@pytest.mark.parametrize("kind", KINDS)
def test_a_damaged_file_is_read_or_refused(kind):
    parts = parts_of(name := f"opendocument-{kind}.odt")
    assert 0 < count_readable(kind, lambda rng: mutated(rng, stored(name)), 100) < 100
    assert 0 < count_readable(kind, lambda rng: zipped(parts | {MANIFEST: mutated(rng, parts[MANIFEST])}), 100) < 100
