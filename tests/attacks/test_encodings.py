"""`--encoding-to` holds for every part of a candidate, or the job is refused."""

import itertools
import string
from pathlib import Path

import pytest
from running import crack, md5, write
from spelling import attack_of, spelled

from keysift.errors import InputError


@pytest.mark.parametrize("encoding", ["cp1251", "utf-16le", "utf-32be", "shift_jis", "gb18030"])
@pytest.mark.parametrize("attack", [3, 6, 7])
def test_masks_are_converted(encoding, attack):
    write("words", ["да"])
    operands = {3: ["я?1?d"], 6: ["words", "я?1?d"], 7: ["я?1?d", "words"]}[attack]
    shape = {3: "{}", 6: "да{}", 7: "{}да"}[attack]
    options = {"attack": attack, "charsets": ("жz", None, None, None), "encoding_to": encoding}
    expected = [shape.format("".join(each)).encode(encoding) for each in itertools.product("я", "жz", string.digits)]
    assert sorted(spelled(attack_of(*operands, **options))) == sorted(expected)
    assert crack(md5(expected[3]), *operands, mode="0", **options).passwords


def test_bytes_stay_bytes():
    candidates = spelled(attack_of("e9?b?d", attack=3, hex_charset=True, encoding_to="utf-16le"))
    assert set(candidates) == {b"\xe9%c%d\0" % (byte, digit) for byte in range(256) for digit in range(10)}


@pytest.mark.parametrize("saved", ["koi8-r", "utf-8", "utf-16"])
def test_files_of_masks_and_charsets(saved):
    Path("set.hcchr").write_bytes("жя\n".encode(saved))
    Path("masks.hcmask").write_bytes("set.hcchr,ю,?1?2д\n".encode(saved))
    attack = attack_of("masks.hcmask", attack=3, encoding_from="koi8-r", encoding_to="cp1251")
    assert spelled(attack) == ["жюд".encode("cp1251"), "яюд".encode("cp1251")]


@pytest.mark.parametrize(("encoding", "rules"), [("cp1251", ["$я", "^ж", "sдя"]), ("shift_jis", ["$я", "^ж"])])
def test_rules_are_converted(encoding, rules):
    write("words", ["да"])
    write("rules", [*rules, "$€" if encoding == "shift_jis" else "$木"])
    warnings = []
    attack = attack_of("words", rules=("rules",), rule_left="$ю", encoding_to=encoding, warnings=warnings)
    assert spelled(attack) == [word.encode(encoding) for word in ("даюя", "ждаю", "яаю")][: len(rules)]
    assert len(warnings) == 1 and "has no" in warnings[0]


def test_the_order_changes_only_with_the_candidates():
    write("words", ["oak"])
    for operands, options, changes in [
        (["?l?d"], {"attack": 3}, False),
        (["é?d"], {"attack": 3}, True),
        (["words", "é"], {"attack": 6}, True),
        (["words"], {"rule_left": "$1"}, False),
        (["words"], {"rule_left": "$é"}, True),
    ]:
        before, after = (attack_of(*operands, **options, encoding_to=name).order for name in (None, "latin-1"))
        assert (before != after) == changes


@pytest.mark.parametrize(
    ("operands", "options", "why"),
    [
        (["木?d"], {"attack": 3, "encoding_to": "latin-1"}, "has no '木'"),
        (["?d"], {"attack": 3, "encoding_to": "nothing"}, "no such encoding"),
        (["?d"], {"attack": 3, "encoding_to": "utf-16"}, "utf-16le"),
        (["words", "words"], {"attack": 1, "encoding_to": "iso2022_jp"}, "can't be joined"),
        (["words"], {"rule_left": "$1", "encoding_to": "utf-16le"}, "rules work on bytes"),
    ],
)
def test_refusals(operands, options, why):
    write("words", ["oak"])
    with pytest.raises(InputError, match=f"^--encoding-to .*{why}"):
        attack_of(*operands, **options)
