import hashlib
from random import Random

import pytest
import rule_model as model
from compiling import interpreted
from passlib.hash import nthash
from running import crack, md5, write, write_words
from spelling import attack_of, batched, printed, spelled

from keysift.attacks.password_buffer import LongPassword, ShortPassword
from keysift.attacks.rules.grouping import RuleBlock
from keysift.attacks.rules.utf16 import of_any_text
from keysift.compiler import Buffer, Bytes, param
from keysift.errors import InputError
from keysift.events import Found
from keysift.native.packing import PasswordRules

ANY = b"aAzZeE@[`{ 1-\0\x7f\x80\xc1\xe1\xff"
ASCII = b"aAzZeE@[`{ 1-~"


def files(words, rules):
    return write_words("words", words), (write("rules", map(model.text, rules)),)


def test_the_host_agrees_with_the_model():
    random = Random(1)
    words = model.random_words(random, [*range(40), 63, 64, 85, 127, 128, *range(250, 257)], ANY)
    words.append(bytes(range(127)))
    rules = model.random_rules(random, 2500, ANY, model.ALL) + model.random_rules(random, 300, ANY, model.RARE)
    wordlist, rule_files = files(words, rules)
    assert spelled(attack_of(wordlist, rules=rule_files)) == [model.apply(w, rule) for w in words for rule in rules]


@pytest.mark.parametrize("specialise", ["never", "always"])
def test_kernels_agree_with_the_model(backend, specialise):
    if backend == "opencl" and specialise == "never":
        pytest.skip("the other case has the general kernels too, and they are slow to compile")
    random = Random(2)
    words = model.random_words(random, [0, 1, 2, 3, 4, 5, 7, 8, 8, 8, 9, 12, 13, 16, 18, 27, 28, 127, 254, 256], ANY)
    rules = model.random_rules(random, 700, ANY)
    wordlist, rule_files = files([*words, b"x" * 257], rules)
    wanted = sorted({model.apply(word, rule) for word in words for rule in rules})
    hashes = write("hashes", [*map(md5, wanted), "0" * 32])
    result = crack(hashes, wordlist, rules=rule_files, mode="0", backend=backend, specialise=specialise)
    assert (result.passwords, result.notices) == (wanted, "")
    assert (result.done.tested, result.done.rejected) == (len(words) * len(rules), len(rules))


@pytest.mark.parametrize("mode", ["0", pytest.param("1000", marks=pytest.mark.matrix)])
def test_rare_functions_in_a_kernel(request, backend, mode):
    if backend == "opencl" and not request.config.getoption("--matrix"):
        pytest.skip("slow to compile; --matrix runs it")
    random = Random(5)
    words = [*model.random_words(random, [0, 1, 3, 6, 8, 20, 127, 128, 255], ASCII), bytes(range(32, 127))]
    rules = model.random_rules(random, 200, ASCII, [*model.RARE, *"$r]"])
    wordlist, rule_files = files(words, rules)
    wanted = sorted(
        word for word in {model.apply(w, rule) for w in words for rule in rules} if mode == "0" or utf8(word)
    )
    lines = map(md5, wanted) if mode == "0" else (nthash.hash(word.decode()) for word in wanted)
    result = crack(write("hashes", [*lines, "0" * 32]), wordlist, rules=rule_files, mode=mode, backend=backend)
    assert (result.passwords, result.notices) == (wanted, "")


@pytest.mark.parametrize(("few_steps", "together"), [(0, False), (1e-3, False), (1, True), (200, True)])
def test_a_card_gets_a_small_job_in_one_batch(few_steps, together):
    random = Random(6)
    words, rules = model.random_words(random, [2, 7, 11, 17, 40], ASCII), model.random_rules(random, 200, ASCII)
    wordlist, rule_files = files(words, rules)
    attack = attack_of(wordlist, rules=rule_files)
    batches = next(attack.windows(0)).batches(range(5), range(200), PasswordRules(), 1 << 20, few_steps=few_steps)
    assert (len(list(batches)) == 1) == together
    wanted = [model.apply(word, rule) for word in words for rule in rules]
    assert batched(attack, PasswordRules(), 1 << 20, few_steps=few_steps) == (list(enumerate(wanted)), 0)


@pytest.mark.parametrize(
    ("lengths", "wanted"),
    [
        ([60] * 50, [(50, 256, False), (50, 256, True)]),  # the slower kernel gets only the rules that need it
        ([30] * 50, [(50, 55, False), (50, 55, True), (50, 256, False), (50, 256, True)]),
        ([6] * 50, [(50, 16, False), (50, 27, True), (50, 256, True)]),  # long results share one batch
        ([6, 11] + [60] * 50, [(52, 256, False), (52, 256, True)]),  # a few short words need no kernel of their own
        ([6] * 50 + [17, 30], [(50, 16, False), (50, 27, True), (50, 256, True), (2, 256, True)]),
    ],
)
def test_which_kernels_a_card_uses_for_words_of_each_length(monkeypatch, lengths, wanted):
    monkeypatch.setattr("keysift.attacks.rules.attack.WORDS_PER_BATCH", 40)
    words, purge, multiply = model.random_words(Random(7), lengths, ASCII), ("@", [b"a"]), ("p", [5])
    rules = [[("l", [])], [purge], [multiply], [multiply, purge]]
    wordlist, rule_files = files(words, rules)
    attack = attack_of(wordlist, rules=rule_files)
    batches = next(attack.windows(0)).batches(range(len(words)), range(4), PasswordRules(), 1 << 20, few_steps=1)
    assert [(batch.items, batch.special.size, batch.special.uneven) for batch in batches] == wanted
    candidates = [model.apply(word, rule) for word in words for rule in rules]
    assert batched(attack, PasswordRules(), 1 << 20, few_steps=1) == (list(enumerate(candidates)), 0)


@pytest.fixture
def grouped_for_a_card(monkeypatch):
    """Any device gets its rules sorted and grouped as a card does in a large job."""
    groups = RuleBlock._groups
    monkeypatch.setattr(
        RuleBlock, "_groups", lambda block, longest, text, *_: groups(block, longest, text, False, True)
    )


def test_rules_that_begin_alike_keep_their_own_results_and_origins(backend, grouped_for_a_card):
    """With one lane, a CPU's kernel too keeps the first function's result."""
    firsts, seconds = ["c", "$1", "r", ":", "]"], ["", "$2", "^x", "u", "sa@ d"]
    texts = [f"{first} {second}".strip() for second in seconds for first in firsts]
    words, rules = write("words", ["banana", "Kiwi", "pomegranate"]), (write("rules", texts),)
    candidates = printed(words, rules=rules)
    hashes = write("hashes", [*map(md5, candidates), "0" * 32])
    result = crack(hashes, words, rules=rules, mode="0", backend=backend, specialise="always", vector_width=1)
    assert result.passwords == sorted(set(candidates))
    for found in result.of(Found):
        assert candidates[found.origin.number] == found.password
        assert texts[found.origin.number % len(texts)].encode() == found.origin.rule


@pytest.mark.parametrize("mode", ["1000", pytest.param("0", marks=pytest.mark.matrix)])
def test_a_cards_kernel_for_phrases_agrees_with_the_model(request, backend, monkeypatch, grouped_for_a_card, mode):
    if backend == "opencl" and not request.config.getoption("--matrix"):
        pytest.skip("slow to compile; --matrix runs it")
    monkeypatch.setattr("keysift.attacks.rules.attack.WORDS_PER_BATCH", 1)
    random = Random(8)
    words, rules = model.random_words(random, range(19, 49), ASCII), model.random_rules(random, 400, ASCII)
    wordlist, rule_files = files(words, rules)
    wanted = sorted(filter(bytes.isascii, {model.apply(word, rule) for word in words for rule in rules}))
    lines = map(md5, wanted) if mode == "0" else (nthash.hash(word.decode()) for word in wanted if b"\0" not in word)
    hashes = write("hashes", [*lines, "0" * 32])
    result = crack(hashes, wordlist, rules=rule_files, mode=mode, backend=backend, specialise="always")
    assert (result.passwords, result.notices) == ([word for word in wanted if mode == "0" or b"\0" not in word], "")


def utf8(candidate):
    return candidate.decode(errors="ignore").encode() == candidate


def test_utf16_misses_no_result_that_is_text():
    random = Random(3)
    words = [*model.random_words(random, [0, 2, 6, 8, 12, 16, 27, 28, 200], ASCII), "ключ".encode(), b"\xe9t\xe9"]
    words += [b"aAb", b"qAAb", b"xHAAb"]  # shifted, these make characters of two, three and four bytes
    rules = model.random_rules(random, 200, ASCII) + [[("L", [i]) for i in range(n)] for n in (1, 2, 3, 4)]
    wordlist, rule_files = files(words, rules)
    wanted = sorted(filter(utf8, {model.apply(word, rule) for word in words for rule in rules}))
    hashes = write("hashes", [*(nthash.hash(word.decode()) for word in wanted if b"\0" not in word), "0" * 32])
    result = crack(hashes, wordlist, rules=rule_files, mode="1000", specialise="always")
    assert (result.passwords, result.notices) == ([word for word in wanted if b"\0" not in word], "")
    assert result.done.tested + result.done.rejected == len(words) * len(rules)


@pytest.mark.parametrize("specialise", ["never", "always"])
def test_under_many_rules_the_device_takes_any_text(request, backend, monkeypatch, specialise):
    if backend == "opencl" and not request.config.getoption("--matrix"):
        pytest.skip("slow to compile; --matrix runs it")
    monkeypatch.setattr("keysift.attacks.rules.attack.WORDS_PER_BATCH", 1)
    random, texts = Random(4), ["ключ", "Straße1", "a😀b", "é" * 100, "plain", "я" * 11, "密码" * 4, "ж" * 23 + "12"]
    words = [*map(str.encode, texts), b"\xe9t\xe9"]
    rules = model.random_rules(random, 1000, ASCII + b"\xc3\xa9", model.ALL)
    wordlist, rule_files = files(words, rules)
    results = {model.apply(word, rule) for word in words[:-1] for rule in rules}
    wanted = {word.decode("utf-8" if utf8(word) else "latin-1") for word in results if b"\0" not in word}
    wanted = {word for word in wanted if len(word.encode()) <= 256}
    hashes = write("hashes", [*map(nthash.hash, wanted), "0" * 32])
    result = crack(hashes, wordlist, rules=rule_files, mode="1000", backend=backend, specialise=specialise)
    assert (result.passwords, result.notices) == (sorted(word.encode() for word in wanted), "")
    assert result.done.rejected == sum(not utf8(model.apply(words[-1], rule)) for rule in rules)


@pytest.mark.parametrize("size", [27, 55, 256])
def test_kernels_decode_text_as_python_does(size):
    def decoded():
        password, text = LongPassword() if size == 256 else ShortPassword(size), Buffer("text")
        password.rewrite(param("length"), text.__getitem__)
        result = of_any_text(password)
        return Bytes.of_words([result.length, *result.words(30)])

    right = [
        chr(point).encode() for point in (0, 0x41, 0x7F, 0x80, 0x7FF, 0x800, 0xD7FF, 0xE000, 0xFFFF, 0x10000, 0x10FFFF)
    ]
    wrong = "80 bf c080 c1bf c2 c241 e09fbf e282 eda080 edbfbf f08fbfbf f09f98 f09f4180 f4908080 f8888080 ff".split()  # noqa: SIM905
    random, cases = Random(size), [b"", b"x" * 27, "é".encode() * 13 + b"x", b"\xe9" * 27]
    cases += [b"".join(random.choices(right, k=random.randrange(1, 7))) for _ in range(25)]
    cases += [random.choice(right) + bytes.fromhex(each) + end for each in wrong for end in (b"", b"\xc3\xa9")]
    for text in cases:
        wanted = text.decode("utf-8" if utf8(text) else "latin-1").encode("utf-16-le")
        given = interpreted(decoded, 124, text=text.ljust(256, b"\xa9"), length=len(text))
        assert given == (len(wanted).to_bytes(4, "little") + wanted).ljust(124, b"\0"), text


def test_a_shifted_letter_is_latin_1_in_utf16():
    result = crack(nthash.hash("Âbc"), write("words", ["abc"]), rules=(write("rules", ["L0"]),), mode="1000")
    assert result.passwords == ["Âbc".encode()]


def test_a_salted_hash_and_the_origin():
    line = hashlib.md5(b"Two22salt").hexdigest() + ":salt"
    rules = write("first", [":", "u", "c"]), write("second", ["# digits", "$1", "$2 $2"])
    result = crack(line, write("words", ["one", "two"]), rules=rules, mode="10", specialise="always")
    origin = result.of(Found)[0].origin
    assert (origin.number, origin.word, origin.rule) == (1 * 6 + 5, b"two", b"c $2 $2")


def test_stacked_files_are_not_multiplied_out():
    digits = write("digits", [f"${n}" for n in range(10)])
    window = next(attack_of(write("words", ["w"]), rules=(digits,) * 25).windows(0))
    assert window.steps == 10**25
    last = next(window.candidates(range(1), range(10**25 - 11, 10**25 - 9)))
    assert list(last) == [b"w98" + b"9" * 23, b"w09" + b"9" * 23]


def test_the_syntax_of_a_file():
    rules = write("rules", ["", "#l", "   ", "$ ", "u  $#", "$\\x41$\\", "sa\\x20", "$€ ^é", ":" * 31])
    wanted = ["ab", "ab ", "AB#", "abA\\", " b", "éab€", "ab"]
    assert printed(write("words", ["ab"]), rules=(rules,)) == [word.encode() for word in wanted]


@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        ("w", "'w' is no function"),
        ("u i3", "'i' needs 2 arguments"),
        ("Ta", "'a' is no position"),
        ("Dp", "'p' is no position"),
        ("<5", "only with -j and -k"),
        ("~(?d", "only with -j and -k"),
        ("~s?d", "must begin a function of a class"),
        ("~@?x", "'?x' is no class"),
        ("saé", "only $ and ^"),
        (b"$\xed\xa0\x80", "not a character"),
        ("l" * 32, "32 functions"),
    ],
)
def test_a_bad_rule_is_skipped_with_its_cause(rule, cause):
    warnings, words = [], write("words", ["ab"])
    assert printed(words, rules=(write("rules", ["#", "u", rule, "r"]),), warnings=warnings) == [b"AB", b"ba"]
    assert len(warnings) == 1 and warnings[0].startswith("rules, line 3: ") and cause in warnings[0]
    with pytest.raises(InputError, match="no usable rule; line 1"):
        attack_of(words, rules=(write("rules", [rule]),))


def test_many_bad_rules_are_summarised():
    warnings = []
    attack_of(write("words", ["ab"]), rules=(write("rules", ["u", *"w" * 5000]),), warnings=warnings)
    assert len(warnings) == 11 and "5,000 in all" in warnings[-1]


@pytest.mark.parametrize(
    ("rule", "wanted"),
    [
        ("<2", [None, b"", b"xy"]),
        (">2", [b"abcabc", None, b"xy"]),
        ("_0", [None, b"", None]),
        ("!x", [b"abcabc", b"", None]),
        ("(a", [b"abcabc", None, None]),
        (")y", [None, None, b"xy"]),
        ("=2c u", [b"ABCABC", None, None]),
        ("/b xp2", [b"bc", None, None]),
        ("%2a Dp", [b"abcbc", None, None]),
        ("~!?h", [None, b"", b"xy"]),
        ("$7 ~/?d op-", [b"abcabc-", b"-", b"xy-"]),
        ("~%3?h Dp", [b"ababc", None, None]),
        ("~(?h", [b"abcabc", None, None]),
        ("u ~)?H", [b"ABCABC", None, None]),
        ("T1 ~=1?u", [b"aBcabc", None, b"xY"]),
        ("M sab Q", [b"bbcbbc", None, None]),
        ("M u 4", [b"ABCABCabcabc", None, b"XYxy"]),
        ("M ] 6", [b"abcabcabcab", None, b"xyx"]),
        ("M u X151", [b"AbcabcBCABC", None, None]),
        ("pZ M 4", [None, None, b"xy" * 72]),
    ],
)
def test_rejection_and_memory(rule, wanted):
    assert spelled(attack_of(write("words", ["abcabc", "", "xy"]), rule_left=rule)) == wanted


def test_rejected_words_keep_their_numbers_and_are_counted():
    words, options = write("words", ["a", "bbb", "c", "ddd"]), {"rule_left": ">2", "rules": (write("r", ["u", "]"]),)}
    assert printed(words, skip=2, **options) == [b"DDD", b"dd"]
    done = crack("0" * 32, words, mode="0", **options).done
    assert (done.tested, done.rejected) == (4, 4)


@pytest.mark.parametrize("rule", ["i3", "Dp", "u\nl"])
def test_a_bad_j_is_an_error(rule):
    with pytest.raises(InputError, match="-j"):
        attack_of(write("words", ["ab"]), rule_left=rule)
