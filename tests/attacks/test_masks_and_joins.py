import hashlib
import itertools
import string
from pathlib import Path
from random import Random

import pytest
from passlib.hash import des_crypt, lmhash, md5_crypt, nthash
from running import crack, md5, write, write_words
from spelling import attack_of, batched, printed, spelled

from keysift.attacks import indexed_words
from keysift.attacks.sorted_affixes import LongAffixGenerator, SortedAffixGenerator
from keysift.attacks.space import Axis
from keysift.errors import InputError
from keysift.formats.registry import built_in
from keysift.inputs.candidates.attack import load_attack
from keysift.job import Job
from keysift.native.packing import PasswordRules

DIGITS, LOWER = string.digits, string.ascii_lowercase
INTAKES = [
    PasswordRules(),
    PasswordRules(utf16=True),
    PasswordRules(shortest=8, longest=63, by_length=False),
    PasswordRules(longest=7),
]


def product(*positions):
    """The leftmost varies fastest."""
    return ["".join(letters[::-1]).encode() for letters in itertools.product(*positions[::-1])]


def test_plain_order():
    wanted = product(LOWER, "?", DIGITS, "xé", DIGITS, DIGITS)
    assert printed("?l???d?2?d?d", attack=3, markov=False, charsets=("x", "?1éx")) == wanted


def test_likelier_characters_come_first():
    ordered = printed("?l?d", attack=3)
    assert ordered[:2] == [b"e1", b"a1"] and sorted(ordered) == sorted(product(LOWER, DIGITS))
    assert attack_of("?l?d", attack=3).order != attack_of("?l?d", attack=3, markov=False).order


def test_hex_charsets_and_charset_files():
    assert printed("43?1", attack=3, markov=False, charsets=("41ff",), hex_charset=True) == [b"CA", b"C\xff"]
    assert printed("?1", attack=3, markov=False, charsets=(write("a.hcchr", ["äb?d"]),)) == product("äb" + DIGITS)


def test_increment():
    options = {"attack": 3, "markov": False, "increment": True}
    assert printed("a?dc", **options) == [b"a", *product("a", DIGITS), *product("a", DIGITS, "c")]
    assert printed("abcd", increment_min=2, increment_max=3, **options) == [b"ab", b"abc"]
    assert printed("ab", increment_min=0, increment_max=9, **options) == [b"", b"a", b"ab"]


def test_a_mask_file_goes_on_after_a_bad_line():
    Path("in").mkdir()
    write("in/set.hcchr", ["pq"])
    write("in/m.hcmask", ["# note", "", "ab,?1c,?2", "?x", "\\#\\,\\\\", "1,2,3,4,5,6,7,8,9,0", "set.hcchr,?1", "?1"])
    warnings = []
    attack, files = load_attack(Job("", ("m.hcmask",), attack=3, markov=False), "in", warnings.append)
    assert spelled(attack) == [b"a", b"b", b"c", b"#,\\", b"p", b"q"]
    assert [warning.split(":")[0] for warning in warnings] == [f"{files[0]}, line {n}" for n in (4, 6, 8)]
    assert [Path(file).name for file in files] == ["m.hcmask", "set.hcchr"]


def test_a_keyspace_past_64_bits():
    size = attack_of("?d" * 30, attack=3).keyspace()
    assert size > 2**64
    result = crack(md5(b"9" * 30), "?d" * 30, attack=3, mode="0", markov=False, skip=size - 3)
    assert result.passwords == [b"9" * 30]
    window = next(attack_of("?d" * 30, write("words", ["w"]), attack=7, markov=False).windows(0))
    (batch,) = window.batches(range(1), range(10**30 - 5, 10**30), PasswordRules(), 1 << 16)
    assert batch.recall(Axis(0, 5).offsets, Axis(0, 5).offsets * 0).item(4) == b"9" * 30 + b"w"


def test_joins():
    left, right = write("left", ["a", "bb", "x" * 256]), write("right", ["1", "", "two"])
    assert printed(left, right, attack=1) == [b"a1", b"a", b"atwo", b"bb1", b"bb", b"bbtwo", b"x" * 256]
    assert printed(left, right, attack=1, rule_left="<1 u", rule_right=">1 $!") == [b"A1!", b"Atwo!"]
    assert printed(right, "+-", attack=6, increment=True) == [b"1+", b"+", b"two+", b"1+-", b"+-", b"two+-"]
    assert printed(write("m.hcmask", ["p", "q"]), right, attack=7, rule_right=">2 c") == [b"pTwo", b"qTwo"]


@pytest.mark.parametrize("smallest", [1, 200, indexed_words.SMALLEST_CHUNK])
def test_a_second_list_in_several_chunks_on_disk(monkeypatch, smallest):
    monkeypatch.setattr(indexed_words, "IN_MEMORY", 1)
    monkeypatch.setattr(indexed_words, "SMALLEST_CHUNK", smallest)
    Path("right").mkdir()
    for name in "123456":
        write(f"right/{name}", [name, name * 2])
    wanted = [(word + name * n).encode() for word in "ab" for name in "123456" for n in (1, 2)]
    attack = attack_of(write("left", "ab"), "right", attack=1)
    assert spelled(attack) == wanted
    assert batched(attack, PasswordRules()) == (list(enumerate(wanted)), 0)


def test_a_second_list_of_everyday_size_is_met_in_one_batch():
    right = write("right", [f"{n:09}" for n in range(60_000)])
    window = next(attack_of(write("left", "ab"), right, attack=1).windows(0))
    (batch,) = window.batches(range(2), range(60_000), PasswordRules(), 1 << 28)
    assert batch.items * batch.steps == 120_000


def mixed_words(name, count):
    random, parts = Random(count), [b"a", b"b", b"cde", b"fgh", "é".encode(), b"\xc3", b"\xa9"]
    words = [b"".join(random.choices(parts, k=random.randrange(5))) for _ in range(count)]
    return write_words(name, [*words, b"l" * 60, b"m" * 200, b"n" * 255, b"o" * 300])


ATTACKS = {
    "words": lambda: ((mixed_words("many", 60),), {}),
    "rules": lambda: ((mixed_words("many", 60),), {"rules": (write("r", [":", "r", "d", "@a", "$é", "p9", "["]),)}),
    "many by few": lambda: ((mixed_words("many", 60), mixed_words("few", 9)), {"attack": 1}),
    "few by many": lambda: ((mixed_words("few", 9), mixed_words("many", 60)), {"attack": 1}),
    "small mask": lambda: ((mixed_words("many", 60), "?1"), {"attack": 6, "charsets": ("xé",)}),
    "large mask": lambda: (("?d?d?1", mixed_words("few", 9)), {"attack": 7, "charsets": ("xy",)}),
    "bytes": lambda: ((mixed_words("few", 9), "?1"), {"attack": 6, "charsets": ("41a9",), "hex_charset": True}),
    "mask": lambda: (("?1?1?1?d?d?d",), {"attack": 3, "charsets": ("x€",)}),
}


@pytest.mark.parametrize("slow", [False, True])
@pytest.mark.parametrize("password_rules", INTAKES)
@pytest.mark.parametrize("name", ATTACKS)
def test_batches_hold_or_reject_every_candidate_once(name, password_rules, slow):
    operands, options = ATTACKS[name]()
    everything = spelled(attack := attack_of(*operands, **options))
    wanted = [
        (number, text)
        for number, text in enumerate(everything)
        if text is not None
        and password_rules.shortest <= len(text) <= password_rules.longest
        and (not password_rules.utf16 or text.decode(errors="ignore").encode() == text)
    ]
    assert batched(attack, password_rules, slow=slow) == (wanted, len(everything) - len(wanted))


@pytest.mark.parametrize("password_rules", [*INTAKES, PasswordRules(longest=14), PasswordRules(utf16=True, shortest=8)])
@pytest.mark.parametrize("length", [0, 5, 7, 13, 40, 60, 255])
def test_rehearsals_suit_the_format(password_rules, length):
    words = write("words", ["w" * length] * 3)
    for operands, attack in [((words, write("tails", ["", "x"])), 1), (("?d", words), 7), (("?d" * (length % 9),), 3)]:
        window = next(attack_of(*operands, attack=attack).windows(0))
        for batch in window.batches(range(window.stop), range(window.steps), password_rules, 1 << 20):
            for generator in (batch.general, batch.special) if batch.items else ():
                self_test_batch = generator.self_test_batch(4, password_rules)
                items = Axis(0, self_test_batch.items).offsets
                lengths = self_test_batch.recall(items, items * 0).lengths
                assert len(items) >= 4 and lengths.max() <= password_rules.longest
                assert lengths.min() >= password_rules.shortest or generator != batch.general


@pytest.mark.parametrize("name", ["rules", "few by many", "large mask", "mask", "increment"])
def test_slices_cover_the_keyspace_once(name):
    increment = (write("words", "abcde"), "?d?d"), {"attack": 6, "increment": True}
    operands, options = ATTACKS[name]() if name in ATTACKS else increment
    size = attack_of(*operands, **options).keyspace()
    cuts = [0, 1, size // 3, size // 2, size - 1, size]
    slices = [printed(*operands, skip=start, stop=stop, **options) for start, stop in itertools.pairwise(cuts)]
    assert list(itertools.chain(*slices)) == printed(*operands, **options)


@pytest.mark.parametrize("specialise", ["never", "always"])
@pytest.mark.parametrize(("mode", "digest"), [("0", md5), ("1000", lambda word: nthash.hash(word.decode()))])
def test_kernels_find_masks_and_joins(mode, digest, specialise):
    few, many = ["", "ключ", "a" * 70], [str(n) for n in range(40)]
    write("few", few), write("many", many)
    for attack, operands, wanted in [
        (3, ("?d€?d?d?d?d",), product(DIGITS, "€", *[DIGITS] * 4)[::97]),
        (1, ("few", "many"), product(few, many)),
        (6, ("many", "?d"), product(many, DIGITS)),
        (7, ("?d?l", "few"), product(DIGITS, LOWER, few)),
    ]:
        hashes = write("hashes", map(digest, wanted))
        result = crack(hashes, *operands, attack=attack, mode=mode, specialise=specialise)
        assert (result.passwords, result.notices) == (sorted(set(wanted)), "")


def test_kernels_join_every_pair_of_lengths(backend):
    left, right = ([text[:n].encode() for n in range(most + 1)] for text, most in ((LOWER * 3, 60), (DIGITS * 2, 20)))
    for first, second in ((left, right), (right, left))[: 1 + (backend != "opencl")]:
        wanted = sorted(a + b for a in first for b in second)
        operands = write("hashes", map(md5, wanted)), write("first", first), write("second", second)
        result = crack(*operands, attack=1, mode="0", backend=backend, specialise="always")
        assert (result.passwords, result.notices) == (wanted, "")


@pytest.mark.parametrize(
    ("mode", "line"),
    [
        ("10", lambda word: md5(word + b"pepper7") + ":pepper7"),
        pytest.param("120", lambda word: hashlib.sha1(b"abc" + word).hexdigest() + ":abc", marks=pytest.mark.matrix),
        pytest.param("1000", lambda word: nthash.hash(word.decode()), marks=pytest.mark.matrix),
    ],
)
def test_kernels_put_a_mask_on_either_side_of_words_of_every_length(request, backend, mode, line):
    if backend != "cpu" and not request.config.getoption("--matrix"):
        pytest.skip("slow to compile; --matrix runs it")
    words = [(LOWER * 3)[:n] for n in range(60 if request.config.getoption("--matrix") else 30)]
    write("words", words)
    for attack, operands, parts in ((6, ("words", "?d?d"), (words, ["42"])), (7, ("?d?d", "words"), (["42"], words))):
        wanted = sorted(product(*parts))
        options = {"attack": attack, "mode": mode, "backend": backend, "specialise": "always"}
        result = crack(write("hashes", map(line, wanted)), *operands, **options)
        assert (result.passwords, result.notices) == (wanted, "")


LONG_JOINS = [
    pytest.param("1000", lambda word: nthash.hash(word.decode()), 66, id="ntlm"),
    pytest.param("20", lambda word: md5(b"s" * 32 + word) + ":" + "s" * 32, 130, id="salt first"),
    pytest.param("0", md5, 130, id="md5", marks=pytest.mark.matrix),
    pytest.param("110", lambda word: hashlib.sha1(word + b"abc").hexdigest() + ":abc", 130, marks=pytest.mark.matrix),
    pytest.param("1400", lambda word: hashlib.sha256(word).hexdigest(), 130, marks=pytest.mark.matrix),
    pytest.param("1700", lambda word: hashlib.sha512(word).hexdigest(), 130, marks=pytest.mark.matrix),
]


@pytest.mark.parametrize(("mode", "line", "longest"), LONG_JOINS)
@pytest.mark.parametrize("ends", ["?d?d?d", "list"])
def test_kernels_join_words_of_several_blocks(request, backend, mode, line, longest, ends):
    """A large mask fills the lanes, with the words as steps. With a short list it is the other way round."""
    if (backend != "cpu" or (mode, ends) == ("20", "list")) and not request.config.getoption("--matrix"):
        pytest.skip("slow to compile; --matrix runs it")
    words = [(LOWER * 5)[:n] for n in [3, *range(longest // 3, longest + 1)]]
    tails = ["", "1", "4567", DIGITS * 7] if ends == "list" else ["042", "999"]
    write("words", words), write("list", tails)
    for attack, order in ((6, 1), (7, -1)):
        wanted = sorted(product(*(words, tails)[::order]))
        options = {"attack": 1 if ends == "list" else attack, "mode": mode, "backend": backend, "specialise": "always"}
        result = crack(write("hashes", map(line, wanted)), *("words", ends)[::order], **options)
        assert (result.passwords, result.notices) == (wanted, "")


def test_joins_for_a_format_that_also_tries_a_passwords_start():
    """Two candidates of the self-test then share a digest."""
    words = write("words", ["keysift", *(f"word{n}" for n in range(20))])
    result = crack(built_in().get("office97").example.decode(), words, "?d", attack=6, specialise="never")
    assert (result.passwords, result.notices) == ([b"keysift1"], "")


@pytest.mark.parametrize("length", [20, 30, 40, 70])
def test_a_lone_hash_is_found_in_each_loop_for_long_joins(length):
    words = write("words", ["x" * n for n in (20, 30, 40, 70, 71)])
    password = "x" * length + "731"
    result = crack(nthash.hash(password), words, "?d?d?d", attack=6, mode="1000", specialise="always")
    assert (result.passwords, result.notices) == ([password.encode()], "")


@pytest.mark.parametrize(
    ("short", "wanted"),
    [
        (100, [(SortedAffixGenerator, 100)]),
        (90, [(SortedAffixGenerator, 90), (LongAffixGenerator, 10)]),  # a few long words don't slow the others
        (10, [(LongAffixGenerator, 100)]),  # a few short ones get no batch of their own
    ],
)
def test_which_kernels_join_words_of_each_length(short, wanted):
    words = write("words", ["w" * 8] * short + ["w" * 70] * (100 - short))
    window = next(attack_of(words, write("tails", ["1", "22"]), attack=1).windows(0))
    batches = window.batches(range(100), range(2), PasswordRules(), 1 << 20)
    assert [(type(batch.special), batch.items) for batch in batches] == wanted


@pytest.mark.parametrize(
    ("name", "handler"),
    [("lm", lmhash), ("descrypt", des_crypt.using(salt="ab")), ("md5crypt", md5_crypt.using(salt="ab"))],
    ids=["lm", "descrypt", "md5crypt"],
)
@pytest.mark.matrix
def test_bitsliced_and_slow_formats(name, handler):
    write("words", ["AB", "CDEFG", "x" * 300]), write("more", ["", "1", "22"]), write("rules", ["r", "@E", "d"])
    for wanted, operands, options in [
        ([b"ABAB", b"CDFG", b"GFEDC"], ("words",), {"rules": ("rules",)}),
        ([b"AB", b"CDEFG22"], ("words", "more"), {"attack": 1}),
        ([b"07AB", b"99CDEFG"], ("?d?d", "words"), {"attack": 7}),
    ]:
        result = crack(write("hashes", map(handler.hash, wanted)), *operands, mode=name, **options)
        assert result.passwords == wanted


@pytest.mark.parametrize(
    ("operands", "options", "message"),
    [
        ((), {"attack": 3}, "needs a mask"),
        (("words",), {"attack": 1}, "two wordlists"),
        (("words",), {"attack": 2}, "no such attack"),
        (("?d",), {"attack": 3, "rule_left": "u"}, "-j has no use in -a 3"),
        (("words",), {"rule_right": "u"}, "-k has no use"),
        (("words",), {"increment": True}, "--increment has no use"),
        (("?d",), {"attack": 3, "increment_max": 3}, "needs --increment"),
        (("?d",), {"attack": 3, "increment": True, "increment_min": 3}, "no mask has more than 1"),
        (("?d?",), {"attack": 3}, "ends in '\\?'"),
        (("?1",), {"attack": 3}, "define it with -1"),
        (("4g",), {"attack": 3, "hex_charset": True}, "pairs of hex digits"),
        (("lost.hcmask",), {"attack": 3}, "lost.hcmask"),
        (("?1",), {"attack": 3, "charsets": ("lost.hcchr",)}, "lost.hcchr"),
        (("-", "?d?d"), {"attack": 6, "increment": True}, "pipe"),
        (("-", "-"), {"attack": 1}, "only once"),
    ],
)
def test_nonsense_is_refused_by_name(operands, options, message):
    write("words", ["a"])
    with pytest.raises(InputError, match=message):
        attack_of(*operands, **options)


def test_a_code_page_that_partly_reads_as_utf8_gets_a_warning():
    warnings = []
    for charset in ("ДЕЁЖ".encode("cp1251"), "ДЕЖ".encode("cp1251"), "ДЕЁЖ".encode()):
        load_attack(Job("", ("?1", "?1?1"), attack=3, charsets=(write("a.hcchr", [charset]),)), "", warnings.append)
    assert len(warnings) == 1 and "c5a8" in warnings[0]


@pytest.mark.parametrize("fixed", [0, 3, 13, 23, 24, 25, 52])
def test_the_general_kernel_takes_masks_on_both_sides_of_what_fits_in_registers(fixed):
    wanted = sorted(word[:2] + b"x" * fixed + word[2:] for word in product(DIGITS, DIGITS, DIGITS)[::37])
    hashes = write("hashes", [*(nthash.hash(word) for word in wanted), "0" * 32])
    result = crack(hashes, f"?d?d{'x' * fixed}?d", attack=3, mode="1000", specialise="never")
    assert (result.passwords, result.done.tested) == (wanted, 1000)
