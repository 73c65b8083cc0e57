"""SASLprep (RFC 4013), which SCRAM servers apply to a password before they hash it."""

from __future__ import annotations


def saslprep(password: bytes) -> bytes:
    """Return what PostgreSQL hashes for this password.

    That is the password itself if it is not UTF-8 or if SASLprep prohibits it; other servers refuse such a one.
    PostgreSQL looks for prohibited characters before it normalises, and uses the current version of Unicode.
    """
    if password.isascii():
        return password
    import stringprep
    import unicodedata

    try:
        spaced = (" " if stringprep.in_table_c12(letter) else letter for letter in password.decode())
    except UnicodeDecodeError:
        return password
    text = "".join(letter for letter in spaced if not stringprep.in_table_b1(letter))
    return unicodedata.normalize("NFKC", text).encode() if text and _is_allowed(text) else password


def _is_allowed(text: str) -> bool:
    import stringprep

    prohibited = (
        stringprep.in_table_a1,
        stringprep.in_table_c21_c22,
        stringprep.in_table_c3,
        stringprep.in_table_c4,
        stringprep.in_table_c6,
        stringprep.in_table_c7,
        stringprep.in_table_c8,
        stringprep.in_table_c9,
    )
    if any(is_in(letter) for letter in text if not " " <= letter <= "~" for is_in in prohibited):
        return False
    right_to_left = list(map(stringprep.in_table_d1, text))
    if not any(right_to_left):
        return True
    return right_to_left[0] and right_to_left[-1] and not any(map(stringprep.in_table_d2, text))
