"""The findings of how people choose and reuse passwords."""

from __future__ import annotations

from .definition import Advice, Finding

HABITS = {
    "shared_with_ordinary": Finding(
        "Shared with an ordinary account",
        lambda account, _: account.shares_with_ordinary,
        title="Privileged, shared with ordinary",
        meaning="A privileged account has the password of one that is not",
        resets=True,
        in_history=False,
        rank=55,
        tag_rank=14,
        advice=[
            Advice(
                35,
                "Give {} a password that no ordinary account has",
                "Ordinary accounts read mail and browse the web. Whoever phishes one gains this access too.",
                noun="privileged account",
                urgent=True,
                privileged=True,
            )
        ],
    ),
    "shared_across_stores": Finding(
        "Shared across stores",
        lambda account, _: account.shares_across_stores,
        meaning="An account in another of the files has the same password",
        resets=True,
        in_history=False,
        tag_rank=60,
        advice=[
            Advice(
                75,
                "End the reuse of passwords across systems for {}",
                "A leak from the weakest system opens the others. Use single sign-on, or a password manager.",
            )
        ],
    ),
    "banned_word": Finding(
        "Banned word",
        lambda account, options: account.crack is not None and options.banned.are_in(account.crack.password),
        checkable=lambda account, options: account.crack is not None and bool(options.banned),
        meaning="One of the organisation's words, even if disguised",
        resets=True,
        tag_rank=61,
        advice=[
            Advice(
                102,
                "Ban the organisation's words, which are in the password of {}",
                "An attacker who knows whom they attack tries these first. Add them to the password filter.",
            )
        ],
    ),
    "reuses_history": Finding(
        "Used before",
        lambda account, _: account.reuses_history is True,
        checkable=lambda account, _: account.reuses_history is not None,
        title="Password used before",
        meaning="The account's history has the same password",
        resets=True,
        in_history=False,
        tag_rank=62,
        advice=[
            Advice(
                104,
                "Replace the password that was set again for {}",
                "Whoever knew it then knows it now. Enforce the history, also when an administrator sets a password.",
            )
        ],
    ),
    "increments": Finding(
        "Counted up",
        lambda account, _: account.increments is True,
        checkable=lambda account, _: account.increments is not None,
        title="Password counted up",
        meaning="An earlier password with a higher number",
        resets=True,
        in_history=False,
        tag_rank=63,
        advice=[
            Advice(
                106,
                "Replace the counted-up password of {}",
                "An old password gives away the new one. Frequent forced changes breed this habit.",
            )
        ],
    ),
}
