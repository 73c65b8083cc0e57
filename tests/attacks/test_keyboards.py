"""Keyboard layouts, and text that is typed on the wrong one."""

import pytest

from keysift.attacks.keyboards import LAYOUTS, retyping


@pytest.mark.parametrize("name", LAYOUTS)
def test_every_layout_has_the_same_keys(name):
    for shifted in (False, True):
        assert [len(row) for row in LAYOUTS[name].rows(shifted=shifted)] == [13, 12, 12, 10]
    assert len(set("".join(LAYOUTS[name].rows()))) == 47


@pytest.mark.parametrize(
    ("text", "meant", "active", "typed"),
    [
        ("Пароль1", "ru", "us", "Gfhjkm1"),
        ("люблю", "ru", "us", "k.,k."),
        ("password", "us", "ru", "зфыыцщкв"),
        ("Zypern-ö", "de", "us", "Yzpern/;"),
        ("azerty123", "fr", "us", "qwerty!@#"),
    ],
)
def test_text_is_typed_on_the_wrong_layout(text, meant, active, typed):
    assert text.translate(retyping(meant, active)) == typed
