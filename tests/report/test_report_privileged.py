"""`--privileged` takes names as administrators have them at hand."""

from pathlib import Path

import pytest
from audited import assess, entry, hashless

from keysift.auditing import report
from keysift.errors import InputError
from keysift.inputs.accounts.account import Absence, Status

NAMES = ("user1", "CORP\\ann", "corp.example.com\\bob", "LAB\\bob", "cy", "Di Lee", "adm_1", "adm_2", "eve@example.org")
NET_GROUP = """The request will be processed at a domain controller for domain corp.example.com.

Group name     Domain Admins
Comment        Designated administrators of the domain

Members

-------------------------------------------------------------------------------
ann                      cy                       Di Lee
The command completed successfully.
"""
TABLE = """
Name         SamAccountName objectClass
----         -------------- -----------
Ann Archer   ann            user
Cy           cy             user
"""


def audit(content):
    Path("admins").write_bytes(content if isinstance(content, bytes) else content.encode())
    entries = [entry(name, name + "?") for name in NAMES]
    entries += [entry("CORP\\ann_history0", "x", status=Status.HISTORY), hashless("root", Absence.LOCKED)]
    made = assess(entries, privileged="admins")
    return made, [account.name for account in made.accounts if account.privileged]


@pytest.mark.parametrize(
    "content",
    [
        "ann\ncy\n",
        "# administrators\r\n\r\n  ANN  # the boss\r\nCy \r\n",
        "ann\r\ncy\r\n".encode("utf-16"),
        "ann\ncy".encode("utf-8-sig"),
        "ann, cy",
        "ann cy",
        "* ann\n* cy\n",
        "corp\\ann\nHOST\\cy\n",
        "ann@corp.example.com\n.\\cy\n",
        "CN=ann,OU=Staff,DC=corp\nuid=cy, ou=people\n",
        "sudo:x:27:ann,cy\n",
        "ann:500:aad3:31d6:::\ncy:$6$salt$digest:20000:0:99999:7:::\n",
        '#TYPE Selected.ADPrincipal\n"name","SamAccountName"\n"Archer, Ann","ann"\n"Cy","cy"\n',
        "Administrators\n\nRole;User name\nboss;ann\nhelper;cy\n",
        "SamAccountName\nann\ncy\n",
        "name           : Ann Archer\nSamAccountName : ann\n\nname           : Cy\nSamAccountName : cy\n",
        TABLE,
    ],
)
def test_layouts(content):
    made, privileged = audit(content)
    assert (privileged, made.warnings) == (["CORP\\ann", "cy"], ())
    assert [account.name for account in made.accounts[:2]] == privileged


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (NET_GROUP, ["CORP\\ann", "cy", "Di Lee"]),
        ("bob", ["corp.example.com\\bob", "LAB\\bob"]),
        ("CORP\\bob", ["corp.example.com\\bob"]),
        ("adm_*", ["adm_1", "adm_2"]),
        ("di lee", ["Di Lee"]),
        ("eve", ["eve@example.org"]),
        ("root", ["root"]),
        ("user1\ncy", ["user1", "cy"]),
    ],
)
def test_matching(content, expected):
    made, privileged = audit(content)
    assert (privileged, made.warnings) == (expected, ())


def test_names_that_match_nothing_are_named():
    made, privileged = audit("ann\nghost\nLAB\\ann\nCy Young\neve@example.com\n")
    assert privileged == ["CORP\\ann"]
    assert made.warnings == (
        "admins: 4 privileged names match no account: ghost, LAB\\ann, Cy Young and eve@example.com.",
    )


def test_a_wordlist_given_by_mistake_is_not_quoted():
    (warning,) = audit("Walnut77\n")[0].warnings
    assert "none of the privileged names" in warning and "Walnut" not in warning


@pytest.mark.parametrize(
    ("content", "cause"),
    [(None, "No such file"), (b"# nobody\n", "names no account"), (b"PK\3\4\0\0" * 9, "not a text")],
)
def test_a_bad_file_is_refused_before_the_audit(content, cause):
    if content:
        Path("admins").write_bytes(content)
    with pytest.raises(InputError, match=f"admins: .*{cause}"):
        report.prepare(privileged="admins")
