"""The comparisons on a card. Each part maps its rows' names to functions that prepare them."""

from __future__ import annotations

import functools
import hashlib
import itertools
import re
import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from . import inputs
from .commands import Failed
from .rows import Bench, Row, at_cost

BRIEFLY = ("--specialise", "always", "--tune", "never", "--runtime", "0.1")
MODESTLY = ("--device-memory", "32G")  # proofs run side by side, and a memory-hard one would take all
LONGEST_ARGUMENT = 100_000  # Linux takes 128 KiB
MASK = ("-a", "3", "--markov-disable")


@functools.cache
def cached_wordlist(folder: Path, count: int) -> tuple[str, list[str]]:
    return f"{count}.words", inputs.wordlist(folder / f"{count}.words", count)


def job_row(
    bench: Bench,
    name: str,
    note: str,
    planted: int,
    arguments: Sequence[str],
    *,
    ours: Sequence[str] = (),
    theirs: Sequence[str] = ("-O",),
    endless: bool = False,
    metric: str = "rate",
) -> Row:
    """A job that is compared by its rate is cut short, if it takes long."""
    limit = ["--runtime", str(max(round(bench.job_seconds), 1))]
    ours = ["--backend", bench.backend, *arguments, *ours]
    theirs = ["-w", "3", *theirs, *arguments]
    row = Row(name, partial(bench.keysift.job, *ours, *limit * endless), None, note, metric, planted=planted)
    row.warm_ups = [partial(bench.keysift.job, *ours, *BRIEFLY[:4], *limit * endless)]
    if bench.hashcat:
        row.theirs = partial(bench.hashcat.job, *theirs, *limit * (metric == "rate"))
        row.warm_ups = [partial(bench.hashcat.compile, "--potfile-disable", *theirs), *row.warm_ups]
    return row


def shadow(bench: Bench) -> Row:
    (words, samples), count = cached_wordlist(bench.folder, 1000), bench.sized(1000)
    planted = inputs.shadow_hashes(bench.folder / "shadow.hashes", count, samples)
    note = f"{count:,} sha512crypt hashes × 1,000 words"
    return job_row(
        bench, "shadow", note, planted, ["-m", "1800", "shadow.hashes", words], theirs=()
    )  # faster without -O


def salts(bench: Bench) -> Row:
    (words, samples), count = cached_wordlist(bench.folder, 1000), bench.sized(3_000_000)
    planted = inputs.vbulletin_hashes(bench.folder / "salts.hashes", count, samples)
    note = f"{count:,} vbulletin hashes × 1,000 words; keysift in 384 MB"
    return job_row(
        bench, "salts", note, planted, ["-m", "2611", "salts.hashes", words], ours=["--device-memory", "384M"]
    )


def first_rules(bench: Bench, count: int) -> str:
    """The name of a file of the first plain rules."""
    lines = bench.rule_file().read_bytes().splitlines()
    rules = [line + b"\n" for line in lines if re.fullmatch(rb"(?!#)[ -~]+", line)]
    (bench.folder / f"{count}.rules").write_bytes(b"".join(rules[:count]))
    return f"{count}.rules"


def early_candidates(bench: Bench, words: str) -> list[str]:
    """What the first two rules make of the first 100 words: a run meets some of these early, in any order."""
    with (bench.folder / words).open() as file:
        (bench.folder / "early.words").write_text("".join(itertools.islice(file, 100)))
    return bench.keysift.run("--stdout", "--quiet", "-r", first_rules(bench, 2), "early.words").text.splitlines()


def rules(bench: Bench) -> Row:
    file, count = bench.rule_file(), bench.sized(100_000_000)
    words, _ = cached_wordlist(bench.folder, count)
    planted = inputs.nt_hashes(bench.folder / "rules.hashes", 100_000, early_candidates(bench, words))
    note = f"100,000 NT hashes × {count:,} words × `{file.name}`"
    shutil.copy(file, bench.folder)
    return job_row(bench, "rules", note, planted, ["-m", "1000", "-r", file.name, "rules.hashes", words], endless=True)


def words(bench: Bench) -> Row:
    """It comes after `rules`, in which hashcat counts the words and stores their number."""
    file, samples = cached_wordlist(bench.folder, count := bench.sized(100_000_000))
    planted = inputs.nt_hashes(bench.folder / "words.hashes", 100_000, samples)
    note = f"100,000 NT hashes × {count:,} words"
    return job_row(bench, "words", note, planted, ["-m", "1000", "words.hashes", file], metric="wall")


def mask(bench: Bench) -> Row:
    early = ["baaaaaaa", "!       "]  # in our order, and in hashcat's
    planted = inputs.nt_hashes(bench.folder / "mask.hashes", 100_000, early)
    arguments = ["-m", "1000", *MASK, "mask.hashes", "?a" * 8]
    return job_row(bench, "mask", "100,000 NT hashes × `?a` × 8", planted, arguments, endless=True)


def tiny(bench: Bench, *, cold: bool) -> Row:
    file, samples = cached_wordlist(bench.folder, 10)
    arguments = ["-m", "0", hashlib.md5(samples[-1].encode()).hexdigest(), file]
    note = f"1 MD5 hash × 10 words, {'with no' if cold else 'with a'} kernel cache; keysift picks the device"
    ours, hashcat = partial(bench.keysift.job, *arguments, cold=cold), bench.hashcat
    row = Row("tiny-cold" if cold else "tiny", ours, None, note, "wall", planted=1, warm_ups=[ours] * (not cold))
    if hashcat:
        row.theirs = partial(hashcat.job, *arguments, cold=cold)
        row.warm_ups = [*row.warm_ups, *[partial(hashcat.compile, "--potfile-disable", *arguments)] * (not cold)]
    return row


@dataclass(frozen=True)
class Peak:
    """hashcat's `-b` times its example hash. Where our `-b` has another cost, we run a job on that hash."""

    name: str
    mode: int
    note: str = ""
    cost: tuple[int, ...] | None = ()  # what our `-b` must report; None for a job on hashcat's example
    marker: str = ""  # what hashcat's example must hold, to have the cost in the note
    recipe: str = ""  # of the same formula as hashcat's mode
    seconds: float = 2  # the least for a job on hashcat's example


PEAKS = [
    Peak("md5", 0),
    Peak("ntlm", 1000),
    Peak("sha1", 100),
    Peak("sha256", 1400),
    Peak("sha512", 1700),
    Peak("vbulletin", 2611),
    Peak("md5crypt", 500),
    Peak("sha256crypt", 7400, "5,000 rounds", (5000,)),
    Peak("sha512crypt", 1800, "5,000 rounds", (5000,)),
    Peak("bcrypt", 3200, "cost 5", (5,), "$05$"),
    Peak("mscash2", 2100, "10,240 rounds", (10240,), "$10240#"),
    Peak("wpa", 22000, "PMKID", (4096,), "WPA*01"),
    Peak("pbkdf2-sha512", 12100, "1,000 rounds", (1000,), ":1000:"),
    Peak("office2007", 9400, "50,000 rounds", (50000,)),
    Peak("office2010", 9500, "100,000 rounds", (100000,), "*100000*"),
    Peak("office2013", 9600, "100,000 rounds", (100000,), "*100000*"),
    Peak("rar3", 12500, "5 characters", None),
    Peak("rar5", 13000, "2^15 rounds", (32800,), "$15$"),
]
OTHER_PEAKS = [
    Peak("descrypt", 1500),
    Peak("lm", 3000),
    Peak("scrypt", 8900, "N=16384, r=8, p=1", (16384, 8, 1), ":16384:8:1:"),
    Peak("argon2", 34000, "id, 64 MiB, t=3, p=1", (2, 19, 65536, 3, 1, 32), "id$v=19$m=65536,t=3,p=1"),
    Peak("pdf-r2", 10400, "40-bit key", (5,), "*2*40*"),
    Peak("pdf-r3", 10500, "128-bit key", (16,), "*3*128*"),
    Peak("pdf-r5", 10600),
    Peak("pdf-r6", 10700),
    Peak("7z", 11600, "2^14 rounds", None, "$14$"),
    Peak("keepass-kdbx3", 13400, "24,569 rounds", None, "*24569*"),
    Peak("winzip-aes", 13600, "AES-128", None, "*0*1*"),
    Peak("zipcrypto", 17225, "3 members", None, "$3*"),
]
FILE_PEAKS = [
    Peak("pdf-r3-owner", 25400, "128-bit key", (16,), "*3*128*"),
    Peak("office97", 9700),
    Peak("office97-cryptoapi", 9800, "40-bit key", (5,), "$3*"),
    Peak("office-sheet", 25300, "100,000 rounds", (100000,), "$100000$"),
    Peak("opendocument-blowfish", 18600, "1,024 rounds", (1024, 0), "*1024*"),
    Peak("opendocument-aes", 18400, "100,000 rounds", (100000, 1), "*100000*"),
    Peak("luks-sha1", 29511, "151,351 rounds, 128-bit key", None, "$128$151351$"),
    Peak("luks-sha256", 29521, "92,180 rounds, 128-bit key", None, "$128$92180$"),
    Peak("luks-sha512", 29531, "71,794 rounds, 256-bit key", None, "$256$71794$"),
    Peak("luks-argon2", 34100, "id, 1 GiB, t=4, p=4", None, "$m=1048576,t=4,p=4$", seconds=6),
    Peak("bitlocker", 22100, "2^20 rounds", None, "$1048576$", seconds=3),
    Peak("pem-aes128", 22931, "AES-128", None),
    Peak("pem-3des", 22911, "3DES", None),
    Peak("jks-key", 15500, "a Java key", None),
    Peak("gpg-sha1", 17010, "SHA-1, AES-256", None),
    Peak("ansible-vault", 16900, "10,000 rounds", None),
    Peak("pkcs8-pbkdf2-sha256", 24420, "PBKDF2-SHA256, 2,048 rounds", None),
]
MODE_PEAKS = [
    Peak("sha224", 1300),
    Peak("sha384", 10800),
    Peak("sha3-256", 17400),
    Peak("keccak-256", 17800),
    Peak("blake2b-512", 600),
    Peak("blake2s-256", 31000),
    Peak("ripemd160", 6000),
    Peak("mysql41", 300),
    Peak("md5-md5", 2600),
    Peak("hmac-sha256-key-pass", 1450),
    Peak("mssql2012", 1731),
    Peak("recipe", 4520, "`sha1(salt . sha1(pass))`, against mode 4520", recipe="sha1(salt . sha1(pass))"),
]


def _benchmark(bench: Bench, name: str, backend: str, *options: str) -> tuple[Callable, Callable]:
    """The timed run, and its warm-up."""
    start = partial(bench.keysift.benchmark, name, "--backend", backend, *options)
    return partial(start, "--runtime", str(bench.seconds)), partial(start, *BRIEFLY)


def peak(bench: Bench, of: Peak, group: str) -> Row:
    if (hashcat := bench.hashcat) is None:
        raise Failed("it needs --hashcat")
    recipe = ("--hash-recipe", of.recipe) if of.recipe else ()
    example, where = hashcat.example(of.mode), ("--backend", bench.backend, *recipe)
    hash_ = example["example_hash"]
    if of.marker not in hash_:
        raise Failed(f"this hashcat's example has another cost: {hash_[:60]}")
    if len(hash_) > LONGEST_ARGUMENT:
        (bench.folder / f"{of.name}.hash").write_text(hash_ + "\n")
        hash_ = f"{of.name}.hash"
    timed, _ = _benchmark(bench, of.name, bench.backend, *recipe)
    row = Row(of.name, lambda: at_cost(timed(), of.cost), partial(hashcat.benchmark, of.mode), of.note, group=group)
    row.warm_ups = [partial(hashcat.compile, "-m", str(of.mode), "-O", "-a", "3", hash_, example["benchmark_mask"])]
    row.proof = partial(bench.keysift.find_in_mask, of.name, hash_, example["example_pass"], *where, *MODESTLY)
    if of.cost is None:
        job = ["-m", of.name, *where, *MASK, "--specialise", "always", hash_, example["benchmark_mask"]]
        row.ours = partial(bench.keysift.running_speed, *job, "--runtime", str(max(bench.seconds, of.seconds) + 0.8))
        row.note += "; a job on hashcat's example"
        if example["benchmark_mask"] != "?a" * len(example["example_pass"]):
            row.warm_ups = [*row.warm_ups, partial(bench.keysift.job, *job, *BRIEFLY, *MODESTLY)]
    return row


def opencl(bench: Bench, name: str) -> Row:
    (ours, first), (theirs, second) = (_benchmark(bench, name, backend) for backend in ("opencl", bench.backend))
    return Row(name, ours, theirs, group="all", warm_ups=[first, second])


def agreement(bench: Bench) -> Row:
    timed, warm_up = _benchmark(bench, "md5", bench.backend)
    arguments = ["-m", "md5", "--backend", bench.backend, *MASK, hashlib.md5(b"").hexdigest(), "?a" * 7]
    job = partial(bench.keysift.job, *arguments, "--runtime", str(bench.long_seconds))
    return Row("md5", timed, job, f"{bench.seconds:g} s against {bench.long_seconds:g} s", warm_ups=[warm_up])


PARTS: dict[str, dict[str, Callable[[Bench], Row]]] = {
    "jobs": {job.__name__: job for job in (shadow, salts, rules, words, mask)}
    | {"tiny": partial(tiny, cold=False), "tiny-cold": partial(tiny, cold=True)},
    "peak": {each.name: partial(peak, of=each, group="all") for each in PEAKS},
    "opencl": {name: partial(opencl, name=name) for name in ("md5", "sha256", "sha512crypt", "bcrypt", "mscash2")},
    "agreement": {"md5": agreement},
    "other-peaks": {each.name: partial(peak, of=each, group="all") for each in OTHER_PEAKS},
    "files": {each.name: partial(peak, of=each, group="all") for each in FILE_PEAKS},
    "modes": {each.name: partial(peak, of=each, group="all") for each in MODE_PEAKS},
}
