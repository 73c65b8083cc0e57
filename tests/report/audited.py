"""Results of audits, written out by hand, so that the report is tested without cracking anything."""

import dataclasses
import hashlib
import random
from datetime import UTC, datetime, timedelta

from keysift.auditing import report
from keysift.auditing.result import Coverage, Crack, Earlier, Entry, Lm, Result, Scheme, StepCoverage
from keysift.events import Outcome
from keysift.inputs.accounts.account import Status
from keysift.inputs.accounts.profiles import Profile

NT = Scheme("ntlm")
MD5 = Scheme("md5")
SHA512CRYPT = Scheme("sha512crypt", (5000,), 30_000, salted=True)
STARTED = datetime(2026, 3, 2, 9, 30, tzinfo=UTC)
ACTIVE = Status(0)
DEPARTMENTS = ("Sales", "Sales", "Sales", "Engineering", "Engineering", "Finance", "Customer Service")
HOSTILE = [
    "<script>window.owned=1</script>",
    "</script><img src=x onerror=window.owned=1>",
    "\"'><svg onload=window.owned=1>",
    "<!--<script>",
    "{{7*7}}",
    "=1+1",
    "@SUM(A1)",
    " -2+3",
    "a;=1+1",
    'a,"b',
    "[bold red]loud[/]",
    "\x1b[2Jclear\x07",
    "line\nbreak\u2028\x85",
    "admin\u202etxt",
    "__proto__",
    "Zoë 李",
    "bad\udcff",
]


def entry(name, password, cracked=False, *, scheme=NT, status=ACTIVE, file="dump", step="common", **fields):
    """Hashes are equal if the passwords are and the scheme has no salt."""
    digest = hashlib.md5(ascii((password, scheme.format, scheme.salted and (name, file))).encode()).hexdigest()
    crack = Crack(password.encode(), fields.pop("seconds", 1.0), step, fields.pop("known", False)) if cracked else None
    return Entry(name, file, 0, status, scheme, hash=digest.encode(), group=int(digest, 16), crack=crack, **fields)


def hashless(name, absence, status=ACTIVE, file="dump"):
    return Entry(name, file, 0, status, None, absence)


def coverage(scheme=NT, share=1.0, recipe="r1", left=1):
    steps = (
        StepCoverage("common", "Common passwords", 30_000, share, 0.5, 1, recipe),
        StepCoverage("reuse", "Passwords cracked in other accounts", 10, share, 0.1, 0),
        StepCoverage("short", "Every short password", 10**12, 0, 0, 0, "r2"),
    )
    return Coverage(scheme, 10, left, 1e6, steps)


def result(entries, **fields):
    entries = [each if each.line else dataclasses.replace(each, line=n) for n, each in enumerate(entries, 1)]
    usual = {
        "files": tuple(dict.fromkeys(each.file for each in entries)),
        "coverage": (coverage(),),
        "skipped": [],
        "outcome": Outcome.TIME_LIMIT,
        "started": STARTED,
        "ended": STARTED + timedelta(minutes=10),
        "seconds": 600.0,
        "allowed": 600.0,
    }
    return Result(entries=entries, **usual | fields)


def assess(entries, **options):
    """The options are those of `prepare`, and the fields of Result."""
    fields = {name: options.pop(name) for name in Result.__annotations__ if name in options}
    return report.assess(result(entries, **fields), report.prepare(**options))


def by_name(made):
    return {account.label: account for account in made.accounts}


def crowd(count):
    """Every third is cracked, every tenth is disabled, and every hundredth has an LM hash."""
    chance = random.Random(1)
    for number in range(count):
        yield entry(
            f"CORP\\user{number}",
            f"Walnut{chance.randrange(count)}" + "!" * (number % 3),
            number % 3 == 0,
            status=Status.DISABLED if number % 10 == 0 else ACTIVE,
            lm=Lm((None, None)) if number % 100 == 0 else None,
            **{"seconds": chance.random() * 600} if number % 3 == 0 else {},
        )


def directory(count):
    """A crowd with the facts of a directory. Every seventeenth is privileged, and every fiftieth has a history."""
    for number, each in enumerate(crowd(count)):
        department, privileged = DEPARTMENTS[number % len(DEPARTMENTS)], number % 17 == 0
        profile = Profile(
            full_name=f"Forename{number} Surname{number % 1000}",
            email=f"user{number}@corp.example",
            department=department,
            manager=f"Head of {department}",
            groups=("Staff", f"Project {number % 19}", *["Domain Admins"] * privileged),
            password_set=STARTED - timedelta(days=number % 400),
            never_expires=number % 11 == 0,
        )
        status = each.status | Status.PRIVILEGED if privileged else each.status
        yield dataclasses.replace(each, status=status, profile=profile)
        if number % 50 == 1:
            yield entry(f"{each.name}_history0", "Larch1", True, status=Status.HISTORY, earlier=Earlier(each.name, 0))
