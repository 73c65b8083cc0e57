import json
from pathlib import Path
from random import Random

import pytest
from passlib.hash import md5_crypt
from running import md5, write
from systems import is_private

import keysift
from keysift.attacks.charsets import parse_mask
from keysift.attacks.grammar.attack import GrammarAttack
from keysift.attacks.grammar.grammar import Grammar
from keysift.attacks.grammar.masks import CharacterChain
from keysift.attacks.grammar.training import slots_of, train
from keysift.attacks.output import lines
from keysift.cli.main import main
from keysift.errors import InputError
from keysift.inputs.candidates import models
from keysift.inputs.candidates.examples import ExampleReader
from keysift.inputs.candidates.models import read_model

STORED = Path(__file__).parent / "stored" / "version-1.model"
PASSWORDS = ["Summer2024!", "winter19", "a:b", "пароль1", "winter19"]


def first_of(model, count):
    return b"".join(lines(GrammarAttack(Grammar.of(model, size=1 << 12)), 0, count)).decode().split("\n")


def read(*paths, **options):
    warnings = []
    return ExampleReader(warnings.append, **options).read(paths).counts, "\n".join(warnings)


@pytest.mark.parametrize(
    ("password", "slots"),
    [
        ("Summer2024!", "C:Summer D:2024 S:!"),
        ("RedHOTChili", "C:Red U:HOT C:Chili"),
        ("P@ssw0rd1", "C:P@ssw0rd D:1"),
        ("x@y", "l:x S:@ l:y"),
        ("1qaz2wsx!", "K:1qaz2wsx S:!"),
        ("Ёлка_7", "C:Ёлка S:_ D:7"),
        ("A1", "C:A D:1"),
    ],
)
def test_slots(password, slots):
    assert " ".join(map(":".join, slots_of(password, {"password"}))) == slots


@pytest.mark.parametrize("seed", range(4))
def test_a_model_gives_all_that_it_was_trained_on(seed):
    random, parts = Random(seed), [*"aBß1 !İǆ密😀٣²\t", "oak", "ELM", "1qaz", "2024", "x" * 30]
    passwords = ["".join(random.choices(parts, k=random.choice((1, 1, 2, 3, 8)))) for _ in range(60)]
    assert set(passwords) <= set(first_of(train(dict.fromkeys(passwords, 1)), 5000))


def test_a_model_recombines_and_invents():
    names = [a + b + c for a in ("ka", "ma", "ta", "ri") for b in ("ri", "na", "ko") for c in ("na", "ko", "ri")]
    passwords = dict.fromkeys([f"{name}{number % 3}7" for number, name in enumerate(names[1:])], 1)
    first = first_of(train(passwords | {"Oak99!": 9}), 30_000)
    assert first.index("Oak99!") < first.index(f"{names[1]}27") < first.index(f"{names[0]}17")
    assert {"Oak17!", "oak4"} <= set(first)


def test_a_least_length_is_learned():
    passwords = {f"{'abcdefgh'[:n]}{'12345678'[: 10 - n]}": 50 for n in range(2, 9)}
    first = [text for text in first_of(train(passwords), 14) if text]
    assert {len(text) for text in first[:7]} == {10} and sum(len(text) < 10 for text in first) < 7


def test_lists_and_potfiles_give_the_same():
    spelled = [f"$HEX[{text.encode().hex()}]" if ":" in text else text for text in PASSWORDS]
    write("list", [*PASSWORDS, ""])
    write("hashcat", (f"{md5(b'%d' % n)}{':salt' * (n % 2)}:{text}" for n, text in enumerate(spelled)))
    write("john", (f"{md5_crypt.using(salt='s').hash(text)}:{text}" for text in PASSWORDS))
    Path("wide").write_text("\r\n".join(PASSWORDS), "utf-16")
    assert (
        read("list")
        == read("hashcat")
        == read("john")
        == read("wide")
        == ({p: PASSWORDS.count(p) for p in PASSWORDS}, "")
    )


def test_what_is_left_out_is_told():
    counts, said = read(write("list", [b"ok", b"caf\xe9", b"x" * 300]))
    assert counts == {"ok": 1} and "not UTF-8" in said and "over 256 bytes" in said
    assert "café" in read("list", encoding="latin-1")[0]
    counts, said = read(
        write("pot", [f"{md5(b'a')}:$HEX[636166e9]", "e52cac67419a9a22:PASSWOR", "cut"]), encoding="cp1252"
    )
    assert counts == {"café": 1} and "LM" in said and "no ':'" in said


@pytest.mark.parametrize("line", [md5(b"a"), f"ann:{md5(b'a')}", f"ann:500:{md5(b'a')}:{md5(b'b')}:::"])
def test_hashes_are_not_taken_for_passwords(line):
    with pytest.raises(InputError, match="seems to hold hashes"):
        read(write("hashes", [line]))
    assert read("hashes", kind="passwords")[0] == {line: 1}


def test_the_command_and_the_function_write_the_same_private_file(capsys):
    assert main(["train", "-o", "one", write("list", PASSWORDS)]) == 0
    assert "5 (4 distinct)" in capsys.readouterr().err
    assert keysift.train(PASSWORDS, "two") == keysift.TrainResult(5, 4, 0, ())
    assert Path("one").read_bytes() == Path("two").read_bytes()
    assert is_private("one")
    result = keysift.crack([md5(b"Winter2024!")], grammar="two", format="md5", backend="cpu", potfile=False)
    assert [found.password for found in result.found] == [b"Winter2024!"]
    with pytest.raises(InputError, match="grammar goes with no"):
        keysift.crack([md5(b"a")], ["a"], grammar=True)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("train list", "needs -o"),
        ("train -o list list", "is no model"),
        ("train -o . list", "ordinary file"),
        ("train -o none/model list", "no folder"),
        ("train -o model empty", "no passwords"),
        ("train -o model absent", "absent"),
        ("--stdout -a4 list", "not a model"),
        ("--stdout -a4 absent", "absent"),
        ("--stdout -a4 list list", "needs one model"),
    ],
)
def test_refusals(capsys, words, message):
    write("list", PASSWORDS), write("empty", [""])
    assert main(words.split()) == 255 and message in capsys.readouterr().err
    assert not Path("model").exists() and Path("list").read_text("utf-8").split() == PASSWORDS


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"keysift_model": 2}, "version 2"),
        ({"keysift_model": "1"}, "no version"),
        ({"words": ["secret"]}, "lacks the table 'words'"),
        *(({"words": {"secret": weight}}, "not a whole number") for weight in (0, -1, 1.5, True, None)),
        ({"words": {"secret": 1 << 61}}, "add up"),
        ({"words": {"secret" * 50: 1}}, "256 bytes"),
        ({"words": {"secret\ud800": 1}}, "damaged"),
        ({"structures": {"l" * 13: 1}}, "doesn't belong"),
        ({"digits": {"secret": 1}}, "doesn't belong"),
    ],
)
def test_a_bad_model_is_refused(change, message):
    Path("model").write_text(json.dumps(json.loads(STORED.read_bytes()) | change))
    with pytest.raises(InputError, match=message) as error:
        read_model("model")
    assert "secret" not in str(error.value)


def test_a_cut_or_huge_model_is_refused(monkeypatch):
    Path("model").write_bytes(STORED.read_bytes()[:300])
    with pytest.raises(InputError, match="cut short"):
        read_model("model")
    monkeypatch.setattr(models, "LARGEST", 299)
    with pytest.raises(InputError, match="limit for a model"):
        read_model("model")


@pytest.mark.parametrize("name", ["structures", "words", "walks", "digits", "symbols", "passwords", "lengths"])
@pytest.mark.parametrize("table", [{}, {"": 1}])
def test_a_table_may_be_empty(name, table):
    model = read_model(str(STORED))
    if name != "structures" or not table:
        first = first_of(type(model)(**model.by_name() | {name: table}), 50)
        assert len(first) == (1 if name == "structures" else 51)


def test_masks_and_their_characters_are_ordered_by_the_model():
    chain = CharacterChain(train({"Zulu77": 30, "Zola78": 20, "quiz": 5}))
    mask = parse_mask("?u?l?l?l?d?d")
    ordered = chain.likeliest_first(mask)
    assert [position[0] for position in (*ordered[:2], ordered[4])] == [b"Z", b"u", b"7"]
    assert list(map(sorted, ordered)) == list(map(sorted, mask))
    masks = [parse_mask(text) for text in ("?a?a?a?a?a?a", "?s?s?s?s?s?s?s?s?s", "?u?l?l?l?d?d")]
    assert chain.best_first(masks) == [masks[2], masks[0], masks[1]]
    assert 1 > chain.chance(masks[0]) > chain.chance(masks[2]) > 0.01
