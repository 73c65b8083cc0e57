"""JSON in the shapes that programs export, whole or in pieces."""

import json

import pytest
from passlib.hash import md5_crypt
from reading_exports import ACTIVE, DISABLED, NONE, RIGHT, UNREAD, accounts, loaded, password, profiles
from running import md5

from keysift.errors import InputError
from keysift.inputs.accounts.databases import json_values, stream
from keysift.inputs.text import textfile

ANN, BO = (md5_crypt.using(salt="salt").hash(password(name)) for name in ("ann", "bö"))
ROWS = [{"login": "ann", "password": ANN, "n": 1.5e300}, {"password": BO, "login": "bö", "tags": [[1], {"a": None}]}]
BOTH = {"ann": (RIGHT, ACTIVE), "bö": (RIGHT, ACTIVE)}
DOCUMENTS = {
    "array": json.dumps(ROWS),
    "indented": json.dumps(ROWS, indent=2, ensure_ascii=False),
    "lines": "\n\n".join(map(json.dumps, ROWS)),
    "remarks": f"// users\n```json\n{json.dumps(ROWS)}\n```\n",
    "dates of logins": json.dumps([{"last_login": 1, "email": r["login"], "password": r["password"]} for r in ROWS]),
    "joined arrays": json.dumps(ROWS[:1]) + json.dumps(ROWS[1:]),
    "wrapped": json.dumps({"count": 2, "data": {"users": ROWS, "files": [{"name": "a", "md5": md5(b"a")}]}}),
    "several owners": json.dumps([{"realm": "a", "users": ROWS[:1]}, {"users": ROWS[1:], "smtp": {"password": "*"}}]),
    "inner objects": json.dumps([{"username": row["login"], "auth": {"password": row["password"]}} for row in ROWS]),
    "by name": json.dumps({"users": {"ann": {"name": "Ann A", "password": ANN}, "bö": {"password": BO}}}),
    "names and hashes": json.dumps({"ann": ANN, "bö": BO}, indent=1),
}


@pytest.mark.parametrize("name", DOCUMENTS)
def test_the_accounts_are_found(name):
    assert accounts(DOCUMENTS[name]) == BOTH


@pytest.mark.parametrize("name", DOCUMENTS)
def test_a_document_may_be_larger_than_what_is_held(name, monkeypatch):
    data = DOCUMENTS[name].encode()
    monkeypatch.setattr(json_values, "LOOK_AHEAD", 12)
    monkeypatch.setattr(stream, "pieces", lambda _: (data[place : place + 1] for place in range(len(data))))
    assert accounts(data) == BOTH


def test_a_line_of_any_length_is_read_whole(monkeypatch):
    monkeypatch.setattr(textfile, "LONGEST_LINE", 1 << 15)
    monkeypatch.setattr(textfile, "BLOCK", 1 << 14)
    rows = [{"login": f"ü{number}", "password": md5(b"%d" % number)} for number in range(3000)]
    hashes = loaded(json.dumps(rows, ensure_ascii=False))
    assert [name.decode() for name in hashes.entry_accounts] == [row["login"] for row in rows]


def test_an_account_stays_whatever_keys_it_has():
    rows = [{"login": f"u{number}", "token": md5(b"a")} for number in range(60)]
    rows += [{"login": "ann", "password": ANN, "enabled": False}, {"login": "odd", "password": 1234}]
    found = accounts(json.dumps(rows))
    assert (found["u0"], found["ann"], found["odd"]) == ((NONE, ACTIVE), (RIGHT, DISABLED), (UNREAD, ACTIVE))
    assert len(found) == 62


def test_a_hash_may_be_the_numbers_of_its_bytes():
    rows = [{"login": name, "password": list(bytes.fromhex(md5(password(name))))} for name in BOTH]
    assert accounts(json.dumps(rows)) == BOTH


def test_lines_and_facts():
    rows = [
        {"login": "ann", "password": ANN, "groups": [{"name": "Sales"}, "Berlin", 7]},
        {"login": "bo", "password": "?"},
    ]
    text = "\n\n".join(map(json.dumps, rows))
    assert [each.line for each in loaded(text).skipped] == [3]
    assert profiles(text)["ann"].groups == ("Sales", "Berlin")


@pytest.mark.parametrize(
    ("text", "why"),
    [
        (json.dumps(ROWS)[:-1], "the JSON is damaged: it ends too early"),
        (json.dumps(ROWS)[:40], "the JSON is damaged: unterminated string"),
        (json.dumps(ROWS, indent=1).replace(json.dumps("bö"), "bo"), "line 9: the JSON is damaged"),
        ('{"a":' * 100_000, "nested too deeply"),
        (json.dumps([{"login": "ann", "token": md5(b"a")}]), "no column is named as a password"),
    ],
    ids=range(5),
)
def test_the_error_names_its_cause(text, why):
    with pytest.raises(InputError, match=why) as caught:
        loaded(text)
    assert ANN[8:14] not in str(caught.value)
