import hashlib
import itertools
import math
import pickle
from collections import Counter
from pathlib import Path
from random import Random

import numpy as np
import pytest
from passlib.hash import des_crypt, lmhash, md5_crypt, nthash
from running import begin, crack, md5, restore, write
from spelling import attack_of, batched, printed, spelled

from keysift.attacks.grammar import layout
from keysift.attacks.grammar.attack import GrammarAttack
from keysift.attacks.grammar.default import adapted, default_grammar
from keysift.attacks.grammar.grammar import Grammar
from keysift.attacks.grammar.levels import levels_of
from keysift.attacks.grammar.model import Model
from keysift.attacks.output import lines
from keysift.errors import InputError
from keysift.inputs.candidates.models import read_model, write_model
from keysift.native.packing import PasswordRules

STORED = str(Path(__file__).parent / "stored" / "version-1.model")
# No two share a family, so the grammar gives exactly these; and no candidate fits two of them.
STRUCTURES = ("l", "CDS", "UD", "Dl", "SCD", "lSl", "lDlS", "D", "KS", "P")


def random_model(seed, words=9, numbers=12):
    random = Random(seed)

    def table(alphabet, shortest, longest, count):
        texts = ("".join(random.choices(alphabet, k=random.randint(shortest, longest))) for _ in range(count))
        return {text: random.choice((1, 1, 1, 2, 30)) for text in texts}

    return Model(
        structures={structure: random.randint(1, 20) for structure in STRUCTURES},
        words=table("abcdefghéя", 2, 11, words),
        walks={"1qaz2": 3, "3edc4": 1},
        digits=table("0123456789", 1, 3, numbers),
        symbols=table("!€", 1, 2, 3),
        passwords={"a long one " * 9: 1, "x y z": 2},
        lengths={},
    )


def chances(model):
    """Each candidate of a model, with its probability."""
    cased = {slot: {case(w): n for w, n in model.words.items()} for slot, case in (("C", str.title), ("U", str.upper))}
    slots = {"l": model.words, "K": model.walks, "D": model.digits, "S": model.symbols, "P": model.passwords, **cased}
    result = {}
    for structure, weight in model.structures.items():
        for parts in itertools.product(*(slots[slot] for slot in structure)):
            shares = (slots[s][part] / sum(slots[s].values()) for s, part in zip(structure, parts, strict=True))
            if len(text := "".join(parts)) <= 27 or structure == "P":
                result[text.encode()] = weight / sum(model.structures.values()) * math.prod(shares)
    return result


@pytest.fixture
def with_steps(monkeypatch):
    """Lays a small grammar out as a large one is."""
    for name, value in {"SMALL_BAND": 20, "STEPS": (6, 2, 1), "RUN_COST": 0, "PADDING": 0}.items():
        monkeypatch.setattr(layout, name, value)
    monkeypatch.setattr("keysift.attacks.grammar.attack.MOST_RUNS", 50)


def saved(model):
    write_model("model", model)
    return "model"


def test_levels_are_eighths_of_a_bit():
    weights = np.array([Random(n).randrange(1, 1 << 20 + n) for n in range(30)])
    assert np.abs(levels_of(weights, 1 << 50) + 8 * np.log2(weights / 2**50)).max() < 0.51


@pytest.mark.parametrize("seed", range(6))
def test_every_candidate_comes_once_and_in_its_band(seed, with_steps):
    wanted, attack = chances(model := random_model(seed)), GrammarAttack(Grammar.of(model))
    windows = list(attack.windows(0))
    found = [
        (window.band, text)
        for window in windows
        for strings in window.candidates(range(window.start, window.stop), range(window.steps))
        for text in strings
    ]
    assert len({text for _, text in found}) == len(found) == attack.estimate(0, None)
    # A euro sign counts for more than one character towards the limit of length.
    assert {text for text in wanted if len(text.decode()) <= 26} <= {text for _, text in found} <= set(wanted)
    assert [band for band, _ in found] == sorted(band for band, _ in found)
    assert max(abs(band + math.log2(wanted[text])) for band, text in found) < 2.4  # four roundings, and those of levels
    assert {window.steps for window in windows} >= {2, 1} and windows[-1].stop == attack.keyspace()


@pytest.mark.parametrize("seed", range(3))
def test_pieces_make_the_whole(seed, with_steps):
    attack = attack_of(saved(random_model(seed)), attack=4)
    cuts = [0, *sorted(Random(seed).sample(range(1, attack.keyspace()), 8)), attack.keyspace() + 5]
    parts = [printed("model", attack=4, skip=start, stop=stop) for start, stop in itertools.pairwise(cuts)]
    assert list(itertools.chain(*parts)) == spelled(attack)
    assert list(map(len, parts)) == [attack.estimate(*ends) for ends in itertools.pairwise(cuts)]


@pytest.mark.parametrize(("slow", "room"), [(False, 1 << 20), (True, 1 << 20), (False, 1 << 13)])
@pytest.mark.parametrize("encoding", ["utf-8", "latin-1"])
@pytest.mark.parametrize(
    "rules", [PasswordRules(), PasswordRules(utf16=True), PasswordRules(shortest=8, longest=14, by_length=False)]
)
def test_batches_hold_or_reject_every_candidate_once(rules, encoding, slow, room, with_steps):
    everything = spelled(attack := GrammarAttack(Grammar.of(random_model(1), encoding)))
    wanted = [
        (number, text)
        for number, text in enumerate(everything)
        if rules.shortest <= len(text) <= rules.longest
        and (not rules.utf16 or text.decode(errors="ignore").encode() == text)
    ]
    assert batched(attack, rules, room, slow=slow) == (wanted, len(everything) - len(wanted))


def test_a_tile_may_have_some_of_the_items_and_steps(with_steps):
    random = Random(0)
    for window in GrammarAttack(Grammar.of(random_model(2, numbers=80))).windows(0):
        items = range(*sorted(random.sample(range(window.start, window.stop + 1), 2)))
        steps = range(window.steps // 3, window.steps)
        held = Counter()
        for batch in window.batches(items, steps, PasswordRules(), 1 << 20, most_items=37):
            held.update(batch.recall(*(index.reshape(-1) for index in np.indices((batch.items, batch.steps)))))
        assert held == Counter(itertools.chain.from_iterable(window.candidates(items, steps)))


def test_another_encoding_leaves_out_what_it_lacks():
    texts = [text.decode() for text in printed(saved(random_model(3)), attack=4)]
    wanted = {text.encode("cp1251") for text in texts if "é" not in text.lower()}
    assert set(printed("model", attack=4, encoding_to="cp1251")) == wanted
    with pytest.raises(InputError, match="keeps ASCII"):
        attack_of("model", attack=4, encoding_to="utf-16le")


@pytest.mark.parametrize("mode", ["ntlm", pytest.param("md5", marks=pytest.mark.matrix)])
def test_a_device_makes_what_the_host_does(backend, mode, with_steps):
    everything = printed(saved(random_model(4, words=6)), attack=4)
    hashes = write("hashes", (nthash.hash(text) if mode == "ntlm" else md5(text) for text in everything))
    result = crack(hashes, "model", attack=4, mode=mode, backend=backend)
    assert result.passwords == sorted(everything) and not result.notices


@pytest.mark.parametrize(
    ("mode", "hash_"),
    [
        ("md5", md5),
        ("md5crypt", md5_crypt.using(salt="s").hash),
        pytest.param("lm", lambda text: lmhash.hash(text.decode()), marks=pytest.mark.matrix),
        pytest.param("descrypt", des_crypt.using(salt="ab").hash, marks=pytest.mark.matrix),
        pytest.param("sha1-salt-pass", lambda t: f"{hashlib.sha1(b'ab' + t).hexdigest()}:ab", marks=pytest.mark.matrix),
        pytest.param("sha512", lambda text: hashlib.sha512(text).hexdigest(), marks=pytest.mark.matrix),
    ],
)
def test_other_kinds_of_kernel(mode, hash_, with_steps):
    everything = printed(saved(random_model(5, words=4)), attack=4)
    wanted = [text for text in everything if text.isascii() and len(text) <= 8][-1]
    result = crack(write("hashes", [hash_(wanted)]), "model", attack=4, mode=mode, specialise="always")
    assert [text.upper() for text in result.passwords] == [wanted.upper()] and "kernel" not in result.notices


def test_a_restore_does_the_rest_and_notices_another_model(with_steps):
    everything = printed(saved(random_model(0, numbers=30)), attack=4)
    hashes, session = write("hashes", map(md5, everything[::7])), Path("session")
    first = begin(hashes, "model", attack=4, mode="md5", session=session, use_potfile=True)
    assert len(first.passwords) < len(everything[::7])
    before = attack_of("model", attack=4).order
    assert restore(session).passwords == sorted(everything[::7])
    assert attack_of(saved(random_model(0, numbers=31)), attack=4).order != before


def test_a_window_travels_without_its_layout(with_steps):
    window = max(GrammarAttack(Grammar.of(random_model(0))).windows(0), key=lambda each: each.steps)
    box = range(window.start, window.stop), range(window.steps)
    wanted = list(next(window.candidates(*box)))
    copy = pickle.loads(pickle.dumps(window))
    assert "_blocks" not in vars(copy) and list(next(copy.candidates(*box))) == wanted


def test_the_stored_model_keeps_its_order():
    """If this fails, raise VERSION in attacks/grammar/attack.py, or a restore would skip candidates."""
    attack, digest = GrammarAttack(Grammar.of(read_model(STORED), size=1 << 14)), hashlib.sha256()
    for start in range(0, size := attack.keyspace(), size // 20):
        digest.update(b"".join(lines(attack, start, start + 20)))
    assert (attack.order, size, digest.hexdigest()[:16]) == (
        "grammar 1 71d669cd12424b59",
        500814727,
        "1f80fd7b1186b458",
    )


def test_the_default_model_begins_with_the_obvious():
    attack = GrammarAttack(default_grammar())
    first = b"".join(lines(attack, 0, 200_000)).split(b"\n")[:-1]
    assert len(first) == 200_000 and len(set(first)) > 0.95 * len(first)
    assert {b"123456", b"password"} <= set(first[:10])
    assert {b"Password1", b"Summer2026!", b"Welcome123", b"p@ssw0rd", b"1qaz@WSX", b"michael12"} <= set(first)
    assert attack.estimate(0, None) > 10**13
    assert default_grammar().fingerprint == attack.grammar.fingerprint  # from the cache


def test_a_few_finds_lead_to_their_like(tmp_path, monkeypatch):
    monkeypatch.setenv("KEYSIFT_CACHE", str(tmp_path / "cache"))
    base = read_model(STORED)
    found = dict.fromkeys(["Zorblax#2031", "Quuxville77!", "Zorblax77!", "Dragon#2031"], 1)
    first = b"".join(lines(GrammarAttack(Grammar.of(adapted(found, base), size=1 << 12)), 0, 3000)).split(b"\n")
    assert {b"Quuxville#2031", b"Dragon77!", b"Summer#2031", b"monkey"} <= set(first)
    assert adapted({}, base) is base
    assert not any(b"orblax" in path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())
