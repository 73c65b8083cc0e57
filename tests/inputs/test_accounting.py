"""Every account of a file is accounted for: with its own name and state, and never with a hash that isn't its own."""

import base64
import hashlib
import itertools
import random
import time

import pytest
from running import md5
from test_hash_layouts import BLANK, CRYPT, LM, NT, A, B, C, entries, formats_of, load, reasons

from keysift.errors import InputError
from keysift.inputs.accounts.account import Absence, Status

VENDOR = "$vendor9$mofoge$MMF7BS2QkQip4vnqn2x0"
BLOB = "Bw9kQxIAm3PoAAAAEAYXb7s2xQd13e1nMeQILGPCvD+sXBoiojmVGFjZwEXc9i6yYy+fmS+aKYkt67683w=="
SHA1, SHA256 = (hashlib.new(name, b"oak").hexdigest() for name in ("sha1", "sha256"))
DISABLED, LOCKED = Status.DISABLED, Status.LOCKED
MANY = 2500  # lines, so that the compiled readers take part


def unread(hashes):
    return [(each.account.decode(), each.status) for each in hashes.unread]


def unread_names(hashes):
    return [name for name, _ in unread(hashes)]


def states(hashes):
    return {name.decode(): bits for name, bits in zip(hashes.entry_accounts, hashes.entry_status, strict=True)}


@pytest.mark.parametrize("secret", [VENDOR, BLOB, A[:-1], CRYPT[:-1], "hunter2", "{NEW}c2FsdA"])
@pytest.mark.parametrize(
    ("head", "layout"),
    [
        ([], "{}:{}"),
        ([], "{}:{}:20000:0:99999:7:::"),
        ([], "{}:{}:1000:1000:A User:/home/u:/bin/sh"),
        ([], "{},{}"),
        (["user,password"], "{},{}"),
        (["user:password"], "{}:{}"),
        (["Accounts of the second quarter;;", "id;login;hash"], "7;{};{}"),
        ([], "dn: uid={0},dc=lab\nuid: {0}\nuserPassword: {1}\n"),
    ],
)
def test_an_unreadable_hash_leaves_its_account(head, layout, secret):
    hashes = load(*head, layout.format("ann", CRYPT), layout.format("bo", secret), layout.format("cy", CRYPT))
    assert [name for name, _ in entries(hashes)] == ["ann", "cy"]
    assert unread_names(hashes) == ["bo"] and not hashes.hashless


def test_an_account_that_the_mode_leaves_out_is_unread():
    hashes = load(f"ann:{A}", f"bo:{CRYPT}", f"cy:5:{BLANK}:{NT}::: (status=Disabled)", f"di:{SHA1}", mode="md5")
    assert unread(hashes) == [("bo", 0), ("cy", DISABLED), ("di", 0)]


def test_unread_accounts_keep_their_states():
    hashes = load(
        f"ok:{CRYPT}:20000:0:99999:7:::",
        f"locked:!{VENDOR}:20000:0:99999:7:::",
        f"gone:{VENDOR}:20000:0:99999:7::1:",
        f"PC$:5:{BLANK}:{NT[1:]}:::",
        f"ann_history0:5:{BLANK}:{NT[1:]}:::",
        f"long:{A}:{'s' * 300}",
    )
    names = ["locked", "gone", "PC$", "ann_history0", "long"]
    assert unread(hashes) == list(zip(names, [LOCKED, DISABLED, Status.MACHINE, Status.HISTORY, 0], strict=True))


def test_a_damaged_nt_hash_is_unread():
    hashes = load(f"ann:1:{BLANK}:damaged:::", f"bo:2:{LM}:damaged:::", f"cy:3:{BLANK}:{NT[:9]}", "di:myhash")
    assert entries(hashes) == [("bo", LM)] and formats_of(hashes) == {"lm"}
    assert unread_names(hashes) == ["ann", "bo", "cy", "di"] and not hashes.hashless


def test_a_hash_is_never_taken_for_a_name():
    assert unread_names(load(A, VENDOR, f"{BLOB}:salt", f"{A}0:salt", f"{VENDOR}:x")) == [""] * 4


def test_titles_and_a_dumps_messages_are_no_accounts():
    hashes = load(
        "Password export, second quarter",
        "Exported: 2026-01-05 10:00",
        "https://intranet.example/export",
        "[*] Dumping Domain Credentials (domain\\uid:rid:lmhash:nthash)",
        f"ann:5:{BLANK}:{NT}:::",
        f"ann:aes128-cts-hmac-sha1-96:{C}",
        f"#bo:{CRYPT}",
        "Done",
    )
    assert not hashes.unread and not hashes.hashless


@pytest.mark.parametrize("marker", ["*", "!" + "aZ09" * 10, "{SASL}bo@example.org"])
@pytest.mark.parametrize("layout", ["{}:{}", "{},{}", "dn: uid={0},dc=lab\nuid: {0}\nuserPassword: {1}\n"])
def test_a_row_may_hold_no_hash_on_purpose(layout, marker):
    hashes = load(layout.format("ann", CRYPT), layout.format("bo", marker))
    assert [each.account for each in hashes.hashless] == [b"bo"] and not hashes.unread


@pytest.mark.parametrize(
    "password", ["password", "Password Hash", "user_pass", "encrypted_password", "pwd", "Kennwort"]
)
@pytest.mark.parametrize("other", ["session_token", "api_key", "row_hash", "md5", "hash", "objectGUID", "x"])
@pytest.mark.parametrize("secret", [VENDOR, BLOB])
def test_the_password_column_is_the_password(password, other, secret):
    header, rows = f"id,username,{other},{password}", [f"{n},u{n},{md5(b'%d' % n)},{secret}" for n in range(50)]
    with pytest.raises(InputError, match="no usable hash"):
        load(header, *rows)
    hashes = load(header, *rows, f"50,ann,{B},{CRYPT}", f"51,Smith, J,{C},{secret}")
    assert ("ann", CRYPT) in entries(hashes) and {name for name, _ in entries(hashes)} == {"ann"}
    assert unread_names(hashes) == [*(f"u{n}" for n in range(50)), "Smith"]


def test_a_header_counts_though_the_first_hash_comes_late():
    hashes = load("login\tpassword", *(f"u{n}\t{BLOB}" for n in range(MANY)), f"ann\t{A}")
    assert entries(hashes) == [("ann", A)] and unread_names(hashes) == [f"u{n}" for n in range(MANY)]


def test_tokens_are_no_passwords():
    with pytest.raises(InputError, match="named as tokens"):
        load("user,session_token", f"ann,{A}")
    assert entries(load("user,session_token", f"ann,{A}", mode="0")) == [("ann", A)]
    with pytest.raises(InputError, match=r"\$vendor9\$ is not supported"):
        load(f"1,ann,{VENDOR},{A}", f"2,bo,{VENDOR},{B}")


def test_a_hash_beside_its_password_is_still_read():
    assert entries(load("user,password,hash", f"ann,oak,{A}")) == [("ann", A)]
    hashes = load("user,password,password_hash,old_password", f"ann,********,{A},{B}", f"bo,,{C},n/a")
    assert entries(hashes) == sorted([("ann", A), ("ann", B), ("bo", C)]) and not hashes.unread


@pytest.mark.parametrize(
    "line",
    [
        f"  NTHash: {NT}",
        f"NTHash:{NT}",
        f"  Hash NTLM: {NT}",
        f"    Hash 01: {NT}",
        f"NTLM     : {NT}",
        f"Your hash is: {NT}",
        f"admin secret 5 {CRYPT}",
        f"\tpassword = {CRYPT}",
        f"rootpw {CRYPT}",
    ],
)
@pytest.mark.parametrize("count", [1, 3])
def test_a_label_is_no_name(line, count):
    assert {name for name, _ in entries(load(*[line] * count))} == {""}


def test_empty_labels_are_no_accounts_without_a_password():
    hashes = load("Name: ann", "Description: ", f"  NTHash: {NT}", "  LMHash: ", "  WDigest:", "guest:")
    assert [(each.account, each.why) for each in hashes.hashless] == [(b"guest", Absence.NO_PASSWORD)]
    assert formats_of(hashes) == {"ntlm"} and not hashes.unread


def test_a_shells_prompt_is_no_account():
    hashes = load("root@db1:~# cat /etc/shadow", f"root:{CRYPT}", "ann@db1:/etc$ ", "root@db1:~#", "bob@db1:~x7$q")
    assert unread_names(hashes) == ["bob@db1"] and len(hashes.skipped) == 4


@pytest.mark.parametrize("under", [["  ann:"], ["", "# ours", "  ann: {}"], ["- name: ann"], ["  - ann"]])
def test_a_key_of_yaml_is_no_account_without_a_password(under):
    hashes = load("users:", *under, f"    password: '{CRYPT}'", "guest:", f"  bob:{CRYPT}")
    assert [each.account for each in hashes.hashless] == [b"guest"]


@pytest.mark.parametrize(
    "name", ["hashim", "secret", "lm", "svc_password_reset", "Ann Lee", "pphilips", "md5", "blake"]
)
def test_a_name_may_resemble_a_label(name):
    assert entries(load(f"{name}:{A}", f"{name}:{CRYPT}")) == sorted([(name, A), (name, CRYPT)])


SALT, KEY = (base64.b64encode(hashlib.sha256(seed).digest()[:24]).decode() for seed in (b"salt", b"key"))


@pytest.mark.parametrize(
    "secret",
    [
        f"v1;PPH1_MD4,{A[:20]},100,{SHA256}",
        f"v1;PPH1_MD4,{A[:20]},1000,{SHA256};",
        f"PBKDF1:sha1:1000:{SALT}:{KEY}",
        f"sha1:64000:18:{SALT}:{KEY}",
        f"hmac-sha1:{SHA1}:salt",
        f"ripemd160:{SHA1}",
        f"sha3-256:{SHA256}",
        f"sha256,x7!k,{SHA256}",
        f"1000:{SALT}:{SHA256}",
        f"scrypt|16384|8|1|{A[:16]}|{SHA256}",
    ],
)
@pytest.mark.parametrize(("head", "layout"), [([], "{}"), ([], "bo:{}"), (["user,password"], 'bo,"{}"')])
def test_a_part_of_an_unknown_hash_is_no_hash(secret, head, layout):
    with pytest.raises(InputError, match="no usable hash"):
        load(*head, *[layout.format(secret)] * 3)
    hashes = load(*head, layout.format(secret), layout.format(CRYPT))
    assert [text for _, text in entries(hashes)] == [CRYPT]
    assert unread_names(hashes) in (["bo"], [""], ["1000"]) and len(reasons(hashes)) == 1


def armoured(kind, body):
    return [f"-----BEGIN {kind}-----", *body, f"-----END {kind}-----"]


@pytest.mark.parametrize(
    ("kind", "lines"),
    [
        ("PEM", armoured("MADE-UP KEY", ["Proc-Type: 4,ENCRYPTED", f"DEK-Info: AES-128-CBC,{A.upper()}", "", BLOB])),
        ("PEM", ["Bag Attributes", *armoured("OpenVPN Static key V1", [A, B])]),
        ("PEM", armoured("MADE-UP KEY", [A, B])[:-1]),
        ("PuTTY", ["PuTTY-User-Key-File-3: made-up", f"Argon2-Salt: {A}", BLOB, f"Private-MAC: {SHA256}"]),
    ],
)
def test_a_key_is_no_hash_list(kind, lines):
    with pytest.raises(InputError, match=kind):
        load(*lines)
    assert entries(load(f"ann:{C}", *lines)) == [("ann", C)]


REMARKS = {
    "::: (status=Disabled)": DISABLED,
    "::: (pwdLastSet=2024-01-01 10:00) (status=Disabled)": DISABLED,
    "::: (pwdLastSet=never) (status=Enabled)": 0,
    ":Disabled=false,Expired=false::": 0,
    ":Disabled=true,Expired=false::": DISABLED,
    ":::Disabled=0,Locked=1": LOCKED,
    ":Must never be disabled::": 0,
    ":::Never locked, disabled, or expired": 0,
    ":::not disabled": 0,
    ":::(Disabled: false)": 0,
    ":::(status: disabled)": DISABLED,
    ":::Disabled": DISABLED,
    "::: (Account disabled)": DISABLED,
    ":::(PasswordChangeDisabled=True) (TwoFactorEnabled=False)": 0,
    "::: (pwdLastSet=2020-01-01 10:00:00) (Enabled=False) (Locked=False) (Admin=False)": DISABLED,
    "::: (pwdLastSet=2020-01-01 10:00:00) (Enabled=True) (Locked=True) (Admin=False)": LOCKED,
    "::: (userAccountControl=66050)": DISABLED,
    ":[UL         ]:LCT-5F3A2B1C:": LOCKED,
}


@pytest.mark.parametrize("filler", [0, MANY])
def test_remarks_are_read(filler):
    lines = [f"u{number}:5:{BLANK}:{NT}{remark}" for number, remark in enumerate(REMARKS)]
    found = states(load(*[f"x:5:{BLANK}:{NT}:::"] * filler, *lines))
    assert {remark: found[f"u{number}"] for number, remark in enumerate(REMARKS)} == REMARKS


def test_marks_on_names():
    hashes = load(
        f"*disabled* ann:5:{BLANK}:{NT}:::",
        f"*locked* *disabled* bo:5:{BLANK}:{NT}:::",
        *(
            f"cy{ending}:$NT${NT}:::"
            for ending in ("_nthistory0", "_lmhistory12", "_history_3", "_history", "history1")
        ),
    )
    assert states(hashes) == {
        "ann": DISABLED,
        "bo": DISABLED | LOCKED,
        "cy_history": 0,
        "cyhistory1": 0,
        **dict.fromkeys(["cy_nthistory0", "cy_lmhistory12", "cy_history_3"], Status.HISTORY),
    }


@pytest.mark.parametrize("field", ["NO LM-HASH" + "*" * 22, "NO LM-PASSWORD" + "*" * 18, "NO PASSWORD" + "*" * 21, ""])
def test_a_missing_lm_hash(field):
    hashes = load(f"ann:500:{field}:{NT}:::", f"bo:501:{LM}:NO NTLM-HASH{'*' * 20}:::")
    assert entries(hashes) == [("ann", NT), ("bo", LM)] and formats_of(hashes) == {"ntlm"} and not hashes.skipped


def test_expiry_dates():
    now = int(time.time())
    today = now // 86400
    days = {"past": today - 1, "future": today + 2, "never": -1, "empty": ""}
    seconds = {"bsd-past": now - 60, "bsd-future": now + 86400, "bsd-never": 0}
    hashes = load(
        *(f"{name}:{CRYPT}:17000:0:99999:7::{day}:" for name, day in days.items()),
        *(f"{name}:{CRYPT}:1001:1001:staff:0:{second}:A:/home/a:/bin/sh" for name, second in seconds.items()),
    )
    assert [name for name, bits in states(hashes).items() if bits] == ["past", "bsd-past"]


@pytest.mark.parametrize(
    ("name", "active", "other", "state"),
    [
        ("Enabled", "True", "False", DISABLED),
        ("Enabled", "", "FALSCH", DISABLED),
        ("is_active", "1", "0", DISABLED),
        ("rolcanlogin", "t", "f", DISABLED),
        ("is_disabled", "no", "yes", DISABLED),
        ("LockedOut", "False", "True", LOCKED),
        ("account_locked", "N", "Y", LOCKED),
        ("state", "active", "blocked", DISABLED),
        ("ACCOUNT_STATUS", "OPEN", "EXPIRED & LOCKED", LOCKED),
        ("deleted_at", "NULL", "2024-01-01 10:00:00", DISABLED),
        ("userAccountControl", "66048", "514", DISABLED),
        ("accountExpires", "9223372036854775807", "132000000000000000", DISABLED),
        ("user_status", "0", "1", 0),
        ("TwoFactorEnabled", "True", "False", 0),
        ("LockoutEnabled", "True", "False", 0),
    ],
)
def test_columns_and_attributes_state_it(name, active, other, state):
    rows, expected = [("ann", active), ("bo", other)], {"ann": 0, "bo": state}
    for layout in ("{},{},{}", '"{}";"{}";"{}"', "│ {} │ {} │ {} │"):
        for secret in (A, CRYPT):
            lines = [layout.format(value, user, secret) for user, value in rows]
            assert states(load(layout.format(name, "user", "password"), *lines)) == expected
    records = [f"dn: uid={user},dc=lab\nuid: {user}\nuserPassword: {CRYPT}\n{name}: {value}\n" for user, value in rows]
    assert states(load(*records)) == expected


def test_directory_entries():
    nt = base64.b64encode(bytes.fromhex(NT)).decode()
    hashes = load(
        f"dn: uid=ann,dc=lab\nuid: ann\npwdAccountLockedTime: 000001010000Z\nuserPassword: {CRYPT}\n",
        f"dn: CN=Bo,DC=lab\nsAMAccountName: bo\nuserAccountControl: 514\nunicodePwd:: {nt}\n",
        f"dn: uid=cy,dc=lab\nuid: cy\nuserPassword: {VENDOR}\nsambaNTPassword: {NT}\n",
        "dn: uid=di,dc=lab\nuid: di\nkrbPrincipalKey:: AAAA\n",
        "dn: uid=ed,dc=lab\nuid: ed\n",
        "dn: cn=staff,dc=lab\ncn: staff\nmemberUid: ed\n",
    )
    assert entries(hashes) == [("ann", CRYPT), ("bo", NT), ("cy", NT)]
    assert states(hashes) == {"ann": LOCKED, "bo": DISABLED, "cy": 0}
    assert unread_names(hashes) == ["di"] and [each.account for each in hashes.hashless] == [b"ed"]


def test_ldif_may_be_folded_anywhere():
    rng = random.Random(4)
    for _ in range(100):
        lines = []
        for line in ("uid: ann  marie lee", f"userPassword: {CRYPT}", "pwdAccountLockedTime: 20240101100000Z"):
            cuts = [0, *sorted(rng.sample(range(1, len(line)), 4)), len(line)]
            lines.append("\n ".join(line[start:stop] for start, stop in itertools.pairwise(cuts)))
        assert states(load("dn: cn=x,dc=lab", *lines)) == {"ann  marie lee": LOCKED}
