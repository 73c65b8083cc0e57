"""What DSInternals and Get-ADUser print, and the joining of a directory to a dump. The texts imitate these programs."""

import pytest
from audit_inputs import Read, read
from running import write
from test_hash_layouts import BLANK, CRYPT, LM, NT, A, B, C

from keysift.errors import InputError
from keysift.inputs.accounts.account import Absence, Status

SID = "S-1-5-21-1-2-3"
VIEW = f"""
DistinguishedName: CN=Ann Lee,OU=Staff,DC=acme,DC=test
Sid: {SID}-1104
SamAccountName: ann
PrimaryGroupId: 513
Enabled: True
UserAccountControl: NormalAccount, PlaintextPasswordAllowed, PasswordNeverExpires, PreAuthNotRequired
AdminCount: True
LastLogonDate: 2/23/2025 10:27:18 AM
DisplayName: Ann Lee
Description: Pays: the bills
ServicePrincipalName: {{HTTP/pay.acme.test}}
Secrets
  NTHash: {NT}
  LMHash:
  NTHashHistory:
    Hash 01: {NT}
    Hash 02: {A}
  LMHashHistory:
    Hash 01: {B}
  SupplementalCredentials:
    ClearText: oak
    NTLMStrongHash: {B}
    KerberosNew:
      Credentials:
        AES256_CTS_HMAC_SHA1_96
          Key: {B}{C}
      OldCredentials:
    WDigest:
      Hash 01: {C}
Key Credentials:

Credential Roaming
  Created: 3/12/2017 9:15:56 AM

DistinguishedName: CN=Old,OU=Staff,DC=acme,DC=test
Sid: {SID}-1105
SamAccountName: old
Enabled: False
UserAccountControl: Disabled, PasswordNotRequired, SmartCardRequired, NotDelegated, UseDesKeyOnly
LastLogonDate:
ServicePrincipalName:
Secrets
  NTHash: {C}
  LMHash: {LM}
  SupplementalCredentials:
    ClearText:

DistinguishedName: CN=Guest,CN=Users,DC=acme,DC=test
SamAccountName: Guest
Secrets
  NTHash:
"""


def dump(*names):
    return write("dump", (f"{name}:1104:{BLANK}:{NT}:::" for name in names))


def test_the_view_of_dsinternals():
    found = read(VIEW)
    assert (found.hashes["ann"], found.hashes["ann_history1"]) == (NT, A) and len(found.loaded) == 4
    assert (found.readable, found.hashless) == ({"ann": b"oak"}, {"Guest": Absence.NOT_STORED})
    assert (found.having(Status.PRIVILEGED), found.having(Status.DISABLED)) == ({"ann"}, {"old"})
    ann, old = found.profiles["ann"], found.profiles["old"]
    assert (ann.full_name, ann.description, ann.last_logon.month) == ("Ann Lee", "Pays: the bills", 2)
    for fact in ("reversible_allowed", "never_expires", "no_preauthentication", "has_spn", "delegation_allowed"):
        assert (getattr(ann, fact), getattr(old, fact)) == (True, False), fact
    for fact in ("no_aes_keys", "des_only", "smart_card_required", "not_required", "never_used"):
        assert (getattr(ann, fact), getattr(old, fact)) == (False, True), fact


def test_a_list_that_was_added_to_a_view_is_read():
    assert read(VIEW, f"bo:1:{BLANK}:{B}:::", f"cy:{CRYPT}").hashes.keys() >= {"ann", "bo", "cy"}


@pytest.mark.parametrize(
    ("line", "without"),
    [
        (f"ann:$NT${NT}", "Guest:$NT$"),
        (f"ann:::{NT}:{SID}-500::", f"Guest::::{SID}-501::"),
        (f"ann:500:NO LM-HASH{'*' * 22}:{NT}:::", f"Guest:501:NO LM-HASH{'*' * 22}:NO NT-HASH{'*' * 22}:::"),
    ],
)
def test_the_export_views_of_dsinternals(line, without):
    found = read(line, without)
    assert (found.hashes, found.hashless, found.unread) == ({"ann": NT}, {"Guest": Absence.NOT_STORED}, [])


def test_the_csv_of_dsinternals():
    header = '"SamAccountName","Enabled","NTHash","NTHashHistory","ClearText"'
    found = read(
        "#TYPE Selected.DSAccount", header, f'"ann","False","{NT}","{NT} {A}",""', f'"bo","True","{B}","","a,""b"'
    )
    assert (found.hashes, found.readable) == ({"ann": NT, "ann_history1": A, "bo": B}, {"bo": b'a,"b'})
    assert found.having(Status.DISABLED) == {"ann"}
    with pytest.raises(InputError, match="ConvertTo-Hex"):
        read("SamAccountName,Enabled,NTHash", "ann,True,System.Byte[]")


USERS = {
    "csv": [
        '"DistinguishedName";"SamAccountName";"Enabled";"MemberOf";"PasswordLastSet";"Department";"Description"',
        '"CN=Ann,DC=acme,DC=test";"Ann";"True";"CN=Pay,DC=acme,DC=test;CN=Tier0,DC=acme,DC=test";"03/04/2020";"Finance";"a',
        'b"',
        '"CN=Bo,DC=acme,DC=test";"bo";"False";"";"25/04/2020";"";""',
        '"CN=Cy,DC=acme,DC=test";"cy";"True";"";"";"";""',
    ],
    "ldif": [
        "dn: CN=Ann,DC=acme,DC=test\nsAMAccountName: Ann\ndepartment: Finance\npwdLastSet: 132303456000000000",
        "memberOf: CN=Pay,DC=acme,DC=test\nmemberOf: CN=Tier0,DC=acme,DC=test\n",
        "dn: CN=Bo,DC=acme,DC=test\nsAMAccountName: bo\nuserAccountControl: 514\n",
        "dn: CN=Cy,DC=acme,DC=test\nsAMAccountName: cy",
    ],
    "list": [
        "SamAccountName  : Ann\nDepartment      : Finance\nPasswordLastSet : 2020-04-03",
        "MemberOf        : CN=Pay,DC=acme,DC=test;CN=Ti\n                  er0,DC=acme,DC=test\n",
        "SamAccountName  : bo\nEnabled         : False\n\nSamAccountName  : cy",
    ],
}
GROUPS = [
    "DistinguishedName,SamAccountName,ObjectClass,MemberOf",
    '"CN=Tier0,DC=acme,DC=test",Tier0,group,"CN=Domain Admins,DC=acme,DC=test"',
]


@pytest.mark.parametrize("kind", USERS)
def test_a_directory_describes_the_accounts_of_a_dump(kind):
    files = write("users", USERS[kind]), dump("ACME\\ann", "bo", "di"), write("groups", GROUPS)
    found = Read(*files, write("shadow", [f"ANN:{CRYPT}:::::::"]))
    ann = found.profiles["ACME\\ann"]
    assert (ann.department, str(ann.password_set.date())) == ("Finance", "2020-04-03")
    assert ann.groups == ("Pay", "Tier0", "Domain Admins") and found.profiles["ANN"].groups is None
    assert (found.having(Status.PRIVILEGED), found.having(Status.DISABLED)) == ({"ACME\\ann"}, {"bo"})
    assert found.hashless == {"cy": Absence.NOT_STORED} and "describes 2 of" in found.notes[0]


@pytest.mark.parametrize(
    ("names", "disabled"),
    [
        (["ACME\\bo", "OTHER\\bo", "bo"], {"ACME\\bo"}),
        (["acme.example\\bo", "OTHER\\bo"], {"acme.example\\bo"}),
        (["HQ\\bo", "HQ\\ann"], {"HQ\\bo"}),
        (["OTHER\\bo", "ACME\\ann"], set()),
        (["ONE\\bo", "TWO\\bo", "cy"], set()),
    ],
)
def test_another_domains_account_is_not_joined(names, disabled):
    assert Read(dump(*names), write("users", USERS["csv"])).having(Status.DISABLED) & set(names) == disabled


def test_a_dumps_own_status_goes_first():
    files = write("dump", [f"bo:1:{BLANK}:{NT}::: (status=Enabled)"]), write("users", USERS["csv"])
    assert not Read(*files).having(Status.DISABLED)


def test_a_directory_that_is_of_no_use_is_refused():
    with pytest.raises(InputError, match="none of its accounts is in the other files"):
        Read(dump("zed"), write("users", USERS["csv"]))
    with pytest.raises(InputError, match="no hash is stored"):
        Read("users")
    with pytest.raises(InputError, match="holds no hashes"):
        Read("dump", write("users", USERS["csv"][:1]))
    with pytest.raises(InputError, match="line 2: 3 cells where the table has 2"):
        Read("dump", write("users", ["SamAccountName,DisplayName", "zed,Smith, Z"]))


def test_an_ambiguous_date_is_named():
    found = Read(dump("ann"), write("users", ["SamAccountName,PasswordLastSet", "ann,03/04/2020 10:00"]))
    assert found.profiles["ann"].password_set is None and "day or the month" in found.notes[0]
