"""Faults that show only at full size are caught by the known answers in real tiles, and sound work raises no alarm."""

import base64
import contextlib
import dataclasses
import hashlib
import random
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pytest
from passlib.hash import des_crypt, lmhash
from running import crack, md5, pbkdf2_line, vbulletin, write, write_words

from keysift.attacks.words import WordAttack
from keysift.cluster.messages import Opening, Order, Range, TargetSpec
from keysift.cluster.packer import Packer
from keysift.cluster.worker_options import WorkerOptions
from keysift.cluster.worker_session import WorkerSession
from keysift.engine.devices import answers, launcher, planted_answers
from keysift.engine.devices.speeds import Speeds
from keysift.engine.doctor import typical_formats
from keysift.engine.work.ledger import Ledger
from keysift.engine.work.remaining import RemainingTargets
from keysift.engine.work.scheduler import Scheduler
from keysift.engine.work.tiles import Part, TileSize
from keysift.errors import DeviceError
from keysift.events import Outcome
from keysift.formats.record import Record
from keysift.formats.registry import built_in
from keysift.formats.targets import TargetSet
from keysift.job import Settings
from keysift.kernels.grid import Grid
from keysift.kernels.table import Table
from keysift.native.strings import Strings

MISSED = "missed known answers that were planted"
WORDS = [b"word%05d" % n for n in range(6000)]
LAST = WORDS[-1]


@pytest.fixture
def fault(monkeypatch):
    """Makes kernels lose the hits that `lost(item, step, row, groups of the launch)` picks."""
    monkeypatch.setattr(planted_answers, "NEW_SIZE_SHARE", 1000)  # so that a loaded machine skips no check
    # One tile, as tiles that are sized by a slow machine's speed may be too small to have the fault.
    size = Speeds.tile_size
    monkeypatch.setattr(Speeds, "tile_size", lambda *given: dataclasses.replace(size(*given), work=1e9))

    def inject(lost, kernels=lambda kernel: True):
        real = launcher.Launcher.launch

        def launch(self, kernel, stage, groups, scalars, *rest):
            seconds = real(self, kernel, stage, groups, scalars, *rest)
            if stage < len(kernel.stages) - 1 or not kernels(kernel):
                return seconds
            count = int(np.frombuffer(self.device.read(self.memory["hit_count"], 4), np.uint32)[0])
            if count <= scalars["hit_room"]:
                hits = np.frombuffer(self.device.read(self.memory["hits"], 12 * count), np.uint32).reshape(-1, 3)
                kept = np.array([hit for hit in hits.tolist() if not lost(*hit, groups)], np.uint32)
                self.device.write(self.memory["hits"], kept)
                self.device.write(self.memory["hit_count"], np.array([len(kept)], np.uint32))
            return seconds

        monkeypatch.setattr(launcher.Launcher, "launch", launch)

    return inject


@pytest.fixture
def checks(monkeypatch):
    """Gives checks all the time they want, and lists what each of them missed."""
    made, judge = [], planted_answers.Planter._judge
    monkeypatch.setattr(planted_answers, "UNNOTICED", 1.0)
    monkeypatch.setattr(planted_answers, "SHARE", 100)
    monkeypatch.setattr(planted_answers.Planter, "_judge", lambda *given: made.append(given[2]) or judge(*given))
    return made


def run(*arguments, **options):
    return crack(*arguments, **{"tune": "never", "specialise": "never"} | options)


def late_items(item, step, row, groups):
    return item > 1500


def late_groups(item, step, row, groups):
    return groups.stop > 64


def late_steps(item, step, row, groups):
    return step > 20


def late_salts(item, step, row, groups):
    return row > 40


def scrypt_line(word):
    key = hashlib.scrypt(word, salt=b"salt", n=16, r=2, p=2, dklen=32)
    return b"SCRYPT:16:2:2:%b:%b" % (base64.b64encode(b"salt"), base64.b64encode(key))


def words():
    return write("words", WORDS)


def ruled():
    write("rules", [f"${n // 10}${n % 10}" for n in range(100)])
    return one(md5(LAST + b"99")), words()


def salted(count):
    return write("hashes", [vbulletin(b"none", b"%04d" % n) for n in range(count - 1)] + [vbulletin(LAST, b"last")])


def job(operands, **options):
    return lambda **more: run(*operands(), **options, **more)


def one(line):
    return write("hashes", [line])


def pdf():
    return one(built_in().get("pdf-r2").example), write("words", [*WORDS, b"keysift1"])


def opendocument():
    return one(built_in().get("opendocument-blowfish").example), write("words", [*WORDS[:2000], b"keysift1"])


# For each layout: the fault, the password that it hides, and the job.
JOBS = {
    "wordlist": (late_groups, LAST, job(lambda: (one(md5(LAST)), words()), mode="md5")),
    "mask": (late_steps, b"999999", job(lambda: (one(md5(b"999999")), "?d" * 6), mode="md5", attack=3)),
    "rules": (late_steps, LAST + b"99", job(ruled, mode="md5", rules=["rules"])),
    "join": (late_steps, LAST + b"99", job(lambda: (one(md5(LAST + b"99")), words(), "?d?d"), mode="md5", attack=6)),
    "salted": (late_salts, LAST, job(lambda: (salted(100), words()), mode="vbulletin")),
    "association": (late_salts, LAST, job(lambda: (salted(len(WORDS)), words()), mode="vbulletin", attack=9)),
    "slow": (late_groups, LAST, job(lambda: (one(pbkdf2_line(LAST, b"salt", 20)), words()))),
    "memory-hard": (late_items, LAST, job(lambda: (one(scrypt_line(LAST)), words()))),
    "bitsliced": (late_items, b"9999", job(lambda: (one(lmhash.hash("9999")[:16]), "?d" * 4), mode="lm", attack=3)),
    "matches": (late_items, b"keysift1", job(pdf)),
    "dear check": (late_items, b"keysift1", job(opendocument)),
}


@pytest.mark.parametrize("layout", JOBS)
def test_a_device_that_fails_only_at_full_size_fails_the_job(layout, fault):
    lost, _, job = JOBS[layout]
    fault(lost)
    with pytest.raises(DeviceError, match=MISSED):
        job()


@pytest.mark.parametrize("layout", JOBS)
def test_work_with_a_missed_answer_is_redone_by_another_kernel(layout, fault):
    lost, password, job = JOBS[layout]
    fault(lost, lambda kernel: kernel.variant.width > 1)
    result = job()
    assert result.passwords == [password] and MISSED in result.notices


@pytest.mark.parametrize("layout", ["wordlist", "mask", "rules", "salted", "bitsliced"])
def test_kernels_for_a_lone_target_are_checked_too(layout, fault):
    lost, password, job = JOBS[layout]
    fault(lost, lambda kernel: kernel.spec.lone)
    result = job(specialise="always")
    assert result.passwords == [password] and MISSED in result.notices


def test_a_cluster_worker_finishes_a_range_only_after_redoing_it(fault):
    fault(late_items, lambda kernel: kernel.variant.width > 1)
    targets = TargetSet.of_records(built_in().get("md5"), [Record(hashlib.md5(LAST).digest())])
    part = Part(RemainingTargets(targets, np.zeros(1, bool)), Ledger(0))
    attack = WordAttack(SimpleNamespace(repeatable=True, chunks=lambda: [Strings.of(WORDS)], estimate=lambda: None))
    tile = Scheduler([part], attack, 0, None, lambda: 0).take(lambda _: TileSize(1e9, 1, 1 << 20), wait=True)
    range_, packer = Range(0, TargetSpec(targets, None), tile.box, tile.window, len(WORDS), 0), Packer()
    with contextlib.closing(WorkerSession(WorkerOptions(Settings(backend="cpu")))) as worker:
        worker.exchange(packer.pack(Order(Opening(Settings(), 1))))
        replies = [worker.exchange(packer.pack(Order(ranges=[range_])))]
        while not replies[-1].finished:
            replies.append(worker.exchange(packer.pack(Order())))
    assert [word for reply in replies for hits in reply.hits for word in hits.passwords] == [LAST]
    assert any(MISSED in notice for reply in replies for notice in reply.notices)


def test_a_fault_that_needs_a_large_launch_is_caught_for_a_lone_target(fault, checks):
    fault(lambda item, step, row, groups: len(groups) > 20, lambda kernel: kernel.spec.lone)
    result = JOBS["mask"][2](specialise="always")
    assert result.passwords == [b"999999"] and MISSED in result.notices


def test_an_answer_does_not_join_targets_whose_check_is_half_the_work(checks, monkeypatch):
    monkeypatch.setattr(Table, "with_more", lambda *_: pytest.fail("each guess would be checked twice"))
    assert JOBS["dear check"][2]().passwords == [b"keysift1"]
    assert checks and not any(checks)


def test_checking_each_guess_against_an_answer_is_paid_for(checks, monkeypatch):
    balances, run_ = [], planted_answers.Planter.run

    def dear(self, *arguments):
        self.result.last_stage_seconds += 2000
        return collect(self, *arguments)

    def noting(self, *arguments):
        result = run_(self, *arguments)
        balances.append(self._thorough.seconds)
        return result

    collect = launcher._BatchRun._collect
    monkeypatch.setattr(launcher._BatchRun, "_collect", dear)
    monkeypatch.setattr(planted_answers.Planter, "run", noting)
    run(one(built_in().get("pkcs8-pbkdf2-sha256").example), write("words", WORDS[:500]))
    assert checks and min(balances) < -900


@pytest.mark.parametrize("layout", ["slow", "memory-hard"])
def test_a_very_slow_reference_is_not_asked(layout, fault, monkeypatch):
    asked, real = [], planted_answers.digests_of
    monkeypatch.setattr(
        planted_answers, "reference_seconds", lambda format_, numbers: 99 * (numbers != format_.cheapest)
    )
    monkeypatch.setattr(
        planted_answers, "digests_of", lambda *given: asked.append(given[3] == given[0].cheapest) or real(*given)
    )
    fault(late_items, lambda kernel: kernel.variant.width > 1)
    result = JOBS[layout][2]()
    assert result.passwords == [LAST] and MISSED in result.notices
    assert asked and all(asked)


@pytest.mark.parametrize("specialise", ["never", "always"])
@pytest.mark.parametrize("layout", JOBS)
def test_answers_reach_neither_results_nor_potfile(layout, specialise, checks):
    _, password, job = JOBS[layout]
    result = job(specialise=specialise, use_potfile=True, potfile="pot")
    assert (result.passwords, result.notices) == ([password], "")
    assert len(Path("pot").read_bytes().splitlines()) == 1
    assert checks and not any(checks)


@pytest.mark.parametrize("specialise", ["never", "always"])
def test_answers_are_not_counted_as_tested(specialise, checks):
    result = run(one("0" * 32), "?d" * 6, mode="md5", attack=3, specialise=specialise)
    assert (result.done.outcome, result.done.tested, result.passwords) == (Outcome.EXHAUSTED, 10**6, [])
    assert checks


def test_real_targets_keep_their_hits_beside_answers_with_the_same_digests(checks):
    result = run(write("hashes", map(md5, WORDS)), words(), mode="md5")
    assert (result.passwords, result.notices) == (WORDS, "") and checks


@pytest.mark.parametrize("noticed", [True, False])
def test_an_answer_that_every_candidate_fits_is_dropped(noticed, checks, monkeypatch):
    if not noticed:
        monkeypatch.setattr(planted_answers, "_is_common", lambda *_: False)
    line = des_crypt.using(salt="ab").hash("other")
    result = run(one(line), "password?d?d?d?d?d", attack=3, device_memory=1 << 20)
    assert (result.done.outcome, result.done.tested, result.notices) == (Outcome.EXHAUSTED, 10**5, "")
    assert not checks


def test_a_wrong_reference_is_said_and_not_blamed_on_the_device(monkeypatch):
    monkeypatch.setattr(planted_answers, "digests_of", lambda *_: (bytes(16),))
    result = JOBS["wordlist"][2]()
    assert result.passwords == [LAST]
    assert result.notices.count("disagree") == 1 and MISSED not in result.notices


def every_format():
    usual = typical_formats()
    return [pytest.param(f, id=f.name, marks=[] if f in usual else [pytest.mark.matrix]) for f in built_in().formats]


@pytest.mark.parametrize("format_", every_format())
@pytest.mark.parametrize("repeated", [False, True])
def test_no_false_alarm_on_any_bytes(format_, repeated, checks, monkeypatch):
    if repeated:
        monkeypatch.setattr(planted_answers, "_cost_of_joining", lambda *_: float("inf"))
    monkeypatch.setattr(planted_answers, "FEWEST_GROUPS", 0)
    pick = random.Random(format_.name)
    signs = [b"a", b"Z", b"7", b" ", b"\x7f", "é".encode(), "😀".encode()] * 9 + [b"\0", b"\xff"]
    odd = [b"".join(pick.choices(signs, k=pick.randrange(1, 40))) for _ in range(6)]
    result = run(one(format_.example), write_words("words", [*odd, b"no match"]), mode=format_.name)
    assert result.notices == "" and not any(checks)


def test_the_estimate_for_a_dear_reference_needs_no_call():
    format_ = dataclasses.replace(built_in().get("bcrypt"))
    answers.digests_of(format_, b"word", format_.sample_salt, format_.cheapest)
    assert answers.reference_seconds(format_, (31,)) > 1000 * planted_answers.MOST_SAVED


@pytest.mark.parametrize("seed", range(20))
def test_digests_join_a_table_in_order(seed):
    pick, format_ = random.Random(seed), built_in().get("md5-pass-salt")
    records = [Record(pick.randbytes(16), b"%d" % pick.randrange(5)) for _ in range(30)]
    table = Table.of(TargetSet.of_records(format_, records), np.arange(30), 1)
    salts = [pick.randrange(table.salt_count) for _ in range(4)]
    digests = np.frombuffer(pick.randbytes(64), np.uint32).reshape(4, 4)
    larger, places = table.with_more(salts, digests, 1)
    all_digests = larger.buffers["digests"]
    assert (all_digests[places] == digests).all() and (all_digests[larger.rows >= 0] == table.buffers["digests"]).all()
    assert all(larger.first_row(s) <= place < larger.first_row(s + 1) for s, place in zip(salts, places, strict=True))
    for salt in range(table.salt_count):
        keys = all_digests[larger.first_row(salt) : larger.first_row(salt + 1), 1].tolist()
        assert keys == sorted(keys)


def test_each_group_gets_its_share_of_the_places():
    grid = Grid(np.array([[3, 5, 0], [4, 9, 5]]), np.array([[0, 2, 1], [2, 3, 2]]), 4, 7, 3, paired=False)
    groups = [grid.group_of(*place) for place in np.ndindex(14, 7, 5)]
    before = [grid.tested_before(group) for group in range(grid.size)]
    assert np.bincount(groups).tolist() == np.diff(before, append=14 * 7 * 5).tolist()
