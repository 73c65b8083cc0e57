"""The registry finds formats by their summaries, and imports only those that a job needs."""

import json
import os
import subprocess
import sys

import pytest
from running import md5, write

from keysift.errors import InputError
from keysift.formats.discovery import built_in_entries
from keysift.formats.registry import built_in
from keysift.formats.summary import summarise

LOAD_AND_LIST_MODULES = """
import json, sys
from keysift.inputs.accounts.hashlist import load_hashes
from keysift.job import Job
names = [each.format.name for each in load_hashes(Job("hashes")).sets]
print(json.dumps([names, list(sys.modules)]))
"""


def test_cached_summaries_are_those_of_the_formats():
    built_in_entries()
    entries = built_in_entries()
    assert [each.summary for each in entries] == [summarise(each.load()) for each in entries]
    assert {each.load() for each in entries} == set(built_in().formats)


def test_a_list_imports_only_its_own_formats_once_the_summaries_are_cached(tmp_path):
    write("hashes", [md5(b"oak"), built_in().get("mediawiki").example])
    command, environment = [sys.executable, "-c", LOAD_AND_LIST_MODULES], os.environ | {"KEYSIFT_CACHE": str(tmp_path)}
    (cold, all_modules), (warm, few_modules) = (
        json.loads(subprocess.check_output(command, env=environment)) for _ in range(2)
    )
    assert cold == warm and {"md5", "mediawiki"} <= set(warm)
    unneeded = {"keysift.formats.hashes.nested", "keysift.formats.hashes.bcrypt"}
    assert unneeded <= set(all_modules) and unneeded.isdisjoint(few_modules)


@pytest.mark.parametrize(
    ("name", "meant"), [("bcrpyt", "bcrypt (3200)"), ("SHA-256", "sha256 (1400)"), ("werkzeug", "werkzeug-md5 (30000)")]
)
def test_an_unknown_name_gets_a_few_near_ones(name, meant):
    with pytest.raises(InputError, match="no such format") as error:
        built_in().find(name)
    assert f"Did you mean {meant}" in str(error.value) and len(str(error.value)) < 250


@pytest.mark.parametrize("name", ["99999", "zzzzzz", "9" * 5000])
def test_a_name_like_none_is_told_where_the_list_is(name):
    with pytest.raises(InputError, match=r"no such format\. `keysift --hash-info` lists them all"):
        built_in().find(name)


def test_a_mode_may_have_leading_zeros():
    assert [built_in().get(mode).name for mode in ("00", "0100")] == ["md5", "sha1"]


@pytest.mark.parametrize(("second", "asks_readers"), [(md5(b"elm"), False), (f"ann,{md5(b'elm')}", True)])
def test_a_list_of_nothing_but_hashes_imports_no_other_reader(second, asks_readers):
    write("hashes", [md5(b"oak"), second])
    names, modules = json.loads(subprocess.check_output([sys.executable, "-c", LOAD_AND_LIST_MODULES]))
    assert "md5" in names and ("keysift.inputs.accounts.readers.ldif" in modules) == asks_readers
