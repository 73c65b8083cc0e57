"""What holds for every format. A new one is covered as soon as it is defined."""

import contextlib
import random
import re

import numpy as np
import pytest
from compiling import RELEASED, interpreted, is_compiled
from running import crack, write

from keysift.attacks.words import words_batch
from keysift.backends.machine import Machine
from keysift.compiler import Buffer, Bytes, param, word
from keysift.engine.devices.session import DeviceSession
from keysift.events import Found
from keysift.formats.definition import Salt
from keysift.formats.record import BadHash, Record
from keysift.formats.registry import built_in
from keysift.formats.spellings import Tagged
from keysift.formats.targets import TargetSet
from keysift.inputs.accounts.hashlist import load_hashes
from keysift.job import Job, Settings
from keysift.kernels.search import SearchSpec
from keysift.kernels.table import Table
from keysift.native.packing import encode
from keysift.native.strings import Strings

PASSWORD = b"keysift1"
MOST_INTERPRETED = 150  # MD5 blocks
LETTERS = "aZ7~éжß€中😀"


def cases(usual, *more):
    """All formats on all back ends; outside the full matrix, the compiled ones that `usual(format, backend)` takes."""
    return [
        pytest.param(
            f,
            backend,
            *more,
            id="-".join([f.name, backend, *more]),
            marks=() if is_compiled(f) and usual(f, backend) else pytest.mark.matrix,
        )
        for backend in ("cpu", "opencl", "cuda")
        for f in built_in().formats
    ]


def is_released(format_):
    return format_.name in RELEASED


def stands_for_its_layout(format_):
    """One format each for vectors of 32 and of 64 bits, interleaved scalars, scalar parts, bitslicing and teams."""

    def kind(hints):
        return "team" if hints.team else (hints.bits, hints.scalar, hints.bitsliced, hints.multiply_pipe)

    released = filter(is_released, built_in().formats)
    alike = [other for other in released if kind(other.kernel_hints) == kind(format_.kernel_hints)]
    return format_ is min(alike, key=lambda other: other.cost(other.cheapest), default=format_)


every_format = pytest.mark.parametrize("format_", built_in().formats, ids=lambda format_: format_.name)


@pytest.fixture(scope="module")
def machine():
    with contextlib.closing(Machine()) as machine:
        yield machine


def random_password(rng, length, format_):
    """No zero bytes, which end a password for crypt."""
    if not format_.password_rules.utf16:
        return bytes(rng.choices(range(1, 256), k=length))
    text = b""
    while room := length - len(text):
        text += rng.choice([letter for letter in map(str.encode, LETTERS) if len(letter) <= room])
    return text


def random_record(rng, format_, password, salt_length):
    """With the oddest salt that the independent library takes."""
    usual = format_.sample_salt
    salts = [rng.randbytes(salt_length), bytes(rng.choices(usual or b"s", k=salt_length))]
    for salt in (*salts, bytes(rng.sample(usual, len(usual)))):
        with contextlib.suppress(ValueError):
            return Record(format_.reference(password, salt, format_.cheapest), salt, format_.cheapest)
    pytest.fail(f"the library refuses a password of {len(password)} bytes")


def hits_in_pairs(kernel_set, format_, passwords, records):
    """The passwords that fit their own record. The records' salts are of one length."""
    batch = words_batch(Strings.of(passwords), format_.password_rules)
    kernel = kernel_set.general(SearchSpec(format_, batch.general))
    targets = TargetSet.of_records(format_, records)
    table = Table.of(targets, np.argsort(targets.ids)[batch.order], kernel.key, np.arange(batch.items))
    items = kernel_set.launcher.run(kernel, batch, table, paired=True).all_hits()[:, 0]
    return [passwords[place] for place in batch.order[items]]


@pytest.mark.parametrize(("format_", "on"), cases(lambda f, backend: backend == "cpu" or stands_for_its_layout(f)))
def test_agrees_with_a_library_at_every_length(need, machine, format_, on):
    device = need(on)
    rng, password_rules, longest = random.Random(format_.name), format_.password_rules, format_.longest_salt
    salt_lengths = [0, longest, len(format_.sample_salt), *rng.choices(range(longest + 1), k=5)]
    by_salt_length, passwords = {}, []
    for length in range(password_rules.shortest, password_rules.longest + 1):
        passwords.append(password := random_password(rng, length, format_))
        record = random_record(rng, format_, password, rng.choice(salt_lengths))
        by_salt_length.setdefault(len(record.salt), []).append((password, record))

    notices, found = [], []
    with (
        contextlib.closing(DeviceSession(machine, device, Settings(), notices.append)) as device_session,
        device_session.using() as kernel_set,
    ):
        for pairs in by_salt_length.values():
            found += hits_in_pairs(kernel_set, format_, *zip(*pairs, strict=True))
    assert sorted(map(len, found)) == list(map(len, passwords))
    assert not notices


@pytest.mark.parametrize(
    ("format_", "on", "specialise"),
    cases(lambda f, backend: backend == "cpu" and is_released(f), "always")
    + cases(lambda f, backend: backend == "cpu" and stands_for_its_layout(f), "never"),
)
def test_a_mask_cracks_the_example(need, machine, format_, on, specialise):
    need(on)
    password = PASSWORD[: format_.password_rules.longest]
    options = {"mode": format_.name, "attack": 3, "backend": on, "specialise": specialise, "machine": machine}
    result = crack(write("hashes", [format_.example]), "?1" + password[1:].decode(), charsets=("jkl",), **options)
    assert [found.lower() for found in result.passwords] == [password]
    assert not result.notices


def mode_for_the_example(format_):
    """Return what -m must say for the format's example to be read: mostly nothing."""
    first = format_.first_spelling
    shows_its_format = first.by_default and not (isinstance(first, Tagged) and first.lookalike)
    return None if shows_its_format or is_released(format_) else format_.name


@pytest.mark.parametrize(
    "format_",
    [pytest.param(f, id=f.name, marks=() if is_released(f) else pytest.mark.matrix) for f in built_in().formats],
)
def test_the_example_is_identified_and_cracked_by_a_wordlist(machine, format_):
    words = write("words", [b"maple", PASSWORD[: format_.password_rules.longest]])
    options = {"mode": mode_for_the_example(format_), "machine": machine, "specialise": "never"}
    result = crack(write("hashes", [format_.example]), words, **options)
    assert [(found.format, found.hash) for found in result.of(Found)] == [(format_.shown_name, format_.example)]


@pytest.mark.parametrize("format_", [f for f in built_in().formats if not is_released(f)], ids=lambda f: f.name)
def test_the_example_is_identified_and_fits_the_reference(format_):
    hashes = load_hashes(Job(write("hashes", [format_.example]), mode=mode_for_the_example(format_)))
    (record,) = (targets.record(0) for targets in hashes.sets if targets.format is format_)
    password = PASSWORD[: format_.password_rules.longest]
    if format_.confirm:
        assert format_.confirm(password, format_.example)
    else:
        assert format_.reference(password, record.salt, record.numbers) == record.digest


def can_be_interpreted(format_):
    is_plain = not (format_.memory or format_.matches or format_.kernel_hints.bitsliced)
    return is_plain and format_.cost(format_.cheapest) <= MOST_INTERPRETED


@pytest.mark.parametrize(
    "format_", [f for f in built_in().formats if not is_released(f) and can_be_interpreted(f)], ids=lambda f: f.name
)
def test_the_interpreted_kernel_agrees_with_a_library(format_):
    """Once as a specialised kernel, whose lengths are fixed, and once as the general one."""
    rng, rules = random.Random(format_.name), format_.password_rules
    for fixed, length in ((True, 9), (False, 70)):
        password = random_password(rng, min(max(length, rules.shortest), rules.longest), format_)
        record = random_record(rng, format_, password, len(format_.sample_salt))
        (encoded,) = encode(Strings.of([password]), rules)
        assert interpreted_digest(format_, encoded, record, fixed) == record.digest


def interpreted_digest(format_, password, record, fixed):
    strings = {"password": password, "salt": record.salt}
    lengths = {f"{name}_length": len(text) for name, text in strings.items()}

    def string(name, capacity):
        return Bytes.view(
            Buffer(name), 0, len(strings[name]) if fixed or not capacity else param(f"{name}_length"), capacity
        )

    def compute():
        salt = Salt(string("salt", format_.longest_salt), list(map(word, record.numbers)))
        return format_.compute(string("password", format_.password_rules.capacity), salt)

    return interpreted(compute, format_.digest_size, **strings, **lengths)


def mutated(rng, text):
    for _ in range(rng.randint(1, 3)):
        text = text[:10_000]
        start = rng.randint(0, len(text))
        end = start + rng.choice([0, 1, 1, 2, 8, len(text)])
        inserts = [b"", rng.randbytes(1), bytes(rng.choices(b"$:*#=,.-/0a ")), b"9" * rng.choice([1, 9, 30, 5000])]
        text = text[:start] + rng.choice([*inserts, text[start:end] * rng.choice([2, 300]), "²İ".encode()]) + text[end:]
    return text


def damaged_lines(format_, count):
    rng = random.Random(format_.name)
    lines = dict.fromkeys(mutated(rng, format_.example) for _ in range(count))
    return [line for line in lines if line != format_.example]


def check_parser(format_):
    """Return how many damaged lines the format's own parser refused."""
    syntax, refused = format_.first_spelling, 0
    for text in filter(re.compile(syntax.start).match, [format_.example + b"$", *damaged_lines(format_, 1000)]):
        try:
            record = syntax.parse(text)
        except BadHash as error:
            assert 0 < len(str(error)) < 200
            refused += 1
            continue
        assert len(record.digest) == format_.digest_size
        assert len(record.salt) <= format_.longest_salt
        assert len(record.numbers) == len(format_.cheapest)
        assert all(0 <= number < 1 << 32 for number in record.numbers)
        assert format_.cost(record.numbers) > 0
    return refused


def check_reader(format_):
    """Return how many damaged lines the reader of hash lists took, and refused. A bare digest has no other parser."""
    no_entry = re.compile(rb"^\s*#|^[\W_]*$|[\0\r\n]")  # a comment, a table's rule, or not one line of text
    lines = [line for line in damaged_lines(format_, 400) if not no_entry.search(line)]
    lines = [format_.example] * len(lines) + lines  # so that the file's layout is not in doubt
    hashes = load_hashes(Job(write("hashes", lines), mode=format_.name))
    taken, refused = set(hashes.entry_lines.tolist()), {each.line - 1: each.reason for each in hashes.skipped}
    assert [line for at, line in enumerate(lines) if (at in taken) == (at in refused)] == []
    assert all(0 < len(reason) < 200 for reason in refused.values())
    counts = sum(lines[at] != format_.example for at in taken), len(refused)
    if isinstance(format_.first_spelling, Tagged):
        return counts

    digits = len(format_.example.partition(b":")[0])
    for at, target in zip(hashes.entry_lines.tolist(), hashes.entry_targets.tolist(), strict=True):
        digest, _, salt = hashes.canonical(target).partition(b":")
        assert re.search(rb"(?<![0-9a-f])%b(?![0-9a-f])" % digest, lines[at].lower()), lines[at]
        assert len(digest) == digits or format_.name == "lm"  # which is whole or a half
        assert len(salt) <= format_.longest_salt and salt in lines[at], lines[at]
    sound = rb"[0-9a-f]{%d}" % digits + rb":[!-9;-~]{1,20}" * format_.first_spelling.salted
    assert [lines[at] for at in refused if re.fullmatch(sound, lines[at])] == []
    return counts


@pytest.mark.parametrize(
    "format_", [f for f in built_in().formats if isinstance(f.first_spelling, Tagged)], ids=lambda f: f.name
)
def test_a_parser_takes_or_refuses_a_damaged_line(format_):
    assert check_parser(format_), "no damaged line reached this format's parser"


@pytest.mark.parametrize(
    "format_",
    [pytest.param(f, id=f.name, marks=() if is_compiled(f) else pytest.mark.matrix) for f in built_in().formats],
)
def test_a_damaged_line_is_parsed_or_refused(format_):
    taken, refused = check_reader(format_)
    assert refused >= 20 and taken + refused >= 100, "too few damaged lines reached this format"


@every_format
def test_is_found_by_name_and_mode(format_):
    assert built_in().get(format_.name.upper()) is format_
    for mode in {format_.mode, *format_.aliases} - {None}:
        assert format_ in built_in().find(str(mode))
    assert 0 < format_.cost(format_.cheapest) <= format_.cost(format_.usual)


@pytest.mark.parametrize(
    "format_", [each for each in built_in().formats if each.loop_costs], ids=lambda each: each.name
)
def test_stated_costs_are_one_for_each_long_loop(format_):
    stages, _ = SearchSpec(format_, words_batch(Strings.of([]), format_.password_rules).general).recipe(1)
    states_its_check = format_.name in ("opendocument-aes", "opendocument-blowfish")
    assert len(format_.loop_costs(format_.usual)) == len(stages) // 2 + states_its_check
