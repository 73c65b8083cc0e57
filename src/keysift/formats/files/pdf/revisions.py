"""PDF's standard security handler, revisions 2 to 6.

A line is `$pdf$version*revision*key bits*permissions*encrypted metadata`, then a size and a hex string for each of the
file's ID, the user's entry and the owner's; revisions 5 and 6 may add two more. It stands for the user's password.
With one more `*`, it stands for the owner's password of a file whose user has none.
"""

from __future__ import annotations

import functools
import hashlib
from typing import NamedTuple

from ....native.packing import PasswordRules
from ....primitives import rc4
from ....primitives.sha2 import sha256
from ... import parsing
from ...definition import Confirmed, Format, first_of
from ...record import BadHash, Numbers, Record
from ...spellings import Tagged
from ...strength import ADEQUATE, OUTDATED_LOCK
from . import rc4_checks, sha_checks

TAG = b"$pdf$"
LONGEST_ID = 256
OLD_ENTRY_SIZE = 32  # up to revision 4
STRINGS = ("ID", "user's entry", "owner's entry", "first wrapped key", "second wrapped key")


class Encryption(NamedTuple):
    """What a password is checked against."""

    version: int
    revision: int
    bits: int
    permissions: int  # signed
    metadata: bool  # is encrypted
    file_id: bytes
    user: bytes
    owner: bytes
    for_owner: bool = False

    @staticmethod
    def checked(
        version: int,
        revision: int,
        bits: int,
        permissions: int,
        metadata: bool,
        file_id: bytes,
        user: bytes,
        owner: bytes,
    ) -> Encryption:
        """Return the values without what the revision ignores, and with the key size that the version implies.

        It may raise BadHash.
        """
        bits = 256 if revision >= 5 else {0: 40, 1: 40, 4: 128}.get(version, bits)
        if revision < 5 and (bits % 8 or not 40 <= bits <= 128):
            raise BadHash("the key length is not a multiple of 8 from 40 to 128")
        if not -(1 << 31) <= permissions < 1 << 32:
            raise BadHash("the permissions don't fit in 32 bits")
        size = OLD_ENTRY_SIZE if revision < 5 else sha_checks.ENTRY_SIZE
        if revision < 5 and len(user) >= rc4_checks.DIGEST_SIZE:  # the rest is not compared, and some leave it out
            user = user.ljust(size, b"\0")
        for name, entry in zip(STRINGS[1:], (user, owner), strict=False):
            if len(entry) < size:
                raise BadHash(f"the {name} has {len(entry)} bytes; it should have {size}")
        file_id = parsing.limited(file_id, "ID", LONGEST_ID) if revision < 5 else file_id[:16].ljust(16, b"\0")
        signed = (permissions + (1 << 31)) % (1 << 32) - (1 << 31)
        return Encryption(
            version, revision, bits, signed, metadata or revision != 4, file_id, user[:size], owner[:size]
        )

    def line(self) -> bytes:
        # hashcat wants the fields of the wrapped file keys, but no check reads them.
        strings = [self.file_id, self.user, self.owner, *[bytes(32)] * (2 if self.revision >= 5 else 0)]
        fields = (b"*%d*%b" % (len(each), each.hex().encode()) for each in strings)
        return TAG + b"%d*%d*%d*%d*%d" % self[:5] + b"".join(fields) + b"*" * self.for_owner

    def record(self) -> Record:
        if self.revision >= 5:
            entry, extra = (self.owner, self.user) if self.for_owner else (self.user, b"")
            return Record(
                entry[: sha_checks.DIGEST_SIZE], entry[sha_checks.DIGEST_SIZE :][: sha_checks.SALT_SIZE] + extra
            )
        text, entry, salt = rc4_checks.PADDING, self.owner, b""
        if not self.for_owner:
            entry, permissions = self.user, self.permissions.to_bytes(4, "little", signed=True)
            salt = self.owner + permissions + self.file_id + b"\xff" * 4 * (not self.metadata)
            text = text if self.revision == 2 else hashlib.md5(text + self.file_id).digest()
        return Record(rc4_checks.xor(entry[: rc4_checks.DIGEST_SIZE], text), salt, (self.bits // 8,))

    def accepts(self, password: bytes) -> bool:
        digest, salt, numbers = self.record()
        if self.revision < 5:
            return digest in _rc4_digests(self.revision, password, salt, numbers)
        return digest == (sha_checks.reference_5 if self.revision == 5 else sha_checks.reference_6)(
            password, salt, numbers
        )


def _read(text: bytes) -> Encryption:
    fields = text.removeprefix(TAG).split(b"*")
    if for_owner := len(fields) % 2 == 0 and not fields[-1]:
        fields.pop()
    if len(fields) not in (11, 13, 15):
        raise BadHash(f"{len(fields)} fields between '*' where there should be 11, 13 or 15")
    permissions = parsing.number(fields[3].removeprefix(b"-"), "value of the permissions", 0, (1 << 32) - 1)
    strings = []
    for name, size, digits in zip(STRINGS, fields[5::2], fields[6::2], strict=False):
        strings.append(parsing.from_hex(digits, name))
        if len(strings[-1]) != parsing.number(size, f"size of the {name}", 0, 1 << 16):
            raise BadHash(f"the {name} has {len(strings[-1])} bytes, not the {int(size)} that the line says")
    return Encryption.checked(
        parsing.number(fields[0], "version", 0, 5),
        parsing.number(fields[1], "revision", 2, 6),
        parsing.number(fields[2], "key length", 0, 256),
        -permissions if fields[3].startswith(b"-") else permissions,
        bool(parsing.number(fields[4], "metadata flag", 0, 1)),
        *strings[:3],
    )._replace(for_owner=for_owner)


def _syntax(revision: int) -> Tagged:
    def parse(text: bytes) -> Record:
        if (encryption := _read(text)).revision != revision:
            raise BadHash(f"the revision is not written as {revision}")
        return encryption.record()

    # The last revision takes all other lines, to say what is wrong with them.
    return Tagged(rb"\$pdf\$" + (rb"\d+\*%d\*" % revision if revision < 6 else rb"(?!\d+\*[2-5]\*)"), parse)


def _rc4_digests(revision: int, password: bytes, salt: bytes, numbers: Numbers) -> list[bytes]:
    return [rc4_checks.reference(revision, spelling, salt, numbers) for spelling in rc4_checks.spellings_of(password)]


def _with_rc4(revision: int, mode: int, title: str, example: bytes) -> Format:
    numbers, samples = (5 if revision == 2 else 16,), functools.partial(_rc4_digests, revision)
    return Format(
        name=f"pdf-r{revision}",
        mode=mode,
        shares_mode=revision == 4,
        title=title,
        spellings=[_syntax(revision)],
        strength=OUTDATED_LOCK,
        cost_names=("key_size",),
        compute=functools.partial(rc4_checks.compute, revision),
        digest_size=rc4_checks.DIGEST_SIZE,
        reference=first_of(samples),
        matches=rc4_checks.matches,
        samples=samples,
        check=Confirmed(lambda password, text: _read(text).accepts(password)),
        kernel_hints=rc4.KERNEL_HINTS,
        longest_salt=OLD_ENTRY_SIZE + 4 + LONGEST_ID + 4,
        cost=lambda _: 2 + (rc4.COST if revision == 2 else rc4_checks.REHASHES + rc4_checks.PASSES * rc4.COST),
        sample_salt=b"salt" * 13,
        cheapest=numbers,
        usual=numbers,
        example=example,
        limits=f"keys of 40 to 128 bits; ID up to {LONGEST_ID} bytes; the first {rc4_checks.KEPT} characters count, "
        "as they are and in PDFDocEncoding",
    )


_with_sha = functools.partial(
    Format,
    digest_size=sha_checks.DIGEST_SIZE,
    longest_salt=sha_checks.SALT_SIZE + sha_checks.ENTRY_SIZE,
    sample_salt=b"saltsalt",
    limits="SASLprep is not applied: give words in Unicode form NFKC",
    truncates=sha_checks.KEPT,
)
FORMATS = [
    _with_rc4(
        2,
        10400,
        "PDF revision 2 (Acrobat 2 to 4)",
        b"$pdf$1*2*40*-12*1*16*faac85057dc88c8b727ade9525266df3*32*fef09b6e7dc1516f5ac291e717d3a0a1e5f9e7f2cd0"
        b"f9fef12eb0110a1a5ce34*32*9b7228025278fd80abc9376eb653ec89d27d5423ca8d51d4f1debd3b05f55e8f",
    ),
    _with_rc4(
        3,
        10500,
        "PDF revision 3 (Acrobat 5)",
        b"$pdf$2*3*128*-1028*1*16*faac85057dc88c8b727ade9525266df3*32*099384df56e7f31e21252767e9ea486900214469"
        b"90b9e4114071a4d9104984c1*32*3462cc24a7312ddb789c7eadd5b38338448b5cdfea6ab47192842582eb29e3f5",
    ),
    _with_rc4(
        4,
        10500,
        "PDF revision 4 (Acrobat 6 to 8)",
        b"$pdf$4*4*128*-1028*1*16*faac85057dc88c8b727ade9525266df3*32*099384df56e7f31e21252767e9ea486900214469"
        b"90b9e4114071a4d9104984c1*32*3462cc24a7312ddb789c7eadd5b38338448b5cdfea6ab47192842582eb29e3f5",
    ),
    _with_sha(
        name="pdf-r5",
        mode=10600,
        title="PDF revision 5 (Acrobat 9)",
        spellings=[_syntax(5)],
        strength=OUTDATED_LOCK,
        compute=sha_checks.compute_5,
        reference=sha_checks.reference_5,
        kernel_hints=sha256.kernel_hints,
        cost=lambda _: sha256.cost,
        example=b"$pdf$5*5*256*-1028*1*16*faac85057dc88c8b727ade9525266df3*48*bc5dbf3064f2182c9afd3944b3a5b081c5e14954"
        b"daf213082be0f7a2805b7863f0f581ba1e48cb14897de9bea872d405*48*81edf91aa881379a2e41f02efaab54071c82ba99"
        b"ab735ed35688e0d9cb86408c2ad1c4d078b48f6d875399cf996195b5" + (b"*32*" + b"0" * 64) * 2,
    ),
    _with_sha(
        name="pdf-r6",
        mode=10700,
        title="PDF revision 6 (Acrobat X and later)",
        spellings=[_syntax(6)],
        strength=ADEQUATE,
        compute=sha_checks.compute_6,
        reference=sha_checks.reference_6,
        password_rules=PasswordRules(by_length=False),
        kernel_hints=sha256.kernel_hints,
        slow=True,
        cost=lambda _: 100_000,
        example=b"$pdf$5*6*256*-1028*1*16*faac85057dc88c8b727ade9525266df3*48*f50be75a6c0c25c6504f57c9863010128e284f89"
        b"0d5e414f939ffccfc2559ef089621f4d5519ae3d1642c23aea18d871*48*ed5e118d4c79f6d7da1e2e63e2fe81f1435dc936"
        b"4650886427345f3f8767e02c1c56cc3bd508b7b829f125b179904cb1" + (b"*32*" + b"0" * 64) * 2,
    ),
]
