"""What goes to a worker, and what it does with it. No process takes part."""

import gc
import hashlib
import io
import pickle
import random
import weakref
from types import SimpleNamespace

import numpy as np

from keysift.attacks import indexed_words
from keysift.attacks.hybrid import JoinPass
from keysift.attacks.indexed_words import IndexedWords
from keysift.attacks.words import WordAttack
from keysift.cluster import worker_session
from keysift.cluster.messages import Opening, Order
from keysift.cluster.packer import Packer, Unpacker
from keysift.cluster.worker_options import WorkerOptions
from keysift.engine.work.ledger import Ledger
from keysift.engine.work.remaining import RemainingTargets
from keysift.engine.work.scheduler import Scheduler
from keysift.engine.work.tiles import Part, TileSize
from keysift.formats.record import Record
from keysift.formats.registry import built_in
from keysift.formats.targets import TargetSet
from keysift.job import Settings
from keysift.native.strings import Strings


class Chunks:
    repeatable = True

    def __init__(self, *chunks):
        self._chunks = chunks

    def chunks(self):
        return map(Strings.of, self._chunks)

    def estimate(self):
        return sum(map(len, self._chunks))


def md5_targets(words):
    return TargetSet.of_records(built_in().get("md5"), [Record(hashlib.md5(word).digest()) for word in words])


def orders(packer, targets, attack, size):
    """Each tile, and its order as it travels."""
    part = Part(RemainingTargets(targets, np.zeros(len(targets), bool)), Ledger(0))
    scheduler = Scheduler([part], attack, 0, None, lambda: 0)
    while tile := scheduler.take(lambda _: TileSize(size, 1, 1 << 30), wait=False):
        yield tile, packer.pack(Order(ranges=[packer.range_of(0, tile, tile.window.stop)]))


def test_every_built_in_format_travels_by_its_name():
    assert [built_in().get(format_.name) for format_ in built_in().formats] == list(built_in().formats)


def test_targets_go_once_and_words_in_pieces():
    words = [b"%07d" % n for n in range(50_000)]
    first, *rest = (len(data) for _, data in orders(Packer(), md5_targets(words), WordAttack(Chunks(words)), 1000))
    assert first > 16 * len(words)
    assert len(rest) > 10 and max(rest) < 15_000


def test_a_worker_forgets_what_the_client_has_let_go():
    packer, unpacker = Packer(), Unpacker()
    for _, data in orders(packer, md5_targets([b"a"]), WordAttack(Chunks([b"a"])), 1):
        targets = weakref.ref(unpacker.unpack(data).ranges[0].wanted.targets)
    assert targets() is not None
    del _
    gc.collect()
    unpacker.unpack(packer.pack(Order()))
    assert targets() is None


def test_pieces_of_two_wordlists_spell_what_the_whole_do(monkeypatch):
    monkeypatch.setattr(indexed_words, "SMALLEST_CHUNK", 1)
    rng, unpacker = random.Random(1), Unpacker()
    left, *right = ([rng.randbytes(rng.choice([0, 3, 9, 300])) for _ in range(count)] for count in (9, 7, 1, 30))
    attack, seen = WordAttack(Chunks(left), [JoinPass(IndexedWords(Chunks(*right)))]), 0

    def spelled(window, box):
        return [word for some in window.candidates(box.items, box.steps) for word in some[some.lengths <= 256]]

    for tile, data in orders(Packer(), md5_targets([b"a"]), attack, 50):
        assert spelled(unpacker.unpack(data).ranges[0].window, tile.box) == spelled(tile.window, tile.box)
        seen += tile.box.candidates
    assert seen == 9 * 38


def test_a_worker_keeps_its_kernels_and_skips_what_is_found():
    packer, worker, targets = (
        Packer(),
        worker_session.WorkerSession(WorkerOptions(Settings(backend="cpu"))),
        md5_targets([b"a", b"b"]),
    )

    def search(found):
        worker.exchange(packer.pack(Order(Opening(Settings(), 2), np.array(found, np.int32))))
        [(_, data)] = orders(packer, targets, WordAttack(Chunks([b"a", b"b"])), 9)
        replies = [worker.exchange(data)]
        while not replies[-1].finished:
            replies.append(worker.exchange(packer.pack(Order())))
        assert worker.exchange(packer.pack(Order(grace=60))).activity.tested == 2
        return sorted(word for reply in replies for hits in reply.hits for word in hits.passwords), replies[-1]

    (first, cold), (second, warm) = search([]), search([0])
    worker.close()
    assert (first, second) == ([b"a", b"b"], [b"b"])
    assert warm.activity.devices[0].launches < cold.activity.devices[0].launches  # no new kernel had to be tested


def test_an_error_on_a_worker_gives_nothing_away(monkeypatch):
    monkeypatch.setattr(worker_session, "load_dask", lambda: SimpleNamespace(get_worker=lambda: None))
    monkeypatch.setattr(WorkerOptions, "of", lambda _: WorkerOptions(Settings()))
    monkeypatch.setattr(worker_session.MemoryLimit, "of", lambda _: None)
    monkeypatch.setattr(worker_session.WorkerSession, "exchange", lambda _, data: int(data))
    failure = pickle.load(worker_session.Endpoint()(0, io.BytesIO(b"maple7"))).failure
    assert failure.startswith("ValueError at ") and "maple7" not in failure
