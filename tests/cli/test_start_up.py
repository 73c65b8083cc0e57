"""A tiny job's time is mostly that of its imports, so it must not import what it doesn't use."""

import re
import subprocess
import sys

import pytest
from running import md5, write

from keysift.formats.discovery import built_in_entries

RUN_AND_LIST_MODULES = """
import sys
from keysift.cli.main import main
assert main(sys.argv[1:]) == 0
print(*sys.modules, file=sys.stderr)
"""
NEEDLESS = re.compile(
    r"""keysift\.(auditing|cluster|rainbow|recovery|plugins|public\.(?!arguments$))\b
      | keysift\.attacks\.(grammar|rules|hybrid|mask)\b
      | keysift\.backends\.(cuda|opencl)\b
      | keysift\.formats\.(files\.(?!unpacking$)|hashes\.(argon2|bcrypt|pbkdf2|scrypt))\b
      | keysift\.inputs\.locked\.(?!(lock|volumes|byte_ranges)$)
      | keysift\.inputs\.accounts\.(databases|products|readers\.(?!lists$))
      | (chardet|cryptography|cuda|dask|distributed|jinja2|pyopencl|sqlite3|zxcvbn|importlib\.metadata)\b""",
    re.VERBOSE,
)
MD5CRYPT = "$1$ks$e3Fa97GpBJ59M99FH98yS0"


@pytest.mark.parametrize(
    ("lines", "options"),
    [
        ([md5(b"oak")], ["-m", "0"]),
        ([md5(b"oak")], []),
        ([f"ann:{md5(b'oak')}"], []),
        (["root:*:19000:0:99999:7:::", f"ann:{MD5CRYPT}:19000:0:99999:7:::"], []),
    ],
    ids=["hash with -m", "hash", "user:hash", "shadow"],
)
def test_a_tiny_job_imports_nothing_heavy_that_it_does_not_use(lines, options):
    built_in_entries()  # puts the formats' summaries into the cache
    arguments = [*options, "--potfile-disable", "--quiet", write("hashes", lines), write("words", ["elm", "oak"])]
    run = subprocess.run([sys.executable, "-c", RUN_AND_LIST_MODULES, *arguments], capture_output=True, text=True)
    assert run.returncode == 0 and run.stdout.endswith(":oak\n"), run.stderr
    assert list(filter(NEEDLESS.match, run.stderr.split())) == []
