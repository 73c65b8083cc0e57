"""RAR 3 and 4: `$RAR3$*0*salt*header`, or `$RAR3$*1*salt*CRC*packed size*size*1*data*method` for a member.

The header is the archive's last, of one block; we also take the first, with whatever follows it. For a member too large
for a line, we have a 2 before the data, which is then only its two ends.
"""

from __future__ import annotations

from collections.abc import Callable

from ....compiler import Bytes, Value, Word, join
from ....errors import Unprovable
from ....native.packing import PasswordRules
from ....primitives.rar_key import rar3_key
from ....primitives.sha1 import sha1
from ... import parsing
from ...definition import Filter, Format, Salt, first_of
from ...record import BadHash, Numbers, Record
from ...spellings import Tagged
from ...strength import ADEQUATE
from .clues import BLOCK, HEAD, ONLY_A_PART, TINY, Clue, Test, fits, read_blocks, sample_clues
from .rar3_host import (
    BEST,
    LAST_HEADER,
    LONGEST_PASSWORD,
    SALT_SIZE,
    STORED,
    STRETCH,
    Member,
    header_is_sound,
    key_and_iv,
    opener,
)

ROOM = 1 << 14  # a kernel takes the CRC of a stored member up to this size
LARGEST = 1 << 40
FIRST_WITH_PPM = 0x34  # below this method, RAR uses PPMd only if it is forced to
# Common to the headers of members and comments: bits of the kind, flags, size, system, version, method, name size.
FIRST_KNOWN = bytes.fromhex("0000 70 0080 0000 00000000 00000000 00 00000000 00000000 00 30 0000")
FIRST_MASK = bytes.fromhex("0000 f1 0080 00e0 00000000 00000000 f8 00000000 00000000 c0 f8 00e0")


def header_line(salt: bytes, ciphertext: bytes) -> bytes:
    return f"$RAR3$*0*{salt.hex()}*{ciphertext.hex()}".encode()


def member_line(member: Member, data: bytes) -> bytes:
    """Return the hash line of a member. `data` is all of the ciphertext, or HEAD bytes from each end."""
    salt, crc, packed_size, size, method = member
    fields = salt.hex(), crc.to_bytes(4, "little").hex(), packed_size, size, 1 + (len(data) < packed_size), data.hex()
    return "*".join(map(str, ("$RAR3$*1", *fields, f"{method:x}"))).encode()


def _read_header(text: bytes) -> tuple[bytes, bytes]:
    _, _, salt, data = parsing.split(text, b"*", "$RAR3$", "type", "salt", "ciphertext")
    return parsing.from_hex(salt, "salt", SALT_SIZE), read_blocks(data)


def _read_member(text: bytes) -> tuple[Member, bytes]:
    if text.split(b"*", 7)[6:7] == [b"0"]:
        raise BadHash("the line only points into an archive; give keysift the archive itself")
    names = "$RAR3$", "type", "salt", "CRC", "packed size", "size", "1", "ciphertext", "method"
    _, kind, salt, crc, packed_size, size, place, data, method = parsing.split(text, b"*", *names)
    if kind != b"1":
        raise BadHash("the type is neither 0 (header) nor 1 (member)")
    member = Member(
        parsing.from_hex(salt, "salt", SALT_SIZE),
        int.from_bytes(parsing.from_hex(crc, "CRC", 4), "little"),
        parsing.number(packed_size, "packed size", BLOCK, LARGEST),
        parsing.number(size, "size", 1, LARGEST),
        parsing.from_hex(method, "method", 1)[0],
    )
    if not STORED <= member.method <= BEST:
        raise BadHash(f"the method is {member.method:x}; keysift takes {STORED:x} to {BEST:x}")
    if member.method == STORED and member.size > member.packed_size:
        raise BadHash("the member is stored, yet larger than its packed size")
    whole = parsing.number(place, "field before the ciphertext", 1, 2) == 1
    if not whole and member.packed_size <= ROOM:
        raise BadHash("a member this small must be given whole")
    return member, read_blocks(data, member.packed_size if whole else 2 * HEAD)


def _clue(member: Member, data: bytes) -> Clue:
    if member.method != STORED:
        return Clue(data[:HEAD], test=Test.LZ if member.method < FIRST_WITH_PPM else Test.LZ_OR_PPM)
    if member.packed_size <= ROOM:
        mask = Clue.of_padding(b"", data, member.size).mask * (member.size < TINY)
        return Clue(data, mask=mask, test=Test.CRC, size=member.size, crc=member.crc)
    return Clue.of_padding(b"", data[-HEAD:], member.size)


def _parse(text: bytes) -> Record:
    if text.startswith(b"$RAR3$*0*"):
        salt, data = _read_header(text)
        known, mask = (LAST_HEADER, b"\xff" * len(LAST_HEADER)) if len(data) == BLOCK else (FIRST_KNOWN, FIRST_MASK)
        return Record(Clue(data[:HEAD], b"", known, mask).packed(ROOM), salt, (STRETCH,))
    member, data = _read_member(text)
    return Record(_clue(member, data).packed(ROOM), member.salt, (STRETCH,))


def _looks_like_a_header(plain: bytes) -> bool:
    return bytes(byte & mask for byte, mask in zip(plain, FIRST_MASK, strict=False)) == FIRST_KNOWN


def _confirm(password: bytes, text: bytes) -> bool:
    if text.startswith(b"$RAR3$*0*"):
        salt, data = _read_header(text)
        plain = opener(password, salt)(data)
        if len(data) == BLOCK:
            return plain.startswith(LAST_HEADER)
        if len(plain) < int.from_bytes(plain[5:7], "little") and _looks_like_a_header(plain):
            raise Unprovable("the first header is cut short, so its CRC can't be checked")
        return _looks_like_a_header(plain) and header_is_sound(plain)
    member, data = _read_member(text)
    if len(data) < member.packed_size:
        raise Unprovable(ONLY_A_PART)
    return member.opens(password, [data], data)


def _compute(password: Bytes, salt: Salt) -> Bytes:
    seed = join(password.prefix(LONGEST_PASSWORD), Bytes.of_words(salt.data.words(SALT_SIZE // 4)))
    return rar3_key(seed, salt.numbers[0])


def _matches(derived: Bytes, read: Callable[[Value], Word]) -> Word:
    return fits(derived.prefix(BLOCK), Bytes.of_words(derived.words()[4:]), read)


def _samples(password: bytes, salt: bytes, numbers: Numbers) -> list[bytes]:
    clues = sample_clues(*key_and_iv(password, salt, numbers[0]), Test.LZ, Test.LZ_OR_PPM, Test.CRC, Test.NONE)
    return [clue._replace(iv=clue.iv if clue.test == Test.NONE else b"").packed(ROOM) for clue in clues]


FORMATS = [
    Format(
        name="rar3",
        mode=12500,
        aliases=(23700, 23800),
        title="RAR 3 and 4",
        spellings=[Tagged(rb"\$RAR3\$\*", _parse)],
        strength=ADEQUATE,
        cost_names=("stretch",),
        compute=_compute,
        digest_size=len(Clue(b"").packed(ROOM)),
        reference=first_of(_samples),
        matches=_matches,
        samples=_samples,
        check=Filter(_confirm),
        password_rules=PasswordRules(utf16=True),
        kernel_hints=sha1.kernel_hints,
        longest_salt=SALT_SIZE,
        slow=True,
        cost=lambda numbers: sha1.cost * 8 * numbers[0],
        sample_salt=b"saltsalt",
        cheapest=(20,),
        usual=(STRETCH,),
        example=b"$RAR3$*0*73616c7473616c74*b69ad06af5ff85cbc098598b9940c7c7",
        limits="the first 127 characters count, as in RAR; PPMd with methods 34 and 35 only",
    )
]
