"""The passwords of network devices and of servers that keep them in files."""

import base64
import hashlib
import random
from pathlib import Path

import pytest
from audit_inputs import Read, read
from passlib import hash as schemes
from running import md5, write
from test_hash_layouts import CRYPT, DES, NT, A, formats_of

from keysift.errors import InputError
from keysift.inputs.accounts import reversible
from keysift.inputs.accounts.account import Absence, Status

FILES = Path(__file__).with_name("directories")
PRIVILEGED, DISABLED = Status.PRIVILEGED, Status.DISABLED
SEVEN = schemes.cisco_type7.hash("oak tree")
NINE = "$9$LbHX-wg4Z"  # "lc", from the manual of Perl's Crypt::Juniper


def formats(found):
    pairs = zip(found.loaded.entry_accounts, found.loaded.entry_targets, strict=True)
    return {name.decode(): formats_of(found.loaded, target) for name, target in pairs}


def test_ios():
    found = read(
        *["Building configuration...", "service password-encryption", f"enable secret 5 {CRYPT}"],
        *[f"enable password 7 {SEVEN}", "enable secret level 7 4 eoNUswRiznfJe095Ma5QciWjFoJGjRoze3u7hzcOoIc"],
        *[f"username admin privilege 15 secret 5 {CRYPT}", "username admin autocommand show version"],
        *["username secret password 0 two words", "username old password 1234", "username kiosk nopassword"],
        *["username vpn password 6 ZTgZVeQ]Y", "username gone secret 5 <removed>", "no username x password 0 y"],
        *["banner motd ^C", "username and password required", "^C", "interface Gi0/1", " description key 0 room"],
        *[f" ip ospf message-digest-key 7 md5 7 {SEVEN}", "key chain K", " key 7", "  key-string 0 chain"],
        *["tacacs-server key plain", f"ntp authentication-key 1 md5 {SEVEN} 7", "ip ssh pubkey-chain"],
        *[" username admin", f"  key-hash ssh-rsa {A}", "line vty 0 4", f" password 7 {SEVEN}", " privilege level 15"],
    )
    assert formats(found) == {"enable": {"md5crypt"}, "enable level 7": {"cisco4"}, "admin": {"md5crypt"}}
    sevens = ["enable password", "interface Gi0/1 ip ospf message-digest-key 7 md5", "ntp authentication-key 1 md5"]
    assert found.readable == dict.fromkeys([*sevens, "line vty 0 4"], b"oak tree") | {
        "secret": b"two words",
        "old": b"1234",
        "key chain K key-string": b"chain",
        "tacacs-server key": b"plain",
    }
    assert (found.hashless, found.unread) == ({"kiosk": Absence.NO_PASSWORD}, ["vpn", "gone"])
    assert found.having(PRIVILEGED) == {"enable", "enable password", "admin", "line vty 0 4"}


def test_a_table_is_no_configuration():
    assert read("username email password role", f"ann ann@acme.test {A} staff").hashes == {"ann": A}
    assert read("hostname sw1", "username ann password oak").readable == {"ann": b"oak"}


def test_a_configuration_may_come_from_a_terminal():
    paged = " --More-- " + "\b" * 9 + " " * 8 + "\b" * 9
    lines = [f"{paged}username ann password 7 {SEVEN}  ", f"username\xa0bo password 7 \x1b[32m{SEVEN}\x1b[0m"]
    assert read("sw1#show run", "line con 0", *lines).readable == {"ann": b"oak tree", "bo": b"oak tree"}


def test_asa():
    key = base64.b64encode(hashlib.pbkdf2_hmac("sha512", b"oak", b"saltsalt", 5000, 16)).decode()
    found = read(
        *[": Saved", f"enable password {schemes.cisco_asa.hash('oak')} encrypted", "passwd 2KFQnbNIdI.2KYOU encrypted"],
        f"username ann password {schemes.cisco_asa.hash('oak', user='ann')} encrypted privilege 15",
        f"username bo password $sha512$5000$c2FsdHNhbHQ=${key} pbkdf2 privilege 2",
        f"username cy password {base64.b64encode(bytes.fromhex(NT)).decode()} nt-encrypted",
        *["username di password ***** pbkdf2", "username di attributes", " service-type admin"],
    )
    assert formats(found) == {
        "enable": {"cisco-pix"},
        "passwd": {"cisco-pix"},
        "ann": {"cisco-asa", "cisco-asa-16"},
        "bo": {"pbkdf2-sha512"},
        "cy": {"ntlm"},
    }
    assert (found.unread, found.readable, found.having(PRIVILEGED)) == (["di"], {}, {"enable", "ann"})


def test_nx_os_and_ios_xr():
    sha256, sha512 = (each.using(rounds=5000).hash("oak") for each in (schemes.sha256_crypt, schemes.sha512_crypt))
    found = read(
        *[
            f"username admin password 5 {sha256}  role network-admin",
            "username off password 5 !  role network-operator",
        ],
        *[f'tacacs-server host 192.0.2.1 key 7 "{SEVEN}"', "username xr", f" secret 10 {sha512}", " group root-lr"],
    )
    assert (found.hashes, found.hashless) == ({"admin": sha256, "xr": sha512}, {"off": Absence.LOCKED})
    assert found.having(PRIVILEGED) == {"admin", "xr"} and list(found.readable.values()) == [b"oak tree"]


BRACES = f"""## Last commit: 2026-01-01 10:00:00 UTC by ann
system {{
    root-authentication {{
        encrypted-password "{CRYPT}"; ## SECRET-DATA
    }}
    login {{
        message "No entry; {{really}} #1";
        user ann {{
            full-name "Ann Lee";
            class super-user;
            authentication {{ encrypted-password "{CRYPT}"; }}
        }}
        /* left in May */
        inactive: user bo {{
            class operator;
            authentication {{
                encrypted-password "{CRYPT}"; ## SECRET-DATA
            }}
        }}
        user cy {{
            authentication {{
                encrypted-password /* SECRET-DATA */; ## SECRET-DATA
            }}
        }}
    }}
    radius-server {{
        192.0.2.1 secret "{NINE}"; ## SECRET-DATA
    }}
}}"""
COMMANDS = f"""set system root-authentication encrypted-password "{CRYPT}"
set system login user ann full-name "Ann Lee"
set system login user ann authentication encrypted-password "{CRYPT}"
set system login user ann class super-user
set system login user bo authentication encrypted-password "{CRYPT}"
deactivate system login user bo
set system login user cy authentication encrypted-password /* SECRET-DATA */
set system radius-server 192.0.2.1 secret "{NINE}" """


@pytest.mark.parametrize("text", [BRACES, COMMANDS], ids=["braces", "set"])
def test_junos(text):
    found = read(text)
    assert (found.hashes, found.unread) == (dict.fromkeys(["root", "ann", "bo"], CRYPT), ["cy"])
    assert found.readable == {"system radius-server 192.0.2.1 secret": b"lc"}
    assert (found.having(PRIVILEGED), found.having(DISABLED)) == ({"root", "ann"}, {"bo"})
    assert found.profiles["ann"].full_name == "Ann Lee"


def test_junos_is_not_nested_without_end():
    with pytest.raises(InputError, match="nested deeper"):
        read("root-authentication {", *["a {"] * 200)


@pytest.mark.parametrize("text", ["$9$", "$9$Q", NINE[:-1], NINE + "!"])
def test_a_damaged_junos_secret_gives_no_password(text):
    assert "damaged" in reversible.junos_type9(text.encode())


def test_aix():
    new = "{ssha256}06$aJckFGJAB30LTe10$ohUsB7LBPlgclE3hJg9x042DLJvQyxVCX.nZZLEz.g2"
    passwd = f"* A comment\nroot:\n\tpassword = {new}\n\tlastupdate = 1600000000\n\tflags = ADMCHG\n\n"
    passwd += f"daemon:\n\tpassword = *\n\nguest:\n\tpassword =\n\nann:\n\tpassword = {DES}"
    user = "default:\n\tadmin = false\n\tmaxage = 0\n\nann:\n\tadmin = true\n"
    user += "\taccount_locked = true\n\nroot:\n\tmaxage = 13"
    found = Read(write("passwd", [passwd]), write("user", [user]))
    assert (found.hashes, found.hashless) == (
        {"root": new, "ann": DES},
        {"daemon": Absence.LOCKED, "guest": Absence.NO_PASSWORD},
    )
    assert (found.having(PRIVILEGED), found.having(Status.LOCKED)) == ({"root", "ann"}, {"daemon", "ann"})
    root, ann = found.profiles["root"], found.profiles["ann"]
    assert (root.password_set.year, root.must_change, root.never_expires, ann.never_expires) == (
        2020,
        True,
        False,
        True,
    )


def test_dovecot():
    found = Read(FILES / "dovecot.passwd")
    assert found.readable == {f"{name}@acme.test": b"Harbour-71" for name in ("cy", "di", "flo")}
    assert sorted(found.hashes) == [f"{name}@acme.test" for name in ("ann", "bo", "ed")]
    assert schemes.sha512_crypt.verify("Harbour-71", found.hashes["ann@acme.test"])
    assert found.having(DISABLED) == {"bo@acme.test"} and found.profiles["ann@acme.test"].full_name == "Ann Lee"
    assert read(f"ann:{CRYPT}", "bo::5000:5000::/home/bo::nopassword=y").hashless == {"bo": Absence.NO_PASSWORD}


def test_tags_of_readable_passwords():
    found = read("ann:{noop}a:b, c", "bo:{PLAIN}oak:5000", "cy:{PLAIN.HEX}6f616b", "{cleartext}elm", "di:{PLAIN.B64}!")
    assert (found.readable, found.unread) == ({"ann": b"a:b, c", "bo": b"oak", "cy": b"oak", "": b"elm"}, ["di"])


def test_htdigest():
    found = Read(FILES / "htdigest")
    salts = {name: f"{name}:Staff only:" for name in ("ann", "bo")}
    assert found.hashes == {name: f"{md5(f'{salt}Harbour-71'.encode())}:{salt}" for name, salt in salts.items()}
    assert formats(found)["ann"] == {"md5-salt-pass"}
    assert formats(read((FILES / "htdigest").read_text()))["ann"] >= {"md5-salt-pass", "md5", "ntlm"}
    assert set(read(f"ann:ann@acme.test:{A}", f"bo:bo@acme.test:{A}").hashes.values()) == {A}


@pytest.mark.parametrize(
    "text",
    [BRACES, COMMANDS, f"enable secret 5 {CRYPT}\nusername a password 7 {SEVEN}\nline vty 0\n password 0 x"],
    ids=["braces", "set", "ios"],
)
def test_damage_gives_no_crash(text):
    rng = random.Random(5)
    for _ in range(60):
        start = rng.randrange(len(text))
        try:
            found = read(text[:start] + rng.choice(['"', "{", "}", ";", " ", "\n", "é", ""]) + text[start + 3 :])
        except InputError:
            continue
        assert not any(CRYPT in name for name in found.profiles)
