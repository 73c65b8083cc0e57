"""How storage is rated, from hashes and files as an audit reads them."""

import hashlib
import struct
from pathlib import Path

import pytest
from running import write

import keysift
from keysift.formats.registry import built_in

FILES = Path(__file__).parents[1] / "locked" / "files"
EXAMPLES = {each.name: each.example.decode() for each in built_in().formats}


def rated(target, **options):
    """The cost and whether it is weak. There is no time for a guess."""
    (account,) = keysift.audit(target, seconds=0.001, backend="cpu", potfile=False, **options).accounts
    return account.cost, account.weak_scheme


@pytest.mark.parametrize(
    ("name", "written", "weak", "adequate", "cost"),
    [
        ("bcrypt", "$05$", "$09$", "$10$", "cost 10"),
        ("sha512crypt", "$6$", "$6$rounds=4999$", "$6$", "5,000 rounds"),
        ("pbkdf2-sha1", ":1000:", ":1399999:", ":1400000:", "1,400,000 rounds"),
        ("pbkdf2-sha256", ":1000:", ":599999:", ":600000:", "600,000 rounds"),
        ("pbkdf2-sha512", ":1000:", ":219999:", ":220000:", "220,000 rounds"),
        ("argon2", "m=256,t=2", "m=4096,t=3", "m=19456,t=2", "19 MiB, 2 passes"),
        ("argon2", "m=256,t=2", "m=1024,t=200", "m=7168,t=5", "7 MiB, 5 passes"),
        ("scrypt", ":1024:1:1:", ":16384:8:1:", ":131072:8:1:", "128 MiB"),
        ("yescrypt", "$j75$", "$j75$", "$j9T$", "16 MiB"),
        ("mscash2", "$10240#", "$1024#", "$20480#", "20,480 rounds"),
        ("keepass-kdbx3", "*6000*", "*6000*", "*600000*", "600,000 rounds"),
        ("office2013", "*100000*", "*1000*", "*100000*", "100,000 rounds"),
        ("rar5", "$10$", "$14$", "$15$", "32,768 rounds"),
        ("7z", "$19$", "$12$", "$19$", "524,288 rounds"),
    ],
)
def test_a_hash_is_rated_by_its_cost(name, written, weak, adequate, cost):
    assert written in EXAMPLES[name]
    assert rated([EXAMPLES[name].replace(written, weak, 1)])[1]
    assert rated([EXAMPLES[name].replace(written, adequate, 1)]) == (cost, False)


@pytest.mark.parametrize(("mib", "passes", "weak"), [(1, 2, True), (1, 100, True), (64, 2, False)])
def test_a_keepass_database_is_rated_by_its_argon2(mib, passes, weak):
    data = bytearray((FILES / "keepass-kdbx4-argon2d.kdbx").read_bytes())
    end = data.index(b"\r\n\r\n") + 4
    for key, value in ((b"M", mib << 20), (b"I", passes)):
        struct.pack_into("<Q", data, data.index(b"\x05\x01\0\0\0" + key + b"\x08\0\0\0") + 10, value)
    data[end : end + 32] = hashlib.sha256(data[:end]).digest()
    Path("vault.kdbx").write_bytes(data)
    assert rated("vault.kdbx") == (f"{mib} MiB, {passes} passes", weak)


@pytest.mark.parametrize(
    ("file", "weak"),
    [
        ("keepass-kdbx3-utf8.kdbx", True),
        ("keepass-kdbx4-aeskdf.kdbx", True),
        ("zipcrypto-7zip.zip", True),
        ("winzip-aes256.zip", True),
        ("office2007-aes256.xlsx", True),
        ("office2013.xlsx", False),
        ("7z-header.7z", False),
        ("rar5-p-stored-utf8.rar", False),
    ],
)
def test_files_from_the_real_programs(file, weak):
    assert rated(FILES / file)[1] is weak


def test_every_format_has_a_verdict():
    write("hashes", [f"{name}:{example}" for name, example in EXAMPLES.items() if example[0] in "${"])
    result = keysift.audit("hashes", seconds=0.001, backend="cpu", potfile=False, username=True)
    weak = {account.name: account.weak_scheme for account in result.accounts if account.format}
    assert all(weak[name] for name in ("ldap-ssha", "md5crypt", "apr1", "phpass", "pdf-r4", "keepass-kdbx4-argon2"))
    assert not any(weak[name] for name in ("sha512crypt", "mscash2", "pdf-r6"))
