"""OpenPGP's messages and secret keys, armoured or not."""

from __future__ import annotations

import contextlib
import dataclasses
import functools
import io
import itertools
import re
from collections.abc import Callable, Iterator
from typing import BinaryIO

from ...errors import InputError, Unprovable
from ...formats.files.keys.openpgp import filters, lines, packets, proofs
from ...formats.files.keys.openpgp.lines import Message, S2k, SecretKey
from ...formats.files.keys.openpgp.packets import take, take_number
from ...formats.files.unpacking import Garbled
from ...job import Job
from ..text.textfile import read_lines
from .key_files import MOST_LOCKS, NO_PASSWORD, Block, blocks_in, has_line, lock_for, locks_among, refusing_damage
from .lock import HEAD, BadFile, CutShort, Lock, Reader, Unsupported

IN_A_LINE, MOST_PACKETS = 320 << 10, 200_000
ARGON2, GNU_STUB, WITH_AEAD = 4, 101, 253
PUBLIC_NUMBERS = {**dict.fromkeys(lines.RSA, 2), **dict.fromkeys(lines.ELGAMAL, 3), lines.DSA: 4}
ECDH, ON_CURVES, NATIVE_SIZES = 18, (18, 19, 22), {25: 32, 26: 56, 27: 32, 28: 57}
LABELS = b"PGP MESSAGE", b"PGP PRIVATE KEY BLOCK", b"PGP SECRET KEY BLOCK", b"PGP ARMORED FILE"
# After any marker: a session key, a public key's session key, or a secret key, each with a known version.
BINARY = (
    rb"(?s)(?:[\xa8\xca]\x03PGP)?(?:[\x8c\xc3][\x04-\x7f][\x04-\x06]"
    rb"|(?:[\x84\x94][\x0a-\xff]|[\x85\x95][\0-\x20].|[\xc1\xc5](?:[\x0a-\xbf]|[\xc0-\xdf].|\xff\0\0..))[\x02-\x06])"
)
OTHER_SESSION = "if its session key is for IDEA, Blowfish, Twofish or Camellia, no password was tested"
_is_armoured = has_line(b"-----BEGIN PGP ")

Opener = Callable[[], BinaryIO]


def count_of(coded: int) -> int:
    """Return how many bytes S2K hashes, from the one byte that says it."""
    return 16 + (coded & 15) << (coded >> 4) + 6


def _s2k(file: BinaryIO, cipher: int) -> S2k:
    kind, hash_ = take(file, 2)
    if kind == GNU_STUB:
        raise BadFile(f"{NO_PASSWORD}: its secret part is on a smart card, or was left out")
    if kind not in (lines.SIMPLE, lines.SALTED, lines.ITERATED):
        raise Unsupported("Argon2" if kind == ARGON2 else f"S2K of the kind {kind}")
    salt = take(file, lines.SALT * (kind != lines.SIMPLE))
    return S2k(kind, hash_, cipher, count_of(take(file, 1)[0]) if kind == lines.ITERATED else 0, salt)


def _public_numbers(file: BinaryIO, algorithm: int) -> list[bytes]:
    if algorithm in PUBLIC_NUMBERS:
        return [take_number(file) for _ in range(PUBLIC_NUMBERS[algorithm])]
    if algorithm in NATIVE_SIZES:
        return [take(file, NATIVE_SIZES[algorithm])]
    if algorithm not in ON_CURVES:
        raise Unsupported(f"the public-key algorithm {algorithm}")
    _curve, point = take(file, take(file, 1)[0]), take_number(file)
    if algorithm == ECDH:
        take(file, take(file, 1)[0])
    return [point]


def _secret_key(body: bytes) -> SecretKey:
    file = io.BytesIO(body)
    if (version := take(file, 5)[0]) != 4:
        raise Unsupported(f"keys of version {version}" + ", from PGP 2" * (version < 4))
    public = _public_numbers(file, algorithm := take(file, 1)[0])
    if not (usage := take(file, 1)[0]):
        raise BadFile(NO_PASSWORD)
    if usage == WITH_AEAD:
        raise Unsupported("AEAD for a secret key")
    if usage in (lines.WITH_SHA1, lines.WITH_CHECKSUM):
        s2k = _s2k(file, take(file, 1)[0])
    else:  # the oldest form names only the cipher, and means MD5
        s2k, usage = S2k(lines.SIMPLE, 1, usage, 0, b""), lines.WITH_CHECKSUM
    iv, bits = take(file, s2k.cipher.block_size), int.from_bytes(public[0]).bit_length()
    kept = public[: 1 if algorithm in lines.RSA else None] if usage == lines.WITH_CHECKSUM else []
    return SecretKey(s2k, algorithm, bits, usage, iv, file.read(), tuple(kept))


def lock_of(target: SecretKey | Message) -> Lock:
    """Return the lock of a secret key or a message."""
    s2k = target.s2k
    takes = (
        isinstance(target, SecretKey)
        and (target.algorithm, target.usage) == (1, lines.WITH_SHA1)
        and 128 <= len(target.data) <= 1536
        and (s2k.cipher_number in (lines.AES128, lines.AES256) or (s2k.cipher_number, s2k.hash_number) == (3, 2))
    )
    caveat = "" if takes else "hashcat takes only RSA keys of up to 4,096 bits, under AES-128, AES-256 or CAST5"
    if takes and s2k.cipher_number == lines.CAST5:
        caveat = "its mode in hashcat is 17040"
    on_host = filters.check_of(target) == filters.ON_HOST
    return lock_for(f"gpg-{s2k.hash.name}", target.line(), on_host=on_host, caveat=caveat)


@contextlib.contextmanager
def _reading() -> Iterator[None]:
    try:
        with refusing_damage():
            yield
    except packets.Truncated:
        raise CutShort from None
    except Garbled:
        raise BadFile("it is damaged: its packets can't be read") from None


def _key_lock(body: bytes) -> list[Lock]:
    with _reading():
        return [lock_of(_secret_key(body))]


def _remark(others: list[Lock], password: bytes) -> str:
    with contextlib.suppress(Unprovable):
        for other in others:
            key = lines.read_line(other.line)
            if isinstance(key, SecretKey) and not proofs.key_opens(key, password):
                return "one of its subkeys has another password"
    return ""


def _key_with_subkeys(bodies: list[bytes]) -> list[Lock]:
    """Return the lock of the first that has one. The others nearly always have the same password."""
    first, *others = locks_among([functools.partial(_key_lock, body) for body in bodies])
    hint = "only the first locked key was tried; a subkey may have another password" * bool(others)
    return [dataclasses.replace(first, remark=functools.partial(_remark, others), hint=hint)]


def _encrypted_data(open_file: Opener) -> Iterator[bytes]:
    """Yield all of a message's encrypted data. It opens the file anew, as a proof runs long after the first reading."""
    try:
        with open_file() as file:
            for tag, body in packets.packets(file):
                if tag in (packets.PROTECTED_DATA, packets.UNPROTECTED_DATA):
                    yield next(body, b"")[tag == packets.PROTECTED_DATA :]  # without the version
                    yield from body
                    return
    except OSError as error:
        raise InputError(f"{error.filename}: {error.strerror or error}") from None


def _message_lock(session: bytes, tag: int, data: bytes, open_file: Opener) -> list[Lock]:
    file = io.BytesIO(session)
    with _reading():
        version, cipher = take(file, 2)
        if version == 5 and take(file, 1)[0] == proofs.OCB:
            s2k, nonce = _s2k(file, cipher), take(file, lines.AEAD_NONCE)
            return [lock_of(Message(s2k, packets.AEAD_DATA, file.read(), extra=nonce))]
        if version != 4 or tag == packets.AEAD_DATA or (tag == packets.PROTECTED_DATA and data[:1] != b"\1"):
            raise Unsupported("the AEAD encryption of RFC 9580, or EAX")
        data = data[tag == packets.PROTECTED_DATA :]
        message = Message(_s2k(file, cipher), tag, data[:IN_A_LINE], len(data) <= IN_A_LINE, file.read())
        lock = lock_of(message)
    if not message.whole:
        lock = dataclasses.replace(
            lock, prove=lambda password: proofs.message_opens(message, password, _encrypted_data(open_file))
        )
    on_device = filters.check_of(message) != filters.ON_HOST
    return [dataclasses.replace(lock, hint=OTHER_SESSION * (bool(message.extra) and on_device))]


def _locks_in(open_file: Opener) -> list[Lock]:
    sessions, keys, to_a_key = list[bytes](), list[list[bytes]](), False
    with _reading(), open_file() as file:
        for count, (tag, pieces) in enumerate(packets.packets(file)):
            if count == MOST_PACKETS or len(sessions) + sum(map(len, keys)) > 10 * MOST_LOCKS:
                raise BadFile(f"it has more than the limit of {MOST_LOCKS} keys, or of {MOST_PACKETS:,} packets")
            if tag in (packets.PROTECTED_DATA, packets.UNPROTECTED_DATA, packets.AEAD_DATA):
                if not sessions:
                    raise BadFile("it is encrypted to a public key, not with a password")
                data = packets.start_of(pieces, IN_A_LINE + 2)
                return locks_among([functools.partial(_message_lock, each, tag, data, open_file) for each in sessions])
            to_a_key |= tag == packets.PUBLIC_SESSION_KEY
            if tag in (packets.SESSION_KEY, packets.SECRET_KEY, packets.SECRET_SUBKEY):
                body = b"".join(itertools.islice(pieces, 2))
                if tag == packets.SECRET_KEY or (tag == packets.SECRET_SUBKEY and not keys):
                    keys.append([])
                (sessions if tag == packets.SESSION_KEY else keys[-1]).append(body)
    if not keys:
        raise CutShort if sessions or to_a_key else BadFile(NO_PASSWORD)
    return locks_among([functools.partial(_key_with_subkeys, bodies) for bodies in keys])


def _locks_in_block(block: Block) -> list[Lock]:
    return _locks_in(functools.partial(io.BytesIO, block.data()))


def _locks(file: BinaryIO, path: str, _job: Job) -> list[Lock]:
    if not _is_armoured(file.read(HEAD)):
        return _locks_in(lambda: open(path, "rb"))
    blocks = [block for block in blocks_in(read_lines(path)) if block.label in LABELS]
    return locks_among([functools.partial(_locks_in_block, block) for block in blocks])


READER = Reader("an OpenPGP file", lambda head: bool(re.match(BINARY, head)) or _is_armoured(head), _locks)
