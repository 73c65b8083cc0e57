"""The classic attacks on a card, in the shapes that users give them. Each has planted passwords that come early."""

from __future__ import annotations

import hashlib
import itertools
import re
import shutil
import string
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

from passlib import hash as schemes

from . import inputs
from .card import cached_wordlist, early_candidates, job_row
from .commands import Failed
from .rows import Bench, Row

EARLY_ENDS = ("aaaa", "    ")  # of `?a` × 4 without Markov order: in our order, and in hashcat's
DIGESTS = {  # hashcat's mode, and the hash of a password
    "NT": (1000, schemes.nthash.hash),
    "SHA-1": (100, lambda word: hashlib.sha1(word.encode()).hexdigest()),
    "SHA-256": (1400, lambda word: hashlib.sha256(word.encode()).hexdigest()),
}
CYRILLIC = str.maketrans(string.ascii_lowercase, "абвгдежзиклмнопрстуфхцчшыя")


@cache
def _wordlist(folder: Path, count: int, of: str) -> str:
    """Return the name of a list of `words`, of `phrases` of four words, or of `Cyrillic words`. It is written once."""
    plain, _ = cached_wordlist(folder, 4 * count if of == "phrases" else count)
    if of == "words":
        return plain
    text, path = (folder / plain).read_text(), folder / f"{count}.{of.split()[0]}"
    if of == "phrases":
        path.write_text(re.sub(r"(.*)\n(.*)\n(.*)\n(.*)\n", r"\1 \2 \3 \4\n", text))
    else:
        path.write_text(text.translate(CYRILLIC), encoding="utf-8")
    return path.name


def _hashcats_options(of: str) -> tuple[str, ...]:
    """Its optimised kernels skip long words, and misread those beyond ASCII."""
    return ("-O",) if of == "words" else ()


def _first_words(bench: Bench, file: str) -> list[str]:
    with (bench.folder / file).open() as lines:
        return [line.strip() for line in itertools.islice(lines, 200)]


def _hashes(bench: Bench, name: str, kind: str, passwords: Iterable[str]) -> tuple[list[str], int, str]:
    """Write a list with these passwords. Return the arguments that name it, how many it plants, and a description."""
    path = bench.folder / f"{name}.hashes"
    if kind == "salted":
        pairs = itertools.product(passwords, (f"saltsal{n}" for n in range(10)))  # either may begin with any salt
        lines = [f"{hashlib.md5((word + salt).encode()).hexdigest()}:{salt}" for word, salt in pairs]
        planted = inputs.hash_list(path, 0, [], lines + [f"{'0' * 32}:saltsal{n}" for n in range(10)]) - 10
        return ["-m", "10", path.name], planted, "MD5 with 10 salts"
    mode, digest = DIGESTS[kind]
    planted = inputs.hash_list(path, 100_000, [(inputs.HEX, len(digest("")))], map(digest, passwords))
    return ["-m", str(mode), path.name], planted, f"100,000 {kind} hashes"


def combinator(bench: Bench, name: str, kind: str, of: str = "words") -> Row:
    count = bench.sized(14_000_000 if of == "words" else 4_000_000)
    left, (right, _) = _wordlist(bench.folder, count, of), cached_wordlist(bench.folder, bench.sized(60_000))
    pairs = zip(_first_words(bench, left), _first_words(bench, right), strict=False)
    hashes, planted, note = _hashes(bench, name, kind, map("".join, pairs))
    note += f" × {count:,} {of} × {bench.sized(60_000):,} words"
    arguments = ["-a", "1", *hashes, left, right]
    return job_row(bench, name, note, planted, arguments, theirs=_hashcats_options(of), endless=True)


def hybrid(bench: Bench, name: str, kind: str, *, mask_first: bool, of: str = "words") -> Row:
    words = _wordlist(bench.folder, count := bench.sized(1_000_000), of)
    order = -1 if mask_first else 1
    early = ("".join(pair[::order]) for pair in itertools.product(_first_words(bench, words), EARLY_ENDS))
    hashes, planted, note = _hashes(bench, name, kind, early)
    note += " × " + " + ".join([f"{count:,} {of}", "`?a` × 4"][::order])
    arguments = ["-a", "7" if mask_first else "6", "--markov-disable", *hashes, *[words, "?a" * 4][::order]]
    return job_row(bench, name, note, planted, arguments, theirs=_hashcats_options(of), endless=True)


def rules(
    bench: Bench, name: str, *, cold: bool = False, after_seconds: int = 0, longer: int = 1, of: str = "words"
) -> Row:
    """In a cold job keysift has no kernel cache, or that of one short run, while hashcat's stays warm."""
    bench = replace(bench, job_seconds=longer * bench.job_seconds)
    count = bench.sized(14_000_000 if of == "words" else 1_000_000)
    file, words = bench.rule_file(), _wordlist(bench.folder, count, of)
    shutil.copy(file, bench.folder)
    hashes, planted, note = _hashes(bench, name, "NT", early_candidates(bench, words))
    cache = f"the kernel cache of one run of {after_seconds} s" if after_seconds else "no kernel cache"
    note += f" × {count:,} {of} × `{file.name}`" + f"; keysift with {cache}" * cold
    note += f"; for {bench.job_seconds:g} s" * (longer > 1)
    arguments = [*hashes, words, "-r", file.name]
    row = job_row(bench, name, note, planted, arguments, theirs=_hashcats_options(of), endless=True)
    if not cold:
        return row
    return replace(row, ours=partial(row.ours, cold=True, after_seconds=after_seconds), warm_ups=row.warm_ups[:-1])


def long_list(bench: Bench, name: str, *, with_rules: bool) -> Row:
    """The host is the limit here, with a few rules or with none."""
    words, samples = cached_wordlist(bench.folder, count := bench.sized(282_000_000))
    hashes, planted, note = _hashes(bench, name, "NT", samples)
    note += f" × {count:,} words"
    if with_rules:
        if bench.few_rules is None:
            raise Failed("it needs --few-rules")
        shutil.copy(bench.few_rules, bench.folder)
        hashes, note = [*hashes, "-r", bench.few_rules.name], f"{note} × `{bench.few_rules.name}`"
    return job_row(bench, name, note, planted, [*hashes, words], metric="wall")


def office2013(bench: Bench, name: str) -> Row:
    """A planted password would end the timed job, so a job of its own finds one."""
    (words, _), (few_words, samples) = (cached_wordlist(bench.folder, bench.sized(count)) for count in (1_000_000, 10))
    bench = replace(bench, job_seconds=2 * bench.job_seconds)
    note = f"1 Office 2013 hash × {bench.sized(1_000_000):,} words; for {bench.job_seconds:g} s"
    row = job_row(bench, name, note, 0, ["-m", "9600", inputs.office2013("absent"), words], theirs=(), endless=True)
    proof = ["-m", "9600", "--backend", bench.backend, inputs.office2013(samples[0]), few_words]
    return replace(row, proof=partial(bench.keysift.job, *proof))


def md5crypt(bench: Bench, name: str, count: int) -> Row:
    words, samples = cached_wordlist(bench.folder, count := bench.sized(count))
    fields = ["$1$", (inputs.CRYPT64, 8), "$", (inputs.CRYPT64, 21), "."]
    first = schemes.md5_crypt.using(salt="." * 8).hash(samples[0])
    planted = inputs.hash_list(bench.folder / f"{name}.hashes", 1000, fields, [first])
    note = f"1,000 md5crypt hashes × {count:,} words"
    return job_row(bench, name, note, planted, ["-m", "500", f"{name}.hashes", words], endless=True)


SHAPES: dict[str, Callable[..., Row]] = {
    "combinator": partial(combinator, kind="NT"),
    "word-mask": partial(hybrid, kind="NT", mask_first=False),
    "mask-word": partial(hybrid, kind="NT", mask_first=True),
    "combinator-sha1": partial(combinator, kind="SHA-1"),
    "word-mask-sha256": partial(hybrid, kind="SHA-256", mask_first=False),
    "word-mask-salted": partial(hybrid, kind="salted", mask_first=False),
    "many-rules": rules,
    "many-rules-steady": partial(rules, longer=2),
    "many-rules-second": partial(rules, cold=True, after_seconds=1),
    "many-rules-cold": partial(rules, cold=True),
    "long-list": partial(long_list, with_rules=False),
    "long-list-few-rules": partial(long_list, with_rules=True),
    "md5crypt-words": partial(md5crypt, count=1_000_000),
    "md5crypt-few-words": partial(md5crypt, count=60_000),
    "office2013-words": office2013,
}
LONG_WORDS: dict[str, Callable[..., Row]] = {
    "phrase-word": partial(combinator, kind="NT", of="phrases"),
    "phrase-mask": partial(hybrid, kind="NT", mask_first=False, of="phrases"),
    "phrase-rules": partial(rules, of="phrases"),
    "cyrillic-mask": partial(hybrid, kind="NT", mask_first=False, of="Cyrillic words"),
    "cyrillic-rules": partial(rules, of="Cyrillic words"),
}
PARTS = {
    part: {name: partial(shape, name=name) for name, shape in shapes.items()}
    for part, shapes in (("everyday", SHAPES), ("long-words", LONG_WORDS))
}
