"""Every layout of a hash list gives the same targets and accounts, and every other line gives a reason."""

import base64
import csv
import hashlib
import io
import random
from pathlib import Path

import numpy as np
import pytest
from compiling import RELEASED
from passlib import hash as schemes
from running import crack, md5, write

from keysift.errors import InputError
from keysift.formats.registry import built_in
from keysift.inputs.accounts import reader
from keysift.inputs.accounts.account import Absence, Status
from keysift.inputs.accounts.hashlist import load_hashes
from keysift.inputs.accounts.readers import lists, locked, table
from keysift.inputs.accounts.rewrite import without_lines
from keysift.inputs.locked.lock import Lock
from keysift.job import Job

A, B, C = (md5(word) for word in (b"oak", b"elm", b"ash"))
NT, LM, BLANK = schemes.nthash.hash("oak"), schemes.lmhash.hash("oak"), "aad3b435b51404ee" * 2
CRYPT = schemes.md5_crypt.using(salt="saltsalt").hash("oak")
DES = schemes.des_crypt.using(salt="a9").hash("oak")


def load(*lines, **options):
    return load_hashes(Job(write("hashes", lines), **options))


def entries(hashes):
    """Sorted pairs of an account and its hash."""
    names = hashes.entry_accounts or [b""] * len(hashes.entry_targets)
    pairs = zip(names, hashes.entry_targets.tolist(), strict=True)
    return sorted((name.decode(), hashes.canonical(target).decode()) for name, target in pairs)


def formats_of(hashes, target=0):
    return {each.format.name for each in hashes.sets if target in each.ids}


def reasons(hashes):
    return {skipped.line: skipped.reason for skipped in hashes.skipped}


@pytest.mark.parametrize(
    "layout",
    [
        "u:{}",
        " u : {} ",
        "u:{}:::",
        '"u:{}"',
        "u,`{}`,,",
        "u:\xa0{}\u200b",
        "u:{}:20000:0:99999:7:::",
        "u:!{}:20000::::::",
        "u:*LK*{}:20000::::::",
        "u:{}:1000:1000:Test User,,,:/home/u:/bin/sh",
        "u:*LOCKED*{}:1001:1001::0:0:User &:/home/u:/bin/sh",
        "u,{}",
        "7;u;{};2024-01-01 10:00:00",
        "u\t{}",
        "u {}",
        "7:u:{}",
        '"u","{}"',
        "| u | {} |",
    ],
)
def test_every_format_in_every_layout(layout):
    is_common = layout in ("u:{}", "u,{}", "u:{}:20000:0:99999:7:::", '"u","{}"')
    for format_ in (each for each in built_in().formats if is_common or each.name in RELEASED):
        example = format_.example.decode()
        if layout == "u,{}" and "," in example and format_.name not in RELEASED:
            continue  # without quotes, the hash is several cells
        if format_.name != "lm" and (":" not in example or layout in ("u:{}", "u,{}", "u\t{}", '"u","{}"')):
            hashes = load(layout.format(example), mode=None if format_.first_spelling.by_default else format_.name)
            assert entries(hashes) == [("u", example)] and format_.name in formats_of(hashes), format_
            assert not hashes.skipped


def exported(rng, header, rows):
    """As some program would write the table."""
    style = rng.choice(["csv"] * 4 + ["mysql", "psql", "columns"])
    if style == "csv":
        separator, file = rng.choice(",;\t|"), io.StringIO()
        file.write(rng.choice(["", f"sep={separator}\n", "Password export, second quarter\n\n"]))
        quoting = rng.choice([csv.QUOTE_ALL, csv.QUOTE_MINIMAL])
        csv.writer(file, delimiter=separator, quoting=quoting).writerows([header, *rows, [""] * len(header)])
        return file.getvalue()
    widths = [max(len(row[i]) for row in [header, *rows]) for i in range(len(header))]
    joint = "   " if style == "columns" else " | "
    head, *body = (joint.join(map(str.ljust, row, widths)) for row in [header, *rows])
    if style == "mysql":
        rule = "+" + "+".join("-" * (width + 2) for width in widths) + "+"
        return "\n".join(
            [rule, f"| {head} |", rule, *(f"| {line} |" for line in body), rule, "3 rows in set (0.00 sec)"]
        )
    return "\n".join([f" {head}", "-" * len(head), *(f" {line}" for line in body), "(3 rows)"])


def test_tables():
    rng = random.Random(1)
    for _ in range(300):
        salted, prefix = rng.random() < 0.4, rng.choice(["", "", "0x", "\\x"])
        people = [
            {
                "user": f"{rng.choice(['ann', 'Bo Berg', 'çelik', 'Smith, J'])}{n}",
                "hash": rng.choice([prefix + md5(b"%d" % n), prefix + md5(b"%d" % n).upper(), *[CRYPT] * (not salted)]),
                "salt": "".join(rng.choices("abc,;:'\"9", k=4)) + "z",
                "id": str(n),
                "token": md5(b"token %d" % n),
                "created": "2024-03-01 10:00:00",
                "role": "administrator",
            }
            for n in range(rng.randint(1, 6))
        ]
        columns = [
            "user",
            "hash",
            *["salt"] * salted,
            *rng.sample(["id", "token", "created", "role"], rng.randint(0, 4)),
        ]
        rng.shuffle(columns)
        names = {
            "user": rng.choice(["user", "User Name", "LOGIN", "user_login"]),
            "hash": rng.choice(["hash", "Password", "password_hash", "user_pass"]),
            "salt": rng.choice(["salt", "PasswordSalt"]),
        }
        text = exported(rng, [names.get(c, c) for c in columns], [[person[c] for c in columns] for person in people])
        hashes = load(text)
        expected = [
            (p["user"], CRYPT if p["hash"] == CRYPT else md5(p["id"].encode()) + f":{p['salt']}" * salted)
            for p in people
        ]
        assert entries(hashes) == sorted(expected), text
        assert list(reasons(hashes)) == [1] * text.startswith("Password export"), text


def test_rows_without_a_hash_are_reported():
    hashes = load("user,hash,token", f"a,{A},{C}", f"b,{B[:-1]},{C}", f"c,1.23457E+31,{C}", f"d,NULL,{C}", f"e,oak,{C}")
    assert entries(hashes) == [("a", A)]
    why = reasons(hashes)
    assert why[3] == "31 hex digits; MD5 has 32" and "spreadsheet" in why[4] and list(why) == [3, 4, 5, 6]
    assert [(each.account, each.why) for each in hashes.hashless] == [(b"d", Absence.NOT_STORED)]


def test_a_cell_may_hold_line_ends():
    hashes = load("user,note,hash", f'a,"two\nlines",{A}', f"b,,{B}")
    assert entries(hashes) == [("a", A), ("b", B)] and not hashes.skipped
    with pytest.raises(InputError, match="span several lines"):
        without_lines("hashes", [])


def test_a_guess_about_salts_is_announced():
    assert "without salts" in load(f"a,{A},x7!").notes[0]
    hashes = load(f"a,{A},x7!", mode="2611")
    assert entries(hashes) == [("a", f"{A}:x7!")] and "column 3" in hashes.notes[0]
    assert not load(f"a,{A}").notes


def test_unix_accounts():
    hashes = load(
        "daemon:*:20000:0:99999:7:::",
        "guest::20000:0:99999:7:::",
        "root:x:0:0:root:/root:/bin/sh",
        f"gone:!{{CRYPT}}{CRYPT}:20000:0:99999:7::1:",
        f"announcements:{DES}:20000:0:99999:7:::",
        "new:!!:20000::::::",
    )
    assert entries(hashes) == [("announcements", DES), ("gone", CRYPT)]
    assert dict(zip(hashes.entry_accounts, hashes.entry_status, strict=True)) == {
        b"gone": Status.LOCKED | Status.DISABLED,
        b"announcements": 0,
    }
    whys = [Absence.LOCKED, Absence.NO_PASSWORD, Absence.IN_SHADOW, Absence.LOCKED]
    assert [each.why for each in hashes.hashless] == list(reasons(hashes).values()) == whys


DUMP = [
    "Impacket v0.12.0 - Copyright",
    f"[*] Target system bootKey: 0x{A}",
    f"LAB\\ann:1101:{LM}:{NT}::: (status=Disabled)",
    f"LAB\\ann_history0:1101:{BLANK}:{B}:::",
    f"PC$:1102:{BLANK.upper()}:{NT.upper()}::: (pwdLastSet=2024-01-01 10:00) (status=Enabled)",
    "guest:501:NO PASSWORD*********************:NO PASSWORD*********************:::",
    f"LAB\\ann:aes128-cts-hmac-sha1-96:{C}",
    f"NL$KM:{C * 4}",
    f"LAB/bo:$DCC2$10240#bo#{C}: (2024-01-01 10:00:00)",
    f"LAB/cy:{C}:cy: (2024-01-01 10:00:00)",
    f"di:1000:{'X' * 32}:{A.upper()}:[DU         ]:LCT-5F3A2B1C:",
    f"ed:1103:{BLANK}:{A[1:]}:::",
]


def test_windows_dumps():
    hashes = load(*DUMP)
    assert entries(hashes) == sorted(
        [
            *[("LAB\\ann", NT), ("LAB\\ann", LM), ("LAB\\ann_history0", B), ("PC$", NT), ("di", A)],
            *[("LAB/bo", f"$DCC2$10240#bo#{C}"), ("LAB/cy", f"{C}:cy")],
        ]
    )
    assert {each.format.name: len(each) for each in hashes.sets} == {"ntlm": 3, "lm": 1, "mscash": 1, "mscash2": 1}
    status = {name: bits for name, bits in zip(hashes.entry_accounts, hashes.entry_status, strict=True) if bits}
    assert status == {
        b"LAB\\ann": Status.DISABLED,
        b"LAB\\ann_history0": Status.HISTORY,
        b"PC$": Status.MACHINE,
        b"di": Status.DISABLED,
    }
    assert list(reasons(hashes)) == [1, 2, 6, 7, 8, 12] and reasons(hashes)[12].startswith("31 hex digits")
    assert entries(load(*DUMP, mode="lm")) == [("LAB\\ann", LM)]


@pytest.mark.parametrize("name", ["x.zip", "C:\\a, b\\x.zip/f.txt", "[1] a:b c.rar"])
@pytest.mark.parametrize("tail", ["", ":f.txt:x.zip::C:\\a, b\\x.zip", ":0::::x.rar", ":::::x.pdf"])
def test_lines_of_johns_extractors(name, tail):
    assert entries(load("ver 2.0 x.zip/f.txt PKZIP Encr: cmplen=18", f"{name}:{CRYPT}{tail}")) == [(name, CRYPT)]


def test_a_locked_file_gives_its_locks(monkeypatch):
    locks = [Lock("md5crypt", CRYPT.encode())]
    monkeypatch.setattr(locked, "locks_of", lambda *_: locks)
    hashes = load("anything")
    assert (hashes.locks, entries(hashes)) == (locks, [("", CRYPT)])
    with pytest.raises(InputError, match=r"^hashes: a md5crypt hash, but -m asks for md5$"):
        load("anything", mode="0")


def test_ldif():
    folded = base64.b64encode(f"{{CRYPT}}{CRYPT}".encode()).decode()
    hashes = load(
        *["version: 1", "dn: uid=ann,dc=lab", f"userPassword:: {folded[:20]}", f" {folded[20:]}", "uid: ann", ""],
        *["dn: uid=bo,dc=lab", "uid: bo", f"sambaNTPassword: {NT}", "userPassword: hunter2", f"description: {A}"],
    )
    assert entries(hashes) == [("ann", CRYPT), ("bo", NT)]
    assert "in the clear" in reasons(hashes)[10] and len(hashes.skipped) == 1


def test_spellings_of_one_hash_are_one_target():
    hashes = load(f"a:$NT${NT}", f"b:7:{BLANK}:{NT}:::", f"c:0x{NT.upper()}", NT, mode="1000")
    assert len(hashes) == 1 and hashes.accounts(0) == [b"a", b"b", b"c"]
    assert (hashes.hashes.item(0), hashes.canonical(0)) == (f"$NT${NT}".encode(), NT.encode())
    assert entries(load(f"$dynamic_6${A}$x:!", f"{A}:x:!", mode="2611")) == [("", f"{A}:x:!")] * 2
    sha1 = hashlib.sha1(b"oak").hexdigest()
    for line, name in [(f"$dynamic_0${A}", "md5"), (f"$MD4${A}", "md4"), (f"$dynamic_26${sha1}", "sha1")]:
        assert formats_of(load(line)) == {name}


def test_prose_gives_no_targets():
    lines = [
        "announcements",
        "PasswordHashes",
        "Notifications",
        "1234567890126",
        "see announcements below",
        "a,suggestions12",
    ]
    assert list(reasons(load(A, *lines))) == [2, 4, 5, 6, 7]
    assert entries(load(DES, f"u:{DES}")) == [("", DES), ("u", DES)]


@pytest.mark.parametrize(
    ("line", "why"),
    [
        (A[:-1], "31 hex digits; MD5 has 32"),
        (f"u:{A}0", "33 hex digits; MD5 has 32"),
        (f"u,{A[:-1]}", "31 hex digits"),
        (f"{A[:20]}O{A[21:]}", "character 21"),
        ("u;1,23457E+31", "spreadsheet"),
        (f"u:{CRYPT[:-1]}", "md5crypt: the digest has 21 characters"),
        ("u:$sm3$4000$saltsalt$cIZHwa2WtEkH6bNLfNsw", "the scheme $sm3$ is not supported"),
        (f'{{"user": "u", "hash": "{A}"}}', "JSON"),
        (f"INSERT INTO users VALUES (1,'u','{A}',0),(2,'v','{B}');", "SQL"),
        (f"#u:{CRYPT}", "commented out"),
        (f"{A}:{'s' * 300}", "the salt has 300 bytes"),
    ],
)
def test_the_cause_is_named_and_no_secret_quoted(line, why):
    with pytest.raises(InputError) as caught:
        load("some notes", line)
    message = str(caught.value)
    assert message.startswith("hashes: no usable hash. Line 2: ") and why in message and A[:8] not in message


def test_names_in_a_legacy_code_page():
    assert load(b"m\xfcller:" + A.encode()).accounts(0) == ["müller".encode()]


def test_username_and_separator():
    assert entries(load(f"{A}:{B}", username=True)) == [(A, B)]
    assert entries(load(f"u;{A};a:b", f"{B};c", separator=";", mode="10")) == [("", f"{B};c"), ("u", f"{A};a:b")]


@pytest.mark.parametrize(
    ("line", "options"),
    [
        ("{}:785C37", {"hex_salt": True}),
        ("{}:$HEX[785c37]", {}),
        ("{}:x\\7  ", {}),
        ("{}:x\\\\7", {}),
        ("$dynamic_1${}$HEX$785c37", {}),
    ],
)
def test_spellings_of_a_salt(line, options):
    write("hashes", [line.format(md5(b"oakx\\7")), f"{A}:odd"])
    result = crack("hashes", write("words", ["oak"]), mode="10", **options)
    assert result.passwords == [b"oak"] and list(result.skipped) == [2] * len(options)


def test_a_field_after_a_digest_may_be_no_salt():
    assert {"md5", "md5-pass-salt"} <= formats_of(load(f"u:{A}:u@example.org"))


def outcome(mode):
    """What each line gave."""
    hashes, lines = load_hashes(Job("hashes", mode=mode)), Path("hashes").read_text().split("\n")
    columns = (hashes.entry_lines, hashes.entry_targets, hashes.entry_accounts, hashes.entry_status)
    misses = {(lines[line - 1], why) for line, why in reasons(hashes).items()}
    unread = {(lines[each.line], each.account, each.status) for each in hashes.unread}
    return (
        misses
        | unread
        | {
            (lines[line], name, hashes.canonical(target), frozenset(formats_of(hashes, target)), status)
            for line, target, name, status in zip(*columns, strict=True)
        }
    )


def mangled(rng, line):
    for _ in range(rng.choice([0, 0, 1, 1, 2])):
        at = rng.randrange(len(line) + 1)
        line = line[:at] + rng.choice(["", *" \t:,;|\"'#$!xa0"]) + line[at + rng.randrange(2) :]
    return line


def leave_every_line(self):
    yield from ()
    return np.arange(len(self.lines))


@pytest.mark.parametrize("mode", [None, "1000", "10"])
def test_the_compiled_readers_agree_with_the_plain_one(mode, monkeypatch):
    rng = random.Random(2)
    mixed = [
        A,
        f"u:{B}",
        f"u:{C}:salt",
        f"{C}:a:b",
        A[2:],
        f"u:{A[1:]}",
        "maple7",
        f"w:{CRYPT}:1:0:9:7:::",
        f"u:5:{LM}:{NT}:::",
        f"v:6:{BLANK}:{A}::: (status=Disabled)",
        f"v:6:{BLANK}:{A}::: (pwdLastSet=2024-01-01 10:00) (Enabled=False)",
        f"NTHash:{A}",
        f"hmac-md5:{A}:key",
    ]
    samples = [
        (mixed[:1] * 5, mixed),
        (["user,hash", *[f"u,{A}"] * 5], [f"u,{A}", f'"v w","{B}"', f"u,{C}:salt", f"u,{CRYPT}", f"u,0x{C}"]),
        (["user,enabled,hash", *[f"u,1,{A}"] * 5], [f"u,0,{A}", f'v,"False",{CRYPT}', f"w,yes,{B}"]),
        (["hash;salt;name", *[f"{A};s;u"] * 5], [f"{A};salt;u", f'{B};"a;b";v', f"{C};;w"]),
    ]
    for module in (reader, lists, table):
        monkeypatch.setattr(module, "SAMPLE_LINES", 5)
    for head, lines in samples:
        write("hashes", [*head, *(mangled(rng, rng.choice(lines)) for _ in range(1500))])
        compiled = outcome(mode)
        with monkeypatch.context() as patch:
            for kind in (lists.ListReader, table.TableReader):
                patch.setattr(kind, "read_usual_lines", leave_every_line)
            differences = compiled ^ outcome(mode)
        assert not differences


def test_no_line_that_holds_a_digest_vanishes():
    rng = random.Random(3)
    pool = [*DUMP, f"u:{CRYPT}:20000:0:99999:7:::", f"u,{A}", f"| u | {B} |", f"{A}:salt", f"$NT${NT}", f"u:{DES}"]
    for _ in range(60):
        lines = [f"z:{C}", *(mangled(rng, rng.choice(pool)) for _ in range(30))]
        hashes = load(*lines)
        seen = {*hashes.entry_lines.tolist(), *(line - 1 for line in reasons(hashes))}
        assert [line for number, line in enumerate(lines) if number not in seen and line[0] != "#"] == []


def test_hostile_lines_are_only_skipped():
    pieces = [":", "a", "0", '"', " ", "$", ":1", "a/", ",", "!", "$a", "{", "a:", "\\", "[*] ", "-", "a$", "1\t"]
    lines = [
        f"{start}{piece * size}?z" for piece in pieces for size in (10_000, 100_000) for start in ("", f"u:{A[:20]}")
    ]
    assert len(load(A, *lines).skipped) >= len(lines) - 4


@pytest.mark.parametrize("name", ["<script>alert(1)</script>", "{{7*7}}", '"><img src=x>', "(1,2"])
@pytest.mark.parametrize("rest", [f"500:{BLANK}:{NT}:::", NT, f"{CRYPT}:20000:0:99999:7:::"])
def test_an_account_whose_name_looks_like_markup_is_read(name, rest):
    assert [account for account, _ in entries(load(f"{name}:{rest}"))] == [name]
