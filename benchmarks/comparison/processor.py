"""The comparisons on the processor. Our `-b` is a real job with a 7-character mask; John's figure is its `--test`.

For an `Example`, both run a mask on one of John's test lines instead, so that the cost is the same.
"""

from __future__ import annotations

import base64
import hashlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import bcrypt
from passlib import hash as schemes

from . import inputs
from .card import BRIEFLY, early_candidates, first_rules
from .commands import Failed
from .rows import Bench, Row, at_cost
from .tools import John, Measure

PLANTED = "baudit7"
ONE_THREAD = ("--backend", "cpu", "--threads", "1")
RULES = 500


@dataclass(frozen=True)
class Pair:
    name: str
    johns_name: str
    cost: tuple[int, ...] = ()  # what our `-b` must report
    marker: str = ""  # what John must say, to have that cost
    note: str = ""
    group: str = "all"
    hash_of: Callable[[bytes], str] | None = None  # for a planted password


def _raw(name: str) -> Pair:
    return Pair(name, f"raw-{name}", group="fast", hash_of=lambda password: hashlib.new(name, password).hexdigest())


def _sha_crypt(bits: int) -> Pair:
    scheme = getattr(schemes, f"sha{bits}_crypt").using(rounds=5000)
    return Pair(f"sha{bits}crypt", f"sha{bits}crypt", (5000,), "of 5000", "5,000 rounds", "slow", scheme.hash)


def _bcrypt(password: bytes) -> str:
    return bcrypt.hashpw(password, bcrypt.gensalt(5)).decode()


def _mscash2(password: bytes) -> str:
    return f"$DCC2$10240#alice#{schemes.msdcc2.hash(password, user='alice')}"


def _pbkdf2(password: bytes) -> str:
    fields = (salt := b"sixteen letters.", hashlib.pbkdf2_hmac("sha512", password, salt, 1000))
    return ":".join(["sha512:1000", *(base64.b64encode(field).decode() for field in fields)])


MAIN = [
    _raw("md5"),
    Pair("ntlm", "nt", group="fast", hash_of=schemes.nthash.hash),
    *map(_raw, ("sha1", "sha256", "sha512")),
    Pair("md5crypt", "md5crypt", group="slow", hash_of=schemes.md5_crypt.hash),
    *map(_sha_crypt, (256, 512)),
    Pair("bcrypt", "bcrypt", (5,), "of 32", "cost 5", "slow", _bcrypt),
    Pair("mscash2", "mscash2", (10240,), "", "10,240 rounds", "slow", _mscash2),
    Pair("pbkdf2-sha512", "pbkdf2-hmac-sha512", (1000,), "of 1000", "1,000 rounds", "slow", _pbkdf2),
]
OTHERS = [
    Pair("md4", "raw-md4"),
    Pair("mscash", "mscash"),
    Pair("ldap-ssha", "salted-sha1"),
    Pair("vbulletin", "dynamic_1007"),
    Pair("descrypt", "descrypt"),
    Pair("bsdicrypt", "bsdicrypt", (725,), "of 725", "725 rounds"),
    Pair("lm", "lm"),
    Pair("phpass", "phpass", (11,), "of 2048", "2,048 rounds"),
    Pair("pbkdf2-sha1", "pbkdf2-hmac-sha1", (1000,), "of 1000", "1,000 rounds"),
    Pair("pbkdf2-sha256", "pbkdf2-hmac-sha256", (1000,), "of 1000", "1,000 rounds"),
    Pair("wpa", "wpapsk", (4096,)),
    Pair("scrypt", "scrypt", (16384, 8, 1), "(16384, 8, 1)", "N=16384, r=8, p=1"),
    Pair("office2007", "office", (50000,), "of 50000", "50,000 rounds"),
    Pair("pdf-r4", "pdf", (16,), "(revision) of 4"),
    Pair("rar3", "rar", (16384,), "length 5", "John's passwords have 5 characters, which is less work"),
    Pair("rar5", "rar5", (32800,), "of 32768", "2^15 rounds"),
    Pair("7z", "7z", (19,), "of 524288", "2^19 rounds; John's passwords have other lengths"),
    Pair("winzip-aes", "zip", (1000, 3)),
    Pair("zipcrypto", "pkzip"),
]


@dataclass(frozen=True)
class Example:
    """One of John's self-tests, on whose line both programs run the same mask."""

    name: str
    johns_name: str
    number: int
    note: str = ""


OTHER_EXAMPLES = [
    Example("argon2", "argon2", 0, "a mask on John's example"),
    Example("drupal7", "drupal7", 0, "a mask on John's example"),
    Example("oracle12", "oracle12c", 0, "a mask on John's example"),
    Example("sunmd5", "sunmd5", 0, "a mask on John's example"),
]
FILES = [
    Example("office2013", "office", 12),
    Example("pdf-r6", "pdf", 3),
    Example("keepass-kdbx3", "keepass", 1),
    Example("office97", "oldoffice", 0),
    Example("office97-cryptoapi", "oldoffice", 2, "128-bit key"),
    Example("opendocument-blowfish", "odf", 0, "1,024 rounds"),
    Example("opendocument-aes", "odf", 1, "1,024 rounds"),
    Example("pem-aes128", "ssh", 0),
    Example("pem-3des", "ssh", 1),
    Example("openssh", "ssh", 10, "16 rounds"),
    Example("pkcs8-pbkdf2-sha1", "pem", 0, "2,048 rounds; 3DES"),
    Example("pkcs12-sha1", "pfx", 0, "2,048 rounds"),
    Example("pkcs12-sha256", "pfx", 3, "2,048 rounds"),
    Example("putty2", "putty", 1),
    Example("jks-store", "keystore", 0),
    Example("gpg-sha1", "gpg", 0),
    Example("ansible-vault", "ansible", 0),
    Example("bitlocker", "bitlocker", 0),
]


def _john(bench: Bench) -> John:
    if bench.john is None:
        raise Failed("it needs --john")
    return bench.john


def _benchmark(bench: Bench, name: str, threads: int) -> Callable[..., Measure]:
    options = ["--backend", "cpu", "--threads", str(threads), "--runtime", str(bench.seconds)]
    return partial(bench.keysift.benchmark, name, *options)


def thread(bench: Bench, pair: Pair) -> Row:
    john, start = _john(bench), _benchmark(bench, pair.name, 1)

    def theirs() -> Measure:
        measure = john.benchmark(pair.johns_name, bench.seconds)
        if pair.marker not in measure.details["said"]:
            raise Failed(f"this John tests another cost: {measure.details['said']}")
        return measure

    row = Row(pair.name, lambda: at_cost(start(), pair.cost), theirs, pair.note, group=pair.group)
    if pair.hash_of:
        row.proof = partial(bench.keysift.find_in_mask, pair.name, pair.hash_of(PLANTED.encode()), PLANTED, *ONE_THREAD)
    else:
        row.warm_ups = [partial(start, *BRIEFLY)]
    return row


def on_example(bench: Bench, of: Example) -> Row:
    john, hashes, words, mask = _john(bench), f"{of.name}.hash", f"{of.name}.words", "?a" * 7
    line, password = john.example(of.johns_name, of.number)
    (bench.folder / hashes).write_text(line + "\n")
    (bench.folder / words).write_text(password + "\n")
    job, seconds = ["-m", of.name, *ONE_THREAD, hashes], max(round(bench.seconds), 2)
    attack = [*job, "-a", "3", mask, "--specialise", "always"]
    ours = partial(bench.keysift.running_speed, *attack, "--runtime", str(seconds + 0.8))
    options = [f"--format={of.johns_name}", f"--mask={mask}", f"--max-run-time={seconds}", hashes]
    row = Row(of.name, ours, partial(john.running_speed, *options), of.note, group="all")
    row.warm_ups = [partial(bench.keysift.job, *attack, *BRIEFLY)]
    row.proof = partial(bench.keysift.job, *job, words)
    return row


def rules(bench: Bench) -> Row:
    john, folder, count = _john(bench), bench.folder, bench.sized(200_000)
    rules = first_rules(bench, RULES)
    section = f'[List.Rules:First]\n!! hashcat logic ON\n.include "{rules}"\n!! hashcat logic OFF\n'
    (folder / "first.conf").write_text(f".include <john.conf>\n{section}")
    samples = inputs.wordlist(folder / "thread.words", count)
    (folder / "samples.words").write_text("\n".join(samples))
    planted = inputs.nt_hashes(folder / "thread.hashes", 100_000, early_candidates(bench, "samples.words"))
    ours = partial(bench.keysift.job, "-m", "ntlm", *ONE_THREAD, "-r", rules, "thread.hashes", "thread.words")
    options = ["--config=first.conf", "--format=nt", "--wordlist=thread.words", "--rules=First", "thread.hashes"]
    note = f"100,000 NT hashes × {count:,} words × the first {RULES} rules of `{bench.rule_file().name}`"
    warm_up = partial(ours, *BRIEFLY[:4])
    return Row("rules", ours, partial(john.job, *options), note, "wall", planted=planted, warm_ups=[warm_up])


def cores(bench: Bench, name: str) -> Row:
    two, one = (_benchmark(bench, name, threads) for threads in (2, 1))
    return Row(name, two, one, group="all", warm_ups=[partial(one, *BRIEFLY)])


PARTS: dict[str, dict[str, Callable[[Bench], Row]]] = {
    "thread": {pair.name: partial(thread, pair=pair) for pair in MAIN},
    "thread-jobs": {"rules": rules},
    "cores": {name: partial(cores, name=name) for name in ("md5", "sha512crypt", "bcrypt")},
    "other-threads": {pair.name: partial(thread, pair=pair) for pair in OTHERS}
    | {each.name: partial(on_example, of=each) for each in OTHER_EXAMPLES},
    "file-threads": {each.name: partial(on_example, of=each) for each in FILES},
}
