"""A format that is defined outside the package is loaded, cracked and rated with no other change."""

import base64
import dataclasses
import hashlib
import os
import re
import subprocess
import sys

import numpy as np
import pytest
from running import write

from keysift.attacks.words import words_batch
from keysift.auditing.hash_groups import hash_groups_of, scheme_of
from keysift.auditing.report.schemes import judge
from keysift.errors import InputError
from keysift.formats import parsing
from keysift.formats.definition import Format
from keysift.formats.record import BadHash, Record
from keysift.formats.registry import Registry, built_in
from keysift.formats.spellings import Bare, Prefixed, Tagged, Translated
from keysift.formats.strength import fast_hash, least_rounds
from keysift.formats.summary import plain_start
from keysift.inputs.accounts.hashlist import load_hashes
from keysift.inputs.accounts.tags import TagIndex
from keysift.job import Job
from keysift.jobs.targets import Targets
from keysift.kernels.identity import kernel_identity
from keysift.kernels.search import SearchSpec
from keysift.native.strings import Strings
from keysift.primitives.md5 import md5


def parse(text):
    salt, digest = parsing.split(text.removeprefix(b"$shop$"), b"$", "a salt", "a digest")
    return Record(parsing.from_hex(digest, "digest", 16), parsing.limited(salt, "salt", 16))


def shop(pepper=b"-", **changes):
    format_ = Format(
        name="shop",
        title="A shop's salted MD5",
        spellings=[Tagged(rb"\$(shop)\$", parse)],
        strength=fast_hash(salted=True),
        compute=lambda password, salt: md5(salt.data, pepper, password),
        digest_size=16,
        reference=lambda password, salt, _: hashlib.md5(salt + pepper + password).digest(),
        longest_salt=16,
        sample_salt=b"salt",
    )
    return dataclasses.replace(format_, **changes)


DIGEST = hashlib.md5(b"ab-maple7").hexdigest().encode()
LINE = b"$shop$ab$" + DIGEST


def loaded(lines, formats=(), spellings=None, mode=None):
    return load_hashes(Job(write("hashes", lines), mode=mode), registry=built_in().extended(formats, spellings))


def names(hashes):
    return [each.format.name for each in hashes.sets]


def cracked_by_kernel(format_, password):
    """Return whether the format's compiled kernel finds the password in LINE."""
    targets = Targets(Job(write("hashes", [LINE]), use_potfile=False), print, registry=built_in().extended([format_]))
    verifier = targets.found_targets.verifier
    try:
        return len(verifier.by_kernel(targets.sets[0], np.array([0]), Strings.of([password]))) == 1
    finally:
        verifier.close()


def test_an_outside_scheme_is_loaded_and_rated():
    job = Job(write("hashes", [b"ann:" + LINE, built_in().get("bcrypt").example]), use_potfile=False)
    targets = Targets(job, print, registry=built_in().extended([shop()]))
    bcrypt, ours = hash_groups_of(targets)
    assert ours.targets.record(0) == Record(bytes.fromhex(DIGEST.decode()), b"ab")
    assert judge(ours.scheme) == ("shop", "", "weak", "Quick to guess at.")
    assert judge(bcrypt.scheme) == ("bcrypt", "cost 5", "weak", "The cost is too low; use at least cost 10.")


def test_an_outside_scheme_is_cracked_and_a_namesake_has_its_own_kernel():
    assert cracked_by_kernel(shop(), b"maple7")
    assert not cracked_by_kernel(shop(), b"maple8")
    assert not cracked_by_kernel(shop(b"+"), b"maple7")


def test_strength_follows_the_named_costs():
    slow = shop(strength=least_rounds(1000), cost_names=("kind", "rounds"), cheapest=(0, 1), usual=(0, 1000))
    assert judge(scheme_of(slow, (5000, 999)))[1:3] == ("999 rounds", "weak")
    assert judge(scheme_of(slow, (0, 1000)))[1:3] == ("1,000 rounds", "adequate")


def test_rar5_without_a_check_value_is_rated_by_its_true_rounds():
    assert judge(scheme_of(built_in().get("rar5-data"), (1 << 15,)))[:3] == ("rar5", "32,768 rounds", "adequate")


@pytest.mark.parametrize(
    ("spelling", "line"), [(Bare(salted=True), DIGEST + b":ab"), (Tagged(rb"\$shop\$", parse), LINE)]
)
def test_300_formats_fit_one_line(spelling, line):
    many = [shop(name=f"shop{number:03}", spellings=[spelling]) for number in range(300)]
    hashes = load_hashes(Job(write("hashes", [line, line])), registry=Registry(many))
    assert len(hashes) == 1 and [each.format for each in hashes.sets] == many
    assert {each.record(0).salt for each in hashes.sets} == {b"ab"}


def test_300_tags_keep_their_formats_apart():
    spellings = {n: [Bare(salted=True, by_default=False), Prefixed(b"$s%d$" % n)] for n in range(300)}
    many = [shop(name=f"shop{n}", spellings=spellings[n]) for n in spellings]
    hashes = loaded([b"$s%d$%032x$ab" % (n, n) for n in spellings], many)
    assert {each.format.name: each.record(0).digest for each in hashes.sets if len(each) == 1} == {
        f"shop{n}": n.to_bytes(16, "big") for n in spellings
    }


def test_formats_that_share_a_tag_each_take_their_own_hashes():
    def only(letter):
        def parse_own(text):
            if not (record := parse(text)).salt.startswith(letter):
                raise BadHash("the salt begins with another letter")
            return record

        return shop(name=f"shop-{letter.decode()}", spellings=[Tagged(rb"\$shop\$", parse_own)])

    hashes = loaded([LINE, b"$shop$b$" + DIGEST, b"$shop$c$" + DIGEST, b"$shop$a$" + DIGEST], [only(b"a"), only(b"b")])
    assert [(each.format.name, len(each)) for each in hashes.sets] == [("shop-a", 2), ("shop-b", 1)]
    assert [(each.line, each.reason) for each in hashes.skipped] == [(3, "shop-a: the salt begins with another letter")]


def test_a_tag_does_not_take_a_digest_that_begins_like_it():
    assert "md5" in names(loaded([b"0x0100" + DIGEST[4:]], [shop(spellings=[Tagged(rb"0x0100", parse)])]))


def test_a_further_spelling_of_a_confirmed_format_is_the_same_target():
    def translate(text):
        _, rounds, salt, key = text.split(b"/")
        return b"sha256:%b:%b:%b" % (rounds, base64.b64encode(salt), base64.b64encode(bytes.fromhex(key.decode())))

    line = b"shop/9/ab/" + hashlib.pbkdf2_hmac("sha256", b"maple7", b"ab", 9).hex().encode()
    hashes = loaded([line, translate(line)], spellings={"pbkdf2-sha256": [Translated(rb"shop/", translate)]})
    assert list(hashes.hashes) == [line] and hashes.entry_targets.tolist() == [0, 0]
    assert hashes.sets[0].format.confirm(b"maple7", line) and not hashes.sets[0].format.confirm(b"maple8", line)


def test_a_format_says_which_hashes_are_the_same():
    lines = [LINE, b"$shop$AB$" + DIGEST]
    assert len(loaded(lines, [shop()])) == 2
    assert len(loaded(lines, [shop(identity=bytes.lower)])) == 1


def test_bare_and_tagged_hashes_of_a_format_are_one_set():
    both = shop(spellings=[Bare(salted=True), Tagged(rb"\$shop\$", parse)])
    (targets,) = loaded([DIGEST + b":longer", LINE, b"0" * 32 + b":ab"], [both], mode="shop").sets
    assert list(targets.salts) == [b"ab", b"longer"]
    assert [(targets.record(row).digest.hex().encode(), targets.record(row).salt) for row in range(3)] == [
        (DIGEST, b"ab"),
        (b"0" * 32, b"ab"),
        (DIGEST, b"longer"),
    ]


def test_a_rare_format_is_tried_only_on_request():
    rare = [shop(spellings=[Bare(salted=True, by_default=False), Prefixed(b"$shop$")])]
    assert "shop" not in names(loaded([DIGEST + b":ab"], rare))
    assert names(loaded([DIGEST + b":ab"], rare, mode="shop")) == ["shop"]
    assert names(loaded([b"$shop$" + DIGEST + b"$ab"], rare)) == ["shop"]
    assert "shop" in [each.name for each in built_in().extended(rare).only_on_request(32, salted=True)]


def test_a_digest_that_fits_only_rare_formats_names_them():
    rare = [shop(spellings=[Bare(by_default=False)], digest_size=26, longest_salt=0)]
    with pytest.raises(InputError, match=r"52 hex digits; give -m .* such as shop"):
        loaded([b"ab" * 26], rare)
    hashes = loaded([b"user,hash", b"ann," + b"ab" * 26], rare, mode="shop")
    assert hashes.accounts(0) == [b"ann"]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"name": "md5"}, "the name md5"),
        ({"mode": 2711}, "the mode 2711"),
        ({"parts": built_in().get("lm").parts}, "only one format may have parts"),
        ({"spellings": [Prefixed(b"$a$")]}, "first spelling"),
        ({"cheapest": (1,)}, "cost_names"),
    ],
)
def test_a_clashing_or_unsound_format_is_refused(changes, message):
    with pytest.raises(ValueError, match=message):
        built_in().extended([shop(**changes)])


@pytest.mark.parametrize(
    ("pattern", "plain"),
    [
        (rb"\$pkzip2?\$", b"$pkzip"),
        (rb"\$a(?:b|c)", b"$a"),
        (rb"\$a[|(]|b", b""),
        (rb"a\|b+c", b"a|b"),
        (rb"ab{0,2}", b"a"),
        (rb"a\d\$", b"a"),
        (rb"(?i)ab", b""),
    ],
)
def test_the_plain_start_of_a_pattern(pattern, plain):
    assert plain_start(pattern) == plain


@pytest.mark.parametrize("pattern", [rb"[a-z]{2}:", rb"[0-9]{2}:|ab", rb"[0-9]{0,2}ab", rb"[0-9]*ab", rb"(?i)AB"])
def test_a_tag_without_a_plain_start_is_found(pattern):
    assert len(TagIndex(Registry([shop(spellings=[Tagged(pattern, parse)])])).matching(b"ab:")) == 1


def test_tags_without_a_plain_start_are_all_found_in_their_order():
    patterns = [rb"(a)x|y", rb"([a-z])\1", rb"(?i)AA", rb"(?P<n>a)a", rb"(?P<n>a)+:", rb"aa:", rb"(?i:A)a", rb"[ab]b"]
    index = TagIndex(Registry([shop(spellings=[Tagged(pattern, parse) for pattern in patterns])]))
    for text in (b"aa:", b"aab", b"ab:", b"bb", b"ax", b"y", b"z"):
        assert [tag.start for tag, _ in index.matching(text)] == [each for each in patterns if re.match(each, text)]


def test_only_the_tags_that_a_line_may_have_are_compiled(monkeypatch):
    many = [shop(name=f"shop{n}", spellings=[Tagged(rb"\$shop%d\$" % n, parse)]) for n in range(300)]
    compiled, compile_ = [], re.compile
    monkeypatch.setattr(re, "compile", lambda pattern: compiled.append(pattern) or compile_(pattern))
    index = TagIndex(Registry(many))
    assert index.matching(DIGEST) == []
    assert [tag.format for tag, _ in index.matching(b"$shop17$ab")] == [many[17]]
    assert compiled == [rb"\$shop17\$"]


@pytest.mark.parametrize(
    "source",
    [
        "PEPPER = {}\ndef compute(password, salt): return md5(password, PEPPER)",
        "def helper(): return {}\ndef compute(password, salt): return md5(password, helper())",
        "def compute(password, salt, pepper={}): return md5(password, pepper)",
        "import functools\ncompute = functools.partial(lambda pepper, password, salt: md5(password, pepper), {})",
        "import types\nlib = types.ModuleType('lib')\nlib.pepper = {}\ncompute = lambda word, _: md5(word, lib.pepper)",
        "class A:\n pepper = {}\n def run(self, password, salt): return md5(password, self.pepper)\ncompute = A().run",
        "class A:\n def __call__(self, word, salt): return md5(word, self.pepper)\ncompute = A()\ncompute.pepper = {}",
    ],
)
def test_the_cache_key_follows_the_code_and_not_the_name(source):
    def identity(pepper, name="shop"):
        exec(source.format(pepper), module := {"__name__": "__main__", "md5": md5})
        format_ = shop(name=name, compute=module["compute"])
        return repr(SearchSpec(format_, words_batch(Strings.of([b"w"]), format_.password_rules).general).identity)

    assert identity(b"a") == identity(b"a", "other") != identity(b"b")


def test_built_in_formats_have_the_same_keys_in_a_fresh_process():
    code = "from keysift.formats.registry import built_in; from keysift.kernels.identity import kernel_identity; "
    code += "print(*map(kernel_identity, built_in().formats))"
    environment = os.environ | {"PYTHONHASHSEED": "7"}
    fresh = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True, env=environment)
    for format_ in map(built_in().get, ["sha256", "bcrypt", "wpa"]):  # tracing must leave no mark
        SearchSpec(format_, words_batch(Strings.of([b"password"]), format_.password_rules).general).recipe(1)
    assert fresh.stdout.split() == [kernel_identity(dataclasses.replace(each)) for each in built_in().formats]
