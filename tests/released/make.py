"""Has the release write the files in `files/` again: python tests/released/make.py CHECKOUT [PART...]

CHECKOUT is a source tree of commit 53223e7, or for the part `costs` of c1e4e73. Never make them with unreleased source,
or edit them: they are what users hold.
"""

import base64
import contextlib
import hashlib
import importlib
import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from passlib.hash import bcrypt, ldap_salted_sha1, ldap_sha1, lmhash, md5_crypt, nthash

HERE = Path(__file__).resolve().parent
FILES = HERE / "files"
ON_CPU = ["--backend", "cpu", "--json"]
NEVER = "q8#Vr2-mXz!7Lp0wK"  # no attack has it, so its salt is searched to the end


def invent_words(count):
    rng = random.Random(1)
    return ["".join(rng.choices("abdegkmoruvz", k=rng.randint(6, 11))) for _ in range(count)]


WORDS = invent_words(24)


def write(name, lines):
    Path(name).write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")


def write_json(path, content):
    """Write an object with one key on each line, so that a change shows in a diff."""
    lines = (f"{json.dumps(key)}: {json.dumps(value, ensure_ascii=False)}" for key, value in content.items())
    path.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")


def md5(word):
    return hashlib.md5(word.encode()).hexdigest()


def sha1(word):
    return hashlib.sha1(word.encode()).hexdigest()


def vbulletin(word, salt):
    return f"{md5(md5(word) + salt)}:{salt}"


def pbkdf2(word, salt, rounds=20):
    key = hashlib.pbkdf2_hmac("sha256", word.encode(), salt.encode(), rounds)
    return f"sha256:{rounds}:{base64.b64encode(salt.encode()).decode()}:{base64.b64encode(key).decode()}"


def pwdump(name, word, lm=True):
    return f"{name}:1000:{lmhash.hash(word if lm else '')}:{nthash.hash(word)}:::"


def keysift(*arguments, status, stop=()):
    """Run the release, and return what it printed. With `stop`, it is interrupted where `stopping.py` says."""
    program = [HERE / "stopping.py", *stop] if stop else ["-m", "keysift"]
    process = subprocess.run([sys.executable, *program, *arguments], capture_output=True, input=b"", timeout=300)
    assert process.returncode in status, (arguments, process.returncode, process.stderr.decode())
    return process.stdout.decode()


def outcome(printed):
    """Return the passwords that a run found, and how many pairs it tested."""
    *events, done = map(json.loads, printed.splitlines())
    found = [event for event in events if event["event"] == "found" and not event["known"]]
    return sorted(bytes.fromhex(event["password_hex"]).decode() for event in found), done["tested"]


@contextlib.contextmanager
def scratch_folder():
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        os.environ["KEYSIFT_HOME"] = os.path.abspath("home")
        yield


def keep(name):
    """Copy the current folder to `files/NAME`, with `/job` in place of its path."""
    shutil.rmtree(FILES / name, ignore_errors=True)
    for path in Path().rglob("*"):
        if path.is_file() and path.suffix != ".lock" and path.name != "lock":
            (FILES / name / path).parent.mkdir(parents=True, exist_ok=True)
            (FILES / name / path).write_bytes(path.read_bytes().replace(os.getcwdb(), b"/job"))


def candidates(*attack, count):
    """Return some of an attack's candidates, from all over it."""
    every = keysift("--stdout", *attack, status=[0]).splitlines()
    return random.Random(2).sample(every, count)


def half_done(name, attack, *, stop, options=("--potfile-disable",), target="hashes"):
    """Keep an interrupted job, with what the release found before it stopped and after it went on."""
    job = [target, *attack, *options, *ON_CPU]
    everything, whole = outcome(keysift(*job, "--restore-disable", status=[0, 1]))
    Path("potfile").unlink(missing_ok=True)
    before, tested = outcome(keysift(*job, "--restore-file-path", "checkpoint", status=[2], stop=["job", stop]))
    keep(name)
    after, left = outcome(keysift("--restore", "--restore-file-path", "checkpoint", *ON_CPU, status=[0, 1]))
    assert after and sorted(before + after) == everything, name
    assert 0 < left == whole - tested < whole, name
    write_json(FILES / name / "expected.json", {"before": before, "after": after, "whole": whole, "left": left})


def write_inputs():
    write("words", WORDS)
    write("odd.words", ["Oak", "", "élan", "$HEX[00ff41]", "two words", "Oak", "x" * 40, "日本"])
    write("case.rule", [":", "c", "# a comment", "u $!", "^_ r", "d"])
    write("digits.rule", ["$1", "$2 $3", "^0"])
    write("masks.hcmask", ["# a comment", "?d?d", r"?dé,!\,.,?1?2", "x?l"])


def make_inputs():
    write_inputs()
    costs = [pbkdf2(WORDS[n], "salt" * (n % 3) + str(n % 4), (30, 1000, 7)[n % 5 % 3]) for n in range(12)]
    costs += [bcrypt.using(rounds=4 + n % 3, salt=WORDS[n].ljust(21, "a") + "e").hash(WORDS[n]) for n in range(5)]
    write("costs", costs)
    keep("inputs")


def planted_job(name, attack, inputs, hashes_of, *, stop, count=30, options=()):
    write_inputs()
    for path in Path().iterdir():
        if path.name not in inputs:
            path.unlink()
    write("hashes", hashes_of([*candidates(*attack, count=count), *[NEVER] * 5]))
    half_done(name, attack, stop=stop, options=["--potfile-disable", *options])


def salted(hash_):
    return lambda words: [hash_(word, "s" * (n % 5 % 3) + f"a{n % 5}z") for n, word in enumerate(words)]


def unsalted(words):
    return map(md5, dict.fromkeys(words))


def make_rules():
    attack = ["words", "-r", "case.rule", "-r", "digits.rule"]
    planted_job("rules", attack, attack, salted(vbulletin), stop="28,23", count=50, options=["-m", "2611"])


def make_combination():
    attack = ["-a", "1", "words", "words"]
    planted_job("combination", attack, attack, unsalted, stop="40,7", options=["-m", "0"])


def make_mask():
    attack = ["-a", "3", "?l?d?u?d?d", "?d?l?u?d?d"]
    planted_job("mask", attack, [], unsalted, stop="20000,17", options=["-m", "0"])


def make_slow():
    attack = ["-a", "6", "words", "?d"]
    planted_job("slow", attack, attack, salted(pbkdf2), stop="28,19")


def make_mixed():
    def hashes_of(words):
        return [*salted(pbkdf2)([*words[:15], *words[-5:]]), *map(ldap_sha1.hash, words[15:-4])]

    attack = ["-a", "7", "?d", "words"]
    planted_job("mixed", attack, attack, hashes_of, stop="48,17")


def make_association():
    write("words", WORDS)
    write("digits.rule", ["$1", "$2 $3", "^0"])
    write("hashes", (vbulletin(NEVER if n % 4 == 0 else f"0{word}", f"s{n:02}") for n, word in enumerate(WORDS)))
    attack = ["-a", "9", "words", "-r", "digits.rule"]
    half_done("association", attack, stop="12,3", options=["--potfile-disable", "-m", "2611"])


def make_lm():
    """Some hashes have one half before the stopping point, in the potfile, and the other after it."""
    halves = [word[:7].ljust(7, "x").upper() for word in WORDS]
    write("words", halves)
    write("hashes", [*(lmhash.hash(halves[a] + halves[b]) for a, b in [(0, 3), (1, 20), (22, 5), (18, 23)]), "1" * 32])
    half_done("lm", ["words"], stop="4,3", options=["--potfile-path", "potfile", "-m", "3000"])


def make_locked():
    shutil.copy(HERE.parent / "locked/files/pdf-r2.pdf", "locked.pdf")
    write("words", [*WORDS, "Gepodanu66"])
    half_done("locked", ["words"], stop="4,3", target="locked.pdf")


def make_audit():
    """Each file has passwords in the first half of the wordlist, and one in the second."""
    words = invent_words(424)[24:]
    write("words", words)
    write("case.rule", ["c $#", "u $#"])
    dump = [pwdump("guest", "", lm=False), pwdump("ACME\\ann", words[3]), pwdump("ACME\\bo", words[40], lm=False)]
    write("domain.pwdump", [*dump, pwdump("ACME\\cy", words[390]), pwdump("ACME\\cy_history0", "Zentrix1", lm=False)])
    shadow = {"root": words[5], "dee": words[60], "eli": words[391], "zorblat": "zorblat"}
    lines = [f"{name}:{md5_crypt.using(salt=name).hash(word)}:19000:0:99999:7:::" for name, word in shadow.items()]
    write("shadow", ["daemon:*:19000:0:99999:7:::", *lines])
    rows = {"fay": words[7], "gus": words[70], "hal": words[392]}
    write("users.csv", ["id,username,password", *(f"1{len(n)},{n},{sha1(word)}" for n, word in rows.items())])
    people = {"ida": words[9], "jo": words[80], "kit": words[393]}
    entry = "dn: uid={0},dc=acme,dc=example\nuid: {0}\nuserPassword: {1}\n"
    hashes = {name: ldap_salted_sha1.using(salt=name.encode() * 2).hash(word) for name, word in people.items()}
    write("people.ldif", (entry.format(*each) for each in hashes.items()))
    targets = ["domain.pwdump", "shadow", "users.csv", "people.ldif"]
    plan = ["--wordlist", "words", "--words", "Zentrix", "-r", "case.rule", "--time", "2m"]
    files = ["--potfile-path", "potfile", "--restore-file-path", "state", "--report", "report.json"]
    keysift("audit", *targets, *plan, *files, *ON_CPU, status=[0], stop=["audit", "50,200"])
    keep("audit")


def make_table():
    build = ["table", "build", "-m", "ntlm", "-1", "aéb€", "?1?l?d?d?d", "--backend", "cpu"]
    keysift(*build, "-o", "made", "--session", "pins", status=[2], stop=["build", "128,9"])
    keep("table")
    keysift(*build, "-o", "whole", status=[0])
    write_json(FILES / "table/expected.json", {"sha256": hashlib.sha256(Path("whole").read_bytes()).hexdigest()})


def make_orders():
    orders = importlib.import_module("orders")
    targets, job = importlib.import_module("keysift.api.targets").Targets, importlib.import_module("keysift.job").Job
    orders.unpack("inputs", Path.cwd())
    write_json(FILES / "attacks.json", {name: orders.of_attack(each) for name, each in orders.ATTACKS.items()})
    loaded = {name: targets(job(str(FILES / name), use_potfile=False), print) for name in orders.HASH_LISTS}
    write_json(FILES / "rows.json", {name: orders.of_rows(each.sets) for name, each in loaded.items()})
    orders.unpack("audit", Path.cwd())
    write_json(FILES / "plan.json", orders.of_plan(importlib.import_module("keysift.auditing.plan").Plan))


def make_costs():
    """Record how each format's cost grows. This needs a later release than the others, so it runs only if named."""
    orders, registry = importlib.import_module("orders"), importlib.import_module("keysift.formats.registry").built_in()
    write_json(FILES / "costs.json", {each.name: orders.of_costs(each) for each in registry.formats if each.usual})


JOBS = [make_rules, make_combination, make_mask, make_slow, make_mixed, make_association, make_lm, make_locked]

if __name__ == "__main__":
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    source, chosen = str(Path(sys.argv[1], "src").resolve(strict=True)), sys.argv[2:]
    os.environ["PYTHONPATH"] = source
    sys.path.insert(0, source)
    usual = [make_inputs, *JOBS, make_audit, make_table, make_orders]
    for make in [*usual, make_costs] if chosen else usual:
        if not chosen or make.__name__.removeprefix("make_") in chosen:
            with scratch_folder():
                make()
