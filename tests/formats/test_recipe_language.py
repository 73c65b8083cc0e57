"""The language of recipes: its meaning, by random recipes in the interpreter, and its errors."""

import base64
import codecs
import hashlib
import hmac
import random
import re

import pytest
from compiling import interpreted

from keysift.compiler import Buffer, Bytes, param, trace
from keysift.compiler.ir import walk
from keysift.compiler.strings import InRegisters
from keysift.errors import InputError
from keysift.formats.definition import Salt
from keysift.formats.recipes import recipe_format
from keysift.formats.recipes.custom import named_formats
from keysift.formats.recipes.hash_functions import HASH_FUNCTIONS
from keysift.formats.recipes.syntax import LONGEST_RECIPE, parse_recipe
from keysift.kernels.identity import kernel_identity


def made(recipe):
    return recipe_format(recipe, name="test", title="test")


def in_interpreter(format_, password, salt, rng):
    """Each of the password and the salt has a fixed length or a run-time one, as in the kinds of kernel."""
    if format_.password_rules.utf16:
        password = password.decode().encode("utf-16-le")

    def string(name, text):
        kind = rng.choice(["fixed", "in memory", "in registers"])
        if kind == "fixed":
            return Bytes.view(Buffer(name), 0, len(text), len(text))
        capacity = len(text) + rng.choice([1, 4, 30, 150])
        view = Bytes.view(Buffer(name), 0, param(f"{name}_length"), capacity)
        return view if kind == "in memory" else InRegisters(view.words(), view.length, capacity)

    def compute():
        given = Salt(string("salt", salt), [])
        return format_.compute(string("password", password), rng.choice([format_.prepare_salt, lambda s: s])(given))

    lengths = {"password_length": len(password), "salt_length": len(salt)}
    return interpreted(compute, format_.digest_size, password=password, salt=salt, **lengths)


def utf16(text):
    try:
        return text.decode().encode("utf-16-le")
    except UnicodeDecodeError:
        return b"".join(bytes([byte, 0]) for byte in text)


def capitalised(text):
    first = next((i for i, byte in enumerate(text) if bytes([byte]).islower()), 0)
    return bytes(bytes([byte]).upper()[0] if i == first else byte for i, byte in enumerate(text))


def in_fours(text):
    return [text[i : i + 4] for i in range(0, len(text), 4)]


def random_transform(rng):
    """Return its name, its numbers, and what it does."""
    n, m, signed = rng.randrange(12), rng.randrange(40), rng.randint(-20, 20)
    order = rng.choices(range(6), k=rng.randint(1, 5))
    return rng.choice([
        ("upper", [], bytes.upper),
        ("lower", [], bytes.lower),
        ("hex", [], lambda x: x.hex().encode()),
        ("base64", [], base64.b64encode),
        ("rot13", [], lambda x: codecs.encode(x.decode("latin-1"), "rot13").encode("latin-1")),
        ("rev", [], lambda x: bytes(reversed(x))),
        ("cut", [signed], lambda x: x[signed:]),
        ("cut", [signed, m], lambda x: x[signed:][:m]),
        ("trunc", [m], lambda x: x[:m]),
        ("pad", [m * n], lambda x: (x + bytes(m * n))[: m * n]),
        ("rotate", [signed], lambda x: bytes(x[(i - signed) % len(x)] for i in range(len(x)))),
        ("cap", [], capitalised),
        ("cap", [n], lambda x: bytes(x.upper()[i] if i == n else x[i] for i in range(len(x)))),
        ("bswap32", [], lambda x: b"".join(four[::-1] if len(four) == 4 else four for four in in_fours(x))),
        ("wperm", order, lambda x: b"".join(in_fours(x + bytes(24))[i] for i in order)),
    ])  # fmt: skip


def random_text(rng, inputs, depth):
    """Return an expression without digests or concatenations, and its value."""
    if depth == 0 or rng.random() < 0.5:
        literal = rng.choice([b"", b"#", b"pepper", "ß€".encode(), rng.randbytes(rng.randrange(20))])
        return rng.choice(
            [*inputs.items(), *inputs.items(), ('"' + "".join(f"\\x{b:02x}" for b in literal) + '"', literal)]
        )
    return transformed(rng, *random_text(rng, inputs, depth - 1))


def transformed(rng, text, value):
    name, numbers, apply = random_transform(rng)
    return f"{name}({', '.join([text, *map(str, numbers)])})", apply(value)


def random_expression(rng, inputs, depth):
    kind = rng.choice(["text", "utf16", "join", "join", "transform", "hash", "wide hash"][: 7 if depth else 2])
    if kind == "text":
        return random_text(rng, inputs, 2)
    if kind in ("utf16", "wide hash"):
        text, value = random_text(rng, inputs, 2) if kind == "utf16" else random_hash(rng, inputs, depth - 1, [""])
        return f"utf16le({text})", utf16(value)
    if kind == "join":
        texts, values = zip(*(random_expression(rng, inputs, depth - 1) for _ in range(rng.randint(2, 3))), strict=True)
        return f"({' . '.join(texts)})", b"".join(values)
    if kind == "transform":
        return transformed(rng, *random_expression(rng, inputs, depth - 1))
    return random_hash(rng, inputs, depth - 1, ["", "_hex", "_bin", "_uc"])


def random_hash(rng, inputs, depth, suffixes):
    name, suffix = rng.choice(["md5"] * 6 + ["sha1", "sha256"]), rng.choice(suffixes)
    write = {"_bin": bytes, "_uc": base64.b16encode}.get(suffix, lambda digest: digest.hex().encode())
    text, value = random_expression(rng, inputs, depth)
    if rng.random() < 0.15:
        key_text, key = random_expression(rng, inputs, depth)
        return f"hmac_{name}{suffix}({key_text}, {text})", write(hmac.digest(key, value, name))
    rounds = rng.choice([1] * 8 + [2, 5])
    for _ in range(rounds):
        value = write(hashlib.new(name, value).digest())
    return f"{name}{suffix}{f'^{rounds}' * (rounds > 1)}({text})", value


def random_input(rng):
    letters = rng.choice(["abmnzAMNZ@[`{09 ", "aZéšĀ€慡😀"])
    return "".join(rng.choices(letters, k=rng.choice([0, 1, 2, 3, 4, 5, 8, 13, 28, 56]))).encode()


def random_recipe(rng, inputs):
    while True:
        text, digits = random_hash(rng, inputs, 2, ["", "_uc"])
        start, length = rng.randrange(12), 2 * rng.randint(8, 10)
        whole, part = (text, digits), (f"cut({text}, {start}, {length})", digits[start : start + length])
        text, digits = rng.choice([whole, whole, part, (f"rev({text})", digits[::-1])])
        if "pass" in text:
            return text, bytes.fromhex(digits.decode())


@pytest.mark.parametrize("seed", [*range(8), *(pytest.param(n, marks=pytest.mark.matrix) for n in range(8, 60))])
def test_random_recipes_mean_the_same_in_a_kernel_and_on_the_host(seed):
    rng = random.Random(seed)
    for _ in range(20):
        password, salt = random_input(rng), rng.choice([random_input(rng), rng.randbytes(rng.randrange(20))])
        recipe, digest = random_recipe(rng, {"pass": password, "salt": salt})
        format_ = made(recipe)
        assert format_.reference(password, salt, ()) == digest, recipe
        assert in_interpreter(format_, password, salt, rng) == digest, recipe


@pytest.mark.parametrize("name", HASH_FUNCTIONS)
def test_every_hash_function_and_its_hmac(name):
    format_, rng = made(f"hmac_{name}(salt, {name}_bin(pass))"), random.Random(name)
    salt = rng.randbytes(rng.choice([7, 150]))
    assert in_interpreter(format_, b"oak", salt, rng) == format_.reference(b"oak", salt, ())


def test_the_example_in_the_standard_of_sm3():
    digest = bytes.fromhex("66c7f0f462eeedd9d1f2d46bdc10e4e24167c4875cf2f7a2297da02b8f4ba8e0")
    format_ = made("sm3(pass)")
    assert in_interpreter(format_, b"abc", b"", random.Random(0)) == format_.reference(b"abc", b"", ()) == digest


@pytest.mark.parametrize("password", ["pässwörd", "aĀš慡z", "😀a€", "plain"])
@pytest.mark.parametrize("beside", ['""', "pass"])
def test_utf16_of_a_password_that_is_not_ascii(password, beside):
    format_ = made(f"md5(utf16le(upper(pass)) . {beside})")
    wide = password.encode().upper().decode().encode("utf-16-le")
    digest = hashlib.md5(wide + password.encode() * (beside == "pass")).digest()
    assert format_.password_rules.utf16 == (beside != "pass")
    assert {in_interpreter(format_, password.encode(), b"", random.Random(n)) for n in range(4)} == {digest}


@pytest.mark.parametrize("text", [b"\xe9t\xe9", b"ab\xc3", b"\xc0\x80", b"\xed\xa0\x80", b"\xf0\x9f\x98", b"\x80"])
def test_what_is_not_utf8_counts_as_latin_1(text):
    format_, digest = made("md5(pass . utf16le(pass))"), hashlib.md5(text + text.decode("latin-1").encode("utf-16-le"))
    assert {in_interpreter(format_, text, b"", random.Random(n)) for n in range(4)} == {digest.digest()}


@pytest.mark.parametrize(
    ("written", "message"),
    [
        (r""" "a\\\"\'\n\r\t\0\x7E#" . pass""", b"a\\\"'\n\r\t\0~#oak"),
        (r"""'a\n"' . pass . 'é'""", 'a\\n"oaké'.encode()),
        ("pass # the password ) \n . (salt.(pass))", b"oakNaCloak"),
        ("cut(pass) . cut(pass, -1000000, 1000000) . wperm(pass, 0, 9)", b"oakoakoak\0\0\0\0\0"),
    ],
)
def test_strings_comments_and_brackets(written, message):
    assert made(f"md5({written})").reference(b"oak", b"NaCl", ()) == hashlib.md5(message).digest()


@pytest.mark.parametrize(
    ("recipe", "position", "reason"),
    [
        ("", 1, "expected pass, salt"),
        ("md5(pass", 9, "expected '.' or ')'"),
        ("md5(pass))", 10, "closes nothing"),
        ("md5(pass salt)", 10, "expected '.' or ')'"),
        ("md5(pass . )", 12, "expected pass, salt"),
        ("md5($pass)", 5, "expected pass, salt"),
        ("md5(password)", 5, "did you mean pass?"),
        ("SHA1(pass)", 1, "did you mean sha1?"),
        ("whirlpool(pass)", 1, "The hash functions are md4"),
        ("md5 pass", 5, "expected '('"),
        ("# why\nmd5(pass . 'x)", 18, "never closed"),
        (r'md5(pass . "\q")', 12, "backslash"),
        ("md5(pass . '\ud800')", 12, "not Unicode"),
        ("md5(salt)", 1, "doesn't use pass"),
        ("pass", 1, "must be a digest"),
        ("md5(pass) . salt", 1, "must be a digest"),
        ("trunc(md5(pass), 17)", 1, "17 hex digits"),
        ("trunc(md5(pass), 8)", 1, "8 hex digits"),
        ("md5(trunc(pass))", 15, "write trunc(x, length)"),
        ("md5(trunc(pass, -1))", 17, "from 0 to"),
        ("md5(rev(pass, 1))", 13, "write rev(x)"),
        ("md5(pad(pass, ²))", 15, "expected a number"),
        ("hmac_md5(pass)", 14, "(key, message)"),
        ("hmac_md5^2(pass, salt)", 9, "can't be repeated"),
        ("md5(utf16le(md5_bin(pass)))", 5, "raw digest"),
        ("md5^0(pass)", 5, "from 1 to 1,000,000"),
        ("md5^999999(md5^2(pass))", 16, "rounds in all"),
        ("md5(pad(pass, 1000000000))", 5, "the limit is 4,096"),
        ("md5(" + "hex(" * 9 + "pass" + ")" * 10, 21, "the limit is 4,096"),
        ("md5(" + "(" * 2000 + "pass" + ")" * 2001, 68, "nested"),
        ("md5(" + "md5(pass)." * 64 + "pass)", 635, "more than 64 calls"),
    ],
    ids=lambda value: ascii(value)[:30],
)
def test_a_bad_recipe_gets_its_position_and_a_reason(recipe, position, reason):
    with pytest.raises(InputError, match=f"position {position}, .*{re.escape(reason)}"):
        parse_recipe(recipe)


def test_a_long_recipe_is_refused():
    with pytest.raises(InputError, match="the limit is 4,096"):
        parse_recipe("md5(pass)" + " " * LONGEST_RECIPE)


def test_a_damaged_recipe_is_refused_or_works():
    rng = random.Random(1)
    for _ in range(1500):
        text = list(random_recipe(rng, {"pass": b"", "salt": b""})[0])
        at = rng.randrange(len(text))
        text[at : at + rng.randrange(4)] = rng.choice(["", "9" * 30, "pass", *"()'\".,^#-\\ 0é\0\n\x1b"])
        try:
            format_ = made("".join(text))
        except InputError as error:
            assert str(error).isprintable()
        else:
            assert len(format_.reference(b"oak", b"\xff", ())) == format_.digest_size


def test_only_the_meaning_of_a_recipe_reaches_its_program():
    def program(recipe):
        password = lambda: Bytes.view(Buffer("password"), 0, 5, 5)  # noqa: E731
        traced = trace("t", lambda: Buffer("out").write(made(recipe).compute(password(), Salt(password(), [])).words()))
        return [repr(node.attr) for node in walk(traced.body) if isinstance(node.attr, str)]

    assert program("md5(pass . '*/ evil() /*') # evil") == program("md5(pass . 'abcdefghijkl')") == []


def test_recipes_that_differ_in_one_byte_have_their_own_kernels():
    first, again, other = (kernel_identity(made(f"md5('{letter}' . pass)")) for letter in "aab")
    assert first == again != other


@pytest.mark.parametrize(
    ("message", "count"),
    [("trunc(upper(pass), 8) . salt", 8), ("cut(pass, 2, 3) . pad(pass, 4)", 5), ("pad(pass, 4) . pass", None)],
)
def test_how_much_of_a_password_counts(message, count):
    assert named_formats(None, f"md5({message})")[0].truncates == count


def test_a_title_is_one_printable_line():
    assert named_formats("4000", "md5(pass .\n '\x1b[2J')")[0].title == r"md5(pass . '\x1b[2J')"
