"""scrypt, yescrypt and Argon2 against OpenSSL, libxcrypt and libargon2."""

import base64
import dataclasses
import hashlib

import bcrypt
import pytest
from argon2.low_level import Type, hash_secret
from running import crack, write, write_words

from keysift.backends.machine import Machine
from keysift.engine.devices.long_loop import LongLoop
from keysift.formats.hashes import yescrypt
from keysift.formats.hashes.plain_yescrypt import plain_yescrypt
from keysift.formats.record import BadHash
from keysift.formats.registry import built_in

NAMES = ["scrypt", "yescrypt", "argon2"]
SALT, DIGEST = "c2FsdHNhbHQ", "A" * 43


def scrypt_hash(word, salt, n, r, p, size=32):
    key = hashlib.scrypt(word, salt=salt, n=n, r=r, p=p, dklen=size, maxmem=1 << 28)
    return b"SCRYPT:%d:%d:%d:%b:%b" % (n, r, p, base64.b64encode(salt), base64.b64encode(key))


def crypt(word, setting):
    return yescrypt.system_crypt(word, setting) or pytest.skip("no libxcrypt")


def yescrypt_hash(word, salt, *costs):
    return crypt(word, yescrypt.setting_of(salt, *costs))


def argon2_hash(word, salt, kind, version, m, t, p, size=32):
    return hash_secret(word, salt, t, m, p, size, Type[kind], version)


MAKERS = {"scrypt": scrypt_hash, "yescrypt": yescrypt_hash, "argon2": argon2_hash}
COSTS = {
    "scrypt": [(2, 1, 1), (16, 1, 5, 16), (8, 3, 2, 17), (32, 8, 1, 100), (4, 33, 3)],
    "yescrypt": [(4, 1, 1, 0), (16, 1, 3, 1), (64, 3, 5, 0), (32, 2, 2, 3), (4, 60, 1, 2), (64, 8, 1, 0)],
    "argon2": [
        ("D", 19, 8, 1, 1, 4),
        ("I", 16, 37, 3, 2, 15),
        ("ID", 19, 100, 2, 3, 65),
        ("D", 16, 64, 2, 4, 64),
        ("I", 19, 1100, 1, 2, 200),  # a segment needs more than one block of addresses
        ("ID", 16, 40, 3, 5),
    ],
}


def mixed(name, costs=None):
    """A list with a password and a salt of another length for each cost. Gives the passwords."""
    words, lines = [], []
    for i, each in enumerate(costs or COSTS[name]):
        words.append((b"%d horses" % i * 40)[: 1 + 47 * i])
        lines.append(MAKERS[name](words[-1], (b"%d salt" % i * 11)[: 8 + 11 * i], *each))
    write("hashes", lines)
    write_words("words", [b"wrong", *words])
    return sorted(words)


def assert_cracks(words, **options):
    result = crack("hashes", "words", **options)
    assert (result.passwords, result.skipped, result.notices) == (words, {}, "")
    return result.done.devices[0]


class PassesForGpu(Machine):
    """OpenCL on a CPU then runs the teams of a GPU."""

    def devices(self, *backends):
        return [dataclasses.replace(info, kind="gpu") for info in super().devices(*backends)]

    def temperature(self, info):
        return 40


@pytest.mark.parametrize("name", NAMES)
def test_mixed_costs(name):
    assert_cracks(mixed(name))


@pytest.mark.parametrize("name", NAMES)
def test_a_launch_can_end_after_any_step(name):
    report = assert_cracks(mixed(name, COSTS[name][:4]), launch_ms=1e-6)
    assert report.launches > 500


@pytest.mark.parametrize(
    ("name", "width"), [("scrypt", 1), ("scrypt", 2), ("yescrypt", 1), ("yescrypt", 4), ("argon2", 1), ("argon2", 4)]
)
def test_other_sizes_of_team(name, width):
    assert assert_cracks(mixed(name), vector_width=width).vector_width == width


@pytest.mark.parametrize(
    ("costs", "spread"),
    [
        ([("ID", 19, 16_400, 5, 4)], 4),
        ([("D", 19, 200, 2, 5)], 3),
        ([("I", 16, 200, 2, 2), ("D", 19, 200, 3, 2)], 2),
        ([("D", 19, 200, 2, 2), ("D", 19, 400, 2, 2)], 1),  # their slices end apart
        ([("D", 19, 200, 9, 2)], 1),  # many short slices
    ],
)
def test_spare_threads_share_the_parts_of_an_argon2_hash(monkeypatch, costs, spread):
    spreads, end_of_launch = [], LongLoop.end_of_launch

    def noted(steps, first, count):
        spreads.extend([steps.spread] * (steps.most > 64))  # more than a self-test's
        return end_of_launch(steps, first, count)

    monkeypatch.setattr(LongLoop, "end_of_launch", noted)
    write("hashes", [argon2_hash(b"only", b"saltsalt", *each) for each in costs])
    write("words", ["only"])
    assert_cracks([b"only"] * len(costs), threads=4)
    assert set(spreads) == {spread}


@pytest.mark.parametrize("card", [pytest.param("opencl", marks=pytest.mark.matrix), "cuda"])
def test_spare_teams_of_a_card_share_the_parts_of_an_argon2_hash(need, card):
    need(card)
    write("hashes", [argon2_hash(b"w7", b"saltsalt", "ID", 19, 16_400, 3, 4)])
    write("words", [f"w{i}" for i in range(20)])
    assert_cracks([b"w7"], backend=card, machine=PassesForGpu())


def test_opencl_on_any_device(need):
    need("opencl")
    assert_cracks(mixed("yescrypt"), backend="opencl")


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize("card", [pytest.param("opencl", marks=pytest.mark.matrix), "cuda"])
def test_teams_on_a_card(need, card, name):
    need(card)
    assert_cracks(mixed(name), backend=card, machine=PassesForGpu())


@pytest.mark.matrix
@pytest.mark.parametrize("options", [{}, {"work_group": 7}, {"launch_ms": 1e-6}])
@pytest.mark.parametrize("name", NAMES)
def test_every_back_end(backend, name, options):
    assert_cracks(mixed(name, COSTS[name][:4]), backend=backend, **options)


@pytest.mark.parametrize(
    "make",
    [
        lambda word: crypt(word, b"$y$j9T$n34PoBLMgFrQVl4Rn34Po/"),
        lambda word: crypt(word, b"$y$jAT0..$n34PoB5"),  # p and t, with a first pass
        lambda word: crypt(word, b"$7$CU..../....saltsalt"),
        lambda word: scrypt_hash(word, b"", 16384, 8, 1),
        lambda word: argon2_hash(word, b"saltsalt", "ID", 19, 65536, 3, 4),
        lambda word: bcrypt.hashpw(word, b"$2b$12$saltsaltsaltsaltsaltsO"),
    ],
    ids=["yescrypt", "yescrypt-parts", "scrypt-crypt", "scrypt", "argon2", "bcrypt"],
)
@pytest.mark.parametrize("where", ["cpu", *(pytest.param(n, marks=pytest.mark.matrix) for n in ("opencl", "cuda"))])
def test_real_settings(need, where, make):
    need(where)
    write("hashes", [b"root:%b:19000:0:99999:7:::" % make(b"tr0ub4dor")])
    write("words", ["tr0ub4dos", "tr0ub4dor"])
    assert_cracks([b"tr0ub4dor"], backend=where)


def test_tight_memory():
    """There is room for one hash of the first line at a time, and for none of the second."""
    write("hashes", [argon2_hash(b"w19", b"saltsalt", "D", 19, m, 1, 1) for m in (3500, 5000)])
    write("words", [f"w{i}" for i in range(20)])
    result = crack("hashes", "words", device_memory=4 << 20)
    assert result.passwords == [b"w19"]
    assert list(result.skipped) == [2]
    assert "needs 4.9 MiB" in result.skipped[2]
    assert result.done.devices[0].peak_bytes <= 4 << 20


def test_one_candidate_takes_the_memory_of_one_hash():
    write("hashes", [scrypt_hash(b"only", b"salt", 8192, 8, 1)])
    write("words", ["only"])
    assert assert_cracks([b"only"], device_memory=64 << 20).peak_bytes < 16 << 20


def test_an_argon2_hash_without_a_version_is_of_version_16():
    write("hashes", [argon2_hash(b"old", b"saltsalt", "I", 16, 16, 2, 1).replace(b"v=16$", b"")])
    write("words", ["old"])
    assert_cracks([b"old"])


@pytest.mark.parametrize("name", ["scrypt", "argon2"])
def test_the_end_of_a_long_key_counts(name):
    line = MAKERS[name](b"near", b"saltsalt", *COSTS[name][3])
    write("hashes", [line[:-8] + line[-8:-4].swapcase()[::-1] + line[-4:]])
    write("words", ["near"])
    assert crack("hashes", "words").passwords == []


@pytest.mark.parametrize("costs", COSTS["yescrypt"][:5])
def test_plain_yescrypt_agrees_with_libxcrypt(costs):
    record = built_in().get("yescrypt").first_spelling.parse(yescrypt_hash(b"word", b"salts", *costs))
    assert record == (plain_yescrypt(b"word", b"salts", *costs, 0), b"salts", (*costs, 0))


def test_yescrypt_without_libxcrypt(monkeypatch):
    write("hashes", [yescrypt_hash(b"word", b"salt", *costs) for costs in [(16, 2, 1, 0), (1024, 8, 1, 0)]])
    write("words", ["word"])
    monkeypatch.setattr(yescrypt, "_library", lambda: None)
    assert_cracks([b"word", b"word"])


@pytest.mark.parametrize(
    ("name", "text", "reason"),
    [
        ("scrypt", f"SCRYPT:1000:8:1:{SALT}:{DIGEST}", "power of two"),
        ("scrypt", f"SCRYPT:1073741824:8:1:{SALT}:{DIGEST}", "MiB of memory; the limit"),
        ("scrypt", f"SCRYPT:2:4096:1:{SALT}:{DIGEST}", "r times p"),
        ("scrypt", f"SCRYPT:1048576:8:256:{SALT}:{DIGEST}", "256 passes"),
        ("scrypt", f"SCRYPT:1024:0:1:{SALT}:{DIGEST}", "cost r is 0"),
        ("scrypt", f"SCRYPT:1024:8:1:{SALT}:AAAA", "key has 3 bytes"),
        ("scrypt-crypt", f"$7$zU..../....salt${DIGEST}", "of memory"),
        ("scrypt-crypt", f"$7$C..........salt${DIGEST}", "at least 1"),
        ("scrypt-crypt", f"$7$CU..${DIGEST}", "setting has 4 characters"),
        ("yescrypt", f"$y$jZT$salt${DIGEST}", "of memory"),
        ("yescrypt", f"$y$jzzzzzzT$salt${DIGEST}", "of memory"),
        ("yescrypt", f"$y$j9T/zzzzzz$salt${DIGEST}", "passes"),
        ("yescrypt", f"$y$j9T5A$salt${DIGEST}", "ROM"),
        ("yescrypt", f"$y$j9T1.$salt${DIGEST}", "upgraded"),
        ("yescrypt", f"$y$.9T$salt${DIGEST}", "classic scrypt"),
        ("yescrypt", f"$y$/9T$salt${DIGEST}", "WORM"),
        ("yescrypt", f"$y$j0T.3$salt${DIGEST}", "p is 7"),
        ("yescrypt", f"$y$j9T0.$salt${DIGEST}", "announces"),
        ("yescrypt", f"$y$j9$salt${DIGEST}", "cut short"),
        ("yescrypt", f"$y$j9z$salt${DIGEST}", "cut short"),
        ("yescrypt", f"$y$j9T$salts${DIGEST}", "salt is cut short"),
        ("yescrypt", f"$y$j9T${'salt' * 22}${DIGEST}", "salt has 66 bytes"),
        ("argon2", f"$argon2id$v=19$m=4294967295,t=1,p=1${SALT}${DIGEST}", "memory cost m"),
        ("argon2", f"$argon2id$v=19$m=8,t=1,p=2${SALT}${DIGEST}", "memory cost m"),
        ("argon2", f"$argon2id$v=19$m=65536,t=100000,p=1${SALT}${DIGEST}", "time cost t"),
        ("argon2", f"$argon2id$v=19$m=65536,t=1,p=0${SALT}${DIGEST}", "parallelism"),
        ("argon2", f"$argon2id$v=19$m=64,t=1,p=1,keyid=AAAA${SALT}${DIGEST}", "keyid"),
        ("argon2", f"$argon2id$v=19$m=64,m=64,p=1${SALT}${DIGEST}", "m, t and p"),
        ("argon2", f"$argon2id$v=18$m=64,t=1,p=1${SALT}${DIGEST}", "version"),
        ("argon2", f"$argon2id$v=19$m=64,t=1,p=1$AAAA${DIGEST}", "salt has 3 bytes"),
    ],
)
def test_refusals_name_their_cause(name, text, reason):
    with pytest.raises(BadHash, match=reason):
        built_in().get(name).first_spelling.parse(text.encode())
