"""A user's recipe in jobs: its lines, every attack and back end, the potfile, a restore, a cluster and an audit."""

import hashlib
import hmac
import random
from pathlib import Path

import pytest
from running import begin, command, crack, md5, restore, write

import keysift
from keysift.attacks.words import words_batch
from keysift.compiler.ir import walk
from keysift.errors import InputError
from keysift.formats.recipes.custom import named_formats
from keysift.inputs.accounts.hashlist import load_hashes
from keysift.job import Job
from keysift.kernels.search import SearchSpec
from keysift.native.strings import Strings

RECIPE = "md5(md5(salt) . pass)"


def digest(password, salt):
    return md5(md5(salt).encode() + password)


def line(password, salt, mark="*"):
    return digest(password, salt) + mark + salt.decode()


@pytest.mark.parametrize("name", ["", "ann:"])
@pytest.mark.parametrize("mark", "*:")
@pytest.mark.parametrize("salt", [b"NaCl", b"", b"a*b", b"a:b", b"*", b"x y"])
def test_lines_with_a_salt(name, mark, salt):
    hashes = load_hashes(Job(write("hashes", [name + line(b"oak", salt, mark)]), recipe=RECIPE))
    record = hashes.sets[0].record(0)
    assert (record.digest.hex(), record.salt) == (digest(b"oak", salt), salt)
    assert hashes.canonical(0) == line(b"oak", salt, mark).encode()
    assert hashes.accounts(0) == [b"ann"] * bool(name)


def test_lines_without_a_salt():
    a, b, c, d = (md5(letter.encode()) for letter in "abcd")
    hashes = load_hashes(Job(write("hashes", [a + "*", b, f"ann:{c}*", d + "*salt"]), mode="4000", recipe="md5(pass)"))
    assert [hashes.canonical(target).decode() for target in range(len(hashes))] == [a + "*", b, c + "*"]
    assert [(each.line, "has no salt" in each.reason) for each in hashes.skipped] == [(4, True)]


def test_a_star_means_nothing_without_a_recipe():
    with pytest.raises(InputError):
        load_hashes(Job(write("hashes", [line(b"oak", b"NaCl")])))


def test_a_salt_in_a_column_or_in_hex():
    table = write("table.csv", ["username,password_hash,salt", f"ann,{digest(b'oak', b'NaCl')},NaCl"])
    listed = write("hashes", [digest(b"oak", b"NaCl") + "*" + b"NaCl".hex()])
    for job in (Job(table, recipe=RECIPE), Job(listed, recipe=RECIPE, hex_salt=True)):
        (targets,) = load_hashes(job).sets
        assert (targets.format.name, targets.record(0).salt) == ("recipe", b"NaCl")


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"format": 4000}, "needs a recipe"),
        ({"recipe": 5}, "must be a text"),
        ({"format": 0, "recipe": RECIPE}, "doesn't go with"),
        ({"recipe": "md5("}, "position 5"),
    ],
)
def test_what_does_not_go_together(options, reason):
    with pytest.raises(InputError, match=reason):
        keysift.crack([line(b"oak", b"s")], ["oak"], **options)


def test_the_work_on_salts_of_many_lengths_is_outside_the_loop():
    def rotations_in_loops(recipe):
        (format_,) = named_formats(None, recipe)
        spec = SearchSpec(format_, words_batch(Strings.of([b"oak"]), format_.password_rules).general)
        (program,), _ = spec.recipe(1)
        return sum(node.op == "rotl" for node in walk(program.body))  # the loop over steps has the only inlined code

    assert rotations_in_loops(RECIPE) == rotations_in_loops("md5(salt . pass)") > 0
    assert rotations_in_loops("hmac_md5(salt, pass)") == 2 * rotations_in_loops("md5(salt . pass)")


def test_the_whole_digest_is_compared_on_every_back_end(backend):
    near_miss = digest(b"elm", b"salt")[:-1] + "%x" % (int(digest(b"elm", b"salt")[-1], 16) ^ 1) + "*salt"
    hashes = write("hashes", [line(b"oak", b"NaCl"), line("föhre".encode(), b"s" * 70, ":"), near_miss])
    result = crack(hashes, write("words", ["elm", "oak", "föhre"]), recipe=RECIPE, backend=backend)
    assert result.passwords == ["föhre".encode(), b"oak"]


def test_the_potfile_serves_only_the_recipe_that_an_entry_fits():
    hashes = write("hashes", [line(b"oak", b"NaCl"), line(b"a:b", b"x:y", ":"), line(b"ash", b"NaCl")])
    options = ["--potfile-path", "pot", "-m", 4000, "--hash-recipe"]
    command(*options, RECIPE, "--backend", "cpu", hashes, write("words", ["oak", "a:b"]), status=1)
    entries = {line(b"oak", b"NaCl") + ":oak", line(b"a:b", b"x:y", ":") + ":$HEX[613a62]"}
    assert set(Path("pot").read_text().splitlines()) == entries
    assert set(command(*options, RECIPE, hashes, "--show", status=0).stdout.decode().splitlines()) == entries
    assert not command(*options, "md5(salt . pass)", hashes, "--show", status=0).stdout


def test_a_restore_knows_the_recipe():
    words = write("words", [f"w{n}" for n in range(60_000)] + ["oak"])
    hashes = write("hashes", [line(b"oak" * (1 + n), b"%d" % n) for n in range(100)])
    first = begin(hashes, words, recipe=RECIPE, session=Path("saved"))
    assert {*first.passwords, *restore(Path("saved")).passwords} == {b"oak"}


def test_the_python_api_and_an_audit():
    accounts = [f"ann:{line(b'password', b'NaCl')}"]
    assert [(each.format, each.mode) for each in keysift.identify(accounts, recipe=RECIPE)] == [("recipe", 4000)]
    found = keysift.crack(accounts, ["password"], recipe=RECIPE, backend="cpu", potfile=False).found
    assert [each.password for each in found] == [b"password"]
    keysift.audit(accounts, recipe=RECIPE, seconds=400, backend="cpu", potfile=False, report="report.csv")
    assert ",cracked," in Path("report.csv").read_text()


def test_the_example_of_hash_info():
    (event,) = command("--hash-info", "--json", "--hash-recipe", RECIPE, status=0).events
    assert (event["mode"], event["example"]) == (4000, line(b"keysift1", b"saltsalt"))


@pytest.mark.matrix
def test_the_benchmark():
    (event,) = command("-b", "--json", "--backend", "cpu", "-m", 4000, "--hash-recipe", RECIPE, status=0).events
    assert (event["format"], event["speed"] > 0) == ("recipe", True)


def repeated(password, salt):
    digits = password + salt
    for _ in range(150):
        digits = hashlib.md5(digits).hexdigest().upper().encode()
    return hashlib.sha1(salt + digits).hexdigest()


def wide(text):
    return text.decode().encode("utf-16-le")


KINDS = {
    "sha1(salt . md5_uc^150(pass . salt))": repeated,
    "md5(utf16le(pass) . pass . salt)": lambda p, s: md5(wide(p) + p + s),
    "trunc(sha1(salt . utf16le(upper(pass))), 22)": lambda p, s: hashlib.sha1(s + wide(p.upper())).hexdigest()[:22],
    "hmac_md5(salt, rev(pass) . hex(pass))": lambda p, s: hmac.digest(s, p[::-1] + p.hex().encode(), "md5").hex(),
}
ATTACKS = {
    "words": (["whole"], {}),
    "rules": (["stems"], {"rules": ("rules",)}),
    "mask": (["föh?l?d"], {"attack": 3}),
    "combination": (["stems", "ends"], {"attack": 1}),
    "hybrid": (["stems", "?d"], {"attack": 6}),
}


def cracks(recipe, attack, salts, **options):
    write("whole", ["elm", "föhr7"]), write("stems", ["elm", "föhr"]), write("ends", "67"), write("rules", [":", "$7"])
    hashes = write("hashes", [KINDS[recipe]("föhr7".encode(), salt) + "*" + salt.decode() for salt in salts])
    operands, of_attack = ATTACKS[attack]
    result = crack(hashes, *operands, recipe=recipe, **of_attack, **options)
    return result.passwords == ["föhr7".encode()] * len(salts) and "Not using" not in result.notices


@pytest.mark.parametrize(("recipe", "attack"), list(zip(KINDS, ["words", "mask"], strict=False)))
def test_a_slow_recipe_and_one_with_two_encodings(recipe, attack):
    assert cracks(recipe, attack, [b"NaCl"], specialise="always")


@pytest.mark.matrix
@pytest.mark.parametrize("attack", ATTACKS)
@pytest.mark.parametrize("recipe", KINDS)
def test_every_attack(recipe, attack, backend):
    rng = random.Random(recipe + attack)
    salts = rng.choice([[b"NaCl"], [b"NaCl", b"x" * 61]])
    assert cracks(recipe, attack, salts, backend=backend, specialise=rng.choice(["always", "never"]))
