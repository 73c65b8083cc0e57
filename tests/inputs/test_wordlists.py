"""Every line of every wordlist is one word: tried, or counted as rejected."""

import gzip
import os
import random
import sys
import threading
from pathlib import Path

import pytest
from running import crack, md5, write
from systems import needs_posix

from keysift.errors import InputError
from keysift.inputs.candidates.attack import load_attack
from keysift.inputs.candidates.wordlist import Wordlists
from keysift.inputs.text.limits import Limit
from keysift.job import Job
from keysift.native.packing import LONGEST_PASSWORD


def words_of(*paths, warnings=None, **options):
    """None stands for a rejected word."""
    lists = Wordlists(paths, Job(**options), (warnings if warnings is not None else []).append)
    return [word if len(word) <= LONGEST_PASSWORD else None for chunk in lists.chunks() for word in chunk]


def test_folders_are_read_in_order():
    for name in ("lists/b.txt", "lists/a.txt", "lists/more/c.txt", "lists/.git/index", "last"):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(Path(name).stem)
    assert words_of("lists", "last") == [b"a", b"b", b"c", b"last"]
    assert len(Wordlists(["lists", "last"], Job(), print).paths) == 4
    Path("empty").mkdir()
    for name, why in (("empty", "holds no wordlists"), ("absent", "No such file")):
        with pytest.raises(InputError, match=f"^{name}: .*{why}"):
            words_of("last", name)


def test_hex():
    write("words", ["$HEX[6f616B]", "$HEX[6]", "$HEX[]", "656c6d", "656", ""])
    assert words_of("words") == [b"oak", b"$HEX[6]", b"", b"656c6d", b"656", b""]
    assert words_of("words", wordlist_autohex=False)[0] == b"$HEX[6f616B]"
    warnings = []
    assert words_of("words", hex_wordlist=True, warnings=warnings) == [None, None, None, b"elm", None, b""]
    assert len(warnings) == 1 and warnings[0].startswith("words, line 1: ")


@pytest.mark.parametrize(
    ("source", "target"), [("cp1251", None), (None, "cp1251"), ("koi8-r", "utf-16le"), ("utf-16le", None)]
)
def test_encodings(source, target):
    rng = random.Random(1)
    words = ["".join(rng.choices("ключ key", k=rng.randrange(9))) for _ in range(9000)]
    Path("words").write_bytes("".join(f"{word}\n" for word in words).encode(source or "utf-8"))
    expected = [word.encode(target or "utf-8") for word in words]
    assert words_of("words", encoding_from=source, encoding_to=target) == expected


def test_unusable_words_are_counted():
    write("words", ["木", b"\xff", "x" * 300, "$HEX[610d]", "été"])
    assert words_of("words", encoding_to="latin-1") == [None, None, None, b"a\r", b"\xe9t\xe9"]
    done = crack(md5(b"absent"), "words", mode="0", encoding_to="latin-1").done
    assert (done.tested, done.rejected) == (2, 3)
    with pytest.raises(InputError, match="--encoding-from hex: no such encoding"):
        words_of("words", encoding_from="hex")


@needs_posix
@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_words_from_a_pipe_do_not_wait_for_more():
    os.mkfifo("pipe")
    heard = threading.Event()

    def produce():
        with open("pipe", "wb", buffering=0) as pipe:
            pipe.write(b"oak\nel")
            heard.wait(60)
            pipe.write(b"m\n")

    threading.Thread(target=produce, daemon=True).start()
    chunks = Wordlists(["pipe"], Job(), print).chunks()
    assert list(next(chunks)) == [b"oak"]
    heard.set()
    assert [list(chunk) for chunk in chunks] == [[b"elm"]]


def test_a_cut_list_is_tried_and_then_an_error(home):
    Path("words").write_bytes(gzip.compress(b"oak\nelm\n")[:-3])
    with pytest.raises(InputError, match="words: the gzip data is cut short"):
        crack(write("hashes", [md5(b"elm"), md5(b"absent")]), "words", mode="0", use_potfile=True)
    assert (home / "keysift.potfile").read_text() == f"{md5(b'elm')}:elm\n"


CHANGES = {
    "cut short": lambda path: os.truncate(path, 40),
    "rewritten": lambda path: Path(path).write_bytes(b"other\n" * 400_000),
    "replaced": lambda path: os.replace(write("new", ["other"]), path),
    "removed": os.remove,
}


@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_list_that_changes_gives_no_other_words(change, pack):
    if sys.platform == "win32" and change in ("replaced", "removed"):
        pytest.skip("Windows doesn't let that happen to an open file")
    words = [b"%d" % number for number in range(50_000)]
    Path("words").write_bytes(pack(b"\n".join(words)))
    chunks = Wordlists(["words"], Job(), print).chunks()
    seen = list(next(chunks))
    CHANGES[change]("words")
    with pytest.raises(InputError, match=f"^words: it was {change} during the run"):
        for chunk in chunks:
            seen += chunk
    assert seen == words[: len(seen)]


@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.parametrize(
    ("attack", "operands"), [(0, ("other", "words")), (1, ("other", "words")), (6, ("words", "masks.hcmask"))]
)
def test_no_attack_ends_on_a_changed_list(change, attack, operands):
    write("words", map(str, range(100)))
    write("other", ["oak"])
    write("masks.hcmask", ["?d", "?l"])
    windows = load_attack(Job("", operands, attack=attack), "", print)[0].windows(0)
    next(windows)
    CHANGES[change]("words")
    with pytest.raises(InputError, match=f"^words: it was {change}"):
        list(windows)


def test_a_list_that_grows_is_read_as_it_was():
    warnings = []
    lists = Wordlists([write("words", ["oak"])], Job(), warnings.append)
    with open("words", "a") as file:
        file.write("elm\n")
    for _ in range(2):
        assert [word for chunk in lists.chunks() for word in chunk] == [b"oak"]
    assert len(warnings) == 1 and warnings[0].startswith("words: it grew")


def test_the_right_list_has_a_limit(monkeypatch):
    monkeypatch.setattr("keysift.inputs.candidates.attack.RIGHT_WORDLIST", Limit(1 << 20, 2))
    operands = (write("left", "abc"), write("right", "abc"))
    with pytest.raises(InputError, match=r"^right: it has more than 2 lines"):
        load_attack(Job("", operands, attack=1), "", print)
