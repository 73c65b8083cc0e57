"""KeePass databases and their hash lines. keepassxc-cli, pykeepass or File::KeePass wrote the stored files."""

import base64
import contextlib
import hashlib
import hmac
import random
import struct
from pathlib import Path

import pytest
from argon2.low_level import Type, hash_secret_raw
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from opening import verdicts
from running import crack, write

from keysift.errors import InputError
from keysift.events import Found, Outcome
from keysift.formats.registry import built_in
from keysift.inputs.locked import locks_of
from keysift.job import Job

FILES = Path(__file__).parent / "files"
STORED = {
    "kdbx3-utf8": "grüßgött€cJY",
    "kdbx4-aeskdf": "Rx%mL.*:Ws+c4rA",
    "kdbx4-argon2d": "Nirodefa69",
    "kdbx4-argon2id": "nmia🎲Ljs",
    "kdbx4-salt16": "Maple-42",
}
AES, TWOFISH, CHACHA20 = map(
    bytes.fromhex,
    ["31c1f2e6bf714350be5805216afc5aff", "ad68f29f576f4bb9a36ad47af965346c", "d6038a2b8b6f4cb5a524339a31dbb59a"],
)
KEY = bytes(range(32))
CHECKSUM = hashlib.sha256(KEY).hexdigest()[:8].upper()


def stored(name):
    return (FILES / f"keepass-{name}.kdbx").read_bytes()


def lock_of(data, key_file=None):
    Path("file").write_bytes(data)
    if key_file is not None:
        Path("key").write_bytes(key_file)
    (lock,) = locks_of("file", Job(keyfile=None if key_file is None else "key"))
    return lock


def xml(version, data, attributes=""):
    body = f"<Meta><Version>{version}</Version></Meta><Key><Data {attributes}>\n{data}\n</Data></Key>"
    return f'<?xml version="1.0" encoding="utf-8"?>\n<KeyFile>{body}</KeyFile>'.encode()


def resealed(data, old, new):
    """A KDBX 4 file with a change in its header, and a checksum that fits."""
    end = data.index(b"\r\n\r\n") + 4
    header = data[:end].replace(old, new)
    assert header != data[:end]
    return header + hashlib.sha256(header).digest() + data[end + 32 :]


@pytest.mark.parametrize("name", STORED)
def test_a_stored_file_is_cracked(name):
    words = write("words", ["maple", STORED[name][:-1], STORED[name]])
    result = crack(str(FILES / f"keepass-{name}.kdbx"), words, specialise="never")
    assert [(f.format, f.password.decode()) for f in result.of(Found)] == [(f"keepass-{name[:5]}", STORED[name])]


def test_kdbx3_with_chacha20_and_a_key_file(backend):
    master_seed, seed, start, nonce = (random.Random(size).randbytes(size)[:32] for size in (32, 33, 34, 12))
    key = hashlib.sha256(hashlib.sha256(b"maple7").digest() + KEY).digest()
    for _ in range(5):
        key = Cipher(algorithms.AES(seed), modes.ECB()).encryptor().update(key)
    key = hashlib.sha256(master_seed + hashlib.sha256(key).digest()).digest()
    fields = {2: CHACHA20, 4: master_seed, 5: seed, 6: struct.pack("<Q", 5), 7: nonce, 9: start, 0: b"\r\n\r\n"}
    header = stored("kdbx3-utf8")[:12] + b"".join(struct.pack("<BH", k, len(v)) + v for k, v in fields.items())
    Path("a.kdbx").write_bytes(
        header + Cipher(algorithms.ChaCha20(key, bytes(4) + nonce), None).encryptor().update(start)
    )
    Path("key").write_bytes(KEY)
    words = write("words", ["maple", "maple7"])
    assert crack("a.kdbx", words, keyfile="key", backend=backend).passwords == [b"maple7"]
    assert crack("a.kdbx", words, backend=backend).passwords == []


@pytest.mark.parametrize(
    ("name", "key_file"),
    [
        ("keyfile", KEY),
        ("keyfile", KEY.hex().upper().encode()),
        ("keyfile", xml("1.00", base64.b64encode(KEY).decode())),
        ("keyfile", b"\xef\xbb\xbf" + xml("2.0", KEY.hex(" ", 4).upper(), f'Hash="{CHECKSUM}"')),
        ("keyfile-hashed", b"any other file\n"),
    ],
    ids=["raw", "hex", "xml-1", "xml-2", "other"],
)
def test_each_form_of_key_file_opens_its_database(name, key_file):
    assert built_in().get("keepass-kdbx3").confirm(b"maple7", lock_of(stored(name), key_file).line)


@pytest.mark.parametrize("content", [b"", KEY.hex().encode() + b"\n", b"z" * 64, b"<a/>", KEY * 70_000], ids=len)
def test_any_other_key_file_is_hashed(content):
    assert lock_of(stored("keyfile"), content).line.endswith(b"*1*64*" + hashlib.sha256(content).hexdigest().encode())


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (xml("2.0", KEY[::-1].hex(), f'Hash="{CHECKSUM}"'), "checksum"),
        (xml("2.0", "xy"), "decoded"),
        (xml("1.0", "AAAA"), "3 bytes"),
        (xml("3.0", KEY.hex()), "version"),
    ],
    ids=["checksum", "digits", "size", "version"],
)
def test_a_bad_key_file_is_named(content, message):
    with pytest.raises(InputError, match=f"^key: .*{message}"):
        lock_of(stored("keyfile"), content)


@pytest.mark.parametrize(("size", "key"), [(8, b""), (31, KEY), (65, KEY)])
def test_argon2s_salt_may_have_any_length(size, key):
    salt, master_seed = random.Random(size).randbytes(size), bytes(32)
    items = {b"$UUID": bytes.fromhex("ef636ddf") + bytes(12), b"S": salt, b"I": b"\1", b"M": b"\0\x40"}
    items |= {b"V": b"\x13", b"P": b"\1"}
    listed = b"".join(struct.pack(f"<BI{len(k)}sI", 0x42, len(k), k, len(v)) + v for k, v in items.items())
    fields = {2: AES, 4: master_seed, 11: b"\0\1" + listed + b"\0", 0: b"\r\n\r\n"}
    header = stored("kdbx4-argon2d")[:12] + b"".join(struct.pack("<BI", k, len(v)) + v for k, v in fields.items())
    composite = hashlib.sha256(hashlib.sha256(b"maple7").digest() + key).digest()
    base = hashlib.sha512(master_seed + hash_secret_raw(composite, salt, 1, 16, 1, 32, Type.D) + b"\1").digest()
    tag = hmac.digest(hashlib.sha512(b"\xff" * 8 + base).digest(), header, "sha256")
    lock_of(header + hashlib.sha256(header).digest() + tag, KEY)
    result = crack("file", write("words", ["maple", "maple7"]), keyfile="key" if key else None, specialise="never")
    assert result.passwords == [b"maple7"]


@pytest.mark.parametrize("name", ["only-keyfile.kdbx", "1-only-keyfile.kdb"])
def test_a_key_file_that_opens_its_database_alone_ends_the_job(name):
    Path("key").write_bytes(KEY)
    result = crack(str(FILES / f"keepass-{name}"), write("words", ["maple"]), keyfile="key")
    assert [(f.password, f.notes) for f in result.of(Found)] == [
        (b"", ("it has no password: the key file opens it alone",))
    ]
    assert result.done.outcome == Outcome.CRACKED
    assert not lock_of((FILES / f"keepass-{name}").read_bytes(), KEY[::-1]).prove(b"")


def test_mode_29700_takes_keys_as_guesses():
    format_, line = built_in().get("29700"), lock_of(stored("only-keyfile")).line
    record = format_.first_spelling.parse(line)._replace(numbers=(1,))
    for guess, is_right in ((KEY, True), (KEY.hex().upper().encode(), True), (b"g" + KEY.hex().encode()[1:], False)):
        assert format_.confirm(guess, line) == is_right
        assert verdicts(format_, guess, record, [format_.reference(KEY, record.salt, (1,))]) == [is_right]


def test_a_missing_key_file_is_named():
    with pytest.raises(InputError, match=r"^absent\.key: No such file"):
        locks_of(str(FILES / "keepass-keyfile.kdbx"), Job(keyfile="absent.key"))


def test_a_line_may_have_a_name_in_front_and_a_header_size_for_its_cipher():
    line = b"my:vault:" + lock_of(stored("kdbx3-utf8")).line.replace(b"*6000*0*", b"*6000*222*")
    result = crack(write("hashes", [line]), write("words", [STORED["kdbx3-utf8"]]), specialise="never")
    assert result.passwords == [STORED["kdbx3-utf8"].encode()]


def test_twofish_is_refused_only_where_the_check_needs_it():
    assert TWOFISH.hex().encode() in lock_of(resealed(stored("kdbx4-aeskdf"), AES, TWOFISH)).line
    with pytest.raises(InputError, match="Twofish"):
        lock_of(stored("kdbx3-utf8").replace(AES, TWOFISH))


def test_a_database_is_refused_with_its_cause():
    old, new = stored("kdbx3-utf8"), stored("kdbx4-argon2d")
    cases = {
        "KDBX 5": new[:10] + b"\5" + new[11:],
        "round count is 1099511627776": old.replace(struct.pack("<Q", 6000), struct.pack("<Q", 1 << 40)),
        "memory, in bytes, is 1099511627776": resealed(new, struct.pack("<Q", 1 << 20), struct.pack("<Q", 1 << 40)),
        "plug-in's key derivation": resealed(new, bytes.fromhex("ef636ddf"), b"else"),
        "checksum": new.replace(AES, TWOFISH),
        "longer than the limit": new[:13] + b"\xff" * 4 + new[17:],
    }
    for message, data in cases.items():
        with pytest.raises(InputError, match=f"^file: .*{message}"):
            lock_of(data)


@pytest.mark.parametrize("name", STORED)
def test_a_short_file_is_called_so(name):
    data = stored(name)
    for size in range(8, data.index(b"\r\n\r\n") + 4 + 32):
        with pytest.raises(InputError, match="cut short"):
            lock_of(data[:size])


@pytest.mark.parametrize("name", STORED)
def test_a_damaged_file_is_read_or_refused(name):
    rng, original, read = random.Random(name), stored(name), 0
    header = original[: original.index(b"\r\n\r\n") + 4]
    for _ in range(400):
        at = rng.randrange(8, len(header))
        damaged = (
            header[:at] + rng.randbytes(size := rng.choice([1, 1, 4])) + header[at + rng.choice([size, size, 0]) :]
        )
        with contextlib.suppress(InputError):
            read += bool(lock_of(damaged + hashlib.sha256(damaged).digest() + original[len(header) + 32 :]))
    assert 0 < read < 400
