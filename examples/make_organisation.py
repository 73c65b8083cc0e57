#!/usr/bin/env python3
"""Writes a made-up organisation into a folder, to audit, with the true counts.

It has a Windows domain with its directory, a Linux server, and a list of breached hashes.

    make_organisation.py FOLDER [--accounts 2000] [--seed 1] [--habits]

Nothing here comes from keysift or its plan. Each password is either of a kind that any audit should find in seconds, or
random and long, so that the number of cracked accounts is known too. `--habits` adds the middle ground, whose share
that falls depends on the time and the tool: for comparing tools.
"""

# ruff: noqa: SIM905

from __future__ import annotations

import argparse
import base64
import datetime
import json
import os
import random
import re
import string
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from passlib import hash as schemes

COMPANY, DOMAIN, WORDS = "Larkfield", "LARKFIELD", ["Larkfield", "Harbour Road", "Kestrel"]
FIRST_NAMES = """
    anna ben carla david elena farid grace hugo irene jonas karen liam maria noah olga peter quinn rosa samir tina
    victor wendy yusuf zoe alice brian chloe diego emma felix hannah ivan julia kevin laura martin nina oscar paula
    robert sofia thomas josé renée jürgen søren
""".split()
SURNAMES = """
    adams baker clark diaz evans fischer garcia hall ito jones khan lopez miller nguyen okafor patel reed silva
    taylor usman vance walker young zhang berg costa dubois eriksen ford green hughes jensen kowalski lambert moreau
    novak olsen price rossi schmidt turner weber müller núñez larsen mendes murphy ortiz perez russo
""".split()
CLASSICS = "123456 password qwerty letmein dragon monkey football sunshine iloveyou princess abc123 trustno1".split()
THINGS = """
    tiger coffee guitar purple soccer garden silver winter orange rabbit thunder cookie dolphin mountain pepper
    falcon yellow hockey castle bubbles rocket violet anchor penguin liverpool chelsea barcelona london paris berlin
    maple biscuit lantern walnut harvest compass meadow saddle trumpet pickle glacier hammock juniper lobster marble
    nutmeg origami puzzle quartz raccoon sailboat teapot umbrella volcano waffle zeppelin bella charlie luna rocky
    daisy
""".split()
SEASONS = ["Spring", "Summer", "Autumn", "Winter"]
BLANK_LM = "aad3b435b51404eeaad3b435b51404ee"
CRYPT_LETTERS = "./" + string.ascii_letters + string.digits
SERVER_ACCOUNTS = 24
DEPARTMENTS = ["Sales", "Finance", "Warehouse", "Engineering", "Support", "Human Resources"]
BASE, MAX_AGE = "DC=larkfield,DC=example", 730
NORMAL_ACCOUNT, DISABLED = 0x200, 0x2
SETTINGS = {  # by finding: the bit of userAccountControl, and the share of people who have it
    "never_expires": (0x1_0000, 0.05),
    "not_required": (0x20, 0.01),
    "no_preauthentication": (0x40_0000, 0.005),
}

Entry = dict[str, str | int]  # of a directory


@dataclass
class Account:
    name: str
    password: str
    easy: bool
    state: str = "active"
    lm: bool = False
    full_name: str = ""


class People(random.Random):
    def __init__(self, seed: int, habits: bool = False) -> None:
        super().__init__(seed)
        self.habits, self.year, self.taken = habits, datetime.date.today().year, Counter[str]()

    def text(self, letters: str, length: int) -> str:
        return "".join(self.choices(letters, k=length))

    def strong(self) -> str:
        return self.text(string.ascii_letters + string.digits + "!#%+-=?", self.randint(16, 22))

    def account(self) -> Account:
        first, last = self.choice(FIRST_NAMES), self.choice(SURNAMES)
        name = self.choice([f"{first}.{last}", first[0] + last])
        self.taken[name] += 1
        name += str(self.taken[name]) * (self.taken[name] > 1)
        draw = self.random()
        if draw < (0.2 if self.habits else 0.42):
            return Account(name, self.easy(name), True, full_name=f"{first} {last}".title())
        password = self.habit(first, last) if self.habits and draw < 0.8 else self.strong()
        return Account(name, password, False, full_name=f"{first} {last}".title())

    def easy(self, name: str) -> str:
        kinds = {
            "": 1,
            name: 4,
            self.choice(CLASSICS): 10,
            self.choice(CLASSICS[1:]).capitalize() + "1": 6,
            f"{self.choice(SEASONS)}{self.year - self.randrange(2)}{self.choice(['', '!'])}": 10,
            COMPANY + self.choice(["1", "123", f"{self.year}", f"{self.year}!"]): 8,
            self.choice(["Welcome1", "Password123", "Changeme1"]): 6,
            f"{self.choice(THINGS[:24]).capitalize()}{self.randrange(10, 100)}": 14,
        }
        return self.choices(list(kinds), list(kinds.values()))[0]

    def habit(self, first: str, last: str) -> str:
        """A base, changed and lengthened at random."""
        one, other = self.sample(THINGS, 2)
        bases = [one, one, one, first, last, self.choice(FIRST_NAMES), self.choice(WORDS).replace(" ", "").lower()]
        bases += [one + other, one + other.capitalize(), self.text(string.ascii_lowercase, self.randint(5, 8))]
        base = self.choice(bases)
        if self.random() < 0.2:
            looks = {"a": "@4", "e": "3", "i": "1!", "o": "0", "s": "5$", "t": "7"}
            base = "".join(self.choice(looks.get(letter, letter)) if self.random() < 0.6 else letter for letter in base)
        base = self.choices([base, base[0].upper() + base[1:], base.upper()], [4, 7, 0.5])[0]
        birthday = f"{self.randint(1, 28):02}{self.randint(1, 12):02}"
        numbers = ["", self.text(string.digits, self.randint(1, 4)), str(self.randint(1960, self.year)), birthday]
        parts = [base, self.choices(numbers, [2, 6, 3, 1])[0], self.choice("!!!!?.*#$@_") * (self.random() < 0.35)]
        return "".join(parts[place] for place in self.choices([(0, 1, 2), (0, 2, 1), (1, 0, 2)], [8, 2, 1])[0])


def domain(people: People, size: int) -> tuple[list[Account], list[str]]:
    users = [Account("Administrator", people.strong(), False), Account("Guest", "", True, "disabled")]
    users += [people.account() for _ in range(size)]
    for user in users[2:]:
        user.state = "disabled" if people.random() < 0.06 else "active"
        user.lm = user.easy and 0 < len(user.password) <= 14 and user.password.isascii() and people.random() < 0.1
    same = people.strong()  # never cracked, and seen to be shared all the same
    users += [Account(f"svc_{job}", same, False) for job in ("backup", "sql", "web")]
    users += [Account(f"WS{number:04}$", people.strong(), False, "machine") for number in range(size // 20)]
    lines = []
    for number, user in enumerate(users, 1000):
        lm = schemes.lmhash.hash(user.password) if user.lm else BLANK_LM
        remark = " (status=Disabled)" if user.state == "disabled" else ""
        lines.append(f"{DOMAIN}\\{user.name}:{number}:{lm}:{schemes.nthash.hash(user.password)}:::{remark}")
        if user.state == "active" and people.random() < 0.05:
            for order, earlier in enumerate(map(schemes.nthash.hash, history(people, user))):
                lines.append(f"{DOMAIN}\\{user.name}_history{order}:{number}:{BLANK_LM}:{earlier}:::")
    readable = [user for user in users if user.easy and user.password][:3]
    return users, lines + [f"{DOMAIN}\\{user.name}:CLEARTEXT:{user.password}" for user in readable]


def history(people: People, user: Account) -> list[str]:
    """The earlier passwords. Some people count theirs up, and some go back to an old one."""
    if user.easy and (counted := re.fullmatch(r"([A-Z][a-z]+)([2-9]\d)", user.password)):
        return [f"{counted[1]}{int(counted[2]) - 1}"]
    return [people.easy(user.name), *[user.password] * (user.easy and people.random() < 0.5)]


def directory(people: People, users: list[Account]) -> tuple[list[str], Counter[str]]:
    """The domain's entries without their passwords, as LDIF, and how many accounts have each finding."""
    nested = {"Server Admins": "Domain Admins", "Domain Admins": "Administrators"}
    entries: list[Entry] = [
        {"dn": group_dn(name), "objectClass": "group", "sAMAccountName": name, "memberOf": group_dn(outer)}
        for name, outer in nested.items()
    ]
    findings = Counter[str]()
    for number, user in enumerate(user for user in users if user.state != "machine"):
        department, is_service = people.choice(DEPARTMENTS), user.name.startswith("svc_")
        has = {finding: people.random() < share for finding, (_, share) in SETTINGS.items()}
        has |= {"stale": people.random() < 0.08, "never_used": people.random() < 0.02, "service_principal": is_service}
        has["dormant"] = not has["never_used"] and people.random() < 0.04
        findings.update(finding for finding in has if has[finding])
        control = NORMAL_ACCOUNT + sum(bit for finding, (bit, _) in SETTINGS.items() if has[finding])
        entry: Entry = {
            "dn": f"CN={user.name},OU=Staff,{BASE}",
            "objectClass": "user",
            "sAMAccountName": user.name,
            "displayName": user.full_name,
            "mail": f"{user.name}@larkfield.example" * bool(user.full_name),
            "department": department * bool(user.full_name),
            "memberOf": group_dn("Server Admins" if number % 400 == 0 else f"{department} Staff"),
            "userAccountControl": control + DISABLED * (user.state == "disabled"),
            "pwdLastSet": days_ago(people.randrange(1, 400) + MAX_AGE * has["stale"]),
            "lastLogonTimestamp": 0 if has["never_used"] else days_ago(people.randrange(30) + 200 * has["dormant"]),
            "servicePrincipalName": f"HTTP/{user.name}.larkfield.example" * is_service,
        }
        entries.append(entry)
    return [line for entry in entries for line in (*ldif(entry), "")], findings


def group_dn(name: str) -> str:
    return f"CN={name},OU=Groups,{BASE}"


def days_ago(days: int) -> int:
    """That day as Windows counts it, in tenths of a microsecond since 1601."""
    return ((datetime.date.today() - datetime.date(1601, 1, 1)).days - days) * 86400 * 10**7


def ldif(entry: Entry) -> list[str]:
    texts = {name: str(value) for name, value in entry.items() if value != ""}
    return [
        f"{name}: {text}" if text.isascii() else f"{name}:: {base64.b64encode(text.encode()).decode()}"
        for name, text in texts.items()
    ]


def breached(people: People, users: list[Account]) -> tuple[list[str], int]:
    """A list as Pwned Passwords spells it, and how many users are in it. Some leaked passwords are past guessing."""
    leaked = {*CLASSICS, "Welcome1", "Password123"}
    leaked |= {user.password for user in users if user.full_name and not user.easy and people.random() < 0.02}
    hashes = [*map(schemes.nthash.hash, sorted(leaked)), *(people.randbytes(16).hex() for _ in range(5000))]
    lines = sorted(f"{each.upper()}:{people.randint(1, 900)}" for each in hashes)
    return lines, sum(user.password in leaked for user in users)


def server(people: People, users: list[Account]) -> tuple[list[Account], list[str]]:
    """Some of the same people, who use the same password here. There are few, as these schemes are slow."""
    plain = [user for user in users[2:] if user.state == "active" and user.name.isascii() and user.password]
    chosen = people.sample(plain, min(SERVER_ACCOUNTS, len(plain)))
    accounts = [Account("root", people.strong(), False), *(Account(u.name, u.password, u.easy) for u in chosen)]
    lines = [f"{name}:*:20000:0:99999:7:::" for name in ("daemon", "bin", "www-data")]
    for number, account in enumerate(accounts):
        if number % 6 == 4:
            text = schemes.md5_crypt.using(salt=people.text(CRYPT_LETTERS, 8)).hash(account.password)
        elif number % 6 == 5:
            text = schemes.bcrypt.using(rounds=6, salt=people.text(CRYPT_LETTERS, 21) + ".").hash(account.password)
        else:
            text = schemes.sha512_crypt.using(rounds=5000, salt=people.text(CRYPT_LETTERS, 16)).hash(account.password)
        account.state = "locked" if number % 10 == 9 else "active"
        lines.append(f"{account.name}:{'!' * (account.state == 'locked')}{text}:20000:0:99999:7:::")
    return accounts, lines


def true_counts(accounts: list[Account], history: int) -> dict[str, int]:
    """Salts hide that two passwords are equal until they are cracked, so `shared` counts what can be known."""
    knowable = [account for account in accounts if account.easy or account.name.startswith("svc_")]
    uses, states = Counter(account.password for account in knowable), Counter(account.state for account in accounts)
    return {
        "accounts": len(accounts),
        "cracked": sum(account.easy for account in accounts),
        "empty": sum(not account.password for account in accounts),
        "same_as_name": sum(account.password == account.name for account in accounts),
        "shared": sum(uses[account.password] > 1 for account in knowable),
        "lm": sum(account.lm for account in accounts),
        **{state: states[state] for state in ("active", "disabled", "locked", "machine")},
        "history": history,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--accounts", type=int, default=2000, help="people in the domain")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--habits", action="store_true", help="add passwords that may or may not fall")
    options = parser.parse_args()
    people = People(options.seed, options.habits)
    users, dump = domain(people, options.accounts)
    logins, shadow = server(people, users)
    counts = true_counts([*users, *logins], sum("_history" in line for line in dump))
    if options.habits:
        del counts["cracked"], counts["shared"], counts["same_as_name"]
    admins = ["Administrator", "root", "svc_backup", *(user.name for user in users[2:10] if user.state == "active")]
    files = {"domain.pwdump": dump, "shadow": shadow, "words.txt": WORDS, "admins.txt": admins}
    files["directory.ldif"], findings = directory(people, users)
    files["pwned.txt"], findings["breached"] = breached(people, users)
    files["findings.json"] = [json.dumps(findings, indent=1)]
    os.umask(0o077)
    options.folder.mkdir(parents=True, exist_ok=True)
    for name, lines in (files | {"counts.json": [json.dumps(counts, indent=1)]}).items():
        (options.folder / name).write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")


if __name__ == "__main__":
    main()
