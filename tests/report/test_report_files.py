"""The report as JSON, as CSV and in the terminal; and what none of its forms may hold."""

import csv
import dataclasses
import io
import json
import re
from pathlib import Path

import pytest
from audited import HOSTILE, SHA512CRYPT, assess, entry, hashless
from systems import is_private

from keysift.auditing import report
from keysift.auditing.result import Lm
from keysift.cli import audit_summary
from keysift.errors import InputError, StorageError
from keysift.events import Skipped
from keysift.inputs.accounts.account import Absence, Status

FORMS = ("html", "json", "csv", "terminal")
SECRET = [
    entry("ann", "Zqxwvj-7741", True),
    entry("bob", "Zqxwvj-7741", True, scheme=SHA512CRYPT, file="shadow"),
    entry("cy", "unknown", lm=Lm((b"JKWQZXV", None))),
    entry("di", "unknown"),
    entry("", "Vkqjzx!!", True),
    entry("0f1e2d3c4b5a69788796a5b4c3d2e1f0", "a digest stands as its name"),
]
QUOTING = [
    Skipped("dump", 7, "the scheme wqzkx$ is not supported"),
    Skipped("dump", 8, "sha512crypt: the round count is 918273645546; keysift takes 0 to 100,000,000"),
]


def text_of(made, form):
    if form == "terminal":
        audit_summary.show(made, stream := io.StringIO())
        return stream.getvalue()
    report.write(made, f"report.{form}")
    return Path(f"report.{form}").read_bytes().decode()


def cells_of(made, delimiter=","):
    return list(csv.reader(io.StringIO(text_of(made, "csv").removeprefix("\ufeff"), newline=""), delimiter=delimiter))


@pytest.mark.parametrize("form", [*FORMS, "repr"])
def test_no_fragment_of_a_secret_shows(form):
    made = assess(SECRET, skipped=QUOTING, min_length=12)
    text = repr([made, *map(dataclasses.astuple, made.accounts)]) if form == "repr" else text_of(made, form)
    secrets = ["Zqxwvj-7741", "Vkqjzx!!", "JKWQZXV", "wqzkx$", "918273645546", SECRET[-1].name]
    secrets += [b"Zqxwvj".hex(), *(each.hash.decode() for each in SECRET)]
    pieces = {secret[start : start + 6].lower() for secret in secrets for start in range(len(secret) - 5)}
    assert [piece for piece in pieces if piece in text.lower()] == []


@pytest.mark.parametrize("form", FORMS[:3])
def test_reveal_shows_them(form):
    text = text_of(assess(SECRET, reveal=True), form)
    assert all(secret in text for secret in ("Zqxwvj-7741", "JKWQZXV", SECRET[0].hash.decode()))


def test_json_has_the_counts_of_the_contract_and_exact_names():
    entries = [entry(name, "", True) for name in HOSTILE] + [entry("old", "x", lm=Lm((None, None)))]
    document = json.loads(text_of(assess(entries, reveal=True), "json"))
    counts = [document["summary"][key] for key in ("accounts", "cracked", "empty", "shared", "lm")]
    assert counts == [len(HOSTILE) + 1, *[len(HOSTILE)] * 3, 1]
    assert [row["name"] for row in document["accounts"]] == [*HOSTILE, "old"]
    assert [row["password_hex"] for row in document["accounts"][-2:]] == ["", None]


def test_json_keeps_every_key_of_the_released_versions():
    def keys(value, path=""):
        if isinstance(value, list):
            return {key for item in value for key in keys(item, path)}
        if not isinstance(value, dict) or path in ("/lengths", "/patterns"):
            return {path}
        return {key for name, item in value.items() for key in keys(item, f"{path}/{name}")}

    written = keys(json.loads(text_of(assess(SECRET), "json")))
    for stored in (Path(__file__).parent / "stored").glob("*.json"):
        assert keys(json.loads(stored.read_bytes())) <= written


@pytest.mark.parametrize("delimiter", ",;")
def test_no_cell_is_a_formula(delimiter):
    entries = [entry(name, name.replace("\udcff", ""), True, file=name) for name in [*HOSTILE, "\t=1", "＝1", 'a;"=1']]
    rows = cells_of(assess(entries, reveal=True), delimiter)
    assert len(rows) == len(entries) + 1
    assert [cell for row in rows for cell in row if re.match(r'[\s"]*[-=+@＝]|[\t\r]', cell)] == []


def test_a_spreadsheet_keeps_names_as_they_are():
    made = assess([entry(name, name) for name in ("Zoë 李", 'a,"b', "007", "1e5", "3-4", "1042", "ann-marie")])
    header, *rows = cells_of(made)
    assert [row[0] for row in rows] == ["Zoë 李", 'a,"b', "'007", "'1e5", "'3-4", "1042", "ann-marie"]
    assert {len(row) for row in rows} == {len(header)} and "password" not in header
    assert text_of(made, "csv").startswith("\ufeffname,file,")


@pytest.mark.parametrize("name", HOSTILE)
def test_a_name_stays_text_in_the_terminal(name, monkeypatch):
    monkeypatch.setenv("COLUMNS", "200")  # or a line may be wrapped at a blank in the name
    Path("admins").write_text("*\n[red]\x1b[1mghost\n")
    text = text_of(assess([entry(name, "oak", True)], privileged="admins"), "terminal")
    assert text.replace("\n", "").isprintable() and "[red]\\x1b[1mghost" in text
    assert name in text or not name.isprintable()


def test_the_terminal_need_not_know_unicode():
    Path("admins").write_text("*\n")
    stream = io.TextIOWrapper(io.BytesIO(), "ascii")
    audit_summary.show(assess([entry("李", "oak", True)], privileged="admins"), stream)
    assert b"(\\u674e)" in stream.buffer.getvalue()


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize(
    "entries",
    [
        [],
        [hashless("daemon", Absence.LOCKED)],
        [hashless("guest", Absence.NO_PASSWORD)],
        [entry("a_history0", "oak", True, status=Status.HISTORY)],
        [entry("a", "x" * 200, True, seconds=0), entry("b", "y")],
    ],
)
def test_odd_audits_have_a_report(entries, form):
    assert text_of(assess(entries, seconds=0.0, coverage=()), form)


@pytest.mark.parametrize("name", ["r.HTML", "new/r.json", "r.csv"])
def test_a_file_is_private_and_replaces_the_old_one(name):
    Path("r.csv").write_text("old")
    Path("r.csv").chmod(0o644)
    report.write(assess(SECRET), name)
    assert is_private(name) and "ann" in Path(name).read_text()


def test_a_bad_destination_is_explained_and_leaves_nothing():
    with pytest.raises(InputError, match=r"report.pdf: .* \.html, \.json or \.csv"):
        report.check_ending("report.pdf")
    Path("taken.html").mkdir()
    with pytest.raises(StorageError, match=r"taken\.html: can't write the report"):
        report.write(assess(SECRET), "taken.html")
    assert [path.name for path in Path().iterdir()] == ["taken.html"]
