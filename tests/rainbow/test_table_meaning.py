"""A table holds exactly what its documented format says, whatever built it."""

import contextlib
import random
from pathlib import Path

import numpy as np
import pytest
from table_model import Model
from tabling import STORED, build, keyspace, look_up, small_plan, usual_plan

from keysift.backends.machine import Machine
from keysift.errors import InputError
from keysift.events import Outcome
from keysift.kernels import chains
from keysift.rainbow import sort, table_file
from keysift.rainbow.file_layout import Layout
from keysift.rainbow.plan import Plan

SAMPLES = {
    "md5": ("?a?a?a?a?b?d?h?s-?1?d", "?l?u?d"),  # three parts, and charsets of one to four runs
    "ntlm": ("Pw?1?1?l?l?l?l?2?d?d", "äöüßЖ€xz1", "😀😎"),  # looked up; a pair of surrogates across two words
    "sha1": ("?1?1?1é?d?d?d?d?d?d", "abç€😀"),  # characters of unequal widths
}


def letters(count):
    return "".join(map(chr, range(0x4E00, 0x4E00 + count)))


@pytest.mark.parametrize("mode", SAMPLES)
def test_stored_tables_of_version_1_still_open(mode):
    model = Model(path := STORED / f"version-1-{mode}.table")
    assert model.stored() == model.computed()
    held = model.held()
    result = look_up(path, model.write_hashes("hashes", [*held, b"outside"]), vector_width=8)
    assert result.passwords == sorted(held)
    assert result.done.outcome == Outcome.EXHAUSTED


@pytest.mark.parametrize("mode", SAMPLES)
def test_builds_give_the_stored_bytes(mode):
    build("made", small_plan(mode, *SAMPLES[mode]), vector_width=8)
    assert Path("made").read_bytes() == (STORED / f"version-1-{mode}.table").read_bytes()


@pytest.mark.parametrize("mode", ["md5", *(pytest.param(m, marks=pytest.mark.matrix) for m in ("ntlm", "sha1"))])
def test_every_back_end_builds_and_searches_alike(mode, backend):
    build("made", small_plan(mode, *SAMPLES[mode]), backend=backend)
    assert Path("made").read_bytes() == (STORED / f"version-1-{mode}.table").read_bytes()
    held = (model := Model("made")).held()
    assert look_up("made", model.write_hashes("hashes", held), backend=backend).passwords == sorted(held)


@pytest.mark.parametrize("settings", [{"vector_width": 1}, {"vector_width": 3, "launch_ms": 0.1, "threads": 1}])
def test_widths_and_launches_change_nothing(settings):
    build("made", small_plan("md5", *SAMPLES["md5"]), **settings)
    assert Path("made").read_bytes() == (STORED / "version-1-md5.table").read_bytes()


@pytest.mark.parametrize(
    ("mode", "mask", "charsets"),
    [
        ("md5", "?b" * 7, ()),  # the largest keyspace
        ("md5", "?1?1?d?d" + "x" * 56, ("".join(map(chr, range(0x400, 0x500))),)),  # two blocks
        ("ntlm", "?1?2?1?2?1", (letters(4096), letters(17))),  # the largest charset
    ],
    ids=range(3),
)
def test_at_the_limits(mode, mask, charsets):
    build("made", small_plan(mode, mask, *charsets), vector_width=4)
    assert (model := Model("made")).stored() == model.computed()


@pytest.mark.parametrize("coverage", [0.5, 0.95])
def test_the_hit_rate_is_the_predicted_one(coverage):
    """Every password of the keyspace is looked up, and exactly those in the kept chains are found."""
    predicted = build("made", usual_plan("md5", "?d?d?d?d", coverage=coverage)).done.coverage
    model = Model("made")
    assert model.stored() == model.computed()
    result = look_up("made", model.write_hashes("hashes", [b"%04d" % n for n in range(10_000)]))
    assert result.passwords == sorted(model.held())
    assert coverage <= predicted < coverage + 0.05
    assert abs(result.done.found / 10_000 - predicted) < 0.015


@pytest.mark.parametrize("mask", ["word", "?d", "?h?h?h"])
def test_tiny_keyspaces_are_held_whole(mask):
    assert build("made", usual_plan("md5", mask), vector_width=4).done.coverage == 1
    model = Model("made")
    hashes = model.write_hashes("hashes", map(model.password, range(model.size)))
    done = look_up("made", hashes, vector_width=4).done
    assert (done.outcome, done.found) == (Outcome.CRACKED, model.size)


def test_little_memory_changes_nothing(monkeypatch):
    """Sorting goes through runs on the disk, and the lookup goes through the file in stretches."""
    plan = usual_plan("md5", "?d?d?d?d")
    build("at once", plan)
    monkeypatch.setattr(sort, "run_size", lambda _: 200)
    monkeypatch.setattr(table_file, "STRETCH_BYTES", 1000)
    monkeypatch.setattr("keysift.rainbow.walker.MOST_CHAINS", 90)
    build("in runs", plan)
    assert Path("in runs").read_bytes() == Path("at once").read_bytes()
    sample = random.Random(1).sample(sorted((model := Model("in runs")).held()), 20)
    assert look_up("in runs", model.write_hashes("hashes", sample)).passwords == sorted(sample)


@pytest.mark.parametrize("run", [100, 10_000])
def test_sorting_ends_and_numbers_that_fill_no_one_word(run, monkeypatch, tmp_path):
    monkeypatch.setattr(sort, "run_size", lambda _: run)
    rng, layout = np.random.default_rng(1), Layout.expected(Plan(keyspace("md5", "?b" * 7), 16, 1, 4000, ""))
    ends, numbers = rng.choice(rng.integers(2**56, size=3000, dtype=np.uint64), 4000), rng.permutation(4000)
    batches = zip(np.split(ends, 80), np.split(numbers.astype(np.uint64), 80), strict=True)
    pairs = [pair for _, part in sort.in_order(batches, layout, tmp_path) for pair in zip(*part, strict=True)]
    assert pairs == sorted(dict(sorted(zip(ends, numbers, strict=True), reverse=True)).items())


def test_the_usual_table_for_six_letters_is_small():
    layout = Layout.expected(usual_plan("md5", "?l" * 6))
    assert layout.size < 10_000_000 and 0.95 <= layout.coverage < 0.951


@pytest.mark.parametrize(
    ("mode", "mask", "charset", "said"),
    [
        ("sha256", "?d", "x", "tables are for the unsalted formats md5, ntlm, sha1"),
        ("md5", "?b" * 7 + "?1", "ab", r"a table can have 2\^56"),
        ("md5", "x" * 65, "x", "a table's can have 64"),
        ("md5", "?1", letters(4097), "a table's can have 4,096"),
        ("ntlm", "?b", "x", "aren't UTF-8"),
        ("md5", "", "x", "the mask is empty"),
    ],
    ids=range(6),
)
def test_past_the_limits(mode, mask, charset, said):
    with pytest.raises(InputError, match=said):
        keyspace(mode, mask, charset)


def test_the_kernel_s_small_divisions_are_exact(monkeypatch):
    """For every radix, in the largest bundle that it can end. Its arithmetic works on plain arrays too."""
    monkeypatch.setattr(chains, "word", np.int64)
    for radix in [*range(2, 300), *range(300, 4097, 37), 4096]:
        numbers = np.arange((rest := chains.LARGEST_BUNDLE // radix) * radix)
        high, _, low = chains._small_digits(numbers.view(Wrapping), [rest, 1, radix])
        assert (high.value == numbers // radix).all() and (low.value == numbers % radix).all()


class Wrapping(np.ndarray):
    """Loses what a 32-bit word would, before a shift."""

    def __rshift__(self, by):
        return np.right_shift(self & 0xFFFFFFFF, by)


def test_a_batch_of_megabytes_comes_back_whole(backend, need):
    data = np.random.default_rng(1).integers(256, size=3 << 20, dtype=np.uint8)
    with contextlib.closing(Machine().open(need(backend))) as device:
        device.write(buffer := device.allocate(len(data)), data)
        assert device.read(buffer, len(data) - 8) == data[:-8].tobytes()
