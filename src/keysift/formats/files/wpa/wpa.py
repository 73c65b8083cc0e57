"""WPA and WPA2 with a passphrase. The salt is the ESSID, so one derived key is tried on all of a network's targets."""

from __future__ import annotations

import functools
import hashlib
import itertools
from collections.abc import Callable

from ....compiler import Bytes, Value, Var, Word, any_bits, loop, select, when
from ....native.packing import PasswordRules
from ....primitives.aes import cmac
from ....primitives.hmac import Hmac, pbkdf2
from ....primitives.md5 import md5
from ....primitives.merkle import Hash, Padded
from ....primitives.sha1 import sha1
from ....primitives.sha2 import sha256
from ...definition import Confirmed, Format, PotfileKey, first_of
from ...record import Numbers, Record
from ...spellings import Tagged
from ...strength import Strength
from .handshakes import (
    KEY_LABEL,
    LINE_STARTS,
    LONGEST_ESSID,
    LONGEST_FRAME,
    NONCE,
    NONCE_ERROR,
    PMKID,
    PMKID_LABEL,
    Handshake,
    read_handshake,
)

ROUNDS, KEY_SIZE = 4096, 32


def _fields(nonce_error: int | None) -> dict[str, int]:
    """Return the fields that a record's digest consists of, with their sizes in words."""
    return {
        "tag": 4,
        "version": 1,
        "addresses": 3,
        "nonces": 16,  # both, in the order in which they are hashed
        "uncertain": 1,  # the word of the nonces that is corrected
        "guess_count": 1,
        "guesses": 4 * (nonce_error or NONCE_ERROR) + 1,  # at that word
        "frame_length": 1,
        "frame": LONGEST_FRAME // 4,
    }


def _packed(handshake: Handshake) -> bytes:
    values: dict[str, bytes | int] = {
        "tag": handshake.tag,
        "version": handshake.version,
        "addresses": handshake.addresses,
    }
    if handshake.version != PMKID:
        nonces, guesses = sorted([handshake.nonce, handshake.frame[NONCE]]), handshake.nonces()
        values |= {
            "nonces": b"".join(nonces),
            "uncertain": 8 * nonces.index(handshake.nonce) + 7,
            "guess_count": len(guesses),
            "guesses": b"".join(nonce[-4:] for nonce in guesses),
            "frame_length": len(handshake.frame),
            "frame": handshake.frame,
        }
    fields = ((values.get(name, 0), 4 * size) for name, size in _fields(handshake.nonce_error).items())
    return b"".join(v.to_bytes(size, "little") if isinstance(v, int) else v.ljust(size, b"\0") for v, size in fields)


def _matches(nonce_error: int | None, master_key: Bytes, read: Callable[[Value], Word]) -> Word:
    sizes = _fields(nonce_error)
    places = dict(zip(sizes, itertools.accumulate(sizes.values(), initial=0), strict=False))

    def field(name: str) -> list[Word]:
        return [read(places[name] + i) for i in range(sizes[name])]

    tag, addresses, fits = field("tag"), Bytes.of_words(field("addresses")), Var(0)
    version, with_sha1, with_sha256 = read(places["version"]), Hmac(sha1, master_key), Hmac(sha256, master_key)
    frame = Bytes(lambda i: read(places["frame"] + i), read(places["frame_length"]), LONGEST_FRAME)

    def compare(ours: Bytes) -> None:
        fits.value |= select(any_bits(a ^ b for a, b in zip(ours.words(4), tag, strict=True)) == 0, 1, 0)

    def try_nonces(mic: Callable[[Bytes], Bytes]) -> None:
        nonces, uncertain = field("nonces"), read(places["uncertain"])
        for i in loop(read(places["guess_count"])):
            guess = read(places["guesses"] + i)
            corrected = [select(uncertain == k, guess, n) if k % 8 == 7 else n for k, n in enumerate(nonces)]
            compare(mic(Bytes.of_words(corrected)))

    with when(version == PMKID):
        for mac in (with_sha1, with_sha256):
            compare(mac(PMKID_LABEL, addresses))
    for number, hash_ in ((1, md5), (2, sha1)):
        with when(version == number):
            try_nonces(_hmac_mic(hash_, with_sha1, addresses, frame))
    with when(version == 3):
        try_nonces(_cmac_mic(with_sha256, addresses, frame))
    return fits.value != 0


def _hmac_mic(hash_: Hash, derive: Hmac, addresses: Bytes, frame: Bytes) -> Callable[[Bytes], Bytes]:
    """Return the MIC of key versions 1 and 2, as a function of the nonces."""
    message = Padded(hash_, frame, before=hash_.block_size)

    def mic(nonces: Bytes) -> Bytes:
        mac = Hmac(hash_, derive(KEY_LABEL, b"\0", addresses, nonces, b"\0").prefix(16))
        return mac.finish(message.digest(state=mac.inner))

    return mic


def _cmac_mic(derive: Hmac, addresses: Bytes, frame: Bytes) -> Callable[[Bytes], Bytes]:
    """Return the MIC of key version 3.

    Around the label and context stand a counter and the length of all keys, 384 bits.
    """
    message = frame.in_array()
    return lambda nonces: cmac(derive(b"\x01\x00", KEY_LABEL, addresses, nonces, b"\x80\x01").prefix(16), message)


def _parse(nonce_error: int | None, text: bytes) -> Record:
    handshake = read_handshake(text)._replace(nonce_error=nonce_error)
    return Record(_packed(handshake), handshake.essid, (ROUNDS,))


def _confirm(nonce_error: int | None, password: bytes, text: bytes) -> bool:
    handshake = read_handshake(text)._replace(nonce_error=nonce_error)
    return handshake.tag in handshake.tags(hashlib.pbkdf2_hmac("sha1", password, handshake.essid, ROUNDS, KEY_SIZE))


def _sample(nonce_error: int | None, master_key: bytes, version: int, which: int) -> bytes:
    """Return a made-up target, whose tag is the `which`-th of those that prove the key."""
    nonce, frame = bytes([version % 2 * 200, *range(31)]), bytes(range(120 + version))
    handshake = Handshake(version, b"", b"router", b"laptop", b"", nonce, frame, nonce_error=nonce_error)
    return _packed(handshake._replace(tag=handshake.tags(master_key)[which]))


def _samples(nonce_error: int | None, password: bytes, essid: bytes, numbers: Numbers) -> list[bytes]:
    master_key = hashlib.pbkdf2_hmac("sha1", password, essid, numbers[0], KEY_SIZE)
    return [_sample(nonce_error, master_key, *kind) for kind in ((PMKID, 0), (PMKID, 1), (1, 0), (2, -1), (3, 1))]


def _network(text: bytes) -> bytes:
    """Return the name of a hash's network, in hex."""
    return text.split(b"*")[5].lower()


def _master_key(password: bytes, network: bytes) -> bytes:
    return hashlib.pbkdf2_hmac("sha1", password, bytes.fromhex(network.decode()), ROUNDS, KEY_SIZE)


def wpa_format(nonce_error: int | None = None) -> Format:
    """Return the format. With `nonce_error`, any handshake's nonce may be off by that much."""
    samples = functools.partial(_samples, nonce_error)
    return Format(
        name="wpa",
        mode=22000,
        title="WPA and WPA2, PMKID or EAPOL",
        spellings=[Tagged(start, functools.partial(_parse, nonce_error)) for start in LINE_STARTS],
        strength=Strength("no_choice", "WPA and WPA2 fix the cost. Only a long passphrase, or WPA3, helps."),
        cost_names=("rounds",),
        compute=lambda password, salt: pbkdf2(sha1, password, salt.data, salt.numbers[0], KEY_SIZE),
        digest_size=4 * sum(_fields(nonce_error).values()),
        reference=first_of(samples),
        matches=functools.partial(_matches, nonce_error),
        samples=samples,
        check=Confirmed(functools.partial(_confirm, nonce_error)),
        potfile_key=PotfileKey(b"WPA*", KEY_SIZE, _network, _master_key),
        password_rules=PasswordRules(shortest=8, longest=63, by_length=False),
        kernel_hints=sha1.kernel_hints,
        longest_salt=LONGEST_ESSID,
        slow=True,
        cost=lambda numbers: 4 * sha1.cost * (numbers[0] + 2),
        sample_salt=b"keysift-net",
        cheapest=(3,),
        usual=(ROUNDS,),
        example=b"WPA*01*6214c0a1be30b0e6016d9e3b77f8896a*020000000001*020000000002*686f6d65***",
        limits=f"key versions 1 to 3; frame up to {LONGEST_FRAME} bytes; nonce off by up to {NONCE_ERROR}",
    )


FORMATS = [wpa_format()]
