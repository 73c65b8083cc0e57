"""Directories as their own tools export them. `directories/make.sh` makes the files, and shows their passwords."""

import base64
import struct
from datetime import UTC, datetime
from pathlib import Path

import pytest
from audit_inputs import Read, read
from passlib.hash import ldap_salted_sha1, nthash
from test_hash_layouts import BLANK, CRYPT, NT, A, entries

from keysift.inputs.accounts import windows_values
from keysift.inputs.accounts.account import Absence, Status
from keysift.inputs.accounts.hashlist import load_hashes
from keysift.job import Job

FILES = Path(__file__).with_name("directories")
PRIVILEGED, DISABLED = Status.PRIVILEGED, Status.DISABLED


def b64(data):
    return base64.b64encode(data).decode()


def test_slapcat():
    found = Read(FILES / "slapcat.ldif")
    assert found.readable == {"cy": b"Open sesame 9", "di": b"5f4dcc3b5aa765d61d8327deb882cf99"}
    assert found.hashless == {"flo": Absence.ELSEWHERE} and not found.unread
    for name, password in {"ann": "Harbour-71", "ann_history1": "Harbour-70", "ann_history2": "Harbour-69"}.items():
        assert ldap_salted_sha1.verify(password, found.hashes[name])
    ann, bo = found.profiles["ann"], found.profiles["bo"]
    assert (ann.full_name, ann.department, ann.email) == ("Ann Lee", "Finance", "ann@acme.test")
    assert (ann.password_set, ann.never_used) == (datetime(2024, 3, 1, 10, 22, tzinfo=UTC), False)
    assert (bo.full_name, bo.never_expires, bo.password_set.year) == ("Bo Østergård", True, 2022)
    groups = {name: set(found.profiles[name].groups) for name in ("ann", "bo", "cy", "di", "ed")}
    cycle = {"Payroll", "Office"}
    assert groups == {"ann": cycle, "bo": {"wheel", "staff"}, "cy": {"staff"}, "di": set(), "ed": cycle}
    assert (found.having(PRIVILEGED), found.having(Status.LOCKED)) == ({"bo"}, {"ed"})


def test_crack_attacks_an_untagged_digest_and_no_history():
    assert [name for name, _ in entries(load_hashes(Job(str(FILES / "slapcat.ldif"))))] == ["ann", "bo", "di", "ed"]


def test_ldbsearch():
    found = Read(FILES / "ldbsearch.ldif")
    passwords = {"Administrator": "Granite-11", "ann": "Harbour-71", "ann_history1": "Harbour-70"}
    passwords |= {
        "jmüller": "Lantern-5",
        "svc_sql": "Thistle-ö8",
        "svc_sql_history1": "Meadow-3x",
        "leaver": "Meadow-3x",
    }
    assert found.hashes == {name: nthash.hash(password) for name, password in passwords.items()}
    assert found.hashless == {"Guest": Absence.NOT_STORED}
    assert (found.having(PRIVILEGED), found.having(DISABLED)) == ({"Administrator", "ann"}, {"Guest", "leaver"})
    ann, service = found.profiles["ann"], found.profiles["svc_sql"]
    assert {"Helpdesk", "Tier0", "Domain Admins", "Administrators", "Domain Users"} <= set(ann.groups)
    assert (ann.description, ann.never_used, ann.never_expires) == ("Pays the bills", True, False)
    assert service.never_expires and service.reversible_allowed and service.no_preauthentication and service.has_spn
    assert found.profiles["jmüller"].must_change and not ann.must_change


def test_samba_tool():
    found = Read(FILES / "samba-tool.ldif")
    assert found.hashes == {"ann": nthash.hash("Harbour-71"), "svc_sql": nthash.hash("Thistle-ö8")}
    assert found.readable == {"svc_sql": "Thistle-ö8".encode()} and not found.loaded.skipped
    assert found.profiles["ann"].no_aes_keys is False


def test_cut_supplemental_credentials_give_nothing():
    text = (FILES / "samba-tool.ldif").read_text().replace("\n ", "").rpartition("supplementalCredentials:: ")[2]
    value = base64.b64decode(text.split()[0])
    assert not any(windows_values.supplemental(value[:end]) for end in range(112, len(value) - 1))


def test_ldifde_has_binary_sids_and_groups_in_any_language():
    def sid(rid):
        return b64(b"\1\5\0\0\0\0\0\5" + struct.pack("<5I", 21, 1, 2, 3, rid))

    user = (
        "dn: CN={0},DC=lab\nchangetype: add\nsAMAccountName: {0}\nuid: x{0}\nprimaryGroupID: {1}\nunicodePwd::\n {2}\n"
    )
    nt = b64(bytes.fromhex(NT))
    found = read(
        user.format("ann", 512, nt),
        user.format("bo", 513, b64('"Søren1"'.encode("utf-16-le"))),
        user.format("cy", 513, nt) + f"objectSid:: {sid(500)}\n",
        user.format("di", 513, nt),
        f"dn: CN=Beheer,DC=lab\nobjectClass: group\nobjectSid:: {sid(512)}\nmember;range=0-1499: CN=di,\n DC=lab",
    )
    assert found.having(PRIVILEGED) == {"ann", "cy", "di"} and found.profiles["ann"].groups == ("Beheer",)
    assert found.readable == {"bo": "Søren1".encode()}


@pytest.mark.parametrize(
    ("value", "password"),
    [
        (f" {A}", A),
        (" {CLEARTEXT}a b", "a b"),
        (" two \n words", "two words"),
        (f": {b64(b' spaced ')}", " spaced "),
        (" $ecret$1", "$ecret$1"),
        (" {NEW}c2FsdA", None),
        (":!!", None),
        ("< file:///etc/secret", None),
    ],
)
def test_an_untagged_password_is_readable(value, password):
    found = read(
        f"dn: uid=ann,dc=lab\nuid: ann\nuserPassword: {CRYPT}\n\ndn: uid=bo,dc=lab\nuid: bo\nuserPassword:{value}"
    )
    assert (found.readable, found.unread) == (({"bo": password.encode()}, []) if password else ({}, ["bo"]))


def test_a_search_that_was_cut_short_is_named():
    found = read(
        f"dn: uid=ann,dc=lab\nuserPassword: {CRYPT}\n\n# search result\nsearch: 2\nresult: 4 Size limit exceeded"
    )
    assert "Size limit exceeded" in found.notes[0]


@pytest.mark.parametrize("count", [2, 2500])  # compiled code reads long lists
def test_dumps_and_shadow_give_dates(count):
    dump = read(*(f"u{n}:{n}:{BLANK}:{NT}::: (pwdLastSet=2004-03-01 10:22) (status=Enabled)" for n in range(count)))
    shadow = read(*(f"u{n}:{CRYPT}:365:0:90:7:::" for n in range(count)))
    assert [each.password_set for each in dump.profiles.values()] == [datetime(2004, 3, 1, 10, 22, tzinfo=UTC)] * count
    assert [(each.password_set.year, each.never_expires) for each in shadow.profiles.values()] == [
        (1971, False)
    ] * count
