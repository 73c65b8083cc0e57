"""Which formats the usual run of the tests compiles. The others are interpreted, and compiled only with --matrix."""

import collections

import numpy as np

from keysift.compiler import Buffer, trace
from keysift.compiler.interpreter import interpret

RELEASED = """
    md4 md5 md5-pass-salt md5-salt-pass sha1 sha1-pass-salt sha1-salt-pass sha256 sha256-pass-salt sha256-salt-pass
    sha512 sha512-pass-salt sha512-salt-pass ldap-sha ldap-ssha ldap-ssha256 ldap-ssha512 vbulletin phpass
    lm ntlm mscash mscash2 descrypt md5crypt apr1 sha256crypt sha512crypt bcrypt scrypt scrypt-crypt yescrypt argon2
    django-pbkdf2 pbkdf2-sha1 pbkdf2-sha256 pbkdf2-sha512 wpa 7z rar3 rar5 rar5-data winzip-aes zipcrypto
    office2007 office2010 office2013 office2013-sha256 office2013-sha384 pdf-r2 pdf-r3 pdf-r4 pdf-r5 pdf-r6
    keepass-kdbx3 keepass-kdbx4-aes keepass-kdbx4-argon2
""".split()  # noqa: SIM905
# One for each primitive and each kind of kernel that no released format has.
REPRESENTATIVES = ["oracle7", "sha3-256", "blake2b-512", "ripemd160", "hmac-sha1-key-pass", "bsdicrypt"]


def is_compiled(format_):
    return format_.name in RELEASED or format_.name in REPRESENTATIVES


def interpreted(compute, size, **arguments):
    """Return the string of `size` bytes that traced code gives. The arguments are numbers, or bytes for buffers."""
    out = np.zeros(-(-size // 4), "<u4")
    given = {name: _as_words(value) if isinstance(value, bytes) else value for name, value in arguments.items()}
    uncut = {"step_counts": collections.defaultdict(int), "step_first": 0, "step_end": 2**31 - 1, "spread": 1}
    program = trace("interpreted", lambda: Buffer("out").write(compute().words(len(out))))
    interpret(program, range(1), {"out": out, **uncut, **given})
    return out.tobytes()[:size]


def _as_words(data):
    return np.frombuffer(data + bytes(8 - len(data) % 4), "<u4")
